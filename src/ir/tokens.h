/* Cutting up the text that MIR and LLVM IR keep unparsed. */
#pragma once

#include "base/diag.h"

/* Takes text off the front of *rest, after any white space, up to the first of `stops` that is
 * outside quotes and brackets. */
Span span_take_balanced(Span *rest, const char *stops);
/* A copy that ends with a NUL, cut short if it does not fit. */
Label span_label(Span text);
