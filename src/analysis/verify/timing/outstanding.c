#include "analysis/verify/timing/outstanding.h"

GArray *holds_new(void)
{
    return g_array_new(false, false, sizeof(Hold));
}

static Hold *hold_at(const GArray *holds, unsigned index)
{
    return &g_array_index(holds, Hold, index);
}

static uint64_t key_of(const Hold *hold)
{
    return (uint64_t)hold->reg << 32 | hold->does << 16 | hold->kind << 12 | hold->counter << 8 |
           hold->queue << 4 | hold->path;
}

void holds_add(GArray *holds, Hold hold)
{
    unsigned index = holds->len;
    while (index && key_of(hold_at(holds, index - 1)) > key_of(&hold))
        index--;
    if (index && key_of(hold_at(holds, index - 1)) == key_of(&hold))
        *hold_at(holds, index - 1) = hold;
    else
        g_array_insert_val(holds, index, hold);
}

void holds_drop(GArray *holds, bool ends(const Hold *hold, const void *data), const void *data)
{
    unsigned kept = 0;
    FOR_HOLDS(hold, holds)
    if (!ends(hold, data))
        *hold_at(holds, kept++) = *hold;
    g_array_set_size(holds, kept);
}

static bool is_waited_for(const Hold *hold, const void *waits)
{
    return ((const Waits *)waits)->counts[hold->counter] <= hold->age;
}

void holds_wait(GArray *holds, Waits waits)
{
    holds_drop(holds, is_waited_for, &waits);
}

/* An export stalls while expcnt is full, which is as good as a wait. No other counter is documented
 * to do so, and there an operation stays at the largest count that can be waited for. */
void holds_age(GArray *holds, const Gpu *gpu, WaitCounter counter, WaitQueue queue)
{
    unsigned limit = counter_limit(gpu, counter), oldest = limit - (counter != COUNTER_EXPORT);
    FOR_HOLDS(hold, holds)
    hold->age += queue && hold->counter == counter && hold->queue == queue && hold->age < oldest;
    if (counter == COUNTER_EXPORT) {
        Waits full = waits_none();
        full.counts[counter] = limit;
        holds_wait(holds, full);
    }
}

bool holds_join(GArray *holds, const GArray *other)
{
    g_autoptr(GArray) before = g_array_copy(holds);
    bool is_news = false;
    unsigned next = 0;
    g_array_set_size(holds, 0);
    FOR_HOLDS(theirs, other)
    {
        for (; next < before->len && key_of(hold_at(before, next)) < key_of(theirs); next++)
            g_array_append_vals(holds, hold_at(before, next), 1);
        bool is_known = next < before->len && key_of(hold_at(before, next)) == key_of(theirs);
        const Hold *ours = is_known ? hold_at(before, next++) : NULL;
        const Hold *youngest = ours && ours->age <= theirs->age ? ours : theirs;
        is_news |= youngest == theirs;
        g_array_append_vals(holds, youngest, 1);
    }
    if (next < before->len)
        g_array_append_vals(holds, hold_at(before, next), before->len - next);
    return is_news;
}
