#include "analysis/exec/whole_wave.h"

#include "function/conventions.h"
#include "ir/cache.h"
#include "target/dwords.h"

/* How many instructions spill an SGPR into each virtual register or physical dword. */
typedef GHashTable SpillCounts;

/* A V_WRITELANE is as likely to be the program's own, so only the pseudo marks a spill. */
static Reg spill_target(const Instr *mi)
{
    if (mi->opcode != OP_SI_SPILL_S32_TO_VGPR || !mi->count || !operand_is_reg(&mi->operands[0]))
        return NO_REG;
    return mi->operands[0].reg;
}

static void count_spill(SpillCounts *counts, const Instr *mi, int change)
{
    void *target = GUINT_TO_POINTER(spill_target(mi));
    if (target) {
        int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, target)) + change;
        g_hash_table_insert(counts, target, GINT_TO_POINTER(count));
    }
}

static void *make_counts(Function *fn)
{
    SpillCounts *counts = g_hash_table_new(NULL, NULL);
    FOR_ALL_INSTRS (mi, fn)
        count_spill(counts, mi, +1);
    return counts;
}

static bool observe_spills(void *value, const Event *event)
{
    if (event->kind == EVENT_INSTR_ENTERS || event->kind == EVENT_INSTR_LEAVES)
        count_spill(value, event->instr, event->kind == EVENT_INSTR_ENTERS ? +1 : -1);
    return true;
}

static bool holds_spills(Function *fn, Reg reg)
{
    static const CacheKind kind = {make_counts, (GDestroyNotify)g_hash_table_unref, observe_spills};
    SpillCounts *counts = cache_get(fn, &kind);
    if (reg_is_virtual(reg))
        return g_hash_table_lookup(counts, GUINT_TO_POINTER(reg));
    FOR_DWORDS (dword, reg)
        if (g_hash_table_lookup(counts, GUINT_TO_POINTER(REG_OF_DWORDS(dword, 1))))
            return true;
    return conventions_include(conventions_of(fn)->spill_lanes, reg);
}

const char *whole_wave_reason(Function *fn, Reg reg)
{
    if (reg == NO_REG || reg_banks(fn, reg) == BANK_SGPR)
        return NULL;
    if (reg_is_virtual(reg) && vreg_of(fn, reg)->kind.whole_wave)
        return "is flagged WWM_REG";
    if (reg_is_physical(reg) && conventions_include(conventions_of(fn)->whole_wave, reg))
        return "is reserved for WWM";
    return holds_spills(fn, reg) ? "has SGPRs spilled into its lanes" : NULL;
}
