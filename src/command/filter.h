/* -run-pass: running passes over a whole file with nobody watching. */
#pragma once

#include "command/session.h"

/* `passes` is a list with commas, or "none". The output "-" is standard output. */
bool filter_run(Session *session, const char *passes, const char *output, GError **error);
