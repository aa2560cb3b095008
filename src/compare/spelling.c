/* Memory operands, debug locations, flags and implicit operands do not count: each release prints
 * more of them, and none is part of the instruction that the hardware runs. */
#include "compare/spelling.h"

#include "compare/key.h"
#include "function/version.h"
#include "ir/assembly.h"

/* Pseudo-instructions that a later release put in the place of a plain one. */
static Opcode plain_opcode(Opcode opcode)
{
    switch (opcode) {
    case OP_PRED_COPY:
    case OP_WWM_COPY: return OP_COPY;
    case OP_SI_SPILL_S32_TO_VGPR: return OP_V_WRITELANE_B32;
    case OP_SI_RESTORE_S32_FROM_VGPR: return OP_V_READLANE_B32;
    case OP_AV_MOV_B32_IMM_PSEUDO: return OP_V_MOV_B32_e32;
    case OP_S_MOV_B64_IMM_PSEUDO: return OP_S_MOV_B64;
    case OP_S_WAITCNT_soft: return OP_S_WAITCNT;
    case OP_S_WAITCNT_VSCNT_soft: return OP_S_WAITCNT_VSCNT;
    default: return opcode;
    }
}

/* An older opcode may be missing from the table, so only its name can be compared. These infixes
 * came and went, and say only what the operands show too. */
static uint64_t opcode_key(Opcode opcode)
{
    static const char *const infixes[] = {"_t16", "_fake16", "_ec"};
    uint64_t key = 1;
    for (Span rest = span_of(opcode_name(plain_opcode(opcode))); span_length(rest);) {
        for (size_t i = 0; i < G_N_ELEMENTS(infixes); i++)
            span_take_prefix(&rest, infixes[i]);
        if (span_length(rest))
            key = key_mix(key, (unsigned char)*rest.start++);
    }
    return key;
}

/* Those of inline asm hold the numbers of register classes, and the others name metadata. */
static bool is_noise(const Instr *mi, const Operand *op)
{
    if (op->kind == OPERAND_REG_MASK || op->flags & REG_IMPLICIT)
        return true;
    bool is_asm = opcode_is_assembly(mi->opcode);
    return op->kind == OPERAND_TEXT && (is_asm || *op->symbol->text == '!');
}

static bool is_zero(const Operand *op)
{
    return operand_is_imm(op) && !op->imm;
}

/* -1 was once printed as 4294967295, and SDWA's sext was once bit 0 of the modifiers. */
static uint32_t blurred(const Instr *mi, int64_t value)
{
    enum { OLD_SEXT = 1, SEXT = 16 };
    return instr_is(mi, IS_SDWA) && value == SEXT ? OLD_SEXT : (uint32_t)value;
}

uint64_t spelling_key(const Instr *mi)
{
    uint64_t key = opcode_key(mi->opcode);
    FOR_OPERANDS (op, mi)
        if (operand_is_imm(op) && op->imm)
            key = key_mix(key, blurred(mi, op->imm));
        else if (op->kind == OPERAND_SUBREG_INDEX)
            key = key_mix(key, op->subreg);
        else if (op->kind == OPERAND_SYMBOL && op->symbol->name)
            key = key_mix(key, g_str_hash(op->symbol->name));
    return key;
}

typedef struct Speller {
    const Function *fn;
    const Instr *mi;
    const Operand *next;
} Speller;

static const Operand *next_operand(Speller *speller, bool skips_zeros)
{
    const Operand *end = speller->mi->operands + speller->mi->count;
    while (speller->next < end &&
           (is_noise(speller->mi, speller->next) || (skips_zeros && is_zero(speller->next))))
        speller->next++;
    return speller->next < end ? speller->next++ : NULL;
}

/* A class that allows VGPRs or AGPRs is a later release's way to ask for VGPRs. */
static Bank bank_of(const Function *fn, Reg reg)
{
    Bank banks = reg ? reg_banks(fn, reg) : 0;
    return banks == BANK_VECTOR ? BANK_VGPR : banks;
}

static bool same_symbol(const Instr *mi, const Symbol *a, const Symbol *b, bool across_versions)
{
    bool offset_moved = across_versions && mi->opcode == OP_SI_PC_ADD_REL_OFFSET;
    return g_strcmp0(a->name, b->name) == 0 && g_strcmp0(a->target_flags, b->target_flags) == 0 &&
           (a->number == b->number || offset_moved);
}

static bool same_operand(const Speller *sides, const Operand *a, const Operand *b,
                         bool across_versions)
{
    if (a->kind != b->kind)
        return false;
    switch (a->kind) {
    case OPERAND_REG:
        return operand_is_def(a) == operand_is_def(b) &&
               bank_of(sides[0].fn, a->reg) == bank_of(sides[1].fn, b->reg) &&
               (!a->reg || !b->reg ||
                operand_width(sides[0].fn, a) == operand_width(sides[1].fn, b));
    case OPERAND_IMM:
        return across_versions ? blurred(sides->mi, a->imm) == blurred(sides->mi, b->imm) &&
                                     (a->imm == b->imm || MAX(a->imm, b->imm) <= UINT32_MAX)
                               : a->imm == b->imm;
    case OPERAND_SYMBOL: return same_symbol(sides->mi, a->symbol, b->symbol, across_versions);
    case OPERAND_FRAME: return a->symbol->fixed == b->symbol->fixed;
    case OPERAND_BLOCK: return true;
    default: return operand_same(a, b);
    }
}

/* Releases add and remove operands whose usual value is 0. */
bool spelling_same(const Function *earlier_fn, const Instr *earlier, const Function *later_fn,
                   const Instr *later)
{
    if (earlier->opcode != later->opcode &&
        opcode_key(earlier->opcode) != opcode_key(later->opcode))
        return false;
    bool across_versions = version_of(earlier_fn) != version_of(later_fn);
    bool skips_zeros =
        across_versions && instr_explicit_count(earlier) != instr_explicit_count(later);
    Speller sides[] = {{earlier_fn, earlier, earlier->operands},
                       {later_fn, later, later->operands}};
    for (;;) {
        const Operand *a = next_operand(&sides[0], skips_zeros),
                      *b = next_operand(&sides[1], skips_zeros);
        if (!a || !b)
            return !a && !b;
        if (!same_operand(sides, a, b, across_versions))
            return false;
    }
}
