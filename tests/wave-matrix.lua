-- Matrix instructions. A whole GEMM is compiled by llc and held to the product that Lua works out.
-- Each kernel places its operands as AMD's manuals say, by formulas that the wave does not share.

local t = require "harness"

local SIZE = 32

-- For a lane's element e, `a` gives its k and `d` its row of D: both as a factor for the number of
-- the lane's group, and an offset.
local GEMMS = {
  {
    cpu = "gfx90a", wave = 64, tile = 32, k = 8, held = 4, results = 16, from = "half", to = "float",
    call = "mfma.f32.32x32x8f16", fields = ", i32 0, i32 0, i32 0",
    a = function(e) return 4, e end,
    d = function(e) return 4, e // 4 * 8 + e % 4 end,
  },
  {
    cpu = "gfx90a", wave = 64, tile = 16, k = 4, held = 1, results = 4, from = "double", to = "double",
    call = "mfma.f64.16x16x4f64", fields = ", i32 0, i32 0, i32 0",
    a = function() return 1, 0 end,
    d = function(e) return 1, 4 * e end,
  },
  {
    cpu = "gfx942", wave = 64, tile = 16, k = 32, held = 8, results = 4, from = "i8", to = "i32", as = "i64",
    call = "mfma.i32.16x16x32.i8", fields = ", i32 0, i32 0, i32 0",
    a = function(e) return 8, e end,
    d = function(e) return 4, e end,
  },
  {
    cpu = "gfx1100", wave = 32, tile = 16, k = 16, held = 16, results = 8, from = "half", to = "float",
    call = "wmma.f32.16x16x16.f16",
    a = function(e) return 0, e end,
    d = function(e) return 1, 2 * e end,
  },
  {
    cpu = "gfx1200", wave = 32, tile = 16, k = 16, held = 8, results = 8, from = "half", to = "float",
    call = "wmma.f32.16x16x16.f16",
    a = function(e) return 4, e // 4 * 8 + e % 4 end,
    d = function(e) return 8, e end,
  },
}
local TYPES = { half = "f16", float = "f32", double = "f64", i8 = "i8", i32 = "i32" }

-- One wave makes each tile of D = A * transpose(B) in turn, with a loop over k.
local function kernel(gemm)
  local lines = {}
  local function emit(text, ...)
    lines[#lines + 1] = text:format(...)
  end
  local function address(name, matrix, type, row, column)
    emit("%%%s.r = mul i32 %s, %d\n%%%s.i = add i32 %%%s.r, %s", name, row, SIZE, name, name, column)
    emit("%%%s.p = getelementptr %s, ptr addrspace(1) %%%s, i32 %%%s.i", name, type, matrix, name)
  end
  local function index(name, base, per_group, offset)
    emit("%%%s.g = mul i32 %%g, %d\n%%%s.o = add i32 %%%s.g, %d", name, per_group, name, name, offset)
    emit("%%%s.x = add i32 %%%s.o, %s", name, name, base)
    return "%" .. name .. ".x"
  end
  local source, sums = ("<%d x %s>"):format(gemm.held, gemm.from), ("<%d x %s>"):format(gemm.results, gemm.to)
  local passed = gemm.as or gemm.held == 1 and gemm.from or source
  emit "define amdgpu_kernel void @gemm(ptr addrspace(1) %%a, ptr addrspace(1) %%b, ptr addrspace(1) %%d) {"
  emit "entry:\n%%id = call i32 @llvm.amdgcn.workitem.id.x()"
  emit("%%l = urem i32 %%id, %d\n%%g = udiv i32 %%id, %d\nbr label %%tile", gemm.tile, gemm.tile)
  emit "tile:\n%%t = phi i32 [0, %%entry], [%%t1, %%store]"
  emit("%%ti = udiv i32 %%t, %d\n%%i = mul i32 %%ti, %d\n%%j = urem i32 %%t, %d", SIZE, gemm.tile, SIZE)
  emit "%%a.row = add i32 %%i, %%l\n%%b.row = add i32 %%j, %%l\nbr label %%step"
  emit "step:\n%%k = phi i32 [0, %%tile], [%%k1, %%step]"
  emit("%%c = phi %s [zeroinitializer, %%tile], [%%sum, %%step]", sums)
  for _, matrix in ipairs { "a", "b" } do
    local vector = "poison"
    for e = 0, gemm.held - 1 do
      local name = matrix .. e
      address(name, matrix, gemm.from, "%" .. matrix .. ".row", index(name, "%k", gemm.a(e)))
      emit("%%%s = load %s, ptr addrspace(1) %%%s.p", name, gemm.from, name)
      emit("%%%s.v = insertelement %s %s, %s %%%s, i32 %d", name, source, vector, gemm.from, name, e)
      vector = "%" .. name .. ".v"
    end
    emit("%%%s.all = bitcast %s %s to %s", matrix, source, vector, passed)
  end
  local arguments = ("%s %%a.all, %s %%b.all, %s %%c%s"):format(passed, passed, sums, gemm.fields or "")
  emit("%%sum = call %s @llvm.amdgcn.%s(%s)", sums, gemm.call, arguments)
  emit("%%k1 = add i32 %%k, %d\n%%more = icmp ult i32 %%k1, %d", gemm.k, SIZE)
  emit "br i1 %%more, label %%step, label %%store"
  emit "store:"
  for e = 0, gemm.results - 1 do
    local name = "d" .. e
    address(name, "d", gemm.to, index(name, "%i", gemm.d(e)), "%b.row")
    emit("%%%s = extractelement %s %%sum, i32 %d", name, sums, e)
    emit("store %s %%%s, ptr addrspace(1) %%%s.p", gemm.to, name, name)
  end
  emit("%%t1 = add i32 %%t, %d\n%%again = icmp ult i32 %%t1, %d", gemm.tile, SIZE * SIZE // gemm.tile)
  emit "br i1 %%again, label %%tile, label %%done\ndone:\nret void\n}"
  return table.concat(lines, "\n")
end

local function random_matrix()
  local matrix = {}
  for index = 1, SIZE * SIZE do
    matrix[index] = math.random(-9, 9)
  end
  return matrix
end

for _, gemm in ipairs(GEMMS) do
  t.case(("a GEMM of %s on %s gives the host's product"):format(gemm.call, gemm.cpu), function()
    t.needs "llc-22"
    local flags = { "llc-22", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=" .. gemm.cpu, "-stop-after=branch-relaxation" }
    local compiled = t.spawn { input = kernel(gemm), table.unpack(flags) }
    t.equal(compiled.err, "")
    math.randomseed(gemm.k)
    local a, b, from = random_matrix(), random_matrix(), TYPES[gemm.from]
    local product = t.ask(
      t.write("gemm.mir", compiled.out),
      ("wave start *arg0:%s=%s *arg1:%s=%s"):format(from, table.concat(a, ","), from, table.concat(b, ",")),
      "wave continue",
      ("wave memory *arg2 %d --as=%s"):format(SIZE * SIZE, TYPES[gemm.to])
    ).values
    for index = 0, SIZE * SIZE - 1 do
      local sum = 0
      for k = 1, SIZE do
        sum = sum + a[index // SIZE * SIZE + k] * b[index % SIZE * SIZE + k]
      end
      t.equal({ index, math.tointeger(product[index + 1]) }, { index, sum })
    end
  end)
end

-- Runs instructions whose registers are written v[FIRST:LAST], and checks some lanes of some VGPRs.
local function case(name, spec)
  t.case(name, function()
    local body = spec[1]:gsub("v%[(%d+):(%d+)%]", function(first, last)
      local names = {}
      for number = tonumber(first), tonumber(last) do
        names[#names + 1] = "vgpr" .. number
      end
      return "$" .. table.concat(names, "_")
    end)
    local file = t.mir { cpu = spec.cpu, attr = spec.attr, body .. "\nS_ENDPGM 0" }
    local start = spec.start:gsub("v%[(%d+):(%d+)%]=(%S+)", function(first, last, value)
      local settings = {}
      for number = tonumber(first), tonumber(last) do
        settings[#settings + 1] = ("$vgpr%d=%s"):format(number, value)
      end
      return table.concat(settings, " ")
    end)
    for register, lanes in pairs(spec.expect) do
      local values = t.ask(file, "wave start " .. start, "wave continue", "wave print $" .. register).values
      for lane, value in pairs(lanes) do
        t.equal({ register, lane, values[lane + 1] }, { register, lane, value })
      end
    end
  end)
end

-- In these, block b of sixteen has A in lanes 4b to 4b+3, and D[i][j] in lane 4b+j of register i.
case("cbsz and abid broadcast one block's A, and blgp moves the lanes of B", {
  [[v[4:7] = V_MFMA_I32_4X4X4I8_vgprcd_e64 $vgpr0, $vgpr1, 0, 2, 1, 0
    v[8:11] = V_MFMA_I32_4X4X4I8_vgprcd_e64 $vgpr1, $vgpr0, 5, 0, 0, 3]],
  cpu = "gfx90a",
  start = "$vgpr0=0..63 $vgpr1=1",
  expect = { ["vgpr6"] = { [0] = 6, [15] = 6, [16] = 22 }, ["vgpr8"] = { [1] = 22, [50] = 7 } },
})

case("a matrix instruction reads lanes that exec has off, and minds undefined ones", {
  [[$vgpr2 = IMPLICIT_DEF
    $exec = S_MOV_B64 1
    $vgpr2 = COPY $vgpr0
    v[4:7] = V_MFMA_I32_4X4X4I8_vgprcd_e64 $vgpr0, $vgpr1, 0, 0, 0, 0
    v[8:11] = V_MFMA_I32_4X4X4I8_vgprcd_e64 $vgpr2, $vgpr1, 0, 0, 0, 0]],
  cpu = "gfx90a",
  start = "$vgpr0=10..73 $vgpr1=2",
  expect = { ["vgpr7"] = { [0] = 26 }, ["vgpr8"] = { [0] = 20 }, ["vgpr9"] = { [0] = false } },
})

case("blgp negates the operands of an f64 MFMA on gfx942", {
  "v[4:5] = V_MFMA_F64_4X4X4F64_vgprcd_e64 v[0:1], v[0:1], v[0:1], 0, 0, 6",
  cpu = "gfx942",
  start = "$vgpr0=0 $vgpr1=0x3ff00000",
  expect = { ["vgpr5 --as=hex"] = { [9] = 0xc0140000 } },
})

-- The index picks k = 1 and 3 of each four in its first set, and 0 and 2 in its second.
case("a sparse A takes its places from the set of indices that abid picks", {
  [[v[8:11] = V_SMFMAC_I32_16X16X64_I8_e64 v[0:1], v[2:5], $vgpr6, 0, 0, v[8:11]
    v[12:15] = V_SMFMAC_I32_16X16X64_I8_e64 v[0:1], v[2:5], $vgpr6, 0, 1, v[12:15] ]],
  cpu = "gfx942",
  start = "v[0:1]=0x01010101 v[2:5]=0x08040201 $vgpr6=0x8888dddd v[8:15]=1",
  expect = { ["vgpr8"] = { [3] = 161 }, ["vgpr15"] = { [63] = 81 } },
})

-- FP4 ones by FP8 ones, where the four groups of lanes scale 32 values of k each by 1, 2, 4 and 8.
case("scales multiply blocks of 32", {
  "v[16:19] = V_MFMA_SCALE_F32_16X16X128_F8F6F4_f4_f8_vgprcd_e64 v[0:3], v[4:11], 0, 4, 0, $vgpr12, $vgpr13, 0, 4",
  cpu = "gfx950",
  start = "v[0:3]=0x22222222 v[4:11]=0x38383838 $vgpr12=127*16,128*16,129*16,130*16 $vgpr13=0x7e00",
  expect = { ["vgpr17 --as=f32"] = { [20] = 240.0 } },
})

case("WMMA takes signs from neg, and clamps", {
  [[v[8:15] = V_WMMA_I32_16X16X16_IU8_w32_threeaddr 9, v[0:1], 8, v[0:1], 0, 0, 0
    v[16:23] = V_WMMA_I32_16X16X16_IU8_w32_twoaddr 8, v[0:1], 8, v[0:1], v[16:23], 1, 0
    v[24:31] = V_WMMA_F32_16X16X16_F16_w32_threeaddr 10, v[2:5], 8, v[2:5], 11, 1065353216, 0, 0]],
  cpu = "gfx1200",
  start = "v[0:1]=-1 v[2:5]=0x40003c00 v[16:23]=0x7fffff00",
  expect = {
    ["vgpr8 --as=i32"] = { [0] = -4080 },
    ["vgpr16"] = { [0] = 0x7fffffff },
    ["vgpr24 --as=f32"] = { [0] = -25.0 },
  },
})

case("a tied WMMA on gfx11 keeps the halves that op_sel does not pick", {
  "v[8:15] = V_WMMA_F16_16X16X16_F16_TIED_twoaddr_w32 8, v[0:7], 8, v[0:7], 12, v[8:15], 0, 0, 0, 0",
  cpu = "gfx1100",
  start = "v[0:7]=0x3c003c00 v[8:15]=0x3c001234",
  expect = { ["vgpr9"] = { [17] = 0x4c401234 } },
})

-- Row 4 of D is the first of lanes 32 to 47, and k = 8 of B is the first byte of those lanes.
case("a wave64 on gfx12 alternates its rows of lanes, and index_key picks a set", {
  "v[4:7] = V_SWMMAC_I32_16X16X32_IU8_w64_twoaddr 8, $vgpr0, 8, v[1:2], v[4:7], $vgpr3, 1, 0, 0",
  cpu = "gfx1200",
  attr = "+wavefrontsize64",
  start = "$vgpr0=0*36,1,0*27 $vgpr1=0*32,0x0700*16,0*16 $vgpr2=0 $vgpr3=0x0d08 v[4:7]=0",
  expect = { ["vgpr4"] = { [0] = 0, [16] = 0, [32] = 7, [48] = 0 } },
})

t.done()
