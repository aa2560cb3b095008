/* Instructions that only put values together: PHI, REG_SEQUENCE and INSERT_SUBREG, and the markers
 * for whole-quad and whole-wave mode. Their inputs must be in the same bank as their result. */
#pragma once

#include "pass/saddr/fixer.h"

/* Both hold only for one that is well formed, with a result in SSA form for the first. */
bool join_is(const Fixer *fixer, const Instr *mi);
bool join_is_mode_marker(const Instr *mi);

/* The vector inputs of a scalar join get copies of their own, which go to be scored. */
FixerAction join_isolate_inputs;
/* A join that reads a bridge gets a vector result. */
FixerAction join_move;
/* A scalar REG_SEQUENCE that is only copied to vector registers is built there instead. */
FixerAction join_absorb_copy;
/* A vector PHI gets inputs of one class, which is AGPR if all of its users want that. */
FixerAction join_tidy_phi;
