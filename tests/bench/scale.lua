-- Whether time and memory grow in proportion to the input: ten times the size should cost about ten
-- times as much, whatever the function's shape.

local bench = require "harness.bench"
local shapes = require "harness.shapes"
local t = require "harness"

local works = {
  { "read", {} },
  { "peak", { "all peak" } },
  { "verify", { "all verify" } },
  { "fold, write, undo", { "all run fold-copies", "write --force /dev/null", "all undo" } },
  { "the other passes", { "all run saddr-to-vaddr,split,lower-pred-copy,expand-copies" } },
}

local row = bench.table(
  "Growth from 100,000 to 1,000,000 instructions (whole process)",
  { "shape", "work", "ms", "ms at 10x", "ratio", "MB", "MB at 10x" }
)
for _, shape in ipairs { "one block", "many blocks", "nested loops", "many functions" } do
  local files = { t.write("small.mir", shapes[shape](100000)), t.write("large.mir", shapes[shape](1000000)) }
  for _, work in ipairs(works) do
    local times, memories = {}, {}
    for index, file in ipairs(files) do
      local argv = bench.batch(file, work[2])
      times[index], memories[index] = bench.measure(argv)
    end
    row(shape, work[1], times[1] * 1e3, times[2] * 1e3, times[2] / times[1], memories[1], memories[2])
  end
end
bench.done()
