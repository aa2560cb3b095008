/* A small IR module that has only what machine code depends on: the signatures and attributes of
 * functions, and the globals and types that they name. It has no instructions and no metadata. */
#pragma once

#include "llvmir/module.h"

typedef struct IrStub IrStub;

IrStub *ir_stub_new(void);
void ir_stub_free(IrStub *stub);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IrStub, ir_stub_free)

/* Defines `fn` as `original` is defined in `ir`, and declares the globals that its code names. The
 * functions of one stub may come from several modules. */
void ir_stub_add(IrStub *stub, IrModule *ir, IrFunction original, const Function *fn);
/* Each line is indented as in a .mir file. It is "" if nothing was added. The caller frees it. */
char *ir_stub_text(const IrStub *stub);
/* Whether the function's IR is such a stub. */
bool ir_stub_is(const Function *fn);
