/* A function's floating-point mode. machineFunctionInfo, if there is one, overrides the IR. */
#pragma once

#include "ir/ir.h"

bool mode_is_ieee(Function *fn);
/* Of results. Halves and doubles share a setting. */
bool mode_keeps_denormals(Function *fn, bool of_singles);
bool mode_ignores_signed_zeros(Function *fn);
