/* Which instruction above a point in a block last wrote each physical dword. Following the pass
 * down the block spares a search upward from every copy. */
#pragma once

#include "ir/ir.h"

typedef struct TrailEntry {
    Instr *writer; /* NULL if nothing in the block has written it */
    Instr *killer; /* the first since then */
} TrailEntry;

typedef struct Trail {
    Instr *last_seen;
    TrailEntry dwords[DWORD_COUNT];
} Trail;

/* Moves on to just above an instruction. Only instructions not yet passed may have been edited. */
void trail_advance(Trail *trail, Instr *mi);
/* For the register's first dword. */
TrailEntry trail_entry(const Trail *trail, Reg reg);
/* Whether an instruction that the trail has passed, or a later one, writes part of the register. */
bool trail_written_since(const Trail *trail, Reg reg, const Instr *mi);
