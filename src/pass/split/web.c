#include "pass/split/web.h"

/* What an SSA register's def writes, and what is read where no def reaches. */
enum { ORIGINAL = 0 };

static unsigned new_value(GArray *values)
{
    WebValue value = {.parent = values->len};
    g_array_append_val(values, value);
    return value.parent;
}

WebValue *web_of(GArray *values, unsigned value)
{
    WebValue *all = (WebValue *)values->data;
    while (all[value].parent != value)
        value = all[value].parent = all[all[value].parent].parent;
    return &all[value];
}

static unsigned root_of(GArray *values, unsigned value)
{
    return web_of(values, value)->parent;
}

static unsigned number_accesses(IntervalAccess *access, const IntervalAccess *end, unsigned value,
                                GArray *values, bool ssa)
{
    for (; access != end; access++) {
        if (access->writes && !access->reads)
            value = ssa ? ORIGINAL : new_value(values);
        access->value = value;
    }
    return value;
}

static void number_segment(LiveSegment *segment, GArray *values, bool ssa)
{
    unsigned value = segment->value_in = segment->live_in ? new_value(values) : ORIGINAL;
    unsigned done = 0;
    for (unsigned i = 0; i <= segment->cut_count; i++) {
        Cut *cut = i < segment->cut_count ? &segment->cuts[i] : NULL;
        unsigned end = cut ? interval_accesses_before(segment, cut->point) : segment->access_count;
        if (end > done)
            value = number_accesses(segment->accesses + done, segment->accesses + end, value,
                                    values, ssa);
        done = end;
        if (cut) {
            cut->from = value;
            value = cut->to = new_value(values);
        }
    }
    segment->value_out = value;
}

static void join_at_entries(const LiveInterval *interval, GArray *values)
{
    FOR_STRETCHES (segment, interval)
        FOR_ENTRIES (entry, segment) {
            unsigned input = root_of(values, entry->from->value_out);
            web_of(values, segment->value_in)->parent = input;
        }
}

bool web_needs_phi(GArray *values, const LiveSegment *segment)
{
    return segment->live_in && root_of(values, segment->value_in) == segment->value_in;
}

static bool is_back_edge(Function *fn, const Block *from, const Block *to)
{
    const Loop *loop = cfg_loop_of(fn, to);
    return loop && loop->header == to && cfg_loop_contains(fn, loop, from);
}

/* What comes round a loop with a cut in it is never what went in. */
static void mark_loops_with_cuts(const LiveInterval *interval)
{
    FOR_STRETCHES (segment, interval)
        segment->heads_cut_loop = false;
    FOR_STRETCHES (segment, interval) {
        const Loop *loop = segment->cut_count ? cfg_loop_of(interval->fn, segment->block) : NULL;
        for (; loop; loop = loop->parent) {
            LiveSegment *header = interval_segment(interval, loop->header);
            if (!header || !header->live_in || header->heads_cut_loop)
                break;
            header->heads_cut_loop = true;
        }
    }
}

/* Every entry starts as a PHI. One that a single value reaches is that value. */
static void settle_entry(GArray *values, const LiveSegment *segment)
{
    unsigned sole = ORIGINAL, inputs = 0;
    FOR_ENTRIES (entry, segment) {
        if (entry->closes_loop)
            continue;
        unsigned input = root_of(values, entry->from->value_out);
        inputs += inputs == 0 || input != sole;
        sole = input;
    }
    if (inputs <= 1 && !segment->heads_cut_loop)
        web_of(values, segment->value_in)->parent = sole;
}

static void count_forward_edges(const LiveInterval *interval, LiveSegment *segment)
{
    FOR_ENTRIES (entry, segment) {
        entry->closes_loop = is_back_edge(interval->fn, entry->from->block, segment->block);
        segment->awaited += !entry->closes_loop;
    }
}

static void release_successors(const LiveSegment *segment, GPtrArray *ready)
{
    FOR_EXITS (exit, segment) {
        if (!exit->to->awaited || exit->closes_loop)
            continue;
        if (--exit->to->awaited == 0)
            g_ptr_array_add(ready, exit->to);
    }
}

static void settle_ready(GArray *values, GPtrArray *ready)
{
    while (ready->len) {
        LiveSegment *segment = g_ptr_array_steal_index_fast(ready, ready->len - 1);
        if (segment->live_in)
            settle_entry(values, segment);
        release_successors(segment, ready);
    }
}

/* Each block is settled after those that lead to it. A cycle that is no loop has no such order, so
 * one of its blocks keeps its PHI and lets the others go on. */
static void remove_needless_phis(const LiveInterval *interval, GArray *values)
{
    g_autoptr(GPtrArray) ready = g_ptr_array_new();
    mark_loops_with_cuts(interval);
    FOR_STRETCHES (segment, interval) {
        count_forward_edges(interval, segment);
        if (!segment->awaited)
            g_ptr_array_add(ready, segment);
    }
    settle_ready(values, ready);
    FOR_STRETCHES (segment, interval) {
        if (segment->awaited) {
            segment->awaited = 0;
            release_successors(segment, ready);
            settle_ready(values, ready);
        }
    }
}

GArray *web_build(LiveInterval *interval, bool ssa)
{
    GArray *values = g_array_new(false, false, sizeof(WebValue));
    new_value(values);
    FOR_STRETCHES (segment, interval)
        number_segment(segment, values, ssa);
    if (ssa)
        remove_needless_phis(interval, values);
    else
        join_at_entries(interval, values);
    return values;
}

unsigned web_value_at(const LiveSegment *segment, Point point)
{
    unsigned earlier = interval_accesses_before(segment, point);
    for (unsigned i = segment->cut_count; i-- > 0;) {
        const Cut *cut = &segment->cuts[i];
        if (point_order(cut->point) <= point_order(point) &&
            interval_accesses_before(segment, cut->point) == earlier)
            return cut->to;
    }
    return earlier ? segment->accesses[earlier - 1].value : segment->value_in;
}
