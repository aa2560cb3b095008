/* A GPU with the features that one function is compiled for. */
#pragma once

#include "target/reg.h"

typedef enum Feature {
#define FEATURE(id, name) FEATURE_##id,
#include "target/facts/features.def"
#undef FEATURE
    FEATURE_COUNT
} Feature;

typedef struct Gpu {
    const char *name;
    unsigned generation; /* 6 to 12 */
    unsigned wave_size;
    unsigned max_waves; /* on one SIMD */
    unsigned addressable_sgprs, addressable_vgprs;
    unsigned total_vgprs, vgpr_granule;
    unsigned family; /* of encodings */
    unsigned mode;   /* which column of operand classes applies */
    bool xnack;      /* a faulting access may be replayed: XNACK is supported and not turned off */
    uint64_t features[BITSET_WORDS(FEATURE_COUNT)];
} Gpu;

/* NULL is LLVM's generic GPU, and so is a name that the table lacks, for which it returns false. */
bool gpu_init(Gpu *gpu, const char *name);
/* As in -mattr: "+wavefrontsize64,-xnack". Unknown features are passed over, as llc does. */
void gpu_apply_features(Gpu *gpu, const char *features);
/* NULL past the last. */
const char *gpu_known_name(unsigned index);
const char *feature_name(Feature feature);

static inline bool gpu_has(const Gpu *gpu, Feature feature)
{
    return bitset_has(gpu->features, feature);
}

static inline Reg gpu_exec(const Gpu *gpu)
{
    return gpu->wave_size == 32 ? REG_EXEC_LO : REG_EXEC;
}

static inline Reg gpu_vcc(const Gpu *gpu)
{
    return gpu->wave_size == 32 ? REG_VCC_LO : REG_VCC;
}
