-- diff and blame on the history of our own passes and of edits.

local t = require "harness"

local function sample()
  return t.mir { [[
    liveins: $vgpr0, $vgpr1
    %0:vgpr_32 = COPY $vgpr0
    %1:vgpr_32 = COPY $vgpr1
    %2:sreg_32 = S_MOV_B32 7
    %3:vgpr_32 = V_ADD_U32_e64 %0, %2, 0, implicit $exec
    %4:vgpr_32 = V_SUB_U32_e64 %3, %1, 0, implicit $exec
    S_ENDPGM 0, implicit %4, implicit %0]] }
end

local function counts(answer)
  return { added = answer.added, removed = answer.removed, changed = answer.changed, moved = answer.moved }
end

t.case("diff shows what a pass did", function()
  local file = sample()
  t.equal(counts(t.ask(file, "run fold-copies", "diff")), { added = 0, removed = 1, changed = 1, moved = 0 })
  local text = t.batch(file, "run fold-copies", "diff --context=0").out
  t.contains(text, "-    10  %2:sreg_32 = S_MOV_B32 7")
  t.contains(text, "+    11  %3:vgpr_32 = V_ADD_U32_e64 %0, 7, 0")
  t.lacks(text, "V_SUB")
end)

t.case("diff ignores a register's new number", function()
  local answer = t.ask(
    sample(),
    "edit bb.0:3 %30:vgpr_32 = V_ADD_U32_e64 %0, %2, 0, implicit $exec",
    "edit bb.0:4 %4:vgpr_32 = V_SUB_U32_e64 killed %30, %1, 0, implicit $exec",
    "diff"
  )
  t.equal({ answer.changed, answer.renamed }, { 0, { ["%3"] = "%30" } })
end)

t.case("diff does not take another value for a new name", function()
  local answer = t.ask(sample(), "edit bb.0:4 %4:vgpr_32 = V_SUB_U32_e64 %3, %0, 0, implicit $exec", "diff")
  t.equal(answer.changed, 1)
end)

t.case("a physical register that no allocator chose is a change", function()
  local fold = "edit bb.0:4 %4:vgpr_32 = V_SUB_U32_e64 %3, $vgpr1, 0, implicit $exec"
  local answer = t.ask(sample(), fold, "erase bb.0:1", "diff")
  t.equal({ answer.changed, answer.removed, next(answer.renamed) }, { 1, 1 })
end)

t.case("the same instruction made on two branches is the same", function()
  local file, insert = sample(), "insert bb.0:5 %%%d:vgpr_32 = V_MOV_B32_e32 5, implicit $exec"
  local answer = t.ask(file, insert:format(8), "undo", insert:format(9), "diff 1 2")
  t.equal(counts(answer), { added = 0, removed = 0, changed = 0, moved = 0 })
end)

t.case("diff and blame leave the history as it was", function()
  local file = sample()
  local body = t.body_after(file, "run fold-copies", "undo", "diff 1 0", "blame %3", "timeline", "redo")
  t.equal(body, (t.body_after(file, "run fold-copies")))
end)

t.case("blame names our passes and edits", function()
  local file = sample()
  local answer = t.ask(file, "run fold-copies", "blame %3")
  t.equal({ answer.pass, answer.sure, #answer.history }, { "as read", true, 2 })
  t.equal({ answer.history[2].did, answer.history[2].pass }, { "changed", "fold-copies" })
  t.equal(t.ask(file, "insert bb.0:5 %8:sreg_32 = S_MOV_B32 1", "blame %8").pass, "insert")
end)

t.case("a state that does not exist is an error", function()
  t.contains(t.batch(sample(), "diff 5").err, "there is no state 5")
end)

t.done()
