-- What each command adds to opening a file, through batch mode, the REPL, Lua and the screen.

local bench = require "harness.bench"
local t = require "harness"
local terminal = require "terminal"

-- The stage of the input, what is run first, and what is timed.
local works = {
  { "ssa", {}, "all verify" },
  { "ssa", {}, "all peak" },
  { "ssa", {}, "all list" },
  { "ssa", {}, "why bb.0:5" },
  { "ssa", {}, "step fold-copies" },
  { "ssa", {}, "all run fold-copies" },
  { "ssa", { "all run fold-copies" }, "all diff 0 ." },
  { "ssa", { "all run fold-copies" }, "blame bb.0:5" },
  { "ssa", { "all run fold-copies" }, "all undo" },
  { "ssa", { "source mirdbg/rules.lua" }, "all run rule:*" },
  { "isel", {}, "all run saddr-to-vaddr" },
  { "prera", {}, "all run split" },
  { "prera", { "all run split" }, "all run lower-pred-copy" },
  { "prera", {}, "all peak --by=line" },
  { "prera", { "all run split" }, "all check" },
  { "postra", {}, "all run expand-copies" },
  { "postra", {}, "all spills" },
  { "final", {}, "all resources" },
  { "final", {}, "all verify" },
  { "final", { "erase bb.0:0" }, "check" },
}

local function with(list, last)
  local longer = { table.unpack(list) }
  longer[#longer + 1] = last
  return longer
end

local function through_repl(file, commands)
  local script = t.write(nil, table.concat(commands, "\n") .. "\n")
  return { "sh", "-c", 'exec "$0" --repl "$1" <"$2"', bench.binary, file, script }
end

-- Processor time, from the start until the screen has drawn the last command's result.
local function through_screen(file, commands)
  local times = {}
  for run = 1, 3 do
    local screen = terminal.open { file, cols = 160, rows = 50 }
    for _, command in ipairs(with(commands, "lua print(('%f seconds'):format(os.clock()))")) do
      screen:command(command)
    end
    times[run] = tonumber(screen:wait_match("%d seconds"):match "([%d.]+) seconds")
    screen:quit()
    screen:tmux "kill-server"
  end
  table.sort(times)
  return times[2]
end

local row = bench.table(
  "Commands, in ms for the whole process; `before` is the same batch run without the command",
  { "file", "command", "before", "batch", "REPL", "Lua", "screen" }
)
local inputs = {}
for _, work in ipairs(works) do
  local stage, first, command = table.unpack(work)
  inputs[stage] = inputs[stage] or bench.inputs(stage)
  for _, input in ipairs(inputs[stage]) do
    row(
      input.name,
      command,
      bench.time(bench.batch(input.path, first)) * 1e3,
      bench.time(bench.batch(input.path, with(first, command))) * 1e3,
      bench.time(through_repl(input.path, with(first, command))) * 1e3,
      bench.time(bench.batch(input.path, with(first, ("lua local _ = mirdbg.exec %q"):format(command)))) * 1e3,
      through_screen(input.path, with(first, command)) * 1e3
    )
  end
end
bench.done()
