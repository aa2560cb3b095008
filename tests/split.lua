-- The split command and pass.
local t = require "harness"

local FLOW = "implicit-def dead $exec, implicit-def dead $scc, implicit $exec"
local DEF = "%0:vgpr_32 = V_MOV_B32_e32 7, implicit $exec\n"
local BUSY = ("S_NOP 0\n"):rep(4)

local function mir(body, is_ssa)
  return t.mir { body, header = "isSSA: " .. tostring(is_ssa) }
end

local function refusal(file, command)
  local result = t.batch(file, command)
  t.equal(result.status, 2)
  return result.err
end

local GUARDED_LOOP = DEF .. [[
  S_CBRANCH_SCC1 %bb.2, implicit undef $scc
bb.1:
  S_NOP 0
  S_CBRANCH_SCC1 %bb.1, implicit undef $scc
bb.2:
  S_ENDPGM 0, implicit %0]]

local DIVERGENT = "liveins: $sgpr4_sgpr5\n" .. DEF .. [[
  %1:sreg_64 = COPY $sgpr4_sgpr5
  %2:sreg_64 = SI_IF %1, %bb.2, ]] .. FLOW .. [[

  S_BRANCH %bb.1
bb.1:
  S_NOP 0, implicit %0
bb.2:
  SI_END_CF %2, ]] .. FLOW .. [[

  S_ENDPGM 0, implicit %0]]

t.case("a vector range gets PRED_COPY and a scalar one COPY", function()
  local file = mir(DEF .. "%1:sreg_32 = S_MOV_B32 1\nS_ENDPGM 0, implicit %0, implicit %1", true)
  t.equal_lines(t.body_after(file, "split %1 bb.0:2", "split %0 %0"), DEF .. [[
    %3:vgpr_32 = PRED_COPY %0
    %1:sreg_32 = S_MOV_B32 1
    %2:sreg_32 = COPY %1
    S_ENDPGM 0, implicit %3, implicit %2]])
  t.contains(t.body_after(file, "--like=llvm22", "split %0 bb.0:2"), "%2:vgpr_32 = COPY %0")
end)

t.case("a whole-wave range gets WWM_COPY like LLVM 22, and its pieces the flag", function()
  local body, path = t.body_after(t.root .. "/examples/pred-copy.mir", "--like=llvm22", "split %1 bb.1")
  t.contains(body, "%6:vgpr_32 = WWM_COPY %1")
  t.equal(select(2, t.read(path):gsub("%[ WWM_REG %]", "")), 2)
  t.llc_accepts(path)
end)

t.case("around one instruction and around a run", function()
  local file = mir(DEF .. "S_NOP 1, implicit %0\nS_NOP 2, implicit %0\nS_ENDPGM 0, implicit %0", false)
  t.equal_lines(t.body_after(file, "split %0 around bb.0:1"), DEF .. [[
    %1:vgpr_32 = PRED_COPY %0
    S_NOP 1, implicit %1
    %2:vgpr_32 = PRED_COPY %1
    S_NOP 2, implicit %2
    S_ENDPGM 0, implicit %2]])
  t.contains(t.body_after(file, "split %0 around bb.0:1 bb.0:2"), "S_NOP 2, implicit %1\n%2:vgpr_32 = PRED_COPY %1")
end)

t.case("around a loop, whose guard and exit carry the same piece", function()
  for _, is_ssa in ipairs { true, false } do
    local body, path = t.body_after(mir(GUARDED_LOOP, is_ssa), "split %0 loop bb.1")
    t.contains(body, "%1:vgpr_32 = PRED_COPY %0\nS_CBRANCH_SCC1 %bb.2")
    t.contains(body, "bb.2:\n%2:vgpr_32 = PRED_COPY %1\nS_ENDPGM 0, implicit %2")
    t.llc_accepts(path)
  end
end)

t.case("pieces that meet get a PHI in SSA, and a copy back outside it", function()
  local body, path = t.body_after(mir(DIVERGENT, true), "split %0 bb.1")
  t.contains(body, "bb.2:\n%4:vgpr_32 = PHI %0, %bb.0, %3, %bb.1")
  t.llc_accepts(path)
  t.contains(t.body_after(mir(DIVERGENT, false), "split %0 bb.1"), "S_NOP 0, implicit %3\n%0:vgpr_32 = PRED_COPY %3")
end)

t.case("no PHI is made where LLVM allows none", function()
  local file = mir(DIVERGENT:gsub("bb.1:", "%0\nliveins: $sgpr4_sgpr5"), true)
  t.contains(refusal(file, "split %0 bb.1"), "lists physical live-ins after its entry block")
end)

t.case("a dead def of a part does not end the new register", function()
  local body = "%0:vreg_64 = IMPLICIT_DEF\ndead %0.sub1:vreg_64 = IMPLICIT_DEF\nS_ENDPGM 0, implicit %0.sub0"
  t.contains(t.body_after(mir(body, false), "split %0 bb.0:1"), "\n%1.sub1:vreg_64 = IMPLICIT_DEF")
end)

t.case("a vector copy goes below the restore of exec", function()
  local file = mir(DIVERGENT, true)
  t.contains(t.body_after(file, "split %0 bb.2"), FLOW .. "\n%3:vgpr_32 = PRED_COPY %0\nS_ENDPGM")
  t.contains(t.ask(file, "split %0 bb.2").reason, "below the restore of exec")
end)

t.case("the mask of an SI_ELSE is not copied in its block", function()
  local flow = "bb.2:\n%%3:sreg_64 = SI_ELSE %%2, %%bb.3, " .. FLOW .. "\nbb.3:\nSI_END_CF %%3"
  local file = mir(DIVERGENT:gsub("bb.2:%s*SI_END_CF %%2", flow), true)
  t.contains(refusal(file, "split %2 bb.2"), "its mask must be ready there")
  t.contains(refusal(file, "split %0 bb.2"), "that is the terminator SI_ELSE")
end)

t.case("only live parts are copied", function()
  local tuple = "%0:vreg_128 = IMPLICIT_DEF\nS_ENDPGM 0, implicit %0.sub0_sub1, implicit %0.sub3"
  local body, path = t.body_after(mir(tuple, false), "split %0 bb.0:1")
  t.contains(body, "undef %1.sub0_sub1:vreg_128 = PRED_COPY %0.sub0_sub1\n%1.sub3:vreg_128 = PRED_COPY %0.sub3")
  t.llc_accepts(path)
  body, path = t.body_after(mir(tuple, true), "split %0 bb.0:1")
  t.contains(body, "%1:vreg_128 = REG_SEQUENCE %2, %subreg.sub0_sub1, %3, %subreg.sub3")
  t.llc_accepts(path)
end)

t.case("debug uses follow their piece", function()
  local file = mir(DEF .. "DBG_VALUE %0, $noreg\nS_NOP 0\nDBG_VALUE %0, $noreg\nS_ENDPGM 0, implicit %0", true)
  t.contains(t.body_after(file, "split %0 bb.0:2"), "%0, $noreg\n%1:vgpr_32 = PRED_COPY %0\nS_NOP 0\nDBG_VALUE %1")
end)

t.case("a copy that could lose lanes is refused", function()
  local narrowed = "$exec = S_MOV_B64 1\nS_NOP 0, implicit %0\n$exec = S_MOV_B64 -1\nS_ENDPGM 0, implicit %0"
  local file = mir(DEF .. narrowed, true)
  t.contains(refusal(file, "split %0 bb.0:2"), "changes exec within the range of %0 with no branch")
  t.equal(t.ask(file, "split %0 bb.0:1", "check").verdict, "same")

  local shuffle = "%3:vgpr_32 = DS_SWIZZLE_B32 %0, 1, 0, implicit $exec"
  file = mir(DIVERGENT:gsub("S_NOP 0, implicit %%0", (shuffle:gsub("%%", "%%%%"))), true)
  t.contains(refusal(file, "split %0 bb.1"), "reads %0 across lanes")
end)

t.case("other refusals name their condition", function()
  local file = mir(GUARDED_LOOP, true)
  t.contains(refusal(file, "split $vgpr0 bb.1"), "is not a virtual register")
  t.contains(refusal(file, "split %0 loop bb.2"), "bb.2 is in no loop")
  t.contains(refusal(file, "split %0 around bb.1:1 bb.1:0"), "does not follow")
  t.contains(refusal(file, "split %0 at bb.1 bb.2"), "takes two places")
  t.contains(refusal(mir(DEF .. "S_NOP 0, implicit %0\nS_ENDPGM 0", true), "split %0 bb.0:2"), "%0 is not live there")
end)

t.case("the pass picks a shape for each range at the peak", function()
  local peak = "%1:vreg_128 = IMPLICIT_DEF\nS_NOP 1, implicit %1\n"
  local last = "S_ENDPGM 0, implicit %0"
  for shape, body in pairs {
    ["idle in the loop at bb.1"] = GUARDED_LOOP:gsub("S_NOP 0\n", (peak:gsub("%%", "%%%%"))),
    ["idle in 2 blocks"] = DEF .. "bb.1:\n" .. peak .. "bb.2:\nS_NOP 0\nbb.3:\n" .. last,
    ["split around that gap"] = DEF .. peak .. BUSY .. last,
    ["split around its run of uses"] = DEF .. peak .. "S_NOP 2, implicit %0\n" .. BUSY .. last,
    ["split around that instruction"] = DEF .. "bb.1:\n" .. peak .. "S_NOP 2, implicit %0\nbb.2:\n" .. last,
  } do
    local out = t.batch(mir(body, true), "step split").out
    t.contains(out, "%0 crosses the VGPR peak (5 after line")
    t.contains(out, shape)
  end
end)

t.case("why says that a range is away from the peak, or already split", function()
  local wide = "%1:vreg_64 = IMPLICIT_DEF\n" .. BUSY .. "S_ENDPGM 0, implicit %1"
  local file = mir(DEF .. "S_NOP 0, implicit %0\n" .. wide, true)
  t.contains(t.batch(file, "why bb.0:0").out, "%0 does not cross the VGPR peak")
  t.contains(t.batch(file, "run split", "why bb.0:2").out, "close together")
end)

local function nested_loops(innermost)
  return DEF .. [[
  S_CBRANCH_SCC1 %bb.5, implicit undef $scc
bb.1:
  S_NOP 0
bb.2:
  ]] .. innermost .. [[

  S_CBRANCH_SCC1 %bb.2, implicit undef $scc
bb.3:
  S_CBRANCH_SCC1 %bb.6, implicit undef $scc
bb.4:
  S_CBRANCH_SCC1 %bb.1, implicit undef $scc
bb.5:
  S_NOP 1, implicit %0
bb.6:
  S_ENDPGM 0, implicit %0]]
end

t.case("an idle loop with an inner loop and two exits carries one piece", function()
  local body = t.body_after(mir(nested_loops "DBG_VALUE %0, $noreg", true), "split %0 loop bb.1")
  t.contains(body, "%1:vgpr_32 = PRED_COPY %0")
  t.contains(body, "DBG_VALUE %1")
  t.contains(body, "PHI %1, %bb.3, %3, %bb.5")
end)

t.case("a change of exec deep in an idle loop still stops a split", function()
  local file = mir(nested_loops "$exec = S_MOV_B64 1", true)
  t.contains(refusal(file, "split %0 loop bb.1"), "changes exec within the range of %0")
end)

t.case("so does one between two defs, where the register seems dead", function()
  local file = mir(DEF .. [[
    S_NOP 0, implicit %0
    %0:vgpr_32 = V_ADD_U32_e32 1, %0, implicit $exec
  bb.1:
    %1:sreg_64 = S_AND_SAVEEXEC_B64 1, implicit-def $exec, implicit-def $scc, implicit $exec
  bb.2:
    %0:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
  bb.3:
    $exec = S_OR_B64 $exec, %1, implicit-def $scc
    S_ENDPGM 0, implicit %0]], false)
  t.contains(refusal(file, "split %0 at bb.0:1"), "changes exec within the range of %0")
end)

t.done()
