#include "ir/draft.h"

void draft_begin(Draft *draft, Function *fn, Opcode opcode)
{
    draft->fn = fn;
    draft->operands = draft->room;
    draft->capacity = G_N_ELEMENTS(draft->room);
    draft->instr = (Instr){.opcode = opcode, .operands = draft->room};
}

G_GNUC_NO_INLINE static void grow(Draft *draft, unsigned capacity)
{
    Operand *larger = ARENA_NEW(&draft->fn->arena, Operand, capacity);
    memcpy(larger, draft->operands, draft->instr.count * sizeof *larger);
    draft->instr.operands = draft->operands = larger;
    draft->capacity = capacity;
}

void draft_copy(Draft *draft, Function *fn, const Instr *mi)
{
    draft_begin(draft, fn, mi->opcode);
    draft->instr.flags = mi->flags;
    draft->instr.tail = mi->tail;
    draft->instr.memory = mi->memory;
    if (mi->count > draft->capacity)
        grow(draft, mi->count);
    draft->instr.count = mi->count;
    if (mi->count)
        memcpy(draft->operands, mi->operands, mi->count * sizeof *mi->operands);
}

void draft_build(Draft *draft, Function *fn, Opcode opcode, const Operand *operands, int count)
{
    draft_begin(draft, fn, opcode);
    for (int i = 0; i < count; i++)
        draft_add(draft, operands[i]);
    draft_add_implicits(draft);
}

Operand *draft_extend(Draft *draft)
{
    if (draft->instr.count == draft->capacity)
        grow(draft, 2 * draft->capacity);
    return &draft->operands[draft->instr.count++];
}

void draft_add(Draft *draft, Operand operand)
{
    *draft_extend(draft) = operand;
}

void draft_insert(Draft *draft, int index, Operand operand)
{
    for (int i = 0; i < draft->instr.count; i++)
        draft->operands[i].tied += draft->operands[i].tied > index;
    draft_add(draft, operand);
    Operand *at = &draft->operands[index];
    memmove(at + 1, at, (draft->instr.count - 1 - index) * sizeof *at);
    *at = operand;
}

void draft_remove(Draft *draft, int index)
{
    Operand *at = &draft->operands[index];
    memmove(at, at + 1, (--draft->instr.count - index) * sizeof *at);
    for (Operand *op = draft->operands; op < draft->operands + draft->instr.count; op++)
        op->tied = op->tied == index + 1 ? 0 : op->tied - (op->tied > index);
}

static bool has_implicit(const Instr *mi, Reg reg, unsigned flags)
{
    FOR_OPERANDS (op, mi)
        if ((op->flags & (REG_IMPLICIT | REG_DEF)) == flags &&
            (op->reg == reg || (op->reg == REG_VCC_LO && reg == REG_VCC)))
            return true;
    return false;
}

void draft_add_implicits(Draft *draft)
{
    const Implicits *implicits = opcode_implicits(draft->instr.opcode);
    for (int i = 0; i < implicits->def_count + implicits->use_count; i++) {
        unsigned flags = REG_IMPLICIT | (i < implicits->def_count ? REG_DEF : 0);
        if (!has_implicit(&draft->instr, implicits->regs[i], flags))
            draft_add(draft, operand_reg(implicits->regs[i], 0, flags));
    }
}

Operand *draft_operand(Draft *draft, OperandName name)
{
    return (Operand *)instr_operand(&draft->instr, name);
}
