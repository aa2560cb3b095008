-- --for-llc: mending what llc writes and then refuses.

local t = require "harness"

local function repaired(file)
  local result = t.mirdbg { "-run-pass=none", "--for-llc", "-o", "-", file }
  t.equal(result.err, "")
  return result.out
end

t.case("an implicit $vcc_lo widens only where the opcode implies $vcc", function()
  local file = t.mir {
    cpu = "gfx1100",
    [[
    liveins: $vgpr0
    V_CMP_EQ_U32_e32 0, $vgpr0, implicit-def $vcc_lo, implicit $exec
    $vgpr0 = V_CNDMASK_B32_e32 1, $vgpr0, implicit killed $vcc_lo, implicit $exec
    $vcc_lo = S_MOV_B32 0
    S_ENDPGM 0, implicit $vcc_lo]],
  }
  t.equal_lines(
    t.body(repaired(file)),
    [[
    liveins: $vgpr0
    V_CMP_EQ_U32_e32 0, $vgpr0, implicit-def $vcc, implicit $exec
    $vgpr0 = V_CNDMASK_B32_e32 1, $vgpr0, implicit killed $vcc, implicit $exec
    $vcc_lo = S_MOV_B32 0
    S_ENDPGM 0, implicit $vcc_lo]]
  )
  t.llc_accepts(file)
end)

local function with_slots(scavenged)
  return t.mir {
    header = ([[
stack:
  - { id: 2, type: spill-slot, size: 4, alignment: 4, stack-id: default }
  - { id: 12, size: 8, alignment: 4 }
machineFunctionInfo:
  stackPtrOffsetReg: '$sgpr32'
  scavengeFI: '%%stack.%d']]):format(scavenged),
    [[
    $vgpr0 = SI_SPILL_V32_RESTORE %stack.2, $sgpr32, 0, implicit $exec :: (load (s32) from %stack.2, addrspace 5)
    $vgpr1 = V_MOV_B32_e32 %stack.12, implicit $exec
    S_ENDPGM 0]],
  }
end

t.case("stack ids close their gaps, and the emergency slot follows", function()
  local file = with_slots(12)
  local text = repaired(file)
  t.contains(text, "{ id: 0, type: spill-slot")
  t.contains(text, "{ id: 1, size: 8")
  t.contains(text, "scavengeFI: '%stack.1'")
  t.contains(text, "RESTORE %stack.0, $sgpr32, 0, implicit $exec :: (load (s32) from %stack.0,")
  t.contains(text, "V_MOV_B32_e32 %stack.1,")
  t.equal(repaired(t.write("again.mir", text)), text)
  t.llc_accepts(file)
end)

t.case("an emergency slot that is dead is not left pointing at another", function()
  local file = with_slots(1)
  t.lacks(repaired(file), "scavengeFI")
  t.llc_accepts(file)
end)

t.case("PRED_COPY becomes WWM_COPY only for whole-wave data", function()
  local file = t.mir {
    header = "registers:\n  - { id: 1, class: vgpr_32, flags: [ WWM_REG ] }",
    [[
    liveins: $vgpr0, $sgpr4
    %0:vgpr_32 = PRED_COPY $vgpr0
    %1:vgpr_32 = PRED_COPY %0
    %2:vgpr_32 = SI_SPILL_S32_TO_VGPR $sgpr4, 0, undef %2
    %3:vgpr_32 = PRED_COPY %2
    S_ENDPGM 0]],
  }
  local text = repaired(file)
  t.contains(text, "%0:vgpr_32 = COPY $vgpr0")
  t.contains(text, "%1:vgpr_32 = WWM_COPY %0")
  t.contains(text, "%3:vgpr_32 = WWM_COPY %2")
  t.llc_accepts(file)
end)

t.case("a property that is no longer true is withdrawn", function()
  local file = t.mir {
    header = "isSSA: true\nnoVRegs: true\nnoPhis: true",
    "%0:sreg_32 = S_MOV_B32 0\n%0:sreg_32 = S_MOV_B32 1\nS_ENDPGM 0",
  }
  t.contains(repaired(file), "isSSA: false\nnoVRegs: false\nnoPhis: true")
  t.llc_accepts(file)
end)

t.case("a virtual register that is gone leaves the header", function()
  local file = t.mir {
    header = "noVRegs: true\nregisters:\n  - { id: 0, class: vgpr_32 }\n"
      .. "liveins:\n  - { reg: '$vgpr0', virtual-reg: '%0' }",
    "S_ENDPGM 0",
  }
  t.lacks(repaired(file), "%0")
  t.llc_accepts(file)
end)

t.case("a long branch is refused with the reason", function()
  local file = t.mir {
    "$sgpr4 = S_ADD_U32 $sgpr4, target-flags(<unknown target flag>) <mcsymbol >, implicit-def $scc",
  }
  local result = t.mirdbg { "-run-pass=none", "--for-llc", "-o", "-", file }
  t.equal(result.status, 2)
  t.contains(result.err, "cannot go back to llc: llc prints the symbols of a long branch without their names")
end)

t.done()
