/* 64-bit scalar operations, done by the VALU on their 32-bit halves. */
#include "pass/saddr/valu.h"

enum { LOW, HIGH };

/* A virtual register's half gets a register of its own, in the same bank unless `in_vgpr`. */
static Operand take_half(EmitSite *site, Operand whole, int half, bool in_vgpr)
{
    if (operand_is_imm(&whole))
        return operand_imm((int32_t)(whole.imm >> 32 * half));
    Fixer *fixer = site->fixer;
    if (!fixer_banks(fixer, &whole) || fixer_bits(fixer, &whole) != 64) {
        emit_object(site, "one of its inputs is neither a number nor a 64-bit register");
        return operand_imm(0);
    }
    Operand part = emit_part(whole, SUBREG_DWORD(half));
    if (operand_is_physical(&whole))
        return part;
    bool stays_scalar = fixer_is_scalar(fixer, &whole) && !in_vgpr;
    return emit_move(site, OP_COPY, stays_scalar ? CLASS_sreg_32 : CLASS_vgpr_32, part);
}

typedef struct WideHalves {
    Operand of[2][2]; /* by half, then by source */
} WideHalves;

static WideHalves take_halves(EmitSite *site, const Operand *sources, int count, bool in_vgprs)
{
    WideHalves halves = {0};
    for (int half = LOW; half <= HIGH; half++)
        for (int i = 0; i < count; i++)
            halves.of[half][i] = take_half(site, sources[i], half, in_vgprs);
    return halves;
}

static Expr split_binary(EmitSite *site, const Recipe *recipe, const Operand *sources)
{
    WideHalves in = take_halves(site, sources, 2, false);
    Operand low = VALU_VALUE(site, recipe->part, in.of[LOW][0], in.of[LOW][1]);
    return emit_pair(low, VALU_VALUE(site, recipe->part, in.of[HIGH][0], in.of[HIGH][1]), 32);
}

/* Reversing the bits also swaps the halves. */
static Expr split_unary(EmitSite *site, const Recipe *recipe, const Operand *sources)
{
    Operand low = VALU_VALUE(site, recipe->part, take_half(site, sources[0], LOW, false));
    Operand high = VALU_VALUE(site, recipe->part, take_half(site, sources[0], HIGH, false));
    return recipe->scalar == OP_S_BREV_B64 ? emit_pair(high, low, 32) : emit_pair(low, high, 32);
}

static Expr split_xnor(EmitSite *site, const Recipe *recipe, const Operand *sources)
{
    Fixer *fixer = site->fixer;
    int inverted = !fixer_is_scalar(fixer, &sources[0]);
    if (gpu_has(fixer->gpu, FEATURE_DL_INSTS) || fixer_is_vector(fixer, &sources[inverted]))
        return split_binary(site, recipe, sources);
    Operand inverse = emit_value(site, EXPR(OP_S_NOT_B64, sources[inverted]));
    return valu_lower(site, OP_S_XOR_B64, (const Operand[3]){inverse, sources[!inverted]});
}

static Expr count_ones(EmitSite *site, const Recipe *recipe, const Operand *sources)
{
    WideHalves in = take_halves(site, sources, 1, false);
    Operand low_count = emit_value(site, EXPR(recipe->part, in.of[LOW][0], operand_imm(0)));
    return EXPR(recipe->part, in.of[HIGH][0], low_count);
}

/* A half with no set bit gives all ones, and must still do so with 32 added. */
static Expr find_first_one(EmitSite *site, const Recipe *recipe, const Operand *sources)
{
    WideHalves in = take_halves(site, sources, 1, false);
    Operand found[2];
    for (int half = LOW; half <= HIGH; half++)
        found[half] = emit_value(site, EXPR(recipe->part, in.of[half][0]));
    int searched_last = recipe->amount;
    bool can_clamp = gpu_has(site->fixer->gpu, FEATURE_ADD_NO_CARRY_INSTS);
    Expr further =
        EXPR(can_clamp ? OP_V_ADD_U32_e64 : OP_V_OR_B32_e64, found[searched_last], operand_imm(32));
    further.clamps = true;
    return EXPR(OP_V_MIN_U32_e64, emit_value(site, further), found[!searched_last]);
}

static Expr extend_sign(EmitSite *site, const Recipe *recipe G_GNUC_UNUSED, const Operand *sources)
{
    BitField field = valu_bit_field(site, &sources[1]);
    if (field.offset || field.width > 32 || !fixer_is_vector(site->fixer, &sources[0]))
        emit_object(site,
                    "the VALU can only do it as a sign extension of the low 32 bits or fewer");
    if (emit_objects(site))
        return (Expr){0};
    Operand low = emit_part(sources[0], SUBREG_DWORD(LOW));
    if (field.width < 32)
        low =
            emit_value(site, EXPR(OP_V_BFE_I32_e64, low, operand_imm(0), operand_imm(field.width)));
    Opcode shift = field.width < 32 ? OP_V_ASHRREV_I32_e32 : OP_V_ASHRREV_I32_e64;
    return emit_pair(low, emit_value(site, EXPR(shift, operand_imm(31), low)), 32);
}

static Expr multiply(EmitSite *site, const Recipe *recipe G_GNUC_UNUSED, const Operand *sources)
{
    WideHalves in = take_halves(site, sources, 2, true);
    const Operand *low = in.of[LOW], *high = in.of[HIGH];
    Operand one_cross = emit_value(site, EXPR(OP_V_MUL_LO_U32_e64, low[1], high[0]));
    Operand other_cross = emit_value(site, EXPR(OP_V_MUL_LO_U32_e64, high[1], low[0]));
    Operand carried = emit_value(site, EXPR(OP_V_MUL_HI_U32_e64, low[1], low[0]));
    Operand product = emit_value(site, EXPR(OP_V_MUL_LO_U32_e64, low[1], low[0]));
    Operand crosses = emit_value(site, EXPR(OP_V_ADD_U32_e32, one_cross, other_cross));
    return emit_pair(product, emit_value(site, EXPR(OP_V_ADD_U32_e32, crosses, carried)), 32);
}

static Expr multiply_extended(EmitSite *site, const Recipe *recipe, const Operand *sources)
{
    Operand first = take_half(site, sources[0], LOW, true);
    Operand second = take_half(site, sources[1], LOW, true);
    Operand high = emit_value(site, EXPR(recipe->part, second, first));
    return emit_pair(emit_value(site, EXPR(OP_V_MUL_LO_U32_e64, second, first)), high, 32);
}

/* The 64-bit pseudo takes only a 64-bit mask. */
Expr wide_select(EmitSite *site, const Operand *sources, Operand mask)
{
    if (site->fixer->gpu->wave_size == 64)
        return EXPR(OP_V_CNDMASK_B64_PSEUDO, sources[1], sources[0], mask);
    WideHalves in = take_halves(site, sources, 2, false);
    Operand chosen[2];
    for (int half = LOW; half <= HIGH; half++)
        chosen[half] =
            emit_value(site, EXPR(OP_V_CNDMASK_B32_e64, in.of[half][1], in.of[half][0], mask));
    return emit_pair(chosen[LOW], chosen[HIGH], 32);
}

static const char BY_HALVES[] = "the VALU has no 64-bit logic, so each half is done alone";
static const char SEARCHES[] = "each half is searched, and the nearer find is taken";
static const char EXTENDED[] = "its inputs fit in 32 bits, so one multiply gives each half";

const Recipe wide_recipes[] = {
    {OP_S_AND_B64, split_binary, OP_S_AND_B32, 0, BY_HALVES},
    {OP_S_OR_B64, split_binary, OP_S_OR_B32, 0, BY_HALVES},
    {OP_S_XOR_B64, split_binary, OP_S_XOR_B32, 0, BY_HALVES},
    {OP_S_NAND_B64, split_binary, OP_S_NAND_B32, 0, BY_HALVES},
    {OP_S_NOR_B64, split_binary, OP_S_NOR_B32, 0, BY_HALVES},
    {OP_S_ANDN2_B64, split_binary, OP_S_ANDN2_B32, 0, BY_HALVES},
    {OP_S_ORN2_B64, split_binary, OP_S_ORN2_B32, 0, BY_HALVES},
    {OP_S_XNOR_B64, split_xnor, OP_S_XNOR_B32, 0, BY_HALVES},
    {OP_S_NOT_B64, split_unary, OP_S_NOT_B32, 0, BY_HALVES},
    {OP_S_BREV_B64, split_unary, OP_S_BREV_B32, 0, "each half is reversed, and they trade places"},
    {OP_S_BCNT1_I32_B64, count_ones, OP_V_BCNT_U32_B32_e64, 0,
     "the high half's count is added to the low half's"},
    {OP_S_FF1_I32_B64, find_first_one, OP_V_FFBL_B32_e32, HIGH, SEARCHES},
    {OP_S_FLBIT_I32_B64, find_first_one, OP_V_FFBH_U32_e32, LOW, SEARCHES},
    {OP_S_BFE_I64, extend_sign, NO_OPCODE, 0, "the field's sign fills the high half"},
    {OP_S_MUL_U64, multiply, NO_OPCODE, 0, "a long multiplication of the 32-bit halves"},
    {OP_S_MUL_U64_U32_PSEUDO, multiply_extended, OP_V_MUL_HI_U32_e64, 0, EXTENDED},
    {OP_S_MUL_I64_I32_PSEUDO, multiply_extended, OP_V_MUL_HI_I32_e64, 0, EXTENDED},
    {0},
};
