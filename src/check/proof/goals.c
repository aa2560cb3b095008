/* The search for a proof. A goal is broken down towards the inputs: results are equal if their
 * operations and operands are, and a phi equals something if each of its inputs does. A goal that
 * comes round again through a loop is taken as true, which is induction on the trips. Each pair of
 * terms is visited once for each set of lanes.
 *
 * A goal about vectors holds for a set of lanes (masks.c). A select splits it in two, for the lanes
 * that were written and for the others, and a part with no lanes is dropped. That is how a copy
 * under too narrow an exec is found: the other lanes lead to what the register held before.
 *
 * The only choice is whether a commutable operation has had its sources swapped. A goal that fails
 * tells those that rest on it, and one that has a way left tries it. */
#include "check/proof/prover.h"
#include "target/traits.h"

static uint32_t pop(GArray *stack)
{
    uint32_t top = g_array_index(stack, uint32_t, stack->len - 1);
    g_array_set_size(stack, stack->len - 1);
    return top;
}

static void fail(Prover *prover, uint32_t index, GoalFailure failure)
{
    prover_goal(prover, index)->failure = failure;
    g_array_append_val(prover->failing, index);
}

static void hear_failure(Prover *prover, GoalLink link, uint32_t failed)
{
    ProofGoal *goal = prover_goal(prover, link.goal);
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

uint32_t goals_find(Prover *prover, GoalKind kind, uint32_t a, uint32_t b, Bdd lanes)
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
    ProofGoal *goal = prover_goal(prover, index);
    if (goal->failure) {
        hear_failure(prover, link, index);
        return;
    }
    link.next = goal->dependents;
    goal->dependents = prover->links->len;
    g_array_append_val(prover->links, link);
}

static Bdd selected_lanes(const Prover *prover, bool is_after, const ValueTerm *select)
{
    return is_after ? prover->execs.lanes[select->z] : prover_lanes_before(prover, select->z);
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
    return prover_lanes_before(prover, a->exec) == prover->execs.lanes[b->exec];
}

/* A mask that is made lane by lane has 0 for the lanes that are off. */
static bool need_same_exec(const ValueTerm *result, const Computation *computation)
{
    return result->z && computation->exec_use == EXEC_PER_LANE;
}

uint32_t goals_of_terms(Prover *prover, TermRef a, TermRef b, Bdd lanes)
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
        return goals_find(prover, GOAL_TERMS, a, b, lanes);
    const Computation *first = graph_computation(prover->before, x->x);
    const Computation *second = graph_computation(prover->after, y->x);
    if (first->kind >= COMPUTES_STORE && second->kind >= COMPUTES_STORE &&
        prover->order->partners[second->effects_before] == first->effects_before)
        return 0;
    if (first->kind >= COMPUTES_STORE ||
        (need_same_exec(x, first) && !have_same_exec(prover, first, second)))
        return goals_find(prover, GOAL_TERMS, a, b, lanes);
    return goals_find(prover, GOAL_COMPUTATIONS, x->x, y->x,
                      first->carries_up && !x->y ? BDD_TRUE : BDD_FALSE);
}

static void need_terms(Prover *prover, uint32_t index, TermRef a, TermRef b, Bdd lanes)
{
    rest_on(prover, (GoalLink){index, .use = NO_PARTNER}, goals_of_terms(prover, a, b, lanes));
}

static void split_select(Prover *prover, uint32_t index, bool is_after)
{
    ProofGoal goal = *prover_goal(prover, index);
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
    ProofGoal goal = *prover_goal(prover, index);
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

/* Whether nothing but undefined values is merged into a term of the first function. */
static bool is_always_undefined(Prover *prover, TermRef ref)
{
    const ValueGraph *graph = prover->before;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) open = g_array_new(false, false, sizeof(TermRef));
    for (g_array_append_val(open, ref); open->len && prover->work_left; prover->work_left--) {
        ref = graph_resolve(graph, pop(open));
        const ValueTerm *term = graph_term(graph, ref);
        if (term->kind == TERM_UNDEF || !g_hash_table_add(seen, GUINT_TO_POINTER(ref)))
            continue;
        if (term->kind != TERM_SELECT && term->kind != TERM_PHI)
            return false;
        bool is_phi = term->kind == TERM_PHI;
        for (unsigned i = is_phi ? graph_segment(graph, term->segment)->predecessor_count : 2;
             i--;) {
            TermRef input = (is_phi ? graph_phi_input(graph, term, i)
                             : i    ? term->x
                                    : term->y) |
                            term_part(ref);
            g_array_append_val(open, input);
        }
    }
    return !open->len;
}

static void expand_terms(Prover *prover, uint32_t index)
{
    ProofGoal goal = *prover_goal(prover, index);
    const ValueTerm *x = graph_term(prover->before, goal.a), *y = graph_term(prover->after, goal.b);
    if (x->kind == TERM_SELECT || y->kind == TERM_SELECT) {
        split_select(prover, index, x->kind != TERM_SELECT);
    } else if ((x->kind == TERM_PACK || y->kind == TERM_PACK) && !term_part(goal.a | goal.b)) {
        need_terms(prover, index, goal.a | TERM_HIGH, goal.b | TERM_HIGH, goal.lanes);
        need_terms(prover, index, goal.a | TERM_LOW, goal.b | TERM_LOW, goal.lanes);
    } else if (x->kind == TERM_LANE && y->kind == TERM_LANE && x->y == y->y &&
               term_part(goal.a) == term_part(goal.b)) {
        need_terms(prover, index, x->x, y->x, BDD_TRUE);
    } else if (x->kind == TERM_INSERT && y->kind == TERM_INSERT &&
               term_part(goal.a) == term_part(goal.b)) {
        need_terms(prover, index, x->y | term_part(goal.a), y->y | term_part(goal.b), goal.lanes);
        need_terms(prover, index, x->z, y->z, BDD_TRUE);
        need_terms(prover, index, x->x, y->x, BDD_TRUE);
    } else if (!split_phi(prover, index) && !is_always_undefined(prover, goal.a)) {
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
    Bdd made = bdd_and(prover->table, prover_lanes_before(prover, first->exec),
                       prover->execs.lanes[graph_computation(prover->after, y->x)->exec]);
    bool is_covered = first->kind == COMPUTES_VALUE && need_same_exec(x, first) &&
                      bdd_and_not(prover->table, active, made) == BDD_FALSE;
    return is_covered ? goals_find(prover, GOAL_COMPUTATIONS, x->x, y->x, BDD_FALSE) : 0;
}

/* The lanes of a use in the first function whose values matter. */
static Bdd lanes_read(Prover *prover, const TermUse *use, Bdd active)
{
    if (use->lanes == READS_ACTIVE)
        return active;
    if (use->lanes == READS_LAUNCHED)
        return bdd_or(prover->table, active, prover_lanes_before(prover, 0));
    /* A def that covers the reader, with no join between them, has merged nothing into the rest. */
    const ValueTerm *def = graph_term(prover->before, graph_resolve(prover->before, use->term));
    Bdd written = use->lanes == READS_DEFINED && def->kind == TERM_SELECT
                      ? prover_lanes_before(prover, def->z)
                      : BDD_TRUE;
    return bdd_and_not(prover->table, active, written) == BDD_FALSE ? written : BDD_TRUE;
}

static void expand_computations(Prover *prover, uint32_t index)
{
    ProofGoal *goal = prover_goal(prover, index);
    GoalFailure failure = goal->failed_goal ? GOAL_STANDS : start_computations(prover, goal);
    if (failure) {
        fail(prover, index, failure);
        return;
    }
    const Computation *a = graph_computation(prover->before, goal->a);
    const Computation *b = graph_computation(prover->after, goal->b);
    bool is_swapped = goal->is_swapped, wants_low = goal->lanes == BDD_TRUE;
    Bdd active =
        bdd_and(prover->table, prover_lanes_before(prover, a->exec), prover->execs.lanes[b->exec]);
    for (uint32_t i = a->use_count; i--;) {
        uint32_t use = use_index(b, i, is_swapped);
        const TermUse *x = graph_use(prover->before, a->first_use + i),
                      *y = graph_use(prover->after, use);
        if (wants_low && i && x->operand >= 0 && x[-1].operand == x->operand)
            continue;
        Bdd lanes = x->is_scalar && y->is_scalar ? BDD_TRUE : lanes_read(prover, x, active);
        uint32_t below = mask_goal(prover, x, y, active);
        rest_on(prover, (GoalLink){index, use, .is_swapped = is_swapped},
                below ? below : goals_of_terms(prover, x->term, y->term, lanes));
    }
}

bool goals_settle(Prover *prover, uint32_t root)
{
    while (root && !prover_goal(prover, root)->failure && !prover_is_exhausted(prover)) {
        prover->work_left--;
        if (prover->failing->len) {
            uint32_t failed = pop(prover->failing);
            for (uint32_t at = prover_goal(prover, failed)->dependents; at;) {
                GoalLink link = g_array_index(prover->links, GoalLink, at);
                hear_failure(prover, link, failed);
                at = link.next;
            }
        } else if (prover->open->len) {
            uint32_t index = pop(prover->open);
            if (prover_goal(prover, index)->kind == GOAL_TERMS)
                expand_terms(prover, index);
            else if (!prover_goal(prover, index)->failure)
                expand_computations(prover, index);
        } else {
            break;
        }
    }
    return !prover_is_exhausted(prover) && !(root && prover_goal(prover, root)->failure);
}
