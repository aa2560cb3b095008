/* Remembers the numbers that names were found to have, so that tables need no index built at
 * start-up. A name may be forgotten for another. */
#pragma once

#include "base/span.h"

#include <stdint.h>

enum { MEMO_BITS = 10 };

typedef struct MemoSlot {
    const char *name;
    uint32_t length, number;
} MemoSlot;

typedef struct Memo {
    MemoSlot slots[1 << MEMO_BITS];
} Memo;

/* It hashes the two ends, with no loop whose length would have to be predicted. */
static inline MemoSlot *memo_slot(Memo *memo, Span name)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    uint64_t head = 0, tail = 0;
    size_t length = span_length(name);
    if (length >= sizeof(uint64_t)) {
        memcpy(&head, name.start, sizeof(uint64_t));
        memcpy(&tail, name.end - sizeof(uint64_t), sizeof(uint64_t));
    } else if (length >= sizeof(uint32_t)) {
        memcpy(&head, name.start, sizeof(uint32_t));
        memcpy(&tail, name.end - sizeof(uint32_t), sizeof(uint32_t));
    } else if (length) {
        head = (unsigned char)*name.start;
        tail = (unsigned char)name.end[-1];
    }
    uint64_t hash = ((head * golden_ratio >> 7) + tail + length) * golden_ratio;
    return &memo->slots[hash >> (64 - MEMO_BITS)];
}

static inline bool memo_holds(const MemoSlot *slot, Span name)
{
    return slot->name && span_equals(name, (Span){slot->name, slot->name + slot->length});
}

/* The name must last as long as the process. It returns the number. */
static inline uint32_t memo_keep(MemoSlot *slot, const char *name, uint32_t number)
{
    *slot = (MemoSlot){name, strlen(name), number};
    return number;
}
