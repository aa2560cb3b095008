-- What single instructions do on a wave, where compiled C does not show it: see also wave-host.lua.
-- The expected values are worked out by hand from AMD's instruction set manuals.

local t = require "harness"
-- The cases leave out the implicit operands that an opcode always has.
local case = require "harness.wave_case"

local UNDEFINED = false
local FLUSHES = "fp32-input-denormals: false, fp32-output-denormals: false"

local function mode(keys)
  return ("machineFunctionInfo:\n  mode: { %s }"):format(keys)
end

local APPLIES_OMOD = mode("ieee: false, " .. FLUSHES)

-- Each line is "INSTRUCTION -> BITS", where the bits are those of lane 0, in dwords from the lowest,
-- and ? is undefined. %u is undefined, and %p has only its low half, 0x0102. Hex is for constants.
local function values(name, spec)
  local lines = { "%u:vgpr_32 = IMPLICIT_DEF", "%p:vgpr_32 = V_LSHL_OR_B32_e64 %u, 16, 258" }
  local expect = {}
  for instruction, results in spec[1]:gmatch "%s*([^\n]-) %-> ([^\n]+)" do
    local dwords, reg = {}, "%r" .. #lines
    for word in results:gmatch "%S+" do
      dwords[#dwords + 1] = word ~= "?" and tonumber(word, 16)
    end
    for index, dword in ipairs(dwords) do
      expect[#dwords > 1 and reg .. ".sub" .. index - 1 or reg] = dword
    end
    local is_scalar = instruction:find "^S_" or instruction:find "^V_S_" or instruction:find "^WAVE"
    local class = is_scalar and "sreg_" .. 32 * #dwords or #dwords > 1 and "vreg_" .. 32 * #dwords or "vgpr_32"
    local carry, rest = instruction:match "^(%+?)(.*)"
    rest = rest:gsub("0x%x+", function(hex)
      return tonumber(hex)
    end)
    lines[#lines + 1] = ("%s:%s%s = %s"):format(reg, class, carry == "+" and ", $vcc" or "", rest)
  end
  spec[1], spec.expect = table.concat(lines, "\n"), expect
  case(name, spec)
end

values("the clamp bit saturates integers", {
  [[V_MUL_U32_U24_e64 0xffffff, 0xffffff, 1 -> ffffffff
    V_MUL_I32_I24_e64 0x800000, 0x7fffff, 1 -> 80000000
    V_SAD_U32_e64 -16, 0, 32, 1 -> ffffffff
    V_SAD_U32_e64 -16, 0, 32, 0 -> 10
    V_SAD_U8_e64 0xff, 0, -2, 1 -> ffffffff
    V_SAD_HI_U8_e64 0xff, 0, -2, 1 -> ffffffff
    V_SAD_U16_e64 0xffff, 0, -2, 1 -> ffffffff
    V_MSAD_U8_e64 0xffff, 1, -2, 1 -> ffffffff
    V_MAD_U32_U16_e64 0, 0xffff, 0, 0xffff, 0, -16, 1, 0 -> ffffffff
    V_MAD_I32_I16_e64 0, 0x8000, 0, 2, 0, 0x80000000, 1, 0 -> 80000000
    +V_ADDC_U32_e64 -1, 0, -1, 1 -> ffffffff
    +V_SUBB_U32_e64 5, 5, -1, 1 -> 0
    +V_SUBBREV_U32_e64 6, 5, 0, 1 -> 0
    +V_MAD_U64_U32_e64 2, 2, -1, 1 -> ffffffff ffffffff
    +V_MAD_I64_I32_e64 2, 2, 0x7fffffffffffffff, 1 -> ffffffff 7fffffff]],
})

values("a 64-bit operand extends a literal by its type, and a pseudo takes it whole", {
  [[S_MOV_B64 -100 -> ffffff9c 0
    S_MOV_B64 -16 -> fffffff0 ffffffff
    S_MOV_B64_IMM_PSEUDO -100 -> ffffff9c ffffffff
    V_MOV_B64_PSEUDO -100 -> ffffff9c ffffffff
    S_OR_B64 -100, 0 -> ffffff9c 0
    S_ASHR_I64 0x80000000, 1 -> c0000000 ffffffff
    V_LSHL_ADD_U64_e64 3, 9, 1 -> 7 0]],
  cpu = "gfx942",
})

values("bytes that an operation never looks at may be undefined", {
  [[V_CVT_F32_UBYTE1_e32 %p -> 3f800000
    V_CVT_F32_UBYTE2_e32 %p -> ?
    V_BFE_U32_e64 0xff, %p, %p -> 3
    V_LSHL_ADD_U32_e64 1, %p, 1 -> 5
    V_CVT_PK_BF16_F32_e64 0, 0x3f800000, 0, %u, 0, 0 -> ?
    V_AND_B32_e32 0xffff, %r6 -> 3f80
    V_CVT_PKRTZ_F16_F32_e64 0, %u, 0, 0x7f000000, 0, 0 -> ?
    V_LSHRREV_B32_e32 16, %r8 -> 7bff
    V_CVT_PK_U16_U32_e64 0x12345, %u -> ?
    V_AND_B32_e32 0xffff, %r10 -> ffff]],
  cpu = "gfx950",
})

values("sext is bit 0 of an integer's SDWA modifiers in older LLVMs", {
  [[V_ADD_U32_sdwa 1, $vgpr0, 0, 0, 0, 6, 0, 5, 6 -> ffff8001
    V_ADD_U32_sdwa 16, $vgpr0, 0, 0, 0, 6, 0, 5, 6 -> ffff8001
    V_ADD_F16_sdwa 1, $vgpr0, 0, 0, 0, 0, 6, 0, 4, 6 -> bc00]],
  start = "$vgpr0=0x80013c00",
})

local DOUBLED = "V_ADD_F32_e64 0, 0x3f800000, 0, 0, 0, 1 -> "
values("omod is ignored in IEEE mode", { DOUBLED .. "3f800000", header = mode(FLUSHES) })
values("omod is ignored with denormal results", { DOUBLED .. "3f800000", header = mode "ieee: false" })
values("omod needs no IEEE bit on gfx12", { DOUBLED .. "40000000", header = mode(FLUSHES), cpu = "gfx1200" })

local PICKS = "V_MAX_F32_e32 5, 5 -> X\nV_MIN3_F32_e64 0, 5, 0, 6, 0, 7, 0, 0 -> X\nV_ADD_F32_e32 5, 0 -> 0"
values("min and max do not flush on gfx8", { (PICKS:gsub("X\n", "5\n")), header = mode(FLUSHES), cpu = "gfx803" })
values("min and max flush on gfx9", { (PICKS:gsub("X\n", "0\n")), header = mode(FLUSHES) })

values("a signalling NaN gets through min and max in IEEE mode", {
  [[V_MAX_F32_e32 0x7f800001, 0x3f800000 -> 7fc00000
    V_MAX_F32_e32 0x7fc00001, 0x3f800000 -> 3f800000
    V_MIN_F16_e32 0x3c00, 0x7c01 -> 7e00
    V_MAX3_F32_e64 0, 0x7f800001, 0, 9, 0, 7, 0, 0 -> 7
    V_MIN_F32_e32 0, 0x80000000 -> 80000000
    V_MAX_F32_e32 0x80000000, 0 -> 0]],
})
values("and does not otherwise", { "V_MAX_F32_e32 0x7f800001, 7 -> 7", header = mode "ieee: false" })

values("halves round at the ends of their range", {
  [[V_CVT_F16_F32_e32 0x477fefff -> 7bff
    V_CVT_F16_F32_e32 0x477ff000 -> 7c00
    V_CVT_F16_F32_e32 0x33000000 -> 0
    V_CVT_F16_F32_e32 0xb3000001 -> 8001
    V_CVT_F16_F32_e32 0x387fe000 -> 400
    V_CVT_F32_F16_e32 0x83ff -> b87fc000
    V_CVT_RPI_I32_F32_e32 0x3effffff -> 1
    V_CVT_NORM_I16_F16_e32 0xc000 -> 8001
    V_CVT_NORM_U16_F16_e32 0x3800 -> 8000]],
})

case("multiply-adds, LDEXP and halves follow the rounding mode", {
  [[S_ROUND_MODE 13
    %0:vgpr_32 = V_MAD_F32_e64 0, 1065353216, 0, 1065353216, 0, 813694976, 0, 0
    %1:vgpr_32 = V_LDEXP_F32_e64 0, 1065353216, 0, -200, 0, 0
    $vgpr0 = V_CVT_F16_F32_e32 2130706432]],
  cpu = "gfx1010",
  start = "$vgpr0=0",
  expect = { ["%0"] = 0x3f800001, ["%1"] = 1, ["$vgpr0"] = 0x7bff },
})

values("estimates of singles take denormals as zero", {
  "V_RCP_F32_e32 0x400000 -> 7f800000\nV_EXP_F32_e32 0xc3020000 -> 0\nV_SQRT_F32_e32 0x400000 -> 0",
})

values("a reciprocal is rounded to nearest", { "V_RCP_F32_e32 0x3f7fffff -> 3f800001" })

case("a tie sets SCC in S_MAX and not in S_MIN", {
  [[%0:sreg_32 = S_MAX_I32 5, 5
    %1:sreg_32 = S_CSELECT_B32 1, 0
    %2:sreg_32 = S_MIN_U32 5, 5
    %3:sreg_32 = S_CSELECT_B32 1, 0]],
  expect = { ["%1"] = 1, ["%3"] = 0 },
})

values("cube maps, range reduction and sliding differences", {
  [[V_CUBEID_F32_e64 0, 0x3f800000, 0, 0xc0400000, 0, 0x40000000, 0, 0 -> 40400000
    V_CUBESC_F32_e64 0, 0x3f800000, 0, 0xc0400000, 0, 0x40000000, 0, 0 -> 3f800000
    V_CUBETC_F32_e64 0, 0x3f800000, 0, 0xc0400000, 0, 0x40000000, 0, 0 -> c0000000
    V_CUBEMA_F32_e64 0, 0x3f800000, 0, 0xc0400000, 0, 0x40000000, 0, 0 -> c0c00000
    V_TRIG_PREOP_F64_e64 0, 0x3ff0000000000000, 0, 0, 0, 0 -> 6dc9c882 3fe45f30
    V_TRIG_PREOP_F64_e64 0, 0x3ff0000000000000, 0, 1, 0, 0 -> 9d5f47d4 3c94a7f0
    V_QSAD_PK_U16_U8_e64 $vgpr0_vgpr1, 0x01010100, 1, 0 -> b0008 13000f
    V_MQSAD_PK_U16_U8_e64 $vgpr0_vgpr1, 0x01010100, 1, 0 -> 90007 f000c
    V_MQSAD_U32_U8_e64 $vgpr0_vgpr1, 0x01010100, $vgpr2_vgpr3_vgpr4_vgpr5, 0 -> 6 9 c 10f
    V_SAT_PK_U8_I16_e32 0x0100ffff -> ff00]],
  start = "$vgpr0=0x04030201 $vgpr1=0x08070605 $vgpr2=0 $vgpr3=0 $vgpr4=0 $vgpr5=0x100",
})

values("dot products select, negate and take signs", {
  [[V_DOT2_F32_F16 9, 0x40003c00, 4, 0x44004200, 0, 0, 0, 0, 0, 0, 0 -> 40000000
    V_DOT4_I32_IU8 9, 0xff, 8, 0xff, 8, 0, 0, 0, 0 -> ffffff01
    V_DOT8_I32_IU4 8, 0xff, 9, 0x1f, 8, 1, 0, 0, 0 -> 1
    V_DOT4_F32_FP8_BF8 0x4038, 0x3c40, 9, 0x3f800000, 0, 0 -> 40400000
    V_S_RCP_F16_e64 0, 0x4000, 0, 0 -> 3800
    V_CVT_PK_I16_F32_e64 0, 0xc0000000, 0, 0x7f000000, 0 -> 7ffffffe]],
  cpu = "gfx1200",
})

values("gfx942's 8-bit floats have their own bias", {
  [[V_CVT_F32_FP8_e32 0x40 -> 3f800000
    V_CVT_F32_FP8_e32 0x80 -> 7fc00000
    V_CVT_F32_BF8_sdwa 0, 0xc000, 0, 0, 1 -> bf800000
    V_CVT_PK_FP8_F32_e64 8, 0x3f800000, 0, 0x80000000, 0x11112222, 0 -> 00402222]],
  cpu = "gfx942",
})

values("small floats are rounded, scaled and packed", {
  [[V_CVT_F32_FP8_e32 0x7e -> 43e00000
    V_CVT_F32_BF8_e32 0xfc -> ff800000
    V_CVT_PK_F32_FP8_sdwa 0, 0xb8010000, 0, 0, 5 -> 3b000000 bf800000
    V_CVT_PK_FP8_F32_e64 0, 0x3f880000, 0, 0x44000000, 0x11112222, 0 -> 11117f38
    V_CVT_SR_FP8_F32_e64 8, 0x3f880000, 0, 0x80000000, 4, %r5, 0 -> 39117f38
    V_CVT_SCALEF32_PK_FP4_F32_e64 0, 0x40c00000, 0, 0xc2000000, 4, 0x40000000, 0, 0 -> f500
    V_CVT_SCALEF32_PK_F16_FP4_e64 0, 0x910000, 4, 0x40800000, 0 -> c0004000
    V_CVT_SCALEF32_F16_FP8_e64 12, 0x3800, 0, 0x3f000000, 0x1234, 0 -> 38001234
    V_ASHR_PK_I8_I32_e64 0, -1024, 0, 20, 0, 2, 0 -> ?
    V_AND_B32_e32 0xffff, %r10 -> 580
    V_PRNG_B32_e32 0x80000001 -> c7]],
  cpu = "gfx950",
})

case("a stand-in for an unknown operation depends on the order of its sources", {
  [[%0:vgpr_32 = V_PERMLANE_IDX_GEN_B32_e64 1, 2
    %1:vgpr_32 = V_PERMLANE_IDX_GEN_B32_e64 2, 1
    %2:sreg_32 = V_CMP_EQ_U32_e64 %0, %1]],
  cpu = "gfx1250",
  expect = { ["%2"] = 0 },
})

for cpu, far in pairs { gfx900 = 40, gfx1030 = 8, gfx1100 = 8, gfx1200 = 40 } do
  case(("a wave64 on %s permutes %s"):format(cpu, far > 31 and "across its halves" or "within each half"), {
    "%0:vgpr_32 = DS_BPERMUTE_B32 $vgpr1, $vgpr0, 0\n%1:vgpr_32 = DS_PERMUTE_B32 $vgpr1, $vgpr0, 0",
    cpu = cpu,
    attr = "+wavefrontsize64",
    start = "$vgpr0=0..63 $vgpr1=160",
    expect = { ["%0"] = { [0] = far, [33] = 40 }, ["%1"] = { [8] = far > 31 and 0 or 31, [40] = 63 } },
  })
end

case("a swizzle may rotate or reverse, and a reduction subtract", {
  [[%0:vgpr_32 = DS_SWIZZLE_B32 $vgpr0, -16352, 0
    %1:vgpr_32 = DS_SWIZZLE_B32 $vgpr0, 50208, 0
    %2:vgpr_32 = DS_SWIZZLE_B32 $vgpr0, 57344, 0
    %3:sreg_32 = WAVE_REDUCE_SUB_PSEUDO_I32 $vgpr0, 0]],
  start = "$vgpr0=0..63",
  expect = {
    ["%0"] = { [0] = 1, [31] = 0, [63] = 32 },
    ["%1"] = { [0] = 31, [33] = 32 },
    ["%2"] = { [1] = 16, [35] = 56 },
    ["%3 --as=i32"] = -2016,
  },
})

case("DPP8 picks within each eight lanes", {
  "%0:vgpr_32 = V_MOV_B32_dpp8_gfx10 $vgpr0, $vgpr0, 61, 233",
  cpu = "gfx1030",
  start = "--exec=0xffff7fff $vgpr0=100..131",
  expect = { ["%0"] = { [0] = 105, [1] = 107, [9] = 0, [26] = 124 } },
})

case("a swap of rows leaves a lane alone if its source is off", {
  "$vgpr0, $vgpr1 = V_PERMLANE32_SWAP_B32_e64 $vgpr0, $vgpr1, 0, 0",
  cpu = "gfx950",
  start = "--exec=0x300000001 $vgpr0=0..63 $vgpr1=100..163",
  expect = { ["$vgpr0"] = { [32] = 100, [33] = 33 } },
})

case("M0 indexes both ends of a move, and only its low byte in index mode", {
  [[$m0 = S_MOV_B32 131073
    V_MOVRELSD_2_B32_e32 $vgpr4, $vgpr0
    S_SET_GPR_IDX_ON 258, 1
    $vgpr7 = V_MOV_B32_indirect_read $vgpr0, implicit $vgpr0_vgpr1_vgpr2]],
  start = "$vgpr1=11 $vgpr2=12",
  expect = { ["$vgpr6"] = 11, ["$vgpr7"] = 12, ["$m0"] = 0x21002 },
})

case("a vector copy obeys exec, and a whole-wave copy does not", {
  "%0:vgpr_32 = COPY $vgpr0\n%1:vgpr_32 = WWM_COPY $vgpr0\n%2:sreg_32 = COPY $sgpr0",
  start = "--exec=0x2 $vgpr0=10..73 $sgpr0=5",
  expect = { ["%0"] = { [0] = UNDEFINED, [1] = 11 }, ["%1"] = { [0] = 10, [63] = 73 }, ["%2"] = 5 },
})

case("a tuple may be copied onto itself in either direction", {
  "$vgpr1_vgpr2 = COPY $vgpr0_vgpr1\n$sgpr0_sgpr1 = COPY $sgpr1_sgpr2",
  start = "$vgpr0=1 $vgpr1=2 $sgpr1=3 $sgpr2=4",
  expect = { ["$vgpr1"] = 1, ["$vgpr2"] = 2, ["$sgpr0"] = 3, ["$sgpr1"] = 4 },
})

case("a comparison clears the bits of lanes that are off", {
  "%0:sreg_64 = V_CMP_LT_U32_e64 $vgpr0, 5\n%1:vgpr_32, %2:sreg_64 = V_ADD_CO_U32_e64 $vgpr0, -2, 0",
  start = "--exec=0xfe $vgpr0=0..63",
  expect = { ["%0"] = 0x1e, ["%2"] = 0xfc, ["%1"] = { [1] = 0xffffffff, [3] = 1 } },
})

case("V_CMPX narrows exec in wave32", {
  "V_CMPX_GT_U32_nosdst_e32 3, $vgpr0, implicit-def $exec",
  cpu = "gfx1030",
  start = "$vgpr0=0..31",
  expect = { ["$exec_lo"] = 7 },
})

case("a widening multiply has a high half only if its sources are extended", {
  [[%0:sreg_64 = S_MUL_U64_U32_PSEUDO $sgpr0_sgpr1, 4
    %1:sreg_64 = S_MUL_U64_U32_PSEUDO $sgpr2_sgpr3, 4
    %2:sreg_64 = S_MUL_I64_I32_PSEUDO 4, $sgpr0_sgpr1
    %3:sreg_64 = S_MUL_I64_I32_PSEUDO 4, $sgpr2_sgpr3]],
  cpu = "gfx1200",
  start = "$sgpr0_sgpr1=0xffffffff $sgpr2_sgpr3=-1",
  expect = {
    ["%0.sub1"] = 3,
    ["%1.sub0"] = 0xfffffffc,
    ["%1.sub1"] = UNDEFINED,
    ["%2.sub1"] = UNDEFINED,
    ["%3.sub1"] = 0xffffffff,
  },
})

case("an undefined byte spoils a sum from there up", {
  [[%0:vgpr_32 = IMPLICIT_DEF
    %1:vgpr_32 = V_LSHL_OR_B32_e64 %0, 24, $vgpr0
    %2:vreg_64 = REG_SEQUENCE $vgpr0, %subreg.sub0, %0, %subreg.sub1
    %3:vreg_64, %4:sreg_64 = V_MAD_U64_U32_e64 $vgpr0, 3, %2, 0
    %5:vreg_64, %6:sreg_64 = V_MAD_U64_U32_e64 %1, 3, 0, 0
    %7:vgpr_32 = V_AND_B32_e32 16777215, %5.sub0]],
  start = "$vgpr0=5",
  expect = { ["%3.sub0"] = 20, ["%3.sub1"] = UNDEFINED, ["%5.sub0"] = UNDEFINED, ["%5.sub1"] = UNDEFINED, ["%7"] = 15 },
})

case("undefined bits stay apart from defined ones", {
  [[%0:vgpr_32 = IMPLICIT_DEF
    %1:vgpr_32 = V_AND_B32_e32 0, %0
    %2:vgpr_32 = V_LSHL_OR_B32_e64 %0, 16, 7
    %3:vgpr_32 = V_ADD_U32_e32 1, %2
    %4:vgpr_32 = V_AND_B32_e32 65535, %3
    %5:vgpr_32 = V_CNDMASK_B32_e64 0, %0, 0, 9, $sgpr0_sgpr1
    %6:sreg_64 = IMPLICIT_DEF
    %7:sreg_64 = S_OR_B64 %6, $exec]],
  start = "$sgpr0_sgpr1=2",
  expect = {
    ["%1"] = 0,
    ["%3"] = UNDEFINED,
    ["%4"] = 8,
    ["%5"] = { [0] = UNDEFINED, [1] = 9 },
    ["%7"] = 0xffffffff,
  },
})

case("SDWA selects, extends and preserves", {
  [[$vgpr2 = V_ADD_U32_sdwa 16, $vgpr0, 0, $vgpr0, 0, 6, 0, 3, 4
    $vgpr1 = V_MOV_B32_sdwa 0, $vgpr0, 0, 1, 2, 0, implicit $vgpr1(tied-def 0)
    $vgpr3 = V_MOV_B32_sdwa 0, $vgpr0, 0, 1, 1, 3]],
  start = "$vgpr0=0xfe001234 $vgpr1=0xaabbccdd",
  expect = { ["$vgpr2"] = 0x1232, ["$vgpr1"] = 0xaabb34dd, ["$vgpr3"] = 0xfffffe00 },
})

case("a 16-bit result clears the high half on gfx9", {
  "%0:vgpr_32 = V_ADD_U16_e32 1, $vgpr0",
  start = "$vgpr0=0x1234ffff",
  expect = { ["%0"] = 0 },
})

case("and keeps it on gfx10, where a virtual register has none to keep", {
  [[%0:vgpr_32 = V_ADD_NC_U16_e64 0, 2, 4, $vgpr0, 0, 0
    %1:vgpr_32 = V_AND_B32_e32 65535, %0
    $vgpr0 = V_ADD_F16_e32 15360, 15360]],
  cpu = "gfx1030",
  start = "$vgpr0=0x1234ffff",
  expect = { ["%0"] = UNDEFINED, ["%1"] = 0x1236, ["$vgpr0"] = 0x12344000 },
})

case("the halves of a register are registers with true16", {
  "$vgpr1_hi16 = V_MOV_B16_t16_e32 $vgpr0_lo16\n$vgpr1_lo16 = V_ADD_NC_U16_t16_e64 0, $vgpr0_hi16, 0, -1, -1, 0",
  cpu = "gfx1100",
  start = "$vgpr0=0x00051234",
  expect = { ["$vgpr1"] = 0x1234ffff },
})

case("packed halves are selected and negated one by one", {
  [[%0:vgpr_32 = V_PK_ADD_F16 10, $vgpr0, 4, $vgpr0, 0, 0, 0, 0, 0
    %1:vgpr_32 = V_FMA_MIX_F32 12, $vgpr0, 9, $vgpr0, 0, 1056964608, 0, 0, 0]],
  cpu = "gfx906",
  start = "$vgpr0=0x42003c00", -- 3 and 1
  expect = { ["%0"] = 0xc0004400, ["%1 --as=f32"] = -2.5 },
})

case("abs comes before neg, and omod before clamp", {
  [[%0:vgpr_32 = V_ADD_F32_e64 3, $vgpr0, 0, 1065353216, 0, 2
    %1:vgpr_32 = V_MUL_F32_e64 0, $vgpr0, 0, $vgpr0, 1, 3
    %2:vgpr_32 = V_SUB_U32_e64 1, 2, 1
    %3:vgpr_32 = V_ADD_I32_e64 $vgpr1, 2, 1]],
  header = APPLIES_OMOD,
  start = "$vgpr0=-0.5,3.0,nan $vgpr1=0x7ffffffe",
  expect = {
    ["%0 --as=f32"] = { [0] = 2.0, -8.0, "nan" },
    ["%1 --as=f32"] = { [0] = 0.125, 1.0, 0.0 },
    ["%2"] = 0,
    ["%3"] = 0x7fffffff,
  },
})

case("the mode register flushes denormals and sets the rounding", {
  [[%0:vgpr_32 = V_ADD_F32_e32 0, $vgpr0
    S_DENORM_MODE 15
    %1:vgpr_32 = V_ADD_F32_e32 0, $vgpr0
    S_ROUND_MODE 1
    %2:vgpr_32 = V_ADD_F32_e32 1065353216, $vgpr0]],
  cpu = "gfx1030",
  header = "machineFunctionInfo:\n  mode: { fp32-input-denormals: false }",
  start = "$vgpr0=1",
  expect = { ["%0"] = 0, ["%1"] = 1, ["%2"] = 0x3f800001 },
})

case("a dual instruction reads both halves' sources before it writes", {
  "$vgpr0, $vgpr1 = V_DUAL_MOV_B32_e32_X_ADD_U32_e32_gfx11 $vgpr1, 5, $vgpr0",
  cpu = "gfx1100",
  start = "$vgpr0=1 $vgpr1=2",
  expect = { ["$vgpr0"] = 2, ["$vgpr1"] = 6 },
})

case("DPP keeps the old value where it has no source, unless told to use zero", {
  [[%0:vgpr_32 = V_MOV_B32_e32 99
    %1:vgpr_32 = V_MOV_B32_dpp %0, $vgpr0, 273, 15, 15, 0
    %2:vgpr_32 = V_ADD_U32_dpp %0, $vgpr0, $vgpr0, 273, 13, 15, 1
    %3:vgpr_32 = V_MOV_B32_dpp %0, $vgpr0, 27, 15, 15, 0
    %4:vgpr_32 = V_MOV_B32_dpp %0, $vgpr0, 323, 12, 15, 0]],
  start = "--exec=0xffffffffffffffdf $vgpr0=100..163",
  expect = {
    ["%1"] = { [0] = 99, [1] = 100, [6] = 99, [16] = 99 },
    ["%2"] = { [0] = 100, [1] = 201, [17] = 99, [33] = 265 },
    ["%3"] = { [0] = 103, [9] = 110 },
    ["%4"] = { [31] = 99, [40] = 131 },
  },
})

case("lanes are permuted", {
  [[%0:vgpr_32 = V_LSHLREV_B32_e32 3, $vgpr0
    %1:vgpr_32 = DS_BPERMUTE_B32 %0, $vgpr0, 4
    %2:vgpr_32 = DS_PERMUTE_B32 %0, $vgpr0, 0
    %3:vgpr_32 = DS_SWIZZLE_B32 $vgpr0, 1055, 0
    %4:vgpr_32 = V_PERMLANEX16_B32_e64 0, $vgpr0, 0, 33, 0, 0, $vgpr0, 0
    %5:sreg_32 = WAVE_REDUCE_ADD_PSEUDO_I32 $vgpr0, 0]],
  cpu = "gfx1030",
  start = "$vgpr0=0..31",
  expect = {
    ["%1"] = { [3] = 7, [16] = 1 },
    ["%2"] = { [1] = 0, [2] = 17 },
    ["%3"] = { [4] = 5, [5] = 4 },
    ["%4"] = { [0] = 17, [17] = 2, [2] = 16 },
    ["%5"] = 496,
  },
})

case("rows are swapped between two registers", {
  "$vgpr0, $vgpr1 = V_PERMLANE16_SWAP_B32_e32 $vgpr0, $vgpr1",
  cpu = "gfx950",
  start = "$vgpr0=0..63 $vgpr1=100..163",
  expect = { ["$vgpr0"] = { [1] = 1, [17] = 101 }, ["$vgpr1"] = { [1] = 17, [17] = 117 } },
})

case("what feeds STRICT_WWM runs in every lane", {
  [[%0:vgpr_32 = COPY $vgpr0
    %1:sreg_64 = IMPLICIT_DEF
    %2:vgpr_32 = V_SET_INACTIVE_B32 0, %0, 0, 7, %1
    %3:vgpr_32 = V_MOV_B32_dpp %2, %2, 273, 15, 15, 0
    %4:vgpr_32 = STRICT_WWM %3]],
  start = "--exec=0xc $vgpr0=100..163",
  expect = { ["%4"] = { [1] = UNDEFINED, [2] = 7, [3] = 102 } },
})

case("a register is picked by an index", {
  [[%0:vreg_128 = REG_SEQUENCE $vgpr0, %subreg.sub0, $vgpr1, %subreg.sub1, $vgpr2, %subreg.sub2
    %1:vreg_128 = SI_INDIRECT_DST_V4 %0, $sgpr0, 1, $vgpr0
    %2:vgpr_32 = SI_INDIRECT_SRC_V4 %1, $vgpr3, 0
    $m0 = S_MOV_B32 1
    %3:vgpr_32 = V_MOVRELS_B32_e32 %0.sub1, implicit %0]],
  start = "$vgpr0=10 $vgpr1=11 $vgpr2=12 $vgpr3=0..7 $sgpr0=1",
  expect = { ["%2"] = { [0] = 10, 11, 10, UNDEFINED, UNDEFINED }, ["%3"] = 12 },
})

case("a PHI takes each lane's value from the way that the lane came", {
  [[bb.0:
    %0:sreg_64 = V_CMP_GT_U32_e64 2, $vgpr0
    %1:vgpr_32 = V_MOV_B32_e32 1
    %2:sreg_64 = SI_IF %0, %bb.2
    bb.1:
    %3:vgpr_32 = V_MOV_B32_e32 2
    bb.2:
    %4:vgpr_32 = PHI %1, %bb.0, %3, %bb.1
    %5:sreg_64 = SI_ELSE %2, %bb.4
    bb.3:
    %6:vgpr_32 = V_ADD_U32_e32 10, %4
    bb.4:
    %7:vgpr_32 = PHI %4, %bb.2, %6, %bb.3
    SI_END_CF %5]],
  start = "--exec=0xf $vgpr0=0..63",
  expect = { ["%7"] = { [0] = 2, 2, 11, 11, UNDEFINED }, ["$exec_lo"] = 0xf },
})

case("a spill saves the active lanes, and a scalar spill needs none", {
  [[SI_SPILL_V32_SAVE $vgpr0, %stack.0, $sgpr32, 0
    $exec = S_MOV_B64 0
    SI_SPILL_S64_SAVE $sgpr4_sgpr5, %stack.1
    $sgpr6_sgpr7 = SI_SPILL_S64_RESTORE %stack.1
    $exec = S_MOV_B64 -1
    $vgpr1 = SI_SPILL_V32_RESTORE %stack.0, $sgpr32, 0]],
  header = "stack:\n  - { id: 0, type: spill-slot, size: 4 }\n  - { id: 1, type: spill-slot, size: 8 }",
  start = "--exec=1 $vgpr0=3 $sgpr4_sgpr5=0x500000004",
  expect = { ["$vgpr1"] = { [0] = 3, UNDEFINED }, ["$sgpr7"] = 5 },
})

case("a flat address reaches LDS and the stack through their apertures", {
  [[%0:sreg_64 = S_MOV_B64 $src_private_base
    %1:vgpr_32 = V_MOV_B32_e32 %stack.0
    %2:vreg_64 = REG_SEQUENCE %1, %subreg.sub0, %0.sub1, %subreg.sub1
    FLAT_STORE_SHORT %2, $vgpr0, 3, 0
    %3:vgpr_32 = SCRATCH_LOAD_UBYTE_SADDR %stack.0, 4, 0
    %4:vgpr_32 = SCRATCH_LOAD_DWORD_SADDR %stack.0, 4, 0
    %5:vreg_64 = COPY $src_shared_base
    DS_WRITE2_B32_gfx9 %5.sub0, $vgpr0, %3, 1, 3, 0
    %6:vgpr_32 = FLAT_LOAD_SBYTE %5, 12, 0
    %7:vgpr_32 = DS_READ_U16_D16_HI %5.sub0, 4, 0, %3]],
  header = "stack:\n  - { id: 0, size: 8 }",
  start = "$vgpr0=0xabcd",
  expect = { ["%3"] = 0xab, ["%4"] = UNDEFINED, ["%6 --as=i32"] = -85, ["%7"] = 0xabcd00ab },
})

-- Operations, conversions and matrices are found by their names. One that LLVM renames would fall to
-- a hash or stop running, so each vector opcode that is not exact must be one of these.
local INEXACT = [[
  RCP RSQ SQRT EXP LOG SIN COS TANH S_ DIV_ DOT2C?_B?F DOT4_F32 INTERP_P[12] ADD_M[AI] PK_ADD_M[AI] CVT_SCALE_
  CVT_SCALEF32_SR CVT_SR CVT_PKACCUM CVT_PK_U8 PERMLANE_ PERM_PK16 SCREEN_PARTITION CLREXCP MOVREL.*_dpp MOVREL.*_sdwa
  MFMA.*F8F6F4 MFMA_LD_SCALE SMFMAC_.32_16X16X128 SMFMAC_F32_16X16X64_B?F16 SMFMAC_.32_32X32X64
  SMFMAC_F32_32X32X32_B?F16 WMMA.*X4_F32 WMMA.*X32_B?F16 S?WMMAC?.*X64_[BF] WMMA.*X64_IU8 S?WMMAC?.*X128 WMMA_LD_SCALE
  DUAL.*DOT2]]

t.case("no arithmetic opcode has lost its meaning, and no table names one that is gone", function()
  local file, strays = t.mir { "S_ENDPGM 0" }, {}
  for _, pattern in ipairs { "V_*", "S_CMP*", "S_*_[BFIU][136][246]" } do
    local sorted = t.ask(file, "wave opcodes " .. pattern)
    assert(#sorted.exact > 0)
    for _, kind in ipairs { sorted.modelled, sorted.unsupported } do
      for _, name in ipairs(kind) do
        local is_listed = name:find "^S_GET" or name:find "^S_SE[NT]" or name:find "^S_RFE" or name:find "^S_CALL"
        for stem in INEXACT:gmatch "%S+" do
          is_listed = is_listed or name:find("^V_" .. stem)
        end
        strays[#strays + 1] = not is_listed and name or nil
      end
    end
  end
  t.equal(strays, {})
end)

t.done()
