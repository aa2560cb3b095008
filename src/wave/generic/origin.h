/* Which IR instruction each instruction of IRTranslator's came from. */
#pragma once

#include "ir/ir.h"

/* Attached to a module that llc compiles with -fp-contract=fast, which the IR does not show. */
#define CONTRACTION_KEY "contracts"
/* The attribute of a function in which llc/source.c has written half for bfloat. */
#define BRAIN_FLOAT_ATTRIBUTE "mirdbg-half-is-bfloat"

/* A line of the function's IR for each instruction, by id; empty where none is known. */
const Span *origins_find(const Function *fn, Arena *arena);
