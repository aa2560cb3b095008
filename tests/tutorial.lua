-- Replays the transcripts of mirdbg-tutorial(7). With UPDATE=1 it writes them afresh instead.

local t = require "harness"

local PAGE, WIDTH = t.root .. "/man/mirdbg-tutorial.7", 100

local function unescape(text)
  return (text:gsub("\\f[BR]", ""):gsub("\\&", ""):gsub("\\%-", "-"):gsub("\\%(aq", "'"):gsub("\\%(ha", "^")
    :gsub("\\%(ti", "~"):gsub("\\e", "\\"))
end

local function escape(line)
  line = line:gsub("\\", "\\e"):gsub("%-", "\\-"):gsub("'", "\\(aq"):gsub("%^", "\\(ha"):gsub("~", "\\(ti")
  return (line:gsub("^%.", "\\&."):gsub("^(%(mirdbg%) )(.+)", "%1\\fB%2\\fR"):gsub("^(%$ )(.+)", "%1\\fB%2\\fR"))
end

local function words(text)
  return (text:gsub("%s+", " "))
end

-- Long lines break at a space.
local function typeset(text)
  local rows = {}
  for line in text:gmatch "([^\n]*)\n" do
    while #line > WIDTH do
      local head = line:sub(1, WIDTH + 1):match "^(.*%S) "
      rows[#rows + 1] = escape(head)
      line = "    " .. line:sub(#head + 1):match "%S.*"
    end
    rows[#rows + 1] = escape(line:match "^(.-)%s*$")
  end
  return table.concat(rows, "\n") .. "\n"
end

-- A session starts with an example that runs mirdbg, and goes on through those that follow it.
local page, sessions = t.read(PAGE), {}
for example in page:gmatch "\n%.EX\n(.-\n)%.EE" do
  example = unescape(example)
  local file = example:match "^%$ mirdbg %-%-repl (%S+)\n"
  sessions[#sessions + 1] = file and { file = file }
  table.insert(sessions[#sessions], example)
end

-- What mirdbg prints for each example of a session.
local function replay(session)
  local input, counts = {}, {}
  for index, example in ipairs(session) do
    for line in ("\n" .. example):gmatch "\n%(mirdbg%) ?([^\n]*)" do
      input[#input + 1] = line .. "\n"
    end
    counts[index] = #input
  end
  local output = t.spawn {
    "sh", "-c", 'exec "$0" --repl "$1" 2>&1', t.binary, session.file,
    input = table.concat(input), cwd = t.root, env = { LC_ALL = "C" },
  }.out
  local printed, index, prompts = { ("$ mirdbg --repl %s\n"):format(session.file) }, 1, 0
  for line in output:gmatch "[^\n]*\n" do
    prompts = prompts + (line:find "^%(mirdbg%)" and 1 or 0)
    index = index + (prompts > counts[index] and 1 or 0)
    printed[index] = (printed[index] or "") .. line
  end
  return printed
end

if os.getenv "UPDATE" then
  local fresh = {}
  for _, session in ipairs(sessions) do
    table.move(replay(session), 1, #session, #fresh + 1, fresh)
  end
  local file <close> = assert(io.open(PAGE, "w"))
  file:write((page:gsub("\n%.EX\n.-\n%.EE", function()
    return "\n.EX\n" .. typeset(table.remove(fresh, 1)) .. ".EE"
  end)))
  t.remove_scratch()
  return
end

t.case("it has the seven examples, and explains a spill in five commands and a regression in two", function()
  local function commands(session)
    return select(2, table.concat(session):gsub("%(mirdbg%)", ""))
  end
  t.equal({ #sessions, commands(sessions[1]), commands(sessions[2]) }, { 7, 5, 2 })
  t.contains(table.concat(sessions[1]), "64  matmul.cl:18")
  t.contains(table.concat(sessions[2]), "Pressure parts at machine-scheduler")
end)

t.case("the cure that it names stops the spills", function()
  t.needs "llc-22"
  local cured = t.write("cured.ll", (t.read(t.root .. "/examples/matmul.ll"):gsub('"1,1024"', '"1,512"')))
  local resources = t.ask(cured, "resources")
  t.equal({ resources.budget.vgprs, resources.spilled_vgprs }, { 128, 0 })
end)

for _, session in ipairs(sessions) do
  t.case(session.file, function()
    if session.file:find "%.ll$" then
      t.needs "llc-22"
      t.needs(table.concat(session):match "%-%-llc=(%S+)" or "llc-22")
    end
    local printed = replay(session)
    for index, example in ipairs(session) do
      t.equal(words(printed[index] or ""), words(example))
    end
  end)
end

t.done()
