#include "llc/figures.h"

#include "analysis/live/liveness.h"
#include "base/interrupt.h"
#include "compare/diff.h"
#include "function/frame.h"

#include <stdlib.h>

const char *const figure_names[FIGURE_COUNT] = {"instrs", "copies", "spills",
                                                "sgprs",  "vgprs",  "agprs"};

Figures figures_of(Function *fn)
{
    Pressure peak = pressure_peak(fn, COUNT_ALL).pressure;
    Figures figures = {
        {[FIGURE_SGPRS] = peak.sgprs, [FIGURE_VGPRS] = peak.vgprs, [FIGURE_AGPRS] = peak.agprs}};
    FOR_ALL_INSTRS (mi, fn) {
        if (instr_is_debug(mi) || mi->opcode == OP_BUNDLE)
            continue;
        figures.values[FIGURE_INSTRS]++;
        figures.values[FIGURE_COPIES] += instr_is_copy(mi);
        figures.values[FIGURE_SPILLS] += frame_spill_role(fn, mi) != SPILL_NONE;
    }
    return figures;
}

static int gap_at(const GArray *rows, unsigned index, Figure figure)
{
    const PairedRow *row = &g_array_index(rows, PairedRow, index);
    bool has_both = row->pair.states[0] && row->pair.states[1];
    return has_both ? (int)row->figures[0].values[figure] - (int)row->figures[1].values[figure] : 0;
}

static unsigned widest_row(const GArray *rows, Figure figure)
{
    unsigned widest = 0;
    for (unsigned i = 0; i < rows->len; i++)
        if (abs(gap_at(rows, i, figure)) > abs(gap_at(rows, widest, figure)))
            widest = i;
    return widest;
}

/* Gaps of a register or two open and close all along two pipelines. The one to explain is the gap
 * at the end; or, if one compile spills more, which hides it there, the widest. It opens at the
 * pass from which it is always at least half as wide. */
static void find_pressure_gap(PairedTimeline *timeline)
{
    static const Figure banks[] = {FIGURE_VGPRS, FIGURE_AGPRS, FIGURE_SGPRS};
    const GArray *rows = timeline->rows;
    unsigned last = rows->len - 1, row = last;
    bool spills_differ = gap_at(rows, last, FIGURE_SPILLS) != 0;
    int gap = 0;
    for (int takes_widest = spills_differ; takes_widest < 2 && !gap; takes_widest++)
        for (size_t i = 0; i < G_N_ELEMENTS(banks); i++) {
            unsigned at = takes_widest ? widest_row(rows, banks[i]) : last;
            int width = gap_at(rows, at, banks[i]);
            int weight = banks[i] == FIGURE_SGPRS ? 4 : 1; /* SGPRs seldom cost a wave */
            if (abs(width) > weight * abs(gap)) {
                gap = width;
                row = at;
                timeline->pressure_figure = banks[i];
            }
        }
    while (gap && row && 2 * gap_at(rows, row - 1, timeline->pressure_figure) / gap >= 1)
        row--;
    timeline->pressure_parts = gap ? (int)row : -1;
}

static void add_row(PairedTimeline *timeline, Function *const fns[2], const PassPair *pair)
{
    GArray *rows = timeline->rows;
    const PairedRow *previous = rows->len ? &g_array_index(rows, PairedRow, rows->len - 1) : NULL;
    PairedRow row = {.pair = *pair};
    bool has_moved = false;
    for (int side = 0; side < 2; side++) {
        if (previous && previous->pair.states[side] == pair->states[side]) {
            row.figures[side] = previous->figures[side];
        } else if (pair->states[side]) {
            history_visit(fns[side], pair->states[side]);
            row.figures[side] = figures_of(fns[side]);
            has_moved = true;
        }
    }
    if (timeline->code_parts < 0 && has_moved && pair->states[0] && pair->states[1]) {
        g_autoptr(Diff) diff = diff_functions(fns[1], fns[0]);
        timeline->code_parts = diff_is_empty(diff) ? -1 : (int)rows->len;
    }
    g_array_append_val(rows, row);
}

bool figures_pair(PairedTimeline *timeline, Function *const fns[2], bool all, GError **error)
{
    *timeline =
        (PairedTimeline){g_array_new(false, false, sizeof(PairedRow)), -1, -1, FIGURE_VGPRS};
    g_autoptr(GArray) pairs = align_passes(fns[0], fns[1]);
    Revision *currents[] = {history_current(fns[0]), history_current(fns[1])};
    if (!pairs->len)
        add_row(timeline, fns, &(PassPair){.states = {currents[0], currents[1]}});
    unsigned done = 0;
    for (; done < pairs->len && interrupt_check(error); done++) {
        progress_report("measuring", done, pairs->len);
        if (all || pass_pair_changes(&g_array_index(pairs, PassPair, done)))
            add_row(timeline, fns, &g_array_index(pairs, PassPair, done));
    }
    for (int side = 0; side < 2; side++)
        history_visit(fns[side], currents[side]);
    if (timeline->rows->len)
        find_pressure_gap(timeline);
    return done == pairs->len;
}

void paired_timeline_clear(PairedTimeline *timeline)
{
    g_clear_pointer(&timeline->rows, g_array_unref);
}
