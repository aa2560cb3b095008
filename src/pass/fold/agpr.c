/* Keeping values that start or end in AGPRs out of VGPRs: sequences and loads. */
#include "pass/fold/fold.h"

/* How many copies a value is followed through. */
enum { MOST_COPIES = 64 };

static RegClass agpr_class(const Fold *fold, Reg reg)
{
    return class_for(fold->gpu, BANK_AGPR, class_bits(reg_class(fold->fn, reg)));
}

/* A copy of a REG_SEQUENCE to AGPRs. */

static const Operand *inline_origin(const Fold *fold, const Operand *input)
{
    const Operand *origin = fold_origin(fold, input);
    return operand_is_imm(origin) && subreg_parts(input[1].subreg) == 2 &&
                   legal_inline_constant(fold->gpu, TYPE_I32, origin->imm)
               ? origin
               : NULL;
}

static bool gains_from_rebuilding(const Fold *fold, const Instr *sequence, RegClass result)
{
    for (int i = 1; i < sequence->count; i += 2) {
        const Operand *input = &sequence->operands[i], *origin = fold_origin(fold, input);
        Reg reg = operand_is_reg(origin) ? origin->reg : input->reg;
        if (!input->subreg && (inline_origin(fold, input) ||
                               !class_narrow(result, input[1].subreg, reg_class(fold->fn, reg))))
            return true;
    }
    return false;
}

static bool can_rebuild(Fold *fold, const Instr *sequence, const Instr *copy)
{
    Label *why = FOLD_WHY(fold);
    RegClass whole = reg_class(fold->fn, sequence->operands[0].reg);
    for (int i = 1; i < sequence->count; i += 2) {
        if (!class_of_part(whole, sequence->operands[i + 1].subreg))
            return false;
        if (class_banks(whole) != BANK_SGPR &&
            !divergence_keeps_scalar(fold->fn, &sequence->operands[i], sequence, copy, why))
            return pass_refuse(fold->run, "the REG_SEQUENCE is not rebuilt in AGPRs: %s",
                               why->text);
    }
    return true;
}

/* An input that is not yet of the class of its part is copied to it, once however often it occurs.
 */
static Operand rebuilt_input(Fold *fold, Instr *copy, const Instr *sequence, const Draft *rebuilt)
{
    const Operand *input = &sequence->operands[rebuilt->instr.count];
    const Operand *constant = inline_origin(fold, input);
    if (constant)
        return operand_use(fold_insert_move(fold, point_before(copy), copy,
                                            OP_V_ACCVGPR_WRITE_B32_e64, CLASS_agpr_32, *constant));
    for (int i = 1; i < rebuilt->instr.count; i += 2)
        if (operand_same(&sequence->operands[i], input))
            return rebuilt->operands[i];
    RegClass part = class_of_part(reg_class(fold->fn, sequence->operands[0].reg), input[1].subreg);
    if (class_within(class_of_part(reg_class(fold->fn, input->reg), input->subreg), part))
        return operand_reg(input->reg, input->subreg, input->flags & REG_UNDEF);
    if (!class_is_allocatable(part))
        part = class_for(fold->gpu, class_banks(part), class_bits(part));
    return operand_use(fold_insert_move(fold, point_before(copy), copy, OP_COPY, part, *input));
}

bool fold_agpr_copy(Fold *fold, Instr *copy)
{
    if (copy->opcode != OP_COPY || !move_source(copy) ||
        !fold_is_in(fold, copy->operands, BANK_AGPR))
        return false;
    const Operand *source = move_source(copy);
    const Instr *def = fold_maker(fold, source);
    if (source->subreg || !offer_is_sequence(def) || instr_is_bundled(copy))
        return false;
    Instr sequence = *def; /* as it is before its kill flags go */
    if (!gains_from_rebuilding(fold, &sequence, reg_class(fold->fn, copy->operands[0].reg)))
        return pass_refuse(fold->run, "rebuilding the REG_SEQUENCE %s in AGPRs would save no copy",
                           fold_label(fold, source).text);
    if (!can_rebuild(fold, &sequence, copy))
        return false;
    Draft draft;
    draft_begin(&draft, fold->fn, OP_REG_SEQUENCE);
    draft.instr.tail = copy->tail;
    draft_add(&draft, copy->operands[0]);
    for (int i = 1; i < sequence.count; i += 2) {
        draft_add(&draft, rebuilt_input(fold, copy, &sequence, &draft));
        draft_add(&draft, sequence.operands[i + 1]);
        fold_clear_kills(fold, &sequence.operands[i]);
    }
    edit_replace(fold->fn, copy, &draft);
    return pass_rewrote(fold->run, copy,
                        label_printf("AGPR sequence %s", fold_name(fold, copy).text),
                        "%s is now built in AGPRs from the inputs of %s, with inline constants "
                        "written straight into them.",
                        fold_name(fold, copy).text, fold_label(fold, source).text);
}

/* A VGPR REG_SEQUENCE of values from AGPRs. */

/* The AGPR that an input comes from, or no register. */
static Operand agpr_origin(const Fold *fold, const Operand *input)
{
    const Operand *origin = fold_origin(fold, input);
    if (fold_is_in(fold, origin, BANK_AGPR))
        return operand_reg(origin->reg, origin->subreg, origin->flags & REG_UNDEF);
    const Operand *source = fold_copied_from(fold, origin);
    if (source && !source->subreg && fold_is_in(fold, source, BANK_AGPR))
        return operand_reg(source->reg, origin->subreg, 0);
    return operand_use(NO_REG);
}

/* The one use that a VGPR has, beyond any copies of the whole of it; or NULL. */
static const RegOperand *final_use(const Fold *fold, const Operand *result)
{
    for (int hops = 0; hops < MOST_COPIES && fold_is_in(fold, result, BANK_VGPR); hops++) {
        const RegOperand *use = vreg_sole_use(fold->fn, result->reg);
        if (!use || reg_operand_of(use)->subreg)
            return NULL;
        if (use->instr->opcode != OP_COPY)
            return use;
        result = use->instr->operands;
    }
    return NULL;
}

/* Whether the instruction would be legal if that operand's register were of another class. */
static bool would_take(Fold *fold, const Instr *mi, int index, RegClass rc, const char *subject)
{
    Label *why = FOLD_WHY(fold);
    Reclassing change = {fold->fn, mi->operands[index].reg, rc};
    Candidate candidate = fold_candidate(&change, mi);
    RegClass wanted = opcode_operand_class(mi->opcode, index, fold->gpu);
    if (!rc || !wanted || !instr_is_understood(mi) || instr_is_bundled(mi) ||
        instr_tied_def(mi, index) >= 0)
        return pass_refuse(fold->run, "%s stays in VGPRs: %s cannot be given an AGPR there",
                           subject, opcode_name(mi->opcode));
    return legal_operand(&candidate, index, why) ||
           pass_refuse(fold->run, "%s stays in VGPRs: %s", subject, why->text);
}

bool fold_agpr_sequence(Fold *fold, Instr *sequence)
{
    Function *fn = fold->fn;
    if (!gpu_has(fold->gpu, FEATURE_GFX90A_INSTS) || !offer_is_sequence(sequence) ||
        !fold_is_in(fold, sequence->operands, BANK_VGPR) || instr_is_bundled(sequence))
        return false;
    for (int i = 1; i < sequence->count; i += 2)
        if (!agpr_origin(fold, &sequence->operands[i]).reg)
            return false;
    Reg former = sequence->operands[0].reg;
    const RegOperand *use = final_use(fold, sequence->operands);
    if (!use)
        return pass_refuse(fold->run,
                           "the sequence stays in VGPRs: it is not used once, and whole");
    Instr *user = use->instr;
    int index = use->index;
    RegClass rc = agpr_class(fold, former);
    if (!would_take(fold, user, index, rc, "the sequence"))
        return false;

    Draft draft;
    draft_copy(&draft, fn, sequence);
    draft.operands[0] = operand_def(edit_new_vreg(fn, rc));
    for (int i = 1; i < sequence->count; i += 2)
        draft.operands[i] = agpr_origin(fold, &sequence->operands[i]);
    Instr *rebuilt = edit_insert(fn, point_before(sequence), &draft);
    for (int i = 1; i < draft.instr.count; i += 2)
        fold_clear_kills(fold, &draft.operands[i]);
    edit_set_operand(fn, user, index, operand_use(draft.operands[0].reg));
    if (!vreg_is_used(fn, former))
        edit_erase(fn, sequence);
    return pass_rewrote(fold->run, rebuilt, label_printf("AGPRs -> %s", fold_name(fold, user).text),
                        "%s reads AGPRs directly: every input of %s came from one.",
                        fold_name(fold, user).text, reg_label(fn, former).text);
}

/* A load that is only copied to AGPRs. */

static bool only_reaches_agprs(const Fold *fold, GArray *regs)
{
    for (unsigned i = 0; i < regs->len; i++) {
        FOR_USES (use, fold->fn, g_array_index(regs, Reg, i)) {
            const Instr *user = use->instr;
            if (instr_is_debug(user))
                continue;
            if (!offer_is_sequence(user) && !(user->opcode == OP_COPY && move_source(user)))
                return false;
            if (fold_is_in(fold, user->operands, BANK_AGPR))
                continue;
            if (!operand_is_virtual(user->operands) || regs->len == MOST_COPIES ||
                !agpr_class(fold, user->operands[0].reg))
                return false;
            g_array_append_val(regs, user->operands[0].reg);
        }
    }
    return true;
}

static bool has_tied_result(const Instr *mi)
{
    for (int i = 1; i < mi->count; i++)
        if (instr_tied_def(mi, i) == 0)
            return true;
    return false;
}

bool fold_agpr_load(Fold *fold, Instr *load)
{
    if (!gpu_has(fold->gpu, FEATURE_GFX90A_INSTS) || opcode_def_count(load->opcode) != 1 ||
        !instr_is_understood(load) || !fold_is_in(fold, load->operands, BANK_VGPR) ||
        !vreg_is_used(fold->fn, load->operands[0].reg))
        return false;
    g_autoptr(GArray) regs = g_array_new(false, false, sizeof(Reg));
    g_array_append_val(regs, load->operands[0].reg);
    if (!only_reaches_agprs(fold, regs) || has_tied_result(load) ||
        !would_take(fold, load, 0, agpr_class(fold, load->operands[0].reg), "the load"))
        return false;
    for (unsigned i = 0; i < regs->len; i++) {
        Reg reg = g_array_index(regs, Reg, i);
        edit_set_class(fold->fn, reg, agpr_class(fold, reg));
    }
    return pass_rewrote(fold->run, load, label_printf("AGPR load %s", fold_name(fold, load).text),
                        "%s is loaded straight into AGPRs: it is only copied on to them.",
                        fold_name(fold, load).text);
}
