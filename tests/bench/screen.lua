-- What a key costs on the screen, in a function of 1,000 instructions and in one of 100,000.
--
-- Each key is followed by one that only reads the process's CPU clock. A key's cost is the time
-- between two readings, less the median time of a reading alone. It covers running the command,
-- drawing and writing to the terminal, a quarter of the way down the function.

local bench = require "harness.bench"
local t = require "harness"
local terminal = require "terminal"

local PRESSES, SIZES = 100, { 1000, 100000 }

-- 64 values are always live, and one instruction in five is a constant that can be folded.
local function write_function(size, block_size)
  local lines, values, next_reg = { "liveins: $vgpr0" }, {}, 0
  local function add(class, format, ...)
    next_reg = next_reg + 1
    lines[#lines + 1] = ("%%%d:%s = " .. format):format(next_reg, class, ...)
    return next_reg
  end
  for i = 1, 64 do
    values[i] = add("vgpr_32", "V_ADD_U32_e32 %d, $vgpr0, implicit $exec", i)
  end
  local turn, blocks = 0, 0
  while next_reg < size do
    local constant = add("sreg_32", "S_MOV_B32 %d", turn % 60 + 2)
    for step = 1, 4 do
      turn = turn + 1
      local slot = turn % 64 + 1
      local other = step == 1 and constant or values[(turn + 23) % 64 + 1]
      values[slot] = add("vgpr_32", "V_XOR_B32_e32 %%%d, %%%d, implicit $exec", other, values[slot])
    end
    if next_reg // block_size > blocks then
      blocks = blocks + 1
      lines[#lines + 1] = ("bb.%d:"):format(blocks)
    end
  end
  lines[#lines + 1] = "S_ENDPGM 0, implicit %" .. table.concat(values, ", implicit %")
  return t.mir { cpu = "gfx90a", table.concat(lines, "\n") }
end

local clock = t.write("clock.lua", [[
  readings = {}
  mirdbg.bind("Q", "lua readings[#readings + 1] = os.clock()")
  function report(path)
    local file <close> = io.open(path, "w")
    file:write(table.concat(readings, "\n"))
    readings = {}
    print("wrote " .. path:match "%w*$" .. ".")
  end]])

-- The sorted times between readings, in milliseconds.
local function press(screen, key, count)
  local path = t.path()
  screen:type("Q" .. (key .. "Q"):rep(count or PRESSES))
  screen:command(("lua report %q"):format(path))
  screen:wait_for("wrote " .. path:match "%w*$" .. ".")
  local times, last = {}, nil
  for line in io.lines(path) do
    times[#times + 1] = last and (tonumber(line) - last) * 1e3
    last = tonumber(line)
  end
  table.sort(times)
  return times
end

local keys = {
  { "move a line", "j" },
  { "move a page", "\6\2" },
  { "step", "s" },
  { "undo", "u" },
  { "redo", "\18" },
}

local once = { "the first step, which chooses a pass and starts it", "starting, up to the first screen" }

local function measure(size, block_size)
  local screen = terminal.open { write_function(size, block_size), "-l", clock, cols = 160, rows = 50 }
  local path = t.path()
  screen:type "Q"
  screen:command(("lua report %q"):format(path))
  screen:wait_for "wrote "
  local first_screen = tonumber(t.read(path)) * 1e3
  local first_step = press(screen, "s", 1)[1]
  -- A quarter of the steps go into the history, and the cursor follows the next ones.
  screen:command(("lua for _ = 1, %d do mirdbg.exec 'step fold-copies' end"):format(size // 20))
  screen:type "Osc"
  local reading, costs = press(screen, "")[PRESSES // 2], {}
  for index, key in ipairs(keys) do
    screen:type "c"
    local times = press(screen, key[2])
    costs[index] = { median = (times[PRESSES // 2] - reading) / #key[2], worst = times[PRESSES] - reading }
  end
  screen:wait_for(("fold-copies step %d "):format(size // 20 + PRESSES + 2))
  costs[#keys + 1] = { median = first_step - reading, worst = first_step - reading }
  costs[#keys + 2] = { median = first_screen, worst = first_screen }
  screen:quit()
  screen:tmux "kill-server"
  return costs
end

for _, shape in ipairs { { "one block", math.maxinteger }, { "blocks of 50", 50 } } do
  local row = bench.table(
    ("A key on a 160x50 screen, with %s"):format(shape[1]),
    { "key", "ms at 1,000", "ms at 100,000", "ratio", "slowest ms at 100,000" }
  )
  local small, large = measure(SIZES[1], shape[2]), measure(SIZES[2], shape[2])
  for index, cost in ipairs(large) do
    local name = keys[index] and keys[index][1] or once[index - #keys]
    row(name, small[index].median, cost.median, cost.median / small[index].median, cost.worst)
  end
end
bench.done()
