-- Large functions of awkward shapes, for the benchmarks. Each gives .mir text with about that many
-- instructions, in SSA form, with something to fold in every few lines.

local shapes = {}

local Writer = {}
Writer.__index = Writer

local function writer()
  return setmetatable({ lines = { "# RUN: llc -mtriple=amdgcn -mcpu=gfx900 %s" } }, Writer)
end

function Writer:add(format, ...)
  self.lines[#self.lines + 1] = format:format(...)
end

function Writer:begin(name)
  self:add("---\nname: %s\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    liveins: $vgpr0, $sgpr4", name)
  self:add "    %%0:sreg_32 = COPY $sgpr4\n    %%1:vgpr_32 = COPY $vgpr0"
  self.value = 1
end

-- Four instructions a round.
function Writer:work(instructions)
  for _ = 1, instructions // 4 do
    local last = self.value
    self:add("    %%%d:sreg_32 = S_MOV_B32 %d", last + 1, last % 64)
    self:add("    %%%d:vgpr_32 = V_ADD_U32_e64 %%%d, %%%d, 0, implicit $exec", last + 2, last + 1, last)
    self:add("    %%%d:vgpr_32 = V_XOR_B32_e64 %%%d, %%1, implicit $exec", last + 3, last + 2)
    self:add("    %%%d:vgpr_32 = V_MUL_LO_U32_e64 %%%d, %%%d, implicit $exec", last + 4, last + 3, last + 2)
    self.value = last + 4
  end
end

function Writer:branch(target)
  self:add "    S_CMP_EQ_U32 %%0, 7, implicit-def $scc"
  self:add("    S_CBRANCH_SCC1 %%bb.%d, implicit $scc", target)
end

function Writer:finish()
  self:add("    S_ENDPGM 0, implicit %%%d\n...", self.value)
end

function Writer:text()
  return table.concat(self.lines, "\n") .. "\n"
end

shapes["one block"] = function(size)
  local out = writer()
  out:begin "f"
  out:work(size)
  out:finish()
  return out:text()
end

-- 50,000 blocks at a million instructions.
shapes["many blocks"] = function(size)
  local out = writer()
  out:begin "f"
  for block = 1, size // 20 do
    out:add("  bb.%d:", block)
    out:work(block % 2 == 0 and 16 or 20)
    out:branch(block)
  end
  out:add("  bb.%d:", size // 20 + 1)
  out:finish()
  return out:text()
end

-- 10,000 loops deep at a million instructions.
shapes["nested loops"] = function(size)
  local out, depth = writer(), size // 100
  out:begin "f"
  for block = 1, 2 * depth do
    out:add("  bb.%d:", block)
    out:work(48)
    if block > depth then
      out:branch(2 * depth + 1 - block)
    end
  end
  out:add("  bb.%d:", 2 * depth + 1)
  out:finish()
  return out:text()
end

-- 10,000 functions at a million instructions.
shapes["many functions"] = function(size)
  local out = writer()
  for number = 1, size // 100 do
    out:begin("f" .. number)
    out:work(96)
    out:finish()
  end
  return out:text()
end

return shapes
