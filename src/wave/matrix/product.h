/* The step of a matrix instruction. Its inputs are A, B, C, the index and the two scales. */
#pragma once

#include "wave/matrix/layout.h"

enum { MATRIX_INDEX = MATRIX_C + 1, MATRIX_SCALES, MATRIX_INPUTS = MATRIX_SCALES + 2 };
enum { MATRIX_LARGEST_K = 128, MATRIX_LARGEST_N = 32 };

typedef struct MatrixProduct {
    MatrixKind kind;
    MatrixLayout layout;
    uint8_t block_mask, block_bits; /* which bits of a block's number are replaced to find its A */
    uint8_t blgp;
    uint8_t index_shift;
    uint8_t negated[2]; /* of A and B: bit 0 for the even elements, and bit 1 for the odd */
    bool negates_c, takes_magnitude_of_c, clamps;
    /* gfx11 gives a dword to each 16-bit element of C and D, and uses one half of it. */
    bool is_padded, in_high_halves;
} MatrixProduct;

StepRun run_matrix_product;
