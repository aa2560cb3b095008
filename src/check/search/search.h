/* The check: runs two versions of a function on many waves, and looks for one on which they differ.
 * It is a test, not a proof. It counts work and not time, so its answer is always the same. */
#pragma once

#include "check/outcome.h"

typedef enum Verdict { VERDICT_SAME, VERDICT_DIFFERS, VERDICT_UNDECIDED } Verdict;

typedef struct Effort {
    uint64_t seed;  /* of the first wave */
    unsigned waves; /* 0 leaves it to the search */
} Effort;

/* An instruction in a run. */
typedef struct Moment {
    const Program *program; /* NULL if there is none */
    Instr *mi;
    uint64_t time; /* how many instructions had begun, with this one; 0 if that is unknown */
} Moment;

typedef struct Witness {
    Inputs inputs;
    uint64_t work;         /* that the second was given, as it may not end */
    Difference difference; /* its writes are gone */
    Moment writers[2];     /* of the values that differ */
    Moment parting;        /* where they first part, as nearly as can be told */
    unsigned parting_side, parting_lane;
} Witness;

typedef struct Coverage {
    unsigned reached, total; /* of blocks */
} Coverage;

typedef struct Judgement {
    Verdict verdict;
    unsigned waves;  /* that were compared */
    uint64_t values; /* defined ones that were compared */
    Coverage coverage[2];
    bool assumed_bits; /* the first has a meaning only if its undefined values are taken as given */

    /* Why it is undecided. */
    Label cause;
    Moment culprit;
    unsigned culprit_side;

    Witness witness;
} Judgement;

/* The interface is the first's. It fails only on Ctrl-C. */
bool judge(const Program *const *versions, const Interface *interface, Effort effort,
           Judgement *judgement, GError **error);
void judgement_clear(Judgement *judgement);

/* Runs both again under a trace, to say where the difference on the witness's inputs comes from. */
void witness_explain(Witness *witness, const Program *const *versions);
