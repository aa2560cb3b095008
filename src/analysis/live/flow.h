/* Liveness between blocks, for one register at a time. */
#pragma once

#include "analysis/live/range.h"

/* Room to work in, for a function with that many blocks. */
struct Flow *flow_new(unsigned block_count);
void flow_free(struct Flow *flow);

/* Gives a settled range its runs. */
void flow_solve(RangeContext *context, Range *range);
const BlockRun *flow_run(const Range *range, unsigned block);
/* Whether the runs are sure to hold still, now that a block has another effect. */
bool flow_survives(RangeContext *context, const Range *range, unsigned block, LiveEffect before,
                   LiveEffect after);

typedef enum Direction {
    TOWARDS_USES,
    TOWARDS_DEFS,
    TOWARDS_WRITES, /* defs, but not the live-in lists of blocks after the first */
} Direction;

typedef struct Finding {
    PartMask parts;
    const RangeAccess *nearest; /* NULL if no part was found */
} Finding;

/* Which of some parts are defined on a path to a spot, or read on a path from it. */
Finding flow_search(RangeContext *context, const Range *range, Spot spot, PartMask parts,
                    Direction direction);
