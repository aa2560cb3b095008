-- Copy statistics, and the command `copies`. Load them with `-l mirdbg/copies.lua`.

local copies = {}

---@class mirdbg.CopyCount
---@field route string the banks, as in "sgpr -> vgpr"
---@field count integer
---@field dwords integer how much they move
---@field in_loops integer
---@field physical integer how many read or write a physical register

local DWORD_BITS = 32

---Counts a function's copies by the banks that they cross, the commonest first.
---@param fn mirdbg.Function
---@return mirdbg.CopyCount[]
function copies.count(fn)
  local rows, by_route = {}, {}
  for mi in fn:instrs() do
    local to, from = mi.is_copy and mi[1], mi.is_copy and mi[2]
    if from and from.reg and to.reg then
      local route = ("%s -> %s"):format(from.bank or "?", to.bank or "?")
      local row = by_route[route]
      if not row then
        row = { route = route, count = 0, dwords = 0, in_loops = 0, physical = 0 }
        by_route[route], rows[#rows + 1] = row, row
      end
      row.count = row.count + 1
      row.dwords = row.dwords + (to.bits + DWORD_BITS - 1) // DWORD_BITS
      row.in_loops = row.in_loops + (mi.block.loop and 1 or 0)
      row.physical = row.physical + (to.is_virtual and from.is_virtual and 0 or 1)
    end
  end
  table.sort(rows, function(a, b)
    return a.count > b.count or a.count == b.count and a.route < b.route
  end)
  return rows
end

---@param rows mirdbg.CopyCount[]
---@return string
function copies.format(rows)
  local layout = "%-14s %7s %7s %9s %9s"
  local lines = { layout:format("", "copies", "dwords", "in loops", "physical") }
  for _, row in ipairs(rows) do
    lines[#lines + 1] = layout:format(row.route, row.count, row.dwords, row.in_loops, row.physical)
  end
  return #rows == 0 and "no copies" or table.concat(lines, "\n")
end

mirdbg.command "copies" {
  help = "Count the copies by the register banks that they cross",
  run = function()
    return { routes = copies.count(mirdbg.fn()) }
  end,
  show = function(result)
    return copies.format(result.routes)
  end,
}

return copies
