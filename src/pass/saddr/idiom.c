/* 32-bit scalar operations that the VALU lacks, as short sequences of those that it has. */
#include "pass/saddr/valu.h"

static Expr invert_result(EmitSite *site, const Recipe *recipe, const Operand *sources)
{
    return EXPR(OP_V_NOT_B32_e32, VALU_VALUE(site, recipe->part, sources[0], sources[1]));
}

static Expr invert_second(EmitSite *site, const Recipe *recipe, const Operand *sources)
{
    Operand inverted = VALU_VALUE(site, OP_S_NOT_B32, sources[1]);
    return valu_lower(site, recipe->part, (const Operand[3]){sources[0], inverted});
}

static Expr lower_xnor(EmitSite *site, const Recipe *recipe, const Operand *sources)
{
    Fixer *fixer = site->fixer;
    Operand inputs[] = {sources[0], sources[1]};
    if (gpu_has(fixer->gpu, FEATURE_DL_INSTS)) {
        for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++)
            emit_convert(site, &inputs[i], inputs[i].subreg ? NO_CLASS : CLASS_vgpr_32);
        return EXPR(OP_V_XNOR_B32_e64, inputs[0], inputs[1]);
    }
    /* Inverting either input does as well, and a scalar one can be inverted by the SALU. */
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
        if (fixer_is_scalar(fixer, &inputs[i])) {
            inputs[i] = emit_value(site, EXPR(OP_S_NOT_B32, inputs[i]));
            return EXPR(OP_V_XOR_B32_e64, inputs[0], inputs[1]);
        }
    }
    return invert_result(site, recipe, sources);
}

static Operand subtract(EmitSite *site, Operand from, Operand amount)
{
    bool has_plain = gpu_has(site->fixer->gpu, FEATURE_ADD_NO_CARRY_INSTS);
    return emit_value(site, EXPR(has_plain ? OP_V_SUB_U32_e32 : OP_V_SUB_CO_U32_e32, from, amount));
}

static Expr lower_absolute(EmitSite *site, const Recipe *recipe, const Operand *sources)
{
    Operand value =
        recipe->scalar == OP_S_ABSDIFF_I32 ? subtract(site, sources[0], sources[1]) : sources[0];
    return EXPR(OP_V_MAX_I32_e64, value, subtract(site, operand_imm(0), value));
}

static Expr lower_shift_add(EmitSite *site G_GNUC_UNUSED, const Recipe *recipe,
                            const Operand *sources)
{
    return EXPR(OP_V_LSHL_ADD_U32_e64, sources[0], operand_imm(recipe->amount), sources[1]);
}

/* Halves. */

enum { FIRST_IS_HIGH = 1, SECOND_IS_HIGH = 2 };

static Operand shift_down(EmitSite *site, Operand value)
{
    return emit_value(site, EXPR(OP_V_LSHRREV_B32_e64, operand_imm(16), value));
}

static Operand in_vgpr(EmitSite *site, Operand value)
{
    return fixer_banks(site->fixer, &value) == BANK_VGPR
               ? value
               : emit_value(site, EXPR(OP_V_MOV_B32_e32, value));
}

static Operand half_of(EmitSite *site, Operand vgpr, bool is_high)
{
    if (fixer_bits(site->fixer, &vgpr) != 16)
        return emit_part(vgpr, is_high ? SUBREG_HI16 : SUBREG_LO16);
    return is_high ? emit_part(emit_value(site, emit_widened(site, vgpr)), SUBREG_HI16) : vgpr;
}

static Expr lower_pack(EmitSite *site, const Recipe *recipe, const Operand *sources)
{
    const Operand low_mask = operand_imm(0xffff), high_mask = operand_imm(0xffff0000);
    Operand first = sources[0], second = sources[1];
    if (fixer_has_true16(site->fixer->gpu)) {
        first = in_vgpr(site, first);
        second = in_vgpr(site, second);
        first = half_of(site, first, recipe->amount & FIRST_IS_HIGH);
        return emit_pair(first, half_of(site, second, recipe->amount & SECOND_IS_HIGH), 16);
    }
    if (recipe->amount == SECOND_IS_HIGH)
        return EXPR(OP_V_BFI_B32_e64, in_vgpr(site, low_mask), first, second);
    Operand low = recipe->amount & FIRST_IS_HIGH
                      ? shift_down(site, first)
                      : emit_value(site, EXPR(OP_V_AND_B32_e64, in_vgpr(site, low_mask), first));
    if (recipe->amount & SECOND_IS_HIGH)
        return EXPR(OP_V_AND_OR_B32_e64, second, in_vgpr(site, high_mask), low);
    return EXPR(OP_V_LSHL_OR_B32_e64, second, operand_imm(16), low);
}

static Expr convert_high_half(EmitSite *site, const Recipe *recipe, const Operand *sources)
{
    Operand half = fixer_has_true16(site->fixer->gpu)
                       ? emit_part(emit_move(site, OP_COPY, CLASS_vgpr_32, sources[0]), SUBREG_HI16)
                       : shift_down(site, sources[0]);
    return valu_lower(site, recipe->part, (const Operand[3]){half});
}

static const char INVERTS_RESULT[] = "the plain operation, and then an inversion";
static const char INVERTS_SECOND[] = "an inversion of src1, and then the plain operation";
static const char SHIFTS_AND_ADDS[] = "V_LSHL_ADD_U32, with the shift as an operand";
static const char PACKS[] = "the two halves are picked out and put together";

const Recipe idiom_recipes[] = {
    {OP_S_NAND_B32, invert_result, OP_S_AND_B32, 0, INVERTS_RESULT},
    {OP_S_NOR_B32, invert_result, OP_S_OR_B32, 0, INVERTS_RESULT},
    {OP_S_ANDN2_B32, invert_second, OP_S_AND_B32, 0, INVERTS_SECOND},
    {OP_S_ORN2_B32, invert_second, OP_S_OR_B32, 0, INVERTS_SECOND},
    {OP_S_XNOR_B32, lower_xnor, OP_S_XOR_B32, 0,
     "V_XNOR_B32 where the GPU has it, and otherwise an XOR and an inversion"},
    {OP_S_ABS_I32, lower_absolute, NO_OPCODE, 0, "the greater of the value and its negation"},
    {OP_S_ABSDIFF_I32, lower_absolute, NO_OPCODE, 0,
     "the greater of the difference and its negation"},
    {OP_S_LSHL1_ADD_U32, lower_shift_add, NO_OPCODE, 1, SHIFTS_AND_ADDS},
    {OP_S_LSHL2_ADD_U32, lower_shift_add, NO_OPCODE, 2, SHIFTS_AND_ADDS},
    {OP_S_LSHL3_ADD_U32, lower_shift_add, NO_OPCODE, 3, SHIFTS_AND_ADDS},
    {OP_S_LSHL4_ADD_U32, lower_shift_add, NO_OPCODE, 4, SHIFTS_AND_ADDS},
    {OP_S_PACK_LL_B32_B16, lower_pack, NO_OPCODE, 0, PACKS},
    {OP_S_PACK_HL_B32_B16, lower_pack, NO_OPCODE, FIRST_IS_HIGH, PACKS},
    {OP_S_PACK_LH_B32_B16, lower_pack, NO_OPCODE, SECOND_IS_HIGH, PACKS},
    {OP_S_PACK_HH_B32_B16, lower_pack, NO_OPCODE, FIRST_IS_HIGH | SECOND_IS_HIGH, PACKS},
    {OP_S_CVT_HI_F32_F16, convert_high_half, OP_S_CVT_F32_F16, 0,
     "the high half is picked out and converted"},
    {0},
};
