-- The library in lua/, and the experiments in examples/.

local t = require "harness"

local examples = t.root .. "/examples/"
local sample = examples .. "peephole.mir"

-- For each rule: code that ends by defining %9, and what %9 must become. %0 to %2 are VGPRs, and
-- %3 and %4 SGPRs. EXEC and SCC stand for the implicit operands.
local firings = {
  ["mul-by-power-of-two"] = { "%9:vgpr_32 = V_MUL_LO_U32_e64 K(-2147483648), %0 EXEC", "V_LSHLREV_B32_e64 31, %0" },
  ["scalar-mul-by-power-of-two"] = { "%9:sreg_32 = S_MUL_I32 %3, K(1024)", "S_LSHL_B32 %3, 10" },
  ["mul-by-power-of-two-plus-one"] = { "%9:vgpr_32 = V_MUL_LO_U32_e64 %0, 9 EXEC", "V_LSHL_ADD_U32_e64 %0, 3, %0" },
  ["mul-high-by-power-of-two"] = { "%9:vgpr_32 = V_MUL_HI_U32_e64 %0, K(256) EXEC", "V_LSHRREV_B32_e64 24, %0" },
  ["scalar-not-operand"] = {
    "%8:sreg_32 = S_NOT_B32 %3 SCC\n%9:sreg_32 = S_OR_B32 %8, %4 SCC",
    "S_ORN2_B32 %4, %3",
  },
  ["xor-with-ones"] = { "%9:vgpr_32 = V_XOR_B32_e64 K(4294967295), %0 EXEC", "V_NOT_B32_e32 %0" },
}

for name, lines in pairs {
  ["shift-add"] = { "V_LSHLREV_B32_e64 %1, %0", "V_ADD_U32_e64 %2, %8, 0", "V_LSHL_ADD_U32_e64 %0, %1, %2" },
  ["add-add"] = { "V_ADD_U32_e64 %0, 5, 0", "V_ADD_U32_e64 %8, %3, 0", "V_ADD3_U32_e64 %0, 5, %3" },
  ["xor-add"] = { "V_XOR_B32_e64 %0, %1", "V_ADD_U32_e64 %8, %2, 0", "V_XAD_U32_e64 %0, %1, %2" },
  ["mul24-add"] = { "V_MUL_U32_U24_e64 %0, %1, 0", "V_ADD_U32_e64 %8, %2, 0", "V_MAD_U32_U24_e64 %0, %1, %2, 0" },
  ["shift-or"] = { "V_LSHLREV_B32_e64 8, %0", "V_OR_B32_e64 %8, %2", "V_LSHL_OR_B32_e64 %0, 8, %2" },
  ["and-or"] = { "V_AND_B32_e64 %0, %1", "V_OR_B32_e64 %2, %8", "V_AND_OR_B32_e64 %0, %1, %2" },
  ["or-or"] = { "V_OR_B32_e64 %0, %1", "V_OR_B32_e64 %8, %2", "V_OR3_B32_e64 %0, %1, %2" },
  ["xor-xor"] = { "V_XOR_B32_e64 %0, %1", "V_XOR_B32_e64 %8, %2", "V_XOR3_B32_e64 %0, %1, %2" },
  ["add-shift"] = { "V_ADD_U32_e64 %0, %1, 0", "V_LSHLREV_B32_e64 2, %8", "V_ADD_LSHL_U32_e64 %0, %1, 2" },
  ["min-max-of-three"] = { "V_MAX_I32_e64 %0, %1", "V_MAX_I32_e64 %2, %8", "V_MAX3_I32_e64 %0, %1, %2" },
  ["shift-mask"] = { "V_LSHRREV_B32_e64 60, %0", "V_AND_B32_e64 %8, K(255)", "V_BFE_U32_e64 %0, 28, 8" },
  ["shift-left-right"] = { "V_LSHLREV_B32_e64 8, %0", "V_ASHRREV_I32_e64 K(20), %8", "V_BFE_I32_e64 %0, 12, 12" },
  ["add-negation"] = { "V_SUBREV_U32_e64 %1, 0, 0", "V_ADD_U32_e64 %8, %0, 0", "V_SUB_U32_e64 %0, %1, 0" },
} do
  firings[name] = { ("%%8:vgpr_32 = %s EXEC\n%%9:vgpr_32 = %s EXEC"):format(lines[1], lines[2]), lines[3] }
end

local function function_text(name)
  local constant = ""
  local code = firings[name][1]:gsub(" EXEC", ", implicit $exec"):gsub(" SCC", ", implicit-def dead $scc")
  code = code:gsub("K%((.-)%)", function(value)
    constant = "%5:sreg_32 = S_MOV_B32 " .. value .. "\n"
    return "%5"
  end)
  local prologue = [[
    liveins: $vgpr0, $vgpr1, $vgpr2, $sgpr4, $sgpr5
    %0:vgpr_32 = COPY $vgpr0
    %1:vgpr_32 = COPY $vgpr1
    %2:vgpr_32 = COPY $vgpr2
    %3:sreg_32 = COPY $sgpr4
    %4:sreg_32 = COPY $sgpr5
  ]]
  return t.read(t.mir { cpu = "gfx1030", name = name, prologue .. constant .. code .. "\nS_ENDPGM 0, implicit %9" })
end

t.case("each shipped rule fires, changes no lane, and satisfies llc", function()
  local names, texts = t.ask(sample, "source mirdbg/rules.lua", "lua mirdbg.defined 'rule'").values[1], {}
  assert(#names >= 12)
  for i, name in ipairs(names) do
    texts[i] = function_text(name)
  end
  local file, out = t.write("rules.mir", table.concat(texts)), t.path "fired.mir"
  for _, name in ipairs(names) do
    local load, run = "source mirdbg/rules.lua", "run rule:" .. name
    local check, answers = t.ask(file, "--function=" .. name, load, run, "lua fn:at '%9'", "check")
    t.contains(answers[#answers - 1].text, "= " .. firings[name][2])
    t.equal({ name, check.verdict }, { name, "same" })
  end
  t.equal(t.mirdbg({ "-l", "mirdbg/rules.lua", "-run-pass=fold-copies", "-o", out, file }).status, 0)
  t.contains(t.read(out), "V_XOR3_B32_e64")
  t.llc_accepts(out)
end)

t.case("the shipped rules leave near misses alone", function()
  local file = t.mir {
    [[
      liveins: $vgpr0, $vgpr1
      %0:vgpr_32 = COPY $vgpr0
      %1:vgpr_32 = COPY $vgpr1
      %2:vgpr_32 = V_ADD_U32_e64 %0, %1, 1, implicit $exec
      %3:vgpr_32 = V_ADD_U32_e64 %2, %1, 0, implicit $exec
      %4:vgpr_32 = V_MIN_U32_e64 %3, %1, implicit $exec
      %5:vgpr_32 = V_MIN_I32_e64 %4, %0, implicit $exec
      %6:vgpr_32 = V_LSHRREV_B32_e64 4, %5, implicit $exec
      %7:vgpr_32 = V_AND_B32_e64 %6, -1, implicit $exec
      %8:vgpr_32 = V_LSHLREV_B32_e64 32, %7, implicit $exec
      %9:vgpr_32 = V_LSHRREV_B32_e64 0, %8, implicit $exec
      %10:vgpr_32 = V_MUL_LO_U32_e64 %9, 0, implicit $exec
      S_ENDPGM 0, implicit %10
    ]],
  }
  t.equal(t.body_after(file, "source mirdbg/rules.lua", "run rule:*"), t.body_after(file))
end)

t.case("copies counts by bank", function()
  local file = t.mir {
    [[
      liveins: $sgpr4_sgpr5
      %0:sreg_64 = COPY $sgpr4_sgpr5
      bb.1:
      %1:vgpr_32 = COPY %0.sub0
      %2:vreg_64 = COPY %0
      S_BRANCH %bb.1
    ]],
  }
  t.equal(t.ask(file, "source mirdbg/copies.lua", "copies").routes, {
    { route = "sgpr -> vgpr", count = 2, dwords = 3, in_loops = 2, physical = 0 },
    { route = "sgpr -> sgpr", count = 1, dwords = 2, in_loops = 0, physical = 1 },
  })
end)

t.case("hotspots finds the registers that wait at the peak", function()
  local file = t.mir {
    [[
      %0:vreg_1024 = IMPLICIT_DEF
      %1:vreg_64 = IMPLICIT_DEF
      S_NOP 0, implicit %1.sub0
      S_NOP 0
      S_ENDPGM 0, implicit %0
    ]],
  }
  local report = t.ask(file, "source mirdbg/pressure.lua", "hotspots --rows=1")
  t.equal({ report.vgpr, report.waves, report.to_free }, { 33, 7, 1 })
  t.equal(report.holders, { { reg = "%0", dwords = 32, idle = 2 }, { reg = "%1", dwords = 1, idle = 0 } })
  t.lacks(report.text, "%1")
end)

local function experiment(name, ...)
  local result = t.mirdbg { "--batch", "-l", examples .. name, ... }
  t.equal({ result.err, result.status }, { "", 0 })
  return result.out
end

t.case("examples/mul-to-shift.lua", function()
  local out = experiment("mul-to-shift.lua", sample)
  t.contains(out, "V_LSHLREV_B32_e64 3, %2")
  t.contains(out, "it would add a write to $scc")
  t.contains(out, "check: same")
end)

local function measure(rules, ...)
  local result = t.mirdbg { "--batch", "--json", "-l", rules, "-e", table.concat({ "measure", ... }, " ") }
  return require("dkjson").decode(result.out:match "[^\n]*\n$"), result.status
end

t.case("measure sums up a folder", function()
  local result, status = measure(t.root .. "/lua/mirdbg/rules.lua", "--glob=peep*.mir", "rule:*", examples)
  t.equal({ result.files, result.saved.instrs, result.verdicts, status }, { 1, 1, { same = 1 }, 0 })
  t.equal({ result.changed[1].name, result.changed[1].before.instrs }, { "scale", 11 })
  t.equal(result.firings["rule:shift-add"], 1)
end)

t.case("measure fails a wrong rule, and goes on past a file that it cannot read", function()
  local wrong = t.write("wrong.lua", [[mirdbg.rule "wrong" {
    match = "%d = V_MUL_LO_U32_e64 %x, %k", replace = "%d = V_LSHLREV_B32_e64 2, %x" }]])
  local result, status = measure(wrong, "rule:wrong", sample)
  t.equal({ result.verdicts, status }, { { differs = 1 }, 1 })
  result, status = measure(wrong, "--no-check", "rule:wrong", t.path "missing.mir", sample)
  t.equal({ result.verdicts, #result.errors, status }, { { unchecked = 1 }, 1, 2 })
end)

t.case("measure leaves the open file alone", function()
  local body = t.body_after(sample, "source mirdbg/rules.lua", "measure --no-check rule:* " .. sample)
  t.equal(body, t.body(t.read(sample)))
end)

t.case("examples/forward-copies.lua", function()
  local file = t.mir { "%0:vgpr_32 = IMPLICIT_DEF\n%1:vgpr_32 = COPY %0\n%2:av_32 = COPY %1\nS_ENDPGM 0, implicit %2" }
  local body = t.body_after(file, "source " .. examples .. "forward-copies.lua", "run forward-copies", "list")
  t.equal(body, "%0:vgpr_32 = IMPLICIT_DEF\n%2:av_32 = COPY %0\nS_ENDPGM 0, implicit %2")
end)

t.case("examples/switches.lua shows a change for every switch", function()
  local out = experiment "switches.lua"
  for _, switch in ipairs(t.ask(sample, "lua mirdbg.switches()").values[1]) do
    local section = out:match("== " .. switch.name:gsub("%p", "%%%0") .. ":(.-)\n\n")
    assert(section and section:find "\n[-+] ", switch.name .. " changed nothing:\n" .. out)
  end
  t.contains(out, "check: same -> differs")
end)

t.done()
