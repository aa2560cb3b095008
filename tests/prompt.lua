-- The prompt, on the screen and in the line interface.

local t = require "harness"
local terminal = require "terminal"

local folds = t.root .. "/examples/no-fold-to-physregs.mir"

local interfaces = {
  { name = "screen", flag = "--like=reviews", opener = ":", ready = "? keys" },
  { name = "repl", flag = "--repl", opener = "", ready = "(mirdbg)" },
}

for _, interface in ipairs(interfaces) do
  local function start(env)
    env = env or {}
    env.XDG_STATE_HOME = env.XDG_STATE_HOME or t.path()
    local screen = terminal.start { interface.flag, folds, env = env, cols = 120 }
    screen:wait_for(interface.ready)
    function screen.enter(text)
      screen:type(interface.opener .. text)
    end
    function screen.finish()
      screen.enter "quit --force\r"
      screen:wait_for "modes restored, status 0"
    end
    return screen
  end

  t.case(interface.name .. ": Tab completes each kind of word", function()
    local screen = start()
    t.write("some file.mir", "")
    screen.enter ""
    for _, case in ipairs {
      { "pressu", "pressure" },
      { "run split,fold-c", "run split,fold-copies" },
      { "all step lower", "all step lower-pred-copy" },
      { "set fold.ph\tcr", "set fold.physreg-dest cross-class" },
      { "uses $m", "uses $m0" },
      { "list b", "list bb.0" },
      { "list --ba\tsg", "list --bank=sgpr" },
      { "function sc", "function scale_and_return" },
      { "insert 22 S_SETPRIO_INC", "insert 22 S_SETPRIO_INC_WG" },
      { "open " .. t.path "some", 'some file.mir"' },
    } do
      screen:type("\21" .. case[1] .. "\t")
      screen:wait_for(case[2])
    end
    screen:type "\21uses %\t\t"
    screen:wait_match "%%0 +%%1 +%%2 +%%3"
    screen:type "\21\r"
    screen.finish()
  end)

  t.case(interface.name .. ": prefixes, repeating a step, and did you mean", function()
    local screen = start()
    screen.enter "ste fold-copies\r"
    screen:wait_for "Folded 64"
    screen.enter "\r"
    screen:wait_for "Folded 1000"
    screen.enter "presure\r"
    screen:wait_for "did you mean 'pressure'?"
    screen.finish()
  end)

  t.case(interface.name .. ": history is saved and searched, and .inputrc is read", function()
    local inputrc = t.write("own-inputrc", '$if mirdbg\n"\\C-xv": "verify"\n$endif\n')
    local env = { XDG_STATE_HOME = t.path(), INPUTRC = inputrc }
    local screen = start(env)
    screen.enter "lua 6 * 7000\r"
    screen:wait_for "42000"
    screen.finish()

    screen = start(env)
    screen.enter "\0187000"
    screen:wait_for("reverse-i-search", "lua 6 * 7000")
    screen:type "\r"
    screen:wait_for "42000"
    screen.enter ""
    screen:press("Up", "Left", "BSpace", "Home", "End", "1", "Enter")
    screen:wait_for "42006"
    screen.enter "\24v"
    screen:wait_for "(mirdbg) verify"
  end)

  t.case(interface.name .. ": unfinished Lua asks for more, and Ctrl-C drops a line", function()
    local screen = start()
    screen.enter "lua for i = 1, 1 do\r"
    screen:wait_for " ..."
    screen:type "print(i + 98764) end\r"
    screen:wait_for "98765"
    screen.enter "erase"
    screen:wait_for "(mirdbg) erase"
    screen:press "C-c"
    screen:wait_for(interface.opener == "" and "^C" or "? keys")
    screen.enter "lua 'first ' .. mirdbg.exec('cursor').line\r"
    screen:wait_for "first 20"
    screen.finish()
  end)
end

t.case("repl: long output is paged, and Ctrl-D asks before it loses work", function()
  local screen = terminal.start { "--repl", t.root .. "/examples/blur.mir", rows = 20, cols = 200 }
  screen:wait_for "(mirdbg)"
  screen:type "list\r"
  t.contains(screen:wait_for "Space for more", "│")
  screen:type "q"
  t.lacks(screen:wait_match "%(mirdbg%)\n+$", "S_ENDPGM")
  screen:type "step\r"
  screen:wait_match "%[1%].*%(mirdbg%)\n+$"
  screen:press "C-d"
  screen:wait_for "(y or n)"
  screen:type "y"
  screen:wait_for "modes restored, status 0"
end)

t.case("repl: a step that changes the result is flagged unasked", function()
  local screen = terminal.start { "--repl", folds }
  screen:wait_for "(mirdbg)"
  screen:type "edit 22 %1:sreg_32 = S_MOV_B32 65\rhalf typed"
  screen:wait_match "Step 1 %(edit%) changes the result.*%(mirdbg%) half typed"
end)

t.case("repl: from a pipe it prints a transcript", function()
  local result = t.mirdbg { "--repl", folds, input = "step\n\nnonsense\n" }
  t.contains(result.out, "(mirdbg) step\n[1] fold-copies")
  t.contains(result.out, "(mirdbg) \n[2] fold-copies")
  t.equal(result.status, 2)
end)

t.done()
