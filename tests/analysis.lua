-- live, pressure, peak, defs, uses and cfg. liveness-model.lua covers edits.
local t = require "harness"

local function live(file, words)
  local names = {}
  for i, entry in ipairs(t.ask(file, "live " .. words).live) do
    names[i] = entry.live
  end
  return table.concat(names, " ")
end

local function lines_of(instrs)
  local lines = {}
  for i, instr in ipairs(instrs) do
    lines[i] = instr.line
  end
  return lines
end

local LOOP = [[
  bb.0:
    liveins: $vgpr0
    %0:vgpr_32 = COPY $vgpr0
    %1:sreg_32 = S_MOV_B32 4
  bb.1:
    %2:vgpr_32 = PHI %0, %bb.0, %3, %bb.1
    %3:vgpr_32 = V_ADD_U32_e32 %1, %2, implicit $exec
    S_CBRANCH_EXECNZ %bb.1, implicit $exec
  bb.2:
    S_ENDPGM 0, implicit %3
]]

t.case("a PHI reads each input at the end of its own block", function()
  local file = t.mir { LOOP }
  t.equal(live(file, "bb.0:1"), "%0 %1")
  t.equal(live(file, "--before bb.1:0"), "%1")
  t.equal(live(file, "bb.1:2"), "%1 %3")
  t.equal(live(file, "--before --physical bb.0:0"), "$vgpr0")
end)

t.case("a part is live only where it is needed and defined", function()
  local file = t.mir { [[
    undef %0.sub0:vreg_128 = IMPLICIT_DEF
    %0.sub2_sub3:vreg_128 = IMPLICIT_DEF
    S_NOP 0, implicit %0
    undef %0.sub1:vreg_128 = IMPLICIT_DEF
    S_NOP 0, implicit %0
  ]] }
  t.equal(live(file, "bb.0:1"), "%0.sub0+sub2_sub3")
  t.equal(live(file, "bb.0:2"), "")
  t.equal(t.ask(file, "pressure").after, { { 0, 1, 0 }, { 0, 3, 0 }, { 0, 0, 0 }, { 0, 1, 0 }, { 0, 0, 0 } })
end)

t.case("halves of a dword live apart", function()
  local body = "liveins: $vgpr0\n$vgpr0_lo16 = IMPLICIT_DEF\nS_NOP 0, implicit $vgpr0"
  local file = t.mir { body, cpu = "gfx1100" }
  t.equal(live(file, "--before bb.0:0"), "$vgpr0_hi16")
  t.equal(live(file, "bb.0:0"), "$vgpr0")
end)

t.case("banks: av counts as VGPR, vcc as SGPR, and scc not at all", function()
  local file = t.mir { cpu = "gfx90a", [[
    S_NOP 0, implicit-def %0:av_64, implicit-def %1:agpr_32, implicit-def $vcc, implicit-def $scc
    DBG_VALUE %0, $noreg
    S_NOP 0, implicit %0, implicit %1, implicit $vcc, implicit $scc, implicit $exec
  ]] }
  t.equal(t.ask(file, "pressure").after, { { 2, 2, 1 }, { 0, 0, 0 } })
  t.equal(t.ask(file, "pressure --virtual").after[1], { 0, 2, 1 })
  t.equal(live(file, "--physical bb.0:0"), "$scc $vcc_lo $vcc_hi")
end)

t.case("in wave32 an implicit vcc leaves vcc_hi alone", function()
  local file = t.mir { cpu = "gfx1030", [[
    $vcc_hi = S_MOV_B32 0
    V_CMP_EQ_U32_e32 0, undef $vgpr0, implicit-def $vcc, implicit $exec
    S_NOP 0, implicit $vcc_hi
  ]] }
  t.equal(live(file, "bb.0:0"), "$vcc_hi")
end)

t.case("dead results and early clobbers take room while the instruction runs", function()
  local file = t.mir { [[
    %0:sreg_64 = IMPLICIT_DEF
    early-clobber %1:sreg_64_xexec = S_LOAD_DWORDX2_IMM_ec %0, 0, 0
    %2:sgpr_128 = S_LOAD_DWORDX4_IMM %1, 0, 0
    S_NOP 0, implicit %2.sub0
  ]] }
  t.equal(t.ask(file, "live bb.0:1").during, { 4, 0, 0 })
  t.equal(t.ask(file, "live bb.0:2").during, { 4, 0, 0 })
  t.equal(t.ask(file, "live bb.0:2").after, { 1, 0, 0 })
  local peak = t.ask(file, "peak")
  t.equal({ peak.peak, peak.during.peak, peak.during.sgpr.line }, { { 2, 0, 0 }, { 4, 0, 0 }, 8 })
  t.contains(t.batch(file, "peak").out, "While line 8 runs, dead results or early clobbers take SGPR pressure to 4.")
end)

t.case("a bundle's members speak for its header", function()
  local file = t.mir { [[
    liveins: $vgpr0
    BUNDLE implicit-def $vgpr0, implicit-def $vgpr1, implicit $vgpr0 {
      $vgpr1 = V_MOV_B32_e32 $vgpr0, implicit $exec
      $vgpr0 = V_MOV_B32_e32 1, implicit $exec
    }
    S_ENDPGM 0, implicit $vgpr0, implicit $vgpr1
  ]] }
  t.equal(live(file, "bb.0:0"), "$vgpr0")
  t.equal(live(file, "bb.0:1"), "$vgpr1")
end)

t.case("callee-saved registers are needed at a return once the frame is lowered", function()
  local body = "$vgpr40 = IMPLICIT_DEF\n$vgpr39 = IMPLICIT_DEF\nSI_RETURN"
  t.equal(live(t.mir { body }, "bb.0:1"), "")
  t.equal(live(t.mir { body, header = "frameInfo:\n  isCalleeSavedInfoValid: true" }, "bb.0:1"), "$vgpr40")
end)

t.case("a reserved register always counts as defined", function()
  local body = "S_NOP 0\nS_NOP 0, implicit $sgpr32, implicit $sgpr31"
  t.equal(live(t.mir { body, header = "machineFunctionInfo:\n  stackPtrOffsetReg: '$sgpr32'" }, "bb.0:0"), "$sgpr32")
end)

t.case("peak names the definitions, gives the occupancy and moves the cursor", function()
  local file = t.mir { [[
    %0:vreg_1024 = IMPLICIT_DEF
    %1:vreg_64 = IMPLICIT_DEF
    S_NOP 0, implicit %0, implicit %1.sub1
  ]] }
  local here, answers = t.ask(file, "peak", "live")
  local peak = answers[1]
  t.equal({ peak.peak, peak.waves, peak.vgprs_for_next_wave }, { { 0, 33, 0 }, 7, 32 })
  t.equal({ peak.vgpr.live[2].live, peak.vgpr.live[2].def.line }, { "%1.sub1", 8 })
  t.equal(here.instr.line, 8)
  t.contains(t.batch(file, "peak").out, "which allows 7 of 10 waves on gfx900")
end)

t.case("a peak can be on entry to the function", function()
  local file = t.mir { "liveins: $vgpr0_vgpr1\nS_ENDPGM 0, implicit $vgpr0_vgpr1" }
  local peak = t.ask(file, "peak")
  t.contains(t.batch(file, "peak").out, "$vgpr0-$vgpr1      2  live into bb.0")
  t.equal({ peak.peak[2], peak.vgpr.where, peak.vgpr.live[1].live_in }, { 2, "before", 0 })
end)

t.case("why names the def and the use that keep a register alive", function()
  local text = t.batch(t.mir { LOOP }, "live bb.1:2", "why %1").out
  t.contains(text, "line 9 (%1:sreg_32 = S_MOV_B32 4) defines it")
  t.contains(text, "line 12 (%3:vgpr_32 = V_ADD_U32_e32 %1, %2")
end)

t.case("defs and uses go by overlap", function()
  local file = t.mir { [[
    liveins: $vgpr1
    undef %0.sub0:vreg_64 = COPY $vgpr1
    %0.sub1:vreg_64 = COPY $vgpr1
    $vgpr0_vgpr1 = COPY %0
    $sgpr30_sgpr31 = SI_CALL undef $sgpr4_sgpr5, 0, csr_amdgpu, implicit %0.sub0
  ]] }
  t.equal(lines_of(t.ask(file, "defs %0").defs), { 8, 9 })
  t.equal(lines_of(t.ask(file, "uses %0.sub1").uses), { 10 })
  t.equal(lines_of(t.ask(file, "defs $vgpr1").defs), { 10, 11 })
  t.equal(t.ask(file, "defs $vgpr1").live_in, { 0 })
  t.contains(t.batch(file, "uses %7").err, "f has no register %7")
  t.contains(t.batch(file, "uses %0.sub99").err, "no subregister 'sub99'")
end)

t.case("omitted successors follow the branches, through an edit and its undo", function()
  local _, answers = t.ask(t.mir { LOOP }, "cfg", "edit bb.1:2 S_BRANCH %bb.1", "cfg", "undo", "cfg")
  t.equal(answers[1].blocks[2].successors, { 1, 2 })
  t.equal({ answers[3].blocks[2].successors, answers[3].blocks[3].reachable }, { { 1 }, false })
  t.equal(answers[5].blocks, answers[1].blocks)
end)

-- The blocks that `from` reaches without passing `avoid`.
local function reached(edges, from, avoid)
  local seen, work = {}, { from }
  while #work > 0 do
    local block = table.remove(work)
    if block ~= avoid and not seen[block] then
      seen[block] = true
      table.move(edges[block], 1, #edges[block], #work + 1, work)
    end
  end
  return seen
end

local function random_graph(count)
  local edges, lines = {}, {}
  for block = 0, count - 1 do
    edges[block] = { math.min(block + math.random(2), count - 1), math.random(0, count - 1) }
    edges[block][2] = math.random(3) > 1 and edges[block][2] ~= edges[block][1] and edges[block][2] or nil
    lines[#lines + 1] = ("bb.%d:\nsuccessors: %%bb.%s"):format(block, table.concat(edges[block], ", %bb."))
  end
  return edges, t.mir { table.concat(lines, "\n") }
end

-- Dominators and natural loops straight from their definitions.
local function expected_shape(edges, block)
  local reachable, dominator, header, depth = reached(edges, 0), nil, nil, 0
  local function dominates(a, b)
    return reachable[b] and not reached(edges, 0, a)[b]
  end
  for other = 0, #edges do
    if other ~= block and dominates(other, block) and (not dominator or dominates(dominator, other)) then
      dominator = other
    end
    local inside = false
    for latch = 0, dominates(other, block) and #edges or -1 do
      local closes = (edges[latch][1] == other or edges[latch][2] == other) and dominates(other, latch)
      inside = inside or (closes and (block == other or reached(edges, block, other)[latch]))
    end
    if inside then
      depth, header = depth + 1, (not header or dominates(header, other)) and other or header
    end
  end
  return { block = block, dominator = dominator, loop = header, depth = header and depth }
end

t.case("dominators and loops of random graphs", function()
  for seed = 1, 40 do
    math.randomseed(seed)
    local edges, file = random_graph(math.random(14))
    for _, got in ipairs(t.ask(file, "cfg").blocks) do
      local shape = { block = got.block, dominator = got.dominator, loop = got.loop, depth = got.depth }
      t.equal({ seed, shape }, { seed, expected_shape(edges, got.block) })
    end
  end
end)

t.case("Graphviz gets the file's text escaped", function()
  local file = t.mir { name = [['a"]; b\']], 'INLINEASM &"x\\22 <&lt;> \27[2J", 1\nS_BRANCH %bb.0' }
  local dot = t.ask(file, "cfg --dot").dot
  t.contains(dot, [[digraph "a\"]; b\\" {]])
  t.contains(dot, [[INLINEASM &amp;\"x\\22 <&amp;lt;> \\x1b[2J\", 1]])
  t.contains(dot, "bb0 -> bb0 [style=dashed];")
end)

t.case("cfg replaces a file only when forced", function()
  local file, path = t.mir { LOOP }, t.write("graph.dot", "mine")
  t.contains(t.batch(file, "cfg " .. path).err, "--force")
  t.equal(t.read(path), "mine")
  t.ask(file, "cfg --brief --force " .. path)
  t.contains(t.read(path), "bb1 -> bb2;")
  t.lacks(t.read(path), "PHI")
end)

t.done()
