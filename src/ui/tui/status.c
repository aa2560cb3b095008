/* The status line at the top, and the hints at the bottom. */
#include "analysis/live/liveness.h"
#include "analysis/resources/resources.h"
#include "command/check/check.h"
#include "llc/source.h"
#include "session/against.h"
#include "ui/tui/tui.h"

enum { NAME_WIDTH = 28, SHORT_NAME_WIDTH = 14 };

/* On a narrow screen the status is said in ever fewer words. */
typedef enum StatusBrevity { IN_FULL, NO_ORIGIN, SHORT_COUNTS, NO_STATE, NO_GPU } StatusBrevity;

static void add_name(GString *out, const char *name, int width)
{
    Span rest = span_of(name), start = pen_wrap(&rest, width);
    g_string_append_printf(out, " %.*s%s", SPAN_ARGS(start), span_length(rest) ? "…" : "");
}

/* Once registers are allocated, how many it takes matters more than how many are live. */
static void add_resources(GString *out, Function *fn, StatusBrevity brevity)
{
    Resources resources = resources_of(fn);
    Peak peak = pressure_peak(fn, COUNT_ALL);
    bool brief = brevity >= SHORT_COUNTS, is_allocated = resources.is_allocated;
    Pressure counts = is_allocated ? (Pressure){resources.sgprs, resources.vgprs, resources.agprs}
                                   : peak.pressure;
    g_string_append_printf(out, brief ? " · %s%uV %uS" : " · %s%u VGPR, %u SGPR",
                           is_allocated ? "" : "peak ", counts.vgprs, counts.sgprs);
    if (counts.agprs)
        g_string_append_printf(out, brief ? " %uA" : ", %u AGPR", counts.agprs);
    if (resources.spilled_vgprs)
        g_string_append_printf(out, " · %uV spilled", resources.spilled_vgprs);
    if (resources.spilled_sgprs)
        g_string_append_printf(out, " · %uS spilled", resources.spilled_sgprs);
    if (resources.scratch && is_allocated)
        g_string_append_printf(out, " · %" G_GUINT64_FORMAT "B scratch", resources.scratch);
    unsigned waves = is_allocated ? resources.occupancy.waves : resources_waves_at_peak(fn, &peak);
    g_string_append_printf(out, " · %s%u wave%s",
                           is_allocated && !(resources.estimated & ESTIMATED_OCCUPANCY) ? "" : "~",
                           waves, waves == 1 ? "" : "s");
}

static void describe(GString *out, const Tui *tui, StatusBrevity brevity)
{
    Function *fn = tui->view.fn;
    const Revision *revision = tui->view.revision;
    add_name(out, fn->name, brevity < SHORT_COUNTS ? NAME_WIDTH : SHORT_NAME_WIDTH);
    if (brevity < NO_GPU)
        g_string_append_printf(out, " · %s wave%u", fn->gpu.name, fn->gpu.wave_size);
    if (brevity == IN_FULL || (brevity < NO_GPU && g_str_equal(fn->gpu_origin, "default")))
        g_string_append_printf(out, " (%s)", fn->gpu_origin);
    if (!revision->parent)
        g_string_append(out, source_compiled(fn) ? " · source" : " · as read");
    else if (brevity < NO_STATE)
        g_string_append_printf(out, " · %s step %u", revision->pass, revision->number);
    else
        g_string_append_printf(out, " · step %u", revision->number);
    add_resources(out, fn, brevity);
    if (tui->view.other) {
        g_string_append(out, " · against");
        add_name(out, against_name(tui->session), SHORT_NAME_WIDTH);
    }
}

static Label describe_verdict(const Tui *tui, bool brief, Style *style)
{
    static const char *const marks[] = {"", "✓", "✗", "?"};
    static const char *const verdicts[] = {"", "same", "differs", "undecided"};
    static const Style styles[] = {STYLE_PLAIN, STYLE_GOOD, STYLE_BAD | A_BOLD, STYLE_NOTE};
    Label words = {""};
    const Revision *revision = tui->failure ? tui->failure : tui->view.revision;
    StepVerdict verdict = check_verdict(tui->session, revision, &words);
    *style = styles[verdict] | A_REVERSE;
    if (verdict == STEP_UNCHECKED)
        return (Label){""};
    if (revision != tui->view.revision)
        return label_printf(" %s step %u differs ", marks[verdict], revision->number);
    return label_printf(" %s %s ", marks[verdict], brief ? verdicts[verdict] : words.text);
}

void status_draw(Tui *tui, Rect area)
{
    Pen pen = pen_at(area, 0);
    g_autoptr(GString) text = g_string_new(" mirdbg");
    Style style = A_REVERSE;
    Label verdict = {""};
    /* The verdict is worded in full only if that costs no more than the GPU's origin. */
    for (int attempt = 0; tui->view.fn && attempt <= NO_GPU + 1; attempt++) {
        bool brief = attempt > NO_ORIGIN;
        describe(g_string_truncate(text, 0), tui, attempt - brief);
        verdict = describe_verdict(tui, brief, &style);
        if (pen_width(span_of(text->str)) + pen_width(span_of(verdict.text)) < area.width)
            break;
    }
    pen_put(&pen, A_REVERSE, text->str);
    pen_fill(&pen, A_REVERSE, " ", pen.right);
    pen.x = pen.left;
    pen_put_right(&pen, style, verdict.text);
}

typedef struct Hint {
    const char *command, *words;
} Hint;

static const Hint *choose_hints(const Tui *tui)
{
    static const Hint at_start[] = {
        {"step", "step"},
        {"undo", "undo"},
        {"pick step", "pick a pass"},
        {"move down", "down"},
        {"move up", "up"},
        {"move peak", "peak"},
        {"why .", "why"},
        {"quit", "quit"},
        {"pane inspector", "inspect"},
        {"pick function", "functions"},
        {0},
    };
    static const Hint after_step[] = {
        {"step", "step"},
        {"undo", "undo"},
        {"continue", "run on"},
        {"move change", "next change"},
        {"why .", "why"},
        {"redo", "redo"},
        {"quit", "quit"},
        {"view diff", "diff style"},
        {0},
    };
    static const Hint after_fault[] = {
        {"wave witness", "see the lane that differs"},
        {"undo", "undo"},
        {"step", "step"},
        {0},
    };
    static const Hint in_history[] = {
        {"move down", "later"},     {"move up", "earlier"}, {"move right", "other branch"},
        {"base", "diff from here"}, {"pane", "next pane"},  {0},
    };
    static const Hint in_cfg[] = {
        {"move down", "down"},        {"move up", "up"},     {"move right", "successor"},
        {"move left", "predecessor"}, {"pane", "next pane"}, {0},
    };
    static const Hint in_lanes[] = {
        {"move down", "step the wave"}, {"move up", "back"},     {"move right", "next lane"},
        {"pane", "next pane"},          {"pane lanes", "close"}, {0},
    };
    static const Hint with_no_file[] = {{"quit", "quit"}, {0}};
    if (!tui->view.fn)
        return with_no_file;
    static const Hint in_peak[] = {
        {"move down", "next value"}, {"move right", "group otherwise"},
        {"view bank", "other bank"}, {"pane", "next pane"},
        {"pane peak", "close"},      {0},
    };
    static const Hint in_spills[] = {
        {"move down", "next slot"},
        {"move right", "its next access"},
        {"move spill", "save or reload"},
        {"pane spills", "close"},
        {0},
    };
    static const Hint *const in_pane[PANE_COUNT] = {
        [PANE_HISTORY] = in_history, [PANE_CFG] = in_cfg,       [PANE_LANES] = in_lanes,
        [PANE_PEAK] = in_peak,       [PANE_SPILLS] = in_spills,
    };
    static const Hint in_pipeline[] = {
        {"pick state", "passes"},
        {"move --back state", "earlier"},
        {"move state", "later"},
        {"pane peak", "peak"},
        {"pane spills", "spills"},
        {"view source", "source"},
        {"move change", "next change"},
        {"blame .", "blame"},
        {"quit", "quit"},
        {0},
    };
    if (in_pane[tui->focus])
        return in_pane[tui->focus];
    if (tui->failure && !tui->is_open[PANE_LANES])
        return after_fault;
    if (view_is_whole_pass(tui->view.revision))
        return in_pipeline;
    return tui->view.revision->parent ? after_step : at_start;
}

static int hint_width(const Tui *tui, Hint hint)
{
    const char *key = keys_find(tui, hint.command);
    return key ? strlen(key) + strlen(hint.words) + strlen("   ") : 0;
}

static void draw_hint(Tui *tui, Pen *pen, Hint hint, int spared)
{
    int left = pen->x, width = hint_width(tui, hint);
    if (!width || pen->x + width + spared >= pen->right)
        return;
    pen_printf(pen, A_BOLD, " %s", keys_find(tui, hint.command));
    pen_printf(pen, STYLE_FAINT, " %s ", hint.words);
    mouse_add_button(tui, pen, left, label_printf("%s", hint.command));
}

void status_draw_hints(Tui *tui, Pen *pen)
{
    const Hint prompt = {"prompt", "command"}, keys = {"keys", "keys"};
    for (const Hint *hint = choose_hints(tui); hint->command; hint++)
        draw_hint(tui, pen, *hint, hint_width(tui, prompt) + hint_width(tui, keys));
    draw_hint(tui, pen, prompt, 0);
    draw_hint(tui, pen, keys, 0);
}
