/* The constants that fit in an operand's own field. */
#include "target/legal/legal.h"

enum { SMALLEST_INLINE = -16, LARGEST_INLINE = 64, MAGNITUDE_COUNT = 4 };

typedef struct FloatFormat {
    uint64_t sign;
    uint64_t magnitudes[MAGNITUDE_COUNT]; /* 0.5, 1, 2 and 4 */
    uint64_t inverse_two_pi;
} FloatFormat;

static const FloatFormat half = {0x8000, {0x3800, 0x3c00, 0x4000, 0x4400}, 0x3118};
static const FloatFormat brain = {0x8000, {0x3f00, 0x3f80, 0x4000, 0x4080}, 0x3e22};
static const FloatFormat single = {
    0x80000000, {0x3f000000, 0x3f800000, 0x40000000, 0x40800000}, 0x3e22f983};
static const FloatFormat wide = {
    0x8000000000000000,
    {0x3fe0000000000000, 0x3ff0000000000000, 0x4000000000000000, 0x4010000000000000},
    0x3fc45f306dc9c882};

static bool is_small_integer(int64_t value)
{
    return value >= SMALLEST_INLINE && value <= LARGEST_INLINE;
}

static bool is_inline_float(const Gpu *gpu, const FloatFormat *format, uint64_t bits)
{
    for (int i = 0; i < MAGNITUDE_COUNT; i++)
        if ((bits & ~format->sign) == format->magnitudes[i])
            return true;
    return bits == format->inverse_two_pi && gpu_has(gpu, FEATURE_INV_2PI_INLINE_IMM);
}

static bool is_inline_16(const Gpu *gpu, const FloatFormat *format, int64_t value)
{
    if (value < INT16_MIN || value > UINT16_MAX || !gpu_has(gpu, FEATURE_16_BIT_INSTS))
        return false;
    return is_small_integer((int16_t)value) || is_inline_float(gpu, format, (uint16_t)value);
}

/* A packed operand is one 32-bit value, with a 16-bit float in its low half. */
static bool is_inline_32(const Gpu *gpu, const FloatFormat *format, int64_t value)
{
    return is_small_integer((int32_t)value) || is_inline_float(gpu, format, (uint32_t)value);
}

bool legal_inline_constant(const Gpu *gpu, ValueType type, int64_t value)
{
    switch (type) {
    case TYPE_NONE:
    case TYPE_I16: return is_small_integer(value);
    case TYPE_F16: return is_inline_16(gpu, &half, value);
    case TYPE_BF16: return is_inline_16(gpu, &brain, value);
    case TYPE_I32:
    case TYPE_F32:
    case TYPE_V2I16:
    case TYPE_V2I32:
    case TYPE_V2F32: return is_inline_32(gpu, &single, value);
    case TYPE_I64:
    case TYPE_F64: return is_small_integer(value) || is_inline_float(gpu, &wide, value);
    case TYPE_V2F16_SPLAT: /* from gfx11 the hardware repeats the constant in the high half */
        if (gpu->generation >= 11)
            return (uint16_t)value == (uint16_t)(value >> 16) &&
                   is_inline_16(gpu, &half, (uint16_t)value);
        return is_inline_32(gpu, &half, value);
    case TYPE_V2F16: return is_inline_32(gpu, &half, value);
    case TYPE_V2BF16: return is_inline_32(gpu, &brain, value);
    case TYPE_V2F16_NO_INLINE: break;
    }
    return false;
}
