#include "pass/split/web.h"

#include "analysis/cfg.h"

/* What an SSA register's def writes, and what is read where no def reaches. */
enum { ORIGINAL = 0 };

static unsigned new_value(GArray *values)
{
    Value value = {values->len, NO_REG};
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

static unsigned input_of(const Life *life, GArray *values, const Block *predecessor)
{
    return root_of(values, life_stretch(life, predecessor)->value_out);
}

static void join_at_entries(const Life *life, GArray *values)
{
    FOR_STRETCHES(stretch, life)
    {
        BlockList predecessors = cfg_predecessors(life->fn, stretch->block);
        for (unsigned i = 0; stretch->live_in && i < predecessors.count; i++) {
            unsigned input = input_of(life, values, predecessors.blocks[i]);
            web_of(values, stretch->value_in)->parent = input;
        }
    }
}

bool web_needs_phi(GArray *values, const Stretch *stretch)
{
    return stretch->live_in && root_of(values, stretch->value_in) == stretch->value_in;
}

/* Whether all that enters a block is one value, leaving aside what comes round from the block. */
static bool has_sole_input(const Life *life, GArray *values, const Stretch *stretch, unsigned *sole)
{
    BlockList predecessors = cfg_predecessors(life->fn, stretch->block);
    bool found = false;
    *sole = ORIGINAL;
    for (unsigned i = 0; i < predecessors.count; i++) {
        unsigned input = input_of(life, values, predecessors.blocks[i]);
        if (input == stretch->value_in)
            continue;
        if (found && input != *sole)
            return false;
        found = true;
        *sole = input;
    }
    return true;
}

/* For each value, the stretches whose PHIs read it. */
static GSList **list_readers(const Life *life, GArray *values)
{
    GSList **readers = g_new0(GSList *, values->len);
    FOR_STRETCHES(stretch, life)
    {
        BlockList predecessors = cfg_predecessors(life->fn, stretch->block);
        for (unsigned i = 0; stretch->live_in && i < predecessors.count; i++) {
            GSList **list = &readers[input_of(life, values, predecessors.blocks[i])];
            *list = g_slist_prepend(*list, stretch);
        }
    }
    return readers;
}

/* Every entry starts as a PHI. One with a sole input is that input, which may free its readers. */
static void remove_needless_phis(const Life *life, GArray *values)
{
    g_autofree GSList **readers = list_readers(life, values);
    GQueue work = G_QUEUE_INIT;
    FOR_STRETCHES(stretch, life)
    g_queue_push_tail(&work, stretch);
    for (Stretch *stretch; (stretch = g_queue_pop_head(&work));) {
        unsigned sole;
        if (!web_needs_phi(values, stretch) || !has_sole_input(life, values, stretch, &sole))
            continue;
        web_of(values, stretch->value_in)->parent = sole;
        for (const GSList *link = readers[stretch->value_in]; link; link = link->next) {
            if (web_needs_phi(values, link->data)) {
                g_queue_push_tail(&work, link->data);
                readers[sole] = g_slist_prepend(readers[sole], link->data);
            }
        }
    }
    for (unsigned i = 0; i < values->len; i++)
        g_slist_free(readers[i]);
}

GArray *web_build(Life *life, bool ssa)
{
    GArray *values = g_array_new(false, false, sizeof(Value));
    new_value(values);
    FOR_STRETCHES(stretch, life)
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
        if (life_position(cut->point) <= life_position(point) &&
            life_accesses_before(stretch, cut->point) == earlier)
            return cut->to;
    }
    return earlier ? stretch->accesses[earlier - 1].value : stretch->value_in;
}
