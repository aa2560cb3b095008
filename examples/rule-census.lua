-- An experiment over a folder: which of the shipped rules fire, what they do to size and pressure,
-- and, with `check`, whether any lane changes. The exit status is 1 if one does.
--
--   mirdbg --batch -l examples/rule-census.lua -- FOLDER [GLOB [check]]

require "mirdbg.rules"

local folder, glob, checking = arg[1], arg[2] or "*.mir", arg[3] == "check"
if not folder then
  mirdbg.warn "usage: mirdbg --batch -l rule-census.lua -- FOLDER [GLOB [check]]"
  os.exit(2)
end

local firings, faults = {}, 0
mirdbg.on_step("count", function(step)
  firings[step.pass] = (firings[step.pass] or 0) + 1
end)

local function try_rules(fn)
  local size, vgprs = fn.size, fn:peak().vgpr
  mirdbg.cmd["function"](fn.name)
  mirdbg.exec "run rule:*"
  if fn.revision.number == 0 then
    return
  end
  local verdict = checking and mirdbg.exec("check").verdict or "unchecked"
  faults = faults + (verdict == "differs" and 1 or 0)
  local change = "  %s: %d -> %d instructions, %d -> %d VGPRs, %s"
  print(change:format(fn.name, size, fn.size, vgprs, fn:peak().vgpr, verdict))
end

for path in mirdbg.files(folder, glob) do
  print(path)
  mirdbg.cmd.open(path)
  for fn in mirdbg.functions() do
    try_rules(fn)
  end
end

for name in mirdbg.defined "rule" do
  print(("%6d  %s"):format(firings["rule:" .. name] or 0, name))
end
os.exit(faults == 0)
