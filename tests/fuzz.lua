-- A quick, seeded run of the fuzzers' idea: damage good input, and see that nothing crashes or
-- hangs. HACKING.md says how to make the long runs.

local t = require "harness"

local ROUNDS = 25
local seed

local splinters = {
  "%", "$", ",", "(", ")", "{", "}", "=", ":", "::", '"', "\n", "\0", "\27", "-1", "0", "4000000000",
  "%0", "%1.sub1", "%bb.0", "bb.1:", "$exec", "$noreg", "undef ", "dead ", "implicit ",
  "COPY", "PHI", "REG_SEQUENCE", "%subreg.sub3", ":vreg_1024", "#n", "|",
}

local function words_of(text)
  local words = {}
  for word in text:gmatch "[%%$#]?[%w_.-]+" do
    words[#words + 1] = word
  end
  return words
end

-- Swapping a word for another of its kind mostly gives text that parses, and so reaches the passes.
local function damage(text, from)
  local words = words_of(text:sub(from))
  for _ = 1, math.random(3) do
    local at = math.random(from, math.max(from, #text))
    local first, last = text:find("[%%$#]?[%w_.-]+", at)
    local choice = math.random(10)
    if choice <= 6 and first then
      local word
      for _ = 1, 20 do
        word = words[math.random(#words)]
        if word:sub(1, 1) == text:sub(first, first) then
          break
        end
      end
      text = text:sub(1, first - 1) .. word .. text:sub(last + 1)
    elseif choice <= 8 then
      text = text:sub(1, at) .. splinters[math.random(#splinters)] .. text:sub(at + 1)
    else
      text = text:sub(1, at) .. text:sub(at + math.random(40))
    end
  end
  return text
end

local function survives(input, argv)
  local ran, result = pcall(t.mirdbg, argv)
  assert(ran, ("with MIRDBG_SEEDS=%d on this input:\n%s\n%s"):format(seed, input, result))
  assert(not (result.out .. result.err):find "\27", "a control code got through")
  return result
end

local exercise = {
  "list", "verify", "peak", "why",
  "run saddr-to-vaddr,fold-copies,split,lower-pred-copy,expand-copies",
  "diff 0 .", "check --waves=2",
}

local function exercised(path)
  return t.batch_arguments(path, table.unpack(exercise))
end

local function example(name)
  return t.read(t.root .. "/examples/" .. name)
end

-- `try` damages one input, and returns whether it got past the parser. Some must, and some must not.
local function case(name, try)
  t.case(name, function()
    local parsed, tries = 0, 0
    for each in t.seeds(1) do
      seed = each
      math.randomseed(seed)
      for round = 1, ROUNDS do
        parsed, tries = parsed + (try(round) and 1 or 0), tries + 1
      end
    end
    assert(parsed > 0, "no input got past the parser")
    assert(parsed < tries, "no input was damaged enough to be refused")
  end)
end

local function opens_whole(text)
  local result = survives(text, exercised(t.write("damaged", text)))
  return result.out ~= "" and not result.err:find "damaged:%d+"
end

for _, name in ipairs { "pred-copy", "saddr-to-vaddr", "no-fold-to-physregs", "dead-subregister-copies" } do
  case("damaged " .. name .. ".mir", function()
    local text = example(name .. ".mir")
    return opens_whole(damage(text, text:find "\nname:"))
  end)
end

case("damaged Markdown", function()
  return opens_whole(damage("See:\n```mir\n" .. example "peephole.mir" .. "```\n", 1))
end)

local log
case("damaged logs", function(round)
  if not log then
    t.needs "llc-22"
    local ir = "define amdgpu_ps i32 @f(i32 %a, i32 inreg %b) {\n%c = mul i32 %a, %b\nret i32 %c\n}"
    log = t.spawn({ "llc-22", "-mtriple=amdgcn", "-mcpu=gfx900", "-print-after-all", "-filetype=null", input = ir }).err
  end
  local text = round % 2 == 0 and log:gsub("\n", "\n[10:00:01] ") or log
  return opens_whole(damage(text, 1))
end)

case("damaged commands", function()
  local commands = t.read(t.root .. "/tests/fuzz/commands.seed")
  local text = damage(damage(commands, 1), 1)
  local file = t.root .. "/examples/no-fold-to-physregs.mir"
  local result = survives(text, { "--repl", file, input = text, cwd = t.path "" })
  return result.out ~= "" and not result.err:find "there is no command"
end)

case("damaged rule patterns", function()
  local text = damage(t.read(t.root .. "/tests/fuzz/rule.seed"):gsub("=>\n", ""), 1)
  local code = ("local lines = {} for line in (%q):gmatch '[^\\n]+' do lines[#lines + 1] = line end\n"):format(text)
    .. "mirdbg.rule 'r' { replace = table.remove(lines), match = lines }"
  local file = t.root .. "/examples/lit-test.mir"
  local argv = { "--batch", file, "-l", t.write("rule.lua", code), "-e", "why %4", "-e", "run rule:r" }
  return survives(text, argv).status == 0
end)

t.done()
