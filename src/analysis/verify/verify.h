/* Finding what is wrong with a function. */
#pragma once

#include "ir/history.h"

typedef struct Fault {
    Block *block;
    Instr *instr;     /* NULL for a fault of the block */
    int operand;      /* or -1 */
    const char *kind; /* a fixed word for the broken rule, such as "undefined-read" */
    char *message;
    bool is_unsure; /* a pass of llc's may have yet to run, or the rule may not reach this far */
} Fault;

/* An array of Fault, in layout order, that frees its messages. */
GArray *verify_function(Function *fn);
/* The same, but NULL after Ctrl-C. */
GArray *verify_unless_interrupted(Function *fn, GError **error);
/* The faults at and around what the current revision touched, at a cost that follows its size.
 * Only code that is past the pass which inserts waits costs a walk of the whole function. */
GArray *verify_last_step(Function *fn);
