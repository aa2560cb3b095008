/* The finish command. */
#include "command/pipeline/pipeline.h"

#include "base/file.h"
#include "llc/resume.h"
#include "session/open.h"

enum { DIFFERENCES_SHOWN = 12 };

static const char *const part_names[ASSEMBLY_PART_COUNT] = {"code", "descriptor", "metadata"};

/* An object with a list for each part that differs. */
static json_t *describe_differences(const Assembly *before, const Assembly *after)
{
    json_t *result = json_object();
    for (int part = 0; part < ASSEMBLY_PART_COUNT; part++) {
        g_autoptr(GPtrArray) lines = assembly_differences(before, after, part);
        json_t *list = lines->len ? json_array() : NULL;
        for (unsigned i = 0; i < lines->len; i++)
            json_array_append_new(list, result_string(lines->pdata[i]));
        if (list)
            json_object_set_new(result, part_names[part], list);
    }
    return result;
}

static json_t *describe_resumed(const Resumed *resumed)
{
    return json_pack("{si si}", "state", resumed->end->number, "instrs",
                     resumed->assembly.instr_count);
}

static json_t *judge_control(Function *fn, const Resumed *control, GError **error)
{
    json_auto_t *result = describe_resumed(control);
    const char *verdict = "unknown";
    if (capture_made(fn)) {
        g_auto(Assembly) real = {0};
        if (!resume_read_real(fn, &real, error))
            return NULL;
        json_t *differences = describe_differences(&real, &control->assembly);
        verdict = json_object_size(differences) ? "differs" : "exact";
        json_object_set_new(result, "differences", differences);
    }
    json_object_set_new(result, "real", json_string(verdict));
    return json_incref(result);
}

static bool write_assembly(const Call *call, const Resumed *resumed, GError **error)
{
    g_autoptr(GString) text = g_string_new(resumed->text->text.start);
    return !call->count || file_create(call->words[0], text, call_option(call, "force"), error);
}

json_t *pipeline_finish(Call *call, GError **error)
{
    Function *fn = call->fn;
    if (!timeline_origin(fn) && !call_option(call, "after")) {
        diag_fail(error, "a .mir file does not say where in llc's pipeline it stands; "
                         "say so with --after=PASS");
        return NULL;
    }

    Revision *edited = history_current(fn);
    bool is_edited = edited != pipeline_baseline(fn);
    g_auto(Resumed) control = {0}, own = {0};
    const Llc *llc = session_llc(call->session, error);
    if (!llc ||
        !resume_control(llc, fn, pipeline_baseline(fn), call_option(call, "after"), &control,
                        error) ||
        (is_edited && !resume_like(llc, fn, edited, &control, &own, error)))
        return NULL;
    const Resumed *outcome = is_edited ? &own : &control;
    json_auto_t *verdict = judge_control(fn, &control, error);
    if (!verdict || !write_assembly(call, outcome, error))
        return NULL;
    return json_pack("{so sb sO so so}", "flag", result_string(control.flag.text), "edited",
                     is_edited, "control", verdict, "result", describe_resumed(outcome),
                     "differences", describe_differences(&control.assembly, &outcome->assembly));
}

static void show_differences(json_t *differences, GString *out)
{
    const char *part;
    json_t *lines;
    json_object_foreach (differences, part, lines) {
        size_t count = json_array_size(lines);
        g_string_append_printf(out, "  in its %s:\n", part);
        for (size_t i = 0; i < MIN(count, DIFFERENCES_SHOWN); i++)
            g_string_append_printf(out, "    %s\n", json_string_value(json_array_get(lines, i)));
        if (count > DIFFERENCES_SHOWN)
            g_string_append_printf(out, "    and %zu more lines\n", count - DIFFERENCES_SHOWN);
    }
}

void pipeline_show_finish(const json_t *result, GString *out)
{
    json_t *control = json_object_get(result, "control"), *own = json_object_get(result, "result");
    const char *real = result_text(control, "real");
    g_string_append_printf(
        out, "The control, resumed with %s, ends at state %ld with %ld instructions.\n%s\n",
        result_text(result, "flag"), result_number(control, "state"),
        result_number(control, "instrs"),
        g_str_equal(real, "exact") ? "It is the real compile exactly."
        : g_str_equal(real, "differs")
            ? "It is NOT the real compile, so do not run either as it stands. It differs"
            : "There is no real compile to compare it with, so it may not be fit to run.");
    show_differences(json_object_get(control, "differences"), out);
    if (!json_is_true(json_object_get(result, "edited")))
        return;
    json_t *differences = json_object_get(result, "differences");
    g_string_append_printf(out,
                           "Yours ends at state %ld with %ld instructions, and %s the control%s\n",
                           result_number(own, "state"), result_number(own, "instrs"),
                           json_object_size(differences) ? "differs from" : "is the same as",
                           json_object_size(differences) ? "" : ".");
    show_differences(differences, out);
    if (json_object_size(differences))
        g_string_append_printf(out, "`diff %ld` shows that as MIR.\n",
                               result_number(control, "state"));
}
