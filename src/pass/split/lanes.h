/* Where a vector copy moves every lane that matters.
 *
 * Each lane follows a path of the CFG, and is active in a block on that path from the block's
 * restore of exec to its closing branch. A copy between those two is safe, as long as exec changes
 * nowhere else while the register is live and no instruction reads the register across lanes.
 */
#pragma once

#include "pass/split/life.h"

/* The points of a block between which all the lanes that pass through it are active. */
typedef struct Window {
    Point top, bottom;
    const Instr *restore; /* just above the top, or NULL */
    const Instr *closer;  /* a terminator that is the restore, so that there is no such point */
} Window;

Window lanes_window(Function *fn, Block *block);
/* Whether copies of only the active lanes, at the range's cuts, keep all that is read later. */
bool lanes_are_kept(const Life *life, Label *why_not);
