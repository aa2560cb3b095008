/* The debug location that an instruction carries after its operands. function/source_line.h turns
 * it into a file and a line. */
#pragma once

#include "ir/ir.h"

/* The node as written: "!7", or "!DILocation(line: 3, scope: !5)". Empty if it has none. */
Span debug_loc_node(const Instr *mi);
/* The `tail` for a new instruction that stands for this one: its location without its other
 * marks, which must stay unique. NULL if it has no location. */
const char *debug_loc_tail(const Instr *mi);

/* In a dump, llc spells out each location in a comment: "a.cl:38:16 @[ a.cl:13:59 ]". A log has no
 * IR to look its nodes up in, and a compile may number them otherwise at its end, so a function
 * keeps these comments. `dump` is any text that was printed for it. */
void debug_loc_keep_comments(Function *fn, Span dump);
/* The comment that went with a node, or NULL. */
const char *debug_loc_comment(const Function *fn, Span node);
