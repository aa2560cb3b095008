#include "wave/ops/variant.h"

#include "target/traits.h"

static const char *const patterns[VARIANT_COUNT] = {
    [VARIANT_WHOLE_CONSTANT] = "*_PSEUDO",
    [VARIANT_HIGH_HALF] = "V_MBCNT_HI_U32_B32 V_*_MIXHI_*",
    [VARIANT_MIXES_BF16] = "V_FMA_MIX*_BF16",
    [VARIANT_SWAPS_HALVES] = "V_PERMLANE32_SWAP_B32",
    [VARIANT_INDEXES_PAIRS] = "S_INDIRECT_REG_WRITE_MOVREL_B64_*",
    [VARIANT_ONE_INDEX] = "V_MOVRELSD_B32",
    [VARIANT_INTERP_FIRST] = "V_INTERP_P10_*",
    [VARIANT_INTERP_HALVES] = "V_INTERP_*_F16_*",
    [VARIANT_INTERP_TRUNCATES] = "V_INTERP_*_RTZ_*",
    [VARIANT_GIVEN_LOD] = "IMAGE_*_L_* IMAGE_*_LZ_* IMAGE_*_D_* IMAGE_*_CD_*",
    [VARIANT_EXCLUDES_HELPERS] = "*BUFFER_*_exact G_AMDGPU_*BUFFER_STORE* G_AMDGPU_BUFFER_ATOMIC_*",
    [VARIANT_VECTOR_OPERATION] = "V_*",
};

bool opcode_is_variant(Opcode opcode, Variant variant)
{
    return opcode_matches(opcode, patterns[variant]);
}

Span variant_stale_pattern(void)
{
    Span stale = {0};
    for (unsigned variant = 0; variant < VARIANT_COUNT && !stale.start; variant++)
        stale = opcode_stale_pattern(patterns[variant]);
    return stale;
}
