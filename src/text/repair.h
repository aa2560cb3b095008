/* Mending what llc, or mirdbg, writes and llc refuses to read. */
#pragma once

#include "ir/ir.h"

/* Makes the repairs as pending edits, or says why this state cannot go back to llc. */
bool repair_for_llc(Function *fn, GError **error);
