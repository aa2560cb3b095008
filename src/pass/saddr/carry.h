/* Additions and subtractions that pass on a carry. */
#pragma once

#include "pass/saddr/emit.h"

bool carry_is_involved(const Fixer *fixer, const Instr *mi);
/* Like valu_move. Instructions that are linked through SCC move together. */
bool carry_move(EmitSite *site, Instr *mi);
