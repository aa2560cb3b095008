/* Shaders: the lanes that are alive, helper lanes and whole-wave mode; attributes and exports. */
#pragma once

#include "wave/compile/compile.h"

/* Whether an instruction ignores exec because it feeds a value of the whole wave. */
bool shader_runs_whole_wave(const Compiler *compiler, const Instr *mi);

extern const OpcodeRow shader_lane_rows[], shader_attribute_rows[];

enum { QUAD_LANES = 4 };

/* All the lanes of each quad that has any. */
static inline LaneMask lanes_whole_quads(LaneMask mask)
{
    mask |= mask >> 1;
    return ((mask | mask >> 2) & UINT64_C(0x1111111111111111)) * 0xf;
}
