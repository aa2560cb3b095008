-- Operand legality. `verify` must agree with llc's verifier, and name the rule that is broken.

local t = require "harness"

local LIVE_INS = "liveins: $vgpr0_vgpr1_vgpr2_vgpr3, $sgpr0_sgpr1_sgpr2_sgpr3, $agpr0, $vcc, $m0\n"
local FLOAT = ", implicit $mode, implicit $exec"

-- With no complaint, the instruction is legal.
local function judge(cpu, text, complaint)
  t.case(("%s %s %s"):format(cpu, complaint and "refuses" or "takes", text), function()
    local file = t.mir { cpu = cpu, LIVE_INS .. text .. "\nS_ENDPGM 0" }
    local result = t.batch(file, "verify")
    t.equal(result.status, complaint and 1 or 0)
    t.contains(result.out:gsub("%s+", " "), complaint or "")
    t.needs "llc-22"
    t.equal((pcall(t.llc_accepts, file)), not complaint)
  end)
end

-- Inline constants: before gfx10, a VOP3 takes nothing else.
for _, row in ipairs {
  { "gfx900", "$vgpr4 = V_NOT_B32_e64 #, implicit $exec", { -16, 64, 0x3f800000, 0x3e22f983 }, { -17, 65, 1 << 31 } },
  { "gfx700", "$vgpr4 = V_NOT_B32_e64 #, implicit $exec", { 0xc0800000 }, { 0x3e22f983 } },
  { "gfx900", "$vgpr4_vgpr5 = V_RCP_F64_e64 0, #, 0, 0" .. FLOAT, { 0x3ff0000000000000 }, { 0x3f800000 } },
  { "gfx900", "$vgpr4 = V_RCP_F16_e64 0, #, 0, 0" .. FLOAT, { 0x3c00, 0xffff }, { 0x3f800000 } },
  { "gfx900", "$vgpr4 = V_MUL_LO_U16_e64 #, $vgpr0, implicit $exec", { -1 }, { 0xffff, 0x3c00 } },
  { "gfx900", "$vgpr4 = V_PK_ADD_F16 8, #, 8, $vgpr0, 0, 0, 0, 0, 0" .. FLOAT, { 0x3c00 }, { 0x3c003c00 } },
  { "gfx900", "$vgpr4 = V_PK_ADD_U16 8, #, 8, $vgpr0, 0, 0, 0, 0, 0, implicit $exec", { 0x3f800000 }, { 0x3c00 } },
} do
  for _, value in ipairs(row[3]) do
    judge(row[1], (row[2]:gsub("#", value)))
  end
  for _, value in ipairs(row[4]) do
    judge(row[1], (row[2]:gsub("#", value)), value .. " is no inline constant")
  end
end

-- Literals
judge("gfx900", "$sgpr4 = S_MUL_I32 1000, 1000")
judge("gfx900", "$sgpr4 = S_MUL_I32 1000, 2000", "src0 already holds the one literal that gfx900 allows")
judge("gfx1030", "$vgpr4 = V_ADD3_U32_e64 1000, 1000, $sgpr0, implicit $exec")
judge("gfx1030", "$vgpr4 = V_OR_B32_e64 1000, 2000, implicit $exec", "src0 already holds the one literal")
judge("gfx908", "$agpr1 = V_ACCVGPR_WRITE_B32_e64 1000, implicit $exec", "only registers and inline constants")
judge("gfx900", "$sgpr4 = S_MOVK_I32 65536", "does not fit the 16 bits")

-- The constant bus
judge("gfx900", "$vgpr4 = V_ADD3_U32_e64 $sgpr0, $sgpr0, 64, implicit $exec")
judge("gfx900", "$vgpr4 = V_OR_B32_e64 $sgpr0, $sgpr1, implicit $exec", "the SGPR in src0 already takes the one slot")
judge("gfx1030", "$vgpr4 = V_ADD3_U32_e64 $sgpr0, $sgpr1, $sgpr_null, implicit $exec")
judge("gfx1030", "$vgpr4 = V_ADD3_U32_e64 $sgpr0, $sgpr1, 1000, implicit $exec", "already take the two slots")
judge("gfx1030", "$vgpr4_vgpr5 = V_LSHLREV_B64_e64 $sgpr0, $sgpr2_sgpr3, implicit $exec", "a 64-bit shift")
judge("gfx900", "$vgpr4 = V_CNDMASK_B32_e32 $sgpr0, $vgpr0, implicit $vcc, implicit $exec", "implicit read of $vcc")
judge("gfx900", "$vgpr0 = V_WRITELANE_B32 $sgpr0, $m0, $vgpr0")

-- Kinds and classes
judge("gfx1100", "$vgpr4_lo16 = V_MOV_B16_t16_e64 0, $sgpr0, 0, implicit $exec")
judge("gfx900", "$vgpr4 = V_OR_B32_e32 $vgpr0, $sgpr0, implicit $exec", "must be a VGPR, not an SGPR")
judge("gfx900", "$vgpr4 = V_OR_B32_e32 $vgpr0, 1, implicit $exec", "src1 of V_OR_B32_e32 must be a register")
judge("gfx900", "$vgpr4 = V_ADD_U32_e64 $vgpr0, $vgpr1, $vgpr2, implicit $exec", "clamp must be an immediate")
judge("gfx900", "$vgpr4 = V_NOT_B32_e32 $vgpr0_vgpr1, implicit $exec", "must be in class vs_32")
judge("gfx900", "$vgpr4_vgpr5 = V_RCP_F64_e32 $vgpr1_vgpr2" .. FLOAT)
judge("gfx90a", "$vgpr4_vgpr5 = V_RCP_F64_e32 $vgpr1_vgpr2" .. FLOAT, "must start at an even register")
judge("gfx90a", "GLOBAL_STORE_DWORD $vgpr0_vgpr1, $agpr0, 0, 0, implicit $exec")
judge("gfx908", "GLOBAL_STORE_DWORD $vgpr0_vgpr1, $agpr0, 0, 0, implicit $exec", "AGPR")
judge("gfx90a", "$agpr1 = V_ACCVGPR_WRITE_B32_e64 $sgpr0, implicit $exec")
judge("gfx908", "$agpr1 = V_ACCVGPR_WRITE_B32_e64 $sgpr0, implicit $exec", "cannot be an SGPR on gfx908")
judge("gfx900", "$vgpr4 = V_OR_B32_sdwa 0, $sgpr0, 0, $vgpr0, 0, 6, 0, 4, 6, implicit $exec")
judge("gfx803", "$vgpr4 = V_OR_B32_sdwa 0, $sgpr0, 0, $vgpr0, 0, 6, 0, 4, 6, implicit $exec", "cannot be an SGPR")
judge("gfx803", "$vgpr4 = FLAT_LOAD_DWORD $vgpr0_vgpr1, 4, 0, implicit $exec, implicit $flat_scr", "has no offset")
judge("gfx900", "$vgpr4, $vcc = V_DIV_SCALE_F32_e64 0, $vgpr0, 0, $vgpr1, 0, $vgpr2, 0, 0" .. FLOAT, "src1 or src2")

-- Fields
judge("gfx900", "V_CMP_EQ_I32_e32 implicit-def $vcc, $vgpr0, $vgpr1, implicit $exec")
judge("gfx1100", "S_DELAY_ALU .id0_VALU_DEP_1")
judge("gfx900", "$sgpr4 = S_MOVK_I32 32768", "which is signed")
judge("gfx900", "S_CMPK_EQ_U32 $sgpr0, 32768, implicit-def $scc")
judge("gfx900", "S_CMPK_EQ_U32 $sgpr0, -1, implicit-def $scc", "which is unsigned")
judge("gfx900", "$vgpr4 = V_OR_B32_sdwa 0, $vgpr0, 0, $vgpr0, 0, 7, 0, 4, 6, implicit $exec", "dst_sel must be")
judge("gfx803", "$vgpr4 = V_RCP_F32_sdwa 0, $vgpr0, 0, 1, 6, 0, 6" .. FLOAT, "has no omod")
judge("gfx900", "$vgpr0 = V_MOV_B32_dpp $vgpr0, $vgpr1, 304, 15, 15, 0, implicit $exec")
judge("gfx1030", "$vgpr0 = V_MOV_B32_dpp $vgpr0, $vgpr1, 304, 15, 15, 0, implicit $exec", "has no dpp_ctrl 0x130")
judge("gfx90a", "$vgpr0 = V_MOV_B32_dpp $vgpr0, $vgpr1, 336, 15, 15, 0, implicit $exec")
judge("gfx900", "$vgpr0 = V_MOV_B32_dpp $vgpr0, $vgpr1, 336, 15, 15, 0, implicit $exec", "has no dpp_ctrl 0x150")
judge("gfx1200", "DS_WRITE_B32_gfx9 $vgpr0, $vgpr1, 0, 1, implicit $exec", "has no GDS")
judge("gfx803", "S_STORE_DWORD_SGPR $sgpr2, $sgpr0_sgpr1, $sgpr3, 0", "must be $m0")

t.done()
