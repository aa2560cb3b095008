/* Setting the passes of two compiles of one function side by side. */
#pragma once

#include "llc/timeline.h"

/* One pass, which one of the compiles may lack. */
typedef struct PassPair {
    const PassRecord *records[2]; /* NULL for the compile that lacks it */
    Revision *states[2];          /* after it; NULL before a compile has any */
} PassPair;

/* Every pass of either, in order, as an array of PassPair. A function that came from no compile has
 * the state as read after every pass. */
GArray *align_passes(const Function *first, const Function *second);

/* Whether it made a state in either compile. */
bool pass_pair_changes(const PassPair *pair);
/* "greedy,2", by the first compile's name if it has the pass. */
Label pass_pair_label(const PassPair *pair);
