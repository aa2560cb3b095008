/* Proves that two functions compute the same.
 *
 * Each is first turned into a graph of values (graph.h), in which registers, copies and spills have
 * vanished. If both have the same segments and the same effects, they run in step, and it remains
 * to show that each effect gets the same values. Such a goal is broken down towards the inputs:
 * results are equal if their operations and operands are, and a phi equals something if each of its
 * inputs does. A goal that comes round again through a loop is taken as true, which is induction on
 * the trips. Only what an effect depends on is visited, and each pair of terms once.
 *
 * A goal about vectors holds for a set of lanes (masks.c). A select splits it in two, for the lanes
 * that were written and for the others, and a part with no lanes is dropped. That is how a copy
 * under too narrow an exec is found: the other lanes lead to what the register held before.
 *
 * The only choice is whether a commutable operation has had its sources swapped. A goal that fails
 * tells those that rest on it, and one that has a way left tries it. */
#include "check/proof/execs.h"
#include "check/proof/prover.h"
#include "target/dwords.h"
#include "target/traits.h"

enum { WORK_PER_TERM = 32, LEAST_WORK = 1 << 18 };

typedef struct GoalLink {
    uint32_t goal, use, next;
    bool is_swapped;
} GoalLink;

typedef struct Prover {
    const ValueGraph *before, *after;
    BddTable *table;
    LaneSets *sets;
    ExecMatch execs;
    EffectOrder *order;
    bool is_at_premise;    /* which must not be proved from itself */
    bool explains;         /* whether anyone will read why it fails */
    GArray *goals, *links; /* neither uses index 0 */
    TripleTable known[2];  /* by kind */
    GArray *open, *failing;
    size_t work_left;
    unsigned compared; /* how many operands that effects name were defined */
    Proof proof;
} Prover;

static ProofGoal *goal_at(const Prover *prover, uint32_t index)
{
    return &g_array_index(prover->goals, ProofGoal, index);
}

static uint32_t pop(GArray *stack)
{
    uint32_t top = g_array_index(stack, uint32_t, stack->len - 1);
    g_array_set_size(stack, stack->len - 1);
    return top;
}

static void fail(Prover *prover, uint32_t index, GoalFailure failure)
{
    goal_at(prover, index)->failure = failure;
    g_array_append_val(prover->failing, index);
}

static void hear_failure(Prover *prover, GoalLink link, uint32_t failed)
{
    ProofGoal *goal = goal_at(prover, link.goal);
    if (goal->failure || goal->is_swapped != link.is_swapped)
        return;
    if (!goal->failed_goal) {
        goal->failed_goal = failed;
        goal->failed_use = link.use;
    }
    if (!goal->may_swap) {
        fail(prover, link.goal, FAILS_BELOW);
        return;
    }
    goal->may_swap = false;
    goal->is_swapped = !goal->is_swapped;
    g_array_append_val(prover->open, link.goal);
}

static uint32_t find_goal(Prover *prover, GoalKind kind, uint32_t a, uint32_t b, Bdd lanes)
{
    uint32_t *slot = triple_slot(&prover->known[kind], a, b, lanes);
    if (!*slot) {
        ProofGoal goal = {a, b, lanes, .kind = kind};
        *slot = prover->goals->len;
        g_array_append_val(prover->goals, goal);
        g_array_append_val(prover->open, *slot);
    }
    return *slot;
}

static void rest_on(Prover *prover, GoalLink link, uint32_t index)
{
    if (!index)
        return;
    ProofGoal *goal = goal_at(prover, index);
    if (goal->failure) {
        hear_failure(prover, link, index);
        return;
    }
    link.next = goal->dependents;
    goal->dependents = prover->links->len;
    g_array_append_val(prover->links, link);
}

static Bdd lanes_before(const Prover *prover, uint32_t exec)
{
    return lane_sets_of_exec(prover->sets, exec);
}

static Bdd selected_lanes(const Prover *prover, bool is_after, const ValueTerm *select)
{
    return is_after ? prover->execs.lanes[select->z] : lanes_before(prover, select->z);
}

/* Passes the selects that have all of the lanes on one side. */
static TermRef narrow(Prover *prover, bool is_after, TermRef ref, Bdd lanes)
{
    const ValueGraph *graph = is_after ? prover->after : prover->before;
    for (;; prover->work_left -= prover->work_left > 0) {
        ref = graph_resolve(graph, ref);
        const ValueTerm *term = graph_term(graph, ref);
        if (term->kind != TERM_SELECT || !prover->work_left)
            return ref;
        Bdd written = bdd_and(prover->table, lanes, selected_lanes(prover, is_after, term));
        if (written != lanes && written != BDD_FALSE)
            return ref;
        ref = (written == lanes ? term->x : term->y) | term_part(ref);
    }
}

/* finalize-isel replaces the stand-ins by the registers that the header names. */
static unsigned settled_dword(const ValueGraph *graph, unsigned dword)
{
    static const Reg stand_ins[] = {REG_PRIVATE_RSRC_REG, REG_SP_REG, REG_FP_REG};
    for (size_t i = 0; i < G_N_ELEMENTS(stand_ins); i++)
        if (reg_overlaps(stand_ins[i], REG_OF_DWORDS(dword, 1)) && graph->stack_regs[i])
            return phys_first_dword(graph->stack_regs[i]) + dword - phys_first_dword(stand_ins[i]);
    return dword;
}

static bool is_same_leaf(const Prover *prover, TermRef a, TermRef b)
{
    const ValueTerm *x = graph_term(prover->before, a), *y = graph_term(prover->after, b);
    if (x->kind != y->kind)
        return false;
    if (x->kind == TERM_CONSTANT)
        return graph_constant(prover->before, a) == graph_constant(prover->after, b);
    if (term_part(a) != term_part(b))
        return false;
    if (x->kind == TERM_SYMBOL)
        return g_str_equal(prover->before->symbols->pdata[x->x],
                           prover->after->symbols->pdata[y->x]);
    if (x->kind == TERM_INPUT)
        return x->x == y->x || settled_dword(prover->after, x->x) == y->x;
    return x->kind == TERM_LITERAL && x->x == y->x && x->y == y->y && x->z == y->z;
}

static bool have_same_exec(const Prover *prover, const Computation *a, const Computation *b)
{
    return lanes_before(prover, a->exec) == prover->execs.lanes[b->exec];
}

/* A mask that is made lane by lane has 0 for the lanes that are off. */
static bool need_same_exec(const ValueTerm *result, const Computation *computation)
{
    return result->z && computation->exec_use == EXEC_PER_LANE;
}

/* The goal that two terms are equal in some lanes, or 0 if they plainly are. */
static uint32_t terms_goal(Prover *prover, TermRef a, TermRef b, Bdd lanes)
{
    if (lanes == BDD_FALSE)
        return 0;
    a = narrow(prover, false, a, lanes);
    const ValueTerm *x = graph_term(prover->before, a);
    if (x->kind == TERM_UNDEF)
        return 0;
    b = narrow(prover, true, b, lanes);
    const ValueTerm *y = graph_term(prover->after, b);
    if (is_same_leaf(prover, a, b) ||
        (!prover->is_at_premise && exec_match_equates(&prover->execs, a, b)))
        return 0;
    if (x->kind != TERM_RESULT || y->kind != TERM_RESULT || x->y != y->y ||
        term_part(a) != term_part(b))
        return find_goal(prover, GOAL_TERMS, a, b, lanes);
    const Computation *first = graph_computation(prover->before, x->x);
    const Computation *second = graph_computation(prover->after, y->x);
    if (first->kind >= COMPUTES_STORE && second->kind >= COMPUTES_STORE &&
        prover->order->partners[second->effects_before] == first->effects_before)
        return 0;
    if (first->kind >= COMPUTES_STORE ||
        (need_same_exec(x, first) && !have_same_exec(prover, first, second)))
        return find_goal(prover, GOAL_TERMS, a, b, lanes);
    return find_goal(prover, GOAL_COMPUTATIONS, x->x, y->x, BDD_FALSE);
}

static void need_terms(Prover *prover, uint32_t index, TermRef a, TermRef b, Bdd lanes)
{
    rest_on(prover, (GoalLink){index, .use = NO_PARTNER}, terms_goal(prover, a, b, lanes));
}

static void split_select(Prover *prover, uint32_t index, bool is_after)
{
    ProofGoal goal = *goal_at(prover, index);
    TermRef ref = is_after ? goal.b : goal.a;
    const ValueTerm *select = graph_term(is_after ? prover->after : prover->before, ref);
    Bdd written = selected_lanes(prover, is_after, select);
    TermRef sides[] = {select->y | term_part(ref), select->x | term_part(ref)};
    Bdd lanes[] = {bdd_and_not(prover->table, goal.lanes, written),
                   bdd_and(prover->table, goal.lanes, written)};
    for (unsigned i = 0; i < 2; i++)
        need_terms(prover, index, is_after ? goal.a : sides[i], is_after ? sides[i] : goal.b,
                   lanes[i]);
}

/* Both terms are made on every path to the goal, so one's segment dominates the other's. */
static bool is_made_before(const ValueTerm *term, uint32_t segment)
{
    return term->kind <= TERM_INPUT || term->segment < segment;
}

static bool split_phi(Prover *prover, uint32_t index)
{
    ProofGoal goal = *goal_at(prover, index);
    const ValueTerm *x = graph_term(prover->before, goal.a), *y = graph_term(prover->after, goal.b);
    if (x->kind != TERM_PHI && y->kind != TERM_PHI)
        return false;
    uint32_t join = MAX(x->kind == TERM_PHI ? x->segment : 0, y->kind == TERM_PHI ? y->segment : 0);
    bool splits_a = x->kind == TERM_PHI && x->segment == join;
    bool splits_b = y->kind == TERM_PHI && y->segment == join;
    if (!(splits_a || is_made_before(x, join)) || !(splits_b || is_made_before(y, join)))
        return false;
    for (unsigned i = graph_segment(prover->before, join)->predecessor_count; i--;)
        need_terms(prover, index,
                   splits_a ? graph_phi_input(prover->before, x, i) | term_part(goal.a) : goal.a,
                   splits_b ? graph_phi_input(prover->after, y, i) | term_part(goal.b) : goal.b,
                   lane_sets_before_edge(prover->sets, goal.lanes, join, i));
    return true;
}

static void expand_terms(Prover *prover, uint32_t index)
{
    ProofGoal goal = *goal_at(prover, index);
    const ValueTerm *x = graph_term(prover->before, goal.a), *y = graph_term(prover->after, goal.b);
    if (x->kind == TERM_SELECT || y->kind == TERM_SELECT) {
        split_select(prover, index, x->kind != TERM_SELECT);
    } else if ((x->kind == TERM_PACK || y->kind == TERM_PACK) && !term_part(goal.a | goal.b)) {
        need_terms(prover, index, goal.a | TERM_HIGH, goal.b | TERM_HIGH, goal.lanes);
        need_terms(prover, index, goal.a | TERM_LOW, goal.b | TERM_LOW, goal.lanes);
    } else if (x->kind == TERM_LANE && y->kind == TERM_LANE && x->y == y->y &&
               term_part(goal.a) == term_part(goal.b)) {
        need_terms(prover, index, x->x, y->x, BDD_TRUE);
    } else if (x->kind == TERM_INSERT && y->kind == TERM_INSERT && x->z == y->z &&
               term_part(goal.a) == term_part(goal.b)) {
        need_terms(prover, index, x->y | term_part(goal.a), y->y | term_part(goal.b), goal.lanes);
        need_terms(prover, index, x->x, y->x, BDD_TRUE);
    } else if (!split_phi(prover, index)) {
        bool is_same_result = x->kind == TERM_RESULT && y->kind == TERM_RESULT &&
                              x->hash == y->hash &&
                              graph_computation(prover->before, x->x)->kind < COMPUTES_STORE;
        fail(prover, index, is_same_result ? FAILS_EXEC : FAILS_VALUE);
    }
}

static uint32_t use_index(const Computation *computation, uint32_t i, bool is_swapped)
{
    unsigned each = computation->source_uses;
    return computation->first_use + (is_swapped && i < 2 * each ? (i + each) % (2 * each) : i);
}

static unsigned resemblance(const Prover *prover, const Computation *a, const Computation *b,
                            bool is_swapped)
{
    if (!computation_agrees(prover->before, a, prover->after, b, is_swapped))
        return 0;
    unsigned score = 1;
    for (uint32_t i = 0; a->commuted && i < 2U * a->source_uses; i++)
        score +=
            graph_hash(prover->before, graph_use(prover->before, a->first_use + i)->term) ==
            graph_hash(prover->after, graph_use(prover->after, use_index(b, i, is_swapped))->term);
    return score;
}

/* What can be seen without looking at the operands. It also chooses the first way to try. */
static GoalFailure start_computations(Prover *prover, ProofGoal *goal)
{
    const Computation *a = graph_computation(prover->before, goal->a);
    const Computation *b = graph_computation(prover->after, goal->b);
    unsigned straight = resemblance(prover, a, b, false), swapped = resemblance(prover, a, b, true);
    if (!straight && !swapped)
        return FAILS_VALUE;
    goal->is_swapped = swapped > straight;
    goal->may_swap = swapped == straight;
    bool needs_exec = a->exec_use == EXEC_ACROSS || a->kind == COMPUTES_STORE ||
                      (a->kind == COMPUTES_OTHER && !opcode_has(a->opcode, TRAIT_ENDS_PROGRAM));
    if (needs_exec && !have_same_exec(prover, a, b))
        return FAILS_EXEC;
    return a->kind == COMPUTES_LOAD && !order_loads_agree(prover->order, a, b) ? FAILS_MEMORY
                                                                               : GOAL_STANDS;
}

/* Where each lane takes its own bit of a mask that was made lane by lane, the exec that it was made
 * under need only cover the reader's. It returns 0 if the masks are not of that kind. */
static uint32_t mask_goal(Prover *prover, const TermUse *a, const TermUse *b, Bdd active)
{
    const ValueTerm *x = graph_term(prover->before, graph_resolve(prover->before, a->term));
    const ValueTerm *y = graph_term(prover->after, graph_resolve(prover->after, b->term));
    if (!a->mask_dword || a->mask_dword != b->mask_dword || x->kind != TERM_RESULT ||
        y->kind != TERM_RESULT || x->y != y->y || x->y % RESULT_STRIDE + 1 != a->mask_dword)
        return 0;
    const Computation *first = graph_computation(prover->before, x->x);
    Bdd made = bdd_and(prover->table, lanes_before(prover, first->exec),
                       prover->execs.lanes[graph_computation(prover->after, y->x)->exec]);
    bool is_covered = first->kind == COMPUTES_VALUE && need_same_exec(x, first) &&
                      bdd_and_not(prover->table, active, made) == BDD_FALSE;
    return is_covered ? find_goal(prover, GOAL_COMPUTATIONS, x->x, y->x, BDD_FALSE) : 0;
}

static void expand_computations(Prover *prover, uint32_t index)
{
    ProofGoal *goal = goal_at(prover, index);
    GoalFailure failure = goal->failed_goal ? GOAL_STANDS : start_computations(prover, goal);
    if (failure) {
        fail(prover, index, failure);
        return;
    }
    const Computation *a = graph_computation(prover->before, goal->a);
    const Computation *b = graph_computation(prover->after, goal->b);
    bool is_swapped = goal->is_swapped;
    Bdd active =
        bdd_and(prover->table, lanes_before(prover, a->exec), prover->execs.lanes[b->exec]);
    for (uint32_t i = a->use_count; i--;) {
        uint32_t use = use_index(b, i, is_swapped);
        const TermUse *x = graph_use(prover->before, a->first_use + i),
                      *y = graph_use(prover->after, use);
        LanesRead read = MAX(x->lanes, y->lanes);
        Bdd lanes = (x->is_scalar && y->is_scalar) || read == READS_ALL ? BDD_TRUE
                    : read == READS_ACTIVE ? active
                                           : bdd_or(prover->table, active, lanes_before(prover, 0));
        uint32_t below = mask_goal(prover, x, y, active);
        rest_on(prover, (GoalLink){index, use, .is_swapped = is_swapped},
                below ? below : terms_goal(prover, x->term, y->term, lanes));
    }
}

static bool is_exhausted(const Prover *prover)
{
    return !prover->work_left || bdd_is_exhausted(prover->table);
}

/* Works until no goal is open. It returns false if the root fails, or if that takes too long. */
static bool settle(Prover *prover, uint32_t root)
{
    while (root && !goal_at(prover, root)->failure && !is_exhausted(prover)) {
        prover->work_left--;
        if (prover->failing->len) {
            uint32_t failed = pop(prover->failing);
            for (uint32_t at = goal_at(prover, failed)->dependents; at;) {
                GoalLink link = g_array_index(prover->links, GoalLink, at);
                hear_failure(prover, link, failed);
                at = link.next;
            }
        } else if (prover->open->len) {
            uint32_t index = pop(prover->open);
            if (goal_at(prover, index)->kind == GOAL_TERMS)
                expand_terms(prover, index);
            else if (!goal_at(prover, index)->failure)
                expand_computations(prover, index);
        } else {
            break;
        }
    }
    return !is_exhausted(prover) && !(root && goal_at(prover, root)->failure);
}

static bool give_up(Prover *prover, ProofStatus status, Instr *mi, const char *cause)
{
    prover->proof = (Proof){status, mi, .operand = -1};
    g_strlcpy(prover->proof.cause, cause, sizeof prover->proof.cause);
    return false;
}

static bool prove(Prover *prover, uint32_t root, const Computation *reader, const TermUse *use)
{
    if (settle(prover, root))
        return true;
    if (is_exhausted(prover))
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
            half ? terms_goal(prover, premise->before.high, premise->after.high, BDD_TRUE)
                 : terms_goal(prover, premise->before.low, premise->after.low, BDD_TRUE);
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
    Bdd inactive = bdd_and_not(prover->table, BDD_TRUE, lanes_before(prover, a->exec));
    for (uint32_t i = 0, k = 0; i < a->kept_count || k < b->kept_count;) {
        const TermUse *x = i < a->kept_count ? graph_use(before, a->first_kept + i) : NULL;
        const TermUse *y = k < b->kept_count ? graph_use(after, b->first_kept + k) : NULL;
        Reg reg = MIN(x ? x->reg : UINT32_MAX, y ? y->reg : UINT32_MAX);
        unsigned dword = phys_first_dword(reg);
        TermRef wanted = x && x->reg == reg ? (i++, x->term) : term_input(dword);
        TermRef found = y && y->reg == reg ? (k++, y->term) : term_input(dword);
        bool was_kept =
            before->preserves == PRESERVES_ALL || bitset_has(before->callee_saved, dword);
        bool is_saved = dwords_is_ordinary(dword) && bitset_has(after->callee_saved, dword) &&
                        (was_kept || !after->is_local);
        Bdd lanes = is_saved                                                    ? BDD_TRUE
                    : dword >= DWORD_VGPR0 && after->preserves == PRESERVES_ALL ? inactive
                                                                                : BDD_FALSE;
        uint32_t goal = terms_goal(prover, was_kept ? wanted : term_input(dword), found, lanes);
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
    return prove(prover, find_goal(prover, GOAL_COMPUTATIONS, first, second, BDD_FALSE), NULL,
                 NULL) &&
           prove_kept(prover, a, graph_computation(prover->after, second));
}

/* Whether the second load runs only when and where the first does. */
static bool is_guarded_alike(const Prover *prover, const Computation *a, const Computation *b)
{
    Bdd extra =
        bdd_and_not(prover->table, prover->execs.lanes[b->exec], lanes_before(prover, a->exec));
    return order_is_dereferenceable(a) ||
           (graph_dominates(prover->before, a->segment, b->segment) &&
            (a->exec_use == EXEC_UNUSED || extra == BDD_FALSE));
}

/* A load that nothing depends on can still fault, so it too must be one that the first makes. */
static bool prove_unused_load(Prover *prover, uint32_t load)
{
    const Computation *b = graph_computation(prover->after, load);
    for (uint32_t i = graph_segment(prover->before, b->segment)->first_computation;
         i < prover->before->computations->len && !is_exhausted(prover); i++) {
        const Computation *a = graph_computation(prover->before, i);
        if (a->segment != b->segment)
            break;
        prover->work_left--;
        if (a->kind != COMPUTES_LOAD || a->shape != b->shape || !is_guarded_alike(prover, a, b))
            continue;
        if (settle(prover, find_goal(prover, GOAL_COMPUTATIONS, i, load, BDD_FALSE)))
            return true;
    }
    return give_up(prover, PROOF_OTHER_CODE, b->mi, "a load may run where it did not");
}

static bool prove_loads(Prover *prover)
{
    const ValueGraph *after = prover->after;
    g_autofree bool *is_safe = g_new0(bool, after->computations->len);
    for (uint32_t index = 1; index < prover->goals->len; index++) {
        const ProofGoal *goal = goal_at(prover, index);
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
