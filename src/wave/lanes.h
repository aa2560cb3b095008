/* The values that a wave computes with. An undefined value still has bits, as on a GPU, where they
 * are whatever the register last held; beside them lies the record of which bits mean nothing. */
#pragma once

#include "base/bitset.h"
#include "base/span.h"

enum { LANES = 64, HALF_WAVE = 32, DWORD_BYTES = 4, ALL_BYTES = 0xf };

typedef uint64_t LaneMask;

/* A scalar. It knows each bit to be defined or not, since it may be a mask of lanes. */
typedef struct Word {
    uint32_t value, undefined;
} Word;

/* One dword in every lane. */
typedef struct Lanes {
    uint32_t value[LANES];
    LaneMask undefined[DWORD_BYTES]; /* for each byte, the lanes in which it is */
    const struct Write *writes;      /* kept only under a trace */
} Lanes;

#define FOR_LANES(lane, mask)                                                                      \
    for (LaneMask rest_ = (mask), lane; rest_ && ((lane) = lanes_first(rest_), true);              \
         rest_ &= rest_ - 1)

/* Lane loops are compiled for each width of vector unit, and one is chosen at start-up. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && __GNUC__ >= 12
#define VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define VECTORISED
#endif

static inline LaneMask lane_bit(unsigned lane)
{
    return UINT64_C(1) << lane;
}

/* Lane 0 if there is none, as for V_READFIRSTLANE. */
static inline unsigned lanes_first(LaneMask mask)
{
    return mask ? __builtin_ctzll(mask) : 0;
}

static inline unsigned lanes_last(LaneMask mask)
{
    return mask ? LANES - 1 - __builtin_clzll(mask) : 0;
}

static inline uint64_t join_dwords(uint32_t low, uint32_t high)
{
    return low | (uint64_t)high << 32;
}

/* A lane of a 64-bit value. */
static inline uint64_t lanes_join(const Lanes *low, const Lanes *high, size_t lane)
{
    return join_dwords(low->value[lane], high->value[lane]);
}

/* The lanes with any undefined byte. */
static inline LaneMask lanes_undefined(const Lanes *lanes)
{
    return lanes->undefined[0] | lanes->undefined[1] | lanes->undefined[2] | lanes->undefined[3];
}

/* Between a bit for each byte and those bytes' own bits. */
static inline uint32_t bytes_to_bits(unsigned bytes)
{
    return ((bytes * 0x204081U) & 0x01010101U) * 0xff;
}

static inline Word lanes_get(const Lanes *lanes, unsigned lane)
{
    Word word = {lanes->value[lane], 0};
    for (unsigned byte = 0; byte < DWORD_BYTES; byte++)
        word.undefined |= (uint32_t)(lanes->undefined[byte] >> lane & 1) * 0xff << 8 * byte;
    return word;
}

/* Says of some lanes that the bytes which hold those bits are undefined, and the rest defined. */
static inline void lanes_mark(Lanes *lanes, LaneMask mask, uint32_t undefined)
{
    for (unsigned byte = 0; byte < DWORD_BYTES; byte++)
        if (undefined >> 8 * byte & 0xff)
            lanes->undefined[byte] |= mask;
        else
            lanes->undefined[byte] &= ~mask;
}

static inline void lanes_mark_all(Lanes *lanes, LaneMask undefined)
{
    for (unsigned byte = 0; byte < DWORD_BYTES; byte++)
        lanes->undefined[byte] = undefined;
}

static inline void lanes_set(Lanes *lanes, unsigned lane, Word word)
{
    lanes->value[lane] = word.value;
    lanes_mark(lanes, lane_bit(lane), word.undefined);
}

extern const Lanes lanes_of_zeros;

void lanes_fill(Lanes *lanes, Word word);
/* Copies some bytes of some lanes. */
void lanes_merge(Lanes *to, const Lanes *from, LaneMask mask, unsigned bytes);
/* A copy in which those of the bits that are undefined are the other way. */
void lanes_flip_undefined(Lanes *restrict to, const Lanes *restrict from, uint32_t bits);
/* In some lanes, makes undefined each byte that the other has differently. */
void lanes_mark_changes(Lanes *restrict lanes, const Lanes *restrict other, LaneMask mask);
/* Between a mask and a 0 or 1 in each lane. */
void lanes_from_mask(Lanes *lanes, LaneMask value, LaneMask undefined);
LaneMask lanes_to_mask(const Lanes *lanes);
/* The lanes that hold the value. */
LaneMask lanes_holding(const Lanes *lanes, uint32_t value);
/* The lanes that differ in a bit which is defined in the first. */
LaneMask lanes_differing(const Lanes *first, const Lanes *second);
/* Moves some bytes to the bottom of each lane, and extends them. */
void lanes_extract(Lanes *to, const Lanes *from, unsigned first_byte, unsigned bytes, bool sign);
/* Moves each lane up by some bytes. */
void lanes_shift_up(Lanes *to, const Lanes *from, unsigned bytes);

/* Scatters the bits of a number. All that is random in a wave comes from this. */
static inline uint64_t scramble(uint64_t seed, uint64_t number)
{
    uint64_t bits = (seed ^ number) * 0x9e3779b97f4a7c15U + seed;
    bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93U;
    return bits ^ bits >> 32;
}

static inline uint64_t scramble_text(Span text)
{
    uint64_t bits = 0;
    for (const char *at = text.start; at < text.end; at++)
        bits = scramble(bits, (uint8_t)*at);
    return bits;
}
