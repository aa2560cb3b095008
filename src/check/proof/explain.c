/* Says where a proof fails. A failure starts at two terms that differ and spreads to the effect
 * that depends on them. The operand to blame is the last on that way down whose instruction is the
 * same one in both functions: below it, two different instructions were merely being compared. */
#include "check/proof/prover.h"

/* The way from the root goal down to the terms that differ. */
typedef struct FailurePath {
    const Computation *reader; /* of the second function, with the use to blame */
    const TermUse *use;
    const ProofGoal *last;
    const ProofGoal *lane;   /* the first goal below that use that is about a lane, or NULL */
    const ValueTerm *missed; /* the first select there whose other lanes it follows, or NULL */
    bool splits_lanes;
} FailurePath;

static const ProofGoal *goal_of(const GArray *goals, uint32_t index)
{
    return &g_array_index(goals, ProofGoal, index);
}

/* The computation that has b's place in the first function, if its segment has the same operations
 * in the same order there; or NULL. */
static const Computation *in_same_place(const ValueGraph *before, const ValueGraph *after,
                                        const Computation *b)
{
    uint32_t i = graph_segment(before, b->segment)->first_computation;
    uint32_t k = graph_segment(after, b->segment)->first_computation;
    const Computation *found = NULL;
    enum { LONGEST = 1024 };
    for (uint32_t end = MIN(k + LONGEST, after->computations->len);
         k < end && graph_computation(after, k)->segment == b->segment; i++, k++) {
        const Computation *y = graph_computation(after, k);
        const Computation *x = i < before->computations->len ? graph_computation(before, i) : NULL;
        if (!x || x->segment != y->segment || x->shape != y->shape)
            return NULL;
        found = y == b ? x : found;
    }
    return found;
}

/* Whether `b` seems to stand for some computation other than `a`. */
static bool is_another(const ValueGraph *before, GHashTable *hashes, const Computation *a,
                       const ValueGraph *after, const Computation *b)
{
    if (before->fn == after->fn && a->mi == b->mi)
        return false;
    if (a->hash == b->hash)
        return false;
    const Computation *twin = in_same_place(before, after, b);
    return twin ? twin != a : g_hash_table_contains(hashes, GUINT_TO_POINTER(b->hash));
}

static Label describe_made(const Instr *mi, Opcode opcode, const char *format)
{
    Label made = label_printf("%s at line %u", opcode_name(opcode), mi->line);
    return label_printf("%s %s", format, made.text);
}

static Label describe_term(const ValueGraph *graph, TermRef ref)
{
    const ValueTerm *term = graph_term(graph, ref);
    switch (term->kind) {
    case TERM_UNDEF: return label_printf("an undefined value");
    case TERM_CONSTANT: return label_printf("the constant %d", (int32_t)graph_constant(graph, ref));
    case TERM_LITERAL: return label_printf("the immediate %d", (int32_t)term->x);
    case TERM_SYMBOL:
        return label_printf("the address %.80s", (char *)graph->symbols->pdata[term->x]);
    case TERM_INPUT:
        return label_printf("what %s held at entry", phys_label(REG_OF_DWORDS(term->x, 1)).text);
    case TERM_PHI:
        return label_printf("a value that is merged in bb.%u",
                            graph_segment(graph, term->segment)->block);
    case TERM_LANE: {
        const ValueTerm *vector = graph_term(graph, graph_resolve(graph, term->x));
        if (vector->kind == TERM_SELECT && graph_hash(graph, vector->x))
            return label_printf("lane %u of what was there before %s at line %u, which writes only "
                                "the active lanes,",
                                term->y, opcode_name(vector->opcode), vector->mi->line);
        TermRef source = graph_resolve(graph, vector->kind == TERM_SELECT ? vector->x : term->x);
        return label_printf("lane %u of %s", term->y, describe_term(graph, source).text);
    }
    case TERM_RESULT:
        if (term->y & RESULT_CLOBBERED)
            return describe_made(term->mi, term->opcode, "what is left by");
        if (term->y)
            return describe_made(term->mi, term->opcode,
                                 term->y < RESULT_STRIDE
                                     ? label_printf("dword %u of the result of", term->y).text
                                     : "a further result of");
        G_GNUC_FALLTHROUGH;
    default: return describe_made(term->mi, term->opcode, "the result of");
    }
}

static Label describe_side(const ValueGraph *graph, const ProofGoal *goal, uint32_t side)
{
    if (goal->kind == GOAL_TERMS)
        return describe_term(graph, side);
    const Computation *computation = graph_computation(graph, side);
    return describe_made(computation->mi, computation->written, "the result of");
}

static Label describe_use(const ValueGraph *graph, const TermUse *use)
{
    if (!use->reg)
        return label_printf("operand %d", use->operand);
    return label_printf("%s%s%s", reg_label(graph->fn, use->reg).text, use->subreg ? "." : "",
                        use->subreg ? subreg_label(use->subreg).text : "");
}

/* Counts each kind of computation in or out. */
static void count_operations(GHashTable *counts, const ValueGraph *graph, int change)
{
    for (uint32_t i = 0; i < graph->computations->len; i++) {
        const Computation *computation = graph_computation(graph, i);
        if (computation->kind == COMPUTES_WAIT)
            continue;
        uint32_t shape = computation->shape;
        for (uint32_t k = 0; k < computation->use_count; k++) {
            const TermUse *use = graph_use(graph, computation->first_use + k);
            shape += !use->reg && use->operand >= 0 ? graph_hash(graph, use->term) : 0;
        }
        void *key = GUINT_TO_POINTER(shape), *count;
        bool is_new = !g_hash_table_lookup_extended(counts, key, NULL, &count);
        int total = is_new ? (change > 0 ? change : INT_MAX / 2) : GPOINTER_TO_INT(count) + change;
        g_hash_table_insert(counts, key, GINT_TO_POINTER(total));
    }
}

/* Whether the second has the same operations, with perhaps some of them repeated. */
static bool has_same_operations(const ValueGraph *before, const ValueGraph *after)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    count_operations(counts, before, +1);
    count_operations(counts, after, -1);
    GHashTableIter iter;
    void *count;
    for (g_hash_table_iter_init(&iter, counts); g_hash_table_iter_next(&iter, NULL, &count);)
        if (GPOINTER_TO_INT(count) > 0)
            return false;
    return true;
}

/* The select whose unwritten lanes lead from one goal to the next, or NULL. */
static const ValueTerm *missed_write(const ValueGraph *after, const ProofGoal *goal,
                                     const ProofGoal *next)
{
    const ValueTerm *select = goal->kind == GOAL_TERMS ? graph_term(after, goal->b) : NULL;
    if (!select || select->kind != TERM_SELECT || (next->kind == GOAL_TERMS && next->b == goal->b))
        return NULL;
    uint32_t found = next->kind == GOAL_TERMS
                         ? graph_hash(after, next->b)
                         : hash_mix(graph_computation(after, next->b)->hash, 0);
    return found != graph_hash(after, select->x) ? select : NULL;
}

/* finalize-isel replaces these, and a dump may not say by what. */
static bool is_stand_in(unsigned dword)
{
    Reg reg = REG_OF_DWORDS(dword, 1);
    return reg_overlaps(reg, REG_PRIVATE_RSRC_REG) || reg == REG_SP_REG || reg == REG_FP_REG;
}

/* What the first function finds in a register that it was never given, or that a call has
 * clobbered, is no value that the second owes. */
static bool is_garbage(const ValueGraph *before, const ProofGoal *goal)
{
    const ValueTerm *term = goal->kind == GOAL_TERMS ? graph_term(before, goal->a) : NULL;
    while (term && (term->kind == TERM_LANE || term->kind == TERM_SELECT))
        term =
            graph_term(before, graph_resolve(before, term->kind == TERM_LANE ? term->x : term->y));
    return term && (term->kind == TERM_INPUT
                        ? !bitset_has(before->live_ins, term->x) || is_stand_in(term->x)
                        : term->kind == TERM_RESULT && term->y & RESULT_CLOBBERED);
}

/* LLVM takes it that a program reads only active lanes, and lets the others become undefined. */
static bool is_inactive_lane(const ValueGraph *after, const ProofGoal *goal, const TermUse *use)
{
    return use && !use->is_scalar && use->lanes != READS_ACTIVE && goal->kind == GOAL_TERMS &&
           graph_term(after, goal->b)->kind == TERM_UNDEF;
}

static bool is_matrix_result(const ValueTerm *term)
{
    return term->kind == TERM_RESULT && opcode_is(term->opcode, IS_MAI | IS_WMMA);
}

/* A matrix instruction writes every lane: also the caller's, and those that have left its loop.
 * LLVM counts neither, since a program must run it with all lanes on. */
static bool is_matrix_overwrite(const ValueGraph *before, const ValueGraph *after,
                                const FailurePath *path, bool is_owed)
{
    if (path->last->kind != GOAL_TERMS)
        return false;
    const ValueTerm *a = graph_term(before, path->last->a), *b = graph_term(after, path->last->b);
    if (is_owed)
        return is_matrix_result(b);
    return path->splits_lanes &&
           ((is_matrix_result(b) && a->kind == TERM_PHI && a->segment <= b->segment) ||
            (is_matrix_result(a) && b->kind == TERM_PHI && b->segment <= a->segment));
}

static bool may_be_preserved(const ValueGraph *after, const ProofGoal *goal)
{
    const ValueTerm *term = goal->kind == GOAL_TERMS ? graph_term(after, goal->b) : NULL;
    while (term && (term->kind == TERM_LANE || term->kind == TERM_SELECT))
        term = graph_term(after, graph_resolve(after, term->x));
    return term && term->kind == TERM_RESULT && graph_computation(after, term->x)->clobbers_unknown;
}

static bool has_literal(const ValueGraph *before, const ValueGraph *after, const ProofGoal *goal)
{
    return goal->kind == GOAL_TERMS && (graph_term(before, goal->a)->kind == TERM_LITERAL) !=
                                           (graph_term(after, goal->b)->kind == TERM_LITERAL);
}

static FailurePath follow(const ValueGraph *before, const ValueGraph *after, const GArray *goals,
                          FailurePath path)
{
    g_autoptr(GHashTable) hashes = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < before->computations->len; i++)
        g_hash_table_add(hashes, GUINT_TO_POINTER(graph_computation(before, i)->hash));
    for (; path.last->failure == FAILS_BELOW; path.last = goal_of(goals, path.last->failed_goal)) {
        const ProofGoal *goal = path.last;
        if (goal->kind == GOAL_TERMS) {
            ValueTermKind kind = graph_term(after, goal->b)->kind;
            path.splits_lanes |=
                kind == TERM_SELECT || graph_term(before, goal->a)->kind == TERM_SELECT;
            path.lane = !path.lane && kind == TERM_LANE ? goal : path.lane;
            if (!path.missed)
                path.missed = missed_write(after, goal, goal_of(goals, goal->failed_goal));
            continue;
        }
        const Computation *b = graph_computation(after, goal->b);
        const TermUse *use = graph_use(after, goal->failed_use);
        if (path.reader && is_another(before, hashes, graph_computation(before, goal->a), after, b))
            break;
        if (use->reg || use->operand >= 0 || !path.reader)
            path = (FailurePath){b, use, .last = goal};
    }
    return path;
}

/* Whether a right allocation would have been proved. `is_owed` is for a value that no operand
 * names. */
static bool is_suspect(const ValueGraph *before, const ValueGraph *after, const FailurePath *path,
                       bool is_owed)
{
    const ProofGoal *goal = path->last;
    bool is_explained = goal->failure == FAILS_MEMORY || before->is_lowered != after->is_lowered ||
                        is_matrix_overwrite(before, after, path, is_owed) ||
                        (!is_owed && is_garbage(before, goal)) ||
                        is_inactive_lane(after, goal, path->use) || may_be_preserved(after, goal) ||
                        has_literal(before, after, goal);
    return !is_explained && has_same_operations(before, after);
}

static void blame_operand(Proof *proof, const ValueGraph *before, const ValueGraph *after,
                          const FailurePath *path)
{
    const ProofGoal *goal = path->lane ? path->lane : path->last;
    proof->mi = path->reader->mi;
    proof->operand = path->use->operand;
    proof->reg = describe_use(after, path->use);
    proof->source = goal->kind == GOAL_TERMS ? graph_term(after, goal->b)->mi
                                             : graph_computation(after, goal->b)->mi;
    Label lanes = {""};
    if (path->missed && !path->lane)
        lanes = label_printf(", in the lanes that %s at line %u does not write,",
                             opcode_name(path->missed->opcode), path->missed->mi->line);
    else if (goal->failure == FAILS_EXEC)
        lanes = label_printf(", made under another exec,");
    Label reader = proof->mi ? describe_made(proof->mi, path->reader->written, " of") : (Label){""};
    g_snprintf(proof->cause, sizeof proof->cause, "%.100s%s may hold %s%s instead of %s",
               proof->reg.text, reader.text, describe_side(after, goal, goal->b).text, lanes.text,
               describe_side(before, goal, goal->a).text);
}

Proof explain_failure(const ValueGraph *before, const ValueGraph *after, const GArray *goals,
                      uint32_t root, const Computation *reader, const TermUse *use,
                      bool knows_lanes)
{
    FailurePath path =
        follow(before, after, goals, (FailurePath){reader, use, .last = goal_of(goals, root)});
    const ProofGoal *goal = path.last;
    bool is_wrong = (knows_lanes || !(path.splits_lanes || goal->failure == FAILS_EXEC)) &&
                    is_suspect(before, after, &path, reader && path.reader == reader);
    Proof proof = {is_wrong ? PROOF_WRONG_VALUE : PROOF_OTHER_CODE, .operand = -1};
    if (goal->kind == GOAL_TERMS || (goal->failure < FAILS_EXEC && path.reader)) {
        blame_operand(&proof, before, after, &path);
        return proof;
    }
    const Computation *b = graph_computation(after, goal->b);
    proof.mi = b->mi;
    g_snprintf(proof.cause, sizeof proof.cause, "%s at line %u %s", opcode_name(b->written),
               b->mi->line,
               goal->failure == FAILS_MEMORY ? "may see other stores than it did"
                                             : "may run in other lanes than it did");
    return proof;
}
