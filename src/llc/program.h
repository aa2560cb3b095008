/* Which llc to run. */
#pragma once

#include "base/diag.h"

/* `chosen` if it is not NULL, else $LLC, else the newest llc or llc-N on PATH. */
char *program_find(const char *chosen, GError **error);
/* Its major version, or 0 if it will not say. */
unsigned program_version(const char *path);
/* "22.1.8", or "?". */
Label program_full_version(const char *path);
