/* The predicates of a reduction: whether a candidate fails, and in the same way as the original. */
#pragma once

#include "reduce/passes.h"
#include "reduce/reduce.h"

typedef enum FailureKind {
    FAILURE_CRASH, /* llc dies, or gives up with an error */
    FAILURE_VERIFY,
    FAILURE_CHECK,
    FAILURE_LUA,
    FAILURE_CHANGE, /* no failure at all: the passes make the same code as of the original */
    FAILURE_ANY,    /* the first of crash, verify and check that is found */
} FailureKind;

extern const char *const failure_names[FAILURE_ANY];

typedef struct Failure {
    FailureKind kind;
    const PassSet *set;
    char *passes;           /* with commas between; "" for none */
    ReducePredicate *holds; /* for FAILURE_LUA; it is asked after the passes */
    void *data;
    const char *expression; /* which stands for it in the signature */

    char *signature;       /* what must stay the same */
    GHashTable *tolerated; /* the verifier's faults that the original had before the passes */
    Function *result;      /* what the passes made of the original, for FAILURE_CHANGE */
} Failure;

/* Runs the passes on the original, and settles the kind, the signature and what is tolerated. If it
 * does not fail, the signature stays NULL. */
bool failure_pin(Failure *failure, const Reduction *original, GError **error);
/* Why a failure that was not found is none: "check finds no difference". */
const char *failure_absence(const Failure *failure);
/* Shrinks while the failure stays the same. */
void failure_reduce(Failure *failure, Reduction *reduction);
void failure_clear(Failure *failure);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Failure, failure_clear)

/* The signal, the first cause given, the opcode and the pass in llc's last words; never a name or a
 * number. The caller frees it. */
char *failure_sign_crash(const char *message);
