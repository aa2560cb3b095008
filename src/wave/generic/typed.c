/* Typed places, and moving bits between them. */
#include "wave/generic/generic.h"

static unsigned stride_of(unsigned bits)
{
    return bits <= 8 ? 8 : bits <= 16 ? 16 : 32 * dwords_for(bits);
}

unsigned typed_dwords(Typed value)
{
    return dwords_for(stride_of(value.bits) * typed_elements(value));
}

Typed typed_of(Ref ref, unsigned bits)
{
    return (Typed){ref, bits, 0, NOT_POINTER};
}

Typed typed_constant(unsigned bits, uint64_t value)
{
    return typed_of(ref_constant(value & low_bits(bits)), bits);
}

Typed typed_element(Typed vector, unsigned index)
{
    if (!vector.count)
        return vector;
    unsigned stride = stride_of(vector.bits), first = index * stride;
    Ref ref = ref_dwords(vector.ref, first / 32, dwords_for(stride));
    return (Typed){stride < 32 ? ref_field(ref, first % 32 / 8, stride / 8) : ref, vector.bits, 0,
                   vector.space};
}

Typed typed_dword(Typed value, unsigned index)
{
    if (index >= value.ref.dwords || (value.ref.flags & REF_MASK && index))
        return typed_constant(32, 0);
    if (typed_is_constant(value))
        return typed_constant(32, (uint64_t)value.ref.constant >> 32 * index);
    return typed_of(value.ref.flags & REF_MASK ? value.ref : ref_dwords(value.ref, index, 1), 32);
}

static Ref take_scratch(Generic *g, RefKind kind, unsigned dwords)
{
    unsigned *used = &g->scratch_used[kind == REF_VECTOR];
    Ref scratch = g->scratch[kind == REF_VECTOR];
    if (*used + dwords > scratch.dwords)
        return compile_new_slots(g->compiler, kind, dwords, 0);
    *used += dwords;
    return ref_dwords(scratch, *used - dwords, dwords);
}

Typed build_temporary(Generic *g, unsigned bits)
{
    Ref ref = take_scratch(g, g->kind, dwords_for(bits));
    if (bits == 8 || bits == 16)
        ref = ref_with(ref_field(ref, 0, bits / 8), REF_CLEARS);
    return typed_of(ref, bits);
}

Step *build_step(Generic *g, const char *family, Ref out, const Ref *in, unsigned count)
{
    const Meaning *meaning = compile_find_meaning(g->compiler, family);
    if (meaning)
        return meaning->value ? compile_meaning(g->compiler, meaning, out, (Ref){0}, in, count)
                              : compile_meaning(g->compiler, meaning, (Ref){0}, out, in, count);
    generic_refuse(g, "is not supported on this type");
    return compile_step(g->compiler, run_nothing, (Ref){0}, NULL, 0);
}

static void move(Generic *g, Ref to, Ref from)
{
    if (to.flags & from.flags & REF_MASK) {
        to.flags &= ~REF_MASK;
        from.flags &= ~REF_MASK;
    }
    if ((to.flags | from.flags) & REF_MASK) {
        build_step(g, "MOV_B32", to, REFS(from));
        return;
    }
    g->compiler->program->has_illegal_copies |= to.kind == REF_SCALAR && from.kind == REF_VECTOR;
    compile_step(g->compiler, run_move, to, REFS(from));
}

/* Whether writing its Ref leaves no bit that has to be cleared. */
static bool fills_place(Typed value)
{
    return value.ref.bytes ? value.bits == 8U * value.ref.bytes : value.bits % 32 == 0;
}

void build_move(Generic *g, Typed to, Typed from)
{
    bool fits = from.bits <= to.bits && !(from.ref.flags & REF_SIGNED);
    if (from.ref.flags & REF_MASK && to.bits > 32) {
        move(g, typed_dword(to, 0).ref, from.ref);
        move(g, ref_dwords(to.ref, 1, to.ref.dwords), ref_constant(0));
    } else if (fits || fills_place(to)) {
        move(g, to.ref, from.ref);
    } else {
        unsigned top = to.bits / 32;
        if (top)
            move(g, ref_dwords(to.ref, 0, top), from.ref);
        build_step(g, "AND_B32", typed_dword(to, top).ref,
                   REFS(typed_dword(from, top).ref, ref_constant(low_bits(to.bits % 32))));
    }
}

static Typed extend_sign(Generic *g, Typed value, unsigned bits)
{
    unsigned top = (value.bits - 1) / 32, top_bits = value.bits - 32 * top;
    if (typed_is_constant(value) && bits <= 64) {
        uint64_t sign = UINT64_C(1) << (value.bits - 1);
        return typed_constant(bits, (value.ref.constant ^ sign) - sign);
    }
    if (bits == 32 && value.ref.bytes && fills_place(value))
        return typed_of(ref_with(value.ref, REF_SIGNED), bits);
    Typed wide = build_temporary(g, 32 * dwords_for(bits));
    if (top + (top_bits == 32))
        move(g, ref_dwords(wide.ref, 0, top + (top_bits == 32)), value.ref);
    if (top_bits < 32)
        build_step(g, "V_BFE_I32", typed_dword(wide, top).ref,
                   REFS(typed_dword(value, top).ref, ref_constant(0), ref_constant(top_bits)));
    for (unsigned dword = top + 1; dword < wide.ref.dwords; dword++)
        build_step(g, "ASHR_I32", typed_dword(wide, dword).ref,
                   REFS(typed_dword(wide, top).ref, ref_constant(31)));
    if (bits % 32 == 0)
        return wide;
    Typed narrow = build_temporary(g, bits);
    build_move(g, narrow, wide);
    return narrow;
}

Typed build_extension(Generic *g, Typed value, unsigned bits, bool is_signed)
{
    if (bits == value.bits || !value.bits)
        return value;
    if (bits > value.bits && is_signed)
        return extend_sign(g, value, bits);
    if (bits > value.bits && !(value.ref.flags & REF_MASK && bits > 32))
        return typed_of(value.ref, bits);
    if (typed_is_constant(value))
        return typed_constant(bits, value.ref.constant);
    Typed result = build_temporary(g, bits);
    build_move(g, result, value);
    return result;
}

void build_undefined(Generic *g, Typed to)
{
    to.ref.flags &= ~(REF_MASK | REF_CLEARS);
    compile_step(g->compiler, run_forget, to.ref, NULL, 0);
}

static Ref bytes_at(Typed value, unsigned first_bit, unsigned bits)
{
    return ref_field(typed_dword(value, first_bit / 32).ref, first_bit % 32 / 8, bits / 8);
}

/* A piece at a time, each within one dword of both. Whole bytes are moved as such, so that what is
 * undefined beside them does not spread. */
static void copy_bits(Generic *g, Typed to, unsigned to_bit, Typed from, unsigned from_bit,
                      unsigned count)
{
    for (unsigned bits; count; count -= bits, to_bit += bits, from_bit += bits) {
        bits = MIN(count, 32 - MAX(to_bit % 32, from_bit % 32));
        if (bits == 32 && !typed_is_constant(from) && count >= 64) {
            bits = count / 32 * 32;
            move(g, ref_dwords(to.ref, to_bit / 32, bits / 32),
                 from_bit / 32 < from.ref.dwords ? ref_dwords(from.ref, from_bit / 32, bits / 32)
                                                 : ref_constant(0));
        } else if ((to_bit | from_bit | bits) % 8 == 0) {
            Ref piece = bytes_at(to, to_bit, bits);
            piece.flags &= bits < to.bits ? ~REF_CLEARS : UINT8_MAX;
            move(g, piece, bytes_at(from, from_bit, bits));
        } else {
            unsigned used = g->scratch_used[g->kind == REF_VECTOR];
            Ref shifted = build_temporary(g, 32).ref, target = typed_dword(to, to_bit / 32).ref;
            int distance = (int)(to_bit % 32) - (int)(from_bit % 32);
            build_step(g, distance < 0 ? "LSHR_B32" : "LSHL_B32", shifted,
                       REFS(typed_dword(from, from_bit / 32).ref, ref_constant(ABS(distance))));
            build_step(g, "BFI_B32", target,
                       REFS(ref_constant(low_bits(bits) << to_bit % 32), shifted, target));
            g->scratch_used[g->kind == REF_VECTOR] = used;
        }
    }
}

void build_insert(Generic *g, Typed to, unsigned first_bit, Typed part)
{
    copy_bits(g, to, first_bit, part, 0, MIN(part.bits, to.bits - MIN(first_bit, to.bits)));
}

static bool has_gaps(Typed vector)
{
    return vector.count && stride_of(vector.bits) != vector.bits;
}

Typed build_packed(Generic *g, Typed value)
{
    unsigned size = typed_size(value);
    if (!value.count || (!has_gaps(value) && size % 32 == 0))
        return typed_of(value.ref, size);
    Typed packed = build_temporary(g, size);
    move(g, packed.ref, ref_constant(0));
    if (!has_gaps(value))
        copy_bits(g, packed, 0, typed_of(value.ref, size), 0, size);
    for (unsigned i = 0; has_gaps(value) && i < value.count; i++)
        build_insert(g, packed, i * value.bits, typed_element(value, i));
    return packed;
}

void build_unpack(Generic *g, Typed to, Typed packed, unsigned first_bit)
{
    unsigned size = typed_size(to);
    if (has_gaps(to)) {
        for (unsigned i = 0; i < to.count; i++)
            build_unpack(g, typed_element(to, i), packed, first_bit + i * to.bits);
    } else if (to.count || (fills_place(to) && first_bit % 8 == 0)) {
        if (first_bit % 8 || (!to.count && to.bits < 32 && first_bit % 32 + size > 32))
            move(g, to.ref, ref_constant(0));
        copy_bits(g, typed_of(to.ref, size), 0, packed, first_bit, size);
    } else if (!first_bit) {
        build_move(g, to, packed);
    } else {
        unsigned used = g->scratch_used[g->kind == REF_VECTOR];
        Typed part = typed_of(build_temporary(g, 32 * dwords_for(size)).ref, size);
        move(g, part.ref, ref_constant(0));
        copy_bits(g, part, 0, packed, first_bit, size);
        build_move(g, to, part);
        g->scratch_used[g->kind == REF_VECTOR] = used;
    }
}

Ref build_mask(Generic *g, Typed condition)
{
    Ref mask = compile_temporary(g->compiler, REF_SCALAR, compile_exec(g->compiler).dwords);
    build_step(g, "MOV_B32", ref_with(mask, REF_MASK), REFS(condition.ref));
    return mask;
}
