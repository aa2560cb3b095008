/* Sets of lanes, as Boolean functions of the conditions that a function has tested. */
#pragma once

#include "check/proof/bdd.h"
#include "check/proof/graph.h"

typedef struct LaneSets LaneSets;

LaneSets *lane_sets_new(const ValueGraph *graph, BddTable *table);
void lane_sets_free(LaneSets *sets);

/* The lanes that one of the graph's values of exec has on. */
Bdd lane_sets_of_exec(const LaneSets *sets, uint32_t exec);
/* A set of lanes is known at or after the start of a join. This gives a set that holds at least
 * those lanes, at the end of one of the join's predecessors. */
Bdd lane_sets_before_edge(const LaneSets *sets, Bdd lanes, uint32_t join, unsigned predecessor);
