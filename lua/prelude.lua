-- The part of the `mirdbg` table that needs no C. It runs once, when the interpreter starts, and
-- returns the helpers that src/script calls.

-- luacheck: globals mirdbg print os.exit io.write arg

local library_folder, config_folder, interactive, quoted = ...
local helpers = {}

-- Modules are never looked for in the working folder.
local function absolute_entries(path)
  local entries = {}
  for entry in path:gmatch "[^;]+" do
    entries[#entries + 1] = entry:find "^/" and entry or nil
  end
  return table.concat(entries, ";")
end

package.path = absolute_entries(("%s/?.lua;%s/?.lua;%s"):format(library_folder, config_folder, package.path))
package.cpath = absolute_entries(package.cpath)

print = mirdbg.print
os.exit = mirdbg.exit

-- An interface owns the terminal, so what a script writes reaches it a line at a time.
local unwritten = {}

local function flush()
  if #unwritten > 0 then
    print(table.concat(unwritten))
    unwritten = {}
  end
end

if interactive then
  local write = io.write
  function io.write(...)
    if io.output() ~= io.stdout then
      return write(...)
    end
    local text = table.concat { ... }
    local lines, rest = text:match "^(.*)\n(.*)$"
    if lines then
      unwritten[#unwritten + 1], text = lines, rest
      flush()
    end
    unwritten[#unwritten + 1] = text ~= "" and text or nil
    return io.stdout
  end
end

-- Lists. A generic `for` hands back only the last value, so its position is kept on the side: a
-- stack of them, since loops over one list may nest.

local positions = setmetatable({}, { __mode = "k" })

-- The guess is wrong when an inner loop was left early, or the list has changed.
local function position_of(list, value, guess)
  if rawequal(list[guess], value) then
    return guess
  end
  for i, element in ipairs(list) do
    if rawequal(element, value) then
      return i
    end
  end
  return #list
end

helpers.list_metatable = {
  __call = function(list, _, last)
    local loops = positions[list] or {}
    local position = last == nil and 1 or position_of(list, last, table.remove(loops)) + 1
    positions[list], loops[#loops + 1] = loops, list[position] ~= nil and position or nil
    return list[position]
  end,
  __tostring = function(list)
    return mirdbg.inspect(list)
  end,
}

-- Showing values.

local WIDTH, DEPTH = 100, 8

local function has_own_text(value)
  local metatable = getmetatable(value)
  return type(metatable) == "table" and metatable ~= helpers.list_metatable and metatable.__tostring
end

local function show(value, indent, enclosing)
  if type(value) == "string" then
    return (("%q"):format(value):gsub("\\\n", "\\n"))
  elseif type(value) ~= "table" or has_own_text(value) then
    return tostring(value)
  elseif enclosing[value] or #indent > 2 * DEPTH then
    return "{...}"
  end

  enclosing[value] = true
  local inner, items, fields = indent .. "  ", {}, {}
  while rawget(value, #items + 1) ~= nil do
    items[#items + 1] = show(value[#items + 1], inner, enclosing)
  end
  for key, member in pairs(value) do
    if not items[key] then
      local is_name = type(key) == "string" and key:find "^[%a_][%w_]*$"
      local label = is_name and key or "[" .. show(key, inner, enclosing) .. "]"
      fields[#fields + 1] = label .. " = " .. show(member, inner, enclosing)
    end
  end
  enclosing[value] = nil
  table.sort(fields)
  table.move(fields, 1, #fields, #items + 1, items)

  local line = table.concat(items, ", ")
  if #indent + #line <= WIDTH and not line:find "\n" then
    return line == "" and "{}" or "{ " .. line .. " }"
  end
  return "{\n" .. inner .. table.concat(items, ",\n" .. inner) .. "\n" .. indent .. "}"
end

function mirdbg.inspect(value)
  local fields = value
  if type(value) == "table" and has_own_text(value) then
    fields = {}
    for key, member in pairs(value) do
      fields[key] = member
    end
  end
  return show(fields, "", {})
end

function helpers.show_values(...)
  flush()
  local texts = table.pack(...)
  for i = 1, texts.n do
    texts[i] = type(texts[i]) == "string" and texts[i] or show(texts[i], "", {})
  end
  return table.concat(texts, "\t")
end

-- What a scripted command returned, as a record with the text to show.
function helpers.command_result(show_result, value)
  flush()
  local result = {}
  if type(value) == "table" and #value == 0 then
    for key, member in pairs(value) do
      result[key] = member
    end
  elseif type(value) ~= "string" then
    result.value = value
  end
  if show_result then
    result.text = tostring(show_result(value))
  elseif value ~= nil then
    result.text = result.text or helpers.show_values(value)
  end
  return result
end

-- Commands as functions: mirdbg.cmd.pressure { virtual = true }.

local function word_of(value)
  local metatable = getmetatable(value)
  return tostring(metatable and metatable.__name == "an instruction" and value.line or value)
end

local function option_words(arguments)
  local words = {}
  for key, value in pairs(arguments) do
    if type(key) == "string" and value then
      local option = "--" .. key:gsub("_", "-")
      words[#words + 1] = value == true and option or option .. "=" .. quoted(word_of(value))
    end
  end
  table.sort(words)
  return words
end

local RAW_LAST_WORDS = { TEXT = true, COMMAND = true, CODE = true }

local function command_line(command, arguments)
  local words = option_words(arguments)
  local last_is_raw = RAW_LAST_WORDS[command.usage:match "(%u+)%]?$"]
  for i, argument in ipairs(arguments) do
    local word = word_of(argument)
    words[#words + 1] = last_is_raw and i == #arguments and word or quoted(word)
  end
  return command.name .. " " .. table.concat(words, " ")
end

mirdbg.cmd = setmetatable({}, {
  __index = function(_, name)
    for command in mirdbg.commands() do
      if command.name == name or command.name == tostring(name):gsub("_", "-") then
        return function(...)
          return mirdbg.exec(command_line(command, type((...)) == "table" and ... or { ... }))
        end
      end
    end
    error(("there is no command '%s'"):format(name), 2)
  end,
})

-- Running code for the interfaces.

local script_folders = {}

-- Closing the result leaves the file.
function helpers.enter_file(arguments)
  local folder = arguments[0]:match "^(.*)/" or "."
  table.insert(script_folders, folder)
  local outer_arguments = arg
  arg = arguments
  return setmetatable({}, {
    __close = function()
      table.remove(script_folders)
      arg = outer_arguments or arguments
      flush()
    end,
  })
end

-- A script can require what lies beside it, once everywhere else has been tried.
table.insert(package.searchers, function(name)
  local folder = script_folders[#script_folders]
  local path, problem = package.searchpath(name, folder and folder .. "/?.lua" or "")
  if not path then
    return folder and problem
  end
  return assert(loadfile(path, "t")), path
end)

local PROMPT_NAMES = { fn = mirdbg.fn, mi = mirdbg.cursor }
local prompt_environment = setmetatable({}, {
  __index = function(_, name)
    if _G[name] == nil and PROMPT_NAMES[name] then
      return PROMPT_NAMES[name]()
    end
    return _G[name]
  end,
  __newindex = _G,
})

local function load_code(code)
  local expression, problem = load("return " .. code, "=lua", "t", prompt_environment)
  if expression then
    return expression
  end
  local statements, other_problem = load(code, "=lua", "t", prompt_environment)
  return statements, problem:find "<eof>$" and problem or other_problem
end

function helpers.compile(code)
  local chunk, problem = load_code(code)
  return chunk or error(problem, 0)
end

function helpers.is_incomplete(code)
  local chunk, problem = load_code(code)
  return not chunk and problem:find "<eof>$" ~= nil
end

local conditions = setmetatable({}, { __mode = "v" })

function helpers.condition(expression)
  local chunk, problem = conditions[expression], nil
  if not chunk then
    chunk, problem = load("local fn, mi = ...; return " .. expression, "=condition", "t")
    conditions[expression] = chunk
  end
  return chunk or error(problem, 0)
end

return helpers
