-- Holds the incremental liveness to a plain model that starts from nothing after every edit.
local t = require "harness"

local WIDTHS = { [0] = 1, 1, 2, 2, 4, 4, 1, 2 } -- of %0 and up, in dwords
local CLASSES = { [0] = "vgpr_32", "vgpr_32", "vreg_64", "vreg_64", "vreg_128", "vreg_128", "sreg_32", "sreg_64" }
local FIRST_VGPR, LAST_VGPR, FIRST_SAVED = 37, 42, 40 -- calls keep $vgpr40 and up

local function pick(list)
  return list[math.random(#list)]
end

-- An operand is {text, units, rest}. A unit is a dword, such as "%2:1" or "$vgpr40", and `rest`
-- lists all the units of a virtual register.
local function virtual_operand(whole)
  local number, names, units, rest = math.random(0, #WIDTHS), {}, {}, {}
  local width = WIDTHS[number]
  local count = whole and width or math.random(width)
  local first = math.random(0, width - count)
  for dword = 0, width - 1 do
    rest[#rest + 1] = ("%%%d:%d"):format(number, dword)
    if dword >= first and dword < first + count then
      names[#names + 1], units[#units + 1] = "sub" .. dword, rest[#rest]
    end
  end
  local subreg = count < width and "." .. table.concat(names, "_") or ""
  return { text = "%" .. number .. subreg, units = units, rest = count < width and rest or nil }
end

local function physical_operand()
  local count, units = math.random(3), {}
  local first = math.random(FIRST_VGPR, LAST_VGPR - count + 1)
  for number = first, first + count - 1 do
    units[#units + 1] = "$vgpr" .. number
  end
  return { text = "$" .. table.concat(units, "_"):gsub("%$", ""), units = units }
end

local function add(set, units)
  for _, unit in ipairs(units) do
    set[unit] = true
  end
end

local function random_instr()
  local instr = { text = "S_NOP 0", reads = {}, ends = {}, defines = {} }
  if math.random(12) == 1 then
    instr.text = "S_NOP 1, csr_amdgpu"
    for number = FIRST_VGPR, FIRST_SAVED - 1 do
      instr.ends["$vgpr" .. number] = true
    end
  end
  for _ = 1, math.random(0, 3) do
    local operand = math.random(3) == 1 and physical_operand() or virtual_operand()
    local is_def, undef = math.random(5) <= 2, math.random(4) == 1
    undef = undef and (not is_def or operand.rest)
    local flags = (undef and "undef " or "") .. (math.random(6) > 1 and "" or is_def and "dead " or "killed ")
    instr.text = ("%s, implicit%s %s%s"):format(instr.text, is_def and "-def" or "", flags, operand.text)
    if is_def then
      add(instr.defines, operand.units)
      add(instr.ends, undef and operand.rest or operand.units)
    elseif not undef then
      add(instr.reads, operand.units)
    end
  end
  return instr
end

local function random_phi(block_count)
  local result, input, from = virtual_operand(true), virtual_operand(), math.random(block_count)
  local text = ("%s = PHI %s, %%bb.%d"):format(result.text, input.text, from - 1)
  local instr = { text = text, reads = {}, ends = {}, defines = {}, from = from, input = input.units }
  add(instr.ends, result.units)
  add(instr.defines, result.units)
  return instr
end

-- With `near`, the branch is short and rarely leaves a block unreachable.
local function branch(block_count, near)
  local target, jumps = math.random(block_count), math.random(near and 20 or 3) == 1
  target = near and math.max(1, math.min(block_count, near + math.random(-2, 3))) or target
  local text = (jumps and "S_BRANCH %%bb.%d" or "S_CBRANCH_EXECZ %%bb.%d, implicit $exec"):format(target - 1)
  return { text = text, reads = {}, ends = {}, defines = {}, target = target, jumps = jumps }
end

local function any_instr(block_count, sparse)
  if sparse and math.random(4) > 1 then
    return { text = "S_NOP 2", reads = {}, ends = {}, defines = {} }
  end
  local roll = math.random(30)
  return roll == 1 and branch(block_count) or roll == 2 and random_phi(block_count) or random_instr()
end

-- The model. A program is a list of blocks, each a list of instructions with a `live_in`.

local function successors(program, index)
  local block, found = program[index], {}
  for _, instr in ipairs(block) do
    found[#found + 1] = instr.target
  end
  found[#found + 1] = not block[#block].jumps and program[index + 1] and index + 1 or nil
  return found
end

local function merge(into, from, except)
  local grew = false
  for unit in pairs(from) do
    if not into[unit] and not (except and except[unit]) then
      into[unit], grew = true, true
    end
  end
  return grew
end

-- Sets by block and gap, where gap 0 is the head.
local function empty_sets(program)
  local sets = {}
  for b, block in ipairs(program) do
    sets[b] = {}
    for gap = 0, #block do
      sets[b][gap] = {}
    end
  end
  return sets
end

local function solve(program)
  local needed, defined = empty_sets(program), empty_sets(program)
  for b, block in ipairs(program) do
    add(defined[b][0], block.live_in)
    for i, instr in ipairs(block) do
      merge(needed[b][i - 1], instr.reads)
      merge(defined[b][i], instr.defines)
      if instr.from then
        add(needed[instr.from][#program[instr.from]], instr.input)
      end
    end
  end
  repeat
    local grew = false
    for b, block in ipairs(program) do
      for i = 1, #block do
        local back = #block + 1 - i
        merge(defined[b][i], defined[b][i - 1], block[i].ends)
        grew = merge(needed[b][back - 1], needed[b][back], block[back].ends) or grew
      end
      for _, to in ipairs(successors(program, b)) do
        grew = merge(needed[b][#block], needed[to][0]) or grew
        grew = merge(defined[to][0], defined[b][#block]) or grew
      end
    end
  until not grew
  return function(b, gap)
    local pressure, by_register = { 0, 0, 0 }, {}
    for unit in pairs(needed[b][gap]) do
      if defined[b][gap][unit] then
        local name = unit:match "[^:]+"
        local bank = (name == "%6" or name == "%7") and 1 or 2
        pressure[bank], by_register[name] = pressure[bank] + 1, (by_register[name] or 0) + 1
      end
    end
    return pressure, by_register
  end
end

local function expectation(program, probe_block, probe_gap)
  local live_at, after, peak = solve(program), {}, { 0, 0, 0 }
  for b, block in ipairs(program) do
    for gap = 0, #block do
      local pressure = live_at(b, gap)
      after[#after + 1] = gap > 0 and pressure or nil
      peak = { math.max(peak[1], pressure[1]), math.max(peak[2], pressure[2]), 0 }
    end
  end
  return { after = after, peak = peak, live = select(2, live_at(probe_block, probe_gap)) }
end

-- The scenario.

local function random_program(block_count, block_size, sparse)
  local program, lines = {}, {}
  for b = 1, block_count do
    local live_in = (not sparse or b == 1) and physical_operand()
    program[b] = { live_in = live_in and live_in.units or {} }
    lines[#lines + 1] = ("bb.%d:\n%s"):format(b - 1, live_in and "liveins: " .. live_in.text or "")
    local size = math.random(block_size)
    for i = 1, size do
      local branches = i == size and math.random(2) == 1
      program[b][i] = branches and branch(block_count, sparse and b) or any_instr(block_count, sparse)
      lines[#lines + 1] = program[b][i].text
    end
  end
  local header = { "registers:" }
  for number = 0, #CLASSES do
    header[#header + 1] = ("  - { id: %d, class: %s }"):format(number, CLASSES[number])
  end
  return program, t.mir { header = table.concat(header, "\n"), table.concat(lines, "\n") }
end

local function clone(program)
  local copy = {}
  for b, block in ipairs(program) do
    copy[b] = table.move(block, 1, #block, 1, { live_in = block.live_in })
  end
  return copy
end

-- Makes one change to the newest of `states`, or goes back one, and returns the command for it.
local function change(states, actions)
  local action = pick(actions)
  if action == "undo" and #states > 1 then
    table.remove(states)
    return "undo"
  end
  local program = clone(states[#states])
  states[#states + 1] = program
  local b = math.random(#program)
  local index, instr = math.random(#program[b]), any_instr(#program)
  local place = ("bb.%d:%d"):format(b - 1, index - 1)
  if action == "erase" and #program[b] > 1 then
    table.remove(program[b], index)
    return "erase " .. place
  elseif action == "edit" then
    program[b][index] = instr
    return ("edit %s %s"):format(place, instr.text)
  end
  table.insert(program[b], index, instr)
  return ("insert %s %s"):format(place, instr.text)
end

local function fault_list(result)
  local list = {}
  for i, fault in ipairs(result.faults) do
    list[i] = ("bb.%d %s %s"):format(fault.block, fault.kind, fault.instr and fault.instr.text or "")
  end
  return list
end

local function run_scenario(seed, shape)
  math.randomseed(seed)
  local program, file = random_program(shape.blocks, shape.size, shape.sparse)
  local states, script, expected = { program }, {}, {}
  for round = 1, shape.rounds do
    for _ = 1, round > 1 and math.random(shape.burst) or 0 do
      script[#script + 1] = change(states, shape.actions[round * #shape.actions // (shape.rounds + 1) + 1])
    end
    program = states[#states]
    local b = math.random(#program)
    local gap = math.random(#program[b])
    script[#script + 1] = ("pressure\nlive bb.%d:%d"):format(b - 1, gap - 1)
    expected[round] = expectation(program, b, gap)
  end
  local commands, saved = t.write("script", table.concat(script, "\n") .. "\n"), t.path "saved.mir"
  local verified, answers = t.ask(file, "source " .. commands, "write --force " .. saved, "verify")
  t.equal({ seed, fault_list(verified) }, { seed, fault_list(t.ask(saved, "verify")) })
  local round = 0
  for i, answer in ipairs(answers) do
    if answer.after and answer.peak then
      round = round + 1
      local live = {}
      for _, entry in ipairs(answers[i + 1].live) do
        live[entry.register] = entry.dwords
      end
      local where = ("seed %d, round %d"):format(seed, round)
      t.equal({ where, { after = answer.after, peak = answer.peak, live = live } }, { where, expected[round] })
    end
  end
  t.equal(round, shape.rounds)
end

local MIXED = { "insert", "erase", "edit", "undo" }

t.case("edits and undo in small graphs with loops, PHIs and calls", function()
  for seed in t.seeds(8) do
    run_scenario(seed, { blocks = 1 + seed % 8, size = 5, rounds = 40, burst = 2, actions = { MIXED } })
  end
end)

t.case("long ranges over structured code that seldom touches them", function()
  for seed in t.seeds(8) do
    run_scenario(seed, { blocks = 50, size = 2, sparse = true, rounds = 8, burst = 2, actions = { MIXED } })
  end
end)

t.case("many edits between questions", function()
  for seed in t.seeds(2) do
    run_scenario(seed, { blocks = 40, size = 8, rounds = 6, burst = 120, actions = { MIXED } })
  end
end)

t.case("a function that grows by hundreds of instructions and shrinks again", function()
  for seed in t.seeds(1) do
    local actions = { { "insert" }, { "erase" }, { "undo" } }
    run_scenario(seed, { blocks = 2, size = 200, rounds = 12, burst = 400, actions = actions })
  end
end)

t.done()
