/* How many registers the allocator may hand out to a function, and what set that. */
#pragma once

#include "ir/ir.h"

typedef enum BudgetCause {
    BUDGET_HARDWARE,     /* a wave can name no more */
    BUDGET_WORK_GROUP,   /* the waves of the largest work-group must fit on one compute unit */
    BUDGET_WAVES_PER_EU, /* the least that amdgpu-waves-per-eu asks for */
    BUDGET_ATTRIBUTE,    /* amdgpu-num-vgpr or amdgpu-num-sgpr */
} BudgetCause;

typedef struct Budget {
    unsigned vectors; /* VGPRs and AGPRs together where they share a file, and else of each */
    unsigned vgprs, agprs;
    unsigned sgprs; /* without those set aside for vcc, XNACK and flat scratch */
    BudgetCause vector_cause, sgpr_cause;
} Budget;

Budget budget_of(Function *fn);
/* "hardware", "work-group", "waves-per-eu" or "attribute". */
const char *budget_cause_name(BudgetCause cause);

unsigned budget_of_vgprs(Function *fn);
/* How many it can use without lowering the occupancy that its work-groups and LDS already set. */
unsigned budget_at_no_cost(Function *fn);
