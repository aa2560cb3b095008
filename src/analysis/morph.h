/* Making a function become another by few edits, so that its instructions keep their identities. */
#pragma once

#include "ir/edit.h"

/* Afterwards `fn` has the blocks, instructions, register classes and header of `target`, as pending
 * edits; there are none if the two already say the same. Each instruction that analysis/match.h
 * finds in both is still the same Instr. `target` is another Function, and may then be freed. */
void morph_function(Function *fn, const Function *target);
