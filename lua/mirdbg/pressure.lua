-- A report on vector register pressure, and the command `hotspots`. Load them with
-- `-l mirdbg/pressure.lua`.

local pressure = {}

---@class mirdbg.BlockPeak
---@field block integer its number
---@field loop_depth integer
---@field sgpr integer
---@field vgpr integer
---@field agpr integer

---@class mirdbg.Holder
---@field reg string
---@field dwords integer how much of it is live
---@field idle integer how many instructions lie between the peak and its next use in the layout

---@class mirdbg.PressureReport
---@field vgpr integer the peak
---@field line integer? where it is first reached
---@field waves integer
---@field to_free integer? how many fewer VGPRs would let one more wave in
---@field blocks mirdbg.BlockPeak[] the tightest first
---@field holders mirdbg.Holder[] the VGPRs live at the peak, the longest idle first

local DEFAULT_ROWS = 5

local function block_peaks(fn)
  local peaks = {}
  for block in fn:blocks() do
    local peak = { block = block.number, loop_depth = block.loop and block.loop.depth or 0 }
    peak.sgpr, peak.vgpr, peak.agpr = 0, 0, 0
    for mi in block:instrs() do
      for bank, dwords in pairs(mi:pressure_after()) do
        peak[bank] = math.max(peak[bank], dwords)
      end
    end
    peaks[#peaks + 1] = peak
  end
  table.sort(peaks, function(a, b)
    return a.vgpr > b.vgpr or a.vgpr == b.vgpr and a.block < b.block
  end)
  return peaks
end

-- A mask has a bit for each half of a dword.
local function count_dwords(parts)
  local dwords = 0
  while parts ~= 0 do
    dwords, parts = dwords + (parts & 3 ~= 0 and 1 or 0), parts >> 2
  end
  return dwords
end

local function holders_at(fn, peak_instr)
  local positions, count = {}, 0
  for mi in fn:instrs() do
    count = count + 1
    positions[mi] = count
  end

  local holders = {}
  for reg in peak_instr:live_after() do
    if reg.bank == "vgpr" or reg.bank == "av" then
      local _, parts = reg:is_live_after(peak_instr)
      local idle = count
      for use in reg:uses() do
        -- A use above the peak is reached by going round a loop.
        idle = math.min(idle, (positions[use] - positions[peak_instr] - 1) % count)
      end
      holders[#holders + 1] = { reg = reg.name, dwords = count_dwords(parts), idle = idle }
    end
  end
  table.sort(holders, function(a, b)
    return a.idle > b.idle or a.idle == b.idle and a.reg < b.reg
  end)
  return holders
end

---Where the pressure is, and which registers are merely waiting there.
---@param fn mirdbg.Function
---@return mirdbg.PressureReport
function pressure.report(fn)
  local peak, resources = fn:peak(), fn:resources()
  return {
    vgpr = peak.vgpr,
    line = peak.vgpr_at and peak.vgpr_at.line,
    waves = peak.waves,
    to_free = resources.vgprs_for_next_wave and resources.vgprs - resources.vgprs_for_next_wave,
    blocks = block_peaks(fn),
    holders = peak.vgpr_at and holders_at(fn, peak.vgpr_at) or {},
  }
end

---@param report mirdbg.PressureReport
---@param rows integer? how many blocks and registers to list
---@return string
function pressure.format(report, rows)
  local lines = {}
  local function add(format, ...)
    lines[#lines + 1] = format:format(...)
  end
  add("peak %d VGPRs%s: %d waves", report.vgpr, report.line and " at line " .. report.line or "", report.waves)
  if report.to_free then
    add("%d fewer would let another wave in", report.to_free)
  end
  add("%-10s %5s %5s %5s %11s", "block", "VGPR", "SGPR", "AGPR", "loop depth")
  for i = 1, math.min(rows or DEFAULT_ROWS, #report.blocks) do
    local peak = report.blocks[i]
    add("%-10s %5d %5d %5d %11d", "bb." .. peak.block, peak.vgpr, peak.sgpr, peak.agpr, peak.loop_depth)
  end
  add("%-10s %6s  %s", "register", "dwords", "instructions from the peak to its next use")
  for i = 1, math.min(rows or DEFAULT_ROWS, #report.holders) do
    local holder = report.holders[i]
    add("%-10s %6d  %d", holder.reg, holder.dwords, holder.idle)
  end
  return table.concat(lines, "\n")
end

mirdbg.command "hotspots" {
  usage = "[--rows=N]",
  help = "Show the tightest blocks, and the VGPRs that wait longest at the peak",
  run = function(args)
    local rows = args.rows and (math.tointeger(args.rows) or error("--rows takes a number", 0))
    local report = pressure.report(mirdbg.fn())
    report.text = pressure.format(report, rows)
    return report
  end,
}

return pressure
