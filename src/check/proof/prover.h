/* What the files that compare two graphs share. */
#pragma once

#include "check/proof/execs.h"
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
    Bdd lanes; /* of terms; for computations, BDD_TRUE if only a low dword is wanted */
    GoalKind kind;
    GoalFailure failure;
    bool is_swapped, may_swap; /* the way that it is being tried, and whether another is left */
    uint32_t dependents;       /* the first link of a list */
    /* Where its first try failed: the goal, and the use of `b` that it is about or NO_PARTNER. */
    uint32_t failed_goal, failed_use;
} ProofGoal;

/* That a goal rests on another, in one of its two ways. */
typedef struct GoalLink {
    uint32_t goal, use, next;
    bool is_swapped;
} GoalLink;

typedef struct Prover {
    const ValueGraph *before, *after;
    BddTable *table;
    LaneSets *sets;
    ExecMatch execs;
    EffectOrder *order;
    bool is_at_premise;    /* which must not be proved from itself */
    bool explains;         /* whether anyone will read why it fails */
    GArray *goals, *links; /* neither uses index 0 */
    TripleTable known[2];  /* by kind */
    GArray *open, *failing;
    size_t work_left;
    unsigned compared; /* how many operands that effects name were defined */
    Proof proof;
} Prover;

static inline ProofGoal *prover_goal(const Prover *prover, uint32_t index)
{
    return &g_array_index(prover->goals, ProofGoal, index);
}

static inline Bdd prover_lanes_before(const Prover *prover, uint32_t exec)
{
    return lane_sets_of_exec(prover->sets, exec);
}

static inline bool prover_is_exhausted(const Prover *prover)
{
    return !prover->work_left || bdd_is_exhausted(prover->table);
}

/* goals.c */

/* It makes the goal if it is new. */
uint32_t goals_find(Prover *prover, GoalKind kind, uint32_t a, uint32_t b, Bdd lanes);
/* The goal that two terms are equal in some lanes, or 0 if they plainly are. */
uint32_t goals_of_terms(Prover *prover, TermRef a, TermRef b, Bdd lanes);
/* Works until no goal is open. It returns false if the root fails, or if that takes too long. */
bool goals_settle(Prover *prover, uint32_t root);

/* explain.c */

/* `reader` and `use` say whose value a root goal is about, if it is about terms. */
Proof explain_failure(const ValueGraph *before, const ValueGraph *after, const GArray *goals,
                      uint32_t root, const Computation *reader, const TermUse *use,
                      bool knows_lanes);
