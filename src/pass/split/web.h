/* Which pieces a range falls into at its cuts.
 *
 * Each def, each cut and each entry to a block starts a value. Outside SSA, values that meet at a
 * block must share a register, and so form one web. In SSA they stay apart, and the entry's own
 * value is their PHI.
 */
#pragma once

#include "pass/split/interval.h"

typedef struct WebValue {
    unsigned parent; /* itself, for the one that stands for its web */
    Reg name;        /* NO_REG while it keeps the range's own */
    bool is_cut;     /* whether a cut reads it */
} WebValue;

/* Fills in the range's value numbers, and returns the array of WebValue that they index. */
GArray *web_build(LiveInterval *interval, bool ssa);
WebValue *web_of(GArray *values, unsigned value);
/* The value that the register has at a point, after any cut there. */
unsigned web_value_at(const LiveSegment *segment, Point point);
/* In SSA: whether the block needs a PHI. */
bool web_needs_phi(GArray *values, const LiveSegment *segment);
