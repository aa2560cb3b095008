/* Liveness is kept for each register apart, so that an edit costs only the registers that it names.
 * As an instruction leaves or enters the function, its accesses are taken out of or put into those
 * registers' ranges, and the ranges are queued. They are brought up to date, and pressure with
 * them, when someone next asks. An edit to blocks or edges drops everything. */
#include "analysis/live/tracker.h"

#include "analysis/live/accesses.h"
#include "analysis/live/flow.h"
#include "base/interrupt.h"
#include "ir/cache.h"

#define NO_ZONE UINT_MAX

/* Building ranges. */

static Range **range_slot(Tracker *tracker, Reg reg)
{
    if (!reg_is_virtual(reg))
        return &tracker->dwords[phys_first_dword(reg)];
    if (reg_index(reg) >= tracker->virtuals->len)
        g_ptr_array_set_size(tracker->virtuals,
                             (int)MAX(reg_index(reg) + 1, vreg_count(tracker->fn)));
    return (Range **)&tracker->virtuals->pdata[reg_index(reg)];
}

static void append_reg_operands(const Tracker *tracker, Range *range, const RegOperand *ring)
{
    RangeAccess access;
    FOR_REG_OPERANDS (link, ring) {
        const Operand *op = reg_operand_of(link);
        if (accesses_of_operand(tracker, link->instr, op, subreg_mask(op->subreg), &access))
            range_append(range, &access);
    }
}

static unsigned count_reg_operands(const RegOperand *ring)
{
    unsigned count = 0;
    FOR_REG_OPERANDS (link, ring)
        count++;
    return count;
}

static Range *build_virtual(Tracker *tracker, Reg reg)
{
    const VReg *vreg = vreg_of(tracker->fn, reg);
    Range *range = range_new(&tracker->arena, 0,
                             count_reg_operands(&vreg->defs) + count_reg_operands(&vreg->uses));
    append_reg_operands(tracker, range, &vreg->defs);
    append_reg_operands(tracker, range, &vreg->uses);
    range_sort(range);
    return range;
}

static void append_access(Tracker *tracker, Reg reg, const RangeAccess *access)
{
    range_append(tracker->dwords[phys_first_dword(reg)], access);
}

/* A range with only what the conventions give it. */
static Range *start_dword(Tracker *tracker, unsigned dword)
{
    const Conventions *conventions = tracker->conventions;
    Range *range = tracker->dwords[dword] = range_new(&tracker->arena, DWORD_PARTS, 0);
    range->always_defined = bitset_has(conventions->reserved, dword);
    range->callee_saved = bitset_has(conventions->callee_saved, dword);
    g_array_append_val(tracker->tracked_dwords, dword);
    if (tracker->fn->first && (!conventions->lists_live_ins || range->callee_saved))
        range_append(range, &(RangeAccess){.stage = STAGE_HEAD, .effect.defines = DWORD_PARTS});
    GHashTableIter iterator;
    void *mi;
    g_hash_table_iter_init(&iterator, tracker->calls_and_returns);
    while (g_hash_table_iter_next(&iterator, &mi, NULL))
        accesses_send_unnamed(tracker, mi, dword, append_access);
    range_sort(range);
    return range;
}

static void gather_ordinary(Tracker *tracker, Reg reg, const RangeAccess *access)
{
    unsigned dword = phys_first_dword(reg);
    if (dwords_is_ordinary(dword))
        range_append(tracker->dwords[dword] ?: start_dword(tracker, dword), access);
}

static void gather_special(Tracker *tracker, Reg reg, const RangeAccess *access)
{
    Range *range = tracker->dwords[phys_first_dword(reg)];
    if (range && range->gathering)
        range_append(range, access);
}

static void send_all_physical(Tracker *tracker, AccessSink *sink)
{
    FOR_BLOCKS (block, tracker->fn) {
        accesses_send_live_ins(tracker, block, sink);
        FOR_INSTRS (mi, block)
            accesses_send_operands(tracker, mi, COUNT_PHYSICAL, sink);
    }
}

static unsigned tracked_dword(const Tracker *tracker, unsigned index)
{
    return g_array_index(tracker->tracked_dwords, unsigned, index);
}

/* One walk builds every ordinary dword that the function names. The special ones wait to be asked
 * for, since exec alone would double the work. */
static void track_physical(Tracker *tracker)
{
    if (tracker->dwords)
        return;
    tracker->conventions = g_memdup2(conventions_of(tracker->fn), sizeof(Conventions));
    tracker->dwords = g_new0(Range *, DWORD_COUNT);
    tracker->tracked_dwords = g_array_new(false, false, sizeof(unsigned));
    tracker->calls_and_returns = g_hash_table_new(NULL, NULL);
    FOR_ALL_INSTRS (mi, tracker->fn)
        if (accesses_has_unnamed(mi))
            g_hash_table_add(tracker->calls_and_returns, mi);
    send_all_physical(tracker, gather_ordinary);
    for (unsigned i = 0; i < tracker->tracked_dwords->len; i++)
        range_sort(tracker->dwords[tracked_dword(tracker, i)]);
}

static Range *build_dword(Tracker *tracker, unsigned dword)
{
    Range *range = start_dword(tracker, dword);
    if (!dwords_is_ordinary(dword)) {
        range->gathering = true;
        send_all_physical(tracker, gather_special);
        range->gathering = false;
        range_sort(range);
    }
    return range;
}

/* Settling ranges. */

static Counter counter_of(const Tracker *tracker, Reg reg, const Range *range)
{
    bool is_virtual = reg_is_virtual(reg);
    if (!range->named_count || !(tracker->counted & (is_virtual ? COUNT_VIRTUAL : COUNT_PHYSICAL)))
        return NO_COUNTER;
    if (!is_virtual && !pressure_counts(reg))
        return NO_COUNTER;
    return (is_virtual ? COUNTER_VIRTUAL : COUNTER_PHYSICAL) +
           g_bit_nth_lsf(pressure_bank(tracker->fn, reg), -1);
}

static bool is_nearby(const Tracker *tracker, ZoneRange extents)
{
    return extents.first <= tracker->nearby_zone + 1 &&
           (extents.last >= tracker->nearby_zone || extents.last + 1 == tracker->nearby_zone);
}

static void add_nearby(Tracker *tracker, Reg reg)
{
    unsigned index = tracker->nearby->len;
    while (index && g_array_index(tracker->nearby, Reg, index - 1) > reg)
        index--;
    if (!index || g_array_index(tracker->nearby, Reg, index - 1) != reg)
        g_array_insert_val(tracker->nearby, index, reg);
}

static void note_extents(Tracker *tracker, Reg reg, const Range *range)
{
    ZoneRange extents = {NO_ZONE, 0};
    range_extent(&tracker->context, range, &extents.first, &extents.last);
    if (reg_index(reg) >= tracker->extents->len)
        g_array_set_size(tracker->extents, tracker->virtuals->len);
    g_array_index(tracker->extents, ZoneRange, reg_index(reg)) = extents;
    if (tracker->nearby_zone != NO_ZONE && is_nearby(tracker, extents))
        add_nearby(tracker, reg);
}

static void settle(Tracker *tracker, Reg reg, Range *range)
{
    bool sized = reg_is_virtual(reg) && range->count;
    PartMask all = sized ? low_bits(reg_parts(tracker->fn, reg)) : range->all;
    range_settle(&tracker->context, range, all, counter_of(tracker, reg, range));
    range->queued = false;
    if (reg_is_virtual(reg) && tracker->extents)
        note_extents(tracker, reg, range);
}

Range *tracker_range(Tracker *tracker, Reg reg)
{
    if (!reg_is_virtual(reg))
        track_physical(tracker);
    Range **slot = range_slot(tracker, reg);
    if (!*slot)
        *slot = reg_is_virtual(reg) ? build_virtual(tracker, reg)
                                    : build_dword(tracker, phys_first_dword(reg));
    if (!(*slot)->settled || (*slot)->queued)
        settle(tracker, reg, *slot);
    return *slot;
}

/* Returns false if it was stopped. */
static bool count_virtual(Tracker *tracker, bool may_stop)
{
    for (unsigned index = 0; index < vreg_count(tracker->fn); index++) {
        if (may_stop && interrupt_requested())
            return false;
        Reg reg = reg_of_index(index);
        Range **slot = range_slot(tracker, reg);
        if (!*slot && vreg_has_operands(tracker->fn, reg))
            *slot = build_virtual(tracker, reg);
        if (*slot)
            settle(tracker, reg, *slot);
    }
    return true;
}

static void count_physical(Tracker *tracker)
{
    track_physical(tracker);
    for (unsigned i = 0; i < tracker->tracked_dwords->len; i++) {
        unsigned dword = tracked_dword(tracker, i);
        settle(tracker, REG_OF_DWORDS(dword, 1), tracker->dwords[dword]);
    }
}

static bool start_counting(Tracker *tracker, Counted counted, bool may_stop)
{
    Counted missing = counted & ~tracker->counted;
    if (!tracker->context.profile)
        tracker->context.profile = profile_new(tracker->fn);
    tracker->counted |= counted;
    if (missing & COUNT_PHYSICAL)
        count_physical(tracker);
    return !(missing & COUNT_VIRTUAL) || count_virtual(tracker, may_stop);
}

Profile *tracker_profile(Tracker *tracker, Counted counted)
{
    start_counting(tracker, counted, false);
    if (tracker->queue->len) {
        for (unsigned i = 0; i < tracker->queue->len; i++)
            tracker_range(tracker, g_array_index(tracker->queue, Reg, i));
        g_array_set_size(tracker->queue, 0);
    }
    return tracker->context.profile;
}

static void find_extents(Tracker *tracker)
{
    tracker->extents = g_array_new(false, true, sizeof(ZoneRange));
    tracker->nearby = g_array_new(false, false, sizeof(Reg));
    for (unsigned index = 0; index < tracker->virtuals->len; index++)
        if (tracker->virtuals->pdata[index])
            note_extents(tracker, reg_of_index(index), tracker->virtuals->pdata[index]);
}

const GArray *tracker_nearby(Tracker *tracker, Point point)
{
    unsigned zone = profile_zone(tracker_profile(tracker, COUNT_VIRTUAL), point);
    if (!tracker->extents)
        find_extents(tracker);
    if (tracker->nearby_zone != NO_ZONE && is_nearby(tracker, (ZoneRange){zone, zone}))
        return tracker->nearby;
    tracker->nearby_zone = zone;
    g_array_set_size(tracker->nearby, 0);
    for (unsigned index = 0; index < tracker->extents->len; index++)
        if (is_nearby(tracker, g_array_index(tracker->extents, ZoneRange, index)) &&
            tracker->virtuals->pdata[index])
            g_array_append_vals(tracker->nearby, &(Reg){reg_of_index(index)}, 1);
    return tracker->nearby;
}

/* Following edits. */

static void enqueue(Tracker *tracker, Reg reg, Range *range)
{
    if (!range->queued && tracker->context.profile)
        g_array_append_val(tracker->queue, reg);
    range->queued = true;
}

static void insert_access(Tracker *tracker, Reg reg, const RangeAccess *access)
{
    Range **slot = range_slot(tracker, reg);
    /* Where all of a kind are tracked, one with no range had no access until now. */
    if (!*slot && reg_is_virtual(reg) && tracker->counted & COUNT_VIRTUAL)
        *slot = range_new(&tracker->arena, 0, 2);
    else if (!*slot && !reg_is_virtual(reg) && dwords_is_ordinary(phys_first_dword(reg)))
        start_dword(tracker, phys_first_dword(reg));
    if (*slot) {
        range_insert(*slot, access);
        enqueue(tracker, reg, *slot);
    }
}

static void remove_access(Tracker *tracker, Reg reg, const RangeAccess *access)
{
    Range *range = *range_slot(tracker, reg);
    if (range) {
        range_remove(&tracker->context, range, access);
        enqueue(tracker, reg, range);
    }
}

static void follow(Tracker *tracker, Instr *mi, bool enters)
{
    AccessSink *sink = enters ? insert_access : remove_access;
    if (enters && tracker->context.profile)
        profile_enter(tracker->context.profile, mi);
    accesses_send_operands(tracker, mi, tracker->dwords ? COUNT_ALL : COUNT_VIRTUAL, sink);
    if (tracker->dwords && accesses_has_unnamed(mi)) {
        for (unsigned i = 0; i < tracker->tracked_dwords->len; i++)
            accesses_send_unnamed(tracker, mi, tracked_dword(tracker, i), sink);
        if (enters)
            g_hash_table_add(tracker->calls_and_returns, mi);
        else
            g_hash_table_remove(tracker->calls_and_returns, mi);
    }
    if (!enters && tracker->context.profile)
        profile_leave(tracker->context.profile, mi);
}

static bool observe_tracker(void *value, const Event *event)
{
    Tracker *tracker = value;
    switch (event->kind) {
    case EVENT_INSTR_LEAVES:
    case EVENT_INSTR_ENTERS:
        if (graph_position(tracker->context.graph, event->instr->block) == NO_POSITION)
            return false;
        follow(tracker, event->instr, event->kind == EVENT_INSTR_ENTERS);
        return true;
    case EVENT_VREG:
        if (*range_slot(tracker, event->reg))
            enqueue(tracker, event->reg, *range_slot(tracker, event->reg));
        return true;
    case EVENT_HEADER: tracker->header_changed = true; return true;
    case EVENT_BLOCKS: break;
    }
    return false;
}

/* The cache. */

static void start_tracker(Tracker *tracker, Function *fn)
{
    Graph *graph = graph_of(fn);
    *tracker = (Tracker){
        .context = {.graph = graph, .flow = flow_new(graph->count)},
        .fn = fn,
        .counted = COUNT_NONE,
        .edition = graph->edition,
        .virtuals = g_ptr_array_new_with_free_func((GDestroyNotify)range_clear),
        .queue = g_array_new(false, false, sizeof(Reg)),
        .nearby_zone = NO_ZONE,
    };
}

static void clear_tracker(Tracker *tracker)
{
    for (unsigned i = 0; tracker->dwords && i < tracker->tracked_dwords->len; i++)
        range_clear(tracker->dwords[tracked_dword(tracker, i)]);
    g_free(tracker->dwords);
    g_free(tracker->conventions);
    g_clear_pointer(&tracker->tracked_dwords, g_array_unref);
    g_clear_pointer(&tracker->calls_and_returns, g_hash_table_unref);
    g_clear_pointer(&tracker->extents, g_array_unref);
    g_clear_pointer(&tracker->nearby, g_array_unref);
    g_clear_pointer(&tracker->context.profile, profile_free);
    g_ptr_array_unref(tracker->virtuals);
    g_array_unref(tracker->queue);
    arena_free(&tracker->arena);
    flow_free(tracker->context.flow);
}

static void *make_tracker(Function *fn)
{
    Tracker *tracker = g_new(Tracker, 1);
    start_tracker(tracker, fn);
    return tracker;
}

static void free_tracker(void *value)
{
    clear_tracker(value);
    g_free(value);
}

static bool conventions_changed(Tracker *tracker)
{
    bool may_have = tracker->header_changed && tracker->conventions;
    tracker->header_changed = false;
    return may_have && !conventions_equal(tracker->conventions, conventions_of(tracker->fn));
}

void tracker_reset(Tracker *tracker)
{
    clear_tracker(tracker);
    start_tracker(tracker, tracker->fn);
}

Tracker *tracker_of(Function *fn)
{
    static const CacheKind kind = {make_tracker, free_tracker, observe_tracker};
    unsigned edition = graph_of(fn)->edition;
    Tracker *tracker = cache_get(fn, &kind);
    if (tracker->edition != edition || conventions_changed(tracker))
        tracker_reset(tracker);
    return tracker;
}

bool tracker_prepare(Tracker *tracker, Counted counted, GError **error)
{
    if (!start_counting(tracker, counted, true))
        tracker_reset(tracker);
    return interrupt_check(error);
}
