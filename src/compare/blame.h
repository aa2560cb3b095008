/* The life of one instruction, from the state as read to the present one. */
#pragma once

#include "ir/history.h"

typedef enum BlameKind {
    BLAME_CREATED,
    BLAME_CHANGED,
    BLAME_RENAMED,   /* only its virtual registers, or their classes, are others */
    BLAME_ALLOCATED, /* only physical registers took the place of virtual ones */
    BLAME_MOVED,
} BlameKind;

typedef struct Blame {
    BlameKind kind;
    Revision *revision;
    char *text;  /* what the instruction said afterwards */
    bool unsure; /* before this it may have been another, so earlier entries may not be its own */
} Blame;

/* An array of Blame that frees its texts: its creation, then each revision that did more to it than
 * set flags such as `killed`. The function is left as it was. */
GArray *blame_instr(Function *fn, Instr *mi);
