-- The examples in mirdbg-lua(3), and the completeness of that page and of the annotations.

local t = require "harness"

local sample = t.root .. "/examples/peephole.mir"
local manual = t.read(t.root .. "/man/mirdbg-lua.3")

local function unescape(text)
  local escapes = { ["\\-"] = "-", ["\\e"] = "\\", ["\\&"] = "" }
  local glyphs = { aq = "'", ti = "~", ga = "`" }
  return (text:gsub("\\%((%a%a)", glyphs):gsub("\\[-e&]", escapes))
end

local count = 0
for example in manual:gmatch "\n%.EX\n(.-\n)%.EE" do
  local code = unescape(example)
  count = count + 1
  t.case(("example %d: %s"):format(count, code:match "[^\n]*"), function()
    if code:find "^bb%.0:" then
      return t.equal_lines(code:gsub("^bb%.0:\n", ""), t.body(t.read(sample)))
    end
    local expected = {}
    for line in code:gmatch "%f[^\n]%-%-> ([^\n]*\n)" do
      expected[#expected + 1] = line
    end
    assert(#expected > 0, "the example shows no output")
    local result = t.mirdbg { "--batch", "-l", t.write("example.lua", code), sample }
    t.equal({ result.out, result.err, result.status }, { table.concat(expected), "", 0 })
  end)
end

local LIST_MEMBERS = [[
local fn = mirdbg.fn()
local mi = fn:at "%4"
local objects = { Function = fn, Block = mi.block, Loop = mi.block.loop, Instr = mi, Operand = mi[1],
                  Register = mi[1].reg, Gpu = fn.gpu }
for class, object in pairs(objects) do
  local _, members = debug.getupvalue(getmetatable(object).__index, 1)
  for name in pairs(members) do print("mirdbg." .. class, name) end
end
for name in pairs(mirdbg) do print("mirdbg", name) end
]]

t.case("every member is in the manual and in the annotations", function()
  local declared, class = {}, nil
  for line in t.read(t.root .. "/lua/annotations.lua"):gmatch "[^\n]+" do
    class = line:match "^%-%-%-@class ([%w.]+)" or class
    declared[("%s\t%s"):format(class, line:match "^%-%-%-@field ([%w_]+)")] = true
  end
  local members = t.mirdbg({ "--batch", "-l", t.write("members.lua", LIST_MEMBERS), sample }).out
  t.contains(members, "mirdbg.Instr\topcode")
  for member, name in members:gmatch "(%S+\t(%S+))" do
    assert(declared[member] or declared[member:gsub("Operand", "Register")], member .. " has no annotation")
    assert(manual:find("[.:]" .. name .. "%f[^%w_]"), member .. " is not in the manual")
  end
end)

t.done()
