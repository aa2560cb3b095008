/* The floating-point mode that a function starts in. */
#pragma once

#include "ir/ir.h"

/* Whether denormals are kept, as opposed to flushed to zero. */
typedef struct DenormalMode {
    bool inputs, outputs;
} DenormalMode;

/* From gfx12 on the hardware has neither the IEEE bit nor the DX10 clamp bit. LLVM still keeps both
 * flags there, by calling convention, and its passes still consult them. */
typedef struct FloatMode {
    bool ieee, dx10_clamp;
    DenormalMode f32, f64_f16;
    bool no_signed_zeros;
} FloatMode;

FloatMode mode_of(Function *fn);
/* Bits 0 to 9 of the MODE register at entry: round to nearest even, denormals, DX10 clamp, IEEE. */
uint32_t mode_register(Function *fn);

/* One field each, parsed without the rest. */
bool mode_is_ieee(Function *fn);
/* Of results. Halves and doubles share a setting. */
bool mode_keeps_denormals(Function *fn, bool of_singles);
bool mode_ignores_signed_zeros(Function *fn);
