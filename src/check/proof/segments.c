/* Cuts a function into segments, and numbers them so that two functions with the same control flow
 * get the same numbers. It goes by the branches, since lists of successors may be wrong. */
#include "analysis/cfg/cfg.h"
#include "check/proof/builder.h"
#include "target/traits.h"

enum { NO_SEGMENT = UINT32_MAX };

/* A segment that has been found. They are numbered once all are known. */
typedef struct FoundSegment {
    Leg start;
    uint32_t first_leg, leg_count;
    uint32_t successors[2], successor_count, visited_successors;
    bool is_walked;
    uint32_t number;
} FoundSegment;

typedef struct SegmentFinder {
    GraphBuilder *builder;
    GArray *found, *legs;
    uint32_t *edges_in, *joins; /* by block id */
} SegmentFinder;

BranchTest segments_branch_test(const Function *fn, const Instr *mi)
{
    Reg exec = gpu_exec(&fn->gpu), vcc = gpu_vcc(&fn->gpu);
    switch (mi->opcode) {
    case OP_S_CBRANCH_SCC0: return (BranchTest){REG_SCC, true};
    case OP_SI_BR_UNDEF:
    case OP_S_CBRANCH_SCC1: return (BranchTest){REG_SCC, false};
    case OP_S_CBRANCH_VCCZ: return (BranchTest){vcc, true};
    case OP_S_CBRANCH_VCCNZ: return (BranchTest){vcc, false};
    case OP_SI_IF:
    case OP_SI_ELSE:
    case OP_S_CBRANCH_EXECZ: return (BranchTest){exec, true};
    case OP_SI_LOOP:
    case OP_SI_WATERFALL_LOOP:
    case OP_S_CBRANCH_EXECNZ: return (BranchTest){exec, false};
    default: return (BranchTest){0};
    }
}

static Block *fallthrough(const Block *block)
{
    const BlockHead *head = block->head;
    for (unsigned i = 0; i < head->successor_count; i++)
        if (head->successors[i].to == block->next)
            return block->next;
    return head->lists_successors ? NULL : block->next;
}

/* Finds the end of a leg. If that is a conditional branch, it returns the branch's target. */
static Block *finish_leg(GraphBuilder *builder, Leg *leg)
{
    for (Instr *mi = leg->first; mi; mi = mi->next) {
        Block *target = NULL;
        if (!instr_is_phi(mi))
            FOR_OPERANDS (op, mi)
                target = op->kind == OPERAND_BLOCK ? op->block : target;
        if (!target && !instr_is(mi, IS_BRANCH | IS_BARRIER | IS_RETURN))
            continue;
        builder->mi = mi;
        leg->end = mi->next;
        if (target && target->placed && segments_branch_test(builder->fn, mi).reg)
            return target;
        if (target && target->placed && mi->opcode == OP_S_BRANCH)
            leg->leaves_to = target;
        else if (target || (instr_is(mi, IS_BRANCH) && !instr_is(mi, IS_RETURN)))
            builder_refuse(builder, "is a branch that the proof cannot follow");
        return NULL;
    }
    leg->leaves_to = fallthrough(leg->block);
    return NULL;
}

static Leg top_of(Block *block)
{
    return (Leg){block, block->first, .enters = true};
}

static void count_edges(SegmentFinder *finder)
{
    g_autoptr(GPtrArray) work = g_ptr_array_new();
    Block *entry = finder->builder->fn->first;
    finder->edges_in[entry->id] = 1;
    g_ptr_array_add(work, entry);
    for (unsigned next = 0; next < work->len; next++) {
        for (Leg leg = top_of(work->pdata[next]);; leg = (Leg){leg.block, .first = leg.end}) {
            Block *taken = finish_leg(finder->builder, &leg), *to = taken ? taken : leg.leaves_to;
            if (to && !finder->edges_in[to->id]++)
                g_ptr_array_add(work, to);
            if (!taken)
                break;
        }
    }
}

static bool only_moves(const Instr *mi)
{
    if (instr_is(mi, IS_SALU) && !instr_is(mi, IS_BRANCH | IS_SIDE_EFFECTS) &&
        instr_writes(mi, REG_EXEC))
        return true;
    return instr_is_copy(mi) || instr_is_phi(mi) ||
           instr_is(mi, IS_META | IS_MOVE_IMMEDIATE | IS_SPILL) ||
           opcode_has(mi->opcode, TRAIT_LANE_SPILL) || mi->opcode == OP_SI_END_CF ||
           mi->opcode == OP_S_BRANCH;
}

/* The join that a join's block leads to, if on the way it only moves values and restores exec. */
static Block *next_join(const SegmentFinder *finder, Block *block)
{
    enum { LONGEST = 1024 };
    const Loop *loop = NULL;
    unsigned length = 0;
    for (Block *at = block; length++ < LONGEST;) {
        Leg leg = top_of(at);
        for (const Instr *mi = at->first; mi; mi = mi->next)
            if (!only_moves(mi) || (!instr_is_debug(mi) && length++ > LONGEST))
                return NULL;
        if (finish_leg(finder->builder, &leg) || !(at = leg.leaves_to))
            return NULL;
        if (finder->edges_in[at->id] > 1)
            return (loop = cfg_loop_of(finder->builder->fn, block)) && loop->header == block ? NULL
                                                                                             : at;
    }
    return NULL;
}

/* Passes erase a join that does next to nothing, so such a join is repeated on each way into it. */
static bool is_join(SegmentFinder *finder, Block *block)
{
    enum { MOST_REPEATED = 6 };
    if (finder->edges_in[block->id] < 2)
        return false;
    if (finder->joins[block->id])
        return true;
    unsigned count = 0;
    for (Block *at = block; (at = next_join(finder, at));)
        if (++count > MOST_REPEATED)
            return true;
    return count == 0;
}

static FoundSegment *found_at(const SegmentFinder *finder, uint32_t index)
{
    return &g_array_index(finder->found, FoundSegment, index);
}

static uint32_t add_found(SegmentFinder *finder, Leg start)
{
    FoundSegment found = {.start = start};
    g_array_append_val(finder->found, found);
    return finder->found->len - 1;
}

/* A start that already leaves is a bare edge. The entry is one, from no block. */
static void walk(SegmentFinder *finder, uint32_t index)
{
    FoundSegment found = *found_at(finder, index);
    found.first_leg = finder->legs->len;
    for (Leg leg = found.start;; leg = top_of(leg.leaves_to)) {
        Block *taken = leg.leaves_to ? NULL : finish_leg(finder->builder, &leg);
        if (leg.block)
            g_array_append_val(finder->legs, leg);
        if (taken) {
            bool if_zero = segments_branch_test(finder->builder->fn, finder->builder->mi).if_zero;
            found.successors[if_zero] = add_found(finder, (Leg){leg.block, .leaves_to = taken});
            found.successors[!if_zero] = add_found(finder, (Leg){leg.block, .first = leg.end});
            found.successor_count = 2;
        } else if (leg.leaves_to && is_join(finder, leg.leaves_to)) {
            uint32_t *join = &finder->joins[leg.leaves_to->id];
            *join = *join ? *join : add_found(finder, top_of(leg.leaves_to));
            found.successors[found.successor_count++] = *join;
        }
        if (found.successor_count || !leg.leaves_to)
            break;
    }
    found.leg_count = finder->legs->len - found.first_leg;
    found.is_walked = true;
    *found_at(finder, index) = found;
}

static GArray *find_postorder(SegmentFinder *finder)
{
    GArray *order = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof(uint32_t));
    uint32_t entry = add_found(finder, (Leg){.leaves_to = finder->builder->fn->first});
    g_array_append_val(stack, entry);
    while (stack->len) {
        uint32_t index = g_array_index(stack, uint32_t, stack->len - 1);
        if (!found_at(finder, index)->is_walked)
            walk(finder, index);
        FoundSegment *found = found_at(finder, index);
        if (found->visited_successors == found->successor_count) {
            g_array_append_val(order, index);
            g_array_set_size(stack, stack->len - 1);
            continue;
        }
        uint32_t next = found->successors[found->visited_successors++];
        if (!found_at(finder, next)->is_walked)
            g_array_append_val(stack, next);
    }
    return order;
}

static void list_predecessors(ValueGraph *graph)
{
    uint32_t count = graph->segments->len, total = 0;
    for (uint32_t index = 0; index < count; index++) {
        const Segment *segment = graph_segment(graph, index);
        for (unsigned i = 0; i < segment->successor_count; i++)
            graph_segment(graph, segment->successors[i])->predecessor_count++;
    }
    for (uint32_t index = 0; index < count; index++) {
        Segment *segment = graph_segment(graph, index);
        segment->first_predecessor = total;
        total += segment->predecessor_count;
        segment->predecessor_count = 0;
    }
    g_array_set_size(graph->predecessors, total);
    for (uint32_t index = 0; index < count; index++) {
        const Segment *segment = graph_segment(graph, index);
        for (unsigned i = 0; i < segment->successor_count; i++) {
            Segment *to = graph_segment(graph, segment->successors[i]);
            uint32_t at = to->first_predecessor + to->predecessor_count++;
            g_array_index(graph->predecessors, uint32_t, at) = index;
        }
    }
}

static uint32_t common_dominator(const ValueGraph *graph, uint32_t a, uint32_t b)
{
    while (a != b) {
        uint32_t *later = a > b ? &a : &b;
        *later = graph_segment(graph, *later)->dominator;
    }
    return a;
}

static void find_dominators(ValueGraph *graph)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t index = 1; index < graph->segments->len; index++) {
            Segment *segment = graph_segment(graph, index);
            uint32_t dominator = graph_predecessor(graph, segment, 0);
            for (unsigned i = 1; i < segment->predecessor_count; i++) {
                uint32_t from = graph_predecessor(graph, segment, i);
                if (graph_segment(graph, from)->dominator != NO_SEGMENT)
                    dominator = common_dominator(graph, dominator, from);
            }
            changed |= dominator != segment->dominator;
            segment->dominator = dominator;
        }
    }
}

bool graph_dominates(const ValueGraph *graph, uint32_t a, uint32_t b)
{
    while (b > a)
        b = graph_segment(graph, b)->dominator;
    return a == b;
}

void segments_find(GraphBuilder *builder)
{
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(FoundSegment));
    g_autoptr(GArray) legs = g_array_new(false, false, sizeof(Leg));
    g_autofree uint32_t *edges_in = g_new0(uint32_t, block_count(builder->fn));
    g_autofree uint32_t *joins = g_new0(uint32_t, block_count(builder->fn));
    SegmentFinder finder = {builder, found, legs, edges_in, joins};
    count_edges(&finder);
    g_autoptr(GArray) order = find_postorder(&finder);
    for (uint32_t i = 0; i < order->len; i++)
        found_at(&finder, g_array_index(order, uint32_t, i))->number = order->len - 1 - i;

    for (uint32_t i = order->len; i--;) {
        const FoundSegment *from = found_at(&finder, g_array_index(order, uint32_t, i));
        Segment segment = {.successor_count = from->successor_count,
                           .dominator = from->number ? NO_SEGMENT : 0,
                           .block = from->start.block ? from->start.block->head->number : 0};
        for (unsigned k = 0; k < from->successor_count; k++)
            segment.successors[k] = found_at(&finder, from->successors[k])->number;
        g_array_append_val(builder->graph->segments, segment);
        g_array_append_val(builder->first_legs, builder->legs->len);
        for (uint32_t k = 0; k < from->leg_count; k++)
            g_array_append_val(builder->legs, g_array_index(legs, Leg, from->first_leg + k));
    }
    g_array_append_val(builder->first_legs, builder->legs->len);
    list_predecessors(builder->graph);
    find_dominators(builder->graph);
}
