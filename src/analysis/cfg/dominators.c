/* Depth-first orders, and dominators by Lengauer and Tarjan's method with path compression.
 * Here a block is known by its number in preorder, counting from 1; 0 is none. */
#include "analysis/cfg/graph.h"

typedef struct Node {
    unsigned parent; /* in the depth-first tree */
    unsigned dominator;
    unsigned enter, size; /* the interval that its dominator subtree covers */
} Node;

typedef struct Dominators {
    unsigned count;
    unsigned *numbers; /* by position */
    Block **preorder, **reverse_postorder;
    Node *nodes;
} Dominators;

typedef struct Scratch {
    unsigned semi, ancestor, best;
    unsigned bucket, next_in_bucket; /* the nodes that have this one as semidominator */
} Scratch;

static void walk(Graph *graph, Dominators *tree)
{
    g_autofree unsigned *edges_taken = g_new0(unsigned, graph->count);
    Block **finished = tree->reverse_postorder + graph->count;
    unsigned current = 1;
    tree->preorder[0] = graph->blocks[0];
    tree->numbers[0] = tree->count = 1;
    while (current) {
        unsigned b = graph_position(graph, tree->preorder[current - 1]);
        if (edges_taken[b] == graph->successors[b].count) {
            *--finished = graph->blocks[b];
            current = tree->nodes[current].parent;
            continue;
        }
        unsigned to = graph->successors[b].positions[edges_taken[b]++];
        if (!tree->numbers[to]) {
            tree->preorder[tree->count++] = graph->blocks[to];
            tree->nodes[tree->count].parent = current;
            tree->numbers[to] = current = tree->count;
        }
    }
    tree->reverse_postorder = finished;
}

/* The node with the least semidominator on the linked path above `node`. */
static unsigned best_above(Scratch *scratch, unsigned *path, unsigned node)
{
    unsigned length = 0;
    for (unsigned n = node; scratch[scratch[n].ancestor].ancestor; n = scratch[n].ancestor)
        path[length++] = n;
    while (length) {
        Scratch *below = &scratch[path[--length]];
        const Scratch *above = &scratch[below->ancestor];
        if (scratch[above->best].semi < scratch[below->best].semi)
            below->best = above->best;
        below->ancestor = above->ancestor;
    }
    return scratch[node].best;
}

static void find_dominators(const Graph *graph, Dominators *tree)
{
    g_autofree Scratch *scratch = g_new0(Scratch, tree->count + 1);
    g_autofree unsigned *path = g_new(unsigned, tree->count + 1);
    Node *nodes = tree->nodes;
    for (unsigned n = 1; n <= tree->count; n++)
        scratch[n].semi = scratch[n].best = n;
    for (unsigned n = tree->count; n > 1; n--) {
        const Links *from = &graph->predecessors[graph_position(graph, tree->preorder[n - 1])];
        for (unsigned i = 0; i < from->count; i++) {
            unsigned source = tree->numbers[from->positions[i]];
            unsigned semi = source ? scratch[best_above(scratch, path, source)].semi : n;
            scratch[n].semi = MIN(scratch[n].semi, semi);
        }
        unsigned parent = nodes[n].parent;
        scratch[n].next_in_bucket = scratch[scratch[n].semi].bucket;
        scratch[scratch[n].semi].bucket = n;
        scratch[n].ancestor = parent;
        for (unsigned m = scratch[parent].bucket; m; m = scratch[m].next_in_bucket) {
            unsigned best = best_above(scratch, path, m);
            nodes[m].dominator = scratch[best].semi < scratch[m].semi ? best : parent;
        }
        scratch[parent].bucket = 0;
    }
    for (unsigned n = 2; n <= tree->count; n++)
        if (nodes[n].dominator != scratch[n].semi)
            nodes[n].dominator = nodes[nodes[n].dominator].dominator;
}

/* A dominator has a lower number than what it dominates, so two sweeps stand in for a walk. */
static void number_subtrees(Dominators *tree)
{
    g_autofree unsigned *next_free = g_new0(unsigned, tree->count + 1);
    Node *nodes = tree->nodes;
    for (unsigned n = tree->count; n > 0; n--)
        nodes[nodes[n].dominator].size += ++nodes[n].size;
    for (unsigned n = 1; n <= tree->count; n++) {
        nodes[n].enter = next_free[nodes[n].dominator];
        next_free[nodes[n].dominator] += nodes[n].size;
        next_free[n] = nodes[n].enter + 1;
    }
}

static const Dominators *dominators_of(Graph *graph)
{
    if (graph->dominators)
        return graph->dominators;
    Dominators *tree = graph->dominators = ARENA_NEW(&graph->arena, Dominators, 1);
    if (!graph->count)
        return tree;
    tree->numbers = ARENA_NEW(&graph->arena, unsigned, graph->count);
    tree->preorder = ARENA_NEW(&graph->arena, Block *, graph->count);
    tree->reverse_postorder = ARENA_NEW(&graph->arena, Block *, graph->count);
    tree->nodes = ARENA_NEW(&graph->arena, Node, graph->count + 1);
    walk(graph, tree);
    find_dominators(graph, tree);
    number_subtrees(tree);
    return tree;
}

/* NULL for an unreachable block. */
static const Node *node_of(Graph *graph, const Block *block)
{
    const Dominators *tree = dominators_of(graph);
    unsigned b = graph_position(graph, block);
    return b != NO_POSITION && tree->numbers[b] ? &tree->nodes[tree->numbers[b]] : NULL;
}

BlockList cfg_preorder(Function *fn)
{
    const Dominators *tree = dominators_of(graph_of(fn));
    return (BlockList){tree->count, tree->preorder};
}

BlockList cfg_reverse_postorder(Function *fn)
{
    const Dominators *tree = dominators_of(graph_of(fn));
    return (BlockList){tree->count, tree->reverse_postorder};
}

bool cfg_is_reachable(Function *fn, const Block *block)
{
    return node_of(graph_of(fn), block) != NULL;
}

Block *cfg_immediate_dominator(Function *fn, const Block *block)
{
    Graph *graph = graph_of(fn);
    const Node *node = node_of(graph, block);
    return node && node->dominator ? graph->dominators->preorder[node->dominator - 1] : NULL;
}

bool cfg_dominates(Function *fn, const Block *a, const Block *b)
{
    if (a == b)
        return true;
    Graph *graph = graph_of(fn);
    const Node *above = node_of(graph, a), *below = node_of(graph, b);
    return above && below && below->enter - above->enter < above->size;
}

bool cfg_instr_dominates(Function *fn, const Instr *a, const Instr *b)
{
    return a->block == b->block ? !instr_precedes(b, a) : cfg_dominates(fn, a->block, b->block);
}
