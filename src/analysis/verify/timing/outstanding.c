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
    FOR_HOLDS (hold, holds)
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
    FOR_HOLDS (hold, holds) {
        hold->age +=
            queue && hold->counter == counter && hold->queue == queue && hold->age < oldest;
        if (counter == COUNTER_LOAD)
            hold->loads +=
                hold->counter == COUNTER_TRANSLATION && hold->queue && hold->loads < limit;
    }
    if (counter == COUNTER_EXPORT) {
        Waits full = waits_none();
        full.counts[counter] = limit;
        holds_wait(holds, full);
    }
}

/* Ages are merged in place on the way down the two, and then the new holds on the way back. */
bool holds_join(GArray *holds, const GArray *other)
{
    bool is_younger = false;
    unsigned ours = 0, added = 0;
    FOR_HOLDS (theirs, other) {
        uint64_t key = key_of(theirs);
        while (ours < holds->len && key_of(hold_at(holds, ours)) < key)
            ours++;
        if (ours == holds->len || key_of(hold_at(holds, ours)) != key) {
            added++;
            continue;
        }
        Hold *hold = hold_at(holds, ours);
        uint8_t loads = MIN(hold->loads, theirs->loads);
        is_younger |= theirs->age < hold->age || loads < hold->loads;
        *hold = theirs->age < hold->age ? *theirs : *hold;
        hold->loads = loads;
    }
    ours = holds->len;
    g_array_set_size(holds, ours + added);
    for (unsigned to = holds->len, from = other->len; to > ours;) {
        uint64_t key = key_of(hold_at(other, from - 1));
        bool takes_ours = ours && key_of(hold_at(holds, ours - 1)) >= key;
        from -= !takes_ours || key_of(hold_at(holds, ours - 1)) == key;
        *hold_at(holds, --to) = takes_ours ? *hold_at(holds, --ours) : *hold_at(other, from);
    }
    return is_younger || added;
}
