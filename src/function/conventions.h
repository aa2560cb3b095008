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
    bool has_caller;
    RegMask by_convention; /* the callee-saved registers, whether or not it saves them yet */
} Conventions;

/* It lasts until an EVENT_HEADER. */
const Conventions *conventions_of(Function *fn);

/* What the function must give back unchanged; NULL if it has no caller, or no prologue yet. It
 * looks at every instruction. */
const RegMask *conventions_owed(Function *fn);
/* What a call's mask preserves, as the LLVM that wrote the function understood its name. */
RegMask conventions_call_mask(const Function *fn, const RegMask *written);
/* Whether a C call passes a work-item id, the dispatch pointer or the like in that register. */
bool conventions_is_special_input(unsigned dword);

/* In all that bears on liveness. */
bool conventions_equal(const Conventions *a, const Conventions *b);
/* Whether any dword of a physical register is in a set. */
bool conventions_include(const uint64_t *set, Reg physical);
