/* -run-pass: running passes over a whole file with nobody watching. */
#pragma once

#include "session/session.h"

/* It opens the input, or with NULL takes the file that is open. If it fails, nothing is written. */
bool filter_run(Session *session, const char *input, const char *passes, const char *output,
                GError **error);
