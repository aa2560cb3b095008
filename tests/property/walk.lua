-- Runs inside mirdbg: steps the passes in a random order, and holds every step to verify, the waves,
-- the proof and exact undo. It raises an error at the first fault, and otherwise prints how many steps each made.

local PASSES = { "saddr-to-vaddr", "fold-copies", "split", "lower-pred-copy", "expand-copies" }
local ONLY_COPIES = { split = true, ["lower-pred-copy"] = true, ["expand-copies"] = true }
local ROUNDS, MANUAL_SPLITS, WAVES = 2, 3, 4

local fn = mirdbg.fn()
local texts, tally = { [0] = fn:text() }, {}

local function fail(problem)
  local step = fn.revision
  error(("step %d, %s: %s\n%s"):format(step.number, step.pass or "as read", step.reason or "", problem), 0)
end

local function verify()
  local fault = mirdbg.exec("verify").faults[1]
  if fault then
    fail("verify: " .. fault.message)
  end
end

local function judge_step()
  local step = fn.revision
  texts[step.number] = fn:text()
  tally[step.pass] = (tally[step.pass] or 0) + 1
  verify()
  local result = mirdbg.exec(("check --no-proof --waves=%d %d %d"):format(WAVES, step.parent, step.number))
  if result.verdict ~= "same" then
    fail("check: " .. result.summary)
  end
  if ONLY_COPIES[step.pass] and not mirdbg.exec(("check --waves=1 %d %d"):format(step.parent, step.number)).proved then
    fail "it is not proved"
  end
end

local function step_through(pass)
  repeat
    local result = mirdbg.exec("step " .. pass)
    if result.steps > 0 then
      judge_step()
    end
  until result.done
end

local function collect(iterator)
  local list = {}
  for item in iterator do
    list[#list + 1] = item
  end
  return list
end

-- Any register that is live at any place, in any shape. Many such orders are rightly refused.
local function split_somewhere()
  local instrs = collect(fn:instrs())
  local mi = instrs[math.random(#instrs)]
  local live = mi:live_after()
  local shape = ({ "at", "around", "loop" })[math.random(3)]
  local place = math.random(3) == 1 and "bb." .. mi.block.number or mi.line
  if #live > 0 and pcall(mirdbg.exec, ("split %s %s %s"):format(live[math.random(#live)], shape, place)) then
    judge_step()
  end
end

local function shuffled(list)
  local copy = {}
  for i, item in ipairs(list) do
    table.insert(copy, math.random(i), item)
  end
  return copy
end

local function undo_everything()
  while fn.revision.number > 0 do
    local parent = fn.revision.parent
    mirdbg.exec "undo"
    if fn.revision.number ~= parent or fn:text() ~= texts[parent] then
      fail("undo did not bring back state " .. parent)
    end
  end
end

math.randomseed(tonumber(arg[1]))
verify()
for _ = 1, ROUNDS do
  for _, pass in ipairs(shuffled(PASSES)) do
    step_through(pass)
    for _ = 1, MANUAL_SPLITS do
      split_somewhere()
    end
  end
end
mirdbg.exec("write --force " .. arg[2])
undo_everything()
for pass, steps in pairs(tally) do
  print("steps", pass, steps)
end
