#include "analysis/live/liveness.h"

#include "analysis/cfg/cfg.h"
#include "analysis/live/flow.h"
#include "analysis/live/tracker.h"

typedef PartMask RangeQuery(RangeContext *context, Range *range, Spot spot);

static PartMask ask_range(Tracker *tracker, Reg reg, Point point, RangeQuery *question)
{
    Range *range = tracker_range(tracker, reg);
    return question(&tracker->context, range, range_spot(&tracker->context, range, point));
}

static PartMask ask(Function *fn, Reg reg, Point point, RangeQuery *question)
{
    Tracker *tracker = tracker_of(fn);
    if (reg_is_virtual(reg))
        return ask_range(tracker, reg, point, question);
    PartMask parts = 0;
    FOR_DWORDS (dword, reg)
        parts |= dwords_place_parts(reg, dword,
                                    ask_range(tracker, REG_OF_DWORDS(dword, 1), point, question));
    return parts;
}

PartMask live_parts(Function *fn, Reg reg, Point point)
{
    return ask(fn, reg, point, range_live);
}

PartMask live_needed_parts(Function *fn, Reg reg, Point point)
{
    return ask(fn, reg, point, range_needed);
}

static PartMask declared_parts(G_GNUC_UNUSED RangeContext *context, Range *range, Spot spot)
{
    const RangeAccess *behind = range_behind(range, spot);
    DeclaredParts claim = behind ? behind->claim_behind : (DeclaredParts){0};
    if (range->always_defined)
        return range->all;
    return claim.held | (range->callee_saved ? range->all & ~claim.dropped : 0);
}

PartMask live_declared_parts(Function *fn, Reg physical, Point point)
{
    return ask(fn, physical, point, declared_parts);
}

bool live_is_listed_in(const Block *block, Reg physical)
{
    for (unsigned i = 0; i < block->head->live_in_count; i++)
        if (reg_overlaps(block->head->live_ins[i].reg, physical))
            return true;
    return false;
}

bool live_is_listed_out(Function *fn, const Block *block, Reg physical)
{
    BlockList successors = cfg_successors(fn, block);
    for (unsigned i = 0; i < successors.count; i++)
        if (live_is_listed_in(successors.blocks[i], physical))
            return true;
    return false;
}

Instr *live_overwriter(Function *fn, Reg dword, Point point)
{
    Tracker *tracker = tracker_of(fn);
    const Range *range = tracker_range(tracker, dword);
    const RangeAccess *next = range_ahead(range, range_spot(&tracker->context, range, point));
    return next && !(range->all & ~next->effect.ends) ? next->instr : NULL;
}

bool live_may_be_named_after(Function *fn, Reg dword, Point point)
{
    Tracker *tracker = tracker_of(fn);
    const Range *range = tracker_range(tracker, dword);
    Spot spot = range_spot(&tracker->context, range, point);
    return range->named_count &&
           (spot.index < range->count || tracker->context.graph->may_cycle[spot.block]);
}

/* NULL unless the range is short and just one of its accesses fits, which then needs no search. */
static const RangeAccess *only_access(const Range *range, PartMask parts, bool reading)
{
    enum { SHORT_RANGE = 16 };
    const RangeAccess *found = NULL;
    for (unsigned i = 0; range->count <= SHORT_RANGE && i < range->count; i++) {
        const RangeAccess *access = range_access(range, i);
        if (!(parts & (reading ? access->effect.reads : access->effect.defines)))
            continue;
        if (found)
            return NULL;
        found = access;
    }
    return range->always_defined ? NULL : found;
}

static const RangeAccess *find_use(RangeContext *context, const Range *range, Spot spot,
                                   PartMask parts)
{
    return only_access(range, parts, true)
               ?: flow_search(context, range, spot, parts, TOWARDS_USES).nearest;
}

/* A live-in list only repeats a value, so it is the answer only if no instruction is. */
static const RangeAccess *find_def(RangeContext *context, const Range *range, Spot spot,
                                   PartMask parts)
{
    const RangeAccess *def =
        only_access(range, parts, false)
            ?: flow_search(context, range, spot, parts, TOWARDS_WRITES).nearest;
    return def ?: flow_search(context, range, spot, parts, TOWARDS_DEFS).nearest;
}

LiveCause live_cause(Function *fn, Reg reg, Point point)
{
    LiveCause cause = {.parts = live_parts(fn, reg, point)};
    if (!cause.parts)
        return cause;
    Tracker *tracker = tracker_of(fn);
    RangeContext *context = &tracker->context;
    PartMask parts = cause.parts;
    if (!reg_is_virtual(reg)) {
        unsigned part = phys_first_part(reg) + __builtin_ctzll(parts);
        reg = REG_OF_DWORDS(part / 2, 1);
        parts = 1 << part % 2;
    }
    const Range *range = tracker_range(tracker, reg);
    Spot spot = range_spot(context, range, point);
    const RangeAccess *use = find_use(context, range, spot, parts);
    const RangeAccess *def = find_def(context, range, spot, parts & use->effect.reads);
    cause.use = use->instr;
    cause.def = def ? def->instr : NULL;
    cause.def_block = def ? context->graph->blocks[def->block] : fn->first;
    return cause;
}

bool live_cause_goes_round(Function *fn, const LiveCause *cause, const Instr *after)
{
    return cause->use->block == after->block ? !instr_precedes(after, cause->use)
                                             : cfg_dominates(fn, cause->use->block, after->block);
}

static void add_if_live(Tracker *tracker, Reg reg, Range *range, Point point, GArray *live)
{
    RangeContext *context = &tracker->context;
    LiveReg entry = {reg, range_live(context, range, range_spot(context, range, point))};
    if (entry.parts)
        g_array_append_val(live, entry);
}

void live_at(Function *fn, Point point, GArray *live)
{
    live_at_most(fn, point, UINT_MAX, live);
}

void live_at_most(Function *fn, Point point, unsigned most, GArray *live)
{
    Tracker *tracker = tracker_of(fn);
    tracker_profile(tracker, COUNT_ALL);
    g_array_set_size(live, 0);
    for (unsigned dword = 0; dword < DWORD_COUNT; dword++) {
        Range *range = tracker->dwords[dword];
        if (range && range->named_count && dwords_is_ordinary(dword))
            add_if_live(tracker, REG_OF_DWORDS(dword, 1), range, point, live);
    }
    const GArray *nearby = tracker_nearby(tracker, point);
    for (unsigned i = 0, physical = live->len; i < nearby->len && live->len - physical < most;
         i++) {
        Reg reg = g_array_index(nearby, Reg, i);
        add_if_live(tracker, reg, tracker->virtuals->pdata[reg_index(reg)], point, live);
    }
}

/* The first run of parts, cut down to one that has a name. */
static SubReg first_subreg(PartMask parts)
{
    unsigned first = __builtin_ctzll(parts), count = 1;
    while (first + count < 64 && parts >> (first + count) & 1)
        count++;
    while (count > 1 && !subreg_exists(SUBREG_OF_PARTS(first, count)))
        count--;
    return SUBREG_OF_PARTS(first, count);
}

Label live_label(const Function *fn, Reg reg, PartMask parts)
{
    if (!parts || parts == low_bits(reg_parts(fn, reg)))
        return reg_label(fn, reg);
    Label label = reg_is_virtual(reg) ? label_printf("%s.", reg_label(fn, reg).text) : (Label){0};
    for (const char *joint = ""; parts; joint = "+") {
        SubReg subreg = first_subreg(parts);
        Label part =
            reg_is_virtual(reg) ? subreg_label(subreg) : phys_label(phys_subreg(reg, subreg));
        label = label_printf("%s%s%s", label.text, joint, part.text);
        parts &= ~subreg_mask(subreg);
    }
    return label;
}

bool live_is_reserved(Function *fn, Reg physical)
{
    return conventions_include(conventions_of(fn)->reserved, physical);
}
