-- The interpreter against the host: the same C runs natively, and on a simulated wave after llc has
-- taken it to some stage for some GPU. Each GPU gets a few stages; MIRDBG_THOROUGH=1 gives it all.

local t = require "harness"

local SOURCE = t.root .. "/tests/data/wave-kernels.c"
local KERNELS = { "hashes", "longs", "floats", "shorts", "branches", "calls", "spills" }
local WORDS, ITEMS = 8, 32
local OUTPUTS = (ITEMS + 1) * WORDS
local thorough = os.getenv "MIRDBG_THOROUGH"

local STAGES = { "isel", "ssa", "prera", "postra", "final" }
local STOPS = {
  isel = "-stop-before=si-fix-sgpr-copies",
  ssa = "-stop-before=si-fold-operands",
  prera = "-stop-before=greedy",
  postra = "-stop-before=postrapseudos",
  final = "-stop-after=branch-relaxation",
}

local TARGETS = {
  { "gfx803", stages = { "final" } },
  { "gfx900", stages = { "isel", "postra" } },
  { "gfx90a", stages = { "ssa" } },
  { "gfx942", stages = {} },
  { "gfx950", stages = {} },
  { "gfx1010", stages = {} },
  { "gfx1030", "-mwavefrontsize64", stages = { "prera" } },
  { "gfx1100", stages = { "final" } },
  { "gfx1200", stages = {} },
  { "gfx1250", stages = { "final" } },
  { "gfx900", "-O0", stages = {} },
}

local GPU_FLAGS = {
  "--target=amdgcn-amd-amdhsa",
  "-nogpulib",
  "-S",
  "-emit-llvm",
  "-fno-strict-aliasing",
  "-fno-math-errno",
  "-ffp-contract=off",
  "-Xclang=-fdenormal-fp-math-f32=ieee", -- gfx8 flushes them unless asked
}

local function must_run(argv)
  local result = t.spawn(argv)
  assert(result.status == 0, table.concat(argv, " ") .. " failed:\n" .. result.err)
  return result.out
end

local EDGES = { 0, 1, 0xffffffff, 0x80000000, 0x7f800000, 0x7fc00000, 0x7fffff, 0x3f800000, 0x7f7fffff, 0x3c007c00 }

local function random_word()
  local kind, word = math.random(8), math.random(0, 0xffffffff)
  local moderate_float = word & 0x83ffffff | 0x40000000
  return ({ EDGES[math.random(#EDGES)], word >> math.random(31), moderate_float, moderate_float })[kind] or word
end

local waves

-- Each is {key, words, expected}, where the last has the host's results for each kernel.
local function host_waves()
  if waves then
    return waves
  end
  local program = t.path "host"
  must_run { "cc", "-O1", "-ffp-contract=off", "-fno-strict-aliasing", SOURCE, "-o", program, "-lm" }
  waves = {}
  for seed = 1, thorough and 24 or 4 do
    math.randomseed(seed)
    local words, expected = {}, {}
    for index = 1, ITEMS * WORDS + 1 do
      words[index] = ("0x%x"):format(random_word())
    end
    for line in must_run({ program, input = table.concat(words, " ") }):gmatch "[^\n]+" do
      expected[#expected + 1] = line
    end
    waves[seed] = { key = words[1], words = table.concat(words, ",", 2), expected = expected }
  end
  return waves
end

local function run_kernels(path)
  local script = {}
  for _, kernel in ipairs(KERNELS) do
    script[#script + 1] = "function " .. kernel
    for _, wave in ipairs(host_waves()) do
      local settings = ("*arg0=%s *arg1=0*%d arg2=%s"):format(wave.words, OUTPUTS, wave.key)
      script[#script + 1] = "wave start --exec=0xffffffff " .. settings
      script[#script + 1] = "wave continue\nwave memory *arg1 " .. OUTPUTS
    end
  end
  local _, answers = t.ask(path, "source " .. t.write("script", table.concat(script, "\n")))
  local results = {}
  for _, answer in ipairs(answers) do
    if answer.action == "continue" then
      t.equal({ answer["function"], answer.state, answer.problem }, { answer["function"], "finished" })
    end
    results[#results + 1] = answer.action == "memory" and answer.values or nil
  end
  return results
end

local function expect_host_results(path, stage)
  local results = run_kernels(path)
  for kernel_index, kernel in ipairs(KERNELS) do
    for seed, wave in ipairs(waves) do
      local values, index = table.remove(results, 1), 0
      for word in wave.expected[kernel_index]:gmatch "%d+" do
        local where = ("%s at %s, seed %d, item %d, out[%d]"):format(kernel, stage, seed, index // WORDS, index % WORDS)
        index = index + 1
        if values[index] ~= tonumber(word) then
          error(("%s is %s, but the host has %s"):format(where, values[index], word))
        end
      end
      t.equal(index, OUTPUTS)
    end
  end
end

for _, target in ipairs(TARGETS) do
  local gpu, option = target[1], target[2] or "-O2"
  local stages = thorough and STAGES or target.stages
  if #stages > 0 then
    t.case(("%s %s computes what the host does at %s"):format(gpu, option, table.concat(stages, ", ")), function()
      t.needs "cc"
      t.needs "clang-22"
      t.needs "llc-22"
      local ir = t.path "kernels.ll"
      must_run { "clang-22", "-mcpu=" .. gpu, "-O2", option, SOURCE, "-o", ir, table.unpack(GPU_FLAGS) }
      for _, stage in ipairs(stages) do
        local path = t.path(stage .. ".mir")
        must_run { "llc-22", "-mcpu=" .. gpu, option == "-O0" and option or "-O2", STOPS[stage], ir, "-o", path }
        expect_host_results(path, stage)
      end
    end)
  end
end

t.done()
