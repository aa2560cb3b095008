/* Copies that cross between the scalar and the vector registers. */
#pragma once

#include "pass/saddr/emit.h"

bool crossing_is_to_scalar(const Fixer *fixer, const Instr *mi);
bool crossing_is_to_vector(const Fixer *fixer, const Instr *mi);

/* First sight of a copy to an SGPR: it is settled at once, or else goes to be scored. */
FixerAction crossing_sort;
/* A copy whose source is in a VGPR gives up being scalar. */
FixerAction crossing_move;
/* A copy to an SGPR stays scalar, as readfirstlanes. */
FixerAction crossing_keep;

/* A copy to a VGPR whose users would all take the SGPR gets a scalar result. */
bool crossing_could_be_scalar(Fixer *fixer, const Instr *mi);
FixerAction crossing_make_scalar;

/* Gives `result` the constant in the vector register that `op` names, by a scalar move.
 * It returns false, with no edit, if that is no constant. */
bool crossing_remake_constant(EmitSite *site, Operand result, const Operand *op);
