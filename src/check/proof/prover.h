/* What the search for a proof shares with the account of its failure. */
#pragma once

#include "check/proof/masks.h"
#include "check/proof/order.h"

typedef enum __attribute__((packed)) GoalKind {
    GOAL_TERMS,        /* two terms are equal in some lanes */
    GOAL_COMPUTATIONS, /* two computations get the same values */
} GoalKind;

typedef enum __attribute__((packed)) GoalFailure {
    GOAL_STANDS,
    FAILS_BELOW,  /* a goal that it rests on fails */
    FAILS_VALUE,  /* they are different things */
    FAILS_EXEC,   /* they run in different lanes */
    FAILS_MEMORY, /* a store may come between the loads */
} GoalFailure;

/* `a` is in the first graph, and `b` in the second. */
typedef struct ProofGoal {
    uint32_t a, b;
    Bdd lanes;
    GoalKind kind;
    GoalFailure failure;
    bool is_swapped, may_swap; /* the way that it is being tried, and whether another is left */
    uint32_t dependents;       /* the first link of a list */
    /* Where its first try failed: the goal, and the use of `b` that it is about or NO_PARTNER. */
    uint32_t failed_goal, failed_use;
} ProofGoal;

/* `reader` and `use` say whose value a root goal is about, if it is about terms. */
Proof explain_failure(const ValueGraph *before, const ValueGraph *after, const GArray *goals,
                      uint32_t root, const Computation *reader, const TermUse *use,
                      bool knows_lanes);
