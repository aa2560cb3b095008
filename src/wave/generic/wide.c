/* Integers of more than 64 bits, by the school methods, a lane at a time. */
#include "wave/generic/generic.h"

enum { MOST_DIGITS = 2 * WIDEST_SCALAR / 32 };

typedef struct WideInteger {
    uint32_t digits[MOST_DIGITS];
    unsigned count;
} WideInteger;

static bool is_negative(const WideInteger *a)
{
    return a->digits[a->count - 1] >> 31;
}

/* Returns the carry, which of a subtraction says that nothing was borrowed. */
static bool add(WideInteger *a, const WideInteger *b, bool subtracts)
{
    uint64_t carry = subtracts;
    for (unsigned i = 0; i < a->count; i++, carry >>= 32)
        a->digits[i] = carry += (uint64_t)a->digits[i] + (subtracts ? ~b->digits[i] : b->digits[i]);
    return carry;
}

static void negate_if(WideInteger *a, bool condition)
{
    WideInteger old = *a;
    if (condition) {
        *a = (WideInteger){.count = old.count};
        add(a, &old, true);
    }
}

static void multiply(WideInteger *a, const WideInteger *b)
{
    WideInteger product = {.count = a->count};
    for (unsigned i = 0; i < a->count; i++)
        for (uint64_t j = 0, carry = 0; i + j < a->count; j++, carry >>= 32)
            product.digits[i + j] = carry +=
                (uint64_t)a->digits[i] * b->digits[j] + product.digits[i + j];
    *a = product;
}

static uint32_t digit_at(const WideInteger *a, int64_t index, uint32_t above)
{
    return index < 0 ? 0 : index < a->count ? a->digits[index] : above;
}

/* A negative distance shifts to the left. */
static void shift_right(WideInteger *a, int64_t distance, uint32_t above)
{
    WideInteger old = *a;
    for (int64_t i = 0, first = distance >> 5; i < a->count; i++)
        a->digits[i] =
            join_dwords(digit_at(&old, first + i, above), digit_at(&old, first + i + 1, above)) >>
            (distance & 31);
}

static void divide(WideInteger *a, WideInteger b, bool is_signed, bool wants_remainder)
{
    bool negative_a = is_signed && is_negative(a), negative_b = is_signed && is_negative(&b);
    WideInteger rest = {.count = a->count};
    negate_if(a, negative_a);
    negate_if(&b, negative_b);
    for (unsigned bit = 32 * a->count; bit-- > 0;) {
        bool overflows = is_negative(&rest);
        uint32_t *digit = &a->digits[bit / 32], mask = 1U << bit % 32;
        add(&rest, &rest, false);
        rest.digits[0] |= (*digit & mask) != 0;
        bool goes = add(&rest, &b, true) || overflows;
        if (!goes)
            add(&rest, &b, false);
        *digit = goes ? *digit | mask : *digit & ~mask;
    }
    if (wants_remainder)
        *a = rest;
    negate_if(a, wants_remainder ? negative_a : negative_a != negative_b);
}

static void operate(IntegerOp op, WideInteger *a, const WideInteger *b)
{
    switch (op) {
    case INTEGER_ADD:
    case INTEGER_SUB: add(a, b, op == INTEGER_SUB); break;
    case INTEGER_MUL: multiply(a, b); break;
    case INTEGER_SHL: shift_right(a, -(int64_t)b->digits[0], 0); break;
    case INTEGER_LSHR: shift_right(a, b->digits[0], 0); break;
    case INTEGER_ASHR: shift_right(a, b->digits[0], is_negative(a) ? UINT32_MAX : 0); break;
    default: divide(a, *b, op == INTEGER_SDIV || op == INTEGER_SREM, op >= INTEGER_UREM);
    }
}

/* An undefined bit of either source makes the whole result undefined. */
void run_wide(Machine *machine, const Step *step)
{
    unsigned count = MIN(step->out.dwords, MOST_DIGITS);
    LaneMask lanes = step->out.kind == REF_SCALAR && !machine->exec ? 1 : step_lanes(machine, step);
    LaneMask undefined = 0;
    g_autofree Lanes *dwords = g_new(Lanes, 2 * (size_t)count);
    for (unsigned i = 0; i < 2 * count; i++) {
        Lanes room = {0};
        dwords[i] = *machine_read(machine, &step->in[i / count], i % count, &room);
        undefined |= lanes_undefined(&dwords[i]);
    }
    FOR_LANES (lane, lanes) {
        WideInteger in[2] = {{.count = count}, {.count = count}};
        for (unsigned i = 0; i < 2 * count; i++)
            in[i / count].digits[i % count] = dwords[i].value[lane];
        operate(step->tag, &in[0], &in[1]);
        for (unsigned i = 0; i < count; i++)
            dwords[i].value[lane] = in[0].digits[i];
    }
    for (unsigned i = 0; i < count; i++) {
        lanes_mark_all(&dwords[i], undefined);
        machine_write(machine, &step->out, i, &dwords[i], lanes);
    }
    machine->work += count;
}
