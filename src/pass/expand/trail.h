/* What the instructions above a point in a block have left in each physical dword.
 *
 * It goes by the block's live-ins and by `killed` and `dead` flags, as LLVM's verifier does: a
 * stale value that analysis/liveness.h calls defined is one that a new move may not read.
 */
#pragma once

#include "ir/ir.h"

typedef struct TrailEntry {
    const Block *block; /* the entry is blank in any other */
    bool has_value;
    Instr *writer; /* the last in the block, or NULL */
    Instr *killer; /* the first since then */
} TrailEntry;

typedef struct Trail {
    const Block *block;
    Instr *last_seen;
    TrailEntry dwords[DWORD_COUNT];
} Trail;

/* Moves on to just above an instruction. Only instructions not yet passed may have been edited. */
void trail_advance(Trail *trail, Instr *mi);
/* For the register's first dword. */
TrailEntry trail_entry(const Trail *trail, Reg reg);
/* Whether any part of the register has been written since an instruction that the trail passed. */
bool trail_written_since(const Trail *trail, Reg reg, const Instr *mi);
