#include "analysis/verify/timing/gaps.h"

#include "analysis/verify/timing/findings.h"
#include "target/counters.h"

enum { WIDE_ENOUGH = 100 };

static const struct {
    Feature flaw; /* FEATURE_COUNT if the table's GPUs say it all */
    const char *remedy;
} kinds[GAP_KINDS] = {
    [GAP_WAIT_STATES] = {FEATURE_COUNT, NULL},
    [GAP_VALUS] = {FEATURE_COUNT, "a V_NOP"},
    [GAP_PERMLANE] = {FEATURE_VCMPX_PERMLANE_HAZARD, "a VALU instruction other than V_NOP"},
    [GAP_VMEM_SOURCE] = {FEATURE_VMEM_TO_SCALAR_WRITE_HAZARD, "a wait for vm_vsrc(0)"},
    [GAP_SMEM_SOURCE] = {FEATURE_SMEM_TO_VECTOR_WRITE_HAZARD, "a scalar move"},
    [GAP_EXEC_READ] = {FEATURE_VCMPX_EXEC_WAR_HAZARD, "a wait for sa_sdst(0)"},
    [GAP_TRANS_USE] = {FEATURE_VALU_TRANS_USE_HAZARD, "a wait for va_vdst(0)"},
};

bool gap_matters_on(GapKind kind, const Gpu *gpu)
{
    return kinds[kind].flaw == FEATURE_COUNT || gpu_has(gpu, kinds[kind].flaw);
}

const char *gap_remedy(GapKind kind)
{
    return kinds[kind].remedy;
}

/* Inline assembly may be empty. */
static unsigned wait_states(const Instr *mi)
{
    enum { NOP_COUNT_MASK = 15 };
    if (mi->opcode == OP_S_NOP && mi->count && operand_is_imm(mi->operands))
        return 1 + (mi->operands->imm & NOP_COUNT_MASK);
    return mi->opcode != OP_INLINEASM;
}

static bool drains_dependency(const Instr *mi, DependencyCounter counter)
{
    return mi->opcode == OP_S_WAITCNT_DEPCTR && mi->count && operand_is_imm(mi->operands) &&
           dependency_count(mi->operands->imm, counter) == 0;
}

static bool drains(const Gpu *gpu, const Instr *mi, WaitCounter counter)
{
    Waits waits;
    return instr_is(mi, IS_SALU) &&
           waits_decode(gpu, mi->opcode, mi->operands, mi->count, &waits) &&
           waits.counts[counter_on(gpu, counter)] == 0;
}

static bool writes_scalar(const Instr *mi)
{
    FOR_OPERANDS (op, mi)
        if (operand_is_physical(op) && operand_is_def(op) && phys_bank(op->reg) == BANK_SGPR)
            return true;
    return false;
}

/* A transcendental result is safe after six more VALU instructions, or two more of its own unit. */
static unsigned trans_use_width(const Instr *mi, UnitSet units)
{
    if (units & UNIT_VECTOR_MEMORY || drains_dependency(mi, DEPENDENCY_VA_VDST))
        return WIDE_ENOUGH;
    return units & UNIT_TRANS ? 3 : instr_is(mi, IS_VALU);
}

unsigned gap_width(GapKind kind, const Gpu *gpu, const Instr *mi, UnitSet units)
{
    bool is_valu = instr_is(mi, IS_VALU);
    if (timing_skips(mi))
        return 0;
    if (!opcode_is_known(mi->opcode) && kind != GAP_WAIT_STATES)
        return WIDE_ENOUGH;
    switch (kind) {
    case GAP_VALUS: return is_valu;
    case GAP_PERMLANE: return is_valu && !opcode_has(mi->opcode, TRAIT_VECTOR_NOP);
    case GAP_VMEM_SOURCE:
        return is_valu || drains_dependency(mi, DEPENDENCY_VM_VSRC) ||
               (drains(gpu, mi, COUNTER_LOAD) && drains(gpu, mi, COUNTER_DS));
    case GAP_SMEM_SOURCE:
        return drains(gpu, mi, COUNTER_SCALAR) ||
               (units & UNIT_SALU && !instr_is(mi, IS_SOPP) && !opcode_has(mi->opcode, TRAIT_WAIT));
    case GAP_EXEC_READ:
        return (is_valu && writes_scalar(mi)) || drains_dependency(mi, DEPENDENCY_SA_SDST);
    case GAP_TRANS_USE: return trans_use_width(mi, units);
    default: return wait_states(mi);
    }
}
