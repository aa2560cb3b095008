/* Sets of lanes, as Boolean functions of the conditions that a function has tested. */
#pragma once

#include "check/proof/bdd.h"
#include "check/proof/graph.h"

typedef struct LaneSets LaneSets;

/* The halves of a lane mask. In wave32 they are the same. */
typedef struct MaskPair {
    TermRef low, high;
} MaskPair;

/* Two masks that were taken to be equal. */
typedef struct MaskPremise {
    MaskPair before, after;
    uint32_t segment;
    const ExecValue *exec; /* of the second function, that rests on it */
} MaskPremise;

LaneSets *lane_sets_new(const ValueGraph *graph, BddTable *table);
/* For a graph with the same segments as the model's, in the same variables where its conditions
 * look like the model's. It lists those in `premises`. NULL if lanes leave its loops in another
 * way. */
LaneSets *lane_sets_beside(const LaneSets *model, const ValueGraph *graph, GArray *premises);
void lane_sets_free(LaneSets *sets);

/* False if a loop's invariant failed, so that lanes may seem to go where they cannot. */
bool lane_sets_are_exact(const LaneSets *sets);
/* The lanes that one of the graph's values of exec has on. */
Bdd lane_sets_of_exec(const LaneSets *sets, uint32_t exec);
/* A set of lanes is known at or after the start of a join. This gives a set that holds at least
 * those lanes, at the end of one of the join's predecessors. */
Bdd lane_sets_before_edge(const LaneSets *sets, Bdd lanes, uint32_t join, unsigned predecessor);
