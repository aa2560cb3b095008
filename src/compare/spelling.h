/* Comparing instructions of two compiles, apart from what only their LLVM versions spell otherwise.
 */
#pragma once

#include "ir/ir.h"

/* A hash of the operation and its constants. Instructions that spelling_same accepts share it. */
uint64_t spelling_key(const Instr *mi);
/* Whether they do the same to operands of the same kinds and sizes. Which registers and blocks
 * those are is for the caller to compare. */
bool spelling_same(const Function *earlier_fn, const Instr *earlier, const Function *later_fn,
                   const Instr *later);
