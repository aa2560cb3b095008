/* What differs between two states of a function, or between two functions, apart from the names of
 * things. */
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
    Instr *earlier;       /* for two functions, the first one's; else NULL */
    uint32_t block;       /* the number of the block that shows it */
    char *before, *after; /* as printed for people; NULL where it is absent, and for DIFF_SAME */
} DiffLine;

typedef struct Renaming {
    Label before, after; /* "%5" and "$vgpr2" */
} Renaming;

typedef struct Diff {
    GArray *lines; /* of DiffLine: all of the later state in order, with the removed among them */
    GArray *heads; /* of DiffLine with no instruction: blocks, edges and live-ins that differ */
    GArray *renamings; /* of Renaming */
    unsigned counts[DIFF_ADDED + 1];
} Diff;

/* Any two revisions. The function is left as it was. */
Diff *diff_revisions(Function *fn, Revision *before, Revision *after);
/* Any two functions as they are now, such as those of two compiles. It is blind to all names of
 * registers, to debug instructions, and to how LLVM versions spell one thing. */
Diff *diff_functions(Function *before, Function *after);
bool diff_is_empty(const Diff *diff);
void diff_free(Diff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Diff, diff_free)

/* What tells two versions of one instruction apart, as far as they alone can show. */
typedef enum Unlikeness {
    UNLIKE_IN_FLAGS, /* such as `killed`, if in anything */
    UNLIKE_IN_NAMES, /* of virtual registers, or by their allocation */
    UNLIKE_IN_SUBSTANCE,
} Unlikeness;

Unlikeness diff_instr(const Instr *before, const Instr *after);
