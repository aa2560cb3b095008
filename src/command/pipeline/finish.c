/* The finish command. Resuming llc seldom gives the code of an uninterrupted compile, so an edit is
 * judged against a control that was resumed from the same state. */
#include "command/pipeline/pipeline.h"

#include "base/file.h"
#include "llc/assembly.h"
#include "llc/handover.h"
#include "llc/timeline.h"
#include "session/open.h"

enum { DIFFERENCES_SHOWN = 12 };

static const char *const part_names[ASSEMBLY_PART_COUNT] = {"code", "descriptor", "metadata"};

typedef struct Resumed {
    Source *text;
    Assembly assembly;
    Revision *end;
    Label flag;
} Resumed;

static void resumed_clear(Resumed *resumed)
{
    g_clear_pointer(&resumed->text, source_unref);
    assembly_clear(&resumed->assembly);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Resumed, resumed_clear)

/* It carries on the history of the function from its present state. */
static bool resume_with(Call *call, const Handover *handover, Resumed *resumed, GError **error)
{
    const Llc *llc = session_llc(call->session, error);
    if (!llc)
        return false;
    g_autoptr(GPtrArray) command = handover_command(handover, llc);
    process_add(command, "%s", resumed->flag.text);
    process_add(command, "-print-changed");
    g_autoptr(Process) process = process_start(command, handover->text, error);
    g_autoptr(Timeline) timeline = timeline_new_branch(call->fn);
    resumed_clear(resumed);
    if (!process || !capture_listen(process, timeline_listen, timeline, error) ||
        !(resumed->text = process_output(process, error)))
        return false;
    assembly_read(&resumed->assembly, resumed->text->text, call->fn->name);
    resumed->end = history_current(call->fn);
    if (!resumed->assembly.instr_count)
        g_set_error(error, PROCESS_ERROR, PROCESS_REFUSED, "llc wrote no code for %s",
                    call->fn->name);
    return resumed->assembly.instr_count;
}

static bool resume_edited(Call *call, Revision *edited, Resumed *resumed, GError **error)
{
    g_auto(Handover) handover = {0};
    history_goto(call->fn, edited);
    return handover_prepare_with_callees(&handover, call->fn, error) &&
           resume_with(call, &handover, resumed, error);
}

/* llc cannot start at an analysis, at a pass that the target inserted after another, or between an
 * allocator and its rewriter. Nothing in a log tells those apart, so they are tried, the likeliest
 * first. */
static void add_ways_to_resume(GPtrArray *flags, const Function *fn, const Revision *origin)
{
    const GArray *records = timeline_records(fn);
    const PassRecord *made = timeline_record_of(fn, origin),
                     *end = (const PassRecord *)records->data + records->len;
    process_add(flags, "-start-after=%s", timeline_record_label(made).text);
    const PassRecord *next = made + 1;
    for (; next < end && (next == made + 1 || next[-1].outcome != OUTCOME_CHANGED); next++)
        process_add(flags, "-start-before=%s", timeline_record_label(next).text);
    process_add(flags, "-start-before=%s", timeline_record_label(made).text);
    enum { MOST_SKIPPED = 4 }; /* the control then shows that it is not the real compile */
    for (int skipped = 0; next < end && skipped < MOST_SKIPPED; skipped++)
        process_add(flags, "-start-before=%s", timeline_record_label(next++).text);
}

static bool resume_control(Call *call, Resumed *control, GError **error)
{
    Function *fn = call->fn;
    Revision *baseline = pipeline_baseline(fn);
    unsigned count = history_count(fn);
    g_auto(Handover) handover = {0};
    history_goto(fn, baseline);
    if (!handover_prepare_with_callees(&handover, fn, error))
        return false;
    g_autoptr(GPtrArray) flags = g_ptr_array_new_with_free_func(g_free);
    if (call_option(call, "after"))
        process_add(flags, "-start-after=%s", timeline_bare_name(call_option(call, "after")));
    else
        add_ways_to_resume(flags, fn, baseline);
    g_autoptr(GError) first_fault = NULL;
    for (unsigned i = 0; i < flags->len; i++) {
        g_autoptr(GError) fault = NULL;
        control->flag = label_printf("%s", (char *)flags->pdata[i]);
        if (resume_with(call, &handover, control, &fault))
            return true;
        if (!process_gave_up(fault))
            return g_propagate_error(error, g_steal_pointer(&fault)), false;
        history_abandon(fn, baseline, count);
        first_fault = first_fault ? first_fault : g_steal_pointer(&fault);
    }
    return diag_fail(
        error, "llc cannot resume from state %u even unedited; try a state near it. With %s, %s",
        baseline->number, (char *)flags->pdata[0], first_fault ? first_fault->message : "");
}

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
        /* Without -mcpu the code is the same, but its descriptor is for another GPU. */
        Label flag = fn->module->flags.cpu ? (Label){"-filetype=asm"}
                                           : label_printf("-mcpu=%s", fn->gpu.name);
        Source *text = capture_again(fn, flag.text, error);
        if (!text)
            return NULL;
        g_auto(Assembly) real;
        assembly_read(&real, text->text, fn->name);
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
    if (!resume_control(call, &control, error))
        return NULL;
    own.flag = control.flag;
    if (is_edited && !resume_edited(call, edited, &own, error))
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
