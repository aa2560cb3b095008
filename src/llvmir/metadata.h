/* The parts of metadata nodes. A node is a span of text: a reference such as "!7", which these
 * functions follow, or the node itself. A part that is not there is an empty span. */
#pragma once

#include "llvmir/module.h"

/* "DILocation" for `!DILocation(...)`; empty for a tuple. */
Span metadata_kind(IrModule *ir, Span node);
/* The value of a field such as `line: 3`, as written. */
Span metadata_field(IrModule *ir, Span node, const char *name);
/* What is between the braces of a tuple. */
Span metadata_elements(IrModule *ir, Span node);
/* An element of a tuple such as `!{i32 64, !3}`, as written. */
Span metadata_element(IrModule *ir, Span node, unsigned index);
/* The number in "3" or "i32 64"; 0 if there is none. */
uint64_t metadata_number(Span value);
