/* What a wave has stored outside its stack.
 *
 * A compiler keeps the order of one thread's accesses, but not of different threads', so lanes that
 * race could make two right versions of a function differ. Here each lane therefore sees its own
 * stores at once, and those of other lanes only after a barrier or through an atomic. */
#pragma once

#include "wave/lanes.h"

#include <glib.h>

enum { GROUP_WAVES = 32, ALL_WAVES = GROUP_WAVES, ALL_LANES_SEE = GROUP_WAVES * LANES };

typedef struct Cell {
    uint64_t address; /* of a dword */
    uint32_t value;
    uint16_t owner;             /* wave * LANES + lane, or ALL_LANES_SEE */
    uint8_t written, undefined; /* a bit for each byte */
    bool pending;               /* it is on the list for the next barrier */
    const struct Write *write;
} Cell;

typedef struct MemoryEntry {
    uint32_t cell; /* 1 + an index into the cells, or 0 */
    uint32_t hash;
} MemoryEntry;

typedef struct Memory {
    GArray *cells, *pending;
    MemoryEntry *table;
    size_t capacity;
    uint64_t touched[2]; /* a quick test for the lanes' own cells, and for the shared ones */
} Memory;

void memory_init(Memory *memory);
void memory_clear(Memory *memory);
void memory_reset(Memory *memory);

/* NULL if there is none. The next store may move it. */
const Cell *memory_find(const Memory *memory, uint64_t address, unsigned owner);

static inline uint64_t memory_area_bit(uint64_t address)
{
    return UINT64_C(1) << ((address >> 32) * 0x9e3779b97f4a7c15U >> 58);
}

/* False only if no lane has stored there. */
static inline bool memory_may_hold(const Memory *memory, uint64_t address)
{
    return (memory->touched[0] | memory->touched[1]) & memory_area_bit(address);
}

/* Lays over *word what the lane sees of the stores there. It returns the last, or NULL. */
const Cell *memory_overlay(const Memory *memory, uint64_t address, unsigned lane, Word *word);
/* The same for that lane's own stores alone. It returns whether there are any. */
bool memory_overlay_own(const Memory *memory, uint64_t address, unsigned lane, Word *word);
void memory_store(Memory *memory, uint64_t address, unsigned owner, Word word, unsigned bytes,
                  const struct Write *write);
/* Lets all lanes see what one has stored at an address, or what all have stored anywhere. */
void memory_publish(Memory *memory, uint64_t address, unsigned lane);
void memory_barrier(Memory *memory, unsigned wave);
