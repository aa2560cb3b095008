/* Ordering the points of a block, and keeping them out of bundles. */
#pragma once

#include "ir/edit.h"

/* Rises along a block. Any insertion may renumber it. */
static inline uint64_t point_order(Point point)
{
    return point.before ? point.before->order : UINT64_MAX;
}

static inline Point point_before_bundle(Instr *mi)
{
    while (mi->flags & INSTR_BUNDLED && mi->prev)
        mi = mi->prev;
    return point_before(mi);
}

static inline Point point_after_bundle(Instr *mi)
{
    while (mi->next && mi->next->flags & INSTR_BUNDLED)
        mi = mi->next;
    return point_after(mi);
}

static inline bool point_is_in_bundle(Point point)
{
    return point.before && point.before->flags & INSTR_BUNDLED;
}
