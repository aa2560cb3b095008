/* Each point stores only how pressure changes there, so a live range adds one change where it
 * begins and one where it ends, whatever its length. Each chunk of points keeps the sum of its
 * changes and its highest total. The pressure at a point is then the sum of the chunks before it
 * plus a walk within its own, and the peak is in the chunk whose highest total is highest. */
#include "analysis/live/profile.h"

enum { CHUNK_POINTS = 128 };

typedef struct Totals {
    int of[COUNTER_COUNT];
} Totals;

typedef struct Chunk {
    Block *block; /* its first point is in this block, */
    Instr *after; /* after this instruction or at the head; the block is NULL if it has no points */
    unsigned zone, size, points_before;
    bool stale;
    Totals base, sum;
    int highest[COUNT_ALL][PROFILE_BANKS]; /* the best rank within it, leaving out the base */
} Chunk;

typedef struct ProfilePoint {
    Chunk *chunk;
    Totals change;
} ProfilePoint;

struct Profile {
    Function *fn;
    ProfilePoint *heads; /* by block id */
    GArray *slots;       /* by instruction id */
    GPtrArray *chunks;
    unsigned size;
    bool stale;

    /* The last answer, from which the next point's is one step away. */
    Point last;
    Totals last_totals;
};

static Instr *instr_behind(Point point)
{
    return point.before ? point.before->prev : point.block->last;
}

static ProfilePoint *slot_after(const Profile *profile, const Instr *mi)
{
    return &g_array_index(profile->slots, ProfilePoint, mi->id);
}

static ProfilePoint *slot_of(const Profile *profile, Point point)
{
    const Instr *mi = instr_behind(point);
    return mi ? slot_after(profile, mi) : &profile->heads[point.block->id];
}

static Point head_of(Block *block)
{
    return (Point){block, block ? block->first : NULL};
}

/* Past the last, the block is NULL. */
static Point next_point(Point point)
{
    return point.before ? point_after(point.before) : head_of(point.block->next);
}

static Point first_point(const Chunk *chunk)
{
    return chunk->after ? point_after(chunk->after) : head_of(chunk->block);
}

static bool holds(const Profile *profile, const Chunk *chunk, Point point)
{
    return point.block && slot_of(profile, point)->chunk == chunk;
}

static void start_at(Chunk *chunk, Point point)
{
    chunk->block = point.block;
    chunk->after = point.block ? instr_behind(point) : NULL;
}

static Chunk *insert_chunk(Profile *profile, unsigned index, Point start, unsigned zone)
{
    Chunk *chunk = g_new0(Chunk, 1);
    start_at(chunk, start);
    chunk->zone = zone;
    chunk->stale = true;
    g_ptr_array_insert(profile->chunks, (int)index, chunk);
    return chunk;
}

Profile *profile_new(Function *fn)
{
    Profile *profile = g_new0(Profile, 1);
    profile->fn = fn;
    profile->heads = g_new0(ProfilePoint, block_count(fn));
    profile->slots = g_array_sized_new(false, true, sizeof(ProfilePoint), instr_count(fn));
    profile->chunks = g_ptr_array_new_with_free_func(g_free);
    profile->stale = true;
    g_array_set_size(profile->slots, instr_count(fn));
    Chunk *chunk = NULL;
    for (Point point = head_of(fn->first); point.block; point = next_point(point)) {
        if (!chunk || chunk->size == CHUNK_POINTS)
            chunk = insert_chunk(profile, profile->chunks->len, point, profile->chunks->len);
        slot_of(profile, point)->chunk = chunk;
        chunk->size++;
    }
    return profile;
}

void profile_free(Profile *profile)
{
    g_ptr_array_unref(profile->chunks);
    g_array_unref(profile->slots);
    g_free(profile->heads);
    g_free(profile);
}

void profile_enter(Profile *profile, Instr *mi)
{
    if (mi->id >= profile->slots->len)
        g_array_set_size(profile->slots, mi->id + 1);
    Chunk *chunk = slot_of(profile, point_before(mi))->chunk;
    *slot_after(profile, mi) = (ProfilePoint){.chunk = chunk};
    chunk->size++;
    chunk->stale = profile->stale = true;
}

void profile_leave(Profile *profile, Instr *mi)
{
    Chunk *chunk = slot_after(profile, mi)->chunk;
    chunk->size--;
    chunk->stale = profile->stale = true;
    if (chunk->after == mi)
        start_at(chunk, chunk->size ? next_point(point_after(mi)) : head_of(NULL));
}

void profile_add(Profile *profile, Point point, Counter counter, int change)
{
    ProfilePoint *slot = slot_of(profile, point);
    slot->change.of[counter] += change;
    slot->chunk->stale = profile->stale = true;
}

unsigned profile_zone(const Profile *profile, Point point)
{
    return slot_of(profile, point)->chunk->zone;
}

static void accumulate(Totals *totals, const Totals *change)
{
    for (unsigned counter = 0; counter < COUNTER_COUNT; counter++)
        totals->of[counter] += change->of[counter];
}

static int total(const Totals *totals, unsigned bank, Counted counted)
{
    return (counted & COUNT_VIRTUAL ? totals->of[COUNTER_VIRTUAL + bank] : 0) +
           (counted & COUNT_PHYSICAL ? totals->of[COUNTER_PHYSICAL + bank] : 0);
}

/* Twice the total, and one more after an instruction, so that those points win a tie. */
static int rank(const Totals *totals, unsigned bank, Counted counted, Point point)
{
    return 2 * total(totals, bank, counted) + (instr_behind(point) != NULL);
}

static int chunk_rank(const Chunk *chunk, unsigned bank, Counted counted)
{
    return 2 * total(&chunk->base, bank, counted) + chunk->highest[counted - 1][bank];
}

static Pressure pressure_of(const Totals *totals, Counted counted)
{
    return (Pressure){total(totals, PROFILE_SGPRS, counted), total(totals, PROFILE_VGPRS, counted),
                      total(totals, PROFILE_AGPRS, counted)};
}

static void sum_chunk(const Profile *profile, Chunk *chunk)
{
    Point point = first_point(chunk);
    chunk->sum = (Totals){0};
    for (unsigned i = 0; i < chunk->size; i++, point = next_point(point)) {
        ProfilePoint *slot = slot_of(profile, point);
        slot->chunk = chunk;
        accumulate(&chunk->sum, &slot->change);
        for (Counted counted = COUNT_VIRTUAL; counted <= COUNT_ALL; counted++)
            for (unsigned bank = 0; bank < PROFILE_BANKS; bank++) {
                int *highest = &chunk->highest[counted - 1][bank];
                int here = rank(&chunk->sum, bank, counted, point);
                *highest = i ? MAX(*highest, here) : here;
            }
    }
    chunk->stale = false;
}

static void split_chunk(Profile *profile, unsigned index)
{
    Chunk *chunk = profile->chunks->pdata[index];
    Point point = first_point(chunk);
    for (unsigned i = 0; i < CHUNK_POINTS; i++)
        point = next_point(point);
    insert_chunk(profile, index + 1, point, chunk->zone)->size = chunk->size - CHUNK_POINTS;
    chunk->size = CHUNK_POINTS;
}

static void refresh(Profile *profile)
{
    if (!profile->stale)
        return;
    Totals base = {0};
    profile->size = 0;
    for (unsigned i = 0; i < profile->chunks->len;) {
        Chunk *chunk = profile->chunks->pdata[i];
        if (!chunk->size) {
            g_ptr_array_remove_index(profile->chunks, i);
            continue;
        }
        if (chunk->size > 2 * CHUNK_POINTS)
            split_chunk(profile, i);
        if (chunk->stale)
            sum_chunk(profile, chunk);
        chunk->base = base;
        chunk->points_before = profile->size;
        accumulate(&base, &chunk->sum);
        profile->size += chunk->size;
        i++;
    }
    profile->last = head_of(NULL);
    profile->stale = false;
}

static bool same_point(Point a, Point b)
{
    return a.block == b.block && a.before == b.before;
}

Pressure profile_at(Profile *profile, Point point, Counted counted)
{
    refresh(profile);
    const Chunk *chunk = slot_of(profile, point)->chunk;
    Point *last = &profile->last;
    if (!holds(profile, chunk, *last) || last->block != point.block ||
        (point.before && (!last->before || instr_precedes(point.before, last->before)))) {
        *last = first_point(chunk);
        profile->last_totals = chunk->base;
        accumulate(&profile->last_totals, &slot_of(profile, *last)->change);
    }
    while (!same_point(*last, point)) {
        *last = next_point(*last);
        accumulate(&profile->last_totals, &slot_of(profile, *last)->change);
    }
    return pressure_of(&profile->last_totals, counted);
}

Point profile_peak(Profile *profile, unsigned bank, Counted counted)
{
    refresh(profile);
    const Chunk *best = NULL;
    int highest = -1;
    for (unsigned i = 0; i < profile->chunks->len; i++) {
        int here = chunk_rank(profile->chunks->pdata[i], bank, counted);
        if (here > highest) {
            highest = here;
            best = profile->chunks->pdata[i];
        }
    }
    if (!best)
        return head_of(NULL);
    Totals totals = best->base;
    for (Point point = first_point(best);; point = next_point(point)) {
        accumulate(&totals, &slot_of(profile, point)->change);
        if (rank(&totals, bank, counted, point) == highest)
            return point;
    }
}

static unsigned slice_at(const Profile *profile, unsigned offset, unsigned count)
{
    return (uint64_t)offset * count / profile->size;
}

static void raise_to(Pressure *slice, Pressure pressure)
{
    slice->sgprs = MAX(slice->sgprs, pressure.sgprs);
    slice->vgprs = MAX(slice->vgprs, pressure.vgprs);
    slice->agprs = MAX(slice->agprs, pressure.agprs);
}

/* With fewer points than slices, a point fills several. */
static void survey_points(const Profile *profile, const Chunk *chunk, Counted counted,
                          Pressure *slices, unsigned count)
{
    Totals totals = chunk->base;
    Point point = first_point(chunk);
    for (unsigned i = 0; i < chunk->size; i++, point = next_point(point)) {
        unsigned slice = slice_at(profile, chunk->points_before + i, count);
        unsigned end = slice_at(profile, chunk->points_before + i + 1, count);
        accumulate(&totals, &slot_of(profile, point)->change);
        do
            raise_to(&slices[slice++], pressure_of(&totals, counted));
        while (slice < end);
    }
}

void profile_overview(Profile *profile, Counted counted, Pressure *slices, unsigned count)
{
    refresh(profile);
    memset(slices, 0, count * sizeof *slices);
    for (unsigned i = 0; count && i < profile->chunks->len; i++) {
        const Chunk *chunk = profile->chunks->pdata[i];
        /* Where slices span chunks, rounding their ends to whole chunks saves every walk. */
        if (profile->size / count < 2 * CHUNK_POINTS)
            survey_points(profile, chunk, counted, slices, count);
        else
            raise_to(&slices[slice_at(profile, chunk->points_before, count)],
                     (Pressure){chunk_rank(chunk, PROFILE_SGPRS, counted) / 2,
                                chunk_rank(chunk, PROFILE_VGPRS, counted) / 2,
                                chunk_rank(chunk, PROFILE_AGPRS, counted) / 2});
    }
}

unsigned profile_slice_of(Profile *profile, Point point, unsigned count)
{
    refresh(profile);
    const Chunk *chunk = slot_of(profile, point)->chunk;
    unsigned offset = chunk->points_before;
    for (Point at = first_point(chunk); !same_point(at, point); at = next_point(at))
        offset++;
    return slice_at(profile, offset, count);
}

Point profile_slice_start(Profile *profile, unsigned slice, unsigned count)
{
    refresh(profile);
    unsigned offset = MIN(((uint64_t)slice * profile->size + count - 1) / count, profile->size - 1);
    const Chunk *chunk = profile->chunks->pdata[0];
    for (unsigned i = 1; chunk->points_before + chunk->size <= offset; i++)
        chunk = profile->chunks->pdata[i];
    Point point = first_point(chunk);
    for (unsigned i = chunk->points_before; i < offset; i++)
        point = next_point(point);
    return point;
}
