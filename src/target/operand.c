#include "target/operand.h"

bool operand_same(const Operand *a, const Operand *b)
{
    if (a->kind != b->kind)
        return false;
    switch (a->kind) {
    case OPERAND_REG: return a->reg == b->reg && a->subreg == b->subreg;
    case OPERAND_IMM: return a->imm == b->imm;
    case OPERAND_BLOCK: return a->block == b->block;
    case OPERAND_SUBREG_INDEX: return a->subreg == b->subreg;
    case OPERAND_REG_MASK:
        return memcmp(a->mask->preserved, b->mask->preserved, sizeof a->mask->preserved) == 0;
    case OPERAND_FRAME:
        return a->symbol->number == b->symbol->number && a->symbol->fixed == b->symbol->fixed;
    default: return g_str_equal(a->symbol->text, b->symbol->text);
    }
}
