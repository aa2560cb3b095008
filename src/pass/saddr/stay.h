/* Operands that must stay scalar. They were selected as uniform, so any active lane will do. */
#pragma once

#include "pass/saddr/fixer.h"

/* Gives each operand that reads a bridge its own readfirstlanes. `obstacle` says why the
 * instruction could do no better. */
bool stay_on_first_lane(Fixer *fixer, Instr *mi, const char *obstacle);
/* V_WRITELANE_B32 must do with one SGPR where the constant bus has one slot. */
FixerAction stay_within_bus;
