/* Writing one state of one function so that llc can read it. */
#pragma once

#include "llc/capture.h"

/* What messages call the text. */
#define HANDOVER_NAME "<the function as given to llc>"

typedef struct Handover {
    Source *text; /* a .mir file */
    TargetFlags target;
} Handover;

/* llc will compile no other function. The options are those of text/write/write.h. */
bool handover_prepare(Handover *handover, Function *fn, unsigned options, GError **error);
/* For assembly, whose counts of registers take in those of the functions that it calls. */
bool handover_prepare_with_callees(Handover *handover, Function *fn, GError **error);
void handover_clear(Handover *handover);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Handover, handover_clear)

/* As write_module. For llc, the states of a compile get the headers that llc gives them. */
bool handover_write_module(GString *out, Module *module, unsigned options, GError **error);

/* The command that reads it, to which the caller adds what to do. */
GPtrArray *handover_command(const Handover *handover, const Llc *llc);
