-- Inputs are matched by their meaning, wherever a version keeps them.

local t = require "harness"

local HSA = 'target triple = "amdgcn-amd-amdhsa"\n'

local function selected(llc, ir, ...)
  local output = t.path()
  local result = t.spawn { llc, t.write("input.ll", ir), "-stop-after=finalize-isel", "-o", output, ... }
  assert(result.status == 0, result.err)
  return output
end

local function verdict(first, second)
  return t.ask(first, "compare --no-proof --waves=16 " .. second).verdict
end

local function edited(path, pattern, replacement)
  local text, count = t.read(path):gsub(pattern, replacement)
  assert(count > 0, pattern)
  return t.write(nil, text)
end

local function first_lane(file, register, ...)
  local words = { ... }
  table.move({ "wave continue", "wave print " .. register }, 1, 2, #words + 1, words)
  return t.ask(file, table.unpack(words)).values[1]
end

local IDS = HSA
  .. [[
declare i32 @llvm.amdgcn.workitem.id.y()
declare i32 @llvm.amdgcn.workgroup.id.y()
declare i32 @llvm.amdgcn.workgroup.id.z()
define amdgpu_kernel void @f(i8 %pad, <3 x i32> addrspace(1)* INREG %out, i32 INREG %k) {
  %a = call i32 @llvm.amdgcn.workitem.id.y()
  %b = call i32 @llvm.amdgcn.workgroup.id.y()
  %c = call i32 @llvm.amdgcn.workgroup.id.z()
  %d = add i32 %a, %k
  %v0 = insertelement <3 x i32> undef, i32 %d, i32 0
  %v1 = insertelement <3 x i32> %v0, i32 %b, i32 1
  %v2 = insertelement <3 x i32> %v1, i32 %c, i32 2
  store <3 x i32> %v2, <3 x i32> addrspace(1)* %out
  ret void
}
]]
local PLAIN = IDS:gsub("INREG ", "")

for _, llc in ipairs { "llc-14", "llc-16", "llc-19" } do
  t.case(llc .. " and llc-22 give a kernel its inputs in different registers", function()
    t.needs(llc)
    t.needs "llc-22"
    local old, new = selected(llc, PLAIN, "-mcpu=gfx90a"), selected("llc-22", PLAIN, "-mcpu=gfx90a")
    t.equal({ verdict(old, new), verdict(new, old) }, { "same", "same" })
  end)
end

t.case("a preloaded argument is the argument", function()
  t.needs "llc-22"
  local preloaded = selected("llc-22", IDS:gsub("INREG", "inreg"):gsub("i8", "i8 inreg"), "-mcpu=gfx942")
  local loaded = selected("llc-22", PLAIN, "-mcpu=gfx942")
  t.equal({ verdict(loaded, preloaded), verdict(preloaded, loaded) }, { "same", "same" })
  t.equal(first_lane(preloaded, "$sgpr12", "wave start arg2=77"), 77)
end)

t.case("on gfx12 the work-group's Y and Z share a trap register", function()
  t.needs "llc-22"
  local file = selected("llc-22", PLAIN, "-mcpu=gfx1200")
  t.equal(verdict(file, edited(file, "S_LSHR_B32", "S_LSHL_B32")), "differs")
  t.equal(verdict(selected("llc-22", PLAIN, "-mcpu=gfx1100"), file), "same")
end)

t.case("an inreg argument is in a VGPR up to LLVM 17, and then in an SGPR that depends on the GPU", function()
  t.needs "llc-16"
  t.needs "llc-19"
  t.needs "llc-22"
  local ir = HSA
    .. "define i32 @f(i32 inreg %a, i32 %b, i32 inreg %c) {\n%d = sub i32 %a, %c\n%e = xor i32 %d, %b\nret i32 %e }"
  local newest = selected("llc-22", ir, "-mcpu=gfx900")
  t.equal(first_lane(newest, "$vgpr0", "wave start arg0=9 arg1=0 arg2=2"), 7)
  t.equal(verdict(newest, selected("llc-22", ir, "-mcpu=gfx942")), "same")
  for _, llc in ipairs { "llc-16", "llc-19" } do
    t.equal(verdict(selected(llc, ir, "-mcpu=gfx900"), newest), "same")
  end
end)

-- Each returns its last argument, so `wave` gives back what that was set to.
for name, signature in pairs {
  ["after packed halves and a wide integer"] = "i32 @f(<3 x half> %a, i96 %b, i32 %x)",
  ["after a byval struct"] = "i32 @f(<31 x i32> %a, ptr addrspace(5) byval({i8, i64}) align 8 %b, i32 %x)",
  ["after buffer pointers"] = "i32 @f(ptr addrspace(8) %a, ptr addrspace(3) %b, i32 %x)",
  ["of a graphics function"] = "amdgpu_gfx i32 @f(i64 inreg %a, float %b, i32 inreg %x)",
  ["after unused pixel inputs"] = "amdgpu_ps float @f(<2 x i32> %a, <2 x i32> %b, float %x)",
} do
  t.case("an argument is found " .. name, function()
    t.needs "llc-22"
    local type = signature:match "(%w+) @"
    local ir = ("define %s {\nret %s %%x }"):format(signature, type)
    local file = selected("llc-22", ir, "-mtriple=amdgcn-amd-amdpal", "-mcpu=gfx1030")
    t.equal(first_lane(file, "$vgpr0", "wave start arg2=0x1234"), 0x1234)
  end)
end

t.case("an argument keeps the promises of its attributes", function()
  t.needs "llc-22"
  for type, promise in pairs { i8 = "signext", i16 = "zeroext" } do
    local widen = ({ i8 = "sext i8 %a to i32", i16 = "zext i16 %a to i32" })[type]
    local ir = HSA .. ("define i32 @f(%s PROMISE %%a) {\n%%b = %s\nret i32 %%b }"):format(type, widen)
    local trusting = selected("llc-22", ir:gsub("PROMISE", promise), "-mcpu=gfx900")
    local wary = selected("llc-22", ir:gsub("PROMISE", ""), "-mcpu=gfx900")
    t.equal(verdict(trusting, wary), "same")
    t.equal(verdict(wary, trusting), "differs")
  end
end)

t.case("NaN, infinity, a negative zero and a denormal are each among the first waves' floats", function()
  t.needs "llc-22"
  local ir = HSA
    .. "define i32 @f(TYPE %x) {\n%c = call i1 @llvm.is.fpclass(TYPE %x, i32 CLASS)\n"
    .. "%r = zext i1 %c to i32\nret i32 %r }"
  for _, type in ipairs { "half", "float", "double" } do
    local function with(class)
      return selected("llc-22", ir:gsub("TYPE", type):gsub("CLASS", class), "-mcpu=gfx900")
    end
    local never = with(0)
    for _, class in ipairs { 2, 512, 32, 128 } do
      t.equal(verdict(never, with(class)), "differs")
    end
  end
end)

t.case("a saved log is judged as its .ll is", function()
  t.needs "llc-22"
  local ir = PLAIN:gsub("  ret void", "  call void @outside(i32 %%d)\n  ret void") .. "declare void @outside(i32)"
  for _, flag in ipairs { "-print-after-all", "-print-changed" } do
    local log = t.spawn { "llc-22", "-mcpu=gfx90a", flag, t.write("input.ll", ir), "-o", t.path() }.err
    t.equal(t.ask(t.write("log", log), "-mcpu=gfx90a", "bisect --waves=8").verdict, "same")
  end
end)

t.case("a result that needs a tiny index and a large count is reached", function()
  t.needs "llc-22"
  local file = t.write("tiny.ll", [[target triple = "amdgcn--"
    define amdgpu_ps float @f(i32 inreg %i, i32 inreg %j, i32 inreg %count, float %x) {
      %array = alloca [900 x float], addrspace(5)
      call void @llvm.amdgcn.init.exec.from.input(i32 %count, i32 8)
      %to = getelementptr inbounds float, ptr addrspace(5) %array, i32 1
      store float %x, ptr addrspace(5) %to
      %k = or i32 %i, %j
      %from = getelementptr inbounds float, ptr addrspace(5) %array, i32 %k
      %r = load float, ptr addrspace(5) %from
      ret float %r
    }]])
  t.equal(t.ask(file, "--llc=llc-22", "-mcpu=gfx1030", "bisect --waves=16").verdict, "same")
end)

t.done()
