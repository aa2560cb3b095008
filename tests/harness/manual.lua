-- Makes the text of mirdbg-commands(7) from the command table.

local t = require "harness"

local function escape(text)
  return (text:gsub("\\", "\\e"):gsub("%-", "\\-"):gsub("^[.']", "\\&%0"))
end

-- A sentence to a line, and a paragraph break for each blank line.
local function paragraphs(text, lines)
  for paragraph in (text .. "\n\n"):gmatch "(.-)\n\n+" do
    if paragraph ~= "" then
      lines[#lines + 1] = ".IP"
    end
    local is_table = paragraph:find "\n"
    lines[#lines + 1] = is_table and ".nf" or nil
    for line in (is_table and paragraph or paragraph:gsub("%. (%u)", ".\n%1")):gmatch "[^\n]+" do
      lines[#lines + 1] = escape(line)
    end
    lines[#lines + 1] = is_table and ".fi" or nil
  end
end

local opening = [[
.\" Generated from the command table by "make manual". Do not edit.
.TH MIRDBG-COMMANDS 7 2027-01-02 mirdbg "mirdbg Manual"
.SH NAME
mirdbg\-commands \- the commands and switches of mirdbg
.SH DESCRIPTION
These work at the prompt, after \fB\-e\fR, in scripts and from Lua.
The start of a name will do if no other command has it.
Quotes keep a word with spaces together.
.PP
A PLACE is a line number as listings show it; \fBbb.2:5\fR, which counts from 0; \fBbb.2\fR, for
its first instruction; a register, for its first definition; or \fB.\fR for the cursor.
An instruction keeps its number through every change, and a new one gets a number past the
function's last line.]]

local function switches(lines)
  lines[#lines + 1] = ".SH SWITCHES"
  for _, switch in ipairs(t.ask("--json", "set").switches) do
    lines[#lines + 1] = (".TP\n\\fB%s\\fR=%s"):format(escape(switch.name), escape(table.concat(switch.values, "|")))
    lines[#lines + 1] = escape(switch.help) .. "."
    lines[#lines + 1] = escape(("The default is %s; LLVM 22 is %s."):format(switch.values[1], switch.llvm22))
  end
end

return function()
  local lines, group = { opening }, nil
  for _, command in ipairs(t.ask("--json", "help").commands) do
    if command.group ~= group then
      group = command.group
      lines[#lines + 1] = ".SH " .. group:upper()
    end
    lines[#lines + 1] = (".TP\n\\fB%s\\fR %s"):format(command.name, escape(command.usage)):gsub(" $", "")
    lines[#lines + 1] = escape(command.summary) .. "."
    paragraphs(command.details, lines)
  end
  switches(lines)
  lines[#lines + 1] = ".SH SEE ALSO\n.BR mirdbg (1)\n"
  t.remove_scratch()
  return table.concat(lines, "\n")
end
