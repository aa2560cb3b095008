/* An index of an LLVM IR module's text: the one place that scans it. Nothing here parses
 * instructions. Every span points into the text, which must outlive the index. */
#pragma once

#include "ir/module.h"

typedef struct IrModule IrModule;

typedef struct IrFunction {
    const char *name;
    Span definition; /* from "define" to the brace, or a "declare" line; empty if it has neither */
    Span attributes; /* the line of its attribute group, or empty */
    bool is_declaration;
} IrFunction;

IrModule *ir_module_new(Span text);
void ir_module_free(IrModule *ir);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IrModule, ir_module_free)

/* The index of module->ir, made when first asked for and again if that changes. It is lent, and is
 * empty rather than NULL where there is no module or no IR. */
IrModule *ir_module_in(Module *module);
IrModule *ir_module_of(const Function *fn);

Span ir_text(const IrModule *ir);
/* Without its quotes; empty if the module names none. */
Span ir_triple(const IrModule *ir);

/* Of IrFunction *: the definitions and declarations, in order. */
const GPtrArray *ir_functions(const IrModule *ir);
/* Names here have no sigil, quotes or escapes, as in Function and Symbol. NULL if there is none. */
const IrFunction *ir_find_function(const IrModule *ir, const char *name);
/* The lines between a definition's braces. */
Span ir_function_body(const IrModule *ir, IrFunction function);

/* Sets fn->ir_definition and fn->ir_attributes, which a function keeps when it leaves its module.
 */
void ir_describe(const IrModule *ir, Function *fn);
IrFunction ir_function_of(const Function *fn);

/* These give what follows " = " on the line that defines something, or an empty span. */

/* A variable or an alias: "internal addrspace(3) global [4 x i32] poison, align 4". */
Span ir_find_global(IrModule *ir, const char *name);
/* A named type as it is written, such as %struct.pair: "type { i32, i32 }". */
Span ir_find_type(IrModule *ir, Span written);
/* A node, numbered or named, as it is written: "!7", "!llvm.module.flags". Anything else, such as a
 * node that is written out in place, is given back. A leading "distinct" is left off. */
Span ir_find_metadata(IrModule *ir, Span written);

/* The name that follows a sigil, up to its end, with quotes and \XX escapes undone. The caller
 * frees it. */
char *ir_decode_name(Span text);
