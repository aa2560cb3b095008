/* Who wrote what. A check runs without this; the debugger and the search for a witness run with it.
 */
#pragma once

#include "wave/machine.h"

struct Write {
    const struct Write *older;  /* to the same dword, in lanes or bytes that this one left alone */
    const struct Write *copied; /* the writes to its source, if it only moved a value */
    const struct Write *origin;
    const Program *program;
    const Step *step;
    LaneMask lanes;
    uint64_t time; /* how many instructions had begun */
    uint8_t bytes;
    uint8_t wave;
    uint8_t lane; /* of an origin: where it went wrong */
};

typedef struct Trace {
    Observer observer;
    Arena arena;
    uint64_t time;
    unsigned wave, lane; /* the wave is the one whose instructions `time` counts */

    /* Of the step that is running. */
    const Write *origin, *copied;
    bool steered; /* by a strange condition */
} Trace;

/* The last write to any of those bytes of a lane, or NULL. */
const Write *trace_writer(const Write *writes, unsigned lane, unsigned bytes);
/* The write that put a scalar in that lane, through any copies since; or NULL. */
const Write *trace_spill(const Write *writes, unsigned lane);

void trace_init(Trace *trace, unsigned wave, unsigned lane);
