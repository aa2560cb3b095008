/* The ways in which `reduce` tries to make a function simpler. None need keep its meaning. */
#pragma once

#include "ir/edit.h"

typedef struct Simplification {
    /* The places where it might apply, in the order to try them. */
    void (*collect)(Function *fn, GPtrArray *places);
    /* Returns whether it made an edit. An earlier one may have taken the place away. */
    bool (*apply)(Function *fn, void *place, int variant);
    int variant;
    bool is_of_header; /* so it leaves the code alone */
} Simplification;

/* The boldest come first. It ends with a zeroed row. */
extern const Simplification reduce_simplifications[];
