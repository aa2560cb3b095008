-- Running llc: opening IR, its passes as ours, and finishing a compile.

local t = require "harness"

local LLC = "--llc=llc-22"
local COPIES, CLAMP = t.root .. "/tests/data/copies.ll", t.root .. "/examples/clamp.ll"

local function case(name, body)
  t.case(name, function()
    t.needs "llc-22"
    body()
  end)
end

local function script(name, text)
  local path = t.write(name, "#!/bin/sh\n" .. text .. "\n")
  t.spawn { "chmod", "+x", path }
  return path
end

local function or_all_ones()
  return t.mir { [[
    bb.3:
    liveins: $vgpr0
    %70:vgpr_32 = COPY $vgpr0 ; the input
    %ones:sreg_32 = S_MOV_B32 -1
    %5:vgpr_32 = V_OR_B32_e64 %70, %ones, implicit $exec
    S_BRANCH %bb.1
    bb.1:
    S_ENDPGM 0, implicit %5]] }
end

case("blame knows who made each copy, from the final code", function()
  local blames = [[lua for mi in fn:instrs() do
    if tostring(mi):find "= [SV]_MOV_B32[_e32]* [a-z ]*%$[sv]gpr" then
      local answer = mirdbg.exec("blame " .. mi.line)
      print(answer.pass, answer.sure)
    end
  end]]
  blames = blames:gsub("\n", " ")
  local out = t.batch(COPIES, LLC, blames, "function tied", blames, "function crowded", blames).out
  local found = {}
  for pass in out:gmatch "llc:(%S+)\ttrue" do
    found[#found + 1] = pass ~= "prologepilog" and pass or nil
  end
  local phi = "phi-node-elimination"
  t.equal(found, { phi, phi, phi, "twoaddressinstruction", "greedy" })
end)

case("IR opens on its first kernel, also as bitcode and from a pipe", function()
  t.needs "llvm-as-22"
  local ir = "define void @helper() { ret void }\ndefine amdgpu_kernel void @main() { ret void }\n"
  t.equal(t.ask(t.write("two.ll", ir), LLC, "-mcpu=gfx900", "function")["function"], "main")
  local bitcode = t.spawn({ "llvm-as-22", CLAMP, "-o", "-" }).out
  local result = t.mirdbg { "--batch", LLC, "-", "-e", "function", input = bitcode }
  t.contains(result.out, "saturated_distance")
  t.contains(result.out, "gfx900")
end)

-- Each kernel has metadata of its own and calls the helper. The last two share LDS through a function, so
-- they do not compile alike when the module is cut between them.
local function many_kernels(count)
  local lines = {
    'target triple = "amdgcn-amd-amdhsa"\n@a = addrspace(3) global i32 poison\n@b = addrspace(3) global i32 poison',
    "define internal void @helper(ptr addrspace(1) %p) noinline {\nstore i32 1, ptr addrspace(1) %p\nret void\n}",
  }
  for _, name in ipairs { "a", "b" } do
    local text = "define void @uses_N() noinline {\nstore i32 1, ptr addrspace(3) @N\nret void\n}\n"
      .. "define amdgpu_kernel void @with_N() {\ncall void @uses_N()\nret void\n}"
    lines[#lines + 1] = text:gsub("N", name)
    for number = name == "a" and 1 or count + 1, count do
      text = "define amdgpu_kernel void @kN(ptr addrspace(1) %p) {\nstore i32 N, ptr addrspace(1) %p, !tbaa !N1\n"
        .. (number % 50 == 0 and "call void @helper(ptr addrspace(1) %p)\n" or "")
        .. 'ret void\n}\n!N0 = !{!"tN", !0}\n!N1 = !{!N0, !N0, i64 0}'
      lines[#lines + 1] = text:gsub("N", number)
    end
  end
  return t.write("many.ll", table.concat(lines, "\n") .. '\n!0 = !{!"root"}\n')
end

case("a module of many functions is compiled in parts, and gives the code of the whole", function()
  local ir, record = many_kernels(210), t.path()
  local llc = script("counting", ('echo "$*" >>%s; exec llc-22 "$@"'):format(record))
  local whole = t.spawn({ "llc-22", "-mcpu=gfx900", ir, "-stop-after=branch-relaxation", "-o", "-" }).out
  local ours = t.ask(ir, "--llc=" .. llc, "-mcpu=gfx900", "write -").text
  local function essence(text)
    local found = {}
    for line in text:gmatch "[^\n]+" do
      found[#found + 1] = line:match '^name: +"?([%w_]+)' or line:match "GLOBAL_STORE.*" or line:match "DS_WRITE.*"
    end
    return found
  end
  t.equal(essence(ours), essence(whole))
  local _, parts = t.read(record):gsub("%-print%-changed[^\n]*filter%-print", "")
  assert(parts > 3, "the module was not cut")
end)

case("--function opens only that function and its callees", function()
  local ir = many_kernels(12)
  local functions = t.ask(ir, LLC, "-mcpu=gfx900", "--function=with_b", "functions").functions
  t.equal({ #functions, functions[1]["function"], functions[2].selected }, { 2, "uses_b", true })
  t.contains(t.batch(ir, LLC, "--function=with_").err, "2 functions start with 'with_'")
end)

case("--function shows llc no other kernel of a large module", function()
  local text = ("; a long comment\n"):rep(4000)
    .. "define amdgpu_kernel void @good() {\n  ret void\n}\ndefine amdgpu_kernel void @bad() {\n  ret i32\n}\n"
  local ir = t.write("large.ll", text)
  t.equal(t.ask(ir, LLC, "-mcpu=gfx900", "--function=good", "function").instructions, 1)
  t.contains(t.batch(ir, LLC, "-mcpu=gfx900", "--function=bad").err, "large.ll:4006:1: error:")
end)

case("a call has its register mask, and functions with no name go back to llc", function()
  local ir = t.write(
    "unnamed.ll",
    "define amdgpu_kernel void @0() {\ncall void @1()\nret void\n}\ndefine void @1() noinline {\nret void\n}\n"
  )
  local out = t.path "named.mir"
  t.ask(ir, LLC, "-mcpu=gfx900", "all goto finalize-isel", "write --for-llc " .. out)
  t.contains(t.read(out):match "name: __unnamed_0.*", "@__unnamed_1, csr_amdgpu,")
  t.llc_accepts(out)
  local stopped = t.spawn { "llc-22", "-mtriple=amdgcn--amdhsa", "-mcpu=gfx900", ir, "-stop-after=machine-cse", "-o=-" }
  t.llc_accepts(t.write("stopped.mir", stopped.out))
end)

case("extra flags reach llc", function()
  t.contains(t.batch(CLAMP, LLC, "-O0", "timeline").out, "regallocfast")
  t.contains(t.batch(CLAMP, LLC, "-no-such-flag").err, "Unknown command line argument '-no-such-flag'")
end)

case("an unknown GPU is a warning for IR, as it is to llc, and an error for machine code", function()
  local ir = t.batch(t.write("plain.ll", "define void @f() { ret void }"), LLC, "-mcpu=gfx9000", "function")
  t.contains(ir.err, "has no GPU 'gfx9000'; did you mean 'gfx900'?")
  t.equal(t.batch(or_all_ones(), "-mcpu=gfx9000").status, 2)
end)

case("a GPU that an older llc does not know is not taken for known", function()
  t.needs "llc-16"
  local ir = t.write("plain.ll", 'target triple = "amdgcn--"\ndefine void @f() { ret void }')
  t.contains(t.batch(ir, "--llc=llc-16", "-mcpu=gfx1200").err, "llc-16 does not know gfx1200")
  local log = t.spawn({ "llc-16", "-mcpu=gfx1200", "-print-after-all", ir, "-o", "/dev/null" }).err
  t.equal(t.ask(t.write("old.log", log), "function").gpu, "generic")
end)

case("bad IR gets llc's message, with the file's name", function()
  local result = t.batch(t.write("bad.ll", "define void @f() {\n  ret i32\n}\n"), LLC)
  t.equal(result.status, 2)
  t.contains(result.err, "bad.ll:3:1: error:")
  local foreign = t.write("x86.ll", 'target triple = "x86_64-linux-gnu"\n')
  t.contains(t.batch(foreign, LLC).err, "is for the target x86_64-linux-gnu")
end)

case("llc's pass is one step, and keeps the user's numbers and text", function()
  local file = or_all_ones()
  local body, path = t.body_after(file, LLC, "run llc:si-fold-operands")
  t.equal_lines(
    body,
    [[
    bb.3:
    liveins: $vgpr0
    %70:vgpr_32 = COPY $vgpr0 ; the input
    %5:vgpr_32 = V_MOV_B32_e32 %70, implicit $exec
    S_BRANCH %bb.1
    bb.1:
    S_ENDPGM 0, implicit %5]]
  )
  t.lacks(t.read(path), "machineFunctionInfo")
  local _, undone = t.body_after(file, LLC, "run llc:si-fold-operands", "undo")
  t.equal(t.read(undone), t.read(file))
end)

case("a pass that does nothing takes no step", function()
  t.equal(t.ask(or_all_ones(), LLC, "run llc:machine-cse").steps, 0)
end)

case("passes joined by + share one llc", function()
  local file = t.mir { "liveins: $vgpr0\n%0:vgpr_32 = V_NOT_B32_e32 $vgpr0, implicit $exec\nS_ENDPGM 0, implicit %0" }
  t.contains(t.body_after(file, LLC, "run llc:greedy+virtregrewriter"), "$vgpr0 = V_NOT_B32_e32")
end)

case("diff sets our pass beside llc's", function()
  local text = t.batch(or_all_ones(), LLC, "diff --run fold-copies llc:si-fold-operands").out
  t.contains(text, "V_MOV_B32_e32 -1,")
  t.contains(text, "From fold-copies to llc:si-fold-operands: 1 changed.")
end)

case("a state that llc will not read says why", function()
  local file = t.mir { "%0:vgpr_32 = V_ADD_U32_e64 100, 200, 0, implicit $exec" }
  local result = t.batch(file, LLC, "run llc:machine-cse")
  t.contains(result.err, "cannot go back to llc")
  t.contains(result.err, "more than one literal")
  t.contains(t.batch(or_all_ones(), LLC, "run llc:no-such-pass").err, "no-such-pass")
end)

case("finish compares an edit with a control, and that with the real compile", function()
  local assembly = t.path "out.s"
  local answer = t.ask(CLAMP, LLC, "goto si-fold-operands", "insert bb.1:1 S_NOP 7", "finish " .. assembly)
  t.equal({ answer.control.real, answer.differences }, { "exact", { code = { "+ s_nop 7" } } })
  t.contains(t.read(assembly), "s_nop 7")
end)

case("finish says when the control is not the real compile", function()
  local ir = t.write("wave32.ll", (t.read(CLAMP):gsub("gfx900", "gfx1100")))
  local control = t.ask(ir, LLC, "goto si-fold-operands", "finish").control
  t.equal(control.real, "differs")
  t.contains(table.concat(control.differences.descriptor), "user_sgpr_count")
end)

case("finish takes callees along", function()
  local ir = t.write(
    "calls.ll",
    [[
define i32 @twice(i32 %x) noinline {
  %y = shl i32 %x, 1
  ret i32 %y
}
define amdgpu_kernel void @main(ptr addrspace(1) %out, i32 %x) {
  %y = call i32 @twice(i32 %x)
  store i32 %y, ptr addrspace(1) %out
  ret void
}]]
  )
  local answer = t.ask(ir, LLC, "-mcpu=gfx900", "-enable-ipra=0", "goto si-fold-operands", "finish")
  t.equal(answer.control.real, "exact")
end)

case("finish needs to be told where a .mir file stands", function()
  t.contains(t.batch(or_all_ones(), LLC, "finish").err, "--after=PASS")
  t.equal(t.ask(or_all_ones(), LLC, "finish --after=finalize-isel").control.real, "unknown")
end)

t.case("a missing llc is reported", function()
  local result = t.mirdbg { "--batch", CLAMP, env = { PATH = "/nonexistent", LLC = "" } }
  t.equal(result.status, 2)
  t.contains(result.err, "PATH has none")
  t.contains(t.batch(CLAMP, "--llc=/nonexistent/llc").err, "which --llc names")
end)

t.case("--llc beats $LLC, which beats the newest on PATH", function()
  for _, name in ipairs { "llc-9", "llc-21", "mine", "theirs" } do
    script(name, "exit 3")
  end
  script("llc", "echo LLVM version 15.0.1")
  local function chosen(env, ...)
    env.PATH = t.path ""
    return t.mirdbg({ env = env, "--batch", CLAMP, ... }).err:match "(%S+) failed"
  end
  t.equal(chosen { LLC = "" }, "llc-21")
  t.equal(chosen { LLC = "theirs" }, "theirs")
  t.equal(chosen({ LLC = "theirs" }, "--llc=mine"), "mine")
end)

local function is_running(pid)
  t.needs "ps"
  local state = t.spawn({ "ps", "-o", "stat=", "-p", pid }).out
  return state:find "^%s*[^Z%s]" ~= nil
end

-- The stand-in leaves a child of its own behind, and then misbehaves.
local function survive(ending, env)
  local file, pids, folder, out = or_all_ones(), t.path(), t.path(), t.path()
  t.spawn { "mkdir", folder }
  local llc = script("rogue", ("sleep 100 &\necho $! $$ >>%s\n%s"):format(pids, ending))
  env.TMPDIR = folder
  local run, write = "run llc:machine-cse", "write " .. out
  local result = t.mirdbg { env = env, "--batch", "--llc", llc, file, "-e", run, "-e", write }
  t.equal(t.spawn({ "ls", "-A", folder }).out, "")
  for pid in t.read(pids):gmatch "%d+" do
    t.equal(is_running(pid), false)
  end
  if not result.err:find "nterrupted" then -- which also cancels the commands that follow
    t.equal(t.read(out), t.read(file))
  end
  return result.err
end

t.case("a crash leaves its message and nothing else", function()
  local message = survive("echo 'LLVM ERROR: no luck' >&2; kill -SEGV $$", {})
  t.contains(message, "rogue crashed (Segmentation fault)\nLLVM ERROR: no luck")
end)

t.case("a hang is stopped", function()
  t.contains(survive("wait", { MIRDBG_LLC_TIMEOUT = "0.5" }), "got nowhere in 0.5 seconds")
  t.contains(survive("while :; do :; done", { MIRDBG_LLC_TIMEOUT = "0.2" }), "got nowhere")
end)

t.case("Ctrl-C stops llc", function()
  t.contains(survive("kill -INT $PPID; wait", {}), "nterrupted")
end)

case("a compile that dies opens with the states that it reached", function()
  local llc = script("dying", [[llc-22 "$@" -stop-after=machine-scheduler >/dev/null; kill -ABRT $$]])
  local result = t.batch(CLAMP, "--llc=" .. llc, "timeline")
  t.contains(result.err, "the history ends where it stopped")
  t.contains(result.out, "llc:si-fold-operands")
  t.lacks(result.out, "virtregrewriter")
end)

t.done()
