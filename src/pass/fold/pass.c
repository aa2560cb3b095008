/* The order in which fold-copies visits instructions, and how it answers `why`. */
#include "analysis/cfg/cfg.h"
#include "pass/fold/fold.h"

/* `why` speaks of no more users of a move than this, nor steps at one, which rules may never end.
 */
enum { MOST_USERS_EXPLAINED = 24, MOST_STEPS_EXPLAINED = 16 };

static bool begin(PassRun *run)
{
    if (!cfg_is_ssa(run->fn))
        return pass_refuse(run, "the function is not in SSA form, so a move may not be the only "
                                "def that its users see");
    Fold *fold = run->state = g_new(Fold, 1);
    *fold = (Fold){
        .run = run,
        .fn = run->fn,
        .gpu = &run->fn->gpu,
        .offers = g_array_new(false, false, sizeof(Offer)),
        .version = run->fn->version,
    };
    return true;
}

static void end(PassRun *run)
{
    Fold *fold = run->state;
    g_clear_pointer(&fold->blocks, g_ptr_array_unref);
    g_array_unref(fold->offers);
    g_free(fold);
}

static const Offer *offer_at(const Fold *fold, unsigned index)
{
    return index < fold->offers->len ? &g_array_index(fold->offers, Offer, index) : NULL;
}

/* Forgets what may no longer hold if the function has changed behind the pass's back. */
static void catch_up(Fold *fold)
{
    if (fold->version == fold->fn->version)
        return;
    fold->version = fold->fn->version;
    if (fold->stage != STAGE_USERS)
        return;
    offer_plan(fold, fold->subject, NULL);
    fold->first_offer = 0;
    while (offer_at(fold, fold->first_offer) &&
           offer_at(fold, fold->first_offer)->user->id < fold->user->id)
        fold->first_offer++;
}

/* The rewrites of each stage. */

static bool visit_self(Fold *fold, Instr *mi)
{
    if (move_source(mi))
        return !instr_is_bundled(mi) && (fold_repeated_m0(fold, mi) || fold_scalar_half(fold, mi) ||
                                         fold_agpr_copy(fold, mi));
    if (mi->opcode == OP_REG_SEQUENCE)
        return fold_agpr_sequence(fold, mi);
    if (mi->opcode == OP_PHI)
        return fold_agpr_phi(fold, mi);
    if (instr_is(mi, IS_LOADS))
        return fold_agpr_load(fold, mi);
    return fold_select(fold, mi) || fold_high_bits(fold, mi) || fold_output_modifier(fold, mi);
}

static bool rewrite_user(Fold *fold, Instr *user)
{
    const Operand *source = move_source(fold->subject);
    if (!source)
        return false;
    if (operand_is_imm(source) && fold_evaluate(fold, user))
        return true;
    for (unsigned i = fold->first_offer; offer_at(fold, i) && offer_at(fold, i)->user == user; i++)
        if (offer_make(fold, fold->subject, offer_at(fold, i)))
            return true;
    return user->opcode == OP_COPY && user->count > 1 && operand_same(&user->operands[1], source) &&
           fold_agpr_copy(fold, user);
}

static bool visit_user(Fold *fold, Instr *user)
{
    if (!rewrite_user(fold, user))
        return false;
    fold->has_folded = true;
    if (!fold->offers->len || offer_at(fold, fold->offers->len - 1)->user == user)
        fold_sweep(fold, fold->subject);
    return true;
}

static bool visit_leftover(Fold *fold, Instr *move)
{
    return move_source(move) &&
           (fold_unused_move(fold, move) || (!fold->has_folded && fold_frame_sum(fold, move)));
}

/* Rules go first, so that they see a user before a move has been folded into it. */
static bool visit_rules(Fold *fold, Instr *mi)
{
    const Pass *rules = fold->run->set->rules;
    return rules && fold->stage <= STAGE_USERS && rules->visit(fold->run, mi);
}

static bool visit_stage(Fold *fold, Instr *mi)
{
    switch (fold->stage) {
    case STAGE_SELF: return visit_self(fold, mi);
    case STAGE_USERS: return visit_user(fold, mi);
    case STAGE_LEFTOVER: return visit_leftover(fold, mi);
    case STAGE_PHIS: return fold_shared_phi_input(fold, mi);
    }
    return false;
}

static bool visit(PassRun *run, Instr *mi)
{
    Fold *fold = run->state;
    catch_up(fold);
    run->subject = fold->subject;
    bool rewrote = visit_rules(fold, mi) || (!run->error && visit_stage(fold, mi));
    fold->version = fold->fn->version;
    return rewrote;
}

/* The walk. */

static Instr *enter(Fold *fold, FoldStage stage, Instr *mi)
{
    fold->stage = stage;
    fold->subject = mi;
    fold->upcoming = mi->next;
    return mi;
}

static Instr *take_upcoming(Fold *fold)
{
    while (fold->upcoming && !fold->upcoming->block)
        fold->upcoming = fold->upcoming->next;
    return fold->upcoming;
}

static Instr *next_block(Fold *fold)
{
    if (!fold->blocks) {
        BlockList order = cfg_preorder(fold->fn);
        fold->blocks = g_ptr_array_sized_new(order.count);
        for (unsigned i = 0; i < order.count; i++)
            g_ptr_array_add(fold->blocks, order.blocks[i]);
    }
    fold->m0_writer = NULL;
    while (fold->next_block < fold->blocks->len) {
        fold->block = fold->blocks->pdata[fold->next_block++];
        if (fold->block->first)
            return enter(fold, STAGE_SELF, fold->block->first);
    }
    return NULL;
}

static Instr *next_phi(Fold *fold)
{
    Instr *phi = take_upcoming(fold);
    return phi && instr_is_phi(phi) ? enter(fold, STAGE_PHIS, phi) : next_block(fold);
}

static Instr *next_subject(Fold *fold)
{
    if (fold->subject->block)
        fold_track_m0(fold, fold->subject);
    if (take_upcoming(fold))
        return enter(fold, STAGE_SELF, fold->upcoming);
    if (gpu_has(fold->gpu, FEATURE_MAI_INSTS) && !gpu_has(fold->gpu, FEATURE_GFX90A_INSTS))
        fold->upcoming = fold->block->first;
    return next_phi(fold);
}

/* Each user in turn, and then the move again. */
static Instr *next_user(Fold *fold)
{
    const Offer *offer;
    while ((offer = offer_at(fold, fold->first_offer)) && offer->user == fold->user)
        fold->first_offer++;
    fold->stage = offer ? STAGE_USERS : STAGE_LEFTOVER;
    fold->user = offer ? offer->user : NULL;
    return offer ? offer->user : fold->subject;
}

static bool start_users(Fold *fold, Instr *move, const Instr *only)
{
    fold->subject = move;
    fold->first_offer = 0;
    fold->user = NULL;
    fold->has_folded = false;
    fold->commuted = NULL;
    return offer_plan(fold, move, only);
}

static Instr *next(PassRun *run)
{
    Fold *fold = run->state;
    catch_up(fold);
    if (!fold->subject)
        return next_block(fold);
    switch (fold->stage) {
    case STAGE_SELF:
        return start_users(fold, fold->subject, NULL) ? next_user(fold) : next_subject(fold);
    case STAGE_USERS: return next_user(fold);
    case STAGE_LEFTOVER: return next_subject(fold);
    case STAGE_PHIS: break;
    }
    return next_phi(fold);
}

/* `why` makes every step that concerns the instruction, in the pass's order, and tells them all. */

static void explain_stage(Fold *fold, FoldStage stage, Instr *mi, GString *story)
{
    PassRun *run = fold->run;
    fold->stage = stage;
    for (int steps = 0; mi->block && steps < MOST_STEPS_EXPLAINED; steps++) {
        int refusals = (int)run->refusals->len;
        bool by_rule = visit_rules(fold, mi);
        g_ptr_array_set_size(run->refusals, refusals); /* rules answer for themselves */
        if (!by_rule && (run->error || !visit_stage(fold, mi)))
            return;
        g_ptr_array_set_size(run->refusals, refusals); /* the next visit repeats them */
        g_string_append_printf(story, "%s%s", story->len ? "\n" : "", run->reason->str);
    }
}

static bool explain_users(Fold *fold, Instr *move, const Instr *only, GString *story)
{
    if (!start_users(fold, move, only))
        return false;
    for (int count = 0; next_user(fold) && fold->stage == STAGE_USERS; count++) {
        if (count == MOST_USERS_EXPLAINED)
            return pass_refuse(fold->run, "%s has more users: ask about one of them",
                               fold_name(fold, move).text);
        explain_stage(fold, STAGE_USERS, fold->user, story);
    }
    return true;
}

static int compare_moves(const void *first, const void *second, void *fn)
{
    const Instr *a = *(Instr *const *)first, *b = *(Instr *const *)second;
    return cfg_instr_dominates(fn, b, a) - cfg_instr_dominates(fn, a, b);
}

static void explain_operands(Fold *fold, Instr *mi, GString *story)
{
    g_autoptr(GPtrArray) moves = offer_find_moves(fold, mi);
    g_ptr_array_sort_with_data(moves, compare_moves, fold->fn);
    for (unsigned i = 0; i < moves->len; i++)
        explain_users(fold, moves->pdata[i], mi, story);
}

static bool explain(PassRun *run, Instr *mi)
{
    Fold *fold = run->state;
    if (!cfg_is_reachable(fold->fn, mi->block))
        return pass_refuse(run, "no path reaches bb.%u", mi->block->head->number);
    g_autoptr(GString) story = g_string_new(NULL);
    explain_operands(fold, mi, story);
    if (mi->block && move_source(mi) && mi->operands[0].reg == REG_M0)
        for (Instr *earlier = mi->block->first; earlier != mi; earlier = earlier->next)
            fold_track_m0(fold, earlier);
    explain_stage(fold, STAGE_SELF, mi, story);
    if (explain_users(fold, mi, NULL, story))
        explain_stage(fold, STAGE_LEFTOVER, mi, story);
    explain_stage(fold, STAGE_PHIS, mi, story);
    if (story->len)
        return pass_rewrote(run, mi, label_printf("fold"), "%s", story->str);
    return !run->refusals->len && pass_understands(run, mi) &&
           pass_refuse(run, "it is no move, and no operand comes from one");
}

const Pass pass_fold_copies = {
    .name = "fold-copies",
    .help = "Fold copies and moves into their users where the operand is legal",
    .begin = begin,
    .next = next,
    .visit = visit,
    .explain = explain,
    .end = end,
};
