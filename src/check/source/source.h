/* The IR as the reference that a compile is judged against. */
#pragma once

#include "check/version.h"

/* A new reference. It is NULL with *why_not empty if the function did not come from IR, and NULL
 * with a cause if its source cannot be had or run. Only Ctrl-C sets the error. */
Version *source_version(Function *fn, Label *why_not, GError **error);
/* The IR instruction that an instruction of the source or of a callee came from; empty if that is
 * not known, or the function is no source. */
Label source_origin(const Function *fn, const Instr *mi);
