-- The `wave` debugger.

local t = require "harness"

local DATA = t.root .. "/tests/data/"

local counting = t.mir { [[
  bb.0:
  liveins: $vgpr0
  $sgpr4 = S_MOV_B32 0
  bb.1:
  $sgpr4 = S_ADD_I32 $sgpr4, 1, implicit-def $scc
  $vgpr0 = V_ADD_U32_e32 $sgpr4, $vgpr0, implicit $exec
  S_CMP_LT_U32 $sgpr4, 3, implicit-def $scc
  S_CBRANCH_SCC1 %bb.1, implicit $scc
  bb.2:
  S_ENDPGM 0, implicit $vgpr0
]] }

local module = t.write(
  "module.mir",
  [[
# RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 %s
--- |
  %pair = type { i8, double }
  %mix = type { [2 x i16], <2 x float>, [3 x i8] }
  @table = constant %mix { [2 x i16] [i16 1, i16 -2], <2 x float> splat (float 1.5), [3 x i8] c"a\00\\" }
  define amdgpu_kernel void @kernel(i8 %a, %pair %b, ptr addrspace(1) align 4 %out) { ret void }
  define float @twice(float %x, <2 x i16> %y, i64 inreg %z) { ret float %x }
...
---
name: kernel
tracksRegLiveness: true
machineFunctionInfo:
  argumentInfo:
    kernargSegmentPtr: { reg: '$sgpr4_sgpr5' }
    workItemIDX: { reg: '$vgpr0' }
body: |
  bb.0:
    liveins: $vgpr0, $sgpr4_sgpr5
    %0:sreg_64_xexec = S_LOAD_DWORDX2_IMM $sgpr4_sgpr5, 24, 0
    %1:sreg_64_xexec = S_LOAD_DWORDX2_IMM $sgpr4_sgpr5, 16, 0
    %2:vgpr_32 = V_LSHLREV_B32_e32 2, $vgpr0, implicit $exec
    $vgpr0 = V_CVT_F32_U32_e32 $vgpr0, implicit $mode, implicit $exec
    %3:sreg_64 = SI_PC_ADD_REL_OFFSET target-flags(amdgpu-rel32-lo) @twice, target-flags(amdgpu-rel32-hi) @twice
    $sgpr30_sgpr31 = SI_CALL %3, @twice, csr_amdgpu, implicit $vgpr0, implicit-def $vgpr0
    GLOBAL_STORE_DWORD_SADDR %2, $vgpr0, %0, 0, 0, implicit $exec
    S_ENDPGM 0
...
---
name: twice
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $vgpr0, $vgpr1, $sgpr16, $sgpr17
    $vgpr0 = V_ADD_F32_e32 $vgpr0, $vgpr0, implicit $mode, implicit $exec
    SI_RETURN implicit $vgpr0
...
]]
)

local function values(file, ...)
  return t.ask(file, ...).values
end

t.case("a run goes forward and back", function()
  local _, answers = t.ask(
    counting,
    "wave start $vgpr0=10",
    "wave step 7",
    "wave print $vgpr0",
    "wave back 4",
    "wave print $vgpr0"
  )
  t.equal({ answers[1].time, answers[2].time, answers[4].time }, { 0, 7, 3 })
  t.contains(answers[2].last.text, "V_ADD_U32")
  t.contains(answers[2].next.text, "S_CMP_LT_U32")
  t.equal({ answers[3].values[64], answers[5].values[64] }, { 13, 11 })
  t.equal(t.ask(counting, "wave start", "wave step 2", "wave back 9").time, 0)
end)

t.case("breakpoints stop a run in both directions", function()
  local _, answers = t.ask(
    counting,
    "wave start",
    "wave break bb.1:1",
    "wave continue",
    "wave continue",
    "wave reverse",
    "wave reverse",
    "wave break bb.1:1",
    "wave continue"
  )
  t.equal({ answers[3].time, answers[4].time, answers[5].time, answers[6].time }, { 2, 6, 2, 0 })
  t.equal({ answers[2].set, answers[7].set, answers[8].state, answers[8].time }, { true, false, "finished", 14 })
end)

t.case("a register is shown as integers or floats, with the lanes that are off marked", function()
  local start = "wave start --exec=5 $vgpr0=-1,1.5"
  local out = t.batch(counting, start, "wave print $vgpr0 --as=i32", "wave print $vgpr0 --as=f32").out
  t.contains(out, "   0:         -1 (1069547520)         -1 (")
  t.contains(out, "   0: nan (1.5) nan (1.5)(nan)")
end)

t.case("who wrote a lane, and what a lane keeps", function()
  local _, answers = t.ask(
    DATA .. "lost-lanes.bad.mir",
    "wave start $vgpr0=0..63",
    "wave continue",
    "wave who $vgpr2 6",
    "wave who $vgpr2 7",
    "wave print $vgpr1"
  )
  t.contains(answers[3].writer.text, "$vgpr2 = COPY $vgpr1")
  t.equal(answers[4].writers, { { byte = 0, bytes = 4, undefined = true } })
  t.equal(answers[5].spills, { { lane = 7, register = "$sgpr4" } })
  t.equal(
    t.ask(DATA .. "lost-lanes.good.mir", "wave start", "wave continue", "wave print $vgpr2").spills,
    answers[5].spills
  )
end)

t.case("each byte of the stack remembers its writer", function()
  local file = t.mir {
    header = "stack:\n  - { id: 3, size: 4 }",
    [[liveins: $vgpr0
      SCRATCH_STORE_SHORT_SADDR $vgpr0, %stack.3, 0, 0, implicit $exec, implicit $flat_scr
      SCRATCH_STORE_BYTE_SADDR $vgpr0, %stack.3, 1, 0, implicit $exec, implicit $flat_scr
      S_ENDPGM 0]],
  }
  local _, answers = t.ask(
    file,
    "wave start $vgpr0=0..63",
    "wave continue",
    "wave who %stack.3 9",
    "wave memory %stack.3 4 --as=u8 --lane=9"
  )
  local writers = answers[3].writers
  t.equal({ writers[1].time, writers[2].time, writers[3].bytes, writers[3].undefined }, { 1, 2, 2, true })
  t.equal(answers[4].values, { 9, 9, false, false })
end)

t.case("a kernel gets its arguments where the ABI puts them, and calls into its module", function()
  local start = "wave start --exec=0xb arg1.1=2.25 *arg2:f32=7*4"
  t.equal(values(module, start, "wave continue", "wave memory *arg2 4 --as=f32"), { 0.0, 2.0, 7.0, 6.0 })
  t.equal(values(module, start, "wave step 2", "wave print %1 --as=f64"), { 2.25 })
  t.equal(t.ask(module, start, "wave step 6").next["in"], "twice")
  t.contains(t.ask(module, start, "wave step 5", "wave next").next.text, "GLOBAL_STORE")
  t.contains(t.ask(module, start, "wave continue", "wave who *arg2+4").writer.text, "GLOBAL_STORE")
end)

t.case("a function gets its arguments in registers", function()
  local _, answers = t.ask(
    module,
    "function twice",
    "wave start arg0=1,2 arg1.0=3 arg1.1=4 arg2=-2",
    "wave print $vgpr0 --as=f32",
    "wave print $vgpr1",
    "wave print $sgpr16_sgpr17 --as=i64"
  )
  t.equal({ answers[3].values[4], answers[4].values[1], answers[5].values[1] }, { 2.0, 0x40003, -2 })
end)

t.case("a variable starts as its IR says", function()
  t.equal(values(module, "wave start", "wave memory @table 5"), { 0xfffe0001, 0, 0x3fc00000, 0x3fc00000, 0x5c0061 })
end)

t.case("a setting overrides a variable's IR, byte by byte", function()
  local start = "wave start @table+1:u8=7 @table+3:u16=0x1122"
  t.equal(values(module, start, "wave memory @table 3"), { 0x22fe0701, 0x11, 0x3fc00000 })
end)

t.case("large settings may come in any order of address", function()
  local start = "wave start *arg2+800000=1*200000 *arg2=2*200000"
  t.equal(values(module, start, "wave memory *arg2+799996 2"), { 2, 1 })
end)

t.case("a constant register is shown as instructions read it", function()
  local file = t.mir { cpu = "gfx1030", "%0:sreg_64 = S_MOV_B64 $src_shared_base\nS_ENDPGM 0" }
  local function shown(register)
    return t.ask(file, "wave start", "wave step", "wave print " .. register).elements
  end
  t.equal(shown "$src_shared_base", shown "%0")
  t.equal(shown "$sgpr_null", { { 0 } })
end)

t.case("an unsupported opcode stops the run, and a meaningless step is noted", function()
  local file = t.mir { "S_CBRANCH_SCC1 %bb.1, implicit undef $scc\nbb.1:\nV_FROBNICATE_B32 0" }
  t.contains(t.batch(file, "wave start", "wave step").out, "a branch depends on an undefined value")
  local result = t.batch(file, "wave start", "wave continue")
  t.contains(result.out, "V_FROBNICATE_B32 is not supported")
  t.equal(result.status, 3)
end)

t.case("opcodes are listed as exact, modelled or unsupported", function()
  local listed = t.ask(counting, "wave opcodes V_S[QU][RB]*_F32_e32")
  t.equal({ listed.exact, listed.modelled }, { { "V_SUBREV_F32_e32", "V_SUB_F32_e32" }, { "V_SQRT_F32_e32" } })
  t.equal(t.ask(counting, "wave opcodes S_RFE_B64").unsupported, { "S_RFE_B64" })
  t.equal(#t.ask(counting, "wave opcodes").exact, 6)
end)

t.case("bad requests are refused with the reason", function()
  for command, reason in pairs {
    ["wave step"] = "no wave is running",
    ["wave strat"] = "did you mean 'start'",
    ["wave start arg3=1"] = "the function has arg0 to arg2",
    ["wave start arg0=256"] = "256 does not fit in 8 bits",
    ["wave start arg0=1,2"] = "takes one value",
    ["wave start *arg0=1"] = "arg0 is not a pointer",
    ["wave start *arg2:f33=1"] = "there is no type 'f33'",
    ["wave start $vgpr0=x"] = "'x' is not a number",
    ["wave start $vgpr0=9..1"] = "from 1 to",
    ["wave start $vgpr0=99999999999999999999"] = "does not fit in 32 bits",
    ["wave start private+8=1"] = "the stack starts undefined",
    ["wave start %stack.0=1"] = "the stack starts undefined",
    ["wave start %0=1"] = "cannot be set",
    ["wave witness"] = "there is no witness",
  } do
    local result = t.batch(module, command)
    t.contains(result.err, reason)
    t.equal(result.status, 2)
  end
end)

t.done()
