-- Seeded random LLVM IR. A program is a function of integer, float and vector arithmetic in nested
-- branches and loops, with loads from a buffer, a stack array and LDS. Values are tracked by type,
-- and all that is live at the end is stored, so a wrong one is seen.
--
--   programs.module(seed, count, options) gives the text of `count` functions, named p<seed>_<n>.
--
-- It keeps clear of the bugs in examples/llvm-bugs that it would meet most often: it neither divides
-- 24-bit numbers nor lets a float overflow a byte, and with options.global_isel no phi is uniform.

local programs = {}

local INTEGERS = { "i32", "i32", "i32", "i32", "i64", "i64", "i16", "i16", "i8", "i1", "i24", "i128",
  "<2 x i16>", "<2 x i16>", "<4 x i8>", "<2 x i32>", "<3 x i16>", "<2 x i64>" }
local FLOATS = { "float", "float", "float", "half", "half", "double", "<2 x half>", "<2 x float>" }
local FLOAT_BITS = { half = 16, float = 32, double = 64 }
local FLOAT_NAMES = { half = "f16", float = "f32", double = "f64" }
local FLOAT_CONSTANTS = { "0.0", "-0.0", "1.0", "-1.0", "0.5", "2.0", "4.0", "-4.0", "7.25", "255.0",
  "0x7FF0000000000000", "0x7FF8000000000000" }
local INTEGER_CONSTANTS = { 0, 1, 2, 3, 7, 8, 15, 16, 24, 31, 32, 63, 64, 65, 127, 128, 255, 256, 0xff00,
  0x7fff, 0xffff, 0xff0000, 0xffffff, 0x7fffffff, 0xffffffff, 0x100000000, -1, -2, -16, -17, -128, -32768 }

local function element(type)
  return type:match "x (%w+)>" or type
end

local function lanes(type)
  return tonumber(type:match "<(%d+)")
end

local function shaped(like, scalar)
  return lanes(like) and ("<%d x %s>"):format(lanes(like), scalar) or scalar
end

local function bits(type)
  return FLOAT_BITS[element(type)] or tonumber(element(type):sub(2))
end

local function mangled(type)
  return (lanes(type) and "v" .. lanes(type) or "") .. (FLOAT_NAMES[element(type)] or element(type))
end

local function pick(list)
  return list[math.random(#list)]
end

local function chance(percent)
  return math.random(100) <= percent
end

local Builder = {}
Builder.__index = Builder

function Builder:line(format, ...)
  self.lines[#self.lines + 1] = format:format(...)
end

function Builder:name(stem)
  self.serial = self.serial + 1
  return stem .. self.serial
end

function Builder:label(name)
  self:line("%s:", name)
  self.block = name
end

-- An instruction whose result others will not pick up.
function Builder:temporary(format, ...)
  local name = self:name "%t"
  self:line("  %s = " .. format, name, ...)
  return name
end

function Builder:keep(type, name)
  self.values[#self.values + 1] = { type = type, name = name }
  return name
end

function Builder:emit(type, format, ...)
  return self:keep(type, self:temporary(format, ...))
end

-- The arguments alternate between types and values.
function Builder:call(type, name, ...)
  local arguments, types, typed = { ... }, {}, {}
  for i = 1, #arguments, 2 do
    types[#types + 1] = arguments[i]
    typed[#typed + 1] = arguments[i] .. " " .. arguments[i + 1]
  end
  self.declarations[("declare %s @llvm.%s(%s)"):format(type, name, table.concat(types, ", "))] = true
  return self:temporary("call %s @llvm.%s(%s)", type, name, table.concat(typed, ", "))
end

local function literal(type, make)
  if not lanes(type) then
    return make()
  end
  local parts, same = {}, chance(60) and make()
  for i = 1, lanes(type) do
    parts[i] = element(type) .. " " .. (same or make())
  end
  return "<" .. table.concat(parts, ", ") .. ">"
end

local function wrapped(number, width)
  return width >= 64 and number or width == 1 and number & 1
    or (number + (1 << width - 1)) % (1 << width) - (1 << width - 1)
end

local function constant(type)
  return literal(type, function()
    return FLOAT_BITS[element(type)] and pick(FLOAT_CONSTANTS) or wrapped(pick(INTEGER_CONSTANTS), bits(type))
  end)
end

local function splat(type, number)
  return literal(type, function()
    return wrapped(number, bits(type))
  end)
end

function Builder:load(type, base)
  if element(type) == "i1" then
    local wide = shaped(type, "i32")
    return self:emit(type, "icmp slt %s %s, %s", wide, base and self:load(wide, base) or self:value(wide),
      self:operand(wide))
  end
  base = base or chance(70) and "%mine" or "%in"
  local at = self:temporary("getelementptr i8, ptr addrspace(1) %s, i32 %d", base, 16 * math.random(0, 15))
  return self:emit(type, "load %s, ptr addrspace(1) %s, align %d", type, at, pick { 16, 16, 4, 1 })
end

-- Recent values are likelier, which makes the chains that combines look for.
function Builder:value(type)
  for i = #self.values, 1, -1 do
    if self.values[i].type == type and chance(55) then
      self.values[i].is_used = true
      return self.values[i].name
    end
  end
  return self:load(type)
end

function Builder:operand(type)
  return chance(35) and constant(type) or self:value(type)
end

-- The type of a recent value among those, or now and then any of them.
function Builder:type(types)
  for i = #self.values, math.max(#self.values - 3, 1), -1 do
    for _, type in ipairs(types) do
      if self.values[i].type == type and chance(50) then
        return type
      end
    end
  end
  return pick(types)
end

local kinds = {}

function kinds.integer(b)
  local type = b:type(INTEGERS)
  local op = pick { "add", "sub", "mul", "and", "and", "or", "or", "xor", "add nsw", "add nuw", "or disjoint" }
  b:emit(type, "%s %s %s, %s", op, type, b:value(type), b:operand(type))
end

function kinds.shift(b)
  local type = b:type(INTEGERS)
  local amount = literal(type, function()
    return math.random(0, bits(type) - 1)
  end)
  if chance(35) and bits(type) > 1 then
    amount = b:temporary("urem %s %s, %s", type, b:value(type), splat(type, bits(type)))
  end
  b:emit(type, "%s %s %s, %s", pick { "shl", "lshr", "ashr" }, type, b:value(type), amount)
end

function kinds.divide(b)
  local type = b:type { "i32", "i32", "i16", "i8", "i64", "<2 x i16>" }
  local divisor = splat(type, pick { 3, 5, 7, 10, 16, 100, -3, -8 })
  if chance(40) then
    local half = b:temporary("lshr %s %s, %s", type, b:value(type), splat(type, 1))
    divisor = b:temporary("or %s %s, %s", type, half, splat(type, 1))
  end
  b:emit(type, "%s %s %s, %s", pick { "udiv", "sdiv", "urem", "srem" }, type, b:value(type), divisor)
end

function kinds.integer_intrinsic(b)
  local type = b:type(INTEGERS)
  local name = pick { "smin", "smax", "umin", "umax", "uadd.sat", "usub.sat", "sadd.sat", "ssub.sat",
    "abs", "ctlz", "cttz", "ctpop", "bitreverse", "bswap", "fshl", "fshr" }
  name = name == "bswap" and bits(type) % 16 ~= 0 and "ctpop" or name
  local arguments = { type, b:value(type) }
  if name:find "^[su]" or name:find "^fsh" then
    table.move({ type, b:operand(type), type, b:operand(type) }, 1, name:find "^fsh" and 4 or 2, 3, arguments)
  elseif name == "abs" or name:find "^ct[lt]z" then
    table.move({ "i1", tostring(chance(20)) }, 1, 2, 3, arguments)
  end
  b:keep(type, b:call(type, name .. "." .. mangled(type), table.unpack(arguments)))
end

function kinds.overflow(b)
  local type = b:type { "i32", "i32", "i64", "i16" }
  local pair = ("{%s, i1}"):format(type)
  local name = pick { "uadd", "usub", "sadd", "ssub", "umul", "smul" } .. ".with.overflow." .. type
  local both = b:call(pair, name, type, b:value(type), type, b:operand(type))
  b:emit(type, "extractvalue %s %s, 0", pair, both)
  b:emit("i1", "extractvalue %s %s, 1", pair, both)
end

function kinds.float(b)
  local type = b:type(FLOATS)
  local flags = chance(75) and "" or pick { "nnan ", "nsz ", "ninf ", "contract ", "nnan nsz ", "fast " }
  local op = pick { "fadd", "fadd", "fsub", "fmul", "fmul", "fdiv" }
  b:emit(type, "%s %s%s %s, %s", op, flags, type, b:operand(type), b:value(type))
end

function kinds.negate(b)
  local type = b:type(FLOATS)
  b:emit(type, "fneg %s %s", type, b:value(type))
end

function kinds.float_intrinsic(b)
  local type = b:type(FLOATS)
  local name, count = pick({ "fabs1", "fabs1", "floor1", "ceil1", "trunc1", "rint1", "round1", "sqrt1",
    "canonicalize1", "minnum2", "maxnum2", "minimum2", "maximum2", "copysign2", "fma3", "fmuladd3" }):match "(%a+)(%d)"
  local arguments = { type, b:value(type) }
  for i = 2, tonumber(count) do
    arguments[2 * i - 1], arguments[2 * i] = type, b:operand(type)
  end
  b:keep(type, b:call(type, name .. "." .. mangled(type), table.unpack(arguments)))
end

function Builder:comparison(type, left, right)
  local test = FLOAT_BITS[element(type)]
      and "fcmp " .. pick { "oeq", "one", "olt", "ole", "ogt", "oge", "ord", "uno", "ueq", "une", "ult", "uge" }
    or "icmp " .. pick { "eq", "ne", "ult", "ule", "ugt", "slt", "sgt", "sge" }
  return self:emit(shaped(type, "i1"), "%s %s %s, %s", test, type, left, right)
end

function kinds.select(b)
  local type = b:type(chance(50) and INTEGERS or FLOATS)
  local left, right = b:value(type), b:operand(type)
  if chance(60) then
    local condition = b:comparison(type, left, right)
    local arms = pick { { left, right }, { right, left }, { b:operand(type), right }, { b:operand(type),
      b:operand(type) } }
    b:emit(type, "select %s %s, %s %s, %s %s", shaped(type, "i1"), condition, type, arms[1], type, arms[2])
  else
    b:emit(type, "select i1 %s, %s %s, %s %s", b:value "i1", type, left, type, right)
  end
end

function kinds.convert(b)
  local from = b:type(chance(70) and INTEGERS or FLOATS)
  local to = shaped(from, element(pick(chance(70) and INTEGERS or FLOATS)))
  local is_float, to_float, grows = FLOAT_BITS[element(from)], FLOAT_BITS[element(to)], bits(to) > bits(from)
  if from == to or (is_float or to_float) and math.max(bits(from), bits(to)) > 64 then
    return
  elseif is_float and not to_float and (chance(50) or bits(to) <= 8) then
    local name = ("%s.sat.%s.%s"):format(pick { "fptosi", "fptoui" }, mangled(to), mangled(from))
    b:keep(to, b:call(to, name, from, b:value(from)))
  else
    local op = is_float and (to_float and (grows and "fpext" or "fptrunc") or pick { "fptosi", "fptoui" })
      or to_float and pick { "sitofp", "uitofp" }
      or grows and pick { "zext", "sext" }
      or "trunc"
    b:emit(to, "%s %s %s to %s", op, from, b:value(from), to)
  end
end

function kinds.bitcast(b)
  local types = pick { { "i32", "float", "<2 x i16>", "<2 x half>", "<4 x i8>" }, { "i16", "half" },
    { "i64", "double", "<2 x i32>", "<2 x float>" } }
  local from, to = b:type(types), pick(types)
  b:emit(to, "bitcast %s %s to %s", from, b:value(from), to)
end

function kinds.vector(b)
  local type = b:type { "<2 x i16>", "<4 x i8>", "<2 x i32>", "<3 x i16>", "<2 x half>", "<2 x float>", "<2 x i64>" }
  local index = chance(70) and math.random(0, lanes(type) - 1) or b:temporary("urem i32 %s, %d", b:value "i32",
    lanes(type))
  local way = math.random(3)
  if way == 1 then
    b:emit(element(type), "extractelement %s %s, i32 %s", type, b:value(type), index)
  elseif way == 2 then
    b:emit(type, "insertelement %s %s, %s %s, i32 %s", type, b:value(type), element(type), b:operand(element(type)),
      index)
  else
    local mask = literal(shaped(type, "i32"), function()
      return math.random(0, 2 * lanes(type) - 1)
    end)
    b:emit(type, "shufflevector %s %s, %s %s, %s %s", type, b:value(type), type, b:operand(type), shaped(type, "i32"),
      mask)
  end
end

-- Each lane has four dwords on its stack, and in a kernel four in LDS.
function kinds.array(b)
  local space, base = table.unpack(b.is_kernel and chance(40) and { 3, "%shared" } or { 5, "%array" })
  local type = pick { "i32", "i32", "i16", "i8" }
  local index = chance(50) and math.random(0, 3) or b:temporary("and i32 %s, 3", b:value "i32")
  local at = b:temporary("getelementptr %s, ptr addrspace(%d) %s, i32 %s", type, space, base, index)
  if chance(50) then
    b:line("  store %s %s, ptr addrspace(%d) %s", type, b:value(type), space, at)
  else
    b:emit(type, "load %s, ptr addrspace(%d) %s", type, space, at)
  end
end

function Builder:store(value)
  local type, name = value.type, value.name
  if element(type) == "i1" then
    type, name = shaped(type, "i8"), self:temporary("sext %s %s to %s", type, name, shaped(type, "i8"))
  end
  self.stores = self.stores + 1
  local at = self:temporary("getelementptr i8, ptr addrspace(1) %%result, i32 %d", 64 * self.stores)
  self:line("  store %s %s, ptr addrspace(1) %s, align 16", type, name, at)
end

-- Runs `body`, then stores and forgets the values that it made and did not use.
function Builder:scope(body)
  local outer = #self.values
  local result = body()
  for i = #self.values, outer + 1, -1 do
    local value = table.remove(self.values, i)
    if not value.is_used then
      self:store(value)
    end
  end
  return result
end

function Builder:branch(depth)
  local type, join, arms = self:type(chance(70) and INTEGERS or FLOATS), self:name "join", {}
  local labels = { self:name "then", self:name "else" }
  self:line("  br i1 %s, label %%%s, label %%%s", self:value "i1", labels[1], labels[2])
  for i, label in ipairs(labels) do
    self:label(label)
    local value = self:scope(function()
      self:statements(math.random(0, 3), depth)
      return self.has_divergent_phis and i == 1 and self:load(type, "%mine") or self:operand(type)
    end)
    arms[i] = ("[%s, %%%s]"):format(value, self.block)
    self:line("  br label %%%s", join)
  end
  self:label(join)
  self:emit(type, "phi %s %s", type, table.concat(arms, ", "))
end

-- At most four trips, and fewer in the lanes where a condition holds.
function Builder:loop(depth)
  local type, head, exit = self:type(chance(70) and INTEGERS or FLOATS), self:name "loop", self:name "exit"
  local start, carried, count = self:operand(type), self:name "%carried", self:name "%count"
  local before = self.block
  self:line("  br label %%%s", head)
  self:label(head)
  local phis = #self.lines + 1
  self:line ""
  local ending = self:scope(function()
    self:keep(type, carried)
    self:keep("i32", count)
    self:statements(math.random(1, 4), depth)
    return { self:value(type), self:value "i1" }
  end)
  local next = self:temporary("add i32 %s, 1", count)
  local done = self:temporary("or i1 %s, %s", self:temporary("icmp ugt i32 %s, 3", next), ending[2])
  self.lines[phis] = ("  %s = phi %s [%s, %%%s], [%s, %%%s]\n  %s = phi i32 [0, %%%s], [%s, %%%s]"):format(
    carried, type, start, before, ending[1], self.block, count, before, next, self.block)
  self:line("  br i1 %s, label %%%s, label %%%s", done, exit, head)
  self:label(exit)
  self:keep("i32", count)
  self:keep(type, ending[1])
end

local WEIGHTED = { "integer", "integer", "integer", "shift", "shift", "divide", "integer_intrinsic",
  "integer_intrinsic",
  "overflow", "float", "float", "negate", "float_intrinsic", "float_intrinsic", "select", "select", "convert",
    "convert",
  "convert", "bitcast", "vector", "vector", "array" }

function Builder:statements(count, depth)
  for _ = 1, count do
    if depth > 0 and chance(10) then
      (chance(60) and self.branch or self.loop)(self, depth - 1)
    else
      kinds[pick(WEIGHTED)](self)
    end
  end
end

local PARAMETERS = "ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in, i32 %a, i64 %b, float %c"
local HEADER = [[
target triple = "amdgcn-amd-amdhsa"
@lds = internal addrspace(3) global [64 x <4 x i32>] undef
]]
local PROLOGUE = [[
  %%array = alloca <4 x i32>, addrspace(5)
  store <4 x i32> <i32 1, i32 2, i32 3, i32 4>, ptr addrspace(5) %%array
  %%mine = getelementptr [256 x i8], ptr addrspace(1) %%in, i32 %s
  %%result = getelementptr [16384 x i8], ptr addrspace(1) %%out, i32 %s]]

local function define(name, declarations, options)
  local b = setmetatable({ lines = {}, values = {}, serial = 0, stores = 0, declarations = declarations }, Builder)
  b.is_kernel, b.has_divergent_phis = chance(60), options.global_isel
  b:line("define %svoid @%s(%s) #0 {", b.is_kernel and "amdgpu_kernel " or "", name, PARAMETERS)
  b:label "entry"
  local id = b:call("i32", "amdgcn.workitem.id.x")
  b:line(PROLOGUE, id, id)
  if b.is_kernel then
    b:line("  %%shared = getelementptr <4 x i32>, ptr addrspace(3) @lds, i32 %s", id)
    b:line "  store <4 x i32> <i32 5, i32 6, i32 7, i32 8>, ptr addrspace(3) %%shared"
  end
  b.values = { { type = "i32", name = id }, { type = "i32", name = "%a" }, { type = "i64", name = "%b" },
    { type = "float", name = "%c" } }
  b:scope(function()
    b:statements(math.random(6, 20), 2)
  end)
  b:line "  ret void\n}\n"
  return table.concat(b.lines, "\n")
end

function programs.module(seed, count, options)
  local parts, declarations = { HEADER }, {}
  for number = 1, count do
    math.randomseed(seed, number)
    parts[#parts + 1] = define(("p%d_%d"):format(seed, number), declarations, options)
  end
  local sorted = {}
  for declaration in pairs(declarations) do
    sorted[#sorted + 1] = declaration
  end
  table.sort(sorted)
  local attributes = 'attributes #0 = { "amdgpu-flat-work-group-size"="1,64" }\n'
  return table.concat(parts, "\n") .. "\n" .. table.concat(sorted, "\n") .. "\n" .. attributes
end

return programs
