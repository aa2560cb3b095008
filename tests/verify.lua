-- Each row is a function and the faults that `verify` finds in it. llc is held to the same rows.
local t = require "harness"

local WHOLE_WAVE = "registers:\n  - { id: 0, class: vgpr_32, flags: [ WWM_REG ] }"
local SPILL = [[
  liveins: $sgpr4
  $vgpr1 = IMPLICIT_DEF
  $vgpr1 = SI_SPILL_S32_TO_VGPR $sgpr4, 7, $vgpr1
]]
local HALF = "undef %0.sub0:vreg_64_align2 = V_MOV_B32_e32 1, implicit $exec\n"
local PACKED = [[
  %%1:vreg_64_align2 = V_PK_ADD_F32 %d, %%0, 0, %%0, 0, 0, 0, 0, 0, implicit $mode, implicit $exec
  S_ENDPGM 0, implicit %%1
]]
local RESTORE = "$vgpr2 = COPY $vgpr1\n$sgpr5 = SI_RESTORE_S32_FROM_VGPR $vgpr2, 7"
local BRACKET = [[
  $sgpr0_sgpr1 = S_OR_SAVEEXEC_B64 -1, implicit-def $exec, implicit-def $scc, implicit $exec
  $exec = S_MOV_B64 $sgpr0_sgpr1
]]
local DIAMOND = [[
  bb.0:
    S_CBRANCH_EXECZ %bb.2, implicit $exec
  bb.1:
    %0:sreg_32 = S_MOV_B32 1
  bb.2:
]]

-- {name, body, kinds, words of the first message}. `beyond` marks what llc lets through.
local rows = {
  { "a VGPR in a scalar instruction", "%0:vgpr_32 = IMPLICIT_DEF\n%1:sreg_32 = S_MOV_B32 %0", "illegal-operand" },
  { "too few operands", "$sgpr0 = S_MOV_B32", "illegal-operand" },
  { "a missing implicit operand", "$vgpr0 = V_MOV_B32_e32 0", "missing-implicit", "'implicit $exec'" },
  { "no class", "%0 = IMPLICIT_DEF", "no-class" },
  { "a subregister past the end", "%0:vreg_64 = IMPLICIT_DEF\nS_NOP 0, implicit %0.sub2", "bad-subregister" },
  { "undef on a whole def", "undef %0:vgpr_32 = IMPLICIT_DEF", "bad-flag" },
  { "a broken tie", "liveins: $vgpr1\n$vgpr0 = V_WRITELANE_B32 1, 2, $vgpr1", "broken-tie" },
  { "generic types that differ", "%0:_(s32) = G_IMPLICIT_DEF\n%1:_(s64) = G_ADD %0, %0", "wrong-type wrong-type" },
  { "a load that its opcode cannot do", "S_NOP 0 :: (load (s32))", "bad-memory" },
  {
    "two defs in SSA form",
    "%0:sreg_32 = S_MOV_B32 0\n%0:sreg_32 = S_MOV_B32 1",
    "not-ssa",
    header = "isSSA: true",
  },
  { "two defs outside SSA form", "%0:sreg_32 = S_MOV_B32 0\n%0:sreg_32 = S_MOV_B32 1", "" },
  { "a virtual register after allocation", "%0:sreg_32 = S_MOV_B32 0", "wrong-property", header = "noVRegs: true" },
  { "a register with no def", "S_NOP 0, implicit %0:vgpr_32", "undefined-read" },
  { "an undef read", "S_NOP 0, implicit undef %0:vgpr_32, implicit undef $vgpr0", "" },
  { "a def that does not dominate", DIAMOND .. "S_NOP 0, implicit %0", "not-dominated" },
  {
    "several defs that miss a path",
    DIAMOND .. "S_NOP 0, implicit %0\n%0:sreg_32 = S_MOV_B32 2",
    "not-dominated",
  },
  { "a PHI that lacks an input", DIAMOND .. "%1:sreg_32 = PHI %0, %bb.1", "bad-phi", "no input from bb.0" },
  { "a PHI input defined on another path", DIAMOND .. "%1:sreg_32 = PHI %0, %bb.1, %0, %bb.0", "not-dominated" },
  { "a PHI after other code", DIAMOND .. "S_NOP 0\n%1:sreg_32 = PHI %0, %bb.1, undef %0, %bb.0", "misplaced" },
  {
    "an allocatable live-in beside PHIs",
    DIAMOND .. "liveins: $vgpr0\n%1:sreg_32 = PHI %0, %bb.1, undef %0, %bb.0",
    "bad-live-in",
  },
  { "a dead use", "S_NOP 0, implicit dead $exec", "bad-flag" },
  {
    "a vector register copied to a scalar outside SSA form",
    "%0:vgpr_32 = IMPLICIT_DEF\n%1:sreg_32 = COPY %0",
    "illegal-copy",
    header = "isSSA: false",
  },
  { "the same copy as instruction selection leaves it", "%0:vgpr_32 = IMPLICIT_DEF\n%1:sreg_32 = COPY %0", "" },
  {
    "closing a call frame that is not open",
    "ADJCALLSTACKDOWN 0, 0, implicit-def $scc",
    "bad-call-frame",
    header = "frameInfo:\n  adjustsStack: true",
  },
  { "an undefined vcc in wave32", "S_NOP 0, implicit $vcc", "undefined-read", cpu = "gfx1030" },
  {
    "a terminator after a branch that is always taken",
    "bb.0:\nS_BRANCH %bb.1\nS_CBRANCH_EXECZ %bb.1, implicit $exec\nbb.1:",
    "misplaced",
    "can never run",
  },
  {
    "the mark that llc leaves for an illegal copy",
    "liveins: $vgpr0\n$sgpr0 = SI_ILLEGAL_COPY $vgpr0, implicit-def $exec, implicit-def $vcc, implicit $exec",
    "illegal-copy",
    beyond = true,
  },
  { "a negative 64-bit literal", "$sgpr0_sgpr1 = S_MOV_B64 -100", "wide-literal", "as 0xffffff9c", beyond = true },
  { "a literal of more than 32 bits", "$sgpr0_sgpr1 = S_MOV_B64 4294967297", "wide-literal", beyond = true },
  { "an unsigned 64-bit literal", "$sgpr0_sgpr1 = S_MOV_B64 4294967196", "" },
  { "a negative literal of a signed opcode", "$sgpr0_sgpr1 = S_ASHR_I64 -100, 1, implicit-def $scc", "" },
  { "a negative literal where literals have 64 bits", "$sgpr0_sgpr1 = S_MOV_B64 -100", "", cpu = "gfx1250" },
  { "code after a terminator", "S_ENDPGM 0\nS_NOP 0", "misplaced" },
  {
    "a branch to no successor",
    "bb.0:\nsuccessors: %bb.1\nS_CBRANCH_EXECZ %bb.2, implicit $exec\nbb.1:\nbb.2:",
    "bad-successor",
    "branches to bb.2",
  },
  {
    "a successor that nothing reaches",
    "bb.0:\nsuccessors: %bb.1, %bb.2\nS_BRANCH %bb.2\nbb.1:\nbb.2:",
    "bad-successor",
    "bb.1 is a successor",
  },
  { "running off the end", "S_CBRANCH_EXECZ %bb.0, implicit $exec", "bad-successor" },
  { "an undefined physical register", "$vgpr0 = COPY $vgpr1", "undefined-read" },
  {
    "reserved registers",
    "S_NOP 0, implicit $m0, implicit $exec, implicit $sgpr32",
    "",
    header = "machineFunctionInfo:\n  stackPtrOffsetReg: '$sgpr32'",
  },
  { "a missing live-in", "bb.0:\n$vgpr0 = IMPLICIT_DEF\nbb.1:\nS_NOP 0, implicit $vgpr0", "missing-live-in" },
  { "scc live in but not out", "bb.0:\nS_NOP 0\nbb.1:\nliveins: $scc\nS_NOP 0", "bad-live-in" },
  {
    "a physical read after a kill",
    "liveins: $vgpr0\nS_NOP 0, implicit killed $vgpr0\nS_NOP 0, implicit $vgpr0",
    "wrong-kill",
  },
  { "a physical read after a dead def", "dead $vgpr0 = IMPLICIT_DEF\nS_NOP 0, implicit $vgpr0", "wrong-dead" },
  {
    "a read after a call's clobber",
    "liveins: $vgpr0, $vgpr40\nS_NOP 0, csr_amdgpu\nS_NOP 0, implicit $vgpr0, implicit $vgpr40",
    "undefined-read",
    "clobbers it",
  },
  {
    "a virtual register killed and live out",
    "bb.0:\n%0:vgpr_32 = IMPLICIT_DEF\nS_NOP 0, implicit killed %0\nbb.1:\nS_NOP 0, implicit %0",
    "wrong-kill",
  },
  {
    "a kill inside a bundle that reads on",
    "liveins: $vgpr0\nBUNDLE implicit killed $vgpr0 {\nS_NOP 0, implicit killed $vgpr0\nS_NOP 0, implicit $vgpr0\n}",
    "",
  },
  {
    "storing half a tuple",
    HALF .. "%1:vreg_64_align2 = IMPLICIT_DEF\nGLOBAL_STORE_DWORDX2 %1, %0, 0, 0, implicit $exec",
    "undefined-read",
    "%0.sub1 is read",
    beyond = true,
  },
  {
    "half a physical address",
    "liveins: $vgpr0\n$vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec",
    "undefined-read",
    "$vgpr1 is read",
    beyond = true,
  },
  { "copying half a tuple to use that half", HALF .. "%1:vreg_64 = COPY %0\nS_ENDPGM 0, implicit %1.sub0", "" },
  {
    "copying half a tuple to use the other half",
    HALF .. "%1:vreg_64 = COPY %0\nS_ENDPGM 0, implicit %1.sub1",
    "undefined-read",
    "nothing defines %0.sub1",
    beyond = true,
  },
  {
    "the moves that llc makes of such a copy",
    [[
      liveins: $sgpr5
      $vgpr0 = V_MOV_B32_e32 $sgpr4, implicit $exec, implicit-def $vgpr0_vgpr1, implicit $sgpr4_sgpr5
      $vgpr1 = V_MOV_B32_e32 $sgpr5, implicit $exec, implicit killed $sgpr4_sgpr5
      S_ENDPGM 0, implicit $vgpr1
    ]],
    "",
  },
  {
    "a wide shift kept for its low half",
    HALF .. "%1:vreg_64_align2 = V_LSHLREV_B64_e64 1, %0, implicit $exec\nS_ENDPGM 0, implicit %1.sub0",
    "",
  },
  {
    "a packed operand that selects its defined half",
    HALF .. PACKED:format(0),
    "",
    cpu = "gfx90a",
  },
  {
    "a packed operand that selects its undefined half",
    HALF .. PACKED:format(8),
    "undefined-read",
    cpu = "gfx90a",
    beyond = true,
  },
  {
    "a plain copy of a flagged register",
    "%0 = IMPLICIT_DEF\n%1:vgpr_32 = COPY %0\nS_ENDPGM 0, implicit %1",
    "lost-lanes",
    "is flagged WWM_REG",
    header = WHOLE_WAVE,
    beyond = true,
  },
  {
    "a whole-wave copy of a flagged register",
    "%0 = IMPLICIT_DEF\n%1:vgpr_32 = WWM_COPY %0\nS_ENDPGM 0, implicit %1",
    "",
    header = WHOLE_WAVE,
  },
  {
    "a plain copy of spilled SGPRs",
    SPILL .. RESTORE,
    "lost-lanes",
    "has SGPRs spilled",
    beyond = true,
  },
  {
    "spilled SGPRs copied with exec filled",
    SPILL .. "$exec = S_MOV_B64 -1\nbb.1:\nliveins: $vgpr1\n" .. RESTORE,
    "",
  },
  {
    "only the later of two copies has lost its full exec",
    SPILL .. "$exec = S_MOV_B64 -1\nbb.1:\nliveins: $vgpr1\n" .. RESTORE .. "\n" .. RESTORE
      .. "\n$exec = S_MOV_B64 1\nbb.2:\nliveins: $vgpr1\n" .. RESTORE,
    "lost-lanes",
    beyond = true,
  },
  { "spilled SGPRs copied after exec is restored", SPILL .. BRACKET .. RESTORE, "lost-lanes", beyond = true },
  { "the same, where the restored exec was full", SPILL .. "$exec = S_MOV_B64 -1\n" .. BRACKET .. RESTORE, "" },
  {
    "the same, between the inner and the outer of two restores",
    SPILL .. "$sgpr2_sgpr3 = S_OR_SAVEEXEC_B64 -1, implicit-def $exec, implicit-def $scc, implicit $exec\n"
      .. BRACKET .. RESTORE .. "\n$exec = S_MOV_B64 $sgpr2_sgpr3",
    "",
  },
  {
    "spilled SGPRs copied with half of exec filled",
    SPILL .. "$exec_lo = S_MOV_B32 -1\n" .. RESTORE,
    "lost-lanes",
    beyond = true,
  },
  {
    "handing over the active lanes of a WWM result",
    "$vgpr1 = IMPLICIT_DEF\n$vgpr0 = COPY $vgpr1\nS_ENDPGM 0, implicit $vgpr0",
    "",
    header = "machineFunctionInfo:\n  wwmReservedRegs: [ '$vgpr1' ]",
  },
}

local function file_of(row)
  return t.mir { row[2], header = row.header, cpu = row.cpu }
end

local function kinds_of(faults)
  local kinds = {}
  for i, fault in ipairs(faults) do
    kinds[i] = fault.kind
  end
  return table.concat(kinds, " ")
end

for _, row in ipairs(rows) do
  t.case(row[1], function()
    local faults = t.ask(file_of(row), "verify").faults
    t.equal(kinds_of(faults), row[3])
    if row[4] then
      t.contains(faults[1].message, row[4])
    end
  end)
end

t.case("llc refuses the faulty rows, but for those marked as beyond it", function()
  t.needs "llc-22"
  for _, row in ipairs(rows) do
    local cpu = "-mcpu=" .. (row.cpu or "gfx900")
    local argv = { "llc-22", "-mtriple=amdgcn", cpu, "-run-pass=none", "-o", "/dev/null", file_of(row) }
    argv.env = { LLVM_DISABLE_SYMBOLIZATION = "1" }
    t.equal({ row[1], t.spawn(argv).status == 0 }, { row[1], row[3] == "" or row.beyond == true })
  end
end)

t.case("a fault sets the exit status and names its line", function()
  local result = t.batch(t.mir { "S_NOP 0\n$vgpr0 = COPY $vgpr1" }, "verify")
  t.equal(result.status, 1)
  t.contains(result.out, "line 8, bb.0: $vgpr1 is read, but nothing defines it [undefined-read]")
  t.equal(t.batch(t.mir { "S_NOP 0" }, "verify").status, 0)
end)

t.case("a step that loses lanes is reported at once", function()
  local body = "%0 = IMPLICIT_DEF\n%1:vgpr_32 = PRED_COPY %0\nS_ENDPGM 0, implicit %1"
  local file = t.mir { body, header = WHOLE_WAVE }
  t.contains(t.batch(file, "set lower.whole-wave off", "step lower-pred-copy").out, "only the lanes that exec has on")
  t.lacks(t.batch(file, "step lower-pred-copy").out, "verify:")
end)

t.case("a change is blamed for the fault that it causes further on", function()
  local file = t.mir { "$vgpr0 = IMPLICIT_DEF\n" .. ("S_NOP 0\n"):rep(50) .. "S_ENDPGM 0, implicit $vgpr0" }
  t.contains(t.batch(file, "erase bb.0:0").out, "line 58: $vgpr0 is read, but nothing defines it")
  t.contains(t.batch(file, "insert bb.0:9 S_NOP 0, implicit killed $vgpr0").out, "line 58: $vgpr0 is read, but line")
end)

t.case("a wrong dead flag names the reader of that part", function()
  local body = "%0:vreg_64 = IMPLICIT_DEF\ndead %0.sub1:vreg_64 = IMPLICIT_DEF\n"
  local file = t.mir { body .. "S_NOP 0, implicit %0.sub0\nS_NOP 0, implicit %0.sub1" }
  t.contains(t.batch(file, "verify").out, "%0 is marked dead, but line 10 still reads it")
end)

t.case("each read of a killed register names the last kill before it", function()
  local kill, read = "S_NOP 0, implicit killed $vgpr0\n", "S_NOP 0, implicit $vgpr0\n"
  local file = t.mir { ("$vgpr0 = IMPLICIT_DEF\n" .. kill .. read:rep(3)):rep(2) }
  local distances = {}
  for i, fault in ipairs(t.ask(file, "verify").faults) do
    distances[i] = fault.line - tonumber(fault.message:match "line (%d+) marks it killed")
  end
  t.equal(distances, { 1, 2, 3, 1, 2, 3 })
end)

t.case("a kill takes effect at the end of its bundle, wherever an edit has left that", function()
  local file = t.mir { [[
    %0:sreg_32 = IMPLICIT_DEF
    BUNDLE {
      S_NOP 0, implicit killed %0
      S_NOP 1, implicit %0
    }
    S_ENDPGM 0
  ]] }
  t.equal(kinds_of(t.ask(file, "verify").faults), "")
  local after = t.ask(file, "verify", "erase bb.0:3", "insert bb.0:3 S_NOP 2, implicit %0", "verify")
  t.equal(kinds_of(after.faults), "wrong-kill")
end)

t.case("an older LLVM's operands and classes are no faults", function()
  t.needs "llc-19"
  local file = t.write("old.ll", [[
    target triple = "amdgcn-amd-amdhsa"
    define amdgpu_kernel void @f(ptr addrspace(1) %p, i32 %a) {
      %b = call i32 @llvm.amdgcn.set.inactive.i32(i32 %a, i32 0)
      %c = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %b)
      store i32 %c, ptr addrspace(1) %p
      ret void
    }
  ]])
  t.equal(t.ask(file, "--llc=llc-19", "-mcpu=gfx900", "goto 0", "verify").faults, {})
end)

t.case("a prologue may save a whole-wave register that nothing has defined", function()
  t.needs "llc-22"
  local file = t.write("caller.ll", [[
    target triple = "amdgcn-amd-amdhsa"
    define internal void @leaf() noinline {
      ret void
    }
    define void @f(i1 %again) {
      br label %loop
    loop:
      call void @leaf()
      br i1 %again, label %loop, label %done
    done:
      ret void
    }
  ]])
  t.equal(t.ask(file, "-mcpu=gfx1030", "function f", "verify").faults, {})
end)

t.case("fields of the encoding are spelled as the assembler has them", function()
  local load = "$vgpr0 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 19, implicit $exec"
  local float = ", implicit $mode, implicit $exec"
  for _, row in ipairs {
    { "gfx900", "S_WAITCNT 20336", "vmcnt(16)" },
    { "gfx1100", "S_WAITCNT 1031", "vmcnt(1) lgkmcnt(0)" },
    { "gfx1200", "S_WAIT_LOADCNT_DSCNT 258", "loadcnt(1) dscnt(2)" },
    { "gfx1010", "S_WAITCNT_DEPCTR 65283", "vm_vsrc(0)" },
    { "gfx1100", "S_DELAY_ALU 1169", "instid0(VALU_DEP_1) instskip(NEXT) instid1(SALU_CYCLE_1)" },
    { "gfx1100", "S_DELAY_ALU .id0_TRANS32_DEP_2", "instid0(TRANS32_DEP_2)" },
    { "gfx90a", load, "glc slc scc" },
    { "gfx942", load, "sc0 nt sc1" },
    { "gfx1200", load, "th:TH_LOAD_LU scope:SCOPE_DEV" },
    { "gfx900", "$vgpr1 = V_MOV_B32_dpp $vgpr1, $vgpr2, 27, 10, 15, 0", "quad_perm:[3,2,1,0] row_mask:0xa" },
    { "gfx900", "$vgpr1 = V_ADD_F32_e64 3, $vgpr1, 0, $vgpr2, 1, 1" .. float, "src0:neg,abs clamp mul:2" },
    { "gfx900", "$vgpr1 = V_PK_ADD_F16 8, $vgpr1, 0, $vgpr2, 0, 0, 0, 0, 0" .. float, "src1:op_sel_hi=0" },
  } do
    t.equal(t.batch(t.mir { row[2], cpu = row[1] }, "list").out:match "; ([^\n]*)", row[3])
  end
end)

t.case("every pattern of the traits names an opcode", function()
  t.equal(t.ask(t.mir { "S_NOP 0" }, "opcode").traits.SAVEEXEC, "sets exec and returns the old mask")
end)

t.case("opcode gives the family, the size of the access and the traits", function()
  local file = t.mir { "S_NOP 0" }
  local pair = t.ask(file, "opcode DS_READ2ST64_B64_gfx9")
  t.equal({ pair.family, pair.bytes, pair.traits.STRIDE64 ~= nil }, { "DS_READ2ST64_B64", 8, true })
  t.equal(t.ask(file, "opcode S_MOV_B64_IMM_PSEUDO").family, "S_MOV_B64")
  t.equal(t.ask(file, "opcode V_MFMA_LD_SCALE_B32").traits.MFMA, nil)
  t.contains(t.batch(file, "opcode V_NONE").err, "has no opcode V_NONE")
end)

t.done()
