/* The figures that llc prints below a function's assembly, for the function as it is now. Asking is
 * cheap enough for every redraw of the screen. */
#pragma once

#include "analysis/live/liveness.h"
#include "function/occupancy.h"

enum {
    ESTIMATED_SGPRS = 1 << 0,
    ESTIMATED_VGPRS = 1 << 1,
    ESTIMATED_AGPRS = 1 << 2,
    ESTIMATED_SCRATCH = 1 << 3,
    ESTIMATED_OCCUPANCY = 1 << 4,
    ESTIMATED_LDS = 1 << 5, /* it uses some, and the file does not say how much */
};

typedef struct Resources {
    /* With those of the functions that it calls. The SGPRs include the extra ones. A bank that is
     * not yet allocated gives its peak pressure, or its budget if that is less. */
    unsigned sgprs, vgprs, agprs;
    unsigned extra_sgprs;
    uint64_t scratch; /* bytes for each lane */
    unsigned lds;     /* bytes for each work-group */
    Occupancy occupancy;
    unsigned spilled_sgprs, spilled_vgprs; /* dwords that its own instructions save */
    unsigned reloads;
    bool is_allocated;       /* it names no virtual register */
    bool has_unknown_callee; /* one that is indirect or not in the file, which may need more */
    unsigned estimated;
} Resources;

Resources resources_of(Function *fn);
/* The occupancy to show beside a peak of pressure. Before allocation that is what the peak allows,
 * once what is over the budget has been spilled. After it, it is the real one. */
unsigned resources_waves_at_peak(Function *fn, const Peak *peak);

/* What would let one more wave run. Each amount is the most that is allowed, or 0 if that resource
 * is not in the way. */
typedef struct NextWave {
    bool is_possible; /* by using less, with no other work-group size or attribute */
    unsigned vgprs, agprs, sgprs, lds;
} NextWave;

NextWave resources_next_wave(Function *fn, const Resources *resources);

/* Whether fewer VGPRs would be enough by themselves. */
static inline bool resources_only_vgprs_limit(NextWave next)
{
    return next.is_possible && next.vgprs && !next.agprs && !next.sgprs && !next.lds;
}
