-- Drives mirdbg in a real terminal, a tmux server of the case's own:
--
--   local screen = terminal.open { file, cols = 80, rows = 24 }
--   screen:type "s"
--   screen:wait_for "step 1"
--
-- Nothing sleeps for a set time: each wait looks at the screen until it shows what is wanted.

local t = require "harness"

local terminal = {}
local Screen = {}
Screen.__index = Screen

terminal.PATIENCE_SECONDS = 60
local LOOK_AGAIN_SECONDS = "0.01"
local LEFT_BUTTON, RELEASE = 0, 3

function Screen:tmux(...)
  local result = t.spawn { env = { LC_ALL = "C.UTF-8" }, "tmux", "-S", self.socket, "-f", "/dev/null", ... }
  if result.status ~= 0 then
    error("tmux failed: " .. result.err, 2)
  end
  return result.out
end

-- Starts a shell script, in which "$@" is mirdbg and its arguments. Afterwards the pane says whether
-- the terminal's modes are as they were, and the exit status.
-- The list holds the arguments; the options are cols, rows, env and script.
function terminal.start(spec)
  t.needs "tmux"
  local screen = setmetatable({ socket = t.path() }, Screen)
  local script = ([[
    trap : INT
    modes=$(stty -g)
    %s
    status=$?
    [ "$modes" = "$(stty -g)" ] && echo "modes restored, status $status" || echo "modes changed"
    exec cat]]):format(spec.script or '"$@"')
  local argv = { "new-session", "-d", "-x", spec.cols or 100, "-y", spec.rows or 30, "env" }
  local env = { LC_ALL = "C.UTF-8", TERM = "tmux-256color", NO_COLOR = "", VISUAL = "", INPUTRC = t.path "inputrc" }
  for name, value in pairs(spec.env or {}) do
    env[name] = value
  end
  for name, value in pairs(env) do
    argv[#argv + 1] = name .. "=" .. value
  end
  for _, word in ipairs { "sh", "-c", script, "sh", t.binary, table.unpack(spec) } do
    argv[#argv + 1] = word
  end
  screen:tmux(table.unpack(argv))
  t.finally(function()
    t.spawn { "tmux", "-S", screen.socket, "kill-server" }
  end)
  return screen
end

-- Starts the screen interface and waits for it.
function terminal.open(spec)
  local screen = terminal.start(spec)
  screen:wait_for "? keys"
  return screen
end

-- Types text as it is.
function Screen:type(text)
  self:tmux("send-keys", "-l", "--", (text:gsub(";$", "\\;")))
end

-- Presses keys by tmux's names for them: "Enter", "C-r", "Down".
function Screen:press(...)
  self:tmux("send-keys", ...)
end

-- Runs a command at the screen's prompt.
function Screen:command(line)
  self:type(":" .. line .. "\r")
end

-- Clicks on the first such text, or with 64 or 65 turns the wheel up or down there.
function Screen:click(text, button)
  for y, line in ipairs(self:lines()) do
    local start = line:find(text, 1, true)
    if start then
      local x = utf8.len(line, 1, start - 1) + 1
      local function report(code)
        return "\27[M" .. string.char(32 + code, 32 + x, 32 + y)
      end
      return self:type(button and report(button) or report(LEFT_BUTTON) .. report(RELEASE))
    end
  end
  error("nothing to click: " .. text .. "\n" .. self:text(), 2)
end

function Screen:text()
  return self:tmux("capture-pane", "-p")
end

-- With the escape sequences for colours and attributes.
function Screen:styled()
  return self:tmux("capture-pane", "-p", "-e")
end

function Screen:lines()
  local lines = {}
  for line in self:text():gmatch "([^\n]*)\n" do
    lines[#lines + 1] = line
  end
  return lines
end

-- Expands one of tmux's formats, such as "#{alternate_on}".
function Screen:ask(format)
  return (self:tmux("display-message", "-p", format):gsub("\n$", ""))
end

-- Waits until a function is true of the screen's text, and returns that text.
function Screen:wait(holds, wanted)
  local deadline, text = os.time() + terminal.PATIENCE_SECONDS, self:text()
  while not holds(text) do
    if os.time() > deadline or text:find "Sanitizer" then
      error(("gave up waiting for %s; the screen shows:\n%s"):format(wanted, text), 3)
    end
    text = self:tmux("run-shell", "-d", LOOK_AGAIN_SECONDS, ";", "capture-pane", "-p")
  end
  return text
end

-- Waits until the screen shows all of these.
function Screen:wait_for(...)
  local parts = { ... }
  return self:wait(function(text)
    for _, part in ipairs(parts) do
      if not text:find(part, 1, true) then
        return false
      end
    end
    return true
  end, table.concat(parts, " and "))
end

function Screen:wait_match(pattern)
  return self:wait(function(text)
    return text:find(pattern)
  end, pattern)
end

function Screen:wait_gone(part)
  return self:wait(function(text)
    return not text:find(part, 1, true)
  end, "the end of " .. part)
end

-- Waits until the listing's cursor is on a line that shows the text.
function Screen:wait_cursor(part)
  return self:wait(function(text)
    for line in text:gmatch "[^\n]+" do
      local listing = line:match "^│.-│(▸.*)" or line:match "^[┌└].-[┐┘](▸.*)" or line:match "^▸.*"
      if listing and listing:find(part, 1, true) then
        return true
      end
    end
  end, "the cursor on " .. part)
end

-- Quits, and checks that all was put back. With the sanitizers, this is what finds leaks.
function Screen:quit()
  self:command "quit --force"
  t.contains(self:wait_for "modes ", "modes restored, status 0")
end

return terminal
