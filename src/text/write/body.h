/* Writing the blocks of a function, private to text/. */
#pragma once

#include "base/patchwork.h"
#include "ir/ir.h"

/* `original` is the text that the body was read from. What edits did not touch is copied from it,
 * and so are all its comments. With an empty span, everything is printed afresh. */
void write_body(Patchwork *out, const Function *fn, Span original, const char *newline);
