/* Whether code is past the passes that insert waits and wait states. */
#pragma once

#include "analysis/verify/timing/findings.h"

typedef enum __attribute__((packed)) Pastness {
    SURELY_BEFORE,
    PROBABLY_BEFORE,
    PROBABLY_PAST,
    SURELY_PAST,
} Pastness;

typedef struct CodeStage {
    Pastness of[TIMING_CHECKS];
} CodeStage;

/* A state is at the stage of the one that was read, or at that of a later pass of llc's on the way
 * to it. No edit changes it. */
CodeStage stage_of(Function *fn);
/* Whether its fences have become waits, as they do a pass before the other waits come. */
bool stage_has_fence_waits(Function *fn);
/* Whether the memory legalizer, which alone may take a fence away, can have run. */
bool stage_may_have_lowered_fences(Function *fn);
/* Whether its states come from llc's dumps, and not from a .mir file. */
bool stage_is_compiled(const Function *fn);
const char *stage_inserting_pass(TimingCheck check);
/* Whether its .mir file has the header that llc writes. */
bool stage_is_written_by_llc(const Function *fn);
