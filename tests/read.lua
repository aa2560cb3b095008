-- Reading .mir: its syntax, the GPU, files as people save them, and what is wrong with bad ones.

local t = require "harness"

local syntax = t.root .. "/tests/data/syntax.mir"

local function filter(path, ...)
  return t.mirdbg { "-run-pass=none", path, ... }
end

local function bodies(text)
  local found = {}
  for body in text:gmatch "\nbody: +|\n(.-)\n%.%.%." do
    found[#found + 1] = t.tidy(body):gsub(" ; a comment", "")
  end
  return found
end

t.case("a file comes back byte for byte", function()
  for _, path in ipairs { syntax, t.root .. "/examples/blur.mir" } do
    t.equal(filter(path), { status = 0, out = t.read(path), err = "" })
  end
end)

t.case("--reprint spells every construct as llc does", function()
  for _, path in ipairs { syntax, t.root .. "/examples/blur.mir" } do
    t.equal(bodies(filter(path, "--reprint").out), bodies(t.read(path)))
  end
  t.llc_accepts(syntax)
end)

t.case("--reprint tidies what people write", function()
  local file = t.mir {
    [[%0:vgpr_32 = V_MOV_B32_e32 /* one */ 0x10,implicit $exec
      %1 : vreg_64 = REG_SEQUENCE %0:vgpr_32, 3, %0, %subreg.sub1
      %2:sreg_64 = S_MOV_B64 18446744073709551615
      %3:vgpr_32 = V_MAC_F32_e32 %0, %0, %0(tied-def 0), implicit $mode, implicit $exec
      S_DELAY_ALU .id0_VALU_DEP_1
      S_ENDPGM implicit _, 0]],
  }
  t.equal_lines(
    t.body(filter(file, "--reprint").out),
    [[%0:vgpr_32 = V_MOV_B32_e32 16, implicit $exec
      %1:vreg_64 = REG_SEQUENCE %0, %subreg.sub0, %0, %subreg.sub1
      %2:sreg_64 = S_MOV_B64 -1
      %3:vgpr_32 = V_MAC_F32_e32 %0, %0, %0, implicit $mode, implicit $exec
      S_DELAY_ALU .id0_VALU_DEP_1
      S_ENDPGM 0, implicit $noreg]]
  )
end)

t.case("the usual operands read the same with anything after them", function()
  local file = t.mir { "S_NOP 0x10, 0 , 01, implicit $exec_lo, implicit $mode , implicit $exec ; end" }
  t.equal(
    t.body(t.mirdbg({ "-run-pass=none", "--reprint", file }).out),
    "S_NOP 16, 0, 1, implicit $exec_lo, implicit $mode, implicit $exec"
  )
end)

t.case("--reprint keeps each type that llc needs to read the line", function()
  local file = t.mir { "%0:_(s32) = G_IMPLICIT_DEF\n%1:_(s32), %2:_(s32) = G_SDIVREM %0, %0" }
  t.llc_accepts(t.write(nil, filter(file, "--reprint").out))
end)

t.case("a run that LLVM names only by its halves is a subregister", function()
  local halves = {}
  for dword = 17, 28 do
    halves[#halves + 1] = ("sub%d_lo16_sub%d_hi16"):format(dword, dword)
  end
  local body = ("undef %%0.%s:vreg_1024 = IMPLICIT_DEF\nS_ENDPGM 0, implicit %%0"):format(table.concat(halves, "_"))
  t.equal(t.body(filter(t.mir { body }, "--reprint").out), body)
  t.equal(t.ask(t.mir { body }, "pressure --virtual").after[1], { 0, 12, 0 })
end)

t.case("functions with no name open, on the GPU of the others", function()
  local unnamed = "---\nname: ''\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n"
  local functions = t.ask(t.write(nil, t.read(syntax):gsub("# RUN[^\n]*", "") .. unnamed:rep(2)), "functions").functions
  t.equal({ functions[4]["function"], functions[5]["function"], functions[5].gpu }, { "", "unnamed.4", "gfx90a" })
end)

t.case("functions that share attributes share a GPU, unless one names its own", function()
  local ir = [[
--- |
  define void @a() #0 { ret void }
  define void @b() #1 { ret void }
  define void @c() "target-cpu"="gfx1100" #0 { ret void }
  define void @d() #0 { ret void }
  attributes #0 = { "target-cpu"="gfx900" }
  attributes #1 = { "target-cpu"="gfx1030" }
]]
  local file, gpus = t.write(nil, ir .. ("abcd"):gsub(".", "---\nname: %0\n...\n")), {}
  for index, fn in ipairs(t.ask(file, "functions").functions) do
    gpus[index] = fn.gpu
  end
  t.equal(gpus, { "gfx900", "gfx1030", "gfx1100", "gfx900" })
end)

t.case("a function that the IR module lacks gets a warning", function()
  local blur = t.read(t.root .. "/examples/blur.mir")
  t.equal(t.batch(t.write(nil, blur)).err, "")
  t.contains(t.batch(t.write(nil, (blur:gsub("define ", "define\u{a0}")))).err, "does not define 'blur'")
end)

t.case("flags in block style mark a whole-wave register", function()
  local header = "registers:\n- id: 0\n  class: vgpr_32\n  flags:\n  - WWM_REG\n- { id: 1, class: vgpr_32 }"
  local file = t.mir { header = header, "%0 = IMPLICIT_DEF\n%1 = WWM_COPY %0\nS_ENDPGM 0, implicit %1" }
  t.contains(t.batch(file, "why %1").out, "WWM_REG")
end)

t.case("an opcode and a class from a fork are kept, tracked and left alone", function()
  local body = "%0:sreg_32 = S_MOV_B32 1\n%1:vreg_fork_96 = V_FORKED_B96 %0\nS_ENDPGM 0, implicit %1"
  local file = t.mir { body }
  t.equal(t.body_after(file, "run fold-copies"), body)
  t.equal(t.ask(file, "pressure --virtual").after, { { 1, 0, 0 }, { 0, 3, 0 }, { 0, 0, 0 } })
  t.contains(t.batch(file, "why %1").out, "has no opcode V_FORKED_B96")
end)

t.case("a mask of over a megabyte is read, and ends the registers that it lacks", function()
  local mask = "CustomRegMask(" .. ("$vgpr2_vgpr3_vgpr4,"):rep(70000) .. "$vgpr1)"
  local call = "$sgpr30_sgpr31 = SI_CALL undef $sgpr4_sgpr5, 0, " .. mask
  local file = t.mir { "liveins: $vgpr0, $vgpr1\n" .. call .. "\nS_ENDPGM 0, implicit $vgpr0, implicit $vgpr1" }
  t.contains(filter(file, "--reprint").out, mask)
  local live = t.batch(file, "live bb.0:0").out
  t.contains(live, "$vgpr1")
  t.lacks(live, "$vgpr0")
end)

t.case("the GPU comes from target-cpu, then -mcpu, then the RUN line", function()
  local function gpu(...)
    local answer = t.ask(...)
    return ("%s %d %s"):format(answer.gpu, answer.wave_size, answer.gpu_origin)
  end
  local file = t.mir { cpu = "gfx1030", attr = "+wavefrontsize64", "S_ENDPGM 0" }
  t.equal(gpu(file, "function"), "gfx1030 64 RUN line")
  t.equal(gpu(file, "-mcpu=gfx1100", "function"), "gfx1100 32 -mcpu")
  t.equal(gpu(t.write(nil, "name: f\nbody: |\n  bb.0:\n"), "function"), "generic 64 default")
  t.equal(gpu(file, "-mcpu=gfx1100", "-mattr=+wavefrontsize64", "-mattr=+xnack", "function"), "gfx1100 64 -mcpu")
  t.equal(gpu(file, "-mcpu=gfx940", "function"), "gfx942 64 -mcpu")
  t.equal(gpu(syntax, "-mcpu=gfx900", "function"), "gfx90a 64 target-cpu")
  t.contains(t.batch(syntax, "-mcpu=gfx900").err, "says gfx90a and -mcpu says gfx900")
  t.contains(t.batch(syntax, "-mcpu=gfx90z").err, "no GPU 'gfx90z'; did you mean")
end)

local folded = "%1:vgpr_32 = V_ADD_U32_e64 $vgpr0, 7, 0, implicit $exec\nS_ENDPGM 0, implicit %1"
local foldable = "%0:sreg_32 = S_MOV_B32 7\n" .. folded:gsub("7", "%%0")

for name, save in pairs {
  CRLF = function(text)
    return text:gsub("\n", "\r\n")
  end,
  ["a byte-order mark"] = function(text)
    return "\u{feff}" .. text
  end,
  ["no final newline"] = function(text)
    return text:sub(1, -2)
  end,
  ["trailing blanks"] = function(text)
    return text:gsub("\n", " \t\n")
  end,
  ["non-ASCII text"] = function(text)
    return text:gsub("name: f", "name: größe # caf\xe9"):gsub("bb.0:", "bb.0: ; 日本語")
  end,
} do
  t.case(("a file with %s reads like a clean one, and keeps its habits"):format(name), function()
    local file = t.mir { foldable }
    local clean = t.mirdbg({ "-run-pass=fold-copies", file }).out
    t.equal(t.body(clean), folded)
    local saved = t.write(nil, (save(t.read(file))))
    t.equal(filter(saved).out, t.read(saved))
    local result = t.mirdbg { "-run-pass=fold-copies", saved }
    t.equal(result.err, "")
    t.equal(result.out:gsub(" \t", ""), (save(clean):gsub(" \t", "")))
  end)
end

t.case("a bare body opens, and is written as a file that llc reads", function()
  for _, opening in ipairs { "", "bb.0:\n", "; from a report\n\n   bb.0 :\n" } do
    local file = t.write(nil, opening .. "liveins: $vgpr0\n" .. foldable)
    local _, path = t.body_after(file, "-mcpu=gfx900", "run fold-copies")
    t.contains(t.tidy(t.read(path)), folded)
    t.llc_accepts(t.write(nil, "# RUN: llc -mcpu=gfx900\n" .. t.read(path)))
  end
end)

t.case("an error gives file, line, column, cause and a caret", function()
  local file = t.mir { "%0:vgpr_32 = V_MOV_B32_e32 $vgrp0, implicit $exec" }
  local result = t.batch(file, "list")
  t.equal(result.status, 2)
  t.equal(
    result.err,
    file .. ":7:32: error: AMDGPU has no register '$vgrp0'\n"
      .. "    %0:vgpr_32 = V_MOV_B32_e32 $vgrp0, implicit $exec\n"
      .. "                               ^~~~~~\n"
  )
end)

t.case("each kind of bad line has its own cause", function()
  for line, cause in pairs {
    ["%0:vgpr_32 COPY $vgpr0"] = ":7:16: error: expected '=' after",
    ["S_NOP 0 0"] = ":7:13: error: expected ',' before the next operand",
    ["S_NOP zero"] = "expected an operand, but found 'zero'",
    ["S_BRANCH %bb.4"] = ":7:14: error: there is no block %bb.4",
    ["%0.sub99:vreg_64 = IMPLICIT_DEF"] = "unknown subregister 'sub99'",
    ["%0:vgpr_32 = COPY %0:sreg_32"] = "%0 is already of class vgpr_32",
    ["S_NOP 99999999999999999999"] = "does not fit 64 bits",
    ["$vgpr0_vgpr2 = IMPLICIT_DEF"] = "no register '$vgpr0_vgpr2'",
    ["S_NOP 0 :: (load (s32)"] = ":7:16: error: this '(' is never closed",
    ['INLINEASM &"nop'] = 'this has no closing "',
    ["BUNDLE {\nS_NOP 0"] = "this bundle is never closed",
    ["S_NOP 0\nbb.0:"] = "bb.0 is already defined, on line 6",
    ["S_NOP 0\nliveins: $vgpr0"] = "must come before the block's instructions",
    ["S_NOP 0, implicit $vgpr0(tied-def 7)"] = "tied to operand 7, which is no def",
    ["%4000000000:vgpr_32 = IMPLICIT_DEF"] = "past the limit of 100000000",
    ["S_NOP 0" .. (", 0"):rep(10000)] = "past the limit of 10000 operands",
  } do
    local result = t.batch(t.mir { line })
    t.equal(result.status, 2)
    t.contains(result.err, cause)
  end
end)

t.case("one bad function does not hide the others, and its text is kept", function()
  local text = t.read(t.mir { name = "bad", "S_NOP (" } ) .. t.read(t.mir { name = "good", foldable })
  local result = t.mirdbg { "-run-pass=fold-copies", t.write(nil, text) }
  t.equal(result.status, 2)
  t.contains(result.err, ":7:11: error: expected an operand")
  t.contains(result.out, "S_NOP (")
  t.contains(t.tidy(result.out), folded)
end)

t.case("two functions with no line between them are an error, not one function", function()
  local one = "name: f\nregisters:\n  - { id: 0, class: vgpr_32 }\nbody: |\n  %0 = IMPLICIT_DEF\n"
  for key, second in pairs { name = one, registers = one:match "registers.*", body = one:match "body.*" } do
    local result = t.batch(t.write(nil, "---\n" .. one .. second))
    t.equal(result.status, 2)
    t.contains(result.err, (":7:1: error: this function already has '%s:'"):format(key))
  end
end)

t.case("the wrong kind of file gets its cause", function()
  local blur = t.read(t.root .. "/examples/blur.mir")
  for path, cause in pairs {
    [t.write(nil, "# RUN: llc -mtriple=x86_64 %s\n---\nname: f\n...\n")] = "is for the target x86_64",
    [t.write(nil, (blur:gsub("amdgcn%-amd%-amdhsa", "aarch64")))] = "is for the target aarch64",
    [t.write(nil, "\127ELF\2\1\1\0\0\0\0")] = "is an ELF object",
    [t.write(nil, "# old\rname: f\r")] = "end in CR alone",
    [t.write(nil, "")] = "holds no machine function",
    [t.write(nil, blur:sub(1, #blur - 3000))] = "may have been cut off",
    [t.write(nil, blur:sub(1, 2000))] = "may have been cut off",
    [t.root .. "/tests"] = "Is a directory",
    [t.path "absent.mir"] = "No such file",
  } do
    local result = t.batch(path, "list")
    t.equal(result.status, 2)
    t.contains(result.err, cause)
  end
end)

t.case("input past a limit is refused within a cap on memory", function()
  local caps = t.is_sanitized() and "" or "ulimit -v 200000; "
  local function huge(name, start)
    local path = t.write(name, start .. ("#\n"):rep(100000))
    t.equal(t.spawn({ "truncate", "-s", "3G", path }).status, 0)
    return path
  end
  for path, cause in pairs {
    [huge("huge.mir", t.read(syntax))] = "larger than the limit of 2000 MB",
    [huge("huge.ll", "define void @f() {\n")] = "larger than the limit of 2000 MB",
    [t.mir { "%4000000000:vgpr_32 = IMPLICIT_DEF" }] = "past the limit of 100000000",
    [t.mir { "S_BRANCH %bb.4000000000" }] = "past the limit of 100000000",
    [t.mir { header = "registers:\n  - { id: 4000000000, class: vgpr_32 }", "S_NOP 0" }] = "past the limit of",
    [t.mir { "S_NOP 0 :: " .. ("("):rep(1000000) }] = "this '(' is never closed",
  } do
    local result = t.spawn { "sh", "-c", caps .. 'exec "$0" --batch "$1"', t.binary, path }
    t.equal(result.status, 2)
    t.contains(result.err, cause)
  end
end)

t.case("faults in many functions each get their own line number", function()
  local file = t.write(nil, ("---\nname: bad\nbody: |\n  S_NOP (\n...\n"):rep(3) .. t.read(t.mir { "S_NOP 0" }))
  local lines = {}
  for line in t.batch(file).err:gmatch ":(%d+):9: error" do
    lines[#lines + 1] = tonumber(line)
  end
  t.equal(lines, { 4, 9, 14 })
end)

t.case("a large register number costs no more memory than a small one", function()
  t.needs "/usr/bin/time"
  local function kilobytes(number)
    local file = t.mir { ("%%%d:vgpr_32 = IMPLICIT_DEF\nS_ENDPGM 0, implicit %%%d"):format(number, number) }
    return tonumber(t.spawn({ "/usr/bin/time", "-f", "%M", t.binary, "--batch", "-e", "peak", file }).err)
  end
  assert(kilobytes(99999999) < kilobytes(1) + 2000)
end)

t.case("YAML nested past the limit is passed over", function()
  local header = "machineFunctionInfo:\n  x: " .. ("["):rep(100000) .. "\n"
  t.equal(t.ask(t.mir { header = header, "S_ENDPGM 0" }, "pressure").after, { { 0, 0, 0 } })
end)

t.case("control codes in a file never reach the terminal", function()
  local file = t.mir { name = '"a\\e[2J"', 'INLINEASM &"\27]0;title\7\u{9b}", 0' }
  local result = t.batch(file, "list", "functions", "why", "edit . \27[2J", "write -")
  t.contains(result.out, "\\x1b]0;title\\x07\\x9b")
  assert(not (result.out .. result.err):find "[\27\7]")
  assert(not t.batch(file, "--json", "list").out:find "[\27\7\128-\255]")
end)

t.case("nor do they from a filter, which keeps them for a pipe", function()
  t.needs "script"
  local file = t.mir { "S_NOP 0 ; \27[2J" }
  t.contains(t.mirdbg({ "-run-pass=none", file }).out, "; \27[2J")
  local command = ("%s -run-pass=none %s"):format(t.quote(t.binary), t.quote(file))
  local on_terminal = t.spawn { "script", "-qec", command, "/dev/null" }
  t.contains(on_terminal.out, "; \\x1b[2J")
end)

t.case("a NUL byte far into the debug metadata hangs nothing", function()
  local file = t.write("nul.mir", table.concat({ "--- |", "  ; " .. ("x"):rep(70000),
    "  define void @f() !dbg !3 { ret void }", '  !3 = distinct !DISubprogram(name: "f")',
    "  !5 = !DILocation(line: 2,\0 scope: !3)", "...", "---", "name: f", "body: |", "  bb.0:",
    "    %0:sreg_32 = S_MOV_B32 0, debug-location !5", "    S_ENDPGM 0, implicit %0", "...\n" }, "\n"))
  t.contains(t.mirdbg({ "-mcpu=gfx900", "--batch", file, "-e", "list --source", seconds = 60 }).out, "S_MOV_B32")
end)

t.done()
