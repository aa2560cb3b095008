#include "ir/ir.h"

bool instr_is_debug(const Instr *mi)
{
    switch (mi->opcode) {
    case OP_DBG_VALUE:
    case OP_DBG_VALUE_LIST:
    case OP_DBG_INSTR_REF:
    case OP_DBG_PHI:
    case OP_DBG_LABEL: return true;
    default: return false;
    }
}

bool instr_is_phi(const Instr *mi)
{
    return mi->opcode == OP_PHI || mi->opcode == OP_G_PHI;
}

bool instr_is_copy(const Instr *mi)
{
    return mi->opcode == OP_COPY || mi->opcode == OP_PRED_COPY || mi->opcode == OP_WWM_COPY;
}

int instr_explicit_count(const Instr *mi)
{
    int count = 0;
    while (count < mi->count && !(mi->operands[count].flags & REG_IMPLICIT))
        count++;
    return count;
}

bool instr_is_understood(const Instr *mi)
{
    if (!opcode_is_known(mi->opcode))
        return false;
    int wanted = opcode_operand_count(mi->opcode), count = instr_explicit_count(mi);
    /* A call's mask is no operand of the table's. */
    while (count > wanted && mi->operands[count - 1].kind == OPERAND_REG_MASK)
        count--;
    if (count != wanted && !(count > wanted && instr_is(mi, IS_VARIADIC)))
        return false;
    for (int index = 0; index < opcode_def_count(mi->opcode); index++)
        if (!operand_is_def(&mi->operands[index]))
            return false;
    return true;
}

const Operand *instr_operand(const Instr *mi, OperandName name)
{
    int index = opcode_operand_index(mi->opcode, name);
    return index >= 0 && index < mi->count ? &mi->operands[index] : NULL;
}

int instr_tied_def(const Instr *mi, int use_index)
{
    const Operand *use = &mi->operands[use_index];
    if (!operand_is_use(use))
        return -1;
    int def = use->tied ? use->tied - 1 : opcode_operand(mi->opcode, use_index)->tied_to;
    return def < mi->count ? def : -1;
}

bool instr_reads(const Instr *mi, Reg reg)
{
    FOR_OPERANDS (op, mi)
        if (operand_reads(op) && reg_overlaps(op->reg, reg))
            return true;
    return false;
}

static bool mask_clobbers(const RegMask *mask, Reg reg)
{
    for (unsigned i = 0; reg_is_physical(reg) && i < phys_dwords(reg); i++)
        if (!bitset_has(mask->preserved, phys_first_dword(reg) + i))
            return true;
    return false;
}

bool instr_writes(const Instr *mi, Reg reg)
{
    FOR_OPERANDS (op, mi) {
        if (operand_is_def(op) && reg_overlaps(op->reg, reg))
            return true;
        if (op->kind == OPERAND_REG_MASK && mask_clobbers(op->mask, reg))
            return true;
    }
    return false;
}

static RegClass class_of(const void *fn, Reg reg)
{
    return reg_class(fn, reg);
}

Candidate instr_candidate(const Function *fn, const Instr *mi)
{
    return (Candidate){&fn->gpu, mi->opcode, mi->operands, mi->count, fn, class_of};
}
