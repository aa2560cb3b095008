/* Letting llc finish a compile from some state of a function. Resuming seldom gives the code of an
 * uninterrupted compile, so an edit is judged against a control that was resumed without it. */
#pragma once

#include "ir/history.h"
#include "llc/assembly.h"
#include "llc/capture.h"

typedef struct Resumed {
    Source *text; /* the assembly */
    Assembly assembly;
    Revision *end;
    Label flag; /* that told llc where to start */
} Resumed;

void resumed_clear(Resumed *resumed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Resumed, resumed_clear)

/* Both carry on the history from a state, and leave the function at the end of the new branch. */

/* From a state of llc's own pipeline; or, given the pass that it comes `after`, from any. */
bool resume_control(const Llc *llc, Function *fn, Revision *state, const char *after,
                    Resumed *control, GError **error);
/* From another state, at the point of the pipeline where the control started. */
bool resume_like(const Llc *llc, Function *fn, Revision *state, const Resumed *control,
                 Resumed *resumed, GError **error);

/* The assembly of the uninterrupted compile, for a function that came from IR. */
bool resume_read_real(const Function *fn, Assembly *real, GError **error);
