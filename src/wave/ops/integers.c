/* The integer and bitwise operations. */
#include "wave/ops/define.h"
#include "wave/ops/element.h"

enum { A = 1, B = 2, C = 4 }; /* the sources, for ROUTES and RISES */

#define BITS (8 * (unsigned)sizeof(T))
#define IS_SIGNED ((T) - 1 < 1)
#define HIGHEST ((T)low_bits(BITS - IS_SIGNED))
#define LOWEST ((T)~HIGHEST)
#define SATURATED(exact) ((T)saturate(exact, LOWEST, HIGHEST))
#define LEAST(a, b) ((a) < (b) ? (a) : (b))
#define MOST(a, b) ((a) > (b) ? (a) : (b))

#define COUNTING(F) U32, F, NONE, NONE, NONE
#define SELECTION(F) F, F, F, BIT, NONE
#define WITH_TABLE(F) F, F, F, F, U32
#define SET_BIT(F) F, U32, F, NONE, NONE

typedef __int128 Exact;

static inline Exact saturate(Exact value, Exact lowest, Exact highest)
{
    return value < lowest ? lowest : value > highest ? highest : value;
}

static inline int64_t sign_extend(uint64_t value, unsigned bits)
{
    return bits ? (int64_t)(value << (64 - bits)) >> (64 - bits) : 0;
}

static inline uint64_t field(int64_t value, unsigned first, unsigned bits, bool is_signed)
{
    if (is_signed)
        return sign_extend(value >> first, MIN(bits, 64));
    return (uint64_t)value >> first & low_bits(bits);
}

static inline uint32_t u24(uint32_t value)
{
    return value & 0xffffff;
}

static inline int32_t i24(uint32_t value)
{
    return (int32_t)(value << 8) >> 8;
}

static inline uint32_t leading_zeros(uint64_t value, unsigned bits)
{
    value &= low_bits(bits);
    return value ? __builtin_clzll(value) - (64 - bits) : UINT32_MAX;
}

static inline uint32_t trailing_zeros(uint64_t value)
{
    return value ? (uint32_t)__builtin_ctzll(value) : UINT32_MAX;
}

static inline uint64_t reverse_bits(uint64_t value, unsigned bits)
{
    value = (value & 0x5555555555555555U) << 1 | (value >> 1 & 0x5555555555555555U);
    value = (value & 0x3333333333333333U) << 2 | (value >> 2 & 0x3333333333333333U);
    value = (value & 0x0f0f0f0f0f0f0f0fU) << 4 | (value >> 4 & 0x0f0f0f0f0f0f0f0fU);
    return __builtin_bswap64(value) >> (64 - bits);
}

/* Each group of `from` bits becomes `to` ones if it has any. */
static uint64_t regroup(uint64_t value, unsigned from, unsigned to)
{
    uint64_t result = 0;
    for (unsigned group = 0; group < 64 / MAX(from, to); group++)
        if (value >> group * from & low_bits(from))
            result |= low_bits(to) << group * to;
    return result;
}

/* Selectors 0 to 7 take a byte, 8 to 11 the sign of a half, 12 zero, and the rest ones. */
static inline uint32_t pick_byte(uint32_t high, uint32_t low, uint32_t selector)
{
    uint32_t byte = (selector & 4 ? high : low) >> 8 * (selector & 3);
    uint32_t sign = (selector & 2 ? high : low) >> (16 * (selector & 1) + 15) & 1;
    return (selector < 8 ? byte : selector < 12 ? -sign : -(uint32_t)(selector > 12)) & 0xff;
}

static inline uint32_t permute_bytes(uint32_t high, uint32_t low, uint32_t selectors)
{
    return pick_byte(high, low, selectors & 0xff) |
           pick_byte(high, low, selectors >> 8 & 0xff) << 8 |
           pick_byte(high, low, selectors >> 16 & 0xff) << 16 |
           pick_byte(high, low, selectors >> 24) << 24;
}

static inline uint32_t choose_bits(uint32_t mask, uint32_t ones, uint32_t zeros)
{
    return (mask & ones) | (~mask & zeros);
}

static inline uint32_t table_row(uint32_t b, uint32_t c, uint32_t table)
{
    return choose_bits(b, choose_bits(c, -(table >> 3 & 1), -(table >> 2 & 1)),
                       choose_bits(c, -(table >> 1 & 1), -(table & 1)));
}

static inline uint32_t funnel(uint32_t high, uint32_t low, unsigned count)
{
    return low >> count | high << 1 << (31 - count);
}

static uint32_t differences(uint32_t a, uint32_t b, unsigned bits, bool skip_zeros)
{
    uint32_t sum = 0;
    for (unsigned first = 0; first < 32; first += bits) {
        int64_t x = field(a, first, bits, false), y = field(b, first, bits, false);
        sum += skip_zeros && !y ? 0 : ABS(x - y);
    }
    return sum;
}

/* Sums of differences, each with the window on `a` one byte further on. */
static uint64_t sliding_differences(uint64_t a, uint32_t b, uint64_t sums, unsigned bits,
                                    bool skip_zeros, bool clamps)
{
    uint64_t result = 0;
    for (unsigned first = 0; first < 64; first += bits, a >>= 8) {
        uint64_t sum = differences(a, b, 8, skip_zeros) + field(sums, first, bits, false);
        result |= (clamps ? MIN(sum, low_bits(bits)) : sum & low_bits(bits)) << first;
    }
    return result;
}

/* Each field is saturated to half its width. */
static uint32_t halve_fields(uint32_t value, unsigned bits, bool from_signed, bool to_signed)
{
    uint32_t result = 0;
    int64_t highest = low_bits(bits / 2 - to_signed);
    for (unsigned first = 0; first < 32; first += bits) {
        int64_t each = field(value, first, bits, from_signed);
        result |= (saturate(each, to_signed ? ~highest : 0, highest) & low_bits(bits / 2))
                  << first / 2;
    }
    return result;
}

/* `signs` has a bit for each source whose fields are signed. */
static int64_t dot(uint32_t a, uint32_t b, unsigned bits, unsigned signs)
{
    int64_t sum = 0;
    for (unsigned first = 0; first < 32; first += bits)
        sum += field(a, first, bits, signs & A) * field(b, first, bits, signs & B);
    return sum;
}

static uint32_t average_bytes(uint32_t a, uint32_t b, uint32_t round)
{
    uint32_t result = 0;
    for (unsigned first = 0; first < 32; first += 8)
        result |= ((a >> first & 0xff) + (b >> first & 0xff) + (round >> first & 1)) / 2 << first;
    return result;
}

static inline uint32_t pack(uint32_t low, uint32_t high)
{
    return (low & 0xffff) | high << 16;
}

TYPED(UNSIGNED, HOT, bit_and, BINARY, ROUTES(A | B), a &b);
TYPED(UNSIGNED, HOT, bit_or, BINARY, ROUTES(A | B), a | b);
TYPED(UNSIGNED, HOT, bit_xor, BINARY, ROUTES(A | B), a ^ b);
TYPED(UNSIGNED, HOT, bit_not, UNARY, ROUTES(A), ~a);
TYPED(UNSIGNED, COLD, nand, BINARY, ROUTES(A | B), ~(a &b));
TYPED(UNSIGNED, COLD, nor, BINARY, ROUTES(A | B), ~(a | b));
TYPED(UNSIGNED, HOT, xnor, BINARY, ROUTES(A | B), ~(a ^ b));
TYPED(UNSIGNED, HOT, and_not, BINARY, ROUTES(A | B), a & ~b);
TYPED(UNSIGNED, COLD, or_not, BINARY, ROUTES(A | B), a | ~b);
TYPED(INTEGERS, HOT, move, UNARY, ROUTES(A), a);
TYPED(UNSIGNED, HOT, second_if, SELECTION, ROUTES(A | B | C), c ? b : a);
OPERATION3(HOT, or3, U32, U32, U32, U32, ROUTES(A | B | C), a | b | c);
OPERATION3(HOT, xor3, U32, U32, U32, U32, ROUTES(A | B | C), a ^ b ^ c);
OPERATION3(HOT, and_or, U32, U32, U32, U32, ROUTES(A | B | C), (a & b) | c);
OPERATION3(HOT, insert_bits, U32, U32, U32, U32, ROUTES(A | B | C), choose_bits(a, b, c));
TYPED(UNSIGNED, HOT, by_table, WITH_TABLE, ROUTES(A | B | C),
      choose_bits(a, table_row(b, c, d >> 4), table_row(b, c, d)));
OPERATION3(HOT, by_table2, U32, U32, U32, U32, ROUTES(A | B),
           choose_bits(a, table_row(b, 0, c >> 4), table_row(b, 0, c)));

/* Only a count's low byte matters. It is 16 bits wide where op_sel may pick a half for it. */
#define COUNT(source) ONE_BYTE(source, 0)
#define SHIFT(F) F, F, U16, NONE, NONE
TYPED(UNSIGNED, HOT, shift_left, SHIFT, ROUTES(A) | COUNT(1), (U)a << b % BITS);
TYPED(INTEGERS, HOT, shift_right, SHIFT, ROUTES(A) | COUNT(1), a >> b % BITS);
OPERATION3(HOT, shift_or, U32, U32, U32, U32, ROUTES(A | C) | COUNT(1), a << b % BITS | c);
OPERATION3(HOT, shift_add32, U32, U32, U32, U32, RISES(A | C) | COUNT(1), (a << b % BITS) + c);
OPERATION3(HOT, shift_add64, U64, U64, U32, U64, RISES(A | C) | COUNT(1), (a << b % 8) + c);
OPERATION3(HOT, add_shift, U32, U32, U32, U32, RISES(A | B) | COUNT(2), (a + b) << c % BITS);
OPERATION3(HOT, align_bits, U32, U32, U32, U16, ROUTES(A | B) | COUNT(2), funnel(a, b, c % BITS));
OPERATION3(HOT, align_bytes, U32, U32, U32, U16, ROUTES(A | B) | COUNT(2),
           funnel(a, b, 8 * c % BITS));
OPERATION3(HOT, permute, U32, U32, U32, U32, ROUTES(A | B), permute_bytes(a, b, c));
OPERATION3(HOT, unsigned_field, U32, U32, U32, U32, ROUTES(A) | COUNT(1) | COUNT(2),
           a >> b % BITS & ((1U << c % BITS) - 1));
OPERATION3(HOT, signed_field, I32, I32, U32, U32, ROUTES(A) | COUNT(1) | COUNT(2),
           c % BITS ? (int32_t)((U)(a >> b % BITS) << -c % BITS) >> -c % BITS : 0);
TYPED(INTEGERS, COLD, scalar_field, WITH_COUNT, ROUTES(A) | IGNORES(1, 0xa),
      field(a, b % BITS, b >> 16 & 0x7f, IS_SIGNED));
OPERATION2(COLD, field_mask32, U32, U32, U32, COUNT(0) | COUNT(1), low_bits(a % 32) << b % 32);
OPERATION2(COLD, field_mask64, U64, U32, U32, COUNT(0) | COUNT(1), low_bits(a % 64) << b % 64);
TYPED(UNSIGNED, COLD, set_bit, SET_BIT, ROUTES(B) | COUNT(0),
      b | UINT64_C(1) << a % (8 * sizeof b));
TYPED(UNSIGNED, COLD, clear_bit, SET_BIT, ROUTES(B) | COUNT(0),
      b & ~(UINT64_C(1) << a % (8 * sizeof b)));
TYPED(UNSIGNED, COLD, bit_is_set, TEST_WITH_COUNT, ROUTES(A) | COUNT(1), a >> b % BITS & 1);
TYPED(UNSIGNED, COLD, bit_is_clear, TEST_WITH_COUNT, ROUTES(A) | COUNT(1), !(a >> b % BITS & 1));
TYPED(UNSIGNED, COLD, reverse, UNARY, ROUTES(A), reverse_bits(a, BITS));
TYPED(UNSIGNED, COLD, whole_quads, UNARY, MIXES, regroup(a, 4, 4));
TYPED(UNSIGNED, COLD, quad_mask, UNARY, MIXES, regroup(a, 4, 1));
OPERATION1(COLD, replicate, U64, U32, ROUTES(A), regroup(a, 1, 2));
OPERATION1(COLD, extend_byte, I32, U32, ROUTES(A), sign_extend(a, 8));
OPERATION1(COLD, extend_signed, I32, I16, ROUTES(A), a);
OPERATION1(COLD, extend_unsigned, U32, U16, ROUTES(A), a);
OPERATION2(COLD, pack_low_low, U32, U32, U32, ROUTES(A | B), pack(a, b));
OPERATION2(COLD, pack_low_high, U32, U32, U32, ROUTES(A | B), pack(a, b >> 16));
OPERATION2(COLD, pack_high_low, U32, U32, U32, ROUTES(A | B), pack(a >> 16, b));
OPERATION2(COLD, pack_high_high, U32, U32, U32, ROUTES(A | B), pack(a >> 16, b >> 16));
OPERATION2(HOT, pack_halves, U32, U16, U16, ROUTES(A | B), pack(a, b));
OPERATION2(COLD, pack_unsigned, U32, U32, U32, PAIRS, pack(MIN(a, 0xffff), MIN(b, 0xffff)));
OPERATION2(COLD, pack_signed, U32, I32, I32, PAIRS,
           pack(saturate(a, INT16_MIN, INT16_MAX), saturate(b, INT16_MIN, INT16_MAX)));
OPERATION3(COLD, shift_to_u8, U16, I32, I32, U32, COUNT(2),
           saturate(a >> c % BITS, 0, UINT8_MAX) | saturate(b >> c % BITS, 0, UINT8_MAX) << 8);
OPERATION3(COLD, shift_to_i8, U16, I32, I32, U32, COUNT(2),
           (uint8_t)saturate(a >> c % BITS, INT8_MIN, INT8_MAX) |
               (uint8_t)saturate(b >> c % BITS, INT8_MIN, INT8_MAX) << 8);
OPERATION1(COLD, halves_to_u8, U16, U32, MIXES, halve_fields(a, 16, true, false));
OPERATION1(COLD, bytes_to_u4, U16, U32, MIXES, halve_fields(a, 8, false, false));
OPERATION1(COLD, bytes_to_i4, U16, U32, MIXES, halve_fields(a, 8, true, true));
OPERATION1(COLD, next_random, U32, U32, MIXES, random_successor(a));

TYPED(UNSIGNED, COLD, count_ones, COUNTING, MIXES, __builtin_popcountll(a));
TYPED(UNSIGNED, COLD, count_zeros, COUNTING, MIXES, BITS - __builtin_popcountll(a));
TYPED(UNSIGNED, COLD, lowest_one, COUNTING, MIXES, trailing_zeros(a));
TYPED(UNSIGNED, COLD, lowest_zero, COUNTING, MIXES, trailing_zeros((T)~a));
TYPED(INTEGERS, COLD, highest_digit, COUNTING, MIXES,
      leading_zeros(IS_SIGNED &&a >> (BITS - 1) ? ~a : a, BITS));
OPERATION2(HOT, count_add, U32, U32, U32, MIXES, __builtin_popcount(a) + b);
/* The third source is the mask of the lanes below each. */
OPERATION3(HOT, count_below, U32, U32, U32, U32, MIXES, __builtin_popcount(a &c) + b);

#define SIGN_OF(value) ((U)(value) >> (BITS - 1) & 1)
TYPED(INTEGERS, HOT, add, BINARY, RISES(A | B), (U)a + b);
TYPED(INTEGERS, HOT, subtract, BINARY, RISES(A | B), (U)a - b);
TYPED(INTEGERS, HOT, multiply, BINARY, RISES(A | B), (U)a *b);
TYPED(INTEGERS, COLD, multiply_add, TERNARY, RISES(A | B | C), (U)a *b + c);
TYPED(INTEGERS, HOT, add_overflows, TEST, MIXES,
      IS_SIGNED ? SIGN_OF(~(a ^ b) & (a ^ ((U)a + b))) : (T)((U)a + b) < a);
TYPED(INTEGERS, HOT, subtract_overflows, TEST, MIXES,
      IS_SIGNED ? SIGN_OF((a ^ b) & (a ^ ((U)a - b))) : a < b);
TYPED(INTEGERS, COLD, add_clamped, BINARY, MIXES, SATURATED((Exact)a + b));
TYPED(INTEGERS, COLD, subtract_clamped, BINARY, MIXES, SATURATED((Exact)a - b));
TYPED(INTEGERS, COLD, multiply_add_clamped, TERNARY, MIXES,
      SATURATED((Exact)(int64_t)a *(int64_t)b + c));
OPERATION3(HOT, add_carry, U32, U32, U32, BIT, RISES(A | B), a + b + c);
OPERATION3(HOT, add_carries, BIT, U32, U32, BIT, MIXES, (a + b < a) | (a + b + c < c));
OPERATION3(HOT, subtract_borrow, U32, U32, U32, BIT, RISES(A | B), a - b - c);
OPERATION3(HOT, subtract_borrows, BIT, U32, U32, BIT, MIXES, (a < b) | (a - b < c));
OPERATION3(COLD, add_carry_clamped, U32, U32, U32, BIT, MIXES, SATURATED((Exact)a + b + c));
OPERATION3(COLD, subtract_borrow_clamped, U32, U32, U32, BIT, MIXES, SATURATED((Exact)a - b - c));
OPERATION3(HOT, add3, U32, U32, U32, U32, RISES(A | B | C), a + b + c);
OPERATION3(HOT, xor_add, U32, U32, U32, U32, RISES(A | B | C), (a ^ b) + c);
TYPED(INTEGERS, HOT, multiply_high, BINARY, MIXES,
      BITS < 64 ? (T)((uint64_t)a * b >> BITS % 64) : (T)((unsigned __int128)a * b >> BITS));
#define BITS_24 (IGNORES(0, 8) | IGNORES(1, 8))
OPERATION2(HOT, multiply_u24, U32, U32, U32, RISES(A | B) | BITS_24, u24(a) * u24(b));
OPERATION2(HOT, multiply_i24, U32, U32, U32, RISES(A | B) | BITS_24, (U)i24(a) * i24(b));
OPERATION2(COLD, multiply_u24_clamped, U32, U32, U32, BITS_24, SATURATED((Exact)u24(a) * u24(b)));
OPERATION2(COLD, multiply_i24_clamped, I32, I32, I32, BITS_24, SATURATED((Exact)i24(a) * i24(b)));
OPERATION2(COLD, multiply_high_u24, U32, U32, U32, BITS_24, (uint64_t)u24(a) * u24(b) >> 32);
OPERATION2(COLD, multiply_high_i24, U32, U32, U32, BITS_24, (int64_t)i24(a) * i24(b) >> 32);
OPERATION3(HOT, mad_u24, U32, U32, U32, U32, RISES(A | B | C) | BITS_24, u24(a) * u24(b) + c);
OPERATION3(HOT, mad_i24, U32, U32, U32, U32, RISES(A | B | C) | BITS_24, (U)i24(a) * i24(b) + c);
OPERATION3(COLD, mad_u24_clamped, U32, U32, U32, U32, BITS_24,
           SATURATED((Exact)u24(a) * u24(b) + c));
OPERATION3(COLD, mad_i24_clamped, I32, I32, I32, I32, BITS_24,
           SATURATED((Exact)i24(a) * i24(b) + c));
OPERATION3(COLD, mad_u16, U32, U16, U16, U32, RISES(A | B | C), (U)a *b + c);
OPERATION3(COLD, mad_i16, U32, I16, I16, U32, RISES(A | B | C), (U)a *b + c);
OPERATION3(COLD, mad_u16_clamped, U32, U16, U16, U32, MIXES,
           saturate((Exact)a *b + c, 0, UINT32_MAX));
OPERATION3(COLD, mad_i16_clamped, I32, I16, I16, I32, MIXES,
           saturate((Exact)a *b + c, INT32_MIN, INT32_MAX));
OPERATION3(COLD, mad_u64_clamped, U64, U32, U32, U64, MIXES,
           saturate((Exact)a *b + c, 0, UINT64_MAX));
OPERATION3(COLD, mad_i64_clamped, I64, I32, I32, I64, MIXES,
           saturate((Exact)a *b + c, INT64_MIN, INT64_MAX));
OPERATION3(HOT, mad_u64, U64, U32, U32, U64, RISES(A | B | C), (uint64_t)a *b + c);
OPERATION3(HOT, mad_i64, U64, I32, I32, U64, RISES(A | B | C), (int64_t)a *b + c);
OPERATION3(HOT, mad_u64_carries, BIT, U32, U32, U64, MIXES, (uint64_t)a *b + c < c);
OPERATION3(COLD, mad_i64_carries, BIT, I32, I32, I64, MIXES, (Exact)a *b + c < 0);

#define SCALED_ADD(n)                                                                              \
    OPERATION2(COLD, add_scaled##n, U32, U32, U32, RISES(A | B), (a << (n)) + b);                  \
    OPERATION2(COLD, add_scaled##n##_carries, BIT, U32, U32, MIXES,                                \
               ((uint64_t)a << (n)) + b > UINT32_MAX)
SCALED_ADD(1);
SCALED_ADD(2);
SCALED_ADD(3);
SCALED_ADD(4);

TYPED(INTEGERS, HOT, compare, COMPARISON, MIXES,
      ((a < b    ? RELATION_LESS
        : a == b ? RELATION_EQUAL
                 : RELATION_GREATER) &
       c) != 0);
TYPED(INTEGERS, COLD, is_less, TEST, MIXES, a < b);
TYPED(INTEGERS, COLD, is_not_less, TEST, MIXES, a >= b);
TYPED(INTEGERS, HOT, least, BINARY, MIXES, LEAST(a, b));
TYPED(INTEGERS, HOT, most, BINARY, MIXES, MOST(a, b));
TYPED(INTEGERS, HOT, least3, TERNARY, MIXES, LEAST(LEAST(a, b), c));
TYPED(INTEGERS, HOT, most3, TERNARY, MIXES, MOST(MOST(a, b), c));
TYPED(INTEGERS, HOT, median, TERNARY, MIXES, MOST(LEAST(a, b), LEAST(MOST(a, b), c)));
TYPED(INTEGERS, COLD, least_most, TERNARY, MIXES, MOST(LEAST(a, b), c));
TYPED(INTEGERS, COLD, most_least, TERNARY, MIXES, LEAST(MOST(a, b), c));
TYPED(INTEGERS, COLD, add_most, TERNARY, MIXES, MOST(SATURATED((Exact)a + b), c));
TYPED(INTEGERS, COLD, add_least, TERNARY, MIXES, LEAST(SATURATED((Exact)a + b), c));
OPERATION1(COLD, magnitude, I32, I32, MIXES, a < 0 ? -(U)a : (U)a);
OPERATION2(COLD, distance, I32, U32, U32, MIXES, SIGN_OF(a - b) ? b - a : a - b);
#define SUM_OF_DIFFERENCES(name, sum)                                                              \
    OPERATION3(COLD, name, U32, U32, U32, U32, MIXES, (sum) + c);                                  \
    OPERATION3(COLD, name##_clamped, U32, U32, U32, U32, MIXES, SATURATED((Exact)(sum) + c))
SUM_OF_DIFFERENCES(sad_u8, differences(a, b, 8, false));
SUM_OF_DIFFERENCES(sad_high, differences(a, b, 8, false) << 16);
SUM_OF_DIFFERENCES(sad_masked, differences(a, b, 8, true));
SUM_OF_DIFFERENCES(sad_u16, differences(a, b, 16, false));
SUM_OF_DIFFERENCES(sad_u32, differences(a, b, 32, false));
/* Sums of 32 bits come two at a time, and the fourth source says which two. */
#define SLIDING(name, bits, skip_zeros)                                                            \
    OPERATION4(COLD, name, U64, U64, U32, U64, U32, MIXES,                                         \
               sliding_differences(a >> d % 2 * 16, b, c, bits, skip_zeros, false));               \
    OPERATION4(COLD, name##_clamped, U64, U64, U32, U64, U32, MIXES,                               \
               sliding_differences(a >> d % 2 * 16, b, c, bits, skip_zeros, true))
SLIDING(qsad, 16, false);
SLIDING(mqsad, 16, true);
SLIDING(mqsad_wide, 32, true);
OPERATION3(COLD, lerp, U32, U32, U32, U32, MIXES, average_bytes(a, b, c));

#define DOT(name, FORMAT, bits)                                                                    \
    OPERATION3(COLD, name, FORMAT, FORMAT, U32, FORMAT, MIXES,                                     \
               dot(a, b, bits, IS_SIGNED ? A | B : 0) + c);                                        \
    OPERATION3(COLD, name##_clamped, FORMAT, FORMAT, U32, FORMAT, MIXES,                           \
               SATURATED(dot(a, b, bits, IS_SIGNED ? A | B : 0) + c))
DOT(dot_u16, U32, 16);
DOT(dot_i16, I32, 16);
DOT(dot_u8, U32, 8);
DOT(dot_i8, I32, 8);
DOT(dot_u4, U32, 4);
DOT(dot_i4, I32, 4);
#define MIXED_DOT(name, bits)                                                                      \
    OPERATION4(COLD, name, I32, U32, U32, I32, U32, MIXES, dot(a, b, bits, d) + c);                \
    OPERATION4(COLD, name##_clamped, I32, U32, U32, I32, U32, MIXES,                               \
               saturate(dot(a, b, bits, d) + c, INT32_MIN, INT32_MAX))
MIXED_DOT(dot_iu8, 8);
MIXED_DOT(dot_iu4, 4);

/* What is left unspecified by sources that break an assumption. */
#define HIGH_DWORD (~UINT64_C(0) << 32)
OPERATION2(COLD, unless_disjoint, U32, U32, U32, MIXES, (a & b) ? UINT32_MAX : 0);
OPERATION2(COLD, unless_zero_extended, U64, U64, U64, MIXES, (a | b) >> 32 ? HIGH_DWORD : 0);
OPERATION2(COLD, unless_sign_extended, U64, I64, I64, MIXES,
           a == (int32_t)a && b == (int32_t)b ? 0 : HIGH_DWORD);

/* For atomics: a is what memory held. */
TYPED(UNSIGNED, COLD, exchange, BINARY, ROUTES(A | B), b);
TYPED(UNSIGNED, COLD, exchange_if, TERNARY, MIXES, a == c ? b : a);
TYPED(UNSIGNED, COLD, wrap, TERNARY, MIXES, a >= b ? a - b : a + c);
TYPED(UNSIGNED, COLD, count_up, BINARY, MIXES, a >= b ? 0 : a + 1);
TYPED(UNSIGNED, COLD, count_down, BINARY, MIXES, a == 0 || a > b ? b : (T)(a - 1));
TYPED(UNSIGNED, COLD, subtract_from, BINARY, MIXES, b - a);
TYPED(UNSIGNED, COLD, subtract_if_able, BINARY, MIXES, a >= b ? a - b : a);
TYPED(UNSIGNED, COLD, mask_or, TERNARY, ROUTES(A | B | C), (a & ~b) | c);

#define EACH MEANING_TYPED
#define REVERSED MEANING_REVERSED

const Meaning integer_meanings[] = {
    {"AND", EACH, .value = bit_and},
    {"OR", EACH, .value = bit_or},
    {"DISJOINT_OR", .value = &bit_or[AS_U32], .unspecified = unless_disjoint},
    {"XOR", EACH, .value = bit_xor},
    {"NOT", EACH, .value = bit_not},
    {"NAND", EACH, .value = nand},
    {"NOR", EACH, .value = nor},
    {"XNOR", EACH, .value = xnor},
    {"ANDN2", EACH, .value = and_not},
    {"ANDN1", EACH | REVERSED, .value = and_not},
    {"ORN2", EACH, .value = or_not},
    {"ORN1", EACH | REVERSED, .value = or_not},
    {"MOV MOVK AV_MOV ACCVGPR_MOV ACCVGPR_READ ACCVGPR_WRITE INVERSE_BALLOT", EACH, .value = move},
    {"CNDMASK", EACH, .value = second_if},
    {"CSELECT", EACH | REVERSED, .value = second_if},
    {"OR3_B32", .value = or3},
    {"XOR3_B32", .value = xor3},
    {"AND_OR_B32", .value = and_or},
    {"BFI_B32", .value = insert_bits},
    {"BITOP3", EACH, .value = by_table},
    {"BITOP2_B32", .value = by_table2},
    {"LSHL", EACH, .value = shift_left},
    {"LSHLREV", EACH | REVERSED, .value = shift_left},
    {"LSHR ASHR", EACH, .value = shift_right},
    {"LSHRREV ASHRREV", EACH | REVERSED, .value = shift_right},
    {"LSHL_OR_B32", .value = shift_or},
    {"LSHL_ADD_U32", .value = shift_add32},
    {"LSHL_ADD_U64", .value = shift_add64},
    {"ADD_LSHL_U32", .value = add_shift},
    {"ALIGNBIT_B32", .value = align_bits},
    {"ALIGNBYTE_B32", .value = align_bytes},
    {"PERM_B32", .value = permute},
    {"V_BFE_U32", .value = unsigned_field},
    {"V_BFE_I32", .value = signed_field},
    {"S_BFE", EACH, .value = scalar_field},
    {"BFM_B32", .value = field_mask32},
    {"BFM_B64", .value = field_mask64},
    {"BITSET1", EACH, .value = set_bit},
    {"BITSET0", EACH, .value = clear_bit},
    {"BITCMP1", EACH, .flag = bit_is_set},
    {"BITCMP0", EACH, .flag = bit_is_clear},
    {"BREV BFREV", EACH, .value = reverse},
    {"S_WQM", EACH, .value = whole_quads},
    {"QUADMASK", EACH, .value = quad_mask},
    {"BITREPLICATE_B64_B32", .value = replicate},
    {"SEXT_I32_I8", .value = extend_byte},
    {"SEXT_I32_I16 CVT_I32_I16", .value = extend_signed},
    {"CVT_U32_U16", .value = extend_unsigned},
    {"PACK_LL_B32_B16", .value = pack_low_low},
    {"PACK_LH_B32_B16", .value = pack_low_high},
    {"PACK_HL_B32_B16", .value = pack_high_low},
    {"PACK_HH_B32_B16", .value = pack_high_high},
    {"PACK_B32_F16", .value = pack_halves},
    {"CVT_PK_U16_U32", .value = pack_unsigned},
    {"CVT_PK_I16_I32", .value = pack_signed},
    {"ASHR_PK_U8_I32", .value = shift_to_u8},
    {"ASHR_PK_I8_I32", .value = shift_to_i8},
    {"SAT_PK_U8_I16", .value = halves_to_u8},
    {"SAT_PK4_U4_U8", .value = bytes_to_u4},
    {"SAT_PK4_I4_I8", .value = bytes_to_i4},
    {"PRNG_B32", .value = next_random},
    {"BCNT1_I32", EACH, .value = count_ones},
    {"BCNT0_I32", EACH, .value = count_zeros},
    {"FF1_I32 FFBL", EACH, .value = lowest_one},
    {"FF0_I32", EACH, .value = lowest_zero},
    {"FLBIT FLBIT_I32 FFBH", EACH, .value = highest_digit},
    {"BCNT_U32_B32", .value = count_add},
    {"MBCNT_LO_U32_B32 MBCNT_HI_U32_B32", .value = count_below},
    {"ADD ADDK ADD_CO ADD_NC", EACH, .value = add, add_overflows, add_clamped},
    {"SUB SUB_CO SUB_NC", EACH, .value = subtract, subtract_overflows, subtract_clamped},
    {"SUBREV SUBREV_CO", EACH | REVERSED, .value = subtract, subtract_overflows, subtract_clamped},
    {"S_UADDO", .value = &add[AS_U32], &add_overflows[AS_U32]},
    {"S_USUBO", .value = &subtract[AS_U32], &subtract_overflows[AS_U32]},
    {"ADDC_U32 S_ADD_CO", .value = add_carry, add_carries, add_carry_clamped},
    {"SUBB_U32 S_SUB_CO", .value = subtract_borrow, subtract_borrows, subtract_borrow_clamped},
    {"SUBBREV_U32", REVERSED, .value = subtract_borrow, subtract_borrows, subtract_borrow_clamped},
    {"ADD3_U32", .value = add3},
    {"XAD_U32", .value = xor_add},
    {"LSHL1_ADD_U32", .value = add_scaled1, add_scaled1_carries},
    {"LSHL2_ADD_U32", .value = add_scaled2, add_scaled2_carries},
    {"LSHL3_ADD_U32", .value = add_scaled3, add_scaled3_carries},
    {"LSHL4_ADD_U32", .value = add_scaled4, add_scaled4_carries},
    {"MUL MULK MUL_LO", EACH, .value = multiply},
    {"S_MUL_U64_U32", .value = &multiply[AS_U64], .unspecified = unless_zero_extended},
    {"S_MUL_I64_I32", .value = &multiply[AS_U64], .unspecified = unless_sign_extended},
    {"MUL_HI", EACH, .value = multiply_high},
    {"MAD", EACH, .value = multiply_add, .clamped = multiply_add_clamped},
    {"MUL_U32_U24", .value = multiply_u24, .clamped = multiply_u24_clamped},
    {"MUL_I32_I24", .value = multiply_i24, .clamped = multiply_i24_clamped},
    {"MUL_HI_U32_U24", .value = multiply_high_u24},
    {"MUL_HI_I32_I24", .value = multiply_high_i24},
    {"MAD_U32_U24", .value = mad_u24, .clamped = mad_u24_clamped},
    {"MAD_I32_I24", .value = mad_i24, .clamped = mad_i24_clamped},
    {"MAD_U32_U16", .value = mad_u16, .clamped = mad_u16_clamped},
    {"MAD_I32_I16", .value = mad_i16, .clamped = mad_i16_clamped},
    {"MAD_U64_U32 MAD_NC_U64_U32", .value = mad_u64, mad_u64_carries, mad_u64_clamped},
    {"MAD_I64_I32 MAD_NC_I64_I32", .value = mad_i64, mad_i64_carries, mad_i64_clamped},
    {"CMP", EACH | MEANING_COMPARES, .flag = compare},
    {"MIN", EACH, .value = least, is_less},
    {"MAX", EACH, .value = most, is_not_less},
    {"MIN3", EACH, .value = least3},
    {"MAX3", EACH, .value = most3},
    {"MED3", EACH, .value = median},
    {"MINMAX", EACH, .value = least_most},
    {"MAXMIN", EACH, .value = most_least},
    {"ADD_MAX", EACH | MEANING_APPROXIMATE, .value = add_most},
    {"ADD_MIN", EACH | MEANING_APPROXIMATE, .value = add_least},
    {"ABS_I32", .value = magnitude},
    {"ABSDIFF_I32", .value = distance},
    {"SAD_U8", .value = sad_u8, .clamped = sad_u8_clamped},
    {"SAD_HI_U8", .value = sad_high, .clamped = sad_high_clamped},
    {"MSAD_U8", .value = sad_masked, .clamped = sad_masked_clamped},
    {"SAD_U16", .value = sad_u16, .clamped = sad_u16_clamped},
    {"SAD_U32", .value = sad_u32, .clamped = sad_u32_clamped},
    {"QSAD_PK_U16_U8", .value = qsad, .clamped = qsad_clamped},
    {"MQSAD_PK_U16_U8", .value = mqsad, .clamped = mqsad_clamped},
    {"MQSAD_U32_U8", .value = mqsad_wide, .clamped = mqsad_wide_clamped},
    {"LERP_U8", .value = lerp},
    {"DOT2_U32_U16", .value = dot_u16, .clamped = dot_u16_clamped},
    {"DOT2_I32_I16 DOT2C_I32_I16", .value = dot_i16, .clamped = dot_i16_clamped},
    {"DOT4_U32_U8", .value = dot_u8, .clamped = dot_u8_clamped},
    {"DOT4_I32_I8 DOT4C_I32_I8", .value = dot_i8, .clamped = dot_i8_clamped},
    {"DOT8_U32_U4", .value = dot_u4, .clamped = dot_u4_clamped},
    {"DOT8_I32_I4 DOT8C_I32_I4", .value = dot_i4, .clamped = dot_i4_clamped},
    {"DOT4_I32_IU8", .value = dot_iu8, .clamped = dot_iu8_clamped},
    {"DOT8_I32_IU4", .value = dot_iu4, .clamped = dot_iu4_clamped},
    {"SWAP WRXCHG", EACH, .value = exchange},
    {"CMPSWAP CMPSTORE", EACH, .value = exchange_if},
    {"WRAP", EACH, .value = wrap},
    {"INC", EACH, .value = count_up},
    {"DEC", EACH, .value = count_down},
    {"RSUB", EACH, .value = subtract_from},
    {"COND_SUB", EACH, .value = subtract_if_able},
    {"CSUB SUB_CLAMP", EACH, .value = subtract_clamped},
    {"MSKOR", EACH, .value = mask_or},
    {0},
};
