#include "pass/saddr/score.h"

#include "pass/saddr/crossing.h"
#include "text/print.h"

enum {
    SCORE_TO_STAY_SCALAR = 3,
    /* Exact scores take quadratic time when many copies share a long chain. Past this much work,
     * each copy looks only so far ahead. */
    EFFORT_AT_LEAST = 2000000,
    EFFORT_PER_INSTR = 16,
    HURRIED_REACH = 32,
};

typedef struct Score {
    Instr *copy;
    Operand source, result;
    GPtrArray *chain; /* of Instr * */
    Instr *meeting;   /* where in the chain most copies meet */
    unsigned readfirstlanes, copies_back, siblings;
    unsigned forfeited; /* how much of its chain went with siblings that lost */
    bool loses, has_left, is_hurried;
} Score;

typedef struct Scoring {
    GPtrArray *scores;
    unsigned followed; /* how many of them have their chains */
    GPtrArray *stack;  /* of Instr *, for the chain being followed */
    unsigned reach;    /* how many instructions that has seen */
    const Instr *offered;
    GHashTable *sources; /* a set of Score *, equal if they copy the same thing */
    int64_t effort_left;
} Scoring;

static guint hash_source(const void *score)
{
    const Operand *source = &((const Score *)score)->source;
    return source->reg * 31 + source->subreg;
}

static gboolean same_source(const void *a, const void *b)
{
    return operand_same(&((const Score *)a)->source, &((const Score *)b)->source);
}

static void free_chain(void *score)
{
    g_ptr_array_unref(((Score *)score)->chain);
}

void score_begin(Fixer *fixer)
{
    fixer->scoring = ARENA_NEW(&fixer->arena, Scoring, 1);
    *fixer->scoring = (Scoring){
        .scores = g_ptr_array_new_with_free_func(free_chain),
        .stack = g_ptr_array_new(),
        .sources = g_hash_table_new(hash_source, same_source),
        .effort_left = EFFORT_AT_LEAST + EFFORT_PER_INSTR * (int64_t)fixer->fn->size,
    };
}

void score_end(Fixer *fixer)
{
    g_ptr_array_unref(fixer->scoring->scores);
    g_ptr_array_unref(fixer->scoring->stack);
    g_hash_table_unref(fixer->scoring->sources);
}

void score_add(Fixer *fixer, Instr *copy)
{
    InstrNote *note = fixer_note(fixer, copy);
    if (note->score)
        return;
    note->score = ARENA_NEW(&fixer->arena, Score, 1);
    *note->score = (Score){
        .copy = copy,
        .result = copy->operands[0],
        .source = copy->operands[1],
        .chain = g_ptr_array_new(),
        .readfirstlanes = fixer_bits(fixer, &copy->operands[0]) / 32,
    };
    g_ptr_array_add(fixer->scoring->scores, note->score);
}

/* Pays for looking at one more thing, when the copy has already looked at `seen`. */
static bool afford(Scoring *scoring, Score *score, unsigned seen)
{
    bool affordable = scoring->effort_left-- > 0 || seen < HURRIED_REACH;
    score->is_hurried |= !affordable;
    return affordable;
}

/* Chains. */

static void reach(Fixer *fixer, Score *score, Instr *user)
{
    g_ptr_array_add(fixer->scoring->stack, user);
    if (!instr_is(user, IS_SALU))
        return;
    InstrNote *note = fixer_note(fixer, user);
    if (!note->feeders)
        note->feeders = g_ptr_array_new();
    if (note->feeders->len && note->feeders->pdata[note->feeders->len - 1] == score)
        return;
    g_ptr_array_add(note->feeders, score);
    g_ptr_array_add(score->chain, user);
}

static void reach_users(Fixer *fixer, Score *score, const Instr *mi)
{
    Scoring *scoring = fixer->scoring;
    if ((instr_is(mi, IS_SALU) && instr_is(mi, IS_COMPARE)) ||
        (fixer_is_copy(mi) && mi->operands[0].reg == REG_SCC)) {
        for (Instr *next = mi->next;
             next && !instr_writes(next, REG_SCC) && afford(scoring, score, scoring->reach++);
             next = next->next)
            if (instr_reads(next, REG_SCC))
                reach(fixer, score, next);
        return;
    }
    const Operand *result = mi->operands;
    if (!mi->count || !operand_is_def(result) || result->flags & REG_IMPLICIT ||
        !operand_is_virtual(result) || !fixer_is_scalar(fixer, result) || instr_is(mi, IS_VALU))
        return;
    FOR_USES (use, fixer->fn, result->reg) {
        if (!afford(scoring, score, scoring->reach++))
            return;
        reach(fixer, score, use->instr);
    }
}

static bool goes_back_to_vector(const Fixer *fixer, const Instr *mi)
{
    return crossing_is_to_vector(fixer, mi) || (mi->opcode == OP_REG_SEQUENCE && mi->count &&
                                                fixer_banks(fixer, &mi->operands[0]) == BANK_VGPR);
}

static Instr *follow_chain(Fixer *fixer, Score *score)
{
    Scoring *scoring = fixer->scoring;
    while (scoring->stack->len) {
        Instr *mi = scoring->stack->pdata[scoring->stack->len - 1];
        InstrNote *note = fixer_note(fixer, mi);
        bool is_new = note->marked_by != score && mi->block;
        if (is_new && mi != scoring->offered && crossing_could_be_scalar(fixer, mi)) {
            scoring->offered = mi;
            return mi;
        }
        g_ptr_array_set_size(scoring->stack, (int)scoring->stack->len - 1);
        note->marked_by = score;
        if (is_new && goes_back_to_vector(fixer, mi))
            score->copies_back++;
        else if (is_new)
            reach_users(fixer, score, mi);
    }
    return NULL;
}

Instr *score_follow_chains(Fixer *fixer)
{
    Scoring *scoring = fixer->scoring;
    for (; scoring->followed < scoring->scores->len; scoring->followed++) {
        Score *score = scoring->scores->pdata[scoring->followed];
        if (!scoring->stack->len) {
            g_ptr_array_add(scoring->stack, score->copy);
            scoring->reach = 0;
        }
        Instr *offer = follow_chain(fixer, score);
        if (offer)
            return offer;
    }
    return NULL;
}

/* The decision. */

static GPtrArray *feeders_of(const Fixer *fixer, const Instr *mi)
{
    return fixer_peek(fixer, mi)->feeders;
}

static int points(const Score *score)
{
    return (int)score->chain->len -
           (int)(score->readfirstlanes + score->copies_back + score->siblings);
}

static unsigned count_siblings(Fixer *fixer, Score *score)
{
    Scoring *scoring = fixer->scoring;
    const GPtrArray *feeders = feeders_of(fixer, score->meeting);
    g_hash_table_remove_all(scoring->sources);
    for (unsigned i = 0; i < feeders->len && afford(scoring, score, i); i++) {
        Score *other = feeders->pdata[i];
        if (other != score && !other->has_left)
            g_hash_table_add(scoring->sources, other);
    }
    return g_hash_table_size(scoring->sources);
}

static void judge(Fixer *fixer, Score *score)
{
    unsigned most = 0;
    for (unsigned i = 0; i < score->chain->len; i++) {
        unsigned feeders = feeders_of(fixer, score->chain->pdata[i])->len;
        if (feeders > most) {
            most = feeders;
            score->meeting = score->chain->pdata[i];
        }
    }
    score->siblings = most ? count_siblings(fixer, score) : 0;
    score->loses = points(score) < SCORE_TO_STAY_SCALAR;
}

static void forfeit_marked(Fixer *fixer, Score *score, const Score *loser)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < score->chain->len; i++)
        if (fixer_peek(fixer, score->chain->pdata[i])->marked_by != loser)
            score->chain->pdata[kept++] = score->chain->pdata[i];
    fixer->scoring->effort_left -= score->chain->len;
    score->forfeited += score->chain->len - kept;
    g_ptr_array_set_size(score->chain, (int)kept);
}

/* Each sibling is judged again without the loser's chain, and may lose in turn. */
static void leave(Fixer *fixer, Score *loser, GPtrArray *losers)
{
    for (unsigned i = 0; i < loser->chain->len; i++)
        fixer_note(fixer, loser->chain->pdata[i])->marked_by = loser;
    const GPtrArray *feeders = loser->meeting ? feeders_of(fixer, loser->meeting) : NULL;
    for (unsigned i = 0; feeders && i < feeders->len && fixer->scoring->effort_left-- > 0; i++) {
        Score *sibling = feeders->pdata[i];
        if (sibling->loses)
            continue;
        forfeit_marked(fixer, sibling, loser);
        judge(fixer, sibling);
        if (sibling->loses)
            g_ptr_array_add(losers, sibling);
    }
    loser->has_left = true;
    fixer_queue(fixer, loser->copy);
}

void score_decide(Fixer *fixer, GPtrArray *winners)
{
    const GPtrArray *scores = fixer->scoring->scores;
    g_autoptr(GPtrArray) losers = g_ptr_array_new();
    for (unsigned i = 0; i < scores->len; i++) {
        Score *score = scores->pdata[i];
        for (unsigned link = 0; link < score->chain->len; link++)
            fixer_note(fixer, score->chain->pdata[link])->marked_by = NULL;
        judge(fixer, score);
        if (score->loses)
            g_ptr_array_add(losers, score);
    }
    while (losers->len)
        leave(fixer, g_ptr_array_steal_index(losers, losers->len - 1), losers);
    for (unsigned i = 0; i < scores->len; i++) {
        const Score *score = scores->pdata[i];
        if (!score->loses)
            g_ptr_array_add(winners, score->copy);
    }
}

bool score_wins(const Fixer *fixer, const Instr *copy)
{
    const Score *score = fixer_peek(fixer, copy)->score;
    return score && !score->loses;
}

/* Words. */

static Label counted(unsigned count, const char *one, const char *many)
{
    return label_printf("%u %s", count, count == 1 ? one : many);
}

Label score_sentence(const Fixer *fixer, const Instr *copy)
{
    const Score *score = fixer_peek(fixer, copy)->score;
    Label forfeit = {""};
    if (score->forfeited)
        forfeit = label_printf(" (%u more left with siblings)", score->forfeited);
    return label_printf(
        "The copy of %s to %s scores %s%d, and needs %d to stay scalar: %s%s, less %s, %s and %s.",
        operand_label(fixer->fn, &score->source).text, reg_label(fixer->fn, score->result.reg).text,
        score->is_hurried ? "an estimated " : "", points(score), SCORE_TO_STAY_SCALAR,
        counted(score->chain->len, "scalar instruction", "scalar instructions").text, forfeit.text,
        counted(score->readfirstlanes, "readfirstlane", "readfirstlanes").text,
        counted(score->copies_back, "copy back to a VGPR", "copies back to VGPRs").text,
        counted(score->siblings, "sibling", "siblings").text);
}

const Instr *score_winner_feeding(const Fixer *fixer, const Instr *mi)
{
    const GPtrArray *feeders = feeders_of(fixer, mi);
    for (unsigned i = 0; feeders && i < feeders->len; i++) {
        const Score *score = feeders->pdata[i];
        if (!score->loses)
            return score->copy;
    }
    return NULL;
}
