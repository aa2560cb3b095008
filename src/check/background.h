/* Checks each step of a function's history while the user goes on. */
#pragma once

#include "ir/history.h"

typedef struct Background Background;
typedef enum StepVerdict { STEP_UNCHECKED, STEP_SAME, STEP_DIFFERS, STEP_UNDECIDED } StepVerdict;

Background *background_new(void);
/* It must be freed before the functions that it has been given. */
void background_free(Background *background);

/* Collects verdicts, and starts on the unchecked steps that lead to the function's present state.
 * It never blocks. It returns whether work remains, and sets *news when a verdict has come. */
bool background_poll(Background *background, Function *fn, bool *news);
/* `words`, which may be NULL, gets "same on 64 waves" or the like. */
StepVerdict background_verdict(const Background *background, const Revision *revision,
                               Label *words);
/* Of the latest command on the way to the present state with a step that is known to differ, the
 * first such step; or NULL. */
Revision *background_first_failure(const Background *background, Function *fn);
