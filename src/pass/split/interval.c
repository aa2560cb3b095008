#include "pass/split/interval.h"

#include "analysis/cfg/bundle.h"
#include "analysis/cfg/graph.h"

static uint64_t access_position(const IntervalAccess *access)
{
    return access->phi_operand ? UINT64_MAX : access->instr->order;
}

static int compare_blocks(const Block *a, const Block *b)
{
    return (a->head->number > b->head->number) - (a->head->number < b->head->number);
}

static int compare_accesses(const void *left, const void *right)
{
    const IntervalAccess *a = left, *b = right;
    if (a->block != b->block)
        return compare_blocks(a->block, b->block);
    return (access_position(a) > access_position(b)) - (access_position(a) < access_position(b));
}

static int compare_segments(const void *left, const void *right)
{
    return (int)(*(LiveSegment *const *)left)->position -
           (int)(*(LiveSegment *const *)right)->position;
}

static void add_use(LiveInterval *interval, const RegOperand *use)
{
    Instr *mi = use->instr;
    if (!operand_reads(reg_operand_of(use)) || instr_is_debug(mi))
        return;
    Point read = point_of_read(mi, reg_operand_of(use));
    IntervalAccess access = {bundle_of(interval->fn, mi).first, mi->block, .reads = true};
    if (!read.before)
        access = (IntervalAccess){mi, read.block, .phi_operand = use->index, .reads = true};
    g_array_append_val(interval->accesses, access);
}

static void add_def(LiveInterval *interval, const RegOperand *def, bool defs_read)
{
    const Operand *op = reg_operand_of(def);
    IntervalAccess access = {bundle_of(interval->fn, def->instr).first, def->instr->block,
                             .writes = true};
    access.reads = (op->subreg && !(op->flags & REG_UNDEF)) ||
                   (defs_read && def->instr->opcode != OP_IMPLICIT_DEF);
    g_array_append_val(interval->accesses, access);
}

static void merge_same_instruction(GArray *accesses)
{
    IntervalAccess *all = (IntervalAccess *)accesses->data;
    unsigned kept = 0;
    for (unsigned i = 0; i < accesses->len; i++) {
        IntervalAccess *last = kept ? &all[kept - 1] : NULL;
        if (last && last->instr == all[i].instr && !last->phi_operand && !all[i].phi_operand) {
            last->reads |= all[i].reads;
            last->writes |= all[i].writes;
        } else {
            all[kept++] = all[i];
        }
    }
    g_array_set_size(accesses, kept);
}

static bool is_in_idle_loop(const LiveInterval *interval, const Block *block)
{
    return interval->idle_loop && cfg_loop_contains(interval->fn, interval->idle_loop, block);
}

LiveSegment *interval_segment(const LiveInterval *interval, const Block *block)
{
    return g_hash_table_lookup(
        interval->by_block, is_in_idle_loop(interval, block) ? interval->idle_loop->header : block);
}

BlockList interval_blocks(const LiveInterval *interval, const LiveSegment *segment)
{
    return is_in_idle_loop(interval, segment->block) ? interval->idle_loop->blocks
                                                     : (BlockList){1, &segment->block};
}

static LiveSegment *segment_for(LiveInterval *interval, Block *block, unsigned position)
{
    if (is_in_idle_loop(interval, block)) {
        block = interval->idle_loop->header;
        position = cfg_layout_position(interval->fn, block);
    }
    LiveSegment *segment = g_hash_table_lookup(interval->by_block, block);
    if (!segment) {
        segment = ARENA_NEW(&interval->arena, LiveSegment, 1);
        segment->block = block;
        segment->position = position;
        segment->live_in = true;
        g_ptr_array_add(interval->segments, segment);
        g_hash_table_insert(interval->by_block, block, segment);
    }
    return segment;
}

static void add_entries(LiveInterval *interval, LiveSegment *segment, const Links *predecessors)
{
    segment->entry_count = predecessors->count;
    segment->entries = ARENA_NEW(&interval->arena, LiveEdge, predecessors->count);
    for (unsigned i = 0; i < predecessors->count; i++) {
        LiveSegment *above =
            segment_for(interval, predecessors->blocks[i], predecessors->positions[i]);
        segment->entries[i] = (LiveEdge){.from = above, .to = segment, .next_exit = above->exits};
        above->exits = &segment->entries[i];
    }
}

void interval_spread(LiveInterval *interval, const Loop *idle_loop)
{
    const Graph *graph = graph_of(interval->fn);
    interval->idle_loop = idle_loop;
    for (unsigned i = 0; i < interval->segments->len; i++) {
        LiveSegment *segment = interval->segments->pdata[i];
        if (segment->live_in && segment->position != NO_POSITION)
            add_entries(interval, segment, &graph->predecessors[segment->position]);
    }
    g_ptr_array_sort(interval->segments, compare_segments);
}

bool interval_is_accessed_in(const LiveInterval *interval, const Loop *loop)
{
    for (unsigned i = 0; i < interval->accesses->len; i++)
        if (cfg_loop_contains(interval->fn, loop,
                              g_array_index(interval->accesses, IntervalAccess, i).block))
            return true;
    return false;
}

void interval_init(LiveInterval *interval, Function *fn, Reg reg, bool defs_read)
{
    *interval = (LiveInterval){.fn = fn,
                               .reg = reg,
                               .accesses = g_array_new(false, false, sizeof(IntervalAccess)),
                               .segments = g_ptr_array_new(),
                               .by_block = g_hash_table_new(NULL, NULL)};
    FOR_USES (use, fn, reg)
        add_use(interval, use);
    FOR_DEFS (def, fn, reg)
        add_def(interval, def, defs_read);
    g_array_sort(interval->accesses, compare_accesses);
    merge_same_instruction(interval->accesses);

    for (unsigned i = 0; i < interval->accesses->len; i++) {
        IntervalAccess *access = &g_array_index(interval->accesses, IntervalAccess, i);
        LiveSegment *segment =
            segment_for(interval, access->block, cfg_layout_position(fn, access->block));
        if (segment->access_count++ == 0) {
            segment->accesses = access;
            segment->live_in = access->reads;
        }
    }
}

void interval_clear(LiveInterval *interval)
{
    g_clear_pointer(&interval->accesses, g_array_unref);
    g_clear_pointer(&interval->segments, g_ptr_array_unref);
    arena_free(&interval->arena);
    g_clear_pointer(&interval->by_block, g_hash_table_unref);
}

unsigned interval_accesses_before(const LiveSegment *segment, Point point)
{
    unsigned low = 0, high = segment->access_count;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (access_position(&segment->accesses[middle]) < point_order(point))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
