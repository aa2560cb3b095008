/* One virtual register's live interval, block by block, in the form that splitting cuts up. */
#pragma once

#include "analysis/cfg/cfg.h"
#include "analysis/cfg/point.h"

/* An instruction or bundle that reads or writes the register, or one input of a PHI. */
typedef struct IntervalAccess {
    Instr *instr;
    Block *block;    /* a PHI reads at the end of its input's block */
    int phi_operand; /* 0 unless it is a PHI's input */
    bool reads, writes;
    unsigned value; /* see web.h */
} IntervalAccess;

/* A place where the register is copied to a new one. */
typedef struct Cut {
    Point point;
    PartMask parts;
    const Instr *restore; /* of exec, if the cut had to move below one */
    unsigned from, to;    /* values */
} Cut;

/* An edge of the CFG that carries the value. */
typedef struct LiveEdge {
    struct LiveSegment *from, *to;
    struct LiveEdge *next_exit; /* from the same segment */
    bool closes_loop;           /* see web.c */
} LiveEdge;

enum { SEGMENT_MAX_CUTS = 2 };

/* The part of the range that lies in one block, or in the idle loop that the block heads. */
typedef struct LiveSegment {
    Block *block;
    IntervalAccess *accesses; /* in order */
    unsigned access_count;
    unsigned position; /* of the block, in the layout */
    LiveEdge *entries; /* one for each predecessor in turn, if it is live on entry */
    LiveEdge *exits;   /* a list */
    unsigned entry_count;
    bool live_in;

    Cut cuts[SEGMENT_MAX_CUTS]; /* in order */
    unsigned cut_count;
    unsigned value_in, value_out, awaited; /* see web.c */
    bool heads_cut_loop;
    bool in_region, enters_inside, leaves_inside; /* see shapes.c */
} LiveSegment;

typedef struct LiveInterval {
    Function *fn;
    Reg reg;
    GArray *accesses;
    GPtrArray *segments; /* in layout order */
    GHashTable *by_block;
    const Loop *idle_loop;
    Arena arena;
} LiveInterval;

#define FOR_STRETCHES(segment, interval)                                                           \
    for (LiveSegment **segment##_at = (LiveSegment **)(interval)->segments->pdata, *segment;       \
         segment##_at != interval_segments_end(interval) && ((segment) = *segment##_at);           \
         segment##_at++)

#define FOR_ENTRIES(entry, segment)                                                                \
    for (LiveEdge *entry = (segment)->entries;                                                     \
         entry && entry < (segment)->entries + (segment)->entry_count; (entry)++)

#define FOR_EXITS(exit, segment)                                                                   \
    for (LiveEdge *exit = (segment)->exits; exit; (exit) = (exit)->next_exit)

#define FOR_CUTS(cut, segment)                                                                     \
    for (Cut *cut = (segment)->cuts; (cut) < (segment)->cuts + (segment)->cut_count; (cut)++)

static inline LiveSegment **interval_segments_end(const LiveInterval *interval)
{
    return (LiveSegment **)interval->segments->pdata + interval->segments->len;
}

/* Finds the accesses and their segments. With `defs_read`, a def keeps the old value in inactive
 * lanes and so counts as reading it. */
void interval_init(LiveInterval *interval, Function *fn, Reg reg, bool defs_read);
bool interval_is_accessed_in(const LiveInterval *interval, const Loop *loop);
/* Adds the segments that the value passes through. Call it once. A loop with no access and no cut
 * in it may be named, and becomes a single segment, so that its size costs nothing. */
void interval_spread(LiveInterval *interval, const Loop *idle_loop);
void interval_clear(LiveInterval *interval);
/* NULL if the register is neither live nor named in the block. */
LiveSegment *interval_segment(const LiveInterval *interval, const Block *block);
BlockList interval_blocks(const LiveInterval *interval, const LiveSegment *segment);
/* How many of a segment's accesses come before a point in its block. */
unsigned interval_accesses_before(const LiveSegment *segment, Point point);
