/* Commands that step and run passes. */
#include "base/interrupt.h"
#include "command/groups.h"
#include "session/place.h"
#include "session/stepper.h"

/* What one command has done so far. */
typedef struct PassReport {
    Stepper *stepper;
    Revision *start;
    json_t *passes, *shown, *warnings, *faults;
    StepResult last;
    unsigned steps;
} PassReport;

static PassReport begin_report(const Call *call)
{
    return (PassReport){stepper_for_change(call->session, call->fn),
                        history_current(call->fn),
                        json_array(),
                        json_array(),
                        json_array(),
                        json_array(),
                        .last.kind = PASS_DONE};
}

static void clear_report(PassReport *report)
{
    json_decref(report->passes);
    json_decref(report->shown);
    json_decref(report->warnings);
    json_decref(report->faults);
    json_decref(report->last.preview);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PassReport, clear_report)

static void show_in_full(PassReport *report, Revision *step)
{
    Function *fn = report->stepper->fn;
    g_autoptr(GArray) touches = history_touches(fn, step->parent, step);
    json_t *entry = result_revision(step);
    json_object_set_new(entry, "changes", result_changes(fn, touches));
    json_array_append_new(report->shown, entry);
}

static void note_pass(PassReport *report, unsigned steps)
{
    Stepper *stepper = report->stepper;
    json_t *faults = step_faults_take(&stepper->progress->faults);
    json_array_extend(report->faults, faults);
    json_decref(faults);
    GPtrArray *warnings = stepper->progress->run->warnings;
    for (unsigned i = 0; i < warnings->len; i++) {
        g_autofree char *warning =
            g_strdup_printf("%s: %s", stepper->pass->name, (char *)warnings->pdata[i]);
        json_array_append_new(report->warnings, result_string(warning));
    }
    g_ptr_array_set_size(warnings, 0);
    json_array_append_new(report->passes,
                          json_pack("{so si sb}", "pass", result_string(stepper->pass->name),
                                    "steps", steps, "done", report->last.kind == PASS_DONE));
    report->steps += steps;
}

/* Takes a step in the first mode, and then steps in the second for as long as it can. */
static bool advance(PassReport *report, StepMode first, const StepMode *further, GError **error)
{
    unsigned steps = 0;
    for (StepMode mode = first;; mode = *further) {
        report->last = stepper_advance(report->stepper, mode, error);
        if (report->last.kind != STEP_TAKEN)
            break;
        steps++;
        if (mode != TAKE_UNLESS_BREAKPOINT)
            show_in_full(report, report->last.step);
        if (!further)
            break;
        progress_report(report->stepper->pass->name, steps, 0);
    }
    if (report->last.kind == PASS_FAILED)
        return false;
    note_pass(report, steps);
    return true;
}

static json_t *finish_report(PassReport *report)
{
    Stepper *stepper = report->stepper;
    const Revision *current = history_current(stepper->fn);
    if (current != report->start && current->focus)
        stepper->session->cursor = current->focus;
    bool done = report->last.kind == PASS_DONE;
    json_t *result =
        json_pack("{so* si sb si sO sO sO sO}", "pass",
                  stepper->pass ? result_string(stepper->pass->name) : NULL, "steps", report->steps,
                  "done", done, "state", current->number, "passes", report->passes, "taken",
                  report->shown, "warnings", report->warnings, "faults", report->faults);
    if (report->last.preview)
        json_object_set(result, report->last.breakpoint ? "next" : "skipped", report->last.preview);
    if (report->last.breakpoint)
        json_object_set_new(result, "breakpoint", json_integer(report->last.breakpoint));
    if (done)
        stepper->pass = NULL;
    return result;
}

static const Pass *choose_pass(const Call *call, Stepper *stepper, GError **error)
{
    if (call->count)
        return pass_find(&call->session->passes, call->words[0], error);
    const Pass *pass = stepper->pass ? stepper->pass : stepper_suggest(stepper);
    if (!pass && interrupt_check(error))
        diag_fail(error, "no pass has anything to do in %s", call->fn->name);
    return pass;
}

static json_t *take_steps(Call *call, StepMode first, const StepMode *further, GError **error)
{
    g_auto(PassReport) report = begin_report(call);
    const Pass *pass = choose_pass(call, report.stepper, error);
    if (!pass)
        return NULL;
    stepper_choose(report.stepper, pass);
    return advance(&report, first, further, error) ? finish_report(&report) : NULL;
}

static json_t *step_at(Call *call, const char *place, GError **error)
{
    g_auto(PassReport) report = begin_report(call);
    const Pass *pass = choose_pass(call, report.stepper, error);
    Instr *mi = pass ? place_find(call, place, error) : NULL;
    Revision *step = mi ? stepper_step_at(report.stepper, pass, mi, error) : NULL;
    if (!step)
        return NULL;
    report.last.kind = STEP_TAKEN;
    show_in_full(&report, step);
    note_pass(&report, 1);
    return finish_report(&report);
}

static json_t *run_step(Call *call, GError **error)
{
    const char *place = call_option(call, "at");
    return place ? step_at(call, place, error) : take_steps(call, TAKE_STEP, NULL, error);
}

static json_t *run_next(Call *call, GError **error)
{
    return take_steps(call, TAKE_STEP, &(StepMode){TAKE_IF_SAME_INSTR}, error);
}

static json_t *run_skip(Call *call, GError **error)
{
    return take_steps(call, SKIP_STEP, NULL, error);
}

/* Runs the pass, and then those that are waiting, until a breakpoint. */
static json_t *run_through(Call *call, const Pass *pass, GError **error)
{
    g_auto(PassReport) report = begin_report(call);
    Stepper *stepper = report.stepper;
    while (pass) {
        stepper_choose(stepper, pass);
        if (!advance(&report, TAKE_UNLESS_BREAKPOINT, &(StepMode){TAKE_UNLESS_BREAKPOINT}, error))
            break;
        if (report.last.kind != PASS_DONE || g_queue_is_empty(&stepper->waiting))
            return finish_report(&report);
        pass = pass_find(&call->session->passes, g_queue_pop_head(&stepper->waiting), error);
    }
    return NULL;
}

static json_t *run_run(Call *call, GError **error)
{
    const PassSet *set = &call->session->passes;
    g_autofree char *list = g_strjoinv(",", call->words);
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    g_autoptr(GPtrArray) passes = g_ptr_array_new();
    for (char **name = names; *name; name++) {
        const Pass *pass = **name ? pass_find(set, *name, error) : NULL;
        if (**name && !pass)
            return NULL;
        if (pass)
            g_ptr_array_add(passes, (void *)pass);
    }
    if (!passes->len)
        return diag_fail(error, "name a pass to run"), NULL;
    GQueue *waiting = &stepper_for_change(call->session, call->fn)->waiting;
    g_queue_clear(waiting);
    for (unsigned i = 1; i < passes->len; i++)
        g_queue_push_tail(waiting, (char *)g_intern_string(((const Pass *)passes->pdata[i])->name));
    return run_through(call, passes->pdata[0], error);
}

static json_t *run_continue(Call *call, GError **error)
{
    Stepper *stepper = stepper_for_change(call->session, call->fn);
    const char *waiting = stepper->pass ? NULL : g_queue_pop_head(&stepper->waiting);
    const Pass *pass = waiting ? pass_find(&call->session->passes, waiting, error)
                               : choose_pass(call, stepper, error);
    return pass ? run_through(call, pass, error) : NULL;
}

static void show_step(const json_t *step, const char *heading, GString *out)
{
    g_string_append_printf(out, "%s %s: %s\n", heading, result_text(step, "pass"),
                           result_text(step, "reason"));
    result_show_changes(json_object_get(step, "changes"), out);
}

static void show_report(const json_t *result, GString *out)
{
    size_t index;
    const json_t *entry, *taken = json_object_get(result, "taken");
    json_array_foreach (taken, index, entry)
        show_step(entry, label_printf("[%ld]", result_number(entry, "number")).text, out);
    json_array_foreach (json_object_get(result, "passes"), index, entry) {
        long steps = result_number(entry, "steps");
        if (steps && !json_array_size(taken))
            g_string_append_printf(out, "%s: %ld step%s.\n", result_text(entry, "pass"), steps,
                                   result_plural(steps));
        else if (!steps && json_is_true(json_object_get(entry, "done")))
            g_string_append_printf(out, "%s has nothing more to do.\n", result_text(entry, "pass"));
    }
    json_array_foreach (json_object_get(result, "warnings"), index, entry)
        g_string_append_printf(out, "warning: %s\n", json_string_value(entry));
    step_faults_show(json_object_get(result, "faults"), out);
    if ((entry = json_object_get(result, "skipped")))
        show_step(entry, "Skipped this step of", out);
    if ((entry = json_object_get(result, "next")))
        show_step(
            entry,
            label_printf("Breakpoint %ld, before this step of", result_number(result, "breakpoint"))
                .text,
            out);
}

enum { STEPS = NEEDS_FUNCTION | EDITS | TRAVELS | REPEATS };

const Command pass_commands[] = {
    {"step", "[--at=PLACE] [PASS]", "Make a pass's next rewrite, and say why",
     "With no PASS it goes on with the one under way, or starts the first that has something to "
     "do. With --at it makes the rewrite that 'why' finds at that place, or says what stops it. "
     "Each step is verified, and a new fault is shown.",
     STEPS, .run = run_step, .show = show_report},
    {"next", "[PASS]", "Step through all that a pass does from one instruction",
     "For instance, it folds a constant into each of its users.", STEPS, .run = run_next,
     .show = show_report},
    {"skip", "[PASS]", "Pass over the next step",
     "The pass leaves the instruction that it is at, and goes on with the one after.", STEPS,
     .run = run_skip, .show = show_report},
    {"run", "PASS...", "Run passes to their end, or to a breakpoint",
     "Commas or spaces part the names. A pass is saddr-to-vaddr, fold-copies, split, "
     "lower-pred-copy, expand-copies, one that a script defines, rule:NAME for one Lua rule, or "
     "llc:NAME for LLVM's own. One 'undo' takes all of it back, and 'goto' reaches each step.",
     NEEDS_FUNCTION | EDITS | TRAVELS, .run = run_run, .show = show_report},
    {"continue", "", "Run on to the end, or to the next breakpoint",
     "It finishes the pass under way, and then any that a stopped 'run' had not reached.", STEPS,
     .run = run_continue, .show = show_report},
    {0},
};
