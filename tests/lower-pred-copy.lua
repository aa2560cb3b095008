-- The pass lower-pred-copy.
local t = require "harness"

local FLAGGED = "registers:\n  - { id: 0, class: vgpr_32, flags: [ WWM_REG ] }\n"
local COPY = "%0:vgpr_32 = IMPLICIT_DEF\n%1:vgpr_32 = PRED_COPY %0\n"
local END = "S_ENDPGM 0, implicit %1"

local function info(text)
  return "machineFunctionInfo:\n  " .. text .. "\n"
end

local function lowered(spec, ...)
  local words = { ... }
  words[#words + 1] = "run lower-pred-copy"
  return t.body_after(t.mir(spec), table.unpack(words))
end

t.case("ordinary data gets a plain COPY", function()
  t.equal(lowered { COPY .. END }, "%0:vgpr_32 = IMPLICIT_DEF\n%1:vgpr_32 = COPY %0\n" .. END)
end)

t.case("wave64 with SCC dead", function()
  local body, path = lowered { COPY .. END, header = FLAGGED .. info "sgprForEXECCopy: '$sgpr40_sgpr41'" }
  t.contains(body, t.tidy [[
    $sgpr40_sgpr41 = S_OR_SAVEEXEC_B64 -1, implicit-def $exec, implicit-def dead $scc, implicit $exec
    %1:vgpr_32 = COPY %0
    $exec = S_MOV_B64 killed $sgpr40_sgpr41]])
  t.llc_accepts(path)
end)

t.case("wave32 with SCC live", function()
  local body, path = lowered {
    "S_CMP_EQ_U32 1, 2, implicit-def $scc\n" .. COPY .. END .. ", implicit $scc",
    cpu = "gfx1030",
    header = FLAGGED .. info "sgprForEXECCopy: '$sgpr105'",
  }
  t.contains(body, t.tidy [[
    $sgpr105 = S_MOV_B32 killed $exec_lo
    $exec_lo = S_MOV_B32 -1
    %1:vgpr_32 = COPY %0
    $exec_lo = S_MOV_B32 killed $sgpr105]])
  t.llc_accepts(path)
end)

t.case("each source of whole-wave data is named", function()
  local copy = "$vgpr2 = PRED_COPY $vgpr1\nS_ENDPGM 0, implicit $vgpr2"
  local spill = "$vgpr1 = SI_SPILL_S32_TO_VGPR $sgpr4, 0, undef $vgpr1\n"
  for reason, spec in pairs {
    ["%0 is flagged WWM_REG"] = { COPY .. END, header = FLAGGED },
    ["$vgpr2 is reserved for WWM"] = { "liveins: $vgpr1\n" .. copy, header = info "wwmReservedRegs: [ '$vgpr2' ]" },
    ["$vgpr1 has SGPRs spilled into its lanes"] = { "liveins: $sgpr4\n" .. spill .. copy },
    ["A WWM_COPY moves every lane"] = { "liveins: $vgpr1\n" .. copy:gsub("PRED", "WWM") },
  } do
    t.contains(t.batch(t.mir(spec), "step lower-pred-copy").out, reason .. ", so the COPY runs with all lanes on")
  end
end)

t.case("a live register is never taken to save exec", function()
  local body = "liveins: $sgpr1, $sgpr2_sgpr3\n" .. COPY .. END .. ", implicit $sgpr1, implicit $sgpr2_sgpr3"
  t.contains(lowered { body, header = FLAGGED }, "$sgpr4_sgpr5 = S_OR_SAVEEXEC_B64")
  t.contains(lowered { body, header = FLAGGED .. info "sgprForEXECCopy: '$sgpr2_sgpr3'" }, "$sgpr4_sgpr5 = S_OR")
end)

t.case("with no free register it refuses aloud", function()
  local odd = {}
  for number = 1, 101, 2 do
    odd[#odd + 1] = "$sgpr" .. number
  end
  local body = "liveins: " .. table.concat(odd, ", ") .. "\n" .. COPY .. END .. ", implicit "
  local spec = { body .. table.concat(odd, ", implicit "), header = FLAGGED }
  t.contains(t.batch(t.mir(spec), "run lower-pred-copy").out, "no sgprForEXECCopy, and no aligned SGPR pair is free")
  t.contains(lowered(spec), "PRED_COPY")
end)

t.case("the example keeps its lanes, and loses them with the switch off", function()
  local file = t.root .. "/examples/pred-copy.mir"
  local function verdict(...)
    return t.ask(file, "split %1 bb.1", ...).verdict
  end
  t.equal(verdict("run lower-pred-copy", "check"), "same")
  t.equal(verdict("--like=llvm22", "run lower-pred-copy", "check"), "same")
  t.equal(verdict("set lower.whole-wave off", "run lower-pred-copy", "check"), "differs")
end)

t.done()
