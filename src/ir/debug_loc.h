/* The debug location that an instruction carries after its operands. function/origin.h turns it
 * into a file and a line. */
#pragma once

#include "ir/ir.h"

/* The node as written: "!7", or "!DILocation(line: 3, scope: !5)". Empty if it has none. */
Span debug_loc_node(const Instr *mi);
/* The `tail` for a new instruction that stands for this one: its location without its other
 * marks, which must stay unique. NULL if it has no location. */
const char *debug_loc_tail(const Instr *mi);
