#include "analysis/live/range.h"

#include "analysis/live/flow.h"

/* Past this many edited blocks, solving afresh is simpler than checking each. */
enum { MAX_EDITED_BLOCKS = 16 };

typedef struct EditedBlock {
    unsigned block;
    LiveEffect before;
} EditedBlock;

typedef struct AccessSpan {
    unsigned start, end;
} AccessSpan;

Range *range_new(Arena *arena, PartMask all, unsigned capacity)
{
    Range *range = arena_alloc(arena, sizeof(Range) + capacity * sizeof(RangeAccess));
    range->accesses = range->room;
    range->capacity = capacity;
    range->all = all;
    range->counter = NO_COUNTER;
    return range;
}

void range_clear(Range *range)
{
    if (!range)
        return;
    g_clear_pointer(&range->edited_blocks, g_array_unref);
    g_clear_pointer(&range->runs, g_free);
    if (range->accesses != range->room)
        g_free(range->accesses);
}

/* The list of accesses. */

static int compare_places(const RangeAccess *a, const RangeAccess *b)
{
    if (a->block != b->block)
        return a->block < b->block ? -1 : 1;
    if (a->stage != b->stage)
        return a->stage < b->stage ? -1 : 1;
    if (a->instr == b->instr)
        return 0;
    if (!a->instr || !b->instr)
        return a->instr ? 1 : -1;
    if (a->stage == STAGE_END)
        return a->instr->id < b->instr->id ? -1 : 1;
    return instr_precedes(a->instr, b->instr) ? -1 : 1;
}

static int compare_for_sort(const void *a, const void *b)
{
    return compare_places(a, b);
}

/* The index of the first access that is not before that place. */
static unsigned search(const Range *range, const RangeAccess *place)
{
    unsigned low = 0, high = range->count;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (compare_places(range_access(range, middle), place) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void move_gap(Range *range, unsigned index)
{
    RangeAccess *accesses = range->accesses;
    unsigned width = range->capacity - range->count;
    if (index < range->gap)
        memmove(accesses + index + width, accesses + index,
                (range->gap - index) * sizeof(RangeAccess));
    else if (index > range->gap)
        memmove(accesses + range->gap, accesses + range->gap + width,
                (index - range->gap) * sizeof(RangeAccess));
    range->gap = index;
}

static void merge(Range *range, RangeAccess *into, const RangeAccess *access)
{
    into->effect.reads |= access->effect.reads;
    into->effect.ends |= access->effect.ends;
    into->effect.defines |= access->effect.defines;
    into->claim.held |= access->claim.held;
    into->claim.dropped |= access->claim.dropped;
    range->named_count += access->named && !into->named;
    into->named |= access->named;
}

static void grow(Range *range)
{
    bool is_first = range->accesses == range->room;
    range->capacity += range->capacity / 2 + 2;
    range->accesses = g_renew(RangeAccess, is_first ? NULL : range->accesses, range->capacity);
    if (is_first)
        memcpy(range->accesses, range->room, range->count * sizeof(RangeAccess));
    range->gap = range->count;
}

static void put(Range *range, unsigned index, const RangeAccess *access)
{
    if (range->count == range->capacity)
        grow(range);
    move_gap(range, index);
    range->accesses[range->gap++] = *access;
    range->count++;
    range->named_count += access->named;
}

void range_append(Range *range, const RangeAccess *access)
{
    RangeAccess *last = range->count ? &range->accesses[range->count - 1] : NULL;
    if (last && compare_places(last, access) == 0)
        merge(range, last, access);
    else
        put(range, range->count, access);
}

void range_sort(Range *range)
{
    unsigned count = range->count, sorted = 1;
    while (sorted < count &&
           compare_places(&range->accesses[sorted - 1], &range->accesses[sorted]) < 0)
        sorted++;
    if (sorted >= count)
        return;
    qsort(range->accesses, count, sizeof(RangeAccess), compare_for_sort);
    range->count = range->gap = range->named_count = 0;
    for (unsigned i = 0; i < count; i++) {
        RangeAccess access = range->accesses[i];
        range_append(range, &access);
    }
}

Spot range_block_start(const Range *range, unsigned block)
{
    return (Spot){block, search(range, &(RangeAccess){.block = block, .stage = STAGE_HEAD})};
}

Spot range_spot(const RangeContext *context, const Range *range, Point point)
{
    RangeAccess place = {.instr = point.before,
                         .block = graph_position(context->graph, point.block),
                         .stage = point.before ? STAGE_BODY : STAGE_END};
    return (Spot){place.block, search(range, &place)};
}

static LiveEffect block_effect(const Range *range, unsigned block)
{
    const RangeAccess *first = range_ahead(range, range_block_start(range, block));
    if (!first)
        return (LiveEffect){0};
    const RangeAccess *last = range_access(range, range_block_start(range, block + 1).index - 1);
    return (LiveEffect){first->read_ahead, first->ended_ahead, last->defined_behind};
}

/* Questions. */

static const BlockRun *run_of(RangeContext *context, Range *range, unsigned block)
{
    if (!range->solved)
        flow_solve(context, range);
    return flow_run(range, block);
}

PartMask range_needed(RangeContext *context, Range *range, Spot spot)
{
    const RangeAccess *ahead = range_ahead(range, spot);
    PartMask needed = ahead ? ahead->read_ahead & range->all : 0;
    PartMask open = range->all & ~needed & ~(ahead ? ahead->ended_ahead : 0);
    return open ? needed | (open & run_of(context, range, spot.block)->needed_out) : needed;
}

PartMask range_live(RangeContext *context, Range *range, Spot spot)
{
    PartMask needed = range_needed(context, range, spot);
    if (range->always_defined)
        return needed;
    const RangeAccess *behind = range_behind(range, spot);
    PartMask live = behind ? behind->defined_behind & needed : 0;
    PartMask open = needed & ~live & ~(behind ? behind->ended_behind : 0);
    return open ? live | (open & run_of(context, range, spot.block)->live_in) : live;
}

/* The profile. */

static Point block_head(const RangeContext *context, unsigned block)
{
    Block *found = block < context->graph->count ? context->graph->blocks[block] : NULL;
    return (Point){found, found ? found->first : NULL};
}

/* The first point after it. Past the last block, the block is NULL. */
static Point point_of(const RangeContext *context, const RangeAccess *access)
{
    if (access->stage == STAGE_BODY)
        return point_after(access->instr);
    return block_head(context, access->block + (access->stage == STAGE_END));
}

static void count_change(RangeContext *context, const Range *range, Point point, int change)
{
    if (change && point.block)
        profile_add(context->profile, point, range->counter, change);
}

static void count_access(RangeContext *context, const Range *range, RangeAccess *access, int change)
{
    if (change != access->counted)
        count_change(context, range, point_of(context, access), change - access->counted);
    access->counted = (int8_t)change;
}

static void count_accesses(RangeContext *context, Range *range, AccessSpan window)
{
    int after = 0;
    for (unsigned i = window.start; i < window.end; i++) {
        RangeAccess *access = range_access(range, i);
        Spot spot = {access->block, i};
        int before = i > window.start && range_behind(range, spot)
                         ? after
                         : (int)pressure_of_parts(range_live(context, range, spot));
        spot.index++;
        after = (int)pressure_of_parts(range_live(context, range, spot));
        count_access(context, range, access, after - before);
    }
}

/* Steps through a list of runs by block. */
typedef struct RunWalk {
    const BlockRun *next, *end;
    BlockRun current;
} RunWalk;

static RunWalk walk_runs(const BlockRun *runs, unsigned count)
{
    return (RunWalk){.next = runs, .end = count ? runs + count : runs};
}

static unsigned next_start(const RunWalk *walk)
{
    return walk->next == walk->end ? NO_POSITION : walk->next->first;
}

/* Returns how the pressure changes on entry to the block. */
static int walk_to(RunWalk *walk, unsigned block)
{
    if (next_start(walk) != block)
        return 0;
    int before = (int)pressure_of_parts(walk->current.live_out);
    walk->current = *walk->next++;
    return (int)pressure_of_parts(walk->current.live_in) - before;
}

/* Moves the profile from one list of runs to another, touching only the blocks where they differ.
 */
static void count_runs(RangeContext *context, Range *range, RunWalk was, RunWalk now,
                       bool with_accesses)
{
    for (unsigned block; (block = MIN(next_start(&was), next_start(&now))) != NO_POSITION;) {
        int change = walk_to(&now, block) - walk_to(&was, block);
        count_change(context, range, block_head(context, block), change);
        if (!with_accesses || (was.current.needed_out == now.current.needed_out &&
                               was.current.live_in == now.current.live_in))
            continue;
        unsigned end = MIN(next_start(&was), next_start(&now));
        count_accesses(context, range,
                       (AccessSpan){range_block_start(range, block).index,
                                    range_block_start(range, end).index});
    }
}

static void uncount(RangeContext *context, Range *range)
{
    count_runs(context, range, walk_runs(range->runs, range->run_count), walk_runs(NULL, 0), false);
    for (unsigned i = 0; i < range->count; i++)
        count_access(context, range, range_access(range, i), 0);
    range->counter = NO_COUNTER;
}

static void solve_and_recount(RangeContext *context, Range *range)
{
    RunWalk was = walk_runs(range->runs, range->run_count);
    BlockRun *old_runs = g_steal_pointer(&range->runs);
    flow_solve(context, range);
    count_runs(context, range, was, walk_runs(range->runs, range->run_count), true);
    g_free(old_runs);
}

static unsigned zone_of(const RangeContext *context, Point point)
{
    return point.block ? profile_zone(context->profile, point) : UINT_MAX;
}

bool range_extent(const RangeContext *context, const Range *range, unsigned *first, unsigned *last)
{
    if (!range->count)
        return false;
    *first = zone_of(context, point_of(context, range_access(range, 0)));
    *last = zone_of(context, point_of(context, range_access(range, range->count - 1)));
    /* In any other run it is born or dies at an access, which is counted already. */
    for (unsigned i = 0; i < range->run_count; i++) {
        if (range->runs[i].live_in)
            *first = MIN(*first, zone_of(context, block_head(context, range->runs[i].first)));
        if (range->runs[i].live_out && i + 1 < range->run_count)
            *last = MAX(*last, zone_of(context, block_head(context, range->runs[i + 1].first)));
    }
    return true;
}

/* Editing. */

/* Remembers what the block did before its first edit, while its sums still hold. */
static void begin_edit(Range *range, unsigned block)
{
    if (range->settled)
        range->clean_front = range->clean_back = range->count;
    range->settled = false;
    if (!range->solved)
        return;
    if (!range->edited_blocks)
        range->edited_blocks = g_array_new(false, false, sizeof(EditedBlock));
    for (unsigned i = 0; i < range->edited_blocks->len; i++)
        if (g_array_index(range->edited_blocks, EditedBlock, i).block == block)
            return;
    EditedBlock edited = {block, block_effect(range, block)};
    g_array_append_val(range->edited_blocks, edited);
    range->solved = range->edited_blocks->len <= MAX_EDITED_BLOCKS;
}

static void mark_touched(Range *range, AccessSpan window)
{
    range->clean_front = MIN(range->clean_front, window.start);
    range->clean_back = MIN(range->clean_back, range->count - window.end);
}

static RangeAccess *access_at(const Range *range, unsigned index, const RangeAccess *place)
{
    RangeAccess *access = index < range->count ? range_access(range, index) : NULL;
    return access && compare_places(access, place) == 0 ? access : NULL;
}

void range_insert(Range *range, const RangeAccess *access)
{
    unsigned index = search(range, access);
    RangeAccess *present = access_at(range, index, access);
    begin_edit(range, access->block);
    if (present)
        merge(range, present, access);
    else
        put(range, index, access);
    mark_touched(range, (AccessSpan){index, index + 1});
}

void range_remove(RangeContext *context, Range *range, const RangeAccess *access)
{
    unsigned index = search(range, access);
    RangeAccess *present = access_at(range, index, access);
    if (!present)
        return;
    begin_edit(range, access->block);
    count_access(context, range, present, 0);
    range->named_count -= present->named;
    move_gap(range, index);
    range->count--;
    mark_touched(range, (AccessSpan){index, index});
}

/* Each of these two redoes the sums in a window and on past it until they agree with the old ones,
 * and returns how far it went. */

static unsigned sum_ahead(Range *range, AccessSpan window)
{
    unsigned i = window.end;
    while (i > 0) {
        RangeAccess *access = range_access(range, --i);
        const RangeAccess *next = range_ahead(range, (Spot){access->block, i + 1});
        PartMask read = access->effect.reads | (next ? next->read_ahead & ~access->effect.ends : 0);
        PartMask ended = access->effect.ends | (next ? next->ended_ahead : 0);
        if (i < window.start && read == access->read_ahead && ended == access->ended_ahead)
            break;
        access->read_ahead = read;
        access->ended_ahead = ended;
    }
    return i;
}

static unsigned sum_behind(Range *range, AccessSpan window)
{
    unsigned i = window.start;
    while (i < range->count) {
        RangeAccess *access = range_access(range, i);
        const RangeAccess *last = range_behind(range, (Spot){access->block, i++});
        const LiveEffect *effect = &access->effect;
        PartMask defined = effect->defines | (last ? last->defined_behind & ~effect->ends : 0);
        PartMask ended = effect->ends | (last ? last->ended_behind : 0);
        DeclaredParts claim = access->claim;
        claim.held |= last ? last->claim_behind.held & ~claim.dropped : 0;
        claim.dropped |= last ? last->claim_behind.dropped : 0;
        if (i > window.end && defined == access->defined_behind && ended == access->ended_behind &&
            claim.held == access->claim_behind.held &&
            claim.dropped == access->claim_behind.dropped)
            break;
        access->claim_behind = claim;
        access->defined_behind = defined;
        access->ended_behind = ended;
    }
    return i;
}

static void check_edited_blocks(RangeContext *context, Range *range)
{
    g_autoptr(GArray) blocks = g_steal_pointer(&range->edited_blocks);
    for (unsigned i = 0; blocks && range->solved && i < blocks->len; i++) {
        const EditedBlock *edited = &g_array_index(blocks, EditedBlock, i);
        range->solved = flow_survives(context, range, edited->block, edited->before,
                                      block_effect(range, edited->block));
    }
}

void range_settle(RangeContext *context, Range *range, PartMask all, Counter counter)
{
    AccessSpan window = {0};
    if (!range->settled) {
        AccessSpan touched = {range->clean_front, range->count - range->clean_back};
        window = (AccessSpan){sum_ahead(range, touched), sum_behind(range, touched)};
        check_edited_blocks(context, range);
        range->settled = true;
    }
    if (range->counter != NO_COUNTER && (all != range->all || counter != range->counter))
        uncount(context, range);
    range->solved &= all == range->all;
    range->all = all;
    if (counter == NO_COUNTER)
        return;
    if (counter != range->counter) {
        if (!range->solved)
            flow_solve(context, range);
        range->counter = counter;
        count_runs(context, range, walk_runs(NULL, 0), walk_runs(range->runs, range->run_count),
                   false);
        window = (AccessSpan){0, range->count};
    } else if (!range->solved) {
        solve_and_recount(context, range);
    }
    count_accesses(context, range, window);
}
