-- bisect, over a history of edits and over a compile.

local t = require "harness"

local ONE = "$sgpr0 = S_MOV_B32 1\nS_ENDPGM 0, implicit $sgpr0"

local function script(lines)
  return "source " .. t.write(nil, table.concat(lines, "\n"))
end

t.case("a fault that a later step hides is found, and bisect goes there", function()
  local edits =
    script { "insert bb.0:0 S_NOP 0", "edit bb.0:1 $sgpr0 = S_MOV_B32 2", "edit bb.0:1 $sgpr0 = S_MOVK_I32 1" }
  local _, answers = t.ask(t.mir { ONE }, edits, "bisect", "history")
  t.equal({ answers[#answers - 1].state.number, answers[#answers].state }, { 2, 2 })
end)

t.case("a rare fault is not passed over for a later and plainer one", function()
  local file = t.mir { [[liveins: $sgpr4
    S_CMP_EQ_U32 $sgpr4, 123456789, implicit-def $scc
    $sgpr0 = S_CSELECT_B32 1, 2, implicit $scc
    S_ENDPGM 0, implicit $sgpr0]] }
  local select = "edit bb.0:1 $sgpr0 = S_CSELECT_B32 %d, %d, implicit $scc"
  t.equal(t.ask(file, select:format(3, 2), select:format(3, 4), "bisect").state.number, 1)
end)

t.case("in a long history the first state that differs is found", function()
  local edits = {}
  for step = 1, 700 do
    local opcode = step % 2 == 0 and "S_MOV_B32" or "S_MOVK_I32"
    edits[step] = ("edit bb.0:0 $sgpr0 = %s %d"):format(opcode, step < 401 and 1 or 2)
  end
  t.equal(t.ask(t.mir { ONE }, script(edits), "bisect").state.number, 401)
end)

t.case("the caller of a function that is compiled wrongly leads to that function's pass", function()
  t.needs "llc-22"
  local file = t.root .. "/examples/llvm-bugs/gisel-lds-in-callee.ll"
  local _, answers = t.ask(file, "--llc=llc-22", "-mcpu=gfx900", "-global-isel", "function kernel", "bisect", "history")
  t.equal({ answers[2].verdict, answers[2].callee, answers[2].pass }, { "differs", "callee", "llc:legalizer" })
  t.equal({ answers[3]["function"], answers[3].state }, { "callee", answers[2].state.number })
end)

t.case("steps that are all proved need no wave", function()
  local result =
    t.ask(t.mir { ONE }, "insert bb.0:1 $sgpr1 = COPY $sgpr0", "insert bb.0:2 $sgpr0 = COPY $sgpr1", "bisect")
  t.equal({ result.verdict, result.proved, result.waves, result.checks, result.proofs }, { "same", true, 0, 2, 2 })
end)

t.case("a state that cannot be judged makes the verdict undecided, and the first line says so", function()
  local edits = { "insert --force bb.0:0 %0:sreg_32 = S_NO_SUCH_OPCODE 1", "erase bb.0:0" }
  local result = t.ask(t.mir { ONE }, edits[1], edits[2], "bisect")
  t.equal({ result.verdict, #result.undecided, result.undecided[1].number }, { "undecided", 1, 1 })
  local shown = t.batch(t.mir { ONE }, edits[1], edits[2], "bisect")
  t.equal(shown.status, 3)
  t.contains(shown.out, "\nUndecided. 1 state could not be judged, first [1]")
end)

local MODULE = [[
target triple = "amdgcn-amd-amdhsa"
define float @wrong(float %x, float %y) {
  %c = fcmp one float %x, 7.25
  %r = select i1 %c, float %y, float 7.25
  ret float %r
}
define amdgpu_kernel void @right(ptr addrspace(1) %out, i32 %k) {
  %v = mul i32 %k, 9
  store i32 %v, ptr addrspace(1) %out
  ret void
}
define void @empty() {
  ret void
}
]]

t.case("all bisect ends with one line for the file, and says the same on one core", function()
  t.needs "llc-22"
  t.needs "taskset"
  local argv = { t.binary, "--batch", "--llc=llc-22", "-mcpu=gfx900", t.write("three.ll", MODULE), "-e", "all bisect" }
  local result = t.spawn(argv)
  t.equal(result.status, 1)
  t.equal(result.out:match "[^\n]*\n$", "Verdicts: 1 same, 1 differ, 1 undecided; first wrong at llc:amdgpu-isel.\n")
  t.contains(result.out, "from %r = select i1 %c")
  local core = t.read("/proc/self/status"):match "Cpus_allowed_list:%s*(%d+)"
  t.equal(t.spawn({ "taskset", "-c", core, table.unpack(argv) }).out, result.out)
end)

t.case("a small kernel whose work-group loops for long is still judged", function()
  t.needs "llc-22"
  local file = t.write("loop.ll", [[
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @f(ptr addrspace(1) %out, <4 x half> %a, i32 %n) "amdgpu-flat-work-group-size"="256,256" {
entry:
  %turns = mul i32 %n, 40
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %c = phi <4 x float> [ zeroinitializer, %entry ], [ %d, %loop ]
  call void @llvm.amdgcn.s.barrier()
  %d = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %a, <4 x half> %a, <4 x float> %c, i32 0, i32 0,
                                                          i32 0)
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %turns
  br i1 %more, label %loop, label %done
done:
  store <4 x float> %d, ptr addrspace(1) %out
  ret void
}
]])
  t.equal(t.ask(file, "--llc=llc-22", "-mcpu=gfx942", "bisect").verdict, "same")
end)

t.case("check on IR starts at the source, unless a state is named", function()
  t.needs "llc-22"
  local file = t.write("three.ll", MODULE)
  local function ask(name, command)
    return t.ask(file, "--llc=llc-22", "-mcpu=gfx900", "function " .. name, command)
  end
  t.equal({ ask("wrong", "check").verdict, ask("wrong", "check 0").verdict }, { "differs", "same" })
  t.equal({ ask("right", "check").verdict, ask("right", "bisect").reference }, { "same", "source" })
end)

t.done()
