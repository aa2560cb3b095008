/* Whether the lanes that run one instruction are those that ran another.
 *
 * Each function that can fail takes room for the reason, a clause, which may be NULL. */
#pragma once

#include "ir/ir.h"

/* Whether exec is the same at both. It looks only a short way along one block. */
bool divergence_same_exec(const Instr *from, const Instr *to, Label *why);
/* `copy` puts an SGPR's value in the active lanes. This says whether each lane that then comes to
 * `user` finds that value still in the SGPR. It does not if the lane left a loop early. */
bool divergence_keeps_scalar(Function *fn, const Operand *scalar, const Instr *copy,
                             const Instr *user, Label *why);
/* Whether every lane that reaches `to` was active when it last passed `from`, which defines an SGPR
 * as its first operand. */
bool divergence_lanes_were_active(Function *fn, const Instr *from, const Instr *to, Label *why);
