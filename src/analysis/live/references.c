#include "analysis/live/references.h"

#include "analysis/cfg/cfg.h"
#include "target/dwords.h"

bool references_overlap(const Function *fn, const Instr *mi, const Operand *op,
                        const Operand *wanted)
{
    if (operand_is_physical(op))
        return reg_overlaps(dwords_of_operand(&fn->gpu, mi->opcode, op), wanted->reg);
    return operand_is_reg(op) && op->reg == wanted->reg &&
           subreg_mask(op->subreg) & subreg_mask(wanted->subreg);
}

static bool names_reg(const Function *fn, const Instr *mi, const Operand *wanted, bool as_def)
{
    FOR_OPERANDS (op, mi)
        if (operand_is_def(op) == as_def && references_overlap(fn, mi, op, wanted))
            return true;
    return as_def && instr_is(mi, IS_CALL) && instr_writes(mi, wanted->reg);
}

static int compare_layout(const void *a, const void *b, void *fn)
{
    return cfg_compare_instrs(fn, *(Instr *const *)a, *(Instr *const *)b);
}

GPtrArray *references_to_reg(Function *fn, const Operand *wanted, bool as_def)
{
    GPtrArray *found = g_ptr_array_new();
    if (!reg_is_virtual(wanted->reg)) {
        FOR_ALL_INSTRS (mi, fn)
            if (names_reg(fn, mi, wanted, as_def))
                g_ptr_array_add(found, mi);
        return found;
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const VReg *vreg = vreg_of(fn, wanted->reg);
    FOR_REG_OPERANDS (each, as_def ? &vreg->defs : &vreg->uses)
        if (references_overlap(fn, each->instr, reg_operand_of(each), wanted) &&
            g_hash_table_add(seen, each->instr))
            g_ptr_array_add(found, each->instr);
    g_ptr_array_sort_with_data(found, compare_layout, fn);
    return found;
}

static bool names_slot(Function *fn, const Instr *mi, const FrameSlot *slot, bool as_def)
{
    FOR_MEMORY_OPERANDS (mem, mi)
        if (frame_slot_of_memory(fn, &mem) == slot && (!as_def || mem.flags & MEM_STORE))
            return true;
    FOR_OPERANDS (op, mi)
        if (frame_slot_of_operand(fn, op) == slot && (!as_def || instr_is(mi, IS_STORES)))
            return true;
    return false;
}

GPtrArray *references_to_slot(Function *fn, const FrameSlot *slot, bool as_def)
{
    GPtrArray *found = g_ptr_array_new();
    FOR_ALL_INSTRS (mi, fn)
        if (mi->opcode != OP_BUNDLE && names_slot(fn, mi, slot, as_def))
            g_ptr_array_add(found, mi);
    return found;
}
