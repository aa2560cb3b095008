/* A kernel is started with enough for everything that it may call: the most registers that any
 * function below it needs, and the deepest stack. For a callee that it cannot see, llc assumes the
 * most that any other function of the module needs. */
#include "analysis/resources/resources.h"

#include "analysis/resources/usage.h"
#include "base/limits.h"
#include "function/budget.h"
#include "function/frame.h"
#include "llvmir/attributes.h"
#include "text/header.h"

#include <stdlib.h>

typedef struct Needs {
    unsigned sgprs, vgprs, agprs;
    uint64_t scratch;
    bool uses_vcc, uses_flat_scratch, has_unknown_callee;
    unsigned estimated;
} Needs;

static void estimate_bank(unsigned *count, unsigned pressure, unsigned budget)
{
    *count = MAX(*count, MIN(pressure, budget));
}

static void estimate_registers(Needs *needs, Function *fn)
{
    Pressure all = pressure_peak(fn, COUNT_ALL).pressure;
    Pressure unallocated = pressure_peak(fn, COUNT_VIRTUAL).pressure;
    Budget budget = budget_of(fn);
    needs->estimated |= ESTIMATED_VGPRS | (budget.agprs ? ESTIMATED_AGPRS : 0);
    estimate_bank(&needs->vgprs, all.vgprs, budget.vgprs);
    estimate_bank(&needs->agprs, all.agprs, budget.agprs);
    /* SGPRs are allocated first. In generic code, a register may not have its bank yet. */
    if (unallocated.sgprs || !header_flag(fn, "noPhis", false)) {
        needs->estimated |= ESTIMATED_SGPRS;
        estimate_bank(&needs->sgprs, all.sgprs, budget.sgprs);
        needs->uses_vcc = true;
    }
}

static bool is_entry(Function *fn)
{
    return calling_conv_is_entry(ir_calling_convention(ir_function_of(fn))) ||
           g_strcmp0(header_info(fn, "isEntryFunction"), "true") == 0;
}

/* A function's stack pointer arrives aligned to 16 bytes, so it may have to skip some to do better.
 */
static uint64_t own_scratch(Function *fn)
{
    uint64_t alignment = frame_of(fn)->max_alignment;
    return frame_size(fn) + (alignment > STACK_ALIGNMENT && !is_entry(fn) ? alignment : 0);
}

static Needs own_needs(Function *fn)
{
    RegisterUsage usage = usage_of(fn);
    Needs needs = {
        .sgprs = usage.sgprs,
        .vgprs = usage.vgprs,
        .agprs = usage.agprs,
        .scratch = own_scratch(fn),
        .uses_vcc = usage.uses_vcc,
        .uses_flat_scratch = usage.uses_flat_scratch,
    };
    if (usage.has_virtual)
        estimate_registers(&needs, fn);
    /* Lowering a frame takes registers of its own, and may move VGPR spills into AGPRs. */
    if (!frame_is_lowered(fn))
        needs.estimated |= ESTIMATED_SCRATCH;
    if (!frame_is_lowered(fn) && (frame_of(fn)->count || frame_of(fn)->has_calls))
        needs.estimated |= ESTIMATED_SGPRS | ESTIMATED_VGPRS |
                           (gpu_has(&fn->gpu, FEATURE_MAI_INSTS) ? ESTIMATED_AGPRS : 0);
    return needs;
}

static void include_registers(Needs *needs, const Needs *callee)
{
    needs->sgprs = MAX(needs->sgprs, callee->sgprs);
    needs->vgprs = MAX(needs->vgprs, callee->vgprs);
    needs->agprs = MAX(needs->agprs, callee->agprs);
    needs->uses_vcc |= callee->uses_vcc;
    needs->uses_flat_scratch |= callee->uses_flat_scratch;
    needs->has_unknown_callee |= callee->has_unknown_callee;
    needs->estimated |= callee->estimated;
}

static void include_any_callee(Needs *needs, Function *fn)
{
    for (unsigned i = 0; fn->module && i < fn->module->functions->len; i++) {
        Function *other = fn->module->functions->pdata[i];
        if (!is_entry(other)) {
            Needs theirs = own_needs(other);
            include_registers(needs, &theirs);
        }
    }
    needs->uses_vcc = true;
    needs->uses_flat_scratch |= gpu_has(&fn->gpu, FEATURE_FLAT_ADDRESS_SPACE);
}

/* `known` maps each function met so far to its Needs. One that is still being worked out has only
 * its own there, which ends a recursion. */
static const Needs *needs_with_callees(Function *fn, GHashTable *known, unsigned depth)
{
    Needs *needs = g_hash_table_lookup(known, fn);
    if (needs)
        return needs;
    Needs own = own_needs(fn);
    needs = g_memdup2(&own, sizeof own);
    needs->scratch = 0;
    g_hash_table_insert(known, fn, needs);
    uint64_t deepest = 0;
    GHashTableIter callees;
    g_hash_table_iter_init(&callees, usage_callees(fn));
    for (void *name; g_hash_table_iter_next(&callees, &name, NULL);) {
        Function *callee = fn->module && *(char *)name ? module_find(fn->module, name) : NULL;
        if (!callee || depth > LIMIT_NESTING) {
            needs->has_unknown_callee = true;
            continue;
        }
        const Needs *theirs = needs_with_callees(callee, known, depth + 1);
        include_registers(needs, theirs);
        deepest = MAX(deepest, theirs->scratch);
    }
    needs->scratch = own.scratch + deepest;
    return needs;
}

static unsigned input_registers(Function *fn, const char *key)
{
    const char *text = is_entry(fn) ? header_info(fn, key) : NULL;
    return text ? MIN(strtoul(text, NULL, 0), DWORD_COUNT) : 0;
}

Resources resources_of(Function *fn)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Needs needs = *needs_with_callees(fn, known, 0);
    if (needs.has_unknown_callee)
        include_any_callee(&needs, fn);
    RegisterUsage usage = usage_of(fn);
    Resources resources = {
        .vgprs = needs.vgprs,
        .agprs = needs.agprs,
        .extra_sgprs = occupancy_extra_sgprs(fn, needs.uses_vcc, needs.uses_flat_scratch),
        .scratch = needs.scratch,
        .lds = occupancy_limits(fn)->lds,
        .spilled_sgprs = usage.spilled_sgprs,
        .spilled_vgprs = usage.spilled_vgprs,
        .reloads = usage.reloads,
        .is_allocated = !usage.has_virtual,
        .has_unknown_callee = needs.has_unknown_callee,
        .estimated = needs.estimated,
    };
    /* The hardware writes a wave's inputs to its registers, whether or not the code reads them. */
    unsigned input_vgprs = input_registers(fn, "numWaveDispatchVGPRs");
    if (input_vgprs)
        resources.vgprs =
            MAX(occupancy_vector_registers(&fn->gpu, needs.vgprs, needs.agprs), input_vgprs);
    resources.sgprs =
        MAX(needs.sgprs, input_registers(fn, "numWaveDispatchSGPRs")) + resources.extra_sgprs;
    if (gpu_has(&fn->gpu, FEATURE_SGPR_INIT_BUG) && is_entry(fn))
        resources.sgprs = fn->gpu.addressable_sgprs;
    resources.occupancy = occupancy_of(fn, resources.sgprs, resources.vgprs, resources.agprs);
    if (usage.has_ds && !occupancy_limits(fn)->knows_lds)
        resources.estimated |= ESTIMATED_LDS;
    if (resources.estimated & ~ESTIMATED_SCRATCH)
        resources.estimated |= ESTIMATED_OCCUPANCY;
    return resources;
}

unsigned resources_waves_at_peak(Function *fn, const Peak *peak)
{
    if (!usage_of(fn).has_virtual)
        return resources_of(fn).occupancy.waves;
    Budget budget = budget_of(fn);
    Pressure most = peak->pressure;
    return occupancy_at_pressure(fn, MIN(most.sgprs, budget.sgprs), MIN(most.vgprs, budget.vgprs),
                                 MIN(most.agprs, budget.agprs));
}

static void find_vector_goals(NextWave *next, Function *fn, const Resources *resources,
                              unsigned most)
{
    const Gpu *gpu = &fn->gpu;
    unsigned vgprs = resources->vgprs, agprs = resources->agprs;
    if (!gpu_has(gpu, FEATURE_GFX90A_INSTS) || !agprs) {
        next->vgprs = vgprs > most ? most : 0;
        next->agprs = agprs > most ? most : 0;
        return;
    }
    /* Either bank could give way in a shared file, so the larger one is asked to, in turn. */
    while (occupancy_vector_registers(gpu, vgprs, agprs) > most)
        --*(vgprs >= agprs ? &vgprs : &agprs);
    next->vgprs = vgprs < resources->vgprs ? vgprs : 0;
    next->agprs = agprs < resources->agprs ? agprs : 0;
}

NextWave resources_next_wave(Function *fn, const Resources *resources)
{
    const unsigned *allowed = resources->occupancy.allowed;
    unsigned waves = resources->occupancy.waves + 1;
    NextWave next = {
        .is_possible = allowed[LIMITER_HARDWARE] >= waves && allowed[LIMITER_WORK_GROUP] >= waves &&
                       allowed[LIMITER_WAVES_PER_EU] >= waves,
    };
    if (allowed[LIMITER_HARDWARE] < waves)
        return next;
    if (allowed[LIMITER_VGPRS] < waves)
        find_vector_goals(&next, fn, resources, occupancy_most_vectors(fn, waves));
    if (allowed[LIMITER_SGPRS] < waves)
        next.sgprs = occupancy_most_sgprs(&fn->gpu, waves);
    if (allowed[LIMITER_LDS] < waves)
        next.lds = occupancy_most_lds(fn, waves);
    return next;
}
