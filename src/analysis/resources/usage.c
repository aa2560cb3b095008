/* Every total is a sum over instructions, so an instruction adds its share as it enters the
 * function and takes it back as it leaves. */
#include "analysis/resources/usage.h"

#include "function/frame.h"
#include "function/occupancy.h"
#include "function/version.h"
#include "ir/cache.h"
#include "target/dwords.h"
#include "target/traits.h"

typedef struct DwordTotals {
    int operands;
    int encoded;                 /* operands of instructions that are neither calls nor meta */
    int computes;                /* operands that take it as an ordinary value */
    int lane_writes, lane_reads; /* by V_WRITELANE_B32 and V_READLANE_B32 */
    int lane_spills;             /* by the pseudos that those come from */
} DwordTotals;

typedef struct UsageTotals {
    Function *fn;
    DwordTotals dwords[DWORD_COUNT];
    int virtual_operands, flat_scratch_operands, ds_instrs;
    int spilled_sgprs, spilled_vgprs, reloads;
    GHashTable *callees;
} UsageTotals;

LaneAccess usage_lane_access(const Instr *mi)
{
    bool writes = mi->opcode == OP_V_WRITELANE_B32 || mi->opcode == OP_SI_SPILL_S32_TO_VGPR;
    bool reads = mi->opcode == OP_V_READLANE_B32 || mi->opcode == OP_SI_RESTORE_S32_FROM_VGPR;
    const Operand *op = mi->operands;
    if (!(writes || reads) || mi->count < 3 || !operand_is_reg(&op[0]) || !operand_is_reg(&op[1]) ||
        !operand_is_imm(&op[2]))
        return (LaneAccess){0};
    return (LaneAccess){&op[!writes], &op[writes], op[2].imm % 64, writes,
                        opcode_has(mi->opcode, TRAIT_LANE_SPILL)};
}

static unsigned saved_dwords(const Function *fn, const Instr *mi)
{
    if (instr_is(mi, IS_SPILL) && mi->count && operand_is_reg(mi->operands) && mi->operands->reg)
        return (operand_width(fn, mi->operands) + 1) / 2;
    MemOperand memory;
    return memory_operand_first(mi, &memory) ? MIN((memory.bits + 31) / 32, 32) : 1;
}

static void count_spill(UsageTotals *totals, const Instr *mi, SpillRole role, int sign)
{
    bool is_scalar = opcode_has(mi->opcode, TRAIT_SGPR_SPILL) || usage_lane_access(mi).is_pseudo;
    if (role == SPILL_RELOAD)
        totals->reloads += sign;
    else
        *(is_scalar ? &totals->spilled_sgprs : &totals->spilled_vgprs) +=
            sign * (int)saved_dwords(totals->fn, mi);
}

static void count_call(UsageTotals *totals, const Instr *mi, int sign)
{
    const char *name = "";
    FOR_OPERANDS (op, mi)
        if (op->kind == OPERAND_SYMBOL && op->symbol->name)
            name = op->symbol->name;
    int calls = GPOINTER_TO_INT(g_hash_table_lookup(totals->callees, name)) + sign;
    if (calls)
        g_hash_table_insert(totals->callees, (char *)name, GINT_TO_POINTER(calls));
    else
        g_hash_table_remove(totals->callees, name);
}

/* Whole-wave code may save, restore and copy a VGPR that holds spilled SGPRs. */
static bool only_moves(const Instr *mi, SpillRole role)
{
    return role || instr_is(mi, IS_META | IS_CALL | IS_RETURN) || instr_is_copy(mi) ||
           mi->opcode == OP_BUNDLE || mi->opcode == OP_V_MOV_B32_e32 ||
           mi->opcode == OP_V_ACCVGPR_READ_B32_e64 || mi->opcode == OP_V_ACCVGPR_WRITE_B32_e64;
}

static void count_instr(UsageTotals *totals, const Instr *mi, int sign)
{
    if (instr_is_debug(mi))
        return;
    SpillRole role = frame_spill_role(totals->fn, mi);
    LaneAccess access = usage_lane_access(mi);
    if (role)
        count_spill(totals, mi, role, sign);
    if (instr_is(mi, IS_CALL))
        count_call(totals, mi, sign);
    totals->ds_instrs += instr_is(mi, IS_DS) ? sign : 0;
    bool computes = !access.vgpr && !only_moves(mi, role);
    FOR_OPERANDS (op, mi) {
        totals->virtual_operands += operand_is_virtual(op) ? sign : 0;
        if (!operand_is_physical(op))
            continue;
        if (reg_overlaps(op->reg, REG_FLAT_SCR) &&
            !(op->flags & REG_IMPLICIT && instr_is(mi, IS_FLAT)))
            totals->flat_scratch_operands += sign;
        FOR_DWORDS (dword, op->reg) {
            totals->dwords[dword].operands += sign;
            totals->dwords[dword].encoded += instr_is(mi, IS_CALL | IS_META) ? 0 : sign;
            totals->dwords[dword].computes += computes ? sign : 0;
        }
    }
    if (access.vgpr && operand_is_physical(access.vgpr)) {
        DwordTotals *vgpr = &totals->dwords[phys_first_dword(access.vgpr->reg)];
        *(access.is_pseudo ? &vgpr->lane_spills
          : access.writes  ? &vgpr->lane_writes
                           : &vgpr->lane_reads) += sign;
    }
}

static void *make_totals(Function *fn)
{
    UsageTotals *totals = g_new0(UsageTotals, 1);
    totals->fn = fn;
    totals->callees = g_hash_table_new(g_str_hash, g_str_equal);
    frame_of(fn); /* so that observing an edit never has to make it */
    FOR_ALL_INSTRS (mi, fn)
        count_instr(totals, mi, 1);
    return totals;
}

static void free_totals(void *totals)
{
    g_hash_table_unref(((UsageTotals *)totals)->callees);
    g_free(totals);
}

static bool observe(void *value, const Event *event)
{
    UsageTotals *totals = value;
    if (event->kind == EVENT_INSTR_ENTERS || event->kind == EVENT_INSTR_LEAVES)
        count_instr(totals, event->instr, event->kind == EVENT_INSTR_ENTERS ? 1 : -1);
    /* A new class may change how much a spill of that register saves. */
    if (event->kind == EVENT_VREG)
        return !vreg_has_operands(totals->fn, event->reg) ||
               (!totals->spilled_sgprs && !totals->spilled_vgprs);
    return event->kind != EVENT_HEADER && event->kind != EVENT_BLOCKS;
}

static const UsageTotals *totals_of(Function *fn)
{
    static const CacheKind kind = {make_totals, free_totals, observe};
    return cache_get(fn, &kind);
}

static bool holds_spills(const DwordTotals *vgpr)
{
    return vgpr->lane_spills || (vgpr->lane_writes && vgpr->lane_reads && !vgpr->computes);
}

bool usage_is_spill_vgpr(Function *fn, Reg reg)
{
    return reg_is_physical(reg) && holds_spills(&totals_of(fn)->dwords[phys_first_dword(reg)]);
}

GHashTable *usage_callees(Function *fn)
{
    return totals_of(fn)->callees;
}

static unsigned used_below(const UsageTotals *totals, unsigned first, unsigned end)
{
    while (end > first && !totals->dwords[end - 1].operands)
        end--;
    return end - first;
}

/* A call names every VGPR that its convention passes, set or not. LLVM 22 no longer counts those.
 */
static unsigned vgprs_as_counted(const UsageTotals *totals)
{
    enum { FIRST_TO_SKIP_CALLS = 22 };
    if (!g_hash_table_size(totals->callees) || version_of(totals->fn) < FIRST_TO_SKIP_CALLS)
        return used_below(totals, DWORD_VGPR0, DWORD_AGPR0);
    unsigned end = DWORD_AGPR0;
    while (end > DWORD_VGPR0 && !totals->dwords[end - 1].encoded)
        end--;
    return end - DWORD_VGPR0;
}

/* Until the frame is lowered, the VGPRs for spilled SGPRs wait at the top of the file. They are
 * then moved down to just above the others. */
static unsigned vgprs_once_packed(const UsageTotals *totals)
{
    unsigned end = DWORD_AGPR0, waiting = 0;
    for (; end > DWORD_VGPR0; end--) {
        const DwordTotals *vgpr = &totals->dwords[end - 1];
        if (vgpr->operands && !vgpr->lane_spills)
            break;
        waiting += vgpr->operands > 0;
    }
    return end - DWORD_VGPR0 + waiting;
}

/* Likewise a kernel's scratch descriptor. */
static unsigned sgprs_once_packed(const UsageTotals *totals)
{
    enum { DESCRIPTOR_SGPRS = 4 };
    Reg descriptor = frame_scratch_descriptor(totals->fn);
    unsigned used = used_below(totals, DWORD_SGPR0, DWORD_TTMP0);
    if (!descriptor || phys_first_dword(descriptor) + DESCRIPTOR_SGPRS != used)
        return used;
    unsigned others = used_below(totals, DWORD_SGPR0, phys_first_dword(descriptor));
    return MIN(used, (others + 2 * DESCRIPTOR_SGPRS - 1) & -DESCRIPTOR_SGPRS);
}

RegisterUsage usage_of(Function *fn)
{
    const UsageTotals *totals = totals_of(fn);
    const DwordTotals *dwords = totals->dwords;
    bool is_lowered = frame_is_lowered(fn);
    unsigned flat_scratch = phys_first_dword(REG_FLAT_SCR), vcc = phys_first_dword(REG_VCC);
    RegisterUsage usage = {
        .sgprs =
            is_lowered ? used_below(totals, DWORD_SGPR0, DWORD_TTMP0) : sgprs_once_packed(totals),
        .vgprs = is_lowered ? vgprs_as_counted(totals) : vgprs_once_packed(totals),
        .agprs = used_below(totals, DWORD_AGPR0, DWORD_COUNT),
        .uses_vcc = dwords[vcc].operands || dwords[vcc + 1].operands,
        /* Every flat instruction names it, but it is not set up for those alone. */
        .uses_flat_scratch =
            totals->flat_scratch_operands ||
            (dwords[flat_scratch].operands && occupancy_limits(fn)->has_flat_scratch_init),
        .has_virtual = totals->virtual_operands,
        .has_ds = totals->ds_instrs,
        .spilled_sgprs = totals->spilled_sgprs,
        .spilled_vgprs = totals->spilled_vgprs,
        .reloads = totals->reloads,
    };
    for (const DwordTotals *vgpr = &dwords[DWORD_VGPR0]; vgpr < &dwords[DWORD_AGPR0]; vgpr++)
        if (vgpr->operands && holds_spills(vgpr)) {
            usage.spilled_sgprs += vgpr->lane_writes;
            usage.reloads += vgpr->lane_reads;
        }
    return usage;
}
