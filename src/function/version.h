/* Which LLVM wrote a function, since some operands and register masks have changed their meaning.
 */
#pragma once

#include "ir/ir.h"

/* The major version that the target facts come from. */
unsigned version_current(void);

/* A major version, such as 19. It is exact for the states of a compile, also once they are written
 * and opened again. Otherwise it is the newest that the text allows, which for a file written by
 * hand is version_current(). It is worked out once. */
unsigned version_of(const Function *fn);

/* The newest version that the passes in a log allow. `has_run` says whether the log shows one. */
unsigned version_of_pipeline(bool has_run(const void *log, const char *pass), const void *log);
