-- Several waves with shared LDS: barriers, schedules and races.

local t = require "harness"

local function kernel(body, cpu)
  return t.write(
    t.path():match "[^/]*$" .. ".mir",
    ([[
# RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=%s -mattr=+wavefrontsize64 %%s
--- |
  define amdgpu_kernel void @f() #0 { ret void }
  attributes #0 = { "amdgpu-flat-work-group-size"="128,128" }
...
---
name: f
machineFunctionInfo:
  isEntryFunction: true
  argumentInfo: { workItemIDX: { reg: '$vgpr0' } }
body: |
  bb.0:
    %%own:vgpr_32 = V_LSHLREV_B32_e32 2, $vgpr0, implicit $exec
    %%partner:vgpr_32 = V_XOR_B32_e32 256, %%own, implicit $exec
    %s
...
]]):format(cpu or "gfx942", (body:gsub("\n", "\n    ")))
  )
end

local WRITE = "DS_WRITE_B32_gfx9 %own, $vgpr0, 0, 0, implicit $exec\n"
local READ = "%0:vgpr_32 = DS_READ_B32_gfx9 %partner, 0, 0, implicit $exec\n"
local END, BARRIER = "S_ENDPGM 0, implicit %0", "S_BARRIER\n"
local SIGNAL, WAIT = "S_BARRIER_SIGNAL_IMM -1\n", "S_BARRIER_WAIT -1\n"

local function compare(first, second, cpu)
  return t.ask(kernel(first, cpu), "compare --no-proof " .. kernel(second, cpu))
end

t.case("each wave sees what the other stored before a barrier, and either may be picked", function()
  local _, answers = t.ask(
    kernel(WRITE .. BARRIER .. READ .. END),
    "wave start --group=128",
    "wave continue",
    "wave print %0",
    "wave pick 1",
    "wave print %0",
    "wave start --group=128 --wave=1",
    "wave step 4"
  )
  t.equal({ answers[2].state, answers[2].waves, answers[2].races }, { "finished", 2 })
  t.equal({ answers[3].values[6], answers[4].wave, answers[5].values[6] }, { 69, 1, 5 })
  t.contains(answers[7].next.text, "DS_READ")
  t.contains(t.batch(kernel(BARRIER .. "S_ENDPGM 0"), "wave start --wave=2").err, "past the limit of 1")
  t.contains(t.batch(kernel "S_ENDPGM 0", "wave start --group=64,0").err, "from 1 to 1024")
end)

t.case("wave reports a function's own races", function()
  local file = kernel(BARRIER .. WRITE .. READ .. END)
  local race = t.ask(file, "wave start --group=128", "wave continue").races[1]
  t.equal({ race.earlier.wave, race.earlier.stores, race.later.wave, race.later.stores }, { 0, false, 1, true })
  t.contains(t.batch(file, "wave start --group=128", "wave continue").out, "Race for LDS address 0x100")
end)

t.case("a new race differs whatever the values, and names both instructions and waves", function()
  local exchange = WRITE .. BARRIER .. READ
  local witness = compare(exchange .. BARRIER .. WRITE .. END, exchange .. WRITE .. END).witness
  t.equal({ witness.kind, witness.first.wave + witness.second.wave }, { "race", 1 })
  t.equal(witness.first.at.text:find "DS_READ" == nil, witness.second.at.text:find "DS_WRITE" == nil)
  t.equal(compare(WRITE .. BARRIER .. READ .. END, WRITE .. READ .. END).witness.kind, "race")
end)

t.case("a race that both versions have, or a barrier that orders nothing, is no difference", function()
  local racy = BARRIER .. WRITE .. READ
  t.equal(compare(racy .. END, racy .. "S_NOP 0\n" .. END).verdict, "same")
  local exchange = WRITE .. BARRIER .. READ
  t.equal(compare(exchange .. BARRIER .. END, exchange .. END).verdict, "same")
end)

t.case("a split barrier orders what is before its signal with what is after its wait", function()
  local good = WRITE .. SIGNAL .. WAIT .. READ .. END
  for bad, verdict in pairs {
    [WRITE .. SIGNAL .. "S_NOP 0\n" .. WAIT .. READ .. END] = "same",
    [SIGNAL .. WRITE .. WAIT .. READ .. END] = "differs",
    [WRITE .. SIGNAL .. READ .. WAIT .. END] = "differs",
    [WRITE .. WAIT .. READ .. END] = "differs",
  } do
    t.equal({ bad, compare(good, bad, "gfx1200").verdict }, { bad, verdict })
  end
end)

t.case("a wave that polls an atomic lets the other run, and is then ordered after it", function()
  local file = kernel(WRITE .. [[
%zero:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
%one:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
DS_ADD_U32_gfx9 %zero, %one, 1024, 0, implicit $exec
bb.1:
%seen:vgpr_32 = DS_READ_B32_gfx9 %zero, 1024, 0, implicit $exec :: (load acquire (s32), addrspace 3)
V_CMP_NE_U32_e32 128, %seen, implicit-def $vcc, implicit $exec
S_CBRANCH_VCCNZ %bb.1, implicit $vcc
bb.2:
]] .. READ .. END)
  local _, answers = t.ask(file, "wave start --group=128 *lds+1024=0", "wave continue", "wave print %0")
  t.equal({ answers[2].state, answers[3].values[2], answers[2].races }, { "finished", 65 })
end)

t.done()
