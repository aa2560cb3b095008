/* One compile of LLVM IR by llc, which a module keeps so that it can be run again. */
#pragma once

#include "llc/process.h"
#include "text/dump/dump.h"

/* Which llc to run, and how. */
typedef struct Llc {
    const char *program;
    char *const *flags; /* the user's own, or NULL */
} Llc;

typedef struct Capture {
    Source *input; /* IR as text or bitcode; for one function, perhaps only its part of the file */
    GPtrArray *command;  /* llc and all of its flags */
    char **flags;        /* those of them that are not for the target, or NULL */
    char *only_function; /* the one that was asked for, or NULL */
    unsigned version;    /* of LLVM, or 0 */
    Source *ir;          /* holds the text of module->ir */
    GError *failure;     /* how llc gave up, or NULL */

    GHashTable *outputs; /* of later runs, by their flags */
    void *attachment;
    GDestroyNotify free_attachment;
} Capture;

/* It is for the target in module->flags, and belongs to the module. */
Capture *capture_new(Module *module, const Llc *llc, Source *input);
/* NULL unless the module was compiled from IR. */
Capture *capture_of(Module *module);

/* Starts the command on this or other input. The extra flags end with NULL. */
Process *capture_start(const Capture *capture, const Source *input, const char *const *flags,
                       GError **error);

/* Whether the function is of such a module. The next four need that. */
bool capture_made(const Function *fn);
Source *capture_input(const Function *fn);
const GPtrArray *capture_command(const Function *fn);
/* One pointer that all functions of the compile share. It starts as NULL. */
void **capture_attachment(const Function *fn, GDestroyNotify free);
/* Runs the compile again with more flags, which have spaces between them, and lends what it writes
 * until the next call. */
Source *capture_again(const Function *fn, const char *flags, GError **error);

/* The IR and one function, out of the MIR that llc wrote. */
Source *capture_extract(Source *output, const char *function);

/* Waits for an llc that prints dumps, and hands them to the listener. */
bool capture_listen(Process *process, DumpListener *listener, void *data, GError **error);
