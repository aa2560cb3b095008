-- What the check compares. Each case compiles a little IR, which must bisect as the same, and then
-- spoils the selected code.

local t = require "harness"

local function ir(text, cpu)
  local attributes = ('\nattributes #0 = { "target-cpu"="%s" }\n'):format(cpu or "gfx90a")
  local triple = ('target triple = "amdgcn-amd-%s"\n'):format(text:find "amdgpu_%as" and "amdpal" or "amdhsa")
  return t.write(t.path():match "[^/]*$" .. ".ll", triple .. text .. attributes)
end

local function compile(file, stop)
  t.needs "llc-22"
  local done = t.spawn { "llc-22", "-stop-after=" .. (stop or "finalize-isel"), file, "-o", "-" }
  assert(done.status == 0, done.err)
  return done.out
end

local function compare(first, second)
  local names = {}
  for index, text in ipairs { first, second } do
    names[index] = t.write(t.path():match "[^/]*$" .. ".mir", text)
  end
  return t.ask(names[1], "compare --no-proof " .. names[2])
end

local function replaced(text, old, new)
  local changed, count = text:gsub(old, new, 1)
  assert(count == 1, "no " .. old)
  return changed
end

-- `edits` has a pattern, its replacement, and some words of what then differs, or false if nothing.
local function case(name, text, edits, cpu)
  t.case(name, function()
    local file = ir(text, cpu)
    local selected = compile(file)
    t.equal(compare(selected, compile(file, "branch-relaxation")).verdict, "same")
    for _, edit in ipairs(edits) do
      local result = compare(selected, replaced(selected, edit[1], edit[2]))
      t.equal({ edit[1], result.verdict }, { edit[1], edit[3] and "differs" or "same" })
      t.contains(edit[3] and result.witness.what or "", edit[3] or "")
    end
  end)
end

case(
  "a shader's results count",
  "define amdgpu_ps float @f(float %x) #0 { %y = fadd float %x, 2.0 ret float %y }",
  { { "V_ADD_F32", "V_MUL_F32", "$vgpr0" }, { "%$vgpr0 = COPY %%%d+", "$vgpr0 = IMPLICIT_DEF", "$vgpr0" } }
)

case(
  "a value that becomes undefined differs, even with the same bits",
  "define i32 @f(i32 %x) #0 { %y = add i32 %x, 3 ret i32 %y }",
  { { "%$vgpr0 = COPY ", "$vgpr0 = COPY undef ", "$vgpr0" } }
)

local NOISE = "%%100:vgpr_32 = V_XOR_B32_e32 65536, %1, implicit $exec\n    $vgpr0 = COPY %%100"

case(
  "the high half of a 16-bit result is no result",
  "define i16 @f(i16 %x) #0 { %y = add i16 %x, 3 ret i16 %y }",
  { { "%$vgpr0 = COPY (%%%d+)", NOISE, false } }
)

case(
  "but it is if the result is extended",
  "define zeroext i16 @f(i16 %x) #0 { %y = add i16 %x, 3 ret i16 %y }",
  { { "%$vgpr0 = COPY (%%%d+)", NOISE, "$vgpr0" } }
)

case(
  "the arguments that a call has on the stack count",
  [[declare void @g(<32 x i32>, i32)
    define void @f(i32 %x) #0 { %y = add i32 %x, 1 call void @g(<32 x i32> zeroinitializer, i32 %y) ret void }]],
  { { "V_ADD_U32", "V_SUB_U32", "at g" }, { "\n *BUFFER_STORE[^\n]*", "", "at g" } }
)

case(
  "a callee reads and writes the stack object that it is given",
  [[declare void @g(ptr)
    define i32 @f(i32 %x) #0 {
      %a = alloca [2 x i32], addrspace(5)
      %y = add i32 %x, 1
      store i32 %y, ptr addrspace(5) %a
      %p = addrspacecast ptr addrspace(5) %a to ptr
      call void @g(ptr %p)
      %b = getelementptr i32, ptr addrspace(5) %a, i32 1
      %r = load i32, ptr addrspace(5) %b
      ret i32 %r
    }]],
  { { "V_ADD_U32", "V_SUB_U32", "at g" }, { "(BUFFER_LOAD[^\n]-, 0), 4,", "%1, 0,", "$vgpr0" } }
)

case(
  "a stack address may be computed with, but must stay in its object",
  [[define void @f(ptr addrspace(1) %p, ptr addrspace(1) %q) #0 {
      %a = alloca [4 x i32], addrspace(5)
      %b = getelementptr i32, ptr addrspace(5) %a, i32 2
      store volatile ptr addrspace(5) %b, ptr addrspace(1) %p
      %i = ptrtoint ptr addrspace(5) %a to i32
      %m = mul i32 %i, 9
      store i32 %m, ptr addrspace(1) %q
      ret void
    }]],
  { { "S_MOV_B32 8\n", "S_MOV_B32 4\n", "argument 0" } }
)

case(
  "volatile accesses count in order, through poison and on the stack",
  [[define void @f(i32 %x) #0 {
      %a = alloca i32, addrspace(5)
      %y = load volatile i32, ptr addrspace(1) poison
      %s = add i32 %x, %y
      store volatile i32 %s, ptr addrspace(1) poison
      %d = xor i32 %x, %y
      store volatile i32 %d, ptr addrspace(5) %a
      store volatile i32 %x, ptr addrspace(5) %a
      ret void
    }]],
  {
    { "V_ADD_U32", "V_SUB_U32", "a volatile store" },
    { "V_XOR_B32", "V_OR_B32", "a volatile store" },
    { "(\n *BUFFER_STORE[^\n]*)(\n *BUFFER_STORE[^\n]*)", "%2%1", "a volatile store" },
    { "\n *BUFFER_STORE[^\n]*", "", "a volatile store" },
  }
)

case(
  "the text of inline assembly counts, and without side effects it may move",
  [[define i32 @f(i32 %x) #0 {
      %a = call i32 asm "one $0, $1", "=v,v"(i32 %x)
      %b = call i32 asm "two $0, $1", "=v,v"(i32 %x)
      call void asm sideeffect "three $0, $1", "v,i"(i32 %a, i32 77)
      ret i32 %b
    }]],
  {
    { '(\n *INLINEASM &"one[^\n]*)(.-\n *INLINEASM &"two[^\n]*)', "%2%1", false },
    { '&"two', '&"four', "$vgpr0" },
    { '&"three', '&"four', "the text" },
    { "%*/, 77", "*/, 78", "three" },
  }
)

case(
  "a chain call sets exec and shows its arguments",
  [[declare amdgpu_cs_chain void @g(i32 inreg, i32)
    define amdgpu_cs_chain void @f(i32 inreg %s, i32 %v) #0 {
      %y = add i32 %v, 5
      call void(ptr, i32, i32, i32, i32, ...) @llvm.amdgcn.cs.chain(ptr @g, i32 255, i32 inreg %s, i32 %y, i32 0)
      unreachable
    }]],
  { { "V_ADD_U32", "V_SUB_U32", "$vgpr8" }, { "(SI_CS_CHAIN[^\n]-), 255", "%1, 127", "exec" } },
  "gfx1100"
)

case(
  "a call through a pointer that differs by lane is made for each address in turn",
  "define i32 @f(ptr %g, i32 %x) #0 { %y = add i32 %x, 1 %r = call i32 %g(i32 %y) ret i32 %r }",
  { { "V_ADD_U32", "V_SUB_U32", "an unknown function" } }
)

case(
  "a dynamic alloca has room",
  [[define i32 @f(i32 inreg %n, i32 %x) #0 {
      %few = and i32 %n, 15
      %a = alloca i32, i32 %few, addrspace(5)
      store volatile i32 %x, ptr addrspace(5) %a
      %y = load volatile i32, ptr addrspace(5) %a
      %r = add i32 %y, 3
      ret i32 %r
    }]],
  { { "V_ADD_U32", "V_SUB_U32", "$vgpr0" } }
)

t.case("a hardware register's value counts, and a lost cache invalidation leaves the verdict open", function()
  local body = "liveins: $vgpr0\nS_SETREG_IMM32_B32 %d, 2050\n%s\nS_ENDPGM 0, implicit $vgpr0"
  local first = t.mir { body:format(1, "BUFFER_WBINVL1_VOL implicit $exec") }
  t.equal(t.ask(first, "compare " .. t.mir { body:format(2, "BUFFER_WBINVL1_VOL implicit $exec") }).verdict, "differs")
  t.contains(t.ask(first, "compare " .. t.mir { body:format(1, "S_NOP 0") }).cause, "cache")
end)

t.case("a fence that is lost or weakened leaves the verdict open", function()
  local body = "liveins: $vgpr0\n%%0:vgpr_32 = COPY $vgpr0\n%s\nS_ENDPGM 0, implicit %%0"
  local first = t.mir { body:format "ATOMIC_FENCE 6, 1" }
  for _, weaker in ipairs { "", "ATOMIC_FENCE 4, 1" } do
    t.contains(t.ask(first, "compare " .. t.mir { body:format(weaker) }).cause, "fence")
  end
  t.equal(t.ask(first, "compare " .. t.mir { body:format "ATOMIC_FENCE 7, 1" }).verdict, "same")
end)

t.case("after frame lowering, only the memory legalizer may take the last fence away", function()
  t.needs "llc-22"
  for _, scope in ipairs { "agent", "wavefront" } do
    local file = ir(([[define amdgpu_kernel void @f(ptr addrspace(1) %%p) #0 {
      store i32 1, ptr addrspace(1) %%p
      fence syncscope("%s") release
      ret void
    }]]):format(scope))
    local fenced = compile(file, "postrapseudos")
    t.contains(compare(fenced, replaced(fenced, " *ATOMIC_FENCE[^\n]*\n", "")).cause, "fence")
    t.equal(t.mirdbg({ "--batch", "--llc", "llc-22", file, "-e", "bisect" }).status, 0)
  end
end)

case(
  "all of a large stack object goes to a callee, and comes back",
  [[declare void @fill(ptr addrspace(5))
    define i32 @f(i32 %x) #0 {
      %a = alloca [100 x i32], addrspace(5)
      %last = getelementptr i32, ptr addrspace(5) %a, i32 99
      %given = xor i32 %x, 77777
      store i32 %given, ptr addrspace(5) %last
      call void @fill(ptr addrspace(5) %a)
      %far = getelementptr i32, ptr addrspace(5) %a, i32 70
      %got = load i32, ptr addrspace(5) %far
      %r = and i32 %got, %x
      ret i32 %r
    }]],
  { { "V_XOR_B32", "V_OR_B32", "offset 396 of what argument 0" }, { "V_AND_B32", "V_OR_B32", "$vgpr0" } }
)

t.case("a result of one byte that is undefined has no defined padding", function()
  local file = ir "define i8 @f(ptr addrspace(1) %p) #0 { store i32 1, ptr addrspace(1) %p ret i8 poison }"
  t.equal(compare(compile(file), compile(file, "processimpdefs")).verdict, "same")
end)

t.case("a witness for a chain call's operands is explained", function()
  local file = ir([[declare amdgpu_cs_chain void @next(i32)
    define amdgpu_cs void @f(ptr inreg %g, i32 %v) #0 {
      call void (ptr, i32, i32, i32, i32, ...) @llvm.amdgcn.cs.chain(ptr %g, i32 -1, i32 inreg 7, i32 %v, i32 0)
      unreachable
    }]], "gfx1030")
  local selected = compile(file)
  t.contains(compare(selected, replaced(selected, "S_MOV_B32 7", "S_MOV_B32 8")).witness.what, "$sgpr0")
end)

t.case("callee-saved registers count whatever keys the header lacks", function()
  local body = "liveins: $vgpr0\n%s = S_MOV_B32 1\nS_SETPC_B64_return undef $sgpr30_sgpr31, implicit $vgpr0"
  for header, verdict in pairs {
    [""] = "differs",
    ["frameInfo: { isCalleeSavedInfoValid: true }"] = "differs",
    ["frameInfo: { maxCallFrameSize: 0 }"] = "differs",
    ["frameInfo: { isCalleeSavedInfoValid: false }"] = "same",
  } do
    local first = t.mir { header = header, body:format "$sgpr4" }
    local second = t.mir { header = header, body:format "$sgpr34" }
    t.equal({ header, t.ask(first, "compare --no-proof " .. second).verdict }, { header, verdict })
  end
end)

for _, llc in ipairs { "llc-14", "llc-16", "llc-19", "llc-22" } do
  t.case(llc .. "'s pipeline runs by its own rules", function()
    t.needs(llc)
    local argv = t.batch_arguments(t.root .. "/tests/data/conventions.ll", "--llc=" .. llc, "all bisect --waves=6")
    if llc == "llc-14" then
      table.move({ "--", "-opaque-pointers" }, 1, 2, #argv + 1, argv)
    end
    local done = t.mirdbg(argv)
    t.equal({ done.status, done.status ~= 0 and done.out }, { 0, false })
  end)
end

t.done()
