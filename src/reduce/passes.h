/* Running passes to their ends, with no debugger round them. */
#pragma once

#include "pass/driver.h"

/* The names have commas between them. Each step is committed. */
bool passes_run(Function *fn, const PassSet *set, const char *names, GError **error);
