/* Opcodes that do a part of what another does, which only their names relate. */
#pragma once

#include "target/opcode.h"

/* The short opcode that the X (0) or Y (1) half of a dual issue does, or NO_OPCODE. */
Opcode opcode_dual_half(Opcode dual, unsigned half);
/* The compare whose result a V_CMPX_*_nosdst puts in exec, in the same encoding; or NO_OPCODE. */
Opcode opcode_plain_compare(Opcode opcode);
