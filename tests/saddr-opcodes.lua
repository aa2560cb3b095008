-- Each scalar operation that saddr-to-vaddr moves, with each mix of operands, on each generation.
-- The result must compute the same, pass both verifiers, and be what llc makes.

local t = require "harness"

local SCC, MODE = ", implicit-def dead $scc", ", implicit $mode"
local operations = {}

-- `shape` gives the result's size and then those of the inputs; a compare has a result of 0.
local function add(names, shape, implicits, since, constants)
  for name in names:gmatch "%S+" do
    operations[#operations + 1] =
      { name = name, shape = shape, implicits = implicits or "", since = since or 6, constants = constants or "" }
  end
end

local function each(pattern, words)
  return (words:gsub("%S+", pattern))
end

add(each("S_%0_B32", "AND OR XOR NAND NOR XNOR ANDN2 ORN2 LSHL LSHR"), { 32, 32, 32 }, SCC)
add(each("S_%0_I32", "ADD SUB MIN MAX ASHR ABSDIFF") .. each(" S_%0_U32", "ADD SUB MIN MAX"), { 32, 32, 32 }, SCC)
add("S_MUL_I32 S_BFM_B32", { 32, 32, 32 })
add("S_MUL_HI_U32 S_MUL_HI_I32" .. each(" S_PACK_%0_B32_B16", "LL LH HH"), { 32, 32, 32 }, "", 9)
add("S_PACK_HL_B32_B16", { 32, 32, 32 }, "", 11)
add(each("S_LSHL%0_ADD_U32", "1 2 3 4"), { 32, 32, 32 }, SCC, 9)
add("S_NOT_B32 S_ABS_I32 S_BCNT1_I32_B32 S_WQM_B32", { 32, 32 }, SCC)
add("S_MOV_B32 S_BREV_B32 S_FF1_I32_B32 S_FLBIT_I32_B32 S_FLBIT_I32 S_SEXT_I32_I8 S_SEXT_I32_I16", { 32, 32 })
add("S_BFE_U32 S_BFE_I32", { 32, 32 }, SCC, 6, ", " .. (8 << 16 | 4))
add("S_BFE_I64", { 64, 64 }, SCC, 6, ", " .. (8 << 16))
add("S_BFE_I64", { 64, 64 }, SCC, 6, ", " .. (32 << 16))
add(each("S_%0_B64", "AND OR XOR NAND NOR XNOR ANDN2 ORN2"), { 64, 64, 64 }, SCC)
add("S_ADD_U64_PSEUDO S_SUB_U64_PSEUDO", { 64, 64, 64 }, SCC)
add("S_LSHL_B64 S_LSHR_B64 S_ASHR_I64", { 64, 64, 32 }, SCC)
add("S_NOT_B64", { 64, 64 }, SCC)
add("S_BREV_B64", { 64, 64 })
add("S_BCNT1_I32_B64", { 32, 64 }, SCC)
add("S_FF1_I32_B64 S_FLBIT_I32_B64", { 32, 64 })
add("S_MUL_U64 S_MUL_U64_U32_PSEUDO S_MUL_I64_I32_PSEUDO", { 64, 64, 64 }, "", 12)
add("S_CSELECT_B32", { 32, 32, 32 }, ", implicit $scc")
add("S_CSELECT_B64", { 64, 64, 64 }, ", implicit $scc")
add("S_CMP_EQ_U64 S_CMP_LG_U64", { 0, 64, 64 }, ", implicit-def $scc", 8)
for kind in ("I32 U32"):gmatch "%S+" do
  add(each("S_CMP_%0_" .. kind, "EQ LG GT GE LT LE"), { 0, 32, 32 }, ", implicit-def $scc")
end
for kind in ("F32 F16"):gmatch "%S+" do
  local relations = "LT EQ LE GT LG GE O U NGE NLG NGT NLE NEQ NLT"
  add(each("S_CMP_%0_" .. kind, relations), { 0, 32, 32 }, ", implicit-def $scc" .. MODE, 12)
  add(each("S_%0_" .. kind, "ADD SUB MUL MIN MAX MINIMUM MAXIMUM"), { 32, 32, 32 }, MODE, 12)
  add(each("S_%0_" .. kind, "CEIL FLOOR TRUNC RNDNE"), { 32, 32 }, MODE, 12)
  add("S_FMAC_" .. kind, { 32, 32, 32, 32 }, MODE, 12)
  add(each("V_S_%0_" .. kind .. "_e64", "EXP LOG RCP RSQ SQRT"), { 32, 32 }, MODE .. ", implicit $exec", 12, ", 0, 0")
end
add(each("S_CVT_%0", "F32_I32 F32_U32 I32_F32 U32_F32 F32_F16 HI_F32_F16 F16_F32"), { 32, 32 }, MODE, 12)
add("S_CVT_PK_RTZ_F16_F32", { 32, 32, 32 }, MODE, 12)
add("S_FMAAK_F32", { 32, 32, 32 }, MODE, 12, ", 1078530011")

-- A letter for each input: in a VGPR, in an SGPR, an inline constant, a literal.
local MIXES = { { "v" }, { "vv", "vs", "sv", "iv", "vl" }, { "vvv", "vsv", "svs" } }

-- Names of functions on which llc crashes, or gives code that its own verifier refuses.
local LLC_CRASHES = { "XNOR_B..:.*[il]", "ABSDIFF.*:.*[il]", "MUL_.64.*:.*[il]", "FMAAK.*:vl" }
local LLC_IS_WRONG = { "ABSDIFF.*:vs", "PACK.*:vl", "XNOR_B64:vv", "FMAC_F16:svs" }

local function matches(name, patterns)
  for _, pattern in ipairs(patterns) do
    if name:find(pattern) then
      return true
    end
  end
end

local function input(operation, index, kind, gpu, lines)
  if kind == "i" or kind == "l" then
    return kind == "i" and "7" or "12345"
  end
  local bits, first = operation.shape[index + 1], 2 + 2 * index
  local source = ("$sgpr%d"):format(first) .. (bits == 64 and ("_sgpr%d"):format(first + 1) or "")
  local extension = operation.name:match "S_MUL_(.)64_.32"
  local made = extension and ("S_BFE_%s64 %s, %d"):format(extension, source, 32 << 16) .. SCC or "COPY " .. source
  lines[#lines + 1] = ("%%s%d:sreg_%d = %s"):format(index, bits, made)
  if kind == "s" then
    return "%s" .. index
  end
  local move = bits == 32 and "vgpr_32 = V_MOV_B32_e32" or (gpu.pair or "vreg_64") .. " = V_MOV_B64_PSEUDO"
  lines[#lines + 1] = ("%%v%d:%s %%s%d, implicit $exec"):format(index, move, index)
  lines[#lines + 1] = ("%%c%d:sreg_%d = COPY %%v%d"):format(index, bits, index)
  return "%c" .. index
end

local function body(operation, mix, gpu)
  local lines, inputs, name, bits = {}, {}, operation.name, operation.shape[1]
  for index = 1, #mix do
    inputs[index] = input(operation, index, mix:sub(index, index), gpu, lines)
  end
  lines[#lines + 1] = name:find "CSELECT" and "S_CMP_LT_I32 $sgpr9, 0, implicit-def $scc" or nil
  local result = bits > 0 and ("%%r:sreg_%d_xexec = "):format(bits) or ""
  local negated = name:find "^V_S" and " 1, " or " "
  local operands = table.concat(inputs, ", ") .. operation.constants .. operation.implicits
  lines[#lines + 1] = result .. name .. negated .. operands
  lines[#lines + 1] = bits == 0 and "%r:sreg_32 = S_CSELECT_B32 3, 1000, implicit $scc" or nil
  -- Only the low half of a 16-bit result means anything.
  local is_half = bits > 0 and (name:find "^S_%u+_F16$" or name:find "F16_e64" or name == "S_CVT_F16_F32")
  lines[#lines + 1] = is_half and "%h:sreg_32 = S_SEXT_I32_I16 %r" or nil
  local out = bits == 64 and "$vgpr0_vgpr1" or "$vgpr0"
  lines[#lines + 1] = ("%s = COPY %s\n    SI_RETURN implicit %s"):format(out, is_half and "%h" or "%r", out)
  return table.concat(lines, "\n    ")
end

local FUNCTION = [[
---
name: '%s'
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $sgpr4, $sgpr5, $sgpr6, $sgpr7, $sgpr8, $sgpr9
    %s
...
]]

local function write_functions(gpu)
  local parts = { ("# RUN: llc -mtriple=amdgcn %s %%s\n"):format(table.concat(gpu, " ")) }
  for number, operation in ipairs(operations) do
    for _, mix in ipairs(operation.since <= gpu.generation and MIXES[#operation.shape - 1] or {}) do
      local name = ("%d.%s:%s"):format(number, operation.name, mix)
      parts[#parts + 1] = not matches(name, LLC_CRASHES) and FUNCTION:format(name, body(operation, mix, gpu)) or nil
    end
  end
  return t.write(gpu[1] .. #gpu .. ".mir", table.concat(parts)), #parts - 1
end

-- Each function's body, with registers numbered in order of appearance, and no classes or kill flags.
local function bodies(text)
  local found = {}
  for name, lines in text:gmatch "\nname: +'?([^'\n]+).-\nbody: +|\n(.-)\n%.%.%." do
    local numbers, count = {}, 0
    local plain = t.tidy(lines):gsub("killed ", ""):gsub("(%%%w+):[%w_]+", "%1"):gsub("%$vcc_lo", "$vcc")
    found[name] = plain:gsub("%%%w+", function(register)
      count = count + (numbers[register] and 0 or 1)
      numbers[register] = numbers[register] or "%" .. count
      return numbers[register]
    end)
  end
  return found
end

for _, gpu in ipairs {
  { "-mcpu=gfx700", generation = 7, differs = { "_I32_B64" } },
  { "-mcpu=gfx900", generation = 9 },
  { "-mcpu=gfx1030", generation = 10, differs = { "CSELECT_B64" } },
  { "-mcpu=gfx1200", "-mattr=-real-true16,+wavefrontsize64", generation = 12 },
  { "-mcpu=gfx1250", "-mattr=+real-true16", generation = 12, pair = "vreg_64_align2", differs = { "CSELECT_B64" } },
} do
  local label = table.concat(gpu, " ")
  local out = t.path(gpu[1] .. ".out.mir")

  t.case("every operation computes the same with " .. label, function()
    local file, count = write_functions(gpu)
    local _, answers = t.ask(file, "all run saddr-to-vaddr", "all verify", "all check", "write --force " .. out)
    local same = 0
    for _, answer in ipairs(answers) do
      t.equal({ answer["function"], answer.faults or {}, answer.verdict or "same" }, { answer["function"], {}, "same" })
      same = same + (answer.verdict and 1 or 0)
    end
    t.equal(same, count)
    for name, lines in pairs(bodies(t.read(out))) do
      t.equal({ name, lines:find "READFIRSTLANE" ~= nil }, { name, name:find "WQM" ~= nil })
    end
  end)

  t.case("every operation moves as in llc with " .. label, function()
    t.needs "llc-22"
    local file = write_functions(gpu)
    t.mirdbg { "-run-pass=saddr-to-vaddr", "-o", out, file }
    t.llc_accepts(out)
    local pass = "-run-pass=si-fix-sgpr-copies"
    local llc = t.spawn { "llc-22", "-mtriple=amdgcn", pass, "-o", "-", file, table.unpack(gpu) }
    local expected = bodies(llc.out)
    for name, lines in pairs(bodies(t.read(out))) do
      if not matches(name, LLC_IS_WRONG) and not matches(name, gpu.differs or {}) then
        t.equal_lines(name .. "\n" .. lines, name .. "\n" .. assert(expected[name], llc.err))
      end
    end
  end)
end

t.done()
