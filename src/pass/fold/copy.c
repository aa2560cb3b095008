/* Users that only pass the value on: COPY, and the reads of one lane. */
#include "pass/fold/fold.h"

static Opcode move_for(const Fold *fold, Reg result, RegClass rc)
{
    static const Opcode moves[] = {
        OP_S_MOV_B32,
        OP_V_MOV_B32_e32,
        OP_S_MOV_B64,
        OP_V_MOV_B64_PSEUDO,
        OP_V_MOV_B16_t16_e64,
        OP_V_ACCVGPR_WRITE_B32_e64,
        OP_AV_MOV_B32_IMM_PSEUDO,
        OP_AV_MOV_B64_IMM_PSEUDO,
    };
    /* LLVM does without the last on gfx908. */
    size_t count = G_N_ELEMENTS(moves) - gpu_has(fold->gpu, FEATURE_MFMA_INLINE_LITERAL_BUG);
    for (size_t i = 0; i < count; i++) {
        RegClass written = opcode_operand_class(moves[i], 0, fold->gpu);
        if (reg_is_virtual(result) ? class_within(rc, written) : class_contains(written, result))
            return moves[i];
    }
    return NO_OPCODE;
}

static bool allows_physical_result(const FoldSite *site)
{
    Reg result = site->user->operands[0].reg;
    RegClass source = reg_class(site->fold->fn, site->user->operands[1].reg);
    if (!site->fold->run->switches->fold_cross_class)
        return site_refuse(site, "a constant is not folded into a copy to a physical register, "
                                 "which the coalescer can remove (fold.physreg-dest is never)");
    return !class_contains(source, result) ||
           site_refuse(site, "its class %s contains %s, so the coalescer can remove the copy",
                       class_name(source), phys_label(result).text);
}

/* The copy becomes a move even if the constant then does not fit in it, as in LLVM. */
static bool copy_constant(FoldSite *site)
{
    Fold *fold = site->fold;
    Function *fn = fold->fn;
    Instr *copy = site->user;
    Operand result = copy->operands[0], source = copy->operands[1];
    if (!operand_is_virtual(&result) && !allows_physical_result(site))
        return false;
    if (fold_live_side_result(copy))
        return site_refuse(site, "the copy has an implicit result, which a move would lose");
    bool is_scalar_half =
        reg_is_virtual(result.reg) && reg_class(fn, result.reg) == CLASS_sgpr_lo16;
    RegClass result_class = is_scalar_half ? CLASS_sgpr_32 : reg_class(fn, result.reg);
    Opcode opcode = move_for(fold, result.reg, result_class);
    if (!opcode)
        return site_refuse(site, "no move writes a register of class %s", class_name(result_class));

    int index = opcode == OP_V_MOV_B16_t16_e64 ? 2 : 1;
    RegClass wanted = opcode_operand_class(opcode, index, fold->gpu);
    RegClass narrow = class_narrow(reg_class(fn, source.reg), source.subreg, wanted);
    if (!class_is_allocatable(narrow))
        return site_refuse(site, "%s cannot read a register of class %s", opcode_name(opcode),
                           class_name(reg_class(fn, source.reg)));

    if (subreg_parts(source.subreg) == 1 && class_banks(narrow) == BANK_SGPR)
        return site_refuse(site, "%s cannot read half of an SGPR", opcode_name(opcode));

    Draft draft;
    Label *why = FOLD_WHY(fold);
    fold_draft_move(fold, &draft, opcode, result, site->value);
    Reclassing change = {fn, source.reg, narrow};
    Candidate candidate = fold_candidate(&change, &draft.instr);
    bool fits = legal_operand(&candidate, index, why);
    if (!fits) {
        bool needs_constant =
            opcode == OP_AV_MOV_B32_IMM_PSEUDO || opcode == OP_AV_MOV_B64_IMM_PSEUDO;
        draft.operands[index] = source;
        if (needs_constant || !legal_operand(&candidate, index, NULL))
            return site_refuse(site, "%s", why->text);
        edit_set_class(fn, source.reg, narrow);
    }
    if (is_scalar_half)
        edit_set_class(fn, result.reg, result_class);
    fold_become(fold, copy, opcode, fits ? site->value : source);
    if (fits)
        return site_rewrote(site, "The copy to %s becomes %s of %s: it copied a constant.",
                            fold_name(fold, copy).text, opcode_name(opcode),
                            fold_label(fold, &site->value).text);
    return pass_rewrote(fold->run, copy, label_printf("move to %s", fold_name(fold, copy).text),
                        "The copy to %s becomes %s, since it copies a constant. %s does not fit in "
                        "that move, so it still reads %s.",
                        fold_name(fold, copy).text, opcode_name(opcode),
                        fold_label(fold, &site->value).text, fold_label(fold, &source).text);
}

bool fold_keeps_aperture_whole(const FoldSite *site)
{
    const Instr *user = site->user;
    if (!operand_is_reg(&site->value) || !phys_is_aperture(site->value.reg) ||
        (user->opcode != OP_COPY && user->opcode != OP_V_MOV_B64_PSEUDO) ||
        reg_banks(site->fold->fn, user->operands[0].reg) == BANK_SGPR)
        return true;
    return site_refuse(site,
                       "a copy to vector registers is made a dword at a time, and no operand "
                       "can name the high half of %s",
                       phys_label(site->value.reg).text);
}

/* A 16-bit VGPR is copied from the whole SGPR whose low half it takes. */
static bool widen_scalar_half(FoldSite *site)
{
    const Function *fn = site->fold->fn;
    Operand *value = &site->value;
    if (reg_parts(fn, site->offer->reg) != 1 || !fold_is_in(site->fold, value, BANK_SGPR) ||
        !fold_is_in(site->fold, site->user->operands, BANK_VGPR))
        return true;
    unsigned first = subreg_first(value->subreg);
    if (first % 2)
        return site_refuse(site, "a VGPR cannot be copied from the high half of an SGPR");
    value->subreg = reg_parts(fn, value->reg) <= 2 ? 0 : SUBREG_OF_PARTS(first, 2);
    return true;
}

static bool copy_register(FoldSite *site)
{
    Fold *fold = site->fold;
    Label *why = FOLD_WHY(fold);
    if (!operand_is_virtual(site->user->operands))
        return site_refuse(site, "a copy to a physical register keeps its source, which the "
                                 "coalescer can give that register");
    if (instr_explicit_count(site->move) < site->move->count)
        return site_refuse(site,
                           "the move at line %u has an implicit operand, which a copy of its "
                           "source would lose",
                           site->move->line);
    if (site->value.reg == site->user->operands[0].reg)
        return site_refuse(site, "the two copy each other");
    if (!fold_is_in(fold, site->move->operands, BANK_SGPR) &&
        !divergence_keeps_scalar(fold->fn, &site->value, site->move, site->user, why))
        return site_refuse(site, "%s", why->text);
    if (!widen_scalar_half(site))
        return false;
    edit_set_operand(fold->fn, site->user, 1, site->value);
    fold_clear_kills(fold, &site->value);
    return site_rewrote(site, "%s now copies %s, of which %s was only a copy.",
                        fold_name(fold, site->user).text, fold_label(fold, &site->value).text,
                        fold_name(fold, site->move).text);
}

bool fold_into_copy(FoldSite *site)
{
    return operand_is_reg(&site->value) ? copy_register(site) : copy_constant(site);
}

bool fold_reads_one_lane(const FoldSite *site)
{
    Opcode opcode = site->user->opcode;
    return (opcode == OP_V_READFIRSTLANE_B32 || opcode == OP_V_READLANE_B32) && site->index == 1 &&
           (!operand_is_reg(&site->value) ||
            reg_banks(site->fold->fn, site->value.reg) == BANK_SGPR);
}

bool fold_into_lane_read(FoldSite *site)
{
    Fold *fold = site->fold;
    Label *why = FOLD_WHY(fold);
    if (!divergence_same_exec(site->move, site->user, why))
        return site_refuse(site, "%s", why->text);
    Opcode former = site->user->opcode;
    Draft draft;
    fold_draft_move(fold, &draft, operand_is_reg(&site->value) ? OP_COPY : OP_S_MOV_B32,
                    site->user->operands[0], site->value);
    /* V_READLANE_B32 has no implicit operands of its own, so any that it has were put there. */
    for (int i = instr_explicit_count(site->user);
         former == OP_V_READLANE_B32 && i < site->user->count; i++)
        draft_add(&draft, site->user->operands[i]);
    draft.instr.flags = site->user->flags;
    draft.instr.tail = site->user->tail;
    edit_replace(fold->fn, site->user, &draft);
    fold_clear_kills(fold, &site->value);
    return site_rewrote(site, "Every active lane of %s holds %s, so %s needs no %s.",
                        reg_label(fold->fn, site->offer->reg).text,
                        fold_label(fold, &site->value).text, fold_name(fold, site->user).text,
                        opcode_name(former));
}
