/* Missing waits and wait states: faults of code that is past the passes which insert them. */
#pragma once

#include "analysis/verify/verify.h"

/* What is wrong with the timing of one state. It stays valid when the function moves on. */
typedef struct Timing Timing;

/* It costs next to nothing for code that has virtual registers. */
Timing *timing_new(Function *fn);
void timing_free(Timing *timing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timing, timing_free)

/* A fault that the second has and the first lacks, lent by the second; or NULL. It is an unsure one
 * only if all are. If the first is past a pass, so is the second. This also finds a wait that no
 * longer orders memory at a barrier, an atomic or a cache invalidation, which is no fault of a
 * function taken alone. */
const Fault *timing_new_fault(const Timing *first, const Timing *second);

/* Says that llc's pipeline has run a pass such as "si-insert-waitcnts", and that the function's
 * current revision is its result. A pass that changes nothing leaves no other trace. */
void timing_note_pass(Function *fn, const char *pass);
