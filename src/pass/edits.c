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
