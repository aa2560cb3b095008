#include "target/gpu.h"

static const struct GpuRow {
    const char *name;
    uint8_t generation, family, wave_size, max_waves, addressable_sgprs;
    struct WaveRow {
        uint16_t mode, total_vgprs, vgpr_granule, addressable_vgprs;
    } waves[2]; /* wave32, wave64 */
    uint64_t features[BITSET_WORDS(FEATURE_COUNT)];
} gpus[] = {
#include "target/facts/gpus.def"
};

static const char *const feature_names[] = {
#define FEATURE(id, name) name,
#include "target/facts/features.def"
#undef FEATURE
};

static const struct GpuRow *find_row(const char *name)
{
    /* Up to LLVM 20, early steppings of gfx942 had names of their own. */
    if (g_strcmp0(name, "gfx940") == 0 || g_strcmp0(name, "gfx941") == 0)
        name = "gfx942";
    for (size_t i = 0; name && i < G_N_ELEMENTS(gpus); i++)
        if (g_str_equal(gpus[i].name, name))
            return &gpus[i];
    return NULL;
}

static void set_feature(Gpu *gpu, Feature feature, bool on)
{
    (on ? bitset_add : bitset_remove)(gpu->features, feature);
}

static void set_wave_size(Gpu *gpu, unsigned wave_size)
{
    const struct WaveRow *wave = &find_row(gpu->name)->waves[wave_size == 64];
    gpu->wave_size = wave_size;
    gpu->mode = wave->mode;
    gpu->total_vgprs = wave->total_vgprs;
    gpu->vgpr_granule = wave->vgpr_granule;
    gpu->addressable_vgprs = wave->addressable_vgprs;
    set_feature(gpu, FEATURE_WAVEFRONTSIZE32, wave_size == 32);
    set_feature(gpu, FEATURE_WAVEFRONTSIZE64, wave_size == 64);
}

bool gpu_init(Gpu *gpu, const char *name)
{
    const struct GpuRow *named = find_row(name), *row = named ? named : find_row("generic");
    *gpu = (Gpu){
        .name = row->name,
        .generation = row->generation,
        .family = row->family,
        .max_waves = row->max_waves,
        .addressable_sgprs = row->addressable_sgprs,
    };
    memcpy(gpu->features, row->features, sizeof gpu->features);
    gpu->xnack = gpu_has(gpu, FEATURE_XNACK_SUPPORT);
    set_wave_size(gpu, row->wave_size);
    return named || !name;
}

static void apply_feature(Gpu *gpu, const char *name, bool on)
{
    for (Feature feature = 0; feature < FEATURE_COUNT; feature++) {
        if (*name != *feature_names[feature] || !g_str_equal(name, feature_names[feature]))
            continue;
        if (feature == FEATURE_XNACK)
            gpu->xnack = on && gpu_has(gpu, FEATURE_XNACK_SUPPORT);
        if (feature != FEATURE_WAVEFRONTSIZE32 && feature != FEATURE_WAVEFRONTSIZE64)
            set_feature(gpu, feature, on);
        else if (on)
            set_wave_size(gpu, feature == FEATURE_WAVEFRONTSIZE32 ? 32 : 64);
    }
}

void gpu_apply_features(Gpu *gpu, const char *features)
{
    g_auto(GStrv) list = g_strsplit(features ? features : "", ",", -1);
    for (char **item = list; *item; item++)
        apply_feature(gpu, *item + (**item == '+' || **item == '-'), **item != '-');
}

const char *gpu_known_name(unsigned index)
{
    return index < G_N_ELEMENTS(gpus) ? gpus[index].name : NULL;
}

const char *feature_name(Feature feature)
{
    return feature_names[feature];
}
