/* The floating-point operations. The caller flushes denormals and sets the rounding mode. */
#include "wave/ops/define.h"

#include <fenv.h>
#include <float.h>
#include <tgmath.h>

typedef struct Layout {
    int fraction_bits, exponent_bits;
} Layout;

static Layout layout_of(Format format)
{
    switch (format) {
    case AS_F16: return (Layout){10, 5};
    case AS_BF16: return (Layout){7, 8};
    case AS_F32: return (Layout){23, 8};
    default: return (Layout){52, 11};
    }
}

static int bias_of(Layout layout)
{
    return (1 << (layout.exponent_bits - 1)) - 1;
}

static double power_of_two(int exponent)
{
    return from_F64((uint64_t)(exponent + DBL_MAX_EXP - 1) << (DBL_MANT_DIG - 1));
}

double float_value(Format format, uint64_t bits)
{
    switch (format) {
    case AS_F64: return from_F64(bits);
    case AS_F32: return from_F32(bits);
    case AS_BF16: return from_F32(bits << 16);
    default: break;
    }
    int exponent = bits >> 10 & 0x1f, fraction = bits & 0x3ff;
    double magnitude = exponent == 0x1f ? (fraction ? NAN : INFINITY)
                       : exponent       ? (fraction | 0x400) * power_of_two(exponent - 25)
                                        : fraction * power_of_two(-24);
    return bits & 0x8000 ? -magnitude : magnitude;
}

static uint64_t narrow(Layout layout, double value)
{
    uint64_t infinity = low_bits(layout.exponent_bits) << layout.fraction_bits;
    uint64_t sign = (uint64_t)!!signbit(value) << (layout.fraction_bits + layout.exponent_bits);
    if (isnan(value))
        return infinity | 1U << (layout.fraction_bits - 1);
    if (isinf(value))
        return sign | infinity;
    int bias = bias_of(layout), exponent = value == 0 ? 1 - bias : MAX(ilogb(value), 1 - bias);
    uint64_t digits = fabs(rint(value * power_of_two(layout.fraction_bits - exponent)));
    uint64_t bits = ((uint64_t)(exponent + bias - 1) << layout.fraction_bits) + digits;
    if (bits < infinity)
        return sign | bits;
    int mode = fegetround();
    bool stops_short = mode == FE_TOWARDZERO || mode == (sign ? FE_UPWARD : FE_DOWNWARD);
    return sign | (infinity - stops_short);
}

uint64_t float_bits(Format format, double value)
{
    return format == AS_F64   ? to_F64(value)
           : format == AS_F32 ? to_F32(value)
                              : narrow(layout_of(format), value);
}

static uint32_t half_toward_zero(float value)
{
    uint32_t bits = to_F16(value);
    return bits - (fabs(from_F16(bits)) > fabs(value));
}

/* Bits 0 to 9: signalling and quiet NaN, then from minus infinity to plus infinity. */
static uint32_t class_of(Format format, uint64_t bits)
{
    Layout layout = layout_of(format);
    uint64_t fraction = bits & low_bits(layout.fraction_bits);
    uint64_t exponent = bits >> layout.fraction_bits & low_bits(layout.exponent_bits);
    bool special = exponent == low_bits(layout.exponent_bits);
    if (special && fraction)
        return 1U << (fraction >> (layout.fraction_bits - 1));
    unsigned size = special ? 3 : exponent ? 2 : fraction != 0;
    return 1U << (bits >> (layout.fraction_bits + layout.exponent_bits) ? 5 - size : 6 + size);
}

/* These pass over a NaN, and take minus zero to be less than zero. */
static inline double least_number(double a, double b)
{
    return isnan(b) || a < b || (a == b && signbit(a)) ? a : b;
}

static inline double most_number(double a, double b)
{
    return -least_number(-a, -b);
}

static inline double least_or_nan(double a, double b)
{
    return isunordered(a, b) ? NAN : least_number(a, b);
}

static inline double most_or_nan(double a, double b)
{
    return -least_or_nan(-a, -b);
}

static double median_of(double a, double b, double c)
{
    if (isunordered(a, b) || isnan(c))
        return least_number(least_number(a, b), c);
    return most_number(least_number(a, b), least_number(most_number(a, b), c));
}

static inline int64_t to_integer(double value, double lowest, double highest)
{
    return isnan(value) ? 0 : (int64_t)CLAMP(value, lowest, highest);
}

static uint32_t normalised(double value, bool is_signed)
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

/* A GPU's estimates may be off by one in the last place, and code that corrects them should get to
 * run. So an inexact result is rounded up or down, as one of the lost bits decides. */
static inline float estimate(double exact)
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
static double rounded_product(Format format, double a, double b)
{
    double product = float_value(format, float_bits(format, a * b));
    bool denormal = fabs(product) < power_of_two(1 - bias_of(layout_of(format)));
    return denormal ? copysign(0.0, product) : product;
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
    Layout layout = layout_of(format);
    int scale = division_scale(format), least = 1 - bias_of(layout);
    int below = ilogb(denominator), above = ilogb(numerator);
    bool tiny_reciprocal = fabs(denominator) > power_of_two(-least);
    bool tiny_quotient = fabsl((long double)numerator / denominator) < power_of_two(least);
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
    return ldexp(operand, operand == denominator ? scaling.denominator : scaling.numerator);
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
    Layout layout = layout_of(format);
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

static uint32_t add_pairs(Format format, uint32_t a, uint32_t b)
{
    return float_bits(format, float_value(format, a & 0xffff) + float_value(format, b & 0xffff)) |
           float_bits(format, float_value(format, a >> 16) + float_value(format, b >> 16)) << 16;
}

TYPED(FLOATS, HOT, add, BINARY, MIXES, a + b);
TYPED(FLOATS, HOT, subtract, BINARY, MIXES, a - b);
TYPED(FLOATS, HOT, multiply, BINARY, MIXES, a *b);
TYPED(FLOATS, HOT, fused, TERNARY, MIXES, fma(a, b, c));
TYPED(FLOATS, COLD, multiply_legacy, BINARY, MIXES, a == 0 || b == 0 ? 0 : a * b);
TYPED(FLOATS, COLD, fused_legacy, TERNARY, MIXES, a == 0 || b == 0 ? c : fma(a, b, c));
OPERATION3(COLD, unfused16, F16, F16, F16, F16, MIXES, rounded_product(AS_F16, a, b) + c);
OPERATION3(COLD, unfused32, F32, F32, F32, F32, MIXES, (T)rounded_product(AS_F32, a, b) + c);
OPERATION3(COLD, unfused_legacy, F32, F32, F32, F32, MIXES,
           (a == 0 || b == 0 ? 0 : (T)rounded_product(AS_F32, a, b)) + c);
TYPED(FLOATS, HOT, compare, COMPARISON, MIXES,
      ((isless(a, b) * RELATION_LESS | (a == b) * RELATION_EQUAL |
        isgreater(a, b) * RELATION_GREATER | isunordered(a, b) * RELATION_UNORDERED) &
       c) != 0);
OPERATION2(COLD, in_class16, BIT, U16, U16, MIXES, (class_of(AS_F16, a) & b) != 0);
OPERATION2(COLD, in_class32, BIT, U32, U32, MIXES, (class_of(AS_F32, a) & b) != 0);
OPERATION2(COLD, in_class64, BIT, U64, U32, MIXES, (class_of(AS_F64, a) & b) != 0);

TYPED(FLOATS, COLD, least, BINARY, MIXES, least_number(a, b));
TYPED(FLOATS, COLD, most, BINARY, MIXES, most_number(a, b));
TYPED(FLOATS, COLD, least3, TERNARY, MIXES, least_number(least_number(a, b), c));
TYPED(FLOATS, COLD, most3, TERNARY, MIXES, most_number(most_number(a, b), c));
TYPED(FLOATS, COLD, least_most, TERNARY, MIXES, most_number(least_number(a, b), c));
TYPED(FLOATS, COLD, most_least, TERNARY, MIXES, least_number(most_number(a, b), c));
TYPED(FLOATS, COLD, median, TERNARY, MIXES, median_of(a, b, c));
TYPED(FLOATS, COLD, minimum, BINARY, MIXES, least_or_nan(a, b));
TYPED(FLOATS, COLD, maximum, BINARY, MIXES, most_or_nan(a, b));
TYPED(FLOATS, COLD, minimum3, TERNARY, MIXES, least_or_nan(least_or_nan(a, b), c));
TYPED(FLOATS, COLD, maximum3, TERNARY, MIXES, most_or_nan(most_or_nan(a, b), c));
TYPED(FLOATS, COLD, minimum_maximum, TERNARY, MIXES, most_or_nan(least_or_nan(a, b), c));
TYPED(FLOATS, COLD, maximum_minimum, TERNARY, MIXES, least_or_nan(most_or_nan(a, b), c));
TYPED(FLOATS, COLD, least_legacy, BINARY, MIXES, a < b ? a : b);
TYPED(FLOATS, COLD, most_legacy, BINARY, MIXES, a >= b ? a : b);

TYPED(FLOATS, COLD, round_down, UNARY, MIXES, floor(a));
TYPED(FLOATS, COLD, round_up, UNARY, MIXES, ceil(a));
TYPED(FLOATS, COLD, round_inward, UNARY, MIXES, trunc(a));
TYPED(FLOATS, COLD, round_even, UNARY, MIXES, rint(a));
TYPED(FLOATS, COLD, mantissa, UNARY, MIXES, frexp(a, &(int){0}));
OPERATION1(COLD, exponent16, I16, F16, MIXES, exponent_of(a));
OPERATION1(COLD, exponent32, I32, F32, MIXES, exponent_of(a));
OPERATION1(COLD, exponent64, I32, F64, MIXES, exponent_of(a));
OPERATION1(COLD, fraction16, F16, F16, MIXES, fraction_of(AS_F16, a));
OPERATION1(COLD, fraction32, F32, F32, MIXES, fraction_of(AS_F32, a));
OPERATION1(COLD, fraction64, F64, F64, MIXES, fraction_of(AS_F64, a));
OPERATION2(COLD, scale16, F16, F16, I16, MIXES, ldexp(a, CLAMP(b, -64, 64)));
OPERATION2(COLD, scale32, F32, F32, I32, MIXES, a *power_of_two(CLAMP(b, -512, 512)));
OPERATION2(COLD, scale64, F64, F64, I32, MIXES, ldexp(a, b));

#define ESTIMATED(exact) (sizeof(T) == sizeof(float) ? estimate(exact) : (exact))
TYPED(FLOATS, HOT, reciprocal, UNARY, MIXES, ESTIMATED(1.0 / a));
TYPED(FLOATS, COLD, root, UNARY, MIXES, ESTIMATED(sqrt((double)a)));
TYPED(FLOATS, COLD, reciprocal_root, UNARY, MIXES, ESTIMATED(1 / sqrt((double)a)));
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
TYPED(NUMBERS, COLD, as_f16, TO_F16, MIXES, a);
TYPED(NUMBERS, HOT, as_f32, TO_F32, MIXES, a);
TYPED(NUMBERS, COLD, as_f64, TO_F64, MIXES, a);
TYPED(FLOATS, COLD, as_u16, TO_U16, MIXES, to_integer(a, 0, UINT16_MAX));
TYPED(FLOATS, COLD, as_i16, TO_I16, MIXES, to_integer(a, INT16_MIN, INT16_MAX));
TYPED(FLOATS, COLD, as_u32, TO_U32, MIXES, to_integer(a, 0, UINT32_MAX));
TYPED(FLOATS, COLD, as_i32, TO_I32, MIXES, to_integer(a, INT32_MIN, INT32_MAX));
TYPED(FLOATS, COLD, as_unorm_pair, TO_PAIR, MIXES,
      normalised(a, false) | normalised(b, false) << 16);
TYPED(FLOATS, COLD, as_snorm_pair, TO_PAIR, MIXES, normalised(a, true) | normalised(b, true) << 16);
OPERATION1(COLD, as_bf16, BF16, F32, MIXES, a);
OPERATION1(COLD, floor_as_i32, I32, F32, MIXES, to_integer(floor(a), INT32_MIN, INT32_MAX));
OPERATION1(COLD, half_up_as_i32, I32, F32, MIXES, to_integer(floor(a + 0.5), INT32_MIN, INT32_MAX));
OPERATION1(COLD, high_as_f32, F32, U32, MIXES, from_F16(a >> 16));
OPERATION1(HOT, byte0_as_f32, F32, U32, MIXES, a & 0xff);
OPERATION1(COLD, byte1_as_f32, F32, U32, MIXES, a >> 8 & 0xff);
OPERATION1(COLD, byte2_as_f32, F32, U32, MIXES, a >> 16 & 0xff);
OPERATION1(COLD, byte3_as_f32, F32, U32, MIXES, a >> 24);
OPERATION1(COLD, sixteenths, F32, U32, MIXES, ((int)((a & 0xf) ^ 8) - 8) / 16.0F);
OPERATION2(COLD, as_f16_pair, U32, F32, F32, MIXES, to_F16(a) | to_F16(b) << 16);
OPERATION2(COLD, as_bf16_pair, U32, F32, F32, MIXES, to_BF16(a) | to_BF16(b) << 16);
OPERATION2(COLD, as_f16_pair_inward, U32, F32, F32, MIXES,
           half_toward_zero(a) | half_toward_zero(b) << 16);
OPERATION3(COLD, into_byte, U32, F32, U32, U32, MIXES,
           (c & ~(0xffU << b % 4 * 8)) | (uint32_t)to_integer(rint(a), 0, UINT8_MAX) << b % 4 * 8);
OPERATION3(COLD, dot_f16, F32, U32, U32, F32, MIXES, dot2(AS_F16, a, b) + c);
OPERATION3(COLD, dot_bf16, F32, U32, U32, F32, MIXES, dot2(AS_BF16, a, b) + c);
OPERATION2(COLD, add_f16_pairs, U32, U32, U32, MIXES, add_pairs(AS_F16, a, b));
OPERATION2(COLD, add_bf16_pairs, U32, U32, U32, MIXES, add_pairs(AS_BF16, a, b));

#define EACH MEANING_TYPED
#define ROUGH MEANING_APPROXIMATE
#define ROUNDS MEANING_ROUNDS

const Meaning float_meanings[] = {
    {"ADD", EACH | ROUNDS, .value = add},
    {"SUB", EACH | ROUNDS, .value = subtract},
    {"SUBREV", EACH | ROUNDS | MEANING_REVERSED, .value = subtract},
    {"MUL", EACH | ROUNDS, .value = multiply},
    {"FMA FMAC FMAAK FMAMK", EACH | ROUNDS, .value = fused},
    {"MUL_LEGACY", EACH, .value = multiply_legacy},
    {"FMA_LEGACY FMAC_LEGACY", EACH, .value = fused_legacy},
    {"MAD_F16 MAC_F16 MADAK_F16 MADMK_F16", MEANING_FLUSHES, .value = unfused16},
    {"MAD_F32 MAC_F32 MADAK_F32 MADMK_F32", MEANING_FLUSHES, .value = unfused32},
    {"MAD_LEGACY_F32 MAC_LEGACY_F32", MEANING_FLUSHES, .value = unfused_legacy},
    {"CMP", EACH | MEANING_COMPARES, .flag = compare},
    {"CLASS_F16", .flag = in_class16},
    {"CLASS_F32", .flag = in_class32},
    {"CLASS_F64", .flag = in_class64},
    {"MIN MIN_NUM", EACH, .value = least},
    {"MAX MAX_NUM", EACH, .value = most},
    {"MIN3 MIN3_NUM", EACH, .value = least3},
    {"MAX3 MAX3_NUM", EACH, .value = most3},
    {"MINMAX", EACH, .value = least_most},
    {"MAXMIN", EACH, .value = most_least},
    {"MED3", EACH, .value = median},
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
    {"LDEXP_F16", .value = scale16},
    {"LDEXP_F32", .value = scale32},
    {"LDEXP_F64", .value = scale64},
    {"RCP RCP_IFLAG", EACH | ROUGH, .value = reciprocal},
    {"SQRT", EACH | ROUGH, .value = root},
    {"RSQ", EACH | ROUGH, .value = reciprocal_root},
    {"EXP", EACH | ROUGH, .value = power},
    {"LOG", EACH | ROUGH, .value = logarithm},
    {"SIN", EACH | ROUGH, .value = sine},
    {"COS", EACH | ROUGH, .value = cosine},
    {"TANH", EACH | ROUGH, .value = hyperbolic_tangent},
    {"DIV_SCALE_F32", ROUGH, .value = divide_scale_F32, divide_scales_F32},
    {"DIV_SCALE_F64", ROUGH, .value = divide_scale_F64, divide_scales_F64},
    {"DIV_FMAS_F32", ROUGH, .value = divide_sum_F32},
    {"DIV_FMAS_F64", ROUGH, .value = divide_sum_F64},
    {"DIV_FIXUP_F16", ROUGH, .value = divide_fix_F16},
    {"DIV_FIXUP_F32", ROUGH, .value = divide_fix_F32},
    {"DIV_FIXUP_F64", ROUGH, .value = divide_fix_F64},
    {"CVT_F16 FPTRUNC_ROUND_F16", EACH | ROUNDS, .value = as_f16},
    {"CVT_F32 FPTRUNC_ROUND_F32", EACH | ROUNDS, .value = as_f32},
    {"CVT_F64", EACH, .value = as_f64},
    {"CVT_U16", EACH, .value = as_u16},
    {"CVT_I16", EACH, .value = as_i16},
    {"CVT_U32", EACH, .value = as_u32},
    {"CVT_I32", EACH, .value = as_i32},
    {"CVT_PKNORM_U16", EACH, .value = as_unorm_pair},
    {"CVT_PKNORM_I16", EACH, .value = as_snorm_pair},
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
    {"CVT_PK_U8_F32", ROUGH, .value = into_byte},
    {"DOT2_F32_F16 DOT2C_F32_F16", ROUGH, .value = dot_f16},
    {"DOT2_F32_BF16 DOT2C_F32_BF16", ROUGH, .value = dot_bf16},
    {"PK_ADD_F16", .value = add_f16_pairs},
    {"PK_ADD_BF16", .value = add_bf16_pairs},
    {0},
};
