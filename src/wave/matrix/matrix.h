/* MFMA, SMFMAC, WMMA and SWMMAC: D = A * B + C, on matrices that are spread across the wave. */
#pragma once

#include "wave/compile/arithmetic.h"
#include "wave/ops/element.h"

/* What a name says. D is m by n, and A is m by k. */
typedef struct MatrixKind {
    bool is_mfma;   /* or SMFMAC */
    bool is_sparse; /* A holds two of every four elements of a row, and an index says which */
    bool is_tied;   /* gfx11: the halves of D that it does not write are those of C */
    uint8_t m, n, k;
    Element a, b, c, d; /* a and b are ELEMENT_NONE where cbsz and blgp give them */
} MatrixKind;

/* The name is a family or an intrinsic's, in either case: "V_MFMA_F32_32X32X8F16" or
 * "wmma.f32.16x16x16.f16.v8f32". It fails for those whose layout is not known. */
bool matrix_find(Span name, MatrixKind *kind);

enum { MATRIX_A, MATRIX_B, MATRIX_C };

/* What an instruction lacks is left zero. A constant C stands for each element. */
typedef struct MatrixOperands {
    Ref d, a, b, c;
    Ref index;     /* of a sparse A */
    Ref scales[2]; /* narrowed with ref_field to the byte that op_sel picks */
    uint8_t cbsz, abid, blgp;
    uint8_t index_key; /* of a SWMMAC */
    /* Of a WMMA. For floats in A and B, MODIFIER_NEG negates the even elements of a register and
     * MODIFIER_ABS the odd ones; for integers, MODIFIER_NEG means signed. For C they are neg and
     * abs, and MODIFIER_OP_SEL picks the high halves of C and D on gfx11. */
    uint8_t modifiers[3];
    bool clamps;
} MatrixOperands;

void compile_matrix_product(Compiler *compiler, MatrixKind kind, const MatrixOperands *operands);
bool decode_matrix(Decoded *decoded, Opcode opcode);
