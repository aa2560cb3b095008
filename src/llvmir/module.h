/* The little that we need from an LLVM IR module: its target, and each function's attributes. */
#pragma once

#include "ir/ir.h"

typedef struct EmbeddedIr {
    GHashTable *definitions; /* function name -> Span */
    GHashTable *groups;      /* attribute group number -> Span */
    Span triple;
} EmbeddedIr;

void embedded_ir_scan(EmbeddedIr *ir, Span text);
void embedded_ir_clear(EmbeddedIr *ir);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EmbeddedIr, embedded_ir_clear)

/* Sets fn->ir_definition and fn->ir_attributes. */
void embedded_ir_describe(const EmbeddedIr *ir, Function *fn);
