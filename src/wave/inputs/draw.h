/* The kinds of random values that inputs have. A roll picks the kind for an argument or a buffer.
 */
#pragma once

#include "wave/inputs/inputs.h"

/* The first half of the rolls is calm: values that real programs see, which keep loops short and
 * indices in bounds. The second half looks for corner cases. */
enum { TINY_ROLL = 4, BITS_ROLL = 6 /* for memory */, CALM_ROLLS = 8, ROLLS = 16 };
/* One seed in every few has NaNs, zeros, infinities and denormals among all of its floats. */
enum { SPECIAL_ROLL = ROLLS, SPECIAL_PERIOD = 5, SPECIAL_TURN = 2 };

typedef struct Draw {
    const Inputs *inputs;
    uint8_t roll;
    uint64_t random;
} Draw;

/* The entry's content must be data. The two dwords of a long or a double take the same draw. */
uint32_t draw_argument(Draw from, const InputRegister *entry);
uint32_t draw_memory(Draw from, uint64_t address);
