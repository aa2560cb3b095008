/* Instructions whose result is known without running them. */
#include "pass/fold/fold.h"

typedef enum BitwiseOp {
    NO_OPERATION,
    NOT,
    AND,
    OR,
    XOR,
    XNOR,
    NAND,
    NOR,
    AND_NOT,
    OR_NOT,
    SHIFT_LEFT,
    SHIFT_RIGHT,
    SHIFT_SIGNED,
} BitwiseOp;

#define EITHER_SIZE(name) OP_##name##_e32 : case OP_##name##_e64

static BitwiseOp operation_of(Opcode opcode, bool *is_reversed)
{
    switch (opcode) {
    case OP_S_NOT_B32:
    case EITHER_SIZE(V_NOT_B32): return NOT;
    case OP_S_AND_B32:
    case EITHER_SIZE(V_AND_B32): return AND;
    case OP_S_OR_B32:
    case EITHER_SIZE(V_OR_B32): return OR;
    case OP_S_XOR_B32:
    case EITHER_SIZE(V_XOR_B32): return XOR;
    case OP_S_XNOR_B32: return XNOR;
    case OP_S_NAND_B32: return NAND;
    case OP_S_NOR_B32: return NOR;
    case OP_S_ANDN2_B32: return AND_NOT;
    case OP_S_ORN2_B32: return OR_NOT;
    case EITHER_SIZE(V_LSHLREV_B32): *is_reversed = true; G_GNUC_FALLTHROUGH;
    case OP_S_LSHL_B32:
    case EITHER_SIZE(V_LSHL_B32): return SHIFT_LEFT;
    case EITHER_SIZE(V_LSHRREV_B32): *is_reversed = true; G_GNUC_FALLTHROUGH;
    case OP_S_LSHR_B32:
    case EITHER_SIZE(V_LSHR_B32): return SHIFT_RIGHT;
    case EITHER_SIZE(V_ASHRREV_I32): *is_reversed = true; G_GNUC_FALLTHROUGH;
    case OP_S_ASHR_I32:
    case EITHER_SIZE(V_ASHR_I32): return SHIFT_SIGNED;
    default: return NO_OPERATION;
    }
}

static int32_t compute(BitwiseOp operation, uint32_t a, uint32_t b)
{
    unsigned count = b % 32;
    switch (operation) {
    case AND: return (int32_t)(a & b);
    case OR: return (int32_t)(a | b);
    case XOR: return (int32_t)(a ^ b);
    case XNOR: return (int32_t)~(a ^ b);
    case NAND: return (int32_t)~(a & b);
    case NOR: return (int32_t)~(a | b);
    case AND_NOT: return (int32_t)(a & ~b);
    case OR_NOT: return (int32_t)(a | ~b);
    case SHIFT_LEFT: return (int32_t)(a << count);
    case SHIFT_RIGHT: return (int32_t)(a >> count);
    case SHIFT_SIGNED: return (int32_t)a >> count;
    default: return (int32_t)~a;
    }
}

/* What x OP constant is for every x, if that is x or the constant. */
static bool simplify(BitwiseOp operation, const Operand *other, int32_t constant, Operand *result)
{
    if (constant != 0 && constant != -1)
        return false;
    bool is_identity = operation == AND ? constant == -1 : constant == 0;
    *result = is_identity ? *other : operand_imm(constant);
    return operation == AND || operation == OR || (operation == XOR && is_identity);
}

static bool find_result(const Fold *fold, const Instr *mi, Operand *result)
{
    bool is_reversed = false;
    BitwiseOp operation = operation_of(mi->opcode, &is_reversed);
    if (!operation || !instr_is_understood(mi))
        return false;
    const Operand *left = &mi->operands[1], *right = operation == NOT ? left : left + 1;
    int64_t a, b;
    bool knows_left = fold_constant(fold, left, &a), knows_right = fold_constant(fold, right, &b);
    if (knows_left && knows_right) {
        *result = operand_imm(compute(operation, is_reversed ? b : a, is_reversed ? a : b));
        return true;
    }
    return (knows_left && simplify(operation, right, (int32_t)a, result)) ||
           (knows_right && simplify(operation, left, (int32_t)b, result));
}

static bool replace_by_move(Fold *fold, Instr *mi, Opcode move, Operand value, const char *cause)
{
    const Operand *side_result = fold_live_side_result(mi);
    if (side_result)
        return pass_refuse(fold->run, "%s is always %s, but its %s is not dead",
                           fold_name(fold, mi).text, fold_label(fold, &value).text,
                           fold_label(fold, side_result).text);
    if (instr_is_bundled(mi))
        return false;
    Opcode former = mi->opcode;
    fold_become(fold, mi, operand_is_reg(&value) ? OP_COPY : move, value);
    return pass_rewrote(
        fold->run, mi,
        label_printf("%s = %s", fold_name(fold, mi).text, fold_label(fold, &value).text),
        "%s is always %s, since %s, so its %s becomes %s.", fold_name(fold, mi).text,
        fold_label(fold, &value).text, cause, opcode_name(former), opcode_name(mi->opcode));
}

bool fold_evaluate(Fold *fold, Instr *mi)
{
    Operand result;
    return find_result(fold, mi, &result) &&
           replace_by_move(fold, mi, instr_is(mi, IS_SALU) ? OP_S_MOV_B32 : OP_V_MOV_B32_e32,
                           result,
                           operand_is_imm(&result) ? "constants decide every bit"
                                                   : "the constant changes no bit");
}

bool fold_select(Fold *fold, Instr *mi)
{
    bool is_wide = mi->opcode == OP_V_CNDMASK_B64_PSEUDO;
    if ((!is_wide && mi->opcode != OP_V_CNDMASK_B32_e32 && mi->opcode != OP_V_CNDMASK_B32_e64) ||
        !instr_is_understood(mi))
        return false;
    const Operand *first = instr_operand(mi, OPND_SRC0), *second = instr_operand(mi, OPND_SRC1);
    int64_t a, b;
    if (!operand_same(first, second) &&
        !(fold_constant(fold, first, &a) && fold_constant(fold, second, &b) && a == b))
        return false;
    if (fold_field(mi, OPND_SRC0_MODIFIERS) || fold_field(mi, OPND_SRC1_MODIFIERS))
        return pass_refuse(fold->run, "both choices are %s, but a modifier changes one",
                           fold_label(fold, first).text);
    return replace_by_move(fold, mi, is_wide ? OP_V_MOV_B64_PSEUDO : OP_V_MOV_B32_e32, *first,
                           "both choices are the same");
}

/* From gfx10, and for some from gfx9, a 16-bit result leaves the high half as it was. */
static bool clears_high_half(const Gpu *gpu, Opcode opcode)
{
    switch (opcode) {
    case EITHER_SIZE(V_ADD_F16):
    case EITHER_SIZE(V_ADD_U16):
    case EITHER_SIZE(V_ASHRREV_I16):
    case EITHER_SIZE(V_CEIL_F16):
    case EITHER_SIZE(V_COS_F16):
    case EITHER_SIZE(V_CVT_F16_F32):
    case EITHER_SIZE(V_CVT_F16_I16):
    case EITHER_SIZE(V_CVT_F16_U16):
    case EITHER_SIZE(V_EXP_F16):
    case EITHER_SIZE(V_FLOOR_F16):
    case EITHER_SIZE(V_FRACT_F16):
    case EITHER_SIZE(V_FREXP_EXP_I16_F16):
    case EITHER_SIZE(V_FREXP_MANT_F16):
    case EITHER_SIZE(V_LDEXP_F16):
    case EITHER_SIZE(V_LOG_F16):
    case EITHER_SIZE(V_LSHLREV_B16):
    case EITHER_SIZE(V_LSHRREV_B16):
    case EITHER_SIZE(V_MAX_F16):
    case EITHER_SIZE(V_MAX_I16):
    case EITHER_SIZE(V_MAX_U16):
    case EITHER_SIZE(V_MIN_F16):
    case EITHER_SIZE(V_MIN_I16):
    case EITHER_SIZE(V_MIN_U16):
    case EITHER_SIZE(V_MUL_F16):
    case EITHER_SIZE(V_MUL_LO_U16):
    case EITHER_SIZE(V_RCP_F16):
    case EITHER_SIZE(V_RNDNE_F16):
    case EITHER_SIZE(V_RSQ_F16):
    case EITHER_SIZE(V_SIN_F16):
    case EITHER_SIZE(V_SQRT_F16):
    case EITHER_SIZE(V_SUBREV_F16):
    case EITHER_SIZE(V_SUBREV_U16):
    case EITHER_SIZE(V_SUB_F16):
    case EITHER_SIZE(V_SUB_U16):
    case EITHER_SIZE(V_TRUNC_F16): return gpu->generation <= 9;
    case EITHER_SIZE(V_MAC_F16):
    case EITHER_SIZE(V_FMAC_F16):
    case OP_V_FMAAK_F16:
    case OP_V_FMAMK_F16:
    case OP_V_DIV_FIXUP_F16_e64:
    case OP_V_FMA_F16_e64:
    case OP_V_MADAK_F16:
    case OP_V_MADMK_F16:
    case OP_V_MAD_F16_e64:
    case OP_V_MAD_I16_e64:
    case OP_V_MAD_U16_e64: return gpu->generation == 8;
    default: return false;
    }
}

bool fold_high_bits(Fold *fold, Instr *mi)
{
    int64_t mask;
    if ((mi->opcode != OP_V_AND_B32_e32 && mi->opcode != OP_V_AND_B32_e64) ||
        !instr_is_understood(mi) || !fold_constant(fold, &mi->operands[1], &mask) ||
        mask != UINT16_MAX)
        return false;
    const Operand *source = &mi->operands[2];
    const Instr *def = fold_maker(fold, source);
    if (!def || source->subreg || instr_is_bundled(mi))
        return false;
    if (!clears_high_half(fold->gpu, def->opcode))
        return pass_refuse(
            fold->run, "the mask stays: %s may leave bits in the high half of %s on %s",
            opcode_name(def->opcode), fold_label(fold, source).text, fold->gpu->name);
    return fold_bypass(fold, mi, source->reg) &&
           pass_rewrote(fold->run, mi, label_printf("unmask %s", fold_name(fold, mi).text),
                        "The users of %s now read %s: on %s, %s already clears the high half.",
                        fold_name(fold, mi).text, fold_label(fold, source).text, fold->gpu->name,
                        opcode_name(def->opcode));
}
