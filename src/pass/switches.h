/* The switches that turn each LLVM review's patch on and off. */
#pragma once

#include "base/diag.h"

/* A zeroed one has the defaults. */
typedef struct Switches {
    bool convert_scratch;        /* saddr.scratch = convert */
    bool fold_cross_class;       /* fold.physreg-dest = cross-class */
    bool fold_constant_physregs; /* fold.constant-physregs = on */
    bool fold_keeps_commute;     /* fold.failed-commute = keep */
    bool split_with_wwm_copy;    /* split.vector-copy = wwm-copy */
    bool ignore_whole_wave;      /* lower.whole-wave = off */
    bool copy_dead_parts;        /* expand.dead-parts = copy */
} Switches;

typedef struct Switch {
    const char *name, *help;
    const char *values[2]; /* the default first */
    bool llvm22;           /* the index of the value that LLVM 22 behaves like */
    size_t offset;
} Switch;

/* It ends with a row that has no name. */
extern const Switch switch_table[];

const char *switch_value(const Switches *switches, const Switch *row);
bool switch_set(Switches *switches, const char *name, const char *value, GError **error);
/* The style is "llvm22" or "reviews". */
bool switch_set_like(Switches *switches, const char *style, GError **error);
