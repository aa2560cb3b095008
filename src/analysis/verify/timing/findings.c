#include "analysis/verify/timing/findings.h"

#include "target/dwords.h"

static void clear_finding(void *finding)
{
    g_free(((TimingFinding *)finding)->fault.message);
}

GArray *findings_new(void)
{
    GArray *findings = g_array_new(false, false, sizeof(TimingFinding));
    g_array_set_clear_func(findings, clear_finding);
    return findings;
}

void findings_add(GArray *findings, Instr *mi, const Operand *op, const char *kind, unsigned key,
                  char *message)
{
    TimingFinding finding = {{mi->block, mi, op ? (int)(op - mi->operands) : -1, .kind = kind},
                             key};
    finding.fault.message = message;
    g_array_append_val(findings, finding);
}

static unsigned hash_family(const Instr *mi)
{
    return g_str_hash(label_printf("%.*s", SPAN_ARGS(opcode_family(mi->opcode))).text);
}

unsigned findings_key(const Instr *mi, const Instr *cause)
{
    return hash_family(mi) * 31 + (cause ? hash_family(cause) : 0);
}

static bool means_its_implicits(const Instr *mi)
{
    return mi->opcode == OP_S_NOP || mi->opcode == OP_INLINEASM ||
           (instr_is(mi, IS_RETURN) && !instr_is(mi, IS_CALL)) ||
           opcode_has(mi->opcode, TRAIT_RELATIVE);
}

Reg timing_register(const Gpu *gpu, const Instr *mi, const Operand *op)
{
    if (!operand_is_physical(op) || !(operand_is_def(op) || operand_reads(op)) ||
        phys_is_constant(op->reg))
        return NO_REG;
    /* A load of half a register leaves the other half alone, and does not read it. */
    if (opcode_has(mi->opcode, TRAIT_D16) && instr_tied_def(mi, (int)(op - mi->operands)) >= 0)
        return NO_REG;
    unsigned dword = phys_first_dword(op->reg);
    bool is_special = dword >= DWORD_SPECIAL0 && dword < DWORD_VGPR0;
    if (op->flags & REG_IMPLICIT && !is_special && !means_its_implicits(mi))
        return NO_REG;
    return dwords_of_operand(gpu, mi->opcode, op);
}
