-- Unsaved work outlives the process, however that ends.

local t = require "harness"
local terminal = require "terminal"

local small = t.mir { "S_NOP 1\nS_NOP 2\nS_ENDPGM 0" }
local large = t.write("large.mir", t.read(t.mir { "S_NOP 1\n" .. ("S_NOP 2\n"):rep(5000) }))
local KILL = [[lua os.execute "kill -KILL $PPID"]]
local KILLED = 128 + 9

local function repl(file, env, ...)
  return t.spawn { env = env, input = table.concat({ ... }, "\n") .. "\n", t.binary, "--repl", file }
end

local function left_behind(env)
  return t.spawn({ "find", env.XDG_STATE_HOME, "-path", "*/rescued/*" }).out
end

for name, file in pairs { small = small, large = large } do
  t.case("work on a " .. name .. " file survives SIGKILL, and a second death replaces nothing", function()
    local env = { XDG_STATE_HOME = t.path() }
    t.equal(repl(file, env, "edit bb.0:0 S_NOP 7", KILL).status, KILLED)
    t.equal(repl(file, env, "edit bb.0:0 S_NOP 8", KILL).status, KILLED)
    local notice = repl(file, env).err
    local first, second = notice:match "rescued to (%S+%.mir).*rescued to (%S+%.mir)"
    t.contains(t.read(first), "S_NOP 7")
    t.contains(t.read(second), "S_NOP 8")
    t.lacks(notice, ".replay")
  end)
end

t.case("steps on a large file that had no pause after them survive as a script", function()
  local env = { XDG_STATE_HOME = t.path() }
  t.equal(t.spawn({ env = env, t.binary, "--repl", large, "-e", "edit bb.0:0 S_NOP 7", "-e", KILL }).status, KILLED)
  local script = repl(large, env).err:match "rescued to (%S+%.replay)"
  t.contains(t.mirdbg({ "--batch", "-x", script, "-e", "write -" }).out, "S_NOP 7")
end)

t.case("nothing is left of work that was written, undone or given up", function()
  for _, file in ipairs { small, large } do
    for _, ending in ipairs { { "write " .. t.path(), KILL }, { "undo", KILL }, { "quit --force" } } do
      local env = { XDG_STATE_HOME = t.path() }
      repl(file, env, "erase bb.0:0", table.unpack(ending))
      t.equal(left_behind(env), "")
    end
  end
end)

t.case("the work of a session that is still running is not announced, and is once it dies", function()
  local env = { XDG_STATE_HOME = t.path() }
  local screen = terminal.open { small, "-e", "erase bb.0:0", env = env }
  t.contains(left_behind(env), ".mir")
  t.equal(repl(small, env).err, "")
  screen:command(KILL)
  screen:wait_for "modes "
  t.contains(repl(small, env).err, "rescued to")
end)

t.case("a state folder that cannot be written is said once, and the work goes on", function()
  local result = repl(small, { XDG_STATE_HOME = t.write(nil, "a file") }, "erase", "erase", "function")
  t.equal(select(2, result.err:gsub("a crash would lose unsaved work", "")), 1)
  t.contains(result.out, "1 instruction in")
end)

-- Lua's pattern matcher takes hours over this, and never looks up.
local ENDLESS_C_CALL = [[string.find(("a"):rep(60), ("a*"):rep(20) .. "b")]]

for signal, number in pairs { TERM = 15, HUP = 1 } do
  t.case("SIG" .. signal .. " ends a long call from Lua into C, and the work is kept", function()
    local env, pid = { XDG_STATE_HOME = t.path() }, t.path()
    local script = ([[sh -c 'echo $$ >"$0"; exec "$@"' %s "$@"]]):format(t.quote(pid))
    local screen = terminal.start { "--repl", small, "-e", "edit bb.0:0 S_NOP 7", script = script, env = env }
    screen:wait_for "(mirdbg)"
    screen:type("lua print(6 * 7000) " .. ENDLESS_C_CALL .. "\r")
    screen:wait_for "42000"
    t.spawn { "sh", "-c", ("kill -%s %s"):format(signal, t.read(pid)) }
    local ending = screen:wait_for "modes restored"
    -- The signal may come just before the call, and then the program ends by itself.
    assert(ending:find("status " .. 128 + number) or ending:find "interrupted", ending)
    t.contains(t.read(repl(small, env).err:match "rescued to (%S+%.mir)"), "S_NOP 7")
  end)
end

t.case("Ctrl-Z at the prompt gives the shell a sane terminal, and fg goes on with the line", function()
  local script = 'set -m; "$@"; [ "$modes" = "$(stty -g)" ] && echo stopped sanely; read -r line; fg'
  local screen = terminal.start { "--repl", small, script = script }
  screen:wait_for "(mirdbg)"
  screen:type "lua 6 * 7"
  screen:wait_for "6 * 7"
  screen:press "C-z"
  screen:wait_for "stopped sanely"
  screen:press "Enter"
  screen:wait_match "stopped sanely.*%(mirdbg%) lua 6 %* 7"
  screen:type "000\r"
  screen:wait_for "42000"
end)

t.case("a script that would exhaust memory gets an error, with no cap on the process", function()
  local hog = "lua hoard = {} while true do hoard[#hoard + 1] = ('x'):rep(1e8) .. #hoard end"
  local result = repl(small, {}, "erase bb.0:0", hog, "lua hoard = nil", "function")
  t.contains(result.err, "not enough memory: Lua may hold 1000 MB")
  t.contains(result.out, "2 instructions in")
end)

t.done()
