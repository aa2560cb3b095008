#include "pass/split/web.h"

/* What an SSA register's def writes, and what is read where no def reaches. */
enum { ORIGINAL = 0 };

static unsigned new_value(GArray *values)
{
    Value value = {.parent = values->len};
    g_array_append_val(values, value);
    return value.parent;
}

Value *web_of(GArray *values, unsigned value)
{
    Value *all = (Value *)values->data;
    while (all[value].parent != value)
        value = all[value].parent = all[all[value].parent].parent;
    return &all[value];
}

static unsigned root_of(GArray *values, unsigned value)
{
    return web_of(values, value)->parent;
}

static unsigned number_accesses(LifeAccess *access, const LifeAccess *end, unsigned value,
                                GArray *values, bool ssa)
{
    for (; access != end; access++) {
        if (access->writes && !access->reads)
            value = ssa ? ORIGINAL : new_value(values);
        access->value = value;
    }
    return value;
}

static void number_stretch(Stretch *stretch, GArray *values, bool ssa)
{
    unsigned value = stretch->value_in = stretch->live_in ? new_value(values) : ORIGINAL;
    unsigned done = 0;
    for (unsigned i = 0; i <= stretch->cut_count; i++) {
        Cut *cut = i < stretch->cut_count ? &stretch->cuts[i] : NULL;
        unsigned end = cut ? life_accesses_before(stretch, cut->point) : stretch->access_count;
        if (end > done)
            value = number_accesses(stretch->accesses + done, stretch->accesses + end, value,
                                    values, ssa);
        done = end;
        if (cut) {
            cut->from = value;
            value = cut->to = new_value(values);
        }
    }
    stretch->value_out = value;
}

static void join_at_entries(const Life *life, GArray *values)
{
    FOR_STRETCHES (stretch, life)
        FOR_ENTRIES (entry, stretch) {
            unsigned input = root_of(values, entry->from->value_out);
            web_of(values, stretch->value_in)->parent = input;
        }
}

bool web_needs_phi(GArray *values, const Stretch *stretch)
{
    return stretch->live_in && root_of(values, stretch->value_in) == stretch->value_in;
}

static bool is_back_edge(Function *fn, const Block *from, const Block *to)
{
    const Loop *loop = cfg_loop_of(fn, to);
    return loop && loop->header == to && cfg_loop_contains(fn, loop, from);
}

/* What comes round a loop with a cut in it is never what went in. */
static void mark_loops_with_cuts(const Life *life)
{
    FOR_STRETCHES (stretch, life)
        stretch->heads_cut_loop = false;
    FOR_STRETCHES (stretch, life) {
        const Loop *loop = stretch->cut_count ? cfg_loop_of(life->fn, stretch->block) : NULL;
        for (; loop; loop = loop->parent) {
            Stretch *header = life_stretch(life, loop->header);
            if (!header || !header->live_in || header->heads_cut_loop)
                break;
            header->heads_cut_loop = true;
        }
    }
}

/* Every entry starts as a PHI. One that a single value reaches is that value. */
static void settle_entry(GArray *values, const Stretch *stretch)
{
    unsigned sole = ORIGINAL, inputs = 0;
    FOR_ENTRIES (entry, stretch) {
        if (entry->closes_loop)
            continue;
        unsigned input = root_of(values, entry->from->value_out);
        inputs += inputs == 0 || input != sole;
        sole = input;
    }
    if (inputs <= 1 && !stretch->heads_cut_loop)
        web_of(values, stretch->value_in)->parent = sole;
}

static void count_forward_edges(const Life *life, Stretch *stretch)
{
    FOR_ENTRIES (entry, stretch) {
        entry->closes_loop = is_back_edge(life->fn, entry->from->block, stretch->block);
        stretch->awaited += !entry->closes_loop;
    }
}

static void release_successors(const Stretch *stretch, GPtrArray *ready)
{
    FOR_EXITS (exit, stretch) {
        if (!exit->to->awaited || exit->closes_loop)
            continue;
        if (--exit->to->awaited == 0)
            g_ptr_array_add(ready, exit->to);
    }
}

static void settle_ready(GArray *values, GPtrArray *ready)
{
    while (ready->len) {
        Stretch *stretch = g_ptr_array_steal_index_fast(ready, ready->len - 1);
        if (stretch->live_in)
            settle_entry(values, stretch);
        release_successors(stretch, ready);
    }
}

/* Each block is settled after those that lead to it. A cycle that is no loop has no such order, so
 * one of its blocks keeps its PHI and lets the others go on. */
static void remove_needless_phis(const Life *life, GArray *values)
{
    g_autoptr(GPtrArray) ready = g_ptr_array_new();
    mark_loops_with_cuts(life);
    FOR_STRETCHES (stretch, life) {
        count_forward_edges(life, stretch);
        if (!stretch->awaited)
            g_ptr_array_add(ready, stretch);
    }
    settle_ready(values, ready);
    FOR_STRETCHES (stretch, life) {
        if (stretch->awaited) {
            stretch->awaited = 0;
            release_successors(stretch, ready);
            settle_ready(values, ready);
        }
    }
}

GArray *web_build(Life *life, bool ssa)
{
    GArray *values = g_array_new(false, false, sizeof(Value));
    new_value(values);
    FOR_STRETCHES (stretch, life)
        number_stretch(stretch, values, ssa);
    if (ssa)
        remove_needless_phis(life, values);
    else
        join_at_entries(life, values);
    return values;
}

unsigned web_value_at(const Stretch *stretch, Point point)
{
    unsigned earlier = life_accesses_before(stretch, point);
    for (unsigned i = stretch->cut_count; i-- > 0;) {
        const Cut *cut = &stretch->cuts[i];
        if (point_order(cut->point) <= point_order(point) &&
            life_accesses_before(stretch, cut->point) == earlier)
            return cut->to;
    }
    return earlier ? stretch->accesses[earlier - 1].value : stretch->value_in;
}
