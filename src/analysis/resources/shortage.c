#include "analysis/resources/shortage.h"

#include "analysis/resources/usage.h"
#include "function/budget.h"

/* Copies and their kin can be done a piece at a time, or through memory. */
static bool needs_registers_at_once(const Instr *mi)
{
    return !instr_is_debug(mi) && !instr_is_copy(mi) && !instr_is_phi(mi) &&
           !instr_is(mi, IS_META | IS_GENERIC) && mi->opcode != OP_REG_SEQUENCE &&
           mi->opcode != OP_INSERT_SUBREG && mi->opcode != OP_BUNDLE;
}

static void add_value(GArray *values, Reg reg, PartMask parts)
{
    for (unsigned i = 0; i < values->len; i++)
        if (g_array_index(values, LiveReg, i).reg == reg) {
            g_array_index(values, LiveReg, i).parts |= parts;
            return;
        }
    g_array_append_vals(values, &(LiveReg){reg, parts}, 1);
}

static bool must_be_in(const Function *fn, Reg reg, Bank bank)
{
    Bank banks = reg_banks(fn, reg);
    return banks == bank ||
           (banks == BANK_VECTOR && bank == BANK_VGPR && !gpu_has(&fn->gpu, FEATURE_MAI_INSTS));
}

/* Before it runs, its sources and early clobbers need registers; after, all of its results do. */
static unsigned collect_operands(GArray *values, const Function *fn, const Instr *mi, Bank bank,
                                 bool after)
{
    g_array_set_size(values, 0);
    FOR_OPERANDS (op, mi) {
        bool counts =
            after ? operand_is_def(op) : operand_reads(op) || op->flags & REG_EARLY_CLOBBER;
        if (counts && operand_is_virtual(op) && must_be_in(fn, op->reg, bank))
            add_value(values, op->reg, operand_parts(fn, op));
    }
    unsigned dwords = 0;
    for (unsigned i = 0; i < values->len; i++)
        dwords += pressure_of_parts(g_array_index(values, LiveReg, i).parts);
    return dwords;
}

static Point point_beside(Instr *mi, bool after)
{
    return after ? point_after(mi) : point_before(mi);
}

static void add_physical_values(RegisterShortage *shortage, Function *fn, bool after)
{
    g_autoptr(GArray) live = g_array_new(false, false, sizeof(LiveReg));
    live_at(fn, point_beside(shortage->instr, after), live);
    for (unsigned i = 0; i < live->len; i++) {
        LiveReg each = g_array_index(live, LiveReg, i);
        if (reg_is_physical(each.reg) && pressure_counts(each.reg) &&
            phys_bank(each.reg) == shortage->bank)
            g_array_append_val(shortage->values, each);
    }
}

RegisterShortage shortage_find(Function *fn, bool or_nearest)
{
    static const Bank banks[] = {BANK_VGPR, BANK_SGPR, BANK_AGPR};
    RegisterShortage worst = {.bank = BANK_VGPR,
                              .values = g_array_new(false, false, sizeof(LiveReg))};
    if (!usage_of(fn).has_virtual)
        return worst;
    Budget budget = budget_of(fn);
    const unsigned limits[] = {budget.vgprs, budget.sgprs, budget.agprs};
    int most_over = or_nearest ? INT_MIN : 0;
    bool is_after = false;
    FOR_ALL_INSTRS (mi, fn)
        for (unsigned i = 0; i < 2 * G_N_ELEMENTS(banks) && needs_registers_at_once(mi); i++) {
            bool after = i % 2;
            unsigned needed = collect_operands(worst.values, fn, mi, banks[i / 2], after);
            if (!needed)
                continue;
            needed += pressure_in_bank(pressure_at(fn, point_beside(mi, after), COUNT_PHYSICAL),
                                       banks[i / 2]);
            if ((int)needed - (int)limits[i / 2] > most_over) {
                most_over = (int)needed - (int)limits[i / 2];
                worst = (RegisterShortage){mi, banks[i / 2], needed, limits[i / 2], worst.values};
                is_after = after;
            }
        }
    if (worst.instr) {
        collect_operands(worst.values, fn, worst.instr, worst.bank, is_after);
        add_physical_values(&worst, fn, is_after);
    }
    return worst;
}

Revision *shortage_visit_allocations(Function *fn, bool or_nearest, RegisterShortage *shortage)
{
    Revision *present = history_current(fn);
    for (Revision *made = present; made->parent; made = made->parent) {
        if (!strstr(made->pass, "greedy") && !strstr(made->pass, "regalloc"))
            continue;
        history_visit(fn, made->parent);
        shortage_clear(shortage);
        *shortage = shortage_find(fn, or_nearest);
        if (shortage->instr)
            return made->parent;
    }
    history_visit(fn, present);
    return NULL;
}

void shortage_clear(RegisterShortage *shortage)
{
    g_clear_pointer(&shortage->values, g_array_unref);
}
