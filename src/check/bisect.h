/* Finding the first state of a function's history that computes something else. */
#pragma once

#include "check/trial.h"

typedef struct UndecidedState {
    Revision *revision; /* NULL for the source */
    Label cause;
} UndecidedState;

typedef struct Bisection {
    Verdict verdict;
    bool from_source;  /* whether the states were held against the IR */
    Function *fn;      /* that the rest is about: the one that was asked for, or a wrong callee */
    Revision *culprit; /* the first that differs, or NULL */
    /* The culprit's; or else the last that was the same, by waves if any needed them; or NULL. */
    Trial *trial;
    unsigned checks, proved; /* how many states were judged, and how many of those by a proof */
    GArray *undecided;       /* of UndecidedState, oldest first */
    Trial *obstacle;         /* of the first of those, or NULL */
} Bisection;

/* Judges the states that lead to `last`. It leaves the function as it was, and fails only on
 * Ctrl-C. The bisection is to be cleared either way. */
bool bisect_run(Function *fn, Revision *last, Effort effort, Bisection *bisection, GError **error);
/* Does what the bisections of all the module's functions share, for a caller that will fork. */
bool bisect_prepare(Function *fn, GError **error);
void bisection_clear(Bisection *bisection);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bisection, bisection_clear)
