/* A work-group runs on one compute unit, whose SIMDs share its LDS and its barriers. So its size
 * and its LDS say how many groups fit there, and that gives the waves on each SIMD. A SIMD's
 * registers are then handed out to its waves in granules. Occupancy is the least that any of these
 * allows.
 *
 * The figures must be llc's, so where LLVM approximates, this does too: it takes LDS to be handed
 * out by the byte, and for a range of work-group sizes it reports the best that it finds. */
#include "function/occupancy.h"

#include "function/version.h"
#include "ir/cache.h"
#include "llvmir/attributes.h"
#include "text/header.h"

#include <stdlib.h>

enum {
    FIRST_TO_ALLOW_FOR_XNACK = 17, /* where it is supported, but neither on nor off */
    FIRST_WITH_SIZE_RANGES = 20,   /* earlier LLVMs look only at the largest work-group */
    FIRST_WITH_LDS_IN_TARGET = 21,
    TRAP_HANDLER_SGPRS = 16,
    DYNAMIC_VGPR_BLOCKS = 8,
};

static unsigned divide_up(unsigned amount, unsigned unit)
{
    return amount / unit + (amount % unit != 0);
}

static unsigned round_down(unsigned amount, unsigned unit)
{
    return amount - amount % unit;
}

/* Work-groups. */

/* From gfx10 on it is a pair of compute units, unless the function is in CU mode. */
typedef struct ComputeUnit {
    unsigned simds, wave_slots, barriers, lds;
} ComputeUnit;

static ComputeUnit compute_unit(const Gpu *gpu)
{
    unsigned lds = gpu_has(gpu, FEATURE_ADDRESSABLELOCALMEMORYSIZE327680)   ? 327680
                   : gpu_has(gpu, FEATURE_ADDRESSABLELOCALMEMORYSIZE163840) ? 163840
                   : gpu_has(gpu, FEATURE_ADDRESSABLELOCALMEMORYSIZE65536)  ? 65536
                                                                            : 32768;
    bool is_pair = gpu->generation >= 10 && !gpu_has(gpu, FEATURE_CUMODE);
    bool is_narrow = gpu->generation >= 10 && !is_pair && !gpu_has(gpu, FEATURE_GFX1250_INSTS);
    unsigned simds = is_narrow ? 2 : 4;
    return (ComputeUnit){simds, simds * gpu->max_waves, is_pair ? 32 : 16, is_pair ? 2 * lds : lds};
}

/* A group of one wave needs no barrier. */
static unsigned groups_that_fit(ComputeUnit unit, unsigned waves_in_group, unsigned lds)
{
    unsigned groups = waves_in_group == 1 ? unit.wave_slots
                                          : MIN(unit.wave_slots / waves_in_group, unit.barriers);
    return MIN(groups, unit.lds / MAX(lds, 1));
}

static WaveRange waves_by_groups(const Function *fn, WorkGroupSize size, unsigned lds)
{
    ComputeUnit unit = compute_unit(&fn->gpu);
    unsigned large = divide_up(size.most, fn->gpu.wave_size);
    unsigned small =
        version_of(fn) < FIRST_WITH_SIZE_RANGES ? large : divide_up(size.least, fn->gpu.wave_size);
    unsigned few = groups_that_fit(unit, large, lds), many = groups_that_fit(unit, small, lds);
    if (!few)
        return (WaveRange){1, 1};
    WaveRange in_unit = {small * many, large * few};
    if (in_unit.least > in_unit.most) {
        /* Slots are what limits it, so sizes in between can leave more of them idle, or fewer. */
        in_unit.least = few * CLAMP(divide_up(unit.wave_slots, few + 1), small, large);
        in_unit.most = many * MIN(unit.wave_slots / many, large);
    }
    return (WaveRange){CLAMP(in_unit.least / unit.simds, 1, fn->gpu.max_waves),
                       CLAMP(divide_up(in_unit.most, unit.simds), 1, fn->gpu.max_waves)};
}

static void choose_target(WaveLimits *limits, const Function *fn)
{
    IrFunction function = ir_function_of(fn);
    unsigned lds = 0, asked[] = {0, fn->gpu.max_waves};
    ir_attribute_numbers(function, "amdgpu-lds-size", &lds, 1);
    unsigned most = version_of(fn) < FIRST_WITH_LDS_IN_TARGET
                        ? fn->gpu.max_waves
                        : waves_by_groups(fn, limits->work_group, lds).most;
    unsigned least = divide_up(divide_up(limits->work_group.most, fn->gpu.wave_size),
                               compute_unit(&fn->gpu).simds);
    limits->target = (WaveRange){MIN(least, most), most};
    if (!ir_attribute_numbers(function, "amdgpu-waves-per-eu", asked, 2))
        return;
    limits->requested = (WaveRange){asked[0], asked[1]};
    limits->is_granted = asked[0] >= limits->target.least && asked[0] <= MIN(most, asked[1]) &&
                         asked[1] <= fn->gpu.max_waves;
    if (limits->is_granted)
        limits->target = (WaveRange){asked[0], MIN(asked[1], most)};
}

static bool is_for_hsa(const Function *fn)
{
    const char *flag = fn->module ? fn->module->flags.triple : NULL;
    return span_find(flag ? span_of(flag) : ir_triple(ir_module_of(fn)), "amdhsa");
}

static unsigned info_number(Function *fn, const char *key, const char *attribute)
{
    const char *text = header_info(fn, key);
    unsigned number = 0;
    if (text)
        return MIN(strtoul(text, NULL, 0), UINT_MAX);
    ir_attribute_numbers(ir_function_of(fn), attribute, &number, 1);
    return number;
}

static void *make_limits(Function *fn)
{
    WaveLimits *limits = g_new(WaveLimits, 1);
    *limits = (WaveLimits){
        .work_group = work_group_size_of(fn),
        .lds = info_number(fn, "ldsSize", "amdgpu-lds-size"),
        .knows_lds = header_info(fn, "ldsSize") || (fn->module && fn->module->keeps_text) ||
                     ir_attribute(ir_function_of(fn), "amdgpu-lds-size", NULL),
        .dynamic_vgpr_block =
            info_number(fn, "dynamicVGPRBlockSize", "amdgpu-dynamic-vgpr-block-size"),
        .has_trap_handler = gpu_has(&fn->gpu, FEATURE_TRAP_HANDLER) || is_for_hsa(fn),
        .has_flat_scratch_init = json_object_get(
            header_member(fn, "machineFunctionInfo", "argumentInfo"), "flatScratchInit"),
    };
    if (limits->dynamic_vgpr_block != 16 && limits->dynamic_vgpr_block != 32)
        limits->dynamic_vgpr_block = 0;
    limits->by_groups = waves_by_groups(fn, limits->work_group, limits->lds);
    choose_target(limits, fn);
    return limits;
}

const WaveLimits *occupancy_limits(Function *fn)
{
    static const CacheKind kind = {make_limits, g_free, cache_holds_until_header};
    return cache_get(fn, &kind);
}

unsigned occupancy_most_lds(Function *fn, unsigned waves)
{
    ComputeUnit unit = compute_unit(&fn->gpu);
    WorkGroupSize size = occupancy_limits(fn)->work_group;
    for (unsigned groups = 1; groups <= unit.wave_slots; groups++)
        if (waves_by_groups(fn, size, unit.lds / groups).most >= waves)
            return unit.lds / groups;
    return 0;
}

unsigned occupancy_largest_group(const Gpu *gpu, unsigned waves)
{
    return MIN(waves * compute_unit(gpu).simds * gpu->wave_size, LARGEST_WORK_GROUP);
}

/* Vector registers. */

unsigned occupancy_vector_registers(const Gpu *gpu, unsigned vgprs, unsigned agprs)
{
    enum { AGPR_ALIGNMENT = 4 };
    return gpu_has(gpu, FEATURE_GFX90A_INSTS) && agprs
               ? divide_up(vgprs, AGPR_ALIGNMENT) * AGPR_ALIGNMENT + agprs
               : MAX(vgprs, agprs);
}

static unsigned vector_granule(Function *fn)
{
    return occupancy_limits(fn)->dynamic_vgpr_block ?: fn->gpu.vgpr_granule;
}

static unsigned addressable_vectors(Function *fn)
{
    if (gpu_has(&fn->gpu, FEATURE_GFX90A_INSTS))
        return fn->gpu.total_vgprs;
    return occupancy_limits(fn)->dynamic_vgpr_block * DYNAMIC_VGPR_BLOCKS
               ?: fn->gpu.addressable_vgprs;
}

static unsigned waves_by_vectors(const Gpu *gpu, unsigned granule, unsigned vectors)
{
    return CLAMP(gpu->total_vgprs / granule / divide_up(MAX(vectors, 1), granule), 1,
                 gpu->max_waves);
}

static unsigned vector_share(Function *fn, unsigned waves)
{
    return round_down(fn->gpu.total_vgprs / MAX(waves, 1), vector_granule(fn));
}

unsigned occupancy_most_vectors(Function *fn, unsigned waves)
{
    return waves > fn->gpu.max_waves ? 0 : MIN(vector_share(fn, waves), addressable_vectors(fn));
}

unsigned occupancy_least_vectors(Function *fn, unsigned waves)
{
    unsigned granule = vector_granule(fn), addressable = addressable_vectors(fn);
    if (vector_share(fn, waves) <= vector_share(fn, fn->gpu.max_waves))
        return 0;
    waves = MAX(waves, waves_by_vectors(&fn->gpu, granule, addressable));
    if (waves >= fn->gpu.max_waves)
        return 0;
    return MIN(MIN(vector_share(fn, waves) - granule, vector_share(fn, waves + 1)) + 1,
               addressable);
}

/* SGPRs. From gfx10 on each wave has its own, so they never limit occupancy. */

unsigned occupancy_most_sgprs(const Gpu *gpu, unsigned waves)
{
    enum { MOST_WAVES = 10 };
    /* For 10 waves, 9 waves, and so on. */
    static const unsigned before_gfx8[] = {48, 56, 64, 72, 80}, from_gfx8[] = {80, 88, 100};
    if (waves > gpu->max_waves)
        return 0;
    unsigned row = MOST_WAVES - waves;
    if (gpu->generation < 8 && row < G_N_ELEMENTS(before_gfx8))
        return before_gfx8[row];
    if (gpu->generation >= 8 && gpu->generation < 10 && row < G_N_ELEMENTS(from_gfx8))
        return from_gfx8[row];
    return UINT_MAX;
}

static unsigned waves_by_sgprs(const Gpu *gpu, unsigned sgprs)
{
    unsigned waves = gpu->max_waves;
    while (sgprs > occupancy_most_sgprs(gpu, waves))
        waves--;
    return waves;
}

unsigned occupancy_sgpr_share(Function *fn, unsigned waves)
{
    bool is_early = fn->gpu.generation < 8;
    unsigned share = (is_early ? 512 : 800) / MAX(waves, 1);
    if (occupancy_limits(fn)->has_trap_handler)
        share -= MIN(share, TRAP_HANDLER_SGPRS);
    return round_down(share, is_early ? 8 : 16);
}

unsigned occupancy_least_sgprs(Function *fn, unsigned waves)
{
    if (fn->gpu.generation >= 10 || waves >= fn->gpu.max_waves)
        return 0;
    return MIN(occupancy_sgpr_share(fn, waves + 1) + 1, fn->gpu.addressable_sgprs);
}

/* They lie above the numbered ones in a fixed order, so each brings those before it. */
unsigned occupancy_extra_sgprs(Function *fn, bool uses_vcc, bool uses_flat_scratch)
{
    const Gpu *gpu = &fn->gpu;
    if (gpu->generation < 8 && uses_flat_scratch)
        return 4;
    if (gpu->generation == 8 || gpu->generation == 9) {
        if (uses_flat_scratch || gpu_has(gpu, FEATURE_ARCHITECTED_FLAT_SCRATCH))
            return 6;
        if (version_of(fn) < FIRST_TO_ALLOW_FOR_XNACK ? gpu_has(gpu, FEATURE_XNACK) : gpu->xnack)
            return 4;
    }
    return uses_vcc ? 2 : 0;
}

/* All together. */

const char *limiter_name(Limiter limiter)
{
    static const char *const names[] = {"hardware", "work-group", "lds",
                                        "vgprs",    "sgprs",      "waves-per-eu"};
    return names[limiter];
}

unsigned occupancy_by_registers(const Gpu *gpu, unsigned sgprs, unsigned vgprs, unsigned agprs)
{
    return MIN(
        waves_by_sgprs(gpu, sgprs),
        waves_by_vectors(gpu, gpu->vgpr_granule, occupancy_vector_registers(gpu, vgprs, agprs)));
}

Occupancy occupancy_of(Function *fn, unsigned sgprs, unsigned vgprs, unsigned agprs)
{
    const Gpu *gpu = &fn->gpu;
    const WaveLimits *limits = occupancy_limits(fn);
    unsigned granule = vector_granule(fn), most = limits->target.most;
    unsigned without_lds = waves_by_groups(fn, limits->work_group, 0).most;
    Occupancy occupancy = {
        .waves = gpu->max_waves,
        .allowed = {
            [LIMITER_HARDWARE] = gpu->max_waves,
            [LIMITER_WORK_GROUP] = without_lds,
            [LIMITER_LDS] =
                limits->by_groups.most < without_lds ? limits->by_groups.most : gpu->max_waves,
            [LIMITER_VGPRS] =
                waves_by_vectors(gpu, granule, occupancy_vector_registers(gpu, vgprs, agprs)),
            [LIMITER_SGPRS] = waves_by_sgprs(gpu, sgprs),
            [LIMITER_WAVES_PER_EU] = gpu->max_waves,
        }};
    unsigned padded = MIN(waves_by_vectors(gpu, granule, occupancy_least_vectors(fn, most)),
                          waves_by_sgprs(gpu, occupancy_least_sgprs(fn, most)));
    /* The target is also capped by the work-groups, which have their own entries. */
    if (padded < limits->by_groups.most)
        occupancy.allowed[LIMITER_WAVES_PER_EU] = padded;
    for (Limiter each = 0; each < LIMITER_COUNT; each++)
        if (occupancy.allowed[each] < occupancy.waves) {
            occupancy.waves = occupancy.allowed[each];
            occupancy.limiter = each;
        }
    return occupancy;
}

unsigned occupancy_at_pressure(Function *fn, unsigned sgprs, unsigned vgprs, unsigned agprs)
{
    /* Pressure counts vcc where it is live, so only what lies beyond that is added. */
    enum { VCC_SGPRS = 2 };
    unsigned extra = occupancy_extra_sgprs(fn, true, occupancy_limits(fn)->has_flat_scratch_init);
    return occupancy_of(fn, sgprs + extra - VCC_SGPRS, vgprs, agprs).waves;
}
