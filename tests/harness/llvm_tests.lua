-- LLVM's own AMDGPU tests, from the folder that `make bench LLVM_TESTS=DIR` names.

local t = require "harness"

local llvm_tests = { folder = os.getenv "LLVM_TESTS" ~= "" and os.getenv "LLVM_TESTS" or nil }

-- The target flags of the first llc RUN line for gfx8 or later that `accepts` takes, or nil.
local function flags_of(path, accepts)
  for line in t.read(path):gmatch "RUN: *(llc [^\n]*)" do
    local cpu = line:match "%-mcpu=(%w+)"
    local is_recent = cpu and (cpu:find "^gfx[189]" or cpu == "tonga" or cpu == "fiji")
    if is_recent and line:find "amdgcn" and accepts(line) then
      local flags = {}
      for flag in line:gmatch " (%-m[cat][%a]+=[%w+,_-]+)" do
        flags[#flags + 1] = flag
      end
      return flags
    end
  end
end

-- Each file with that suffix and such a RUN line, as {path, name, flags}. With SAMPLE=N in the
-- environment, it gives N of them, evenly spaced.
function llvm_tests.inputs(suffix, accepts)
  local paths, inputs, sample = {}, {}, {}
  for path in t.spawn({ "find", "-L", llvm_tests.folder, "-name", "*" .. suffix }).out:gmatch "[^\n]+" do
    paths[#paths + 1] = path
  end
  table.sort(paths)
  for _, path in ipairs(paths) do
    local flags = flags_of(path, accepts)
    inputs[#inputs + 1] = flags and { path = path, name = path:match "[^/]*$", flags = flags }
  end
  local count = math.min(tonumber(os.getenv "SAMPLE") or #inputs, #inputs)
  for index = 1, count do
    sample[index] = inputs[(index - 1) * #inputs // count + 1]
  end
  return sample
end

return llvm_tests
