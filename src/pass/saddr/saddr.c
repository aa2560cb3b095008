/* saddr-to-vaddr: repairs copies from VGPRs to SGPRs, as LLVM's si-fix-sgpr-copies does.
 * This file holds the order of the work. fixer.h says how a value moves. */
#include "pass/saddr/condition.h"
#include "pass/saddr/crossing.h"
#include "pass/saddr/join.h"
#include "pass/saddr/m0.h"
#include "pass/saddr/move.h"
#include "pass/saddr/score.h"
#include "pass/saddr/stay.h"
#include "text/header.h"

typedef struct Schedule {
    Fixer fixer;
    GPtrArray *candidates; /* the copies and joins that the function came with */
    GPtrArray *winners, *m0_inits;
    bool sets_m0;

    unsigned phase;        /* how many have begun */
    const GPtrArray *list; /* what the current one visits */
    unsigned position;
    unsigned deferred_in_order;
    FixerAction *action; /* for the instruction that `next` gave last */
} Schedule;

static bool sort(Fixer *fixer, Instr *mi)
{
    return crossing_make_scalar(fixer, mi) || crossing_sort(fixer, mi) ||
           join_isolate_inputs(fixer, mi) || stay_within_bus(fixer, mi);
}

static const GPtrArray *candidates(Schedule *schedule)
{
    return schedule->candidates;
}

static const GPtrArray *winners(Schedule *schedule)
{
    score_decide(&schedule->fixer, schedule->winners);
    return schedule->winners;
}

static const GPtrArray *bridges(Schedule *schedule)
{
    return schedule->fixer.bridges;
}

static const GPtrArray *m0_inits(Schedule *schedule)
{
    if (schedule->sets_m0)
        m0_begin(&schedule->fixer, schedule->m0_inits);
    return schedule->m0_inits;
}

static const GPtrArray *m0_inits_by_value(Schedule *schedule)
{
    g_ptr_array_sort(schedule->m0_inits, m0_compare_inits);
    return schedule->m0_inits;
}

/* Whatever is queued to move goes ahead of the phase's own list. */
static const struct Phase {
    const GPtrArray *(*list)(Schedule *schedule);
    FixerAction *action;
} phases[] = {
    {candidates, sort},
    {winners, crossing_keep},
    {bridges, crossing_keep},
    {bridges, condition_lower_copy},
    {candidates, condition_lower_copy},
    {candidates, crossing_make_scalar},
    {candidates, join_absorb_copy},
    {candidates, join_tidy_phi},
    {m0_inits, m0_merge},
    {m0_inits_by_value, m0_raise},
};

static bool is_candidate(const Instr *mi)
{
    switch (mi->opcode) {
    case OP_COPY:
    case OP_PHI:
    case OP_REG_SEQUENCE:
    case OP_INSERT_SUBREG:
    case OP_V_WRITELANE_B32: return true;
    default: return join_is_mode_marker(mi);
    }
}

static bool begin(PassRun *run)
{
    if (header_flag(run->fn, "selected", false))
        return pass_refuse(run, "GlobalISel selected the function, and leaves no such copies");
    Schedule *schedule = run->state = g_new0(Schedule, 1);
    fixer_init(&schedule->fixer, run);
    score_begin(&schedule->fixer);
    schedule->candidates = g_ptr_array_new();
    schedule->winners = g_ptr_array_new();
    schedule->m0_inits = g_ptr_array_new();
    FOR_ALL_INSTRS (mi, run->fn) {
        if (is_candidate(mi))
            g_ptr_array_add(schedule->candidates, mi);
        schedule->sets_m0 |= m0_is_init(mi);
    }
    return true;
}

static void end(PassRun *run)
{
    Schedule *schedule = run->state;
    m0_end(&schedule->fixer);
    score_end(&schedule->fixer);
    fixer_clear(&schedule->fixer);
    g_ptr_array_unref(schedule->candidates);
    g_ptr_array_unref(schedule->winners);
    g_ptr_array_unref(schedule->m0_inits);
    g_free(schedule);
}

/* The last goes first, so that splitting a block many times moves each instruction only once. */
static Instr *next_deferred(Schedule *schedule)
{
    GPtrArray *deferred = schedule->fixer.deferred;
    if (deferred->len > schedule->deferred_in_order)
        g_ptr_array_sort(deferred, fixer_compare_ids);
    schedule->deferred_in_order = deferred->len - 1;
    Instr *mi = g_ptr_array_steal_index(deferred, deferred->len - 1);
    fixer_note(&schedule->fixer, mi)->is_deferred = false;
    return mi;
}

/* The work that earlier steps have left, or NULL. */
static Instr *next_consequence(Schedule *schedule)
{
    Fixer *fixer = &schedule->fixer;
    Instr *mi = g_queue_pop_head(&fixer->movers);
    if (mi) {
        fixer_note(fixer, mi)->is_queued = false;
        schedule->action = move_queued;
        return mi;
    }
    if (fixer->deferred->len) {
        schedule->action = move_deferred;
        return next_deferred(schedule);
    }
    schedule->action = crossing_make_scalar;
    return score_follow_chains(fixer);
}

static Instr *next(PassRun *run)
{
    Schedule *schedule = run->state;
    for (;;) {
        Instr *mi = next_consequence(schedule);
        if (mi)
            return mi;
        mi = g_queue_pop_head(&schedule->fixer.revisits);
        if (!mi && schedule->list && schedule->position < schedule->list->len)
            mi = schedule->list->pdata[schedule->position++];
        if (mi) {
            schedule->action = phases[schedule->phase - 1].action;
            return mi;
        }
        if (schedule->phase == G_N_ELEMENTS(phases))
            return NULL;
        schedule->list = phases[schedule->phase++].list(schedule);
        schedule->position = 0;
    }
}

static bool visit(PassRun *run, Instr *mi)
{
    Schedule *schedule = run->state;
    return schedule->action(&schedule->fixer, mi);
}

/* Why. What becomes of one instruction depends on the whole function, so the pass is run. */

static bool refuse_untouched(Fixer *fixer, const Instr *mi)
{
    const Instr *winner = score_winner_feeding(fixer, mi);
    if (winner)
        return pass_refuse(fixer->run, "it stays scalar behind a readfirstlane. %s",
                           score_sentence(fixer, winner).text);
    if (fixer->run->refusals->len || !pass_understands(fixer->run, mi))
        return false;
    FOR_OPERANDS (op, mi)
        if (operand_is_use(op) && !(op->flags & REG_IMPLICIT) && fixer_is_scalar(fixer, op))
            return pass_refuse(fixer->run, "%s comes from no VGPR that the pass moves",
                               op == instr_operand(mi, OPND_SADDR) ? "its saddr"
                                                                   : "what it reads from SGPRs");
    return pass_refuse(fixer->run, "it reads no SGPR, and copies no VGPR to one");
}

static bool explain(PassRun *run, Instr *asked)
{
    Schedule *schedule = run->state;
    GPtrArray *refusals = run->refusals;
    g_autofree char *side_effect = NULL; /* the reason for the last other step that changed it */
    for (Instr *mi; asked->block && (mi = next(run));) {
        run->refusals = mi == asked ? refusals : NULL;
        for (bool rewrote = true; rewrote && mi->block;) {
            const Instr before = *asked;
            EditMark mark = edit_mark(run->fn);
            rewrote = visit(run, mi);
            if (!rewrote) {
                edit_rollback(run->fn, mark);
            } else if (mi == asked) {
                return true;
            } else if (asked->operands != before.operands || !asked->block || run->focus == asked) {
                g_free(side_effect);
                side_effect = g_strdup(run->reason->str);
            }
        }
    }
    run->refusals = refusals;
    if (side_effect)
        return pass_rewrote(run, asked, label_printf("changed by another step"), "%s", side_effect);
    return refuse_untouched(&schedule->fixer, asked);
}

const Pass pass_saddr_to_vaddr = {
    .name = "saddr-to-vaddr",
    .help = "Repair VGPR-to-SGPR copies, by moving their users to the VALU or by readfirstlanes",
    .begin = begin,
    .next = next,
    .visit = visit,
    .explain = explain,
    .end = end,
};
