/* Works back from a comparison to an input, through the arithmetic just before it. */
#pragma once

#include "check/search/probe.h"

/* The step before that one, and no farther than so many, that last wrote the register; or NULL. */
const Step *invert_find_writer(const Machine *machine, const Step *reader, const Ref *ref,
                               unsigned farthest);
/* A change to one word of input that would give a source of the step that value in the lane. Its
 * address is 0 if none is found. It is a guess, as the input may have other uses. */
Patch invert_source(Probe *probe, Machine *machine, const Step *step, unsigned source,
                    unsigned lane, uint32_t wanted);
