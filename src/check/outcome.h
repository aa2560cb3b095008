/* Whether two finished runs on the same inputs did the same, as far as the outside can tell. */
#pragma once

#include "wave/group.h"

typedef enum DifferenceKind {
    DIFFERS_IN_OPERAND, /* of a call, a return or the like */
    DIFFERS_IN_MEMORY,
    DIFFERS_IN_EXEC,
    DIFFERS_IN_EVENT, /* one calls, traps or ends where the other does not */
    DIFFERS_IN_SAVED_REGISTER,
    DIFFERS_IN_RACE,   /* the sides are the two accesses, both of the second version */
    DIFFERS_IN_TEXT,   /* of inline assembly, which each side has as its event */
    DIFFERS_IN_ENDING, /* the second is stuck in a loop, and its step branches back */
} DifferenceKind;

/* What one of the runs did there. Any of it may be missing. */
typedef struct Side {
    Word value;
    const Program *program;
    const Step *step; /* that showed the value */
    const char *event;
    Reg reg;
    unsigned dword;
    const struct Write *write;
    unsigned wave; /* of a racing access */
} Side;

typedef struct Difference {
    DifferenceKind kind;
    unsigned lane, wave;
    uint64_t address;
    Side sides[2];
    Label operand; /* which one, such as "the data"; empty for a register */
} Difference;

typedef struct Comparison {
    bool takes_bits;   /* of undefined values too */
    uint64_t compared; /* how many defined values it has seen */
    Difference difference;
    const char *doubt; /* set if the versions differ in something that is not modelled */
    /* If set, it is asked before a value that differs counts. A place is a number for where the
     * value is in the first run: for memory, its address. */
    bool (*allows)(void *data, uint64_t place, Word first, Word second);
    void *data;
} Comparison;

/* Where the first's result is undefined, the second may give anything; where it is defined, the
 * second's must be too. It does not change the first. If the second has not
 * finished, it differs only if it has changed memory that the first never stores to, or has already
 * shown the outside something else. */
bool outcomes_differ(Comparison *comparison, WorkGroup *first, WorkGroup *second);
/* One word, such as "memory". */
const char *outcome_kind_name(DifferenceKind kind);
