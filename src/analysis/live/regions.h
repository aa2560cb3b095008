/* Single-entry, single-exit regions of the layout: runs of blocks that control enters only from the
 * block before them and leaves only to the block after them, with every block on a path between.
 *
 * A register that no instruction in such a region names is live in all of it or in none of it, so
 * liveness can skip the region. Without that, many long live ranges over many blocks would cost
 * their product. */
#pragma once

#include "analysis/cfg/graph.h"

/* The furthest block towards `limit`, and not past it, from which a region leads to `block` or to
 * which one leads from it. It is `block` itself if there is none. All are positions. */
unsigned regions_far_end(Graph *graph, unsigned block, unsigned limit);
