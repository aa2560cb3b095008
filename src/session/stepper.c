#include "session/stepper.h"

#include "command/break.h"
#include "session/result.h"

static void stop(Stepper *stepper)
{
    g_clear_pointer(&stepper->run, pass_run_free);
    step_faults_clear(&stepper->faults);
    g_ptr_array_set_size(stepper->states, 0);
    stepper->stopped_at = 0;
}

static void free_stepper(void *data)
{
    Stepper *stepper = data;
    stop(stepper);
    g_queue_clear_full(&stepper->waiting, g_free);
    g_ptr_array_unref(stepper->states);
    g_free(stepper);
}

static void clear_steppers(void *steppers)
{
    g_hash_table_unref(*(GHashTable **)steppers);
}

Stepper *stepper_of(Session *session, Function *fn)
{
    static const SessionPart part = {
        .size = sizeof(GHashTable *), .clear = clear_steppers, .per_module = true};
    GHashTable **steppers = session_part(session, &part);
    if (!*steppers)
        *steppers = g_hash_table_new_full(NULL, NULL, NULL, free_stepper);
    Stepper *stepper = g_hash_table_lookup(*steppers, fn);
    if (!stepper) {
        stepper = g_new(Stepper, 1);
        *stepper = (Stepper){.session = session, .fn = fn, .states = g_ptr_array_new()};
        g_hash_table_insert(*steppers, fn, stepper);
    }
    return stepper;
}

/* How many of the run's steps have been undone; -1 if the function is not on its path at all. */
static int steps_behind(const Stepper *stepper)
{
    if (!stepper->run)
        return -1;
    const Revision *current = history_current(stepper->fn), *start = stepper->states->pdata[0];
    const Revision *tip = stepper->states->pdata[stepper->states->len - 1];
    unsigned index = current->depth - start->depth;
    bool on_path = index < stepper->states->len && stepper->states->pdata[index] == current &&
                   history_revision(stepper->fn, tip->number) == tip;
    return on_path ? (int)(stepper->states->len - 1 - index) : -1;
}

/* Undone steps are redone rather than made again, unless a script or llc could now decide
 * otherwise. */
static bool can_go_on(const Stepper *stepper, const Pass *pass)
{
    const PassSet *set = &stepper->session->passes;
    int behind = steps_behind(stepper);
    return behind >= 0 && stepper->run->pass == pass &&
           memcmp(&stepper->switches, &set->switches, sizeof set->switches) == 0 &&
           (behind == 0 || (!set->rules && !pass->data && !pass->is_costly));
}

static void restart(Stepper *stepper)
{
    const PassSet *set = &stepper->session->passes;
    stop(stepper);
    stepper->run = pass_start(stepper->fn, stepper->pass, set);
    stepper->switches = set->switches;
    stepper->faults.start = history_current(stepper->fn);
    g_ptr_array_add(stepper->states, stepper->faults.start);
}

void stepper_choose(Stepper *stepper, const Pass *pass)
{
    stepper->pass = pass;
    if (!can_go_on(stepper, pass) || (stepper->run->finished && steps_behind(stepper) == 0))
        restart(stepper);
}

static bool has_work(const Stepper *stepper, const Pass *pass)
{
    g_autoptr(PassRun) run = pass_start(stepper->fn, pass, &stepper->session->passes);
    stepper->session->in_pass = true;
    bool found = pass_propose(run, NULL);
    stepper->session->in_pass = false;
    pass_decline(run, false);
    return found;
}

/* `split` is last, since it finds something to do in nearly any function. */
const Pass *stepper_suggest(Stepper *stepper)
{
    static const Pass *const order[] = {&pass_saddr_to_vaddr, &pass_fold_copies,
                                        &pass_lower_pred_copy, &pass_expand_copies, &pass_split};
    const PassSet *set = &stepper->session->passes;
    if (stepper->suggested && !set->rules && stepper->suggested_version == stepper->fn->version &&
        memcmp(&stepper->suggested_switches, &set->switches, sizeof set->switches) == 0)
        return stepper->suggested;
    stepper->suggested = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(order) && !stepper->suggested; i++)
        stepper->suggested = has_work(stepper, order[i]) ? order[i] : NULL;
    stepper->suggested_version = stepper->fn->version;
    stepper->suggested_switches = set->switches;
    return stepper->suggested;
}

static json_t *preview(PassRun *run)
{
    g_autoptr(GArray) touches = history_pending_touches(run->fn);
    return json_pack("{so so so so}", "pass",
                     result_string(run->credit ? run->credit : run->pass->name), "summary",
                     result_string(run->summary.text), "reason", result_string(run->reason->str),
                     "changes", result_changes(run->fn, touches));
}

static bool announce(Stepper *stepper, Revision *step, GError **error)
{
    step_faults_check(&stepper->faults, stepper->fn);
    if (!session_announce_step(stepper->session, stepper->fn, step, error))
        return false;
    if (history_has_pending(stepper->fn))
        history_commit(stepper->fn, "lua", "edits by a hook", "",
                       history_pending_focus(stepper->fn));
    return true;
}

static Outcome make_step(Stepper *stepper, Manner manner, GError **error)
{
    PassRun *run = stepper->run;
    const Instr *former = run->subject;
    g_autoptr(GError) failure = NULL;
    if (!pass_propose(run, &failure)) {
        if (!failure)
            return (Outcome){.kind = PASS_DONE};
        g_propagate_error(error, g_steal_pointer(&failure));
        return (Outcome){.kind = PASS_FAILED};
    }
    Outcome outcome = {.kind = STEP_WITHHELD};
    unsigned here = history_current(stepper->fn)->number + 1;
    if (manner == TAKE_UNLESS_BREAKPOINT && stepper->stopped_at != here &&
        !break_test(stepper->session, run, stepper->states->len == 1, &outcome.breakpoint, error))
        return (Outcome){.kind = PASS_FAILED};

    if (outcome.breakpoint || manner == SKIP_STEP) {
        outcome.preview = preview(run);
        stepper->stopped_at = outcome.breakpoint ? here : 0;
    }
    if (outcome.preview || (manner == TAKE_IF_SAME_INSTR && run->subject != former)) {
        pass_decline(run, manner == SKIP_STEP);
        return outcome;
    }
    Revision *step = pass_accept(run);
    bool announced = announce(stepper, step, error);
    g_ptr_array_add(stepper->states, step);
    return (Outcome){.kind = announced ? STEP_TAKEN : PASS_FAILED, .step = step};
}

Outcome stepper_advance(Stepper *stepper, Manner manner, GError **error)
{
    int behind = steps_behind(stepper);
    if (behind > 0 && manner == TAKE_STEP) {
        Revision *step = stepper->states->pdata[stepper->states->len - behind];
        history_goto(stepper->fn, step);
        return (Outcome){.kind = STEP_TAKEN, .step = step};
    }
    if (behind > 0)
        restart(stepper);
    stepper->session->in_pass = true;
    Outcome outcome = make_step(stepper, manner, error);
    stepper->session->in_pass = false;
    if (outcome.kind == PASS_FAILED)
        stop(stepper);
    return outcome;
}

static Revision *make_step_at(Stepper *stepper, Instr *mi, GError **error)
{
    PassRun *run = stepper->run;
    g_autoptr(GError) failure = NULL;
    g_autoptr(GPtrArray) refusals = g_ptr_array_new_with_free_func(g_free);
    run->refusals = refusals;
    bool found = pass_propose_at(run, mi, &failure);
    run->refusals = NULL;
    if (failure)
        return g_propagate_error(error, g_steal_pointer(&failure)), NULL;
    if (!found) {
        g_ptr_array_add(refusals, NULL);
        g_autofree char *why = g_strjoinv("; ", (char **)refusals->pdata);
        return diag_fail(error, "%s has nothing to do on line %u%s%s", run->pass->name, mi->line,
                         *why ? ": " : "", why),
               NULL;
    }
    Revision *step = pass_accept(run);
    return announce(stepper, step, error) ? step : NULL;
}

Revision *stepper_step_at(Stepper *stepper, const Pass *pass, Instr *mi, GError **error)
{
    stepper->pass = pass;
    restart(stepper);
    stepper->session->in_pass = true;
    Revision *step = make_step_at(stepper, mi, error);
    stepper->session->in_pass = false;
    g_clear_pointer(&stepper->run, pass_run_free);
    return step;
}
