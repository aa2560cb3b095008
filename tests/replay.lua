-- A failed command changes nothing, and `history --script` replays all the others.

local t = require "harness"

local examples = t.root .. "/examples/"

local function read_lines(path)
  local lines = {}
  for line in t.read(path):gmatch "[^\n]+" do
    lines[#lines + 1] = line
  end
  return lines
end

-- All that later commands could depend on: the text, the states, the switches and the next steps.
local function outcome(arguments)
  local argv = table.move(arguments, 1, #arguments, 3, { "--batch", "--json" })
  for _, line in ipairs { "lua print 'OUTCOME'", "write -", "history --all", "set", "break", "step", "continue" } do
    table.move({ "-e", line }, 1, 2, #argv + 1, argv)
  end
  return assert(t.mirdbg(argv).out:match "OUTCOME.*")
end

local function expect_same(actual, expected, commands)
  for at = 1, math.max(#actual, #expected) do
    if actual:byte(at) ~= expected:byte(at) then
      local from = math.max(at - 100, 1)
      error(("after:\n%s\nexpected:\n%s\nbut got:\n%s"):format(table.concat(commands, "\n"),
        expected:sub(from, at + 100), actual:sub(from, at + 100)), 2)
    end
  end
end

local function session(file, commands)
  local argv = { file }
  for _, line in ipairs(commands) do
    table.move({ "-e", line }, 1, 2, #argv + 1, argv)
  end
  return argv
end

local function failing(line)
  return ("lua pcall(mirdbg.exec, %q) error 'on purpose'"):format(line)
end

local INPUTS = {
  { "blur.mir", "fold-copies", "split" },
  { "saddr-to-vaddr.mir", "saddr-to-vaddr", "fold-copies" },
  { "pred-copy.mir", "lower-pred-copy", "split" },
}

local function random_command(input)
  local pass, place = input[math.random(4) == 1 and 3 or 2], "bb.0:" .. math.random(0, 9)
  local sure_to_fail = {
    failing("step " .. pass), failing "skip", failing "continue", failing("run " .. pass), failing "undo",
    failing("cursor " .. place), failing "set like llvm22", failing "break COPY",
    "run " .. pass .. ",llc:no-such-pass", "step --at=bb.9 " .. pass,
  }
  local others = {
    "step " .. pass, "step " .. pass, "step " .. pass, "step", "step", "next", "skip " .. pass, "undo --step", "redo",
    "step --at=" .. place .. " " .. pass, "step --at=. " .. pass, "cursor " .. place, "why " .. place,
    "insert . S_NOP 0", "break V_MOV_B32_e32", "continue",
  }
  local choices = math.random(3) == 1 and sure_to_fail or others
  return choices[math.random(#choices)]
end

for seed in t.seeds(24) do
  t.case("random commands, seed " .. seed, function()
    math.randomseed(seed)
    local input, commands = INPUTS[seed % #INPUTS + 1], {}
    local file, script = examples .. input[1], t.path()
    for index = 1, 16 do
      commands[index] = random_command(input)
    end
    local argv = session(file, commands)
    table.move({ "--llc=false", "-e", "history --script=" .. script }, 1, 3, #argv + 1, argv)
    local expected = outcome(argv)
    local replayed = t.mirdbg { "--batch", "-x", script }
    t.equal({ replayed.status, replayed.err }, { 0, "" })
    t.lacks(t.read(script), "on purpose")
    expect_same(outcome { "-x", script }, expected, commands)
  end)
end

t.case("a failed command leaves a pass where it was, with what it had skipped", function()
  for file, pass in pairs { ["blur.mir"] = "fold-copies", ["saddr-to-vaddr.mir"] = "saddr-to-vaddr" } do
    local before = { "step " .. pass, "skip", "step" }
    local expected = outcome(session(examples .. file, before))
    local failures = { "step --at=bb.0:0 expand-copies", failing "continue", failing "skip", "run split,llc:no" }
    for _, line in ipairs(failures) do
      before[4] = line
      expect_same(outcome(session(examples .. file, before)), expected, before)
    end
  end
end)

t.case("a replay has the GPU, the llc and its flags", function()
  t.needs "llc-22"
  local script, ir = t.path(), examples .. "clamp.ll"
  local flags = { "--llc=llc-22", "-mcpu=gfx90a", "-mattr=+xnack", "-O0", "--", "--global-isel" }
  local first = t.mirdbg { "--batch", ir, "-e", "goto legalizer", "-e", "history --script=" .. script, "-e", "write -",
    table.unpack(flags) }
  t.equal(read_lines(script)[2], "flags --llc=llc-22 -mcpu=gfx90a -mattr=+xnack -O0 '--global-isel'")
  t.contains(first.out, "G_STORE")
  t.equal(t.body(t.mirdbg({ "--batch", "-x", script, "-e", "write -" }).out), t.body(first.out))
end)

t.case("flags holds for the next file", function()
  local file = t.mir { cpu = "gfx900", "S_ENDPGM 0" }
  local result = t.batch(file, "flags -mcpu=gfx1100 -O1", "open " .. file, "flags -mcpu=gfx11000", "open " .. file)
  t.contains(result.out, "llc -mcpu=gfx1100 -O1\nf: 1 instruction in 1 block, gfx1100")
  t.contains(result.err, "no GPU 'gfx11000'; did you mean 'gfx1100'?")
  t.equal(t.ask(file, "-mcpu=gfx90a", "flags --clear").flags, {})
end)

t.case("a replay brings its input along if that came from a pipe, or was written over", function()
  local text = t.read(t.mir { "S_NOP 1\nS_NOP 2\nS_NOP 3\nS_ENDPGM 0" })
  for _, way in ipairs { { "-", "cursor" }, { t.write("own.mir", text), "write" } } do
    local script = t.path()
    local argv = t.batch_arguments("", "erase bb.0:0", way[2], "erase bb.0:0", "history --script=" .. script)
    argv[2], argv.input = way[1], text
    t.equal(t.mirdbg(argv).status, 0)
    t.equal(t.body(t.mirdbg({ "--batch", "-x", script, "-e", "write -" }).out), "S_NOP 3\nS_ENDPGM 0")
  end
end)

t.case("a script that mirdbg 0.1 wrote still replays", function()
  local file = t.write("old.mir", (t.read(t.mir { "S_NOP 1\nS_NOP 2\nS_ENDPGM 0" }):gsub("^[^\n]*\n", "")))
  local script = t.write("old", ([[
# Replay this with: mirdbg -x FILE -mcpu=gfx1030
set like llvm22
open %s
function f
cursor 6
erase
lua x = 1\
y = 2
]]):format(file))
  local result = t.mirdbg { "--batch", "-x", script, "-mcpu=gfx1030", "-e", "function", "-e", "write -" }
  t.contains(result.out, "gfx1030")
  t.equal(t.body(result.out), "S_NOP 2\nS_ENDPGM 0")
end)

t.done()
