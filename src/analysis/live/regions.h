/* Stretches of the layout that control enters only from the block before them, and leaves only to
 * the block after them, with every block on a path between the two.
 *
 * A register that such a region never touches is live in all of it or in none of it, so an
 * analysis can leap it. That keeps many long ranges over many blocks from costing their product. */
#pragma once

#include "analysis/cfg/graph.h"

/* The furthest block towards `limit`, and not past it, from which a region leads to `block` or to
 * which one leads from it. It is `block` itself if there is none. All are positions. */
unsigned regions_far_end(Graph *graph, unsigned block, unsigned limit);
