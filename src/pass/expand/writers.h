/* Which instruction above a point in a block last wrote each physical dword. Following the pass
 * down the block spares a search upward from every copy. */
#pragma once

#include "ir/ir.h"

typedef struct LastWriter {
    Instr *writer; /* NULL if nothing in the block has written it */
    Instr *killer; /* the first since then */
} LastWriter;

typedef struct LastWriters {
    Instr *last_seen;
    LastWriter dwords[DWORD_COUNT];
} LastWriters;

/* Moves on to just above an instruction. Only instructions not yet passed may have been edited. */
void writers_advance(LastWriters *writers, Instr *mi);
/* For the register's first dword. */
LastWriter writers_entry(const LastWriters *writers, Reg reg);
/* Whether an instruction that has been passed, or a later one, writes part of the register. */
bool writers_written_since(const LastWriters *writers, Reg reg, const Instr *mi);
