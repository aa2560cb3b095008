/* Which llc to run. */
#pragma once

#include <glib.h>

/* `chosen` if it is not NULL, else $LLC, else the newest llc or llc-N on PATH. */
char *program_find(const char *chosen, GError **error);
