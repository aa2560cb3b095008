-- The rule engine: matching, safety, `why`, and rules that never end.

local t = require "harness"

local PROLOGUE = [[
liveins: $vgpr0, $vgpr1, $sgpr4, $sgpr5
%0:vgpr_32 = COPY $vgpr0
%1:vgpr_32 = COPY $vgpr1
%2:sreg_32 = COPY $sgpr4
%3:sreg_32 = COPY $sgpr5
]]

local function mir(body, cpu)
  return t.mir { cpu = cpu, PROLOGUE .. body }
end

local function rule(fields)
  return "source " .. t.write("rule.lua", 'mirdbg.rule "r" {\n' .. fields .. "\n}")
end

-- The lines after the prologue, once the rule has run.
local function after(file, fields, pass)
  local body = t.body_after(file, rule(fields), "run " .. (pass or "rule:r"))
  return (body:gsub("^.-COPY $sgpr5\n", ""))
end

-- The rule must not fire, and `why` must give the reason.
local function refuses(file, fields, place, reason)
  t.equal(t.body_after(file, rule(fields), "run rule:r"), t.body_after(file))
  t.contains(t.batch(file, rule(fields), "why " .. place).out, reason)
end

local SHIFT = [[
  match = { "%k = S_MOV_B32 #n", "%d = V_MUL_LO_U32_e64 %x, %k" },   -- the last line is the one replaced
  where = function(m) return m.n > 0 and m.n & (m.n - 1) == 0, "not a power of two" end,
  replace = function(m) return "%d = V_LSHLREV_B32_e64 " .. math.floor(math.log(m.n, 2)) .. ", %x" end,
]]
local SHIFTED = "%5:vgpr_32 = V_LSHLREV_B32_e64 6, %0, implicit $exec\nS_ENDPGM 0, implicit %5"

local function multiply(constant, sources)
  return mir(([[
    %%4:sreg_32 = %s
    %%5:vgpr_32 = nsw V_MUL_LO_U32_e64 %s, implicit $exec
    S_ENDPGM 0, implicit %%5
  ]]):format(constant, sources))
end

t.case("a chain is replaced, and its unused head erased", function()
  t.equal_lines(after(multiply("S_MOV_B32 64", "%0, killed %4"), SHIFT), SHIFTED)
end)

t.case("a rule fires inside fold-copies, and gets the credit", function()
  local file = multiply("S_MOV_B32 64", "%0, %4")
  t.contains(t.body_after(file, rule(SHIFT), "run fold-copies"), SHIFTED)
  t.contains(t.batch(file, rule(SHIFT), "run fold-copies", "lua fn:history()").out, '"rule:r"')
end)

t.case("a constant matches after it has been folded", function()
  t.contains(after(multiply("S_MOV_B32 1", "%0, 64"), SHIFT), SHIFTED)
end)

t.case("sources are tried both ways, unless the rule says not to", function()
  local file = multiply("S_MOV_B32 64", "%4, %0")
  t.equal_lines(after(file, SHIFT), SHIFTED)
  refuses(file, SHIFT .. "commute = false", "%5", "is COPY, not S_MOV_B32")
end)

t.case("commuting may change the opcode", function()
  local file = mir "%4:vgpr_32 = V_SUBREV_U32_e64 0, %0, 0, implicit $exec\nS_ENDPGM 0, implicit %4"
  t.contains(after(file, [[match = "%d = V_SUB_U32_e64 %x, 0, 0", replace = "%d = COPY %x"]]), "%4:vgpr_32 = COPY %0")
  refuses(file, [[match = "%d = V_SUB_U32_e64 0, %x, 0", replace = "%d = COPY %x"]], "%4", "src0 is %0, not 0")
end)

t.case("why gives the reason of `where`, or the part that does not match", function()
  refuses(multiply("S_MOV_B32 65", "%0, %4"), SHIFT, "%5", "rule r: not a power of two")
  refuses(multiply("S_MOV_B32 %2", "%0, %4"), SHIFT, "%5", "`%k = S_MOV_B32 #n` does not match: src0 is %2, not an imm")
  local square = [[match = "%d = V_MUL_LO_U32_e64 %x, %x", replace = "%d = COPY %x"]]
  refuses(multiply("S_MOV_B32 1", "%0, %1"), square, "%5", "src1 is %1, but %x is %0")
  local flagged = [[match = "%d = nuw V_MUL_LO_U32_e64 %x, _", replace = "%d = COPY %x"]]
  refuses(multiply("S_MOV_B32 1", "%0, %1"), flagged, "%5", "lacks a flag")
end)

t.case("classes, subregisters, new registers and debug uses", function()
  local file = mir [[
    %4:vreg_64 = REG_SEQUENCE %0, %subreg.sub0, %1, %subreg.sub1
    %5:vgpr_32 = V_NOT_B32_e32 %4.sub1, implicit $exec
    DBG_VALUE %5, $noreg
    %6:vgpr_32 = V_BFREV_B32_e32 %5, implicit $exec
    S_ENDPGM 0, implicit %6
  ]]
  local fields = [[
    match = { "%t = V_NOT_B32_e32 %x.sub1:CLASS", "%d = V_BFREV_B32_e32 %t" },
    replace = { "%u = V_BFREV_B32_e32 %x.sub1", "%d = V_XOR_B32_e32 -1, %u" },
  ]]
  t.contains(
    after(file, (fields:gsub("CLASS", "vreg_64"))),
    t.tidy [[
      DBG_VALUE $noreg, $noreg
      %7:vgpr_32 = V_BFREV_B32_e32 %4.sub1, implicit $exec
      %6:vgpr_32 = V_XOR_B32_e32 -1, %7, implicit $exec
    ]]
  )
  refuses(file, fields:gsub("CLASS", "sreg_64"), "%6", "%x.sub1:sreg_64")
end)

t.case("an illegal result is refused on the GPU where it is illegal", function()
  local body = [[
    %4:vgpr_32 = V_ADD_U32_e64 %0, %2, 0, implicit $exec
    %5:vgpr_32 = V_ADD_U32_e64 %4, %3, 0, implicit $exec
    S_ENDPGM 0, implicit %5
  ]]
  local fields = [[
    match = { "%t = V_ADD_U32_e64 %a, %b, 0", "%d = V_ADD_U32_e64 %t, %c, 0" },
    replace = "%d = V_ADD3_U32_e64 %a, %b, %c",
  ]]
  refuses(mir(body), fields, "%5", "constant bus")
  t.contains(after(mir(body, "gfx1030"), fields), "V_ADD3_U32_e64 %0, %2, %3")
end)

t.case("a vector is not copied to a scalar", function()
  local file = mir "%4:sreg_32_xm0 = V_READFIRSTLANE_B32 %0, implicit $exec\nS_ENDPGM 0, implicit %4"
  refuses(file, [[match = "%d = V_READFIRSTLANE_B32 %x", replace = "%d = COPY %x"]], "%4", "cannot take a copy")
end)

t.case("a write to SCC is added only where SCC is dead", function()
  local fields = [[match = "%d = S_MUL_I32 %x, 2", replace = "%d = S_LSHL_B32 %x, 1"]]
  local body = "S_CMP_EQ_U32 %2, 0, implicit-def $scc\n%4:sreg_32 = S_MUL_I32 %3, 2\nS_ENDPGM 0, implicit %4"
  t.contains(after(mir(body), fields), "S_LSHL_B32 %3, 1, implicit-def dead $scc")
  local live = mir(body .. ", implicit $scc")
  refuses(live, fields, "%4", "it would add a write to $scc, which is live")
  t.contains(after(live, fields .. ", unsafe = true"), "S_LSHL_B32")
end)

t.case("a live SCC is neither dropped nor, unless vouched for, set by something else", function()
  local file = mir "%4:sreg_32 = S_OR_B32 %2, 0, implicit-def $scc\nS_ENDPGM 0, implicit %4, implicit $scc"
  local match = [[match = "%d = S_OR_B32 %x, 0", ]]
  refuses(file, match .. [[replace = "%d = COPY %x"]], "%4", "it would drop the write to $scc")
  refuses(file, match .. [[replace = "%d = S_ADD_I32 %x, 0"]], "%4", "may set it differently")
  local vouched = match .. [[replace = "%d = S_XOR_B32 %x, 0, implicit-def $scc"]]
  t.contains(after(file, vouched), "S_XOR_B32 %2, 0, implicit-def $scc")
end)

t.case("a live VCC is kept, in wave32 too", function()
  local fields = [[match = "%d = V_ADD_CO_U32_e32 0, %x", replace = "%d = COPY %x"]]
  local body = "%4:vgpr_32 = V_ADD_CO_U32_e32 0, %0, implicit-def $vcc, implicit $exec\nS_ENDPGM 0, implicit %4"
  t.contains(after(mir(body), fields), "COPY %0")
  refuses(mir(body .. ", implicit $vcc"), fields, "%4", "it would drop the write to $vcc")

  local wave32 = mir("$vcc_lo = COPY %2\n%4:vgpr_32 = COPY %0\nS_ENDPGM 0, implicit %4, implicit $vcc_lo", "gfx1030")
  local compare = [[match = "%d = COPY %x:vgpr_32", replace = { "V_CMP_EQ_U32_e32 0, %x", "%d = V_MOV_B32_e32 %x" }]]
  t.contains(t.batch(wave32, rule(compare), "why %4").out, "it would add a write to $vcc")
end)

local NOT_NOT = [[match = { "%t = V_NOT_B32_e32 %x", "%d = V_NOT_B32_e32 %t" }, replace = "%d = V_MOV_B32_e32 %x"]]

local function not_not(between)
  return t.mir {
    ([[
      liveins: $vgpr0, $sgpr4_sgpr5
      $vgpr1 = V_NOT_B32_e32 killed $vgpr0, implicit $exec
      %s
      $vgpr2 = V_NOT_B32_e32 $vgpr1, implicit $exec
      S_ENDPGM 0, implicit $vgpr2, implicit $vgpr1
    ]]):format(between),
  }
end

t.case("a read of a physical register moves down, and takes the kill with it", function()
  local body, path = t.body_after(not_not "S_NOP 0", rule(NOT_NOT), "run rule:r")
  t.contains(body, "$vgpr1 = V_NOT_B32_e32 $vgpr0, implicit $exec\nS_NOP 0\n$vgpr2 = V_MOV_B32_e32 $vgpr0")
  t.llc_accepts(path)
end)

t.case("a read does not move across a write to its register or to exec", function()
  refuses(not_not "$vgpr0_vgpr1 = IMPLICIT_DEF", NOT_NOT, "bb.0:2", "is IMPLICIT_DEF")
  refuses(not_not "$vgpr0 = IMPLICIT_DEF", NOT_NOT, "bb.0:2", "but $vgpr0 is written at line")
  refuses(not_not "$exec = S_MOV_B64 $sgpr4_sgpr5", NOT_NOT, "bb.0:2", "since exec is written at line")
  local in_place = t.mir {
    [[
      liveins: $vgpr0
      $vgpr0 = V_NOT_B32_e32 $vgpr0, implicit $exec
      $vgpr1 = V_NOT_B32_e32 $vgpr0, implicit $exec
      S_ENDPGM 0, implicit $vgpr1
    ]],
  }
  refuses(in_place, NOT_NOT, "bb.0:1", "by that very instruction")
end)

t.case("a change of exec is found on any path, and round a loop", function()
  local body = [[
    %4:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec
    bb.1:
    %5:vgpr_32 = V_NOT_B32_e32 %4, implicit $exec
    CHANGE
    S_CMP_EQ_U32 %2, 0, implicit-def $scc
    S_CBRANCH_SCC1 %bb.1, implicit $scc
    bb.2:
    S_ENDPGM 0, implicit %5
  ]]
  t.contains(after(mir((body:gsub("CHANGE", ""))), NOT_NOT), "V_MOV_B32_e32 %0")
  refuses(mir((body:gsub("CHANGE", "$exec = S_MOV_B64 -1"))), NOT_NOT, "%5", "since exec is written")
end)

t.case("a name that occurs twice must hold one value", function()
  local file = mir [[
    %4:sreg_32 = S_NOT_B32 %2, implicit-def dead $scc
    %2:sreg_32 = S_MOV_B32 7
    %5:sreg_32 = S_AND_B32 %4, %2, implicit-def dead $scc
    S_ENDPGM 0, implicit %5
  ]]
  local fields = [[match = { "%t = S_NOT_B32 %x", "%d = S_AND_B32 %t, %x" }, replace = "%d = S_MOV_B32 0"]]
  refuses(file, fields, "%5", "but %2 is written at line")
end)

t.case("a load does not move across a store", function()
  local file = mir [[
    %4:vgpr_32 = DS_READ_B32_gfx9 %0, 0, 0, implicit $exec
    DS_WRITE_B32_gfx9 %0, %1, 0, 0, implicit $exec
    %5:vgpr_32 = V_AND_B32_e32 255, %4, implicit $exec
    S_ENDPGM 0, implicit %5
  ]]
  local fields = [[
    match = { "%t = DS_READ_B32_gfx9 %p, #offset, 0", "%d = V_AND_B32_e32 255, %t" },
    replace = "%d = DS_READ_U8_gfx9 %p, #offset, 0",
  ]]
  refuses(file, fields, "%5", "it would move the load")
end)

t.case("a replacement reads nothing undefined, and keeps SSA form", function()
  local file = mir "%4:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec\nS_ENDPGM 0, implicit %4"
  local match = [[match = "%d = V_NOT_B32_e32 %x", ]]
  refuses(file, match .. [[replace = "%d = V_CNDMASK_B32_e32 0, %x"]], "%4", "$vcc, which is not live")
  refuses(file, match .. [[replace = "%d = V_BFREV_B32_e32 %d"]], "%4", "%4, which is not live")
  refuses(file, match .. [[replace = { "%d = COPY %x", "%d = V_BFREV_B32_e32 %d" }]], "%4", "SSA form")
  refuses(file, match .. [[replace = ""]], "%4", "it would drop the write to %4")
  refuses(file, match .. [[replace = "%d = V_NOT_B32_e32 %x"]], "%4", "it would change nothing")
end)

t.case("no register is made after allocation", function()
  local file = t.mir { header = "noVRegs: true", "$sgpr4 = S_MOV_B32 1\nS_ENDPGM 0, implicit $sgpr4" }
  local fields = [[match = "%d = S_MOV_B32 1", replace = { "%t = S_MOV_B32 -1", "%d = S_ABS_I32 %t" }]]
  refuses(file, fields, "bb.0:0", "registers have been allocated")
end)

t.case("rules that never end are stopped, named and taken back", function()
  local file = mir "%4:vgpr_32 = V_AND_B32_e64 %0, %0, implicit $exec\nS_ENDPGM 0, implicit %4"
  local rules = t.write(
    "cycle.lua",
    [[
      mirdbg.rule "there" { match = "%d = V_AND_B32_e64 %x, %x", replace = "%d = V_OR_B32_e64 %x, %x" }
      mirdbg.rule "idle" { match = "%d = V_XOR_B32_e64 %x, %x", replace = "%d = V_MOV_B32_e32 0" }
      mirdbg.rule "back" { match = "%d = V_OR_B32_e64 %x, %x", replace = "%d = V_AND_B32_e64 %x, %x" }
    ]]
  )
  for _, pass in ipairs { "rule:*", "fold-copies" } do
    local script = ("lua print(pcall(mirdbg.exec, 'run %s')); print(#fn:history())"):format(pass)
    local out = t.batch(file, "source " .. rules, script).out
    t.contains(out, "rule:there and rule:back never end")
    t.equal(out:match "(%d+)\n$", "0")
  end
  local growing = [[match = "%d = V_AND_B32_e64 %x, %y", replace = { "%t = COPY %x", "%d = V_AND_B32_e64 %t, %y" }]]
  t.contains(t.batch(file, rule(growing), "run fold-copies").err, "rule:r never ends")
end)

t.case("a rule that fails names itself, and may not edit or run commands", function()
  local file = multiply("S_MOV_B32 64", "%0, %4")
  for fields, message in pairs {
    [ [[where = function(m) return m.y.z end, replace = ""]] ] = "rule.lua:2: attempt to index",
    [ [[where = function(m) m[1]:erase() end, replace = ""]] ] = "a rule may not edit",
    [ [[where = function() mirdbg.exec "undo" end, replace = ""]] ] = "a rule may not run 'undo'",
    [ [[replace = "%d = COPY %y"]] ] = "%y",
    [ [[replace = "%d = V_MOV_B32_e32 #n"]] ] = "nothing is captured as #n",
    [ [[replace = function() return 5 end]] ] = "a replacement is MIR text",
  } do
    local result = t.batch(file, rule([[match = "%d = V_MUL_LO_U32_e64 %x, _", ]] .. fields), "run fold-copies")
    t.equal(result.status, 2)
    t.contains(result.err, "rule r failed on line")
    t.contains(result.err, message)
  end
end)

t.case("a bad rule is refused when it is defined", function()
  for fields, message in pairs {
    [ [[match = "%d = V_NOT_B32_e33 %x"]] ] = "1:6: error: unknown opcode 'V_NOT_B32_e33'; did you mean",
    [ [[match = "%d = V_ADD_U32_e64 %x, %y"]] ] = "do not fit 'vdst = V_ADD_U32_e64 src0, src1, clamp'",
    [ [[match = "%d = COPY %x %y"]] ] = "expected ',' or the end of the line",
    [ [[match = "%d = V_MOV_B32_e32 #d"]] ] = "already captured as %d",
    [ [[match = "%d = COPY %x.sub99"]] ] = "unknown subregister",
    [ [[match = "%d = S_MOV_B32 99999999999999999999"]] ] = "does not fit in 64 bits",
    [ [[match = { "%a = COPY %b", "%d = COPY %x" }]] ] = "no later line reads",
    [ [[match = {}]] ] = "the pattern is empty",
    [ [[match = "%d = COPY %x", wehre = print]] ] = "takes no 'wehre'; did you mean 'where'?",
    [ [[help = "x"]] ] = "needs 'match'",
  } do
    local result = t.mirdbg { "--batch", "-e", rule(fields .. ', replace = ""') }
    t.contains(result.err, "rule.lua:1:")
    t.contains(result.err, message)
  end
end)

t.case("mangled patterns and replacements end in a result or an error", function()
  local script = [[
    math.randomseed(1)
    local seeds = { "%k = S_MOV_B32|V_MOV_B32_e32 #n", "%d:vgpr_32 = nsw V_MUL_LO_U32_e64 ?x, %k, implicit $exec",
                    "%t = V_LSHLREV_B32_e64 #n, ?x\n%d = V_MOV_B32_e32 %t" }
    local scraps = { "%", "#", "?", "_", "...", "|", "=", ",", ".sub0", ":", "$vcc", "-", "0x", "\0", "\n", "%d",
                     "%k", " ", "implicit-def ", "COPY", "REG_SEQUENCE", "%subreg.", "\255", "" }
    local function mangle(text)
      local at = math.random(#text)
      return math.random(2) == 1 and text
        or text:sub(1, at) .. scraps[math.random(#scraps)] .. text:sub(at + math.random(4))
    end
    local fired = 0
    for _ = 1, 300 do
      local spec = { match = { mangle(seeds[1]), mangle(seeds[2]) }, replace = mangle(seeds[3]) }
      if pcall(mirdbg.rule, "r", spec) and pcall(mirdbg.exec, "run rule:r") and #mirdbg.fn():history() > 0 then
        fired = fired + 1
        mirdbg.exec "undo --all"
      end
    end
    print(fired > 30, fired < 100)
  ]]
  t.equal(t.batch(multiply("S_MOV_B32 64", "%0, %4"), "source " .. t.write("fuzz.lua", script)).out, "true\ttrue\n")
end)

t.done()
