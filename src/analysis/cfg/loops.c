/* Natural loops. A cycle with several ways in is no loop, as in LLVM's MachineLoopInfo.
 * The blocks of all loops share one array, in which an inner loop is a slice of the outer. */
#include "analysis/cfg/graph.h"

typedef struct Nest {
    Loop loop;
    struct Nest *parent;
    struct Nest *outermost; /* so far; a link for union-find */
    Block **unfilled;
} Nest;

typedef struct LoopForest {
    Nest **innermost; /* by position */
    Block **members;
} LoopForest;

static Nest *outermost(Nest *nest)
{
    while (nest->outermost != nest)
        nest = nest->outermost = nest->outermost->outermost;
    return nest;
}

static void push_predecessors(const Graph *graph, const Block *block, const Block *header,
                              GPtrArray *work)
{
    const Links *from = &graph->predecessors[graph_position(graph, block)];
    for (unsigned i = 0; i < from->count; i++)
        if (cfg_dominates(graph->fn, header, from->blocks[i]))
            g_ptr_array_add(work, from->blocks[i]);
}

/* Walks back from the latches, stepping over the loops that were found before. */
static void find_loop(Graph *graph, Block *header, GPtrArray *work)
{
    Nest **innermost = graph->forest->innermost;
    push_predecessors(graph, header, header, work);
    if (!work->len)
        return;
    Nest *nest = ARENA_NEW(&graph->arena, Nest, 1);
    *nest = (Nest){.loop = {.header = header, .blocks.count = 1}, .outermost = nest};
    innermost[graph_position(graph, header)] = nest;
    while (work->len) {
        Block *block = g_ptr_array_steal_index(work, work->len - 1);
        Nest **owner = &innermost[graph_position(graph, block)];
        Nest *inner = *owner ? outermost(*owner) : NULL;
        if (inner == nest)
            continue;
        if (inner)
            inner->parent = inner->outermost = nest;
        else
            *owner = nest;
        nest->loop.blocks.count += inner ? inner->loop.blocks.count : 1;
        push_predecessors(graph, inner ? inner->loop.header : block, header, work);
    }
}

/* In preorder a header comes before the rest of its loop. */
static void lay_out(Graph *graph, BlockList order)
{
    Block **unfilled = graph->forest->members = ARENA_NEW(&graph->arena, Block *, order.count);
    for (unsigned i = 0; i < order.count; i++) {
        Nest *nest = graph->forest->innermost[graph_position(graph, order.blocks[i])];
        if (!nest)
            continue;
        if (nest->loop.header == order.blocks[i]) {
            Block ***room = nest->parent ? &nest->parent->unfilled : &unfilled;
            nest->loop.blocks.blocks = nest->unfilled = *room;
            *room += nest->loop.blocks.count;
            nest->loop.parent = nest->parent ? &nest->parent->loop : NULL;
            nest->loop.depth = nest->parent ? nest->parent->loop.depth + 1 : 1;
            g_ptr_array_add(graph->loops, &nest->loop);
        }
        *nest->unfilled++ = order.blocks[i];
    }
}

static const Graph *graph_with_loops(Function *fn)
{
    Graph *graph = graph_of(fn);
    if (graph->forest)
        return graph;
    g_autoptr(GPtrArray) work = g_ptr_array_new();
    BlockList order = cfg_preorder(fn);
    graph->loops = g_ptr_array_new();
    graph->forest = ARENA_NEW(&graph->arena, LoopForest, 1);
    graph->forest->innermost = ARENA_NEW(&graph->arena, Nest *, graph->count);
    for (unsigned i = order.count; i-- > 0;)
        find_loop(graph, order.blocks[i], work);
    lay_out(graph, order);
    return graph;
}

const Loop *cfg_loop_of(Function *fn, const Block *block)
{
    const Graph *graph = graph_with_loops(fn);
    unsigned b = graph_position(graph, block);
    const Nest *nest = b == NO_POSITION ? NULL : graph->forest->innermost[b];
    return nest ? &nest->loop : NULL;
}

bool cfg_loop_contains(Function *fn, const Loop *loop, const Block *block)
{
    const Loop *inner = cfg_loop_of(fn, block);
    return inner && inner->blocks.blocks >= loop->blocks.blocks &&
           inner->blocks.blocks < loop->blocks.blocks + loop->blocks.count;
}

const GPtrArray *cfg_loops(Function *fn)
{
    return graph_with_loops(fn)->loops;
}
