-- The pass expand-copies.
local t = require "harness"

local LLVM = "--like=llvm22"

-- One copy, with its source live-in and `read` (by default its destination) needed afterwards.
local function file_for(spec)
  local to, from = spec[1]:match "(%$[%w_]+) = COPY [%a ]*(%$[%w_]+)"
  local body = "liveins: %s\n%s\nS_ENDPGM 0, implicit %s"
  body = body:format(spec.live or from, spec[1], spec.read or to)
  return t.mir { cpu = spec.cpu, attr = spec.attr, header = spec.header, body }
end

local function moves(spec, ...)
  local words = { ... }
  words[#words + 1] = "run expand-copies"
  local body, path = t.body_after(file_for(spec), table.unpack(words))
  return body:gsub("^liveins:[^\n]*\n", ""):gsub("\n?S_ENDPGM.*", ""):gsub(", implicit %$exec", ""), path
end

local function expands(name, spec, expected, ...)
  local options = { ... }
  t.case(name, function()
    t.equal_lines(moves(spec, table.unpack(options)), expected)
  end)
end

local function stays(name, spec, warning)
  t.case(name, function()
    t.contains(t.batch(file_for(spec), "run expand-copies").out, warning)
    t.contains(moves(spec), " = COPY ")
  end)
end

local QUAD = "$vgpr4_vgpr5_vgpr6_vgpr7 = COPY $vgpr0_vgpr1_vgpr2_vgpr3"

expands("a dword", { "$vgpr1 = COPY killed $sgpr0" }, "$vgpr1 = V_MOV_B32_e32 killed $sgpr0")

expands("an overlap upward starts at the top", { "$vgpr1_vgpr2 = COPY $vgpr0_vgpr1" }, [[
  $vgpr2 = V_MOV_B32_e32 $vgpr1
  $vgpr1 = V_MOV_B32_e32 $vgpr0]])

expands("an overlap downward starts at the bottom", { "$vgpr0_vgpr1 = COPY $vgpr1_vgpr2" }, [[
  $vgpr0 = V_MOV_B32_e32 $vgpr1
  $vgpr1 = V_MOV_B32_e32 $vgpr2]])

expands("gfx90a packs pairs", { "$vgpr2_vgpr3 = COPY killed $vgpr0_vgpr1", cpu = "gfx90a" },
  "$vgpr2_vgpr3 = V_PK_MOV_B32 8, $vgpr0_vgpr1, 12, killed $vgpr0_vgpr1, 0, 0, 0, 0, 0")

expands("gfx942 moves 64 bits", { QUAD, cpu = "gfx942" }, [[
  $vgpr6_vgpr7 = V_MOV_B64_e32 $vgpr2_vgpr3
  $vgpr4_vgpr5 = V_MOV_B64_e32 $vgpr0_vgpr1]])

expands("an odd tuple is not paired", { "$vgpr2_vgpr3 = COPY $vgpr5_vgpr6", cpu = "gfx942" }, [[
  $vgpr2 = V_MOV_B32_e32 $vgpr5
  $vgpr3 = V_MOV_B32_e32 $vgpr6]])

expands("SGPRs go in pairs with a leftover", { "$sgpr0_sgpr1_sgpr2 = COPY $sgpr4_sgpr5_sgpr6" }, [[
  $sgpr0_sgpr1 = S_MOV_B64 $sgpr4_sgpr5
  $sgpr2 = S_MOV_B32 $sgpr6]])

expands("an unread dword is skipped", { QUAD, cpu = "gfx942", read = "$vgpr4_vgpr5_vgpr6" }, [[
  $vgpr6 = V_MOV_B32_e32 $vgpr2
  $vgpr4_vgpr5 = V_MOV_B64_e32 $vgpr0_vgpr1]])

expands("a callee-saved dword is read by the caller", {
  "$vgpr39_vgpr40 = COPY $vgpr0_vgpr1\nSI_RETURN",
  read = "$sgpr0",
  header = "frameInfo:\n  isCalleeSavedInfoValid: true",
}, "$vgpr40 = V_MOV_B32_e32 $vgpr1\nSI_RETURN")

t.case("a dword that is overwritten in only some lanes is still moved", function()
  local file = file_for { [[$vgpr2_vgpr3 = COPY $vgpr0_vgpr1
    $sgpr0_sgpr1 = S_AND_SAVEEXEC_B64 1, implicit-def $exec, implicit-def $scc, implicit $exec
    $vgpr3 = V_MOV_B32_e32 0, implicit $exec
    $exec = S_MOV_B64 $sgpr0_sgpr1]] }
  t.equal(t.ask(file, "run expand-copies", "check").verdict, "same")
end)

local NARROW = "$sgpr0_sgpr1 = S_AND_SAVEEXEC_B64 1, implicit-def $exec, implicit-def $scc, implicit $exec"
local OVERWRITE = "$vgpr3 = V_MOV_B32_e32 0, implicit $exec"

t.case("so is one that a later block overwrites in only some lanes", function()
  local file = file_for { table.concat({
    "$vgpr2_vgpr3 = COPY $vgpr0_vgpr1",
    "bb.1:\nliveins: $vgpr2",
    "bb.2:\nliveins: $vgpr2", NARROW,
    "bb.3:\nliveins: $vgpr2, $sgpr0_sgpr1", OVERWRITE,
    "$exec = S_OR_B64 $exec, $sgpr0_sgpr1, implicit-def $scc",
  }, "\n") }
  t.equal(t.ask(file, "run expand-copies", "check").verdict, "same")
end)

t.case("a dword that is overwritten before exec changes is skipped", function()
  local body = moves { "$vgpr2_vgpr3 = COPY $vgpr0_vgpr1\n" .. OVERWRITE .. "\n" .. NARROW }
  assert(not body:find("$vgpr3 = V_MOV_B32_e32 $vgpr1", 1, true), body)
end)

t.case("gfx908 borrows no VGPR that is later overwritten in only some lanes", function()
  local file = file_for {
    table.concat({ "$agpr0_agpr1 = COPY $sgpr4_sgpr5", NARROW, OVERWRITE, "$exec = S_MOV_B64 $sgpr0_sgpr1" }, "\n"),
    cpu = "gfx908",
    live = "$sgpr4_sgpr5, $vgpr0_vgpr1_vgpr2_vgpr3",
    read = "$vgpr0_vgpr1_vgpr2_vgpr3",
  }
  t.equal(t.ask(file, "run expand-copies", "check").verdict, "same")
end)

t.case("a change of exec that cannot follow the copy does not keep a dead dword", function()
  local body = moves { NARROW .. [[

    $vgpr2_vgpr3 = COPY $vgpr0_vgpr1
  bb.1:
    liveins: $vgpr2
    ]] .. OVERWRITE }
  t.contains(body, "$vgpr2 = V_MOV_B32_e32 $vgpr0")
  assert(not body:find("$vgpr3 = V_MOV_B32_e32 $vgpr1", 1, true), body)
end)

t.case("an undefined dword is not read, and llc's verifier agrees", function()
  local body, path = moves {
    "S_NOP 0, implicit killed $vgpr1\n$vgpr2_vgpr3 = COPY $vgpr0_vgpr1",
    live = "$vgpr0, $vgpr1",
    read = "$vgpr2, implicit $vgpr3",
  }
  t.contains(body, "$vgpr3 = IMPLICIT_DEF\n$vgpr2 = V_MOV_B32_e32 $vgpr0")
  t.llc_accepts(path)
end)

expands("LLVM 22 copies dead parts", { "$vgpr0_vgpr1 = COPY killed $vgpr4_vgpr5", live = "$vgpr4", read = "$vgpr0" }, [[
  $vgpr0 = V_MOV_B32_e32 $vgpr4, implicit-def $vgpr0_vgpr1, implicit $vgpr4_vgpr5
  $vgpr1 = V_MOV_B32_e32 $vgpr5, implicit killed $vgpr4_vgpr5]], LLVM)

expands("an overlapping source is not killed", { "$vgpr0_vgpr1 = COPY killed $vgpr1_vgpr2" }, [[
  $vgpr0 = V_MOV_B32_e32 $vgpr1, implicit-def $vgpr0_vgpr1, implicit $vgpr1_vgpr2
  $vgpr1 = V_MOV_B32_e32 $vgpr2, implicit $vgpr1_vgpr2]], LLVM)

expands("a copy to itself goes", { "$sgpr0 = COPY $sgpr0" }, "")
expands("an undef source leaves a KILL", { "$sgpr0 = COPY undef $sgpr1" }, "$sgpr0 = KILL undef $sgpr1")
expands("to SCC", { "$scc = COPY $sgpr0" }, "S_CMP_LG_U32 $sgpr0, 0, implicit-def $scc")
expands("from SCC", { "$sgpr0_sgpr1 = COPY $scc" }, "$sgpr0_sgpr1 = S_CSELECT_B64 1, 0, implicit $scc")
expands("to VCC", { "$vcc = COPY $vgpr0" }, "V_CMP_NE_U32_e32 0, $vgpr0, implicit-def $vcc")

expands("a half by SDWA", { "$vgpr1_hi16 = COPY $vgpr0_lo16" },
  "$vgpr1 = V_MOV_B32_sdwa 0, $vgpr0, 0, 5, 2, 4, implicit undef $vgpr1(tied-def 0)")
expands("SDWA reads the half that it keeps", { "$vgpr1_hi16 = COPY $vgpr1_lo16", read = "$vgpr1" },
  "$vgpr1 = V_MOV_B32_sdwa 0, $vgpr1, 0, 5, 2, 4, implicit $vgpr1(tied-def 0)")
expands("a half with true16", { "$vgpr1_hi16 = COPY $vgpr0", cpu = "gfx1100" },
  "$vgpr1_hi16 = V_MOV_B16_t16_e32 $vgpr0_lo16")
expands("a half of a high VGPR", { "$vgpr128_lo16 = COPY $sgpr0_lo16", cpu = "gfx1100" },
  "$vgpr128_lo16 = V_MOV_B16_t16_e64 0, $sgpr0, 0")

expands("gfx90a moves AGPRs directly", { "$agpr1 = COPY $agpr0", cpu = "gfx90a" }, "$agpr1 = V_ACCVGPR_MOV_B32 $agpr0")

expands("gfx908 takes turns among temporaries", { "$agpr0_agpr1_agpr2 = COPY $sgpr4_sgpr5_sgpr6", cpu = "gfx908" }, [[
  $vgpr63 = V_MOV_B32_e32 $sgpr4
  $agpr0 = V_ACCVGPR_WRITE_B32_e64 killed $vgpr63
  $vgpr0 = V_MOV_B32_e32 $sgpr5
  $agpr1 = V_ACCVGPR_WRITE_B32_e64 killed $vgpr0
  $vgpr1 = V_MOV_B32_e32 $sgpr6
  $agpr2 = V_ACCVGPR_WRITE_B32_e64 killed $vgpr1]])

local WRITE = "$agpr0 = V_ACCVGPR_WRITE_B32_e64 killed $vgpr0, implicit $exec\n"

expands("gfx908 repeats a write", { WRITE .. "$agpr3 = COPY $agpr0", cpu = "gfx908", live = "$vgpr0" }, [[
  $agpr0 = V_ACCVGPR_WRITE_B32_e64 $vgpr0
  $agpr3 = V_ACCVGPR_WRITE_B32_e64 $vgpr0]])

t.case("a write is not repeated once exec or its input has changed", function()
  for _, change in ipairs { "$exec = S_MOV_B64 -1", "$vgpr0 = V_MOV_B32_e32 1, implicit $exec" } do
    local body = moves { WRITE .. change .. "\n$agpr3 = COPY $agpr0", cpu = "gfx908", live = "$vgpr0" }
    t.contains(body, "$vgpr63 = V_ACCVGPR_READ_B32_e64 $agpr0")
  end
end)

t.case("a live vgprForAGPRCopy is not overwritten", function()
  local body = moves { "$agpr0 = COPY $sgpr0", cpu = "gfx908", live = "$sgpr0, $vgpr63", read = "$vgpr63" }
  t.contains(body, "$vgpr0 = V_MOV_B32_e32 $sgpr0")
end)

t.case("a VGPR to SGPR copy is marked and reported", function()
  local spec = { "$sgpr0 = COPY $vgpr0" }
  t.contains(t.batch(file_for(spec), "run expand-copies").out, "illegal VGPR to SGPR copy")
  t.contains(moves(spec), "$sgpr0 = SI_ILLEGAL_COPY $vgpr0")
end)

stays("an aperture's high half", { "$vgpr0_vgpr1 = COPY $src_shared_base" }, "only by a 64-bit move")
stays("unequal sizes", { "$vgpr0_vgpr1 = COPY $vgpr2" }, "has 64 bits, but $vgpr2 has 32")
stays("a high half and an AGPR", { "$vgpr0_hi16 = COPY $agpr0_lo16", cpu = "gfx908" }, "is a high half")
stays("a live high half", { "$sgpr1_lo16 = COPY $sgpr0_lo16", live = "$sgpr0_sgpr1", read = "$sgpr1" },
  "would overwrite the live high half of $sgpr1")
stays("AGPRs that the GPU lacks", { "$agpr0 = COPY $sgpr0" }, "gfx900 has no AGPRs")

t.case("why names what stops it", function()
  local file = t.mir { "%0:vgpr_32 = COPY $vgpr0\n$vgpr1 = PRED_COPY $vgpr0\nS_ENDPGM 0" }
  t.contains(t.batch(file, "why bb.0:0").out, "%0 is not a physical register")
  t.contains(t.batch(file, "why bb.0:1").out, "must first become a COPY")
end)

t.case("the example's steps give their reasons", function()
  local file = t.root .. "/examples/dead-subregister-copies.mir"
  local result = t.batch(file, "step expand-copies", "step", "step", "check")
  t.contains(result.out, "Skipped $vgpr6, $vgpr7: dead after the copy")
  t.contains(result.out, "the highest dword goes first")
  t.contains(result.out, "takes 1 S_MOV_B64")
  t.equal(result.status, 0)
end)

t.done()
