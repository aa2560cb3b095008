/* Breakpoints, which stop `run` and `continue` before a step. */
#pragma once

#include "session/session.h"

/* Judges the rewrite that is pending. It sets *number to that of the first breakpoint that it
 * meets, or 0. `is_first` says that it is the pass's first. */
bool break_test(Session *session, PassRun *run, bool is_first, unsigned *number, GError **error);
