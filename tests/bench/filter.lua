-- Each pass as a filter (read, run, write), beside the LLVM pass that it models.

local bench = require "harness.bench"
local t = require "harness"

for _, contest in ipairs(bench.contests) do
  local ours, theirs, stage = table.unpack(contest)
  local row = bench.table(
    ("Read, %s and write, beside %s"):format(ours, theirs),
    { "file", "MB", "llc ms", "mirdbg ms", "times as fast", "llc MB", "mirdbg MB" }
  )
  for _, input in ipairs(bench.inputs(stage)) do
    local common = { input.path, "-o", t.path "out.mir", table.unpack(input.flags) }
    local llc = { "llc-22", "-run-pass=" .. theirs, table.unpack(common) }
    local mirdbg = { bench.binary, "--like=llvm22", "-run-pass=" .. ours, table.unpack(common) }
    local slow, fast = bench.time(llc), bench.time(mirdbg)
    local megabytes = bench.size(input.path) / 1e6
    row(input.name, megabytes, slow * 1e3, fast * 1e3, slow / fast, bench.memory(llc), bench.memory(mirdbg))
  end
end
bench.done()
