/* Handing one state of one function to llc, and taking back what llc makes of it. */
#pragma once

#include "analysis/morph.h"
#include "ir/history.h"
#include "llc/capture.h"

/* The last state of llc's own pipeline on the way to the function's present one, or NULL. */
Revision *handover_origin(const Function *fn);

/* The flags that might make llc carry on from there, such as -start-after=X, the likeliest first.
 */
GPtrArray *handover_ways_to_resume(const Function *fn, const Revision *origin);

typedef struct Handover {
    Source *text; /* a .mir file */
    TargetFlags target;

} Handover;

/* llc will compile no other function. The options are those of text/write.h. */
bool handover_prepare(Handover *handover, Function *fn, unsigned options, GError **error);
/* For assembly, whose counts of registers take in those of the functions that it calls. */
bool handover_prepare_with_callees(Handover *handover, Function *fn, GError **error);
void handover_clear(Handover *handover);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Handover, handover_clear)

/* As write_module. For llc, the states of a compile get the headers that llc gives them. */
bool handover_write_module(GString *out, Module *module, unsigned options, GError **error);

/* The command that reads it, to which the caller adds what to do. */
GPtrArray *handover_command(const Handover *handover, const Llc *llc);

/* Runs passes, named as for -run-pass, and makes what they do into pending edits. */
bool handover_run_passes(const Llc *llc, Function *fn, const char *passes, MorphCounts *counts,
                         GError **error);
