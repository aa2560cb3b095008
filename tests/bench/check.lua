-- Checking each kernel's SSA state against its final state, beside llc compiling that kernel.
-- Both are whole processes on files that hold the kernel and what it calls.

local bench = require "harness.bench"
local t = require "harness"

local must_run = bench.must_run

local function measure(input, kernel)
  local ir, ssa, final = t.path "kernel.ll", t.path "ssa.mir", t.path "final.mir"
  local function llc(option, output)
    return { "llc-22", option, ir, "-o", output, table.unpack(input.flags) }
  end
  local keep = "-internalize-public-api-list=" .. kernel
  must_run { "opt-22", "-passes=internalize,globaldce", keep, "-S", input.path, "-o", ir }
  must_run(llc("-stop-before=si-fold-operands", ssa))
  must_run(llc("-stop-after=branch-relaxation", final))
  local result = t.ask(ssa, "--function=" .. kernel, "compare " .. final)
  local compile = bench.time(llc("-filetype=obj", t.path "kernel.o"))
  local check = bench.time { bench.binary, "--batch", ssa, "--function", kernel, "-e", "compare " .. final }
  return compile, check, result
end

local function median(list)
  table.sort(list)
  return list[(#list + 1) // 2]
end

local LARGEST_IR = 900e3 -- past this llc takes minutes
local row = bench.table(
  "Checking SSA against final code, beside llc compiling the kernel (medians over each file's kernels)",
  { "file", "kernels", "same", "waves", "llc ms", "check ms", "check / llc" }
)
local all_ratios = {}
for _, input in ipairs(bench.inputs "ll") do
  local compiles, checks, ratios, waves, same = {}, {}, {}, {}, 0
  local text = bench.size(input.path) < LARGEST_IR and t.read(input.path) or ""
  for kernel in text:gmatch "\ndefine [^@\n]*amdgpu_kernel [^@\n]*@([%w_.]+)" do
    local compile, check, result = measure(input, kernel)
    table.insert(compiles, compile)
    table.insert(checks, check)
    table.insert(waves, result.waves)
    table.insert(ratios, check / compile)
    table.insert(all_ratios, check / compile)
    same = same + (result.verdict == "same" and 1 or 0)
  end
  if #ratios > 0 then
    row(input.name, #ratios, same, median(waves), median(compiles) * 1e3, median(checks) * 1e3, median(ratios))
  end
end
row("all", #all_ratios, "", "", "", "", median(all_ratios))
bench.done()
