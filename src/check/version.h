/* One state of a function, compiled for the wave, and how to speak of what is in it. */
#pragma once

#include "analysis/verify/timing/timing.h"
#include "check/outline.h"
#include "check/proof/proof.h"
#include "ir/history.h"
#include "wave/interface.h"

/* A state of a function that is open, or the function of another file. */
typedef struct Version {
    Function *fn;
    Revision *revision;
    Module **file; /* a counted reference, if it is from another file */
    Library *library;
    struct Version *lender; /* of the library, if that is not its own */
    Program *program;
    Interface *interface;
    Outline *outline;
    Timing *timing; /* see version_timing */
    ValueGraph *graph;
    bool is_source; /* the IR, as generic MIR */
} Version;

/* Versions and trials are counted, as the debugger may outlast the check that it replays. */
Version *version_new(Function *fn, Revision *revision, Module **file);
/* Another state of the same function, which shares the callees that have been compiled. */
Version *version_beside(Version *sibling, Revision *revision);
void version_release(Version *version);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Version, version_release)
void version_release_file(Module **file);

/* Both are worked out when first asked for. */
const ValueGraph *version_graph(Version *version);
const Timing *version_timing(Version *version);

/* Puts the function in the version's state, and returns the state to come back to. */
Revision *version_visit(const Version *version);
/* Such as "argument 2 + 16", "LDS + 4" or "@table + 8". */
Label version_address(const Version *version, uint64_t address);
