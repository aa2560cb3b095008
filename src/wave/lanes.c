#include "wave/lanes.h"

/* A table, because not every vector unit can shift each lane by its own amount. */
#define FOUR_BITS(n) 1U << (n), 2U << (n), 4U << (n), 8U << (n)
static const uint32_t bit_of_lane[HALF_WAVE] = {FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),
                                                FOUR_BITS(12), FOUR_BITS(16), FOUR_BITS(20),
                                                FOUR_BITS(24), FOUR_BITS(28)};

const Lanes lanes_of_zeros;

VECTORISED void lanes_fill(Lanes *lanes, Word word)
{
    for (unsigned lane = 0; lane < LANES; lane++)
        lanes->value[lane] = word.value;
    lanes_mark(lanes, UINT64_MAX, word.undefined);
}

static inline void merge_half(uint32_t *restrict to, const uint32_t *restrict from, uint32_t mask,
                              uint32_t bits)
{
    if (mask == UINT32_MAX && bits == UINT32_MAX)
        memcpy(to, from, HALF_WAVE * sizeof *to);
    else if (mask)
        for (unsigned lane = 0; lane < HALF_WAVE; lane++)
            to[lane] ^= (to[lane] ^ from[lane]) & (mask & bit_of_lane[lane] ? bits : 0);
}

static inline void merge_masks(LaneMask *restrict to, const LaneMask *restrict from, LaneMask mask,
                               unsigned bytes)
{
    for (unsigned byte = 0; byte < DWORD_BYTES; byte++)
        to[byte] ^= (to[byte] ^ from[byte]) & (bytes & bit_of_lane[byte] ? mask : 0);
}

VECTORISED void lanes_merge(Lanes *to, const Lanes *from, LaneMask mask, unsigned bytes)
{
    if (to == from)
        return;
    merge_half(to->value, from->value, mask, bytes_to_bits(bytes));
    merge_half(to->value + HALF_WAVE, from->value + HALF_WAVE, mask >> HALF_WAVE,
               bytes_to_bits(bytes));
    merge_masks(to->undefined, from->undefined, mask, bytes);
}

VECTORISED void lanes_flip_undefined(Lanes *restrict to, const Lanes *restrict from, uint32_t bits)
{
    *to = *from;
    for (unsigned byte = 0; byte < DWORD_BYTES; byte++)
        for (unsigned first = 0; first < LANES; first += HALF_WAVE) {
            uint32_t mask = from->undefined[byte] >> first, flipped = bits & 0xffU << 8 * byte;
            uint32_t *half = to->value + first;
            if (mask)
                for (unsigned lane = 0; lane < HALF_WAVE; lane++)
                    half[lane] ^= mask & bit_of_lane[lane] ? flipped : 0;
        }
}

VECTORISED void lanes_mark_changes(Lanes *restrict lanes, const Lanes *restrict other,
                                   LaneMask mask)
{
    for (unsigned byte = 0; byte < DWORD_BYTES; byte++) {
        uint32_t bits = 0xffU << 8 * byte, low = 0, high = 0;
        for (unsigned lane = 0; lane < HALF_WAVE; lane++) {
            low |=
                -(uint32_t)!!((lanes->value[lane] ^ other->value[lane]) & bits) & bit_of_lane[lane];
            high |= -(uint32_t)!!(
                        (lanes->value[HALF_WAVE + lane] ^ other->value[HALF_WAVE + lane]) & bits) &
                    bit_of_lane[lane];
        }
        lanes->undefined[byte] |= join_dwords(low, high) & mask;
    }
}

VECTORISED void lanes_from_mask(Lanes *lanes, LaneMask value, LaneMask undefined)
{
    uint32_t low = value, high = value >> HALF_WAVE;
    for (unsigned lane = 0; lane < HALF_WAVE; lane++)
        lanes->value[lane] = (low & bit_of_lane[lane]) != 0;
    for (unsigned lane = 0; lane < HALF_WAVE; lane++)
        lanes->value[HALF_WAVE + lane] = (high & bit_of_lane[lane]) != 0;
    lanes_mark_all(lanes, 0);
    lanes->undefined[0] = undefined;
}

VECTORISED LaneMask lanes_holding(const Lanes *lanes, uint32_t value)
{
    uint32_t low = 0, high = 0;
    for (unsigned lane = 0; lane < HALF_WAVE; lane++) {
        low |= -(uint32_t)(lanes->value[lane] == value) & bit_of_lane[lane];
        high |= -(uint32_t)(lanes->value[HALF_WAVE + lane] == value) & bit_of_lane[lane];
    }
    return join_dwords(low, high);
}

LaneMask lanes_to_mask(const Lanes *lanes)
{
    return ~lanes_holding(lanes, 0);
}

VECTORISED LaneMask lanes_differing(const Lanes *first, const Lanes *second)
{
    Lanes changed;
    for (unsigned lane = 0; lane < LANES; lane++)
        changed.value[lane] = first->value[lane] ^ second->value[lane];
    LaneMask mask = lanes_to_mask(&changed);
    FOR_LANES (lane, mask & lanes_undefined(first))
        changed.value[lane] &= ~lanes_get(first, lane).undefined;
    return lanes_to_mask(&changed);
}

VECTORISED void lanes_extract(Lanes *to, const Lanes *from, unsigned first_byte, unsigned bytes,
                              bool sign)
{
    Lanes old = *from;
    unsigned up = 8 * (DWORD_BYTES - first_byte - bytes), down = 8 * (DWORD_BYTES - bytes);
    uint32_t kept = sign ? UINT32_MAX : UINT32_MAX >> down;
    for (unsigned lane = 0; lane < LANES; lane++)
        to->value[lane] = ((int32_t)(old.value[lane] << up) >> down) & kept;
    LaneMask above = sign ? old.undefined[first_byte + bytes - 1] : 0;
    for (unsigned byte = 0; byte < DWORD_BYTES; byte++)
        to->undefined[byte] = byte < bytes ? old.undefined[first_byte + byte] : above;
}

void lanes_shift_up(Lanes *to, const Lanes *from, unsigned bytes)
{
    Lanes old = *from;
    for (unsigned lane = 0; lane < LANES; lane++)
        to->value[lane] = old.value[lane] << 8 * bytes;
    for (unsigned byte = 0; byte < DWORD_BYTES; byte++)
        to->undefined[byte] = byte < bytes ? 0 : old.undefined[byte - bytes];
}
