/* How operations are written. In an expression the sources are a, b, c and d, of C types that suit
 * their formats; T is the first one's type, and U an unsigned type that wraps as it does.
 *
 * HOT operations get a lane loop of their own, which the compiler vectorises; COLD ones share one.
 */
#pragma once

#include "wave/ops/operation.h"

#include <float.h>
#include <glib.h>
#include <math.h>

extern const Meaning integer_meanings[], float_meanings[];

#define INTEGER_FORMAT(FORMAT, Type, Unsigned, Bits)                                               \
    typedef Type Value##FORMAT;                                                                    \
    typedef Unsigned Wrapping##FORMAT;                                                             \
    static inline Type from_##FORMAT(uint64_t bits)                                                \
    {                                                                                              \
        return bits;                                                                               \
    }                                                                                              \
    static inline Unsigned to_##FORMAT(Type value)                                                 \
    {                                                                                              \
        return (Bits)value;                                                                        \
    }

INTEGER_FORMAT(NONE, uint32_t, uint32_t, uint32_t)
INTEGER_FORMAT(BIT, uint32_t, uint32_t, uint32_t)
INTEGER_FORMAT(U16, uint16_t, uint32_t, uint16_t)
INTEGER_FORMAT(I16, int16_t, uint32_t, uint16_t)
INTEGER_FORMAT(U32, uint32_t, uint32_t, uint32_t)
INTEGER_FORMAT(I32, int32_t, uint32_t, uint32_t)
INTEGER_FORMAT(U64, uint64_t, uint64_t, uint64_t)
INTEGER_FORMAT(I64, int64_t, uint64_t, uint64_t)

#define NATIVE_FORMAT(FORMAT, Type, Bits, quiet_nan)                                               \
    typedef Type Value##FORMAT;                                                                    \
    typedef Bits Wrapping##FORMAT;                                                                 \
    static inline Type from_##FORMAT(Bits bits)                                                    \
    {                                                                                              \
        Type value;                                                                                \
        memcpy(&value, &bits, sizeof value);                                                       \
        return value;                                                                              \
    }                                                                                              \
    static inline Bits to_##FORMAT(Type value)                                                     \
    {                                                                                              \
        Bits bits;                                                                                 \
        memcpy(&bits, &value, sizeof bits);                                                        \
        return isnan(value) ? (quiet_nan) : bits;                                                  \
    }

NATIVE_FORMAT(F32, float, uint32_t, 0x7fc00000U)
NATIVE_FORMAT(F64, double, uint64_t, 0x7ff8000000000000U)

static inline double power_of_two(int exponent)
{
    return from_F64((uint64_t)(exponent + DBL_MAX_EXP - 1) << (DBL_MANT_DIG - 1));
}

/* Rounds to a format's precision, in the host's rounding mode. Adding a number whose last place is
 * the format's makes the host drop the bits below it. */
static inline double round_to(double value, int fraction_bits, int least_exponent)
{
    int exponent = (int)(to_F64(value) >> (DBL_MANT_DIG - 1) & 0x7ff) - (DBL_MAX_EXP - 1);
    exponent = CLAMP(exponent, least_exponent, FLT_MAX_EXP) - fraction_bits + DBL_MANT_DIG - 1;
    double shifter = copysign(power_of_two(exponent), value);
    return copysign(value + shifter - shifter, value);
}

/* The 16-bit floats are computed in double, and rounded once. */
typedef double ValueF16, ValueBF16;
typedef uint32_t WrappingF16, WrappingBF16;

static inline double from_F16(uint32_t bits)
{
    uint64_t shifted = (uint64_t)(bits & 0x7fff) << 42, exponent = bits & 0x7c00;
    uint64_t normal = shifted + ((uint64_t)(exponent == 0x7c00 ? 0x7ff - 31 : 1023 - 15) << 52);
    uint64_t denormal = to_F64((int)(bits & 0x3ff) * 0x1p-24), is_denormal = -(uint64_t)!exponent;
    return from_F64((uint64_t)(bits & 0x8000) << 48 | (normal & ~is_denormal) |
                    (denormal & is_denormal));
}

/* Scaled so that its range ends where a float's does, it overflows as the rounding mode says. */
static inline uint32_t to_F16(double value)
{
    double rounded = round_to(value, 10, -14);
    uint32_t scaled = to_F32(rounded * 0x1p112), magnitude = scaled & INT32_MAX;
    uint32_t denormal = to_F64(fabs(rounded) + 0x1p28) & 0x3ff;
    uint32_t is_denormal = -(uint32_t)(magnitude < (112U - 14 + 127) << 23);
    return (scaled >> 16 & 0x8000) | (magnitude >> 13 & 0x7fff & ~is_denormal) |
           (denormal & is_denormal);
}

static inline double from_BF16(uint32_t bits)
{
    return from_F32(bits << 16);
}

static inline uint32_t to_BF16(double value)
{
    return to_F32(round_to(value, 7, FLT_MIN_EXP - 1)) >> 16;
}

#define SOURCE(FORMAT, index)                                                                      \
    from_##FORMAT(AS_##FORMAT == AS_NONE          ? 0                                              \
                  : sizeof(Wrapping##FORMAT) == 8 ? lanes_join(in[index][0], in[index][1], lane)   \
                                                  : in[index][0]->value[lane])

#define LOOP_COLD(...)
#define LOOP_HOT(name, R, A, B, C, D)                                                              \
    VECTORISED static void name##_half_wave(Batch *batch, size_t first_lane)                       \
    {                                                                                              \
        const Lanes *(*in)[2] = batch->in;                                                         \
        uint32_t out[2][HALF_WAVE];                                                                \
        for (size_t i = 0; i < HALF_WAVE; i++) {                                                   \
            size_t lane = first_lane + i;                                                          \
            uint64_t bits =                                                                        \
                to_##R(name##_of(SOURCE(A, 0), SOURCE(B, 1), SOURCE(C, 2), SOURCE(D, 3)));         \
            out[0][i] = bits;                                                                      \
            out[1][i] = bits >> 32;                                                                \
        }                                                                                          \
        for (size_t dword = 0; dword < sizeof(Wrapping##R) / DWORD_BYTES; dword++)                 \
            memcpy(batch->out[dword].value + first_lane, out[dword], sizeof out[dword]);           \
    }
#define LOOP_NAME_COLD(name) NULL
#define LOOP_NAME_HOT(name) name##_half_wave

#define FUNCTIONS(SPEED, name, R, A, B, C, D, expression)                                          \
    G_ALWAYS_INLINE static inline Value##R name##_of(                                              \
        G_GNUC_UNUSED Value##A a, G_GNUC_UNUSED Value##B b, G_GNUC_UNUSED Value##C c,              \
        G_GNUC_UNUSED Value##D d)                                                                  \
    {                                                                                              \
        typedef Value##A T G_GNUC_UNUSED;                                                          \
        typedef Wrapping##A U G_GNUC_UNUSED;                                                       \
        return expression;                                                                         \
    }                                                                                              \
    static uint64_t name##_one(const uint64_t *in)                                                 \
    {                                                                                              \
        return to_##R(                                                                             \
            name##_of(from_##A(in[0]), from_##B(in[1]), from_##C(in[2]), from_##D(in[3])));        \
    }                                                                                              \
    LOOP_##SPEED(name, R, A, B, C, D)

#define DESCRIPTION(SPEED, name, R, A, B, C, D, spread)                                            \
    {name##_one, LOOP_NAME_##SPEED(name), AS_##R, {AS_##A, AS_##B, AS_##C, AS_##D}, spread}

/* One operation, with the formats of its result and then of its sources. */
#define OPERATION4(SPEED, name, R, A, B, C, D, spread, expression)                                 \
    FUNCTIONS(SPEED, name, R, A, B, C, D, expression)                                              \
    static const Operation name[] = {DESCRIPTION(SPEED, name, R, A, B, C, D, spread)}
#define OPERATION3(SPEED, name, R, A, B, C, ...)                                                   \
    OPERATION4(SPEED, name, R, A, B, C, NONE, __VA_ARGS__)
#define OPERATION2(SPEED, name, R, A, B, ...) OPERATION3(SPEED, name, R, A, B, NONE, __VA_ARGS__)
#define OPERATION1(SPEED, name, R, A, ...) OPERATION2(SPEED, name, R, A, NONE, __VA_ARGS__)

/* An operation for each of a list of formats, with a signature that is made from the format. */
#define TYPED(LIST, SPEED, name, SIGNATURE, spread, expression)                                    \
    LIST(TYPED_FUNCTIONS, SPEED, name, SIGNATURE, expression)                                      \
    static const Operation name[FORMAT_COUNT] = {LIST(TYPED_ENTRY, SPEED, name, SIGNATURE, spread)}
#define EXPANDED(MACRO, ...) MACRO(__VA_ARGS__)
#define TYPED_FUNCTIONS(F, SPEED, name, SIGNATURE, expression)                                     \
    EXPANDED(FUNCTIONS, SPEED, name##_##F, SIGNATURE(F), expression)
#define TYPED_ENTRY(F, SPEED, name, SIGNATURE, spread)                                             \
    [AS_##F] = EXPANDED(DESCRIPTION, SPEED, name##_##F, SIGNATURE(F), spread),

#define UNSIGNED(EACH, SPEED, ...)                                                                 \
    EACH(U16, SPEED, __VA_ARGS__) EACH(U32, SPEED, __VA_ARGS__) EACH(U64, SPEED, __VA_ARGS__)
#define SIGNED(EACH, SPEED, ...)                                                                   \
    EACH(I16, SPEED, __VA_ARGS__) EACH(I32, SPEED, __VA_ARGS__) EACH(I64, SPEED, __VA_ARGS__)
#define INTEGERS(...) UNSIGNED(__VA_ARGS__) SIGNED(__VA_ARGS__)
#define FLOATS(EACH, SPEED, ...)                                                                   \
    EACH(F16, SPEED, __VA_ARGS__)                                                                  \
    EACH(BF16, COLD, __VA_ARGS__) EACH(F32, SPEED, __VA_ARGS__) EACH(F64, SPEED, __VA_ARGS__)

#define UNARY(F) F, F, NONE, NONE, NONE
#define BINARY(F) F, F, F, NONE, NONE
#define TERNARY(F) F, F, F, F, NONE
#define TEST(F) BIT, F, F, NONE, NONE
#define COMPARISON(F) BIT, F, F, U32, NONE
#define WITH_COUNT(F) F, F, U32, NONE, NONE
#define TEST_WITH_COUNT(F) BIT, F, U32, NONE, NONE
