-- A test case that runs some instructions on a wave, and looks at what they leave.

local t = require "harness"

-- `expect` has, for each register or address, its value in lane 0 or a list by lane or dword from 0.
return function(name, spec)
  t.case(name, function()
    local file = t.mir { cpu = spec.cpu, attr = spec.attr, header = spec.header, spec[1] .. "\nS_ENDPGM 0" }
    local commands, places = { "wave start " .. (spec.start or ""), "wave continue" }, {}
    for place in pairs(spec.expect) do
      places[#places + 1] = place
      commands[#commands + 1] = (place:find "^[%%$]" and "wave print " or "wave memory ") .. place
    end
    local _, answers = t.ask(file, table.unpack(commands))
    t.equal({ answers[2].state, answers[2].problem }, { "finished" })
    for index, place in ipairs(places) do
      local wanted, values = spec.expect[place], answers[index + 2].values
      for at, value in pairs(type(wanted) == "table" and wanted or { [0] = wanted }) do
        t.equal({ place, at, values[at + 1] }, { place, at, value })
      end
    end
  end)
end
