/* Functions that have only a number in the IR, such as @0. llc writes each with the name '', and
 * then cannot read the file back. */
#pragma once

#include "llvmir/module.h"

/* What we call each but the first, given how many functions of any kind come before it. */
Label unnamed_label(unsigned position);
bool unnamed_is(const Function *fn);

/* As ir_describe, for the functions of a module in order. `count` starts as 0. */
void unnamed_describe(Function *fn, unsigned *count);

/* The name that a function gets for llc, or NULL if it has one. The caller frees it. */
char *unnamed_new_name(const Function *fn);
/* Whether any function of the IR has no name. */
bool unnamed_any(Module *module);
/* Appends IR or MIR, with those names wherever it names such a function. */
void unnamed_append_named(GString *out, Module *module, Span text);
