/* Writing .mir, with all of the user's text that edits did not touch. */
#pragma once

#include "base/patchwork.h"
#include "ir/module.h"

enum {
    WRITE_REPRINT = 1 << 0, /* print each body afresh */
    WRITE_FOR_LLC = 1 << 1, /* with the repairs of repair.h */
};

/* The repairs are made and then taken back, so the functions end as they were. */
bool write_module(GString *out, Module *module, unsigned options, GError **error);
/* One function's document, from its "---" to its "...". */
bool write_function(GString *out, Function *fn, unsigned options, GError **error);

/* For writing a module whose functions are freed as they pass: see FunctionSink. */
typedef struct ModuleWriter {
    Patchwork out; /* which borrows from the module's source */
    unsigned options;
    size_t copied; /* how much of the source is dealt with */
} ModuleWriter;

bool write_next_function(ModuleWriter *writer, Function *fn, GError **error);
/* The functions that the module holds, and the text after them. */
bool write_rest_of_module(ModuleWriter *writer, Module *module, GError **error);
