/* saddr-to-vaddr: repairs copies from VGPRs to SGPRs, as LLVM's si-fix-sgpr-copies does.
 * This file holds the order of the work. fixer.h says how a value moves. */
#include "base/interrupt.h"
#include "pass/saddr/condition.h"
#include "pass/saddr/crossing.h"
#include "pass/saddr/join.h"
#include "pass/saddr/m0.h"
#include "pass/saddr/move.h"
#include "pass/saddr/score.h"
#include "pass/saddr/stay.h"
#include "text/header.h"

/* The lists that phases go through. The first five are of what the function came with. */
typedef enum ListName {
    TO_SORT,
    SCC_COPIES,
    COPIES_TO_VECTOR,
    SCALAR_SEQUENCES,
    PHIS,
    WINNERS,
    BRIDGES,
    M0_INITS,
    LIST_COUNT
} ListName;

typedef struct Schedule {
    Fixer fixer;
    GPtrArray *lists[LIST_COUNT];
    bool sets_m0;

    const struct Phase *phase;
    unsigned position; /* in its list */
    unsigned deferred_in_order;
    FixerAction *action; /* for the instruction that `next` gave last */
} Schedule;

static bool sort(Fixer *fixer, Instr *mi)
{
    return crossing_make_scalar(fixer, mi) || crossing_sort(fixer, mi) ||
           join_isolate_inputs(fixer, mi) || stay_within_bus(fixer, mi);
}

static void decide(Schedule *schedule)
{
    score_decide(&schedule->fixer, schedule->lists[WINNERS]);
}

static void find_m0_inits(Schedule *schedule)
{
    if (schedule->sets_m0)
        m0_begin(&schedule->fixer, schedule->lists[M0_INITS]);
}

static void order_m0_inits(Schedule *schedule)
{
    g_ptr_array_sort(schedule->lists[M0_INITS], m0_compare_inits);
}

/* Whatever is queued to move goes ahead of the phase's own list. */
static const struct Phase {
    ListName list;
    FixerAction *action;
    void (*prepare)(Schedule *schedule);
} phases[] = {
    {TO_SORT, sort, NULL},
    {WINNERS, crossing_keep, decide},
    {BRIDGES, crossing_keep, NULL},
    {BRIDGES, condition_lower_copy, NULL},
    {SCC_COPIES, condition_lower_copy, NULL},
    {COPIES_TO_VECTOR, crossing_make_scalar, NULL},
    {SCALAR_SEQUENCES, join_absorb_copy, NULL},
    {PHIS, join_tidy_phi, NULL},
    {M0_INITS, m0_merge, find_m0_inits},
    {M0_INITS, m0_raise, order_m0_inits},
};

static void enlist_if(Schedule *schedule, ListName list, Instr *mi, bool belongs)
{
    if (belongs)
        g_ptr_array_add(schedule->lists[list], mi);
}

static void enlist(Schedule *schedule, Instr *mi)
{
    const Fixer *fixer = &schedule->fixer;
    const Operand *operands = mi->operands;
    if (fixer_is_copy(mi)) {
        bool to_scalar = fixer_is_scalar(fixer, &operands[0]);
        bool from_scalar = fixer_is_scalar(fixer, &operands[1]);
        enlist_if(schedule, TO_SORT, mi, to_scalar != from_scalar);
        enlist_if(schedule, COPIES_TO_VECTOR, mi, from_scalar && !to_scalar);
        enlist_if(schedule, SCC_COPIES, mi,
                  operands[0].reg == REG_SCC || operands[1].reg == REG_SCC);
    } else if (join_is(fixer, mi)) {
        bool is_scalar = fixer_is_scalar(fixer, &operands[0]);
        enlist_if(schedule, TO_SORT, mi, is_scalar);
        enlist_if(schedule, SCALAR_SEQUENCES, mi, is_scalar && mi->opcode == OP_REG_SEQUENCE);
        enlist_if(schedule, PHIS, mi, mi->opcode == OP_PHI);
    } else {
        enlist_if(schedule, TO_SORT, mi, mi->opcode == OP_V_WRITELANE_B32);
        schedule->sets_m0 |= m0_is_init(mi);
    }
}

static bool begin(PassRun *run)
{
    if (header_flag(run->fn, "selected", false))
        return pass_refuse(run, "GlobalISel selected the function, and leaves no such copies");
    Schedule *schedule = run->state = g_new0(Schedule, 1);
    schedule->phase = phases;
    fixer_init(&schedule->fixer, run);
    score_begin(&schedule->fixer);
    for (ListName list = 0; list < LIST_COUNT; list++)
        schedule->lists[list] =
            list == BRIDGES ? g_ptr_array_ref(schedule->fixer.bridges) : g_ptr_array_new();
    FOR_ALL_INSTRS (mi, run->fn)
        enlist(schedule, mi);
    return true;
}

static void end(PassRun *run)
{
    Schedule *schedule = run->state;
    m0_end(&schedule->fixer);
    score_end(&schedule->fixer);
    fixer_clear(&schedule->fixer);
    for (ListName list = 0; list < LIST_COUNT; list++)
        g_ptr_array_unref(schedule->lists[list]);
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
        const GPtrArray *list = schedule->lists[schedule->phase->list];
        schedule->action = schedule->phase->action;
        if (schedule->fixer.revisits.length)
            return g_queue_pop_head(&schedule->fixer.revisits);
        if (schedule->position < list->len)
            return list->pdata[schedule->position++];
        if (schedule->phase == &phases[G_N_ELEMENTS(phases) - 1])
            return NULL;
        schedule->position = 0;
        if ((++schedule->phase)->prepare)
            schedule->phase->prepare(schedule);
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
            return pass_refuse(fixer->run,
                               "none of its scalar inputs comes from a VGPR that the pass moves");
    return pass_refuse(fixer->run, "it reads no SGPR, and copies no VGPR to one");
}

static bool explain(PassRun *run, Instr *asked)
{
    Schedule *schedule = run->state;
    GPtrArray *refusals = run->refusals;
    g_autofree char *side_effect = NULL; /* the reason for the last other step that changed it */
    for (Instr *mi; asked->block && interrupt_check(&run->error) && (mi = next(run));) {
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
