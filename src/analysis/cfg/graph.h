/* The control-flow graph as the analyses use it, with blocks known by their place in the layout.
 * Other layers ask cfg.h. */
#pragma once

#include "analysis/cfg/cfg.h"

#define NO_POSITION UINT_MAX

typedef struct Links {
    unsigned count;
    unsigned *positions;
    Block **blocks;
} Links;

typedef struct Graph {
    Function *fn;
    unsigned count, id_count;
    Block **blocks;      /* in layout order */
    unsigned *positions; /* by block id */
    GPtrArray *suspects; /* blocks whose implied successors an edit may have changed */

    /* What follows lives in the arena, and is made anew when the edition rises. */
    unsigned edition;
    Arena arena;
    Links *successors, *predecessors;
    bool *may_cycle; /* true of every block on a cycle, and of some others */
    struct Chain **chains;
    struct Dominators *dominators;
    struct LoopForest *forest;
    GPtrArray *loops;
} Graph;

/* It lasts until an EVENT_BLOCKS. */
Graph *graph_of(Function *fn);

/* NO_POSITION for a block that is not in the function. */
static inline unsigned graph_position(const Graph *graph, const Block *block)
{
    return block->id < graph->id_count ? graph->positions[block->id] : NO_POSITION;
}
