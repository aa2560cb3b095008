-- The screen as a good citizen of the terminal.

local t = require "harness"
local terminal = require "terminal"

local folds = t.root .. "/examples/no-fold-to-physregs.mir"

local function check_restored(screen)
  screen:wait_for "modes restored"
  t.equal(screen:ask "#{alternate_on} #{cursor_flag} #{mouse_any_flag} #{keypad_cursor_flag}", "0 1 0 0")
end

t.case("quitting asks about unsaved changes, and restores the terminal", function()
  local screen = terminal.open { folds }
  t.equal(screen:ask "#{alternate_on} #{mouse_any_flag}", "1 1")
  screen:type "sq"
  screen:wait_for "(y or n)"
  screen:type "n"
  screen:wait_for "? keys"
  screen:type "qy"
  check_restored(screen)
  screen:wait_for "status 0"
end)

for _, signal in ipairs { "TERM", "HUP", "QUIT", "ABRT" } do
  t.case("SIG" .. signal .. " restores the terminal", function()
    local pid, state = t.path(), t.path()
    local script = ([[ulimit -c 0; sh -c 'echo $$ >"$0"; exec "$@"' %s "$@"]]):format(t.quote(pid))
    local screen = terminal.open { folds, script = script, env = { XDG_STATE_HOME = state } }
    screen:type "s:"
    screen:wait_for "(mirdbg)"
    t.spawn { "sh", "-c", ("kill -%s %s"):format(signal, t.read(pid)) }
    check_restored(screen)
    if signal ~= "ABRT" then
      t.equal(t.spawn({ "grep", "-rq", "%0, 64, %0", state }).status, 0)
    end
  end)
end

-- Closes the terminal, and gives the text of the file that the next start points to.
local function rescued_after_hang_up(screen, env)
  screen:tmux "kill-server"
  local deadline = os.time() + terminal.PATIENCE_SECONDS
  repeat
    local path = t.mirdbg({ "--repl", folds, env = env }).err:match "rescued to (%S+%.mir)"
    if path then
      t.equal(t.ask(path, "verify").faults, {})
      return t.read(path)
    end
  until os.time() > deadline
  error "nothing was rescued"
end

for _, case in ipairs {
  { "the screen", "--like=reviews", "", "Folded 64" },
  { "the pager", "--like=reviews", "?", "q closes" },
  { "a question", "--like=reviews", "q", "(y or n)" },
  { "--repl", "--repl", "half typed", "(mirdbg) half typed" },
  { "a command that does not end", "--repl", "lua print(6 * 7000) repeat until false\r", "42000" },
} do
  local place, flag, keys, ready = table.unpack(case)
  t.case("a hang-up in " .. place .. " loses no work", function()
    local env = { XDG_STATE_HOME = t.path() }
    local screen = terminal.start { flag, folds, "-e", "step", env = env }
    screen:wait_for "Folded 64"
    screen:type(keys)
    screen:wait_for(ready)
    t.contains(rescued_after_hang_up(screen, env), "%0, 64, %0")
  end)
end

-- A shell that ignores the hang-up stays, so that the editor finds out first and no signal comes.
for how, script in pairs { ["with a signal"] = '"$@"', ["with no signal"] = 'trap "" HUP; "$@"' } do
  t.case("a hang-up in the editor, " .. how .. ", keeps what it had saved", function()
    local editor = [[sh -c 'sed -i "s/B32 1000/B32 77/" "$0"; echo saved; read -r line']]
    local env = { XDG_STATE_HOME = t.path(), EDITOR = editor, TMPDIR = t.path "" }
    local screen = terminal.open { folds, env = env, script = script }
    screen:type "sE"
    screen:wait_for "saved"
    local text = rescued_after_hang_up(screen, env)
    t.contains(text, "%0, 64, %0")
    t.contains(text, "S_MOV_B32 77")
  end)
end

t.case("work is rescued when the reader of the output goes away", function()
  local result = t.spawn {
    env = { XDG_STATE_HOME = t.path() },
    input = ("help\n"):rep(200),
    "sh", "-c", '"$0" --repl "$1" -e step | true', t.binary, folds,
  }
  t.contains(t.read(result.err:match "unsaved work is in (%S+)"), "%0, 64, %0")
end)

t.case("the state as read is unsaved once its file has been written over", function()
  local screen = terminal.open { t.write("own.mir", t.read(folds)), "-e", "step", "-e", "write" }
  screen:type "uq"
  screen:wait_for "(y or n)"
end)

t.case("Ctrl-Z gives the terminal back, and fg takes it again", function()
  local screen = terminal.open { folds, script = 'set -m; "$@"; echo stopped; read -r line; fg' }
  screen:press "C-z"
  screen:wait_for "stopped"
  t.equal(screen:ask "#{alternate_on} #{mouse_any_flag}", "0 0")
  screen:press "Enter"
  screen:wait_for "? keys"
  screen:press "Down"
  screen:wait_cursor "S_MOV_B32 64"
  screen:quit()
end)

t.case("long work shows progress, and Ctrl-C takes it back", function()
  local endless = t.write("endless.lua", [[
    mirdbg.pass "endless" { visit = function(mi)
      for _ = 1, 1e7 do end
      mi:insert_before "S_NOP 0"
      return "Once more."
    end }]])
  local screen = terminal.open { folds, "-l", endless }
  screen:command "run endless"
  screen:wait_for "Ctrl-C stops it"
  screen:press "C-c"
  t.contains(screen:wait_for "interrupted", "· as read")
  screen:type "j"
  screen:wait_cursor "S_MOV_B32 64"
  screen:quit()
end)

t.case("the layout follows the terminal down to nothing and back", function()
  local screen = terminal.open { folds, cols = 180, rows = 50 }
  screen:type "sOL"
  screen:wait_for(" history ", " cfg ", " inspector ", " lanes ")
  screen:tmux("resize-window", "-x", 80, "-y", 24)
  screen:wait_match "┐\n.*%? keys\n$"
  screen:wait_cursor "%0, 64"
  for _, size in ipairs { { 40, 10 }, { 12, 5 }, { 2, 2 } } do
    screen:tmux("resize-window", "-x", size[1], "-y", size[2])
    screen:type "jkSzzz\r?q:zzz\r"
  end
  screen:tmux("resize-window", "-x", 180, "-y", 50)
  screen:press "Escape"
  screen:wait_for(" inspector ", "10 waves", "? keys")
  screen:quit()
end)

for _, env in ipairs { { NO_COLOR = "1" }, { TERM = "vt100" } } do
  t.case("with " .. next(env) .. " set so, there is no colour and changes still show", function()
    local screen = terminal.open { folds, env = env }
    screen:type "s"
    screen:wait_for "~ %2:vgpr_32"
    local styled = screen:styled()
    assert(not styled:find "\27%[[34][0-8][;m]", styled)
    assert(styled:find "\27%[1;4m[\27%[%d;m]*64", styled)
  end)
end

t.case("outside a UTF-8 locale all is ASCII", function()
  local screen = terminal.open { t.root .. "/examples/blur.mir", env = { LC_ALL = "C" }, cols = 140 }
  screen:type "Oisp"
  local text = screen:wait_for("+ cfg -", "live at the peak", ":::")
  assert(not text:find "[\128-\255]", text)
  t.lacks(text:gsub("%? keys", ""), "?")
end)

t.case("control codes in a file stay text", function()
  local file = t.mir { name = '"a\\e]0;title\\a"', 'INLINEASM &"\27[2J\27]0;title\7", 1\nS_ENDPGM 0' }
  local screen = terminal.open { file, cols = 140 }
  screen:wait_for("a\\x1b]0;title", "\\x1b[2J")
  screen:type "iF"
  screen:wait_for "1 of 1"
  t.lacks(screen:ask "#{pane_title}", "title")
end)

t.case("with no file, or a bad one, the screen says so and goes on", function()
  local screen = terminal.open { t.path "absent.mir" }
  screen:wait_for("No function is open", "absent.mir")
  screen:type "jspeFi\t"
  screen:command("open " .. folds)
  screen:wait_cursor "COPY $vgpr0"
  screen:quit()
end)

t.case("the file may come on standard input", function()
  local screen = terminal.open { "-", script = '"$@" <' .. t.quote(folds) }
  screen:command "step"
  screen:wait_for "step 1"
  screen:quit()
end)

t.done()
