-- The symbolic proof. A case is a diff: "-" lines are in the first version only, and "+" lines in the
-- second only. It is proved, or `fails` lists what the account of the failure must say.
local t = require "harness"

local INPUTS = [[
liveins: $vgpr0, $vgpr1, $vgpr2_vgpr3, $sgpr4, $sgpr5, $sgpr6_sgpr7
]]
local SLOTS = "stack:\n  - { id: 0, type: spill-slot, size: 8, alignment: 4 }\n"
local SPELLINGS = {
  IF = [[
    $sgpr10_sgpr11 = V_CMP_GT_U32_e64 $vgpr0, $vgpr1, implicit $exec
    $sgpr10_sgpr11 = S_AND_SAVEEXEC_B64 $sgpr10_sgpr11, implicit-def $exec, implicit-def $scc, implicit $exec]],
  ENDIF = "$exec = S_OR_B64 $exec, $sgpr10_sgpr11, implicit-def $scc",
  ALL = "$sgpr12_sgpr13 = S_OR_SAVEEXEC_B64 -1, implicit-def $exec, implicit-def $scc, implicit $exec",
  ENDALL = "$exec = S_MOV_B64 $sgpr12_sgpr13",
  CALL = "$sgpr30_sgpr31 = SI_CALL $sgpr6_sgpr7, 0, csr_amdgpu",
}

local function side(spec, kept)
  local lines = {}
  for line in t.tidy(INPUTS .. spec[1]):gmatch "[^\n]+" do
    local mark, rest = line:match "^([-+]) (.*)"
    line = not mark and line or mark == kept and rest or nil
    lines[#lines + 1] = line and (SPELLINGS[line] or line:gsub(" %.%.%.", ", implicit $exec"))
  end
  local header = kept == "+" and spec.second_header or spec.header
  local path = t.mir { table.concat(lines, "\n"), cpu = spec.cpu, attr = spec.attr, header = header }
  return t.write(nil, (t.read(path):gsub("tracksRegLiveness: true", "tracksRegLiveness: false")))
end

local function judge(result, spec)
  t.equal(result.proved or false, not spec.fails)
  for _, part in ipairs(spec.fails or {}) do
    t.contains(assert(result.unproved, result.summary).cause, part)
  end
  if spec.verdict then
    t.equal(result.verdict, spec.verdict)
  end
end

local function case(name, spec)
  t.case(name, function()
    judge(t.ask(side(spec, "-"), "compare --waves=4 " .. side(spec, "+")), spec)
  end)
end

-- Registers and their parts

case("virtual registers may be assigned, and an operation commuted and shortened", {
  [[
  - %0:vgpr_32 = V_SUB_U32_e64 $vgpr0, $sgpr4, 0 ...
  - %1:vreg_64 = REG_SEQUENCE %0, %subreg.sub1, $vgpr1, %subreg.sub0
  - GLOBAL_STORE_DWORDX2 $vgpr2_vgpr3, %1, 0, 0 ...
  + $vgpr5 = V_SUBREV_U32_e32 $sgpr4, $vgpr0 ...
  + $vgpr4 = V_MOV_B32_e32 $vgpr1 ...
  + GLOBAL_STORE_DWORDX2 $vgpr2_vgpr3, $vgpr4_vgpr5, 0, 0 ...
    S_ENDPGM 0
  ]],
})

case("a subtraction does not commute", {
  fails = { "of V_SUB_U32_e32 at line" },
  verdict = "differs",
  [[
  - $vgpr5 = V_SUB_U32_e32 $vgpr1, $vgpr0 ...
  + $vgpr5 = V_SUB_U32_e32 $vgpr0, $vgpr1 ...
    S_ENDPGM 0, implicit $vgpr5
  ]],
})

case("the wrong operand is named, and not one further up or down", {
  fails = { "$vgpr5 of V_XOR_B32_e32", "V_ADD_U32_e32 at line 9 instead of the result of V_ADD_U32_e32 at line 8" },
  [[
    $vgpr4 = V_ADD_U32_e32 $sgpr4, $vgpr0 ...
    $vgpr5 = V_ADD_U32_e32 $sgpr5, $vgpr0 ...
  - $vgpr6 = V_XOR_B32_e32 7, $vgpr4 ...
  + $vgpr6 = V_XOR_B32_e32 7, $vgpr5 ...
    $vgpr6 = V_MUL_LO_U32_e64 $vgpr6, $vgpr5 ...
    S_ENDPGM 0, implicit $vgpr6
  ]],
})

case("a fault that no wave reaches is undecided, with its place", {
  fails = { "$vgpr1 of S_NOP", "what $vgpr1 held at entry instead of what $vgpr0 held at entry" },
  verdict = "undecided",
  [[
    $sgpr8 = S_MUL_I32 $sgpr4, $sgpr4
    S_CMP_LG_U32 $sgpr8, 2, implicit-def $scc
    S_CBRANCH_SCC1 %bb.2, implicit $scc
    bb.1:
  - S_NOP 0, implicit $vgpr0
  + S_NOP 0, implicit $vgpr1
    bb.2:
    S_ENDPGM 0, implicit $vgpr0
  ]],
})

for half, fails in pairs { hi16 = false, lo16 = { "$vgpr4_lo16" } } do
  case("16-bit halves are followed: " .. half, {
    cpu = "gfx1100",
    attr = "+real-true16",
    fails = fails,
    ([[
    + $vgpr4_lo16 = COPY $vgpr0_HALF
    + $vgpr4_hi16 = COPY $vgpr1_lo16
    - S_ENDPGM 0, implicit $vgpr0_hi16
    + S_ENDPGM 0, implicit $vgpr4_lo16
    ]]):gsub("HALF", half),
  })
end

case("where the first is undefined, the second may give anything", {
  [[
  - undef %0.sub0:vreg_64 = COPY $vgpr0
  - S_ENDPGM 0, implicit %0
  + S_ENDPGM 0, implicit $vgpr0_vgpr1
  ]],
})

case("but not the other way round", {
  fails = { "an undefined value" },
  [[
  + undef %0.sub0:vreg_64 = COPY $vgpr0
  + S_ENDPGM 0, implicit %0
  - S_ENDPGM 0, implicit $vgpr0_vgpr1
  ]],
})

case("a def that is clobbered early must not share a source's register", {
  cpu = "gfx1100",
  fails = { "an undefined value" },
  [[
  - early-clobber $vgpr4_vgpr5, $sgpr_null = V_MAD_U64_U32_gfx11_e64 $vgpr0, $vgpr1, 0, 0 ...
  - S_ENDPGM 0, implicit $vgpr4_vgpr5
  + early-clobber $vgpr0_vgpr1, $sgpr_null = V_MAD_U64_U32_gfx11_e64 $vgpr0, $vgpr1, 0, 0 ...
  + S_ENDPGM 0, implicit $vgpr0_vgpr1
  ]],
})

-- Exec

local SAVE = "+ SI_SPILL_V32_SAVE $vgpr1, %stack.0, $sgpr32, 0 ...\n"
local RELOAD = "+ $vgpr4 = SI_SPILL_V32_RESTORE %stack.0, $sgpr32, 0 ...\n- $vgpr4 = COPY $vgpr1\n"

case("a spill may be made under a wider exec than its reload", {
  header = SLOTS,
  SAVE .. "IF\n" .. RELOAD .. "S_NOP 0, implicit $vgpr4\nENDIF\nS_ENDPGM 0",
})

case("a spill under a narrower exec is no spill", {
  header = SLOTS,
  fails = { "$vgpr4 of S_ENDPGM", "in the lanes that SI_SPILL_V32_SAVE at line" },
  "IF\n" .. SAVE .. "ENDIF\n" .. RELOAD .. "S_ENDPGM 0, implicit $vgpr4",
})

case("a register may be borrowed under a narrow exec if it is given back under the same", {
  [[
    IF
  + $vgpr4 = COPY $vgpr1
  + $vgpr1 = V_MOV_B32_e32 3 ...
  + $vgpr1 = COPY $vgpr4
    ENDIF
    S_ENDPGM 0, implicit $vgpr1
  ]],
})

case("a whole-wave write destroys the lanes that wait", {
  fails = { "the constant 3" },
  [[
    IF
  + $vgpr4 = COPY $vgpr1
  + ALL
  + $vgpr1 = V_MOV_B32_e32 3 ...
  + ENDALL
  + $vgpr1 = COPY $vgpr4
    ENDIF
    S_ENDPGM 0, implicit $vgpr1
  ]],
})

case("a compare must not move to another exec", {
  fails = { "another exec" },
  [[
  - $vcc = V_CMP_EQ_U32_e64 0, $vgpr2 ...
    IF
  + $vcc = V_CMP_EQ_U32_e64 0, $vgpr2 ...
    ENDIF
    S_ENDPGM 0, implicit $vcc
  ]],
})

case("a select's mask counts even if it is flagged undef, as si-wqm leaves it", {
  fails = {},
  [[
  - $sgpr10_sgpr11 = S_MOV_B64 $exec
    $vgpr4 = V_CNDMASK_B32_e64 0, $vgpr0, 0, $vgpr1, undef $sgpr10_sgpr11 ...
    S_ENDPGM 0, implicit $vgpr4
  ]],
})

case("exec may be made in another way from the same condition", {
  [[
    $vcc = V_CMP_GT_U32_e64 $vgpr0, $vgpr1 ...
  - $sgpr10_sgpr11 = S_AND_SAVEEXEC_B64 $vcc, implicit-def $exec, implicit-def $scc ...
  + $sgpr10_sgpr11 = S_ANDN2_B64 $exec, $vcc, implicit-def $scc
  + $exec = S_MOV_B64 $vcc
    $vgpr1 = V_MOV_B32_e32 5 ...
    ENDIF
    S_ENDPGM 0, implicit $vgpr1
  ]],
})

case("but not from another", {
  fails = { "of V_CMP_GT_U32_e64" },
  [[
  - $vcc = V_CMP_GT_U32_e64 $vgpr0, $vgpr1 ...
  + $vcc = V_CMP_GT_U32_e64 $vgpr0, $vgpr2 ...
    $sgpr10_sgpr11 = S_AND_SAVEEXEC_B64 $vcc, implicit-def $exec, implicit-def $scc ...
    $vgpr1 = V_MOV_B32_e32 5 ...
    ENDIF
    S_ENDPGM 0, implicit $vgpr1
  ]],
})

case("a dual issue reads before it writes", {
  cpu = "gfx1100",
  [[
  - $vgpr1 = V_MUL_F32_e32 $vgpr0, $vgpr1, implicit $mode ...
  - $vgpr0 = V_MOV_B32_e32 $vgpr3 ...
  + $vgpr0, $vgpr1 = V_DUAL_MOV_B32_e32_X_MUL_F32_e32_gfx11 $vgpr3, $vgpr0, $vgpr1 ...
    S_ENDPGM 0, implicit $vgpr0, implicit $vgpr1
  ]],
})

for lane, fails in pairs { ["$m0"] = false, ["7"] = {} } do
  case("a lane that is chosen at run time may be written in a copy: " .. lane, {
    fails = fails,
    ([[
      $m0 = COPY $sgpr5
    - $vgpr1 = V_WRITELANE_B32 $sgpr4, $m0, $vgpr1
    - S_ENDPGM 0, implicit $vgpr1
    + $vgpr4 = COPY $vgpr1
    + $vgpr4 = V_WRITELANE_B32 $sgpr4, LANE, $vgpr4
    + S_ENDPGM 0, implicit $vgpr4
    ]]):gsub("LANE,", lane .. ","),
  })
end

for _, row in ipairs { { "def", "IF\n%s\n" }, { "join", "IF\n%s\nENDIF\n", {} } } do
  case("the lanes that a def skips count for a lane read only past a join: after the " .. row[1], {
    fails = row[3],
    "- %0:vgpr_32 = COPY $vgpr2\n"
      .. row[2]:format "%0:vgpr_32 = COPY $vgpr3"
      .. "$sgpr8 = V_READLANE_B32 %0, $sgpr4\nS_ENDPGM 0, implicit $sgpr8",
  })
end

for base, fails in pairs { ["$vgpr4"] = false, ["$vgpr5"] = {} } do
  case("an indexed move counts from the same place in its tuple: " .. base, {
    cpu = "gfx803",
    fails = fails,
    ([[
      $m0 = S_AND_B32 $sgpr4, 1, implicit-def $scc
    - %0:vreg_96 = REG_SEQUENCE $vgpr0, %subreg.sub0, $vgpr0, %subreg.sub1, $vgpr1, %subreg.sub2
    - %1:vgpr_32 = V_MOVRELS_B32_e32 %0.sub0, implicit $m0 ..., implicit %0
    - S_ENDPGM 0, implicit %1
    + $vgpr4_vgpr5_vgpr6 = REG_SEQUENCE $vgpr0, %subreg.sub0, $vgpr0, %subreg.sub1, $vgpr1, %subreg.sub2
    + $vgpr6 = V_MOVRELS_B32_e32 BASE, implicit $m0 ..., implicit $vgpr4_vgpr5_vgpr6
    + S_ENDPGM 0, implicit $vgpr6
    ]]):gsub("BASE", base),
  })
end

case("a carry may sink with its reader, as only the active lanes' bits matter", {
  [[
  - $vgpr4 = V_ADD_CO_U32_e32 $vgpr2, $vgpr0, implicit-def $vcc ...
  - $vgpr5 = V_ADDC_U32_e32 0, $vgpr3, implicit-def $vcc, implicit $vcc ...
    IF
  + $vgpr4 = V_ADD_CO_U32_e32 $vgpr2, $vgpr0, implicit-def $vcc ...
  + $vgpr5 = V_ADDC_U32_e32 0, $vgpr3, implicit-def $vcc, implicit $vcc ...
    S_NOP 0, implicit $vgpr4_vgpr5
    ENDIF
    S_ENDPGM 0
  ]],
})

local LOOP = [[
    $sgpr8 = S_MOV_B32 0
    $sgpr10_sgpr11 = S_MOV_B64 0
    $vgpr0 = V_AND_B32_e32 3, $vgpr0 ...
    bb.1:
    $sgpr8 = S_ADD_I32 $sgpr8, 1, implicit-def $scc
    INSIDE
    $vcc = V_CMP_GT_U32_e64 $sgpr8, $vgpr0 ...
    $sgpr10_sgpr11 = S_OR_B64 $vcc, $sgpr10_sgpr11, implicit-def $scc
    $exec = S_ANDN2_B64_term $exec, $sgpr10_sgpr11, implicit-def $scc
    S_CBRANCH_EXECNZ %bb.1 ...
    bb.2:
    ENDIF
    AFTER
    S_ENDPGM 0, implicit $vgpr4
]]

case("a vector keeps each lane's last trip through a divergent loop", {
  (LOOP:gsub("INSIDE", "- $vgpr4 = COPY $sgpr8\n+ $vgpr5 = COPY $sgpr8"):gsub("AFTER", "+ $vgpr4 = COPY $vgpr5")),
})

case("a scalar keeps only the wave's last trip", {
  fails = { "$vgpr4 of S_ENDPGM" },
  verdict = "differs",
  (LOOP:gsub("INSIDE", "- $vgpr4 = COPY $sgpr8"):gsub("AFTER", "+ $vgpr4 = COPY $sgpr8")),
})

for written, fails in pairs { [""] = false, ["%0.sub1:vreg_64 = COPY $sgpr8"] = {} } do
  case("a part may hold anything after a loop, unless that writes it: " .. written, {
    fails = fails,
    (LOOP:gsub("%u%u%u%u%u+", {
      INSIDE = "- undef %0.sub0:vreg_64 = COPY $sgpr8\n" .. (fails and "- " .. written .. "\n" or "")
        .. "+ $vgpr4 = COPY $sgpr8",
      AFTER = [[- $vgpr4_vgpr5 = V_LSHRREV_B64_e64 1, %0 ...
        + $vgpr5 = V_NOT_B32_e32 $vgpr1 ...
        + $vgpr4_vgpr5 = V_LSHRREV_B64_e64 1, $vgpr4_vgpr5 ...]],
    })),
  })
end

t.case("a PHI below the top of its block, and a tied operand that has come apart, are never proved", function()
  for _, body in ipairs {
    [[%0:vgpr_32 = COPY $vgpr0
      bb.1:
      - %1:vgpr_32 = PHI %0, %bb.0
      %2:vgpr_32 = V_NOT_B32_e32 $vgpr1 ...
      + %1:vgpr_32 = PHI %0, %bb.0
      S_ENDPGM 0, implicit %1, implicit %2]],
    [[$vgpr4 = COPY $vgpr1
      - $vgpr4 = V_FMAC_F32_e32 $vgpr0, $vgpr0, $vgpr4, implicit $mode ...
      + $vgpr5 = V_FMAC_F32_e32 $vgpr0, $vgpr0, $vgpr4, implicit $mode ...
      + $vgpr4 = COPY $vgpr5
      S_ENDPGM 0, implicit $vgpr4]],
  } do
    local result = t.ask(side({ body }, "-"), "compare --waves=4 " .. side({ body }, "+"))
    t.equal({ body, type(result.verdict), result.proved or false }, { body, "string", false })
  end
end)

for _, row in ipairs { { "$vgpr6", 0 }, { "$vgpr7", 0, {} }, { "$vgpr6", 1, {} } } do
  case(("only an unclamped sum's low dword ignores the high dwords: %s, clamp %d"):format(row[1], row[2]), {
    fails = row[3],
    ([[
    - $vgpr6_vgpr7, $vcc = V_MAD_U64_U32_e64 $vgpr0, $vgpr1, $vgpr2_vgpr3, CLAMP ...
    + $vgpr3 = COPY $vgpr0
    + $vgpr6_vgpr7, $vcc = V_MAD_U64_U32_e64 $vgpr0, $vgpr1, $vgpr2_vgpr3, CLAMP ...
      S_ENDPGM 0, implicit SHOWN
    ]]):gsub("%u%u%u%u%u+", { SHOWN = row[1], CLAMP = row[2] }),
  })
end

-- Calls and memory

for register, fails in pairs { ["$vgpr40"] = false, ["$vgpr39"] = { "what is left by SI_CALL" } } do
  case("a call keeps only what its mask lists: " .. register, {
    fails = fails,
    ([[
    - %0:vgpr_32 = COPY $vgpr0
    + KEPT = COPY $vgpr0
      CALL
    - S_ENDPGM 0, implicit %0
    + S_ENDPGM 0, implicit KEPT
    ]]):gsub("KEPT", register),
  })
end

case("an argument must be in its own register", {
  fails = {},
  [[
  - $sgpr30_sgpr31 = SI_CALL $sgpr6_sgpr7, 0, csr_amdgpu, implicit $vgpr0
  + $vgpr1 = COPY $vgpr0
  + $sgpr30_sgpr31 = SI_CALL $sgpr6_sgpr7, 0, csr_amdgpu, implicit $vgpr1
    S_ENDPGM 0
  ]],
})

for _, row in ipairs {
  { "other memory", "DS_WRITE_B32_gfx9 $vgpr0, $vgpr1, 0, 0 ..." },
  { "other bytes", "GLOBAL_STORE_DWORD $vgpr2_vgpr3, $vgpr1, 4, 0 ..." },
  { "the same bytes", "GLOBAL_STORE_DWORD $vgpr2_vgpr3, $vgpr1, 3, 0 ...", {} },
  { "another address", "GLOBAL_STORE_DWORD $vgpr0_vgpr1, $vgpr1, 4, 0 ...", {} },
  { "a barrier", "S_BARRIER", {} },
} do
  case("a load passes a store only if they cannot meet: " .. row[1], {
    fails = row[3],
    ([[
    - %s
      $vgpr4 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 0 ...
    + %s
      S_ENDPGM 0, implicit $vgpr4
    ]]):format(row[2], row[2]),
  })
end

case("a load must not be made in more lanes", {
  fails = {},
  [[
  + $vgpr4 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 0 ...
    IF
  - $vgpr4 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 0 ...
    S_NOP 0, implicit $vgpr4
    ENDIF
    S_ENDPGM 0
  ]],
})

case("the same code in another float mode is not the same", {
  fails = {},
  second_header = "machineFunctionInfo:\n  mode: { fp32-output-denormals: false }",
  "$vgpr0 = V_ADD_F32_e32 $vgpr0, $vgpr1, implicit $mode ...\nS_ENDPGM 0, implicit $vgpr0",
})

case("a function with no output proves nothing", {
  fails = {},
  verdict = "undecided",
  "- $vgpr0 = V_MOV_B32_e32 1 ...\n+ $vgpr0 = V_MOV_B32_e32 2 ...\nS_ENDPGM 0",
})

-- Pairs that are modelled on bug reports

for name, fails in pairs {
  ["lost-lanes"] = { "$sgpr5 of S_ENDPGM", "lane 7", "COPY at line", "what $sgpr4 held at entry" },
  ["overlapping-copy"] = { "$vgpr1_vgpr2 of S_ENDPGM", "what $vgpr0 held at entry instead of what $vgpr1 held" },
  ["lane-lost"] = { "$sgpr9 of S_ENDPGM", "an undefined value" },
  ["exec-copy-in-callee-saved"] = { "$sgpr34 of S_SETPC_B64_return", "what $exec_lo held at entry" },
} do
  t.case("the first wrong operand of " .. name, function()
    local stem = t.root .. "/tests/data/" .. name
    judge(t.ask(stem .. ".good.mir", "compare " .. stem .. ".bad.mir"), { fails = fails, verdict = "differs" })
  end)
end

-- LLVM's own passes

t.case("llc's allocation with few registers is proved", function()
  t.needs "llc-22"
  local paths = {}
  for i, stop in ipairs { "-stop-before=greedy", "-stop-after=virtregrewriter,2" } do
    paths[i] = t.path()
    local flags = { "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-stress-regalloc=4", stop }
    local result = t.spawn { "llc-22", t.root .. "/tests/data/proof-spills.ll", "-o", paths[i], table.unpack(flags) }
    t.equal(result.status, 0)
  end
  t.contains(t.read(paths[2]), "SI_SPILL_S32_TO_VGPR")
  t.contains(t.read(paths[2]), "_RESTORE %stack")
  judge(t.ask(paths[1], "-mcpu=gfx90a", "compare " .. paths[2]), {})
end)

t.done()
