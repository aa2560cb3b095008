/* Telling what kind of file the user has named, and making a module of it. */
#pragma once

#include "text/read/read.h"

typedef struct LoadOptions {
    const TargetFlags *target;
    const char *llc;        /* the program that the user chose, or NULL */
    char *const *llc_flags; /* or NULL */
    const char *function;   /* if not NULL, IR gives only that function and its callees */
    const FunctionSink
        *sink; /* if not NULL, the functions of a .mir file go there and are not kept */
} LoadOptions;

/* Takes MIR, LLVM IR or a log of llc's. The path "-" is standard input. What could not be read of
 * a file that opens is in the module's errors and warnings. */
Module *load_file(const char *path, const LoadOptions *options, GError **error);
/* Whether its file is plain MIR, so that writing the module over that file loses nothing. */
bool load_can_write_back(Module *module);
