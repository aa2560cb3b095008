-- Random divergent functions go through every pass in a random order: see tests/property/.
local t = require "harness"
local generate = require "property.generate"

local steps = {}

for seed in t.seeds(4) do
  for _, form in ipairs { "ssa", "virtual", "allocated" } do
    t.case(("%s form, seed %d"):format(form, seed), function()
      local file, changed, undone = t.mir(generate(seed, form)), t.path "changed.mir", t.path "undone.mir"
      local result = t.mirdbg {
        "--batch", file, "--like=" .. (seed % 2 == 0 and "llvm22" or "reviews"),
        "-x", t.root .. "/tests/property/walk.lua", "-e", "write --force " .. undone, "--", seed, changed,
      }
      t.equal(result.err, "")
      t.equal(result.status, 0)
      t.equal(t.read(undone), t.read(file))
      for pass, count in result.out:gmatch "steps\t(%S+)\t(%d+)" do
        steps[pass] = (steps[pass] or 0) + tonumber(count)
      end
      t.llc_accepts(changed)
    end)
  end
end

t.case("every pass took steps", function()
  for _, pass in ipairs { "saddr-to-vaddr", "fold-copies", "split", "lower-pred-copy", "expand-copies" } do
    assert(steps[pass], pass .. " took none")
  end
end)

t.done()
