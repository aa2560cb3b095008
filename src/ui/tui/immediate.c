#include "ui/tui/immediate.h"

#include <math.h>

enum { HALF_FRACTION_BITS = 10, HALF_EXPONENT_MASK = 31, HALF_BIAS = 15, HALF_SIGN = 0x8000 };

static double half_value(uint16_t bits)
{
    int exponent = bits >> HALF_FRACTION_BITS & HALF_EXPONENT_MASK;
    unsigned fraction = bits & low_bits(HALF_FRACTION_BITS);
    double size = ldexp(fraction | (exponent > 0) << HALF_FRACTION_BITS,
                        MAX(exponent, 1) - HALF_BIAS - HALF_FRACTION_BITS);
    if (exponent == HALF_EXPONENT_MASK)
        size = fraction ? NAN : INFINITY;
    return bits & HALF_SIGN ? -size : size;
}

double immediate_as_single(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

bool immediate_fits_dword(int64_t value)
{
    return value >= INT32_MIN && value <= UINT32_MAX;
}

double immediate_as_real(const Instr *mi, int index, const char **type)
{
    int64_t bits = mi->operands[index].imm;
    ValueType taken = opcode_operand(mi->opcode, index)->type;
    if (taken == TYPE_F16 || (taken >= TYPE_V2F16 && taken <= TYPE_V2F16_NO_INLINE)) {
        *type = "f16";
        return half_value(bits);
    }
    if (taken == TYPE_BF16 || taken == TYPE_V2BF16) {
        *type = "bf16";
        return immediate_as_single((uint32_t)bits << 16);
    }
    if (taken != TYPE_F64 && immediate_fits_dword(bits)) {
        *type = "f32";
        return immediate_as_single(bits);
    }
    double value;
    memcpy(&value, &bits, sizeof value);
    *type = "f64";
    return value;
}
