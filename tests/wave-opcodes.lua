-- What single instructions do on a wave, where compiled C does not show it: see also wave-host.lua.
-- The expected values are worked out by hand from AMD's instruction set manuals.

local t = require "harness"

local UNDEFINED = false

-- The cases leave out the implicit operands that an opcode always has.
local function run(spec)
  local file = t.mir { cpu = spec.cpu, attr = spec.attr, header = spec.header, spec[1] .. "\nS_ENDPGM 0" }
  local commands = { "wave start " .. (spec.start or ""), "wave continue" }
  local names = {}
  for name in pairs(spec.expect) do
    names[#names + 1] = name
    commands[#commands + 1] = "wave print " .. name
  end
  local _, answers = t.ask(file, table.unpack(commands))
  t.equal({ answers[2].state, answers[2].problem }, { "finished" })
  for index, name in ipairs(names) do
    local wanted, values = spec.expect[name], answers[index + 2].values
    for lane, value in pairs(type(wanted) == "table" and wanted or { [0] = wanted }) do
      t.equal({ name, lane, values[lane + 1] }, { name, lane, value })
    end
  end
end

local function case(name, spec)
  t.case(name, function()
    run(spec)
  end)
end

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

case("and leaves it undefined on gfx10", {
  "%0:vgpr_32 = V_ADD_NC_U16_e64 0, 2, 4, $vgpr0, 0, 0\n%1:vgpr_32 = V_AND_B32_e32 65535, %0",
  cpu = "gfx1030",
  start = "$vgpr0=0x1234ffff",
  expect = { ["%0"] = UNDEFINED, ["%1"] = 0x1236 },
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

case("a buffer is reached through its descriptor, and lanes take turns at an atomic", {
  [[%0:vgpr_32 = BUFFER_LOAD_DWORD_IDXEN $vgpr0, $sgpr0_sgpr1_sgpr2_sgpr3, 0, 4, 0, 0
    %1:vgpr_32 = BUFFER_ATOMIC_ADD_OFFSET_RTN %0, $sgpr0_sgpr1_sgpr2_sgpr3, 0, 0, 1
    %2:sreg_32 = S_BUFFER_LOAD_DWORD_IMM $sgpr0_sgpr1_sgpr2_sgpr3, 0, 0]],
  start = "--exec=7 $vgpr0=0..63 $sgpr0=0x1000 $sgpr1=0x80000 *0x1000=100,1,0,2,0,3",
  expect = { ["%1"] = { [0] = 100, 101, 103 }, ["%2"] = 106 },
})

t.done()
