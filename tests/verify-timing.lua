-- Missing waits and wait states: the rules, knowing whether code is past the pass, and comparing two versions.
local t = require "harness"

local function load(dword, memory)
  return ("$vgpr%d = GLOBAL_LOAD_DWORD $vgpr10_vgpr11, 0, 0, implicit $exec%s\n"):format(dword, memory or "")
end
local function use(dword)
  return ("$vgpr20 = V_MOV_B32_e32 $vgpr%d, implicit $exec\n"):format(dword)
end
local function overwrite(dword)
  return ("$vgpr%d = V_MOV_B32_e32 0, implicit $exec\n"):format(dword)
end
local function lds_read(dword, memory)
  return ("$vgpr%d = DS_READ_B32_gfx9 $vgpr10, 0, 0, implicit $exec%s\n"):format(dword, memory or "")
end
local function vmcnt(count)
  return ("S_WAITCNT %d\n"):format(3952 + count)
end
local function lgkmcnt(count)
  return ("S_WAITCNT %d\n"):format(49279 + 256 * count)
end
local function store(memory)
  return "GLOBAL_STORE_DWORD $vgpr10_vgpr11, $vgpr12, 0, 0, implicit $exec" .. (memory or "") .. "\n"
end
local function fill(memory)
  return "BUFFER_LOAD_DWORD_LDS_OFFSET $sgpr0_sgpr1_sgpr2_sgpr3, 0, 0, 0, 0, implicit $exec, implicit $m0"
    .. (memory or "") .. "\n"
end

local SCALAR_LOAD = "$sgpr8 = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 0, 0\n"
local SCALAR_USE = "$sgpr9 = S_MOV_B32 $sgpr8\n"
local LDS_WRITE = "DS_WRITE_B32_gfx9 $vgpr10, $vgpr11, 0, 0, implicit $exec\n"
local FLAT_LOAD = "$vgpr0 = FLAT_LOAD_DWORD $vgpr10_vgpr11, 0, 0, implicit $exec, implicit $flat_scr"
local EXPORT = "EXP 32, $vgpr12, $vgpr12, $vgpr12, $vgpr12, 0, 0, 15, implicit $exec\n"
local SAMPLE = "$vgpr0 = IMAGE_SAMPLE_V1_V1_%s $vgpr10, $sgpr0_sgpr1_sgpr2_sgpr3_sgpr4_sgpr5_sgpr6_sgpr7, "
  .. "$sgpr0_sgpr1_sgpr2_sgpr3, 1, 0, 0, 0, 0, 0, 0, 0, 0, implicit $exec :: (load (s32))\n"
local ASYNC_FILL = "GLOBAL_LOAD_ASYNC_TO_LDS_B32 $vgpr12, $vgpr10_vgpr11, 0, 0, "
  .. "implicit-def $asynccnt, implicit $exec, implicit $asynccnt\n"
local SCALAR_BASE = "$vgpr0 = GLOBAL_LOAD_DWORD_SADDR $sgpr4_sgpr5, $vgpr10, 0, 0, implicit $exec\n"
local RECIPROCAL = "$vgpr0 = V_RCP_F32_e32 $vgpr10, implicit $mode, implicit $exec\n"
local RETURN = "S_SETPC_B64_return undef $sgpr30_sgpr31\n"
local CALLABLE = "machineFunctionInfo:\n  isEntryFunction: false"
local WIDE_STORE = "GLOBAL_STORE_DWORDX4 $vgpr10_vgpr11, $vgpr0_vgpr1_vgpr2_vgpr3, 0, 0, implicit $exec\n"

-- These waits are for nothing, but they show that the code is past the pass.
local IDLE = "S_WAITCNT 65535\nS_WAITCNT 65535\nS_WAITCNT 65535\n"

local function file_of(row)
  local text = t.read(t.mir { row[2]:gsub("^bb.0:\n", ""):gsub("^", row.bare and "" or IDLE), header = row.header,
    cpu = row.cpu, attr = row.attr or "-xnack" })
  return t.write(t.path():match "[^/]*$" .. ".mir", (text:gsub("tracksRegLiveness: true\n", "")))
end

-- What each fault asks for: "vmcnt(1)", or a number of wait states.
local function remedies(faults)
  local list = {}
  for i, fault in ipairs(faults) do
    list[i] = fault.message:match "wait for (.*) first" or fault.message:match "put (%w+) " or fault.message
  end
  return table.concat(list, "; ")
end

-- {name, body, remedies, words of the first message}
local rows = {
  { "a load's result is read", load(0) .. use(0), "vmcnt(0)", "$vgpr0 is read while GLOBAL_LOAD_DWORD on line" },
  { "a result that is updated", load(0) .. "$vgpr0 = V_NOT_B32_e32 $vgpr0, implicit $exec", "vmcnt(0)", "is read" },
  { "a load's result is overwritten", load(0) .. overwrite(0), "vmcnt(0)", "is overwritten" },
  { "the weakest wait is named", load(0) .. load(1) .. load(2) .. use(0) .. use(2), "vmcnt(2); vmcnt(0)" },
  { "a wait that is just enough", load(0) .. load(1) .. vmcnt(1) .. use(0), "" },
  { "a wait that is too weak", load(0) .. load(1) .. vmcnt(1) .. use(1), "vmcnt(0)" },
  { "a store counts with loads before gfx10", load(0) .. store() .. use(0), "vmcnt(1)" },
  { "a store has its own counter on gfx10", load(0) .. store() .. use(0), "vmcnt(0)", cpu = "gfx1030" },
  { "gfx8 counts to 15", load(0) .. load(1):rep(20) .. use(0), "vmcnt(14)", cpu = "gfx803" },
  { "gfx11's layout", load(0) .. load(1) .. "S_WAITCNT 2039\n" .. use(0) .. use(1), "vmcnt(0)", cpu = "gfx1100" },
  { "loads land in order", load(0) .. load(0), "" },
  {
    "a load of half a register does not read the other half",
    load(0) .. "$vgpr0 = GLOBAL_LOAD_SHORT_D16_HI $vgpr10_vgpr11, 0, 0, $vgpr0, implicit $exec",
    "",
  },
  { "only a flat load's LDS half may land late", FLAT_LOAD .. "\n" .. load(0), "lgkmcnt(0)" },
  { "loads land in any order on gfx12", load(0) .. load(0), "loadcnt(0)", cpu = "gfx1200" },
  { "a sample may land after a later load", SAMPLE:format "gfx10" .. load(0), "vmcnt(0)", cpu = "gfx1030" },
  {
    "a sample has its own counter on gfx12",
    SAMPLE:format "gfx12" .. "S_WAIT_LOADCNT 0\n" .. use(0),
    "samplecnt(0)",
    cpu = "gfx1200",
  },
  {
    "a wait for two counters",
    load(0) .. lds_read(1) .. lds_read(2) .. "S_WAIT_LOADCNT_DSCNT 1\n" .. use(0) .. use(1) .. use(2),
    "dscnt(0)",
    cpu = "gfx1200",
  },
  { "LDS reads finish in order", lds_read(0) .. lds_read(1) .. lgkmcnt(1) .. use(0), "" },
  { "scalar loads finish in any order", SCALAR_LOAD .. lds_read(1) .. lgkmcnt(1) .. SCALAR_USE, "lgkmcnt(0)" },
  { "a scalar load says nothing of an LDS read", lds_read(0) .. SCALAR_LOAD .. lgkmcnt(1) .. use(0), "lgkmcnt(0)" },
  { "a flat load needs both counters at zero", FLAT_LOAD .. "\n" .. load(1) .. use(0), "vmcnt(0) lgkmcnt(0)" },
  { "a flat load of global memory", FLAT_LOAD .. " :: (load (s32), addrspace 1)\n" .. load(1) .. use(0), "vmcnt(1)" },
  { "an export reads its data late", EXPORT .. use(12) .. EXPORT .. overwrite(12), "expcnt(0)", "still be reading" },
  { "an export reads exec late", EXPORT .. "$exec = S_MOV_B64 0", "expcnt(0)" },
  {
    "the path with fewer loads decides",
    load(0) .. load(1) .. "S_CBRANCH_EXECZ %bb.2, implicit $exec\nbb.1:\n" .. load(2)
      .. "bb.2:\n" .. vmcnt(2) .. use(0),
    "vmcnt(1)",
  },
  {
    "a load from the last time round a loop",
    "bb.1:\n" .. use(0) .. load(0) .. "S_CBRANCH_EXECNZ %bb.1, implicit $exec\nbb.2:\nS_ENDPGM 0",
    "vmcnt(0)",
  },
  { "LDS that a load fills", fill() .. load(1) .. lds_read(0), "vmcnt(1)", "may still be filling it" },
  { "LDS that is filled asynchronously", ASYNC_FILL .. lds_read(0), "asynccnt(0)", cpu = "gfx1250" },
  {
    "another variable in LDS",
    fill " :: (store (s32) into @a, addrspace 3)" .. lds_read(0, " :: (load (s32) from @b, addrspace 3)"),
    "",
  },
  { "an address that may be replayed", load(0) .. overwrite(10), "xcnt(0)", cpu = "gfx1250" },
  { "a load that is done was translated after the store before it",
    WIDE_STORE .. load(4) .. "S_WAIT_LOADCNT 0\n" .. overwrite(0), "", cpu = "gfx1250" },
  { "a load that is done says nothing of the store after it",
    load(4) .. WIDE_STORE .. "S_WAIT_LOADCNT 0\n" .. overwrite(0), "xcnt(0)", cpu = "gfx1250" },
  { "a load that overwrites a store's data waits for its translation",
    WIDE_STORE .. load(1) .. overwrite(0), "", cpu = "gfx1250" },
  { "an address whose load is done", load(0) .. "S_WAIT_LOADCNT 0\n" .. overwrite(10), "", cpu = "gfx1250" },
  { "a barrier with no back-off", LDS_WRITE .. "S_BARRIER", "lgkmcnt(0)", "the barrier is reached" },
  { "a barrier with back-off", LDS_WRITE .. "S_BARRIER", "", cpu = "gfx90a" },
  { "a release", store() .. store " :: (store release (s32), addrspace 1)", "vscnt(0)", cpu = "gfx1030" },
  { "a release within a wave", store() .. store ' :: (store syncscope("wavefront") release (s32), addrspace 1)', "" },
  {
    "a release after a write-back",
    "BUFFER_WBL2 16, implicit $exec\n" .. store " :: (store release (s32), addrspace 1)",
    "vmcnt(0)",
    cpu = "gfx942",
  },
  { "an acquire", load(0, " :: (load acquire (s32), addrspace 1)") .. load(1), "vmcnt(0)", "overtake the acquire" },
  { "a GWS operation", "DS_GWS_SEMA_V 0, implicit $m0, implicit $exec\nS_ENDPGM 0", "lgkmcnt(0)" },
  { "a callee's arguments", use(0), "vmcnt(0) expcnt(0) lgkmcnt(0)", "of the caller's", header = CALLABLE },
  { "a return", "S_WAITCNT 0\n" .. store() .. RETURN, "vmcnt(0)", "the function returns", header = CALLABLE },
  { "a return on gfx10", "S_WAITCNT 0\n" .. store() .. RETURN, "", header = CALLABLE, cpu = "gfx1030" },
  { "a callee waits", load(0) .. "$sgpr30_sgpr31 = SI_CALL $sgpr4_sgpr5, 0, implicit $vgpr0\n" .. use(0), "" },
  { "an unknown opcode may be a wait", load(0) .. "S_WAIT_NEWCNT 0\n" .. use(0), "" },
  { "the end of a kernel", load(0) .. "S_ENDPGM 0", "" },
  {
    "wait states on the shorter of two paths",
    WIDE_STORE .. "S_CBRANCH_EXECZ %bb.2, implicit $exec\nbb.1:\nS_NOP 5\nbb.2:\n" .. overwrite(0),
    "1",
    "needs 2 wait states after GLOBAL_STORE_DWORDX4",
    cpu = "gfx942",
  },
  { "what emits no code is no wait state", WIDE_STORE .. "$vgpr30 = IMPLICIT_DEF\n" .. overwrite(0), "1" },
  { "RDNA has an interlock", WIDE_STORE .. overwrite(0), "", cpu = "gfx1030" },
  {
    "gfx10.1 reads an access's SGPRs late",
    SCALAR_BASE .. "S_NOP 7\n$sgpr4 = S_MOV_B32 0",
    "a",
    "put a wait for vm_vsrc(0) before it",
    cpu = "gfx1010",
  },
  { "a VALU instruction gives it time", SCALAR_BASE .. use(12) .. "$sgpr4 = S_MOV_B32 0", "", cpu = "gfx1010" },
  { "gfx10.3 does not", SCALAR_BASE .. "$sgpr4 = S_MOV_B32 0", "", cpu = "gfx1030" },
  { "a transcendental result on gfx11", RECIPROCAL .. use(12):rep(5) .. use(0), "a", "va_vdst(0)", cpu = "gfx1100" },
  { "the same after six more", RECIPROCAL .. use(12):rep(6) .. use(0), "", cpu = "gfx1100" },
  { "the same after a wait", RECIPROCAL .. "S_WAITCNT_DEPCTR 4095\n" .. use(0), "", cpu = "gfx1100" },
  { "a clause that overwrites its address", load(0) .. load(10), "a", "its own input $vgpr10", attr = "+xnack" },
  { "the same without XNACK", load(0) .. load(10), "" },

  { "the only wait was erased", load(0) .. use(0), "vmcnt(0)", bare = true },
  { "code that lacks all its waits is before the pass", load(0) .. use(0) .. load(1) .. use(1), "", bare = true },
  { "code with a copy is before the pass", load(0) .. "$vgpr1 = COPY $vgpr0", "" },
  { "code with a soft wait is before the pass", "S_WAITCNT_soft 0\n" .. load(0) .. use(0), "" },
  { "code with SI_RETURN is before both passes", WIDE_STORE .. overwrite(0) .. vmcnt(0) .. "SI_RETURN", "" },
}

for _, row in ipairs(rows) do
  t.case(row[1], function()
    local faults = t.ask(file_of(row), "verify").faults
    t.equal(remedies(faults), row[3])
    if row[4] then
      t.contains(faults[1].message, row[4])
    end
  end)
end

t.case("a clash far back in a vector clause is a doubt, for verify and for a verdict", function()
  local function clause(between, wait_state)
    local far = "$vgpr20 = GLOBAL_LOAD_DWORD $vgpr30_vgpr31, 0, 0, implicit $exec\n"
    for index = 1, between do
      far = far .. load(index)
    end
    return file_of { "", far .. wait_state .. load(30) .. vmcnt(0) .. "S_NOP 0\n" .. store(), attr = "+xnack" }
  end
  for between, status in pairs { [4] = 1, [5] = 3 } do
    local bare = clause(between, "")
    t.equal(t.mirdbg({ "--batch", bare, "-e", "verify" }).status, status)
    local done = t.mirdbg { "--batch", clause(between, "S_NOP 0\n"), "-e", "compare " .. bare }
    t.equal(done.status, status)
    t.contains(done.out, "its own input $vgpr30")
  end
end)

t.case("a fault is unsure where llc may have stopped before the pass", function()
  local function verified(body, header)
    local file = file_of { "", body, bare = true, header = header }
    local fault = t.ask(file, "verify").faults[1]
    return { t.batch(file, "verify").status, fault.sure ~= false, fault.message:find "has yet to run" ~= nil }
  end
  local by_llc, lacking = "tracksDebugUserValues: true", load(0) .. use(0)
  t.equal(verified(lacking, by_llc), { 3, false, true })
  t.equal(verified(lacking .. "$sgpr0_sgpr1 = S_MOV_B64 -100", by_llc), { 1, false, true })
  t.equal(verified(IDLE .. lacking, by_llc), { 1, true, false })
  t.equal(verified(lacking), { 1, true, false })
end)

t.case("the other functions of a file say whether one with no wait is past the pass", function()
  local function beside(other)
    local text = t.read(file_of { "", load(0) .. use(0), bare = true })
    local second = t.read(file_of { "", other, bare = true }):gsub("name: f", "name: g")
    return remedies(t.ask(t.write("two.mir", text .. second), "verify").faults)
  end
  t.equal(beside(load(0) .. vmcnt(0) .. use(0)), "vmcnt(0)")
  t.equal(beside(load(0) .. use(0)), "")
end)

t.case("a function that llc stopped before the pass is no worse than its earlier state", function()
  t.needs "llc-22"
  local ir = "define i32 @f(ptr addrspace(1) %p) {\n%v = load i32, ptr addrspace(1) %p\nret i32 %v\n}\n"
  local function stopped(pass)
    local argv = { "llc-22", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-stop-after=" .. pass, input = ir }
    return t.write(pass .. ".mir", t.spawn(argv).out)
  end
  local late = stopped "postrapseudos"
  t.equal(t.ask(late, "-mcpu=gfx900", "verify").faults, {})
  t.equal(t.ask(stopped "finalize-isel", "-mcpu=gfx900", "compare " .. late).verdict, "same")
end)

t.case("the input of a pass's test is before the pass", function()
  local text = t.read(file_of { "", load(0) .. use(0) }):gsub(" %%s", " -run-pass=machine-cp %%s")
  t.equal(t.ask(t.write("input.mir", text), "verify").faults, {})
end)

t.case("a compile's first state is before the pass, though it has no virtual register", function()
  t.needs "llc-22"
  local file = t.write("empty.ll", 'target triple = "amdgcn-amd-amdhsa"\ndefine void @f() {\nret void\n}\n')
  t.equal(t.ask(file, "-mcpu=gfx900", "goto 0", "verify").faults, {})
  t.contains(t.batch(file, "-mcpu=gfx900", "erase bb.0:0").out, "an operation of the caller's")
end)

t.case("an edit that takes a wait away is flagged at once, and stays a fault", function()
  local file = file_of { "", load(0) .. load(1) .. vmcnt(0) .. use(0) .. use(1), bare = true }
  t.contains(t.batch(file, "erase bb.0:2").out, "wait for vmcnt(1) first")
  t.equal(remedies(t.ask(file, "erase bb.0:2", "verify").faults), "vmcnt(1); vmcnt(0)")
  t.lacks(t.batch(file, "erase bb.0:3").out, "wait for")
end)

t.case("an edit that brings in a hazard is flagged at once", function()
  local file = file_of { "", WIDE_STORE .. use(12) .. overwrite(0) }
  t.contains(t.batch(file, "erase bb.0:4").out, "needs 1 wait state after")
end)

local FENCED = LDS_WRITE .. lgkmcnt(0) .. "S_BARRIER\nS_ENDPGM 0"

t.case("an edit that takes away a fence's wait is flagged, though the result alone is no fault", function()
  local file = file_of { "", FENCED, cpu = "gfx90a" }
  t.contains(t.batch(file, "erase bb.0:4").out, "no longer sure to be done before this S_BARRIER")
  t.equal(t.ask(file, "erase bb.0:4", "verify").faults, {})
end)

t.case("compare counts a fault that only the second version has", function()
  local function verdict(first, second, cpu)
    local other = file_of { "", second, bare = true, cpu = cpu }
    return t.ask(file_of { "", first, bare = true, cpu = cpu }, "compare " .. other).verdict
  end
  local loads, uses = load(0) .. load(1), use(0) .. use(1) .. "S_ENDPGM 0"
  t.equal(verdict(loads .. vmcnt(0) .. uses, loads .. uses), "differs")
  t.equal(verdict(loads .. vmcnt(0) .. uses, loads .. vmcnt(1) .. uses), "differs")
  assert(verdict(loads .. vmcnt(1) .. uses, loads .. vmcnt(1) .. uses) ~= "differs")
  assert(verdict(loads .. uses, loads .. vmcnt(0) .. uses) ~= "differs")
  t.equal(verdict(FENCED, LDS_WRITE .. "S_BARRIER\nS_ENDPGM 0", "gfx90a"), "differs")
end)

-- Loads, stores and uses of a few registers, in blocks that branch anywhere.
local function random_body()
  local BLOCKS = 5
  local makers = { load, load, lds_read, use, use, overwrite }
  local fixed = { store(), SCALAR_LOAD, SCALAR_USE, LDS_WRITE, FLAT_LOAD .. "\n" }
  local lines = {}
  for block = 0, BLOCKS - 1 do
    lines[#lines + 1] = ("bb.%d:\n"):format(block)
    for _ = 1, math.random(6) do
      local is_fixed = math.random(4) == 1
      lines[#lines + 1] = is_fixed and fixed[math.random(#fixed)] or makers[math.random(#makers)](math.random(0, 4))
    end
    lines[#lines + 1] = ("S_CBRANCH_EXECZ %%bb.%d, implicit $exec\n"):format(math.random(BLOCKS))
  end
  return table.concat(lines) .. ("bb.%d:\nS_ENDPGM 0"):format(BLOCKS)
end

local function functions_lacking_waits(cpu, text)
  local _, answers = t.ask(t.write("waited.mir", text), "-mcpu=" .. cpu, "all verify")
  local count = 0
  for _, answer in ipairs(answers) do
    count = count + (remedies(answer.faults or {}):find "cnt%(" and 1 or 0)
  end
  return count
end

t.case("llc's waits are enough for random code, and without them it has faults", function()
  t.needs "llc-22"
  local functions = {}
  for seed in t.seeds(40) do
    math.randomseed(seed)
    local spec = { random_body(), name = "f" .. seed, header = "machineFunctionInfo:\n  isEntryFunction: true" }
    functions[#functions + 1] = t.read(t.mir(spec)):gsub("^#[^\n]*\n", ""):gsub("tracksRegLiveness: true\n", "")
  end
  local input = t.write("random.mir", table.concat(functions))
  for _, cpu in ipairs { "gfx900", "gfx1030", "gfx1100", "gfx1200", "gfx1250" } do
    local llc = t.spawn { "llc-22", "-mtriple=amdgcn", "-mcpu=" .. cpu, "-run-pass=si-insert-waitcnts", "-o=-", input }
    -- These make it plain that the code is past the pass, however many waits it lacks.
    local text = llc.out:gsub("maxCallFrameSize: %d+", "maxCallFrameSize: 0"):gsub("S_ENDPGM", "S_CLAUSE 0\n    %0")
    t.equal({ cpu, functions_lacking_waits(cpu, text) }, { cpu, 0 })
    assert(functions_lacking_waits(cpu, (text:gsub("\n +S_WAIT[^\n]*", ""))) > #functions * 0.8)
  end
end)

local KERNEL = [[
  target triple = "amdgcn-amd-amdhsa"
  @tile = addrspace(3) global [64 x float] poison
  declare float @callee(float)
  define amdgpu_kernel void @f(ptr addrspace(1) %p, ptr %q, i32 %n) {
  entry:
    %id = call i32 @llvm.amdgcn.workitem.id.x()
    %slot = getelementptr float, ptr addrspace(3) @tile, i32 %id
    br label %loop
  loop:
    %i = phi i32 [ %id, %entry ], [ %next, %loop ]
    %at = getelementptr float, ptr addrspace(1) %p, i32 %i
    %x = load float, ptr addrspace(1) %at
    %y = load float, ptr %q
    store float %x, ptr addrspace(3) %slot
    fence syncscope("workgroup") release
    call void @llvm.amdgcn.s.barrier()
    %z = load float, ptr addrspace(3) @tile
    %ratio = fdiv float %y, %z
    %called = call float @callee(float %ratio)
    store atomic float %called, ptr addrspace(1) %at syncscope("agent") release, align 4
    %next = add i32 %i, 64
    %more = icmp slt i32 %next, %n
    br i1 %more, label %loop, label %done
  done:
    ret void
  }
]]

for _, cpu in ipairs { "gfx803", "gfx90a", "gfx1030", "gfx1100", "gfx1200", "gfx1250" } do
  t.case("no state of a compile for " .. cpu .. " has a fault", function()
    t.needs "llc-22"
    local commands = { "-mcpu=" .. cpu, "verify" }
    for _, pass in ipairs { "greedy", "prologepilog", "postrapseudos", "si-memory-legalizer", "si-insert-waitcnts" } do
      table.move({ "goto " .. pass, "verify" }, 1, 2, #commands + 1, commands)
    end
    local _, answers = t.ask(t.write("kernel.ll", KERNEL), table.unpack(commands))
    local verified = 0
    for _, answer in ipairs(answers) do
      verified = verified + (answer.faults and 1 or 0)
      t.equal(remedies(answer.faults or {}), "")
    end
    t.equal(verified, 6)
  end)
end

t.done()
