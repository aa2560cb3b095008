/* Integer arithmetic at any width. Up to 64 bits it is the machine's own operation at 32 or 64,
 * between an extension and a truncation. Wider numbers go dword by dword, or to wide.c. */
#include "wave/generic/generic.h"
#include "wave/ops/define.h"

/* No machine instruction divides. By zero these give zero, which the caller marks as poison. */
#define DIVISIBLE(EACH, ...)                                                                       \
    EACH(U32, __VA_ARGS__) EACH(I32, __VA_ARGS__) EACH(U64, __VA_ARGS__) EACH(I64, __VA_ARGS__)
#define BY_MINUS_ONE ((T) - 1 < 1 && b == (T) - 1)
TYPED(DIVISIBLE, COLD, quotient, BINARY, MIXES, !b ? 0 : BY_MINUS_ONE ? (T) - (U)a : a / b);
TYPED(DIVISIBLE, COLD, residue, BINARY, MIXES, !b || BY_MINUS_ONE ? 0 : a % b);

static const struct {
    const char *stem;
    bool is_signed;
    const Operation *own;
} ops[] = {
    [INTEGER_ADD] = {"ADD", false, NULL},     [INTEGER_SUB] = {"SUB", false, NULL},
    [INTEGER_MUL] = {"MUL", false, NULL},     [INTEGER_AND] = {"AND", false, NULL},
    [INTEGER_OR] = {"OR", false, NULL},       [INTEGER_XOR] = {"XOR", false, NULL},
    [INTEGER_SHL] = {"LSHL", false, NULL},    [INTEGER_LSHR] = {"LSHR", false, NULL},
    [INTEGER_ASHR] = {"ASHR", true, NULL},    [INTEGER_UDIV] = {NULL, false, quotient},
    [INTEGER_SDIV] = {NULL, true, quotient},  [INTEGER_UREM] = {NULL, false, residue},
    [INTEGER_SREM] = {NULL, true, residue},   [INTEGER_UMIN] = {"MIN", false, NULL},
    [INTEGER_SMIN] = {"MIN", true, NULL},     [INTEGER_UMAX] = {"MAX", false, NULL},
    [INTEGER_SMAX] = {"MAX", true, NULL},     [INTEGER_UMULH] = {"MUL_HI", false, NULL},
    [INTEGER_SMULH] = {"MUL_HI", true, NULL},
};

static unsigned working_bits(unsigned bits)
{
    return 32 * dwords_for(bits);
}

/* The same as label_printf("%s_%c%u"), which would take a third of the time of a compile. */
static const char *family_of(char *room, const char *stem, bool is_signed, unsigned bits)
{
    char *end = g_stpcpy(room, stem);
    g_stpcpy(g_stpcpy(end, is_signed ? "_I" : "_U"), bits == 32 ? "32" : "64");
    return room;
}

static bool is_shift(IntegerOp op)
{
    return op >= INTEGER_SHL && op <= INTEGER_ASHR;
}

static void operate(Generic *g, Typed to, IntegerOp op, Typed a, Typed b)
{
    char room[16];
    bool is_signed = ops[op].is_signed;
    if (a.bits <= 64 && ops[op].own) {
        Meaning meaning = {.value = &ops[op].own[(a.bits == 32 ? AS_U32 : AS_U64) + is_signed]};
        compile_meaning(g->compiler, &meaning, to.ref, (Ref){0}, REFS(a.ref, b.ref));
    } else if (a.bits <= 64) {
        build_step(g, family_of(room, ops[op].stem, is_signed, a.bits), to.ref, REFS(a.ref, b.ref));
    } else if (op >= INTEGER_AND && op <= INTEGER_XOR) {
        for (unsigned i = 0; i < a.bits / 32U; i++)
            operate(g, typed_dword(to, i), op, typed_dword(a, i), typed_dword(b, i));
    } else if (op >= INTEGER_UMIN) {
        unsigned relation = op >= INTEGER_UMAX ? RELATION_GREATER : RELATION_LESS;
        build_select(g, to, build_compare(g, relation | is_signed * COMPARE_SIGNED, a, b), a, b);
    } else if (a.bits > 2 * WIDEST_SCALAR) {
        generic_refuse(g, "has an integer that is too wide");
    } else {
        compile_step(g->compiler, run_wide, to.ref, REFS(a.ref, b.ref))->tag = op;
    }
}

static bool needs_no_truncation(Typed to, unsigned bits)
{
    return to.ref.bytes ? to.bits == 8U * to.ref.bytes : to.bits == bits;
}

void build_into(Generic *g, Typed to, IntegerOp op, Typed a, Typed b)
{
    unsigned bits = working_bits(a.bits);
    bool is_signed = ops[op].is_signed;
    if (op >= INTEGER_UMULH && a.bits != 32 && a.bits != 64) {
        unsigned both = working_bits(2 * a.bits);
        Typed product = build(g, INTEGER_MUL, build_extension(g, a, both, is_signed),
                              build_extension(g, b, both, is_signed));
        build_unpack(g, to, product, a.bits);
        return;
    }
    bool stays_within = op >= INTEGER_AND && op <= INTEGER_XOR && to.bits == a.bits;
    Typed out = stays_within || needs_no_truncation(to, bits) ? to : build_temporary(g, bits);
    operate(g, out, op, build_extension(g, a, bits, is_signed),
            is_shift(op) ? typed_dword(b, 0) : build_extension(g, b, bits, is_signed));
    if (!stays_within && !needs_no_truncation(to, bits))
        build_move(g, to, out);
}

Typed build(Generic *g, IntegerOp op, Typed a, Typed b)
{
    Typed result = build_temporary(g, a.bits);
    build_into(g, result, op, a, b);
    return result;
}

Typed build_number(Generic *g, unsigned bits, int64_t number)
{
    return build_extension(g, typed_constant(MIN(bits, 64), number), bits, number < 0);
}

Typed build_with(Generic *g, IntegerOp op, Typed a, int64_t b)
{
    return build(g, op, a, build_number(g, is_shift(op) ? 32 : a.bits, b));
}

/* The highest dwords that differ decide. */
static void compare_wide(Generic *g, Typed to, unsigned relations, Typed a, Typed b)
{
    unsigned top = a.bits / 32 - 1;
    Typed so_far = build_temporary(g, 1);
    build_compare_into(g, so_far, relations & ~COMPARE_SIGNED, typed_dword(a, 0),
                       typed_dword(b, 0));
    for (unsigned i = 1; i <= top; i++) {
        Typed x = typed_dword(a, i), y = typed_dword(b, i);
        Typed here = build_compare(g, i < top ? relations & ~COMPARE_SIGNED : relations, x, y);
        build_select(g, i < top ? so_far : to, build_compare(g, RELATION_EQUAL, x, y), so_far,
                     here);
    }
}

void build_compare_into(Generic *g, Typed to, unsigned relations, Typed a, Typed b)
{
    char room[16];
    unsigned bits = working_bits(a.bits);
    bool is_signed = relations & COMPARE_SIGNED;
    a = build_extension(g, a, bits, is_signed);
    b = build_extension(g, b, bits, is_signed);
    if (bits > 64)
        compare_wide(g, to, relations, a, b);
    else
        build_step(g, family_of(room, "CMP", is_signed, bits), to.ref,
                   REFS(a.ref, b.ref, ref_constant(relations & ~COMPARE_SIGNED)));
}

Typed build_compare(Generic *g, unsigned relations, Typed a, Typed b)
{
    Typed result = build_temporary(g, 1);
    build_compare_into(g, result, relations, a, b);
    return result;
}

void build_select(Generic *g, Typed to, Typed condition, Typed if_true, Typed if_false)
{
    for (unsigned i = 0; i < dwords_for(to.bits); i++)
        build_step(g, "CNDMASK_B32", typed_dword(to, i).ref,
                   REFS(typed_dword(if_false, i).ref, typed_dword(if_true, i).ref, condition.ref));
}

Typed build_overflow(Generic *g, IntegerOp op, bool is_signed, Typed a, Typed b, Typed result)
{
    enum { UNEQUAL = RELATION_LESS | RELATION_GREATER };
    char room[16];
    if (op == INTEGER_SHL)
        return build_compare(g, UNEQUAL, a,
                             build(g, is_signed ? INTEGER_ASHR : INTEGER_LSHR, result, b));
    if (op == INTEGER_MUL)
        return build_compare(g, UNEQUAL, build(g, is_signed ? INTEGER_SMULH : INTEGER_UMULH, a, b),
                             is_signed ? build_with(g, INTEGER_ASHR, result, a.bits - 1)
                                       : typed_constant(a.bits, 0));
    if (a.bits == 32 || a.bits == 64) {
        Typed flag = build_temporary(g, 1);
        Meaning meaning =
            *compile_find_meaning(g->compiler, family_of(room, ops[op].stem, is_signed, a.bits));
        meaning.value = NULL;
        compile_meaning(g->compiler, &meaning, (Ref){0}, flag.ref, REFS(a.ref, b.ref));
        return flag;
    }
    if (!is_signed)
        return op == INTEGER_ADD ? build_compare(g, RELATION_LESS, result, a)
                                 : build_compare(g, RELATION_LESS, a, b);
    Typed signs = build(g, INTEGER_AND, build(g, INTEGER_XOR, a, result),
                        build(g, INTEGER_XOR, b, op == INTEGER_ADD ? result : a));
    return build_compare(g, RELATION_LESS | COMPARE_SIGNED, signs, typed_constant(a.bits, 0));
}
