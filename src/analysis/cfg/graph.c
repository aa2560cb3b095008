#include "analysis/cfg/graph.h"

#include "ir/cache.h"

static Instr *last_real_instr(Instr *mi)
{
    while (mi && instr_is_debug(mi))
        mi = mi->prev;
    return mi;
}

static bool bundle_is_barrier(const Instr *last)
{
    for (const Instr *mi = last; mi; mi = mi->flags & INSTR_BUNDLED ? mi->prev : NULL)
        if (instr_is(mi, IS_BARRIER))
            return true;
    return false;
}

static void add_implied(GPtrArray *found, Block *block)
{
    if (block && block->placed && !g_ptr_array_find(found, block, NULL))
        g_ptr_array_add(found, block);
}

void cfg_find_successors(const Block *block, GPtrArray *found)
{
    const BlockHead *head = block->head;
    g_ptr_array_set_size(found, 0);
    if (head->lists_successors) {
        for (unsigned i = 0; i < head->successor_count; i++)
            if (head->successors[i].to->placed)
                g_ptr_array_add(found, head->successors[i].to);
        return;
    }
    FOR_INSTRS (mi, block)
        FOR_OPERANDS (op, mi)
            if (op->kind == OPERAND_BLOCK && !instr_is_phi(mi))
                add_implied(found, op->block);
    if (!bundle_is_barrier(last_real_instr(block->last)))
        add_implied(found, block->next);
}

static void reserve_links(Graph *graph, Links *links, unsigned count)
{
    links->count = 0;
    links->positions = ARENA_NEW(&graph->arena, unsigned, count);
    links->blocks = ARENA_NEW(&graph->arena, Block *, count);
}

static void add_link(const Graph *graph, Links *links, Block *block)
{
    links->positions[links->count] = graph_position(graph, block);
    links->blocks[links->count++] = block;
}

/* A cycle through a block has an edge that leads backward over it in the layout. */
static void mark_cycles(Graph *graph)
{
    unsigned reach = 0;
    graph->may_cycle = ARENA_NEW(&graph->arena, bool, graph->count);
    for (unsigned b = 0; b < graph->count; b++) {
        const Links *from = &graph->predecessors[b];
        if (from->count)
            reach = MAX(reach, from->positions[from->count - 1] + 1);
        graph->may_cycle[b] = b < reach;
    }
}

static void link_blocks(Graph *graph)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    graph->successors = ARENA_NEW(&graph->arena, Links, graph->count);
    graph->predecessors = ARENA_NEW(&graph->arena, Links, graph->count);
    for (unsigned b = 0; b < graph->count; b++) {
        cfg_find_successors(graph->blocks[b], found);
        reserve_links(graph, &graph->successors[b], found->len);
        for (unsigned i = 0; i < found->len; i++) {
            add_link(graph, &graph->successors[b], found->pdata[i]);
            graph->predecessors[graph->successors[b].positions[i]].count++;
        }
    }
    for (unsigned b = 0; b < graph->count; b++)
        reserve_links(graph, &graph->predecessors[b], graph->predecessors[b].count);
    for (unsigned b = 0; b < graph->count; b++) {
        const Links *to = &graph->successors[b];
        for (unsigned i = 0; i < to->count; i++)
            add_link(graph, &graph->predecessors[to->positions[i]], graph->blocks[b]);
    }
    mark_cycles(graph);
}

static void unlink_blocks(Graph *graph)
{
    arena_free(&graph->arena);
    graph->chains = NULL;
    graph->dominators = NULL;
    graph->forest = NULL;
    g_clear_pointer(&graph->loops, g_ptr_array_unref);
}

static void *make_graph(Function *fn)
{
    Graph *graph = g_new0(Graph, 1);
    graph->fn = fn;
    graph->id_count = block_count(fn);
    g_autoptr(GPtrArray) placed = g_ptr_array_new();
    graph->positions = g_new(unsigned, graph->id_count);
    graph->suspects = g_ptr_array_new();
    for (unsigned id = 0; id < graph->id_count; id++)
        graph->positions[id] = NO_POSITION;
    FOR_BLOCKS (block, fn) {
        graph->positions[block->id] = graph->count++;
        g_ptr_array_add(placed, block);
    }
    graph->blocks = (Block **)g_ptr_array_steal(placed, NULL);
    link_blocks(graph);
    return graph;
}

static void free_graph(void *value)
{
    Graph *graph = value;
    unlink_blocks(graph);
    g_ptr_array_unref(graph->suspects);
    g_free(graph->blocks);
    g_free(graph->positions);
    g_free(graph);
}

static bool may_steer(const Instr *mi)
{
    FOR_OPERANDS (op, mi)
        if (op->kind == OPERAND_BLOCK)
            return !instr_is_phi(mi);
    return instr_is(mi, IS_BARRIER) ||
           (!instr_is_debug(mi) && bundle_is_barrier(last_real_instr(mi->prev)));
}

static bool observe_graph(void *value, const Event *event)
{
    Graph *graph = value;
    if (event->kind != EVENT_INSTR_LEAVES && event->kind != EVENT_INSTR_ENTERS)
        return event->kind != EVENT_BLOCKS;
    Block *block = event->instr->block;
    GPtrArray *suspects = graph->suspects;
    if (!block->head->lists_successors && may_steer(event->instr) &&
        (!suspects->len || suspects->pdata[suspects->len - 1] != block))
        g_ptr_array_add(suspects, block);
    return true;
}

static bool suspects_have_changed(const Graph *graph)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    for (unsigned i = 0; i < graph->suspects->len; i++) {
        const Block *block = graph->suspects->pdata[i];
        const Links *known = &graph->successors[graph_position(graph, block)];
        cfg_find_successors(block, found);
        if (found->len != known->count ||
            (found->len && memcmp(found->pdata, known->blocks, found->len * sizeof(void *)) != 0))
            return true;
    }
    return false;
}

Graph *graph_of(Function *fn)
{
    static const CacheKind kind = {make_graph, free_graph, observe_graph};
    Graph *graph = cache_get(fn, &kind);
    if (!graph->suspects->len)
        return graph;
    if (graph->suspects->len > graph->count || suspects_have_changed(graph)) {
        unlink_blocks(graph);
        link_blocks(graph);
        graph->edition++;
    }
    g_ptr_array_set_size(graph->suspects, 0);
    return graph;
}

static BlockList linked_blocks(const Graph *graph, const Links *links, const Block *block)
{
    unsigned b = graph_position(graph, block);
    return b == NO_POSITION ? (BlockList){0} : (BlockList){links[b].count, links[b].blocks};
}

BlockList cfg_successors(Function *fn, const Block *block)
{
    const Graph *graph = graph_of(fn);
    return linked_blocks(graph, graph->successors, block);
}

BlockList cfg_predecessors(Function *fn, const Block *block)
{
    const Graph *graph = graph_of(fn);
    return linked_blocks(graph, graph->predecessors, block);
}

unsigned cfg_layout_position(Function *fn, const Block *block)
{
    return graph_position(graph_of(fn), block);
}

int cfg_compare_instrs(Function *fn, const Instr *a, const Instr *b)
{
    if (a->block != b->block)
        return cfg_layout_position(fn, a->block) < cfg_layout_position(fn, b->block) ? -1 : 1;
    return instr_precedes(b, a) - instr_precedes(a, b);
}
