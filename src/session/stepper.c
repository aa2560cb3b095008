#include "session/stepper.h"

#include "session/breakpoints.h"
#include "session/result.h"
#include "session/transaction.h"

static void clear_progress(void *data)
{
    PassProgress *progress = data;
    pass_run_free(progress->run);
    g_ptr_array_unref(progress->states);
    g_array_unref(progress->skips);
    step_faults_clear(&progress->faults);
}

static void clear_stepper(Stepper *stepper)
{
    if (stepper->progress)
        g_rc_box_release_full(stepper->progress, clear_progress);
    g_queue_clear(&stepper->waiting);
}

static void free_stepper(void *stepper)
{
    clear_stepper(stepper);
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
        *stepper = (Stepper){.session = session, .fn = fn};
        g_hash_table_insert(*steppers, fn, stepper);
    }
    return stepper;
}

typedef struct SavedStepper {
    Stepper value, *home;
    unsigned state_count, skip_count, proposals;
} SavedStepper;

static Stepper copy_stepper(const Stepper *stepper)
{
    Stepper copy = *stepper;
    g_queue_init(&copy.waiting);
    for (const GList *link = stepper->waiting.head; link; link = link->next)
        g_queue_push_tail(&copy.waiting, link->data);
    if (copy.progress)
        g_rc_box_acquire(copy.progress);
    return copy;
}

static void restore_stepper(void *data)
{
    SavedStepper *saved = data;
    PassProgress *progress = saved->value.progress;
    clear_stepper(saved->home);
    *saved->home = copy_stepper(&saved->value);
    if (!progress || progress->proposals == saved->proposals)
        return;
    g_clear_pointer(&progress->run, pass_run_free);
    g_ptr_array_set_size(progress->states, saved->state_count);
    g_array_set_size(progress->skips, saved->skip_count);
    step_faults_clear(&progress->faults);
    progress->faults.start = progress->states->pdata[saved->state_count - 1];
}

Stepper *stepper_for_change(Session *session, Function *fn)
{
    Stepper *stepper = stepper_of(session, fn);
    const PassProgress *progress = stepper->progress;
    SavedStepper *saved = g_new(SavedStepper, 1);
    *saved = (SavedStepper){.value = copy_stepper(stepper), .home = stepper};
    if (progress) {
        saved->state_count = progress->states->len;
        saved->skip_count = progress->skips->len;
        saved->proposals = progress->proposals;
    }
    transaction_save(session, saved, restore_stepper, free_stepper);
    return stepper;
}

static Revision *last_state(const PassProgress *progress)
{
    return progress->states->pdata[progress->states->len - 1];
}

/* How many of the run's steps have been undone; -1 if the function is not on its path at all. */
static int steps_behind(const Stepper *stepper)
{
    if (!stepper->progress || stepper->is_single_step)
        return -1;
    const GPtrArray *states = stepper->progress->states;
    const Revision *current = history_current(stepper->fn), *start = states->pdata[0];
    unsigned index = current->depth - start->depth;
    bool on_path = index < states->len && states->pdata[index] == current;
    return on_path ? (int)(states->len - 1 - index) : -1;
}

/* Undone steps are redone rather than made again, unless a script or llc could now decide
 * otherwise. */
static bool can_go_on(const Stepper *stepper, const Pass *pass)
{
    const PassSet *set = &stepper->session->passes;
    int behind = steps_behind(stepper);
    return behind >= 0 && stepper->progress->pass == pass &&
           memcmp(&stepper->progress->switches, &set->switches, sizeof set->switches) == 0 &&
           (behind == 0 || (!set->rules && !pass->data && !pass->is_costly));
}

static void restart(Stepper *stepper)
{
    const PassSet *set = &stepper->session->passes;
    if (stepper->progress)
        g_rc_box_release_full(stepper->progress, clear_progress);
    stepper->progress = g_rc_box_new(PassProgress);
    *stepper->progress = (PassProgress){
        .pass = stepper->pass,
        .switches = set->switches,
        .run = pass_start(stepper->fn, stepper->pass, set),
        .states = g_ptr_array_new(),
        .skips = g_array_new(false, false, sizeof(unsigned)),
        .faults.start = history_current(stepper->fn),
    };
    g_ptr_array_add(stepper->progress->states, history_current(stepper->fn));
    stepper->is_single_step = false;
    stepper->stopped_at = 0;
}

/* Makes the run's steps and skips again, as pending edits. It adds each step's focus to `foci`. */
static bool repeat_steps(PassProgress *progress, GPtrArray *foci)
{
    PassRun *run = progress->run;
    for (unsigned count = 1, skip = 0;; count++) {
        for (;
             skip < progress->skips->len && g_array_index(progress->skips, unsigned, skip) == count;
             skip++) {
            if (!pass_propose(run, NULL))
                return false;
            pass_decline(run, true);
        }
        if (count == progress->states->len)
            return true;
        const Revision *step = progress->states->pdata[count];
        if (!pass_propose(run, NULL) || edit_mark(run->fn) - run->mark != step->change_count ||
            !g_str_equal(run->summary.text, step->summary))
            return false;
        g_ptr_array_add(foci, run->focus);
    }
}

static bool has_branches(const PassProgress *progress)
{
    for (unsigned i = 1; i < progress->states->len; i++) {
        const Revision *child = ((Revision *)progress->states->pdata[i])->first_child;
        if (child && (i + 1 == progress->states->len || child->next_sibling ||
                      child != progress->states->pdata[i + 1]))
            return true;
    }
    return false;
}

/* A pass cannot run backwards, so to stand where it stood before a failed command it runs again
 * from its start. The new run knows its own copies of the instructions that it adds, so its edits
 * replace those in the history, unless another branch is built on the old ones. */
static bool run_again(Stepper *stepper)
{
    PassProgress *progress = stepper->progress;
    Session *session = stepper->session;
    Function *fn = stepper->fn;
    Revision *current = history_current(fn);
    history_goto(fn, current); /* so that the journal knows where to come back to */
    history_visit(fn, progress->states->pdata[0]);
    progress->run = pass_start(fn, progress->pass, &session->passes);
    EditMark start = edit_mark(fn);
    g_autoptr(GPtrArray) foci = g_ptr_array_new();
    session->in_pass = true;
    bool is_repeated = !has_branches(progress) && repeat_steps(progress, foci);
    session->in_pass = false;
    if (is_repeated)
        history_record_again(fn, last_state(progress));
    else
        edit_rollback(fn, start);
    for (unsigned i = 0; is_repeated && i < foci->len; i++)
        ((Revision *)progress->states->pdata[i + 1])->focus = foci->pdata[i];
    history_visit(fn, current);
    if (session->fn == fn && session->cursor && !session->cursor->block)
        session->cursor = function_find_line(fn, session->cursor->line) ?: session->cursor;
    if (!is_repeated)
        g_clear_pointer(&progress->run, pass_run_free);
    return is_repeated;
}

void stepper_choose(Stepper *stepper, const Pass *pass)
{
    stepper->pass = pass;
    if (!can_go_on(stepper, pass) || (!stepper->progress->run && !run_again(stepper)) ||
        (stepper->progress->run->finished && steps_behind(stepper) == 0))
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
    step_faults_check(&stepper->progress->faults, stepper->fn);
    if (!session_announce_step(stepper->session, stepper->fn, step, error))
        return false;
    if (history_has_pending(stepper->fn))
        history_commit(stepper->fn, "lua", "edits by a hook", "",
                       history_pending_focus(stepper->fn));
    return true;
}

static StepResult make_step(Stepper *stepper, StepMode mode, GError **error)
{
    PassProgress *progress = stepper->progress;
    PassRun *run = progress->run;
    const Instr *former = run->subject;
    progress->proposals++;
    g_autoptr(GError) failure = NULL;
    if (!pass_propose(run, &failure)) {
        if (!failure)
            return (StepResult){.kind = PASS_DONE};
        g_propagate_error(error, g_steal_pointer(&failure));
        return (StepResult){.kind = PASS_FAILED};
    }
    StepResult outcome = {.kind = STEP_WITHHELD};
    unsigned here = history_current(stepper->fn)->number + 1;
    if (mode == TAKE_UNLESS_BREAKPOINT && stepper->stopped_at != here &&
        !break_test(stepper->session, run, progress->states->len == 1, &outcome.breakpoint, error))
        return (StepResult){.kind = PASS_FAILED};

    if (outcome.breakpoint || mode == SKIP_STEP) {
        outcome.preview = preview(run);
        stepper->stopped_at = outcome.breakpoint ? here : 0;
    }
    if (outcome.preview || (mode == TAKE_IF_SAME_INSTR && run->subject != former)) {
        pass_decline(run, mode == SKIP_STEP);
        if (mode == SKIP_STEP)
            g_array_append_val(progress->skips, progress->states->len);
        return outcome;
    }
    Revision *step = pass_accept(run);
    bool announced = announce(stepper, step, error);
    g_ptr_array_add(progress->states, step);
    return (StepResult){.kind = announced ? STEP_TAKEN : PASS_FAILED, .step = step};
}

StepResult stepper_advance(Stepper *stepper, StepMode mode, GError **error)
{
    int behind = steps_behind(stepper);
    if (behind > 0 && mode == TAKE_STEP) {
        Revision *step = stepper->progress->states->pdata[stepper->progress->states->len - behind];
        history_goto(stepper->fn, step);
        return (StepResult){.kind = STEP_TAKEN, .step = step};
    }
    if (behind > 0)
        restart(stepper);
    stepper->session->in_pass = true;
    StepResult outcome = make_step(stepper, mode, error);
    stepper->session->in_pass = false;
    return outcome;
}

static Revision *make_step_at(Stepper *stepper, Instr *mi, GError **error)
{
    PassRun *run = stepper->progress->run;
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
    stepper->is_single_step = true;
    return step;
}
