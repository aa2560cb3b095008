/* Breakpoints, which stop `run` and `continue` before a step. */
#pragma once

#include "session/session.h"

typedef struct Breakpoint {
    unsigned number;
    enum { BREAK_PASS, BREAK_RULE, BREAK_OPCODE, BREAK_REG, BREAK_CONDITION } kind;
    const char *text;
} Breakpoint;

/* Of Breakpoint. */
const GArray *break_list(Session *session);
/* These take the words that `break` does. */
bool break_add(Session *session, const char *text, GError **error);
bool break_delete(Session *session, const char *word, GError **error);

/* Judges the rewrite that is pending. It sets *number to that of the first breakpoint that it
 * meets, or 0. `is_first` says that it is the pass's first. */
bool break_test(Session *session, PassRun *run, bool is_first, unsigned *number, GError **error);
