-- What memory instructions do on a wave. The expected values are worked out from AMD's manuals.

local t = require "harness"
local case = require "harness.wave_case"

local RSRC = "$sgpr0_sgpr1_sgpr2_sgpr3"

local function descriptor(stride, records, last)
  return ("$sgpr0=0x1000 $sgpr1=0x%x $sgpr2=%d $sgpr3=0x%x "):format(stride << 16, records, last or 0)
end

case("an LDS offset is unsigned, though MIR prints a large one as negative", {
  "DS_WRITE_B32_gfx9 $vgpr0, $vgpr1, -32768, 0",
  start = "--exec=1 $vgpr0=4 $vgpr1=7",
  expect = { ["lds+32772"] = 7 },
})

case("M0 limits LDS addresses on gfx8", {
  [[$m0 = S_MOV_B32 8
    %0:vgpr_32 = DS_READ_B32 $vgpr0, 0, 0, implicit $m0, implicit $exec
    DS_WRITE_B32 $vgpr0, $vgpr1, 0, 0, implicit $m0, implicit $exec]],
  cpu = "gfx803",
  start = "--exec=7 $vgpr0=0,4,8 $vgpr1=9 *lds=1,2,3",
  expect = { ["%0"] = { [0] = 1, 2, 0 }, lds = { [0] = 9, 9, 3 } },
})

case("DS_CMPST has the value to compare with first, and DS_CMPSTORE second", {
  [[%0:vgpr_32 = DS_CMPST_RTN_B32_gfx9 $vgpr0, $vgpr1, $vgpr2, 0, 0
    %1:vgpr_32 = DS_CMPSTORE_RTN_B32_gfx9 $vgpr0, $vgpr2, $vgpr1, 4, 0
    %2:vreg_64 = DS_WRXCHG2_RTN_B32_gfx9 $vgpr0, $vgpr1, $vgpr2, 2, 3, 0]],
  start = "--exec=1 $vgpr0=0 $vgpr1=5 $vgpr2=6 *lds=5,5,1,2",
  expect = { lds = { [0] = 6, 6, 5, 6 }, ["%2.sub1"] = 2 },
})

case("GDS is apart from LDS, and DS_APPEND counts the active lanes", {
  [[$m0 = S_MOV_B32 0
    DS_WRITE_B32 $vgpr0, $vgpr1, 0, 1, implicit $m0, implicit $exec
    %0:vgpr_32 = DS_APPEND 0, 1, implicit $m0, implicit $exec
    %1:vgpr_32 = DS_READ_B32 $vgpr0, 0, 1, implicit $m0, implicit $exec]],
  start = "--exec=0xb $vgpr0=0 $vgpr1=10 *lds=77",
  expect = { ["%0"] = { [0] = 10, [3] = 10 }, ["%1"] = 13, lds = 77 },
})

case("a raw buffer is checked dword by dword", {
  ([[%%0:vreg_64 = BUFFER_LOAD_DWORDX2_OFFEN $vgpr0, @, 0, 0, 0, 0
    BUFFER_STORE_DWORD_OFFEN $vgpr1, $vgpr0, @, 0, 4, 0, 0]]):gsub("@", RSRC):format(),
  start = descriptor(0, 12) .. "--exec=7 $vgpr0=0,8,12 $vgpr1=9 *0x1000=1,2,3,4,5",
  expect = { ["%0.sub0"] = { [0] = 1, 3, 0 }, ["%0.sub1"] = { [0] = 2, 0, 0 }, ["0x1000"] = { [0] = 1, 9, 3, 4, 5 } },
})

case("a buffer with a stride is checked by record, and lanes take turns at an atomic", {
  ([[%0:vgpr_32 = BUFFER_LOAD_DWORD_IDXEN $vgpr0, @, 0, 4, 0, 0
    %1:vgpr_32 = BUFFER_ATOMIC_ADD_OFFSET_RTN %0, @, 0, 0, 1
    %2:sreg_32 = S_BUFFER_LOAD_DWORD_IMM @, 0, 0]]):gsub("@", RSRC),
  start = descriptor(8, 2) .. "--exec=7 $vgpr0=0..63 *0x1000=100,1,0,2,0,3",
  expect = { ["%0"] = { [0] = 1, 2, 0 }, ["%1"] = { [0] = 100, 101, 103 }, ["%2"] = 103 },
})

case("gfx1250 has a descriptor's stride in its last dword", {
  "%0:vgpr_32 = BUFFER_LOAD_DWORD_VBUFFER_IDXEN $vgpr0, " .. RSRC .. ", $sgpr_null, 0, 0, 0",
  cpu = "gfx1250",
  start = "--exec=7 $vgpr0=0..31 $sgpr0=0x1000 $sgpr1=0x4000000 $sgpr2=0 $sgpr3=0x8000 *0x1000=1,2,3,4,5",
  expect = { ["%0"] = { [0] = 1, 3, 0 } },
})

local ONE, MINUS_ONE = 0x3f800000, 0xbf800000

for cpu, snorm_8_8 in pairs { gfx900 = 0x13, gfx1030 = 15, gfx1100 = 15 } do
  case("a typed load converts each channel and fills in the rest on " .. cpu, {
    ("%%0:vreg_128 = TBUFFER_LOAD_FORMAT_XYZW_OFFSET %s, 0, 0, %d, 0, 0"):format(RSRC, snorm_8_8),
    cpu = cpu,
    start = descriptor(0, 64) .. "*0x1000=0x5555807f",
    expect = { ["%0.sub0"] = ONE, ["%0.sub1"] = MINUS_ONE, ["%0.sub2"] = 0, ["%0.sub3"] = ONE },
  })
end

case("gfx11 numbers its formats without those that it lacks", {
  "TBUFFER_STORE_FORMAT_XY_OFFSET $vgpr0_vgpr1, " .. RSRC .. ", 0, 0, 55, 0, 0", -- 16_16_16_16_UINT
  cpu = "gfx1100",
  start = descriptor(0, 64) .. "--exec=1 $vgpr0=7 $vgpr1=0x12345 *0x1000=1,2",
  expect = { ["0x1000"] = { [0] = 0xffff0007, 2 } },
})

case("a descriptor's format and selectors apply to halves, and TFE adds a status", {
  ([[%0:vgpr_32 = BUFFER_LOAD_FORMAT_D16_XY_OFFSET @, 0, 0, 0, 0
    %1:vreg_64 = BUFFER_LOAD_DWORD_TFE_OFFSET @, 0, 0, 0, 0]]):gsub("@", RSRC),
  start = descriptor(0, 64, 11 << 15 | 7 << 12 | 4 << 3 | 5) .. "*0x1000:f32=1,2", -- 32_32 FLOAT, Y then X
  expect = { ["%0"] = 0x3c004000, ["%1.sub0"] = ONE, ["%1.sub1"] = 0 },
})

case("a formatted load of one half says nothing of the other", {
  "%0:vgpr_32 = TBUFFER_LOAD_FORMAT_D16_X_OFFSET " .. RSRC .. ", 0, 0, 0x42, 0, 0", -- 16 UINT
  start = descriptor(0, 64) .. "*0x1000=7",
  expect = { ["%0"] = false },
})

t.case("only what follows the manuals is called exact", function()
  local file = t.mir { "S_ENDPGM 0" }
  for _, name in ipairs { "DS_READ_B64_TR_B16", "GLOBAL_ATOMIC_ADD_F32", "DS_APPEND", "ATOMIC_FENCE" } do
    t.equal(t.ask(file, "wave opcodes " .. name).modelled, { name })
  end
end)

case("a load into LDS puts the lanes side by side from M0 on", {
  [[$m0 = S_MOV_B32 64
    GLOBAL_LOAD_LDS_USHORT_SADDR $sgpr0_sgpr1, $vgpr0, 4, 0, implicit $m0, implicit $exec]],
  cpu = "gfx942",
  start = "--exec=5 $sgpr0_sgpr1=0x1000 $vgpr0=2,0,0 *0x1004=0x20001 *lds+68=9,9,9",
  expect = { ["lds+68"] = { [0] = 2, 9, 1 } },
})

case("a flat address chooses its aperture before the offset is added", {
  [[%0:sreg_64 = S_MOV_B64 $src_shared_base
    %1:sreg_64 = S_SUB_U64_PSEUDO %0, 4, implicit-def $scc
    %2:vreg_64 = COPY %0
    %3:vreg_64 = COPY %1
    FLAT_STORE_DWORD %2, $vgpr0, 8, 0
    FLAT_STORE_DWORD %3, $vgpr0, 8, 0]],
  start = "$vgpr0=7 *lds=1,2,3",
  expect = { lds = { [0] = 1, 2, 7 } },
})

case("with SRAM ECC on, a load of half a register clears the other half", {
  "%0:vgpr_32 = GLOBAL_LOAD_SHORT_D16_HI_SADDR $sgpr0_sgpr1, $vgpr0, 0, 0, $vgpr1",
  cpu = "gfx90a",
  attr = "+sramecc",
  start = "$sgpr0_sgpr1=0x1000 $vgpr0=0 $vgpr1=0x1111 *0x1000=0x22",
  expect = { ["%0"] = 0x220000 },
})

t.case("lanes take turns at an image atomic", function()
  local rsrc = RSRC .. "_sgpr4_sgpr5_sgpr6_sgpr7"
  local add = "%0:vgpr_32 = IMAGE_ATOMIC_ADD_V1_V1_gfx10 $vgpr0, $vgpr1, " .. rsrc .. ", 1, 0, -1, 1, 0, 0, 0, 0"
  local file = t.mir { cpu = "gfx1030", add .. "\nS_ENDPGM 0" }
  local values = t.ask(file, "wave start $vgpr0=5 $vgpr1=3,3,4", "wave continue", "wave print %0").values
  t.equal(values[2] - values[1], 5)
  t.equal(values[6] - values[3], 5)
end)

t.done()
