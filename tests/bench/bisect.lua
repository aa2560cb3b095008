-- Opening a program and bisecting every function of it, beside llc printing the same compile.

local bench = require "harness.bench"

local row = bench.table(
  "`all bisect`, beside llc -print-changed",
  { "file", "llc ms", "mirdbg ms", "ratio" }
)
for _, input in ipairs(bench.inputs "ll") do
  local theirs = bench.time { "llc-22", "-print-changed", "-o", "/dev/null", input.path, table.unpack(input.flags) }
  local ours = bench.time { bench.binary, "--batch", "-e", "all bisect", input.path, table.unpack(input.flags) }
  row(input.name, theirs * 1e3, ours * 1e3, ours / theirs)
end
bench.done()
