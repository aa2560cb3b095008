#include "pass/saddr/crossing.h"

#include "pass/saddr/bridge.h"
#include "pass/saddr/join.h"
#include "pass/saddr/score.h"
#include "text/header.h"
#include "text/print.h"

bool crossing_is_to_scalar(const Fixer *fixer, const Instr *mi)
{
    return fixer_is_copy(mi) && fixer_is_scalar(fixer, &mi->operands[0]) &&
           fixer_is_vector(fixer, &mi->operands[1]);
}

bool crossing_is_to_vector(const Fixer *fixer, const Instr *mi)
{
    return fixer_is_copy(mi) && fixer_is_vector(fixer, &mi->operands[0]) &&
           fixer_is_scalar(fixer, &mi->operands[1]);
}

static Label name_of(const Fixer *fixer, const Operand *op)
{
    return operand_label(fixer->fn, op);
}

/* Constants. */

bool crossing_remake_constant(EmitSite *site, Operand result, const Operand *op)
{
    Fixer *fixer = site->fixer;
    const Operand *constant = fixer_constant(fixer, op);
    unsigned bits = fixer_bits(fixer, &result);
    if (!constant || bits != class_bits(reg_class(fixer->fn, op->reg)) || bits < 32 || bits > 64)
        return false;
    Draft move;
    DRAFT_BUILD(&move, fixer->fn, bits == 64 ? OP_S_MOV_B64 : OP_S_MOV_B32, result, *constant);
    Candidate candidate = instr_candidate(fixer->fn, &move.instr);
    if (bits == 64 && !legal_operand(&candidate, 1, NULL))
        move.instr.opcode = OP_S_MOV_B64_IMM_PSEUDO;
    emit_draft(site, &move);
    return true;
}

static bool copy_constant(Fixer *fixer, Instr *copy)
{
    const Operand *source = &copy->operands[1], *constant = fixer_constant(fixer, source);
    if (!constant || source->subreg || !operand_is_imm(constant))
        return false;
    Opcode vector_move = fixer_def(fixer, source)->opcode;
    bool is_wide = vector_move == OP_V_MOV_B64_PSEUDO;
    if ((!is_wide && vector_move != OP_V_MOV_B32_e32 && vector_move != OP_AV_MOV_B32_IMM_PSEUDO) ||
        fixer_bits(fixer, &copy->operands[0]) != (is_wide ? 64 : 32))
        return false;
    Draft move;
    draft_copy(&move, fixer->fn, copy);
    move.instr.opcode = is_wide ? OP_S_MOV_B64_IMM_PSEUDO : OP_S_MOV_B32;
    move.operands[1] = *constant;
    draft_add_implicits(&move);
    edit_replace(fixer->fn, copy, &move);
    return pass_rewrote(fixer->run, copy,
                        label_printf("COPY -> %s", opcode_name(move.instr.opcode)),
                        "%s holds the constant %s in every lane, so a scalar move makes %s.",
                        name_of(fixer, source).text, name_of(fixer, constant).text,
                        name_of(fixer, &copy->operands[0]).text);
}

/* Copies to SGPRs. */

static bool sort_physical(Fixer *fixer, Instr *copy)
{
    const Operand *result = &copy->operands[0], *source = &copy->operands[1];
    EmitSite site = emit_before(fixer, copy);
    if (result->reg == REG_M0 && fixer_bits(fixer, source) <= 32) {
        if (header_flag(fixer->fn, "noVRegs", false))
            return pass_warn(fixer->run, copy,
                             "the copy to $m0 stays illegal: a readfirstlane would need a virtual "
                             "register, and registers are already allocated");
        edit_set_operand(fixer->fn, copy, 1, emit_first_lane(&site, CLASS_sreg_32_xm0, *source));
        return pass_rewrote(fixer->run, copy, label_printf("first lane -> $m0"),
                            "$m0 has no vector form, so it gets the first active lane of %s.",
                            name_of(fixer, source).text);
    }
    if (result->reg == gpu_vcc(fixer->gpu) && fixer_bits(fixer, source) == 32 &&
        !fixer_constant(fixer, source))
        return pass_refuse(fixer->run, "a copy of a VGPR to VCC is legal: it is a compare with 0");
    Instr *vector_move = fixer_def(fixer, source);
    if (source->subreg || !crossing_remake_constant(&site, *result, source))
        return pass_warn(fixer->run, copy,
                         "the copy of %s to %s stays illegal: a physical SGPR cannot move to the "
                         "VALU, and nothing says that all lanes agree",
                         name_of(fixer, source).text, name_of(fixer, result).text);
    Instr *scalar_move = copy->prev;
    edit_erase(fixer->fn, copy);
    fixer_erase_if_unused(fixer, vector_move);
    return pass_rewrote(fixer->run, scalar_move,
                        label_printf("constant -> %s", name_of(fixer, result).text),
                        "%s holds a constant in every lane, so a scalar move makes %s.",
                        name_of(fixer, source).text, name_of(fixer, result).text);
}

bool crossing_sort(Fixer *fixer, Instr *mi)
{
    if (!crossing_is_to_scalar(fixer, mi) || fixer_peek(fixer, mi)->is_bridge)
        return false;
    const Operand *source = &mi->operands[1];
    if (operand_is_physical(&mi->operands[0]))
        return sort_physical(fixer, mi);
    if (!fixer_def(fixer, &mi->operands[0]))
        return crossing_keep(fixer, mi);
    if (operand_is_physical(source) || fixer_banks(fixer, source) == BANK_AGPR)
        fixer_queue(fixer, mi);
    else if (copy_constant(fixer, mi))
        return true;
    else
        score_add(fixer, mi);
    return false;
}

/* Whether the users of a copy's result could read its source instead. */
static bool is_redundant(Fixer *fixer, const Operand *source, RegClass vector_class)
{
    Operand whole = operand_use(source->reg);
    return fixer_def(fixer, source) && subreg_first(source->subreg) == 0 &&
           class_bits(reg_class(fixer->fn, source->reg)) == class_bits(vector_class) &&
           fixer_constrain(fixer, &whole, vector_class);
}

static bool dissolve(Fixer *fixer, Instr *copy, Operand source, EditMark start)
{
    const Operand *result = &copy->operands[0];
    /* A copy of too few dwords leaves the rest undefined, so it may as well copy them all. */
    if (source.subreg != SUBREG_LO16)
        source.subreg = 0;
    if (!operand_same(&source, &copy->operands[1]))
        edit_set_operand(fixer->fn, copy, 1, source);
    bridge_adopt(fixer, copy);
    bool is_gone = fixer_erase_if_unused(fixer, copy);
    if (edit_mark(fixer->fn) == start)
        return false;
    return pass_rewrote(
        fixer->run, is_gone ? fixer_def(fixer, &source) : copy,
        label_printf("%s -> %s", name_of(fixer, result).text,
                     reg_label(fixer->fn, source.reg).text),
        "%s Whatever can take a VGPR now reads %s in place of %s, %s.", bridge_cause(fixer).text,
        reg_label(fixer->fn, source.reg).text, name_of(fixer, result).text,
        is_gone ? "so the copy goes" : "and the copy stays until its scalar users have moved");
}

bool crossing_move(Fixer *fixer, Instr *mi)
{
    Operand result = mi->operands[0], source = bridge_bypass(fixer, mi->operands[1]);
    RegClass scalar_class = reg_class(fixer->fn, result.reg);
    unsigned bits = class_bits(scalar_class), source_bits = fixer_bits(fixer, &source);
    RegClass vector_class = fixer_class(fixer, BANK_VGPR, bits);
    EditMark mark = edit_mark(fixer->fn);
    if (vector_class && is_redundant(fixer, &source, vector_class))
        return dissolve(fixer, mi, source, mark);
    g_ptr_array_add(fixer->bridges, mi); /* in case the step is skipped */
    if (!vector_class)
        return pass_refuse(fixer->run, "no VGPR class has the size of %s",
                           class_name(scalar_class));

    EmitSite site = emit_before(fixer, mi);
    bool is_in_vgpr = operand_is_virtual(&source) && fixer_banks(fixer, &source) == BANK_VGPR;
    if (is_in_vgpr && bits == 32 && source_bits == 16) {
        emit_in_place(&site, mi, result, emit_widened(&site, source));
    } else {
        bool narrows = is_in_vgpr && bits == 16 && source_bits == 32;
        edit_set_class(fixer->fn, result.reg, vector_class);
        if (narrows || !operand_same(&source, &mi->operands[1]))
            edit_set_operand(fixer->fn, mi, 1, narrows ? emit_part(source, SUBREG_LO16) : source);
    }
    bridge_result(fixer, mi, scalar_class);
    return pass_rewrote(fixer->run, mi, label_printf("%s -> VGPR", name_of(fixer, &result).text),
                        "%s %s becomes a %s.", bridge_cause(fixer).text,
                        name_of(fixer, &result).text, class_name(vector_class));
}

static Label reason_to_keep(const Fixer *fixer, const Instr *copy, const Operand *result)
{
    if (!fixer_def(fixer, result))
        return label_printf("%s is not in SSA form, so it cannot change class.",
                            reg_label(fixer->fn, result->reg).text);
    if (score_wins(fixer, copy))
        return score_sentence(fixer, copy);
    return label_printf("What reads %s did not move to the VALU.", name_of(fixer, result).text);
}

bool crossing_keep(Fixer *fixer, Instr *mi)
{
    if (!crossing_is_to_scalar(fixer, mi))
        return false;
    const Operand *result = &mi->operands[0], *source = &mi->operands[1];
    unsigned bits = fixer_bits(fixer, result), source_bits = fixer_bits(fixer, source);
    EmitSite site = emit_before(fixer, mi);
    if (MAX(bits, 32) != MAX(source_bits, 32))
        emit_object(&site, "its two sides differ in size");
    else if (bits == 16 && fixer_def(fixer, result))
        edit_set_class(fixer->fn, result->reg, CLASS_sreg_32_xm0);
    if (!emit_objects(&site))
        emit_first_lane_in_place(&site, mi, *source);
    if (emit_objects(&site))
        return pass_warn(fixer->run, mi, "the copy of %s to %s stays illegal: %s",
                         name_of(fixer, source).text, name_of(fixer, result).text,
                         site.obstacle.text);
    return pass_rewrote(fixer->run, mi,
                        label_printf("first lane -> %s", name_of(fixer, result).text),
                        "%s So %s is read from the first active lane of %s.",
                        reason_to_keep(fixer, mi, result).text, name_of(fixer, result).text,
                        name_of(fixer, source).text);
}

/* Copies to VGPRs. */

/* Whether the use could be the copy's source, and could be its result if that were scalar. */
static bool takes_scalar(Fixer *fixer, const RegOperand *use, const Instr *copy, Label *why)
{
    const Instr *user = use->instr;
    if (!opcode_operand_class(user->opcode, use->index, fixer->gpu))
        return join_is_mode_marker(user) && use->index == 1;
    if (reg_operand_of(use)->subreg)
        return false;
    Draft draft;
    draft_copy(&draft, fixer->fn, user);
    Candidate candidate = instr_candidate(fixer->fn, &draft.instr);
    draft.operands[use->index] = emit_part(copy->operands[1], 0);
    if (!legal_operand(&candidate, use->index, why))
        return false;
    /* Until the copy is folded, its source and its result take a constant bus slot each. */
    if (!instr_reads(user, copy->operands[1].reg))
        return true;
    unsigned dwords = MAX(fixer_bits(fixer, &copy->operands[1]) / 32, 1);
    draft.operands[use->index] = operand_use(REG_OF_DWORDS(DWORD_TTMP0, dwords));
    return legal_operand(&candidate, use->index, why);
}

/* The first use that needs the copy's result to be a vector register, or NULL. */
static const RegOperand *vector_use(Fixer *fixer, const Instr *copy, Label *why)
{
    FOR_USES (use, fixer->fn, copy->operands[0].reg)
        if (!instr_is_debug(use->instr) &&
            (use->instr->block != copy->block || !fixer_may_edit(use->instr) ||
             !takes_scalar(fixer, use, copy, why)))
            return use;
    return NULL;
}

static RegClass scalar_class_for(const Fixer *fixer, const Instr *mi)
{
    if (!crossing_is_to_vector(fixer, mi) || !operand_is_virtual(&mi->operands[1]) ||
        !fixer_def(fixer, &mi->operands[0]))
        return NO_CLASS;
    return fixer_class(fixer, BANK_SGPR, fixer_bits(fixer, &mi->operands[0]));
}

bool crossing_could_be_scalar(Fixer *fixer, const Instr *mi)
{
    return scalar_class_for(fixer, mi) && !vector_use(fixer, mi, NULL);
}

bool crossing_make_scalar(Fixer *fixer, Instr *mi)
{
    RegClass rc = scalar_class_for(fixer, mi);
    if (!rc)
        return false;
    const Operand *result = &mi->operands[0];
    Label why;
    g_strlcpy(why.text, "it does not name the class that it takes", sizeof why.text);
    const RegOperand *use = vector_use(fixer, mi, fixer->run->refusals ? &why : NULL);
    if (use)
        return pass_refuse(fixer->run, "%s stays in a VGPR for the %s on line %u: %s",
                           name_of(fixer, result).text, opcode_name(use->instr->opcode),
                           use->instr->line,
                           use->instr->block != mi->block ? "that is in another block"
                           : reg_operand_of(use)->subreg  ? "that reads only a part of it"
                                                          : why.text);
    edit_set_class(fixer->fn, result->reg, rc);
    return pass_rewrote(
        fixer->run, mi, label_printf("%s -> SGPR", name_of(fixer, result).text),
        "%s copies the SGPR %s, and nothing needs it in a VGPR, so it becomes a %s.",
        name_of(fixer, result).text, name_of(fixer, &mi->operands[1]).text, class_name(rc));
}
