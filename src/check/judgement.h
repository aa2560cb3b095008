/* What the check makes of two versions of a function. */
#pragma once

#include "check/outcome.h"

typedef enum Verdict { VERDICT_SAME, VERDICT_DIFFERS, VERDICT_UNDECIDED } Verdict;

typedef struct Effort {
    uint64_t seed;  /* of the first wave */
    unsigned waves; /* 0 leaves it to the search */
    bool skips_proof;
} Effort;

/* An instruction in a run. */
typedef struct Moment {
    const Program *program; /* NULL if there is none */
    Instr *mi;
    uint64_t time; /* how many instructions had begun, with this one; 0 if that is unknown */
} Moment;

/* The first value that is wrong: the result of the instruction where the versions part, or one of
 * its sources. */
typedef struct WrongValue {
    bool is_known, has_expected;
    Word value;
    uint32_t expected; /* what the first version has in its place */
    Reg reg;           /* of a source; NO_REG for the result */
    unsigned dword;
    Moment writer; /* of that source */
} WrongValue;

typedef struct Witness {
    Inputs inputs;               /* as the first version sees them */
    Interface *second_interface; /* matched to the first's */
    uint64_t work;               /* that the second was given, as it may not end */
    Difference difference;       /* its writes are gone */
    Moment writers[2];           /* of the values that differ */
    Moment maker;   /* of the first version's value, which its writer may only have moved */
    Moment parting; /* where they first part, as nearly as can be told */
    unsigned parting_side, parting_wave, parting_lane;
    WrongValue wrong;

    /* A missing wait or wait state needs no wave. It is at `parting`, and there is no difference.
     */
    const char *fault_kind;
    Label fault;
} Witness;

typedef struct Coverage {
    unsigned reached, total; /* of blocks */
} Coverage;

typedef struct Judgement {
    Verdict verdict;
    bool proved;
    unsigned waves;  /* that were compared */
    uint64_t values; /* defined ones that were compared */
    Coverage coverage[2];
    bool assumed_bits; /* the first has a meaning only if its undefined values are taken as given */

    /* Why it is undecided. The side is 0 if no other second version would have fared better. */
    Label cause;
    Moment culprit;
    unsigned culprit_side;

    Witness witness;
} Judgement;

static inline void judgement_clear(Judgement *judgement)
{
    inputs_clear(&judgement->witness.inputs);
    g_clear_pointer(&judgement->witness.second_interface, interface_free);
}
