-- The test harness. A test file declares cases and ends with t.done(), which prints TAP:
--
--   local t = require "harness"
--   t.case("erase removes a line", function()
--     local file = t.mir { cpu = "gfx900", "S_NOP 0\nS_ENDPGM 0" }
--     t.equal(t.body_after(file, "erase bb.0:0"), "S_ENDPGM 0")
--   end)
--   t.done()
--
-- An argument on the command line picks the cases whose names contain it.

local json = require "dkjson"

local t = {}
t.binary = assert(os.getenv "MIRDBG", "MIRDBG must name the binary under test")
t.root = os.getenv "top_srcdir" or "."

local cases, cleanups, scratch, serial = {}, {}, nil, 0
local SKIP = {}
-- Far more than any program needs, even under the sanitizers: it only turns a hang into a failure.
local SECONDS_ALLOWED, TIMED_OUT = 600, 124

function t.quote(word)
  return "'" .. tostring(word):gsub("'", [['\'']]) .. "'"
end

function t.read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read "a"
end

function t.exists(path)
  local file <close> = io.open(path)
  return file ~= nil
end

-- A path in this run's scratch folder, which is also HOME for the programs that it starts.
function t.path(name)
  if not scratch then
    local pipe <close> = assert(io.popen "mktemp -d")
    scratch = pipe:read "l"
  end
  serial = serial + 1
  return scratch .. "/" .. (name or "file" .. serial)
end

function t.write(name, text)
  local path = t.path(name)
  local file <close> = assert(io.open(path, "wb"))
  file:write(text)
  return path
end

-- Runs a program: {"ls", "-l", input = "...", env = {...}, cwd = "..."} gives {status, out, err}.
function t.spawn(argv)
  local home = t.path ""
  local words = { "cd", t.quote(argv.cwd or "."), "&& exec timeout -k 5", argv.seconds or SECONDS_ALLOWED, "env" }
  for _, name in ipairs { "HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME" } do
    words[#words + 1] = t.quote(name .. "=" .. home)
  end
  for name, value in pairs(argv.env or {}) do
    words[#words + 1] = t.quote(name .. "=" .. value)
  end
  for _, word in ipairs(argv) do
    words[#words + 1] = t.quote(word)
  end
  local errors = t.path()
  local input = argv.input and t.write(nil, argv.input) or "/dev/null"
  local pipe = assert(io.popen(("%s <%s 2>%s"):format(table.concat(words, " "), t.quote(input), t.quote(errors))))
  local out = pipe:read "a"
  local _, how, code = pipe:close()
  if how == "exit" and code == TIMED_OUT then
    error(("%s did not end"):format(argv[1]), 2)
  end
  return { status = how == "signal" and 128 + code or code, out = out, err = t.read(errors) }
end

-- Runs mirdbg in the same way. A crash or a sanitizer's report fails the case.
function t.mirdbg(argv)
  local result = t.spawn { input = argv.input, env = argv.env, cwd = argv.cwd, t.binary, table.unpack(argv) }
  if result.status >= 126 or result.err:find "Sanitizer" or result.err:find "runtime error:" then
    error(("mirdbg crashed with status %d:\n%s"):format(result.status, result.err), 2)
  end
  return result
end

function t.batch_arguments(file, ...)
  local argv = { "--batch", file }
  for _, word in ipairs { ... } do
    if word:sub(1, 1) ~= "-" then
      argv[#argv + 1] = "-e"
    end
    argv[#argv + 1] = word
  end
  return argv
end

-- Runs commands on a file. A word that starts with "-" is an option: "--like=llvm22".
function t.batch(file, ...)
  return t.mirdbg(t.batch_arguments(file, ...))
end

-- The same with --json, where no command may fail. It gives the last result, and the list of all.
function t.ask(file, ...)
  local result, answers = t.mirdbg(t.batch_arguments(file, "--json", ...)), {}
  if result.status == 2 then
    error("a command failed:\n" .. result.err .. result.out, 2)
  end
  for line in ("\n" .. result.out):gmatch "\n({[^\n]*)" do
    answers[#answers + 1] = assert(json.decode(line))
  end
  return answers[#answers], answers
end

-- Text with no indents and no blank lines.
function t.tidy(text)
  local lines = {}
  for line in text:gmatch "[^\n]+" do
    lines[#lines + 1] = line:match "^%s*(.*%S)"
  end
  return table.concat(lines, "\n")
end

-- Writes a file with one function: {cpu =, attr =, name =, header = "YAML keys", BODY}.
-- A body with no label gets "bb.0:".
function t.mir(spec)
  local body = t.tidy(spec[1])
  body = body:find "^bb%." and body or "bb.0:\n" .. body
  body = body:gsub("[^\n]+", function(line)
    return (line:find "^bb%." and "  " or "    ") .. line
  end)
  local run = ("# RUN: llc -mtriple=amdgcn -mcpu=%s%s %%s\n"):format(
    spec.cpu or "gfx900",
    spec.attr and " -mattr=" .. spec.attr or ""
  )
  local header = spec.header and spec.header:gsub("\n?$", "\n", 1) or ""
  local text = "%s---\nname: %s\ntracksRegLiveness: true\n%sbody: |\n%s\n...\n"
  return t.write(("case%d.mir"):format(serial), text:format(run, spec.name or "f", header, body))
end

-- The first function's body in .mir text, tidied, and without a leading "bb.0:".
function t.body(text)
  local body = assert(text:match "\nbody: +|\n(.-)\n%.%.%.", "no function body in the output")
  return (t.tidy(body):gsub("^bb%.0:\n", ""))
end

-- The body after some commands, and the path of the file that holds it.
function t.body_after(file, ...)
  local path, words = t.path(("out%d.mir"):format(serial)), { ... }
  words[#words + 1] = "write " .. path
  t.ask(file, table.unpack(words))
  return t.body(t.read(path)), path
end

-- Whether the binary has AddressSanitizer, which reserves terabytes and so runs under no cap on memory.
function t.is_sanitized()
  return t.read(t.binary):find("__asan_init", 1, true) ~= nil
end

-- Skips the case if a program is not installed.
function t.needs(program)
  if t.spawn({ "sh", "-c", 'command -v "$0"', program }).status ~= 0 then
    error(setmetatable({ reason = program .. " is not installed" }, SKIP))
  end
end

-- Fails unless llc-22's verifier accepts the file, for the GPU in its RUN line or its IR.
function t.llc_accepts(path)
  t.needs "llc-22"
  local text = t.mirdbg({ "-run-pass=none", "--for-llc", "-o", "-", path }).out
  local argv = { input = text, "llc-22", "-mtriple=amdgcn-amd-amdhsa", "-x=mir", "-run-pass=none", "-o", "/dev/null" }
  for flag in (text:match "RUN:[^\n]*" or ""):gmatch "%-m[ca]%a+=%S+" do
    argv[#argv + 1] = not flag:find "^%-march" and flag or nil
  end
  local result = t.spawn(argv)
  if result.status ~= 0 then
    error("llc refuses the file:\n" .. result.err:sub(1, 2000), 2)
  end
end

local function sorted_keys(value, keys)
  for key, member in pairs(type(value) == "table" and value or {}) do
    keys[#keys + 1] = type(key) == "string" and not keys[key] and key or nil
    keys[type(key) == "string" and key or true] = true
    sorted_keys(member, keys)
  end
  table.sort(keys)
  return keys
end

local function shown(value)
  return type(value) == "table" and json.encode(value, { keyorder = sorted_keys(value, {}) }) or tostring(value)
end

-- Tables are compared by content.
function t.equal(actual, expected)
  if type(actual) ~= type(expected) or shown(actual) ~= shown(expected) then
    error(("expected:\n%s\nbut got:\n%s"):format(shown(expected), shown(actual)), 2)
  end
end

-- Compares text line by line, whatever the indents.
function t.equal_lines(actual, expected)
  if t.tidy(actual) ~= t.tidy(expected) then
    error(("expected:\n%s\nbut got:\n%s"):format(t.tidy(expected), t.tidy(actual)), 2)
  end
end

function t.contains(text, part)
  if not text:find(part, 1, true) then
    error(("expected to find:\n%s\nin:\n%s"):format(part, text), 2)
  end
end

function t.lacks(text, part)
  if text:find(part, 1, true) then
    error(("did not expect to find:\n%s\nin:\n%s"):format(part, text), 2)
  end
end

-- The seeds of a random test, as in `for seed in t.seeds(8) do`. They are 1 to `count`, unless
-- MIRDBG_SEEDS gives FIRST-LAST or one seed.
function t.seeds(count)
  local setting = os.getenv "MIRDBG_SEEDS" or "1-" .. count
  local first, last = setting:match "^(%d+)%-(%d+)$"
  local seed, final = tonumber(first or setting:match "^%d+$"), tonumber(last or setting:match "^%d+$")
  assert(seed and seed <= final, "MIRDBG_SEEDS must be one seed or FIRST-LAST, not '" .. setting .. "'")
  seed = seed - 1
  return function()
    seed = seed + 1
    return seed <= final and seed or nil
  end
end

function t.case(name, body)
  if name:find(arg[1] or "", 1, true) then
    cases[#cases + 1] = { name = name, body = body }
  end
end

-- Runs a function when the case ends, however it ends.
function t.finally(cleanup)
  cleanups[#cleanups + 1] = cleanup
end

local function run_case(number, case)
  local passed, failure = xpcall(case.body, function(problem)
    return type(problem) == "string" and debug.traceback(problem, 2) or problem
  end)
  while #cleanups > 0 do
    table.remove(cleanups)()
  end
  local name = case.name:gsub("#", "no. ")
  if getmetatable(failure) == SKIP then
    print(("ok %d - %s # SKIP %s"):format(number, name, failure.reason))
    return true
  end
  print(("%s %d - %s"):format(passed and "ok" or "not ok", number, name))
  if not passed then
    print((tostring(failure):gsub("[^\n]+", "#   %0")))
  end
  return passed
end

function t.remove_scratch()
  if scratch then
    os.execute("rm -rf " .. t.quote(scratch))
  end
end

function t.done()
  assert(#cases > 0, "no case was selected")
  local all_passed = true
  print("1.." .. #cases)
  for number, case in ipairs(cases) do
    all_passed = run_case(number, case) and all_passed
  end
  t.remove_scratch()
  os.exit(all_passed)
end

return t
