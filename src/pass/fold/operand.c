/* Putting a value in an operand, and the changes to the user that make room for it. */
#include "pass/commute.h"
#include "pass/fold/fold.h"

static RegClass changed_class(const void *data, Reg reg)
{
    const Reclassing *change = data;
    return reg == change->reg ? change->rc : reg_class(change->fn, reg);
}

Candidate fold_candidate(const Reclassing *change, const Instr *mi)
{
    return (Candidate){&change->fn->gpu, mi->opcode, mi->operands,
                       mi->count,        change,     changed_class};
}

static Reclassing narrow_for(const FoldSite *site, Opcode opcode, int index)
{
    Reclassing narrowing = {.fn = site->fold->fn};
    if (!operand_is_virtual(&site->value))
        return narrowing;
    RegClass rc = reg_class(narrowing.fn, site->value.reg);
    RegClass narrow =
        class_narrow(rc, site->value.subreg, opcode_operand_class(opcode, index, site->fold->gpu));
    if (narrow != rc && class_is_allocatable(narrow)) {
        narrowing.reg = site->value.reg;
        narrowing.rc = narrow;
    }
    return narrowing;
}

static bool is_division_scale(Opcode opcode)
{
    return opcode == OP_V_DIV_SCALE_F32_e64 || opcode == OP_V_DIV_SCALE_F64_e64;
}

/* V_DIV_SCALE needs src0 to be one of its other sources, so they change together. */
static bool replace_twins(const FoldSite *site, Draft *draft, const Operand *former,
                          const Candidate *candidate, Label *why)
{
    for (int i = 0; i < draft->instr.count; i++)
        if (operand_is_use(&draft->operands[i]) && operand_same(&draft->operands[i], former))
            draft->operands[i] = site->value;
    return legal_encoding(candidate, NULL, why);
}

bool site_place(FoldSite *site, Draft *draft, int index, Label *why)
{
    Fold *fold = site->fold;
    Opcode opcode = draft->instr.opcode;
    bool is_tied = instr_tied_def(&draft->instr, index) >= 0;
    Operand former = draft->operands[index];
    draft->operands[index] = site->value;
    draft->operands[index].tied = former.tied;
    Reclassing narrowing = narrow_for(site, opcode, index);
    Candidate candidate = fold_candidate(&narrowing, &draft->instr);
    if (!legal_operand(&candidate, index, why) ||
        (is_division_scale(opcode) && !replace_twins(site, draft, &former, &candidate, why)))
        return false;
    if (is_tied && !operand_is_virtual(&site->value)) {
        if (why)
            *why = label_printf("it is tied to the result");
        return false;
    }
    if (narrowing.reg)
        edit_set_class(fold->fn, narrowing.reg, narrowing.rc);
    edit_replace(fold->fn, site->user, draft);
    fold_clear_kills(fold, &site->value);
    return true;
}

static const char *why_it_fits(const FoldSite *site, int index)
{
    Candidate candidate = instr_candidate(site->fold->fn, site->user);
    bool is_vector = instr_is(site->user, IS_VALU);
    if (legal_is_literal(&candidate, index))
        return is_vector ? "it takes the one literal, and a constant bus slot"
                         : "it takes the one literal";
    if (site->offer->splat_bits)
        return "every element holds that inline constant";
    if (!operand_is_reg(&site->value))
        return is_vector ? "it is an inline constant, so it takes no constant bus slot"
                         : "it is an inline constant";
    if (operand_is_physical(&site->value))
        return "that register always reads the same";
    if (is_vector && fold_is_in(site->fold, &site->value, BANK_SGPR))
        return "the constant bus has a slot for it";
    return "the operand takes its class";
}

static bool placed(FoldSite *site, int index, const char *how)
{
    const Offer *offer = site->offer;
    site->index = index;
    return site_rewrote(site, "Folded %s%s into %s%s: %s.",
                        fold_label(site->fold, &site->value).text,
                        offer->sequence ? label_printf(", through the REG_SEQUENCE %s,",
                                                       fold_name(site->fold, offer->sequence).text)
                                              .text
                                        : "",
                        site_label(site).text, how, why_it_fits(site, index));
}

/* Another opcode. */

static Opcode untied_form(Opcode opcode)
{
    switch (opcode) {
    case OP_V_MAC_F16_e64: return OP_V_MAD_F16_e64;
    case OP_V_MAC_F32_e64: return OP_V_MAD_F32_e64;
    case OP_V_FMAC_F16_e64: return OP_V_FMA_F16_gfx9_e64;
    case OP_V_FMAC_F16_t16_e64: return OP_V_FMA_F16_gfx9_t16_e64;
    case OP_V_FMAC_F16_fake16_e64: return OP_V_FMA_F16_gfx9_fake16_e64;
    case OP_V_FMAC_F32_e64: return OP_V_FMA_F32_e64;
    case OP_V_FMAC_LEGACY_F32_e64: return OP_V_FMA_LEGACY_F32_e64;
    case OP_V_FMAC_F64_e64: return OP_V_FMA_F64_e64;
    default: return NO_OPCODE;
    }
}

static void change_opcode(Draft *draft, Opcode opcode)
{
    int count = opcode_operand_count(draft->instr.opcode);
    draft->instr.opcode = opcode;
    for (int i = 0; i < count; i++)
        draft->operands[i].tied = 0;
    if (opcode_operand(opcode, 0)->early_clobber)
        draft->operands[0].flags |= REG_EARLY_CLOBBER;
    for (; count < opcode_operand_count(opcode); count++) /* op_sel */
        draft_insert(draft, count, operand_imm(0));
}

bool fold_untie_accumulator(Draft *draft)
{
    Opcode untied = untied_form(draft->instr.opcode);
    if (!untied || !opcode_exists_on(untied, &draft->fn->gpu))
        return false;
    change_opcode(draft, untied);
    return true;
}

static Opcode immediate_form(Opcode opcode)
{
    switch (opcode) {
    case OP_S_SETREG_B32: return OP_S_SETREG_IMM32_B32;
    case OP_S_SETREG_B32_mode: return OP_S_SETREG_IMM32_B32_mode;
    default: return opcode_is(opcode, IS_MAI) ? opcode_form(opcode, FORM_UNTIED_MFMA) : NO_OPCODE;
    }
}

static bool place_in_new_opcode(FoldSite *site, Draft *draft, int index, Label *why)
{
    Opcode former = site->user->opcode;
    return site_place(site, draft, index, why) &&
           placed(site, index,
                  !site->fold->run->words_steps
                      ? ""
                      : label_printf(", which changes from %s to %s to take it",
                                     opcode_name(former), opcode_name(draft->instr.opcode))
                            .text);
}

static bool fold_by_opcode(FoldSite *site, Label *why)
{
    Opcode opcode = site->user->opcode;
    Opcode other = operand_is_imm(&site->value) ? immediate_form(opcode) : NO_OPCODE;
    if (!other && !untied_form(opcode))
        return false;
    Draft draft;
    draft_copy(&draft, site->fold->fn, site->user);
    if (other)
        change_opcode(&draft, other);
    return (other || fold_untie_accumulator(&draft)) &&
           place_in_new_opcode(site, &draft, site->index, why);
}

/* S_FMAC ties its addend, and the forms with a constant do not. */
static bool fold_into_scalar_fma(FoldSite *site)
{
    enum { FIRST_FACTOR = 1, SECOND_FACTOR = 2, ADDEND = 3 };
    const Operand *operands = site->user->operands;
    if (site->user->opcode != OP_S_FMAC_F32 || !operand_is_imm(&site->value) ||
        (site->index == FIRST_FACTOR &&
         operand_same(&operands[FIRST_FACTOR], &operands[SECOND_FACTOR])))
        return false;
    Draft draft;
    draft_copy(&draft, site->fold->fn, site->user);
    change_opcode(&draft, site->index == ADDEND ? OP_S_FMAAK_F32 : OP_S_FMAMK_F32);
    if (site->index == FIRST_FACTOR)
        draft.operands[FIRST_FACTOR] = operands[SECOND_FACTOR];
    return place_in_new_opcode(site, &draft, MAX(site->index, SECOND_FACTOR), NULL);
}

/* Another order. */

/* Where the operand goes if the user is commuted, or -1. */
static int commute_user(const FoldSite *site, Draft *draft)
{
    const Instr *user = site->user;
    int partner = commute_partner(site->fold->gpu, user, site->index);
    if (partner < 0 || !operand_is_reg(&user->operands[partner]) ||
        operand_same(&user->operands[partner], &user->operands[site->index]))
        return -1;
    draft_copy(draft, site->fold->fn, user);
    commute_draft(draft);
    Candidate candidate = instr_candidate(site->fold->fn, &draft->instr);
    return legal_operand(&candidate, site->index, NULL) ? partner : -1;
}

static bool fold_by_commuting(FoldSite *site)
{
    Draft draft;
    Opcode former = site->user->opcode;
    int partner = commute_user(site, &draft);
    return partner >= 0 && site_place(site, &draft, partner, NULL) &&
           placed(site, partner,
                  draft.instr.opcode == former
                      ? ", after swapping its sources"
                      : ", after swapping its sources and reversing its opcode");
}

/* A shorter encoding. */

static bool has_short_form_with_literal(const FoldSite *site)
{
    Opcode opcode = site->user->opcode;
    return (opcode == OP_V_ADD_CO_U32_e64 || opcode == OP_V_SUB_CO_U32_e64 ||
            opcode == OP_V_SUBREV_CO_U32_e64) &&
           !operand_is_reg(&site->value) && !gpu_has(site->fold->gpu, FEATURE_VOP3_LITERAL);
}

/* LLVM commutes such an instruction before it looks at the other source, and does not undo that. */
static bool leave_commuted(FoldSite *site)
{
    Fold *fold = site->fold;
    Draft draft;
    if (!fold->run->switches->fold_keeps_commute || fold->commuted == site->user ||
        !has_short_form_with_literal(site))
        return false;
    int partner = commute_user(site, &draft);
    if (partner < 0 || !fold_is_in(fold, &site->user->operands[partner], BANK_SGPR))
        return false;
    edit_replace(fold->fn, site->user, &draft);
    fold->commuted = site->user;
    return pass_rewrote(
        fold->run, site->user, label_printf("commute %s", fold_name(fold, site->user).text),
        "Swapped the sources of %s, though %s fits neither way: fold.failed-commute is keep.",
        fold_name(fold, site->user).text, fold_label(fold, &site->value).text);
}

static bool is_shrinkable(const FoldSite *site)
{
    const Instr *user = site->user;
    if (!has_short_form_with_literal(site))
        return false;
    int partner = commute_partner(site->fold->gpu, user, site->index);
    const Operand *carry = &user->operands[1];
    return partner >= 0 && !fold_field(user, OPND_CLAMP) &&
           operand_is_virtual(&user->operands[0]) &&
           (operand_is_virtual(carry) || carry->reg == gpu_vcc(site->fold->gpu)) &&
           fold_is_in(site->fold, &user->operands[partner], BANK_VGPR) &&
           !operand_same(&user->operands[partner], &user->operands[site->index]);
}

/* As in LLVM, the constant itself waits for the next run, and an IMPLICIT_DEF is left behind. */
static bool shrink(FoldSite *site)
{
    Function *fn = site->fold->fn;
    Instr *user = site->user;
    Operand sum = user->operands[0], carry = user->operands[1];
    Draft draft;
    DRAFT_BUILD(&draft, fn, opcode_form(user->opcode, FORM_E32), sum,
                *instr_operand(user, OPND_SRC0), *instr_operand(user, OPND_SRC1));
    if (!fold_is_in(site->fold, draft_operand(&draft, OPND_SRC1), BANK_VGPR))
        commute_draft(&draft);
    draft.instr.flags = user->flags;
    draft.instr.tail = user->tail;
    site->user = edit_insert(fn, point_before(user), &draft);
    if (operand_is_virtual(&carry) && vreg_is_used(fn, carry.reg)) {
        DRAFT_BUILD(&draft, fn, OP_COPY, operand_def(carry.reg),
                    operand_reg(gpu_vcc(site->fold->gpu), 0, REG_KILLED));
        draft.instr.tail = user->tail;
        edit_insert(fn, point_before(user), &draft);
    }
    sum.reg = edit_new_vreg(fn, reg_class(fn, sum.reg));
    DRAFT_BUILD(&draft, fn, OP_IMPLICIT_DEF, sum);
    draft.instr.flags = user->flags;
    draft.instr.tail = user->tail;
    edit_replace(fn, user, &draft);
    return pass_rewrote(site->fold->run, site->user,
                        label_printf("shrink %s", fold_name(site->fold, site->user).text),
                        "Shrank %s to %s, which has room for the literal %s, since $vcc is free to "
                        "take the carry. The next run of the pass can fold it.",
                        fold_name(site->fold, site->user).text, opcode_name(site->user->opcode),
                        fold_label(site->fold, &site->value).text);
}

/* A register must still hold, in the user's lanes, what the move took from it. */
static bool check_lanes(const FoldSite *site, Label *why)
{
    if (!operand_is_virtual(&site->value))
        return true;
    if (instr_reads(site->move, REG_EXEC))
        return divergence_same_exec(site->move, site->user, why);
    return fold_is_in(site->fold, site->move->operands, BANK_SGPR) ||
           divergence_keeps_scalar(site->fold->fn, &site->value, site->move, site->user, why);
}

bool fold_into_operand(FoldSite *site)
{
    Fold *fold = site->fold;
    Label *why = FOLD_WHY(fold);
    if (instr_is(site->user, IS_VARIADIC) ||
        !opcode_operand_class(site->user->opcode, site->index, fold->gpu))
        return site_refuse(site, "%s does not say which registers it takes there",
                           opcode_name(site->user->opcode));
    if (!check_lanes(site, why))
        return site_refuse(site, "%s", why->text);
    if (fold_into_packed(site))
        return true;
    Draft draft;
    draft_copy(&draft, fold->fn, site->user);
    if (site_place(site, &draft, site->index, why))
        return placed(site, site->index, "");
    if (fold_into_scalar_fma(site) || fold_by_opcode(site, why) || fold_by_commuting(site))
        return true;
    if (!is_shrinkable(site))
        return leave_commuted(site) || site_refuse(site, "%s", why->text);
    if (fold_vcc_is_dead(fold, site->user))
        return shrink(site);
    return site_refuse(site, "%s; its short form would overwrite $vcc, which may be live",
                       why->text);
}
