/* A dump leaves out much that llc needs. So for a state of a compile we ask llc to stop there, and
 * carry the user's edits over to what it writes. */
#pragma once

#include "ir/module.h"

/* A module in which the function's namesake says what it says now. `alone` leaves out the other
 * functions. NULL with no error if it came from no compile, or llc will not stop there. */
Module *snapshot_take(Function *fn, bool alone, GError **error);
