-- Holds the proof against the wave, on random allocations of random divergent functions. One that is
-- right by construction must be proved, and no wave may tell apart one that is proved.
local t = require "harness"
local allocate = require "property.allocate"
local generate = require "property.generate"

local RIGHT, DOUBTFUL = 4, 20
local HEADER = [[
stack:
  - { id: 0, type: spill-slot, size: 4, alignment: 4 }
machineFunctionInfo:
  isEntryFunction: true
]]
local tally = { proved = 0, witnessed = 0 }

local function write(spec, lines, name)
  local path = t.mir { table.concat(lines, "\n"), cpu = spec.cpu, attr = spec.attr, header = HEADER }
  return t.write(name, (t.read(path):gsub("tracksRegLiveness: true", "tracksRegLiveness: false")))
end

for seed in t.seeds(6) do
  t.case("seed " .. seed, function()
    local spec, paths, commands = generate(seed, "virtual"), {}, {}
    for i = 1, RIGHT + DOUBTFUL do
      local lines = allocate.assign(spec, i > RIGHT and i % 5 == 0 and 1 or 0)
      for _ = 1, i <= RIGHT and 4 or 1 do
        lines = allocate.disguise(spec, lines)
      end
      lines = i > RIGHT and i % 5 ~= 0 and allocate.tamper(spec, lines) or lines
      paths[i] = write(spec, lines, ("allocation-%d-%d.mir"):format(seed, i))
      commands[2 * i - 1] = "compare --waves=1 " .. paths[i]
      commands[2 * i] = "compare --waves=12 --no-proof " .. paths[i]
    end
    local _, answers = t.ask(t.mir(spec), table.unpack(commands))
    for i, path in ipairs(paths) do
      local proof, waves = answers[2 * i - 1], answers[2 * i]
      assert(proof.proved or i > RIGHT, ("%s is right, but: %s\n%s"):format(path, proof.summary, t.read(path)))
      if proof.proved and waves.verdict ~= "same" then
        error(("%s is proved, but %s\n%s"):format(path, waves.summary, t.read(path)))
      end
      tally.proved = tally.proved + (i > RIGHT and proof.proved and 1 or 0)
      tally.witnessed = tally.witnessed + (waves.verdict == "differs" and 1 or 0)
    end
  end)
end

t.case("the doubtful allocations were of both kinds", function()
  local counts = ("%d proved, %d shown wrong"):format(tally.proved, tally.witnessed)
  assert(tally.proved > 0 and tally.witnessed > 0, counts)
  print("# " .. counts)
end)

t.done()
