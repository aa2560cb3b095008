/* The ways in which the gap between a producer and a consumer is measured. */
#pragma once

#include "analysis/verify/timing/units.h"

/* The first is GCN's. RDNA's hazards last until one of some instructions comes between. */
typedef enum GapKind {
    GAP_WAIT_STATES,
    GAP_VALUS,
    GAP_PERMLANE,
    GAP_VMEM_SOURCE,
    GAP_SMEM_SOURCE,
    GAP_EXEC_READ,
    GAP_TRANS_USE,
    GAP_KINDS
} GapKind;

/* Whether the GPU has the flaw that this kind of gap works round. */
bool gap_matters_on(GapKind kind, const Gpu *gpu);
/* How much an instruction adds to the gap that it stands in. */
unsigned gap_width(GapKind kind, const Gpu *gpu, const Instr *mi, UnitSet units);
/* What would close a gap of any kind but the first: "a V_NOP". */
const char *gap_remedy(GapKind kind);
