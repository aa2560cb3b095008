/* Shrinking a function for as long as a predicate holds of it. */
#pragma once

#include "ir/module.h"

/* It may change the candidate, which is freed afterwards. An error ends the search. */
typedef bool ReducePredicate(Function *candidate, void *data, GError **error);

typedef struct Reduction {
    TargetFlags target;         /* all that the text needs, even once it has lost its IR */
    char *text;                 /* a .mir file of one function: the smallest so far */
    size_t original_size, size; /* in instructions */
    unsigned tries;
    bool was_interrupted;
} Reduction;

enum {
    REDUCE_KEEPS_CODE = 1 << 0,      /* only the header and the IR shrink */
    REDUCE_KEEPS_UNDEFINED = 1 << 1, /* a register that loses its definition gets no other */
};

/* Starts from the function as it is now, and leaves it so. */
bool reduction_begin(Reduction *reduction, Function *fn, bool for_llc, GError **error);
/* The smallest text so far, as a module that has one function. */
Module *reduction_read(const Reduction *reduction, GError **error);
/* The predicate must hold to begin with. After Ctrl-C the smallest so far stands. */
void reduction_run(Reduction *reduction, ReducePredicate *holds, void *data, unsigned options);
void reduction_clear(Reduction *reduction);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reduction, reduction_clear)
