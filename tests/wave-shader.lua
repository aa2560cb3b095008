-- Shaders: kills, helper lanes, the first exec, attributes and exports.

local t = require "harness"

local UNDEFINED = false

local function case(name, spec)
  t.case(name, function()
    local file = t.mir { cpu = spec.cpu or "gfx1030", spec[1] .. "\nS_ENDPGM 0" }
    for register, wanted in pairs(spec.expect) do
      local last, answers = t.ask(file, "wave start " .. spec.start, "wave continue", "wave print " .. register)
      t.equal({ answers[2].state, answers[2].problem }, { "finished" })
      for lane, value in pairs(type(wanted) == "table" and wanted or { [0] = wanted }) do
        t.equal({ register, lane, last.values[lane + 1] }, { register, lane, value })
      end
    end
  end)
end

case("a kill takes lanes out of exec and of the live mask", {
  [[SI_KILL_I1_PSEUDO $sgpr0, 0
    %0:sreg_32 = SI_LIVE_MASK
    SI_KILL_I1_PSEUDO $sgpr1, -1
    %1:sreg_32 = COPY $exec_lo
    SI_KILL_F32_COND_IMM_PSEUDO $vgpr0, 0, 10]],
  start = "--exec=0xff $sgpr0=0x1fe $sgpr1=0x82 $vgpr0=1.0,1.0,1.0,-1.0,nan,0.0,2.0,2.0",
  expect = { ["%0"] = 0xfe, ["%1"] = 0x7c, ["$exec_lo"] = 0x54 },
})

case("the wave ends when no lane is alive", {
  "$sgpr0 = S_MOV_B32 1\nSI_KILL_I1_PSEUDO 0, 0\n$sgpr0 = S_MOV_B32 2",
  start = "",
  expect = { ["$sgpr0"] = 1, ["$exec_lo"] = 0 },
})

case("helper lanes compute what WQM asks for, and are off afterwards", {
  [[%0:vgpr_32 = V_ADD_U32_e32 100, $vgpr0
    %1:vgpr_32 = V_MOV_B32_dpp %0, %0, 255, 15, 15, 1
    %2:sreg_32 = SI_PS_LIVE
    %3:vgpr_32 = WQM %1
    %4:vgpr_32 = COPY %3]],
  start = "--exec=0x21 $vgpr0=0..31",
  expect = { ["%4"] = { [0] = 103, [1] = UNDEFINED, [5] = 107 }, ["%2"] = 0x21, ["$exec_lo"] = 0x21 },
})

case("a demoted lane helps while its quad has a live one", {
  [[SI_DEMOTE_I1 $sgpr0, 0
    bb.1:
    %0:vgpr_32 = COPY $vgpr0
    %1:vgpr_32 = WQM %0]],
  start = "--exec=0xff $sgpr0=1 $vgpr0=10..41",
  expect = { ["%1"] = { [3] = 13, [4] = UNDEFINED }, ["$exec_lo"] = 1 },
})

case("STRICT_WQM gives whole quads to what feeds it, and to nothing else", {
  "%0:vgpr_32 = COPY $vgpr0\n%1:vgpr_32 = COPY $vgpr0\n%2:vgpr_32 = STRICT_WQM %0",
  start = "--exec=2 $vgpr0=10..41",
  expect = { ["%0"] = { [3] = 13, [4] = UNDEFINED }, ["%1"] = { [3] = UNDEFINED }, ["%2"] = { [3] = UNDEFINED } },
})

case("V_SET_INACTIVE has two sources up to LLVM 19", {
  "%0:vgpr_32 = V_SET_INACTIVE_B32 $vgpr0, 7, implicit-def $scc, implicit $exec",
  start = "--exec=2 $vgpr0=10..41",
  expect = { ["%0"] = { [0] = 7, [1] = 11 } },
})

case("exec is set from an input before anything runs", {
  "%0:vgpr_32 = COPY $vgpr0\n%1:sreg_32 = COPY $sgpr0\nSI_INIT_EXEC_FROM_INPUT %1, 8",
  start = "--exec=1 $vgpr0=10..41 $sgpr0=0x8300",
  expect = { ["%0"] = { [2] = 12, [3] = UNDEFINED }, ["$exec_lo"] = 7 },
})

case("a count of the whole wave switches every lane on", {
  "SI_INIT_EXEC_FROM_INPUT $sgpr0, 0",
  start = "--exec=1 $sgpr0=32",
  expect = { ["$exec_lo"] = 0xffffffff },
})

case("SI_INIT_WHOLE_WAVE gives the lanes that were on", {
  "%0:vgpr_32 = COPY $vgpr0\n%1:sreg_32 = SI_INIT_WHOLE_WAVE",
  start = "--exec=5 $vgpr0=10..41",
  expect = { ["%0"] = { [31] = 41 }, ["%1"] = 5 },
})

-- Two primitives, the second from quad 1 on. Channel 1 of attribute 1 has P0, P10 and P20 of 1, 2
-- and 3 in the first, and of 4, 5 and 6 in the second.
local PARAMETERS = "$sgpr0=0x10100 *lds+360:f32=1,2,0*5,3,0*4,4,5,0*5,6 $vgpr0=10.0 $vgpr1=100.0"

case("an attribute is interpolated from LDS", {
  [[$m0 = S_MOV_B32 $sgpr0
    %0:vgpr_32 = V_INTERP_P1_F32 $vgpr0, 1, 1
    %1:vgpr_32 = V_INTERP_P2_F32 %0, $vgpr1, 1, 1
    %2:vgpr_32 = V_INTERP_MOV_F32 2, 1, 1]],
  start = PARAMETERS,
  expect = { ["%1 --as=f32"] = { [3] = 321.0, [4] = 654.0 }, ["%2 --as=f32"] = { [3] = 1.0, [31] = 4.0 } },
})

case("and on gfx11 from the lanes of a quad, whichever of them are on", {
  [[$m0 = S_MOV_B32 $sgpr0
    %0:vgpr_32 = LDS_PARAM_LOAD 1, 1, 0
    %1:vgpr_32 = V_INTERP_P10_F32_inreg 0, %0, 0, $vgpr0, 0, %0, 0, 7
    %2:vgpr_32 = V_INTERP_P2_F32_inreg 0, %0, 1, $vgpr1, 0, %1, 0, 7]],
  cpu = "gfx1100",
  start = "--exec=0x18 " .. PARAMETERS,
  expect = { ["%2 --as=f32"] = { [3] = -279.0, [4] = -546.0 } },
})

case("attributes of 16 bits are in either half", {
  [[$m0 = S_MOV_B32 0
    %0:vgpr_32 = V_INTERP_P1LL_F16 0, $vgpr0, 0, 0, -1, 0, 0
    %1:vgpr_32 = V_INTERP_P2_F16 0, $vgpr0, 0, 0, 0, %0, -1, 0]],
  cpu = "gfx803",
  start = "*lds:f16=9,1,9,2,0*12,9,4 $vgpr0=0.5",
  expect = { ["%1"] = 0x4400 },
})

case("a direct load gives one value of LDS to whole quads", {
  "$m0 = S_MOV_B32 262149\n%0:vgpr_32 = LDS_DIRECT_LOAD 0",
  cpu = "gfx1100",
  start = "--exec=1 *lds=0,0xfe00",
  expect = { ["%0 --as=i32"] = { [3] = -2, [4] = UNDEFINED } },
})

local function verdict(first, second)
  local function file(line)
    return t.mir { cpu = "gfx1030", "bb.0:\nliveins: $vgpr0, $vgpr1\n" .. line .. "\nS_ENDPGM 0" }
  end
  return t.ask(file(first), "compare " .. file(second)).verdict
end

t.case("an export shows its enabled channels and its fields", function()
  local export = "EXP_DONE 0, $vgpr0, $vgpr1, $vgpr0, $vgpr0, 0, 0, 7"
  t.equal(verdict(export, "EXP_DONE 0, $vgpr0, $vgpr1, $vgpr0, 0, 0, 0, 7"), "same")
  t.equal(verdict(export, "EXP_DONE 0, $vgpr0, $vgpr0, $vgpr0, $vgpr0, 0, 0, 7"), "differs")
  t.equal(verdict(export, (export:gsub("_DONE", ""))), "differs")
end)

t.case("a null export shows which lanes are alive", function()
  local kill = "SI_KILL_F32_COND_IMM_PSEUDO $vgpr%d, 0, 2\nEXP_DONE 9, 0, 0, 0, 0, -1, 0, 0"
  t.equal(verdict(kill:format(0), kill:format(1)), "differs")
end)

local SHADER = [[
define amdgpu_ps void @f(<8 x i32> inreg %image, <4 x i32> inreg %sampler, <4 x i32> inreg %out, float %x, float %y) {
entry:
  %keep = fcmp ugt float %x, 0.25
  call void @llvm.amdgcn.wqm.demote(i1 %keep)
  %s = fmul float %y, 3.0
  %at = bitcast float %x to i32
  %offset = and i32 %at, 252
  call void @llvm.amdgcn.raw.buffer.store.f32(float %s, <4 x i32> %out, i32 %offset, i32 0, i32 0)
  %texel = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float %s, <8 x i32> %image, <4 x i32> %sampler,
                                                          i1 false, i32 0, i32 0)
  %dark = fcmp olt float %texel, 1.0
  br i1 %dark, label %test, label %done
test:
  %stays = fcmp one float %y, 0.0
  call void @llvm.amdgcn.kill(i1 %stays)
  br label %done
done:
  call void @llvm.amdgcn.exp.f32(i32 0, i32 3, float %texel, float %s, float poison, float poison, i1 true, i1 true)
  ret void
}]]

local function compiled(cpu, stop)
  t.needs "llc-22"
  local result = t.spawn { input = SHADER, "llc-22", "-mtriple=amdgcn-amd-amdpal", "-mcpu=" .. cpu, stop }
  t.equal(result.err, "")
  return result.out
end

for _, cpu in ipairs { "gfx900", "gfx1100" } do
  t.case(("si-wqm keeps a pixel shader's meaning on %s, and each of its changes to exec counts"):format(cpu), function()
    local before = t.write("before.mir", compiled(cpu, "-stop-before=si-wqm"))
    local after = compiled(cpu, "-stop-after=si-wqm")
    local function judge(text)
      return t.ask(before, "-mcpu=" .. cpu, "compare " .. t.write("after.mir", text)).verdict
    end
    t.equal(judge(after), "same")
    t.equal(judge(compiled(cpu, "-stop-after=branch-relaxation")), "same")
    t.equal(judge((after:gsub("(%$exec%S* = )S_WQM_B(%d+)", "%1S_MOV_B%2", 1))), "differs")
    t.equal(judge((after:gsub("(%$exec%S* = )S_AND_B(%d+) %$exec", "%1S_OR_B%2 $exec"))), "differs")
  end)
end

t.done()
