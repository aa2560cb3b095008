#include "pass/edits.h"

bool edits_drop_flags(Function *fn, Instr *mi, Reg reg, unsigned flags)
{
    bool found = false;
    for (int index = 0; index < mi->count; index++) {
        Operand op = mi->operands[index];
        if (op.flags & flags && (!reg || reg_overlaps(op.reg, reg))) {
            op.flags &= ~flags;
            edit_set_operand(fn, mi, index, op);
            found = true;
        }
    }
    return found;
}

void edits_rename_uses(Function *fn, Reg from, Reg to)
{
    const Mention *uses = &vreg_of(fn, from)->uses;
    while (uses->next != uses) {
        Operand renamed = *mention_operand(uses->next);
        renamed.reg = to;
        renamed.flags &= ~REG_KILLED;
        edit_set_operand(fn, uses->next->instr, uses->next->index, renamed);
    }
}

const char *edits_debug_location(const Instr *mi)
{
    return mi->tail ? strstr(mi->tail, "debug-location ") : NULL;
}
