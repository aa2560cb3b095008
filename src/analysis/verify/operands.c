/* What can be wrong with an instruction whatever surrounds it. */
#include "analysis/cfg/cfg.h"
#include "analysis/verify/verifier.h"
#include "function/version.h"
#include "ir/memory_operand.h"
#include "text/print.h"

#include <inttypes.h>

/* The table is the current LLVM's. An older one gave some opcodes other operands, and drew its
 * classes more loosely. */
static bool is_older(const Function *fn)
{
    return version_of(fn) < version_current();
}

static bool fits_looser_class(const Function *fn, const Instr *mi, int index)
{
    const Operand *op = &mi->operands[index];
    RegClass wanted = opcode_operand_class(mi->opcode, index, &fn->gpu);
    return wanted && operand_is_virtual(op) && reg_banks(fn, op->reg) & class_banks(wanted) &&
           16 * operand_width(fn, op) == MAX(class_bits(wanted), 32);
}

static void check_encoding(Verifier *verifier, Instr *mi)
{
    Candidate candidate = instr_candidate(verifier->fn, mi);
    int culprit;
    Label why;
    if (legal_encoding(&candidate, &culprit, &why))
        return;
    bool may_be_legal =
        !instr_is_understood(mi) || (culprit >= 0 && fits_looser_class(verifier->fn, mi, culprit));
    if (!may_be_legal || !is_older(verifier->fn))
        verifier_report(verifier, mi, culprit < 0 ? NULL : &mi->operands[culprit],
                        "illegal-operand", "%s", why.text);
}

static bool has_implicit(const Instr *mi, Reg reg, bool as_def)
{
    FOR_OPERANDS (op, mi)
        if (operand_is_physical(op) && operand_is_def(op) == as_def &&
            (op->reg == reg || (reg == REG_VCC && op->reg == REG_VCC_LO)))
            return true;
    return false;
}

/* A call's operands are whatever its convention needs. */
static void check_implicits(Verifier *verifier, Instr *mi)
{
    const Implicits *implicits = opcode_implicits(mi->opcode);
    if (instr_is(mi, IS_CALL))
        return;
    for (int i = 0; i < implicits->def_count + implicits->use_count; i++) {
        bool is_def = i < implicits->def_count;
        if (!has_implicit(mi, implicits->regs[i], is_def) &&
            (implicits->regs[i] == REG_EXEC || !is_older(verifier->fn)))
            verifier_report(verifier, mi, NULL, "missing-implicit",
                            "%s needs the operand 'implicit%s %s'", opcode_name(mi->opcode),
                            is_def ? "-def" : "", phys_label(implicits->regs[i]).text);
    }
}

/* Every dword has halves, even where they are no registers of their own. */
static bool has_subreg(RegClass rc, SubReg subreg)
{
    if (subreg_parts(subreg) == 1)
        return class_bits(rc) >= 32 * (subreg_first(subreg) / 2 + 1);
    return class_narrow(rc, subreg, NO_CLASS) == rc;
}

static void check_generic_class(Verifier *verifier, Instr *mi, const Operand *op)
{
    const Function *fn = verifier->fn;
    if (!vreg_of(fn, op->reg)->kind.type)
        verifier_report(verifier, mi, op, "no-class", "the generic register %s has no type",
                        reg_label(fn, op->reg).text);
    else if (verifier->is_selected && !(op->flags & REG_DEBUG))
        verifier_report(verifier, mi, op, "no-class",
                        "%s has no register class, though the function is selected",
                        reg_label(fn, op->reg).text);
    else if (op->subreg)
        verifier_report(verifier, mi, op, "bad-subregister",
                        "the generic register %s can have no subregister",
                        reg_label(fn, op->reg).text);
}

static void check_class(Verifier *verifier, Instr *mi, const Operand *op)
{
    const Function *fn = verifier->fn;
    const VRegKind *kind = &vreg_of(fn, op->reg)->kind;
    if (!kind->rc && !kind->type)
        verifier_report(verifier, mi, op, "no-class", "%s has no register class",
                        reg_label(fn, op->reg).text);
    else if (class_is_generic(kind->rc))
        check_generic_class(verifier, mi, op);
    else if (op->subreg && class_is_known(kind->rc) && !has_subreg(kind->rc, op->subreg))
        verifier_report(verifier, mi, op, "bad-subregister", "%s is in class %s, which has no %s",
                        reg_label(fn, op->reg).text, class_name(kind->rc),
                        subreg_label(op->subreg).text);
}

static void check_virtual(Verifier *verifier, Instr *mi, const Operand *op)
{
    const Function *fn = verifier->fn;
    check_class(verifier, mi, op);
    if (verifier->declares_no_vregs)
        verifier_report(verifier, mi, op, "wrong-property", "%s is virtual, but noVRegs is true",
                        reg_label(fn, op->reg).text);
    if (!operand_is_def(op))
        return;
    if (op->flags & REG_UNDEF && !op->subreg && verifier->tracks_liveness)
        verifier_report(verifier, mi, op, "bad-flag",
                        "undef on a def of the whole of %s means nothing",
                        reg_label(fn, op->reg).text);
    if (op->subreg && verifier->declares_ssa)
        verifier_report(verifier, mi, op, "not-ssa",
                        "only part of %s is defined, but isSSA is true",
                        reg_label(fn, op->reg).text);
}

static void check_tie(Verifier *verifier, Instr *mi, const Operand *use)
{
    const Function *fn = verifier->fn;
    int index = instr_tied_def(mi, (int)(use - mi->operands));
    if (index < 0 || index >= mi->count || (!use->tied && !instr_is_understood(mi)))
        return;
    const Operand *def = &mi->operands[index];
    if (!operand_is_reg(use) || !operand_is_reg(def))
        verifier_report(verifier, mi, use, "broken-tie",
                        "%s is tied to %s, so both must be registers", operand_label(fn, use).text,
                        operand_label(fn, def).text);
    else if (operand_is_physical(use) && operand_is_physical(def) && use->reg != def->reg &&
             !(use->flags & REG_IMPLICIT))
        verifier_report(verifier, mi, use, "broken-tie",
                        "%s is tied to %s, so they must be the same", operand_label(fn, use).text,
                        operand_label(fn, def).text);
}

static const char *type_of(const Function *fn, const Operand *op)
{
    return operand_is_virtual(op) ? vreg_of(fn, op->reg)->kind.type : NULL;
}

/* Types are kept as written, spaces and all. */
static bool same_type(const char *a, const char *b)
{
    for (;; a++, b++) {
        while (*a == ' ')
            a++;
        while (*b == ' ')
            b++;
        if (*a != *b || !*a)
            return *a == *b;
    }
}

/* The target's own generic opcodes make no promise about types. */
static bool is_typed_by_table(const Instr *mi)
{
    return instr_is(mi, IS_GENERIC) && !opcode_has(mi->opcode, TRAIT_TARGET_GENERIC);
}

static void check_generic_types(Verifier *verifier, Instr *mi)
{
    const Function *fn = verifier->fn;
    int count = MIN(mi->count, opcode_operand_count(mi->opcode));
    for (int i = 0; i < count; i++) {
        const Operand *op = &mi->operands[i];
        unsigned group = opcode_operand(mi->opcode, i)->generic_type;
        if (!group)
            continue;
        if (!type_of(fn, op)) {
            verifier_report(verifier, mi, op, "wrong-type",
                            "%s of %s must be a register with a type",
                            legal_operand_label(mi->opcode, i).text, opcode_name(mi->opcode));
            return;
        }
        int first = 0;
        while (opcode_operand(mi->opcode, first)->generic_type != group)
            first++;
        const Operand *model = &mi->operands[first];
        if (first < i && !same_type(type_of(fn, model), type_of(fn, op)))
            verifier_report(verifier, mi, op, "wrong-type",
                            "%s is %s and %s is %s, but %s needs them alike",
                            operand_label(fn, model).text, type_of(fn, model),
                            operand_label(fn, op).text, type_of(fn, op), opcode_name(mi->opcode));
    }
}

static bool is_vector(const Function *fn, const Operand *op)
{
    return operand_is_reg(op) && op->reg && reg_banks(fn, op->reg) &&
           !(reg_banks(fn, op->reg) & BANK_SGPR);
}

/* Instruction selection leaves such copies for si-fix-sgpr-copies, so SSA form may have them. Where
 * all is physical, only a copy to vcc has a meaning: it compares each lane with zero. */
static void check_copy(Verifier *verifier, Instr *mi)
{
    Function *fn = verifier->fn;
    const Operand *to = &mi->operands[0], *from = &mi->operands[1];
    if (!is_vector(fn, from) || !operand_is_reg(to) || !to->reg ||
        reg_banks(fn, to->reg) != BANK_SGPR)
        return;
    bool is_ssa = !verifier->denies_ssa && cfg_is_ssa(fn);
    if (!is_ssa || !(vreg_count(fn) || reg_overlaps(to->reg, REG_VCC)))
        verifier_report(verifier, mi, from, "illegal-copy",
                        "no move copies the vector register %s to the scalar %s",
                        operand_label(fn, from).text, operand_label(fn, to).text);
}

static void check_flags(Verifier *verifier, Instr *mi, const Operand *op)
{
    if (op->flags & (operand_is_def(op) ? REG_KILLED : REG_DEAD))
        verifier_report(verifier, mi, op, "bad-flag",
                        "only a use can be killed, and only a def dead");
    if (operand_is_physical(op) && op->subreg)
        verifier_report(verifier, mi, op, "bad-subregister",
                        "a physical register takes no subregister index");
}

static void check_memory(Verifier *verifier, Instr *mi)
{
    if (!opcode_is_known(mi->opcode) || mi->opcode == OP_BUNDLE || mi->opcode == OP_INLINEASM)
        return;
    unsigned flags = memory_operand_flags(mi);
    bool loads = !instr_is(mi, IS_LOADS) && flags & MEM_LOAD;
    if (loads || (!instr_is(mi, IS_STORES) && flags & MEM_STORE))
        verifier_report(verifier, mi, NULL, "bad-memory",
                        "its memory operand is a %s, which %s never does", loads ? "load" : "store",
                        opcode_name(mi->opcode));
}

/* LLVM's verifier takes any 64-bit integer, and the encoder then keeps its low half. The hardware
 * extends that with zeros, unless the opcode is signed. */
static void check_wide_literal(Verifier *verifier, Instr *mi, const Operand *op)
{
    const Gpu *gpu = &verifier->fn->gpu;
    int index = (int)(op - mi->operands);
    bool is_encoded = instr_is(mi, IS_SOP1 | IS_SOP2 | IS_SOPC | IS_VOPC) ||
                      opcode_has(mi->opcode, TRAIT_TERMINATOR_MOVE);
    if (!is_encoded || opcode_operand(mi->opcode, index)->type != TYPE_I64 ||
        gpu_has(gpu, FEATURE_64_BIT_LITERALS) || legal_inline_constant(gpu, TYPE_I64, op->imm))
        return;
    int64_t read = (uint32_t)op->imm;
    if (opcode_has(mi->opcode, TRAIT_SIGNED_64))
        read = (int32_t)op->imm;
    if (read != op->imm)
        verifier_report(verifier, mi, op, "wide-literal",
                        "a literal has 32 bits on %s, so %s reads %" PRId64 " as 0x%" PRIx64,
                        gpu->name, opcode_name(mi->opcode), op->imm, read);
}

void verify_operands(Verifier *verifier, Instr *mi)
{
    check_encoding(verifier, mi);
    check_implicits(verifier, mi);
    FOR_OPERANDS (op, mi) {
        if (operand_is_virtual(op))
            check_virtual(verifier, mi, op);
        if (operand_is_imm(op) && (op->imm < 0 || op->imm > INT32_MAX))
            check_wide_literal(verifier, mi, op);
        check_flags(verifier, mi, op);
        if (!operand_is_def(op))
            check_tie(verifier, mi, op);
    }
    if (mi->memory)
        check_memory(verifier, mi);
    if (is_typed_by_table(mi))
        check_generic_types(verifier, mi);
    if (mi->opcode == OP_COPY && mi->count >= 2)
        check_copy(verifier, mi);
    if (mi->opcode == OP_SI_ILLEGAL_COPY)
        verifier_report(verifier, mi, NULL, "illegal-copy",
                        "SI_ILLEGAL_COPY stands for a copy that no instruction can make");
}
