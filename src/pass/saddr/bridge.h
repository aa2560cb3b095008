/* The copies through which scalar code reads a value that has moved to a VGPR: see fixer.h. */
#pragma once

#include "pass/saddr/emit.h"

/* The bridge that a use reads, or NULL. */
Instr *bridge_of(const Fixer *fixer, const Operand *op);
/* The first bridge that any of its operands reads, or NULL. */
Instr *bridge_read_by(const Fixer *fixer, const Instr *mi);
/* The operand with no kill flag, reading the VGPR itself if it read a bridge. */
Operand bridge_bypass(const Fixer *fixer, Operand op);
/* Erases the bridges that these former operands were the last to read. */
void bridge_sweep(Fixer *fixer, const Operand *operands, int count);

/* The result of `def`, which had that class, is now a VGPR. Its scalar users get a bridge. */
void bridge_result(Fixer *fixer, Instr *def, RegClass scalar_class);
/* Makes a VGPR-to-SGPR copy the bridge for its scalar users, and gives the others its source. */
void bridge_adopt(Fixer *fixer, Instr *copy);

/* A sentence on what set off the current step. */
Label bridge_cause(const Fixer *fixer);
