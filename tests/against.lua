-- Two compiles side by side.

local t = require "harness"

local function diff(ours, theirs)
  return t.ask(t.mir(ours), "against " .. t.mir(theirs), "diff")
end

local function counts(answer)
  return { answer.added, answer.removed, answer.changed, answer.moved, #answer.blocks }
end

local NOTHING = { 0, 0, 0, 0, 0 }

local LOOP = [[
  bb.0:
  liveins: $vgpr0
  $vgpr1 = V_MOV_B32_e32 0, implicit $exec
  $vgpr2 = V_MOV_B32_e32 0, implicit $exec
  bb.1:
  liveins: $vgpr0, $vgpr1, $vgpr2
  $vgpr1 = V_ADD_U32_e32 $vgpr0, $vgpr1, implicit $exec
  $vgpr2 = V_SUB_U32_e32 $vgpr1, $vgpr2, implicit $exec
  S_CBRANCH_EXECNZ %bb.1, implicit $exec
  bb.2:
  liveins: $vgpr2
  $vgpr0 = V_NOT_B32_e32 $vgpr2, implicit $exec
  SI_RETURN implicit $vgpr0]]

t.case("another allocation of the same code is no difference", function()
  local other = LOOP:gsub("vgpr([12])", { ["1"] = "vgpr9", ["2"] = "vgpr1" }):gsub("bb%.1", "bb.7")
  t.equal(counts(diff({ LOOP }, { other })), NOTHING)
end)

t.case("reading another value is a difference, also round a loop", function()
  local answer = diff({ LOOP }, { (LOOP:gsub("ADD_U32_e32 $vgpr0, $vgpr1", "ADD_U32_e32 $vgpr0, $vgpr2")) })
  t.equal(counts(answer), { 0, 0, 1, 0, 0 })
  local result = diff({ LOOP }, { (LOOP:gsub("$vgpr0 = V_NOT", "$vgpr3 = V_NOT")) })
  t.equal(counts(result), { 0, 0, 1, 0, 0 })
end)

t.case("what only LLVM versions spell otherwise is no difference", function()
  local body = [[
    %%%d:sreg_64 = SI_PC_ADD_REL_OFFSET target-flags(amdgpu-rel32-lo) @g%s, 0, implicit-def dead $scc
    %%5:%s = %s %s, implicit $exec
    %s
    S_ENDPGM 0, implicit %%5]]
  local new = t.mir { body:format(1, "", "av_32", "AV_MOV_B32_IMM_PSEUDO", "-1", "DBG_VALUE %5, $noreg") }
  local old = t.read(t.mir { body:format(9, " + 4", "vgpr_32", "V_MOV_B32_e32", "4294967295", "") })
  local stamped = t.write("old.mir", (old:gsub("\n%-%-%-\n", "%0# Compiled by LLVM 16\n")))
  t.equal(counts(t.ask(new, "against " .. stamped, "diff")), NOTHING)
  t.equal(t.ask(new, "against " .. t.write("new.mir", old), "diff").changed, 2)
end)

local ISEL = { "amdgpu-isel", 4 }

local function log(name, passes)
  local dumps = {}
  for index, pass in ipairs(passes) do
    local lines = {}
    for value = 1, pass[2] do
      lines[value] = ("  %%%d:vgpr_32 = V_MOV_B32_e32 %d, implicit $exec\n"):format(value, value)
    end
    for value = 1, pass[2] do
      lines[pass[2] + value] = ("  S_NOP %d, implicit %%%d\n"):format(pass[3] or 0, value)
    end
    local text = "# *** IR Dump After X (%s) ***:\n# Machine code for function f: IsSSA\n\nbb.0:\n%s"
    dumps[index] = text:format(pass[1], table.concat(lines)) .. "\n# End machine code for function f.\n"
  end
  return t.write(name, table.concat(dumps))
end

t.case("the timeline pairs passes, and marks where the code and the pressure part", function()
  local ours = log("ours.log", { ISEL, { "a", 4, 1 }, { "new", 5 }, { "register-coalescer", 4 }, { "b", 20 } })
  local theirs = log("theirs.log", { ISEL, { "a", 4, 2 }, { "simple-register-coalescing", 4 }, { "b", 4 } })
  local answer = t.ask(ours, "-mcpu=gfx900", "against " .. theirs, "timeline")
  local rows = {}
  for index, row in ipairs(answer.passes) do
    rows[index] = ("%s %d %d %s"):format(row.pass, row.vgprs, row.against.vgprs, row.against.ran)
  end
  t.equal(rows, {
    "llc:amdgpu-isel 4 4 true",
    "llc:a 4 4 true",
    "llc:new 5 4 false",
    "llc:register-coalescer 4 4 true",
    "llc:b 20 4 true",
  })
  t.equal({ answer.code_parts, answer.pressure_parts }, { "llc:a", "llc:b" })
  for pass, changed in pairs { a = 4, ["a^"] = 0, ["simple-register-coalescing"] = 0 } do
    t.equal(t.ask(ours, "-mcpu=gfx900", "against " .. theirs, "diff " .. pass).changed, changed)
  end
  t.equal(t.ask(ours, "-mcpu=gfx900", "against " .. theirs, "against --off", "timeline").against, nil)
end)

t.case("the same IR is compiled again with other flags or another llc", function()
  t.needs "llc-22"
  t.needs "llc-19"
  local ir = t.root .. "/examples/clamp.ll"
  local function timeline(against)
    return t.ask(ir, "--llc=llc-22", against, "timeline")
  end
  local same = timeline "against -amdgpu-stress-function-calls=0"
  t.equal({ same.code_parts, same.pressure_parts, same.against_resources }, { nil, nil, same.resources })
  t.equal(timeline("against -opt-disable=si-fold-operands").code_parts, "llc:si-fold-operands")
  t.contains(t.batch(ir, "--llc=llc-22", "against --llc=llc-19", "timeline").out, " waves, 2 VGPRs, ")
end)

t.case("the example gate fails a folder in which a kernel has got worse", function()
  t.needs "llc-22"
  t.needs "jq"
  local folder = t.path "kernels"
  t.spawn { "mkdir", folder }
  t.write("kernels/clamp.ll", t.read(t.root .. "/examples/clamp.ll"))
  local unoptimised = t.write("llc-O0", '#!/bin/sh\nexec llc-22 -O0 "$@"\n')
  t.spawn { "chmod", "+x", unoptimised }
  local function gate(old, new)
    return t.spawn { "sh", t.root .. "/examples/regression-gate", old, new, folder, env = { MIRDBG = t.binary } }
  end
  local worse = gate("llc-22", unoptimised)
  t.equal(worse.status, 1)
  t.contains(worse.out, "clamp.ll: saturated_distance: ")
  t.contains(worse.out, "scratch 0 -> ")
  t.equal({ gate(unoptimised, "llc-22").status, gate("llc-22", "false").status }, { 0, 2 })
end)

t.case("against needs something to open", function()
  local file = t.mir { "S_ENDPGM 0" }
  t.contains(t.batch(file, "against -O1").err, "name a file")
  local two = t.write("two.mir", (t.read(file):gsub("name: f", "name: g")) .. t.read(t.mir { name = "h", "S_NOP 0" }))
  t.equal(t.ask(file, "against " .. two).missing, { "f" })
  t.contains(t.batch(file, "against " .. two, "diff").err, "has no function 'f'")
end)

t.done()
