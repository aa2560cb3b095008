/* Instruction selection sets $m0 before each instruction that reads it. Those that set it to the
 * same constant are merged, and the rest go as early in their blocks as they can. */
#pragma once

#include "pass/saddr/fixer.h"

/* Whether it sets $m0 to a constant and does nothing else. */
bool m0_is_init(const Instr *mi);
/* Adds the function's inits to the array, in layout order. */
void m0_begin(Fixer *fixer, GPtrArray *inits);
void m0_end(Fixer *fixer);
FixerAction m0_merge;

/* Orders an array of inits for m0_raise. */
int m0_compare_inits(const void *a, const void *b);
FixerAction m0_raise;
