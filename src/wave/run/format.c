/* Buffer accesses that convert by a format, which is in the instruction or else in the descriptor.
 * Where it is not a valid one, each channel is taken to be a plain dword. */
#include "wave/run/access.h"

#include <math.h>

enum { CHANNELS = 4, SELECT_BITS = 3, SELECT_ONE = 1, SELECT_X = 4 };

/* In the order of gfx9's NUM_FORMAT. */
typedef enum NumberFormat { UNORM, SNORM, USCALED, SSCALED, UINT, SINT, FLOAT = 7 } NumberFormat;

typedef struct BufferFormat {
    uint8_t bits[CHANNELS]; /* from the lowest up */
    NumberFormat number;
} BufferFormat;

/* In the order of gfx9's DATA_FORMAT, from 1. Later GPUs number each pair of a layout and a number
 * format in turn, and leave out those that they lack. */
enum { FIXED = 0x3f, FLOATS = 1 << FLOAT, ANY = FIXED | FLOATS, WHOLE = 0x30 | FLOATS };
static const struct {
    uint8_t bits[CHANNELS], on_gfx10, on_gfx11;
} layouts[] = {
    {{8}, FIXED, FIXED},
    {{16}, ANY, ANY},
    {{8, 8}, FIXED, FIXED},
    {{32}, WHOLE, WHOLE},
    {{16, 16}, ANY, ANY},
    {{11, 11, 10}, ANY, FLOATS},
    {{10, 11, 11}, ANY, FLOATS},
    {{2, 10, 10, 10}, FIXED, 0x33},
    {{10, 10, 10, 2}, FIXED, FIXED},
    {{8, 8, 8, 8}, FIXED, FIXED},
    {{32, 32}, WHOLE, WHOLE},
    {{16, 16, 16, 16}, ANY, ANY},
    {{32, 32, 32}, WHOLE, WHOLE},
    {{32, 32, 32, 32}, WHOLE, WHOLE},
};

static BufferFormat decode_format(unsigned generation, unsigned code)
{
    BufferFormat format = {{32, 32, 32, 32}, UINT};
    unsigned unified = 0;
    for (unsigned layout = 0; layout < G_N_ELEMENTS(layouts); layout++) {
        unsigned numbers = generation < 11 ? layouts[layout].on_gfx10 : layouts[layout].on_gfx11;
        FOR_LANES (number, numbers)
            if (code == (generation < 10 ? (layout + 1) | number << 4 : ++unified)) {
                memcpy(format.bits, layouts[layout].bits, CHANNELS);
                format.number = number;
            }
    }
    return format;
}

static BufferFormat format_for(const Machine *machine, const Access *access, uint32_t last_word)
{
    unsigned generation = machine->program->fn->gpu.generation;
    unsigned described = generation < 10 ? (last_word >> 15 & 15) | (last_word >> 12 & 7) << 4
                                         : last_word >> 12 & (generation == 10 ? 0x7f : 0x3f);
    return decode_format(generation, access->has_format ? access->format : described);
}

static unsigned format_size(const BufferFormat *format, unsigned channels)
{
    unsigned bits = 0;
    for (unsigned channel = 0; channel < channels; channel++)
        bits += format->bits[channel];
    return (bits + 7) / 8;
}

static bool is_integer(NumberFormat number)
{
    return number == UINT || number == SINT;
}

static bool is_signed(NumberFormat number)
{
    return number == SNORM || number == SSCALED || number == SINT;
}

/* Floats of 10 and 11 bits are halves with no sign and a shorter fraction. */
static uint32_t unpack(NumberFormat number, unsigned bits, uint32_t stored, Format to)
{
    int64_t value =
        is_signed(number) ? (int32_t)(stored << (32 - bits)) >> (32 - bits) : (int64_t)stored;
    double most = low_bits(bits - is_signed(number));
    if (is_integer(number) || (number == FLOAT && bits == 8 * format_bytes(to)))
        return value;
    if (number == FLOAT)
        return float_bits(
            to, bits == 32 ? float_value(AS_F32, stored)
                           : float_value(AS_F16, bits == 16 ? stored : stored << (15 - bits)));
    return float_bits(to, number <= SNORM ? fmax(value / most, -1) : value);
}

static uint32_t pack(NumberFormat number, unsigned bits, uint32_t given, Format from)
{
    double most = low_bits(bits - is_signed(number)), least = is_signed(number) ? -most - 1 : 0;
    double value = !is_integer(number) ? float_value(from, given)
                   : number == UINT    ? given
                   : from == AS_F16    ? (double)(int16_t)given
                                       : (double)(int32_t)given;
    if (number == FLOAT && bits == 8 * format_bytes(from))
        return given;
    if (number == FLOAT)
        return bits >= 16 ? float_bits(format_of_float(bits / 8), value)
                          : (float_bits(AS_F16, value < 0 ? 0 : value) & 0x7fff) >> (15 - bits);
    if (number <= SNORM)
        value = nearbyint((value < -1 ? -1 : value) * most);
    return isnan(value) ? 0 : (int64_t)CLAMP(value, least, most) & low_bits(bits);
}

static unsigned first_bit(const BufferFormat *format, unsigned channel)
{
    return channel ? first_bit(format, channel - 1) + format->bits[channel - 1] : 0;
}

/* A descriptor with no selectors at all is taken to select X, Y, Z and W. */
static Word load_channel(const BufferFormat *format, unsigned select, Format to,
                         const Lanes *stored, unsigned lane)
{
    unsigned channel = select - SELECT_X;
    if (select < SELECT_X || !format->bits[channel]) {
        bool is_one = select == SELECT_ONE || channel == CHANNELS - 1;
        return (Word){!is_one ? 0 : is_integer(format->number) ? 1 : float_bits(to, 1), 0};
    }
    unsigned first = first_bit(format, channel), bits = format->bits[channel];
    Word word = lanes_get(&stored[first / 32], lane);
    return (Word){unpack(format->number, bits, word.value >> first % 32 & low_bits(bits), to),
                  word.undefined >> first % 32 & low_bits(bits) ? UINT32_MAX : 0};
}

/* Takes out of *rest the lanes whose descriptor ends in the same word as its first. */
static LaneMask take_descriptor(Machine *machine, const Step *step, LaneMask *rest, uint32_t *word)
{
    Lanes room;
    const Lanes *last = machine_read(machine, &step->in[IN_BASE], 3, &room);
    bool is_known = !(lanes_undefined(last) >> lanes_first(*rest) & 1);
    *word = is_known ? last->value[lanes_first(*rest)] : 0;
    LaneMask alike = is_known ? *rest & lanes_holding(last, *word) : *rest;
    *rest &= ~alike;
    return alike;
}

void run_load_format(Machine *machine, const Step *step)
{
    Access access = step->access;
    Format to = access.is_half ? AS_F16 : AS_F32;
    for (LaneMask rest = access_lanes(machine, step); rest;) {
        uint32_t word;
        LaneMask lanes = take_descriptor(machine, step, &rest, &word);
        BufferFormat format = format_for(machine, &access, word);
        unsigned selectors = access.has_format ? 0 : word & low_bits(CHANNELS * SELECT_BITS);
        Lanes stored[CHANNELS], value;
        access.bytes = format_size(&format, CHANNELS);
        access_load(machine, step, &access, lanes, stored);
        for (unsigned channel = 0; channel < step->out.dwords; channel++) {
            unsigned select =
                selectors ? selectors >> SELECT_BITS * channel & 7 : SELECT_X + channel;
            lanes_fill(&value, (Word){0, 0});
            FOR_LANES (lane, lanes)
                lanes_set(&value, lane, load_channel(&format, select, to, stored, lane));
            machine_write(machine, &step->out, channel, &value, lanes);
        }
    }
}

void run_store_format(Machine *machine, const Step *step)
{
    Access access = step->access;
    const Ref *given = &step->in[IN_DATA];
    for (LaneMask rest = access_lanes(machine, step); rest;) {
        uint32_t word;
        LaneMask lanes = take_descriptor(machine, step, &rest, &word);
        BufferFormat format = format_for(machine, &access, word);
        Lanes stored[CHANNELS] = {0}, room;
        for (unsigned channel = 0; channel < given->dwords && format.bits[channel]; channel++) {
            const Lanes *value = machine_read(machine, given, channel, &room);
            unsigned first = first_bit(&format, channel), bits = format.bits[channel];
            Lanes *to = &stored[first / 32];
            FOR_LANES (lane, lanes)
                to->value[lane] |=
                    pack(format.number, bits, value->value[lane], access.is_half ? AS_F16 : AS_F32)
                    << first % 32;
            for (unsigned byte = first % 32 / 8; byte <= (first % 32 + bits - 1) / 8; byte++)
                to->undefined[byte] |= lanes_undefined(value);
        }
        access.bytes = format_size(&format, given->dwords);
        access_store(machine, step, &access, lanes,
                     (const Lanes *[]){&stored[0], &stored[1], &stored[2], &stored[3]},
                     access.bytes);
    }
}
