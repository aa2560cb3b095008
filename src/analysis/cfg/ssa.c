/* Whether a function is in SSA form, kept as the set of registers that may spoil it. */
#include "analysis/cfg/cfg.h"
#include "ir/cache.h"

typedef struct Suspects {
    GArray *stack;  /* of register indices */
    GArray *listed; /* of bool, by register index */
} Suspects;

Instr *cfg_ssa_def(const Function *fn, Reg reg)
{
    const RegOperand *ring = &vreg_of(fn, reg)->defs, *def = ring->next;
    return def != ring && def->next == ring && !reg_operand_of(def)->subreg ? def->instr : NULL;
}

static bool breaks_ssa(const Function *fn, unsigned index)
{
    Reg reg = reg_of_index(index);
    return index < vreg_count(fn) && vreg_first_def(fn, reg) && !cfg_ssa_def(fn, reg);
}

static void suspect(Suspects *suspects, unsigned index)
{
    if (index >= suspects->listed->len)
        g_array_set_size(suspects->listed, index + 1);
    if (!g_array_index(suspects->listed, bool, index))
        g_array_append_val(suspects->stack, index);
    g_array_index(suspects->listed, bool, index) = true;
}

static void *make_suspects(Function *fn)
{
    Suspects *suspects = g_new(Suspects, 1);
    suspects->stack = g_array_new(false, false, sizeof(unsigned));
    suspects->listed = g_array_new(false, true, sizeof(bool));
    for (unsigned index = 0; index < vreg_count(fn); index++)
        if (breaks_ssa(fn, index))
            suspect(suspects, index);
    return suspects;
}

static void free_suspects(void *value)
{
    Suspects *suspects = value;
    g_array_unref(suspects->stack);
    g_array_unref(suspects->listed);
    g_free(suspects);
}

static bool observe_defs(void *value, const Event *event)
{
    if (event->kind == EVENT_INSTR_ENTERS)
        FOR_OPERANDS (op, event->instr)
            if (operand_is_virtual(op) && operand_is_def(op))
                suspect(value, reg_index(op->reg));
    return true;
}

bool cfg_is_ssa(Function *fn)
{
    static const CacheKind kind = {make_suspects, free_suspects, observe_defs};
    Suspects *suspects = cache_get(fn, &kind);
    while (suspects->stack->len) {
        unsigned index = g_array_index(suspects->stack, unsigned, suspects->stack->len - 1);
        if (breaks_ssa(fn, index))
            return false;
        g_array_index(suspects->listed, bool, index) = false;
        g_array_set_size(suspects->stack, suspects->stack->len - 1);
    }
    return true;
}
