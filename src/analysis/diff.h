/* What differs between two states of a function, apart from the names of things. */
#pragma once

#include "ir/history.h"

typedef enum DiffKind {
    DIFF_SAME,    /* but for register numbers, allocation, and flags such as `killed` */
    DIFF_CHANGED, /* where it stood */
    DIFF_MOVED,   /* and perhaps changed */
    DIFF_REMOVED,
    DIFF_ADDED,
} DiffKind;

typedef struct DiffLine {
    DiffKind kind;
    Instr *instr;         /* in the later state, unless it was removed */
    uint32_t block;       /* the number of the block that shows it */
    char *before, *after; /* as printed for people; NULL where it is absent, and for DIFF_SAME */
} DiffLine;

typedef struct Renaming {
    Label before, after; /* "%5" and "$vgpr2" */
} Renaming;

typedef struct Diff {
    GArray *lines; /* of DiffLine: all of the later state in order, with the removed among them */
    GArray *renamings; /* of Renaming */
    unsigned counts[DIFF_ADDED + 1];
} Diff;

/* Any two revisions. The function is left as it was. */
Diff *diff_revisions(Function *fn, Revision *before, Revision *after);
void diff_free(Diff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Diff, diff_free)
