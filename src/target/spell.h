/* Immediates that are fields of an encoding, in the assembler's words. */
#pragma once

#include "target/legal/legal.h"

/* Whether an operand is such a field, and so no number to show in hex or as a float. If so, `words`
 * gets what it says: "vmcnt(0)", "glc slc", "row_shr:1", "neg abs". They are "" for a field that is
 * at its default. */
bool spell_operand(const Candidate *candidate, int index, Label *words);
/* The words of all the instruction's fields, with each source's name before its modifiers:
 * "src1:neg clamp". They are "" if there are none. */
Label spell_instr(const Candidate *candidate);
