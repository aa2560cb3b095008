/* What a work-group's `choices` do to generic code. Under any but the usual ones, the promises of
 * the IR that inputs cannot be made to keep, such as alignment, are checked too. */
#pragma once

#include "wave/machine.h"

enum {
    CHOICES_USUAL,
    CHOICES_OF_PADDING, /* the bits between an integer of odd width and its byte's end are flipped
                         */
    CHOICES_OF_FLOATS,  /* and all above: floats err, in a way of each number's own */
};

/* Lists the lanes of an atomic in the order of their turns, and returns how many they are. */
unsigned choices_order_lanes(Machine *machine, const Step *step, LaneMask lanes, uint8_t *order);
/* The lanes whose results may be anything. */
LaneMask choices_open_results(const Machine *machine, const Step *step, LaneMask out_of_range);
