/* The diff command. */
#include "command/pipeline/pipeline.h"

#include "compare/adopt.h"
#include "compare/diff.h"
#include "reduce/passes.h"
#include "session/against.h"
#include "session/place.h"
#include "text/print.h"

enum { DEFAULT_CONTEXT = 2, RENAMINGS_SHOWN = 12 };

static const char *const kind_names[] = {"same", "changed", "moved", "removed", "added"};

static json_t *describe_line(const Function *fn, const DiffLine *line)
{
    json_t *result = json_pack("{ss si}", "kind", kind_names[line->kind], "block", line->block);
    if (line->instr)
        json_object_set_new(result, "line", json_integer(line->instr->line));
    if (line->before)
        json_object_set_new(result, "before", result_string(line->before));
    g_autofree char *same = line->kind == DIFF_SAME ? instr_text(fn, line->instr) : NULL;
    if (line->after || same)
        json_object_set_new(result, "after", result_string(same ? same : line->after));
    return result;
}

/* Those that differ, and those within reach of one in their block. */
static json_t *describe_lines(const Function *fn, const GArray *list, size_t context)
{
    const DiffLine *lines = (const DiffLine *)list->data;
    json_t *result = json_array();
    size_t next = 0, last = SIZE_MAX; /* the nearest that differ, from here on and before */
    bool skipped = false;
    for (size_t i = 0; i < list->len; i++) {
        for (next = MAX(next, i); next < list->len && lines[next].kind == DIFF_SAME;)
            next++;
        bool is_shown =
            (next < list->len && next - i <= context && lines[next].block == lines[i].block) ||
            (last != SIZE_MAX && i - last <= context && lines[last].block == lines[i].block);
        last = next == i ? i : last;
        json_t *line = is_shown ? describe_line(fn, &lines[i]) : NULL;
        if (line && skipped)
            json_object_set_new(line, "gap", json_true());
        if (line)
            json_array_append_new(result, line);
        skipped = !is_shown;
    }
    return result;
}

/* The function must be in the later state. */
static json_t *describe_changes(const Function *fn, const Diff *diff, size_t context)
{
    json_t *result = json_object();
    for (int kind = DIFF_CHANGED; kind <= DIFF_ADDED; kind++)
        json_object_set_new(result, kind_names[kind], json_integer(diff->counts[kind]));
    json_object_set_new(result, "blocks", describe_lines(fn, diff->heads, 0));
    json_object_set_new(result, "lines", describe_lines(fn, diff->lines, context));

    json_t *renamed = json_object();
    for (unsigned i = 0; i < diff->renamings->len; i++) {
        const Renaming *renaming = &g_array_index(diff->renamings, Renaming, i);
        bool by_before = *renaming->before.text == '%';
        json_object_set_new(
            renamed, (by_before ? &renaming->before : &renaming->after)->text,
            result_string((by_before ? &renaming->after : &renaming->before)->text));
    }
    json_object_set_new(result, "renamed", renamed);
    return result;
}

json_t *pipeline_describe_diff(Function *fn, Revision *before, Revision *after, size_t context)
{
    g_autoptr(Diff) diff = diff_revisions(fn, before, after);
    Revision *current = history_current(fn);
    history_visit(fn, after);
    json_t *result = describe_changes(fn, diff, context);
    history_visit(fn, current);
    json_object_set_new(result, "from", pipeline_describe(before));
    json_object_set_new(result, "to", pipeline_describe(after));
    return result;
}

/* A pass is looked for in both compiles, since it may have changed only one of them. */
static bool find_states_across(Call *call, Revision *states[2], GError **error)
{
    const char *word = call->count ? call->words[0] : ".";
    Span pass = span_of(word);
    bool before = span_take_suffix(&pass, "^");
    if (against_states_at(call->session, call->fn, label_printf("%.*s", SPAN_ARGS(pass)).text,
                          before, states))
        return true;
    if (!(states[0] = place_find_state(call->fn, word, error)))
        return false;
    states[1] = against_state_for(call->session, call->fn, states[0]);
    return true;
}

static json_t *diff_across(Call *call, size_t context, GError **error)
{
    Function *fn = call->fn, *other = against_find(call->session, fn, error);
    Revision *states[2], *current = history_current(fn);
    if (!other || !find_states_across(call, states, error))
        return NULL;
    history_visit(fn, states[0]);
    history_visit(other, states[1]);
    g_autoptr(Diff) diff = diff_functions(other, fn);
    json_t *result = describe_changes(fn, diff, context), *from = pipeline_describe(states[1]);
    history_visit(fn, current);
    json_object_set_new(from, "against", result_string(against_name(call->session)));
    json_object_set_new(result, "from", from);
    json_object_set_new(result, "to", pipeline_describe(states[0]));
    return result;
}

static json_t *diff_passes(Call *call, size_t context, GError **error)
{
    if (call->count != 2) {
        diag_fail(error, "--run needs two passes, as in: "
                         "diff --run fold-copies llc:si-fold-operands");
        return NULL;
    }
    Function *fn = call->fn;
    Revision *start = history_current(fn), *ends[2];
    unsigned count = history_count(fn);
    bool ran = true;
    for (int side = 0; side < 2 && ran; side++) {
        history_visit(fn, start);
        ran = passes_run(fn, &call->session->passes, call->words[side], error);
        ends[side] = history_current(fn);
    }
    json_t *result = ran ? pipeline_describe_diff(fn, ends[0], ends[1], context) : NULL;
    history_abandon(fn, start, count);
    for (int side = 0; side < 2 && result; side++)
        json_object_set_new(result, side ? "to" : "from",
                            json_pack("{so}", "pass", result_string(call->words[side])));
    return result;
}

json_t *pipeline_diff(Call *call, GError **error)
{
    uint64_t context = DEFAULT_CONTEXT;
    if (!call_number(call_option(call, "context"), UINT32_MAX, &context, error))
        return NULL;
    if (call_option(call, "run"))
        return diff_passes(call, context, error);
    if (against_module(call->session) && call->count < 2 && !call_option(call, "own"))
        return diff_across(call, context, error);

    Revision *after = history_current(call->fn), *before = pipeline_baseline(call->fn);
    before = before == after && after->parent ? after->parent : before;
    if (call->count > 0 && !(before = place_find_state(call->fn, call->words[0], error)))
        return NULL;
    if (call->count > 1 && !(after = place_find_state(call->fn, call->words[1], error)))
        return NULL;
    return pipeline_describe_diff(call->fn, before, after, context);
}

static void show_side(const json_t *line, const char *side, char mark, GString *out)
{
    if (!json_object_get(line, side))
        return;
    if (json_object_get(line, "line"))
        g_string_append_printf(out, "%c %5ld  ", mark, result_number(line, "line"));
    else
        g_string_append_printf(out, "%c ", mark);
    g_string_append_printf(out, "%s\n", result_text(line, side));
}

static void show_line(const json_t *line, GString *out)
{
    const char *kind = result_text(line, "kind");
    bool is_moved = g_str_equal(kind, "moved");
    if (!is_moved || !g_str_equal(result_text(line, "before"), result_text(line, "after")))
        show_side(line, "before", '-', out);
    show_side(line, "after", is_moved ? '>' : g_str_equal(kind, "same") ? ' ' : '+', out);
}

static void show_renamings(json_t *renamed, GString *out)
{
    size_t shown = 0;
    const char *from;
    json_t *to;
    json_object_foreach (renamed, from, to) {
        if (shown == RENAMINGS_SHOWN) {
            g_string_append_printf(out, " and %zu more", json_object_size(renamed) - shown);
            break;
        }
        g_string_append_printf(out, "%s%s is %s", shown++ ? ", " : "Ignoring that ", from,
                               json_string_value(to));
    }
    g_string_append(out, shown ? ".\n" : "");
}

/* "12 (llc:greedy,1)", or for --run only the pass. */
static Label state_label(const json_t *state)
{
    if (!json_object_get(state, "state"))
        return label_printf("%s", result_text(state, "pass"));
    const char *against = result_text(state, "against");
    return label_printf("%ld (%s)%s%s", result_number(state, "state"), result_text(state, "pass"),
                        *against ? " of " : "", against);
}

void pipeline_show_diff(const json_t *result, GString *out)
{
    size_t i;
    json_t *line, *blocks = json_object_get(result, "blocks");
    json_array_foreach (blocks, i, line)
        show_line(line, out);
    long block = -1;
    json_array_foreach (json_object_get(result, "lines"), i, line) {
        if (block != result_number(line, "block"))
            g_string_append_printf(out, "bb.%ld:\n", block = result_number(line, "block"));
        else if (json_object_get(line, "gap"))
            g_string_append(out, "    ...\n");
        show_line(line, out);
    }
    show_renamings(json_object_get(result, "renamed"), out);
    EditCounts counts = {result_number(result, "added"), result_number(result, "removed"),
                         result_number(result, "changed"), result_number(result, "moved")};
    g_string_append_printf(
        out, "From %s to %s: %s.\n", state_label(json_object_get(result, "from")).text,
        state_label(json_object_get(result, "to")).text, edit_counts_summary(counts).text);
}
