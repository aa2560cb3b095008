/* Occupancy as LLVM works it out: how many waves of a function fit on one SIMD. */
#pragma once

#include "function/work_group.h"

typedef struct WaveRange {
    unsigned least, most;
} WaveRange;

/* What bounds a function's occupancy before any register is counted. */
typedef struct WaveLimits {
    WorkGroupSize work_group;
    unsigned lds;        /* bytes for each work-group */
    bool knows_lds;      /* a log may not say */
    WaveRange by_groups; /* the emptiest and the fullest SIMD, given the size and the LDS */
    WaveRange requested; /* amdgpu-waves-per-eu as written, or zeros */
    bool is_granted;     /* LLVM passes over a request that a work-group could not run under */
    /* What the compiler aims at. The least sets the register budget, and it pads the registers so
     * that no more than the most can run. */
    WaveRange target;
    unsigned dynamic_vgpr_block; /* 0 unless the wave asks for VGPRs as it runs */
    bool has_trap_handler, has_flat_scratch_init;
} WaveLimits;

/* It lasts until an EVENT_HEADER. */
const WaveLimits *occupancy_limits(Function *fn);

typedef enum Limiter {
    LIMITER_HARDWARE, /* the SIMD has no more slots */
    LIMITER_WORK_GROUP,
    LIMITER_LDS,
    LIMITER_VGPRS,
    LIMITER_SGPRS,
    LIMITER_WAVES_PER_EU,
    LIMITER_COUNT
} Limiter;

/* "hardware", "work-group", "lds", "vgprs", "sgprs" or "waves-per-eu". */
const char *limiter_name(Limiter limiter);

typedef struct Occupancy {
    unsigned waves;
    Limiter limiter;                 /* the first that allows no more */
    unsigned allowed[LIMITER_COUNT]; /* what each would allow by itself */
} Occupancy;

/* `sgprs` includes the extra ones. */
Occupancy occupancy_of(Function *fn, unsigned sgprs, unsigned vgprs, unsigned agprs);
/* What a wave gets beyond the numbered SGPRs, for vcc, XNACK and flat scratch. */
unsigned occupancy_extra_sgprs(Function *fn, bool uses_vcc, bool uses_flat_scratch);
/* The waves that a register pressure allows, were allocation to waste nothing. */
unsigned occupancy_at_pressure(Function *fn, unsigned sgprs, unsigned vgprs, unsigned agprs);
/* What the register files alone allow. */
unsigned occupancy_by_registers(const Gpu *gpu, unsigned sgprs, unsigned vgprs, unsigned agprs);

/* What VGPRs and AGPRs take together. From gfx90a on they share one file. */
unsigned occupancy_vector_registers(const Gpu *gpu, unsigned vgprs, unsigned agprs);

/* The most of a resource that still allows that many waves; 0 if no amount does. Vector registers
 * are counted together, and SGPRs with the extra ones. */
unsigned occupancy_most_vectors(Function *fn, unsigned waves);
unsigned occupancy_most_sgprs(const Gpu *gpu, unsigned waves);
unsigned occupancy_most_lds(Function *fn, unsigned waves);
/* The largest work-group that needs no more than that many waves on each SIMD. */
unsigned occupancy_largest_group(const Gpu *gpu, unsigned waves);
/* The fewest registers that keep occupancy from going above that many waves. */
unsigned occupancy_least_vectors(Function *fn, unsigned waves);
unsigned occupancy_least_sgprs(Function *fn, unsigned waves);
/* A wave's share of the SGPR file, which is what LLVM budgets by. */
unsigned occupancy_sgpr_share(Function *fn, unsigned waves);
