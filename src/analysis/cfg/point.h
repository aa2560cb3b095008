/* Places in a block: finding them, ordering them, and keeping them out of bundles. */
#pragma once

#include "ir/edit.h"

/* Rises along a block. Any insertion may renumber it. */
static inline uint64_t point_order(Point point)
{
    return point.before ? point.before->order : UINT64_MAX;
}

static inline Point point_at_start(Block *block)
{
    return (Point){block, block->first};
}

static inline Point point_at_end(Block *block)
{
    return (Point){block, NULL};
}

static inline Point point_before_terminators(Block *block)
{
    return (Point){block, block_first_terminator(block)};
}

/* *last_phi remembers where the search stopped, so that asking for each of a block's PHIs walks
 * them once. It starts as NULL. */
static inline Point point_after_phis(Instr *phi, Instr **last_phi)
{
    Instr *last = *last_phi;
    if (!last || last->block != phi->block || !instr_is_phi(last))
        last = phi;
    while (last->next && instr_is_phi(last->next))
        last = last->next;
    *last_phi = last;
    return point_after(last);
}

/* Where a use is read: for a PHI, at the end of the block that the input comes from. */
static inline Point point_of_read(Instr *mi, const Operand *use)
{
    bool is_input = instr_is_phi(mi) && use > mi->operands && use + 1 < mi->operands + mi->count &&
                    use[1].kind == OPERAND_BLOCK && use[1].block->placed;
    return is_input ? point_at_end(use[1].block) : point_before(mi);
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

static inline bool instr_is_bundled(const Instr *mi)
{
    return (mi->flags | (mi->next ? mi->next->flags : 0)) & INSTR_BUNDLED;
}
