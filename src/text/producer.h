/* The major version of the LLVM that made a function, where it is known for certain. A .mir file
 * has no key for it, so it is written as a comment. Ask function/version.h, which can also infer
 * it. */
#pragma once

#include "ir/ir.h"

void producer_set(Function *fn, unsigned version);
/* As set, or else as the function's document says; 0 if neither. */
unsigned producer_version(const Function *fn);
/* Writes the comment, if the version was set and the document does not have it yet. */
void producer_write(GString *out, const Function *fn, const char *newline);
