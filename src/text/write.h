/* Writing .mir, with all of the user's text that edits did not touch. */
#pragma once

#include "ir/module.h"

#include <stdio.h>

enum {
    WRITE_REPRINT = 1 << 0, /* print each body afresh */
    WRITE_FOR_LLC = 1 << 1, /* with the repairs of repair.h */
};

/* The repairs are made and then taken back, so the functions end as they were. */
bool write_module(GString *out, Module *module, unsigned options, GError **error);
/* The same, without holding all of the text. The caller checks the stream for errors. */
bool write_module_to(FILE *stream, Module *module, unsigned options, GError **error);
/* One function's document, from its "---" to its "...". */
bool write_function(GString *out, Function *fn, unsigned options, GError **error);
