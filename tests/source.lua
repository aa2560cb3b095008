-- The IR as the reference: what may differ from it and what may not, and reducing it.
local t = require "harness"

local TRIPLE = 'target triple = "amdgcn-amd-amdhsa"\n'

local function script(name, text)
  local path = t.write(name, "#!/bin/sh\n" .. text .. "\n")
  t.spawn { "chmod", "+x", path }
  return path
end

local function verdicts(file, ...)
  local _, answers = t.ask(file, "all bisect --waves=24", ...)
  local by_name = {}
  for _, answer in ipairs(answers) do
    by_name[answer["function"] or 1] = answer
  end
  return by_name
end

-- Each row is a function of %x, %y and %z, in which {right|wrong} marks what a faulty llc changes.
local function judge_faulty_llc(rows, attributes)
  t.needs "llc-22"
  local parts = { TRIPLE }
  for i, row in ipairs(rows) do
    local body = row[3]:gsub("; ", "\n  "):gsub("%f[%w]T%f[%W]", row[2])
    parts[#parts + 1] = ("define %s @f%d(%s %%x, %s %%y, %s %%z) #0 {\n  %s\n  ret %s %%r\n}\n"):format(
      row.returns or row[2], i, row[2], row[2], row[2], body, row.returns or row[2])
  end
  parts[#parts + 1] = ('attributes #0 = { "target-cpu"="gfx90a" %s }\n!0 = !{float 2.5}\n'):format(attributes or "")
  local text = table.concat(parts)
  local right = t.write("right.ll", (text:gsub("{([^{}|\n]*)|[^{}\n]*}", "%1")))
  local wrong = t.write("wrong.ll", (text:gsub("{[^{}|\n]*|([^{}\n]*)}", "%1")))
  local llc = script("llc-22", ('case "$*" in *-O0*) exec llc-22 "$@" ;; esac\nexec llc-22 "$@" <%s'):format(wrong))
  local answers = verdicts(right, "--llc=" .. llc)
  for i, row in ipairs(rows) do
    t.equal(row[3] .. ": " .. answers["f" .. i].verdict, row[3] .. ": " .. row[1])
    t.equal(answers["f" .. i].reference, row[1] == "undecided" and "first" or "source")
  end
end

t.case("poison may become anything, and only poison", function()
  judge_faulty_llc {
    { "same", "i32", "%r = {add nsw T %x, %y|call T @llvm.sadd.sat.i32(T %x, T %y)}" },
    { "differs", "i32", "%r = {add T %x, %y|call T @llvm.sadd.sat.i32(T %x, T %y)}" },
    { "same", "i32", "%r = {or disjoint|xor} T %x, %y" },
    { "differs", "i32", "%r = {or|xor} T %x, %y" },
    { "same", "i32", "%r = {ashr exact T %x, 1|sdiv T %x, 2}" },
    { "differs", "i32", "%r = {ashr T %x, 1|sdiv T %x, 2}" },
    { "same", "i32", "%n = {or T %y, 0|call T @llvm.umin.i32(T %y, T 31)}; %r = shl T %x, %n" },
    { "same", "i32", "%q = udiv T %x, %y; %b = icmp eq T %y, 0; %r = select i1 %b, T {%q|7}, T %q" },
    { "same", "i32", "%r = {zext nneg|sext} T %x to i64", returns = "i64" },
    { "differs", "i32", "%r = {zext|sext} T %x to i64", returns = "i64" },
    { "differs", "i32", "%r = icmp {slt|sle} T %x, %y", returns = "i1" },
    { "differs", "i32", "%r = add T %x, {%y|poison}" },
  }
end)

t.case("a loop that no longer ends differs, unless its end hangs on an estimate", function()
  local loop = "br label %%l; l:; %%q = %s; %%b = %s; br i1 %%b, label %%l, label %%e; e:; %%r = freeze T %%x"
  judge_faulty_llc {
    { "differs", "i32", loop:format("and T %x, 6", "icmp eq T %q, {7|6}") },
    { "undecided", "float", loop:format("fdiv arcp afn T 1.0, %x", "fcmp oeq T %q, 0.0") },
  }
end)

t.case("floats are exact unless the IR says otherwise", function()
  judge_faulty_llc {
    { "differs", "float", "%r = fadd T %x, {0.0|-0.0}" },
    { "same", "float", "%r = fadd nsz T %x, {0.0|-0.0}" },
    { "differs", "half", "%r = fsub T {0.0|-0.0}, %x" },
    { "differs", "float", "%r = call T @llvm.{maxnum|maximum}.f32(T %x, T 1.0)" },
    { "same", "float", "%r = call nnan T @llvm.{maxnum|maximum}.f32(T %x, T 1.0)" },
    { "differs", "float", "%p = fmul {|contract} T %x, %y; %r = fadd {|contract} T %p, %z" },
    { "same", "float", "%p = fmul contract T %x, %y; %r = fadd contract T %p, %z" },
    { "same", "double", "%p = fmul T %x, %y; %r = {call T @llvm.fmuladd.f64(T %x, T %y, T %z)|fadd T %p, %z}" },
    { "differs", "double", "%p = fmul T %x, %y; %r = {call T @llvm.fma.f64(T %x, T %y, T %z)|fadd T %p, %z}" },
    { "differs", "float", "%r = fdiv {|afn} T %x, %y" },
    { "same", "float", "%r = fdiv T %x, %y, !fpmath !0" },
    { "same", "float", "%s = fadd reassoc T {%x|%z}, %y; %r = fadd reassoc T %s, {%z|%x}" },
    { "differs", "float", "%s = fadd T {%x|%z}, %y; %r = fadd T %s, {%z|%x}" },
    { "same", "float", "%r = call T @llvm.exp.f32(T %x)" },
    { "same", "float", "%s = fadd T %x, %y; %r = {fmul T %s, -1.0|fneg T %s}" },
    { "same", "bfloat", "%r = fadd T %x, %y" },
    { "differs", "bfloat", "%r = {fadd|fsub} T %x, %y" },
  }
end)

t.case("a result that may be a little off may not be far off", function()
  judge_faulty_llc {
    { "differs", "float", "%q = fdiv T %x, %y, !fpmath !0; %r = fmul T %q, {1.0|0x3FF0100000000000}" },
    { "differs", "float", "%q = fdiv fast T %x, %y; %r = {fadd|fsub} fast T %q, %z" },
    { "differs", "float", "%r = call T @llvm.{exp|exp2}.f32(T %x)" },
    { "same", "float", "%q = fdiv T %x, %y, !fpmath !0; %f = call T @llvm.floor.f32(T %q); %r = fmul T %f, %z" },
  }
end)

t.case("a denormal may be flushed or kept only where the mode allows", function()
  local row = { "differs", "float", "%r = {fmul T %x, 1.0|call T @llvm.amdgcn.fmad.ftz.f32(T %x, T 1.0, T -0.0)}" }
  judge_faulty_llc { row }
  row[1] = "same"
  judge_faulty_llc({ row }, '"denormal-fp-math-f32"="preserve-sign,preserve-sign"')
end)

t.case("a fault of selection names the IR instruction with the wrong value", function()
  t.needs "llc-22"
  local answer = t.ask(t.root .. "/examples/llvm-bugs/zero-minus-x.ll", "--llc=llc-22", "-mcpu=gfx1030", "bisect")
  t.equal({ answer.verdict, answer.pass, answer.reference }, { "differs", "llc:amdgpu-isel", "source" })
  t.equal(answer.witness.ir, "%twice = fsub half %difference, %negated")
end)

t.case("a value that comes from memory is put down to its load, and not to the address", function()
  t.needs "llc-22"
  local text = TRIPLE .. [[
    define i32 @f(ptr addrspace(1) %p) {
      %at = getelementptr i32, ptr addrspace(1) %p, i32 @@
      %value = load i32, ptr addrspace(1) %at
      ret i32 %value
    }]]
  local wrong = t.write("wrong.ll", (text:gsub("@@", "6")))
  local llc = script("llc-22", ('case "$*" in *-O0*) exec llc-22 "$@" ;; esac\nexec llc-22 "$@" <%s'):format(wrong))
  local answer = t.ask(t.write("right.ll", (text:gsub("@@", "5"))), "--llc=" .. llc, "-mcpu=gfx900", "bisect")
  t.contains(answer.witness.ir, "%value = load")
end)

-- Right compiles that have looked wrong: a name, the flags, and then the IR of a function f.
for _, row in ipairs {
  { "a float sum that is already a loop at -O0 may be regrouped", "-mcpu=gfx1030", [[
    define amdgpu_kernel void @f(ptr addrspace(1) %p, ptr addrspace(1) %q) {
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      %at = getelementptr float, ptr addrspace(1) %q, i32 %id
      %term = load float, ptr addrspace(1) %at
      %old = atomicrmw fadd ptr addrspace(1) %p, float %term syncscope("agent") monotonic
      ret void
    }]] },
  { "lanes take their turns at an atomic as the waterfall loop has them", "-mcpu=gfx1200 -O0", [[
    define i32 @f(ptr addrspace(8) inreg %buffer, i32 %x, i32 %offset) {
      %few = and i32 %offset, 4
      %other = xor i32 %few, 4
      %old = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.swap(i32 %x, ptr addrspace(8) %buffer, i32 %other, i32 %few,
        i32 0)
      ret i32 %old
    }]] },
  { "a shader's unreachable last block does not return", "-mtriple=amdgcn-- -mcpu=gfx1250", [[
    define amdgpu_ps float @f(i32 inreg %n, float %x) {
      %positive = icmp sgt i32 %n, 0
      br i1 %positive, label %done, label %never
    done:
      ret float %x
    never:
      store volatile i32 5, ptr addrspace(1) poison
      unreachable
    }]] },
  { "a chain call's scratch descriptor is no argument", "-mtriple=amdgcn-amd-amdpal -mcpu=gfx1030", [[
    declare amdgpu_cs_chain void @next(i32 inreg, i32)
    define amdgpu_cs void @f(i32 inreg %s, i32 %v) {
      call void (ptr, i32, i32, i32, i32, ...) @llvm.amdgcn.cs.chain(ptr @next, i32 -1, i32 inreg %s, i32 %v, i32 0)
      unreachable
    }]] },
  { "assembly with no effects may be moved past its like", "-mcpu=gfx1100 -O1", [[
    define i32 @f() {
      %low = call i32 asm "; $0", "=s"()
      %other = call i32 asm "; $0", "=s"()
      %high = lshr i32 %other, 16
      %sum = sub i32 %high, %low
      ret i32 %sum
    }]] },
  { "the padding of a GWS operand is not compared", "-mcpu=gfx90a", [[
    define amdgpu_kernel void @f(i32 %count) {
      call void @llvm.amdgcn.ds.gws.barrier(i32 %count, i32 0)
      ret void
    }]] },
  { "a sample needs no helper lanes where there are no levels of detail", "-mtriple=amdgcn-- -mcpu=gfx90a", [[
    define amdgpu_ps float @f(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %u, i32 %keep) {
      %kept = icmp ugt i32 %keep, 5
      br i1 %kept, label %sample, label %drop
    drop:
      call void @llvm.amdgcn.wqm.demote(i1 false)
      br label %sample
    sample:
      %v = call float @llvm.amdgcn.image.sample.1d(i32 1, float %u, <8 x i32> %image, <4 x i32> %sampler, i1 0,
        i32 0, i32 0)
      %twice = fadd float %v, %v
      %w = call float @llvm.amdgcn.image.sample.1d(i32 1, float %twice, <8 x i32> %image, <4 x i32> %sampler, i1 0,
        i32 0, i32 0)
      ret float %w
    }]] },
  { "a flat pointer to the stack names its lane", "-mcpu=gfx1250", [[
    define ptr @f(ptr addrspace(5) %p, ptr addrspace(1) %out) {
      %flat = addrspacecast ptr addrspace(5) %p to ptr
      %private = call i1 @llvm.amdgcn.is.private(ptr %flat)
      store i1 %private, ptr addrspace(1) %out
      ret ptr %flat
    }]] },
  { "a byte that is stored with a format has no defined extension", "-mcpu=gfx900 -global-isel", [[
    define i32 @f(i8 %x, ptr addrspace(8) inreg %buffer, i32 %at) {
      call void @llvm.amdgcn.raw.ptr.tbuffer.store.i8(i8 %x, ptr addrspace(8) %buffer, i32 %at, i32 0, i32 68, i32 0)
      ret i32 %at
    }]] },
  { "two inactive lanes' values may be set by one dual instruction", "-mcpu=gfx1250", [[
    define i32 @f(i32 %x, i32 %y) {
      %a = call i32 @llvm.amdgcn.set.inactive.i32(i32 %x, i32 0)
      %b = call i32 @llvm.amdgcn.set.inactive.i32(i32 %y, i32 0)
      %both = sub i32 %a, %b
      %r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %both)
      ret i32 %r
    }]] },
  { "a quotient may be regrouped with a product that underflows", "-mcpu=gfx900", [[
    define double @f(double %x, double %y) {
      %product = fmul double %x, %y
      %r = fdiv reassoc nnan double %product, %y
      ret double %r
    }]] },
} do
  t.case(row[1], function()
    t.needs "llc-22"
    local argv = { "--llc=llc-22", "bisect" }
    for flag in row[2]:gmatch "%S+" do
      table.insert(argv, 1, flag)
    end
    local answer = t.ask(t.write("right.ll", TRIPLE .. row[3]), table.unpack(argv))
    t.equal({ answer.verdict, answer.verdict ~= "same" and answer.summary }, { "same", false })
  end)
end

t.case("a Mesa shader's arguments are found, though llc crashes before it has written any header", function()
  t.needs "llc-22"
  local llc = script("llc-22", 'case "$*" in *-O0* | *-stop-before*) exec llc-22 "$@" ;; esac\n'
    .. 'llc-22 "$@" >/dev/null; kill -ABRT $$')
  local file = t.write("mesa.ll", 'target triple = "amdgcn-mesa-mesa3d"\n'
    .. "define amdgpu_ps i32 @f(i32 inreg %a, i32 inreg %b) {\n  %r = sub i32 %a, %b\n  ret i32 %r\n}\n")
  local answer = t.ask(file, "--llc=" .. llc, "-mtriple=amdgcn-mesa-mesa3d", "-mcpu=gfx1030", "bisect")
  t.equal({ answer.verdict, answer.reference }, { "undecided", "source" })
end)

t.case("a kernel is held against its source, though IRTranslator crashes on the next function", function()
  t.needs "llc-22"
  local file = t.write("crash.ll", 'target triple = "amdgcn--"\n' .. [[
    define amdgpu_kernel void @f(ptr addrspace(1) %out, i32 %x) {
      store i32 %x, ptr addrspace(1) %out
      ret void
    }
    define float @g(bfloat %x) {
      %wide = fpext bfloat %x to float
      ret float %wide
    }]])
  local answer = t.ask(file, "--llc=llc-22", "-mcpu=gfx1100", "-global-isel", "bisect")
  t.equal({ answer.verdict, answer.reference }, { "undecided", "source" })
end)

t.case("a source that cannot be run leaves the verdict undecided, and the rest is judged", function()
  t.needs "llc-22"
  local file = t.write("mixed.ll", TRIPLE .. [[
    define float @f(bfloat %x, half %y) {
      %a = fpext bfloat %x to float
      %b = fpext half %y to float
      %r = fadd float %a, %b
      ret float %r
    }]])
  local answer = t.ask(file, "--llc=llc-22", "-mcpu=gfx900", "bisect")
  t.equal({ answer.verdict, #answer.undecided, answer.undecided[1].pass }, { "undecided", 1, "source" })
  t.contains(answer.undecided[1].cause, "cannot translate f")
end)

t.case("the source is made once for a module, and only when it is needed", function()
  t.needs "llc-22"
  local log = t.write("log", "")
  local llc = script("llc-22", ('echo "$*" >>%s\nexec llc-22 "$@"'):format(log))
  local define = "define i32 @%s(i32 %%x) {\n  ret i32 %%x\n}\n"
  local file = t.write("two.ll", TRIPLE .. define:format "f" .. define:format "g")
  t.ask(file, "--llc=" .. llc, "-mcpu=gfx900", "list")
  t.lacks(t.read(log), "-O0")
  t.ask(file, "--llc=" .. llc, "-mcpu=gfx900", "all bisect", "goto source")
  t.equal(select(2, t.read(log):gsub("%-O0", "")), 1)
end)

local function run_line(path)
  local command = t.read(path):match "; RUN: mirdbg ([^\n]*)":gsub("%%s", t.quote(path))
  return t.spawn { "sh", "-c", t.quote(t.binary) .. " " .. command }
end

t.case("each of LLVM's bugs is still found in its pass", function()
  t.needs "llc-22"
  local count = 0
  for name in t.spawn({ "ls", t.root .. "/examples/llvm-bugs" }).out:gmatch "%S+" do
    local result = run_line(t.root .. "/examples/llvm-bugs/" .. name)
    t.equal({ name, result.status, result.status ~= 0 and result.err }, { name, 0, false })
    count = count + 1
  end
  assert(count > 10)
end)

t.case("fails tells one failure from another, and from none", function()
  t.needs "llc-22"
  local file = t.root .. "/examples/llvm-bugs/dot4-takes-or-for-add.ll"
  t.equal(t.batch(file, "--llc=llc-22", "-mcpu=gfx942", "fails").out, "llc:amdgpu-isel\n")
  t.contains(t.batch(file, "--llc=llc-22", "-mcpu=gfx942", "fails llc:greedy").err, "in another way")
  t.equal(t.batch(file, "--llc=llc-22", "-mcpu=gfx803", "fails").status, 2)
end)

local function reduce(text, ...)
  t.needs "llc-22"
  t.needs "llvm-reduce-22"
  -- llvm-reduce is looked for beside llc. With only one of its passes, it is done in a few tries.
  local llc = script("llc-22", 'exec llc-22 "$@"')
  script("llvm-reduce-22", 'exec llvm-reduce-22 --delta-passes=instructions --max-pass-iterations=1 "$@"')
  local small = t.path(t.path():match "%w+$" .. ".ll")
  local answer = t.ask(t.write("large.ll", TRIPLE .. text), "--llc=" .. llc, "reduce " .. small, ...)
  t.equal(run_line(small).status, 0)
  assert(answer.after < answer.before)
  t.lacks(t.read(small), "xor")
  return answer, t.read(small)
end

t.case("reduce shrinks the IR of a fault of selection", function()
  local answer, text = reduce([[
    define i32 @"a 'name' $(exit 1)"(half %x, ptr addrspace(1) %p, i32 %y) {
      %other = xor i32 %y, 5
      store i32 %other, ptr addrspace(1) %p
      %bit = fptoui half %x to i1
      %result = zext i1 %bit to i32
      ret i32 %result
    }]], "-mcpu=gfx900")
  t.equal({ answer.failure, answer.signature }, { "check", "llc:amdgpu-isel" })
  t.contains(text, "fptoui half")
end)

t.case("reduce shrinks the IR on which selection crashes", function()
  local answer, text = reduce([[
    define i32 @f(i32 %x, ptr addrspace(1) %p) {
      %other = xor i32 %x, 5
      store i32 %other, ptr addrspace(1) %p
      %result = call i32 @llvm.amdgcn.udot4(i32 %x, i32 %x, i32 %x, i1 false)
      ret i32 %result
    }]], "-mcpu=gfx803")
  t.equal(answer.failure, "crash")
  t.contains(answer.signature, "Cannot select")
  t.contains(text, "udot4")
end)

t.done()
