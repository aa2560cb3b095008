#include "pass/commute.h"

#include "target/modifiers.h"

static Opcode commuted_opcode(const Gpu *gpu, Opcode opcode)
{
    /* The lane shuffle of DPP applies to src0 alone. */
    if (!opcode_is(opcode, IS_COMMUTABLE) || opcode_is(opcode, IS_DPP))
        return NO_OPCODE;
    Opcode other = opcode_form(opcode, FORM_COMMUTED);
    if (!other)
        return opcode;
    return opcode_exists_on(other, gpu) ? other : NO_OPCODE;
}

int commute_partner(const Gpu *gpu, const Instr *mi, int index)
{
    OperandName name = opcode_operand(mi->opcode, index)->name;
    if (name != OPND_SRC0 && name != OPND_SRC1)
        return -1;
    int other = opcode_operand_index(mi->opcode, name == OPND_SRC0 ? OPND_SRC1 : OPND_SRC0);
    return other >= 0 && MAX(index, other) < mi->count && commuted_opcode(gpu, mi->opcode) ? other
                                                                                           : -1;
}

static void swap_named(Draft *draft, OperandName first, OperandName second)
{
    Operand *a = draft_operand(draft, first), *b = a ? draft_operand(draft, second) : NULL;
    if (!b)
        return;
    Operand saved = *a;
    *a = *b;
    *b = saved;
}

static void restore_result_half(Draft *draft)
{
    Operand *first = draft_operand(draft, OPND_SRC0_MODIFIERS);
    Operand *second = draft_operand(draft, OPND_SRC1_MODIFIERS);
    if (!first || !second || !operand_is_imm(first) || !operand_is_imm(second) ||
        instr_is(&draft->instr, IS_VOP3P | IS_SDWA))
        return;
    int64_t moved = (first->imm ^ second->imm) & MODIFIER_DST_OP_SEL;
    first->imm ^= moved;
    second->imm ^= moved;
}

bool commute_draft(Draft *draft)
{
    Instr *mi = &draft->instr;
    Opcode commuted = commuted_opcode(&draft->fn->gpu, mi->opcode);
    if (!commuted || !instr_operand(mi, OPND_SRC0) || !instr_operand(mi, OPND_SRC1))
        return false;
    swap_named(draft, OPND_SRC0, OPND_SRC1);
    swap_named(draft, OPND_SRC0_MODIFIERS, OPND_SRC1_MODIFIERS);
    swap_named(draft, OPND_SRC0_SEL, OPND_SRC1_SEL);
    restore_result_half(draft);
    mi->opcode = commuted;
    return true;
}
