/* Works out which lanes exec has on at each point of a function.
 *
 * Think of one lane. Each lane mask has one bit for it, and AND, OR and XOR on masks are Boolean
 * operations on those bits. A mask of any other origin is a variable, which stands for the bit in
 * the value that was made last. So the mask that an `endif` restores comes out equal to the one
 * that the `if` found, with no pattern to match.
 *
 * A loop needs an invariant. One is guessed from how the loop ends, and checked on the back edges;
 * if it fails, a weaker one is tried. Variables are numbered by segment, so that those which a jump
 * backwards makes stale can be dropped together. */
#include "check/proof/masks.h"

#include "check/proof/triples.h"
#include "target/traits.h"

enum { VARIABLE_BITS = 13, DEEPEST = 200, WEAKENING_ROUNDS = 8 };

/* With `entered` for exec before the loop, and `stays` for the header's first variable. */
typedef enum LoopInvariant {
    LOOP_KEEPS_EXEC,     /* exec is `entered` */
    LOOP_COLLECTS_LANES, /* as the next, and that mask is all of `entered & ~stays` */
    LOOP_COLLECTS_SOME,  /* as the next, and the mask of lanes that left is in `entered & ~stays` */
    LOOP_DROPS_LANES,    /* exec is `entered & stays` */
    LOOP_UNKNOWN,
    NO_LOOP,
} LoopInvariant;

typedef struct MaskVariable {
    MaskPair pair;
    uint32_t segment;
    Bdd bit;
    uint32_t next; /* 1 + the index of the next with the same hash, or 0 */
} MaskVariable;

struct LaneSets {
    const ValueGraph *graph;
    BddTable *table;
    LoopInvariant *invariants; /* by segment */
    uint32_t *variable_counts; /* by segment */
    Bdd *execs;
    TripleTable known;   /* plus 1 */
    GArray *collectors;  /* of MaskPair: the phis that were taken for masks of lanes that left */
    GArray *variables;   /* of MaskVariable */
    TripleTable by_hash; /* 1 + the index of the last variable with that hash */

    const LaneSets *model;
    GArray *premises;
    TripleTable taken; /* the model's variables that are in the premises */
    uint32_t exec;     /* that is being evaluated */
};

static Bdd evaluate(LaneSets *sets, MaskPair pair, unsigned depth);

static uint32_t first_variable(uint32_t segment)
{
    return segment << VARIABLE_BITS;
}

static Bdd new_variable(LaneSets *sets, uint32_t segment)
{
    if (++sets->variable_counts[segment] >> VARIABLE_BITS)
        bdd_give_up(sets->table);
    return bdd_variable(sets->table, first_variable(segment) + sets->variable_counts[segment]);
}

/* The model's variable that most likely is the same condition: one that is made in the same segment
 * and not yet taken, or else any that is made on the way there. */
static const MaskVariable *find_in_model(LaneSets *sets, uint32_t hash, uint32_t segment)
{
    enum { MOST_TRIED = 64 };
    const LaneSets *model = sets->model;
    const MaskVariable *best = NULL, *earlier = NULL;
    uint32_t at = triple_find(&model->by_hash, hash, 0, 0);
    for (unsigned tried = 0; at && tried < MOST_TRIED; tried++) {
        const MaskVariable *variable = &g_array_index(model->variables, MaskVariable, at - 1);
        if (variable->segment == segment && !triple_find(&sets->taken, variable->bit, 0, 0))
            best = variable;
        else if (!earlier && graph_dominates(sets->graph, variable->segment, segment))
            earlier = variable;
        at = variable->next;
    }
    return best ? best : earlier;
}

/* The variable that stands for a mask of unknown origin. */
static Bdd variable_for(LaneSets *sets, MaskPair pair, uint32_t segment)
{
    uint32_t hash = graph_hash(sets->graph, pair.low);
    const MaskVariable *known = sets->model ? find_in_model(sets, hash, segment) : NULL;
    if (known) {
        MaskPremise premise = {known->pair, pair, segment, graph_exec(sets->graph, sets->exec)};
        g_array_append_val(sets->premises, premise);
        *triple_slot(&sets->taken, known->bit, 0, 0) = true;
        return known->bit;
    }
    uint32_t *last = triple_slot(&sets->by_hash, hash, 0, 0);
    MaskVariable variable = {pair, segment, new_variable(sets, segment), *last};
    g_array_append_val(sets->variables, variable);
    *last = sets->variables->len;
    return variable.bit;
}

static MaskPair exec_pair(const ValueGraph *graph, uint32_t exec)
{
    return (MaskPair){graph_exec(graph, exec)->low, graph_exec(graph, exec)->high};
}

static MaskPair phi_input(const ValueGraph *graph, MaskPair phis, unsigned i)
{
    return (MaskPair){graph_phi_input(graph, graph_term(graph, phis.low), i),
                      graph_phi_input(graph, graph_term(graph, phis.high), i)};
}

static MaskPair exec_at_end(const ValueGraph *graph, const Segment *join, unsigned predecessor)
{
    return exec_pair(graph,
                     graph_segment(graph, graph_predecessor(graph, join, predecessor))->last_exec);
}

static Bdd evaluate_bits(LaneSets *sets, const Computation *low, const Computation *high,
                         unsigned depth)
{
    Bdd in[2];
    for (unsigned i = 0; i < 2; i++)
        in[i] = evaluate(
            sets, (MaskPair){graph_source(sets->graph, low, i), graph_source(sets->graph, high, i)},
            depth + 1);
    switch (low->opcode) {
    case OP_S_AND_B32: return bdd_and(sets->table, in[0], in[1]);
    case OP_S_OR_B32: return bdd_or(sets->table, in[0], in[1]);
    case OP_S_ANDN2_B32: return bdd_and_not(sets->table, in[0], in[1]);
    default:
        return bdd_choose(sets->table, in[0], bdd_and_not(sets->table, BDD_TRUE, in[1]), in[1]);
    }
}

static bool is_exec(const ValueGraph *graph, MaskPair pair, uint32_t segment)
{
    MaskPair exec = exec_pair(graph, graph_segment(graph, segment)->first_exec);
    return pair.low == graph_resolve(graph, exec.low) &&
           pair.high == graph_resolve(graph, exec.high);
}

/* Whether the phis start at 0, and come round as the mask that the loop takes out of exec. */
static bool looks_like_collector(const ValueGraph *graph, MaskPair phis, const Segment *header)
{
    unsigned latch = header->predecessor_count - 1;
    const Computation *leaving = graph_bit_operation(graph, exec_at_end(graph, header, latch).low);
    return leaving && graph_is_constant(graph, phi_input(graph, phis, 0).low, 0) &&
           graph_source(graph, leaving, 1) ==
               graph_resolve(graph, phi_input(graph, phis, latch).low);
}

static bool collects(LoopInvariant invariant)
{
    return invariant == LOOP_COLLECTS_LANES || invariant == LOOP_COLLECTS_SOME;
}

static Bdd evaluate_loop_phi(LaneSets *sets, MaskPair phis, uint32_t index, unsigned depth)
{
    const Segment *header = graph_segment(sets->graph, index);
    LoopInvariant invariant = sets->invariants[index];
    bool holds_exec = is_exec(sets->graph, phis, index);
    if (holds_exec ? invariant == LOOP_UNKNOWN
                   : !collects(invariant) || !looks_like_collector(sets->graph, phis, header))
        return variable_for(sets, phis, index);
    Bdd entered = evaluate(sets, exec_at_end(sets->graph, header, 0), depth + 1);
    Bdd stays = bdd_variable(sets->table, first_variable(index));
    if (holds_exec)
        return invariant == LOOP_KEEPS_EXEC ? entered : bdd_and(sets->table, entered, stays);
    g_array_append_val(sets->collectors, phis);
    Bdd left = bdd_and_not(sets->table, entered, stays);
    return invariant == LOOP_COLLECTS_LANES
               ? left
               : bdd_and(sets->table, left, variable_for(sets, phis, index));
}

static Bdd evaluate_phi(LaneSets *sets, MaskPair phis, uint32_t index, unsigned depth)
{
    if (sets->invariants[index] != NO_LOOP)
        return evaluate_loop_phi(sets, phis, index, depth);
    const Segment *join = graph_segment(sets->graph, index);
    Bdd inputs[2] = {evaluate(sets, phi_input(sets->graph, phis, 0), depth + 1)};
    Bdd in_all = inputs[0], in_some = inputs[0];
    bool holds_exec = is_exec(sets->graph, phis, index);
    for (unsigned i = 1; i < join->predecessor_count; i++) {
        inputs[1] = evaluate(sets, phi_input(sets->graph, phis, i), depth + 1);
        /* Bounds on every condition would grow without need. */
        if (!holds_exec && inputs[1] != inputs[0])
            return variable_for(sets, phis, index);
        in_all = bdd_and(sets->table, in_all, inputs[1]);
        in_some = bdd_or(sets->table, in_some, inputs[1]);
    }
    return in_all == in_some ? in_all
                             : bdd_choose(sets->table, new_variable(sets, index), in_some, in_all);
}

/* A compare gives 0 in the lanes that are off, and a kill only switches lanes off. */
static const Computation *maker_within_exec(const ValueGraph *graph, MaskPair pair)
{
    const ValueTerm *low = graph_term(graph, pair.low), *high = graph_term(graph, pair.high);
    if (low->kind != TERM_RESULT || high->kind != TERM_RESULT || low->x != high->x ||
        low->y % RESULT_STRIDE || high->y != low->y + (graph->fn->gpu.wave_size == 64))
        return NULL;
    const Computation *made = graph_computation(graph, low->x);
    if (opcode_has(made->opcode, TRAIT_KILLS_LANES))
        return low->y == made->exec_result ? made : NULL;
    bool is_compare = opcode_is(made->opcode, IS_COMPARE) && opcode_is(made->opcode, IS_VALU);
    return is_compare && made->exec_use == EXEC_PER_LANE && low->y == 0 ? made : NULL;
}

static Bdd evaluate_anew(LaneSets *sets, MaskPair pair, unsigned depth)
{
    const ValueGraph *graph = sets->graph;
    const ValueTerm *low = graph_term(graph, pair.low), *high = graph_term(graph, pair.high);
    uint32_t segment = MAX(low->segment, high->segment);
    if (graph_is_constant(graph, pair.low, 0) && graph_is_constant(graph, pair.high, 0))
        return BDD_FALSE;
    if (graph_is_constant(graph, pair.low, UINT32_MAX) &&
        graph_is_constant(graph, pair.high, UINT32_MAX))
        return BDD_TRUE;
    if (depth > DEEPEST)
        return variable_for(sets, pair, segment);
    if (low->kind == TERM_PHI && high->kind == TERM_PHI && low->segment == high->segment)
        return evaluate_phi(sets, pair, segment, depth);
    const Computation *first = graph_bit_operation(graph, pair.low),
                      *second = graph_bit_operation(graph, pair.high);
    if (first && second && first->opcode == second->opcode)
        return evaluate_bits(sets, first, second, depth);
    const Computation *maker = maker_within_exec(graph, pair);
    Bdd within = maker ? evaluate(sets, exec_pair(graph, maker->exec), depth + 1) : BDD_TRUE;
    return bdd_and(sets->table, within, variable_for(sets, pair, segment));
}

static Bdd evaluate(LaneSets *sets, MaskPair pair, unsigned depth)
{
    pair = (MaskPair){graph_resolve(sets->graph, pair.low), graph_resolve(sets->graph, pair.high)};
    uint32_t known = triple_find(&sets->known, pair.low, pair.high, 0);
    if (known)
        return known - 1;
    Bdd lanes = evaluate_anew(sets, pair, depth);
    *triple_slot(&sets->known, pair.low, pair.high, 0) = lanes + 1;
    return lanes;
}

static LoopInvariant guess_invariant(const ValueGraph *graph, uint32_t index)
{
    const Segment *header = graph_segment(graph, index);
    unsigned count = header->predecessor_count;
    if (!count || graph_predecessor(graph, header, count - 1) < index)
        return NO_LOOP;
    for (unsigned i = 0; i < count; i++) {
        uint32_t from = graph_predecessor(graph, header, i);
        if (from >= index && !graph_dominates(graph, index, from))
            return LOOP_UNKNOWN;
    }
    const Computation *last = graph_bit_operation(graph, exec_at_end(graph, header, count - 1).low);
    if (!last || last->opcode == OP_S_OR_B32)
        return LOOP_KEEPS_EXEC;
    return last->opcode == OP_S_ANDN2_B32 ? LOOP_COLLECTS_LANES : LOOP_DROPS_LANES;
}

static Bdd lanes_at_end(const LaneSets *sets, const Segment *join, unsigned predecessor)
{
    return sets->execs[graph_segment(sets->graph, graph_predecessor(sets->graph, join, predecessor))
                           ->last_exec];
}

static bool exec_keeps_invariant(const LaneSets *sets, uint32_t index)
{
    const Segment *header = graph_segment(sets->graph, index);
    Bdd entered = lanes_at_end(sets, header, 0);
    for (unsigned i = 1; i < header->predecessor_count; i++) {
        Bdd lanes = lanes_at_end(sets, header, i);
        bool may_drop = sets->invariants[index] != LOOP_KEEPS_EXEC &&
                        graph_predecessor(sets->graph, header, i) >= index;
        if (may_drop ? bdd_and_not(sets->table, lanes, entered) != BDD_FALSE : lanes != entered)
            return false;
    }
    return true;
}

static bool collector_keeps_invariant(LaneSets *sets, MaskPair phis)
{
    uint32_t index = graph_term(sets->graph, phis.low)->segment;
    const Segment *header = graph_segment(sets->graph, index);
    for (unsigned i = 0; i < header->predecessor_count; i++) {
        Bdd left =
            bdd_and_not(sets->table, lanes_at_end(sets, header, 0), lanes_at_end(sets, header, i));
        Bdd collected = evaluate(sets, phi_input(sets->graph, phis, i), 0);
        if (sets->invariants[index] == LOOP_COLLECTS_LANES
                ? collected != left
                : bdd_and_not(sets->table, collected, left) != BDD_FALSE)
            return false;
    }
    return true;
}

/* Evaluates every exec, and weakens the invariants that fail. It returns whether all hold. */
static bool try_invariants(LaneSets *sets)
{
    const ValueGraph *graph = sets->graph;
    uint32_t count = graph->segments->len;
    g_autofree bool *fails = g_new0(bool, count);
    triple_table_clear(&sets->known);
    g_array_set_size(sets->collectors, 0);
    triple_table_clear(&sets->by_hash);
    triple_table_clear(&sets->taken);
    g_array_set_size(sets->variables, 0);
    if (sets->model)
        g_array_set_size(sets->premises, 0);
    for (uint32_t index = 0; index < count; index++)
        sets->variable_counts[index] = sets->model ? sets->model->variable_counts[index] : 0;
    for (uint32_t exec = 0; exec < graph->execs->len; exec++) {
        sets->exec = exec;
        sets->execs[exec] = evaluate(sets, exec_pair(graph, exec), 0);
    }
    for (uint32_t i = 0; i < sets->collectors->len; i++) {
        MaskPair phis = g_array_index(sets->collectors, MaskPair, i);
        fails[graph_term(graph, phis.low)->segment] |= !collector_keeps_invariant(sets, phis);
    }
    bool all_hold = true;
    for (uint32_t index = 0; index < count; index++)
        if (sets->invariants[index] < LOOP_UNKNOWN &&
            (fails[index] || !exec_keeps_invariant(sets, index))) {
            sets->invariants[index]++;
            all_hold = false;
        }
    return all_hold;
}

static LaneSets *solve(const ValueGraph *graph, BddTable *table, const LaneSets *model,
                       GArray *premises)
{
    uint32_t count = graph->segments->len;
    LaneSets *sets = g_new(LaneSets, 1);
    *sets = (LaneSets){graph,
                       table,
                       g_new(LoopInvariant, count),
                       g_new0(uint32_t, count),
                       g_new(Bdd, graph->execs->len),
                       .collectors = g_array_new(false, false, sizeof(MaskPair)),
                       .variables = g_array_new(false, false, sizeof(MaskVariable)),
                       .model = model,
                       .premises = premises};
    for (uint32_t index = 0; index < count; index++)
        sets->invariants[index] = guess_invariant(graph, index);
    for (unsigned round = 1; !try_invariants(sets); round++)
        for (uint32_t index = 0; index < count && round >= WEAKENING_ROUNDS; index++)
            sets->invariants[index] = MAX(sets->invariants[index], LOOP_UNKNOWN);
    return sets;
}

LaneSets *lane_sets_new(const ValueGraph *graph, BddTable *table)
{
    return solve(graph, table, NULL, NULL);
}

static bool drops_lanes(const LaneSets *sets, uint32_t index)
{
    return collects(sets->invariants[index]) || sets->invariants[index] == LOOP_DROPS_LANES;
}

/* A loop's `stays` means the same in both if the same lanes come along each edge to its header. */
static bool shares_loop(const LaneSets *sets, uint32_t index)
{
    const Segment *own = graph_segment(sets->graph, index),
                  *other = graph_segment(sets->model->graph, index);
    for (unsigned i = 0; i < own->predecessor_count; i++)
        if (lanes_at_end(sets, own, i) != lanes_at_end(sets->model, other, i))
            return false;
    return drops_lanes(sets->model, index);
}

LaneSets *lane_sets_beside(const LaneSets *model, const ValueGraph *graph, GArray *premises)
{
    LaneSets *sets = solve(graph, model->table, model, premises);
    for (uint32_t index = 0; sets && index < graph->segments->len; index++)
        if (drops_lanes(sets, index) && !shares_loop(sets, index))
            g_clear_pointer(&sets, lane_sets_free);
    return sets;
}

void lane_sets_free(LaneSets *sets)
{
    triple_table_clear(&sets->by_hash);
    triple_table_clear(&sets->taken);
    g_array_unref(sets->variables);
    g_free(sets->invariants);
    g_free(sets->variable_counts);
    g_free(sets->execs);
    triple_table_clear(&sets->known);
    g_array_unref(sets->collectors);
    g_free(sets);
}

bool lane_sets_are_exact(const LaneSets *sets)
{
    for (uint32_t index = 0; index < sets->graph->segments->len; index++)
        if (sets->invariants[index] == LOOP_UNKNOWN ||
            sets->invariants[index] != guess_invariant(sets->graph, index))
            return false;
    return true;
}

Bdd lane_sets_of_exec(const LaneSets *sets, uint32_t exec)
{
    return sets->execs[exec];
}

Bdd lane_sets_before_edge(const LaneSets *sets, Bdd lanes, uint32_t join, unsigned predecessor)
{
    const Segment *segment = graph_segment(sets->graph, join);
    bool goes_back = graph_predecessor(sets->graph, segment, predecessor) >= join;
    Bdd arriving = lanes_at_end(sets, segment, predecessor);
    bool are_active =
        bdd_and_not(sets->table, lanes, sets->execs[segment->first_exec]) == BDD_FALSE;
    lanes = bdd_forget_from(sets->table, lanes, first_variable(join) + 1);
    lanes = bdd_substitute_top(sets->table, lanes, first_variable(join),
                               goes_back ? arriving : BDD_TRUE);
    return are_active ? bdd_and(sets->table, lanes, arriving) : lanes;
}
