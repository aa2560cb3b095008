-- Flips each switch, and prints what that changes in the result of its pass: the lines
-- that only the default gives (-) and those that only the other value gives (+).
--
--   mirdbg --batch -l examples/switches.lua               on the example for each switch
--   mirdbg --batch -l examples/switches.lua -- FILE...    on your own files

local folder = arg[0]:match "^.*/" or ""

-- The example and the commands that show each switch at work. `setup` names a register of the
-- example, so on other files the pass `split` chooses instead.
local trials = {
  ["saddr.scratch"] = { "saddr-scratch.mir", pass = "saddr-to-vaddr" },
  ["fold.physreg-dest"] = { "no-fold-to-physregs.mir", pass = "fold-copies" },
  ["fold.constant-physregs"] = { "constant-physreg-fold.mir", pass = "fold-copies" },
  ["fold.failed-commute"] = { "failed-commute.mir", pass = "fold-copies" },
  ["split.vector-copy"] = { "pred-copy.mir", setup = "split %1 bb.1" },
  ["lower.whole-wave"] = { "pred-copy.mir", setup = "split %1 bb.1", pass = "lower-pred-copy" },
  ["expand.dead-parts"] = { "dead-subregister-copies.mir", pass = "expand-copies" },
}

local function outcome(trial, switch, value)
  mirdbg.cmd.set(switch.name, value)
  if trial.setup then
    mirdbg.exec(#arg == 0 and trial.setup or "run split")
  end
  if trial.pass then
    mirdbg.cmd.run(trial.pass)
  end
  local lines = {}
  for mi in mirdbg.fn():instrs() do
    lines[#lines + 1] = tostring(mi)
  end
  local verdict = mirdbg.exec("check").verdict
  if mirdbg.fn().revision.number > 0 then
    mirdbg.exec "undo --all"
  end
  mirdbg.cmd.set(switch.name, switch.value)
  return lines, verdict
end

local function add_unmatched(report, sign, lines, others)
  local spare = {}
  for _, line in ipairs(others) do
    spare[line] = (spare[line] or 0) + 1
  end
  for _, line in ipairs(lines) do
    spare[line] = (spare[line] or 0) - 1
    report[#report + 1] = spare[line] < 0 and sign .. " " .. line or nil
  end
end

local function compare(trial, switch, fn)
  mirdbg.cmd["function"](fn.name)
  local before, old_verdict = outcome(trial, switch, switch.default)
  local after, new_verdict = outcome(trial, switch, switch.other)
  local report = {}
  add_unmatched(report, "-", before, after)
  add_unmatched(report, "+", after, before)
  if #report > 0 then
    print(("%s, check: %s -> %s"):format(fn.name, old_verdict, new_verdict))
    print(table.concat(report, "\n"))
  end
end

for switch in mirdbg.switches() do
  local trial = trials[switch.name]
  print(("== %s: %s -> %s"):format(switch.name, switch.default, switch.other))
  for _, path in ipairs(#arg > 0 and arg or { folder .. trial[1] }) do
    mirdbg.cmd.open(path)
    for fn in mirdbg.functions() do
      compare(trial, switch, fn)
    end
  end
  print()
end

-- That a switch loses lanes is a finding here, not a failure.
os.exit(0)
