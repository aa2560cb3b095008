-- Random functions with divergent and uniform control flow, for tests/property.lua.
--
-- A program works on a few variables. Its form decides what a variable is:
--   ssa        a new virtual register at each write, with PHIs and SI_IF, as after selection
--   virtual    one virtual register, with exec changed by hand, as before allocation
--   allocated  one physical register

local GPUS = {
  { cpu = "gfx900", wave = 64 },
  { cpu = "gfx908", wave = 64, agprs = true },
  { cpu = "gfx90a", wave = 64, agprs = true, aligned = true },
  { cpu = "gfx942", wave = 64, agprs = true, aligned = true },
  { cpu = "gfx1030", wave = 32 },
  { cpu = "gfx1030", wave = 64, attr = "+wavefrontsize64" },
  { cpu = "gfx1100", wave = 32 },
}
local CONSTANTS = { 0, 1, -1, 2, 7, 31, 64, 65, -16, -17, 255, 65535, 1065353216, 305419896 }
local VECTOR_OPCODES = { "V_XOR_B32_e64", "V_AND_B32_e64", "V_OR_B32_e64", "V_LSHLREV_B32_e64", "V_MUL_LO_U32_e64" }
local SCALAR_OPCODES = { "S_ADD_I32", "S_SUB_I32", "S_XOR_B32", "S_AND_B32", "S_OR_B32", "S_LSHL_B32" }
local DEEPEST = 3
local SPILL_LANES = { 0, 5, 18 }

local function pick(list)
  return list[math.random(#list)]
end

local function physical(file, first, dwords)
  local names = {}
  for i = 1, dwords or 1 do
    names[i] = file .. "gpr" .. first + i - 1
  end
  return "$" .. table.concat(names, "_")
end

local function new_block()
  return { lines = {}, successors = {} }
end

local function part(variable, index)
  return variable.first and physical(variable.file, variable.first + index) or variable.name .. ".sub" .. index
end

local Program = {}
Program.__index = Program

-- Text and registers.

function Program:emit(format, ...)
  local text = format:format(...):gsub("{(%w+)}", self.spelling)
  table.insert(self.block.lines, text)
end

function Program:vector(format, ...)
  self:emit(format .. ", implicit $exec", ...)
end

-- Blocks are numbered in layout order, so a branch names its target through a placeholder.
function Program:label(block)
  self.labels[#self.labels + 1] = block
  return "@" .. #self.labels .. "@"
end

function Program:enter(block)
  block.number = #self.blocks
  table.insert(self.blocks, block)
  self.block = block
end

-- TARGET in the instruction stands for `taken`.
function Program:branch(instruction, taken, otherwise)
  self:emit("%s", (instruction:gsub("TARGET", self:label(taken))))
  self:emit("S_BRANCH %s", self:label(otherwise))
  self.block.successors = { taken, otherwise }
end

function Program:jump(target)
  self:emit("S_BRANCH %s", self:label(target))
  self.block.successors = { target }
end

function Program:class(file, dwords)
  if file == "s" then
    return ({ "sreg_32", "sreg_64_xexec_xnull", [4] = "sgpr_128" })[dwords]
  end
  return dwords == 1 and "vgpr_32" or ("vreg_%d%s"):format(32 * dwords, self.gpu.aligned and "_align2" or "")
end

function Program:virtual(class, flags)
  table.insert(self.registers, ("  - { id: %d, class: %s%s }"):format(#self.registers, class, flags or ""))
  return "%" .. #self.registers - 1
end

function Program:variable(file, dwords, flags)
  local variable = { file = file, dwords = dwords }
  if self.form == "allocated" then
    variable.first = (self.used[file] + dwords - 1) // dwords * dwords
    self.used[file] = variable.first + dwords
    variable.name = physical(file, variable.first, dwords)
    table.insert(self.live, variable.name)
  elseif self.form == "virtual" then
    variable.name = self:virtual(self:class(file, dwords), flags)
  end
  return variable
end

function Program:write(variable)
  if self.form == "ssa" then
    variable.name = self:virtual(self:class(variable.file, variable.dwords))
  end
  return variable.name
end

-- A register that lives only within one statement.
function Program:temporary(file, dwords)
  if self.form ~= "allocated" then
    return self:virtual(self:class(file, dwords or 1))
  end
  self.turn = (self.turn + 2) % 8
  return physical(file, (file == "s" and 80 or 32) + self.turn, dwords)
end

function Program:mask()
  return self:temporary("s", self.gpu.wave // 32)
end

function Program:vector_source()
  return math.random(4) == 1 and part(pick(self.tuples), math.random(0, 3)) or pick(self.vectors).name
end

function Program:constant(file)
  local register = self:temporary(file)
  self:emit(file == "s" and "%s = S_MOV_B32 %d" or "%s = V_MOV_B32_e32 %d, implicit $exec", register, pick(CONSTANTS))
  return register
end

function Program:any_source()
  local choice = math.random(5)
  if choice <= 2 then
    return self:constant(choice == 1 and "s" or "v")
  end
  return choice == 3 and pick(self.scalars).name or self:vector_source()
end

function Program:accumulate(value)
  local variable = pick(self.vectors)
  local old = variable.name
  self:vector("%s = V_ADD_U32_e64 %s, %s, 0", self:write(variable), value, old)
end

function Program:store(value)
  self.stores = self.stores + 1
  self:vector("GLOBAL_STORE_DWORD_SADDR %s, %s, %s, %d, 0", self.offset.name, value, self.base.name, self.stores * 4)
end

function Program:spill(lane)
  self:emit("%s = SI_SPILL_S32_TO_VGPR %s, %d, %s", self.spills.name, pick(self.scalars).name, lane, self.spills.name)
end

-- Statements. Each is listed under the forms that have it.

local statements = { ssa = {}, virtual = {}, allocated = {} }

local function statement(forms, weight, body)
  for form in forms:gmatch "%a+" do
    for _ = 1, weight do
      table.insert(statements[form], body)
    end
  end
end

statement("ssa virtual allocated", 4, function(self)
  local a, b = self:any_source(), self:vector_source()
  local result = self:temporary "v"
  self:vector("%s = %s %s, %s", result, pick(VECTOR_OPCODES), a, b)
  self:accumulate(result)
end)

statement("ssa virtual allocated", 2, function(self)
  local a, b = pick(self.scalars).name, math.random(2) == 1 and self:constant "s" or pick(self.scalars).name
  local result = self:write(pick(self.scalars))
  self:emit("%s = %s %s, %s, implicit-def dead $scc", result, pick(SCALAR_OPCODES), a, b)
  self:accumulate(result)
end)

statement("ssa virtual allocated", 2, function(self)
  local source = self:any_source()
  self:emit("%s = COPY %s", self:write(pick(self.vectors)), source)
end)

statement("ssa virtual allocated", 1, function(self)
  local source = pick(self.tuples).name
  self:emit("%s = %s %s", self:write(pick(self.tuples)), pick { "COPY", "PRED_COPY" }, source)
end)

statement("ssa virtual allocated", 1, function(self)
  self:store(self:vector_source())
end)

statement("virtual allocated", 2, function(self)
  local a, b = self:any_source(), self:vector_source()
  self:vector("%s = V_SUB_U32_e64 %s, %s, 0", part(pick(self.tuples), math.random(0, 3)), a, b)
end)

statement("ssa", 2, function(self)
  local parts = {}
  for i = 0, 3 do
    parts[i + 1] = ("%s, %%subreg.sub%d"):format(math.random(3) == 1 and self:constant "v" or self:vector_source(), i)
  end
  self:emit("%s = REG_SEQUENCE %s", self:write(pick(self.tuples)), table.concat(parts, ", "))
end)

-- A uniform value in a VGPR that scalar code wants, as selection leaves it for saddr-to-vaddr.
statement("ssa", 2, function(self)
  local vector, value = self:temporary "v", self:temporary "s"
  self:vector("%s = V_XOR_B32_e64 %s, 5", vector, pick(self.scalars).name)
  self:emit("%s = COPY %s", value, vector)
  for _ = 1, math.random(5) do
    local result = self:temporary "s"
    self:emit("%s = %s %s, %d, implicit-def dead $scc", result, pick(SCALAR_OPCODES), value, math.random(9))
    value = result
  end
  self:accumulate(value)
end)

statement("ssa", 1, function(self)
  local vector, base, value = self:temporary("v", 2), self:temporary("s", 2), self:temporary "v"
  local offset = self.offset.name
  self:emit("%s = COPY %s", vector, self.base.name)
  self:emit("%s = COPY %s", base, vector)
  if math.random(2) == 1 then
    offset = self:temporary "v"
    self:vector("%s = V_MOV_B32_e32 0", offset)
  end
  self:vector("%s = GLOBAL_LOAD_DWORD_SADDR %s, %s, 0, 0", value, base, offset)
  self:accumulate(value)
end)

statement("virtual allocated", 2, function(self)
  local spills, lane, reloaded = self.spills.name, pick(SPILL_LANES), self:temporary "s"
  self:emit("%s = SI_RESTORE_S32_FROM_VGPR %s, %d", reloaded, spills, lane)
  self:spill(lane)
  self:accumulate(reloaded)
end)

-- The spills move away and back, at times while SCC is live.
statement("allocated", 2, function(self)
  local selects = math.random(2) == 1
  if selects then
    self:emit("S_CMP_LT_U32 %s, %s, implicit-def $scc", pick(self.scalars).name, pick(self.scalars).name)
  end
  self:emit("%s = %s %s", self.other_spills, pick { "PRED_COPY", "WWM_COPY" }, self.spills.name)
  self:emit("%s = IMPLICIT_DEF", self.spills.name)
  self:emit("%s = %s killed %s", self.spills.name, pick { "PRED_COPY", "WWM_COPY" }, self.other_spills)
  if selects then
    self:emit("%s = S_CSELECT_B32 3, 9, implicit killed $scc", pick(self.scalars).name)
  end
end)

-- A chain of tuple copies that may overlap, cross banks, and carry undefined or unread dwords.
statement("allocated", 5, function(self)
  local dwords, file = pick { 2, 3, 4, 8 }, pick { "s", "v" }
  local function somewhere()
    local step = file == "s" and (dwords == 2 and 2 or 4) or self.gpu.aligned and 2 or 1
    return ({ s = 60, v = 40, a = 0 })[file] + step * math.random(0, 2)
  end
  local first, defined = somewhere(), {}
  for i = 0, dwords - 1 do
    if math.random(4) > 1 or (i == dwords - 1 and #defined == 0) then
      defined[#defined + 1] = i
      self:emit("%s = COPY %s", physical(file, first + i), file == "s" and pick(self.scalars).name or self:any_source())
    end
  end
  for _ = 1, math.random(3) do
    local source = physical(file, first, dwords)
    file = pick { file, "v", self.gpu.agprs and "a" or "v" }
    first = somewhere()
    self:emit("%s = COPY killed %s", physical(file, first, dwords), source)
  end
  for _ = 1, math.random(3) do
    local value = self:temporary "v"
    self:emit("%s = COPY %s", value, physical(file, first + pick(defined)))
    self:accumulate(value)
  end
  self:emit("KILL killed %s", physical(file, first, dwords))
end)

-- Control flow.

function Program:names()
  local names = { from = self.block }
  for _, variable in ipairs(self.variables) do
    names[variable] = variable.name
  end
  return names
end

function Program:phi(result, a, a_block, b, b_block)
  return ("%s = PHI %s, %s, %s, %s"):format(result, a, self:label(a_block), b, self:label(b_block))
end

-- A scalar that was written under a divergent branch does not outlive it.
function Program:join(before, after, is_uniform)
  for _, variable in ipairs(self.variables) do
    variable.name = before[variable]
    if before[variable] ~= after[variable] and (is_uniform or variable.file == "v") then
      self:emit("%s", self:phi(self:write(variable), before[variable], before.from, after[variable], after.from))
    end
  end
end

function Program:condition()
  local bit, mask = self:temporary "v", self:mask()
  self:vector("%s = V_AND_B32_e64 %d, %s", bit, 1 << math.random(0, 4), pick { self.lane.name, self:vector_source() })
  self:vector("%s = V_CMP_NE_U32_e64 0, %s", mask, bit)
  return mask
end

-- Registers for one level of nesting, which keep their values across blocks.
function Program:held(name, file, dwords)
  local variable = self.form == "allocated" and self.holders[name .. self.depth] or self:variable(file, dwords)
  self.holders[name .. self.depth] = variable
  return variable
end

function Program:held_mask()
  return self:write(self:held("mask", "s", self.gpu.wave // 32))
end

local FLOW = "implicit-def dead $exec, implicit-def dead $scc, implicit $exec"

function Program:restore_exec(saved)
  if self.form == "ssa" then
    self:emit("SI_END_CF %s, " .. FLOW, saved)
  else
    self:emit("{exec} = S_OR_{B} {exec}, %s, implicit-def dead $scc", saved)
  end
end

function Program:arm(first, join)
  local before = self:names()
  self:enter(first)
  self:sequence()
  self:jump(join)
  local after = self:names()
  self:enter(join)
  return before, after
end

function Program:open_if(saved, condition, taken, skipped)
  if self.form == "ssa" then
    return self:branch(("%s = SI_IF %s, TARGET, " .. FLOW):format(saved, condition), skipped, taken)
  end
  local all, active = self:mask(), self:mask()
  self:emit("%s = COPY {exec}, implicit-def {exec}", all)
  self:emit("%s = S_AND_{B} %s, %s, implicit-def dead $scc", active, all, condition)
  self:emit("%s = S_XOR_{B} %s, %s, implicit-def dead $scc", saved, active, all)
  self:emit("{exec} = S_MOV_{B}_term %s", active)
  self:branch("S_CBRANCH_EXECZ TARGET, implicit $exec", skipped, taken)
end

function Program:open_else(saved, taken, skipped)
  local still_saved = self:held_mask()
  if self.form == "ssa" then
    self:branch(("%s = SI_ELSE %s, TARGET, " .. FLOW):format(still_saved, saved), skipped, taken)
  else
    local implicit = "implicit-def $exec, implicit-def dead $scc, implicit $exec"
    self:emit("%s = S_OR_SAVEEXEC_{B} %s, %s", still_saved, saved, implicit)
    self:emit("{exec} = S_XOR_{B}_term {exec}, %s, implicit-def dead $scc", still_saved)
    self:branch("S_CBRANCH_EXECZ TARGET, implicit $exec", skipped, taken)
  end
  return still_saved
end

function Program:divergent_if()
  local saved, body, join = self:held_mask(), new_block(), new_block()
  self:open_if(saved, self:condition(), body, join)
  self:join(self:arm(body, join))
  if math.random(2) == 1 then
    body, join = new_block(), new_block()
    saved = self:open_else(saved, body, join)
    self:join(self:arm(body, join))
  end
  self:restore_exec(saved)
end

function Program:uniform_if()
  local body, join = new_block(), new_block()
  self:emit("S_BITCMP1_B32 %s, %d, implicit-def $scc", pick(self.scalars).name, math.random(0, 3))
  self:branch("S_CBRANCH_SCC1 TARGET, implicit $scc", join, body)
  local before, after = self:arm(body, join)
  self:join(before, after, true)
end

-- `close` ends the last block of the body; it may write the variables in `carried`.
function Program:loop(carried, is_uniform, close)
  for _, variable in ipairs(self.variables) do
    carried[#carried + 1] = math.random(3) > 1 and variable or nil
  end
  local header, exit, before, entering, inside = new_block(), new_block(), self:names(), {}, {}
  self:jump(header)
  self:enter(header)
  for i, variable in ipairs(carried) do
    entering[i] = variable.name
    inside[i] = self:write(variable)
  end
  self:sequence()
  close(header, exit)
  for i, variable in ipairs(carried) do
    if is_uniform or variable.file == "v" then
      before[variable] = variable.name
    end
    if self.form == "ssa" then
      table.insert(header.lines, i, self:phi(inside[i], entering[i], before.from, variable.name, self.block))
    end
  end
  self:enter(exit)
  for _, variable in ipairs(self.variables) do
    variable.name = before[variable]
  end
end

function Program:uniform_loop()
  local counter = self:held("count", "s", 1)
  self:emit("%s = S_MOV_B32 %d", self:write(counter), math.random(3))
  self:loop({ counter }, true, function(header, exit)
    local old = counter.name
    self:emit("%s = S_ADD_I32 %s, -1, implicit-def dead $scc", self:write(counter), old)
    self:emit("S_CMP_LG_U32 %s, 0, implicit-def $scc", counter.name)
    self:branch("S_CBRANCH_SCC1 TARGET, implicit $scc", header, exit)
  end)
end

function Program:divergent_loop()
  local counter, done = self:held("trips", "v", 1), self:held("mask", "s", self.gpu.wave // 32)
  self:vector("%s = V_AND_B32_e64 3, %s", self:write(counter), self.lane.name)
  self:emit("%s = S_MOV_{B} 0", self:write(done))
  self:loop({ counter, done }, false, function(header, exit)
    local trips, earlier, leaving = counter.name, done.name, self:mask()
    self:vector("%s = V_CMP_EQ_U32_e64 0, %s", leaving, trips)
    self:vector("%s = V_ADD_U32_e64 -1, %s, 0", self:write(counter), trips)
    if self.form == "ssa" then
      self:emit("%s = SI_IF_BREAK %s, %s, implicit-def dead $scc", self:write(done), leaving, earlier)
      self:branch(("SI_LOOP %s, TARGET, " .. FLOW):format(done.name), header, exit)
    else
      self:emit("%s = S_OR_{B} %s, %s, implicit-def dead $scc", done.name, leaving, earlier)
      self:emit("{exec} = S_ANDN2_{B}_term {exec}, %s, implicit-def dead $scc", done.name)
      self:branch("S_CBRANCH_EXECNZ TARGET, implicit $exec", header, exit)
    end
  end)
  self:restore_exec(done.name)
end

function Program:sequence()
  self.depth = self.depth + 1
  for i = 1, self.depth == 1 and 5 or math.random(0, 3) do
    if self.depth == 1 and i == 3 then
      pick { self.divergent_if, self.divergent_loop }(self)
    elseif self.depth <= DEEPEST and math.random(4) == 1 then
      pick { self.divergent_if, self.divergent_loop, self.uniform_if, self.uniform_loop }(self)
    else
      pick(statements[self.form])(self)
    end
  end
  self.depth = self.depth - 1
end

-- The whole function.

function Program:declare(count, file, dwords)
  local list = {}
  for i = 1, count do
    list[i] = self:variable(file, dwords)
    table.insert(self.variables, list[i])
  end
  return list
end

function Program:prologue()
  self.lane, self.offset, self.base = self:variable("v", 1), self:variable("v", 1), self:variable("s", 2)
  self.vectors, self.tuples, self.scalars = self:declare(3, "v", 1), self:declare(2, "v", 4), self:declare(2, "s", 1)
  self:emit("%s = COPY $vgpr0", self:write(self.lane))
  self:emit("%s = COPY $sgpr4_sgpr5", self:write(self.base))
  self:vector("%s = V_LSHLREV_B32_e64 9, %s", self:write(self.offset), self.lane.name)
  for i, scalar in ipairs(self.scalars) do
    self:emit("%s = COPY %s", self:write(scalar), physical("s", 5 + i))
  end
  for i, variable in ipairs { table.unpack(self.variables, 1, #self.vectors + #self.tuples) } do
    local width = variable.dwords == 1 and "" or "X4"
    local load = "%s = GLOBAL_LOAD_DWORD%s_SADDR %s, %s, %d, 0"
    self:vector(load, self:write(variable), width, self.base.name, self.offset.name, 400 + 16 * i)
  end
  if self.form ~= "ssa" then
    self.spills, self.other_spills = self:variable("v", 1, pick { "", ", flags: [ WWM_REG ]" }), "$vgpr31"
    self:emit("%s = IMPLICIT_DEF", self.spills.name)
    for _, lane in ipairs(SPILL_LANES) do
      self:spill(lane)
    end
  end
end

function Program:epilogue()
  for _, vector in ipairs(self.vectors) do
    self:store(vector.name)
  end
  for _, tuple in ipairs(self.tuples) do
    for _ = 1, math.random(3) do
      self:store(part(tuple, math.random(0, 3)))
    end
  end
  self:emit "S_ENDPGM 0"
end

-- Every allocated variable has a value throughout, so each block can list them all as live-in.
function Program:body()
  local lines, entry = {}, self.blocks[1]
  for i = self.declared + 1, #self.live do
    table.insert(entry.lines, 1, self.live[i] .. " = IMPLICIT_DEF")
  end
  for _, block in ipairs(self.blocks) do
    local successors = {}
    for i, successor in ipairs(block.successors) do
      successors[i] = "%bb." .. successor.number
    end
    local live = block == entry and "$vgpr0, $sgpr4_sgpr5, $sgpr6, $sgpr7" or table.concat(self.live, ", ")
    lines[#lines + 1] = ("bb.%d:"):format(block.number)
    lines[#lines + 1] = #successors > 0 and "successors: " .. table.concat(successors, ", ") or nil
    lines[#lines + 1] = live ~= "" and "liveins: " .. live or nil
    table.move(block.lines, 1, #block.lines, #lines + 1, lines)
  end
  return (table.concat(lines, "\n"):gsub("@(%d+)@", function(index)
    return "%bb." .. self.labels[tonumber(index)].number
  end))
end

function Program:header()
  local lines = { "isSSA: " .. tostring(self.form == "ssa"), "machineFunctionInfo:", "  isEntryFunction: true" }
  if self.form == "allocated" then
    lines[#lines + 1] = ("  wwmReservedRegs: [ '%s', '%s' ]"):format(self.spills.name, self.other_spills)
  else
    table.insert(lines, 1, "registers:\n" .. table.concat(self.registers, "\n"))
  end
  if math.random(2) == 1 then
    lines[#lines + 1] = ("  sgprForEXECCopy: '%s'"):format(physical("s", 100, self.gpu.wave // 32))
  end
  return table.concat(lines, "\n")
end

---@param seed integer
---@param form "ssa"|"virtual"|"allocated"
---@return table spec for t.mir
return function(seed, form)
  math.randomseed(seed)
  local gpu = pick(GPUS)
  local self = setmetatable({ gpu = gpu, form = form, depth = 0, stores = 0, turn = 0 }, Program)
  self.blocks, self.labels, self.registers, self.variables, self.holders, self.live = {}, {}, {}, {}, {}, {}
  self.used = { s = 8, v = 2 }
  self.spelling = { B = "B" .. gpu.wave, exec = gpu.wave == 32 and "$exec_lo" or "$exec" }
  self:enter(new_block())
  self:prologue()
  self.declared = #self.live
  self:sequence()
  self:epilogue()
  return { self:body(), cpu = gpu.cpu, attr = gpu.attr, header = self:header() }
end
