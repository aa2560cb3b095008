-- Pressure for every instruction and `verify`, beside llc; and how the analyses scale.

local bench = require "harness.bench"
local t = require "harness"

local function mirdbg(path, ...)
  local argv = { bench.binary, "--batch", "--json", path }
  for _, command in ipairs { ... } do
    table.move({ "-e", command }, 1, 2, #argv + 1, argv)
  end
  return argv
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

-- A chain of additions with a foldable move before each. Every link also reads %0, and one from a
-- while before, so that ranges cross blocks. `ending` gives a block's terminator.
local function chain(size, per_block, ending)
  local lines, links = { "bb.0:", "%0:vgpr_32 = IMPLICIT_DEF" }, size // 2
  local blocks = (links + per_block - 1) // per_block
  for link = 1, links do
    lines[#lines + 1] = ("%%%d:sreg_32 = S_MOV_B32 7"):format(2 * link - 1)
    lines[#lines + 1] = ("%%%d:vgpr_32 = V_ADD3_U32_e64 %%%d, %%%d, %%0, implicit $exec"):format(
      2 * link,
      2 * link - 1,
      2 * math.max(link - 16, 0)
    )
    if link % per_block == 0 and link < links then
      lines[#lines + 1] = ("%s\nbb.%d:"):format(ending(link // per_block - 1, blocks), link // per_block)
    end
  end
  return t.mir { table.concat(lines, "\n") .. "\nS_ENDPGM 0" }
end

local function branch(target)
  return ("S_CBRANCH_EXECNZ %%bb.%d, implicit $exec"):format(target)
end

local shapes = {
  { "one block", math.maxinteger // 2 },
  { "blocks of 20, each a loop", 10, branch },
  {
    "blocks of 20, in nested loops",
    10,
    function(block, blocks)
      return block > blocks // 2 and branch(blocks - block) or ""
    end,
  },
}

local ROUNDS = 2000
local edits = t.write("edits", ("insert . S_NOP 0, implicit %0\nlive --virtual\nundo\nlive --virtual\n"):rep(ROUNDS))
local row = bench.table(
  "Scaling. An edit is an insert or its undo, with verify, and then what is live at it",
  { "shape", "instructions", "read ms", "and peak ms", "and verify ms", "peak MB", "edit µs" }
)
for _, shape in ipairs(shapes) do
  for _, size in ipairs { 1000, 100000, 1000000 } do
    local path = chain(size, shape[2], shape[3])
    local peak = bench.time(mirdbg(path, "peak"))
    row(
      shape[1],
      size,
      bench.time(mirdbg(path, "function")) * 1e3,
      peak * 1e3,
      bench.time(mirdbg(path, "verify")) * 1e3,
      bench.memory(mirdbg(path, "peak")),
      size < 1000000 and (bench.time(mirdbg(path, "peak", "source " .. edits)) - peak) / (2 * ROUNDS) * 1e6 or ""
    )
  end
end
bench.done()
