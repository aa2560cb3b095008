#include "wave/ops/element.h"

#include "wave/machine.h"
#include "wave/ops/define.h"

typedef struct ElementInfo {
    const char *name;
    uint8_t bits, fraction_bits, bias;
    /* Of the floats of up to 8 bits, with no sign: the largest number, what a larger one becomes,
     * and what a NaN becomes. */
    uint8_t largest, overflow, nan;
} ElementInfo;

static const ElementInfo infos[ELEMENT_COUNT] = {
    [ELEMENT_I4] = {"I4", 4, 0, 0, 0, 0, 0},
    [ELEMENT_U4] = {"IU4", 4, 0, 0, 0, 0, 0},
    [ELEMENT_I8] = {"I8", 8, 0, 0, 0, 0, 0},
    [ELEMENT_U8] = {"IU8", 8, 0, 0, 0, 0, 0},
    [ELEMENT_I32] = {"I32", 32, 0, 0, 0, 0, 0},
    [ELEMENT_FP4] = {"FP4", 4, 1, 1, 0x7, 0x7, 0x7},
    [ELEMENT_FP6] = {"FP6", 6, 3, 1, 0x1f, 0x1f, 0x1f},
    [ELEMENT_BF6] = {"BF6", 6, 2, 3, 0x1f, 0x1f, 0x1f},
    [ELEMENT_FP8] = {"FP8", 8, 3, 7, 0x7e, 0x7f, 0x7f},
    [ELEMENT_BF8] = {"BF8", 8, 2, 15, 0x7b, 0x7c, 0x7e},
    [ELEMENT_FP8_FNUZ] = {NULL, 8, 3, 8, 0x7f, 0x80, 0x80},
    [ELEMENT_BF8_FNUZ] = {NULL, 8, 2, 16, 0x7f, 0x80, 0x80},
    [ELEMENT_F16] = {"F16", 16, 10, 15, 0, 0, 0},
    [ELEMENT_BF16] = {"BF16", 16, 7, 127, 0, 0, 0},
    [ELEMENT_XF32] = {"XF32", 32, 10, 127, 0, 0, 0},
    [ELEMENT_F32] = {"F32", 32, 23, 127, 0, 0, 0},
    [ELEMENT_F64] = {"F64", 64, 0, 0, 0, 0, 0},
};

unsigned element_bits(Element type)
{
    return infos[type].bits;
}

Element element_take(Span *name)
{
    Span rest = {name->start + span_starts(*name, "_"), name->end};
    for (unsigned type = ELEMENT_NONE; type < ELEMENT_COUNT; type++)
        if (infos[type].name && span_starts(rest, infos[type].name)) {
            name->start = rest.start + strlen(infos[type].name);
            return type;
        }
    return ELEMENT_NONE;
}

Element element_on(Element type, const Gpu *gpu)
{
    if (!gpu_has(gpu, FEATURE_GFX940_INSTS) || gpu_has(gpu, FEATURE_GFX950_INSTS))
        return type;
    return type == ELEMENT_FP8 ? ELEMENT_FP8_FNUZ : type == ELEMENT_BF8 ? ELEMENT_BF8_FNUZ : type;
}

static unsigned sign_bit(const ElementInfo *info)
{
    return low_bits(info->bits) / 2 + 1;
}

static double small_value(const ElementInfo *info, unsigned bits)
{
    unsigned sign = sign_bit(info), magnitude = bits & (sign - 1);
    int exponent = magnitude >> info->fraction_bits;
    unsigned digits = (magnitude & low_bits(info->fraction_bits)) | !!exponent
                                                                        << info->fraction_bits;
    double value = digits * power_of_two(MAX(exponent, 1) - info->bias - info->fraction_bits);
    if (magnitude > info->largest || (bits == sign && info->nan == sign))
        value = magnitude == info->overflow && magnitude != info->nan ? INFINITY : NAN;
    return bits & sign ? -value : value;
}

static unsigned small_bits(const ElementInfo *info, double value)
{
    int least = 1 - info->bias;
    unsigned sign = signbit(value) ? sign_bit(info) : 0;
    double magnitude = fabs(round_to(value, info->fraction_bits, least));
    if (isnan(value))
        return info->nan;
    if (magnitude > small_value(info, info->largest))
        return sign | info->overflow;
    if (magnitude == 0)
        return sign == info->nan ? 0 : sign;
    int exponent = MAX(ilogb(magnitude), least);
    return sign | (((exponent - least) << info->fraction_bits) +
                   (unsigned)(magnitude * power_of_two(info->fraction_bits - exponent)));
}

double element_value(Element type, uint64_t bits)
{
    switch (type) {
    case ELEMENT_I4: return (int)(bits ^ 8) - 8;
    case ELEMENT_I8: return (int8_t)bits;
    case ELEMENT_U4:
    case ELEMENT_U8: return bits;
    case ELEMENT_I32: return (int32_t)bits;
    case ELEMENT_F16: return from_F16(bits);
    case ELEMENT_BF16: return from_BF16(bits);
    case ELEMENT_XF32: return isnan(from_F32(bits)) ? NAN : from_F32(bits & ~low_bits(13));
    case ELEMENT_F32: return from_F32(bits);
    case ELEMENT_F64: return from_F64(bits);
    default: return small_value(&infos[type], bits);
    }
}

uint64_t element_encode(Element type, double value)
{
    switch (type) {
    case ELEMENT_I32: return (uint32_t)(int64_t)value;
    case ELEMENT_F16: return to_F16(value);
    case ELEMENT_BF16: return to_BF16(value);
    case ELEMENT_F32: return to_F32(value);
    case ELEMENT_F64: return to_F64(value);
    default: return small_bits(&infos[type], value);
    }
}

double element_round_randomly(Element type, double value, uint32_t random)
{
    if (!isfinite(value) || value == 0)
        return value;
    double unit = power_of_two(MAX(ilogb(value), 1 - infos[type].bias) - infos[type].fraction_bits);
    return copysign(floor(fabs(value) / unit + random * 0x1p-32) * unit, value);
}

static unsigned dwords_for(Element type, unsigned count)
{
    return MIN((count * infos[type].bits + 31) / 32, TUPLE_DWORDS);
}

void elements_load(ElementTuple *tuple, Machine *machine, const Ref *ref, Element type,
                   unsigned count)
{
    for (unsigned dword = 0; dword < dwords_for(type, count); dword++)
        tuple->dwords[dword] = machine_read(machine, ref, dword, &tuple->room[dword]);
}

/* The common types have loops of their own, which the compiler vectorises. */
VECTORISED static void decode_elements(Element type, const uint32_t *restrict low,
                                       const uint32_t *restrict high, unsigned shift,
                                       double *restrict values)
{
    if (type == ELEMENT_F32)
        for (unsigned lane = 0; lane < LANES; lane++)
            values[lane] = from_F32(low[lane]);
    else if (type == ELEMENT_F16)
        for (unsigned lane = 0; lane < LANES; lane++)
            values[lane] = from_F16(low[lane] >> shift);
    else if (type == ELEMENT_BF16)
        for (unsigned lane = 0; lane < LANES; lane++)
            values[lane] = from_BF16(low[lane] >> shift);
    else
        for (unsigned lane = 0; lane < LANES; lane++)
            values[lane] = element_value(type, join_dwords(low[lane], high[lane]) >> shift &
                                                   low_bits(infos[type].bits));
}

LaneMask elements_get(const ElementTuple *tuple, Element type, unsigned index, double *values)
{
    unsigned first = index * infos[type].bits, last = first + infos[type].bits - 1;
    decode_elements(type, tuple->dwords[first / 32]->value, tuple->dwords[last / 32]->value,
                    first % 32, values);
    LaneMask undefined = 0;
    for (unsigned byte = first / 8; byte <= last / 8; byte++)
        undefined |= tuple->dwords[byte / DWORD_BYTES]->undefined[byte % DWORD_BYTES];
    return undefined;
}

unsigned elements_clear(ElementTuple *tuple, Element type, unsigned count)
{
    memset(tuple->room, 0, dwords_for(type, count) * sizeof(Lanes));
    return dwords_for(type, count);
}

VECTORISED static void encode_singles(uint32_t *restrict bits, const double *restrict values)
{
    for (unsigned lane = 0; lane < LANES; lane++)
        bits[lane] = to_F32(values[lane]);
}

void elements_put(ElementTuple *tuple, Element type, unsigned index, const double *values,
                  LaneMask undefined)
{
    unsigned first = index * infos[type].bits, last = first + infos[type].bits - 1;
    Lanes *low = &tuple->room[first / 32], *high = &tuple->room[last / 32];
    if (type == ELEMENT_F32)
        encode_singles(low->value, values);
    for (unsigned lane = 0; type != ELEMENT_F32 && lane < LANES; lane++) {
        uint64_t bits = element_encode(type, values[lane]) << first % 32;
        low->value[lane] |= bits;
        high->value[lane] |= bits >> 32;
    }
    for (unsigned byte = first / 8; byte <= last / 8; byte++)
        tuple->room[byte / DWORD_BYTES].undefined[byte % DWORD_BYTES] |= undefined;
}
