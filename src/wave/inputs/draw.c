#include "wave/inputs/draw.h"

typedef enum __attribute__((packed)) Flavour {
    TINY,
    SMALL,
    MEDIUM,
    NEGATIVE, /* and small */
    SCALED,   /* of any length in bits */
    BITS,
    ONES,
    EDGE,
    CONSTANT, /* near one of the function's own */
    FRACTION,
    MODERATE,
    WIDE,
    FLOAT_EDGE,
    PURE_FLAVOURS,
    PLAUSIBLE = PURE_FLAVOURS, /* small integers among moderate floats, as in a struct */
    SENTINELS, /* tiny values among those that the function looks for, as in a list with an end */
    SPECIAL,   /* moderate floats, among which some are NaN, zero, infinite or denormal */
    MIXED,
} Flavour;

static const Flavour integer_flavours[ROLLS + 1] = {
    SMALL, SMALL, SMALL,    MEDIUM, TINY,   MEDIUM, MEDIUM,   TINY,  MIXED,
    MIXED, BITS,  NEGATIVE, SCALED, SCALED, EDGE,   CONSTANT, MEDIUM};
static const Flavour float_flavours[ROLLS + 1] = {
    MODERATE, MODERATE, MODERATE, MODERATE, MODERATE, FRACTION,   FRACTION, FRACTION, MIXED,
    MIXED,    MIXED,    WIDE,     WIDE,     BITS,     FLOAT_EDGE, CONSTANT, SPECIAL};
static const Flavour any_flavours[ROLLS + 1] = {
    MODERATE, FRACTION, SMALL, SENTINELS, TINY, PLAUSIBLE, BITS,     MEDIUM, MIXED,
    ONES,     BITS,     ONES,  SCALED,    WIDE, EDGE,      CONSTANT, SPECIAL};

static uint32_t draw_float(uint64_t random, int least_exponent, unsigned exponents, bool negative)
{
    /* Short fractions make sums exact, and ties when rounding. */
    uint32_t fraction = random & ((random >> 24) % 8 ? 0x7fffff : 0x700000);
    uint32_t exponent = 127 + least_exponent + (uint32_t)(random >> 32) % exponents;
    return (uint32_t)negative << 31 | exponent << 23 | fraction;
}

static int64_t draw_constant(const Inputs *inputs, uint64_t random)
{
    static const int nearby[] = {0, 0, 1, -1};
    const GArray *constants = inputs->interface->constants;
    uint64_t constant =
        constants->len ? g_array_index(constants, int64_t, random % constants->len) : 0;
    return constant + nearby[(random >> 32) % G_N_ELEMENTS(nearby)];
}

/* Each wave that has special values favours one kind, so that a lone argument gets each in turn. */
static uint64_t draw_special(const Inputs *inputs, Format format, uint64_t random)
{
    enum { NOT_A_NUMBER, ZERO, INFINITE, DENORMAL, KINDS };
    unsigned bits = 8 * format_bytes(format);
    unsigned fraction = format == AS_F64 ? 52 : format == AS_F32 ? 23 : format == AS_F16 ? 10 : 7;
    uint64_t sign = (random >> 8 & 1) << (bits - 1),
             infinity = low_bits(bits - 1) & ~low_bits(fraction);
    switch ((random >> 9 & 3 ? inputs->seed / SPECIAL_PERIOD : random >> 11) % KINDS) {
    case NOT_A_NUMBER: return sign | infinity | lane_bit(fraction - 1);
    case ZERO: return sign;
    case INFINITE: return sign | infinity;
    default: return sign | 1 | (scramble(random, 2) & low_bits(fraction));
    }
}

static bool is_special(Flavour flavour, uint64_t random)
{
    return flavour == SPECIAL && random >> 40 & 1;
}

static uint32_t draw(const Inputs *inputs, Flavour flavour, uint64_t random)
{
    static const uint32_t edges[] = {
        0,    1,      2,      UINT32_MAX, UINT32_MAX - 1, INT32_MAX, 1U << 31, 0x7f, 0x80,
        0xff, 0x7fff, 0x8000, 0xffff,     0x10000,        31,        32,       63,   64};
    static const uint32_t float_edges[] = {0,          0x3f800000, 0x3f000000, 0x40000000,
                                           0x7f800000, 0x7fc00000, 1,          0x7fffff,
                                           0x800000,   0x7f7fffff, 0x4f000000, 0x4b000000};
    const GArray *sentinels = inputs->interface->sentinels;
    uint32_t low = random, high = random >> 32;
    switch (flavour) {
    case TINY: return low % 4;
    case SMALL: return low % 20;
    case MEDIUM: return low % 300;
    case NEGATIVE: return low % 24 - 20;
    case SCALED: return (int32_t)(high % 4 ? low >> 1 : low) >> (high >> 8) % 32;
    case BITS: return low;
    case ONES: return UINT32_MAX;
    case EDGE: return edges[low % G_N_ELEMENTS(edges)];
    case CONSTANT: return draw_constant(inputs, random);
    case FRACTION: return draw_float(random, -4, 4, false);
    case MODERATE: return draw_float(random, -3, 8, high >> 30 == 0);
    case WIDE:
        return high >> 28 & 3 ? draw_float(random, -30, 70, high >> 31)
                              : draw_float(random, -127, 255, high >> 31);
    case FLOAT_EDGE: return float_edges[low % G_N_ELEMENTS(float_edges)] | high << 31;
    case SENTINELS:
        return sentinels->len && high % 2 ? g_array_index(sentinels, uint32_t, low % sentinels->len)
                                          : low % (sentinels->len ? 4 : 20);
    case SPECIAL:
        return is_special(flavour, random) ? draw_special(inputs, AS_F32, random)
                                           : draw(inputs, MODERATE, scramble(random, 0));
    case PLAUSIBLE: return draw(inputs, low % 2 ? SMALL : MODERATE, scramble(random, 0));
    default: return draw(inputs, low % PURE_FLAVOURS, scramble(random, 0));
    }
}

static uint64_t draw_double(const Inputs *inputs, Flavour flavour, uint64_t random)
{
    enum { EXTRA_BITS = 29 }; /* of a double's fraction beyond a float's */
    uint64_t other = scramble(random, 1);
    if (is_special(flavour, random))
        return draw_special(inputs, AS_F64, random);
    flavour = flavour == MIXED ? other % PURE_FLAVOURS : flavour;
    if (flavour == BITS || flavour == SCALED)
        return flavour == BITS ? other : other >> random % 64;
    if (flavour == CONSTANT) {
        int64_t constant = draw_constant(inputs, random);
        return constant == (int32_t)constant ? (uint64_t)constant << 32 : (uint64_t)constant;
    }
    uint32_t single = draw(inputs, flavour, random);
    bool is_rough = flavour != FLOAT_EDGE && single & 0xfffff;
    return float_bits(AS_F64, float_value(AS_F32, single)) |
           (is_rough ? other >> (64 - EXTRA_BITS) : 0);
}

static uint64_t draw_long(const Inputs *inputs, Flavour flavour, uint64_t random)
{
    uint64_t other = scramble(random, 1);
    uint32_t low = draw(inputs, flavour, random);
    switch (flavour == MIXED ? other % PURE_FLAVOURS : flavour) {
    case TINY:
    case SMALL:
    case MEDIUM:
    case NEGATIVE: return (int32_t)low;
    case SCALED: return (int64_t)other >> random % 64;
    case CONSTANT: return draw_constant(inputs, random);
    default: return join_dwords(low, draw(inputs, flavour, other));
    }
}

static uint32_t draw_half(const Inputs *inputs, Flavour flavour, Format format, uint64_t random)
{
    if (is_special(flavour, random))
        return draw_special(inputs, format, random);
    uint32_t single = draw(inputs, flavour, random);
    if (flavour == BITS || flavour == CONSTANT)
        return (uint16_t)single;
    return format == AS_BF16 ? single >> 16 : float_bits(AS_F16, float_value(AS_F32, single));
}

static uint32_t draw_halves(const Inputs *inputs, Flavour flavour, Format format, uint64_t random)
{
    return draw_half(inputs, flavour, format, random) |
           draw_half(inputs, flavour, format, scramble(random, 1)) << 16;
}

static uint32_t draw_fields(const Inputs *inputs, Flavour flavour, unsigned bits, uint64_t random)
{
    uint32_t word = 0;
    for (unsigned shift = 0; shift < 32; shift += bits)
        word |= (draw(inputs, flavour, scramble(random, shift)) & low_bits(bits)) << shift;
    return word;
}

uint32_t draw_argument(Draw from, const InputRegister *entry)
{
    const Inputs *inputs = from.inputs;
    Flavour integers = integer_flavours[from.roll];
    Flavour floats = entry->is_plain ? MODERATE : float_flavours[from.roll];
    switch (entry->content) {
    case CONTENT_INTEGER: {
        uint32_t value = draw(inputs, integers, from.random);
        return entry->span ? entry->value + (value - entry->value) % entry->span : value;
    }
    case CONTENT_SHORTS: return draw_fields(inputs, integers, 16, from.random);
    case CONTENT_BYTES: return draw_fields(inputs, integers, 8, from.random);
    case CONTENT_LONG_LOW: return draw_long(inputs, integers, from.random);
    case CONTENT_LONG_HIGH: return draw_long(inputs, integers, from.random) >> 32;
    case CONTENT_FLOAT: return draw(inputs, floats, from.random);
    case CONTENT_HALVES: return draw_halves(inputs, floats, AS_F16, from.random);
    case CONTENT_BFLOATS: return draw_halves(inputs, floats, AS_BF16, from.random);
    case CONTENT_DOUBLE_LOW: return draw_double(inputs, floats, from.random);
    case CONTENT_DOUBLE_HIGH: return draw_double(inputs, floats, from.random) >> 32;
    default: return draw(inputs, any_flavours[from.roll], from.random);
    }
}

/* Memory has no type, so each qword has the special values of a type of its own. */
uint32_t draw_memory(Draw from, uint64_t address)
{
    Flavour flavour = any_flavours[from.roll];
    if (flavour != SPECIAL)
        return draw(from.inputs, flavour, from.random);
    uint64_t shared = scramble(~from.inputs->seed, address / 8);
    switch (shared >> 48 & 3) {
    case 0: return draw_double(from.inputs, flavour, shared) >> address % 8 * 8;
    case 1: return draw_halves(from.inputs, flavour, AS_F16, from.random);
    default: return draw(from.inputs, flavour, from.random);
    }
}
