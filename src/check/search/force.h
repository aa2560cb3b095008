/* Changes registers in a forced run (see probe.h), as if the inputs had been the right ones. */
#pragma once

#include "check/search/probe.h"

/* Gives one side of a comparison the other's value: a side that comes from an input, or else the
 * one suggested. It adds to `patches` what that input would have to be. */
void force_equal_sides(Probe *probe, Machine *machine, const Step *comparison, const uint64_t *in,
                       unsigned suggested, GArray *patches);
