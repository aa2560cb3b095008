/* Cutting a module of LLVM IR into parts that llc can compile by themselves. */
#pragma once

#include "llvmir/module.h"

typedef struct ModulePart {
    Source *text;
    GPtrArray *names; /* of the functions that it is for; it also has what those need */
} ModulePart;

/* About what it costs llc to dump that many functions of a module, beyond their own size. */
static inline size_t parts_dump_cost(size_t dumped, size_t functions, size_t bytes)
{
    return dumped * (functions + bytes / 4000);
}

/* An array of ModulePart that frees them. `wanted` is a set of names, or NULL for all functions.
 * llc may compile a function otherwise in its part, and some may be in none: the caller must check.
 */
GArray *parts_cut(const Source *module, Span text, GHashTable *wanted);

/* The module cut down to one function, if nothing else in it can bear on how that is compiled; else
 * NULL. */
Source *parts_isolate(const Source *module, const char *function);
