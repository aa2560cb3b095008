/* The counters of a wave's outstanding operations, and the instructions that wait for them. */
#pragma once

#include "target/operand.h"

/* As gfx12 has them. Older GPUs let one counter serve for several: see counter_on. */
typedef enum __attribute__((packed)) WaitCounter {
    COUNTER_LOAD,
    COUNTER_SAMPLE,
    COUNTER_BVH,
    COUNTER_STORE,
    COUNTER_EXPORT,
    COUNTER_DS,
    COUNTER_SCALAR,
    COUNTER_TRANSLATION, /* gfx1250's xcnt */
    COUNTER_ASYNC,
    COUNTER_TENSOR,
    COUNTER_COUNT
} WaitCounter;

enum { NO_WAIT = UINT8_MAX };

/* How many operations each counter may leave outstanding, or NO_WAIT. */
typedef struct Waits {
    uint8_t counts[COUNTER_COUNT];
} Waits;

/* The counter that does that job on a GPU. The functions below take and give only such. */
WaitCounter counter_on(const Gpu *gpu, WaitCounter counter);
/* The largest count, which as an operand means no wait. */
unsigned counter_limit(const Gpu *gpu, WaitCounter counter);

Waits waits_none(void);
/* What an instruction waits for. It returns false for an opcode that waits on no counter. */
bool waits_decode(const Gpu *gpu, Opcode opcode, const Operand *operands, int count, Waits *waits);
/* "vmcnt(1) lgkmcnt(0)", or "" for none. */
Label waits_label(const Gpu *gpu, Waits waits);

/* The fields of S_WAITCNT_DEPCTR, which counts what is still in the ALUs' pipelines. */
typedef enum DependencyCounter {
    DEPENDENCY_VA_VDST,
    DEPENDENCY_VA_SDST,
    DEPENDENCY_VA_SSRC,
    DEPENDENCY_HOLD_CNT,
    DEPENDENCY_VM_VSRC,
    DEPENDENCY_VA_VCC,
    DEPENDENCY_SA_SDST,
    DEPENDENCY_COUNT
} DependencyCounter;

/* What its operand waits for, or NO_WAIT. */
unsigned dependency_count(uint64_t operand, DependencyCounter counter);
/* "va_vdst(0) sa_sdst(0)" */
Label dependency_label(const Gpu *gpu, uint64_t operand);
