/* What is live at a point, gathered by where it came from. */
#pragma once

#include "analysis/cfg/cfg.h"
#include "analysis/live/liveness.h"
#include "analysis/resources/origin.h"

typedef enum GroupBy { GROUP_BY_LINE, GROUP_BY_VARIABLE, GROUP_BY_LOOP } GroupBy;

typedef struct LiveGroup {
    char *label;
    /* Whether the innermost loop around the point, or else its block, names these values. If not,
     * they only pass through. Values of one line that differ in this make two groups. */
    bool is_used;
    unsigned dwords;
    GArray *regs;       /* of LiveReg */
    ValueOrigin origin; /* of the first of them */
} LiveGroup;

/* Of LiveGroup *, largest first. It is lent until the function changes, and asking again is free.
 */
const GPtrArray *live_groups_at(Function *fn, Point point, Bank bank, Counted counted, GroupBy by);
/* "the loop at bb.2 (gemm.cl:18)" */
Label live_groups_loop_label(Function *fn, const Loop *loop);
