/* Finding the operands that a move's value reaches: directly, or through REG_SEQUENCE. */
#include "pass/fold/fold.h"

/* How many sequences and copies a value is followed through. */
enum { DEEPEST_ROUTE = 8, MOST_INPUTS = 64 };

typedef struct Planner {
    Fold *fold;
    const Instr *only;
} Planner;

bool offer_is_sequence(const Instr *mi)
{
    if (!mi || mi->opcode != OP_REG_SEQUENCE || mi->count < 3 || mi->count % 2 == 0 ||
        mi->count > 2 * MOST_INPUTS + 1 || !operand_is_def(mi->operands) ||
        !operand_is_virtual(mi->operands))
        return false;
    PartMask filled = 0;
    for (const Operand *op = mi->operands + 1; op < mi->operands + mi->count; op += 2) {
        if (!operand_is_virtual(op) || operand_is_def(op) || op[1].kind != OPERAND_SUBREG_INDEX ||
            !(subreg_mask(op[1].subreg) & ~filled))
            return false;
        filled |= subreg_mask(op[1].subreg);
    }
    return true;
}

/* Splats. */

/* The constant in each dword of a sequence's result, if all its inputs are constants of one bank.
 * It returns how many dwords there are, or 0. */
static unsigned constant_dwords(const Fold *fold, const Instr *sequence, int64_t *dwords)
{
    const Operand *first = &sequence->operands[1];
    unsigned parts = subreg_parts(first[1].subreg), count = 0;
    if (parts != 2 && parts != 4)
        return 0;
    for (const Operand *op = first; op < sequence->operands + sequence->count; op += 2) {
        const Operand *origin = fold_origin(fold, op);
        if (!operand_is_imm(origin) || subreg_parts(op[1].subreg) != parts ||
            !(reg_banks(fold->fn, op->reg) & reg_banks(fold->fn, first->reg)))
            return 0;
        unsigned at = subreg_first(op[1].subreg) / 2;
        dwords[at] = parts == 2 ? origin->imm : (int32_t)origin->imm;
        if (parts == 4)
            dwords[at + 1] = origin->imm >> 32;
        count += parts / 2;
    }
    return count == reg_parts(fold->fn, sequence->operands[0].reg) / 2 ? count : 0;
}

static bool repeats(const int64_t *dwords, unsigned count, unsigned period)
{
    for (unsigned i = period; i < count; i++)
        if (dwords[i] != dwords[i - period])
            return false;
    return count % period == 0;
}

static bool find_splat(const Fold *fold, const Instr *sequence, Offer *splat)
{
    int64_t dwords[MOST_INPUTS] = {0};
    unsigned count = constant_dwords(fold, sequence, dwords);
    if (!count)
        return false;
    *splat = (Offer){.sequence = sequence,
                     .splat_banks = reg_banks(fold->fn, sequence->operands[1].reg)};
    if (subreg_parts(sequence->operands[2].subreg) == 2 && repeats(dwords, count, 1)) {
        splat->splat_bits = 32;
        splat->value = operand_imm(dwords[0]);
    } else if (count > 2 && repeats(dwords, count, 2)) {
        splat->splat_bits = 64;
        splat->value = operand_imm((int64_t)((uint64_t)dwords[1] << 32 | (uint32_t)dwords[0]));
    }
    return splat->splat_bits;
}

static bool takes_splat(const FoldSite *site)
{
    const OperandInfo *info = opcode_operand(site->user->opcode, site->index);
    if (info->takes != TAKES_LITERAL && info->takes != TAKES_INLINE)
        return site_refuse(site, "it takes no constant");
    if (site->value.imm == 0 || site->value.imm == -1)
        return true;
    unsigned bits = info->type == TYPE_I32 || info->type == TYPE_F32   ? 32
                    : info->type == TYPE_I64 || info->type == TYPE_F64 ? 64
                                                                       : 0;
    RegClass wanted = opcode_operand_class(site->user->opcode, site->index, site->fold->gpu);
    if (info->takes == TAKES_INLINE && bits == site->offer->splat_bits &&
        class_bits(wanted) > bits && class_banks(wanted) & site->offer->splat_banks &&
        subreg_first(site->user->operands[site->index].subreg) % (bits / 16) == 0)
        return true;
    return site_refuse(site,
                       "it is a REG_SEQUENCE of %u-bit constants, each %s; unless they are 0 "
                       "or -1, only an operand that repeats an inline constant of that size "
                       "takes them whole",
                       site->offer->splat_bits, fold_label(site->fold, &site->value).text);
}

/* Planning. */

static bool is_wanted(const Planner *planner, const RegOperand *use)
{
    return !planner->only || planner->only == use->instr;
}

static void add_offer(const Planner *planner, const RegOperand *use, Offer offer)
{
    if (!is_wanted(planner, use))
        return;
    offer.user = use->instr;
    offer.reg = reg_operand_of(use)->reg;
    if (use->index < opcode_operand_count(offer.user->opcode)) {
        g_array_append_val(planner->fold->offers, offer);
        return;
    }
    FoldSite site = {.fold = planner->fold, .user = use->instr, .index = use->index};
    if (reg_operand_of(use)->flags & REG_IMPLICIT)
        site_refuse(&site, "an implicit operand is never replaced");
    else if (opcode_is_known(offer.user->opcode))
        site_refuse(&site, "the operands of %s are never replaced",
                    opcode_name(offer.user->opcode));
    else
        site_refuse(&site, "the table lacks the opcode %s", opcode_name(offer.user->opcode));
}

static void plan_splat(const Planner *planner, Reg reg, const Offer *splat, int depth)
{
    FOR_USES (use, planner->fold->fn, reg) {
        const Instr *user = use->instr;
        if (instr_is_debug(user) || user->opcode == OP_REG_SEQUENCE)
            continue;
        if (user->opcode != OP_COPY)
            add_offer(planner, use, *splat);
        else if (use->index == 1 && move_source(user) && operand_is_virtual(user->operands) &&
                 depth < DEEPEST_ROUTE &&
                 subreg_first(reg_operand_of(use)->subreg) % (splat->splat_bits / 16) == 0)
            plan_splat(planner, user->operands[0].reg, splat, depth + 1);
    }
}

static void plan_use(const Planner *planner, const RegOperand *use, Offer offer, int depth);

static void plan_sequence(const Planner *planner, const RegOperand *input, Offer offer, int depth)
{
    const Instr *sequence = input->instr;
    Reg result = sequence->operands[0].reg;
    Offer splat;
    bool is_splat = find_splat(planner->fold, sequence, &splat);
    if (is_splat)
        plan_splat(planner, result, &splat, depth);

    FoldSite site = {.fold = planner->fold, .user = input->instr, .index = input->index};
    if (is_wanted(planner, input))
        site_refuse(&site, operand_is_reg(&offer.value)
                               ? "the inputs of a REG_SEQUENCE are never replaced"
                               : "a REG_SEQUENCE takes only registers, so the constant is offered "
                                 "to those that read its part of the result");
    SubReg taken = offer.sequence ? 0 : reg_operand_of(input)->subreg;
    if (operand_is_reg(&offer.value) ||
        (taken && !(operand_is_imm(&offer.value) && move_constant_part(&offer.value.imm, taken))))
        return;
    offer.sequence = sequence;
    offer.part = sequence->operands[input->index + 1].subreg;
    FOR_USES (use, planner->fold->fn, result) {
        site = (FoldSite){.fold = planner->fold, .user = use->instr, .index = use->index};
        if (reg_operand_of(use)->subreg == offer.part) {
            if (!is_splat || use->instr->opcode != OP_COPY)
                plan_use(planner, use, offer, depth + 1);
            else if (is_wanted(planner, use))
                site_refuse(&site, "it is part of a splat, which is offered to the copy's users");
        } else if (planner->only == use->instr && !is_splat) {
            site_refuse(&site, "only its part %s is the constant %s", subreg_label(offer.part).text,
                        fold_label(planner->fold, &offer.value).text);
        }
    }
}

static void plan_use(const Planner *planner, const RegOperand *use, Offer offer, int depth)
{
    if (instr_is_debug(use->instr))
        return;
    if (!offer_is_sequence(use->instr))
        add_offer(planner, use, offer);
    else if (depth < DEEPEST_ROUTE)
        plan_sequence(planner, use, offer, depth);
}

static bool is_offerable(Fold *fold, const Instr *move)
{
    const Operand *source = move_source(move), *result = move->operands;
    PassRun *run = fold->run;
    if (!operand_is_virtual(result))
        return pass_refuse(run, "%s is a physical register, so its readers may see another write",
                           fold_label(fold, result).text);
    if (instr_is_bundled(move))
        return pass_refuse(run, "the move to %s is in a bundle", fold_label(fold, result).text);
    if (!class_is_known(reg_class(fold->fn, result->reg)))
        return pass_refuse(run, "%s has no register class that the table knows",
                           fold_label(fold, result).text);
    if (operand_is_virtual(source))
        return source->reg != result->reg &&
               (class_is_known(reg_class(fold->fn, source->reg)) ||
                pass_refuse(run, "%s has no register class that the table knows",
                            fold_label(fold, source).text));
    if (!operand_is_reg(source))
        return operand_is_imm(source) || source->kind == OPERAND_FRAME ||
               (source->kind == OPERAND_SYMBOL && strchr(source->symbol->text, '@')) ||
               pass_refuse(run, "%s is no immediate, frame index, global or register",
                           fold_label(fold, source).text);
    if (!source->reg || !phys_is_constant(source->reg))
        return pass_refuse(run, "%s copies %s, a physical register that may change before its use",
                           fold_label(fold, result).text, fold_label(fold, source).text);
    return run->switches->fold_constant_physregs ||
           pass_refuse(run, "%s copies %s, which is constant, but fold.constant-physregs is off",
                       fold_label(fold, result).text, fold_label(fold, source).text);
}

static bool is_own(const Offer *offer)
{
    return !offer->splat_bits;
}

/* A user is offered a splat before the part of it that the move gave. */
static int compare_offers(const void *first, const void *second)
{
    const Offer *a = first, *b = second;
    if (a->user != b->user)
        return a->user->id < b->user->id ? -1 : 1;
    if (is_own(a) != is_own(b))
        return is_own(a) - is_own(b);
    return a->reg != b->reg ? (a->reg < b->reg ? -1 : 1) : a->part - b->part;
}

static void sort_and_merge(GArray *offers)
{
    Offer *all = &g_array_index(offers, Offer, 0);
    g_array_sort(offers, compare_offers);
    unsigned kept = 1;
    for (unsigned i = 1; i < offers->len; i++)
        if (compare_offers(&all[kept - 1], &all[i]))
            all[kept++] = all[i];
    g_array_set_size(offers, kept);
}

bool offer_plan(Fold *fold, Instr *move, const Instr *only)
{
    g_array_set_size(fold->offers, 0);
    if (!move->block || !move_source(move) || !is_offerable(fold, move))
        return false;
    Planner planner = {fold, only};
    Offer offer = {.value = *move_source(move)};
    offer.value.flags &= REG_UNDEF;
    FOR_USES (use, fold->fn, move->operands[0].reg)
        plan_use(&planner, use, offer, 0);
    if (fold->offers->len > 1)
        sort_and_merge(fold->offers);
    return true;
}

static void find_moves(const Fold *fold, const Operand *op, GPtrArray *moves, GHashTable *seen,
                       int depth)
{
    Instr *def = fold_def(fold, op);
    bool takes_one_input = op->subreg && offer_is_sequence(def);
    if (!def || depth > DEEPEST_ROUTE || (!takes_one_input && !g_hash_table_add(seen, def)))
        return;
    const Operand *source = move_source(def);
    if (source && (!depth || !operand_is_reg(fold_origin(fold, source))))
        g_ptr_array_add(moves, def);
    if (source && offer_is_sequence(fold_def(fold, source)))
        find_moves(fold, source, moves, seen, depth + 1);
    for (int i = 1; offer_is_sequence(def) && i < def->count; i += 2)
        if (subreg_mask(def->operands[i + 1].subreg) & subreg_mask(op->subreg))
            find_moves(fold, &def->operands[i], moves, seen, depth + 1);
}

GPtrArray *offer_find_moves(const Fold *fold, const Instr *user)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GPtrArray *moves = g_ptr_array_new();
    FOR_OPERANDS (op, user)
        if (operand_is_use(op))
            find_moves(fold, op, moves, seen, 0);
    return moves;
}

/* Making an offer. */

static bool cut_to_part(FoldSite *site, SubReg part)
{
    if (!part)
        return true;
    if (operand_is_imm(&site->value) && move_constant_part(&site->value.imm, part))
        return true;
    if (operand_is_physical(&site->value))
        return site_refuse(site,
                           "it reads only part of %s, which is folded only whole, since the "
                           "high half of an aperture has no encoding",
                           phys_label(site->value.reg).text);
    /* A 16-bit operand names an SGPR whole, and reads its low half. */
    if (part == SUBREG_OF_PARTS(0, 1) && fold_is_in(site->fold, &site->value, BANK_SGPR) &&
        site->user->opcode != OP_COPY &&
        operand_parts(site->fold->fn, &site->value) >> subreg_first(site->value.subreg) <= 3)
        return true;
    return site_refuse(site, "it reads only part of the register, and only an immediate is folded "
                             "into such a use");
}

static bool fold_site(FoldSite *site)
{
    const Instr *user = site->user;
    if (!instr_is_understood(user))
        return site_refuse(site, "%s does not have the operands that the table lists",
                           opcode_name(user->opcode));
    if (instr_is_bundled(user))
        return site_refuse(site, "that instruction is in a bundle");
    if (instr_is(user, IS_SDWA))
        return site_refuse(site, "nothing is folded into an SDWA instruction");
    if (site->offer->splat_bits)
        return takes_splat(site) && fold_into_operand(site);
    if (!site->offer->sequence && !cut_to_part(site, user->operands[site->index].subreg))
        return false;
    if (!fold_keeps_aperture_whole(site))
        return false;
    if (user->opcode == OP_COPY)
        return fold_into_copy(site);
    if (fold_reads_one_lane(site))
        return fold_into_lane_read(site);
    if (fold_takes_frame_index(site))
        return fold_into_frame_user(site);
    return fold_into_operand(site);
}

bool offer_make(Fold *fold, Instr *move, const Offer *offer)
{
    Instr *user = offer->user;
    int end = MIN(user->count, opcode_operand_count(user->opcode));
    for (int index = 0; index < end; index++) {
        const Operand *op = &user->operands[index];
        if (!operand_is_use(op) || op->reg != offer->reg ||
            (offer->part && op->subreg != offer->part))
            continue;
        FoldSite site = {fold, offer, move, user, index, offer->value};
        if (fold_site(&site))
            return true;
    }
    return false;
}
