-- Random register allocations of the "virtual" functions of generate.lua, right and wrong.
-- A function is a list of lines here, and each change makes a new list.

local allocate = {}

local function pick(list)
  return list[math.random(#list)]
end

local function physical(file, first, dwords)
  local names = {}
  for i = 1, dwords do
    names[i] = file .. "gpr" .. first + i - 1
  end
  return "$" .. table.concat(names, "_")
end

local function shape_of(class)
  local bits = tonumber(class:match "^%a+_(%d+)")
  return class:find "^s" and "s" or "v", bits // 32
end

-- Each register's first and last line. One that the entry block hands on lives to the end.
local function find_ranges(lines)
  local ranges, order, block = {}, {}, -1
  for number, line in ipairs(lines) do
    block = block + (line:find "^bb%." and 1 or 0)
    for id in line:gmatch "%%(%d+)" do
      if not ranges[id] then
        ranges[id] = { id = id, first = number, block = block }
        order[#order + 1] = ranges[id]
      end
      ranges[id].last = ranges[id].block == 0 and block > 0 and #lines or number
    end
  end
  return ranges, order
end

-- A linear scan that takes any free register. With `slack`, a register is free that many lines too soon.
function allocate.assign(spec, slack)
  local lines = {}
  for line in spec[1]:gmatch "[^\n]+" do
    lines[#lines + 1] = line
  end
  local ranges, order = find_ranges(lines)
  local busy_until = { s = {}, v = {} }
  for _, range in ipairs(order) do
    range.file, range.dwords = shape_of(spec.header:match("id: " .. range.id .. ", class: ([%w_]+)"))
    local busy, free = busy_until[range.file], {}
    for first = 8, range.file == "s" and 88 or 120, range.dwords do
      local is_free = #free < 3
      for dword = first, first + range.dwords - 1 do
        is_free = is_free and (busy[dword] or 0) - slack < range.first
      end
      free[#free + 1] = is_free and first or nil
    end
    range.register = pick(free)
    for dword = range.register, range.register + range.dwords - 1 do
      busy[dword] = range.last
    end
  end
  for number, line in ipairs(lines) do
    lines[number] = line:gsub("%%(%d+)([.sub%d]*)", function(id, part)
      local range, dword = ranges[id], tonumber(part:match "%d+")
      return physical(range.file, range.register + (dword or 0), dword and 1 or range.dwords)
    end)
  end
  return lines
end

local function is_plain(line)
  return line:find " = " and not (line:find "_term" or line:find "\n" or line:find "^%$exec")
end

-- A line before which code can go, from `first` on and within `reach` lines if there is one.
local function place(lines, first, reach)
  local places = {}
  for number = first, math.min(#lines, first + reach) do
    places[#places + 1] = is_plain(lines[number]) and number or nil
  end
  return #places > 0 and pick(places) or first
end

local function anywhere(lines)
  return place(lines, 20, #lines)
end

local function register_near(lines, number, file)
  for at = number, 1, -1 do
    local found = {}
    for name in (lines[at]:find "\n" and "" or lines[at]):gmatch("%$" .. file .. "gpr%d+") do
      found[#found + 1] = name
    end
    if #found > 0 then
      return pick(found)
    end
  end
end

local function insert(lines, at, ...)
  local result = table.move(lines, 1, #lines, 1, {})
  for i, line in ipairs { ... } do
    table.insert(result, at + i - 1, line)
  end
  return result
end

local function whole_wave(spec, line)
  local wide = spec.cpu:find "^gfx9" or spec.attr
  local size, saved, exec = wide and 64 or 32, wide and "$sgpr96_sgpr97" or "$sgpr96", wide and "$exec" or "$exec_lo"
  return ("%s = S_MOV_B%d %s"):format(saved, size, exec),
    ("%s = S_MOV_B%d -1"):format(exec, size),
    line,
    ("%s = S_MOV_B%d %s"):format(exec, size, saved)
end

-- Ways to put a register's value somewhere else and get it back. Each gives the two halves.
local SHELTERS = {
  v = {
    function(_, register)
      return { "$vgpr130 = COPY " .. register, register .. " = V_MOV_B32_e32 77, implicit $exec" },
        { register .. " = COPY $vgpr130" }
    end,
    function(_, register)
      local slot = "%stack.0, $sgpr32, 0, implicit $exec"
      return { ("SI_SPILL_V32_SAVE %s, %s"):format(register, slot), register .. " = V_MOV_B32_e32 78, implicit $exec" },
        { ("%s = SI_SPILL_V32_RESTORE %s"):format(register, slot) }
    end,
    function(spec, register)
      return { whole_wave(spec, "$vgpr131 = COPY " .. register) }, { whole_wave(spec, register .. " = COPY $vgpr131") }
    end,
  },
  s = {
    function(_, register)
      return { "$sgpr98 = COPY " .. register, register .. " = S_MOV_B32 79" }, { register .. " = COPY $sgpr98" }
    end,
    function(_, register)
      return { ("$vgpr132 = SI_SPILL_S32_TO_VGPR %s, 9, $vgpr132"):format(register), register .. " = S_MOV_B32 80" },
        { register .. " = SI_RESTORE_S32_FROM_VGPR $vgpr132, 9" }
    end,
  },
}

local function shelter(spec, lines, from)
  local file = pick { "v", "v", "s" }
  local register = register_near(lines, from, file)
  local away, back = pick(SHELTERS[file])(spec, register)
  return table.concat(away, "\n"), table.concat(back, "\n"), register
end

-- It keeps what the function computes. The new code is one item of the list, so nothing gets into it.
function allocate.disguise(spec, lines)
  local at = anywhere(lines)
  local away, back, register = shelter(spec, lines, at)
  local holds_spills = table.concat(lines):find(register .. " = SI_SPILL_S32_TO_VGPR", 1, true)
  return holds_spills and lines or insert(lines, at, away .. "\n" .. back)
end

local MISTAKES = {
  -- A value comes back later, when exec or the value may have changed.
  function(spec, lines)
    local from = anywhere(lines)
    local away, back = shelter(spec, lines, from)
    return insert(insert(lines, place(lines, from, 12), back), from, away)
  end,
  -- A range is split by copies, wherever they fall.
  function(_, lines)
    local from = anywhere(lines)
    local to, register = place(lines, from, 15), register_near(lines, from, "v")
    local result = insert(insert(lines, to, register .. " = COPY $vgpr133"), from, "$vgpr133 = COPY " .. register)
    for number = from + 1, to do
      result[number] = result[number]:gsub("%" .. register .. "%f[^%w_]", "$vgpr133")
    end
    return result
  end,
  -- An instruction moves.
  function(_, lines)
    local from = anywhere(lines)
    local result = insert(lines, place(lines, math.min(from + 2, #lines), 8), lines[from])
    table.remove(result, from)
    return result
  end,
  -- A lane mask is made in another way, or exec is not restored.
  function(_, lines)
    local candidates, result = {}, insert(lines, 1)
    for number, line in ipairs(lines) do
      candidates[#candidates + 1] = line:find "= S_%u+%d?_B.*%$scc" and not line:find "LSHL" and number or nil
    end
    local at = pick(candidates)
    local respelled = result[at]:gsub("S_%u+%d?_B", pick { "S_AND_B", "S_OR_B", "S_XOR_B", "S_ANDN2_B" })
    result[at] = math.random(3) == 1 and not result[at]:find "_term" and "S_NOP 0" or respelled
    return result
  end,
  -- An operand names a neighbour.
  function(_, lines)
    local at, result = anywhere(lines), insert(lines, 1)
    local other = register_near(lines, at - math.random(3), "v")
    result[at] = result[at]:gsub("(= .-)%$vgpr%d+%f[^%w_]", "%1" .. other, 1)
    return result
  end,
}

-- It may or may not keep what the function computes.
function allocate.tamper(spec, lines)
  return pick(MISTAKES)(spec, lines)
end

return allocate
