#include "pass/saddr/valu.h"

#include "pass/saddr/bridge.h"
#include "pass/saddr/condition.h"

/* Operations that keep their operands as they are. */
static const struct Twin {
    Opcode scalar, vector;
    Opcode true16; /* where 16-bit values have registers of their own */
} twins[] = {
#define TWIN(scalar, vector) {OP_##scalar, OP_##vector, NO_OPCODE},
#define HALF_TWIN(scalar, vector) {OP_##scalar, OP_##vector##_fake16_e64, OP_##vector##_t16_e64},
#include "pass/saddr/twins.def"
#undef HALF_TWIN
#undef TWIN
};

static const struct Shift {
    Opcode scalar, forward, reversed;
} shifts[] = {
    {OP_S_LSHL_B32, OP_V_LSHL_B32_e32, OP_V_LSHLREV_B32_e64},
    {OP_S_LSHR_B32, OP_V_LSHR_B32_e32, OP_V_LSHRREV_B32_e64},
    {OP_S_ASHR_I32, OP_V_ASHR_I32_e32, OP_V_ASHRREV_I32_e64},
    {OP_S_LSHL_B64, OP_V_LSHL_B64_e64, OP_V_LSHLREV_B64_e64},
    {OP_S_LSHR_B64, OP_V_LSHR_B64_e64, OP_V_LSHRREV_B64_e64},
    {OP_S_ASHR_I64, OP_V_ASHR_I64_e64, OP_V_ASHRREV_I64_e64},
};

ValuSources valu_sources(const Fixer *fixer, const Instr *mi)
{
    ValuSources sources = {0};
    unsigned count = 0;
    for (int index = opcode_def_count(mi->opcode); index < opcode_operand_count(mi->opcode);
         index++)
        if (opcode_operand(mi->opcode, index)->takes != TAKES_IMMEDIATE &&
            count < G_N_ELEMENTS(sources.at))
            sources.at[count++] = bridge_bypass(fixer, mi->operands[index]);
    return sources;
}

BitField valu_bit_field(EmitSite *site, const Operand *packed)
{
    enum { OFFSET_MASK = 0x3f, WIDTH_SHIFT = 16, WIDTH_MASK = 0x7f };
    if (operand_is_imm(packed))
        return (BitField){packed->imm & OFFSET_MASK, packed->imm >> WIDTH_SHIFT & WIDTH_MASK};
    emit_object(site, "its offset and width are not constants");
    return (BitField){0};
}

static Expr lower_bit_field(EmitSite *site, Opcode vector, const Operand *sources)
{
    BitField field = valu_bit_field(site, &sources[1]);
    if (field.width >= 32)
        emit_object(site, "%s cannot take a field of %u bits", opcode_name(vector), field.width);
    return EXPR(vector, sources[0], operand_imm(field.offset), operand_imm(field.width));
}

/* From gfx8 on, the VALU has only the shifts that take the count first. */
static Expr lower_shift(const Gpu *gpu, const struct Shift *shift, const Operand *sources)
{
    if (gpu->generation < 8)
        return EXPR(shift->forward, sources[0], sources[1]);
    bool is_renamed = shift->scalar == OP_S_LSHL_B64 && gpu->generation >= 12;
    return EXPR(is_renamed ? OP_V_LSHLREV_B64_pseudo_e64 : shift->reversed, sources[1], sources[0]);
}

static Opcode twin_of(const Gpu *gpu, Opcode scalar)
{
    bool has_plain_add = gpu_has(gpu, FEATURE_ADD_NO_CARRY_INSTS);
    if (scalar == OP_S_ADD_I32)
        return has_plain_add ? OP_V_ADD_U32_e64 : OP_V_ADD_CO_U32_e32;
    if (scalar == OP_S_SUB_I32)
        return has_plain_add ? OP_V_SUB_U32_e64 : OP_V_SUB_CO_U32_e32;
    if (scalar == OP_S_MUL_U64 && opcode_exists_on(OP_V_MUL_U64_e64, gpu) &&
        gpu_has(gpu, FEATURE_GFX1250_INSTS))
        return OP_V_MUL_U64_e64;
    for (const struct Twin *twin = twins; twin < twins + G_N_ELEMENTS(twins); twin++)
        if (twin->scalar == scalar)
            return twin->true16 && fixer_has_true16(gpu) ? twin->true16 : twin->vector;
    return NO_OPCODE;
}

/* The one instruction that does the same, if there is one. */
static Expr lower_directly(EmitSite *site, Opcode scalar, const Operand *sources)
{
    const Gpu *gpu = site->fixer->gpu;
    Operand zero = operand_imm(0);
    switch (scalar) {
    case OP_S_SEXT_I32_I8: return EXPR(OP_V_BFE_I32_e64, sources[0], zero, operand_imm(8));
    case OP_S_SEXT_I32_I16: return EXPR(OP_V_BFE_I32_e64, sources[0], zero, operand_imm(16));
    case OP_S_BFE_I32: return lower_bit_field(site, OP_V_BFE_I32_e64, sources);
    case OP_S_BFE_U32: return lower_bit_field(site, OP_V_BFE_U32_e64, sources);
    case OP_S_BCNT1_I32_B32: return EXPR(OP_V_BCNT_U32_B32_e64, sources[0], zero);
    default: break;
    }
    for (const struct Shift *shift = shifts; shift < shifts + G_N_ELEMENTS(shifts); shift++)
        if (shift->scalar == scalar)
            return lower_shift(gpu, shift, sources);
    return EXPR(twin_of(gpu, scalar), sources[0], sources[1], sources[2]);
}

static const Recipe *recipe_for(Opcode scalar)
{
    const Recipe *books[] = {idiom_recipes, wide_recipes};
    for (size_t i = 0; i < G_N_ELEMENTS(books); i++)
        for (const Recipe *recipe = books[i]; recipe->scalar; recipe++)
            if (recipe->scalar == scalar)
                return recipe;
    return NULL;
}

/* Sets *recipe to the one that it used, or NULL. */
static Expr lower(EmitSite *site, Opcode scalar, const Operand *sources, const Recipe **recipe)
{
    Expr direct = lower_directly(site, scalar, sources);
    *recipe = direct.opcode ? NULL : recipe_for(scalar);
    if (*recipe)
        return (*recipe)->lower(site, *recipe, sources);
    if (!direct.opcode)
        emit_object(site, "it has no vector form");
    return direct;
}

Expr valu_lower(EmitSite *site, Opcode scalar, const Operand *sources)
{
    const Recipe *recipe;
    return lower(site, scalar, sources, &recipe);
}

void valu_replace(EmitSite *site, Instr *mi, Expr expr)
{
    Fixer *fixer = site->fixer;
    Operand result = mi->operands[0];
    if (!opcode_def_count(mi->opcode) || !fixer_def(fixer, &result) ||
        !fixer_is_scalar(fixer, &result))
        emit_object(site, "its result is not a virtual SGPR in SSA form");
    if (emit_objects(site))
        return;
    RegClass scalar_class = reg_class(fixer->fn, result.reg);
    emit_in_place(site, mi, result, expr);
    if (!emit_objects(site))
        bridge_result(fixer, mi, scalar_class);
}

bool valu_conclude(EmitSite *site, Instr *mi, Opcode scalar, const char *reason)
{
    Fixer *fixer = site->fixer;
    if (site->writes_vcc && fixer_peek(fixer, mi)->vcc_is_live)
        emit_object(site, "its vector form would overwrite VCC, which is live");
    if (emit_objects(site))
        return false;
    return pass_rewrote(
        fixer->run, mi, label_printf("%s -> VALU", opcode_name(scalar)), "%s %s becomes %s%s%s.%s",
        bridge_cause(fixer).text, opcode_name(scalar),
        reason ? "vector code" : opcode_name(mi->opcode), reason ? ": " : "", reason ? reason : "",
        site->moves ? " A scalar operand that the encoding has no room for goes in a VGPR first."
                    : "");
}

/* LLVM rebuilds these without their flags. */
static bool keeps_flags(Opcode scalar)
{
    return scalar != OP_S_MINIMUM_F32 && scalar != OP_S_MAXIMUM_F32 && scalar != OP_S_MINIMUM_F16 &&
           scalar != OP_S_MAXIMUM_F16;
}

bool valu_move(EmitSite *site, Instr *mi)
{
    Opcode scalar = mi->opcode;
    const Recipe *recipe;
    Expr expr = lower(site, scalar, valu_sources(site->fixer, mi).at, &recipe);
    if (!recipe) {
        expr.flags = keeps_flags(scalar) ? mi->flags : 0;
        expr.modifiers_from = mi;
    }
    if (condition_is_read(site->fixer, mi))
        emit_object(site, "the SCC that it sets is read, and its vector form sets none");
    valu_replace(site, mi, expr);
    return valu_conclude(site, mi, scalar, recipe ? recipe->reason : NULL);
}
