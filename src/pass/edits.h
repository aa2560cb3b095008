/* Small edits that several passes make. */
#pragma once

#include "ir/edit.h"

/* Takes the flags off each operand that overlaps `reg`, or off all for NO_REG. Returns whether any
 * had one. */
bool edits_drop_flags(Function *fn, Instr *mi, Reg reg, unsigned flags);
