/* The MIR that llc writes when it stops after instruction selection, indexed but not parsed. It has
 * what dumps lack: the IR, machineFunctionInfo, and the names of register masks. */
#pragma once

#include "llvmir/module.h"

typedef struct Selected {
    char *name;     /* as text/read/read.h names the function */
    unsigned order; /* in which llc compiles */
    Span document, info, body;
} Selected;

typedef struct Selection {
    Source *text;
    Span ir_document;
    IrModule *ir;
    GPtrArray *functions; /* of Selected, in order */
    GHashTable *by_name;
} Selection;

Selection *selection_new(Source *text);
void selection_free(Selection *selection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Selection, selection_free)

const Selected *selection_find(const Selection *selection, const char *name);
/* The next function that some text names, which is taken off the front up to there; or NULL. */
const Selected *selection_take_callee(const Selection *selection, Span *rest);

/* If llc made the same of each function of a part of a module as it did in the whole, this gives 1
 * + the number that each metadata node has in the whole, by its number in the part. Else NULL. */
GHashTable *selection_agrees(const Selection *part, const Selection *whole);
