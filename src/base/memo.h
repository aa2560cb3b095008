/* Remembers the number that a name was last found to have, so that tables need no index built at
 * start-up. Names may share a slot, so the caller confirms what it finds. */
#pragma once

#include "base/span.h"

#include <stdint.h>

enum { MEMO_BITS = 11 };

typedef struct Memo {
    uint16_t slots[1 << MEMO_BITS];
} Memo;

static inline uint16_t *memo_slot(Memo *memo, Span name)
{
    uint64_t head = 0, tail = span_length(name);
    if (span_length(name) >= sizeof head) {
        memcpy(&head, name.start, sizeof head);
        memcpy(&tail, name.end - sizeof tail, sizeof tail);
    } else {
        for (const char *at = name.start; at < name.end; at++)
            head = head << 8 | (unsigned char)*at;
    }
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    uint64_t hash = ((head * golden_ratio >> 7) + tail + span_length(name)) * golden_ratio;
    return &memo->slots[hash >> (64 - MEMO_BITS)];
}
