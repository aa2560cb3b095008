/* How opcodes that one function compiles differ from each other. Only the wave needs these facts.
 */
#pragma once

#include "target/opcode.h"

typedef enum Variant {
    VARIANT_WHOLE_CONSTANT, /* a pseudo, so its constant need not fit an encoding */
    VARIANT_HIGH_HALF,      /* of its result, or of the mask that it counts */
    VARIANT_MIXES_BF16,
    VARIANT_SWAPS_HALVES, /* of the wave, and not rows of 16 lanes */
    VARIANT_INDEXES_PAIRS,
    VARIANT_ONE_INDEX, /* for both its source and its result */
    VARIANT_INTERP_FIRST,
    VARIANT_INTERP_HALVES,
    VARIANT_INTERP_TRUNCATES,
    VARIANT_GIVEN_LOD,        /* a sample that takes no derivatives */
    VARIANT_EXCLUDES_HELPERS, /* a buffer access that helper lanes must not run */
    VARIANT_VECTOR_OPERATION, /* and not a pseudo that only counts as VALU */
    VARIANT_COUNT
} Variant;

bool opcode_is_variant(Opcode opcode, Variant variant);
/* The first pattern that names no opcode; its start is NULL if none. */
Span variant_stale_pattern(void);
