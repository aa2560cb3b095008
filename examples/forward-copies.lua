-- A whole pass, a listing column and a hook.
--
--   mirdbg -l examples/forward-copies.lua FILE.mir
--   step forward-copies

mirdbg.pass "forward-copies" {
  help = "Let the users of a copy read its source, where the two have one class",
  begin = function(fn)
    return fn.is_ssa, "the function is not in SSA form"
  end,
  visit = function(mi)
    if mi.opcode ~= "COPY" or #mi ~= 2 or mi.is_bundled then
      return false
    end
    local copy, source = mi[1], mi[2]
    if not (copy.is_virtual and source.is_virtual) or source.subreg or source.is_undef then
      return false, "it is not a copy of one whole virtual register to another"
    elseif copy.class ~= source.class then
      return false, ("%s and %s are different classes"):format(copy.class, source.class)
    end
    copy:replace_uses(source)
    mi:erase()
    return ("The users of %s now read %s."):format(copy, source)
  end,
}

mirdbg.column("uses", function(mi)
  local result = mi[1]
  return result and result.is_def and result.is_virtual and #result:uses()
end)

mirdbg.on_step("still-legal", function(step)
  if step.instr then
    assert(step.instr:is_legal())
  end
end)
