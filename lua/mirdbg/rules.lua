-- Integer peepholes for code in SSA form. Load them with `-l mirdbg/rules.lua`.
--
-- No rule here asks which GPU it is on, counts the constant bus, or minds SCC and exec: the engine
-- refuses a firing that would get any of those wrong.

local WORD_BITS = 32
local WORD_MASK = (1 << WORD_BITS) - 1
local SHIFT_MASK = WORD_BITS - 1

---A pattern line for a constant, whether it is in a register or already in its user.
---@param register string
---@param value string
---@return string
local function constant(register, value)
  return ("%s = S_MOV_B32|V_MOV_B32_e32 %s"):format(register, value)
end

---@param value integer
---@return integer? exponent nil unless the low 32 bits are a power of two
local function log2(value)
  for exponent = 0, WORD_BITS - 1 do
    if value & WORD_MASK == 1 << exponent then
      return exponent
    end
  end
end

local function power_of_two(m)
  m.shift = log2(m.n)
  return m.shift, m.n .. " is not a power of two"
end

-- Otherwise the first instruction would stay, and its operands would live longer for nothing.
local function single_use(m)
  return m.t:has_one_use(), "the inner result has other uses"
end

-- Multiplies, which run at a quarter of the rate of shifts.

mirdbg.rule "mul-by-power-of-two" {
  help = "x * 2^n is x << n",
  match = { constant("%k", "#n"), "%d = V_MUL_LO_U32_e64 %x, %k" },
  where = power_of_two,
  replace = "%d = V_LSHLREV_B32_e64 #shift, %x",
}

mirdbg.rule "scalar-mul-by-power-of-two" {
  help = "x * 2^n is x << n",
  match = { constant("%k", "#n"), "%d = S_MUL_I32 %x, %k" },
  where = power_of_two,
  replace = "%d = S_LSHL_B32 %x, #shift",
}

mirdbg.rule "mul-by-power-of-two-plus-one" {
  help = "x * (2^n + 1) is (x << n) + x",
  match = { constant("%k", "#n"), "%d = V_MUL_LO_U32_e64 %x, %k" },
  where = function(m)
    m.shift = log2(m.n - 1)
    return m.shift, m.n .. " is not one more than a power of two"
  end,
  replace = "%d = V_LSHL_ADD_U32_e64 %x, #shift, %x",
}

mirdbg.rule "mul-high-by-power-of-two" {
  help = "the high half of x * 2^n is x >> (32 - n)",
  match = { constant("%k", "#n"), "%d = V_MUL_HI_U32_e64 %x, %k" },
  where = power_of_two,
  replace = function(m)
    return m.shift == 0 and "%d = V_MOV_B32_e32 0" or "%d = V_LSHRREV_B32_e64 " .. WORD_BITS - m.shift .. ", %x"
  end,
}

-- Two operations that one three-operand instruction does.

local function fuse(name, formula, lines)
  mirdbg.rule(name) {
    help = formula .. " is one instruction",
    match = { "%t = " .. lines[1], "%d = " .. lines[2] },
    where = single_use,
    replace = "%d = " .. lines[3],
  }
end

local SHIFT, ADD, XOR = "V_LSHLREV_B32_e64 ?b, ?a", "V_ADD_U32_e64 ?a, ?b, 0", "V_XOR_B32_e64 ?a, ?b"
local THEN_ADD, THEN_OR = "V_ADD_U32_e64 %t, ?c, 0", "V_OR_B32_e64 %t, ?c"

fuse("shift-add", "(a << b) + c", { SHIFT, THEN_ADD, "V_LSHL_ADD_U32_e64 ?a, ?b, ?c" })
fuse("add-add", "a + b + c", { ADD, THEN_ADD, "V_ADD3_U32_e64 ?a, ?b, ?c" })
fuse("xor-add", "(a ^ b) + c", { XOR, THEN_ADD, "V_XAD_U32_e64 ?a, ?b, ?c" })
fuse("mul24-add", "a * b + c", { "V_MUL_U32_U24_e64 ?a, ?b, 0", THEN_ADD, "V_MAD_U32_U24_e64 ?a, ?b, ?c, 0" })
fuse("shift-or", "(a << b) | c", { SHIFT, THEN_OR, "V_LSHL_OR_B32_e64 ?a, ?b, ?c" })
fuse("and-or", "(a & b) | c", { "V_AND_B32_e64 ?a, ?b", THEN_OR, "V_AND_OR_B32_e64 ?a, ?b, ?c" })
fuse("or-or", "a | b | c", { "V_OR_B32_e64 ?a, ?b", THEN_OR, "V_OR3_B32_e64 ?a, ?b, ?c" })
fuse("xor-xor", "a ^ b ^ c", { XOR, "V_XOR_B32_e64 %t, ?c", "V_XOR3_B32_e64 ?a, ?b, ?c" })
fuse("add-shift", "(a + b) << c", { ADD, "V_LSHLREV_B32_e64 ?c, %t", "V_ADD_LSHL_U32_e64 ?a, ?b, ?c" })

mirdbg.rule "min-max-of-three" {
  help = "the least or greatest of three is one instruction",
  match = {
    "%t = V_MIN_I32_e64|V_MIN_U32_e64|V_MAX_I32_e64|V_MAX_U32_e64 ?a, ?b",
    "%d = V_MIN_I32_e64|V_MIN_U32_e64|V_MAX_I32_e64|V_MAX_U32_e64 %t, ?c",
  },
  where = function(m)
    if m.opcodes[1] ~= m.opcode then
      return false, "the two operations differ"
    end
    return single_use(m)
  end,
  replace = function(m)
    return "%d = " .. m.opcode:gsub("^V_%u+", "%03") .. " ?a, ?b, ?c"
  end,
}

-- Bit fields.

mirdbg.rule "shift-mask" {
  help = "a shift right and a low mask extract a bit field",
  match = {
    constant("%amount", "#offset"),
    constant("%k", "#mask"),
    "%t = V_LSHRREV_B32_e64 %amount, %x",
    "%d = V_AND_B32_e64 %t, %k",
  },
  where = function(m)
    m.offset, m.width = m.offset & SHIFT_MASK, log2(m.mask + 1)
    if not m.width then
      return false, m.mask .. " is not a mask of some low bits"
    end
    return single_use(m)
  end,
  replace = "%d = V_BFE_U32_e64 %x, #offset, #width",
}

mirdbg.rule "shift-left-right" {
  help = "a shift left and a longer one right extract a bit field",
  match = {
    constant("%j", "#left"),
    constant("%k", "#right"),
    "%t = V_LSHLREV_B32_e64 %j, %x",
    "%d = V_LSHRREV_B32_e64|V_ASHRREV_I32_e64 %k, %t",
  },
  where = function(m)
    local left, right = m.left & SHIFT_MASK, m.right & SHIFT_MASK
    if right == 0 or right < left then
      return false, "the field would not end up at bit 0"
    end
    m.offset, m.width = right - left, WORD_BITS - right
    return single_use(m)
  end,
  replace = function(m)
    return ("%%d = V_BFE_%s_e64 %%x, #offset, #width"):format(m.opcode:find "ASHR" and "I32" or "U32")
  end,
}

-- Negation.

mirdbg.rule "xor-with-ones" {
  help = "x ^ -1 is ~x, which needs no constant",
  match = { constant("%k", "-1"), "%d = V_XOR_B32_e64 %x, %k" },
  replace = "%d = V_NOT_B32_e32 %x",
}

mirdbg.rule "add-negation" {
  help = "a + (0 - b) is a - b",
  match = { constant("%zero", "0"), "%t = V_SUB_U32_e64 %zero, ?b, 0", "%d = V_ADD_U32_e64 ?a, %t, 0" },
  replace = "%d = V_SUB_U32_e64 ?a, ?b, 0",
}

-- Both forms set SCC to whether the result is not zero, which the `implicit-def` vouches for.
mirdbg.rule "scalar-not-operand" {
  help = "a scalar AND or OR can invert its second operand",
  match = { "%t = S_NOT_B32|S_NOT_B64 ?b", "%d = S_AND_B32|S_AND_B64|S_OR_B32|S_OR_B64 ?a, %t" },
  where = single_use,
  replace = function(m)
    return "%d = " .. m.opcode:gsub("_B", "N2_B") .. " ?a, ?b, implicit-def $scc"
  end,
}
