/* Whether a difference from generic code is one that the IR allows. */
#pragma once

#include "check/outcome.h"

typedef enum Leeway {
    LEEWAY_NONE,        /* it is a real difference */
    LEEWAY_ALLOWED,     /* the two runs count as the same */
    LEEWAY_NO_EVIDENCE, /* these inputs break a promise of the IR, or leave its path open */
} Leeway;

/* For two runs that outcomes_differ has just found to differ, of which the first is generic. It
 * leaves the comparison as outcomes_differ would if it knew what is allowed. */
Leeway source_judge_difference(Comparison *comparison, WorkGroup *first, WorkGroup *second);
