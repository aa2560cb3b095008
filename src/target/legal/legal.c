/* An operand is judged alone, by its kind and class, and then with the others, by what they share:
 * the literal dword and the constant bus. */
#include "target/legal/fields.h"
#include "target/modifiers.h"

#include <inttypes.h>

#define NAME(candidate, index) legal_operand_label((candidate)->opcode, index).text

enum { MOST_BUS_SLOTS = 2 };

typedef enum Standard { AS_VERIFIER, AS_PASS } Standard;

Label legal_operand_label(Opcode opcode, int index)
{
    const char *name = operand_name_text(opcode_operand(opcode, index)->name);
    return name ? label_printf("%s", name) : label_printf("operand %d", index);
}

static Bank banks_of(const Candidate *candidate, const Operand *op)
{
    if (!operand_is_reg(op) || !op->reg)
        return 0;
    if (reg_is_physical(op->reg))
        return phys_bank(op->reg);
    RegClass rc = candidate->class_of(candidate->function, op->reg);
    return rc ? class_banks(rc) : 0;
}

/* Constants. */

/* An immediate may be written in words, as S_DELAY_ALU's is, or with target flags. */
static bool is_unread_immediate(const Operand *op)
{
    return op->kind == OPERAND_TEXT ||
           (op->kind == OPERAND_SYMBOL && !strpbrk(op->symbol->text, "@&<%"));
}

static bool is_inline(const Candidate *candidate, const OperandInfo *info, const Operand *op)
{
    if (!operand_is_imm(op) || info->takes == TAKES_KIMM)
        return false;
    if (candidate->opcode == OP_AV_MOV_B64_IMM_PSEUDO) /* it becomes two 32-bit moves */
        return legal_inline_constant(candidate->gpu, TYPE_I32, op->imm) &&
               legal_inline_constant(candidate->gpu, TYPE_I32, op->imm >> 32);
    return legal_inline_constant(candidate->gpu, info->type, op->imm);
}

bool legal_is_literal(const Candidate *candidate, int index)
{
    const Operand *op = &candidate->operands[index];
    if (operand_is_reg(op) || is_unread_immediate(op))
        return false;
    const OperandInfo *info = opcode_operand(candidate->opcode, index);
    return info->takes >= TAKES_LITERAL && !is_inline(candidate, info, op);
}

static Label constant_label(const Operand *op)
{
    if (operand_is_imm(op))
        return label_printf("%" PRId64, op->imm);
    return label_printf("%s", op->kind >= OPERAND_FRAME ? op->symbol->text : "this operand");
}

static bool has_short_encoding(Opcode opcode)
{
    return !opcode_is(opcode, IS_VOP3 | IS_VOP3P | IS_SDWA | IS_DPP) &&
           opcode_is(opcode, IS_VOP1 | IS_VOP2 | IS_VOPC | IS_SOP1 | IS_SOP2 | IS_SOPC) &&
           opcode_operand_index(opcode, OPND_IMM) < 0;
}

/* A literal has 32 bits: the high half of a double, or the low half of an integer. Whether an
 * integer is then sign-extended depends on the opcode, so only a positive one is safe. */
static bool check_wide_literal(const Candidate *candidate, int index, Label *why)
{
    ValueType type = opcode_operand(candidate->opcode, index)->type;
    int64_t value = candidate->operands[index].imm;
    bool is_integer = type == TYPE_I64 || type == TYPE_V2I32 || type == TYPE_V2F32;
    if (type == TYPE_F64 ? (uint32_t)value == 0 : !is_integer || (value >= 0 && value <= INT32_MAX))
        return true;
    if (is_integer && value >= INT32_MIN && value <= UINT32_MAX)
        return REFUSE(why,
                      "%s has 64 bits, and the 32-bit literal for %" PRId64
                      " has its top bit set, so it might be extended wrongly",
                      NAME(candidate, index), value);
    if (gpu_has(candidate->gpu, FEATURE_64_BIT_LITERALS) && has_short_encoding(candidate->opcode))
        return true;
    return REFUSE(why, "a literal in %s gives only the %s 32 bits, and 0x%" PRIx64 " needs all 64",
                  NAME(candidate, index), is_integer ? "low" : "high", value);
}

static bool is_half_scalar_transcendental(Opcode opcode)
{
    return opcode == OP_V_S_EXP_F16_e64 || opcode == OP_V_S_LOG_F16_e64 ||
           opcode == OP_V_S_RCP_F16_e64 || opcode == OP_V_S_RSQ_F16_e64 ||
           opcode == OP_V_S_SQRT_F16_e64;
}

static bool check_inline(const Candidate *candidate, int index, Label *why)
{
    const Gpu *gpu = candidate->gpu;
    ValueType type = opcode_operand(candidate->opcode, index)->type;
    int64_t value = candidate->operands[index].imm;
    if ((type == TYPE_V2I32 || type == TYPE_V2F32) && (value < 0 || value > INT32_MAX) &&
        !legal_inline_constant(gpu, TYPE_NONE, value))
        return REFUSE(why,
                      "a constant in %s gives only the low 32 bits, and 0x%" PRIx64 " needs all 64",
                      NAME(candidate, index), value);
    bool misreads =
        (gpu_has(gpu, FEATURE_MFMA_INLINE_LITERAL_BUG) && opcode_is(candidate->opcode, IS_MAI) &&
         opcode_operand(candidate->opcode, index)->name == OPND_SRC2) ||
        is_half_scalar_transcendental(candidate->opcode);
    return !misreads || REFUSE(why, "%s misreads an inline constant in %s of %s", gpu->name,
                               NAME(candidate, index), opcode_name(candidate->opcode));
}

static bool check_source_constant(const Candidate *candidate, int index, Standard standard,
                                  Label *why)
{
    const Operand *op = &candidate->operands[index];
    const OperandInfo *info = opcode_operand(candidate->opcode, index);
    if (opcode_is(candidate->opcode, IS_SDWA))
        return REFUSE(why, "%s of an SDWA instruction must be a register", NAME(candidate, index));
    if (standard == AS_PASS && info->type == TYPE_V2F32 && candidate->gpu->generation >= 12 &&
        operand_is_imm(op) && (int32_t)op->imm != op->imm >> 32)
        return REFUSE(why,
                      "%s gives both lanes of %s the same constant, and the halves of 0x%" PRIx64
                      " differ",
                      candidate->gpu->name, NAME(candidate, index), op->imm);
    if (is_inline(candidate, info, op))
        return standard == AS_VERIFIER || check_inline(candidate, index, why);
    if (info->takes == TAKES_INLINE)
        return REFUSE(why, "%s of %s takes only registers and inline constants, and %s is neither",
                      NAME(candidate, index), opcode_name(candidate->opcode),
                      constant_label(op).text);
    if (op->kind == OPERAND_FRAME && standard == AS_VERIFIER)
        return true;
    if (opcode_is(candidate->opcode, IS_VOP3) && !gpu_has(candidate->gpu, FEATURE_VOP3_LITERAL))
        return REFUSE(why,
                      "%s is no inline constant for %s, and %s allows no literal in a VOP3 "
                      "instruction such as %s",
                      constant_label(op).text, NAME(candidate, index), candidate->gpu->name,
                      opcode_name(candidate->opcode));
    return standard == AS_VERIFIER || !operand_is_imm(op) ||
           check_wide_literal(candidate, index, why);
}

static bool check_constant(const Candidate *candidate, int index, Standard standard, Label *why)
{
    const Operand *op = &candidate->operands[index];
    const OperandInfo *info = opcode_operand(candidate->opcode, index);
    if (is_unread_immediate(op) && standard == AS_VERIFIER && info->takes != TAKES_REGISTER)
        return true;
    /* A frame index stands for whatever frame lowering will make of it. */
    bool is_frame = op->kind == OPERAND_FRAME;
    switch (info->takes) {
    case TAKES_ANY:
    case TAKES_BLOCK:
        if (standard == AS_VERIFIER ||
            !opcode_operand_class(candidate->opcode, index, candidate->gpu))
            return true;
        G_GNUC_FALLTHROUGH;
    case TAKES_REGISTER:
        return (is_frame && standard == AS_VERIFIER) ||
               REFUSE(why, "%s of %s must be a register", NAME(candidate, index),
                      opcode_name(candidate->opcode));
    case TAKES_IMMEDIATE:
    case TAKES_KIMM:
        return operand_is_imm(op) || is_frame || opcode_is(candidate->opcode, IS_GENERIC) ||
               !opcode_is(candidate->opcode, IS_SALU | IS_VALU) ||
               REFUSE(why, "%s must be an immediate", NAME(candidate, index));
    default: return check_source_constant(candidate, index, standard, why);
    }
}

/* Registers. */

static const char *bank_phrase(Bank banks)
{
    static const char *const phrases[] = {"a register",        "an SGPR",   "a VGPR",
                                          "an SGPR or a VGPR", "an AGPR",   "an SGPR or an AGPR",
                                          "a VGPR or an AGPR", "a register"};
    return phrases[banks];
}

static bool refuse_class(const Candidate *candidate, int index, RegClass wanted, Label *why)
{
    const Operand *op = &candidate->operands[index];
    Bank banks = banks_of(candidate, op);
    if (banks && class_banks(wanted) && !(banks & class_banks(wanted)))
        return REFUSE(why, "%s of %s must be %s, not %s", NAME(candidate, index),
                      opcode_name(candidate->opcode), bank_phrase(class_banks(wanted)),
                      bank_phrase(banks));
    if (reg_is_physical(op->reg))
        return REFUSE(why, "%s must be in class %s, and %s is not", NAME(candidate, index),
                      class_name(wanted), phys_label(op->reg).text);
    return REFUSE(why, "%s must be in class %s, and %s%s%s is not", NAME(candidate, index),
                  class_name(wanted), op->subreg ? subreg_label(op->subreg).text : "",
                  op->subreg ? " of " : "",
                  class_name(candidate->class_of(candidate->function, op->reg)));
}

static bool is_misaligned(const Operand *op, RegClass rc)
{
    if (reg_is_physical(op->reg))
        return phys_bank(op->reg) != BANK_SGPR && phys_dwords(op->reg) > 1 &&
               phys_first_dword(op->reg) % 2;
    unsigned bits = op->subreg ? 16 * subreg_parts(op->subreg) : class_bits(rc);
    return bits > 32 && !(class_banks(rc) & BANK_SGPR) &&
           (!class_is_aligned(rc) || subreg_first(op->subreg) % 4);
}

static bool check_class(const Candidate *candidate, int index, Label *why)
{
    const Operand *op = &candidate->operands[index];
    RegClass wanted = opcode_operand_class(candidate->opcode, index, candidate->gpu), rc = NO_CLASS;
    if (!wanted)
        return true;
    /* A 16-bit source that takes SGPRs names them whole. */
    if (class_bits(wanted) == 16 && class_within(CLASS_sreg_32, wanted) &&
        banks_of(candidate, op) == BANK_SGPR)
        wanted = CLASS_sreg_32;
    bool fits;
    if (reg_is_physical(op->reg)) {
        fits = class_contains(wanted, op->reg);
    } else {
        rc = candidate->class_of(candidate->function, op->reg);
        if (!class_is_known(rc))
            return true;
        fits = op->subreg ? class_narrow(rc, op->subreg, wanted) == rc : class_within(rc, wanted);
    }
    if (gpu_has(candidate->gpu, FEATURE_VGPR_ALIGN2) && is_misaligned(op, rc) &&
        candidate->opcode != OP_AV_MOV_B64_IMM_PSEUDO && candidate->opcode != OP_V_MOV_B64_PSEUDO &&
        !opcode_is(candidate->opcode, IS_SPILL))
        return REFUSE(why, "%s must start at an even register on %s", NAME(candidate, index),
                      candidate->gpu->name);
    return fits || refuse_class(candidate, index, wanted, why);
}

/* What a memory instruction loads and stores goes through one register file. */
static bool check_memory_data(const Candidate *candidate, int index, Label *why)
{
    static const OperandName data[] = {OPND_VDST, OPND_VDATA, OPND_DATA0, OPND_DATA1};
    bool is_agpr = banks_of(candidate, &candidate->operands[index]) == BANK_AGPR, is_data = false;
    OperandName name = opcode_operand(candidate->opcode, index)->name;
    for (size_t i = 0; i < G_N_ELEMENTS(data); i++)
        is_data |= name == data[i];
    if (!is_data)
        return true;
    if (is_agpr && !gpu_has(candidate->gpu, FEATURE_GFX90A_INSTS))
        return REFUSE(why, "%s is an AGPR, which %s cannot load or store", NAME(candidate, index),
                      candidate->gpu->name);
    for (size_t i = 0; i < G_N_ELEMENTS(data); i++) {
        const Operand *other = legal_named(candidate, data[i]);
        if (other && banks_of(candidate, other) &&
            is_agpr != (banks_of(candidate, other) == BANK_AGPR))
            return REFUSE(why, "%s and %s must be both VGPRs or both AGPRs", NAME(candidate, index),
                          operand_name_text(data[i]));
    }
    return true;
}

static bool is_packed_single(const OperandInfo *info)
{
    return info->type == TYPE_V2F32 && info->name >= OPND_SRC0 && info->name <= OPND_SRC2;
}

static bool check_scalar_source(const Candidate *candidate, int index, Label *why)
{
    const Gpu *gpu = candidate->gpu;
    Opcode opcode = candidate->opcode;
    const OperandInfo *info = opcode_operand(opcode, index);
    if ((opcode == OP_V_ACCVGPR_WRITE_B32_e64 && !gpu_has(gpu, FEATURE_GFX90A_INSTS)) ||
        (opcode_is(opcode, IS_SDWA) && !gpu_has(gpu, FEATURE_SDWA_SCALAR)))
        return REFUSE(why, "%s of %s cannot be an SGPR on %s", NAME(candidate, index),
                      opcode_name(opcode), gpu->name);
    if (gpu->generation >= 12 && is_packed_single(info) && opcode_is(opcode, IS_VOP3P)) {
        const Operand *modifiers =
            legal_named(candidate, OPND_SRC0_MODIFIERS + (info->name - OPND_SRC0));
        if (modifiers && operand_is_imm(modifiers) &&
            modifiers->imm & (MODIFIER_OP_SEL | MODIFIER_OP_SEL_HI))
            return REFUSE(why,
                          "%s selects its high half, but %s reads only the low half of an "
                          "SGPR pair there",
                          NAME(candidate, index), gpu->name);
    }
    if (candidate->operands[index].reg == REG_SRC_FLAT_SCRATCH_BASE_HI &&
        opcode_is(opcode, IS_SALU)) {
        const OperandInfo *first = opcode_operand(opcode, opcode_def_count(opcode));
        RegClass result = opcode_operand_class(opcode, 0, gpu);
        if (first->type == TYPE_I64 || (result && class_bits(result) == 64))
            return REFUSE(why,
                          "$src_flat_scratch_base_hi is misread by a 64-bit scalar "
                          "instruction such as %s",
                          opcode_name(opcode));
    }
    return true;
}

static bool check_register(const Candidate *candidate, int index, Label *why)
{
    const Operand *op = &candidate->operands[index];
    OperandTakes takes = opcode_operand(candidate->opcode, index)->takes;
    if (takes == TAKES_IMMEDIATE || takes == TAKES_KIMM || takes == TAKES_BLOCK)
        return REFUSE(why, "%s must be %s, not a register", NAME(candidate, index),
                      takes == TAKES_BLOCK ? "a block" : "an immediate");
    /* Until selection is finalised, the stack's buffer has a name that is in no operand's class. */
    if (!op->reg || op->reg == REG_PRIVATE_RSRC_REG)
        return true;
    if (!check_class(candidate, index, why))
        return false;
    if (opcode_is(candidate->opcode, IS_MUBUF | IS_MTBUF | IS_IMAGE | IS_FLAT | IS_DS))
        return check_memory_data(candidate, index, why);
    return operand_is_def(op) || banks_of(candidate, op) != BANK_SGPR ||
           check_scalar_source(candidate, index, why);
}

static bool check_alone(const Candidate *candidate, int index, Standard standard, Label *why)
{
    if (operand_is_reg(&candidate->operands[index]))
        return check_register(candidate, index, why);
    return check_constant(candidate, index, standard, why);
}

/* What operands share. */

static bool check_literal(const Candidate *candidate, int index, Standard standard, Label *why)
{
    const Operand *op = &candidate->operands[index];
    if (!legal_is_literal(candidate, index))
        return true;
    for (int i = 0; i < candidate->count; i++) {
        const Operand *other = &candidate->operands[i];
        if (i == index || !legal_is_literal(candidate, i))
            continue;
        bool has_frame = op->kind == OPERAND_FRAME || other->kind == OPERAND_FRAME;
        if (standard == AS_VERIFIER && (has_frame || i > index))
            continue;
        if (other->kind == OPERAND_FRAME && opcode_is(candidate->opcode, IS_SALU))
            return REFUSE(why,
                          "%s holds a frame index, which may need the one literal that %s allows",
                          NAME(candidate, i), candidate->gpu->name);
        if (!operand_same(op, other))
            return REFUSE(why, "%s already holds the one literal that %s allows",
                          NAME(candidate, i), candidate->gpu->name);
    }
    return true;
}

int legal_bus_limit(const Gpu *gpu, Opcode opcode)
{
    switch (opcode) {
    case OP_V_LSHLREV_B64_e64:
    case OP_V_LSHLREV_B64_pseudo_e32:
    case OP_V_LSHLREV_B64_pseudo_e64:
    case OP_V_LSHRREV_B64_e64:
    case OP_V_ASHRREV_I64_e64:
    case OP_V_LSHL_B64_e64:
    case OP_V_LSHR_B64_e64:
    case OP_V_ASHR_I64_e64: return 1;
    default: return gpu->generation >= 10 ? MOST_BUS_SLOTS : 1;
    }
}

static bool uses_bus(const Candidate *candidate, int index, Standard standard)
{
    const Operand *op = &candidate->operands[index];
    if (!operand_is_reg(op))
        return legal_is_literal(candidate, index) &&
               (standard == AS_PASS || op->kind != OPERAND_FRAME);
    if (operand_is_def(op) || op->reg == REG_SGPR_NULL || op->reg == REG_SGPR_NULL64)
        return false;
    if (op->flags & REG_IMPLICIT)
        return op->reg == REG_VCC || op->reg == REG_VCC_LO || op->reg == REG_M0;
    if (banks_of(candidate, op) != BANK_SGPR)
        return false;
    if (standard == AS_PASS)
        return true;
    /* The lane number of V_WRITELANE_B32 has a path of its own from m0. */
    OperandName name = opcode_operand(candidate->opcode, index)->name;
    return name >= OPND_SRC0 && name <= OPND_SRC3 &&
           !(candidate->opcode == OP_V_WRITELANE_B32 && op->reg == REG_M0);
}

static bool shares_slot(const Operand *a, const Operand *b, Standard standard)
{
    if (standard == AS_PASS || !operand_is_reg(a) || !operand_is_reg(b))
        return operand_same(a, b);
    return a->reg == b->reg ||
           ((a->flags | b->flags) & REG_IMPLICIT && reg_overlaps(a->reg, b->reg));
}

static Label slot_label(const Candidate *candidate, int index)
{
    const Operand *op = &candidate->operands[index];
    if (operand_is_reg(op) && op->flags & REG_IMPLICIT)
        return label_printf("the implicit read of %s", phys_label(op->reg).text);
    return label_printf("the %s in %s", operand_is_reg(op) ? "SGPR" : "literal",
                        NAME(candidate, index));
}

static bool refuse_bus(const Candidate *candidate, int index, const int *holders, int limit,
                       Label *why)
{
    const char *gpu = candidate->gpu->name;
    if (limit == MOST_BUS_SLOTS)
        return REFUSE(why,
                      "%s needs the constant bus, but %s and %s already take the two slots "
                      "that %s allows",
                      slot_label(candidate, index).text, slot_label(candidate, holders[0]).text,
                      slot_label(candidate, holders[1]).text, gpu);
    return REFUSE(why,
                  "%s needs the constant bus, but %s already takes the one slot that %s "
                  "allows%s",
                  slot_label(candidate, index).text, slot_label(candidate, holders[0]).text, gpu,
                  candidate->gpu->generation >= 10 ? " a 64-bit shift" : "");
}

/* The verifier's culprit is the first operand to find the bus full, so it counts only those before.
 */
static bool check_bus(const Candidate *candidate, int index, Standard standard, Label *why)
{
    if (!opcode_is(candidate->opcode, IS_VALU) || !uses_bus(candidate, index, standard))
        return true;
    int limit = legal_bus_limit(candidate->gpu, candidate->opcode);
    /* LLVM 22's verifier overlooks gfx12's left shift, which its assembler does hold to one slot.
     */
    if (standard == AS_VERIFIER && candidate->opcode == OP_V_LSHLREV_B64_pseudo_e64)
        limit = MOST_BUS_SLOTS;
    int holders[MOST_BUS_SLOTS] = {0}, taken = 0;
    const Operand *operands = candidate->operands;
    for (int i = 0; i < (standard == AS_PASS ? candidate->count : index) && taken < limit; i++) {
        if (i == index || !uses_bus(candidate, i, standard) ||
            shares_slot(&operands[i], &operands[index], standard) ||
            (taken && shares_slot(&operands[i], &operands[holders[0]], standard)))
            continue;
        holders[taken++] = i;
    }
    return taken < limit || refuse_bus(candidate, index, holders, limit, why);
}

static bool check_operand(const Candidate *candidate, int index, Standard standard, Label *why)
{
    if (index >= opcode_operand_count(candidate->opcode))
        return check_bus(candidate, index, standard, why);
    return check_alone(candidate, index, standard, why) &&
           check_literal(candidate, index, standard, why) &&
           check_bus(candidate, index, standard, why);
}

bool legal_operand(const Candidate *candidate, int index, Label *why)
{
    return check_operand(candidate, index, AS_PASS, why);
}

/* Whole instructions. */

static bool check_count(const Candidate *candidate, Label *why)
{
    int wanted = opcode_operand_count(candidate->opcode), count = 0;
    while (count < candidate->count && !(candidate->operands[count].flags & REG_IMPLICIT) &&
           candidate->operands[count].kind != OPERAND_REG_MASK)
        count++;
    if (opcode_is(candidate->opcode, IS_VARIADIC) ? candidate->count >= wanted : count == wanted)
        return true;
    return REFUSE(why, "%s takes %s%d explicit operand%s, not %d", opcode_name(candidate->opcode),
                  opcode_is(candidate->opcode, IS_VARIADIC) ? "at least " : "", wanted,
                  wanted == 1 ? "" : "s", count);
}

static bool check_role(const Candidate *candidate, int index, Label *why)
{
    bool is_result = index < opcode_def_count(candidate->opcode);
    if (index >= opcode_operand_count(candidate->opcode) ||
        is_result == operand_is_def(&candidate->operands[index]))
        return true;
    if (!is_result && opcode_is(candidate->opcode, IS_VARIADIC))
        return true;
    return REFUSE(why, "%s of %s must be %s", NAME(candidate, index),
                  opcode_name(candidate->opcode), is_result ? "a result" : "an input");
}

bool legal_encoding(const Candidate *candidate, int *culprit, Label *why)
{
    if (culprit)
        *culprit = -1;
    if (!opcode_is_known(candidate->opcode))
        return true;
    if (!check_count(candidate, why))
        return false;
    for (int i = 0; i < candidate->count; i++) {
        if (check_role(candidate, i, why) && check_operand(candidate, i, AS_VERIFIER, why))
            continue;
        if (culprit)
            *culprit = i;
        return false;
    }
    return legal_fields(candidate, why);
}

bool legal_instr(const Candidate *candidate, int *culprit, Label *why)
{
    if (!legal_encoding(candidate, culprit, why))
        return false;
    return !opcode_is_known(candidate->opcode) ||
           opcode_exists_on(candidate->opcode, candidate->gpu) ||
           REFUSE(why, "%s has no %s", candidate->gpu->name, opcode_name(candidate->opcode));
}
