/* Reading the bits of an immediate. */
#pragma once

#include "ir/ir.h"

/* As the float that its operand takes, or else as one of its size. `type` gets "f32" or the like.
 */
double immediate_as_real(const Instr *mi, int index, const char **type);
double immediate_as_single(uint32_t bits);
/* Signed or unsigned. */
bool immediate_fits_dword(int64_t value);
