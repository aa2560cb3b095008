/* Whether two finished runs on the same inputs did the same, as far as the outside can tell. */
#pragma once

#include "wave/machine.h"

typedef enum DifferenceKind {
    DIFFERS_IN_OPERAND, /* of a call, a return or the like */
    DIFFERS_IN_MEMORY,
    DIFFERS_IN_EXEC,
    DIFFERS_IN_EVENT, /* one calls, traps or ends where the other does not */
    DIFFERS_IN_SAVED_REGISTER,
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
} Side;

typedef struct Difference {
    DifferenceKind kind;
    unsigned lane;
    uint64_t address;
    Side sides[2];
} Difference;

typedef struct Comparison {
    bool takes_bits;   /* of undefined values too */
    uint64_t compared; /* how many defined values it has seen */
    Difference difference;
} Comparison;

/* Where the first's result is undefined, the second may give anything. If the second has not
 * finished, it differs only if it has changed memory that the first never stores to, or has already
 * shown the outside something else. */
bool outcome_differs(Comparison *comparison, Machine *first, Machine *second);
