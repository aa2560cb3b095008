/* Compiling LLVM IR with llc, and keeping every state on the way. */
#pragma once

#include "llc/capture.h"

/* The input is IR as text or bitcode. With a `function`, which may be the start of a name, the
 * module has only that and its callees. If llc gives up in a pass, what it had done by then opens
 * with a warning.
 */
Module *record_compile(const Llc *llc, Source *input, const TargetFlags *flags,
                       const char *function, GError **error);
