-- Generic MIR on the wave. llc's code for the same IR shares nothing with it, and so is its oracle.
local t = require "harness"
local programs = require "source.programs"

local function expect_same(text, ...)
  t.needs "llc-22"
  local _, answers = t.ask(t.write("module.ll", text), "--llc=llc-22", "all bisect --waves=16", ...)
  local wrong, count = {}, 0
  for _, answer in ipairs(answers) do
    count = count + (answer["function"] and 1 or 0)
    if answer["function"] and (answer.verdict ~= "same" or answer.reference ~= "source") then
      local cause = answer.witness and answer.pass .. ": " .. answer.summary or answer.undecided[1].cause
      wrong[#wrong + 1] = ("%s %s: %s"):format(answer["function"], table.concat({ ... }, " "), cause)
    end
  end
  t.equal(wrong, {})
  t.equal(count, select(2, text:gsub("\ndefine ", "")))
end

-- Each row is a type T and a function's body, which has %x, %y and %z of that type and gives %r.
local function module(rows, triple)
  local parts = { ('target triple = "%s"'):format(triple or "amdgcn-amd-amdhsa") }
  for i, row in ipairs(rows) do
    local define = ("define %s T @f%d(T %%x, T %%y, T %%z, ptr addrspace(1) inreg %%p, <4 x i32> inreg %%buffer) {")
      :format(row.convention or "", i)
    local text = ("%s\n  %s\n  ret T %%r\n}"):format(define, row[2]:gsub("; ", "\n  "))
    parts[#parts + 1] = text:gsub("%f[%w]T%f[%W]", row[1])
  end
  return table.concat(parts, "\n") .. "\n"
end

local ODD_TYPES = {
  { "i7", "%r = call T @llvm.sadd.sat(T %x, T %y)" },
  { "i17", "%r = call T @llvm.fshl(T %x, T %y, T %z)" },
  { "i33", "%r = call T @llvm.ctlz(T %x, i1 false)" },
  { "i65", "%r = mul T %x, %y" },
  { "i128", "%n = and T %y, 127; %r = ashr T %x, %n" },
  { "i128", "%r = call T @llvm.smin(T %x, T %y)" },
  { "i160", "%s = sub T %x, %y; %r = call T @llvm.bswap(T %s)" },
  { "i32", "%v = bitcast T %x to <8 x i4>; %s = add <8 x i4> %v, splat (i4 3); %r = bitcast <8 x i4> %s to T" },
  { "i32", "%v = bitcast T %x to <4 x i8>; %m = call i8 @llvm.vector.reduce.umax(<4 x i8> %v); %r = zext i8 %m to T" },
  { "i32", "%r = call T @llvm.scmp(T %x, T %y)" },
  { "i16", "%n = and T %y, 15; %r = call T @llvm.sshl.sat(T %x, T %n)" },
  { "<3 x i16>", "%i = extractelement T %y, i32 0; %r = insertelement T %x, i16 5, i16 %i" },
  { "float", "%n = bitcast T %y to i32; %r = call T @llvm.ldexp(T %x, i32 %n)" },
  { "double", "%b = call i1 @llvm.is.fpclass(T %x, i32 612); %r = select i1 %b, T %y, T %z" },
}

local MEMORY = {
  { "i32", "%r = atomicrmw umax ptr addrspace(1) %p, T %x monotonic" },
  { "i64", "%b = cmpxchg ptr addrspace(1) %p, T %x, T %y monotonic monotonic; %r = extractvalue {T, i1} %b, 0" },
  { "i32", "%a = alloca [80 x T], addrspace(5); %b = trunc T %x to i8; "
    .. "call void @llvm.memset(ptr addrspace(5) %a, i8 %b, i32 320, i1 false); "
    .. "call void @llvm.memcpy(ptr addrspace(5) %a, ptr addrspace(1) %p, i32 299, i1 false); "
    .. "%e = getelementptr T, ptr addrspace(5) %a, i32 74; %r = load T, ptr addrspace(5) %e" },
  { "i32", "%a = alloca T, addrspace(5); %f = addrspacecast ptr addrspace(5) %a to ptr; "
    .. "store volatile T %x, ptr %f; %r = load T, ptr addrspace(5) %a" },
  { "i32", "%o = shl T %x, 2; %r = call T @llvm.amdgcn.raw.buffer.load(<4 x i32> %buffer, T %o, T 4, T 0)" },
}

local LANES = {
  { "i64", "%c = icmp ult T %x, %y; %r = call T @llvm.amdgcn.ballot(i1 %c)" },
  { "i64", "%r = call T @llvm.amdgcn.update.dpp(T %x, T %y, i32 273, i32 15, i32 15, i1 false)" },
  { "i32", "%r = call T @llvm.amdgcn.ds.bpermute(T %x, T %y)" },
  { "i32", "%f = call T @llvm.amdgcn.readfirstlane(T %x); %r = call T @llvm.amdgcn.mbcnt.lo(T %f, T %y)" },
  { "i32", "%r = call T @llvm.amdgcn.udot4(T %x, T %y, T %z, i1 true)" },
  { "float", "%r = call T @llvm.amdgcn.fmed3(T %x, T %y, T %z)" },
  { "i32", "%a = bitcast T %x to float; %r = call T @llvm.amdgcn.cvt.pk.fp8.f32(float %a, float 1.0, T %z, i1 true)" },
  { "<4 x float>", "%a = extractelement T %x, i32 0; "
    .. "%r = call T @llvm.amdgcn.mfma.f32.4x4x1f32(float %a, float 2.0, T %y, i32 1, i32 0, i32 2)" },
}

t.case("integers of any width, vectors and floats", function()
  expect_same(module(ODD_TYPES), "-mcpu=gfx900")
end)

t.case("medians of NaNs, and atomics in a waterfall loop, raise no alarm", function()
  t.needs "llc-22"
  local buffer = "@llvm.amdgcn.raw.ptr.buffer.atomic.%s(T %%x, ptr addrspace(8) %%b, i32 %%v, i32 %%s, i32 0)"
  local text = module {
    { "float", "%m = call T @llvm.amdgcn.fmed3(T %x, T %y, T 0.0); %r = fneg T %m" },
  }
  for name, row in pairs { sums = { "<2 x half>", "fadd" }, swaps = { "i32", "swap" } } do
    local form = "define void @%s(T %%x, ptr addrspace(8) inreg %%b, i32 %%n) {\n%%s = and i32 %%n, 12\n"
      .. "%%v = sub i32 12, %%s\ncall T %s\nret void\n}\n"
    text = text .. form:format(name, buffer:format(row[2])):gsub("%f[%w]T%f[%W]", row[1])
  end
  local result = t.batch(t.write("open.ll", text), "--llc=llc-22", "-mcpu=gfx942", "all bisect --waves=200")
  t.contains(result.out, "Verdicts: 3 same")
  text = module {
    { "half", "%a = fpext T %x to float; %b = fpext T %y to float; %c = fpext T %z to float; "
      .. "%m = call float @llvm.amdgcn.fmed3(float %a, float %b, float %c); %r = fptrunc float %m to T" },
  }
  result = t.batch(t.write("narrowed.ll", text), "--llc=llc-22", "-mcpu=gfx803", "bisect --waves=200")
  t.contains(result.out, "Same as the source")
end)

t.case("a trap with no handler ends the wave, and atomics out of range may be combined", function()
  t.needs "llc-22"
  local file = t.write("ends.ll", [[
    target triple = "amdgcn"
    define amdgpu_kernel void @traps(ptr addrspace(1) %p) {
      store volatile i32 7, ptr addrspace(1) %p
      call void @llvm.trap()
      unreachable
    }
    define amdgpu_kernel void @counts(ptr addrspace(1) %p, ptr addrspace(8) %b, i32 %i) {
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      %was = call i32 @llvm.amdgcn.struct.ptr.buffer.atomic.add(i32 %id, ptr addrspace(8) %b, i32 %i,
        i32 0, i32 0, i32 0)
      store i32 %was, ptr addrspace(1) %p
      ret void
    }]])
  t.contains(t.batch(file, "--llc=llc-22", "-mcpu=gfx802", "all bisect --waves=200").out, "Verdicts: 2 same")
end)

t.case("buffer stores may be merged as if their offsets could not wrap around", function()
  t.needs "llc-22"
  local store = "call void @llvm.amdgcn.raw.buffer.store.i32(T %s, <4 x i32> %%buffer, T %s, T 0, T 0); "
  local body = "%n = add T %z, 4; " .. store:format("%x", "%z") .. store:format("%y", "%n")
  local file = t.write("merged.ll", module { { "i32", body .. "%r = add T %x, 1" } })
  t.contains(t.batch(file, "--llc=llc-22", "-mcpu=gfx1100", "bisect --waves=500").out, "Same as the source")
end)

t.case("memory and intrinsics, at every state of both selectors", function()
  local rows = table.move(LANES, 1, #LANES, #MEMORY + 1, { table.unpack(MEMORY) })
  expect_same(module(rows), "-mcpu=gfx942")
  expect_same(module(rows), "-mcpu=gfx942", "-global-isel")
end)

t.case("images, before and after their addresses are packed", function()
  local image = "%wide = shufflevector <4 x i32> %buffer, <4 x i32> poison, <8 x i32> zeroinitializer; "
  local text = module({
    { "float", image .. "%r = call T @llvm.amdgcn.image.sample.lz.2d"
      .. "(i32 2, T %x, T %y, <8 x i32> %wide, <4 x i32> %buffer, i1 false, i32 0, i32 0)", convention = "amdgpu_ps" },
    { "half", image .. "%s = bitcast T %x to i16; %r = call T @llvm.amdgcn.image.load.3d"
      .. "(i32 4, i16 %s, i16 1, i16 %s, <8 x i32> %wide, i32 0, i32 0)", convention = "amdgpu_ps" },
  }, "amdgcn-amd-amdpal")
  expect_same(text, "-mcpu=gfx900")
  expect_same(text, "-mcpu=gfx1030", "-global-isel")
end)

t.case("a generic instruction that cannot be run says why", function()
  local file = t.mir { "liveins: $vgpr0\n%0:_(s32) = COPY $vgpr0\n%1:_(s24) = G_TRUNC %0\n%2:_(s24) = G_FADD %1, %1\n"
    .. "%3:_(s32) = G_ANYEXT %2\n$vgpr0 = COPY %3\nSI_RETURN implicit $vgpr0" }
  t.contains(t.batch(file, "check --no-proof").out, "G_FADD is not supported on this type")
end)

-- A long run may meet a bug of LLVM's: reduce the program to see whose it is.
t.case("random programs", function()
  local gpus = { "gfx803", "gfx900", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1200", "gfx950" }
  for seed in t.seeds(2) do
    local global_isel = seed % 2 == 0
    local flags = global_isel and { "-global-isel", "-global-isel-abort=0", "-mattr=-real-true16" } or {}
    local text = programs.module(seed, os.getenv "MIRDBG_SEEDS" and 20 or 6, { global_isel = global_isel })
    expect_same(text, "-mcpu=" .. gpus[seed // 2 % #gpus + 1], table.unpack(flags))
  end
end)

t.done()
