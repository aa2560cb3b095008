-- reduce, and the road to it from a wrong result.

local t = require "harness"

local LLC = "--llc=llc-22"

local function reduced(file, ...)
  local path, words = t.path() .. ".mir", { ... }
  words[#words] = words[#words] .. " " .. path
  local answer = t.ask(file, table.unpack(words))
  return t.read(path), answer, path
end

-- Runs the RUN lines of a test as lit would, with `edit` applied to each. It gives whether all pass.
local function lit_passes(path, edit)
  local tools, count = t.path "tools", 0
  t.spawn { "mkdir", "-p", tools }
  for name, program in pairs { llc = "llc-22", FileCheck = "FileCheck-22", ["not"] = "not-22", mirdbg = t.binary } do
    t.needs(program)
    t.spawn { "sh", "-c", 'ln -sf "$(realpath "$(command -v "$0")")" "$1"', program, tools .. "/" .. name }
  end
  for line in t.read(path):gmatch "# RUN: ([^\n]*)" do
    count = count + 1
    line = (edit and edit(line) or line):gsub("%%([sS])", { s = path, S = path:match "^(.*)/" })
    local env = { PATH = tools .. ":" .. os.getenv "PATH", LLVM_DISABLE_SYMBOLIZATION = "1" }
    if t.spawn({ "bash", "-o", "pipefail", "-c", line, env = env }).status ~= 0 then
      return false
    end
  end
  return count > 0
end

local function tests_its_pass(path)
  t.equal(lit_passes(path), true)
  local function without_pass(line)
    return (line:gsub("%-run%-pass=%S+", "-run-pass=none"))
  end
  t.equal(lit_passes(path, without_pass), false)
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
  t.contains(text, "---\nname: f\ntracksRegLiveness: true\nbody:")
  t.equal(t.batch(path, "verify").status, 1)
  t.equal(lit_passes(path), true)
end)

t.case("the failure does not drift to another", function()
  local file = t.mir { "liveins: $vgpr0\n%1:vgpr_32 = V_SUB_U32_e64 300, 400, 0, implicit $exec\n" .. SMALLEST }
  t.contains(t.body((reduced(file, "reduce"))), "V_SUB_U32_e64")
  t.lacks(t.body((reduced(file, "reduce"))), "V_ADD_U32_e64")
end)

t.case("a Lua predicate is a failure", function()
  local file = branching "%13:vgpr_32 = V_MUL_LO_U32_e64 %12, %11, implicit $exec"
  local text, _, path = reduced(file, [[reduce --lua='fn:text():find("V_MUL")']])
  t.equal(select(2, t.body(text):gsub("; CHECK[^\n]*", ""):gsub("V_", "")), 1)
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
  t.contains(text, " -l %S/wrong.lua ")
  tests_its_pass(path)

  local report, _, saved = reduced(file, "source " .. rule, "run rule:wrong", "report")
  for _, part in ipairs { "`rule:wrong` changes the result of `f`", "mirdbg.rule", "\nDiffers", "```diff\n" } do
    t.contains(report, part)
  end
  t.lacks(report, t.path "")
  t.equal(t.ask(saved, "source " .. rule, "run rule:wrong", "check").verdict, "differs")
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
  local text, answer, path = reduced(branching(TWO_LITERALS), LLC, "reduce --while=crash")
  t.contains(answer.signature, "more than one literal")
  t.equal_lines(t.body(text), SMALLEST)
  t.contains(text, "# RUN: not --crash llc")
  t.equal(lit_passes(path), true)
end)

t.case("an LLVM ERROR of GlobalISel's shrinks", function()
  t.needs "llc-22"
  local ir = t.write(
    "phi.ll",
    [[
define i32 @f(ptr addrspace(4) inreg %p) {
head:
  %flag = load i16, ptr addrspace(4) %p, align 2
  %set = icmp ugt i16 %flag, 3
  br label %tail
tail:
  %b = phi i1 [ %set, %head ]
  %r = zext i1 %b to i32
  ret i32 %r
}]]
  )
  local command = "reduce --run=llc:instruction-select"
  local text, answer, path = reduced(ir, LLC, "-mcpu=gfx90a", "-O0", "-global-isel", command)
  t.contains(text, " -O0 -global-isel ")
  t.contains(answer.signature, "cannot select, G_PHI")
  t.lacks(text, "G_LOAD")
  tests_its_pass(path)
end)

t.case("a report of a fault in selection has the IR, and opens again", function()
  t.needs "llc-22"
  t.needs "llvm-reduce-22"
  local ir = "define float @f(float %x) {\n  %c = fcmp one float %x, 7.25\n"
    .. "  %r = select i1 %c, float 0.0, float 7.25\n  ret float %r\n}\n"
  local path = t.path "isel.md"
  t.ask(t.write("select.ll", ir), LLC, "-mcpu=gfx900", "bisect", "report " .. path)
  t.contains(t.read(path), "### `amdgpu-isel` miscompiles this IR")
  t.equal(t.ask(path, LLC, "bisect").pass, "llc:amdgpu-isel")
end)

t.case("test spells its checks as LLVM's script does", function()
  local file = t.mir { [[
    liveins: $vgpr0
    %7:vgpr_32 = COPY $vgpr0
    %8:sreg_32 = S_MOV_B32 3
    %9:vgpr_32 = V_ADD_U32_e64 %7, %8, 0, implicit $exec
    %10:vgpr_32 = V_ADD_U32_e64 %9, %9, 0, implicit $exec
    S_ENDPGM 0, implicit %10]] }
  for _, pass in ipairs { "fold-copies", "llc:si-fold-operands" } do
    local text, _, path = reduced(file, LLC, "run " .. pass, "test")
    t.contains(
      text,
      [=[
    liveins: $vgpr0

    ; CHECK-LABEL: name: f
    ; CHECK: liveins: $vgpr0
    ; CHECK-NEXT: {{  $}}
    ; CHECK-NEXT: [[COPY:%[0-9]+]]:vgpr_32 = COPY $vgpr0
    ; CHECK-NEXT: [[V_ADD_U32_e64_:%[0-9]+]]:vgpr_32 = V_ADD_U32_e64 [[COPY]], 3, 0, implicit $exec
    ; CHECK-NEXT: [[V_ADD_U32_e64_1:%[0-9]+]]:vgpr_32 = V_ADD_U32_e64 [[V_ADD_U32_e64_]], [[V_ADD_U32_e64_]], 0, impl]=]
    )
    tests_its_pass(path)
  end
  t.contains(t.batch(file, "test " .. t.path()).err, "no pass made this state")
  t.contains(t.batch(file, "test --run=lower-pred-copy " .. t.path()).err, "changes nothing")
end)

t.case("checks name pseudos and leave early clobbers as LLVM's script does", function()
  local file = t.mir { [[
    %0:sreg_32 = S_MOV_B32 1
    %1:vreg_64 = V_MOV_B64_PSEUDO 0, implicit $exec
    early-clobber %2:vreg_64 = V_QSAD_PK_U16_U8_e64 %1, 0, %1, 0, implicit $exec
    S_ENDPGM 0, implicit %2]] }
  local text, _, path = reduced(file, LLC, "run llc:dead-mi-elimination", "test")
  t.contains(text, ":vreg_64 = V_QSAD_PK_U16_U8_e64 [[V_MOV_B]], 0,")
  t.lacks(text, "[[V_QSAD")
  tests_its_pass(path)
end)

t.case("a test fails without a pass that only erases the first instruction", function()
  local file = t.mir { "%0:sreg_32 = S_MOV_B32 1\nS_ENDPGM 0" }
  tests_its_pass(select(3, reduced(file, LLC, "run llc:dead-mi-elimination", "test")))
end)

t.case("a report has no path of this machine", function()
  local ir = '--- |\n  source_filename = "/home/someone/work/a.cl"\n  define void @f() { ret void }\n...\n'
  local body = t.read(t.mir { 'INLINEASM &"; /home/someone/work/a.s", 1\n%0:sreg_32 = S_MOV_B32 1\nS_ENDPGM 0' })
  local file = t.write("paths.mir", (body:gsub("\n", "\n" .. ir, 1)))
  local report = reduced(file, LLC, "run llc:dead-mi-elimination", "report")
  t.contains(report, "`dead-mi-elimination` rewrites `f`")
  t.contains(report, "- llc from LLVM 22.")
  t.lacks(report, "someone")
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
  tests_its_pass(path)
end)

t.done()
