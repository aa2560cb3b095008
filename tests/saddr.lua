-- saddr-to-vaddr: the decision, addresses, conditions, waterfall loops and tidying.
-- saddr-opcodes.lua has the arithmetic.

local t = require "harness"

-- %v and %p hold the same in every lane, but are in VGPRs. %lane differs from lane to lane.
local INPUTS = [[
liveins: $vgpr0, $sgpr4, $sgpr5, $sgpr6_sgpr7
%lane:vgpr_32 = COPY $vgpr0
%s:sreg_32 = COPY $sgpr4
%v:vgpr_32 = V_MOV_B32_e32 $sgpr5, implicit $exec
%p:vreg_64 = V_MOV_B64_PSEUDO $sgpr6_sgpr7, implicit $exec
]]
local DEAD_SCC = ", implicit-def dead $scc"

local function write(spec)
  local inputs = spec.aligned and INPUTS:gsub("vreg_64", "%0_align2") or INPUTS
  return t.mir { cpu = spec.cpu, attr = spec.attr, header = spec.header, inputs .. spec[1] }
end

local function count(text, part)
  return select(2, text:gsub(part:gsub("%p", "%%%0"), ""))
end

-- Runs the pass a step at a time, and holds every state to `verify` and the last to llc's verifier.
local function run(file, style)
  local body, path = t.body_after(file, style, "run saddr-to-vaddr")
  local commands = { style }
  for _ = 1, t.ask(file, style, "run saddr-to-vaddr").steps do
    table.move({ "step saddr-to-vaddr", "verify" }, 1, 2, #commands + 1, commands)
  end
  for _, answer in ipairs(select(2, t.ask(file, table.unpack(commands)))) do
    t.equal(answer.faults or {}, {})
  end
  return body, path
end

-- {BODY, has = {TEXT...}, lacks = {TEXT...}, first_lanes = COUNT, why = {PLACE, TEXT...}}
local function case(name, spec)
  t.case(name, function()
    local file, style = write(spec), spec.llvm22 and "--like=llvm22" or "--like=reviews"
    local body, path = run(file, style)
    for _, text in ipairs(spec.has or {}) do
      t.contains(body, t.tidy(text))
    end
    for _, text in ipairs(spec.lacks or {}) do
      t.lacks(body, text)
    end
    t.equal(count(body, "V_READFIRSTLANE_B32"), spec.first_lanes or 0)
    local answer = spec.why and t.batch(file, style, "why " .. spec.why[1]).out:gsub("%s+", " ")
    for i = 2, answer and #spec.why or 0 do
      t.contains(answer, spec.why[i])
    end
    if not spec.cannot_run then
      local result = t.ask(file, style, "run saddr-to-vaddr", "check")
      assert(result.verdict == "same", result.summary)
    end
    t.llc_accepts(path)
  end)
end

-- Addresses. The ten shapes of the review: a base that comes round a loop in a scalar PHI.

local function in_loop(access)
  local narrow = access:find "SCRATCH"
  local text = [[
  %0:CLASS = COPY SOURCE
  bb.1:
  %1:CLASS = PHI %0, %bb.0, %2, %bb.1
  ]] .. access .. [[

  %2:CLASS = S_LSHR_BSIZE %1, 24, implicit-def dead $scc
  S_CMP_LG_USIZE %2, 0, implicit-def $scc
  S_CBRANCH_SCC1 %bb.1, implicit $scc
  bb.2:
  S_ENDPGM 0RESULT
  ]]
  return (
    text
      :gsub("RESULT", access:find "%%x:" and ", implicit %%x, implicit %%lane" or "")
      :gsub("CLASS", narrow and "sgpr_32" or "sreg_64_xexec_xnull")
      :gsub("SOURCE", narrow and "%%v" or "%%p")
      :gsub("SIZE", narrow and "32" or "64")
  )
end

local ZERO = "%z:vgpr_32 = V_MOV_B32_e32 0, implicit $exec\n"
local SCRATCH_LOAD = "%x:vgpr_32 = SCRATCH_LOAD_DWORD_SADDR %1, 8, 0, implicit $exec, implicit $flat_scr"
local SCRATCH_STORE = "SCRATCH_STORE_DWORD_SADDR %lane, %1, 8, 0, implicit $exec, implicit $flat_scr"

case("a global load with a zero vaddr takes its VADDR form, and the zero goes", {
  in_loop(ZERO .. "%x:vgpr_32 = GLOBAL_LOAD_DWORD_SADDR %1, %z, 16, 0, implicit $exec"),
  has = { "%1:vreg_64 = PHI %p,", "%x:vgpr_32 = GLOBAL_LOAD_DWORD %1, 16, 0, implicit $exec", "S_CBRANCH_VCCNZ" },
  lacks = { "%z", "SADDR" },
  why = { "%x", "has a vaddr of 0, so it becomes GLOBAL_LOAD_DWORD", "The move of 0 is now unused" },
})

case("so does a global store", {
  in_loop(ZERO .. "GLOBAL_STORE_DWORD_SADDR %z, %v, %1, 16, 0, implicit $exec"),
  has = { "GLOBAL_STORE_DWORD %1, %v, 16, 0, implicit $exec" },
  lacks = { "%z" },
})

case("so does an atomic, and a zero that is also its data stays", {
  in_loop(ZERO .. "GLOBAL_ATOMIC_AND_SADDR %z, %z, %1, 0, 0, implicit $exec"),
  has = { ZERO .. "GLOBAL_ATOMIC_AND %1, %z, 0, 0, implicit $exec" },
})

case("so does an atomic that returns a value", {
  in_loop(ZERO .. "%x:vgpr_32 = GLOBAL_ATOMIC_ADD_SADDR_RTN %z, %v, %1, 0, 1, implicit $exec"),
  has = { "%x:vgpr_32 = GLOBAL_ATOMIC_ADD_RTN %1, %v, 0, 1, implicit $exec" },
  lacks = { "%z" },
})

case("a vaddr that is not zero means readfirstlanes", {
  in_loop(ZERO:gsub(" 0,", " 4,") .. "%x:vgpr_32 = GLOBAL_LOAD_DWORD_SADDR %1, %z, 0, 0, implicit $exec"),
  first_lanes = 2,
  has = { "V_READFIRSTLANE_B32 %1.sub0", "V_READFIRSTLANE_B32 %1.sub1", "GLOBAL_LOAD_DWORD_SADDR" },
  why = { "%x", "no room for vaddr %z, which is 4, not 0" },
})

case("so does an undefined vaddr", {
  in_loop "%x:vgpr_32 = GLOBAL_LOAD_DWORD_SADDR %1, undef %z:vgpr_32, 0, 0, implicit $exec",
  first_lanes = 2,
  cannot_run = true,
  has = { "GLOBAL_LOAD_DWORD_SADDR" },
  why = { "%x", "is undefined, not 0" },
})

case("so does an ADDTID load", {
  in_loop "%x:vgpr_32 = GLOBAL_LOAD_DWORD_ADDTID_SADDR %1, 0, 0, implicit $exec",
  cpu = "gfx1030",
  cannot_run = true,
  first_lanes = 2,
  has = { "GLOBAL_LOAD_DWORD_ADDTID_SADDR", "$vcc_lo = S_AND_B32 $exec_lo," },
  why = { "%x", "no form that takes this address in VGPRs" },
})

case("so does an ADDTID store", {
  in_loop "GLOBAL_STORE_DWORD_ADDTID_SADDR %lane, %1, 0, 0, implicit $exec",
  cpu = "gfx1030",
  cannot_run = true,
  first_lanes = 2,
  has = { "GLOBAL_STORE_DWORD_ADDTID_SADDR" },
})

case("a scratch load keeps its form by default", {
  in_loop(SCRATCH_LOAD),
  first_lanes = 1,
  has = { "SCRATCH_LOAD_DWORD_SADDR" },
  why = { "%x", "saddr.scratch is readfirstlane" },
})

case("so does a scratch store", { in_loop(SCRATCH_STORE), first_lanes = 1, has = { "SCRATCH_STORE_DWORD_SADDR" } })

case("as in LLVM 22, scratch accesses take their VADDR forms", {
  in_loop(SCRATCH_STORE .. "\n" .. SCRATCH_LOAD),
  llvm22 = true,
  has = { "SCRATCH_STORE_DWORD %lane, %1, 8, 0,", "SCRATCH_LOAD_DWORD %1, 8, 0," },
})

case("a scratch access with both addresses never does", {
  in_loop(ZERO .. "%x:vgpr_32 = SCRATCH_LOAD_DWORD_SVS %z, %1, 0, 0, implicit $exec, implicit $flat_scr"),
  cpu = "gfx1100",
  llvm22 = true,
  first_lanes = 1,
})

case("gfx1250's flat form converts, without the bit that scaled its vaddr", {
  in_loop(ZERO .. "%x:vgpr_32 = FLAT_LOAD_DWORD_SADDR %1, %z, 4, 2049, implicit $exec, implicit $flat_scr"),
  cpu = "gfx1250",
  aligned = true,
  has = { "%1:vreg_64_align2 = PHI", "FLAT_LOAD_DWORD %1, 4, 1," },
})

case("a load into half a register keeps its tied input", {
  in_loop(ZERO .. "%x:vgpr_32 = GLOBAL_LOAD_SHORT_D16_SADDR %1, %z, 2, 0, %lane, implicit $exec"),
  has = { "GLOBAL_LOAD_SHORT_D16 %1, 2, 0, %lane," },
})

-- The decision

local function chain(length, first)
  local lines = { first or "%0:sreg_32 = COPY %v" }
  for i = 1, length do
    lines[#lines + 1] = ("%%%d:sreg_32 = S_MUL_I32 %%%d, %%s"):format(i, i - 1)
  end
  return table.concat(lines, "\n") .. ("\n$vgpr0 = COPY %%%d\nSI_RETURN implicit $vgpr0"):format(length)
end

case("a copy that scores 2 moves its users", {
  chain(4),
  lacks = { "S_MUL_I32", "%0" },
  why = {
    "%0",
    "scores 2, and needs 3 to stay scalar",
    "4 scalar instructions, less 1 readfirstlane, 1 copy back to a VGPR and 0 siblings",
  },
})

case("a copy that scores 3 stays scalar", {
  chain(5),
  first_lanes = 1,
  lacks = { "V_MUL_LO" },
  why = { "%3", "it stays scalar behind a readfirstlane", "scores 3" },
})

case("each dword costs a readfirstlane", {
  chain(6, "%w:sreg_64 = COPY %p\n%0:sreg_32 = COPY %w.sub1"),
  first_lanes = 2,
  why = { "%w", "scores 3", "2 readfirstlanes" },
})

local SIBLINGS = "%u:vgpr_32 = V_NOT_B32_e32 %v, implicit $exec\n%a:sreg_32 = COPY %v\n%b:sreg_32 = COPY %u\n"

case("copies that meet count against each other", {
  chain(4, SIBLINGS .. "%0:sreg_32 = S_MUL_I32 %a, %b"),
  lacks = { "S_MUL_I32" },
  why = { "%b", "scores 2", "1 sibling" },
})

case("a copy that loses takes its chain from a sibling", {
  chain(4, SIBLINGS .. "%c:sreg_32 = S_BREV_B32 %a\n%0:sreg_32 = S_MUL_I32 %c, %b"),
  lacks = { "S_BREV_B32" },
  why = { "%a", "1 scalar instruction (5 more left with siblings)" },
})

t.case("when very many copies share a chain, scores are estimates and say so", function()
  local lines = { "%0:sreg_32 = COPY %s" }
  for i = 1, 2500 do
    lines[#lines + 1] = ("%%c%d:sreg_32 = COPY %%v\n%%%d:sreg_32 = S_MUL_I32 %%%d, %%c%d"):format(i, i, i - 1, i)
  end
  local file = write { table.concat(lines, "\n") }
  t.contains(t.batch(file, "why %c2400").out, "scores an estimated")
end)

case("a copy from a physical register is never scored", {
  chain(9, "$vgpr1 = COPY %v\n%0:sreg_32 = COPY $vgpr1"),
  lacks = { "S_MUL_I32" },
  why = { "%0", "physical register such as $vgpr1 is never kept scalar" },
})

case("nor is one from an AGPR", {
  chain(9, "%a:agpr_32 = COPY %v\n%0:sreg_32 = COPY %a"),
  cpu = "gfx908",
  has = { "%0:vgpr_32 = COPY %a" },
})

case("a copy of a constant becomes a scalar move", {
  chain(1, "%k:vgpr_32 = V_MOV_B32_e32 77, implicit $exec\n%0:sreg_32 = COPY %k"),
  has = { "%0:sreg_32 = S_MOV_B32 77" },
})

case("$m0 gets the first lane", { "$m0 = COPY %v\nS_ENDPGM 0, implicit $m0", first_lanes = 1 })

case("a register with two definitions keeps its class", {
  chain(1, "%0:sreg_32 = COPY %s\n%0:sreg_32 = COPY %v"),
  first_lanes = 1,
  why = { "bb.0:5", "not in SSA form" },
})

t.case("a copy to another physical SGPR stays, with a warning", function()
  local answer = t.ask(write { "$sgpr0 = COPY %v\nSI_RETURN implicit $sgpr0" }, "run saddr-to-vaddr")
  t.equal(answer.steps, 0)
  t.contains(answer.warnings[1], "the copy of %v to $sgpr0 stays illegal")
end)

t.case("a function from GlobalISel is left alone", function()
  local answer = t.ask(write { chain(1), header = "selected: true" }, "run saddr-to-vaddr")
  t.equal(answer.steps, 0)
  t.contains(answer.warnings[1], "GlobalISel")
end)

t.case("a step that is skipped leaves a readfirstlane in its place", function()
  local file = write { chain(3) }
  local body, path = t.body_after(file, "step saddr-to-vaddr", "skip", "continue")
  t.contains(body, "V_READFIRSTLANE_B32 %1, implicit $exec\n%2:sreg_32 = S_MUL_I32")
  t.equal(t.ask(file, "compare " .. path).verdict, "same")
end)

t.case("whichever step is skipped, the rest leave a legal function that computes the same", function()
  local file = write {
    "$vgpr1 = COPY %v\n%a:sreg_32 = COPY $vgpr1\n%b:sreg_32 = COPY %v\n%k:vgpr_32 = COPY %b\n"
      .. "$vgpr2 = COPY killed %v\nS_CMP_LT_I32 %a, 0, implicit-def $scc\n"
      .. chain(1, "%0:sreg_32 = S_CSELECT_B32 %b, 7, implicit $scc"),
  }
  local commands = {}
  for _ = 1, t.ask(file, "run saddr-to-vaddr").steps do
    local skipping = { table.unpack(commands) }
    table.move({ "skip saddr-to-vaddr", "continue" }, 1, 2, #skipping + 1, skipping)
    local body, path = t.body_after(file, table.unpack(skipping))
    t.equal(body:match "%%[ab]:sreg_32 = COPY [$%%]v", nil)
    t.equal(t.ask(path, "verify").faults, {})
    t.equal(t.ask(file, "compare " .. path).verdict, "same")
    commands[#commands + 1] = "step saddr-to-vaddr"
  end
end)

-- Conditions and carries

local function returning(body)
  return "%0:sreg_32 = COPY %v\n" .. body .. "\n$vgpr0 = COPY %r\nSI_RETURN implicit $vgpr0"
end

case("a compare's readers use its lane mask", {
  returning [[
  S_CMP_LT_I32 %0, %s, implicit-def $scc
  %m:sreg_64_xexec = COPY $scc
  %1:sreg_32 = S_CSELECT_B32 5, 6, implicit $scc
  %r:vgpr_32 = V_CNDMASK_B32_e64 0, 0, 0, %lane, %m, implicit $exec
  $vgpr1 = COPY %1]],
  has = { "V_CMP_LT_I32_e64 %v, %s", "%1:vgpr_32 = V_CNDMASK_B32_e64 0, 6, 0, 5," },
  lacks = { "$scc", "%m" },
})

t.case("debug values follow what moves, and lose what goes", function()
  local body = t.body_after(
    write {
      ZERO .. [[
      DBG_VALUE %z, $noreg
      %0:sreg_64_xexec_xnull = COPY %p
      DBG_VALUE %0, $noreg
      GLOBAL_STORE_DWORD_SADDR %z, %v, %0, 0, 0, implicit $exec
      S_CMP_EQ_U64 %0, 0, implicit-def $scc
      DBG_VALUE $scc, $noreg]],
    },
    "run saddr-to-vaddr"
  )
  t.contains(body, "DBG_VALUE $noreg, $noreg\nDBG_VALUE %p, $noreg\nGLOBAL_STORE_DWORD %p")
  t.contains(body, "DBG_VALUE " .. body:match "(%%%d+):%S+ = V_CMP_EQ_U64")
end)

case("a select under a scalar compare gets a mask of all lanes or none", {
  returning "S_CMP_LT_I32 %s, 0, implicit-def $scc\n%r:sreg_32 = S_CSELECT_B32 %0, 6, implicit $scc",
  has = { "S_CSELECT_B64 -1, 0, implicit $scc\n%r:vgpr_32 = V_CNDMASK_B32_e64 0, 6, 0, %v," },
})

case("a select of -1 and 0 that is used as a number is not taken for the mask", {
  returning "S_CMP_LT_I32 %0, %s, implicit-def $scc\n%r:sreg_32 = S_CSELECT_B32 -1, 0, implicit $scc",
  cpu = "gfx1030",
  has = { "%r:vgpr_32 = V_CNDMASK_B32_e64 0, 0, 0, -1," },
})

case("SCC is still set for a reader in another block", {
  returning [[
  S_CMP_LT_I32 %0, %s, implicit-def $scc
  bb.1:
  liveins: $scc
  %r:sreg_32 = S_CSELECT_B32 5, 6, implicit $scc]],
  has = { "V_CMP_LT_I32_e64", "$exec, implicit-def $scc\nbb.1:" },
})

case("an operation whose SCC is read stays scalar", {
  returning "%1:sreg_32 = S_AND_B32 %0, 1, implicit-def $scc\n%r:sreg_32 = S_CSELECT_B32 5, 6, implicit $scc",
  first_lanes = 1,
  why = { "%1", "the SCC that it sets is read" },
})

case("a live VCC is not overwritten", {
  returning([[
  V_CMP_LT_I32_e32 %s, %lane, implicit-def $vcc, implicit $exec
  %1:sreg_32 = S_ADD_I32 %0, 1]] .. DEAD_SCC .. [[

  %r:vgpr_32 = V_CNDMASK_B32_e32 0, %lane, implicit $vcc, implicit $exec]]),
  cpu = "gfx803",
  first_lanes = 1,
  why = { "%1", "would overwrite VCC" },
})

case("a carry chain moves whole, from any of its links", {
  returning [[
  %1:sreg_32 = S_ADD_U32 %s, %s, implicit-def $scc
  %r:sreg_32 = S_ADDC_U32 %s, %0, implicit-def dead $scc, implicit $scc]],
  has = { "%1:vgpr_32 = V_ADD_CO_U32_e32", "%r:vgpr_32 = V_ADDC_U32_e32" },
})

case("a carry that a select reads stays in SCC", {
  returning "%1:sreg_32 = S_ADD_U32 %0, %s, implicit-def $scc\n%r:sreg_32 = S_CSELECT_B32 5, 6, implicit $scc",
  first_lanes = 1,
})

case("the carry pseudos keep their lane masks", {
  returning([[
  %1:sreg_32, %c:sreg_64_xexec = S_UADDO_PSEUDO %0, %s]] .. DEAD_SCC .. [[

  %r:sreg_32, %d:sreg_64_xexec = S_ADD_CO_PSEUDO %1, 1, %c]] .. DEAD_SCC),
  has = { "%c:sreg_64_xexec = V_ADD_CO_U32_e64 %v, %s, 0", "V_ADDC_U32_e64 %1, 1, %c, 0" },
})

case("copies of SCC become a select and an AND", {
  [[
  S_CMP_LT_I32 %s, 0, implicit-def $scc
  %0:sreg_64 = COPY $scc
  $scc = COPY %0
  $sgpr0 = S_CSELECT_B32 5, 6, implicit $scc
  SI_RETURN implicit $sgpr0]],
  has = { "S_CSELECT_B64 -1, 0, implicit $scc", "S_AND_B64 %0, $exec, implicit-def $scc" },
})

-- Operands that must be scalar

local function descriptor(records)
  return ([[
  %%n:sreg_32 = S_MOV_B32 %d
  %%f:sreg_32 = S_MOV_B32 61440
  %%d:sgpr_128 = REG_SEQUENCE %%p, %%subreg.sub0_sub1, %%n, %%subreg.sub2, %%f, %%subreg.sub3
  ]]):format(records)
end

local LOAD = "%r:vgpr_32 = BUFFER_LOAD_DWORD_OFFSET %d, 0, 4, 0, 0, implicit $exec\n"
local RETURN = "$vgpr0 = COPY %r\nSI_RETURN implicit $vgpr0"

case("a descriptor in VGPRs gets a waterfall loop", {
  descriptor(64) .. LOAD .. RETURN,
  first_lanes = 4,
  has = { "S_AND_SAVEEXEC_B64", "$exec = S_XOR_B64_term", "SI_WATERFALL_LOOP %bb.1", "bb.3:\n$exec = S_MOV_B64" },
  why = { "%r", "needs srsrc in SGPRs, and its lanes may differ" },
})

case("the loop keeps SCC, physical registers and the PHIs that follow, on wave32", {
  descriptor(64) .. "S_CMP_LT_I32 %s, 0, implicit-def $scc\n" .. LOAD .. [[
  %1:sreg_32 = S_CSELECT_B32 $sgpr4, 6, implicit $scc
  bb.1:
  %2:sreg_32 = PHI %1, %bb.0
  $vgpr1 = COPY %2
  ]] .. RETURN .. ", implicit $vgpr1",
  cpu = "gfx1030",
  first_lanes = 4,
  has = { "S_CSELECT_B32 1, 0", "bb.4:\nS_CMP_LG_U32", "$sgpr4 = COPY", "PHI %1, %bb.4", "S_AND_SAVEEXEC_B32" },
})

case("an soffset shares the descriptor's loop", {
  descriptor(64) .. "%o:sreg_32 = COPY %v\n" .. LOAD:gsub(", 0, 4", ", %%o, 4") .. RETURN,
  first_lanes = 5,
  has = { "V_CMP_EQ_U32_e64" },
  lacks = { "bb.4" },
})

case("an image's descriptor and sampler get a loop each", {
  descriptor(64) .. [[
  %i:sgpr_256 = REG_SEQUENCE %d, %subreg.sub0_sub1_sub2_sub3, %d, %subreg.sub4_sub5_sub6_sub7
  %r:vgpr_32 = IMAGE_SAMPLE_LZ_V1_V1 %lane, %i, %d, 1, 0, 0, 0, 0, 0, 0, 0, implicit $exec :: (load (s32))
  ]] .. RETURN,
  cannot_run = true,
  first_lanes = 12,
  has = { "SI_WATERFALL_LOOP %bb.1", "SI_WATERFALL_LOOP %bb.4" },
})

case("before gfx8 a descriptor with no bounds takes the ADDR64 form", {
  [[
  %high:vgpr_32 = V_AND_B32_e32 255, %p.sub1, implicit $exec
  %q:vreg_64 = REG_SEQUENCE %p.sub0, %subreg.sub0, %high, %subreg.sub1
  ]] .. descriptor(-1):gsub("%%p,", "%%q,") .. LOAD:gsub("\n", " :: (load (s32), addrspace 1)\n") .. RETURN,
  cpu = "gfx700",
  has = { "BUFFER_LOAD_DWORD_ADDR64" },
})

case("one that may have a stride does not", { descriptor(-1) .. LOAD .. RETURN, cpu = "gfx700", first_lanes = 4 })

case("one with bounds does not", { descriptor(64) .. LOAD .. RETURN, cpu = "gfx700", first_lanes = 4 })

case("a call's loop takes in its arguments and results", {
  [[
  %0:sreg_64 = COPY %p
  ADJCALLSTACKUP 0, 0, implicit-def dead $scc
  $vgpr0 = COPY %lane
  SI_CALL_ISEL %0, 0, csr_amdgpu, implicit $vgpr0, implicit-def $vgpr0
  ADJCALLSTACKDOWN 0, 0, implicit-def dead $scc
  %r:vgpr_32 = COPY $vgpr0
  ]] .. RETURN,
  header = "frameInfo: { adjustsStack: true }",
  cannot_run = true,
  first_lanes = 2,
  has = { "ADJCALLSTACKUP 0, 0, implicit-def dead $scc\n$vgpr0", "%r:vgpr_32 = COPY $vgpr0\n$exec = S_XOR_B64_term" },
})

case("a scalar load reads the first lane", {
  "%0:sreg_64 = COPY %p\n%r:sreg_32_xm0_xexec = S_LOAD_DWORD_IMM %0, 0, 0\n" .. RETURN,
  first_lanes = 2,
})

case("so does inline assembly", {
  '%0:sreg_32 = COPY %v\nINLINEASM &"; $0", 1, 9, %0\nS_ENDPGM 0',
  first_lanes = 1,
  cannot_run = true,
})

t.case("V_WRITELANE_B32 is brought down to one SGPR before gfx10", function()
  local function after(cpu, lane)
    local body = lane .. "\n%r:vgpr_32 = V_WRITELANE_B32 %s, %0, %lane\n" .. RETURN
    return t.body_after(write { body, cpu = cpu }, "run saddr-to-vaddr")
  end
  t.contains(after("gfx900", "%0:sreg_32 = S_MOV_B32 3"), "V_WRITELANE_B32 %s, 3, %lane")
  t.contains(after("gfx900", "%0:sreg_32 = COPY $sgpr5"), "$m0 = COPY %0\n%r:vgpr_32 = V_WRITELANE_B32 %s, $m0,")
  local busy = "$m0 = COPY %s\n%r:vgpr_32 = V_WRITELANE_B32 %s, $sgpr5, %lane\nS_ENDPGM 0, implicit $m0"
  t.contains(t.ask(write { busy }, "run saddr-to-vaddr").warnings[1], "$m0 is in use")
  t.contains(after("gfx1030", "%0:sreg_32 = COPY $sgpr5"), "V_WRITELANE_B32 %s, %0, %lane")
end)

-- Tidying

case("a copy to a VGPR stays scalar only while the constant bus has room", {
  [[
  %0:vgpr_32 = COPY %s
  %1:vgpr_32 = COPY %s
  %r:vgpr_32 = V_MAD_U32_U24_e64 %0, %1, %lane, 0, implicit $exec
  ]] .. RETURN,
  has = { "%0:sgpr_32 = COPY %s\n%1:vgpr_32 = COPY %s" },
  why = { "%1", "%1 stays in a VGPR for the V_MAD_U32_U24_e64", "constant bus" },
})

case("a scalar REG_SEQUENCE that is only copied to VGPRs is built there", {
  [[
  %0:sreg_64 = REG_SEQUENCE %s, %subreg.sub0, %s, %subreg.sub1
  %1:vreg_64 = COPY %0
  GLOBAL_STORE_DWORD %1, %v, 0, 0, implicit $exec
  S_ENDPGM 0]],
  has = { "%1:vreg_64 = REG_SEQUENCE" },
  lacks = { "sreg_64" },
})

case("a PHI that is only copied to AGPRs moves there", {
  "bb.1:\n%0:vgpr_32 = PHI %lane, %bb.0\n%r:agpr_32 = COPY %0\n" .. RETURN,
  cpu = "gfx908",
  has = { "agpr_32 = COPY %lane, implicit $exec", "%0:agpr_32 = PHI" },
})

local function diamond(top, left, right)
  return top .. [[

  S_CMP_LT_I32 %s, 0, implicit-def $scc
  S_CBRANCH_SCC1 %bb.2, implicit $scc
  bb.1:
  ]] .. left .. [[

  S_BRANCH %bb.3
  bb.2:
  ]] .. right .. [[

  bb.3:
  S_ENDPGM 0]]
end

local INIT = "SI_INIT_M0 -1, implicit-def $m0"
local READ = "\nDS_WRITE_B32 %v, %v, 0, 0, implicit $m0, implicit $exec\n"

t.case("writes of one constant to $m0 are merged", function()
  local body = run(write { diamond("", INIT .. READ .. INIT .. READ, INIT .. READ), cpu = "gfx803" }, "--like=reviews")
  t.equal(count(body, INIT), 1)
  t.contains(body, INIT .. "\n%lane:vgpr_32 = COPY $vgpr0")
end)

t.case("but not across another value, a call or a reader", function()
  local other = "\nSI_INIT_M0 64, implicit-def $m0" .. READ
  local call = "\nSI_CALL_ISEL $sgpr6_sgpr7, 0, csr_amdgpu\n"
  for _, body in ipairs {
    diamond(INIT .. READ .. other, INIT .. READ, ""),
    diamond(INIT .. READ .. call, INIT .. READ, ""),
    diamond(other .. "bb.4:" .. READ, INIT .. READ, INIT .. READ),
  } do
    t.equal(count(t.body_after(write { body, cpu = "gfx803" }, "run saddr-to-vaddr"), INIT), 2)
  end
end)

t.case("the example does what its comment says", function()
  local body = run(t.root .. "/examples/saddr-to-vaddr.mir", "--like=reviews")
  t.contains(body, "%7:vgpr_32 = GLOBAL_LOAD_DWORD %5, 0, 0")
  t.equal(t.ask(t.root .. "/examples/saddr-to-vaddr.mir", "run saddr-to-vaddr", "check").verdict, "same")
end)

t.done()
