/* What the steps of arithmetic and lane instructions carry. */
#pragma once

#include "wave/ops/operation.h"

typedef struct Arithmetic {
    const Operation *value, *flag, *unspecified;
    uint16_t options; /* of its Meaning */
    uint8_t omod;     /* 1, 2 and 3 multiply by 2, 4 and a half */
    uint8_t rounding; /* 1 + a mode that overrides the register's */
    bool clamps;      /* a float, to between 0 and 1 */
    bool is_float;
    bool has_ieee_bit; /* and the DX10 clamp bit, in its GPU's mode register */
} Arithmetic;

typedef enum __attribute__((packed)) Shuffle {
    SHUFFLE_DPP,
    SHUFFLE_DPP8, /* the selector has three bits for each of eight lanes */
    SHUFFLE_SWIZZLE,
    SHUFFLE_GATHER,  /* DS_BPERMUTE */
    SHUFFLE_SCATTER, /* DS_PERMUTE */
    SHUFFLE_ROW,     /* V_PERMLANE16 */
    SHUFFLE_ACROSS_ROWS,
    SHUFFLE_HALVES, /* V_PERMLANE64 */
} Shuffle;

typedef struct Permutation {
    Shuffle shuffle;
    uint16_t control;
    uint8_t row_mask, bank_mask;
    bool zero_fills, reads_inactive;
    uint8_t span; /* a gather or scatter stays within that many lanes; set by compile_shuffle */
} Permutation;
