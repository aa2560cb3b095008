#include "pass/saddr/join.h"

#include "pass/saddr/bridge.h"
#include "pass/saddr/crossing.h"
#include "pass/saddr/score.h"

bool join_is_mode_marker(const Instr *mi)
{
    return (mi->opcode == OP_WQM || mi->opcode == OP_SOFT_WQM || mi->opcode == OP_STRICT_WQM ||
            mi->opcode == OP_STRICT_WWM) &&
           fixer_may_edit(mi);
}

static bool has_paired_inputs(const Instr *mi)
{
    if (mi->count < 3 || mi->count % 2 == 0)
        return false;
    for (int index = 1; index < mi->count; index += 2) {
        const Operand *where = &mi->operands[index + 1];
        if (!operand_is_use(&mi->operands[index]) || operand_is_reg(where) ||
            (instr_is_phi(mi) && (where->kind != OPERAND_BLOCK || !where->block->placed)))
            return false;
    }
    return true;
}

bool join_is(const Fixer *fixer, const Instr *mi)
{
    bool is_paired = mi->opcode == OP_PHI || mi->opcode == OP_REG_SEQUENCE;
    if (!is_paired && mi->opcode != OP_INSERT_SUBREG && !join_is_mode_marker(mi))
        return false;
    return fixer_may_edit(mi) && mi->count > 1 && (!is_paired || has_paired_inputs(mi)) &&
           fixer_def(fixer, &mi->operands[0]) == mi && fixer_banks(fixer, &mi->operands[0]);
}

/* A PHI reads an input at the end of the block that it comes from. */
static EmitSite input_site(Fixer *fixer, Instr *mi, int index)
{
    EmitSite site = emit_before(fixer, mi);
    if (instr_is_phi(mi))
        site.point = point_before_terminators(mi->operands[index + 1].block);
    return site;
}

static Label result_label(const Fixer *fixer, const Instr *mi)
{
    return reg_label(fixer->fn, mi->operands[0].reg);
}

/* Scalar joins. */

/* Returns whether the input was a constant. */
static bool isolate(Fixer *fixer, Instr *mi, int index, Operand *op, RegClass rc)
{
    EmitSite site = input_site(fixer, mi, index);
    Operand input = emit_whole(fixer, op);
    op->reg = edit_new_vreg(fixer->fn, rc);
    if (crossing_remake_constant(&site, operand_def(op->reg), &input))
        return true;
    score_add(fixer, EMIT_INSTR(&site, OP_COPY, operand_def(op->reg), input));
    return false;
}

static RegClass class_to_isolate(const Fixer *fixer, const Operand *op)
{
    bool is_input = operand_is_virtual(op) && operand_is_use(op) && !(op->flags & REG_IMPLICIT);
    return is_input && fixer_is_vector(fixer, op)
               ? fixer_class(fixer, BANK_SGPR, fixer_whole_bits(fixer, op))
               : NO_CLASS;
}

bool join_isolate_inputs(Fixer *fixer, Instr *mi)
{
    if (!join_is(fixer, mi) || !fixer_is_scalar(fixer, &mi->operands[0]))
        return false;
    const Operand *before = mi->operands;
    Draft draft;
    draft_copy(&draft, fixer->fn, mi);
    unsigned inputs = 0, constants = 0;
    for (int index = 1; index < mi->count; index++) {
        RegClass rc = class_to_isolate(fixer, &before[index]);
        inputs += rc != NO_CLASS;
        constants += rc && isolate(fixer, mi, index, &draft.operands[index], rc);
    }
    if (!inputs)
        return false;
    edit_replace(fixer->fn, mi, &draft);
    for (int index = 1; index < mi->count; index++)
        if (class_to_isolate(fixer, &before[index]) && fixer_constant(fixer, &before[index]))
            fixer_erase_if_unused(fixer, fixer_def(fixer, &before[index]));
    return pass_rewrote(
        fixer->run, mi, label_printf("inputs of %s", result_label(fixer, mi).text),
        "The scalar %s %s had inputs in vector registers. Constants made again by a "
        "scalar move: %u. Inputs given a copy to an SGPR, to be scored: %u.",
        opcode_name(mi->opcode), result_label(fixer, mi).text, constants, inputs - constants);
}

/* Vector joins. */

/* A PHI's inputs may differ in size where 16-bit values and lane masks are concerned. The last
 * vector input then sets the size for all. */
static unsigned phi_input_bits(const Fixer *fixer, const Instr *phi)
{
    unsigned vector_bits = 0, scalar_bits = 0;
    for (int index = 1; index < phi->count; index += 2) {
        const Operand *op = &phi->operands[index];
        if (operand_is_virtual(op))
            *(fixer_is_scalar(fixer, op) ? &scalar_bits : &vector_bits) = fixer_bits(fixer, op);
    }
    if (vector_bits)
        return vector_bits;
    return fixer_whole_bits(fixer, &phi->operands[0]) == 1 ? 1 : scalar_bits;
}

/* Makes the draft's inputs suit its vector result, and returns how many did not. */
static unsigned convert_inputs(Fixer *fixer, Instr *mi, Draft *draft)
{
    const Operand *result = &mi->operands[0];
    Bank bank = fixer_banks(fixer, result) == BANK_AGPR ? BANK_AGPR : BANK_VGPR;
    if (mi->opcode == OP_INSERT_SUBREG) {
        EmitSite site = emit_before(fixer, mi);
        return emit_convert(&site, &draft->operands[1], reg_class(fixer->fn, result->reg));
    }
    if (!instr_is_phi(mi) && (mi->opcode != OP_REG_SEQUENCE || bank == BANK_AGPR))
        return 0;
    unsigned common_bits = instr_is_phi(mi) ? phi_input_bits(fixer, &draft->instr) : 0, count = 0;
    for (int index = 1; index < mi->count; index += 2) {
        Operand *op = &draft->operands[index];
        unsigned bits = common_bits && !op->subreg ? common_bits : fixer_whole_bits(fixer, op);
        EmitSite site = input_site(fixer, mi, index);
        count += emit_convert(&site, op, fixer_class(fixer, bank, bits));
    }
    return count;
}

bool join_move(Fixer *fixer, Instr *mi)
{
    Reg result = mi->operands[0].reg;
    RegClass scalar_class = reg_class(fixer->fn, result);
    Draft draft;
    draft_copy(&draft, fixer->fn, mi);
    for (int index = 1; index < mi->count; index++)
        draft.operands[index] = bridge_bypass(fixer, draft.operands[index]);
    bool is_agpr = fixer_banks(fixer, &draft.operands[1]) == BANK_AGPR && !join_is_mode_marker(mi);
    RegClass rc = fixer_class(fixer, is_agpr ? BANK_AGPR : BANK_VGPR, class_bits(scalar_class));
    if (!rc)
        return pass_refuse(fixer->run, "no VGPR class has the size of %s",
                           class_name(scalar_class));
    edit_set_class(fixer->fn, result, rc);
    unsigned converted = convert_inputs(fixer, mi, &draft);
    edit_replace(fixer->fn, mi, &draft);
    bridge_result(fixer, mi, scalar_class);
    return pass_rewrote(
        fixer->run, mi,
        label_printf("%s -> %s", result_label(fixer, mi).text, is_agpr ? "AGPR" : "VGPR"),
        "%s The %s %s becomes a %s%s.", bridge_cause(fixer).text, opcode_name(mi->opcode),
        result_label(fixer, mi).text, class_name(rc),
        converted ? ", and its other inputs are moved to that bank" : "");
}

/* Tidying. */

static Operand vector_piece(EmitSite *site, Operand scalar, Bank bank)
{
    unsigned bits = fixer_bits(site->fixer, &scalar);
    Operand piece = emit_move(site, OP_COPY, fixer_class(site->fixer, BANK_VGPR, bits), scalar);
    if (bank != BANK_AGPR)
        return piece;
    return emit_move(site, bits == 32 ? OP_V_ACCVGPR_WRITE_B32_e64 : OP_COPY,
                     fixer_class(site->fixer, BANK_AGPR, bits), piece);
}

static bool has_scalar_pieces(const Fixer *fixer, const Instr *sequence, Bank bank)
{
    for (int index = 1; index < sequence->count; index += 2) {
        const Operand *op = &sequence->operands[index];
        if (!fixer_is_scalar(fixer, op) ||
            !fixer_class(fixer, bank == BANK_AGPR ? bank : BANK_VGPR, fixer_bits(fixer, op)))
            return false;
    }
    return true;
}

bool join_absorb_copy(Fixer *fixer, Instr *mi)
{
    if (mi->opcode != OP_REG_SEQUENCE || !join_is(fixer, mi) ||
        !fixer_is_scalar(fixer, &mi->operands[0]))
        return false;
    Reg scalar = mi->operands[0].reg;
    const RegOperand *uses = &vreg_of(fixer->fn, scalar)->uses;
    Instr *copy = uses->next != uses && uses->next->next == uses ? uses->next->instr : NULL;
    if (!copy || !crossing_is_to_vector(fixer, copy) || !fixer_def(fixer, &copy->operands[0]))
        return false;
    if (crossing_could_be_scalar(fixer, copy))
        return crossing_make_scalar(fixer, copy);
    Operand vector = copy->operands[0];
    Bank bank = fixer_banks(fixer, &vector);
    if (copy->operands[1].reg != scalar || copy->operands[1].subreg ||
        !has_scalar_pieces(fixer, mi, bank))
        return pass_refuse(fixer->run, "its one user copies only a part of it to a VGPR");

    EmitSite site = emit_before(fixer, mi);
    Draft draft;
    draft_copy(&draft, fixer->fn, mi);
    draft.operands[0] = vector;
    for (int index = 1; index < mi->count; index += 2)
        draft.operands[index] = vector_piece(&site, mi->operands[index], bank);
    edit_erase(fixer->fn, copy);
    edit_replace(fixer->fn, mi, &draft);
    return pass_rewrote(fixer->run, mi, label_printf("%s by pieces", result_label(fixer, mi).text),
                        "%s was only copied to %s. Its pieces are now copied one by one and joined "
                        "there, so that constants among them can be folded.",
                        reg_label(fixer->fn, scalar).text, result_label(fixer, mi).text);
}

/* Whether every use of the PHI is a copy to AGPRs, and it has some. */
static bool feeds_only_agprs(const Fixer *fixer, const Instr *phi)
{
    Reg result = phi->operands[0].reg;
    FOR_USES (use, fixer->fn, result)
        if (!fixer_is_copy(use->instr) || fixer_banks(fixer, use->instr->operands) != BANK_AGPR)
            return false;
    return vreg_is_used(fixer->fn, result);
}

static void revisit_input_phis(Fixer *fixer, const Instr *phi)
{
    for (int index = 1; index < phi->count; index += 2) {
        Instr *def = fixer_def(fixer, &phi->operands[index]);
        if (def && instr_is_phi(def))
            g_queue_push_head(&fixer->revisits, def);
    }
}

bool join_tidy_phi(Fixer *fixer, Instr *mi)
{
    if (mi->opcode != OP_PHI || !join_is(fixer, mi))
        return false;
    const Operand *result = &mi->operands[0];
    RegClass agpr_class = fixer_class(fixer, BANK_AGPR, fixer_whole_bits(fixer, result));
    bool to_agpr =
        agpr_class && fixer_banks(fixer, result) != BANK_AGPR && feeds_only_agprs(fixer, mi);
    if (to_agpr) {
        edit_set_class(fixer->fn, result->reg, agpr_class);
        revisit_input_phis(fixer, mi);
    }
    if (fixer_is_scalar(fixer, result))
        return false;
    Draft draft;
    draft_copy(&draft, fixer->fn, mi);
    unsigned converted = convert_inputs(fixer, mi, &draft);
    if (!converted && !to_agpr)
        return false;
    edit_replace(fixer->fn, mi, &draft);
    return pass_rewrote(fixer->run, mi, label_printf("inputs of %s", result_label(fixer, mi).text),
                        "%s is a vector PHI%s, so its inputs must share one class. %u of them got "
                        "a copy or a move at the end of the block that they come from.",
                        result_label(fixer, mi).text,
                        to_agpr ? " that now goes in AGPRs, as all of its users do" : "",
                        converted);
}
