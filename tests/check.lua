-- check and compare: the verdicts, the search for inputs, and the witness.

local t = require "harness"
local terminal = require "terminal"

local DATA = t.root .. "/tests/data/"

-- Compares two bodies, each written as `common` with its @@ replaced: by waves alone, unless the spec
-- has `proof`.
local function compare(common, first, second, spec)
  local files = {}
  for index, text in ipairs { first, second } do
    spec = spec or {}
    spec[1] = common:gsub("@@", { ["@@"] = text })
    files[index] = t.mir(spec)
  end
  return t.ask(files[1], "compare " .. (spec.proof and "" or "--no-proof ") .. files[2])
end

local function expect(verdict, ...)
  local result = compare(...)
  t.equal(result.summary:match "%a+", result.proved and "proved" or verdict)
  t.equal(result.verdict, verdict)
  return result
end

t.case("a copy that loses a lane differs, at that copy and in that lane", function()
  local good, bad = DATA .. "lost-lanes.good.mir", DATA .. "lost-lanes.bad.mir"
  local witness = t.ask(good, "compare " .. bad).witness
  t.equal({ witness.what, witness.parting.lane, witness.second.undefined }, { "$sgpr5 at the end", 7, true })
  t.contains(witness.parting.text, "$vgpr2 = COPY $vgpr1")
  t.equal(t.batch(good, "compare " .. bad).status, 1)
  t.equal(t.batch(bad, "compare --no-proof " .. good).status, 0) -- undefined may become anything
end)

t.case("a witness is replayed in either version", function()
  local _, answers = t.ask(
    DATA .. "overlapping-copy.good.mir",
    "compare " .. DATA .. "overlapping-copy.bad.mir",
    "wave witness",
    "wave print $vgpr2",
    "wave witness first",
    "wave print $vgpr2"
  )
  local witness = answers[1].witness
  t.equal(answers[2].last.text, witness.parting.text)
  t.equal(answers[3].values[witness.lane + 1], witness.second.value)
  t.equal(answers[5].values[witness.lane + 1], witness.first.value)
  assert(witness.first.value ~= witness.second.value)
end)

for _, name in ipairs { "or-all-ones", "loop-exit-copy" } do
  t.case("LLVM 22's wrong fold of " .. name .. " is found, and ours is right", function()
    t.needs "llc-22"
    local file = DATA .. name .. ".mir"
    t.equal(t.ask(file, "run llc:si-fold-operands", "check").verdict, "differs")
    t.equal(
      t.ask(file, "run llc:si-fold-operands", "run llc:dead-mi-elimination", "bisect").pass,
      "llc:si-fold-operands"
    )
    t.equal(t.ask(file, "run fold-copies", "check").verdict, "same")
  end)
end

t.case("splitting a whole-wave register is right only with whole-wave lowering", function()
  local file = t.root .. "/examples/pred-copy.mir"
  t.equal(t.ask(file, "split %1 bb.1", "check").verdict, "same")
  t.equal(t.ask(file, "split %1 bb.1", "run lower-pred-copy", "check").verdict, "same")
  local result = t.ask(file, "--set=lower.whole-wave=off", "split %1 bb.1", "run lower-pred-copy", "bisect")
  t.equal({ result.verdict, result.pass }, { "differs", "lower-pred-copy" })
end)

t.case("the versions part where the first wrong value is made", function()
  local witness = expect(
    "differs",
    [[liveins: $vgpr0, $vgpr2_vgpr3
      %0:vgpr_32 = V_MUL_U32_U24_e32 3, $vgpr0, implicit $exec
      %1:vgpr_32 = @@ 12345, %0, implicit $exec
      %2:vgpr_32 = V_XOR_B32_e32 %1, $vgpr0, implicit $exec
      GLOBAL_STORE_DWORD $vgpr2_vgpr3, %2, 0, 0, implicit $exec
      S_ENDPGM 0]],
    "V_ADD_U32_e32",
    "V_SUB_U32_e32"
  ).witness
  t.equal(witness.kind, "memory")
  t.contains(witness.parting.text, "V_SUB_U32")
  t.contains(witness.second.writer.text, "GLOBAL_STORE")
end)

t.case("inputs are found for tests that chance would never pass", function()
  local result = expect(
    "differs",
    [[bb.0:
      liveins: $sgpr4_sgpr5, $sgpr6
      %0:sreg_64_xexec = S_LOAD_DWORDX2_IMM $sgpr4_sgpr5, 0, 0
      %1:sreg_32 = S_MUL_I32 $sgpr6, 2654435761
      %2:sreg_32 = S_XOR_B32 %1, 305419896, implicit-def dead $scc
      S_CMP_EQ_U32 %0.sub0, %2, implicit-def $scc
      S_CBRANCH_SCC0 %bb.3, implicit $scc
      bb.1:
      %3:sreg_32 = S_ADD_I32 %2, 987654321, implicit-def dead $scc
      S_CMP_EQ_U32 %0.sub1, %3, implicit-def $scc
      S_CBRANCH_SCC0 %bb.3, implicit $scc
      bb.2:
      %4:sreg_32 = S_MOV_B32 @@
      S_ENDPGM 0, implicit %4
      bb.3:
      S_ENDPGM 0]],
    "1",
    "2"
  )
  t.equal(result.coverage.first, { reached = 4, blocks = 4 })
end)

-- Two hashes of $sgpr6, and a digest in %0; what follows says how they must match for bb.2 to run.
local function behind_guards(first_guard, second_guard)
  local common = [[bb.0:
    liveins: $sgpr4_sgpr5, $sgpr6
    %0:sreg_64_xexec = S_LOAD_DWORDX2_IMM $sgpr4_sgpr5, 0, 0
    %1:sreg_32 = S_OR_B32 $sgpr6, 1234567, implicit-def dead $scc
    %2:sreg_32 = S_MUL_I32 %1, 2654435761
    %3:sreg_32 = S_MUL_I32 %2, 2246822519
    ]] .. first_guard .. [[, implicit-def $scc
    S_CBRANCH_SCC0 %bb.3, implicit $scc
    bb.1:
    ]] .. second_guard .. [[, implicit-def $scc
    S_CBRANCH_SCC0 %bb.3, implicit $scc
    bb.2:
    %9:sreg_32 = S_MOV_B32 @@
    S_ENDPGM 0, implicit %9
    bb.3:
    S_ENDPGM 0]]
  expect("differs", common, "1", "2")
  t.equal(expect("same", common, "1", "1").coverage.first, { reached = 4, blocks = 4 })
end

t.case("a guard that tests an input only indirectly is passed", function()
  local unhashed = "%4:sreg_32 = S_MUL_I32 %0.sub0, 3066638151\n" -- the inverse of 2246822519
  behind_guards(unhashed .. "S_CMP_EQ_U32 %4, %2", "S_CMP_EQ_U32 %0.sub0, %3")
  -- Behind the guard, either side may stand for the other,
  behind_guards(unhashed .. "S_CMP_EQ_U32 %2, %4", "%5:sreg_32 = S_MUL_I32 %4, 2246822519\nS_CMP_EQ_U32 %0.sub0, %5")
  -- and so may what was made of it with constants.
  behind_guards(
    unhashed
      .. [[%5:sreg_32 = S_ADD_I32 %4, -7, implicit-def dead $scc
        %6:sreg_32 = S_MUL_I32 %4, 2246822519
        %7:sreg_32 = S_ADD_I32 %2, -7, implicit-def dead $scc
        S_CMP_EQ_U32 %5, %7]],
    "S_CMP_EQ_U32 %0.sub0, %6"
  )
end)

t.case("a guard that tests an input rotated is passed", function()
  behind_guards(
    [[%4:sreg_64 = REG_SEQUENCE %0.sub0, %subreg.sub0, %0.sub0, %subreg.sub1
      %5:sreg_64 = S_LSHR_B64 %4, 11, implicit-def dead $scc
      S_CMP_EQ_U32 %5.sub0, %2]],
    "S_CMP_EQ_U32 %0.sub1, %3"
  )
end)

t.case("a guard of many bitmaps is passed all at once", function()
  local filters = {}
  for index = 1, 200 do
    filters[index] = ([[%#1:vgpr_32 = GLOBAL_LOAD_DWORD_SADDR $sgpr4_sgpr5, %1, OFFSET, 0, implicit $exec
      %#2:vgpr_32 = V_AND_B32_e32 BIT, %#1, implicit $exec
      $exec = V_CMP_NE_U32_e64 0, %#2, implicit $exec
      ]]):gsub("#", index):gsub("OFFSET", 4 * index):gsub("BIT", 1 << index % 31)
  end
  local common = [[bb.0:
    liveins: $sgpr4_sgpr5, $vgpr0
    %0:vgpr_32 = V_MUL_U32_U24_e32 12345677, $vgpr0, implicit $exec
    %1:vgpr_32 = V_LSHLREV_B32_e32 12, %0, implicit $exec
    %2:vgpr_32 = GLOBAL_LOAD_DWORD_SADDR $sgpr4_sgpr5, %1, 0, 0, implicit $exec
    %3:vgpr_32 = V_XOR_B32_e32 -1, %2, implicit $exec
    $exec = V_CMP_NE_U32_e64 0, %3, implicit $exec ; so memory that is all ones does not pass
    ]] .. table.concat(filters) .. [[S_CBRANCH_EXECZ %bb.2, implicit $exec
    bb.1:
    %4:vgpr_32 = V_MOV_B32_e32 @@, implicit $exec
    GLOBAL_STORE_DWORD_SADDR %1, %4, $sgpr4_sgpr5, 0, 0, implicit $exec
    bb.2:
    S_ENDPGM 0]]
  assert(expect("differs", common, "1", "2").waves < 16)
end)

t.case("the high half of a scalar f16 result is no part of it", function()
  local common = "liveins: $sgpr4\n@@, implicit $mode\n$vgpr0 = COPY %0\nS_ENDPGM 0, implicit $vgpr0"
  local scalar, spec = "%0:sreg_32 = S_ADD_F16 $sgpr4, $sgpr4", { cpu = "gfx1200", attr = "+real-true16" }
  local vector = "%1:vgpr_32 = COPY $sgpr4\n%0:vgpr_16 = V_ADD_F16_t16_e64 0, %1.lo16, 0, %1.lo16, 0, 0, 0"
  expect("same", common, scalar, vector, spec)
  expect("differs", common, scalar, (vector:gsub("ADD", "MUL")), spec)
end)

t.case("a pseudo whose sources break what it assumes of them has no one result", function()
  -- The sources are scalars, or else differ from lane to lane.
  for _, sources in ipairs { "$sgpr4_sgpr5 $sgpr6_sgpr7", "$vgpr0_vgpr1 $vgpr2_vgpr3" } do
    local a, b = sources:match "(%S+) (%S+)"
    local copies = ("liveins: %s, %s\n%%0:sreg_64 = COPY %s\n%%1:sreg_64 = COPY %s\n"):format(a, b, a, b)
    local common, spec = copies .. "@@\nS_ENDPGM 0, implicit %2", { cpu = "gfx1200" }
    for _, kind in ipairs { "U64_U32", "I64_I32" } do
      local pseudo = ("%%2:sreg_64 = S_MUL_%s_PSEUDO %%0, %%1"):format(kind)
      local narrow = "%%2:vreg_64, %%3:sreg_32 = V_MAD_%s_e64 %%0.sub0, %%1.sub0, 0, 0, implicit $exec"
      expect("same", common, pseudo, narrow:format(kind), spec)
      expect("same", common, pseudo, "%2:sreg_64 = S_MUL_U64 %0, %1", spec)
      expect("differs", common, pseudo, "%2:sreg_64 = S_ADD_U64 %0, %1", spec)
    end
    local sum = "%2:sreg_32 = S_ADD_I32 %0.sub0, %1.sub0, implicit-def dead $scc"
    expect("same", common, (sum:gsub("S_ADD_I32", "disjoint S_OR_B32")), sum, spec)
    expect("differs", common, (sum:gsub("S_ADD_I32", "S_OR_B32")), sum, spec)
  end
end)

t.case("a check goes on longer when a select has a rare case", function()
  local common = [[liveins: $sgpr4, $sgpr5
    %0:sreg_32 = S_MUL_I32 $sgpr5, 2654435761
    %1:sreg_32 = S_OR_B32 %0, 4096, implicit-def dead $scc
    S_CMP_EQ_U32 $sgpr4, @@, implicit-def $scc
    %2:sreg_32 = S_CSELECT_B32 1, 2, implicit $scc
    S_ENDPGM 0, implicit %2]]
  t.equal(expect("same", common, "$sgpr4", "$sgpr4").waves, 64)
  assert(expect("same", common, "%1", "%1").waves > 100)
end)

t.case("a check that had nothing to compare is undecided", function()
  local file = t.mir { "%0:sreg_32 = S_MOV_B32 1\nS_ENDPGM 0" }
  local edit = "edit bb.0:0 %0:sreg_32 = S_MOV_B32 2"
  t.equal(t.ask(file, edit, "check").summary, "undecided: no wave gave a defined value to compare")
  t.equal(t.batch(file, edit, "check").status, 3)
  local result = t.batch(file, edit, "bisect")
  t.equal(result.status, 3)
  t.contains(result.out, "\nUndecided. 1 state could not be judged")
end)

local STORE = "GLOBAL_STORE_DWORD %1, $vgpr1, 0, 0, implicit $exec"
local LOAD = "%2:vgpr_32 = GLOBAL_LOAD_DWORD %1, 4, 0, implicit $exec"
local NEIGHBOURS = [[liveins: $vgpr1, $vgpr2
  %0:vgpr_32 = V_MBCNT_LO_U32_B32_e64 -1, 0, implicit $exec
  %1:vreg_64, %9:sreg_64 = V_MAD_U64_U32_e64 %0, 4, 0, 0, implicit $exec
  @@
  S_ENDPGM 0, implicit %2]]

t.case("accesses that only race between lanes may be reordered, but not across a barrier", function()
  expect("same", NEIGHBOURS, STORE .. "\n" .. LOAD, LOAD .. "\n" .. STORE)
  expect("differs", NEIGHBOURS, STORE .. "\nS_BARRIER\n" .. LOAD, LOAD .. "\nS_BARRIER\n" .. STORE)
  local own = LOAD:gsub("4", "0")
  expect("differs", NEIGHBOURS, STORE .. "\n" .. own, own .. "\n" .. STORE)
end)

t.case("inputs that break a promise not to alias are no evidence", function()
  local common = "liveins: $vgpr0, $vgpr1, $vgpr2\n@@\nS_ENDPGM 0, implicit %0"
  local store = "DS_WRITE_B32_gfx9 $vgpr0, $vgpr1, 0, 0, implicit $exec"
  local load = "%0:vgpr_32 = DS_READ_B32_gfx9 $vgpr2, 0, 0, implicit $exec"
  expect("differs", common, store .. "\n" .. load, load .. "\n" .. store)
  store, load = store .. " :: (store (s32), !tbaa !1)", load .. " :: (load (s32), !tbaa !2)"
  assert(compare(common, store .. "\n" .. load, load .. "\n" .. store).verdict ~= "differs")
  load = load:gsub("vgpr2", "vgpr0")
  t.contains(expect("undecided", common, store .. "\n" .. load, load .. "\n" .. store).cause, "said not to alias")
end)

t.case("accesses that alias do not excuse a wrong value", function()
  local common = [[liveins: $vgpr0, $vgpr1
    %0:vgpr_32 = @@, $vgpr1, implicit $exec
    DS_WRITE_B32_gfx9 $vgpr0, $vgpr1, 0, 0, implicit $exec :: (store (s32), !tbaa !1)
    DS_WRITE_B32_gfx9 $vgpr0, %0, 0, 0, implicit $exec :: (store (s32), !tbaa !2)
    S_ENDPGM 0]]
  t.equal(expect("differs", common, "V_ADD_U32_e32 1", "V_ADD_U32_e32 -1").waves, 1)
end)

local UNREACHED = [[bb.0:
  liveins: $sgpr4, $vgpr0, $vgpr1
  %0:sreg_32 = S_MUL_I32 $sgpr4, $sgpr4
  S_CMP_EQ_U32 %0, 2, implicit-def $scc ; no square is 2
  S_CBRANCH_SCC0 %bb.2, implicit $scc
  bb.1:
  @@
  bb.2:
  S_ENDPGM 0, implicit $vgpr0]]

t.case("a change that no wave reaches is undecided, however the registers are numbered", function()
  local one, two = "$vgpr0 = V_MOV_B32_e32 1, implicit $exec", "$vgpr0 = V_MOV_B32_e32 2, implicit $exec"
  t.equal(expect("undecided", UNREACHED, one, two).cause, "no wave reached the instructions that changed")
  local first = t.mir { (UNREACHED:gsub("@@", one)) }
  t.equal(t.batch(first, "compare " .. t.mir { (UNREACHED:gsub("@@", two):gsub("%%0", "%%7")) }).status, 3)
end)

t.case("copies are proved, and a wrong one that no wave reaches is named", function()
  local copy = "$vgpr2 = COPY $vgpr%d\n$vgpr0 = V_NOT_B32_e32 $vgpr2, implicit $exec"
  local right =
    expect("same", UNREACHED, "$vgpr0 = V_NOT_B32_e32 $vgpr1, implicit $exec", copy:format(1), { proof = true })
  t.equal({ right.proved, right.waves }, { true, 0 })
  local wrong = expect("undecided", UNREACHED, copy:format(1), copy:format(0), { proof = true })
  t.contains(wrong.unproved.text, "V_NOT_B32")
  t.equal(wrong.unproved.register, "$vgpr2")
end)

t.case("a witness names the source that is wrong, and the instruction that made it", function()
  local common = [[liveins: $vgpr0, $vgpr1, $vgpr2_vgpr3
    $vgpr4 = V_XOR_B32_e32 1000001, $vgpr0, implicit $exec
    $vgpr5 = V_XOR_B32_e32 2000002, $vgpr0, implicit $exec
    $vgpr6 = V_XOR_B32_e32 3000003, $vgpr1, implicit $exec
    $vgpr7 = COPY @@
    $vgpr8 = V_SUB_U32_e32 $vgpr6, $vgpr7, implicit $exec
    $vgpr8 = V_NOT_B32_e32 $vgpr8, implicit $exec
    GLOBAL_STORE_DWORD $vgpr2_vgpr3, $vgpr8, 0, 0, implicit $exec
    S_ENDPGM 0]]
  local parting = expect("differs", common, "$vgpr4", "$vgpr5").witness.parting
  t.contains(parting.text, "V_SUB_U32")
  t.equal(parting.wrong.register, "$vgpr7")
  t.equal(parting.wrong.value ~ parting.wrong.expected.value, 1000001 ~ 2000002)
  t.contains(parting.wrong.writer.text, "$vgpr7 = COPY $vgpr5")
end)

t.case("a value that is partly undefined shows the rest", function()
  local common = "%0:vgpr_32 = IMPLICIT_DEF\n%1:vgpr_32 = V_LSHL_OR_B32_e64 %0, 16, @@, implicit $exec\n"
  t.equal(expect("differs", common .. "S_ENDPGM 0, implicit %1", "17", "18").witness.second.known, "0x????0012")
end)

t.case("a witness names a select that takes the wrong one of two right values", function()
  local common = [[liveins: $vgpr0, $vgpr1, $vgpr2_vgpr3
    $vgpr4 = V_XOR_B32_e32 1000001, $vgpr0, implicit $exec
    $vgpr5 = V_XOR_B32_e32 2000002, $vgpr0, implicit $exec
    $sgpr8_sgpr9 = @@ $vgpr0, $vgpr1, implicit $exec
    $vgpr6 = V_CNDMASK_B32_e64 0, $vgpr4, 0, $vgpr5, $sgpr8_sgpr9, implicit $exec
    $vgpr7 = COPY $vgpr6
    GLOBAL_STORE_DWORD $vgpr2_vgpr3, $vgpr7, 0, 0, implicit $exec
    S_ENDPGM 0]]
  local parting = expect("differs", common, "V_CMP_LT_U32_e64", "V_CMP_GE_U32_e64").witness.parting
  t.contains(parting.text, "V_CNDMASK")
  t.contains(parting.wrong.writer.text, "V_CMP_GE_U32")
end)

t.case("a wrong value is followed through LDS into the lane that made it", function()
  local common = [[%0:vgpr_32 = V_MBCNT_LO_U32_B32_e64 -1, 0, implicit $exec
    %1:vgpr_32 = V_LSHLREV_B32_e32 2, %0, implicit $exec
    %2:vgpr_32 = @@ 777777, %1, implicit $exec
    DS_WRITE_B32_gfx9 %1, %2, 0, 0, implicit $exec
    S_BARRIER
    %3:vgpr_32 = DS_READ_B32_gfx9 %1, 4, 0, implicit $exec
    S_BARRIER
    DS_WRITE_B32_gfx9 %1, %0, 0, 0, implicit $exec
    S_BARRIER
    S_ENDPGM 0, implicit %3]]
  local witness = expect("differs", common, "V_ADD_U32_e32", "V_SUB_U32_e32").witness
  t.contains(witness.parting.text, "V_SUB_U32")
  t.equal(witness.parting.lane, witness.lane + 1)
  t.equal(witness.parting.wrong.expected.value, 777777 + 4 * witness.parting.lane)
end)

t.case("a small change gets more waves, which carry its result to an output", function()
  -- The result shows only where three bits of a hash are set, and is wrong for one value in 64.
  local common = [[liveins: $sgpr4, $sgpr5
    %0:sreg_32 = S_MUL_I32 $sgpr4, 2654435761
    %1:sreg_32 = S_LSHR_B32 %0, 29, implicit-def dead $scc
    %2:sreg_32 = S_MUL_I32 $sgpr5, 2246822519
    %3:sreg_32 = S_LSHR_B32 %2, 26, implicit-def dead $scc
    %4:sreg_32 = S_MIN_U32 %3, @@, implicit-def dead $scc
    %5:sreg_32 = S_ADD_I32 %1, 1, implicit-def dead $scc
    %6:sreg_32 = S_BFE_I32 %5, 65539, implicit-def dead $scc
    %7:sreg_32 = S_AND_B32 %4, %6, implicit-def dead $scc
    S_ENDPGM 0, implicit %7]]
  expect("differs", common, "63", "62")
  assert(expect("same", common, "63", "64").waves > 500)
end)

t.case("a loop whose counter runs the wrong way differs, at its branch", function()
  local common = [[bb.0:
    liveins: $sgpr4_sgpr5
    $sgpr6 = S_MOV_B32 0
    $sgpr7 = S_MOV_B32 0
    bb.1:
    liveins: $sgpr4_sgpr5, $sgpr6, $sgpr7
    $sgpr8 = S_LOAD_DWORD_SGPR $sgpr4_sgpr5, $sgpr6, 0
    $sgpr7 = S_XOR_B32 $sgpr7, $sgpr8, implicit-def dead $scc
    $sgpr6 = @@ $sgpr6, 16, implicit-def dead $scc
    S_CMP_LT_I32 $sgpr6, 64, implicit-def $scc
    S_CBRANCH_SCC1 %bb.1, implicit $scc
    bb.2:
    liveins: $sgpr7
    S_ENDPGM 0, implicit $sgpr7]]
  local witness = expect("differs", common, "S_ADD_I32", "S_SUB_I32").witness
  t.equal(witness.kind, "hang")
  t.contains(witness.parting.text, "S_CBRANCH_SCC1")
end)

t.case("a loop that is only much longer, or that polls, is no hang", function()
  local counted = [[bb.0:
    $sgpr6 = S_MOV_B32 0
    bb.1:
    liveins: $sgpr6
    $sgpr6 = S_ADD_I32 $sgpr6, @@, implicit-def dead $scc
    S_CMP_LT_I32 $sgpr6, 16000, implicit-def $scc
    S_CBRANCH_SCC1 %bb.1, implicit $scc
    bb.2:
    liveins: $sgpr6
    S_ENDPGM 0, implicit $sgpr6]]
  t.contains(expect("undecided", counted, "8000", "1").cause, "does not end")
  local polled = "bb.0:\nliveins: $vgpr0_vgpr1\n$vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec"
    .. " :: (load monotonic (s32), addrspace 1)\n@@\nbb.1:\nS_ENDPGM 0"
  t.contains(expect("undecided", polled, "S_NOP 0", "S_BRANCH %bb.0").cause, "does not end")
end)

-- A result is shown only if a hash of $sgpr4, combined with words of memory, gives some constants.
local function behind_sums(combine, count)
  local lines = { "bb.0:\nliveins: $sgpr4, $sgpr6_sgpr7\n%0:sreg_32 = S_MUL_I32 $sgpr4, 2654435761" }
  lines[2] = "%1:sreg_32 = @@ %0, 1234567, implicit-def dead $scc\n%2:sreg_64 = COPY $sgpr6_sgpr7"
  for guard = 1, count do
    lines[#lines + 1] = ([[%%N0:sreg_32_xm0_xexec = S_LOAD_DWORD_IMM %%2, %d, 0
      %%N1:sreg_32 = %s %%N0, %%1, implicit-def dead $scc
      S_CMP_LG_U32 %%N1, %d, implicit-def $scc
      S_CBRANCH_SCC1 %%bb.%d, implicit $scc
      bb.N:]]):format(4 * guard, combine, 99991 * guard, count + 1):gsub("([%%.])N", "%1" .. guard)
  end
  lines[#lines + 1] = "S_ENDPGM 0, implicit %0\nbb." .. count + 1 .. ":\n%3:sreg_32 = S_MOV_B32 0"
  return table.concat(lines, "\n") .. "\nS_ENDPGM 0, implicit %3"
end

t.case("an input is worked out through the arithmetic before a comparison, guard after guard", function()
  for _, combine in ipairs { "S_XOR_B32", "S_ADD_I32", "S_SUB_I32" } do
    expect("differs", behind_sums(combine, 6), "S_XOR_B32", "S_OR_B32")
  end
end)

t.case("a missing wait is a difference, though the code is proved the same", function()
  local file = t.mir { [[liveins: $vgpr0_vgpr1
    S_WAITCNT 0
    $vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec
    S_WAITCNT 3952
    GLOBAL_STORE_DWORD $vgpr0_vgpr1, $vgpr2, 4, 0, implicit $exec
    S_ENDPGM 0]] }
  for _, command in ipairs { "check", "bisect" } do
    local result = t.ask(file, "erase bb.0:2", command)
    t.equal({ result.verdict, result.witness.kind }, { "differs", "missing-wait" })
    t.contains(result.witness.parting.text, "GLOBAL_STORE")
  end
  t.equal(t.batch(file, "erase bb.0:2", "wave witness").status, 0)
end)

t.case("the arguments of a call to the outside are compared", function()
  local common = [[liveins: $vgpr0, $sgpr4_sgpr5
    $vgpr0 = @@, implicit $exec
    $sgpr30_sgpr31 = SI_CALL $sgpr4_sgpr5, 0, csr_amdgpu, implicit $vgpr0, implicit-def $vgpr0
    S_ENDPGM 0, implicit $vgpr0]]
  expect("same", common, "V_LSHLREV_B32_e32 1, $vgpr0", "V_ADD_U32_e32 $vgpr0, $vgpr0")
  t.contains(expect("differs", common, "V_MOV_B32_e32 1", "V_MOV_B32_e32 2").witness.what, "$vgpr0 at ")
end)

t.case("a value kept across a call must be in a register that the call saves", function()
  local common = [[liveins: $vgpr0, $sgpr4_sgpr5
    @@ = COPY $vgpr0
    $sgpr30_sgpr31 = SI_CALL $sgpr4_sgpr5, 0, csr_amdgpu
    S_ENDPGM 0, implicit @@]]
  expect("same", common, "$vgpr40", "$vgpr41")
  expect("differs", common, "$vgpr40", "$vgpr39")
end)

t.case("after frame lowering a function must keep what its caller relies on", function()
  local lowered = { header = "frameInfo: { maxCallFrameSize: 0, isCalleeSavedInfoValid: true }" }
  local common = "liveins: $vgpr0\n@@\nS_SETPC_B64_return undef $sgpr30_sgpr31, implicit $vgpr0"
  local saved, scratch = "$vgpr40 = V_MOV_B32_e32 1, implicit $exec", "$vgpr39 = V_MOV_B32_e32 1, implicit $exec"
  expect("same", common:gsub("S_SETPC_B64_return undef $sgpr30_sgpr31,", "SI_RETURN"), scratch, saved)
  expect("same", common, "S_NOP 0", scratch, lowered)
  t.equal(expect("differs", common, scratch, saved, lowered).witness.kind, "saved-register")
  expect("differs", common, scratch, "$vgpr39 = V_WRITELANE_B32 1, 5, undef $vgpr39", lowered)
  t.equal(expect("differs", common, scratch, "$exec = S_MOV_B64 -1", lowered).witness.kind, "exec")
end)

t.case("the part of a tuple that is not live holds no value", function()
  expect(
    "same",
    "liveins: $vgpr4, $vgpr5\nKILL killed $vgpr5\n@@\nS_ENDPGM 0, implicit $vgpr0_vgpr1",
    "$vgpr0_vgpr1 = COPY $vgpr4_vgpr5",
    "$vgpr0 = COPY $vgpr4"
  )
end)

t.case("an unsupported opcode is undecided even where no wave goes", function()
  local file = t.mir { "S_BRANCH %bb.2\nbb.1:\n%0:sreg_32 = S_NO_SUCH_OPCODE 1\nbb.2:\nS_ENDPGM 0" }
  local result = t.ask(file, "check")
  t.equal({ result.verdict, result.cause }, { "undecided", "in the first version, S_NO_SUCH_OPCODE is not supported" })
  t.contains(result.at.text, "S_NO_SUCH_OPCODE")
  t.equal(t.batch(file, "check").status, 3)
end)

t.case("a run that never ends is no evidence in the first version, and a difference in the second", function()
  local common = "bb.0:\nliveins: $vgpr0\n@@\nbb.1:\nS_ENDPGM 0"
  t.equal(expect("undecided", common, "S_BRANCH %bb.0", "S_NOP 0").cause, "in the first version, it does not end")
  t.equal(expect("differs", common, "S_NOP 0", "S_BRANCH %bb.0").witness.kind, "hang")
  local stores = "DS_WRITE_B32_gfx9 $vgpr0, $vgpr0, 0, 0, implicit $exec\nS_BRANCH %bb.0"
  t.equal(expect("differs", common, "S_NOP 0", stores).witness.kind, "memory")
end)

t.case("a run that never ends differs if a call has differed already", function()
  local common = "bb.0:\nliveins: $sgpr4_sgpr5\n@@\nbb.2:\nS_ENDPGM 0"
  local call = [[$vgpr0 = V_MOV_B32_e32 %d, implicit $exec
    $sgpr30_sgpr31 = SI_CALL $sgpr4_sgpr5, 0, csr_amdgpu, implicit $vgpr0
    bb.1:
    S_BRANCH %%bb.%d]]
  t.equal(expect("differs", common, call:format(1, 2), call:format(1, 1)).witness.kind, "hang")
  t.equal(expect("differs", common, call:format(1, 2), call:format(2, 1)).witness.kind, "operand")
end)

t.case("a fragment that stores through an undefined address is never said to differ", function()
  local common = "%0:vreg_64 = IMPLICIT_DEF\n@@\nGLOBAL_STORE_DWORD %0, %1, 0, 0, implicit $exec\nS_ENDPGM 0"
  local one = "%1:vgpr_32 = V_MOV_B32_e32 1, implicit $exec"
  t.contains(expect("same", common, one, "%1:vgpr_32 = V_NOT_B32_e32 -2, implicit $exec").assumed, "undefined address")
  expect("undecided", common, one, "%1:vgpr_32 = V_MOV_B32_e32 2, implicit $exec")
end)

t.case("a modelled operation depends on its inputs, but proves nothing against another", function()
  local image = "$sgpr0_sgpr1_sgpr2_sgpr3_sgpr4_sgpr5_sgpr6_sgpr7"
  local common = "liveins: $vgpr0, $vgpr1, " .. image .. "\n$vgpr2 = @@, implicit $exec\nS_ENDPGM 0, implicit $vgpr2"
  local load = "IMAGE_LOAD_V1_V1 $vgpr%d, " .. image .. ", 1, 0, 0, 0, 0, 0, 0, 0"
  expect("differs", common, load:format(0), load:format(1))
  expect("undecided", common, load:format(0), "V_MOV_B32_e32 0")
end)

t.case("a matrix instruction takes a constant for each element of its accumulator", function()
  local common = [[liveins: $vgpr0_vgpr1
    %0:vreg_64_align2 = V_MOV_B64_PSEUDO 4607182418800017408, implicit $exec
    %1:vreg_64_align2 = V_MFMA_F64_4X4X4F64_vgprcd_e64 $vgpr0_vgpr1, %0, @@, 0, 0, 0, implicit $mode, implicit $exec
    S_ENDPGM 0, implicit %1]]
  expect("same", common, "%0", "4607182418800017408", { cpu = "gfx90a" })
  expect("differs", common, "%0", "0", { cpu = "gfx90a" })
end)

t.case("a scalar register fed by lanes that disagree may take any one's value, or each lane's", function()
  local common = "liveins: $vgpr0\n@@\nS_ENDPGM 0, implicit %1"
  local illegal = "%0:sreg_32 = COPY $vgpr0\n%1:sreg_32 = S_NOT_B32 %0, implicit-def $scc"
  local first_lane = illegal:gsub("COPY", "V_READFIRSTLANE_B32")
  expect("same", common, illegal, "%1:vgpr_32 = V_NOT_B32_e32 $vgpr0, implicit $exec")
  expect("same", common, illegal, first_lane)
  local branch = "liveins: $vgpr0\n@@\nbb.1:\nS_ENDPGM 0, implicit $vgpr0\nbb.2:\nS_TRAP 2"
  local by_scalar = "%0:sreg_32 = COPY $vgpr0\nS_CMP_LT_U32 %0, 9, implicit-def $scc\nS_CBRANCH_SCC1 %bb.2"
  expect("same", branch, by_scalar, "$vcc = V_CMP_LT_U32_e64 $vgpr0, 9, implicit $exec\nS_CBRANCH_VCCNZ %bb.2")
  expect("differs", common, illegal, (first_lane:gsub("S_NOT", "S_BREV")))
end)

t.case("check takes any two states, and bisect finds a fault that a later step hides", function()
  local file = t.mir { "$sgpr0 = S_MOV_B32 1\nS_ENDPGM 0, implicit $sgpr0" }
  local function after_edits(...)
    return t.ask(
      file,
      "insert bb.0:0 S_NOP 0",
      "edit bb.0:1 $sgpr0 = S_MOV_B32 2",
      "edit bb.0:1 $sgpr0 = S_MOVK_I32 1",
      ...
    )
  end
  t.equal(after_edits("check --waves=5 --no-proof").summary, "same on 5 waves")
  t.equal(after_edits("check 1 2").verdict, "differs")
  t.equal(after_edits("bisect").state.number, 2)
  t.equal(after_edits("bisect", "history").state, 2)
  t.equal(after_edits("check 1 2", "history").state, 3)
  t.equal(t.ask(file, "insert bb.0:0 S_NOP 0", "bisect").verdict, "same")
end)

t.case("compare reads a file again when it changes, and needs a namesake in it", function()
  local file, other = t.mir { "$sgpr0 = S_MOV_B32 1\nS_ENDPGM 0, implicit $sgpr0" }, t.path "other.mir"
  local _, answers = t.ask(
    file,
    "write " .. other,
    "compare " .. other,
    "edit bb.0:0 $sgpr0 = S_MOV_B32 2",
    "write --force " .. other,
    "undo",
    "compare " .. other
  )
  t.equal({ answers[2].verdict, answers[6].verdict }, { "same", "differs" })
  local result = t.batch(file, "compare " .. t.mir { name = "g", "S_ENDPGM 0" })
  t.contains(result.err, "has no function f")
  t.equal(result.status, 2)
end)

t.case("in the background, a step that differs does not hide a later one", function()
  local screen = terminal.start { "--repl", t.mir { "$sgpr0 = S_MOV_B32 0\nS_ENDPGM 0, implicit $sgpr0" } }
  screen:wait_for "(mirdbg)"
  for step = 1, 2 do
    screen:type(("edit bb.0:0 $sgpr0 = S_MOV_B32 %d\r"):format(step))
    screen:wait_match(("Step %d %%(edit%%) changes the result"):format(step))
  end
end)

-- Under the sanitizers, this also holds that the inputs which were changed to end the loop are freed.
t.case("a loop that never ends, after a branch on an undefined value, is undecided", function()
  local file = t.mir { [[
    bb.0:
      liveins: $sgpr4
      %0:sreg_32 = IMPLICIT_DEF
      %1:sreg_32 = COPY $sgpr4
      S_CMP_EQ_U32 %0, 0, implicit-def $scc
      S_CBRANCH_SCC1 %bb.1, implicit $scc
    bb.1:
      S_CMP_LT_I32 %1, 5, implicit-def $scc
      S_CBRANCH_SCC1 %bb.1, implicit $scc
    bb.2:
      S_BRANCH %bb.1]] }
  t.equal(t.ask(file, "insert bb.2 S_NOP 0", "check").verdict, "undecided")
end)

t.done()
