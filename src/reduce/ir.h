/* Shrinking LLVM IR that llc compiles wrongly or crashes on. */
#pragma once

#include "llc/capture.h"

/* How the compile of a module goes wrong, in words that stay the same as the IR shrinks: what llc
 * said as it gave up, or else the first pass to change a result, such as "llc:amdgpu-isel". Only
 * that function is judged, unless it is NULL. The caller frees it. It is NULL if nothing is wrong,
 * and then sets the error only on Ctrl-C. */
char *ir_failure_of(Module *module, Function *fn, GError **error);

typedef struct IrReduction {
    char *text;                 /* a lit test */
    size_t original_size, size; /* in IR instructions */
    bool was_interrupted;
} IrReduction;

/* Runs llvm-reduce, whose test is this program with the command `fails`. After Ctrl-C the smallest
 * so far stands. The caller frees the text. */
bool ir_reduce(Module *module, const Function *fn, const char *failure, IrReduction *reduction,
               GError **error);
