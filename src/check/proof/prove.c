/* Proves that two functions compute the same.
 *
 * Each is first turned into a graph of values (graph.h), in which registers, copies and spills have
 * vanished. If both have the same segments and the same effects (order.c), and exec has the same
 * lanes on (execs.c), they run in step. It remains to show that each effect gets the same values,
 * which goals.c does by going back from the effects. What no effect depends on is never visited.
 *
 * regalloc2's checker goes forwards instead, with a set of equal values for each register at each
 * block. That needs to be told which instruction became which, and has no room for lanes. */
#include "check/proof/prover.h"
#include "target/dwords.h"

enum { WORK_PER_TERM = 32, LEAST_WORK = 1 << 18 };

static bool give_up(Prover *prover, ProofStatus status, Instr *mi, const char *cause)
{
    prover->proof = (Proof){status, mi, .operand = -1};
    g_strlcpy(prover->proof.cause, cause, sizeof prover->proof.cause);
    return false;
}

static bool prove(Prover *prover, uint32_t root, const Computation *reader, const TermUse *use)
{
    if (goals_settle(prover, root))
        return true;
    if (prover_is_exhausted(prover))
        return give_up(prover, PROOF_UNSUPPORTED, NULL, "the proof would take too long");
    if (!prover->explains)
        return give_up(prover, PROOF_OTHER_CODE, NULL, "");
    prover->proof = explain_failure(prover->before, prover->after, prover->goals, root, reader, use,
                                    lane_sets_are_exact(prover->sets));
    return false;
}

static bool prove_premise(Prover *prover, const MaskPremise *premise)
{
    Computation writer = {premise->exec->mi, .written = premise->exec->opcode};
    TermUse use = {.reg = gpu_exec(&prover->after->fn->gpu), .operand = -1};
    for (unsigned half = 0; half < 2; half++) {
        prover->is_at_premise = true;
        uint32_t goal =
            half ? goals_of_terms(prover, premise->before.high, premise->after.high, BDD_TRUE)
                 : goals_of_terms(prover, premise->before.low, premise->after.low, BDD_TRUE);
        prover->is_at_premise = false;
        if (!prove(prover, goal, &writer, &use))
            return false;
    }
    return true;
}

/* Both lists are in the order of the dwords. A register that is not listed is as it was at entry.
 */
static bool prove_kept(Prover *prover, const Computation *a, const Computation *b)
{
    const ValueGraph *before = prover->before, *after = prover->after;
    Bdd inactive = bdd_and_not(prover->table, BDD_TRUE, prover_lanes_before(prover, a->exec));
    for (uint32_t i = 0, k = 0;;) {
        const TermUse *x = i < a->kept_count ? graph_use(before, a->first_kept + i) : NULL;
        const TermUse *y = k < b->kept_count ? graph_use(after, b->first_kept + k) : NULL;
        unsigned dword = MIN(x ? phys_first_dword(x->reg) : DWORD_COUNT,
                             y ? phys_first_dword(y->reg) : DWORD_COUNT);
        if (dword >= DWORD_COUNT)
            break;
        Reg reg = REG_OF_DWORDS(dword, 1);
        TermRef wanted = x && x->reg == reg ? (i++, x->term) : term_input(dword);
        TermRef found = y && y->reg == reg ? (k++, y->term) : term_input(dword);
        bool was_kept =
            before->preserves == PRESERVES_ALL || bitset_has(before->callee_saved, dword);
        bool is_saved = dwords_is_ordinary(dword) && bitset_has(after->callee_saved, dword) &&
                        (was_kept || !after->is_local);
        Bdd lanes = is_saved                                                    ? BDD_TRUE
                    : dword >= DWORD_VGPR0 && after->preserves == PRESERVES_ALL ? inactive
                                                                                : BDD_FALSE;
        uint32_t goal = goals_of_terms(prover, was_kept ? wanted : term_input(dword), found, lanes);
        if (!prove(prover, goal, b, &(TermUse){.reg = reg, .operand = -1}))
            return false;
    }
    return true;
}

static bool prove_effect(Prover *prover, uint32_t effect)
{
    uint32_t partner = prover->order->partners[effect];
    if (partner == NO_PARTNER)
        return true;
    uint32_t first = graph_effect(prover->before, partner),
             second = graph_effect(prover->after, effect);
    const Computation *a = graph_computation(prover->before, first);
    for (uint32_t i = 0; i < a->use_count && a->kind != COMPUTES_BRANCH && a->kind != COMPUTES_WAIT;
         i++) {
        const TermUse *use = graph_use(prover->before, a->first_use + i);
        prover->compared += use->operand >= 0 && graph_hash(prover->before, use->term);
    }
    return prove(prover, goals_find(prover, GOAL_COMPUTATIONS, first, second, BDD_FALSE), NULL,
                 NULL) &&
           prove_kept(prover, a, graph_computation(prover->after, second));
}

/* Whether the second load runs only when and where the first does. */
static bool is_guarded_alike(const Prover *prover, const Computation *a, const Computation *b)
{
    Bdd extra = bdd_and_not(prover->table, prover->execs.lanes[b->exec],
                            prover_lanes_before(prover, a->exec));
    return order_is_dereferenceable(a) ||
           (graph_dominates(prover->before, a->segment, b->segment) &&
            (a->exec_use == EXEC_UNUSED || extra == BDD_FALSE));
}

/* A load that nothing depends on can still fault, so it too must be one that the first makes. */
static bool prove_unused_load(Prover *prover, uint32_t load)
{
    const Computation *b = graph_computation(prover->after, load);
    for (uint32_t i = graph_segment(prover->before, b->segment)->first_computation;
         i < prover->before->computations->len && !prover_is_exhausted(prover); i++) {
        const Computation *a = graph_computation(prover->before, i);
        if (a->segment != b->segment)
            break;
        prover->work_left--;
        if (a->kind != COMPUTES_LOAD || a->shape != b->shape || !is_guarded_alike(prover, a, b))
            continue;
        if (goals_settle(prover, goals_find(prover, GOAL_COMPUTATIONS, i, load, BDD_FALSE)))
            return true;
    }
    return give_up(prover, PROOF_OTHER_CODE, b->mi, "a load may run where it did not");
}

static bool prove_loads(Prover *prover)
{
    const ValueGraph *after = prover->after;
    g_autofree bool *is_safe = g_new0(bool, after->computations->len);
    for (uint32_t index = 1; index < prover->goals->len; index++) {
        const ProofGoal *goal = prover_goal(prover, index);
        if (goal->kind != GOAL_COMPUTATIONS || goal->failure)
            continue;
        const Computation *b = graph_computation(after, goal->b);
        is_safe[goal->b] |= b->kind == COMPUTES_LOAD &&
                            is_guarded_alike(prover, graph_computation(prover->before, goal->a), b);
    }
    for (uint32_t i = 0; i < after->computations->len; i++)
        if (graph_computation(after, i)->kind == COMPUTES_LOAD && !is_safe[i] &&
            !prove_unused_load(prover, i))
            return false;
    return true;
}

static bool prove_all(Prover *prover)
{
    const ValueGraph *after = prover->after;
    const GArray *premises = prover->execs.premises;
    for (uint32_t index = 0, next = 0; index < after->segments->len; index++) {
        const Segment *segment = graph_segment(after, index);
        for (; next < premises->len && g_array_index(premises, MaskPremise, next).segment == index;
             next++)
            if (!prove_premise(prover, &g_array_index(premises, MaskPremise, next)))
                return false;
        for (uint32_t i = 0; i < segment->effect_count; i++)
            if (!prove_effect(prover, segment->first_effect + i))
                return false;
    }
    return prove_loads(prover) && prove(prover, 0, NULL, NULL) &&
           (prover->compared ||
            give_up(prover, PROOF_VACUOUS, NULL, "it stores and returns nothing"));
}

static bool have_same_segments(const ValueGraph *before, const ValueGraph *after)
{
    if (before->segments->len != after->segments->len)
        return false;
    for (uint32_t index = 0; index < before->segments->len; index++) {
        const Segment *a = graph_segment(before, index), *b = graph_segment(after, index);
        if (a->successor_count != b->successor_count || a->successors[0] != b->successors[0] ||
            a->successors[1] != b->successors[1])
            return false;
    }
    return true;
}

static bool are_comparable(Prover *prover)
{
    const ValueGraph *before = prover->before, *after = prover->after;
    if (before->unsupported || after->unsupported)
        return give_up(prover, PROOF_UNSUPPORTED, NULL,
                       after->unsupported ? after->unsupported : before->unsupported);
    if (!g_string_equal(before->context, after->context) || before->preserves > after->preserves)
        return give_up(prover, PROOF_OTHER_CODE, NULL,
                       "the GPU, the mode, the inputs or the frame changed");
    if (!have_same_segments(before, after))
        return give_up(prover, PROOF_OTHER_CODE, NULL, "the branches changed");
    if (!order_pair_effects(prover->order, before, after))
        return give_up(prover, PROOF_OTHER_CODE,
                       prover->order->stranger ? prover->order->stranger->mi : NULL,
                       "the stores, calls or other effects changed, or their order");
    return true;
}

/* It works on a copy of the prover. */
static Proof attempt(Prover prover, ExecPairing pairing)
{
    const ValueGraph *after = prover.after;
    g_autoptr(GArray) goals =
        g_array_sized_new(false, true, sizeof(ProofGoal), after->computations->len);
    g_autoptr(GArray) links = g_array_sized_new(false, true, sizeof(GoalLink), after->uses->len);
    g_autoptr(GArray) open = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) failing = g_array_new(false, false, sizeof(uint32_t));
    prover.goals = g_array_set_size(goals, 1);
    prover.links = g_array_set_size(links, 1);
    prover.open = open;
    prover.failing = failing;
    prover.explains = pairing == PAIR_IN_ORDER;
    if (exec_match_init(&prover.execs, pairing, prover.before, prover.sets, after))
        prove_all(&prover);
    else
        give_up(&prover, PROOF_OTHER_CODE, NULL, "exec takes other values");
    exec_match_clear(&prover.execs);
    triple_table_clear(&prover.known[GOAL_TERMS]);
    triple_table_clear(&prover.known[GOAL_COMPUTATIONS]);
    return prover.proof;
}

Proof proof_compare(const ValueGraph *before, const ValueGraph *after)
{
    EffectOrder order = {0};
    Prover prover = {before, after, .order = &order, .proof = {PROOF_HOLDS, .operand = -1}};
    if (are_comparable(&prover)) {
        prover.work_left =
            LEAST_WORK + (size_t)WORK_PER_TERM * (before->terms->len + after->terms->len);
        prover.table = bdd_table_new(prover.work_left / 4);
        prover.sets = lane_sets_new(before, prover.table);
        Proof first = attempt(prover, PAIR_IN_ORDER);
        bool may_hold = first.status > PROOF_VACUOUS && after->execs->len > after->segments->len;
        Proof second = may_hold ? attempt(prover, PAIR_BY_CONDITIONS) : first;
        prover.proof = second.status <= PROOF_VACUOUS ? second : first;
        lane_sets_free(prover.sets);
        bdd_table_free(prover.table);
    }
    order_clear(&order);
    return prover.proof;
}
