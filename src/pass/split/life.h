/* One virtual register's life, block by block, in the form that splitting cuts up. */
#pragma once

#include "analysis/cfg/cfg.h"
#include "analysis/cfg/point.h"

/* An instruction or bundle that reads or writes the register, or one input of a PHI. */
typedef struct LifeAccess {
    Instr *instr;
    Block *block;    /* a PHI reads at the end of its input's block */
    int phi_operand; /* 0 unless it is a PHI's input */
    bool reads, writes;
    unsigned value; /* see web.h */
} LifeAccess;

/* A place where the register is copied to a new one. */
typedef struct Cut {
    Point point;
    PartMask parts;
    const Instr *restore; /* of exec, if the cut had to move below one */
    unsigned from, to;    /* values */
} Cut;

/* An edge of the CFG that carries the value. */
typedef struct Passage {
    struct Stretch *from, *to;
    struct Passage *next_exit; /* from the same stretch */
    bool closes_loop;          /* see web.c */
} Passage;

enum { STRETCH_MAX_CUTS = 2 };

/* The part of the range that lies in one block, or in the idle loop that the block heads. */
typedef struct Stretch {
    Block *block;
    LifeAccess *accesses; /* in order */
    unsigned access_count;
    unsigned position; /* of the block, in the layout */
    Passage *entries;  /* one for each predecessor in turn, if it is live on entry */
    Passage *exits;    /* a list */
    unsigned entry_count;
    bool live_in;

    Cut cuts[STRETCH_MAX_CUTS]; /* in order */
    unsigned cut_count;
    unsigned value_in, value_out, awaited; /* see web.c */
    bool heads_cut_loop;
    bool in_region, enters_inside, leaves_inside; /* see shapes.c */
} Stretch;

typedef struct Life {
    Function *fn;
    Reg reg;
    GArray *accesses;
    GPtrArray *stretches; /* in layout order */
    GHashTable *by_block;
    const Loop *idle_loop;
    Arena arena;
} Life;

#define FOR_STRETCHES(stretch, life)                                                               \
    for (Stretch **stretch##_at = (Stretch **)(life)->stretches->pdata, *stretch;                  \
         stretch##_at != life_stretches_end(life) && ((stretch) = *stretch##_at); stretch##_at++)

#define FOR_ENTRIES(entry, stretch)                                                                \
    for (Passage *entry = (stretch)->entries;                                                      \
         entry && entry < (stretch)->entries + (stretch)->entry_count; (entry)++)

#define FOR_EXITS(exit, stretch)                                                                   \
    for (Passage *exit = (stretch)->exits; exit; (exit) = (exit)->next_exit)

#define FOR_CUTS(cut, stretch)                                                                     \
    for (Cut *cut = (stretch)->cuts; (cut) < (stretch)->cuts + (stretch)->cut_count; (cut)++)

static inline Stretch **life_stretches_end(const Life *life)
{
    return (Stretch **)life->stretches->pdata + life->stretches->len;
}

/* Finds the accesses and their stretches. With `defs_read`, a def keeps the old value in inactive
 * lanes and so counts as reading it. */
void life_init(Life *life, Function *fn, Reg reg, bool defs_read);
bool life_is_accessed_in(const Life *life, const Loop *loop);
/* Adds the stretches that the value passes through. Call it once. A loop with no access and no cut
 * in it may be named, and becomes a single stretch, so that its size costs nothing. */
void life_spread(Life *life, const Loop *idle_loop);
void life_clear(Life *life);
/* NULL if the register is neither live nor named in the block. */
Stretch *life_stretch(const Life *life, const Block *block);
BlockList life_blocks(const Life *life, const Stretch *stretch);
/* How many of a stretch's accesses come before a point in its block. */
unsigned life_accesses_before(const Stretch *stretch, Point point);
