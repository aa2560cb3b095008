-- resources, spills, origin, peak --by, and what they rest on: memory operands and the frame.

local t = require "harness"

local matmul = t.root .. "/examples/matmul.ll"
local FIGURES = {
  occupancy = "Occupancy", vgprs = "NumVgprs", agprs = "NumAgprs", sgprs = "TotalNumSgprs", scratch = "ScratchSize",
  lds = "LDSByteSize",
}

local function llc(path, ...)
  t.needs "llc-22"
  local result = t.spawn { "llc-22", path, "-o", "-", ... }
  assert(result.status == 0, result.err)
  return result.out
end

-- Holds each kernel's figures to those below its assembly, and returns how many kernels there were.
local function agree(file, assembly, flags)
  local answers, count = {}, 0
  for _, answer in ipairs(select(2, t.ask(file, "all resources", table.unpack(flags)))) do
    answers[answer["function"] or ""] = answer
  end
  for name, text in assembly:gmatch "%-%- Begin function (%S+).-(; Kernel info:.-; Occupancy: %d+)" do
    local ours, theirs = { name = name }, { name = name }
    for key, word in pairs(FIGURES) do
      ours[key], theirs[key] = answers[name][key], tonumber(text:match("; " .. word .. ": (%d+)") or 0)
    end
    t.equal(ours, theirs)
    count = count + 1
  end
  return count
end

local function pick(list)
  return list[math.random(#list)]
end

local function random_kernel(number, has_agprs)
  local most = pick { 32, 64, 96, 128, 192, 256, 320, 448, 512, 640, 768, 1024 }
  local attributes = {
    pick { "", ('"amdgpu-flat-work-group-size"="%d,%d"'):format(pick { 1, most // 2, most }, most) },
    pick { "", "", ('"amdgpu-waves-per-eu"="%d,%d"'):format(math.random(4), math.random(3, 10)) },
  }
  local clobbers = { ("~{v%d}"):format(math.random(0, pick { 20, 63 })), ("~{s%d}"):format(math.random(0, 70)) }
  clobbers[#clobbers + 1] = math.random(2) == 1 and "~{vcc}" or nil
  clobbers[#clobbers + 1] = has_agprs and math.random(2) == 1 and ("~{a%d}"):format(math.random(0, 31)) or nil
  return ([[
@lds%d = addrspace(3) global [%d x i8] poison
define amdgpu_kernel void @k%d() %s {
  store volatile i8 0, ptr addrspace(3) @lds%d
  call void asm sideeffect "", "%s"()
  ret void
}
]]):format(number, math.random(pick { 16, 4000, 20000, 65536 }), number, table.concat(attributes, " "), number,
    table.concat(clobbers, ","))
end

local TARGETS = {
  { "fiji" }, { "gfx900", "-xnack" }, { "gfx908" }, { "gfx90a" }, { "gfx950" }, { "gfx1010" }, { "gfx1030", "+cumode" },
  { "gfx1100", "+wavefrontsize64" }, { "gfx1200" }, { "gfx1250" },
}

t.case("the figures are llc's, for random attributes, LDS and registers", function()
  for seed in t.seeds(#TARGETS) do
    math.randomseed(seed)
    local target, kernels = TARGETS[seed % #TARGETS + 1], {}
    for number = 1, 20 do
      kernels[number] = random_kernel(number, target[1]:find "^gfx9.[8a]$" or target[1] == "gfx950")
    end
    local flags = { "-mtriple=amdgcn-amd-" .. pick { "amdhsa", "mesa3d" }, "-mcpu=" .. target[1] }
    flags[3] = target[2] and "-mattr=" .. target[2]
    local source = t.write("random.ll", table.concat(kernels))
    local final = t.write("random.mir", llc(source, "-stop-after=branch-relaxation", table.unpack(flags)))
    t.equal(agree(final, llc(source, table.unpack(flags)), flags), #kernels)
  end
end)

t.case("the last state of a compile has llc's figures, with scratch and with a callee's needs", function()
  t.equal(agree(matmul, llc(matmul, "-mcpu=gfx900"), {}), 1)
  local calls = t.write("calls.ll", [[
    target triple = "amdgcn-amd-amdhsa"
    define amdgpu_kernel void @caller() {
      call void @callee(<40 x i32> zeroinitializer)
      ret void
    }
    define internal void @callee(<40 x i32> %many) noinline norecurse {
      %array = alloca [20 x i32], align 64, addrspace(5)
      store volatile i32 0, ptr addrspace(5) %array
      call void asm sideeffect "", "~{v20},~{s60}"()
      ret void
    }]])
  local result = t.ask(calls, "-mcpu=gfx90a", "function caller", "resources")
  local text = llc(calls, "-mcpu=gfx90a"):match "; Kernel info:.*"
  for _, key in ipairs { "vgprs", "sgprs", "scratch", "occupancy" } do
    t.equal({ key, result[key] }, { key, tonumber(text:match("; " .. FIGURES[key] .. ": (%d+)")) })
  end
end)

t.case("an older LLVM's compile gets that LLVM's figures", function()
  t.needs "llc-16"
  math.randomseed(1)
  local source = t.write("old.ll", random_kernel(1) .. random_kernel(2) .. random_kernel(3))
  local assembly = t.spawn({ "llc-16", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx900", source, "-o", "-" }).out
  t.equal(agree(source, assembly:gsub("; NumSgprs", "; TotalNumSgprs"), { "--llc=llc-16", "-mcpu=gfx900" }), 3)
end)

local function kernel(cpu, attributes, body, info)
  local text = [[
--- |
  define amdgpu_kernel void @f() "target-cpu"="%s" %s { ret void }
...
---
name: f
tracksRegLiveness: true
machineFunctionInfo: { isEntryFunction: true, %s }
body: |
  bb.0:
    %s
...
]]
  return t.write("kernel.mir", text:format(cpu, attributes, info or "", (body or "S_ENDPGM 0"):gsub("\n", "\n    ")))
end

t.case("the budget, and what set it", function()
  for _, row in ipairs {
    { "gfx900", "", 64, 0, "work-group" },
    { "gfx900", '"amdgpu-flat-work-group-size"="1,256"', 256, 0, "hardware" },
    { "gfx900", '"amdgpu-waves-per-eu"="8"', 32, 0, "waves-per-eu" },
    { "gfx900", '"amdgpu-waves-per-eu"="2"', 64, 0, "work-group" },
    { "gfx900", '"amdgpu-num-vgpr"="40"', 40, 0, "attribute" },
    { "gfx908", "", 64, 64, "work-group" },
    { "gfx942", '"amdgpu-flat-work-group-size"="512,512"', 128, 128, "work-group" },
    { "gfx942", '"amdgpu-agpr-alloc"="0"', 128, 0, "work-group" },
    { "gfx1100", "", 192, 0, "work-group" },
  } do
    local budget = t.ask(kernel(row[1], row[2]), "resources").budget
    t.equal({ row[1], row[2], budget.vgprs, budget.agprs, budget.cause }, row)
  end
  t.contains(t.batch(kernel("gfx900", '"amdgpu-waves-per-eu"="2"'), "resources").out, "LLVM ignores the request")
end)

t.case("it names the limiter and what would gain a wave, which then does", function()
  local size = '"amdgpu-flat-work-group-size"="256,256"'
  local function ask(attributes, body, lds)
    return t.ask(kernel("gfx900", attributes, body .. " = IMPLICIT_DEF", "ldsSize: " .. lds), "resources")
  end
  local by_lds, by_vgprs, by_sgprs = ask(size, "$vgpr0", 30000), ask(size, "$vgpr99", 0), ask(size, "$sgpr90", 0)
  t.equal({ by_lds.limiter, by_lds.occupancy, by_vgprs.limiter, by_vgprs.occupancy }, { "lds", 2, "vgprs", 2 })
  t.equal({ by_sgprs.limiter, by_sgprs.occupancy, by_sgprs.next_wave.sgprs }, { "sgprs", 8, 88 })
  for more, waves in pairs { [0] = 3, 2 } do
    t.equal(ask(size, "$vgpr0", by_lds.next_wave.lds + more).occupancy, waves)
    t.equal(ask(size, "$vgpr" .. by_vgprs.next_wave.vgprs - 1 + more, 0).occupancy, waves)
  end
  t.equal(ask(size .. ' "amdgpu-waves-per-eu"="1,3"', "$vgpr0", 0).limiter, "waves-per-eu")
  t.equal(t.ask(kernel("gfx900", size, "%0:vgpr_32 = IMPLICIT_DEF", "ldsSize: 30000"), "peak").waves, 2)
end)

t.case("the figures follow edits and undo", function()
  local file = kernel("gfx900", "", "$vgpr9 = IMPLICIT_DEF\n$vgpr39 = IMPLICIT_DEF\nS_ENDPGM 0")
  local _, answers = t.ask(file, "resources", "erase bb.0:1", "resources", "undo", "resources")
  t.equal({ answers[1].vgprs, answers[3].vgprs, answers[5].vgprs }, { 40, 10, 40 })
end)

t.case("before allocation it marks estimates", function()
  t.needs "llc-22"
  local _, answers = t.ask(matmul, "resources", "goto machine-scheduler", "resources")
  t.equal(answers[1].estimated, {})
  t.equal(answers[3].estimated, { "sgprs", "vgprs", "scratch", "occupancy" })
  assert(answers[3].vgprs == 64 and answers[3].peak[2] > 64)
  t.equal(answers[1].spilled_vgprs, tonumber(llc(matmul):match "vgpr_spill_count: (%d+)"))
end)

t.case("a log that does not give the size of LDS does not claim an occupancy", function()
  t.needs "llc-22"
  math.randomseed(1)
  local source = t.write("lds.ll", random_kernel(1))
  local run = t.spawn { "llc-22", "-mtriple=amdgcn", "-mcpu=gfx900", source, "-print-changed", "-o", "/dev/null" }
  t.equal(t.ask(t.write("lds.log", run.err), "-mcpu=gfx900", "resources").estimated, { "occupancy", "lds" })
end)

t.case("when llc runs out of registers it shows the instruction, the values and the limit", function()
  t.needs "llc-22"
  local file = t.write("short.ll", [[
    define amdgpu_kernel void @f(ptr addrspace(1) %p) "target-cpu"="gfx900" "amdgpu-waves-per-eu"="8" {
      %a = call <16 x i32> asm sideeffect "", "=v"()
      %b = call <16 x i32> asm sideeffect "", "=v"()
      %c = call <8 x i32> asm sideeffect "; all three", "=&v,v,v"(<16 x i32> %a, <16 x i32> %b)
      store <8 x i32> %c, ptr addrspace(1) %p
      ret void
    }]])
  local _, answers = t.ask(file, "list", "resources", "list")
  local shortage = answers[2].shortage
  t.equal({ shortage.bank, shortage.needed, shortage.limit, #shortage.values }, { "VGPR", 40, 32, 3 })
  t.contains(shortage.instr.text, "all three")
  t.equal(answers[3], answers[1])
end)

local SPILLS = {
  header = [[
stack:
  - { id: 0, type: spill-slot, size: 4 }
  - { id: 1, type: spill-slot, size: 8 }
  - { id: 2, name: '', size: 4 }]],
  [[
    liveins: $vgpr0, $sgpr4_sgpr5
    $vgpr1 = V_NOT_B32_e32 $vgpr0, implicit $exec
    SI_SPILL_V32_SAVE $vgpr1, %stack.0, $sgpr32, 0, implicit $exec :: (store (s32) into %stack.0, addrspace 5)
    $vgpr2_vgpr3 = V_MOV_B64_PSEUDO 0, implicit $exec
    SI_SPILL_V64_SAVE $vgpr2_vgpr3, %stack.1, $sgpr32, 0, implicit $exec :: (store (s64) into %stack.1, addrspace 5)
    SCRATCH_STORE_DWORD_SADDR $vgpr0, %stack.2, 0, 0, implicit $exec :: (store (s32) into %stack.2, addrspace 5)
    $sgpr6_sgpr7 = S_NOT_B64 $sgpr4_sgpr5, implicit-def $scc
    $vgpr9 = SI_SPILL_S32_TO_VGPR $sgpr6, 2, undef $vgpr9
    $vgpr9 = SI_SPILL_S32_TO_VGPR $sgpr7, 3, $vgpr9
    bb.1:
    liveins: $vgpr9
    $vgpr4_vgpr5 = SI_SPILL_V64_RESTORE %stack.1, $sgpr32, 0, implicit $exec :: (load (s64) from %stack.1, addrspace 5)
    $vgpr4_vgpr5 = V_LSHLREV_B64_e64 1, $vgpr4_vgpr5, implicit $exec
    SI_SPILL_V64_SAVE $vgpr4_vgpr5, %stack.1, $sgpr32, 0, implicit $exec :: (store (s64) into %stack.1, addrspace 5)
    S_CBRANCH_EXECNZ %bb.1, implicit $exec
    bb.2:
    liveins: $vgpr9
    $vgpr7 = SI_SPILL_V32_RESTORE %stack.0, $sgpr32, 0, implicit $exec :: (load (s32) from %stack.0, addrspace 5)
    $sgpr8 = SI_RESTORE_S32_FROM_VGPR $vgpr9, 2
    $sgpr9 = SI_RESTORE_S32_FROM_VGPR $vgpr9, 3
    S_ENDPGM 0, implicit $vgpr7, implicit $sgpr8_sgpr9
  ]],
}

t.case("spills lists slots and lanes, costliest first, and no alloca", function()
  local rows = {}
  for i, spill in ipairs(t.ask(t.mir(SPILLS), "spills").spills) do
    rows[i] = { spill.slot, spill.cost, spill.values[1].place, #spill.saves, spill.reloads[1].loop_depth }
  end
  t.equal(rows, {
    { "%stack.1", 420, "V_LSHLREV_B64 in bb.1", 2, 1 },
    { "%stack.0", 20, "V_NOT_B32 in bb.0", 1, 0 },
    { "$vgpr9 lanes 2-3", 4, "S_NOT_B64 in bb.0", 2, 0 },
  })
  local resources = t.ask(t.mir(SPILLS), "resources")
  t.equal({ resources.spilled_vgprs, resources.spilled_sgprs }, { 5, 2 })
end)

t.case("uses and defs take a stack object, and origin goes from a reload to its save", function()
  local _, answers = t.ask(t.mir(SPILLS), "uses %stack.1", "defs %stack.1", "origin bb.2:0", "origin bb.0:7")
  t.equal({ #answers[1].uses, #answers[2].defs }, { 3, 2 })
  t.contains(answers[3].save.text, "SI_SPILL_V32_SAVE $vgpr1")
  t.contains(answers[3].value.def.text, "V_NOT_B32")
  t.contains(answers[4].reload.text, "$sgpr9 =")
  t.equal(t.ask(t.mir(SPILLS), "origin $vgpr30").value.place, "undefined")
  t.contains(t.batch(t.mir(SPILLS), "uses %stack.7").err, "f has no stack object %stack.7")
end)

local function groups(peak)
  local sizes = {}
  for _, group in ipairs(peak.vgpr.groups) do
    sizes[(group.used and "" or "passing ") .. group.label] = group.dwords
  end
  return sizes
end

t.case("peak --by finds the source's lines, variables and loop, in SSA form and out of it", function()
  t.needs "llc-22"
  for _, state in ipairs { "si-fold-operands", "machine-scheduler", "greedy,2^" } do
    local _, answers = t.ask(matmul, "goto " .. state, "peak --by=line", "peak --by=variable", "peak --by=loop")
    local lines, variables = groups(answers[2]), groups(answers[3])
    t.equal(answers[2].vgpr.groups[1].origin.source.text, "tile[i] += column[i] * row;")
    assert(lines["matmul.cl:18"] >= 64 and variables.tile >= 64 and lines["passing matmul.cl:12"] >= 8, state)
    t.equal({ variables["passing scale"], variables.depth }, { 8 })
    assert((variables.item or 0) <= 1, "the loop's pointer has item's line, but is not item")
    t.contains(answers[4].vgpr.groups[1].label, "(matmul.cl:14)")
  end
end)

t.case("a source file that has changed since the compile is not quoted", function()
  t.needs "llc-22"
  local copy, source = t.write("matmul.ll", t.read(matmul)), t.read(t.root .. "/examples/matmul.cl")
  for prefix, text in pairs { [""] = { "tile[i] += column[i] * row;" }, ["\n"] = {} } do
    t.write("matmul.cl", prefix .. source)
    t.equal(t.ask(copy, "origin matmul.cl:18").source.text, text[1])
  end
end)

t.case("an accumulator is credited to its loop even where it is still zero", function()
  local file = t.mir { [[
    %0:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
    %1:vreg_128 = IMPLICIT_DEF
    S_NOP 0, implicit %1
    bb.1:
    %2:vgpr_32 = PHI %0, %bb.0, %3, %bb.1
    %3:vgpr_32 = V_ADD_U32_e32 1, %2, implicit $exec
    S_CBRANCH_EXECNZ %bb.1, implicit $exec
    bb.2:
    S_ENDPGM 0, implicit %3
  ]] }
  t.equal(groups(t.ask(file, "peak --by=line")), { ["IMPLICIT_DEF in bb.0"] = 4, ["V_ADD_U32 in bb.1"] = 1 })
  t.contains(t.batch(file, "peak --by=colour").err, "not one of line, variable, loop")
end)

local INLINED = [[
target triple = "amdgcn-amd-amdhsa"
define i32 @outer(i32 %x) "target-cpu"="gfx900" !dbg !3 {
  %square = mul i32 %x, %x, !dbg !6
    #dbg_value(i32 %square, !8, !DIExpression(), !7)
  %result = xor i32 %square, %x, !dbg !7
  ret i32 %result, !dbg !7
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "dir/a b.c", directory: "/nowhere")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "outer", file: !1, line: 10, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!4 = distinct !DISubprogram(name: "inner", file: !1, line: 1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DISubroutineType(types: !{})
!6 = !DILocation(line: 2, column: 5, scope: !4, inlinedAt: !7)
!7 = distinct !DILocation(line: 11, column: 9, scope: !3)
!8 = !DILocalVariable(name: "area", scope: !3, file: !1, line: 11, type: !9)
!9 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
]]

t.case("a compile, its .mir and its log all give the line, the inlined-at chain and the variable", function()
  local source = t.write("inlined.ll", INLINED)
  local mir = t.write("inlined.mir", llc(source, "-stop-after=branch-relaxation"))
  local log = t.write("inlined.log", t.spawn({ "llc-22", source, "-print-changed", "-o", "/dev/null" }).err)
  local ask = [[lua for mi in fn:instrs() do if mi.opcode:find "MUL" then local at = mi.source
    return at.file, at.line, at.column, at.inlined_at.line, mi:origin().variable, at.function_name end end]]
  for file, inner in pairs { [source] = { "inner" }, [mir] = { "inner" }, [log] = {} } do
    t.equal(t.ask(file, "-mcpu=gfx900", (ask:gsub("\n", ""))).values, { "dir/a b.c", 2, 5, 11, "area", inner[1] })
  end
end)

t.case("without -g a value has its IR name", function()
  local file = t.mir { [[
    %pointer:vreg_64 = IMPLICIT_DEF
    %1:vgpr_32 = GLOBAL_LOAD_DWORD %pointer, 0, 0, implicit $exec :: (load (s32) from %ir.row, addrspace 1)
    %2:vgpr_32 = COPY %1
    S_ENDPGM 0, implicit %2, implicit %pointer
  ]] }
  t.equal(t.ask(file, "origin %2").value.ir_name, "*%row")
  t.equal(groups(t.ask(file, "peak --by=variable")), { ["%pointer"] = 2, ["*%row"] = 1 })
end)

t.case("a load has the name of the IR's load", function()
  t.needs "llc-22"
  local file = t.write("load.ll", [[
    define float @f(ptr addrspace(1) %p) {
      %weight = load float, ptr addrspace(1) %p
      ret float %weight
    }]])
  local name = 'lua fn:reg "$vgpr0":origin(fn.entry.last).ir_name'
  t.equal(t.ask(file, "-mcpu=gfx900", name).values, { "%weight" })
end)

t.case("memory operands are parsed", function()
  local file = t.mir { table.concat {
    'S_NOP 0 :: (volatile load store syncscope("agent-one-as") acquire monotonic (s64) ',
    'on %ir."a, b" - 8, addrspace 1), ',
    "(invariant load (<4 x s16>) from %stack.3.x + 4, align 4, !tbaa !7, addrspace 5), ",
    "(store unknown-size into `ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @g, i32 4)`, align 2)",
  } }
  local operands = t.ask(file, "lua fn.entry.first:memory_operands()").values[1]
  t.equal(operands[1], {
    is_load = true, is_store = true, is_volatile = true, is_invariant = false, ordering = "acquire", scope = "agent",
    bytes = 8, alignment = 8, address_space = 1, offset = -8, name = "a, b",
  })
  t.equal(operands[2], {
    is_load = true, is_store = false, is_volatile = false, is_invariant = true, bytes = 8, alignment = 4,
    address_space = 5, offset = 4, name = "x", slot = "%stack.3",
  })
  t.equal({ #operands, operands[3].alignment, operands[3].address_space, operands[3].bytes }, { 3, 2, 0 })
end)

t.done()
