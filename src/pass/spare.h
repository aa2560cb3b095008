/* Finding physical registers that a rewrite may borrow for the length of one instruction. */
#pragma once

#include "ir/edit.h"

/* Whether the instruction or anything after it needs the value that the register has before it,
 * or the instruction writes the register. */
bool spare_is_occupied(Function *fn, Reg reg, Instr *mi);
/* The first register that is free around the instruction, of those as wide as `first` that follow
 * one another from `first` up to the dword `end`. NO_REG if there is none. */
Reg spare_find(Function *fn, Instr *mi, Reg first, unsigned end);
