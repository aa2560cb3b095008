/* Compiling LLVM IR with llc, and keeping every state on the way. */
#pragma once

#include "llc/process.h"
#include "text/dump.h"

/* Which llc to run, and how. */
typedef struct Llc {
    const char *program;
    char *const *flags; /* the user's own, or NULL */
} Llc;

/* The input is IR as text or bitcode. If llc fails after some states, they open with a warning. */
Module *capture_open(const Llc *llc, Source *input, const TargetFlags *flags, GError **error);

/* Whether the function came from capture_open. */
bool capture_made(const Function *fn);
/* The whole of the IR that it was compiled from, and llc with its flags. */
Source *capture_input(const Function *fn);
const GPtrArray *capture_command(const Function *fn);
/* One pointer that all functions of the compile share. It starts as NULL. */
void **capture_attachment(const Function *fn, GDestroyNotify free);
/* Runs that compile again with one more flag, and lends what it writes until the next call. */
Source *capture_again(const Function *fn, const char *flag, GError **error);

/* The IR and one function, out of the MIR that llc wrote. */
Source *capture_extract(Source *output, const char *function);

/* Waits for an llc that prints dumps, and hands them to the listener. */
bool capture_listen(Process *process, DumpListener *listener, void *data, GError **error);
