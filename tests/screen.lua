-- The screen's listing, its cursor, and the tasks that must take few keys.

local t = require "harness"
local terminal = require "terminal"

local function example(name)
  return t.root .. "/examples/" .. name
end

local folds = example "no-fold-to-physregs.mir"

-- So many values are made and then added up, so that all are live at once.
local function crowded(count)
  local lines = {}
  for i = 1, count do
    lines[#lines + 1] = ("%%%d:vgpr_32 = V_MOV_B32_e32 %d, implicit $exec"):format(i, 1000 + i)
  end
  for i = 1, count do
    lines[#lines + 1] = ("S_NOP 0, implicit %%%d"):format(i)
  end
  return t.mir { cpu = "gfx90a", table.concat(lines, "\n") .. "\nS_ENDPGM 0" }
end

t.case("a step changes the screen, and undo restores it", function()
  local screen = terminal.open { folds, cols = 80, rows = 24 }
  screen:type "j"
  screen:wait_cursor "S_MOV_B32 64"
  local before = screen:text()
  t.contains(before, "s step  u undo")
  t.contains(before, "gfx900 wave64")
  screen:type "s"
  local after = screen:wait_for("step 1", "Folded 64 into src1", "✓ same")
  t.contains(after, "- %2:vgpr_32 = V_MAD_U32_U24_e64 %0, %1,")
  t.contains(after, "~ %2:vgpr_32 = V_MAD_U32_U24_e64 %0, 64,")
  screen:wait_cursor "S_MOV_B32 64"
  screen:type "u"
  screen:press "Escape"
  screen:wait(function(text)
    return text == before
  end, "the first screen again")
  screen:press "C-r"
  screen:wait_for "%0, 64, %0"
  screen:type "r"
  screen:wait_for "V_XOR_B32_e32 1000"
  screen:quit()
end)

t.case("task: see what is live at the VGPR peak", function()
  local screen = terminal.open { crowded(3) }
  screen:type "p"
  screen:wait_for "3 VGPRs are live at the peak: %1 %2 %3"
  screen:wait_cursor "1003"
end)

t.case("task: learn why an immediate was not folded", function()
  local screen = terminal.open { folds, cols = 80, rows = 24 }
  screen:type "27Gw"
  screen:wait_match "fold%-copies: .*1000.*literal"
end)

t.case("task: find the pass that made a COPY", function()
  t.needs "llc-22"
  local screen = terminal.open { example "blur.ll", "-e", "goto llc:phi-node-elimination", cols = 120 }
  screen:type "G"
  local copy = screen:wait_match "%d+[^\n]*%+ %%%d+[^\n]*= COPY"
  screen:type(copy:match "(%d+)[^\n%d]*%d+ +%d+[^\n%d]*%+ %%%d+[^\n]*= COPY" .. "GB")
  screen:wait_for "created by llc:phi-node-elimination"
  screen:quit()
end)

t.case("task: see the lane that a bad copy lost", function()
  local lower = "run lower-pred-copy"
  local file = example "pred-copy.mir"
  local screen = terminal.open { file, "--set=lower.whole-wave=off", "-e", "split %1 bb.1", "-e", lower, rows = 40 }
  screen:wait_for("✗", "changes the result", "W see the lane that differs")
  screen:type "W"
  screen:wait_cursor "= COPY %1"
  screen:wait_match "lane [01], inactive:  %%%d+=undefined  %%1=0x%x+ %(spill of %$sgpr[45]%)"
  screen:type "l"
  screen:wait_for "%1 0:$sgpr4 1:$sgpr5"
  screen:quit()
end)

t.case("the cursor follows steps until it is moved, and returns to an erased instruction", function()
  local screen = terminal.open { folds }
  screen:type "ss"
  screen:wait_cursor "V_XOR_B32_e32 1000"
  screen:type "jX"
  screen:wait_cursor "- %5:vgpr_32 = V_OR_B32"
  screen:type "X"
  screen:wait_for "the cursor is not on an instruction"
  screen:type "U"
  screen:wait_for "· as read"
  screen:wait_cursor "  %5:vgpr_32 = V_OR_B32"
end)

t.case("a step out of sight says what it did, and c goes there", function()
  local body = "%0:sreg_32 = S_MOV_B32 7\n"
    .. ("S_NOP 0\n"):rep(60)
    .. "%1:sreg_32 = S_LSHL_B32 $sgpr0, %0, implicit-def $scc"
  local screen = terminal.open { t.mir { "liveins: $sgpr0\n" .. body .. "\nS_ENDPGM 0, implicit %1" } }
  screen:type "jjs"
  screen:wait_for("S_LSHL_B32 $sgpr0, 7", "c goes to the change")
  screen:type "c"
  screen:wait_cursor "~ %1:sreg_32 = S_LSHL_B32 $sgpr0, 7"
end)

t.case("on a narrow screen a step slides its line to the operand that changed", function()
  local screen = terminal.open { folds, cols = 50, rows = 24 }
  screen:type "s"
  screen:wait_match "%-…[^\n]*%%0, %%1,[^\n]*\n[^\n]*~…[^\n]*%%0, 64,"
end)

t.case("one key each for the definition, the next use and back", function()
  local screen = terminal.open { folds }
  screen:type "27Gl"
  screen:wait_cursor "V_OR_B32"
  screen:type "d"
  screen:wait_cursor "S_MOV_B32 1000"
  local _, highlights = screen:styled():gsub("\27%[[%d;]*7m[\27%[%d;m]*%%3", "")
  assert(highlights >= 3, "%3 is picked out at its definition and both uses")
  screen:type "*"
  screen:wait_cursor "V_XOR_B32"
  screen:type "bb"
  screen:wait_cursor "V_OR_B32"
  screen:type "G"
  screen:wait_cursor "SI_RETURN"
  screen:type "d"
  screen:wait_cursor "$vgpr0 = COPY %5"
end)

t.case("one key folds or splits at the cursor", function()
  local screen = terminal.open { folds }
  screen:type "25Gf"
  screen:wait_for "V_XOR_B32_e32 1000"
  t.lacks(screen:text(), "%0, 64")
  screen:type "27Gllx"
  screen:wait_match "%+ %%6:vgpr_32 = PRED_COPY %%4"
end)

t.case("search finds text, a register, and a value in any base", function()
  local screen = terminal.open { t.mir { [[
    %1:sreg_32 = S_MOV_B32 640
    %10:sreg_32 = S_MOV_B32 64
    %2:sreg_32 = S_MOV_B32 -1
    %3:sreg_32 = S_MOV_B32 1056964608
    $sgpr4_sgpr5 = S_MOV_B64 0
    S_NOP 0, implicit %10
    S_ENDPGM 0, implicit %1]] } }
  for _, search in ipairs {
    { "0x40", "S_MOV_B32 64" },
    { "0xffffffff", "S_MOV_B32 -1" },
    { "0.5", "1056964608" },
    { "0b1000000", "%10:sreg_32" },
    { "$sgpr5", "S_MOV_B64" },
    { "%1", "S_ENDPGM" },
    { "s_nop", "S_NOP" },
  } do
    screen:type("/" .. search[1] .. "\r")
    screen:wait_cursor(search[2])
  end
  screen:type "/V_ADD\r"
  screen:wait_for "found no V_ADD"
end)

t.case("noise is hidden until asked for, and blocks fold", function()
  local screen = terminal.open { cols = 140, t.mir { [[
    bb.0:
    %0:vgpr_32 = GLOBAL_LOAD_DWORD undef $vgpr0_vgpr1, 0, 0, implicit $exec :: (load (s32))
    DBG_VALUE %0, $noreg
    bb.1:
    S_ENDPGM 0]] } }
  for _, noise in ipairs { "implicit $exec", "(load (s32))", "DBG_VALUE" } do
    t.lacks(screen:text(), noise)
  end
  screen:type "."
  screen:wait_for("implicit $exec", "(load (s32))", "DBG_VALUE")
  screen:type "z"
  t.contains(screen:wait_gone "GLOBAL_LOAD", "S_ENDPGM")
  screen:type "/global\r"
  screen:wait_cursor "GLOBAL_LOAD"
  screen:type "Z"
  screen:wait_gone "S_ENDPGM"
end)

t.case("with 300 live registers, columns are counted, scrolled, pinned and filtered", function()
  local screen = terminal.open { crowded(300), cols = 120, rows = 30 }
  -- The names in the key to the narrow columns.
  local function names(text)
    local found = " "
    for name in text:gmatch " %a=%%(%d+)" do
      found = found .. name .. " "
    end
    return found
  end
  local function wait_names(wanted)
    return screen:wait(function(text)
      return names(text):find(wanted, 1, true)
    end, "the columns" .. wanted)
  end
  screen:type "p"
  screen:press "Escape"
  screen:wait_cursor "1300"
  local text = wait_names " 300 "
  t.contains(text, "peak 300 VGPR")
  assert(tonumber(text:match "%+(%d+) more") > 250)
  t.contains(text, "╋")
  t.lacks(names(text), " 150 ")
  screen:command "pin %150"
  t.contains(wait_names " 150 ", " a=%150")
  screen:type "10>"
  t.contains(names(wait_names " 75 76 "), " 300 ")
  screen:command "view bank sgpr"
  t.lacks(names(screen:wait_gone " more"), " 300 ")
  screen:quit()
end)

t.case("at 80x24 the code has two thirds of the width, and the key names the cursor's tuples", function()
  local function tuple(first, count)
    local names = {}
    for i = 1, count do
      names[i] = "vgpr" .. first + i - 1
    end
    return "renamable $" .. table.concat(names, "_")
  end
  local lines = {}
  for first = 0, 112, 16 do
    lines[#lines + 1] = tuple(first, 16) .. " = IMPLICIT_DEF"
  end
  lines[#lines + 1] = ("%s = V_MFMA_F32_32X32X8F16_vgprcd_e64 killed %s, killed %s, %s, 0, 0, 0")
    :format(tuple(128, 16), tuple(0, 2), tuple(16, 2), tuple(32, 16))
  lines[#lines + 1] = ("S_ENDPGM 0, implicit %s, implicit %s"):format(tuple(112, 16), tuple(128, 16))
  local screen = terminal.open { t.mir { cpu = "gfx942", table.concat(lines, "\n") }, cols = 80, rows = 24 }
  screen:type "Gk"
  local text = screen:wait_cursor "V_MFMA"
  local gutter = text:match "\n(▸[^\n]-)v%[128:143%] = V_MFMA_F32_32X32X8F16_vgprcd_e64 v%[0:1%]"
  assert(gutter and utf8.len(gutter) <= 80 // 3, text)
  for _, name in ipairs { "v128:143", "v0:15", "v16:31", "v32:47" } do
    assert(text:find(" %a=" .. name), text)
  end
end)

t.case("a tuple opens into its parts, and whole-wave data is marked", function()
  local screen = terminal.open { example "saddr-to-vaddr.mir", cols = 160 }
  screen:type "t"
  screen:wait_for "a=%0.0 b=%0.1 "
  screen:command("open " .. example "pred-copy.mir")
  screen:wait_for("pred_copy", "║")
end)

t.case("the diff goes side by side, with the changed operand underlined", function()
  local screen = terminal.open { folds, cols = 160 }
  screen:type "sD"
  screen:wait_match "%- [^\n]*%%0, %%1, %%0, 0 *│ ~ [^\n]*%%0, 64, %%0, 0"
  assert(screen:styled():find "\27%[1;4m[\27%[%d;m]*64", "64 is underlined")
  screen:type "D"
  t.contains(screen:wait_gone "%0, %1, %0", "%0, 64, %0")
end)

t.case("another compile stands beside this one, blind to numbering, until it is closed", function()
  local ours = t.mir { [[
    %0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
    %1:vgpr_32 = V_ADD_U32_e32 5, %0, implicit $exec
    S_ENDPGM 0, implicit %1]] }
  local theirs = t.mir { [[
    %70:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
    %71:vgpr_32 = V_ADD_U32_e32 6, %70, implicit $exec
    S_SLEEP 9
    S_ENDPGM 0, implicit %71]] }
  local screen = terminal.open { ours, cols = 160 }
  screen:command("against " .. theirs)
  local text = screen:wait_for("· against", "- %71:vgpr_32 = V_ADD_U32_e32 6, %70", "- S_SLEEP 9")
  t.lacks(text, "%70:vgpr_32 = V_MOV")
  screen:type "jj"
  screen:wait_cursor "S_ENDPGM"
  screen:type "kD"
  screen:wait_match "%%70:vgpr_32 = V_MOV_B32_e32 1 *│ +%%0:vgpr_32 = V_MOV"
  screen:wait_cursor "~ %1:vgpr_32 = V_ADD_U32_e32 5"
  screen:command "against --off"
  t.lacks(screen:wait_gone "S_SLEEP", "%70")
  screen:quit()
end)

t.done()
