#include "llc/resume.h"

#include "llc/handover.h"
#include "llc/timeline.h"

void resumed_clear(Resumed *resumed)
{
    g_clear_pointer(&resumed->text, source_unref);
    assembly_clear(&resumed->assembly);
}

/* It carries on the history of the function from its present state. */
static bool resume_with(const Llc *llc, Function *fn, const Handover *handover, Resumed *resumed,
                        GError **error)
{
    g_autoptr(GPtrArray) command = handover_command(handover, llc);
    process_add(command, "%s", resumed->flag.text);
    process_add(command, "-print-changed");
    g_autoptr(Process) process = process_start(command, handover->text, error);
    g_autoptr(Timeline) timeline = timeline_new_branch(fn);
    resumed_clear(resumed);
    if (!process || !capture_listen(process, timeline_listen, timeline, error) ||
        !(resumed->text = process_output(process, error)))
        return false;
    assembly_read(&resumed->assembly, resumed->text->text, fn->name);
    resumed->end = history_current(fn);
    if (!resumed->assembly.instr_count)
        g_set_error(error, PROCESS_ERROR, PROCESS_REFUSED, "llc wrote no code for %s", fn->name);
    return resumed->assembly.instr_count;
}

bool resume_like(const Llc *llc, Function *fn, Revision *state, const Resumed *control,
                 Resumed *resumed, GError **error)
{
    g_auto(Handover) handover = {0};
    history_goto(fn, state);
    resumed->flag = control->flag;
    return handover_prepare_with_callees(&handover, fn, error) &&
           resume_with(llc, fn, &handover, resumed, error);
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

bool resume_control(const Llc *llc, Function *fn, Revision *state, const char *after,
                    Resumed *control, GError **error)
{
    unsigned count = history_count(fn);
    g_auto(Handover) handover = {0};
    history_goto(fn, state);
    if (!handover_prepare_with_callees(&handover, fn, error))
        return false;
    g_autoptr(GPtrArray) flags = g_ptr_array_new_with_free_func(g_free);
    if (after)
        process_add(flags, "-start-after=%s", timeline_bare_name(after));
    else
        add_ways_to_resume(flags, fn, state);
    g_autoptr(GError) first_fault = NULL;
    for (unsigned i = 0; i < flags->len; i++) {
        g_autoptr(GError) fault = NULL;
        control->flag = label_printf("%s", (char *)flags->pdata[i]);
        if (resume_with(llc, fn, &handover, control, &fault))
            return true;
        if (!process_gave_up(fault))
            return g_propagate_error(error, g_steal_pointer(&fault)), false;
        history_abandon(fn, state, count);
        first_fault = first_fault ? first_fault : g_steal_pointer(&fault);
    }
    return diag_fail(
        error, "llc cannot resume from state %u even unedited; try a state near it. With %s, %s",
        state->number, (char *)flags->pdata[0], first_fault ? first_fault->message : "");
}

bool resume_read_real(const Function *fn, Assembly *real, GError **error)
{
    /* Without -mcpu the code is the same, but its descriptor is for another GPU. */
    Label flag =
        fn->module->flags.cpu ? (Label){"-filetype=asm"} : label_printf("-mcpu=%s", fn->gpu.name);
    Source *text = capture_again(fn, flag.text, error);
    if (text)
        assembly_read(real, text->text, fn->name);
    return text;
}
