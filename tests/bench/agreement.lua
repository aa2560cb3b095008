-- How often a pass under --like=llvm22 leaves a function as LLVM's pass does. `diff --run` is the
-- judge, so register numbers and flags such as `killed` do not count.

local bench = require "harness.bench"
local llvm_tests = require "harness.llvm_tests"

local function count(inputs, ours, theirs)
  local agreed, total = 0, 0
  for _, input in ipairs(inputs) do
    local command = ("all diff --run %s llc:%s"):format(ours, theirs)
    for _, answer in ipairs(bench.answers(input, "--like=llvm22", "-e", command)) do
      -- An error means that llc refuses the function.
      if answer.lines then
        total = total + 1
        agreed = agreed + (answer.changed + answer.moved + answer.removed + answer.added == 0 and 1 or 0)
      end
    end
  end
  return bench.share(agreed, total)
end

local row = bench.table("Functions that a pass leaves as LLVM's does", { "pass", "LLVM's pass", "inputs", "functions" })
for _, contest in ipairs(bench.contests) do
  local ours, theirs, stage = table.unpack(contest)
  local function runs_it_alone(line)
    return (line .. " "):find("run%-pass[= ]" .. theirs:gsub("%-", "%%-") .. " ")
  end
  if llvm_tests.folder then
    row(ours, theirs, "LLVM's tests", count(llvm_tests.inputs(".mir", runs_it_alone), ours, theirs))
  else
    row(ours, theirs, "programs", count(bench.inputs(stage), ours, theirs))
  end
end
bench.done()
