/* The live range of one virtual register or one physical dword.
 *
 * A range lists the register's accesses in layout order. Each also sums up the rest of its block,
 * ahead and behind, so a question is a binary search and an edit spreads only as far as those sums
 * change. What holds between blocks (flow.h) is worked out only if a block cannot answer alone, and
 * again only when an edit changes what a block does as a whole. */
#pragma once

#include "analysis/cfg/graph.h"
#include "analysis/live/profile.h"

/* A block's live-in list acts at its head, and a successor's PHI at its end. */
typedef enum __attribute__((packed)) Stage { STAGE_HEAD, STAGE_BODY, STAGE_END } Stage;

/* What an instruction, or a stretch of a block, does to the register. */
typedef struct LiveEffect {
    PartMask reads;   /* the parts whose earlier value it uses */
    PartMask ends;    /* those whose earlier value is gone afterwards */
    PartMask defines; /* those that it leaves a value in */
} LiveEffect;

/* Which of a physical dword's two parts hold a value, going only by live-in lists and by kill and
 * dead flags, as LLVM's verifier does. A part that is both dropped and held is held. */
typedef struct __attribute__((packed)) DeclaredParts {
    uint8_t held : 2, dropped : 2;
} DeclaredParts;

typedef struct RangeAccess {
    Instr *instr;   /* NULL at the head */
    unsigned block; /* its position */
    Stage stage : 2;
    bool named : 1; /* by an operand or a live-in list, and not only by convention */
    DeclaredParts claim, claim_behind;
    int8_t counted; /* the change that the profile holds for it */
    LiveEffect effect;
    PartMask read_ahead, ended_ahead;      /* from just before it to the end of the block */
    PartMask defined_behind, ended_behind; /* from the head of the block to just after it */
} RangeAccess;

/* What holds at the edges of each block from `first` up to the next run. */
typedef struct BlockRun {
    unsigned first;
    PartMask needed_out, live_in, live_out;
} BlockRun;

typedef struct Range {
    /* A gap buffer, because a pass's next edit is near its last. */
    RangeAccess *accesses;
    unsigned count, capacity, gap;
    unsigned named_count;
    /* While it is unsettled: how many accesses at each end are untouched. */
    unsigned clean_front, clean_back;
    GArray *edited_blocks;

    BlockRun *runs;
    unsigned run_count;
    PartMask all;
    Counter counter : 8; /* the one that the profile holds it in */
    bool always_defined, callee_saved;
    bool settled, solved;
    bool queued, gathering; /* for the tracker */
    RangeAccess room[];     /* most ranges never outgrow it */
} Range;

/* What all the ranges of a function share. */
typedef struct RangeContext {
    Graph *graph;
    Profile *profile; /* NULL until someone asks about all registers */
    struct Flow *flow;
} RangeContext;

/* A gap in the list of accesses. */
typedef struct Spot {
    unsigned block, index;
} Spot;

static inline RangeAccess *range_access(const Range *range, unsigned index)
{
    return &range->accesses[index < range->gap ? index : index + range->capacity - range->count];
}

/* The access just after or just before a spot; NULL if its block has none there. */
static inline RangeAccess *range_ahead(const Range *range, Spot spot)
{
    RangeAccess *access = spot.index < range->count ? range_access(range, spot.index) : NULL;
    return access && access->block == spot.block ? access : NULL;
}

static inline RangeAccess *range_behind(const Range *range, Spot spot)
{
    RangeAccess *access = spot.index ? range_access(range, spot.index - 1) : NULL;
    return access && access->block == spot.block ? access : NULL;
}

Range *range_new(Arena *arena, PartMask all, unsigned capacity);
/* Frees what is not in the arena. */
void range_clear(Range *range);

/* Building: append in any order, and then sort unless that was layout order. */
void range_append(Range *range, const RangeAccess *access);
void range_sort(Range *range);

/* Editing. The accesses of one instruction at one place merge, and are removed together. */
void range_insert(Range *range, const RangeAccess *access);
void range_remove(RangeContext *context, Range *range, const RangeAccess *access);
/* Brings it up to date after building or editing, and the profile with it. */
void range_settle(RangeContext *context, Range *range, PartMask all, Counter counter);

/* The rest needs a settled range. */

Spot range_spot(const RangeContext *context, const Range *range, Point point);
/* Before all of a block's accesses. */
Spot range_block_start(const Range *range, unsigned block);
PartMask range_needed(RangeContext *context, Range *range, Spot spot);
PartMask range_live(RangeContext *context, Range *range, Spot spot);
/* The zones of the profile outside which it is dead; false if it is dead everywhere. */
bool range_extent(const RangeContext *context, const Range *range, unsigned *first, unsigned *last);
