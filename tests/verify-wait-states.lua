-- The table of wait states, held against llc's hazard recogniser on every pair of a producer and a consumer.
local t = require "harness"

-- "v4:2" is $vgpr4_vgpr5. The GPUs are a Lua pattern.
local function spelled(text)
  return (text:gsub("%f[%w]([vsa])(%d+):(%d+)", function(bank, first, count)
    local names = {}
    for i = 1, tonumber(count) do
      names[i] = ("%sgpr%d"):format(bank, first + i - 1)
    end
    return "$" .. table.concat(names, "_")
  end):gsub("EXEC", "implicit $exec"):gsub("MODE", "implicit $mode"))
end

local CDNA, CDNA2, CDNA3 = "gfx9[045][8a20]$", "gfx9[045][a20]$", "gfx9[45][20]$"
local function runs_on(entry, cpu)
  return not entry[2] or cpu:find(entry[2]) and not (cpu == "gfx900" and entry[2]:find "%[045%]")
end

-- {opcode, dwords of A, of B and of the result, GPUs}
local MFMAS = {
  { "V_MFMA_F32_4X4X1F32", 1, 1, 4, CDNA },
  { "V_MFMA_F32_16X16X4F32", 1, 1, 4, CDNA },
  { "V_MFMA_F32_32X32X2F32", 1, 1, 16, CDNA },
  { "V_MFMA_F32_4X4X4F16", 2, 2, 4, CDNA },
  { "V_MFMA_F32_16X16X4F16", 2, 2, 16, CDNA },
  { "V_MFMA_F32_16X16X16F16", 2, 2, 4, CDNA },
  { "V_MFMA_F32_32X32X4F16", 2, 2, 32, CDNA },
  { "V_MFMA_F32_32X32X8F16", 2, 2, 16, CDNA },
  { "V_MFMA_F64_4X4X4F64", 2, 2, 2, CDNA2 },
  { "V_MFMA_F64_16X16X4F64", 2, 2, 8, CDNA2 },
  { "V_MFMA_F32_16X16X8XF32", 2, 2, 4, "gfx942" },
  { "V_MFMA_I32_32X32X16I8", 2, 2, 16, CDNA3 },
  { "V_MFMA_F32_16X16X32_F16", 4, 4, 4, "gfx950" },
  { "V_MFMA_F32_32X32X64_F8F6F4_f8_f8", 8, 8, 16, "gfx950" },
}

local function mfma(row, cpu, result, a, c)
  local bank, form = table.unpack(cpu == "gfx908" and { "a", "_e64" } or { "v", "_vgprcd_e64" })
  local fields = row[1]:find "F8F6F4" and "0, 0" or "0, 0, 0"
  local text = "%s%d:%d = %s%s v%d:%d, v120:%d, %s%d:%d, %s, MODE, EXEC"
  return { text:format(bank, result, row[4], row[1], form, a, row[2], row[3], bank, c, row[4], fields), row[5] }
end

-- Each writes the first register of a bank, or reads it late.
local function producers_for(cpu)
  local list = {
    { "v0:1 = V_MOV_B32_e32 0, EXEC" },
    { "v0:1 = V_RCP_F32_e32 v90:1, MODE, EXEC" },
    { "v0:1 = V_MOV_B32_sdwa 0, v90:1, 0, 5, 0, 6, EXEC" },
    { "v0:1 = V_DOT2_F32_F16 8, v90:1, 8, v90:1, 8, v90:1, 0, 0, 0, 0, 0, MODE, EXEC", CDNA },
    { "s0:1 = V_READFIRSTLANE_B32 v90:1, EXEC" },
    { "V_CMP_EQ_U32_e32 0, v90:1, implicit-def $vcc, EXEC" },
    { "V_CMPX_EQ_U32_e32 0, v90:1, implicit-def $vcc, implicit-def $exec, EXEC" },
    { "$m0 = S_MOV_B32 0" },
    { "S_SETREG_B32 s90:1, 1, implicit-def $mode, MODE" },
    { "FLAT_STORE_DWORDX4 v90:2, v0:4, 0, 0, EXEC, implicit $flat_scr" },
    { "BUFFER_STORE_DWORDX4_OFFSET v0:4, s8:4, s90:1, 0, 0, 0, EXEC" },
    { "s0:2 = S_LOAD_DWORDX2_IMM s4:2, 0, 0" },
    { "a0:1 = V_ACCVGPR_WRITE_B32_e64 v90:1, EXEC", CDNA },
    { "v0:1 = V_ACCVGPR_READ_B32_e64 a90:1, EXEC", CDNA },
    { "v0:4 = V_SMFMAC_F32_16X16X32_F16_e64 v90:2, v92:4, v96:1, 0, 0, v0:4, MODE, EXEC", CDNA3 },
  }
  for _, row in ipairs(MFMAS) do
    list[#list + 1] = mfma(row, cpu, 0, 100, 64)
  end
  list[#list + 1] = mfma(MFMAS[6], cpu, 64, 100, 0)
  list[#list + 1] = mfma(MFMAS[8], cpu, 64, 100, 0)
  return list
end

local function consumers_for(cpu)
  local list = {
    { "v200:1 = V_MOV_B32_e32 v0:1, EXEC" },
    { "v0:1 = V_MOV_B32_e32 1, EXEC" },
    { "v200:1 = V_MOV_B32_e32 s0:1, EXEC" },
    { "v200:1 = V_SQRT_F32_e32 v0:1, MODE, EXEC" },
    { "v200:1 = V_CNDMASK_B32_e32 0, v201:1, implicit $vcc, EXEC" },
    { "v200:1 = V_MOV_B32_dpp v200:1, v0:1, 273, 15, 15, 0, EXEC" },
    { "v200:1 = V_DIV_FMAS_F32_e64 0, v201:1, 0, v201:1, 0, v201:1, 0, 0, MODE, implicit $vcc, EXEC" },
    { "v200:2 = V_FMA_F64_e64 0, v202:2, 0, v202:2, 0, v202:2, 0, 0, MODE, EXEC" },
    { "s20:1 = V_READLANE_B32 v0:1, s0:1" },
    { "v200:1 = V_DOT2_F32_F16 8, v201:1, 8, v201:1, 8, v0:1, 0, 0, 0, 0, 0, MODE, EXEC", CDNA },
    { "v200:1 = V_DOT2_F32_F16 8, v0:1, 8, v201:1, 8, v201:1, 0, 0, 0, 0, 0, MODE, EXEC", CDNA },
    { "v0:1, v200:1 = V_PERMLANE16_SWAP_B32_e32 v0:1, v200:1, EXEC", "gfx950" },
    { "v200:1 = BUFFER_LOAD_DWORD_OFFEN v0:1, s8:4, s0:1, 0, 0, 0, EXEC" },
    { "v0:1 = DS_READ_B32 v200:1, 0, 0, implicit $m0, EXEC" },
    { "s4:1 = S_LOAD_DWORD_IMM s20:2, 0, 0" },
    { "s20:1 = S_GETREG_B32 1, MODE" },
    { "s20:1 = S_MOVRELS_B32 s30:1, implicit $m0" },
    { "S_SENDMSG 3, EXEC, implicit $m0" },
    { "v200:1 = V_ACCVGPR_READ_B32_e64 a0:1, EXEC", CDNA },
    { "a0:1 = V_ACCVGPR_WRITE_B32_e64 v0:1, EXEC", CDNA },
  }
  for _, row in ipairs { MFMAS[2], MFMAS[6], MFMAS[8], MFMAS[9] } do
    list[#list + 1] = mfma(row, cpu, 200, 0, 160)
    list[#list + 1] = mfma(row, cpu, 200, 100, 0)
  end
  return list
end

-- The first three instructions show that it is past both passes.
local FUNCTION = "---\nname: f%d\nbody: |\n  bb.0:\n"
  .. "    S_WAITCNT 0\n    S_WAITCNT 0\n    S_NOP 0\n    %s\n    %s\n...\n"

local function pairs_file(cpu)
  local functions, names = {}, {}
  for _, producer in ipairs(producers_for(cpu)) do
    for _, consumer in ipairs(consumers_for(cpu)) do
      if runs_on(producer, cpu) and runs_on(consumer, cpu) then
        names[#names + 1] = producer[1] .. "; " .. consumer[1]
        functions[#names] = FUNCTION:format(#names, spelled(producer[1]), spelled(consumer[1]))
      end
    end
  end
  return t.write(cpu .. ".mir", table.concat(functions)), names
end

local function inserted_by_llc(cpu, file)
  local llc = t.spawn { "llc-22", "-mtriple=amdgcn", "-mcpu=" .. cpu, "-run-pass=post-RA-hazard-rec", "-o", "-", file }
  t.equal(llc.err, "")
  local counts = {}
  for body in llc.out:gmatch "\nbody:(.-)\n%.%.%." do
    counts[#counts + 1] = -1
    for count in body:gmatch "S_NOP (%d+)" do
      counts[#counts] = counts[#counts] + count + 1
    end
  end
  return counts
end

local function asked_for(answer)
  for _, fault in ipairs(answer.faults) do
    if fault.kind == "missing-wait-states" then
      return tonumber(fault.message:match "put (%d+) more" or 1)
    end
  end
  return 0
end

-- llc puts wait states between these too, though no guide asks for any. On gfx940 it takes the op_sel_hi of a packed
-- source for a write to the high half of the result.
local function is_needless(cpu, name)
  return name:find "ACCVGPR_WRITE.*;.*ACCVGPR_WRITE"
    or cpu:find(CDNA3) and (name:find "V_DOT2.*;.*MFMA" or name:find "V_DOT2.*;.*V_DOT2.* v0:1, 0")
end

for _, cpu in ipairs { "gfx803", "gfx900", "gfx908", "gfx90a", "gfx942", "gfx950" } do
  t.case("each pair on " .. cpu .. " needs the wait states that llc puts in", function()
    t.needs "llc-22"
    local file, names = pairs_file(cpu)
    local theirs, disagreements, hazards = inserted_by_llc(cpu, file), {}, 0
    local _, answers = t.ask(file, "-mcpu=" .. cpu, "all verify")
    for i, name in ipairs(names) do
      hazards = hazards + math.min(theirs[i], 1)
      if asked_for(answers[i]) ~= (is_needless(cpu, name) and 0 or theirs[i]) then
        disagreements[#disagreements + 1] = ("llc %d, verify %d: %s"):format(theirs[i], asked_for(answers[i]), name)
      end
    end
    t.equal(table.concat(disagreements, "\n"), "")
    assert(hazards > 10)
  end)
end

t.done()
