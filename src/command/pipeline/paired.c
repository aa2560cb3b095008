/* The timeline command when there are two compiles. */
#include "command/pipeline/pipeline.h"

#include "analysis/resources/resources.h"
#include "session/against.h"

static json_t *describe_side(const PairedRow *row, int side)
{
    json_t *result = json_pack("{sb}", "ran", row->pair.records[side] != NULL);
    if (row->pair.states[side]) {
        json_object_set_new(result, "state", json_integer(row->pair.states[side]->number));
        pipeline_add_figures(result, &row->figures[side]);
    }
    return result;
}

static json_t *name_row(const PairedTimeline *timeline, int index)
{
    const PassPair *pair = index < 0 ? NULL : &g_array_index(timeline->rows, PairedRow, index).pair;
    if (!pair || (!pair->records[0] && !pair->records[1]))
        return pair ? json_string("as read") : json_null();
    return result_string(label_printf(LLC_PREFIX "%s", pass_pair_label(pair).text).text);
}

static json_t *describe_end(Function *fn, Revision *end)
{
    Revision *current = history_current(fn);
    history_visit(fn, end);
    Resources resources = resources_of(fn);
    Figures figures = figures_of(fn);
    history_visit(fn, current);
    return json_pack("{si si si si sI si si si}", "occupancy", resources.occupancy.waves, "vgprs",
                     resources.vgprs, "agprs", resources.agprs, "sgprs", resources.sgprs, "scratch",
                     (json_int_t)resources.scratch, "lds", resources.lds, "spills",
                     figures.values[FIGURE_SPILLS], "instrs", figures.values[FIGURE_INSTRS]);
}

json_t *pipeline_paired_timeline(Call *call, GError **error)
{
    Function *fns[] = {call->fn, against_find(call->session, call->fn, error)};
    g_auto(PairedTimeline) timeline = {0};
    if (!fns[1] || !figures_pair(&timeline, fns, call_option(call, "all"), error))
        return NULL;
    json_t *rows = json_array();
    for (unsigned i = 0; i < timeline.rows->len; i++) {
        const PairedRow *row = &g_array_index(timeline.rows, PairedRow, i);
        json_t *entry = describe_side(row, 0);
        json_object_set_new(entry, "pass", name_row(&timeline, (int)i));
        json_object_set_new(entry, "against", describe_side(row, 1));
        json_array_append_new(rows, entry);
    }
    const PassPair *end = &g_array_index(timeline.rows, PairedRow, timeline.rows->len - 1).pair;
    const Revision *origin = pipeline_baseline(call->fn);
    return json_pack("{si so so so so ss so so}", "current", origin->number, "passes", rows,
                     "against", result_string(against_name(call->session)), "code_parts",
                     name_row(&timeline, timeline.code_parts), "pressure_parts",
                     name_row(&timeline, timeline.pressure_parts), "pressure_bank",
                     figure_names[timeline.pressure_figure], "resources",
                     describe_end(fns[0], end->states[0]), "against_resources",
                     describe_end(fns[1], end->states[1]));
}

static Label side_label(const json_t *side, const char *key)
{
    return json_object_get(side, key) ? label_printf("%ld", result_number(side, key))
                                      : (Label){"-"};
}

/* "122/83", or one number where they agree. */
static Label cell_label(const json_t *ours, const json_t *theirs, const char *key)
{
    Label first = side_label(ours, key), second = side_label(theirs, key);
    return g_str_equal(first.text, second.text) ? first
                                                : label_printf("%s/%s", first.text, second.text);
}

/* 0 for a figure that is never more than that. */
static int column_width(const json_t *rows, const char *figure)
{
    size_t width = 0, i;
    const json_t *row;
    json_array_foreach (rows, i, row) {
        Label cell = cell_label(row, json_object_get(row, "against"), figure);
        if (cell.text[strspn(cell.text, "0/-")])
            width = MAX(width, MAX(strlen(cell.text), strlen(figure)));
    }
    return (int)width;
}

static const char *mark_of(const json_t *result, const json_t *row)
{
    const json_t *pass = json_object_get(row, "pass");
    bool code = json_equal(pass, json_object_get(result, "code_parts"));
    bool pressure = json_equal(pass, json_object_get(result, "pressure_parts"));
    return code && pressure ? " < both" : code ? " < code" : pressure ? " < pressure" : "";
}

static void show_rows(const json_t *result, GString *out)
{
    enum { NAME_WIDTH = 24 };
    const json_t *rows = json_object_get(result, "passes"), *row;
    int widths[FIGURE_COUNT];
    g_string_append_printf(out, "  state %-*s", NAME_WIDTH, "pass");
    for (int figure = 0; figure < FIGURE_COUNT; figure++)
        if ((widths[figure] = column_width(rows, figure_names[figure])))
            g_string_append_printf(out, " %*s", widths[figure], figure_names[figure]);
    bool has_shown_current = false;
    size_t i;
    json_array_foreach (rows, i, row) {
        const json_t *theirs = json_object_get(row, "against");
        bool is_current = !has_shown_current && json_equal(json_object_get(row, "state"),
                                                           json_object_get(result, "current"));
        has_shown_current |= is_current;
        Label states[2];
        for (int side = 0; side < 2; side++)
            states[side] = json_is_true(json_object_get(side ? theirs : row, "ran"))
                               ? side_label(side ? theirs : row, "state")
                               : (Label){"-"};
        g_string_append_printf(out, "\n%c%3s/%-2s %-*.*s", is_current ? '>' : ' ', states[0].text,
                               states[1].text, NAME_WIDTH, NAME_WIDTH,
                               timeline_bare_name(result_text(row, "pass")));
        for (int figure = 0; figure < FIGURE_COUNT; figure++)
            if (widths[figure])
                g_string_append_printf(out, " %*s", widths[figure],
                                       cell_label(row, theirs, figure_names[figure]).text);
        g_string_append(out, mark_of(result, row));
    }
    g_string_append(out, "\n\n");
}

static void show_pressure_gap(const json_t *result, GString *out)
{
    const json_t *pass = json_object_get(result, "pressure_parts"), *row;
    const char *bank = result_text(result, "pressure_bank");
    size_t i;
    json_array_foreach (json_object_get(result, "passes"), i, row)
        if (json_equal(pass, json_object_get(row, "pass"))) {
            g_string_append_printf(out, "Pressure parts at %s: %ld %cGPRs against %ld.\n",
                                   timeline_bare_name(json_string_value(pass)),
                                   result_number(row, bank), g_ascii_toupper(*bank),
                                   result_number(json_object_get(row, "against"), bank));
            return;
        }
    g_string_append(out, "Pressure is the same throughout.\n");
}

void pipeline_show_paired_timeline(const json_t *result, GString *out)
{
    static const char *const ends[][2] = {{"occupancy", "waves"},
                                          {"vgprs", "VGPRs"},
                                          {"agprs", "AGPRs"},
                                          {"sgprs", "SGPRs"},
                                          {"scratch", "bytes of scratch"}};
    g_string_append_printf(out, "A figure A/B is A in this compile and B in the other (%s).\n",
                           result_text(result, "against"));
    show_rows(result, out);
    if (json_is_null(json_object_get(result, "code_parts")))
        g_string_append(out, "The code is the same throughout.\n");
    else
        g_string_append_printf(out, "The code parts at %s.\n",
                               timeline_bare_name(result_text(result, "code_parts")));
    show_pressure_gap(result, out);
    const char *separator = "At the end: ";
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        Label cell = cell_label(json_object_get(result, "resources"),
                                json_object_get(result, "against_resources"), ends[i][0]);
        if (!g_str_equal(cell.text, "0"))
            g_string_append_printf(out, "%s%s %s", separator, cell.text, ends[i][1]);
        separator = ", ";
    }
    g_string_append(out, ".\n");
}
