/* The budget is a wave's share of the register file when the least number of waves that the
 * function aims at are running. What does not fit in it is spilled. */
#include "function/budget.h"

#include "function/occupancy.h"
#include "function/version.h"
#include "llvmir/attributes.h"

enum { FIRST_WITH_AGPR_ALLOC = 21, MOST_AGPRS = 256, AGPR_ALIGNMENT = 4, VCC_SGPRS = 2 };

static BudgetCause cause_of_share(Function *fn, bool is_all)
{
    return is_all                             ? BUDGET_HARDWARE
           : occupancy_limits(fn)->is_granted ? BUDGET_WAVES_PER_EU
                                              : BUDGET_WORK_GROUP;
}

static void find_vectors(Budget *budget, Function *fn)
{
    WaveRange target = occupancy_limits(fn)->target;
    unsigned share = occupancy_most_vectors(fn, target.least), asked = 0;
    budget->vectors = share;
    budget->vector_cause = cause_of_share(fn, share == occupancy_most_vectors(fn, 1));
    ir_attribute_numbers(ir_function_of(fn), "amdgpu-num-vgpr", &asked, 1);
    if (!asked || asked >= share)
        return;
    /* Where the file is shared, the attribute speaks for each half. */
    asked *= gpu_has(&fn->gpu, FEATURE_GFX90A_INSTS) ? 2 : 1;
    budget->vectors = MIN(MAX(asked, occupancy_least_vectors(fn, target.most)), share);
    if (budget->vectors < share)
        budget->vector_cause = BUDGET_ATTRIBUTE;
}

/* A function that may need AGPRs gives them half of the file, unless it says how many it needs. */
static void share_vectors(Budget *budget, const Function *fn)
{
    IrFunction function = ir_function_of(fn);
    unsigned total = budget->vectors, agprs[] = {total / 2, UINT_MAX};
    if (ir_attribute_numbers(function, "amdgpu-agpr-alloc", agprs, 2))
        agprs[0] = (MIN(agprs[0], MOST_AGPRS) + AGPR_ALIGNMENT - 1) & -AGPR_ALIGNMENT;
    else if (version_of(fn) < FIRST_WITH_AGPR_ALLOC &&
             ir_attribute(function, "amdgpu-no-agpr", NULL))
        agprs[0] = 0;
    budget->vgprs = MIN(total - MIN(agprs[0], total), fn->gpu.addressable_vgprs);
    budget->agprs = MIN(total - budget->vgprs, MAX(agprs[0], agprs[1]));
}

static unsigned sgpr_share(Function *fn, unsigned waves)
{
    const Gpu *gpu = &fn->gpu;
    if (gpu->generation >= 10)
        return gpu->addressable_sgprs + VCC_SGPRS;
    return MIN(occupancy_sgpr_share(fn, waves),
               gpu->generation >= 8 ? 112 : gpu->addressable_sgprs);
}

static void find_sgprs(Budget *budget, Function *fn)
{
    const WaveLimits *limits = occupancy_limits(fn);
    unsigned reserved = occupancy_extra_sgprs(fn, true, limits->has_flat_scratch_init);
    unsigned share = sgpr_share(fn, limits->target.least), asked = 0;
    ir_attribute_numbers(ir_function_of(fn), "amdgpu-num-sgpr", &asked, 1);
    bool is_granted = asked > reserved && asked <= share &&
                      asked >= occupancy_least_sgprs(fn, limits->target.most);
    if (gpu_has(&fn->gpu, FEATURE_SGPR_INIT_BUG)) {
        budget->sgprs = fn->gpu.addressable_sgprs - reserved;
        budget->sgpr_cause = BUDGET_HARDWARE;
        return;
    }
    budget->sgprs = MIN((is_granted ? asked : share) - reserved, fn->gpu.addressable_sgprs);
    budget->sgpr_cause =
        is_granted ? BUDGET_ATTRIBUTE : cause_of_share(fn, share == sgpr_share(fn, 1));
}

Budget budget_of(Function *fn)
{
    Budget budget;
    find_vectors(&budget, fn);
    find_sgprs(&budget, fn);
    budget.vgprs = budget.vectors;
    budget.agprs = gpu_has(&fn->gpu, FEATURE_MAI_INSTS) ? budget.vectors : 0;
    if (gpu_has(&fn->gpu, FEATURE_GFX90A_INSTS))
        share_vectors(&budget, fn);
    return budget;
}

const char *budget_cause_name(BudgetCause cause)
{
    static const char *const names[] = {"hardware", "work-group", "waves-per-eu", "attribute"};
    return names[cause];
}

unsigned budget_of_vgprs(Function *fn)
{
    return budget_of(fn).vgprs;
}

unsigned budget_at_no_cost(Function *fn)
{
    return MIN(occupancy_most_vectors(fn, occupancy_limits(fn)->by_groups.least),
               budget_of_vgprs(fn));
}
