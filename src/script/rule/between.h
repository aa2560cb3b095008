/* What lies between a definition and an instruction that it reaches. Every search here gives up
 * after a fixed distance, so that a rule's cost does not grow with the function. */
#pragma once

#include "ir/edit.h"

/* The one instruction whose write to the register reaches `reader`; NULL if that is unclear. */
Instr *between_find_def(Function *fn, Reg reg, Instr *reader);

/* Whether nothing on any path from `from` to `to`, which it dominates, may write the register; or,
 * for NO_REG, may write memory. If something may, `why` gets a clause: "is written at line 12". */
bool between_is_unwritten(Function *fn, Reg reg, const Instr *from, const Instr *to, Label *why);

/* Drops the `killed` flags that would end a register's life before `to` reads it. A physical one
 * is followed back only within the block, to its last write. */
void between_clear_kills(Function *fn, Reg reg, Instr *to);
