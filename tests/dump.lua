-- Saved logs of llc's passes, and telling one kind of input from another.

local t = require "harness"

local NO_LLC = { PATH = "/nonexistent", LLC = "" }

local function dump(pass, body, properties)
  local banner = "# *** IR Dump After Some Title (%s) ***:\n# Machine code for function f: %s\n\n"
  return (banner .. "%s\n\n# End machine code for function f.\n\n"):format(
    pass,
    properties or "IsSSA, TracksLiveness",
    "bb.0:\n  liveins: $vgpr0\n" .. t.tidy(body):gsub("[^\n]+", "  %0")
  )
end

local SELECTED = [[
  %0:vgpr_32 = COPY $vgpr0
  %1:sreg_32 = S_MOV_B32 3
  %2:vgpr_32 = V_ADD_U32_e64 %0:vgpr_32, %1:sreg_32, 0, implicit $exec
  S_ENDPGM 0, implicit %2:vgpr_32]]
local FOLDED = [[
  %0:vgpr_32 = COPY $vgpr0
  %2:vgpr_32 = V_ADD_U32_e64 %0:vgpr_32, 3, 0, implicit $exec
  S_ENDPGM 0, implicit %2:vgpr_32]]
local ALLOCATED = [[
  renamable $vgpr1 = V_ADD_U32_e64 killed $vgpr0, 3, 0, implicit $exec
  S_ENDPGM 0, implicit killed renamable $vgpr1]]

local LOG = dump("amdgpu-isel", SELECTED)
  .. dump("si-fold-operands", SELECTED)
  .. dump("si-fold-operands", FOLDED)
  .. dump("livevars", (FOLDED:gsub("e64 %%0", "e64 killed %%0")))
  .. dump("virtregrewriter", ALLOCATED, "NoPHIs, TracksLiveness, NoVRegs")

local function ask(log, ...)
  return t.ask(t.write("pass.log", log), "-mcpu=gfx900", ...)
end

local function passes_of(timeline)
  local names = {}
  for index, row in ipairs(timeline.passes) do
    names[index] = row.pass:gsub("^llc:", "") .. (row.folded and " (" .. row.folded .. ")" or "")
  end
  return names
end

local function passes(log, option)
  return passes_of(ask(log, "timeline " .. (option or "")))
end

t.case("each pass that did something is a state, and repeats are numbered", function()
  t.equal(passes(LOG), { "amdgpu-isel", "si-fold-operands,1", "virtregrewriter" })
  t.equal(passes(LOG, "--all"), {
    "amdgpu-isel",
    "si-fold-operands (no change)",
    "si-fold-operands,1",
    "livevars (cosmetic)",
    "virtregrewriter",
  })
end)

t.case("a log opens at its end, with no llc, from a file or a pipe", function()
  for _, path in ipairs { t.write("pass.log", LOG), "-" } do
    local result = t.mirdbg { "--batch", "-mcpu=gfx900", path, "-e", "write -", env = NO_LLC, input = LOG }
    t.equal(result.status, 0)
    t.equal_lines(t.body(result.out), "liveins: $vgpr0\n" .. ALLOCATED)
  end
end)

t.case("undo goes back one pass", function()
  local body = t.body_after(t.write("pass.log", LOG), "-mcpu=gfx900", "undo")
  t.contains(body, "%2:vgpr_32 = V_ADD_U32_e64 %0, 3, 0")
end)

t.case("the timeline measures each state", function()
  local rows = ask(LOG, "timeline").passes
  t.equal({ rows[1].instrs, rows[1].copies, rows[1].sgprs, rows[1].vgprs }, { 4, 1, 1, 1 })
  t.equal({ rows[3].instrs, rows[3].copies, rows[3].sgprs, rows[3].vgprs }, { 2, 0, 0, 1 })
  local text = t.mirdbg({ "--batch", t.write("pass.log", LOG), "-e", "timeline", env = { LC_ALL = "C" } }).out
  t.contains(text, " instrs  #+-  up to 4")
end)

t.case("blame follows an instruction through allocation", function()
  local answer = ask(LOG, "blame bb.0:0")
  t.equal({ answer.pass, answer.sure }, { "llc:amdgpu-isel", true })
  t.equal({ answer.history[2].did, answer.history[2].pass }, { "changed", "llc:si-fold-operands,1" })
  t.equal({ answer.history[3].did, answer.history[3].pass }, { "allocated", "llc:virtregrewriter" })
end)

t.case("diff follows virtual registers into physical ones, either way round", function()
  local forward = ask(LOG, "diff")
  t.equal({ forward.changed, forward.removed, forward.added }, { 0, 1, 0 })
  t.equal(forward.renamed, { ["%0"] = "$vgpr0", ["%2"] = "$vgpr1" })
  local backward = ask(LOG, "diff 2 1")
  t.equal({ backward.changed, backward.removed, backward.added }, { 0, 0, 1 })
end)

t.case("blame says when two copies could each be the survivor", function()
  local log = dump(
    "amdgpu-isel",
    "%1:vgpr_32 = COPY $vgpr0\n%2:vgpr_32 = COPY %1\n%3:vgpr_32 = COPY %2\n%4:vgpr_32 = COPY %3\n"
      .. "%5:vgpr_32 = COPY %4\nS_ENDPGM 0"
  ) .. dump("register-coalescer", "%8:vgpr_32 = COPY $vgpr0\n%9:vgpr_32 = COPY %8\nS_ENDPGM 0")
  t.equal(ask(log, "blame %9").sure, false)
  t.contains(t.batch(t.write("pass.log", log), "blame %9").out, "Unsure:")
end)

t.case("addresses settle what the text cannot", function()
  local log = dump(
    "amdgpu-isel",
    "%1:vgpr_32 = COPY $vgpr0 ; 0x10\n%2:vgpr_32 = COPY %1 ; 0x20\n"
      .. "%3:vgpr_32 = COPY %2 ; 0x30\n%4:vgpr_32 = COPY %3 ; 0x40"
  ) .. dump("register-coalescer", "%8:vgpr_32 = COPY $vgpr0 ; 0x10\n%9:vgpr_32 = COPY %8 ; 0x30")
  local answer = ask(log, "blame %9")
  t.equal({ answer.sure, answer.history[1].text }, { true, "%3:vgpr_32 = COPY %2" })
end)

t.case("blame says when the log starts too late", function()
  t.equal(ask(dump("machine-cse", SELECTED), "blame %2").sure, false)
end)

t.case("other output, slot indexes and carriage returns do not matter", function()
  local log = "make: entering\nbody: none\ndefine void @f() {\n"
    .. LOG:gsub("\n  (%%%d)", "\n16B\t  %1"):gsub("\nbb", "\n0B\tbb"):gsub("\n  S_END", "\nremark: hello%0")
    .. "\t.amdgcn_target \"amdgcn-amd-amdhsa--gfx1030\"\n"
  log = log:gsub("\n", "\r\n")
  t.equal(passes(log), passes(LOG))
  t.equal(t.ask(t.write("pass.log", log), "function").gpu, "gfx1030")
end)

t.case("a log that names no GPU says so", function()
  t.contains(t.batch(t.write("pass.log", LOG), "function").err, "name it with -mcpu")
end)

t.case("a log that a crash cut short keeps its whole states", function()
  local log = LOG:sub(1, -70) .. "\nStack dump:\n2.\tRunning pass 'Rewriter' on function '@f'\n"
  t.equal(passes(log), { "amdgpu-isel", "si-fold-operands,1" })
  local warnings = t.batch(t.write("pass.log", log), "function").err
  t.contains(warnings, "the dump of f at virtregrewriter is cut short")
  t.contains(warnings, "Running pass 'Rewriter'")
end)

t.case("an unreadable state is reported at its line, and blurs the blame", function()
  local log = dump("amdgpu-isel", SELECTED) .. dump("odd", "%0:vgpr_32 = COPY )") .. dump("next", FOLDED)
  t.contains(t.batch(t.write("pass.log", log), "function").err, "pass.log:18:21: error:")
  t.equal(passes(log, "--all"), { "amdgpu-isel", "odd (unreadable)", "next" })
  t.equal(ask(log, "blame %2").sure, false)
end)

t.case("a dump from before a pass is the work of the pass before", function()
  local log = dump("first", SELECTED) .. dump("second", FOLDED)
  t.equal(passes((log:gsub("After", "Before"))), { "before-first", "first" })
end)

t.case("a tie in a dump's inline asm counts the flags that are not listed", function()
  local asm = 'INLINEASM &"x" [attdialect], $0:[regdef:VGPR_32], def %1:vgpr_32, '
    .. "$1:[reguse tiedto:$0], %0(tied-def 3)"
  local log = t.write("asm.log", dump("amdgpu-isel", "%0:vgpr_32 = COPY $vgpr0\n" .. asm))
  local body, path = t.body_after(log, "-mcpu=gfx900")
  t.contains(body, asm)
  t.equal(t.ask(path, "-mcpu=gfx900", "verify").faults, {})
end)

t.case("a bundle with a source location opens", function()
  local log = dump("amdgpu-isel", "BUNDLE debug-location !3; k.cl:1:2 {\nS_NOP 0\n}\nS_ENDPGM 0")
  t.equal(ask(log, "timeline").passes[1].instrs, 2)
end)

t.case("the frame and live-ins make a header that llc reads", function()
  local preamble = [[
Frame Objects:
  fi#-2: size=4, align=4, fixed, at location [SP+4]
  fi#-1: size=4, align=16, fixed, at location [SP]
  fi#0: dead
  fi#1: size=32, align=8, at location [SP]
Function Live Ins: $vgpr0 in %0, $vgpr1 in %7
]]
  local body = [[
    %0:vgpr_32 = COPY $vgpr0
    SCRATCH_STORE_DWORD_SADDR %0:vgpr_32, %stack.1.buffer, 0, 0, implicit $exec, implicit $flat_scr]]
    .. ", debug-location !5 :: (store (s32) into %ir.p + 4, !tbaa !9, addrspace 5)\nS_ENDPGM 0"
  local log = dump("amdgpu-isel", body):gsub("TracksLiveness\n", function(line)
    return line .. preamble
  end)
  local _, path = t.body_after(t.write("pass.log", log), "-mcpu=gfx900")
  t.contains(t.read(path), "{ id: 0, type: default, offset: 4, size: 4, alignment: 4 }")
  t.contains(t.read(path), "{ id: 1, type: default, offset: 0, size: 32, alignment: 8 }")
  t.needs "llc-22"
  t.equal(t.batch(t.write("pass.log", log), "-mcpu=gfx900", "--llc=llc-22", "run llc:none").status, 0)
end)

t.case("a dump's call cannot go back to llc, and says why", function()
  local log = dump("amdgpu-isel", "$sgpr30_sgpr31 = SI_CALL undef $sgpr4_sgpr5, 0, <regmask $sgpr40 and 9 more...>")
  t.contains(t.batch(t.write("pass.log", log), "write --for-llc -").err, "whole of a call's register mask")
end)

local KERNEL = [[
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(i32 addrspace(1)* %out, i32 %n) {
  %twice = shl i32 %n, 1
  store i32 %twice, i32 addrspace(1)* %out
  ret void
}]]

for _, way in ipairs {
  { "llc-14", "-print-after-all" },
  { "llc-16", "-print-changed" },
  { "llc-19", "-print-changed=quiet" },
  { "llc-22", "-print-after-all" },
  { "llc-22", "-print-before-all" },
  { "llc-22", "-print-changed=diff" },
  { "llc-22", "-print-changed=cdiff" },
} do
  t.case(table.concat(way, " ") .. " opens whole", function()
    t.needs(way[1])
    local log = t.spawn({ input = KERNEL, way[1], way[2], "-mcpu=gfx900", "-o", "/dev/null" }).err
    local result = t.batch(t.write("real.log", log), "-mcpu=gfx900", "timeline")
    t.equal(result.err, "")
    t.contains(result.out, "llc:amdgpu-isel")
    t.contains(result.out, "llc:si-insert-waitcnts")
    if way[1] ~= "llc-22" and not way[2]:find "quiet" then
      t.contains(t.batch(t.write("real.log", log), "write -").out, "# Compiled by LLVM " .. way[1]:match "%d+")
    end
  end)
end

local function each_line(text, edit)
  local number = 0
  return (text:gsub("([^\n]*)\n", function(line)
    number = number + 1
    return edit(line, number) .. "\n"
  end))
end

t.case("what stands before each line is passed over", function()
  for _, margin in ipairs {
    "2027-01-02T10:00:%02d.1234567Z ",
    "build\tRun llc\t2027-01-02T10:00:%02d.1Z ",
    "[%4d.250] ",
    "Jan 02 10:00:%02d ",
    "#12 %d.345 ",
    "\27_bk;t=17%d\7",
    "> ",
    "    ",
  } do
    local log = each_line(LOG, function(line, number)
      return ((margin:format(number * 7) .. line):gsub(" +$", ""))
    end)
    t.equal({ margin, passes(log, "--all") }, { margin, passes(LOG, "--all") })
    t.equal(ask(log, "write -").text, ask(LOG, "write -").text)
  end
end)

t.case("a CHECK line that quotes a dump does not make a test a log", function()
  local text = "# GFX9: # Machine code for function f: IsSSA\n" .. t.read(t.mir { "S_NOP 3" })
  t.equal(t.ask(t.write("quoting.mir", text), "function").instructions, 1)
end)

t.case("gzip is undone, and write does not put plain text over it", function()
  t.needs "gzip"
  local half = #LOG // 2
  local packed = t.spawn({ "gzip", input = LOG:sub(1, half) }).out .. t.spawn({ "gzip", input = LOG:sub(half + 1) }).out
  t.equal(passes(packed), passes(LOG))
  local mir = t.write("f.mir.gz", t.spawn({ "gzip", input = t.read(t.mir { "S_NOP 3" }) }).out)
  t.contains(t.batch(mir, "list").out, "S_NOP 3")
  t.contains(t.batch(mir, "write").err, "name one")
end)

t.case("MIR in Markdown opens, with the lines of the whole file", function()
  local mir = t.read(t.mir { cpu = "gfx1030", "S_NOP 3" })
  local quoted = each_line("```\n" .. mir .. "```\n", function(line)
    return "> " .. line
  end)
  for _, text in ipairs { "Run:\n```sh\nllc a.mir\n```\n\n```mir\n" .. mir .. "```\nThanks.\n", quoted } do
    local file = t.write("issue.md", text)
    t.equal(t.ask(file, "function").gpu, "gfx1030")
    t.equal(t.ask(file, "cursor").line, select(2, text:match("^.*S_NOP"):gsub("\n", "")) + 1)
    t.contains(t.batch(file, "write").err, "name one")
  end
  t.contains(t.batch(t.write("issue.md", "```sh\nls\n```\n")).err, "none of the code blocks")
end)

t.case("a body with slot indexes opens, and is written without them", function()
  local file = t.write("pasted", "Function Live Ins: $vgpr0\n0B\tbb.0:\n\t  liveins: $vgpr0\n16B    S_NOP 3\n")
  t.equal(t.body_after(file), "liveins: $vgpr0\nS_NOP 3")
end)

local function module_dump(triple, cpu)
  local text = '*** IR Dump After X (x) ***\n; ModuleID = \'a\'\ntarget triple = "%s"\n'
    .. "define amdgpu_kernel void @f(i32 %%n) #3 !dbg !1 {\n  ret void\n}\n"
    .. 'attributes #3 = { "target-cpu"="%s" }\n'
  return text:format(triple, cpu)
end

t.case("each compile in a log has its own GPU, and host code is passed over", function()
  local log = module_dump("amdgcn-amd-amdhsa", "gfx90a")
    .. LOG
    .. module_dump("amdgcn-amd-amdhsa", "gfx1100")
    .. LOG
    .. module_dump("x86_64-linux-gnu", "x86-64")
    .. dump("x86-isel", "$eax = MOV32ri 1")
  local file, written = t.write("clang.log", log), t.path()
  t.equal(t.batch(file, "write " .. written).err, "")
  for _, path in ipairs { file, written } do
    local functions = t.ask(path, "functions").functions
    t.equal({ #functions, functions[1].gpu, functions[2].gpu }, { 2, "gfx90a", "gfx1100" })
  end
  t.contains(t.read(written), "define amdgpu_kernel void @f.1(i32 %n) #1 {")
end)

t.case("other kinds of file are named", function()
  for content, cause in pairs {
    ["\127ELF\2\1\1"] = "is an ELF object",
    ["\31\139\8"] = "is a gzip file that was cut short",
    ["abc\0def"] = "is a binary file",
    ['\t.amdgcn_target "amdgcn-amd-amdhsa--gfx900"\n'] = "is assembly",
    ["*** IR Dump After X ***\ndefine void @f() {\n"] = "no machine code in it",
    [dump("x86-isel", "$eax = MOV32ri 1")] = "holds no dump of an AMDGPU function",
  } do
    local result = t.mirdbg { "--batch", "-", input = content }
    t.equal(result.status, 2)
    t.contains(result.err, cause)
  end
end)

-- Under the sanitizers, this also holds that the names are freed with the file.
t.case("a log with thousands of different passes opens", function()
  local entries = {}
  for number = 1, 3000 do
    entries[number] = dump("pass-" .. number, "S_NOP " .. number)
  end
  local result = t.batch(t.write("many.log", table.concat(entries)), "-mcpu=gfx900", "goto llc:pass-2500", "list")
  t.equal(result.status, 0)
  t.contains(result.out, "S_NOP 2500")
end)

t.done()
