/* The IR of a compile as generic MIR: what GlobalISel's IRTranslator makes of it at -O0. */
#pragma once

#include "ir/ir.h"

/* The source of a function that llc compiled from IR, lent for as long as that function's module.
 * The first call runs llc, once for the whole module. The error says why there is none. */
Function *source_of(Function *fn, GError **error);
/* The way back; NULL unless the function is a source. */
Function *source_compiled(const Function *fn);
