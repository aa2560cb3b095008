/* A function's ranges. Each is built when first asked for, and then follows every edit. */
#pragma once

#include "analysis/live/range.h"
#include "function/conventions.h"
#include "target/dwords.h"

typedef struct ZoneRange {
    unsigned first, last;
} ZoneRange;

typedef struct Tracker {
    RangeContext context;
    Function *fn;
    unsigned edition; /* of the graph */
    bool header_changed;

    Arena arena;
    GPtrArray *virtuals; /* of Range *, by index */

    /* These stay NULL until a physical register is asked about. */
    Conventions *conventions; /* a copy, as the ranges were built by */
    Range **dwords;
    GArray *tracked_dwords;        /* those that have a range */
    GHashTable *calls_and_returns; /* which touch registers that they do not name */

    /* What the profile holds, and the registers that it is behind on. */
    Counted counted;
    GArray *queue; /* of Reg */

    /* The zones that each virtual register may be live in, and in order those that may be live in
     * or beside one zone. */
    GArray *extents, *nearby;
    unsigned nearby_zone;
} Tracker;

Tracker *tracker_of(Function *fn);
/* The settled range of a virtual register or of one physical dword. */
Range *tracker_range(Tracker *tracker, Reg reg);
/* With at least those registers counted and up to date. */
Profile *tracker_profile(Tracker *tracker, Counted counted);
/* Does the slow part of that beforehand, and returns false after Ctrl-C. */
bool tracker_prepare(Tracker *tracker, Counted counted, GError **error);
/* Forgets every range, and frees their memory. */
void tracker_reset(Tracker *tracker);
/* Of Reg, in order: the virtual registers that may be live at a point. It is lent. */
const GArray *tracker_nearby(Tracker *tracker, Point point);
