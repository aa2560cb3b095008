-- reduce, and the road to it from a wrong result.

local t = require "harness"

local LLC = "--llc=llc-22"

local function reduced(file, ...)
  local path, words = t.path(), { ... }
  words[#words] = words[#words] .. " " .. path
  local answer = t.ask(file, table.unpack(words))
  return t.read(path), answer, path
end

local function branching(culprit)
  return t.mir {
    header = "alignment: 4\nmachineFunctionInfo:\n  occupancy: 8",
    ([[
    bb.0:
    liveins: $vgpr0, $vgpr1, $sgpr4
    %%10:vgpr_32 = COPY $vgpr0
    %%11:vgpr_32 = V_NOT_B32_e32 $vgpr1, implicit $exec
    S_CMP_EQ_U32 $sgpr4, 0, implicit-def $scc
    S_CBRANCH_SCC1 %%bb.2, implicit $scc
    bb.1:
    %%12:vgpr_32 = V_XOR_B32_e64 %%10, %%11, implicit $exec
    %s
    bb.2:
    %%14:vgpr_32 = PHI %%10, %%bb.0, %%13, %%bb.1
    S_ENDPGM 0, implicit %%14]]):format(culprit),
  }
end

local TWO_LITERALS = "%13:vgpr_32 = V_ADD_U32_e64 100, 200, 0, implicit $exec"
local SMALLEST = "%0:vgpr_32 = V_ADD_U32_e64 100, 200, 0, implicit $exec\nS_ENDPGM 0"

t.case("a fault of the verifier shrinks to its instruction, with no YAML noise", function()
  local text, answer, path = reduced(branching(TWO_LITERALS), "reduce")
  t.equal({ answer.failure, answer.before, answer.after }, { "verify", 8, 2 })
  t.equal_lines(t.body(text), SMALLEST)
  t.contains(text, "# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=none -o - %s")
  t.contains(text, "---\nname: f\ntracksRegLiveness: true\nbody:")
  t.equal(t.batch(path, "verify").status, 1)
end)

t.case("the failure does not drift to another", function()
  local file = t.mir { "liveins: $vgpr0\n%1:vgpr_32 = V_SUB_U32_e64 300, 400, 0, implicit $exec\n" .. SMALLEST }
  t.contains(t.body((reduced(file, "reduce"))), "V_SUB_U32_e64")
  t.lacks(t.body((reduced(file, "reduce"))), "V_ADD_U32_e64")
end)

t.case("a Lua predicate is a failure", function()
  local file = branching "%13:vgpr_32 = V_MUL_LO_U32_e64 %12, %11, implicit $exec"
  local text, _, path = reduced(file, [[reduce --lua='fn:text():find("V_MUL")']])
  t.equal(select(2, t.body(text):gsub("V_", "")), 1)
  t.equal(t.batch(path, "verify").status, 0)
end)

t.case("a wrong rule of the user's shrinks under check", function()
  local rule = t.write(
    "wrong.lua",
    [[mirdbg.rule "wrong" {
      match = { "%d = V_MUL_LO_U32_e64 %x, 3" }, replace = "%d = V_LSHLREV_B32_e64 3, %x" }]]
  )
  local file = branching "%13:vgpr_32 = V_MUL_LO_U32_e64 %12, 3, implicit $exec"
  local text, answer, path = reduced(file, "source " .. rule, "run rule:wrong", "reduce")
  t.equal({ answer.failure, answer.passes }, { "check", "rule:wrong" })
  t.lacks(text, "V_XOR")
  t.lacks(text, "S_CBRANCH")
  t.equal(t.ask(path, "source " .. rule, "run rule:wrong", "check").verdict, "differs")
end)

t.case("nothing to reduce is an error, and an existing file is kept", function()
  local sound = branching "%13:vgpr_32 = COPY %12"
  t.contains(t.batch(sound, "reduce " .. t.path()).err, "there is nothing to reduce")
  local precious = t.write("precious", "mine")
  t.equal(t.batch(branching(TWO_LITERALS), "reduce " .. precious).status, 2)
  t.equal(t.read(precious), "mine")
end)

t.case("a crash of llc shrinks while its message stays", function()
  t.needs "llc-22"
  local text, answer = reduced(branching(TWO_LITERALS), LLC, "reduce --while=crash")
  t.contains(answer.signature, "more than one literal")
  t.equal_lines(t.body(text), SMALLEST)
end)

t.case("from IR that llc compiles wrongly to a lit test", function()
  t.needs "llc-22"
  local ir = t.root .. "/examples/clamp.ll"
  t.equal(t.ask(ir, LLC, "bisect").pass, "llc:si-fold-operands,1")
  local text, _, path = reduced(ir, LLC, "bisect", "reduce")
  t.contains(text, "-mcpu=gfx900 -run-pass=si-fold-operands -o - %s")
  t.contains(text, "V_MAX_F32_e64")
  t.lacks(text, "define")
  t.equal(t.ask(path, LLC, "run llc:si-fold-operands", "check").verdict, "differs")
  local flagged = reduced(path, LLC, "-enable-ipra=0", "reduce --run=llc:si-fold-operands")
  t.contains(flagged, "-e check %s -- -enable-ipra=0\n")
end)

t.done()
