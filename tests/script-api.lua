-- Running Lua, querying and editing, and what scripts can define beside rules.

local t = require "harness"

local sample = t.root .. "/examples/peephole.mir"

-- What some commands print. None may fail.
local function output(...)
  local result = t.batch(sample, ...)
  t.equal(result.err, "")
  return (result.out:gsub("\n$", ""))
end

local function eval(code)
  return output("lua " .. code)
end

local function fails(code, message)
  local result = t.batch(sample, "lua " .. code)
  t.equal(result.status, 2)
  t.contains(result.err, message)
end

local function script(code)
  return "source " .. t.write("script.lua", code)
end

-- Feeds the line interface, which goes on after an error.
local function session(lines)
  local result = t.mirdbg { "--repl", sample, input = table.concat(lines, "\n") .. "\n" }
  return result.out .. result.err
end

t.case("lua shows expressions, runs statements and keeps globals", function()
  t.equal(eval "1 + 1, 'text', nil, { 1, a = { 'b' } }", '2\ttext\tnil\t{ 1, a = { "b" } }')
  t.equal(output("lua x = fn.size", "lua x"), "11")
  t.equal(eval "local a = {}; a.a = a; return a", "{ a = {...} }")
  t.contains(eval "_G", "cmd = {}")
  local values = t.ask(sample, "lua { n = 1, fn.entry, [3] = true }, {}").values
  t.equal(values, { { n = 1, ["1"] = "%bb.0", ["3"] = true }, {} })
end)

t.case("control codes do not reach the terminal", function()
  t.equal(eval [[print "\27[2J"]], "\\x1b[2J")
  t.equal(eval [[print "a\0b"]], "a\u{FFFD}b")
end)

t.case("handles are keys, and iterators see every object once", function()
  local code = [[
    local seen, operands, blocks, regs = {}, 0, 0, 0
    for mi in fn:instrs() do seen[mi] = true; for _ in mi:operands() do operands = operands + 1 end end
    for block in fn:blocks() do blocks = blocks + 1; for mi in block:instrs() do assert(seen[mi]) end end
    for _ in fn:regs() do regs = regs + 1 end
    return operands, blocks, regs, fn:at "%4"[1] == fn:reg "%4", fn:at "%4"[2] == fn:at "%4"[3]
  ]]
  t.equal(eval(code), "38\t3\t8\ttrue\tfalse")
end)

t.case("loops over one list nest, though its values repeat", function()
  local code = [[
    local list, sums = mirdbg.exec("pressure --virtual").after[2], {}
    for a in list do for b in list do sums[#sums + 1] = a + b; assert(#sums <= 9) end end
    return list, table.concat(sums)
  ]]
  t.equal(eval(code), "{ 1, 1, 0 }\t221221110")
end)

t.case("a command is a function, with or without arguments", function()
  t.equal(eval "mirdbg.cmd.erase '%7'; mirdbg.cmd.undo(); return fn.size", "11")
end)

t.case("a value whose tables share one another is shown at once", function()
  t.contains(eval "local a = {} for _ = 1, 60 do a = { a, a } end return a", "{...}")
  t.equal(t.ask(sample, "lua local a = { 1 } return { a, a }").values, { { { 1 }, { 1 } } })
end)

t.case("io.write reaches the interface as whole lines", function()
  t.contains(session { [[lua io.write("a", 1) io.write "b\nc\n\nd" io.write "e"]] }, "a1b\nc\n\nde\n")
end)

t.case("the CFG, dominators and loops", function()
  t.equal(eval "fn:block(1):predecessors(), fn:block(1):successors()", "{ %bb.0, %bb.1 }\t{ %bb.1, %bb.2 }")
  t.equal(eval "fn:block(2).idom, fn:block(2):dominates(fn.entry), fn:block(2).loop", "%bb.1\tfalse\tnil")
  t.equal(eval "fn:block(1).loop.depth, fn:loops()[1]:contains(fn.entry), fn:block(9)", "1\tfalse\tnil")
end)

t.case("liveness and pressure agree with the commands", function()
  t.equal(eval "fn:at '%7':live_after()", "{ $scc, %0, %1, %5, %6, %7 }")
  local code = [[
    local after, i = mirdbg.exec("pressure --virtual").after, 0
    for mi in fn:instrs() do
      local pressure = mi:pressure_after "virtual"
      i = i + 1
      assert(pressure.sgpr == after[i][1] and pressure.vgpr == after[i][2])
    end
    return i, fn:peak("virtual").sgpr, #fn:reg "$scc":defs(), #fn:reg "$scc":uses()
  ]]
  t.equal(eval(code), "11\t3\t2\t1")
end)

t.case("asking about legality gives the reason and changes nothing", function()
  t.contains(eval "fn:at '%4':accepts('src0', '%3')", "constant bus")
  t.equal(eval "fn:at '%4':accepts('src0', '%new:vgpr_32'), fn:reg '%new'", "true\tnil")
end)

t.case("mistakes get clear errors", function()
  fails("fn:at '%4'.opcod", "an instruction has no 'opcod'; did you mean 'opcode'?")
  fails("fn:at '%4'.opcode = 'COPY'", "'opcode' cannot be assigned")
  fails("fn.at('%4')", "a function expected")
  fails("fn:at '%4':is 'vlau'", "did you mean 'valu'")
  fails("fn:at '%4':set(1, 5)", "only a register can be a def")
  fails("fn:at '%4':set(2, '%99')", "there is no register %99")
  fails("fn:at '%4':insert_before { 'NOPE' }", "'NOPE' is no opcode")
  fails("fn:new_reg 'vgpr_33'", "there is no register class")
  fails("mirdbg.cmd.nope()", "there is no command 'nope'")
end)

t.case("an error shows its file, line and traceback", function()
  local result = t.batch(sample, script "local function inner()\n  error 'boom'\nend\ninner()\n")
  t.contains(result.err, "script.lua:2: boom\nstack traceback:")
  t.contains(result.err, "script.lua:4: in main chunk")
  t.contains(t.batch(sample, script "x = = 1").err, "script.lua:1: unexpected symbol")
  fails("local function f() return 1 + f() end f()", "stack overflow")
  fails("function f() mirdbg.exec 'lua f()' end f()", "lua:1:")
end)

t.case("one call is one undo", function()
  local edit = "lua fn:at '%7':erase(); mirdbg.exec 'run fold-copies'; fn.entry:append 'S_NOP 0\\nS_NOP 1'"
  local body = t.body_after(sample, edit)
  t.contains(body, "S_NOP 0\nS_NOP 1\nbb.1:")
  t.equal(t.body_after(sample, edit, "undo"), t.body_after(sample))
  t.equal(t.body_after(sample, edit, "undo", "redo"), body)
end)

t.case("a script can undo the commands that it ran, one at a time", function()
  t.equal(eval "mirdbg.exec 'erase %7'; mirdbg.exec 'erase %5'; mirdbg.exec 'undo'; return fn.size", "10")
end)

t.case("an error takes every edit back, and the debugger goes on", function()
  local out = session { "lua fn:at '%7':erase(); mirdbg.exec 'erase %5'; error 'boom'", "lua 'size ' .. fn.size" }
  t.contains(out, "boom")
  t.contains(out, "size 11")
  local half_done = "pcall(fn.entry.append, fn.entry, '%a:vgpr_32 = IMPLICIT_DEF\\n,')"
  t.equal(eval(half_done .. "; return fn.size, fn:reg '%a'"), "11\tnil")
end)

t.case("edits from parts, and to registers", function()
  local body, path = t.body_after(
    sample,
    script [[
      local fn = mirdbg.fn()
      local add, twin = fn:at "%5", fn:new_reg "sreg_32"
      local first, second = add[2], add[3]
      add:set(2, second)
      add:set("src1", first)
      fn.entry:append { "S_MOV_B32", twin, 9 }
      fn:reg "%1":replace_uses(twin)
      fn:at "%1":erase()
      fn:at "%7":replace "%t = S_MOV_B32 3\n%7 = S_MUL_I32 %3, %t"
      fn:at "%6":move_before(add)
    ]]
  )
  t.contains(body, "%8:sreg_32 = S_MOV_B32 9\nbb.1:")
  t.contains(body, "%2, %8, implicit $exec\n%6:sreg_32 = S_ADD_I32")
  t.contains(body, "V_ADD_U32_e64 %4, %0, 0")
  t.contains(body, "%t:sreg_32 = S_MOV_B32 3\n%7:sreg_32 = S_MUL_I32 %3, %t")
  t.llc_accepts(path)
end)

t.case("a walk survives the erasure of what is ahead of it", function()
  local code = "local n = 0; for mi in fn:block(1):instrs() do n = n + 1; mi.next:erase(); mi:erase() end return n"
  t.equal(eval(code), "4")
end)

t.case("a stale handle gives a clear error", function()
  fails("local x = fn:at '%4'; x:erase(); return x.opcode", "V_MUL_LO_U32_e64 of line 23 has been erased or undone")
  local make = "lua r = fn:new_reg 'vgpr_32'; x = fn.entry:append { 'IMPLICIT_DEF', r }; op = x[1]"
  t.contains(output(make, "undo", "lua x.valid, x, r, op"), "false\t<erased IMPLICIT_DEF>\t<stale register>\t<stale op")
  t.contains(t.batch(sample, make, "undo", "lua r.class").err, "this register has been undone")
  t.contains(t.batch(sample, make, "undo", "lua mi:set(2, op)").err, "has been undone")
  t.contains(output(make, "undo", "redo", "lua x"), "%8:vgpr_32 = IMPLICIT_DEF")
  fails(("local x = fn:at '%%4'; mirdbg.cmd.open %q; return x.line"):format(sample), "a file that is no longer open")
  fails(("for _ in fn:instrs() do mirdbg.cmd.open %q end"):format(sample), "a file that is no longer open")
end)

t.case("objects of two functions do not mix, and any function can be edited", function()
  local text = t.read(sample)
  local file = t.write("two.mir", text .. text:gsub("name: scale", "name: other"))
  t.contains(t.batch(file, "lua fn:at '%4':set(2, mirdbg.fn 'other':reg '%0')").err, "of other, not of scale")
  t.contains(t.batch(file, "lua mirdbg.fn 'other':at '.'").err, "the cursor is not in other")
  local erase = "lua for f in mirdbg.functions() do f:at '%7':erase() end"
  t.contains(t.batch(file, erase, "lua mirdbg.fn 'other':history()[1].pass, mirdbg.fn 'other'.size").out, "lua\t10")
end)

t.case("Ctrl-C stops a runaway script, even inside pcall and coroutines", function()
  local interrupt = "io.popen('kill -INT $PPID'):close()"
  for _, loop in ipairs {
    "%s; while true do end",
    "while true do pcall(function() %s; while true do end end) end",
    "coroutine.wrap(function() %s; while true do end end)()",
    "coroutine.resume(coroutine.create(function() %s; while true do end end)); while true do end",
  } do
    local result = t.batch(sample, "lua fn:at '%7':erase(); " .. loop:format(interrupt))
    t.contains(result.err, "interrupted")
  end
end)

t.case("the debugger goes on after a script has used up its memory", function()
  local input = 'lua local hoard = {}; while true do hoard[#hoard + 1] = ("x"):rep(1 << 20):rep(300) end\nlist\n'
  local result = t.mirdbg { "--repl", sample, input = input }
  t.contains(result.err, "not enough memory")
  t.contains(result.out, "S_ENDPGM")
end)

t.case("a script gets arguments and sets the exit status, with no file open", function()
  local path = t.write("args.lua", "print(#arg, arg[2], ...); pcall(os.exit, 7); print 'not reached'")
  local result = t.mirdbg { "--batch", "-l", path, "-e", "lua print 'nor this'", "--", "a", "b c" }
  t.equal(result, { status = 7, out = "2\tb c\ta\tb c\n", err = "" })
end)

t.case("init.lua is read, but not in batch or filter mode", function()
  t.spawn { "mkdir", "-p", t.path "mirdbg" }
  local path = t.write("mirdbg/init.lua", "print 'from init'")
  t.finally(function()
    os.remove(path)
  end)
  t.contains(session { "quit" }, "from init")
  t.equal(eval "1", "1")
  t.lacks(t.mirdbg({ "-run-pass=none", "-o", "-", sample }).out, "from init")
end)

t.case("nothing is loaded from the working folder", function()
  t.spawn { "mkdir", "-p", t.path "work/mirdbg", t.path "scripts" }
  for _, name in ipairs { "planted.lua", "init.lua", "mirdbg/rules.lua" } do
    t.write("work/" .. name, "print 'planted'")
  end
  t.write("scripts/beside.lua", "return 'beside'")
  local path = t.write("scripts/main.lua", "print(require 'beside', (pcall(require, 'planted')))")
  local result = t.mirdbg { cwd = t.path "work", "--batch", "-l", "mirdbg/rules.lua", "-l", path }
  t.equal(result.out, "beside\tfalse\n")
end)

t.case("loading a file again replaces what it defined, in its place, unless it fails", function()
  local code = [[
    local path, other = ...
    local function load(file, names, tail)
      local out <close> = io.open(file, "w")
      for name in names:gmatch "%S+" do
        out:write(("mirdbg.rule %q { match = '%%d = COPY %%x', replace = '' }\n"):format(name))
        out:write(("mirdbg.command('c-%s', print)\n"):format(name))
      end
      out:write(tail or ""):flush()
      pcall(mirdbg.cmd.source, file)
      print(mirdbg.defined "rule", (pcall(mirdbg.exec, "help c-b")))
    end
    load(path, "a b")
    load(other, "z")
    load(path, "c z", "error 'boom'")
    load(path, "c a")
  ]]
  local result = t.mirdbg { "--batch", "-l", t.write("reload.lua", code), "--", t.path "1.lua", t.path "2.lua" }
  t.equal_lines(
    result.out,
    '{ "a", "b" }\ttrue\n{ "a", "b", "z" }\ttrue\n{ "a", "b", "z" }\ttrue\n{ "c", "a", "z" }\tfalse'
  )
end)

t.case("a scripted pass is stepped, explained and undone", function()
  local pass = script [[
    mirdbg.pass "drop" { visit = function(mi)
      local opcode = mi.opcode
      mi:erase()
      if opcode ~= "PHI" then return false, "it is no PHI" end
      return "Dropped a PHI."
    end }
    mirdbg.pass("whole", function(fn) fn:at "%4":erase(); fn:at "%5":erase() end)
    mirdbg.pass "endless" { visit = function(mi) mi:replace "S_NOP 0" end }
  ]]
  t.contains(output(pass, "step drop", "lua fn.size"), "Dropped a PHI.")
  t.contains(output(pass, "run drop", "lua fn.size, #fn:history()"), "9\t2")
  t.contains(output(pass, "why %4"), "it is no PHI")
  t.contains(output(pass, "run whole", "lua fn.size, #fn:history()"), "9\t1")
  t.contains(t.batch(sample, pass, "run endless").err, "endless never ends")
  fails("mirdbg.pass('fold-copies', print)", "there is a built-in pass")
  t.equal(eval "mirdbg.pass('fold', print); mirdbg.pass('fol', print); return #mirdbg.defined 'pass'", "2")
end)

t.case("a scripted command has help, checked arguments and a JSON result", function()
  local command = script [[
    mirdbg.command "echo" {
      usage = "[--loud] [--times=N] WORD...",
      help = "Repeat words",
      run = function(args) return { words = { table.unpack(args) }, times = args.times, loud = args.loud } end,
    }
  ]]
  local result = t.ask(sample, command, "echo --loud --times=2 a 'b c'")
  t.equal({ result.words, result.times, result.loud, result["function"] }, { { "a", "b c" }, "2", true, "scale" })
  t.equal(output(command, [[lua mirdbg.cmd.echo { "it's", "--", times = "a b" }.words[1] ]]), "it's")
  t.contains(output(command, "help echo"), "Repeat words")
  t.contains(t.batch(sample, command, "echo --quiet a").err, "--quiet")
  fails("mirdbg.command('undo', print)", "there is a built-in command")
end)

t.case("a column shows in listings, and fails only once", function()
  t.contains(output("lua mirdbg.column('n', function(x) return '<' .. #x .. '>' end)", "list"), "<5>")
  local result = t.batch(sample, "lua mirdbg.column('n', function(x) x:erase() end)", "list")
  t.equal(select(2, result.err:gsub("a column may not edit", "")), 1)
end)

t.case("a hook may look but not change, and its error fails the command", function()
  local look = "lua mirdbg.on_step(function(s) print('step', s.number, mirdbg.exec('peak')['function']) end)"
  t.contains(output(look, "step fold-copies"), "step\t1\tscale")
  local change = "lua mirdbg.on_step('h', function() mirdbg.exec 'undo' end)"
  t.contains(t.batch(sample, change, "step fold-copies").err, "a hook may not run 'undo'")
  t.contains(output(change, "lua mirdbg.forget('on_step', 'h')", "step fold-copies", "lua #fn:history()"), "\n1")
end)

t.case("a condition can read the instruction that a step erases", function()
  local file = t.mir { "%0:sreg_32 = S_MOV_B32 1\n%1:sreg_32 = S_MOV_B32 2\nS_ENDPGM 0" }
  local pass = "lua mirdbg.pass 'drop' { visit = function(x) x:erase() end }"
  local condition = "break if mi.opcode == 'S_MOV_B32' and mi[2].imm == 2"
  t.equal(t.ask(file, pass, condition, "run drop", "lua fn.size").values, { 2 })
end)

t.case("a finalizer cannot pull the file away, and may run after it has gone", function()
  local code = [[
    local x, mi = nil, fn:at "%4"
    setmetatable({}, { __gc = function() x = select(2, pcall(mirdbg.exec, "undo")) end })
    last = setmetatable({}, { __gc = function() print(mi, mirdbg.fn(), pcall(mirdbg.rule, "r", {})) end })
    collectgarbage()
    return x
  ]]
  local out = eval(code)
  t.contains(out, "a finalizer may not run 'undo'")
  t.contains(out, "<instruction of a closed function>\tnil\tfalse")
end)

t.done()
