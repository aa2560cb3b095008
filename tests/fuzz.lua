-- A quick, seeded run of the fuzzers' idea: damage good input, and see that nothing crashes or
-- hangs. HACKING.md says how to make the long runs.

local t = require "harness"

local seed = tonumber(os.getenv "SEED") or 1
local rounds = tonumber(os.getenv "ROUNDS") or 25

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
  assert(ran, ("with SEED=%d on this input:\n%s\n%s"):format(seed, input, result))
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

t.case("damaged .mir files", function()
  math.randomseed(seed)
  local parsed = 0
  for _, name in ipairs { "pred-copy", "saddr-to-vaddr", "no-fold-to-physregs", "dead-subregister-copies" } do
    for _ = 1, rounds do
      local text = example(name .. ".mir")
      text = damage(text, text:find "\nname:")
      parsed = parsed + (survives(text, exercised(t.write("damaged.mir", text))).out ~= "" and 1 or 0)
    end
  end
  assert(parsed >= rounds, "too few inputs reached the passes")
end)

t.case("damaged dumps", function()
  t.needs "llc-22"
  math.randomseed(seed)
  local ir = "define amdgpu_ps i32 @f(i32 %a, i32 inreg %b) {\n%c = mul i32 %a, %b\nret i32 %c\n}"
  local llc = { "llc-22", "-mtriple=amdgcn", "-mcpu=gfx900", "-print-changed=quiet", "-filetype=null", input = ir }
  local log = t.spawn(llc).err
  for _ = 1, rounds do
    local text = damage(log, log:find "# Machine code")
    survives(text, exercised(t.write("damaged.log", text)))
  end
end)

t.case("damaged commands", function()
  math.randomseed(seed)
  local commands = t.read(t.root .. "/tests/fuzz/commands.seed")
  for _ = 1, rounds do
    local text = damage(damage(commands, 1), 1)
    survives(text, { "--repl", t.root .. "/examples/no-fold-to-physregs.mir", input = text, cwd = t.path "" })
  end
end)

t.case("damaged rule patterns", function()
  math.randomseed(seed)
  local rule = t.read(t.root .. "/tests/fuzz/rule.seed"):gsub("=>\n", "")
  for _ = 1, rounds do
    local text = damage(rule, 1)
    local code = ("local lines = {} for line in (%q):gmatch '[^\\n]+' do lines[#lines + 1] = line end\n"):format(text)
      .. "mirdbg.rule 'r' { replace = table.remove(lines), match = lines }"
    local file = t.root .. "/examples/lit-test.mir"
    survives(text, { "--batch", file, "-l", t.write("rule.lua", code), "-e", "why %4", "-e", "run rule:r" })
  end
end)

t.done()
