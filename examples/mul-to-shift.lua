-- A first rule: try a peephole, step it, ask why it stops, and check that no lane changed.
--
--   mirdbg --batch -l examples/mul-to-shift.lua examples/peephole.mir

mirdbg.rule "mul-to-shift" {
  match = { "%k = S_MOV_B32 #n", "%d = V_MUL_LO_U32_e64|S_MUL_I32 %x, %k" },
  where = function(m)
    return m.n > 0 and m.n & (m.n - 1) == 0, "not a power of two"
  end,
  replace = function(m)
    m.shift = math.floor(math.log(m.n, 2))
    return m.opcode == "S_MUL_I32" and "%d = S_LSHL_B32 %x, #shift" or "%d = V_LSHLREV_B32_e64 #shift, %x"
  end,
}

mirdbg.on_step("show", function(step)
  print(step.reason)
end)
mirdbg.exec "run rule:mul-to-shift"

for mi in mirdbg.fn():instrs() do
  if mi.opcode:find "MUL" then
    print(mirdbg.cmd.why(mi))
  end
end
print("check: " .. mirdbg.exec("check").verdict)
