/* Says which lanes the second function's values of exec have on, in the first function's terms.
 * Each way to do so rests on some pairs of scalars being equal, which are then to be proved. */
#pragma once

#include "check/proof/masks.h"
#include "check/proof/triples.h"

typedef enum ExecPairing {
    PAIR_IN_ORDER,      /* both functions give exec the same values in the same order */
    PAIR_BY_CONDITIONS, /* both make exec from the same conditions, in whatever way */
} ExecPairing;

typedef struct ExecMatch {
    Bdd *lanes;         /* by value of exec in the second function */
    GArray *premises;   /* of MaskPremise, in the order of their segments */
    TripleTable values; /* the halves of exec whose lanes follow from the premises */
} ExecMatch;

/* It returns false if the functions do not fit that pairing. Clear the match either way. */
bool exec_match_init(ExecMatch *match, ExecPairing pairing, const ValueGraph *before,
                     const LaneSets *sets, const ValueGraph *after);
void exec_match_clear(ExecMatch *match);
/* Whether two resolved terms are the same half of the same set of lanes. That rests on the
 * premises, so it must not be asked of a premise itself. */
bool exec_match_equates(ExecMatch *match, TermRef a, TermRef b);
