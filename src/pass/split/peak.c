/* split: cuts each range that crosses a pressure peak, so that the piece at the peak can be spilled
 * or assigned by itself. The pressure stays as it was; lowering it is the allocator's job. */
#include "analysis/live/liveness.h"
#include "pass/pass.h"
#include "pass/split/split.h"

/* A shorter gap between two accesses is not worth two copies. */
enum { SHORTEST_GAP = 4 };

typedef struct BankPeak {
    const char *bank;
    unsigned pressure;
    Instr *after;       /* NULL if the bank has no virtual register */
    GPtrArray *headers; /* of the loops that hold it, from the innermost; NULL until wanted */
} BankPeak;

enum { PEAK_VGPR, PEAK_AGPR, PEAK_SGPR, PEAK_COUNT };

typedef struct PeakSplitter {
    BankPeak bank_peaks[PEAK_COUNT];
    GArray *crossers; /* of Reg; NULL until the first is wanted */
    unsigned taken;
    size_t size_before; /* the function's, which any split of the crosser in hand raises */
} PeakSplitter;

static BankPeak *bank_peak_of(const PassRun *run, Reg reg)
{
    PeakSplitter *state = run->state;
    Bank bank = pressure_bank(run->fn, reg);
    return &state->bank_peaks[bank == BANK_SGPR   ? PEAK_SGPR
                              : bank == BANK_AGPR ? PEAK_AGPR
                                                  : PEAK_VGPR];
}

static Point after_access(const IntervalAccess *access)
{
    return access->phi_operand ? point_at_end(access->block) : point_after_bundle(access->instr);
}

static Point before_access(const IntervalAccess *access)
{
    return (Point){access->block, access->phi_operand ? NULL : access->instr};
}

/* The gap before a segment's access of that index; one past the last gives the block's tail. */
static void find_gap(const LiveSegment *segment, unsigned index, Point *from, Point *to)
{
    Block *block = segment->block;
    *from = index ? after_access(&segment->accesses[index - 1]) : point_at_start(block);
    *to = index < segment->access_count ? before_access(&segment->accesses[index])
                                        : point_at_end(block);
}

static bool is_long_gap(const LiveSegment *segment, unsigned index)
{
    Point from, to;
    find_gap(segment, index, &from, &to);
    unsigned length = 0;
    for (const Instr *mi = from.before; mi && mi != to.before && length < SHORTEST_GAP;
         mi = mi->next)
        length += !instr_is(mi, IS_META | IS_TERMINATOR) && !instr_is_phi(mi) && !instr_is_copy(mi);
    return length == SHORTEST_GAP;
}

static const GPtrArray *headers_around(Function *fn, BankPeak *bank_peak)
{
    if (!bank_peak->headers) {
        bank_peak->headers = g_ptr_array_new();
        for (const Loop *loop = cfg_loop_of(fn, bank_peak->after->block); loop; loop = loop->parent)
            g_ptr_array_add(bank_peak->headers, loop->header);
    }
    return bank_peak->headers;
}

static const Loop *outermost_idle_loop(const LiveInterval *interval, const GPtrArray *headers)
{
    unsigned low = 0, high = headers->len;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (interval_is_accessed_in(interval, cfg_loop_of(interval->fn, headers->pdata[middle])))
            high = middle;
        else
            low = middle + 1;
    }
    return low ? cfg_loop_of(interval->fn, headers->pdata[low - 1]) : NULL;
}

static bool split_idle_blocks(Split *split, BankPeak *bank_peak, Label *shape)
{
    Block *block = bank_peak->after->block;
    const Loop *loop = outermost_idle_loop(&split->interval, headers_around(split->fn, bank_peak));
    if (loop) {
        *shape = label_printf("is idle in the loop at bb.%u, so it is split around the loop",
                              loop->header->head->number);
        return split_around_loop(split, loop);
    }
    unsigned count;
    bool done = split_around_idle_region(split, block, &count);
    *shape =
        count == 1
            ? label_printf("is idle in bb.%u, so it is split around the block", block->head->number)
            : label_printf("is idle in %u blocks there, so it is split around them", count);
    return done;
}

static Label gap_bound(const LiveSegment *segment, unsigned index, const char *block_edge)
{
    if (index < segment->access_count && !segment->accesses[index].phi_operand)
        return label_printf("line %u", segment->accesses[index].instr->line);
    return label_printf("the %s of bb.%u", block_edge, segment->block->head->number);
}

static bool split_gap(Split *split, const LiveSegment *segment, unsigned index, Label *shape)
{
    Point from, to;
    find_gap(segment, index, &from, &to);
    *shape = label_printf("is idle between %s and %s, so it is split around that gap",
                          gap_bound(segment, index ? index - 1 : UINT_MAX, "top").text,
                          gap_bound(segment, index, "end").text);
    return split_between(split, from, to);
}

static bool split_run(Split *split, const LiveSegment *segment, unsigned index, Label *shape)
{
    unsigned first = index ? index - 1 : 0, last = MIN(index, segment->access_count - 1);
    while (first > 0 && !is_long_gap(segment, first))
        first--;
    while (last + 1 < segment->access_count && !is_long_gap(segment, last + 1))
        last++;
    const IntervalAccess *opening = &segment->accesses[first], *closing = &segment->accesses[last];
    if (first == last)
        *shape = label_printf("is needed there by line %u alone, so it is split around that "
                              "instruction",
                              opening->instr->line);
    else
        *shape = label_printf("is busy there, so it is split around its run of uses from line %u "
                              "to line %u",
                              opening->instr->line, closing->instr->line);
    if (last - first + 1 == split->interval.accesses->len && !segment->live_in)
        return split_refuse(split, "all its uses lie close together, from line %u to line %u",
                            opening->instr->line, closing->instr->line);
    return split_between(split, before_access(opening), after_access(closing));
}

/* Such a range is what an earlier split leaves. */
static bool is_only_copied(const LiveInterval *interval)
{
    for (unsigned i = 0; i < interval->accesses->len; i++) {
        const Instr *mi = g_array_index(interval->accesses, IntervalAccess, i).instr;
        if (!instr_is_copy(mi) || mi->count < 2 || !operand_is_virtual(&mi->operands[0]) ||
            !operand_is_virtual(&mi->operands[1]))
            return false;
    }
    return true;
}

static bool split_at_peak(Split *split, BankPeak *bank_peak, Label *shape)
{
    Point peak = point_after(bank_peak->after);
    const LiveSegment *segment = interval_segment(&split->interval, peak.block);
    if (is_only_copied(&split->interval))
        return split_refuse(split, "only copies touch it, so it is a piece of its own already");
    if (!segment)
        return split_idle_blocks(split, bank_peak, shape);
    unsigned index = interval_accesses_before(segment, peak);
    return is_long_gap(segment, index) ? split_gap(split, segment, index, shape)
                                       : split_run(split, segment, index, shape);
}

static bool split_crosser(PassRun *run, Reg reg)
{
    BankPeak *bank_peak = bank_peak_of(run, reg);
    Label name = reg_label(run->fn, reg), shape;
    if (!bank_peak->after)
        return false;
    if (!live_parts(run->fn, reg, point_after(bank_peak->after)))
        return pass_refuse(run, "%s does not cross the %s peak, which is after line %u", name.text,
                           bank_peak->bank, bank_peak->after->line);

    g_auto(Split) split;
    if (!split_begin(&split, run->fn, reg, run->switches) ||
        !split_at_peak(&split, bank_peak, &shape))
        return pass_refuse(run, "%s crosses the %s peak, but %s", name.text, bank_peak->bank,
                           split.refusal.text);
    g_autoptr(GString) account = g_string_new(NULL);
    split_explain(&split, account);
    return pass_rewrote(run, split.copies->pdata[0], split_summary(&split),
                        "%s crosses the %s peak (%u after line %u) and %s.%s", name.text,
                        bank_peak->bank, bank_peak->pressure, bank_peak->after->line, shape.text,
                        account->str);
}

static GArray *find_crossers(const PassRun *run)
{
    const PeakSplitter *state = run->state;
    GArray *crossers = g_array_new(false, false, sizeof(Reg));
    g_autoptr(GArray) live = g_array_new(false, false, sizeof(LiveReg));
    for (const BankPeak *bank_peak = state->bank_peaks; bank_peak < state->bank_peaks + PEAK_COUNT;
         bank_peak++) {
        if (!bank_peak->after)
            continue;
        live_at(run->fn, point_after(bank_peak->after), live);
        for (unsigned i = 0; i < live->len; i++) {
            Reg reg = g_array_index(live, LiveReg, i).reg;
            if (reg_is_virtual(reg) && bank_peak_of(run, reg) == bank_peak)
                g_array_append_val(crossers, reg);
        }
    }
    return crossers;
}

/* Each crosser is visited at its first def. */
static Instr *next(PassRun *run)
{
    PeakSplitter *state = run->state;
    if (!state->crossers)
        state->crossers = find_crossers(run);
    state->size_before = run->fn->size;
    while (state->taken < state->crossers->len) {
        Reg reg = g_array_index(state->crossers, Reg, state->taken++);
        FOR_DEFS (def, run->fn, reg)
            return def->instr;
    }
    return NULL;
}

static bool visit(PassRun *run, G_GNUC_UNUSED Instr *def)
{
    const PeakSplitter *state = run->state;
    return run->fn->size == state->size_before &&
           split_crosser(run, g_array_index(state->crossers, Reg, state->taken - 1));
}

static bool explain(PassRun *run, Instr *mi)
{
    FOR_OPERANDS (op, mi)
        if (operand_is_def(op) && operand_is_virtual(op) && split_crosser(run, op->reg))
            return true;
    return false;
}

static bool begin(PassRun *run)
{
    Peak peak = pressure_peak(run->fn, COUNT_VIRTUAL);
    PeakSplitter *state = run->state = g_new0(PeakSplitter, 1);
    state->bank_peaks[PEAK_VGPR] = (BankPeak){"VGPR", peak.pressure.vgprs, peak.vgpr_at, NULL};
    state->bank_peaks[PEAK_AGPR] = (BankPeak){"AGPR", peak.pressure.agprs, peak.agpr_at, NULL};
    state->bank_peaks[PEAK_SGPR] = (BankPeak){"SGPR", peak.pressure.sgprs, peak.sgpr_at, NULL};
    return true;
}

static void end(PassRun *run)
{
    PeakSplitter *state = run->state;
    g_clear_pointer(&state->crossers, g_array_unref);
    for (unsigned i = 0; i < PEAK_COUNT; i++)
        g_clear_pointer(&state->bank_peaks[i].headers, g_ptr_array_unref);
    g_free(state);
}

const Pass pass_split = {
    .name = "split",
    .help = "Split the live ranges that cross the pressure peak",
    .begin = begin,
    .next = next,
    .visit = visit,
    .explain = explain,
    .end = end,
};
