-- Pressure for every instruction and `verify`, beside llc.

local bench = require "harness.bench"

local function mirdbg(path, ...)
  return bench.batch(path, { "--json", ... })
end

local inputs = bench.inputs "prera"
local contests = {
  { "Pressure for every instruction", "all pressure --virtual", "amdgpu-print-rp" },
  { "Read and verify", "all verify", "none" },
}
for _, contest in ipairs(contests) do
  local title, command, pass = table.unpack(contest)
  local row = bench.table(
    ("%s, beside llc -run-pass=%s"):format(title, pass),
    { "file", "MB", "llc ms", "mirdbg ms", "times as fast" }
  )
  for _, input in ipairs(inputs) do
    local slow = bench.time { "llc-22", "-run-pass=" .. pass, input.path, "-o", "/dev/null", table.unpack(input.flags) }
    local fast = bench.time(mirdbg(input.path, command))
    row(input.name, bench.size(input.path) / 1e6, slow * 1e3, fast * 1e3, slow / fast)
  end
end

bench.done()
