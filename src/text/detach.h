/* Cutting a function's ties to the IR module that it was compiled from, as pending edits. None of
 * what goes changes what the function computes. */
#pragma once

#include "ir/ir.h"

/* Debug instructions, locations and alias tags; and the IR names of stack objects. */
void detach_from_metadata(Function *fn);
/* Those, and the IR values and blocks that memory operands and labels name. */
void detach_from_ir(Function *fn);
/* An instruction that names a global, which only an IR module can declare; or NULL. */
const Instr *detach_find_global(const Function *fn);
