/* What a work-group's `choices` do to generic code. Under any but the usual ones, the promises of
 * the IR that inputs cannot be made to keep, such as alignment, are checked too. */
#pragma once

enum {
    CHOICES_USUAL,
    CHOICES_OF_PADDING, /* the bits between an integer of odd width and its byte's end are flipped
                         */
    CHOICES_OF_FLOATS,  /* and all above: floats err, in a way of each number's own */
};
