/* Running totals of what a function's own instructions name: physical registers, spills and
 * callees. Each edit updates them, so asking costs the same in a function of any size. */
#pragma once

#include "ir/ir.h"

typedef struct RegisterUsage {
    unsigned sgprs, vgprs, agprs; /* one more than the highest that is named */
    bool uses_vcc, uses_flat_scratch;
    bool has_virtual, has_ds;
    /* In dwords, summed over the instructions that save them, as llc's remarks count spills. */
    unsigned spilled_sgprs, spilled_vgprs;
    unsigned reloads; /* instructions */
} RegisterUsage;

RegisterUsage usage_of(Function *fn);
/* Name -> how many calls name it. An indirect call has the name "". It is lent until an edit. */
GHashTable *usage_callees(Function *fn);
/* Whether a physical VGPR's lanes hold spilled SGPRs and nothing else. */
bool usage_is_spill_vgpr(Function *fn, Reg reg);

/* A save of an SGPR to a VGPR's lane or a reload from it, or the V_WRITELANE_B32 or V_READLANE_B32
 * that these become. A kernel's own accesses to a fixed lane look the same: see above. */
typedef struct LaneAccess {
    const Operand *vgpr, *sgpr; /* both NULL for any other instruction */
    unsigned lane;
    bool writes, is_pseudo;
} LaneAccess;

LaneAccess usage_lane_access(const Instr *mi);
