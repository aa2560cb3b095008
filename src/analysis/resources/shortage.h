/* Why allocation fails. The allocator can spill any value that merely lives across an instruction,
 * but not what that instruction reads and writes, nor a physical register that is live there. */
#pragma once

#include "analysis/live/liveness.h"
#include "ir/history.h"

typedef struct RegisterShortage {
    Instr *instr; /* NULL if there is none */
    Bank bank;
    unsigned needed, limit; /* in dwords */
    GArray *values;         /* of LiveReg: all that must be in registers at once */
} RegisterShortage;

/* The instruction that is furthest over the budget. With `or_nearest`, the one that comes nearest
 * if none is over: alignment and reserved registers can make that one fail too. */
RegisterShortage shortage_find(Function *fn, bool or_nearest);
/* The same for the states that an allocator started from, on the way to the present one. It gives
 * the latest that has a shortage, or NULL, and leaves the function in the state that it gives. */
Revision *shortage_visit_allocations(Function *fn, bool or_nearest, RegisterShortage *shortage);
void shortage_clear(RegisterShortage *shortage);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RegisterShortage, shortage_clear)
