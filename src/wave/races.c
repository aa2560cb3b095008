/* Vector clocks, as in FastTrack. Each wave counts its releases, and knows how far it has heard
 * from every other. A barrier's signal releases and its wait acquires. An atomic does both through
 * its address, whatever its ordering says, since fences are gone from the code once they are
 * lowered.
 *
 * Each dword remembers the last store to each of its bytes, and each wave's last load. An access
 * races with one of those if its wave has not heard from the other since. */
#include "wave/races.h"

enum { SYNC_CLOCKS = 64, LINE_DWORDS = 16 };

typedef struct Clock {
    uint32_t of[GROUP_WAVES];
} Clock;

/* An access that some later one may race with. */
typedef struct Stamp {
    uint32_t time; /* on its wave's clock; 0 if there was none */
    uint32_t site; /* an index into the sites */
    uint8_t wave, lane, bytes;
    bool is_atomic;
} Stamp;

typedef struct AccessSite {
    const Program *program;
    const Step *step;
} AccessSite;

/* Two stamps of each kind, from different waves, find every race that a lost barrier causes. */
typedef struct Shadow {
    Stamp stores[2], loads[2];
    bool has_raced;
} Shadow;

typedef struct ShadowLine {
    uint64_t number;
    Shadow dwords[LINE_DWORDS];
} ShadowLine;

struct Races {
    Observer observer;
    unsigned wave_count;
    Clock waves[GROUP_WAVES], signalled, completed, atomics[SYNC_CLOCKS];
    GHashTable *lines; /* a set */
    ShadowLine *last_line;
    GArray *sites, *found;
};

static void join(const Races *races, Clock *to, const Clock *from)
{
    for (unsigned wave = 0; wave < races->wave_count; wave++)
        to->of[wave] = MAX(to->of[wave], from->of[wave]);
}

static void release(Races *races, unsigned wave, Clock *to)
{
    join(races, to, &races->waves[wave]);
    races->waves[wave].of[wave]++;
}

static void see_barrier(Observer *self, Machine *machine, BarrierEvent event)
{
    Races *races = (Races *)self;
    if (event == BARRIER_SIGNALLED)
        release(races, machine->index, &races->signalled);
    if (event == BARRIER_PASSED)
        join(races, &races->waves[machine->index], &races->completed);
    if (event != BARRIER_COMPLETE)
        return;
    for (unsigned wave = 0; wave < races->wave_count; wave++)
        if (machine->group->waves[wave]->state == RUN_FINISHED)
            release(races, wave, &races->signalled);
    races->completed = races->signalled;
}

static Shadow *shadow_at(Races *races, uint64_t address)
{
    uint64_t dword = address / DWORD_BYTES, number = dword / LINE_DWORDS;
    ShadowLine *line = races->last_line;
    if (!line || line->number != number)
        line = g_hash_table_lookup(races->lines, &number);
    if (!line) {
        line = g_new0(ShadowLine, 1);
        line->number = number;
        g_hash_table_add(races->lines, line);
    }
    races->last_line = line;
    return &line->dwords[dword % LINE_DWORDS];
}

static RacingAccess access_of(const Races *races, Stamp stamp, bool stores)
{
    const AccessSite *site = &g_array_index(races->sites, AccessSite, stamp.site);
    return (RacingAccess){site->program, site->step, stamp.wave, stamp.lane, stores};
}

static const Stamp *find_unordered(const Races *races, const Stamp *earlier, Stamp now)
{
    for (const Stamp *each = earlier; each < earlier + 2; each++)
        if (each->bytes & now.bytes && each->time > races->waves[now.wave].of[each->wave] &&
            !(each->is_atomic && now.is_atomic))
            return each;
    return NULL;
}

static void remember(Stamp *stamps, Stamp now)
{
    if (stamps[0].wave != now.wave)
        stamps[1] = stamps[0];
    else if (stamps[0].time == now.time && stamps[0].is_atomic == now.is_atomic)
        now.bytes |= stamps[0].bytes;
    stamps[0] = now;
}

static void touch(Races *races, uint64_t address, Stamp now, bool stores)
{
    Shadow *shadow = shadow_at(races, address);
    const Stamp *store = find_unordered(races, shadow->stores, now);
    const Stamp *other = store || !stores ? store : find_unordered(races, shadow->loads, now);
    if (other && !shadow->has_raced) {
        Race race = {address, access_of(races, *other, store), access_of(races, now, stores)};
        g_array_append_val(races->found, race);
        shadow->has_raced = true;
    }
    remember(stores ? shadow->stores : shadow->loads, now);
}

static Clock *atomic_clock(Races *races, uint64_t address)
{
    return &races->atomics[scramble(0, address / DWORD_BYTES) % SYNC_CLOCKS];
}

static void see_access(Observer *self, Machine *machine, const MemoryEvent *event)
{
    Races *races = (Races *)self;
    const Access *access = event->access;
    LaneMask lanes = event->lanes & ~event->on_stack;
    /* Nothing may write what an invariant or scalar load reads, so a compiler moves those freely.
     */
    if (!lanes || (!event->stores && (access->alias_info.is_invariant || access->scalar)))
        return;
    Clock *own = &races->waves[machine->index];
    Stamp now = {own->of[machine->index], races->sites->len, machine->index,
                 .is_atomic = access->is_atomic};
    g_array_append_val(races->sites, ((AccessSite){machine->frame->program, event->step}));
    FOR_LANES (lane, access->is_atomic && event->loads ? lanes : 0)
        join(races, own, atomic_clock(races, event->addresses[lane]));
    FOR_LANES (lane, lanes) {
        uint64_t address = event->addresses[lane];
        Region region = address_region(address);
        if (region == REGION_PRIVATE || region == REGION_IMAGES || region == REGION_NOWHERE ||
            region == REGION_EXPORTS)
            continue;
        now.lane = lane;
        for (unsigned left = access->bytes, count; left; left -= count, address += count) {
            unsigned skipped = address % DWORD_BYTES;
            count = MIN(left, DWORD_BYTES - skipped);
            now.bytes = low_bits(count) << skipped;
            touch(races, address - skipped, now, event->stores);
        }
    }
    FOR_LANES (lane, access->is_atomic && event->stores ? lanes : 0)
        release(races, machine->index, atomic_clock(races, event->addresses[lane]));
}

static unsigned hash_line(const void *number)
{
    return scramble(0, *(const uint64_t *)number);
}

Races *races_new(void)
{
    Races *races = g_new0(Races, 1);
    races->lines = g_hash_table_new_full(hash_line, g_int64_equal, g_free, NULL);
    races->sites = g_array_new(false, false, sizeof(AccessSite));
    races->found = g_array_new(false, false, sizeof(Race));
    return races;
}

void races_free(Races *races)
{
    g_hash_table_unref(races->lines);
    g_array_unref(races->sites);
    g_array_unref(races->found);
    g_free(races);
}

Observer *races_start(Races *races, unsigned wave_count)
{
    *races = (Races){.observer = {.access = see_access, .barrier = see_barrier},
                     .wave_count = wave_count,
                     .lines = races->lines,
                     .sites = g_array_set_size(races->sites, 0),
                     .found = g_array_set_size(races->found, 0)};
    g_hash_table_remove_all(races->lines);
    for (unsigned wave = 0; wave < wave_count; wave++)
        races->waves[wave].of[wave] = 1;
    return &races->observer;
}

const GArray *races_found(const WorkGroup *group)
{
    return group->races && group->races->found->len ? group->races->found : NULL;
}

bool races_at(const WorkGroup *group, uint64_t address)
{
    return group->races && shadow_at(group->races, address)->has_raced;
}
