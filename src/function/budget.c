#include "function/budget.h"

#include "text/header.h"

#include <stdlib.h>

enum { SIMDS_PER_CU = 4, BARRIERS_PER_CU = 16, LDS_BYTES = 65536, LARGEST_WORK_GROUP = 1024 };

typedef struct Bounds {
    unsigned low, high;
} Bounds;

static unsigned divide_up(unsigned amount, unsigned unit)
{
    return amount / unit + (amount % unit != 0);
}

/* An attribute such as "64,256", with the second number optional. */
static Bounds attribute_bounds(const Function *fn, const char *name, Bounds fallback)
{
    g_autofree char *text = header_attribute(fn, name);
    if (!text)
        return fallback;
    char *rest;
    Bounds bounds = {strtoul(text, &rest, 10), fallback.high};
    if (*rest == ',')
        bounds.high = strtoul(rest + 1, NULL, 10);
    return bounds.low > 0 && bounds.low <= bounds.high && bounds.high <= fallback.high ? bounds
                                                                                       : fallback;
}

static Bounds waves_per_work_group(const Function *fn)
{
    Label convention = header_calling_convention(fn);
    bool is_graphics = g_str_has_suffix(convention.text, "s") && !strstr(convention.text, "_cs");
    Bounds size =
        attribute_bounds(fn, "amdgpu-flat-work-group-size", (Bounds){1, LARGEST_WORK_GROUP});
    if (is_graphics && size.high == LARGEST_WORK_GROUP)
        size.high = fn->gpu.wave_size;
    return (Bounds){divide_up(size.low, fn->gpu.wave_size),
                    divide_up(size.high, fn->gpu.wave_size)};
}

static unsigned vgprs_at_occupancy(const Gpu *gpu, unsigned waves)
{
    unsigned share = gpu->total_vgprs / CLAMP(waves, 1, gpu->max_waves);
    return MIN(share - share % gpu->vgpr_granule, gpu->addressable_vgprs);
}

unsigned budget_of_vgprs(const Function *fn)
{
    const Gpu *gpu = &fn->gpu;
    unsigned least = divide_up(waves_per_work_group(fn).high, SIMDS_PER_CU);
    Bounds asked = attribute_bounds(fn, "amdgpu-waves-per-eu", (Bounds){least, gpu->max_waves});
    unsigned budget = vgprs_at_occupancy(gpu, MAX(least, asked.low));
    return attribute_bounds(fn, "amdgpu-num-vgpr", (Bounds){budget, budget}).low;
}

unsigned budget_at_no_cost(Function *fn)
{
    const char *lds_text = header_info(fn, "ldsSize");
    unsigned lds = lds_text ? strtoul(lds_text, NULL, 10) : 0;
    unsigned slots = SIMDS_PER_CU * fn->gpu.max_waves;
    Bounds waves = waves_per_work_group(fn);
    unsigned groups = waves.high == 1 ? slots : MIN(slots / waves.high, BARRIERS_PER_CU);
    groups = CLAMP(LDS_BYTES / MAX(lds, 1), 1, groups);
    unsigned emptiest = CLAMP(slots / (groups + 1) + 1, waves.low, waves.high);
    return MIN(vgprs_at_occupancy(&fn->gpu, emptiest * groups / SIMDS_PER_CU), budget_of_vgprs(fn));
}
