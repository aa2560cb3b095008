-- The listing and its liveness columns, as `list` prints them.

local t = require "harness"

local function listed(file, ...)
  local result = t.batch(file, ...)
  t.equal(result.err, "")
  return result.out
end

-- The marks in the column with that wide name, from top to bottom.
local function column(page, name)
  local x = assert((" " .. page.heading[1]):find(" " .. name .. " ", 1, true), "no column for " .. name)
  local marks = {}
  for _, line in ipairs(page.lines) do
    marks[#marks + 1] = line.line and line.live:sub(x + 1, x + 1) or nil
  end
  return table.concat(marks)
end

local function texts(page)
  local lines = {}
  for _, line in ipairs(page.lines) do
    lines[#lines + 1] = line.change .. line.text:match "%S.*"
  end
  return table.concat(lines, "\n")
end

t.case("a line has marks, pressure and text", function()
  local file = t.mir { [[
    liveins: $vgpr0
    %0:vgpr_32 = COPY $vgpr0
    %1:sreg_32 = S_MOV_B32 1
    %0:vgpr_32 = V_ADD_U32_e32 %1, %0, implicit $exec
    S_ENDPGM 0, implicit %0]] }
  t.equal(
    listed(file, "list --brief"),
    [[
    v0 %0 %1    S  V
     :                 bb.0:
     :                   liveins: $vgpr0
  8  v  ^       0  1     %0:vgpr_32 = COPY $vgpr0
  9     :  ^    1  1     %1:sreg_32 = S_MOV_B32 1
 10     x  v    0  1     %0:vgpr_32 = V_ADD_U32_e32 %1, %0
 11     v       0  0     S_ENDPGM 0, implicit %0
]]
  )
end)

t.case("a script is shown the same text as a person", function()
  local kernel = t.root .. "/examples/blur.mir"
  t.equal(listed(kernel, "step", "lua print(mirdbg.exec 'list')"), listed(kernel, "step", "list"))
end)

t.case("a tuple is marked where it is partly live, and opens into dwords", function()
  local file = t.mir { [[
    %0:vreg_64 = IMPLICIT_DEF
    S_NOP 0
    S_NOP 0, implicit %0.sub0
    S_NOP 0
    S_ENDPGM 0, implicit %0.sub1]] }
  t.equal(column(t.ask(file, "list").pages[1], "%0"), "^:v.v")
  local page = t.ask(file, "list --parts=%0").pages[1]
  t.equal({ column(page, "%0"), column(page, ".1") }, { "^:v  ", "^:::v" })
end)

t.case("each physical register or tuple has a column of its own, in order, until it is opened", function()
  local file = t.mir { [[
    $vgpr2_vgpr3 = IMPLICIT_DEF
    $vgpr1 = COPY $vgpr3
    $sgpr0 = S_MOV_B32 0
    S_ENDPGM 0, implicit $vgpr1, implicit $vgpr2]] }
  local page = t.ask(file, "list").pages[1]
  t.equal(t.tidy(page.heading[1]), "s0 v1 v2:3")
  t.equal({ column(page, "v1"), column(page, "v2:3") }, { " ^:v", "^v.v" })
  page = t.ask(file, "list --parts=$vgpr2_vgpr3").pages[1]
  t.equal({ column(page, "v2"), column(page, "v3") }, { "^::v", "^v  " })
end)

t.case("in a crowd, physical registers that only pass by share a column", function()
  local defs, uses = {}, {}
  for i = 0, 99 do
    defs[i + 1], uses[i + 1] = ("$vgpr%d = IMPLICIT_DEF"):format(i), "implicit $vgpr" .. i
  end
  local body = "%s\nbb.1:\n$vgpr40 = V_NOT_B32_e32 $vgpr40, implicit $exec\nbb.2:\nS_ENDPGM 0, %s"
  local page = t.ask(t.mir { body:format(table.concat(defs, "\n"), table.concat(uses, ", ")) }, "list bb.1").pages[1]
  t.equal({ page.columns, page.hidden }, { { { "v0:39" }, { "v40" }, { "v41:99" } }, 0 })
end)

t.case("a number that is no line of the file has a #, and is a place with or without it", function()
  local file = t.mir { "S_NOP 1\nS_ENDPGM 0" }
  local text = listed(file, "insert bb.0:1 S_NOP 2", "list")
  assert(text:find "\n +7 [^\n]*S_NOP 1\n *#%d+ [^\n]*S_NOP 2", text)
  t.equal(t.body_after(file, "insert bb.0:1 S_NOP 2", "erase " .. text:match "#%d+"), "S_NOP 1\nS_ENDPGM 0")
end)

t.case("liveness follows the edges, not the layout", function()
  local page = t.ask(t.mir { [[
    bb.0:
    %0:sreg_32 = S_MOV_B32 0
    S_BRANCH %bb.2
    bb.1:
    S_ENDPGM 0
    bb.2:
    %1:sreg_32 = PHI %0, %bb.0
    S_BRANCH %bb.1]] }, "list").pages[1]
  t.equal(column(page, "%0"), "^:   ")
end)

t.case("the columns agree with `live` on a real kernel", function()
  local kernel = t.root .. "/examples/blur.mir"
  local commands, marked = {}, {}
  for _, page in ipairs(t.ask(kernel, "list --columns=wide --width=2000").pages) do
    t.equal(page.hidden, 0)
    for _, line in ipairs(page.lines) do
      if line.line then
        commands[#commands + 1] = "live --virtual " .. line.line
        local marks = {}
        for x, name in page.heading[1]:gmatch "()(%%%d+)" do
          marks[name] = line.live:sub(x + 1, x + 1)
        end
        marked[#commands] = marks
      end
    end
  end
  local _, answers = t.ask(kernel, table.unpack(commands))
  assert(#answers > 100)
  for index, answer in ipairs(answers) do
    for _, live in ipairs(answer.live) do
      assert((marked[index][live.register] or " ") ~= " ", commands[index] .. " has " .. live.register)
      marked[index][live.register] = nil
    end
    for name, mark in pairs(marked[index]) do
      assert(mark ~= ":" and mark ~= ".", commands[index] .. " lacks " .. name)
    end
  end
end)

t.case("columns are reused, narrowed and counted as room runs out", function()
  local lines = { "%0:sreg_32 = S_MOV_B32 0" }
  for i = 1, 30 do
    lines[#lines + 1] = ("%%%d:sreg_32 = COPY %%%d"):format(i, i - 1)
  end
  local chain = t.mir { table.concat(lines, "\n") }
  local page = t.ask(chain, "list").pages[1]
  t.equal({ t.tidy(page.heading[1]), page.hidden }, { "%0  %1", 0 })
  t.contains(page.lines[14].live, "^12")
  page = t.ask(chain, "list --width=3").pages[1]
  t.equal({ page.heading, page.hidden }, { { "ab" }, 0 })
  t.contains(listed(chain, "list --width=3"), " a=%0,%2,%4,")
  t.contains(listed(chain, "list --width=1"), "15 more not shown")
  t.equal(t.ask(chain, "list --bank=vgpr").pages[1].heading, {})
end)

t.case("in a crowd each register is shown or counted once, and one that is read has its past", function()
  local defs, uses = {}, {}
  for i = 1, 1000 do
    defs[i], uses[i] = ("%%%d:sreg_32 = S_MOV_B32 0"):format(i), ("S_NOP 0, implicit %%%d"):format(1001 - i)
  end
  local file = t.mir { table.concat(defs, "\n") .. "\nS_NOP 1\nbb.1:\n" .. table.concat(uses, "\n") }
  local page = t.ask(file, "list --columns=narrow --width=10 bb.1:0 4").pages[1]
  t.equal(page.hidden, 990)
  t.equal({ page.lines[2].live, page.lines[3].live }, { "::::::::::", ":v::::::::" })
end)

t.case("the last command's changes stand where they happened", function()
  local file = t.mir { "bb.0:\nS_NOP 1\nS_NOP 2\nS_NOP 3\nS_NOP 4\nS_NOP 5\nbb.1:\nS_NOP 6" }
  local script = "lua for _, c in ipairs { 'erase 9', 'erase 7', 'erase 8', 'edit 10 S_NOP 40', "
    .. "'insert 11 S_NOP 45', 'erase 13' } do mirdbg.exec(c) end"
  t.equal_lines(
    texts(t.ask(file, script, "list").pages[1]),
    "bb.0:\n-S_NOP 1\n-S_NOP 2\n-S_NOP 3\n-S_NOP 4\n~S_NOP 40\n+S_NOP 45\nS_NOP 5\nbb.1:\n-S_NOP 6"
  )
end)

t.case("it lists a block, or some lines round a place", function()
  local file = t.mir { "bb.0:\nS_NOP 1\nS_NOP 2\nS_NOP 3\nS_NOP 4\nbb.1:\nS_NOP 5\nbb.2:" }
  t.equal(texts(t.ask(file, "list bb.1").pages[1]), "bb.1:\nS_NOP 5")
  t.equal(texts(t.ask(file, "list bb.0:2 3").pages[1]), "S_NOP 2\nS_NOP 3\nS_NOP 4")
  t.contains(t.batch(file, "list --bank=xgpr").err, "'xgpr' is not one of all, vgpr, sgpr, agpr")
end)

t.case("encoded fields are spelled out beside the text", function()
  local file = t.mir { "S_WAITCNT 3952\nS_ENDPGM 0" }
  t.contains(listed(file, "list"), "S_WAITCNT 3952  ; vmcnt(0)\n")
  t.equal(t.ask(file, "list").pages[1].lines[2].fields, "vmcnt(0)")
end)

t.case("source lines stand between the instructions, and are places", function()
  t.needs "clang-22"
  local source = t.write("two.cl", "kernel void k(global int *p) {\n  int a = p[9] * 77;\n  p[1] = a ^ 12345;\n}\n")
  local ir = t.path "two.ll"
  local flags = { "--target=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib", "-O2", "-g", "-S", "-emit-llvm" }
  t.equal(t.spawn({ "clang-22", source, "-o", ir, table.unpack(flags) }).status, 0)
  local text = listed(ir, "list --brief --source")
  assert(text:find "; two.cl:3  p%[1%] = a %^ 12345;\n[^;]*12345", text)
  t.lacks(listed(ir, "list --brief"), "two.cl")
  t.contains(listed(ir, "list --brief --source two.cl:2 3"), "; two.cl:2  int a")
  t.contains(t.batch(ir, "cursor two.cl:40").err, "no instruction of k comes from two.cl:40")
end)

t.done()
