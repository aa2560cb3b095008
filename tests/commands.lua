-- Stepping, breakpoints, the history, hand edits, and how commands are read.

local t = require "harness"

local three_folds = t.mir {
  [[liveins: $vgpr0
    %0:vgpr_32 = COPY $vgpr0
    %1:sreg_32 = S_MOV_B32 7
    %2:vgpr_32 = V_ADD_U32_e64 %0, %1, 0, implicit $exec
    %3:vgpr_32 = V_XOR_B32_e64 %2, %1, implicit $exec
    %4:sreg_32 = S_MOV_B32 9
    %5:vgpr_32 = V_SUB_U32_e64 %3, %4, 0, implicit $exec
    S_ENDPGM 0, implicit %5]],
}

local function state(...)
  return t.ask(three_folds, ...).state
end

t.case("a step gives its reason and its changes", function()
  local step = t.ask(three_folds, "step fold-copies").taken[1]
  t.equal(step.pass, "fold-copies")
  t.contains(step.reason, "inline constant")
  t.equal(step.changes, {
    {
      line = 10,
      block = 0,
      mark = "~",
      before = "%2:vgpr_32 = V_ADD_U32_e64 %0, %1, 0, implicit $exec",
      text = "%2:vgpr_32 = V_ADD_U32_e64 %0, 7, 0, implicit $exec",
    },
  })
end)

t.case("running a pass is stepping it to the end", function()
  t.equal(t.ask(three_folds, "run fold-copies").steps, 3)
  t.equal(t.body_after(three_folds, "step", "step", "step"), (t.body_after(three_folds, "run fold-copies")))
  t.equal(t.ask(three_folds, "step", "step", "step", "step").done, true)
  t.equal(t.ask(three_folds, "step", "continue").steps, 2)
end)

t.case("next takes all the steps from one instruction", function()
  t.equal(t.ask(three_folds, "next fold-copies").steps, 2)
end)

t.case("step --at rewrites one place, or says what stops it", function()
  local body = t.body_after(three_folds, "step fold-copies --at=%4")
  t.contains(body, "%3, 9, 0")
  t.contains(body, "%0, %1, 0")
  t.contains(t.batch(three_folds, "step fold-copies --at=%0").err, "nothing to do on line 8: ")
end)

t.case("undo takes back a command, and --step one step of it", function()
  t.equal(state("run fold-copies", "undo"), 0)
  t.equal(state("run fold-copies", "undo --step"), 2)
  t.equal(state("step", "continue", "undo"), 1)
  t.equal(state("step", "continue", "undo --all", "redo"), 1)
  t.equal(state("step", "continue", "undo --all", "redo --all"), 3)
  t.contains(t.batch(three_folds, "undo").err, "nothing to undo")
end)

t.case("stepping after an undo makes no second copy of the step", function()
  t.equal(#t.ask(three_folds, "step", "step", "undo", "step", "step", "history").states, 4)
end)

t.case("a change after an undo starts a branch, and both stay in reach", function()
  local history = t.ask(three_folds, "step", "undo", "erase %5", "history")
  t.equal({ history.states[2].parent, history.states[3].parent }, { 0, 0 })
  t.equal(t.body_after(three_folds, "step", "undo", "erase %5", "goto 1"), (t.body_after(three_folds, "step")))
  t.equal(state("run fold-copies", "erase %5", "goto fold-copies^"), 2)
end)

t.case("a breakpoint stops before the step, which can be taken or skipped", function()
  for _, condition in ipairs { "V_SUB_U32_e64", "%5", "if mi.opcode == 'V_SUB_U32_e64'" } do
    local stop = t.ask(three_folds, "break " .. condition, "run fold-copies")
    t.equal({ stop.breakpoint, stop.steps, stop.next.changes[1].line }, { 1, 2, 13 })
  end
  t.contains(t.body_after(three_folds, "break %5", "run fold-copies", "continue"), "%3, 9, 0")
  t.contains(t.body_after(three_folds, "break %5", "run fold-copies", "skip", "continue"), "%3, %4, 0")
  t.equal(t.ask(three_folds, "break %5", "break --delete=1", "run fold-copies").steps, 3)
end)

t.case("a breakpoint on a pass stops a run between its passes", function()
  local run = "run expand-copies,fold-copies,lower-pred-copy"
  local _, answers = t.ask(three_folds, "break fold-copies", run, "continue")
  t.equal({ answers[2].breakpoint, answers[2].steps }, { 1, 0 })
  t.equal(answers[3].passes[2].pass, "lower-pred-copy")
  t.equal(answers[3].steps, 3)
end)

t.case("why says what a pass would do, and changes nothing", function()
  local _, answers = t.ask(three_folds, "why --pass=fold-copies %2", "step fold-copies")
  t.equal(answers[1].passes[1].would, answers[2].taken[1].reason)
  t.equal(t.read(select(2, t.body_after(three_folds, "why %1", "why %4"))), t.read(three_folds))
  t.contains(t.ask(three_folds, "why %1").live.text, "line 10")
end)

t.case("an edit adds implicit operands, and a new line gets a number of its own", function()
  local change = t.ask(three_folds, "insert --after 9 %9:sreg_32 = S_NOT_B32 %1").changes[1]
  t.equal({ change.line, change.text }, { 15, "%9:sreg_32 = S_NOT_B32 %1, implicit-def $scc" })
  t.equal(t.ask(three_folds, "insert 9 S_NOP 0", "undo", "insert 9 S_NOP 1", "cursor 15").text, "S_NOP 1")
end)

t.case("an edit that breaks the function is made, and the fault is shown", function()
  local faults = t.ask(three_folds, "edit %2 %2:vgpr_32 = V_ADD_U32_e64 %0, 1000, 0").faults
  t.equal({ #faults, faults[1].line }, { 1, 10 })
end)

t.case("a fault is traced to its step, though a hundred steps before it have added blocks", function()
  local load = "%%s%d:sgpr_128 = COPY %s\n"
    .. "%%v%d:vgpr_32 = BUFFER_LOAD_DWORD_OFFEN %%0, %%s%d, 0, 0, 0, 0, implicit $exec"
  local lines = { "%0:vgpr_32 = IMPLICIT_DEF", "%1:vreg_128 = IMPLICIT_DEF" }
  for i = 1, 130 do
    lines[#lines + 1] = load:format(i, i == 11 and "%late" or "%1", i, i)
  end
  lines[#lines + 1] = "bb.1:\n%late:vreg_128 = IMPLICIT_DEF"
  -- The last load gets its waterfall loop first.
  local fault = t.ask(t.mir { cpu = "gfx900", table.concat(lines, "\n") }, "run saddr-to-vaddr").faults[1]
  t.equal({ fault.state, fault.kind }, { 120, "not-dominated" })
end)

t.case("a command that fails leaves nothing behind", function()
  for line, cause in pairs {
    ["edit %1 %1:vgpr_32 = S_MOV_B32 ("] = "<command>:1:24: error: expected an operand",
    ["edit %1 %1:sgpr_32 = S_MOV_B23 1"] = "unknown opcode 'S_MOV_B23'; did you mean 'S_MOV_B32'?",
    ["insert %1 %8 = S_MOV_B32 1"] = "%8 is new, so give it a class",
    ["erase bb.0:7"] = "bb.0 ends at bb.0:6",
    ["insert bb.4 S_NOP 0"] = "f has no block bb.4",
    ["uses $vgpr0.sub3"] = "$vgpr0 has no part sub3",
    ["erase 3"] = "no instruction on line 3",
    ["erase %77"] = "f has no register %77",
    ["run fold-copies,spilt"] = "no pass 'spilt'; did you mean 'split'?",
    ["lua mirdbg.exec 'run fold-copies' error 'late'"] = "late",
    ["set fold.physreg-dest=often"] = "is 'never' or 'cross-class', not 'often'",
    ["setp"] = "no command 'setp'; did you mean",
    ["re"] = "'re' could be any of",
    ["undo --every"] = "there is no option --every; usage: undo",
    ["run a\fb"] = "no pass 'a'",
    ["goto"] = "STATE is missing",
    ["goto 1 2"] = "'2' is not expected",
    ["open 'unclosed"] = "never closed",
  } do
    local result = t.batch(three_folds, line, "write -", "history")
    t.equal(result.status, 2)
    t.contains(result.err, cause)
    t.equal(result.out, t.read(three_folds) .. ">    0  as read\n")
  end
end)

t.case("all gives a line for each function, and each has its own history", function()
  local file = t.write(nil, t.read(three_folds) .. t.read(t.mir { name = "g", "S_ENDPGM 0" }))
  local _, answers = t.ask(file, "all run fold-copies")
  t.equal({ answers[1]["function"], answers[1].steps, answers[2]["function"], answers[2].steps }, { "f", 3, "g", 0 })
  t.equal(t.ask(file, "--function=g", "erase", "function f").state, 0)
  t.equal(t.batch(file, "all lua fn.name").out, "== f\nf\n== g\ng\n")
  t.contains(t.batch(file, "all erase %5", "history").out, ">    0  as read")
end)

t.case("the history is saved as a script that replays it", function()
  local script = t.path "replay"
  local commands = {
    "--like=llvm22",
    "step",
    "cursor %4",
    "edit . %4:sreg_32 = S_MOV_B32 11",
    "lua x = [[\n]]",
    "run fold-copies",
    "undo --step",
  }
  local expected = t.body_after(three_folds, table.unpack(commands))
  commands[#commands + 1] = "history --script=" .. script
  t.ask(three_folds, table.unpack(commands))
  t.contains(t.read(script), "set like llvm22\n")
  t.equal(t.body(t.mirdbg({ "--batch", "-x", script, "-e", "write -" }).out), expected)
end)

t.case("a replay sets up the function and the cursor that each command took for granted", function()
  local file = t.write(nil, t.read(three_folds) .. t.read(t.mir { name = "g", "S_NOP 1\nS_NOP 2\nS_ENDPGM 0" }))
  for _, commands in ipairs {
    { "function g", "cursor bb.0:1", "all erase" },
    { "function g", "function f", "cursor %4", "lua mi:erase()" },
    { "lua mirdbg.exec 'insert %1 S_NOP 5' mirdbg.exec 'edit . S_NOP 6'" },
    { "lua mirdbg.exec 'function g'", "function f", "erase bb.0:1" },
  } do
    local script, done, replayed = t.path(), t.path(), t.path()
    table.move({ "write " .. done, "history --script=" .. script }, 1, 2, #commands + 1, commands)
    t.ask(file, table.unpack(commands))
    t.equal(t.mirdbg({ "--batch", "-x", script, "-e", "write " .. replayed }).err, "")
    t.equal(t.read(replayed), t.read(done))
  end
end)

t.case("a script stops at its first error, and says where", function()
  local script = t.write("steps", "# two steps\r\nstep\r\n\r\nbogus\r\nstep\r\n")
  local result = t.mirdbg { "--batch", three_folds, "-x", script, "-e", "history" }
  t.contains(result.err, script .. ":4:1: error: there is no command 'bogus'")
  t.contains(result.out, ">    1  fold-copies")
  local endless = t.write("again", "source " .. t.path "again")
  t.contains(t.batch(three_folds, "source " .. endless).err, "nested past the limit")
end)

t.case("--like=llvm22 sets the switches, and --set overrides it", function()
  local values = {}
  for _, switch in ipairs(t.ask(three_folds, "--set=expand.dead-parts=skip", "--like=llvm22", "set").switches) do
    values[switch.name] = switch.value
  end
  t.equal(values, {
    ["saddr.scratch"] = "convert",
    ["fold.physreg-dest"] = "cross-class",
    ["fold.constant-physregs"] = "on",
    ["fold.failed-commute"] = "keep",
    ["split.vector-copy"] = "wwm-copy",
    ["lower.whole-wave"] = "on",
    ["expand.dead-parts"] = "skip",
  })
end)

t.case("options are spelled as llc spells them", function()
  local expected = t.mirdbg({ "-run-pass=fold-copies", three_folds }).out
  t.contains(expected, "%3, 9, 0")
  local result = t.mirdbg {
    input = t.read(three_folds),
    "-mtriple", "amdgcn", "--mcpu=gfx900", "-verify-machineinstrs", "-run-pass", "fold-copies", "-o", "-", "-",
  }
  t.equal(result, { status = 0, out = expected, err = "" })
  t.equal(t.mirdbg({ "--bogus" }).status, 2)
  t.contains(t.mirdbg({ "--batch", "a.mir", "b.mir" }).err, "give one file")
end)

t.case("--help fits a screen, and --version names the table's LLVM", function()
  local help = t.mirdbg({ "--help" }).out
  t.contains(help, "--run-pass")
  assert(select(2, help:gsub("\n", "")) <= 24 and not help:find(("[^\n]"):rep(81)), help)
  t.contains(t.mirdbg({ "--version" }).out, "LLVM 22.")
end)

t.case("goto source shows the IR as generic MIR, which cannot be changed", function()
  t.needs "llc-22"
  local ir = t.root .. "/examples/clamp.ll"
  t.contains(t.batch(ir, "goto source", "list").out, "G_STORE")
  t.contains(t.batch(ir, "goto source", "write -").out, "G_STORE")
  for _, edit in ipairs { "erase", "run fold-copies", "lua mi:erase()" } do
    t.contains(t.batch(ir, "goto source", edit).err, "the source cannot be changed")
  end
  t.equal(t.ask(ir, "goto source", "redo").state, 0)
  t.lacks(t.batch(ir, "goto source", "goto 2", "list").out, "G_STORE")
  t.equal(t.batch(three_folds, "goto source").status, 2)
end)

t.done()
