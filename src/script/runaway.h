/* Stopping rules and scripted passes that would rewrite for ever. */
#pragma once

#include "pass/pass.h"

/* Counts a rewrite of `mi` by `name`, which made the instructions from the id `first_new` on.
 * When one has been rewritten too often, directly or through what was made from it, this sets
 * run->error to name the culprits and returns false. The name must outlast the run. */
bool runaway_count(PassRun *run, const char *name, const Instr *mi, unsigned first_new);
