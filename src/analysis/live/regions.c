/* Draw each CFG edge as an arc over the blocks that it jumps past in the layout. If the same arcs
 * pass over two blocks, no edge enters or leaves what lies between them, so that is a region.
 * Blocks with the same arcs over them form a chain, and any two of a chain bound a region.
 *
 * One sweep finds the chains. It need not compare sets of arcs: their number and the latest one to
 * begin identify the set. A block that cannot be reached, or from which no exit can, ends all
 * chains.
 */
#include "analysis/live/regions.h"

typedef struct Chain {
    unsigned count;
    unsigned *blocks; /* in layout order */
} Chain;

/* An edge, by the blocks that it passes over. */
typedef struct Arc {
    unsigned last;
    /* The chain of the last block over which this was the latest arc, and how things stood. */
    Chain *chain;
    unsigned open, obstacles;
} Arc;

typedef struct Sweep {
    GArray *arcs;      /* a stack, from which ended arcs go only when they come to the top */
    unsigned *endings; /* how many arcs end at each block */
    unsigned open, obstacles;
} Sweep;

/* By position: whether a path leads to a block that has no successors. */
static bool *find_paths_to_exit(const Graph *graph)
{
    bool *finishes = g_new0(bool, graph->count);
    g_autoptr(GArray) work = g_array_new(false, false, sizeof(unsigned));
    for (unsigned b = 0; b < graph->count; b++)
        if ((finishes[b] = !graph->successors[b].count))
            g_array_append_val(work, b);
    for (unsigned next = 0; next < work->len; next++) {
        const Links *from = &graph->predecessors[g_array_index(work, unsigned, next)];
        for (unsigned i = 0; i < from->count; i++)
            if (!finishes[from->positions[i]]) {
                finishes[from->positions[i]] = true;
                g_array_append_val(work, from->positions[i]);
            }
    }
    return finishes;
}

static void open_arc(Sweep *sweep, unsigned last)
{
    g_array_append_vals(sweep->arcs, &(Arc){.last = last}, 1);
    sweep->endings[last]++;
    sweep->open++;
}

/* A forward edge passes over the blocks between its ends, and a backward one over its ends too. */
static Arc *latest_arc(Sweep *sweep, const Graph *graph, unsigned block)
{
    const Links *from = &graph->predecessors[block];
    for (unsigned i = 0; block && i < graph->successors[block - 1].count; i++)
        if (graph->successors[block - 1].positions[i] > block)
            open_arc(sweep, graph->successors[block - 1].positions[i] - 1);
    for (unsigned i = 0; i < from->count; i++)
        if (from->positions[i] > block)
            open_arc(sweep, from->positions[i]);
    while (g_array_index(sweep->arcs, Arc, sweep->arcs->len - 1).last < block)
        g_array_set_size(sweep->arcs, sweep->arcs->len - 1);
    return &g_array_index(sweep->arcs, Arc, sweep->arcs->len - 1);
}

static void link_chains(Graph *graph)
{
    g_autofree bool *finishes = find_paths_to_exit(graph);
    g_autofree unsigned *endings = g_new0(unsigned, graph->count);
    g_autoptr(GArray) arcs = g_array_new(false, false, sizeof(Arc));
    Sweep sweep = {.arcs = arcs, .endings = endings};
    open_arc(&sweep, graph->count - 1);
    for (unsigned b = 0; b < graph->count; b++) {
        Arc *arc = latest_arc(&sweep, graph, b);
        if (!arc->chain || arc->open != sweep.open || arc->obstacles != sweep.obstacles)
            arc->chain = ARENA_NEW(&graph->arena, Chain, 1);
        arc->open = sweep.open;
        arc->obstacles = sweep.obstacles;
        graph->chains[b] = arc->chain;
        arc->chain->count++;
        sweep.open -= endings[b];
        sweep.obstacles += !finishes[b] || !graph->successors[b].count ||
                           !cfg_is_reachable(graph->fn, graph->blocks[b]);
    }
}

static void find_chains(Graph *graph)
{
    graph->chains = ARENA_NEW(&graph->arena, Chain *, graph->count);
    link_chains(graph);
    for (unsigned b = 0; b < graph->count; b++) {
        Chain *chain = graph->chains[b];
        if (!chain->blocks) {
            chain->blocks = ARENA_NEW(&graph->arena, unsigned, chain->count);
            chain->count = 0;
        }
        chain->blocks[chain->count++] = b;
    }
}

unsigned regions_far_end(Graph *graph, unsigned block, unsigned limit)
{
    if (!graph->chains)
        find_chains(graph);
    const Chain *chain = graph->chains[block];
    bool forward = limit >= block;
    unsigned low = 0, high = chain->count;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (chain->blocks[middle] < limit + forward)
            low = middle + 1;
        else
            high = middle;
    }
    return chain->blocks[low - forward];
}
