-- Lua on whole files, loading included: a walk over every operand, and the shipped rules.

local bench = require "harness.bench"
local t = require "harness"

local walk = t.write(
  "walk.lua",
  [[
    local instrs, operands, registers, copies = 0, 0, 0, 0
    for fn in mirdbg.functions() do
      for mi in fn:instrs() do
        instrs = instrs + 1
        if mi.opcode == "COPY" then copies = copies + 1 end
        for op in mi:operands() do
          operands = operands + 1
          if op.kind == "reg" then registers = registers + 1 end
        end
      end
    end
    print(instrs, operands, registers, copies)
  ]]
)

local inputs = bench.inputs "ssa"

local row = bench.table(
  "A Lua walk over every instruction and operand, beside llc -run-pass=none",
  { "file", "instructions", "operands", "llc ms", "mirdbg ms", "times as fast", "llc MB", "mirdbg MB" }
)
for _, input in ipairs(inputs) do
  local llc = { "llc-22", "-run-pass=none", "-o", "/dev/null", input.path, table.unpack(input.flags) }
  local mirdbg = { bench.binary, "--batch", "-l", walk, input.path, table.unpack(input.flags) }
  local instrs, operands = assert(t.spawn(mirdbg).out:match "^(%d+)\t(%d+)")
  local slow, fast = bench.time(llc), bench.time(mirdbg)
  row(input.name, instrs, operands, slow * 1e3, fast * 1e3, slow / fast, bench.memory(llc), bench.memory(mirdbg))
end

row = bench.table("fold-copies as a filter, with and without the shipped rules", { "file", "without ms", "with ms" })
for _, input in ipairs(inputs) do
  local filter = { "-run-pass=fold-copies", "-o", t.path "out.mir", input.path, table.unpack(input.flags) }
  local without = bench.time { bench.binary, table.unpack(filter) }
  local with = bench.time { bench.binary, "-l", "mirdbg/rules.lua", table.unpack(filter) }
  row(input.name, without * 1e3, with * 1e3)
end
bench.done()
