/* The panes `peak` and `spills`. Each is a list whose rows lead to instructions. Making it walks
 * the function, so that waits until the keys are idle, and meanwhile the old list is shown faint.
 */
#include "analysis/resources/live_groups.h"
#include "analysis/resources/spills.h"
#include "session/result.h"
#include "ui/tui/tui.h"

enum { MOST_ROWS = 500, GROUPINGS = 3 };

typedef struct FindingRow {
    char *text;
    GPtrArray *targets; /* of Instr; NULL in a heading */
} FindingRow;

typedef struct Findings {
    GArray *rows;
    int selected;
    unsigned target; /* of the selected row */
    GroupBy grouping;
    /* What the rows were made from. */
    PaneId pane;
    const Function *fn;
    uint64_t version;
    Bank bank;
} Findings;

static void clear_row(void *data)
{
    FindingRow *row = data;
    g_free(row->text);
    g_clear_pointer(&row->targets, g_ptr_array_unref);
}

static void clear_findings(void *findings)
{
    g_array_unref(((Findings *)findings)->rows);
}

static Findings *findings_of(const Tui *tui)
{
    static const SessionPart part = {
        .size = sizeof(Findings), .clear = clear_findings, .per_module = true};
    Findings *findings = session_part(tui->session, &part);
    if (!findings->rows) {
        findings->rows = g_array_new(false, false, sizeof(FindingRow));
        g_array_set_clear_func(findings->rows, clear_row);
    }
    return findings;
}

static FindingRow *row_at(const Findings *findings, int index)
{
    return &g_array_index(findings->rows, FindingRow, index);
}

static void add_heading(Findings *findings, Label text)
{
    g_array_append_vals(findings->rows, &(FindingRow){g_strdup(text.text), NULL}, 1);
}

/* The source line follows the text. It returns the row's targets, to be filled in. */
static GPtrArray *add_row(Findings *findings, Function *fn, Label text, const SourceLoc *loc)
{
    Span line = loc ? source_loc_text(fn, loc) : span_of("");
    FindingRow row = {g_strdup_printf("%s  %.*s", text.text, SPAN_ARGS(line)), g_ptr_array_new()};
    g_array_append_val(findings->rows, row);
    return row.targets;
}

static void find_peak(Findings *findings, Function *fn, Bank bank)
{
    static const char *const groupings[] = {"line", "variable", "loop"};
    Point point = view_peak_point(fn, bank);
    if (!point.block)
        return;
    const GPtrArray *groups = live_groups_at(fn, point, bank, COUNT_ALL, findings->grouping);
    const Loop *loop = cfg_loop_of(fn, point.block);
    for (int used = 1; used >= 0; used--) {
        unsigned dwords = 0;
        for (unsigned i = 0; i < groups->len; i++) {
            const LiveGroup *group = groups->pdata[i];
            dwords += group->is_used == used ? group->dwords : 0;
        }
        if (dwords || used)
            add_heading(
                findings,
                label_printf("%u %cGPR%s %s %s, by %s", dwords, "SVA"[g_bit_nth_lsf(bank, -1)],
                             result_plural(dwords), used ? "used in" : "only passing through",
                             loop ? live_groups_loop_label(fn, loop).text : "the peak's block",
                             groupings[findings->grouping]));
        for (unsigned i = 0; i < MIN(groups->len, MOST_ROWS); i++) {
            const LiveGroup *group = groups->pdata[i];
            if (group->is_used != used)
                continue;
            GPtrArray *targets =
                add_row(findings, fn, label_printf("%4u  %-12s", group->dwords, group->label),
                        findings->grouping == GROUP_BY_LOOP ? NULL : group->origin.loc);
            if (group->origin.def)
                g_ptr_array_add(targets, group->origin.def);
        }
    }
}

static void find_spills(Findings *findings, Function *fn)
{
    const GPtrArray *spills = spills_of(fn);
    add_heading(findings, spills->len
                              ? label_printf("%-18s size saves reloads depth  value", "place")
                              : label_printf("Nothing is spilled in this state."));
    for (unsigned i = 0; i < MIN(spills->len, MOST_ROWS); i++) {
        const SpillPlace *spill = spills->pdata[i];
        ValueOrigin value =
            spill->values->len ? g_array_index(spill->values, ValueOrigin, 0) : (ValueOrigin){0};
        Label name = value.reg ? origin_name(fn, value) : (Label){""};
        Label text =
            label_printf("%-18s %4u %5u %7u %5u  %s%s%s", spills_place_label(fn, spill).text,
                         spill->dwords, spill->saves, spill->reloads, spill->loop_depth, name.text,
                         *name.text ? " " : "", value.reg ? origin_place(fn, value).text : "");
        GPtrArray *targets = add_row(findings, fn, text, value.loc);
        for (unsigned n = 0; n < spill->accesses->len; n++)
            g_ptr_array_add(targets, g_array_index(spill->accesses, SpillAccess, n).instr);
    }
}

static PaneId open_pane(const Tui *tui)
{
    return tui->is_open[PANE_PEAK]     ? PANE_PEAK
           : tui->is_open[PANE_SPILLS] ? PANE_SPILLS
                                       : PANE_LISTING;
}

bool pressure_panes_are_stale(const Tui *tui)
{
    const Findings *findings = findings_of(tui);
    const Function *fn = tui->view.fn;
    return fn && open_pane(tui) != PANE_LISTING &&
           (findings->pane != open_pane(tui) || findings->fn != fn ||
            findings->version != fn->version || findings->bank != view_bank(&tui->view));
}

void pressure_panes_refresh(Tui *tui)
{
    Findings *findings = findings_of(tui);
    Function *fn = tui->view.fn;
    if (findings->pane != open_pane(tui) || findings->fn != fn)
        findings->selected = 0;
    findings->pane = open_pane(tui);
    findings->fn = fn;
    findings->version = fn->version;
    findings->bank = view_bank(&tui->view);
    g_array_set_size(findings->rows, 0);
    if (findings->pane == PANE_PEAK)
        find_peak(findings, fn, findings->bank);
    else
        find_spills(findings, fn);
    findings->selected = MIN(findings->selected, MAX((int)findings->rows->len - 1, 0));
}

static void draw(Tui *tui, Rect area)
{
    const Findings *findings = findings_of(tui);
    int count = findings->pane == open_pane(tui) ? (int)findings->rows->len : 0;
    int first = CLAMP(findings->selected - area.height / 2, 0, MAX(count - area.height, 0));
    bool is_stale = pressure_panes_are_stale(tui);
    for (int y = 0; y < MIN(area.height, count - first); y++) {
        /* The table of spills keeps its heading. */
        int index = y == 0 && findings->pane == PANE_SPILLS ? 0 : first + y;
        const FindingRow *row = row_at(findings, index);
        Pen pen = screen_pen(tui, area, y);
        pen_put(&pen, A_BOLD, index == findings->selected && row->targets ? "▸" : " ");
        pen_put(&pen, is_stale ? STYLE_FAINT : row->targets ? STYLE_PLAIN : A_BOLD, row->text);
        pen_finish(&pen);
        if (!is_stale && row->targets && row->targets->len)
            mouse_add_spot(tui, &pen, pen.left)->row = row_of_instr(row->targets->pdata[0]);
    }
}

/* Left and right choose the grouping of the peak, or the next access to a spill slot. */
static void move_selection(Tui *tui, Motion motion, int rows)
{
    Findings *findings = findings_of(tui);
    bool regroups = rows == 0 && open_pane(tui) == PANE_PEAK;
    if (regroups)
        findings->grouping =
            (findings->grouping + (motion == MOTION_LEFT ? GROUPINGS - 1 : 1)) % GROUPINGS;
    if (regroups || pressure_panes_are_stale(tui))
        pressure_panes_refresh(tui);
    int last = (int)findings->rows->len - 1;
    if (regroups || last < 0)
        return;
    findings->selected = CLAMP((int64_t)findings->selected + rows, 0, last);
    if (!row_at(findings, findings->selected)->targets && rows)
        findings->selected =
            CLAMP(findings->selected + (rows < 0 && findings->selected ? -1 : 1), 0, last);
    const GPtrArray *targets = row_at(findings, findings->selected)->targets;
    if (!targets || !targets->len)
        return;
    unsigned step = motion == MOTION_LEFT ? targets->len - 1 : 1;
    findings->target = rows ? 0 : (findings->target + step) % targets->len;
    view_jump(&tui->view, row_of_instr(targets->pdata[findings->target]), 0);
}

const Pane pressure_pane = {draw, move_selection};
