-- The panes, the dialogues, the mouse and the keys of the screen.

local t = require "harness"
local terminal = require "terminal"

local folds = t.root .. "/examples/no-fold-to-physregs.mir"
local loop = t.root .. "/examples/saddr-to-vaddr.mir"

t.case("the history pane shows the tree, and moves through it", function()
  local screen = terminal.open { folds, cols = 120 }
  screen:type "ss"
  screen:wait_for("▾ fold-copies", "1 64 → %2", "▸  2 1000 → %4")
  screen:type "uX"
  screen:wait_for("├─ 2 fold-copies", "▾ erase")
  screen:type "\tl"
  screen:wait_for("▸  2 1000", "├─ 3 erase")
  screen:type "kk"
  screen:wait_for "▸ as read"
  screen:type "mG"
  screen:wait_for("* as read", "~ %2:vgpr_32", "~ %4:vgpr_32")
  screen:click "1 64 →"
  screen:wait_for "▸  1 64"
  screen:quit()
end)

t.case("the cursor keeps its instruction along LLVM's pipeline", function()
  t.needs "llc-22"
  local screen = terminal.open { t.root .. "/examples/blur.ll", cols = 140 }
  screen:type "/V_MIN_I32\r"
  screen:wait_cursor "V_MIN_I32_e32"
  screen:type "Tmachine-cse\r"
  screen:wait_for "llc:machine-cse"
  screen:wait_cursor "V_MIN_I32_e64"
  screen:type "]"
  screen:wait_gone "llc:machine-cse"
  screen:wait_cursor "V_MIN_I32_e64"
end)

t.case("the cfg pane draws edges and loops, and moves the cursor", function()
  local screen = terminal.open { t.mir { [[
    bb.0:
    S_CBRANCH_SCC1 %bb.3, implicit undef $scc
    bb.1:
    S_NOP 0
    bb.2:
    S_CBRANCH_SCC1 %bb.1, implicit undef $scc
    bb.3:
    S_ENDPGM 0]] } }
  screen:type "HO"
  screen:wait_for("bb.0↓───┐", "┌▸║bb.1↻↓ │", "└─║bb.2↓  │", "bb.3◂───┘")
  screen:type "\tl"
  screen:wait_cursor "bb.3:"
  screen:type "k"
  screen:wait_cursor "bb.2:"
  screen:quit()
end)

t.case("the inspector describes a register, an immediate and a block, and says why", function()
  local screen = terminal.open { folds, cols = 120, rows = 40 }
  screen:type "il"
  screen:wait_for("use   $vgpr0", "def   none in sight")
  screen:type "27Gl"
  screen:wait_for("src0  %3", "sreg_32, 32 bits", "def   25  %3:sreg_32 = S_MOV_B32 1000", "uses  26 27", "src1=%4")
  screen:wait_for "fold-copies: "
  screen:command "edit 25 %3:sreg_32 = S_MOV_B32 1078530011"
  screen:type "25Gl"
  screen:wait_for("hex   0x40490fdb", "f32   3.14159274")
  screen:command("open " .. loop)
  screen:wait_for "(y or n)"
  screen:type "y}"
  screen:wait_for("from  bb.0 bb.1", "loop  bb.1, depth 1")
  screen:quit()
end)

t.case("the lanes pane shows exec and a register, and steps the wave", function()
  local screen = terminal.open { cols = 80, rows = 30, t.mir { [[
    liveins: $vgpr0
    %0:vgpr_32 = V_ADD_U32_e32 16, $vgpr0, implicit $exec
    S_NOP 0, implicit %0
    S_ENDPGM 0]] } }
  screen:command "wave start --exec=0x0f $vgpr0=0..63"
  screen:wait_for("exec 11110000 00000000", "lane 0, active:  %0=undefined")
  screen:type "\tjll"
  screen:wait_cursor "S_NOP"
  screen:press "Escape"
  screen:type "k"
  screen:wait_match "0: 10  11  12  13   %?%*"
  screen:type "%"
  screen:wait_for "lane 2, active:  %0=18 (line"
  screen:quit()
end)

t.case("the picker narrows to a function or a pass", function()
  local file = t.write("two.mir", t.read(loop) .. t.read(folds))
  local screen = terminal.open { file }
  screen:type "F"
  screen:wait_for("2 of 2", "scale_and_return")
  screen:type "scale"
  screen:wait_for "1 of 2"
  screen:type "\rRfold\r"
  screen:wait_for("scale_and_return ·", "fold-copies: 2 steps")
  screen:quit()
end)

t.case("the mouse moves the cursor and scrolls", function()
  local screen = terminal.open { t.mir { "S_NOP 1\nS_NOP 2, implicit undef $vgpr7\n" .. ("S_NOP 0\n"):rep(80) } }
  screen:click "$vgpr7"
  screen:wait_cursor "S_NOP 2"
  screen:type "i"
  screen:wait_for "reads $vgpr7"
  screen:click("S_NOP 0", 65)
  screen:wait_gone "S_NOP 1"
end)

t.case("? lists the keys, and init.lua rebinds them", function()
  t.spawn { "mkdir", t.path "mirdbg" }
  local init = t.write("mirdbg/init.lua", [[
    mirdbg.bind("F2", "uses %(reg)")
    mirdbg.bind("s", "")
    mirdbg.bind("y", "step")]])
  t.finally(function()
    os.remove(init)
  end)
  local screen = terminal.open { folds }
  t.contains(screen:text(), "y step")
  screen:type "?"
  t.lacks(screen:wait_for("Your own", "uses %(reg)", "choose a pass and step it"), "the pass's next rewrite")
  screen:type "qsj"
  screen:press "F2"
  t.contains(screen:wait_match "28 +%$m0 = COPY %%1\n", "as read ·")
  screen:type "y"
  screen:wait_for "step 1"
end)

t.case("the manual has each key and each command of the screen", function()
  local manual = t.read(t.root .. "/man/mirdbg-screen.7"):gsub("\\%-", "-")
  local screen = terminal.open { folds, cols = 80, rows = 200 }
  screen:type "?"
  local count = 0
  for row in screen:wait_for("In the columns"):match("(.*)In the columns"):gmatch "\n   (%S[^\n]*)" do
    local keys, command = row:sub(1, 19):match "^.*%S", row:sub(20, 43):match "^.*%S"
    t.contains(manual, ("\n\\&%s\t%s\t%s\n"):format(keys, command, row:sub(44)))
    count = count + 1
  end
  t.equal(count, select(2, manual:match("%.SH KEYS.*"):gsub("\n\\&", "")))
  screen:type "q"
  screen:command "help"
  for name in screen:wait_for("redraw"):match("\n editor.-\n screen(.-redraw )"):gmatch "\n   (%l+)" do
    assert(manual:match "%.SH COMMANDS.*":find("%f[%w]" .. name .. "%f[%W]"), name .. " is not in the manual")
  end
end)

t.case("long output is paged", function()
  local screen = terminal.open { t.root .. "/examples/blur.mir", cols = 120, rows = 24 }
  screen:command "list"
  screen:wait_for "lines 1 to 22 of"
  screen:type " "
  screen:wait_for "lines 23 to 44 of"
  screen:type "/S_ENDPGM\r"
  screen:wait_for "S_ENDPGM 0"
  screen:type "qM"
  screen:wait_for "messages ·"
  screen:type "q"
  screen:quit()
end)

t.case("$EDITOR makes one step, and text that cannot be read is kept", function()
  local screen = terminal.open { folds, env = { EDITOR = "sed -i -e 's/B32 1000/B32 77/' -e /m0.=/d" } }
  screen:type "E"
  screen:wait_for("~ %3:sreg_32 = S_MOV_B32 77", "- $m0 = COPY %1", "rewrite step 1")
  screen:type "u"
  t.contains(screen:wait_for "· as read", "S_MOV_B32 1000")
  screen:quit()

  local toggle = "sed -i -e 's/B32 ,,/B32 5/;t' -e 's/B32 1000/B32 ,,/'"
  screen = terminal.open { folds, env = { EDITOR = toggle, TMPDIR = t.path "" } }
  screen:type "E"
  local draft = screen:wait_for("error:", "Your text is kept"):match "kept in (%S+%.mir)"
  t.contains(t.read(draft), "B32 ,,")
  screen:type "E"
  screen:wait_for "~ %3:sreg_32 = S_MOV_B32 5"
  assert(not t.exists(draft))
  screen:quit()
end)

t.case("what was done with keys and an editor replays from a script", function()
  local screen = terminal.open { folds, env = { EDITOR = "sed -i 's/B32 1000/B32 77/'" } }
  local script, saved = t.path(), t.path()
  screen:type "ss[E27Gllx"
  screen:command("history --script=" .. script)
  screen:command("write " .. saved)
  screen:quit()
  t.contains(t.read(saved), "PRED_COPY")
  t.contains(t.read(saved), "S_MOV_B32 77")
  t.equal(t.body_after(folds, "source " .. script), t.body(t.read(saved)))
end)

t.case("a file that changes on disk is noticed and read again", function()
  local file = t.write("changing.mir", t.read(folds))
  local screen = terminal.open { file }
  screen:type "25G"
  screen:wait_cursor "1000"
  t.write("changing.mir", (t.read(folds):gsub("B32 1000", "B32 12345")))
  screen:wait_for "changed on disk; F5 reads it"
  screen:press "F5"
  screen:wait_cursor "S_MOV_B32 12345"
  screen:quit()
end)

local spilling = t.mir {
  header = [[
stack:
  - { id: 0, type: spill-slot, size: 4, alignment: 4 }
machineFunctionInfo:
  scratchRSrcReg: '$sgpr0_sgpr1_sgpr2_sgpr3'
  stackPtrOffsetReg: '$sgpr32']],
  [[
  $vgpr0 = V_MOV_B32_e32 77, implicit $exec
  SI_SPILL_V32_SAVE killed $vgpr0, %stack.0, $sgpr32, 0, implicit $exec :: (store (s32) into %stack.0, addrspace 5)
  S_WAITCNT 3952
  $vgpr1 = SI_SPILL_V32_RESTORE %stack.0, $sgpr32, 0, implicit $exec :: (load (s32) from %stack.0, addrspace 5)
  S_ENDPGM 0, implicit $vgpr1]],
}

t.case("the spills pane walks a slot's accesses, and a key goes from a reload to its save", function()
  local screen = terminal.open { spilling, cols = 80, rows = 24 }
  screen:wait_for "1V spilled"
  screen:type "Y"
  screen:wait_match "%%stack.0 +1 +1 +1 +0 "
  screen:type "j"
  screen:wait_cursor "SI_SPILL_V32_SAVE"
  screen:type "l"
  screen:wait_cursor "SI_SPILL_V32_RESTORE"
  screen:type "y"
  screen:wait_cursor "SI_SPILL_V32_SAVE"
  screen:quit()
end)

t.case("the peak pane groups what is live, leads to each value, and follows an edit", function()
  local screen = terminal.open { cols = 80, rows = 24, t.mir { [[
    %0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
    %1:vreg_128 = GLOBAL_LOAD_DWORDX4 undef $vgpr0_vgpr1, 0, 0, implicit $exec
    S_ENDPGM 0, implicit %0, implicit %1]] } }
  screen:type "K"
  screen:wait_match "5 VGPRs used in[^\n]*by line[^\n]*\n[^\n]* 4  GLOBAL_LOAD_DWORDX4"
  screen:type "j"
  screen:wait_cursor "GLOBAL_LOAD_DWORDX4"
  screen:type "l"
  screen:wait_for "by variable"
  screen:command "edit bb.0:2 S_ENDPGM 0, implicit %0"
  screen:wait_for "1 VGPR used in"
  screen:quit()
end)

t.case("the inspector spells out a wait, and does not take it for a float", function()
  local screen = terminal.open { spilling, "-e", "cursor bb.0:2" }
  screen:type "i"
  t.lacks(screen:wait_match "says +vmcnt%(0%)", "e-42")
end)

t.done()
