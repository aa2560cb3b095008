/* What a function's header and calling convention say about its physical registers. */
#pragma once

#include "ir/ir.h"

/* The sets are by dword. */
typedef struct Conventions {
    bool lists_live_ins; /* tracksRegLiveness */
    uint64_t reserved[BITSET_WORDS(DWORD_COUNT)];
    uint64_t whole_wave[BITSET_WORDS(DWORD_COUNT)];
    uint64_t spill_lanes[BITSET_WORDS(DWORD_COUNT)];
    /* What the caller expects back unchanged. Empty until the frame is lowered, since up to then
     * the function may overwrite these and leave saving them to the prologue. */
    uint64_t callee_saved[BITSET_WORDS(DWORD_COUNT)];
} Conventions;

/* It lasts until an EVENT_HEADER. */
const Conventions *conventions_of(Function *fn);

/* In all that bears on liveness. */
bool conventions_equal(const Conventions *a, const Conventions *b);
/* Whether any dword of a physical register is in a set. */
bool conventions_include(const uint64_t *set, Reg physical);
