#include "pass/driver.h"

#include "base/interrupt.h"

void pass_set_init(PassSet *set)
{
    static const Pass *const ours[] = {&pass_saddr_to_vaddr, &pass_fold_copies, &pass_split,
                                       &pass_lower_pred_copy, &pass_expand_copies};
    *set = (PassSet){.passes = g_ptr_array_new(),
                     .families = g_array_new(false, false, sizeof(PassFamily))};
    for (size_t i = 0; i < G_N_ELEMENTS(ours); i++)
        g_ptr_array_add(set->passes, (void *)ours[i]);
}

void pass_set_clear(PassSet *set)
{
    g_ptr_array_unref(set->passes);
    g_array_unref(set->families);
}

const Pass *pass_find(const PassSet *set, const char *name, GError **error)
{
    for (unsigned i = 0; i < set->families->len; i++) {
        const PassFamily *family = &g_array_index(set->families, PassFamily, i);
        if (g_str_has_prefix(name, family->prefix))
            return family->find(name, family->data, error);
    }
    const Pass *abbreviated = NULL;
    const char *nearest = NULL;
    unsigned matches = 0;
    g_autoptr(GString) names = g_string_new(NULL);
    for (unsigned i = 0; i < set->passes->len; i++) {
        const Pass *pass = set->passes->pdata[i];
        if (g_str_equal(pass->name, name))
            return pass;
        if (g_str_has_prefix(pass->name, name) && ++matches)
            abbreviated = pass;
        diag_consider(&nearest, name, pass->name);
        g_string_append_printf(names, "%s, ", pass->name);
    }
    if (matches == 1)
        return abbreviated;
    if (nearest)
        diag_fail(error, "there is no pass '%s'%s", name, diag_suggestion(nearest).text);
    else
        diag_fail(error, "there is no pass '%s'; there are %sllc:NAME and rule:NAME", name,
                  names->str);
    return NULL;
}

PassRun *pass_start(Function *fn, const Pass *pass, const PassSet *set)
{
    PassRun *run = g_new(PassRun, 1);
    *run = (PassRun){
        .fn = fn,
        .pass = pass,
        .set = set,
        .switches = &set->switches,
        .words_steps = true,
        .reason = g_string_new(NULL),
        .warnings = g_ptr_array_new_with_free_func(g_free),
        .upcoming_block = fn->first,
        .upcoming = fn->first ? fn->first->first : NULL,
        .first_new_id = instr_count(fn),
    };
    return run;
}

void pass_run_free(PassRun *run)
{
    if (!run)
        return;
    if (run->began && run->pass->end)
        run->pass->end(run);
    g_datalist_clear(&run->attached);
    g_clear_error(&run->error);
    g_string_free(run->reason, true);
    g_ptr_array_unref(run->warnings);
    g_free(run);
}

/* An erased instruction still points to the one that followed it. */
static Instr *next_in_layout(PassRun *run)
{
    while (run->upcoming_block) {
        Instr *mi = run->upcoming;
        if (!mi) {
            run->upcoming_block = run->upcoming_block->next;
            run->upcoming = run->upcoming_block ? run->upcoming_block->first : NULL;
            continue;
        }
        run->upcoming = mi->next;
        run->upcoming_block = mi->block ? mi->block : run->upcoming_block;
        if (mi->id < run->first_new_id)
            return mi;
    }
    return NULL;
}

static void begin(PassRun *run)
{
    /* Why a pass declines a whole function is worth hearing unasked. */
    GPtrArray *asked = run->refusals;
    run->refusals = asked ? asked : run->warnings;
    run->started = true;
    run->began = !run->pass->begin || run->pass->begin(run);
    run->finished = !run->began;
    run->refusals = asked;
}

static bool try_visit(PassRun *run, bool (*visit)(PassRun *, Instr *), Instr *mi)
{
    run->mark = edit_mark(run->fn);
    run->credit = NULL;
    run->subject = mi;
    if (visit(run, mi) && !run->error)
        return true;
    edit_rollback(run->fn, run->mark);
    return false;
}

static bool give_up(PassRun *run, GError **error)
{
    run->finished = true;
    if (run->error)
        g_propagate_error(error, g_steal_pointer(&run->error));
    return false;
}

bool pass_propose(PassRun *run, GError **error)
{
    if (!run->started)
        begin(run);
    while (!run->finished && !run->error && interrupt_check(&run->error)) {
        if (run->current && run->current->block && try_visit(run, run->pass->visit, run->current))
            return true;
        if (!run->error)
            run->current = run->pass->next ? run->pass->next(run) : next_in_layout(run);
        run->finished = !run->current;
    }
    return give_up(run, error);
}

bool pass_propose_at(PassRun *run, Instr *mi, GError **error)
{
    begin(run);
    bool found = run->began &&
                 try_visit(run, run->pass->explain ? run->pass->explain : run->pass->visit, mi);
    return found || give_up(run, error);
}

Revision *pass_accept(PassRun *run)
{
    return history_commit(run->fn, run->credit ? run->credit : run->pass->name, run->summary.text,
                          run->reason->str, run->focus);
}

void pass_decline(PassRun *run, bool move_on)
{
    if (history_has_pending(run->fn))
        edit_rollback(run->fn, run->mark);
    if (move_on)
        run->current = NULL;
}

Revision *pass_step(PassRun *run, GError **error)
{
    return pass_propose(run, error) ? pass_accept(run) : NULL;
}

Opinion pass_ask(Function *fn, const Pass *pass, const PassSet *set, Instr *mi)
{
    Opinion opinion = {.refusals = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(PassRun) run = pass_start(fn, pass, set);
    g_autoptr(GError) error = NULL;
    run->refusals = opinion.refusals;
    if (pass_propose_at(run, mi, &error)) {
        opinion.rewrite = g_strdup(run->reason->str);
        pass_decline(run, true);
    }
    if (error)
        g_ptr_array_add(opinion.refusals, g_strdup_printf("it failed: %s", error->message));
    return opinion;
}

void opinion_clear(Opinion *opinion)
{
    g_free(opinion->rewrite);
    g_ptr_array_unref(opinion->refusals);
}
