-- Opening a .ll beside llc's own -print-changed run, and the memory of its history beside its dump.

local bench = require "harness.bench"
local t = require "harness"

local idle = bench.memory { bench.binary, "--batch", t.mir { "S_ENDPGM 0" } }

local row = bench.table(
  "Opening a .ll, beside llc -print-changed; memory is beyond that of an idle mirdbg",
  { "file", "llc ms", "mirdbg ms", "ratio", "dump MB", "history MB", "ratio" }
)
for _, input in ipairs(bench.inputs "ll") do
  local llc = { "llc-22", "-print-changed", "-filetype=null", input.path, table.unpack(input.flags) }
  local theirs = bench.time(llc)
  local ours = bench.time { bench.binary, "--batch", "--llc=llc-22", input.path, table.unpack(input.flags) }

  -- From a saved log, since the peak of a process includes that of its llc.
  local log = t.path "passes.log"
  t.spawn { "sh", "-c", 'exec "$@" 2>"$0"', log, table.unpack(llc) }
  local dump = bench.size(log) / 2 ^ 20
  local history = bench.memory { bench.binary, "--batch", log, table.unpack(input.flags) } - idle
  row(input.name, theirs * 1e3, ours * 1e3, ours / theirs, dump, history, history / dump)
end
bench.done()
