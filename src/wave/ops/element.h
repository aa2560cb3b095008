/* Numbers that are packed side by side in a tuple of registers, as matrix instructions and the
 * conversions of small floats take them. Element i starts at bit i times its width. */
#pragma once

#include "target/gpu.h"
#include "wave/program.h"

typedef enum __attribute__((packed)) Element {
    ELEMENT_NONE,
    ELEMENT_I4,
    ELEMENT_U4,
    ELEMENT_I8,
    ELEMENT_U8,
    ELEMENT_I32,
    ELEMENT_FP4, /* the first float */
    ELEMENT_FP6,
    ELEMENT_BF6,
    ELEMENT_FP8,
    ELEMENT_BF8,
    ELEMENT_FP8_FNUZ, /* gfx942's: no infinity, and one NaN in the place of minus zero */
    ELEMENT_BF8_FNUZ,
    ELEMENT_F16,
    ELEMENT_BF16,
    ELEMENT_XF32,
    ELEMENT_F32,
    ELEMENT_F64,
    ELEMENT_COUNT
} Element;

unsigned element_bits(Element type);
/* Takes a type such as "BF16" off the front of an opcode's name, and any "_" before it. IU8 and IU4
 * are taken as unsigned. */
Element element_take(Span *name);
/* The type that a GPU means by that one. */
Element element_on(Element type, const Gpu *gpu);

double element_value(Element type, uint64_t bits);
/* Rounds a float to nearest even, and wraps an integer. */
uint64_t element_encode(Element type, double value);
/* Rounds to one of the type's two nearest values: up if the lost bits and `random` carry. */
double element_round_randomly(Element type, double value, uint32_t random);

/* One step of the hardware's shift register. */
static inline uint32_t random_successor(uint32_t random)
{
    return random << 1 ^ (random >> 31 ? 197 : 0);
}

enum { TUPLE_DWORDS = 32 };

typedef struct ElementTuple {
    const Lanes *dwords[TUPLE_DWORDS];
    Lanes room[TUPLE_DWORDS];
} ElementTuple;

/* Reads enough of a register for that many elements. */
void elements_load(ElementTuple *tuple, Machine *machine, const Ref *ref, Element type,
                   unsigned count);
/* One element of every lane. Returns the lanes in which it is undefined. */
LaneMask elements_get(const ElementTuple *tuple, Element type, unsigned index, double *values);
/* Empties the tuple's own room, for that many elements to be put in. Returns its dwords. */
unsigned elements_clear(ElementTuple *tuple, Element type, unsigned count);
void elements_put(ElementTuple *tuple, Element type, unsigned index, const double *values,
                  LaneMask undefined);
