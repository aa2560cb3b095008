/* Whether a candidate for `reduce` fails, and in the same way as the original. */
#pragma once

#include "session/session.h"

typedef enum FailureKind {
    FAILURE_CRASH,
    FAILURE_VERIFY,
    FAILURE_CHECK,
    FAILURE_LUA,
    FAILURE_ANY, /* the first of those that is found */
} FailureKind;

extern const char *const failure_names[FAILURE_ANY];

typedef struct Failure {
    Session *session;
    FailureKind kind;
    char *passes;          /* with commas between; "" for none */
    const char *predicate; /* a Lua expression */
    char *signature;       /* what must stay the same */
    GHashTable *tolerated; /* the verifier's faults that the original had before the passes */
} Failure;

/* Runs the passes on the original, and settles the kind, the signature and what is tolerated. */
bool failure_pin(Failure *failure, Function *fn, GError **error);
/* Runs them on a candidate. An error is for what should stop the search, such as Ctrl-C. */
bool failure_recurs(Failure *failure, Function *fn, GError **error);
void failure_clear(Failure *failure);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Failure, failure_clear)
