-- Each rewrite of fold-copies, and what stops it. A case is a diff: "-" lines are in the input only,
-- and "+" lines in the output only. `why = {PLACE, TEXT...}` asks about the input.

local t = require "harness"

local INPUTS = [[
liveins: $vgpr0, $vgpr1, $vgpr2_vgpr3, $sgpr4, $sgpr5
%v:vgpr_32 = COPY $vgpr0
%w:vgpr_32 = COPY $vgpr1
%s:sreg_32 = COPY $sgpr4
%t:sreg_32 = COPY $sgpr5
]]
local STACK = "stack:\n  - { id: 0, size: 16, alignment: 4 }\n"
local FLUSHING = "machineFunctionInfo:\n  mode: { ieee: false, fp32-output-denormals: false }\n"

-- " ..." stands for the implicit operands of a floating-point instruction.
local function floats(text)
  return (text:gsub(" %.%.%.", ", implicit $mode, implicit $exec"))
end

local function side(diff, kept)
  local lines = {}
  for line in t.tidy(INPUTS .. diff):gmatch "[^\n]+" do
    local mark, rest = line:match "^([-+]) (.*)"
    lines[#lines + 1] = not mark and line or mark == kept and rest or nil
  end
  return table.concat(lines, "\n")
end

local function case(name, spec)
  t.case(name, function()
    local file = t.mir { cpu = spec.cpu, attr = spec.attr, header = spec.header, side(spec[1], "-") }
    local style = spec.llvm22 and "--like=llvm22" or "--like=reviews"
    local body, path = t.body_after(file, style, "run fold-copies")
    t.equal_lines(body, side(spec[1], "+"))
    if spec.why then
      local answer = t.batch(file, style, "why " .. spec.why[1]).out:gsub("%s+", " ")
      for i = 2, #spec.why do
        t.contains(answer, spec.why[i])
      end
    end
    if body ~= side(spec[1], "-") then
      t.llc_accepts(path)
    end
  end)
end

-- Operands

case("an inline constant goes into every user, and the move goes", {
  why = { "%0", "Folded 64 into src1 of %1", "Folded 64 into src0 of %2", "%0 is now unused" },
  [[
  - %0:sreg_32 = S_MOV_B32 64
  - %1:vgpr_32 = V_OR_B32_e64 %s, %0, implicit $exec
  - %2:sreg_32 = S_MUL_I32 %0, %t
  + %1:vgpr_32 = V_OR_B32_e64 %s, 64, implicit $exec
  + %2:sreg_32 = S_MUL_I32 64, %t
  ]],
})

case("the earlier of two literals takes the one place, and may repeat", {
  cpu = "gfx1030",
  why = { "%2", "Folded 1000 into src1", "%1 stays in src0 of %2", "src1 already holds the one literal that gfx1030" },
  [[
  - %0:vgpr_32 = V_MOV_B32_e32 1000, implicit $exec
    %1:vgpr_32 = V_MOV_B32_e32 2000, implicit $exec
  - %2:vgpr_32 = V_ADD3_U32_e64 %1, %0, %0, implicit $exec
  + %2:vgpr_32 = V_ADD3_U32_e64 %1, 1000, 1000, implicit $exec
  ]],
})

case("the earlier of two SGPRs takes the constant bus", {
  why = { "%1", "the SGPR in src0 already takes the one slot that gfx900 allows" },
  [[
  - %0:vgpr_32 = COPY %s
    %1:vgpr_32 = COPY %t
  - %2:vgpr_32 = V_OR_B32_e64 %0, %1, implicit $exec
  + %2:vgpr_32 = V_OR_B32_e64 %s, %1, implicit $exec
  ]],
})

case("a 64-bit shift has one bus slot on gfx10", {
  cpu = "gfx1030",
  why = { "%1", "the one slot that gfx1030 allows a 64-bit shift" },
  [[
    %0:sreg_64 = IMPLICIT_DEF
    %1:vgpr_32 = COPY %s
    %2:vreg_64 = V_LSHLREV_B64_e64 %1, %0, implicit $exec
  ]],
})

case("a 64-bit literal must survive being cut to 32 bits", {
  cpu = "gfx1030",
  why = { "%7", "gives only the high 32 bits" },
  [[
  - %0:sreg_64 = S_MOV_B64 1000
    %1:sreg_64 = S_MOV_B64_IMM_PSEUDO -1000
  - %2:sreg_64 = S_MOV_B64_IMM_PSEUDO 4613937818241073152
    %3:sreg_64 = S_MOV_B64_IMM_PSEUDO 4613937818241073153
  - %4:sreg_64 = S_BREV_B64 %0
  + %4:sreg_64 = S_BREV_B64 1000
    %5:sreg_64 = S_BREV_B64 %1
  - %6:vreg_64 = V_RCP_F64_e32 %2, implicit $mode, implicit $exec
  + %6:vreg_64 = V_RCP_F64_e32 4613937818241073152, implicit $mode, implicit $exec
    %7:vreg_64 = V_RCP_F64_e32 %3, implicit $mode, implicit $exec
  ]],
})

case("gfx1250 takes a 64-bit literal in a short encoding only", {
  cpu = "gfx1250",
  [[
    %0:sreg_64 = S_MOV_B64_IMM_PSEUDO 4613937818241073153
  - %1:vreg_64_align2 = V_RCP_F64_e32 %0, implicit $mode, implicit $exec
  + %1:vreg_64_align2 = V_RCP_F64_e32 4613937818241073153, implicit $mode, implicit $exec
    %2:vreg_64_align2 = V_RCP_F64_e64 0, %0, 0, 0, implicit $mode, implicit $exec
  ]],
})

case("a pair of floats is not cut down to its inline low half", {
  cpu = "gfx90a",
  why = { "%1", "needs all 64" },
  [[
    %0:sreg_64 = S_MOV_B64_IMM_PSEUDO 4607182418800017408
    %1:vreg_64_align2 = V_PK_ADD_F32 8, %0, 8, $vgpr2_vgpr3, 0, 0, 0, 0, 0, implicit $mode, implicit $exec
  ]],
})

case("gfx1250 repeats a constant in both floats of a pair", {
  cpu = "gfx1250",
  why = { "%1", "gives both lanes of src0 the same constant" },
  [[
    %0:vreg_64_align2 = V_MOV_B64_PSEUDO 1, implicit $exec
    %1:vreg_64_align2 = V_PK_ADD_F32 8, %0, 8, $vgpr2_vgpr3, 0, 0, 0, 0, 0, implicit $mode, implicit $exec
  ]],
})

case("gfx12's 64-bit left shift has one bus slot", {
  cpu = "gfx1200",
  [[
    %0:sreg_64 = IMPLICIT_DEF
    %1:vgpr_32 = COPY %s
    %2:vreg_64 = V_LSHLREV_B64_pseudo_e64 %1, %0, implicit $exec
  ]],
})

case("SDWA, implicit and variadic operands stay", {
  why = { "%0", "an SDWA instruction", "an implicit operand", "the operands of INLINEASM" },
  [[
    %0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
    %1:vgpr_32 = V_OR_B32_sdwa 0, %0, 0, %v, 0, 6, 0, 4, 6, implicit $exec
    INLINEASM &"", 1, 9, %0
    S_ENDPGM 0, implicit %0
  ]],
})

case("a subregister gets its half of an immediate", {
  [[
  - %0:sreg_64 = S_MOV_B64_IMM_PSEUDO 34359738366
  - %1:sreg_32 = S_MUL_I32 %0.sub0, %0.sub1
  + %1:sreg_32 = S_MUL_I32 -2, 7
  ]],
})

t.case("a global is folded like a literal", function()
  local file = t.mir { "%0:sreg_32 = S_MOV_B32 @g\n%1:sreg_32 = S_MUL_I32 %0, 1\n%2:sreg_32 = S_MUL_I32 %0, 1000" }
  t.contains(t.body_after(file, "run fold-copies"), "S_MUL_I32 @g, 1\n%2:sreg_32 = S_MUL_I32 %0, 1000")
end)

case("a register whose life grows loses its kill", {
  [[
  - %0:vgpr_32 = COPY %s
  - %1:sreg_32 = S_BREV_B32 killed %s
  - %2:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec
  + %1:sreg_32 = S_BREV_B32 %s
  + %2:vgpr_32 = V_NOT_B32_e32 %s, implicit $exec
  ]],
})

case("sources are swapped to make room, with the opcode reversed", {
  why = { "%1", "after swapping its sources and reversing its opcode" },
  [[
  - %0:vgpr_32 = V_MOV_B32_e32 1000, implicit $exec
  - %1:vgpr_32 = V_SUB_U32_e32 %v, %0, implicit $exec
  - V_CMP_LT_U32_e32 %v, %0, implicit-def $vcc, implicit $exec
  + %1:vgpr_32 = V_SUBREV_U32_e32 1000, %v, implicit $exec
  + V_CMP_GT_U32_e32 1000, %v, implicit-def $vcc, implicit $exec
  ]],
})

case("a swap must leave the other source legal", {
  why = { "%1", "src1 of V_SUB_U32_e32 must be a register" },
  [[
    %0:vgpr_32 = V_MOV_B32_e32 7, implicit $exec
    %1:vgpr_32 = V_SUB_U32_e32 %s, %0, implicit $exec
  ]],
})

case("an add shrinks for a literal, and its carry is copied from vcc", {
  [[
    %0:sreg_32 = S_MOV_B32 1000
  - %1:vgpr_32, %2:sreg_64 = V_SUB_CO_U32_e64 %v, %0, 0, implicit $exec
  + %1:vgpr_32 = V_SUBREV_CO_U32_e32 %0, %v, implicit-def $vcc, implicit $exec
  + %2:sreg_64 = COPY killed $vcc
  + %3:vgpr_32 = IMPLICIT_DEF
    S_ENDPGM 0, implicit %1, implicit %2
  ]],
})

case("an add whose carry is already vcc shrinks", {
  [[
    %0:sreg_32 = S_MOV_B32 1000
  - %1:vgpr_32, $vcc = V_ADD_CO_U32_e64 %0, %v, 0, implicit $exec
  + %1:vgpr_32 = V_ADD_CO_U32_e32 %0, %v, implicit-def $vcc, implicit $exec
  + %2:vgpr_32 = IMPLICIT_DEF
  ]],
})

case("an add does not shrink over a live vcc, or with clamp", {
  why = { "%1", "would overwrite $vcc" },
  [[
    %0:sreg_32 = S_MOV_B32 1000
    $vcc = S_MOV_B64 -1
    %1:vgpr_32, %2:sreg_64 = V_ADD_CO_U32_e64 %v, %0, 0, implicit $exec
    S_NOP 0, implicit killed $vcc
    %3:vgpr_32, %4:sreg_64 = V_ADD_CO_U32_e64 %v, %0, 1, implicit $exec
  ]],
})

case("MAC becomes MAD, and SETREG its immediate form", {
  [[
  - %0:vgpr_32 = V_MOV_B32_e32 1065353216, implicit $exec
  - %1:vgpr_32 = V_MAC_F32_e64 0, %v, 0, %w, 0, %0, 0, 0, implicit $mode, implicit $exec
  + %1:vgpr_32 = V_MAD_F32_e64 0, %v, 0, %w, 0, 1065353216, 0, 0, implicit $mode, implicit $exec
  - %2:sreg_32 = S_MOV_B32 3
  - S_SETREG_B32 %2, 2177, implicit-def $mode, implicit $mode
  + S_SETREG_IMM32_B32 3, 2177, implicit-def $mode, implicit $mode
  ]],
})

case("S_FMAC takes a constant factor, and becomes FMAAK for a constant addend", {
  cpu = "gfx1200",
  [[
  - %0:sreg_32 = S_MOV_B32 1078530011
  - %1:sreg_32 = S_FMAC_F32 %s, %t, %0, implicit $mode
  - %2:sreg_32 = S_FMAC_F32 %0, %s, %t, implicit $mode
  + %1:sreg_32 = S_FMAAK_F32 %s, %t, 1078530011, implicit $mode
  + %2:sreg_32 = S_FMAC_F32 1078530011, %s, %t, implicit $mode
  ]],
})

case("op_sel reaches an inline constant, and an add may become a subtraction", {
  [[
  - %0:sreg_32 = S_MOV_B32 1006648320
  - %1:vgpr_32 = V_PK_ADD_F16 8, %v, 8, %0, 0, 0, 0, 0, 0, implicit $mode, implicit $exec
  + %1:vgpr_32 = V_PK_ADD_F16 8, %v, 0, 15360, 0, 0, 0, 0, 0, implicit $mode, implicit $exec
  - %2:sreg_32 = S_MOV_B32 327680
  - %3:vgpr_32 = V_PK_ADD_U16 8, %v, 8, %2, 0, 0, 0, 0, 0, implicit $exec
  + %3:vgpr_32 = V_PK_ADD_U16 8, %v, 4, 5, 0, 0, 0, 0, 0, implicit $exec
    %4:sreg_32 = S_MOV_B32 4292935648
  - %5:vgpr_32 = V_PK_ADD_U16 8, %v, 8, %4, 0, 0, 0, 0, 0, implicit $exec
  + %5:vgpr_32 = V_PK_SUB_U16 8, %v, 0, 32, 0, 0, 0, 0, 0, implicit $exec
    %6:vgpr_32 = V_PK_ADD_U16 8, %v, 8, %4, 1, 0, 0, 0, 0, implicit $exec
  ]],
})

-- Sequences

case("a constant reaches those that read its part of a REG_SEQUENCE", {
  why = { "%2", "Folded 9, through the REG_SEQUENCE %1, into src1 of %2" },
  [[
    %0:sreg_32 = S_MOV_B32 9
    %1:sreg_64 = REG_SEQUENCE %s, %subreg.sub0, %0, %subreg.sub1
  - %2:sreg_32 = S_MUL_I32 %1.sub0, %1.sub1
  + %2:sreg_32 = S_MUL_I32 %1.sub0, 9
  ]],
})

case("a splat is folded into a 64-bit operand only if it is 0 or -1", {
  why = { "%5", "a REG_SEQUENCE of 32-bit constants" },
  [[
    %0:sreg_32 = S_MOV_B32 -1
    %1:sreg_64 = REG_SEQUENCE %0, %subreg.sub0, %0, %subreg.sub1
  - %2:sreg_64 = S_BREV_B64 %1
  + %2:sreg_64 = S_BREV_B64 -1
    %3:sreg_32 = S_MOV_B32 1
    %4:sreg_64 = REG_SEQUENCE %3, %subreg.sub0, %3, %subreg.sub1
    %5:sreg_64 = S_BREV_B64 %4
  ]],
})

local SIXTEEN = {}
for part = 0, 15 do
  SIXTEEN[#SIXTEEN + 1] = "%0, %subreg.sub" .. part
end

case("a splat unties an MFMA", {
  cpu = "gfx90a",
  (floats [[
    %0:agpr_32 = V_ACCVGPR_WRITE_B32_e64 1, implicit $exec
    %1:areg_512_align2 = REG_SEQUENCE SIXTEEN
  - %2:areg_512_align2 = V_MFMA_F32_16X16X1F32_mac_e64 %v, %w, %1, 0, 0, 0 ...
  + early-clobber %2:areg_512_align2 = V_MFMA_F32_16X16X1F32_e64 %v, %w, 1, 0, 0, 0 ...
  ]]):gsub("SIXTEEN", { SIXTEEN = table.concat(SIXTEEN, ", ") }),
})

-- Copies

case("a copy of a constant becomes the move for its class", {
  cpu = "gfx90a",
  [[
  - %0:sreg_32 = S_MOV_B32 7
  - %1:vgpr_32 = COPY %0
  - %2:agpr_32 = COPY %0
  - %3:av_32 = COPY %0
  - %4:sgpr_32 = COPY %0
  + %1:vgpr_32 = V_MOV_B32_e32 7, implicit $exec
  + %2:agpr_32 = V_ACCVGPR_WRITE_B32_e64 7, implicit $exec
  + %3:av_32 = AV_MOV_B32_IMM_PSEUDO 7, implicit $exec
  + %4:sgpr_32 = S_MOV_B32 7
    S_ENDPGM 0, implicit %1, implicit %2, implicit %3, implicit %4
  ]],
})

case("a copy to a physical register stays by default", {
  why = { "%0", "fold.physreg-dest is never" },
  [[
    %0:sreg_32 = S_MOV_B32 77
    $vgpr8 = COPY %0
    $sgpr8 = COPY %0
  ]],
})

case("cross-class folds a copy to a physical register of another class", {
  llvm22 = true,
  why = { "%0", "its class sreg_32 contains $sgpr8" },
  [[
    %0:sreg_32 = S_MOV_B32 77
  - $vgpr8 = COPY %0
  + $vgpr8 = V_MOV_B32_e32 77, implicit $exec
    $sgpr8 = COPY %0
  ]],
})

case("a constant physical register stays by default", {
  why = { "%1", "fold.constant-physregs is off" },
  [[
    %0:sreg_64 = COPY $src_shared_base
    %1:sreg_64 = S_BREV_B64 %0
  ]],
})

case("a constant physical register is folded, but an aperture never into a vector copy", {
  llvm22 = true,
  why = { "%2", "the high half of $src_shared_base" },
  [[
    %0:sreg_64 = COPY $src_shared_base
  - %1:sreg_64 = S_BREV_B64 %0
  + %1:sreg_64 = S_BREV_B64 $src_shared_base
    %2:vreg_64 = COPY %0
    %3:sreg_32 = S_BREV_B32 %0.sub1
    S_ENDPGM 0, implicit %2
  ]],
})

case("a copy of a copy reads the original, unless the first has an implicit operand", {
  why = { "%3", "has an implicit operand" },
  [[
  - %0:vgpr_32 = COPY %s
  - %1:vgpr_32 = COPY %0
  + %1:vgpr_32 = COPY %s
    %2:vgpr_32 = COPY %s, implicit $exec
    %3:vgpr_32 = COPY %2
    S_ENDPGM 0, implicit %1, implicit %3
  ]],
})

case("a lane read of a uniform value becomes a move", {
  [[
  - %0:vgpr_32 = V_MOV_B32_e32 1000, implicit $exec
  - %1:sreg_32_xm0 = V_READFIRSTLANE_B32 %0, implicit $exec
  + %1:sreg_32_xm0 = S_MOV_B32 1000
  - %2:vgpr_32 = COPY %s
  - %3:sreg_32_xm0 = V_READLANE_B32 %2, %t
  + %3:sreg_32_xm0 = COPY %s
    S_ENDPGM 0, implicit %1, implicit %3
  ]],
})

case("a write of exec stops a register and a lane read, but not an immediate", {
  why = { "%2", "exec is written on the way" },
  [[
    %0:vgpr_32 = V_MOV_B32_e32 %s, implicit $exec
    %1:vgpr_32 = V_MOV_B32_e32 5, implicit $exec
    $exec = S_MOV_B64 1
  - %2:vgpr_32 = V_ADD3_U32_e64 %0, %1, %v, implicit $exec
  + %2:vgpr_32 = V_ADD3_U32_e64 %0, 5, %v, implicit $exec
    %3:sreg_32_xm0 = V_READFIRSTLANE_B32 %1, implicit $exec
  ]],
})

local function loop(back_edge, rest)
  return [[
    %0:sreg_64 = S_MOV_B64 $exec
    bb.1:
    successors: %bb.1, %bb.2
    %1:sreg_32 = PHI %s, %bb.0, %2, %bb.1
    %2:sreg_32 = S_ADD_I32 %1, 1, implicit-def $scc
  ]] .. rest:gsub("BACK_EDGE", function()
    return back_edge .. "\nS_BRANCH %bb.2\nbb.2:"
  end)
end

case("a counter copied in a divergent loop is not folded past its exit", {
  why = { "%5", "lanes leave the loop at bb.1 at different times" },
  loop(
    "SI_LOOP %4, %bb.1, implicit-def dead $exec, implicit-def dead $scc, implicit $exec",
    [[
    %3:vgpr_32 = COPY %2
  - %4:sreg_64 = V_CMP_GT_U32_e64 %3, %v, implicit $exec
  + %4:sreg_64 = V_CMP_GT_U32_e64 %2, %v, implicit $exec
    BACK_EDGE
    SI_END_CF %0, implicit-def dead $exec, implicit-def dead $scc, implicit $exec
    %5:vgpr_32 = V_NOT_B32_e32 %3, implicit $exec
    %6:vgpr_32 = COPY %3
    S_ENDPGM 0, implicit %6
  ]]
  ),
})

case("a counter copied in a uniform loop is folded past its exit", {
  loop(
    "S_CBRANCH_SCC0 %bb.1, implicit $scc",
    [[
  - %3:vgpr_32 = COPY %2
    BACK_EDGE
  - %4:vgpr_32 = V_NOT_B32_e32 %3, implicit $exec
  + %4:vgpr_32 = V_NOT_B32_e32 %2, implicit $exec
    S_ENDPGM 0, implicit %0
  ]]
  ),
})

case("a repeated write of m0 goes, unless m0 has changed", {
  [[
    $m0 = COPY %s
  - $m0 = COPY %s
    $m0 = S_BREV_B32 %t
    $m0 = COPY %s
    $m0 = COPY $sgpr4
    $m0 = COPY $sgpr4
  ]],
})

case("an unused move goes, with what only fed it", {
  [[
  - %0:sreg_64 = REG_SEQUENCE %s, %subreg.sub0, %t, %subreg.sub1
  - %1:vreg_64 = COPY %0
  - %2:vgpr_32 = COPY %1.sub1
    %3:sreg_32 = S_MOV_B32 1, implicit-def $scc
  ]],
})

case("a 16-bit operand reads an SGPR whole", {
  cpu = "gfx1100",
  attr = "+real-true16",
  [[
  - %0:vgpr_32 = COPY %s
  - %1:vgpr_16 = V_RCP_F16_t16_e64 0, %0.lo16, 0, 0, 0, implicit $mode, implicit $exec
  + %1:vgpr_16 = V_RCP_F16_t16_e64 0, %s, 0, 0, 0, implicit $mode, implicit $exec
  - %2:sreg_32 = COPY %t.lo16
  - %3:sreg_32 = S_PACK_LL_B32_B16 %2, %s
  + %3:sreg_32 = S_PACK_LL_B32_B16 %t, %s
  ]],
})

-- Known results

for _, row in ipairs {
  { "S_AND_B32", 12, 10, 8 },
  { "S_OR_B32", 12, 10, 14 },
  { "S_XOR_B32", 12, 10, 6 },
  { "S_XNOR_B32", 12, 10, -7 },
  { "S_NAND_B32", 12, 10, -9 },
  { "S_NOR_B32", 12, 10, -15 },
  { "S_ANDN2_B32", 12, 10, 4 },
  { "S_ORN2_B32", 12, 10, -3 },
  { "S_LSHL_B32", 3, 33, 6 },
  { "S_LSHR_B32", -8, 28, 15 },
  { "S_ASHR_I32", -8, 2, -2 },
} do
  t.case("constants are evaluated by " .. row[1], function()
    local text = [[
      %%0:sreg_32 = S_MOV_B32 %d
      %%1:sreg_32 = %s %%0, %d, implicit-def dead $scc
      S_ENDPGM 0, implicit %%1
    ]]
    local body = t.body_after(t.mir { text:format(row[2], row[1], row[3]) }, "run fold-copies")
    t.equal(body, ("%%1:sreg_32 = S_MOV_B32 %d\nS_ENDPGM 0, implicit %%1"):format(row[4]))
  end)
end

case("vector operations are evaluated, and x OR -1 is -1", {
  [[
  - %0:vgpr_32 = V_MOV_B32_e32 -1, implicit $exec
  - %1:vgpr_32 = V_OR_B32_e64 %v, %0, implicit $exec
  - %2:vgpr_32 = V_AND_B32_e64 %v, %0, implicit $exec
  - %3:vgpr_32 = V_LSHRREV_B32_e64 28, %0, implicit $exec
  - %4:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec
  - %5:vgpr_32 = V_XOR_B32_e64 %v, %0, implicit $exec
  + %1:vgpr_32 = V_MOV_B32_e32 -1, implicit $exec
  + %2:vgpr_32 = COPY %v
  + %3:vgpr_32 = V_MOV_B32_e32 15, implicit $exec
  + %4:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
  + %5:vgpr_32 = V_XOR_B32_e64 %v, -1, implicit $exec
    S_ENDPGM 0, implicit %1, implicit %2, implicit %3, implicit %4
  ]],
})

case("a live scc stops evaluation", {
  why = { "%1", "%1 is always 0, but its $scc is not dead" },
  [[
  - %0:sreg_32 = S_MOV_B32 0
  - %1:sreg_32 = S_AND_B32 %s, %0, implicit-def $scc
  + %1:sreg_32 = S_AND_B32 %s, 0, implicit-def $scc
  ]],
})

case("a select between equals becomes a copy, unless one is modified", {
  why = { "%2", "a modifier changes one" },
  [[
    %0:sreg_64_xexec = IMPLICIT_DEF
  - %1:vgpr_32 = V_CNDMASK_B32_e64 0, %v, 0, %v, %0, implicit $exec
  + %1:vgpr_32 = COPY %v
    %2:vgpr_32 = V_CNDMASK_B32_e64 0, %v, 1, %v, %0, implicit $exec
    S_ENDPGM 0, implicit %1
  ]],
})

case("a mask of bits that are already clear goes on gfx900", {
  [[
    %0:vgpr_32 = V_ADD_U16_e32 %v, %w, implicit $exec
  - %1:vgpr_32 = V_AND_B32_e32 65535, %0, implicit $exec
  - S_ENDPGM 0, implicit %1
  + S_ENDPGM 0, implicit %0
  ]],
})

case("a mask stays on gfx1010", {
  cpu = "gfx1010",
  why = { "%1", "may leave bits in the high half" },
  [[
    %0:vgpr_32 = V_CVT_F16_U16_e32 %v, implicit $mode, implicit $exec
    %1:vgpr_32 = V_AND_B32_e32 65535, %0, implicit $exec
  ]],
})

-- Output modifiers

case("a clamp moves to the def, whose accumulator is untied", {
  floats [[
  - %0:vgpr_32 = nofpexcept V_MAC_F32_e64 0, %v, 0, %w, 0, %v, 0, 0 ...
  - %1:vgpr_32 = nofpexcept V_MAX_F32_e64 0, %0, 0, %0, 1, 0 ...
  - S_ENDPGM 0, implicit %1
  + %0:vgpr_32 = nofpexcept V_MAD_F32_e64 0, %v, 0, %w, 0, %v, 1, 0 ...
  + S_ENDPGM 0, implicit %0
  ]],
})

case("max(t, -t) is no clamp, and a def with other users or another type is not clamped", {
  why = { "%1", "a modifier makes this more than a clamp" },
  floats [[
    %0:vgpr_32 = nofpexcept V_ADD_F32_e64 0, %v, 0, %w, 0, 0 ...
    %1:vgpr_32 = nofpexcept V_MAX_F32_e64 0, %0, 1, %0, 1, 0 ...
    %2:vgpr_32 = nofpexcept V_ADD_F32_e64 0, %v, 0, %w, 0, 0 ...
    %3:vgpr_32 = nofpexcept V_MAX_F32_e64 0, %2, 0, %2, 1, 0 ...
    %4:vgpr_32 = nofpexcept V_ADD_F16_e64 0, %v, 0, %w, 0, 0 ...
    %5:vgpr_32 = nofpexcept V_MAX_F32_e64 0, %4, 0, %4, 1, 0 ...
    S_ENDPGM 0, implicit %2
  ]],
})

case("a multiply by 0.5, and x + x, become omod", {
  header = FLUSHING,
  floats [[
  - %0:vgpr_32 = nofpexcept V_ADD_F32_e64 0, %v, 0, %w, 0, 0 ...
  - %1:vgpr_32 = nsz nofpexcept V_MUL_F32_e64 0, %0, 0, 1056964608, 0, 0 ...
  + %0:vgpr_32 = nofpexcept V_ADD_F32_e64 0, %v, 0, %w, 0, 3 ...
  - %2:vgpr_32 = nofpexcept V_SUB_F32_e64 0, %v, 0, %w, 0, 0 ...
  - %3:vgpr_32 = nsz nofpexcept V_ADD_F32_e64 0, %2, 0, %2, 0, 0 ...
  + %2:vgpr_32 = nofpexcept V_SUB_F32_e64 0, %v, 0, %w, 0, 1 ...
  - S_ENDPGM 0, implicit %1, implicit %3
  + S_ENDPGM 0, implicit %0, implicit %2
  ]],
})

for _, row in ipairs {
  { "IEEE mode", "nsz " },
  { "lacks nsz", "", FLUSHING },
  { "denormal results are flushed", "nsz ", "machineFunctionInfo:\n  mode: { ieee: false }\n" },
} do
  case("omod is refused: " .. row[1], {
    header = row[3],
    why = { "%1", row[1] },
    floats("%0:vgpr_32 = nofpexcept V_ADD_F32_e64 0, %v, 0, %w, 0, 0 ...\n%1:vgpr_32 = " .. row[2])
      .. floats "nofpexcept V_ADD_F32_e64 0, %0, 0, %0, 0, 0 ...",
  })
end

t.case("with no mode in the header a function is in IEEE mode, as llc takes it", function()
  t.needs "llc-22"
  local file = t.mir {
    floats(INPUTS .. [[
    %0:vgpr_32 = nofpexcept V_ADD_F32_e64 0, %v, 0, %w, 0, 0 ...
    %1:vgpr_32 = nsz nofpexcept V_ADD_F32_e64 0, %0, 0, %0, 0, 0 ...
    S_ENDPGM 0, implicit %1
    ]]),
  }
  local shader = "--- |\n  define amdgpu_ps void @f() #0 { ret void }\n"
    .. '  attributes #0 = { "denormal-fp-math-f32"="preserve-sign" }\n...\n---\n'
  file = t.write("shader.mir", (t.read(file):gsub("%-%-%-\n", shader, 1)))
  local theirs = t.spawn { "llc-22", "-mtriple=amdgcn", "-mcpu=gfx900", "-run-pass=si-fold-operands", file, "-o", "-" }
  t.contains(theirs.out, "nsz nofpexcept V_ADD_F32_e64")
  t.contains(t.body_after(file, "run fold-copies"), "nsz nofpexcept V_ADD_F32_e64")
end)

case("a clamp of a scalar result leaves a copy", {
  cpu = "gfx1200",
  floats [[
  - %0:sreg_32_xexec = nofpexcept V_S_RCP_F32_e64 0, %s, 0, 0 ...
  - %1:vgpr_32 = nofpexcept V_MAX_F32_e64 0, %0, 0, %0, 1, 0 ...
  + %0:sreg_32_xexec = nofpexcept V_S_RCP_F32_e64 0, %s, 1, 0 ...
  + %1:vgpr_32 = COPY %0
    %2:vgpr_32 = V_XOR_B32_e32 %1, %v, implicit $exec
  ]],
})

-- Frame indices

case("a frame index goes into a scratch address, and an add of a constant", {
  header = STACK,
  [[
  - %0:vgpr_32 = V_MOV_B32_e32 %stack.0, implicit $exec
  - %1:vgpr_32 = SCRATCH_LOAD_DWORD %0, 4, 0, implicit $exec, implicit $flat_scr
  + %1:vgpr_32 = SCRATCH_LOAD_DWORD_SADDR %stack.0, 4, 0, implicit $exec, implicit $flat_scr
  - %2:sreg_32 = S_MOV_B32 %stack.0
  - %3:sreg_32 = S_ADD_I32 %2, 1000, implicit-def $scc
  + %3:sreg_32 = S_ADD_I32 %stack.0, 1000, implicit-def $scc
  ]],
})

case("a frame index goes into a buffer access only if that is of the stack", {
  header = STACK .. "machineFunctionInfo:\n  scratchRSrcReg: '$sgpr0_sgpr1_sgpr2_sgpr3'\n",
  why = { "%0", "soffset is not 0", "srsrc is not $sgpr0_sgpr1_sgpr2_sgpr3" },
  [[
    %0:vgpr_32 = V_MOV_B32_e32 %stack.0, implicit $exec
  - %1:vgpr_32 = BUFFER_LOAD_DWORD_OFFEN %0, $sgpr0_sgpr1_sgpr2_sgpr3, 0, 0, 0, 0, implicit $exec
  + %1:vgpr_32 = BUFFER_LOAD_DWORD_OFFEN %stack.0, $sgpr0_sgpr1_sgpr2_sgpr3, 0, 0, 0, 0, implicit $exec
    %2:vgpr_32 = BUFFER_LOAD_DWORD_OFFEN %0, $sgpr0_sgpr1_sgpr2_sgpr3, %s, 0, 0, 0, implicit $exec
    %3:sgpr_128 = IMPLICIT_DEF
    %4:vgpr_32 = BUFFER_LOAD_DWORD_OFFEN %0, %3, 0, 0, 0, 0, implicit $exec
  ]],
})

case("a scalar frame address that is only copied to a VGPR is computed there", {
  header = STACK,
  [[
  - %0:sreg_32 = S_ADD_I32 %stack.0, 128, implicit-def dead $scc
  - %1:vgpr_32 = COPY %0
  + %1:vgpr_32 = V_ADD_U32_e32 128, %stack.0, implicit $exec
    S_ENDPGM 0, implicit %1
  ]],
})

case("a frame address stays scalar if exec changes before its copy", {
  header = STACK,
  why = { "%1", "stays scalar: exec is written on the way" },
  [[
    %0:sreg_32 = S_ADD_I32 %stack.0, 128, implicit-def dead $scc
    $exec = S_MOV_B64 -1
    %1:vgpr_32 = COPY %0
    S_ENDPGM 0, implicit %1
  ]],
})

-- AGPRs

case("a copy of a REG_SEQUENCE to AGPRs is built there", {
  cpu = "gfx908",
  [[
    %0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
    %1:vreg_64 = REG_SEQUENCE %0, %subreg.sub0, %v, %subreg.sub1
  - %2:areg_64 = COPY %1
  + %3:agpr_32 = V_ACCVGPR_WRITE_B32_e64 1, implicit $exec
  + %2:areg_64 = REG_SEQUENCE %3, %subreg.sub0, %v, %subreg.sub1
    S_ENDPGM 0, implicit %2
  ]],
})

case("a store reads a sequence of AGPRs directly on gfx90a", {
  cpu = "gfx90a",
  [[
    %0:agpr_32 = IMPLICIT_DEF
    %1:vgpr_32 = COPY %0
  - %2:vreg_64_align2 = REG_SEQUENCE %1, %subreg.sub0, %1, %subreg.sub1
  - GLOBAL_STORE_DWORDX2 $vgpr2_vgpr3, %2, 0, 0, implicit $exec
  + %3:areg_64_align2 = REG_SEQUENCE %0, %subreg.sub0, %0, %subreg.sub1
  + GLOBAL_STORE_DWORDX2 $vgpr2_vgpr3, %3, 0, 0, implicit $exec
  ]],
})

case("a load that is only copied to AGPRs loads into one on gfx90a", {
  cpu = "gfx90a",
  [[
  - %0:vgpr_32 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 0, implicit $exec
  + %0:agpr_32 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 0, implicit $exec
    %1:agpr_32 = COPY %0
    S_ENDPGM 0, implicit %1
  ]],
})

case("a PHI of a copy from an AGPR joins AGPRs", {
  cpu = "gfx90a",
  [[
    %0:agpr_32 = IMPLICIT_DEF
    %1:vgpr_32 = COPY %0
    bb.1:
    successors: %bb.1
  - %2:vgpr_32 = PHI %1, %bb.0, %3, %bb.1
  + %5:agpr_32 = PHI %0, %bb.0, %4, %bb.1
  + %2:vgpr_32 = COPY %5
    %3:vgpr_32 = V_NOT_B32_e32 %2, implicit $exec
  + %4:agpr_32 = COPY %3
    S_BRANCH %bb.1
  ]],
})

case("an AGPR that several PHIs read goes through one VGPR on gfx908", {
  cpu = "gfx908",
  [[
    %0:areg_64 = IMPLICIT_DEF
  + %3:vgpr_32 = V_ACCVGPR_READ_B32_e64 %0.sub1, implicit $exec
  + %4:agpr_32 = COPY %3
    bb.1:
  - %1:agpr_32 = PHI %0.sub1, %bb.0
  - %2:agpr_32 = PHI %0.sub1, %bb.0
  + %1:agpr_32 = PHI %4, %bb.0
  + %2:agpr_32 = PHI %4, %bb.0
    S_ENDPGM 0
  ]],
})

case("PHIs share an AGPR that has many other uses, but not with a PHI of another block", {
  cpu = "gfx908",
  [[
    %0:areg_64 = IMPLICIT_DEF
  + %4:vgpr_32 = V_ACCVGPR_READ_B32_e64 %0.sub1, implicit $exec
  + %5:agpr_32 = COPY %4
    S_NOP 0, implicit %0, implicit %0, implicit %0, implicit %0, implicit %0
    bb.1:
  - %1:agpr_32 = PHI %0.sub1, %bb.0
  - %2:agpr_32 = PHI %0.sub1, %bb.0
  + %1:agpr_32 = PHI %5, %bb.0
  + %2:agpr_32 = PHI %5, %bb.0
    bb.2:
    %3:agpr_32 = PHI %0.sub1, %bb.1
    S_ENDPGM 0
  ]],
})

-- Cycles that are no natural loop with one back edge. Lanes leave %count behind at different values.

local COUNTING = [[
  %zero:sreg_32 = S_MOV_B32 0
  %none:sreg_64 = S_MOV_B64 0
  %limit:vgpr_32 = V_AND_B32_e64 7, %v, implicit $exec
  S_CMP_EQ_U32 %s, 0, implicit-def $scc
  bb.1:
  %left:sreg_64 = PHI %none, %bb.0, %leaving, %bb.1, %none, %bb.2
  %old:sreg_32 = PHI %zero, %bb.0, %count, %bb.1, %zero, %bb.2
  %count:sreg_32 = S_ADD_I32 %old, 1, implicit-def dead $scc
  %mine:vgpr_32 = COPY %count
  %done:sreg_64 = V_CMP_GT_U32_e64 %count, %limit, implicit $exec
  %leaving:sreg_64 = SI_IF_BREAK %done, %left, implicit-def dead $scc
  SI_LOOP %leaving, %bb.1, implicit-def dead $exec, implicit-def dead $scc, implicit $exec
  bb.2:
  SI_END_CF %leaving, implicit-def dead $exec, implicit-def dead $scc, implicit $exec
  %sum:vgpr_32 = V_SUB_U32_e64 %mine, %v, 0, implicit $exec
  S_CMP_EQ_U32 %count, 99, implicit-def $scc
  S_CBRANCH_SCC1 %bb.1, implicit $scc
  bb.3:
  S_ENDPGM 0, implicit %sum
]]

for name, file in pairs {
  ["two back edges"] = t.mir { INPUTS .. COUNTING },
  ["two entries"] = t.root .. "/tests/data/irreducible.mir",
} do
  t.case("a scalar is not folded past the end of a divergent cycle with " .. name, function()
    local _, answers = t.ask(file, "-mcpu=gfx900", "run fold-copies", "check --no-proof")
    t.equal(answers[#answers].verdict, "same")
    local why = name == "two entries" and "why %10" or "why %sum"
    t.contains(t.batch(file, "-mcpu=gfx900", why).out, "lanes leave the loop")
  end)
end

t.case("an add is not shrunk while a later block reads vcc, whatever its live-ins say", function()
  local text = INPUTS .. [[
    V_CMP_EQ_U32_e32 0, %v, implicit-def $vcc, implicit $exec
    %0:sreg_32 = S_MOV_B32 12345
    %1:vgpr_32, %2:sreg_64 = V_ADD_CO_U32_e64 %0, %v, 0, implicit $exec
    bb.1:
    S_ENDPGM 0, implicit %1, implicit $vcc
  ]]
  t.contains(t.body_after(t.mir { text }, "run fold-copies"), "V_ADD_CO_U32_e64")
end)

case("like LLVM 22, an add that takes a literal neither way stays commuted", {
  llvm22 = true,
  [[
    %0:vgpr_32 = V_MOV_B32_e32 12345, implicit $exec
  - %1:vgpr_32, %2:sreg_64 = V_ADD_CO_U32_e64 %0, %s, 0, implicit $exec
  + %1:vgpr_32, %2:sreg_64 = V_ADD_CO_U32_e64 %s, %0, 0, implicit $exec
  ]],
})

case("gfx8 clears the high half after V_MAC_F16", {
  cpu = "gfx803",
  floats [[
    %0:vgpr_32 = V_MAC_F16_e32 %v, %w, %v ...
  - %1:vgpr_32 = V_AND_B32_e32 65535, %0, implicit $exec
  - S_ENDPGM 0, implicit %1
  + S_ENDPGM 0, implicit %0
  ]],
})

-- The pass as a whole

local TWO_USERS = [[
  %0:sreg_32 = S_MOV_B32 5
  %1:sreg_32 = S_BREV_B32 %0
  %2:sreg_32 = S_SEXT_I32_I8 %0
]]

t.case("a step folds one operand, and undo takes it back", function()
  local file = t.mir { TWO_USERS }
  t.equal_lines(t.body_after(file, "step fold-copies"), (TWO_USERS:gsub("B32 %%0", "B32 5")))
  t.equal_lines(t.body_after(file, "step fold-copies", "step", "undo --all"), TWO_USERS)
end)

t.case("next takes every step of one move", function()
  local file = t.mir { TWO_USERS .. "%3:sreg_32 = S_MOV_B32 6\n%4:sreg_32 = S_BREV_B32 %3" }
  local body = t.body_after(file, "next fold-copies")
  t.lacks(body, "%0")
  t.contains(body, "S_BREV_B32 %3")
end)

t.case("skip passes over one user, not the whole move", function()
  local body = t.body_after(t.mir { TWO_USERS }, "skip fold-copies", "continue")
  t.equal_lines(body, (TWO_USERS:gsub("I8 %%0", "I8 5")))
end)

t.case("an edit between steps is seen", function()
  local edit = "edit %0 %0:sreg_32 = S_MOV_B32 6"
  local body = t.body_after(t.mir { TWO_USERS }, "step fold-copies", edit, "run fold-copies")
  t.equal_lines(body, "%1:sreg_32 = S_BREV_B32 5\n%2:sreg_32 = S_SEXT_I32_I8 6")
end)

t.case("a function that is not SSA is left alone, and told so", function()
  local text = "%0:sreg_32 = S_MOV_B32 1\n%0:sreg_32 = S_MOV_B32 2\n%1:sreg_32 = S_BREV_B32 %0"
  local file = t.mir { text }
  t.equal_lines(t.body_after(file, "run fold-copies"), text)
  local result = t.batch(file, "run fold-copies")
  t.contains(result.out .. result.err, "not in SSA form")
end)

t.case("cycles of copies and malformed users end", function()
  local body = t.body_after(
    t.mir {
      [[
      %0:vgpr_32 = COPY %1
      %1:vgpr_32 = COPY %0
      %2:vreg_64 = REG_SEQUENCE %0, %subreg.sub0, %2.sub0, %subreg.sub1
      %3:vgpr_32 = V_MAX_F32_e64 0, %0, 0, %0, 1, 0, implicit $mode, implicit $exec
      %4:sreg_32 = S_MOV_B32 1
      %5:sreg_32 = S_AND_B32 %4
      %6:sreg_64 = REG_SEQUENCE %4, %subreg.sub31, %4
      ]],
    },
    "run fold-copies"
  )
  t.contains(body, "%5:sreg_32 = S_AND_B32 %4")
end)

t.case("a clamp does not follow a copy's implicit result into a cycle", function()
  local text = floats [[
    %1:vgpr_32 = COPY %2, implicit-def %3
    %2:vgpr_32 = COPY %1
    %4:vgpr_32 = nofpexcept V_MAX_F32_e64 0, %3:vgpr_32, 0, %3, 1, 0 ...
  ]]
  t.contains(t.batch(t.mir { text }, "why %4").out, "%3 is not the whole result of one instruction")
end)

t.done()
