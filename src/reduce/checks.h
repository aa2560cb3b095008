/* FileCheck's lines for a machine function, spelled as LLVM's update_mir_test_checks.py spells
 * them. */
#pragma once

#include "base/span.h"

/* Appends the text of a body with checks for what a pass makes of it. They fail on the body itself,
 * unless the two are the same. */
void checks_insert(GString *out, const char *function, Span body, Span result);
/* Appends text so that FileCheck takes all of it literally. */
void checks_append_literal(GString *out, Span text);
