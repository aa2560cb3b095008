/* What `reduce` does with a compile of LLVM IR. */
#pragma once

#include "session/command.h"

/* Whether it is the IR that should shrink: the user asks for a .ll file, or no state of the machine
 * code comes before the failure. */
bool source_wants_reducing(const Call *call);
json_t *source_reduce(Call *call, GError **error);
/* It returns false if the result is not one of source_reduce's. */
bool source_show_reduction(const json_t *result, GString *out);
