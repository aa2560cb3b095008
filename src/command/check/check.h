/* The check as other commands and the interfaces use it. */
#pragma once

#include "check/background.h"
#include "command/check/result.h"
#include "session/command.h"

/* For the commands that give a verdict. The effort is from --waves, --seed and --no-proof. */
bool check_read_effort(const Call *call, Effort *effort, GError **error);
void check_raise_status(Session *session, const json_t *result);
void check_remember(Session *session, Trial *trial);

/* Runs a trial of two states, and remembers it if they differ. */
Trial *check_states(Session *session, Function *fn, Revision *before, Revision *after,
                    GError **error);
/* The last trial of the function that found a difference, or NULL. It is lent. */
Trial *check_last_difference(Session *session, const Function *fn);
/* Goes to the version's state, as the user would. It does nothing for another file's function. */
bool version_go_to(Session *session, const Version *version, GError **error);

/* The session's background check; see check/background.h. An interface calls check_poll while it
 * waits for a key. */
bool check_poll(Session *session, bool *news);
StepVerdict check_verdict(Session *session, const Revision *revision, Label *words);
Revision *check_first_failure(Session *session, Function *fn);
