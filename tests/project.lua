-- Holds the tree to its own rules, and the manual and the examples to the program.

local t = require "harness"

local LAYERS = [[base target ir llvmir text function analysis compare pass wave llc check reduce view
  session command script ui]]

t.case("each folder of src includes only those before it", function()
  local rank, count = {}, 0
  for name in LAYERS:gmatch "%a+" do
    count = count + 1
    rank[name] = count
  end
  local includes = t.spawn({ "grep", "-r", "--include=*.[ch]", '^#include "', ".", cwd = t.root .. "/src" }).out
  local seen = 0
  for file, folder, included in includes:gmatch '%./(([%a]+)/[^:\n]*):#include "(%a+)/' do
    assert(rank[included] <= rank[folder], file .. " includes from " .. included)
    local judges = folder == "wave" or folder == "check"
    assert(not judges or included ~= "pass", file .. " shares code with the passes that it judges")
    seen = seen + 1
  end
  assert(seen > 100, "the includes were not found")
end)

t.case("no type name is defined twice", function()
  local closing = "^(typedef .*)?} [A-Z]\\w*;"
  local ends = t.spawn({ "grep", "-rE", "--include=*.[ch]", closing, ".", cwd = t.root .. "/src" }).out
  local homes, twice = {}, {}
  for file, name in ends:gmatch "%./([^:\n]*):[^\n]*} ([%w_]+);" do
    twice[#twice + 1] = homes[name] and ("%s in %s and %s"):format(name, homes[name], file)
    homes[name] = file
  end
  assert(homes.Module, "the types were not found")
  t.equal(twice, {})
end)

t.case("mirdbg-commands(7) is what the command table says", function()
  local manual = t.spawn { arg[-1], "-e", 'io.write(require "harness.manual"())' }
  assert(manual.out == t.read(t.root .. "/man/mirdbg-commands.7"), "it is stale: run `make manual`")
end)

t.case("mirdbg(1) has every option", function()
  local manual = t.read(t.root .. "/man/mirdbg.1"):gsub("\\%-", "-")
  for option in t.mirdbg({ "--help" }).out:gmatch "%-(%-[%a-]+)" do
    t.contains(manual, option)
  end
end)

t.case("the lit example passes FileCheck, and fails it without the pass", function()
  t.needs "FileCheck-22"
  local example = t.root .. "/examples/lit-test.mir"
  local function run(line)
    line = line:gsub("mirdbg", '"$0"'):gsub("FileCheck", "FileCheck-22"):gsub("%%s", '"$1"')
    return t.spawn({ "sh", "-c", line, t.binary, example }).status
  end
  local lines = 0
  for line in t.read(example):gmatch "RUN: (mirdbg[^\n]*)" do
    t.equal(run(line), 0)
    t.equal(run(line:gsub("fold%-copies", "none")), 1)
    lines = lines + 1
  end
  t.equal(lines, 2)
end)

t.case("bash completes options, passes and switches", function()
  local function complete(line)
    local script = '. "$0"; COMP_LINE=$2 COMP_POINT=${#2}; _mirdbg "$1"; echo "${COMPREPLY[*]}"'
    return t.spawn({ "bash", "-c", script, t.root .. "/src/ui/completion/mirdbg", t.binary, line }).out
  end
  t.equal(complete "mirdbg --bat", "--batch\n")
  t.equal(complete "mirdbg -run-pass=split,fo", "split,fold-copies\n")
  t.equal(complete "mirdbg --set lower.whole-wave=of", "off\n")
  t.equal(complete "mirdbg -e bis", "bisect\n")
end)

t.done()
