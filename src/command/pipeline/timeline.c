/* The timeline command: a table and a plot of figures across the passes. */
#include "command/pipeline/pipeline.h"

#include "base/interrupt.h"
#include "session/against.h"

void pipeline_add_figures(json_t *row, const Figures *figures)
{
    for (int figure = 0; figure < FIGURE_COUNT; figure++)
        json_object_set_new(row, figure_names[figure], json_integer(figures->values[figure]));
}

static json_t *measure(Function *fn)
{
    Figures figures = figures_of(fn);
    json_t *row = pipeline_describe(history_current(fn));
    pipeline_add_figures(row, &figures);
    return row;
}

/* The passes after a state of llc's that made no state of their own. */
static void add_folded(json_t *rows, const Function *fn, const Revision *revision)
{
    static const char *const outcomes[] = {"changed", "no change", "cosmetic", "unreadable"};
    const PassRecord *record = timeline_record_of(fn, revision);
    const GArray *records = timeline_records(fn);
    if (!record)
        return;
    const PassRecord *end = (const PassRecord *)records->data + records->len;
    for (record++; record < end && record->outcome != OUTCOME_CHANGED; record++) {
        Label pass = label_printf(LLC_PREFIX "%s", timeline_record_label(record).text);
        json_array_append_new(rows, json_pack("{so ss}", "pass", result_string(pass.text), "folded",
                                              outcomes[record->outcome]));
    }
}

/* One of our passes takes many steps, and its row is for the last. */
static bool ends_pass(const Revision *revision, const Revision *next)
{
    return !next || !revision->parent || !g_str_equal(revision->pass, next->pass);
}

json_t *pipeline_timeline(Call *call, GError **error)
{
    if (against_module(call->session) && !call_option(call, "own"))
        return pipeline_paired_timeline(call, error);
    Function *fn = call->fn;
    Revision *current = history_current(fn), *tip = current;
    while (tip->redo)
        tip = tip->redo;
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    for (; tip; tip = tip->parent)
        g_ptr_array_add(path, tip);

    json_auto_t *rows = json_array();
    unsigned i = path->len;
    for (; i > 0 && interrupt_check(error); i--) {
        Revision *revision = path->pdata[i - 1];
        if (revision != current && !ends_pass(revision, i > 1 ? path->pdata[i - 2] : NULL))
            continue;
        progress_report("measuring", path->len - i, path->len);
        history_visit(fn, revision);
        json_array_append_new(rows, measure(fn));
        if (call_option(call, "all"))
            add_folded(rows, fn, revision);
    }
    history_visit(fn, current);
    return i ? NULL : json_pack("{si sO}", "current", current->number, "passes", rows);
}

static long highest(const json_t *rows, const char *figure)
{
    long most = 0;
    for (size_t i = 0; i < json_array_size(rows); i++)
        most = MAX(most, result_number(json_array_get(rows, i), figure));
    return most;
}

static void show_table(const json_t *rows, long current, GString *out)
{
    enum { WIDEST_NAME = 34 };
    g_string_append_printf(out, "  state  %-*s", WIDEST_NAME, "pass");
    size_t shown = FIGURE_COUNT - !highest(rows, "agprs");
    for (size_t figure = 0; figure < shown; figure++)
        g_string_append_printf(out, " %6s", figure_names[figure]);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (json_object_get(row, "folded")) {
            g_string_append_printf(out, "\n%9s%-*s (%s)", "", WIDEST_NAME, result_text(row, "pass"),
                                   result_text(row, "folded"));
            continue;
        }
        g_string_append_printf(
            out, "\n%c %5ld  %-*.*s", result_number(row, "state") == current ? '>' : ' ',
            result_number(row, "state"), WIDEST_NAME, WIDEST_NAME, result_text(row, "pass"));
        for (size_t figure = 0; figure < shown; figure++)
            g_string_append_printf(out, " %6ld", result_number(row, figure_names[figure]));
    }
    g_string_append(out, "\n\n");
}

/* A column for each row of the table, as high as its share of the largest. */
static void show_plot(const json_t *rows, const char *figure, GString *out)
{
    enum { LEVELS = 8 };
    static const char *const bars[2][LEVELS + 1] = {{" ", "_", ".", ":", "-", "=", "+", "*", "#"},
                                                    {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"}};
    long most = highest(rows, figure);
    if (!most)
        return;
    g_string_append_printf(out, "%7s  ", figure);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (!json_object_get(row, "folded"))
            g_string_append(
                out,
                bars[g_get_charset(NULL)][(result_number(row, figure) * LEVELS + most - 1) / most]);
    }
    g_string_append_printf(out, "  up to %ld\n", most);
}

static void show_axis(const json_t *rows, GString *out)
{
    enum { TICK = 10 };
    g_string_append_printf(out, "%7s  ", "state");
    for (size_t i = 0, column = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (!json_object_get(row, "folded") && column++ % TICK == 0)
            g_string_append_printf(out, "%*ld", -TICK, result_number(row, "state"));
    }
    g_string_truncate(out, strlen(g_strchomp(out->str)));
    g_string_append_c(out, '\n');
}

void pipeline_show_timeline(const json_t *result, GString *out)
{
    if (json_object_get(result, "against")) {
        pipeline_show_paired_timeline(result, out);
        return;
    }
    const json_t *rows = json_object_get(result, "passes");
    show_table(rows, result_number(result, "current"), out);
    for (size_t figure = 0; figure < FIGURE_COUNT; figure++)
        show_plot(rows, figure_names[figure], out);
    show_axis(rows, out);
}
