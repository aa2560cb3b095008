/* Conversions to and from the floats of 4, 6 and 8 bits, and those that round at random. */
#pragma once

#include "wave/compile/arithmetic.h"
#include "wave/ops/element.h"

typedef struct Conversion {
    Element from, to;
    uint8_t count;
    bool is_scaled, is_random;
    bool has_two_sources; /* which give the even and the odd elements */
} Conversion;

/* A family is spelled "CVT_SCALEF32_SR_PK32_FP6_F16". */
bool conversion_find(Span family, Conversion *conversion);

/* To select a byte or a half, narrow `out` or the source with ref_field. */
typedef struct ConversionOperands {
    Ref out, sources[2], random, scale;
} ConversionOperands;

Step *compile_conversion(Compiler *compiler, Conversion conversion,
                         const ConversionOperands *operands);
bool decode_conversion(Decoded *decoded, Opcode opcode);
