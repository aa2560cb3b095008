/* The floating-point operations. The caller flushes denormals and sets the rounding mode. */
#include "wave/ops/define.h"
#include "wave/ops/element.h"

#include <tgmath.h>

typedef struct FloatLayout {
    int fraction_bits, exponent_bits;
} FloatLayout;

static inline FloatLayout layout_of(Format format)
{
    switch (format) {
    case AS_F16: return (FloatLayout){10, 5};
    case AS_BF16: return (FloatLayout){7, 8};
    case AS_F32: return (FloatLayout){23, 8};
    default: return (FloatLayout){52, 11};
    }
}

static int bias_of(FloatLayout layout)
{
    return (1 << (layout.exponent_bits - 1)) - 1;
}

double float_value(Format format, uint64_t bits)
{
    switch (format) {
    case AS_F64: return from_F64(bits);
    case AS_F32: return from_F32(bits);
    case AS_BF16: return from_BF16(bits);
    default: return from_F16(bits);
    }
}

uint64_t float_bits(Format format, double value)
{
    switch (format) {
    case AS_F64: return to_F64(value);
    case AS_F32: return to_F32(value);
    case AS_BF16: return to_BF16(value);
    default: return to_F16(value);
    }
}

static uint32_t half_toward_zero(float value)
{
    uint32_t bits = to_F16(value);
    return bits - (fabs(from_F16(bits)) > fabs(value));
}

/* Bits 0 to 9: signalling and quiet NaN, then from minus infinity to plus infinity. */
static inline uint32_t class_of(Format format, uint64_t bits)
{
    FloatLayout layout = layout_of(format);
    uint64_t fraction = bits & low_bits(layout.fraction_bits);
    uint64_t exponent = bits >> layout.fraction_bits & low_bits(layout.exponent_bits);
    bool special = exponent == low_bits(layout.exponent_bits);
    if (special && fraction)
        return 1U << (fraction >> (layout.fraction_bits - 1));
    unsigned size = special ? 3 : exponent ? 2 : fraction != 0;
    return 1U << (bits >> (layout.fraction_bits + layout.exponent_bits) ? 5 - size : 6 + size);
}

/* The least number passes over a NaN, and takes minus zero to be less than zero. In IEEE mode a
 * signalling NaN comes out quiet instead. */
#define ORDERINGS(Type, Bits, quiet_bit)                                                           \
    static inline Type least_number_##Type(Type a, Type b)                                         \
    {                                                                                              \
        return ((b != b) | isless(a, b) | ((a == b) & (copysign((Type)1, a) == -1))) ? a : b;      \
    }                                                                                              \
    static inline bool signals_##Type(Type value)                                                  \
    {                                                                                              \
        Bits bits;                                                                                 \
        memcpy(&bits, &value, sizeof bits);                                                        \
        return (value != value) & !(bits >> (quiet_bit) & 1);                                      \
    }                                                                                              \
    static inline Type least_ieee_##Type(Type a, Type b)                                           \
    {                                                                                              \
        Type least = least_number_##Type(a, b);                                                    \
        return (signals_##Type(a) + signals_##Type(b)) ? NAN : least;                              \
    }                                                                                              \
    static inline Type least_or_nan_##Type(Type a, Type b)                                         \
    {                                                                                              \
        Type least = least_number_##Type(a, b);                                                    \
        return isunordered(a, b) ? NAN : least;                                                    \
    }
ORDERINGS(float, uint32_t, FLT_MANT_DIG - 2)
ORDERINGS(double, uint64_t, DBL_MANT_DIG - 2)

#define OF_TYPE(name, a, b) _Generic(a, float: name##_float, default: name##_double)(a, b)
#define least_number(a, b) OF_TYPE(least_number, a, b)
#define least_ieee(a, b) OF_TYPE(least_ieee, a, b)
#define least_or_nan(a, b) OF_TYPE(least_or_nan, a, b)
#define most_number(a, b) (-least_number(-(a), -(b)))
#define most_ieee(a, b) (-least_ieee(-(a), -(b)))
#define most_or_nan(a, b) (-least_or_nan(-(a), -(b)))

static inline double median_of(double a, double b, double c)
{
    if (isunordered(a, b) || isnan(c))
        return least_number(least_number(a, b), c);
    double low = least_number(a, b), high = most_number(a, b), capped = least_number(high, c);
    return most_number(low, capped);
}

static inline int64_t to_integer(double value, double lowest, double highest)
{
    return isnan(value) ? 0 : (int64_t)CLAMP(value, lowest, highest);
}

static inline uint32_t normalised(double value, bool is_signed)
{
    double scale = is_signed ? INT16_MAX : UINT16_MAX;
    return to_integer(rint(value * scale), is_signed ? -scale : 0, scale) & 0xffff;
}

static double fraction_of(Format format, double value)
{
    return least_or_nan(value - floor(value),
                        1 - power_of_two(-layout_of(format).fraction_bits - 1));
}

static int exponent_of(double value)
{
    return isfinite(value) && value != 0 ? ilogb(value) + 1 : 0;
}

/* A GPU's square root may be off by one in the last place, and code that corrects it should get to
 * run. So an inexact one is rounded up or down, as one of the lost bits decides. Other estimates
 * are rounded to nearest, since division relies on more than the manuals promise of them. */
static inline float rough_root(double exact)
{
    enum { LOST_BITS = DBL_MANT_DIG - FLT_MANT_DIG };
    uint64_t bits = to_F64(exact), lost = bits & low_bits(LOST_BITS);
    return from_F64(bits - lost + (lost & 1 << 7 ? UINT64_C(1) << LOST_BITS : 0));
}

/* The argument is in whole turns. */
static double turn(double value)
{
    return 2 * G_PI * (value - rint(value));
}

/* The product of an unfused multiply-add is rounded and flushed. */
static inline float flushed_product(float a, float b)
{
    uint32_t bits = to_F32(a * b);
    return from_F32(bits & (bits & 0x7f800000 ? UINT32_MAX : 0x80000000));
}

static double flushed_half_product(double a, double b)
{
    uint32_t bits = to_F16(a * b);
    return from_F16(bits & (bits & 0x7c00 ? 0xffff : 0x8000));
}

/* Where a double loses all of the addend, its sign must still decide how a product rounds. */
static inline double fused_narrow(double a, double b, double c)
{
    double sum = fma(a, b, c);
    return sum == a * b && c != 0 && sum != 0 && isfinite(sum) ? nextafter(sum, c * INFINITY) : sum;
}

/* Division scales its operands so that the steps between neither overflow nor lose bits. */
typedef struct Scaling {
    int denominator, numerator; /* powers of two */
} Scaling;

static int division_scale(Format format)
{
    return format == AS_F32 ? 64 : 128;
}

static Scaling scaling_for(Format format, double denominator, double numerator)
{
    if (!isfinite(denominator) || !isfinite(numerator) || denominator == 0 || numerator == 0)
        return (Scaling){0, 0};
    FloatLayout layout = layout_of(format);
    /* Most operands are nowhere near the ends of the range. */
    if (MIN(fabs(denominator), fabs(numerator)) > 0x1p-40 &&
        MAX(fabs(denominator), fabs(numerator)) < 0x1p40)
        return (Scaling){0, 0};
    int scale = division_scale(format), least = 1 - bias_of(layout);
    int below = ilogb(denominator), above = ilogb(numerator);
    bool tiny_reciprocal = fabs(denominator) > power_of_two(-least);
    bool tiny_quotient =
        above - below <= least && fabsl((long double)numerator / denominator) < power_of_two(least);
    if (above - below >= (format == AS_F32 ? 96 : 768))
        return (Scaling){scale, 0};
    if (below < least)
        return (Scaling){scale, scale};
    if (tiny_reciprocal)
        return (Scaling){-scale, tiny_quotient ? 0 : -scale};
    if (tiny_quotient)
        return (Scaling){0, scale};
    return above < least + layout.fraction_bits + 1 ? (Scaling){scale, scale} : (Scaling){0, 0};
}

static double scale_operand(Format format, double operand, double denominator, double numerator)
{
    Scaling scaling = scaling_for(format, denominator, numerator);
    if (denominator == 0 || numerator == 0)
        return NAN;
    return operand * power_of_two(operand == denominator ? scaling.denominator : scaling.numerator);
}

static bool scales_quotient(Format format, double denominator, double numerator)
{
    Scaling scaling = scaling_for(format, denominator, numerator);
    return scaling.denominator != scaling.numerator;
}

/* a * b + c, scaled back. The sum is rounded to odd, so that only the last rounding counts. */
static long double unscaled_sum(Format format, double a, double b, double c)
{
    long double sum = fmal(a, b, c), rest = fmal(a, b, c - sum);
    int exponent;
    if (rest != 0 && isfinite(sum) && fmodl(ldexpl(frexpl(sum, &exponent), LDBL_MANT_DIG), 2) == 0)
        sum = nextafterl(sum, rest > 0 ? INFINITY : -INFINITY);
    return ldexpl(sum, fabs(c) >= 2 ? division_scale(format) : -division_scale(format));
}

static double fix_quotient(Format format, double quotient, double denominator, double numerator)
{
    double exact = numerator / denominator;
    FloatLayout layout = layout_of(format);
    if (!isfinite(denominator) || !isfinite(numerator) || denominator == 0 || numerator == 0)
        return exact;
    if (ilogb(numerator) - ilogb(denominator) < -bias_of(layout) - layout.fraction_bits)
        return copysign(0.0, exact);
    return copysign(isfinite(quotient) ? quotient : INFINITY, exact);
}

static double dot2(Format format, uint32_t a, uint32_t b)
{
    return float_value(format, a & 0xffff) * float_value(format, b & 0xffff) +
           float_value(format, a >> 16) * float_value(format, b >> 16);
}

static double dot4(Element first, Element second, uint32_t a, uint32_t b)
{
    double sum = 0;
    for (unsigned shift = 0; shift < 32; shift += 8)
        sum += element_value(first, a >> shift & 0xff) * element_value(second, b >> shift & 0xff);
    return sum;
}

/* The face of a cube map that a direction points at, and where on it. */
typedef struct CubePoint {
    float face, s, t, major;
} CubePoint;

static CubePoint cube_point(float x, float y, float z)
{
    if (fabs(z) >= fabs(x) && fabs(z) >= fabs(y))
        return z < 0 ? (CubePoint){5, -x, -y, z} : (CubePoint){4, x, -y, z};
    if (fabs(y) >= fabs(x))
        return y < 0 ? (CubePoint){3, x, -z, y} : (CubePoint){2, x, z, y};
    return x < 0 ? (CubePoint){1, z, -y, x} : (CubePoint){0, -z, -y, x};
}

/* A segment of 53 bits of 2/pi. Those that only add whole turns to a large angle are skipped. */
static double reduction_segment(uint64_t angle, unsigned segment)
{
    static const uint64_t two_over_pi[] = {
        0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
        0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
        0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
        0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
        0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000, 0};
    enum { LARGE = 1077, HUGE_ANGLE = 1968, HUGE_SCALE = 128 };
    int exponent = angle >> 52 & 0x7ff,
        shift = (int)segment * DBL_MANT_DIG + MAX(exponent - LARGE, 0);
    size_t word = shift / 64;
    if (word + 1 >= G_N_ELEMENTS(two_over_pi))
        return 0;
    uint64_t bits =
        two_over_pi[word] << shift % 64 | two_over_pi[word + 1] >> 1 >> (63 - shift % 64);
    return ldexp((double)(bits >> (64 - DBL_MANT_DIG)),
                 (exponent >= HUGE_ANGLE ? HUGE_SCALE : 0) - DBL_MANT_DIG - shift);
}

static uint32_t add_pairs(Format format, uint32_t a, uint32_t b)
{
    return float_bits(format, float_value(format, a & 0xffff) + float_value(format, b & 0xffff)) |
           float_bits(format, float_value(format, a >> 16) + float_value(format, b >> 16)) << 16;
}

TYPED(FLOATS, HOT, add, BINARY, MIXES, a + b);
TYPED(FLOATS, HOT, subtract, BINARY, MIXES, a - b);
TYPED(FLOATS, HOT, multiply, BINARY, MIXES, a *b);
TYPED(FLOATS, HOT, fused, TERNARY, MIXES, fma(a, b, c));
OPERATION3(COLD, fused_bf16, BF16, BF16, BF16, BF16, MIXES, fused_narrow(a, b, c));
OPERATION3(COLD, multiply_lit, F32, F32, F32, F32, MIXES, b > -FLT_MAX && c > 0 ? a * b : -FLT_MAX);
TYPED(FLOATS, COLD, multiply_legacy, BINARY, MIXES, a == 0 || b == 0 ? 0 : a * b);
TYPED(FLOATS, COLD, fused_legacy, TERNARY, MIXES, a == 0 || b == 0 ? c : fma(a, b, c));
OPERATION3(COLD, unfused16, F16, F16, F16, F16, MIXES, flushed_half_product(a, b) + c);
OPERATION3(HOT, unfused32, F32, F32, F32, F32, MIXES, flushed_product(a, b) + c);
OPERATION3(COLD, unfused_legacy, F32, F32, F32, F32, MIXES,
           (a == 0 || b == 0 ? 0 : flushed_product(a, b)) + c);
TYPED(FLOATS, HOT, compare, COMPARISON, MIXES,
      ((isless(a, b) * RELATION_LESS | (a == b) * RELATION_EQUAL |
        isgreater(a, b) * RELATION_GREATER | isunordered(a, b) * RELATION_UNORDERED) &
       c) != 0);
OPERATION2(COLD, in_class16, BIT, U16, U16, MIXES, (class_of(AS_F16, a) & b) != 0);
OPERATION2(HOT, in_class32, BIT, U32, U16, MIXES, (class_of(AS_F32, a) & b) != 0);
OPERATION2(HOT, in_class64, BIT, U64, U16, MIXES, (class_of(AS_F64, a) & b) != 0);

TYPED(FLOATS, HOT, least, BINARY, MIXES, least_number(a, b));
TYPED(FLOATS, HOT, most, BINARY, MIXES, most_number(a, b));
TYPED(FLOATS, COLD, least3, TERNARY, MIXES, least_number(least_number(a, b), c));
TYPED(FLOATS, COLD, most3, TERNARY, MIXES, most_number(most_number(a, b), c));
TYPED(FLOATS, COLD, least_most, TERNARY, MIXES, most_number(least_number(a, b), c));
TYPED(FLOATS, COLD, most_least, TERNARY, MIXES, least_number(most_number(a, b), c));
TYPED(FLOATS, HOT, ieee_least, BINARY, MIXES, least_ieee(a, b));
TYPED(FLOATS, HOT, ieee_most, BINARY, MIXES, most_ieee(a, b));
TYPED(FLOATS, COLD, ieee_least3, TERNARY, MIXES, least_ieee(least_ieee(a, b), c));
TYPED(FLOATS, COLD, ieee_most3, TERNARY, MIXES, most_ieee(most_ieee(a, b), c));
TYPED(FLOATS, COLD, ieee_least_most, TERNARY, MIXES, most_ieee(least_ieee(a, b), c));
TYPED(FLOATS, COLD, ieee_most_least, TERNARY, MIXES, least_ieee(most_ieee(a, b), c));
TYPED(FLOATS, COLD, median, TERNARY, MIXES, median_of(a, b, c));
TYPED(FLOATS, COLD, minimum, BINARY, MIXES, least_or_nan(a, b));
TYPED(FLOATS, COLD, maximum, BINARY, MIXES, most_or_nan(a, b));
TYPED(FLOATS, COLD, minimum3, TERNARY, MIXES, least_or_nan(least_or_nan(a, b), c));
TYPED(FLOATS, COLD, maximum3, TERNARY, MIXES, most_or_nan(most_or_nan(a, b), c));
TYPED(FLOATS, COLD, minimum_maximum, TERNARY, MIXES, most_or_nan(least_or_nan(a, b), c));
TYPED(FLOATS, COLD, maximum_minimum, TERNARY, MIXES, least_or_nan(most_or_nan(a, b), c));
TYPED(FLOATS, COLD, least_legacy, BINARY, MIXES, a < b ? a : b);
TYPED(FLOATS, COLD, most_legacy, BINARY, MIXES, a >= b ? a : b);

TYPED(FLOATS, HOT, round_down, UNARY, MIXES, floor(a));
TYPED(FLOATS, HOT, round_up, UNARY, MIXES, ceil(a));
TYPED(FLOATS, HOT, round_inward, UNARY, MIXES, trunc(a));
TYPED(FLOATS, HOT, round_even, UNARY, MIXES, rint(a));
TYPED(FLOATS, COLD, mantissa, UNARY, MIXES, frexp(a, &(int){0}));
OPERATION1(COLD, exponent16, I16, F16, MIXES, exponent_of(a));
OPERATION1(COLD, exponent32, I32, F32, MIXES, exponent_of(a));
OPERATION1(COLD, exponent64, I32, F64, MIXES, exponent_of(a));
OPERATION1(COLD, fraction16, F16, F16, MIXES, fraction_of(AS_F16, a));
OPERATION1(COLD, fraction32, F32, F32, MIXES, fraction_of(AS_F32, a));
OPERATION1(COLD, fraction64, F64, F64, MIXES, fraction_of(AS_F64, a));
OPERATION2(COLD, scale16, F16, F16, I16, MIXES, ldexp(a, CLAMP(b, -64, 64)));
OPERATION2(HOT, scale32, F32, F32, I32, MIXES, a *power_of_two(CLAMP(b, -512, 512)));
OPERATION2(COLD, scale64, F64, F64, I32, MIXES, ldexp(a, b));
OPERATION2(COLD, reduction, F64, U64, U32, ONE_BYTE(1, 0), reduction_segment(a, b % 32));
OPERATION3(COLD, cube_face, F32, F32, F32, F32, MIXES, cube_point(a, b, c).face);
OPERATION3(COLD, cube_s, F32, F32, F32, F32, MIXES, cube_point(a, b, c).s);
OPERATION3(COLD, cube_t, F32, F32, F32, F32, MIXES, cube_point(a, b, c).t);
OPERATION3(COLD, cube_major, F32, F32, F32, F32, MIXES, 2 * cube_point(a, b, c).major);

TYPED(FLOATS, HOT, reciprocal, UNARY, MIXES, 1 / a);
TYPED(FLOATS, COLD, root, UNARY, MIXES,
      sizeof(T) == sizeof(float) ? rough_root(sqrt((double)a)) : sqrt(a));
TYPED(FLOATS, COLD, reciprocal_root, UNARY, MIXES, 1 / sqrt((double)a));
TYPED(FLOATS, COLD, power, UNARY, MIXES, exp2(a));
TYPED(FLOATS, COLD, logarithm, UNARY, MIXES, log2(a));
TYPED(FLOATS, COLD, sine, UNARY, MIXES, sin(turn(a)));
TYPED(FLOATS, COLD, cosine, UNARY, MIXES, cos(turn(a)));
TYPED(FLOATS, COLD, hyperbolic_tangent, UNARY, MIXES, tanh(a));

#define DIVISION(F)                                                                                \
    OPERATION3(COLD, divide_scale_##F, F, F, F, F, MIXES, scale_operand(AS_##F, a, b, c));         \
    OPERATION3(COLD, divide_scales_##F, BIT, F, F, F, MIXES, scales_quotient(AS_##F, b, c));       \
    OPERATION4(COLD, divide_sum_##F, F, F, F, F, BIT, MIXES,                                       \
               d ? (T)unscaled_sum(AS_##F, a, b, c) : fma(a, b, c));                               \
    OPERATION3(COLD, divide_fix_##F, F, F, F, F, MIXES, fix_quotient(AS_##F, a, b, c))
DIVISION(F32);
DIVISION(F64);
OPERATION3(COLD, divide_fix_F16, F16, F16, F16, F16, MIXES, fix_quotient(AS_F16, a, b, c));

#define TO_F16(F) F16, F, NONE, NONE, NONE
#define TO_F32(F) F32, F, NONE, NONE, NONE
#define TO_F64(F) F64, F, NONE, NONE, NONE
#define TO_U16(F) U16, F, NONE, NONE, NONE
#define TO_I16(F) I16, F, NONE, NONE, NONE
#define TO_U32(F) U32, F, NONE, NONE, NONE
#define TO_I32(F) I32, F, NONE, NONE, NONE
#define TO_PAIR(F) U32, F, F, NONE, NONE
#define NUMBERS(...) INTEGERS(__VA_ARGS__) FLOATS(__VA_ARGS__)
TYPED(NUMBERS, HOT, as_f16, TO_F16, MIXES, a);
TYPED(NUMBERS, HOT, as_f32, TO_F32, MIXES, a);
TYPED(NUMBERS, HOT, as_f64, TO_F64, MIXES, a);
TYPED(FLOATS, COLD, as_u16, TO_U16, MIXES, to_integer(a, 0, UINT16_MAX));
TYPED(FLOATS, COLD, as_i16, TO_I16, MIXES, to_integer(a, INT16_MIN, INT16_MAX));
TYPED(FLOATS, HOT, as_u32, TO_U32, MIXES, to_integer(a, 0, UINT32_MAX));
TYPED(FLOATS, HOT, as_i32, TO_I32, MIXES, to_integer(a, INT32_MIN, INT32_MAX));
TYPED(FLOATS, COLD, as_unorm_pair, TO_PAIR, PAIRS,
      normalised(a, false) | normalised(b, false) << 16);
TYPED(FLOATS, COLD, as_snorm_pair, TO_PAIR, PAIRS, normalised(a, true) | normalised(b, true) << 16);
OPERATION1(COLD, as_unorm, U16, F16, MIXES, normalised(a, false));
OPERATION1(COLD, as_snorm, U16, F16, MIXES, normalised(a, true));
OPERATION2(COLD, as_u16_pair, U32, F32, F32, PAIRS,
           to_integer(a, 0, UINT16_MAX) | to_integer(b, 0, UINT16_MAX) << 16);
OPERATION2(COLD, as_i16_pair, U32, F32, F32, PAIRS,
           (uint16_t)to_integer(a, INT16_MIN, INT16_MAX) |
               (uint32_t)to_integer(b, INT16_MIN, INT16_MAX) << 16);
OPERATION1(COLD, as_bf16, BF16, F32, MIXES, a);
OPERATION1(COLD, floor_as_i32, I32, F32, MIXES, to_integer(floor(a), INT32_MIN, INT32_MAX));
OPERATION1(COLD, half_up_as_i32, I32, F32, MIXES,
           to_integer(floor(a + 0.5F), INT32_MIN, INT32_MAX));
OPERATION1(COLD, high_as_f32, F32, U32, IGNORES(0, 3), from_F16(a >> 16));
OPERATION1(HOT, byte0_as_f32, F32, U32, ONE_BYTE(0, 0), a & 0xff);
OPERATION1(COLD, byte1_as_f32, F32, U32, ONE_BYTE(0, 1), a >> 8 & 0xff);
OPERATION1(COLD, byte2_as_f32, F32, U32, ONE_BYTE(0, 2), a >> 16 & 0xff);
OPERATION1(COLD, byte3_as_f32, F32, U32, ONE_BYTE(0, 3), a >> 24);
OPERATION1(COLD, sixteenths, F32, U32, ONE_BYTE(0, 0), ((int)((a & 0xf) ^ 8) - 8) / 16.0F);
OPERATION2(COLD, as_f16_pair, U32, F32, F32, PAIRS, to_F16(a) | to_F16(b) << 16);
OPERATION2(COLD, as_bf16_pair, U32, F32, F32, PAIRS, to_BF16(a) | to_BF16(b) << 16);
OPERATION2(COLD, as_f16_pair_inward, U32, F32, F32, PAIRS,
           half_toward_zero(a) | half_toward_zero(b) << 16);
OPERATION3(COLD, into_byte, U32, F32, U32, U32, ROUTES(4) | ONE_BYTE(1, 0),
           (c & ~(0xffU << b % 4 * 8)) | (uint32_t)to_integer(rint(a), 0, UINT8_MAX) << b % 4 * 8);
OPERATION3(COLD, dot_f16, F32, U32, U32, F32, MIXES, dot2(AS_F16, a, b) + c);
OPERATION3(COLD, dot_bf16, F32, U32, U32, F32, MIXES, dot2(AS_BF16, a, b) + c);
OPERATION3(COLD, dot_to_f16, F16, U32, U32, F16, MIXES, dot2(AS_F16, a, b) + c);
OPERATION3(COLD, dot_to_bf16, BF16, U32, U32, BF16, MIXES, dot2(AS_BF16, a, b) + c);
#define DOT4(A, B)                                                                                 \
    OPERATION3(COLD, dot_##A##_##B, F32, U32, U32, F32, MIXES,                                     \
               dot4(ELEMENT_##A, ELEMENT_##B, a, b) + c)
DOT4(FP8, FP8);
DOT4(FP8, BF8);
DOT4(BF8, FP8);
DOT4(BF8, BF8);
/* For atomics: a is what memory held. Floats are compared, and their bits moved. */
OPERATION3(COLD, exchange_if32, U32, U32, U32, U32, MIXES, from_F32(a) == from_F32(c) ? b : a);
OPERATION3(COLD, exchange_if64, U64, U64, U64, U64, MIXES, from_F64(a) == from_F64(c) ? b : a);
OPERATION2(COLD, add_f16_pairs, U32, U32, U32, MIXES, add_pairs(AS_F16, a, b));
OPERATION2(COLD, add_bf16_pairs, U32, U32, U32, MIXES, add_pairs(AS_BF16, a, b));

#define EACH MEANING_TYPED
#define ROUGH MEANING_APPROXIMATE
#define ROUNDS MEANING_ROUNDS
#define FLUSHES MEANING_FLUSHES
#define PICKS MEANING_PICKS
#define KEEPS_INPUTS MEANING_KEEPS_INPUTS

const Meaning float_meanings[] = {
    {"ADD", EACH | ROUNDS, .value = add},
    {"SUB", EACH | ROUNDS, .value = subtract},
    {"SUBREV", EACH | ROUNDS | MEANING_REVERSED, .value = subtract},
    {"MUL", EACH | ROUNDS, .value = multiply},
    {"FMA_BF16", ROUNDS, .value = fused_bf16},
    {"FMA FMAC FMAAK FMAMK", EACH | ROUNDS, .value = fused},
    {"MUL_LEGACY", EACH | ROUNDS, .value = multiply_legacy},
    {"MULLIT_F32", ROUNDS, .value = multiply_lit},
    {"FMA_LEGACY FMAC_LEGACY", EACH | ROUNDS, .value = fused_legacy},
    {"MAD_F16 MAC_F16 MADAK_F16 MADMK_F16", FLUSHES | ROUNDS, .value = unfused16},
    {"MAD_F32 MAC_F32 MADAK_F32 MADMK_F32", FLUSHES | ROUNDS, .value = unfused32},
    {"MAD_LEGACY_F32 MAC_LEGACY_F32", FLUSHES | ROUNDS, .value = unfused_legacy},
    {"CMP", EACH | MEANING_COMPARES, .flag = compare},
    {"CLASS_F16", .flag = in_class16},
    {"CLASS_F32", .flag = in_class32},
    {"CLASS_F64", .flag = in_class64},
    {"MIN MIN_NUM", EACH | PICKS, .value = least, .ieee = ieee_least},
    {"MAX MAX_NUM", EACH | PICKS, .value = most, .ieee = ieee_most},
    {"MIN3 MIN3_NUM", EACH | PICKS, .value = least3, .ieee = ieee_least3},
    {"MAX3 MAX3_NUM", EACH | PICKS, .value = most3, .ieee = ieee_most3},
    {"MINMAX", EACH | PICKS, .value = least_most, .ieee = ieee_least_most},
    {"MAXMIN", EACH | PICKS, .value = most_least, .ieee = ieee_most_least},
    {"MED3", EACH | PICKS, .value = median},
    {"MINIMUM", EACH, .value = minimum},
    {"MAXIMUM", EACH, .value = maximum},
    {"MINIMUM3", EACH, .value = minimum3},
    {"MAXIMUM3", EACH, .value = maximum3},
    {"MINIMUMMAXIMUM", EACH, .value = minimum_maximum},
    {"MAXIMUMMINIMUM", EACH, .value = maximum_minimum},
    {"MIN_LEGACY", EACH, .value = least_legacy},
    {"MAX_LEGACY", EACH, .value = most_legacy},
    {"FLOOR", EACH, .value = round_down},
    {"CEIL", EACH, .value = round_up},
    {"TRUNC", EACH, .value = round_inward},
    {"RNDNE", EACH, .value = round_even},
    {"FREXP_MANT", EACH, .value = mantissa},
    {"FREXP_EXP_I16_F16", .value = exponent16},
    {"FREXP_EXP_I32_F32", .value = exponent32},
    {"FREXP_EXP_I32_F64", .value = exponent64},
    {"FRACT_F16", .value = fraction16},
    {"FRACT_F32", .value = fraction32},
    {"FRACT_F64", .value = fraction64},
    {"LDEXP_F16", ROUNDS, .value = scale16},
    {"LDEXP_F32", ROUNDS, .value = scale32},
    {"LDEXP_F64", ROUNDS, .value = scale64},
    {"TRIG_PREOP_F64", .value = reduction},
    {"CUBEID_F32", .value = cube_face},
    {"CUBESC_F32", .value = cube_s},
    {"CUBETC_F32", .value = cube_t},
    {"CUBEMA_F32", .value = cube_major},
    {"RCP_F32 RCP_IFLAG_F32", ROUGH | FLUSHES, .value = &reciprocal[AS_F32]},
    {"SQRT_F32", ROUGH | FLUSHES, .value = &root[AS_F32]},
    {"RSQ_F32", ROUGH | FLUSHES, .value = &reciprocal_root[AS_F32]},
    {"EXP_F32 EXP_LEGACY_F32", ROUGH | FLUSHES, .value = &power[AS_F32]},
    {"LOG_F32 LOG_LEGACY_F32", ROUGH | FLUSHES, .value = &logarithm[AS_F32]},
    {"RCP", EACH | ROUGH, .value = reciprocal},
    {"SQRT", EACH | ROUGH, .value = root},
    {"RSQ", EACH | ROUGH, .value = reciprocal_root},
    {"EXP", EACH | ROUGH, .value = power},
    {"LOG", EACH | ROUGH, .value = logarithm},
    {"SIN", EACH | ROUGH, .value = sine},
    {"COS", EACH | ROUGH, .value = cosine},
    {"TANH", EACH | ROUGH, .value = hyperbolic_tangent},
    {"DIV_SCALE_F32", ROUGH, .value = divide_scale_F32, divide_scales_F32},
    {"DIV_SCALE_F64", ROUGH, .value = divide_scale_F64, divide_scales_F64},
    {"DIV_FMAS_F32", ROUGH | ROUNDS | KEEPS_INPUTS, .value = divide_sum_F32},
    {"DIV_FMAS_F64", ROUGH | ROUNDS | KEEPS_INPUTS, .value = divide_sum_F64},
    {"DIV_FIXUP_F16", ROUGH, .value = divide_fix_F16},
    {"DIV_FIXUP_F32", ROUGH, .value = divide_fix_F32},
    {"DIV_FIXUP_F64", ROUGH, .value = divide_fix_F64},
    {"CVT_F32_BF16", MEANING_KEEPS_OUTPUTS, .value = &as_f32[AS_BF16]},
    {"CVT_F16 FPTRUNC_ROUND_F16", EACH | ROUNDS, .value = as_f16},
    {"CVT_F32 FPTRUNC_ROUND_F32", EACH | ROUNDS, .value = as_f32},
    {"CVT_F64", EACH, .value = as_f64},
    {"CVT_U16", EACH, .value = as_u16},
    {"CVT_I16", EACH, .value = as_i16},
    {"CVT_U32", EACH, .value = as_u32},
    {"CVT_I32", EACH, .value = as_i32},
    {"CVT_PKNORM_U16", EACH, .value = as_unorm_pair},
    {"CVT_PKNORM_I16", EACH, .value = as_snorm_pair},
    {"CVT_NORM_U16_F16", .value = as_unorm},
    {"CVT_NORM_I16_F16", .value = as_snorm},
    {"CVT_PK_U16_F32", .value = as_u16_pair},
    {"CVT_PK_I16_F32", .value = as_i16_pair},
    {"CVT_BF16_F32", .value = as_bf16},
    {"CVT_FLR_I32_F32", .value = floor_as_i32},
    {"CVT_RPI_I32_F32", .value = half_up_as_i32},
    {"CVT_HI_F32_F16", .value = high_as_f32},
    {"CVT_F32_UBYTE0", .value = byte0_as_f32},
    {"CVT_F32_UBYTE1", .value = byte1_as_f32},
    {"CVT_F32_UBYTE2", .value = byte2_as_f32},
    {"CVT_F32_UBYTE3", .value = byte3_as_f32},
    {"CVT_OFF_F32_I4", .value = sixteenths},
    {"CVT_PK_F16_F32", .value = as_f16_pair},
    {"CVT_PK_BF16_F32", .value = as_bf16_pair},
    {"CVT_PKRTZ_F16_F32 CVT_PK_RTZ_F16_F32", .value = as_f16_pair_inward},
    {"CVT_PK_U8_F32 CVT_PKACCUM_U8_F32", ROUGH, .value = into_byte},
    {"DOT2_F32_F16 DOT2C_F32_F16", ROUGH, .value = dot_f16},
    {"DOT2_F32_BF16 DOT2C_F32_BF16", ROUGH, .value = dot_bf16},
    {"DOT2_F16_F16", ROUGH, .value = dot_to_f16},
    {"DOT2_BF16_BF16", ROUGH, .value = dot_to_bf16},
    {"DOT4_F32_FP8_FP8", ROUGH, .value = dot_FP8_FP8},
    {"DOT4_F32_FP8_BF8", ROUGH, .value = dot_FP8_BF8},
    {"DOT4_F32_BF8_FP8", ROUGH, .value = dot_BF8_FP8},
    {"DOT4_F32_BF8_BF8", ROUGH, .value = dot_BF8_BF8},
    {"CMPSWAP_F32", .value = exchange_if32},
    {"CMPSWAP_F64", .value = exchange_if64},
    {"PK_ADD_F16", .value = add_f16_pairs},
    {"PK_ADD_BF16", .value = add_bf16_pairs},
    {0},
};
