/* Which lanes each instruction runs in, for code that si-wqm has yet to see. */
#pragma once

#include "ir/ir.h"

typedef enum __attribute__((packed)) LaneNeed {
    NEEDS_HELPERS = 1 << 0,      /* it feeds a value that must be right in whole quads */
    NEEDS_STRICT_QUADS = 1 << 1, /* the same, even in lanes that control flow has switched off */
    NEEDS_WHOLE_WAVE = 1 << 2,
    NEEDS_EXACT = 1 << 3,   /* helper lanes must not run it */
    HELPERS_AHEAD = 1 << 4, /* it needs helpers, or leads to one that does */
} LaneNeed;

typedef struct LanePlan {
    LaneNeed *needs; /* by instruction id; NULL if all run in the lanes that exec gives */
    bool is_lowered; /* si-wqm has run, and exec says it all */
    bool has_helpers;
    bool has_live_mask; /* something kills lanes, asks which are alive, or needs helpers */
    bool has_derivatives;
    Instr *sets_exec; /* SI_INIT_EXEC or its kin, if the entry block has one */
} LanePlan;

void lane_plan_init(LanePlan *plan, Function *fn);
void lane_plan_clear(LanePlan *plan);

static inline LaneNeed lane_plan_needs(const LanePlan *plan, const Instr *mi)
{
    return plan->needs ? plan->needs[mi->id] : 0;
}

/* Whether it compares the coordinates of a quad's lanes, if it is in a pixel shader. */
bool lane_plan_takes_derivatives(const Instr *mi);
/* Whether helper lanes would change what it does, and nothing says if it has them. */
bool lane_plan_leaves_open(const LanePlan *plan, const Instr *mi);
/* The opcode of a machine instruction, or the pseudo that an intrinsic stands for. */
Opcode lane_plan_opcode(const Instr *mi);
