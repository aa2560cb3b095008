/* The wave check as other commands and the interfaces use it. */
#pragma once

#include "session/session.h"

/* The result of `check`, with its "verdict", for any two states of a function. The function is
 * left as it was. NULL only on an error such as Ctrl-C. */
json_t *check_revisions(Session *session, Function *fn, Revision *before, Revision *after,
                        GError **error);

/* Runs a trial of two states, and remembers it if they differ. */
struct Trial *check_states(Session *session, Function *fn, Revision *before, Revision *after,
                           GError **error);
/* The last trial of the function that found a difference, or NULL. It is lent. */
struct Trial *check_last_difference(Session *session, const Function *fn);

/* Checking each new step in the background. An interface calls check_poll while it waits for a
 * key; it never blocks. It returns whether work remains, and sets *news when a verdict has come. */
bool check_poll(Session *session, bool *news);

typedef enum StepVerdict { STEP_UNCHECKED, STEP_SAME, STEP_DIFFERS, STEP_UNDECIDED } StepVerdict;

/* What is known of a revision. `words`, which may be NULL, gets "same on 64 waves" or the like. */
StepVerdict check_verdict(Session *session, const Revision *revision, Label *words);
/* Of the latest command on the way to the present state with a step that is known to differ, the
 * first such step; or NULL. */
Revision *check_first_failure(Session *session, Function *fn);
