/* Steps that cross lanes. They work on Refs, so generic and machine instructions share them. */
#pragma once

#include "wave/compile/arithmetic.h"

extern const OpcodeRow lane_rows[];

/* A shuffle that writes every active lane, with zero where it has no source. */
Permutation permutation_of(Shuffle shuffle, unsigned control);
/* `in` is the value and then its selectors: a byte address for a gather or scatter, and for rows
 * either two scalars or one vector. Lanes that are not served keep what `out` had. */
void compile_shuffle(Compiler *compiler, Permutation permutation, Ref out, const Ref *in,
                     unsigned count);
/* The upper rows of one value change places with the lower rows of the other. */
typedef struct RowSwap {
    unsigned row;                    /* 16 or 32 lanes */
    bool reads_inactive, zero_fills; /* fi and bound_ctrl */
} RowSwap;
void compile_row_swap(Compiler *compiler, RowSwap swap, const Ref out[2], const Ref in[2]);
/* Folds the active lanes with an operation such as "MIN_U32". */
void compile_reduction(Compiler *compiler, const char *family, Ref out, Ref value);
/* Shuffles a DPP instruction's first source. What follows is to be gated. */
Ref compile_dpp(Compiler *compiler, Ref source);
