/* Making whole instructions from what scripts and rules write, which is less than llc prints. */
#pragma once

#include "ir/edit.h"

/* Adds what the target table implies: implicit operands, early clobbers, and a class for each new
 * register that is defined without one. */
bool build_complete(Draft *draft, GError **error);
/* Parses one line and completes it. `origin` names the text in errors. It may leave pending edits,
 * even when it fails. */
bool build_from_text(Draft *draft, Function *fn, const char *origin, Span line, GError **error);
/* Takes the next line that is not blank off the front of *rest. False when there is none. */
bool build_next_line(Span *rest, Span *line);
