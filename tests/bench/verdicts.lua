-- What bisect and verify say of llc-22's compiles, and how many planted faults compare finds.

local bench = require "harness.bench"
local llvm_tests = require "harness.llvm_tests"
local t = require "harness"

local function is_whole_compile(line)
  return not (line:find "%-stop%-" or line:find "%-start%-" or line:find "pass" or line:find "global%-isel")
end

-- Each is a different operation on the same operands.
local WRONG_OPCODES = {
  V_ADD_U32 = "V_SUB_U32", V_AND_B32 = "V_OR_B32", V_XOR_B32 = "V_AND_B32", V_ADD_F32 = "V_MUL_F32",
  V_MUL_F32 = "V_ADD_F32", V_LSHLREV_B32 = "V_LSHRREV_B32", S_ADD_I32 = "S_SUB_I32", S_AND_B32 = "S_OR_B32",
}

-- The verdict on the final code against itself with one wrong opcode, or nil if it has no such opcode.
local function plant(input)
  local mir = t.spawn { "llc-22", bench.stops.final, input.path, "-o", "-", table.unpack(input.flags) }.out
  local sites = {}
  for at, opcode in mir:gmatch " ()([SV]_%u+_%u32)[_ ]" do
    sites[#sites + 1] = WRONG_OPCODES[opcode] and { at = at, opcode = opcode }
  end
  if #sites == 0 then
    return nil
  end
  local site = sites[math.random(#sites)]
  local before = mir:sub(1, site.at - 1)
  local wrong = t.write("wrong.mir", before .. WRONG_OPCODES[site.opcode] .. mir:sub(site.at + #site.opcode))
  local right = { path = t.write("right.mir", mir), flags = input.flags }
  local name = before:match ".*\nname: +['\"]?([^\n'\"]+)"
  local answer = bench.answers(right, "--function", name, "-e", "compare " .. wrong)[1]
  return answer and answer.verdict
end

local counts = setmetatable({}, { __index = function() return 0 end })
local function add(key)
  counts[key] = counts[key] + 1
end

math.randomseed(1)
local inputs = llvm_tests.folder and llvm_tests.inputs(".ll", is_whole_compile) or bench.inputs "ll"
for _, input in ipairs(inputs) do
  for _, answer in ipairs(bench.answers(input, "-e", "all verify", "-e", "all bisect")) do
    if answer.verdict then
      add "bisected"
      add(answer.verdict)
      if answer.verdict == "differs" then
        io.stderr:write(("%s: %s differs at %s\n"):format(input.name, answer["function"], answer.pass))
      end
    elseif answer.faults then
      add "verified"
      add(#answer.faults == 0 and "clean" or "faulty")
    end
  end
  local verdict = plant(input)
  if verdict then
    add "planted"
    add("planted " .. verdict)
  end
end

local row = bench.table(("Verdicts on %d files"):format(#inputs), { "what is counted", "share" })
row("Functions that `bisect` finds the same as their source", bench.share(counts.same, counts.bisected))
row("Those that it leaves undecided", bench.share(counts.undecided, counts.bisected))
row("Those that it says differ", bench.share(counts.differs, counts.bisected))
row("Functions in whose final code `verify` finds no fault", bench.share(counts.clean, counts.verified))
local found = counts["planted differs"]
row("One wrong opcode in each file, which `compare` finds", bench.share(found, counts.planted))
bench.done()
