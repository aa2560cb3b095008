/* Which vector registers hold data in lanes that exec may have switched off. */
#pragma once

#include "ir/ir.h"

/* Why it does, as the end of a sentence that starts with its name ("is flagged WWM_REG"); NULL if
 * it does not. */
const char *whole_wave_reason(Function *fn, Reg reg);
