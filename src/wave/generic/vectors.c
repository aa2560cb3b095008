/* The generic opcodes that only move bits and elements about, and reductions. */
#include "wave/generic/generic.h"

static void undefined(Generic *g, const Typed *v)
{
    build_undefined(g, v[0]);
}

/* What G_FREEZE makes of an undefined value is the compiler's choice, so it stays undefined. */
static void copy(Generic *g, const Typed *v)
{
    if (v[0].count)
        compile_copy(g->compiler, v[0].ref, v[1].ref);
    else
        build_move(g, v[0], v[1]);
}

/* An element is poison if any of the elements that it is made of is. */
static void bitcast(Generic *g, const Typed *v)
{
    build_unpack(g, v[0], build_packed(g, v[1]), 0);
    for (unsigned i = 0; v[0].bits > v[1].bits && i < typed_elements(v[0]); i++) {
        Typed element = typed_element(v[0], i);
        build_poison_from(g, element, &element, 1);
    }
}

static void merge(Generic *g, const Typed *v)
{
    unsigned part = typed_size(v[1]);
    if (v[0].count && (v[0].bits == v[1].bits || g->mi->opcode == OP_G_BUILD_VECTOR_TRUNC)) {
        for (unsigned i = 0, each = typed_elements(v[1]); i < v[0].count && 1 + i / each < g->count;
             i++)
            build_move(g, typed_element(v[0], i), typed_element(v[1 + i / each], i % each));
        return;
    }
    bool is_direct = !v[0].count && v[0].bits % 32 == 0 && part % 8 == 0;
    Typed whole = is_direct ? v[0] : build_temporary(g, typed_size(v[0]));
    if (!is_direct)
        build_move(g, whole, typed_constant(1, 0));
    for (unsigned i = 1; i < g->count; i++)
        build_insert(g, whole, (i - 1) * part, build_packed(g, v[i]));
    if (!is_direct)
        build_unpack(g, v[0], whole, 0);
}

static void unmerge(Generic *g, const Typed *v)
{
    Typed whole = v[g->count - 1];
    bool by_element = whole.count && whole.bits == v[0].bits;
    Typed packed = by_element ? whole : build_packed(g, whole);
    for (unsigned i = 0, each = typed_elements(v[0]); i + 1 < g->count; i++) {
        for (unsigned j = 0; by_element && j < each; j++)
            build_move(g, typed_element(v[i], j), typed_element(whole, i * each + j));
        if (!by_element)
            build_unpack(g, v[i], packed, i * typed_size(v[0]));
    }
}

static unsigned first_bit(const Generic *g, Typed whole, Typed position)
{
    return (uint16_t)position.ref.constant * (g->detail ? whole.bits : 1);
}

static void extract(Generic *g, const Typed *v)
{
    build_unpack(g, v[0], build_packed(g, v[1]), first_bit(g, v[1], v[2]));
}

static void insert(Generic *g, const Typed *v)
{
    Typed whole = build_temporary(g, typed_size(v[0]));
    build_move(g, whole, build_packed(g, v[1]));
    build_insert(g, whole, first_bit(g, v[1], v[3]), build_packed(g, v[2]));
    build_unpack(g, v[0], whole, 0);
}

static void splat(Generic *g, const Typed *v)
{
    build_move(g, v[0], v[1]);
}

static void poison_if_beyond(Generic *g, Typed result, Typed index, unsigned count)
{
    size_t opening = build_only(g, FOR_REFERENCE);
    Typed beyond = build_compare(g, RELATION_GREATER, index, typed_constant(32, count - 1));
    for (unsigned i = 0; i < typed_elements(result); i++)
        build_poison_if(g, typed_element(result, i), beyond);
    build_only_end(g, opening);
}

static Typed known_element(Typed vector, uint64_t index)
{
    Typed element = typed_element(vector, index < typed_elements(vector) ? index : 0);
    element.ref.flags |= index < typed_elements(vector) ? 0 : REF_UNDEF;
    return element;
}

static void extract_element(Generic *g, const Typed *v)
{
    Typed index = build_extension(g, v[2], MAX(v[2].bits, 32), false);
    build_move(g, v[0], known_element(v[1], typed_is_constant(index) ? index.ref.constant : 0));
    if (typed_is_constant(index))
        return;
    Typed is_here = build_temporary(g, 1);
    for (unsigned i = 1; i < v[1].count; i++) {
        build_compare_into(g, is_here, RELATION_EQUAL, index, typed_constant(32, i));
        build_select(g, v[0], is_here, typed_element(v[1], i), v[0]);
    }
    poison_if_beyond(g, v[0], index, typed_elements(v[1]));
}

static void insert_element(Generic *g, const Typed *v)
{
    Typed index = build_extension(g, v[3], MAX(v[3].bits, 32), false);
    if (typed_is_constant(index) && (uint64_t)index.ref.constant >= typed_elements(v[0])) {
        build_undefined(g, v[0]);
    } else if (typed_is_constant(index)) {
        copy(g, v);
        build_move(g, typed_element(v[0], index.ref.constant), v[2]);
    } else {
        Typed is_here = build_temporary(g, 1);
        for (unsigned i = 0; i < typed_elements(v[0]); i++) {
            build_compare_into(g, is_here, RELATION_EQUAL, index, typed_constant(32, i));
            build_select(g, typed_element(v[0], i), is_here, v[2], typed_element(v[1], i));
        }
        poison_if_beyond(g, v[0], index, typed_elements(v[0]));
    }
}

static void shuffle(Generic *g, const Typed *v)
{
    Span mask = generic_argument(g->mi, 3, "shufflemask");
    const char *at = mask.start;
    for (unsigned i = 0, count = typed_elements(v[1]); i < typed_elements(v[0]); i++) {
        if (at >= mask.end) {
            generic_refuse(g, "has too short a mask");
            return;
        }
        at += strspn(at, " ");
        uint64_t index = g_ascii_isdigit(*at) ? g_ascii_strtoull(at, NULL, 10) : UINT32_MAX;
        build_move(g, typed_element(v[0], i),
                   index < count ? known_element(v[1], index) : known_element(v[2], index - count));
        at += strcspn(at, ",)") + 1;
    }
}

/* The detail is the opcode that joins two elements. An ordered one has a value to start from. */
static void reduce(Generic *g, const Typed *v)
{
    bool has_start = v[2].bits;
    Typed vector = v[1 + has_start], so_far = has_start ? v[1] : typed_element(vector, 0);
    Typed rooms[] = {build_temporary(g, vector.bits), build_temporary(g, vector.bits)};
    for (unsigned i = !has_start; i < typed_elements(vector); so_far = rooms[i++ % 2])
        generic_apply(g, generic_row(g->detail),
                      (Typed[]){rooms[i % 2], so_far, typed_element(vector, i)}, 3);
    build_move(g, v[0], so_far);
}

const GenericRow generic_vector_rows[] = {
    {OP_G_IMPLICIT_DEF, undefined, 0, AS_A_WHOLE},
    {OP_G_FREEZE, copy, 0, AS_A_WHOLE},
    {OP_G_CONSTANT_FOLD_BARRIER, copy, 0, AS_A_WHOLE},
    {OP_G_ASSERT_ALIGN, copy, 0, AS_A_WHOLE},
    {OP_G_BITCAST, bitcast, 0, AS_A_WHOLE},
    {OP_G_MERGE_VALUES, merge, 0, AS_A_WHOLE},
    {OP_G_BUILD_VECTOR, merge, 0, AS_A_WHOLE},
    {OP_G_BUILD_VECTOR_TRUNC, merge, 0, AS_A_WHOLE},
    {OP_G_CONCAT_VECTORS, merge, 0, AS_A_WHOLE},
    {OP_G_UNMERGE_VALUES, unmerge, 0, AS_A_WHOLE},
    {OP_G_EXTRACT, extract, false, AS_A_WHOLE},
    {OP_G_EXTRACT_SUBVECTOR, extract, true, AS_A_WHOLE},
    {OP_G_INSERT, insert, false, AS_A_WHOLE},
    {OP_G_INSERT_SUBVECTOR, insert, true, AS_A_WHOLE},
    {OP_G_SPLAT_VECTOR, splat, 0, EACH_ELEMENT},
    {OP_G_EXTRACT_VECTOR_ELT, extract_element, 0, AS_A_WHOLE},
    {OP_G_INSERT_VECTOR_ELT, insert_element, 0, AS_A_WHOLE},
    {OP_G_SHUFFLE_VECTOR, shuffle, 0, AS_A_WHOLE},
    {OP_G_VECREDUCE_ADD, reduce, OP_G_ADD, AS_A_WHOLE},
    {OP_G_VECREDUCE_MUL, reduce, OP_G_MUL, AS_A_WHOLE},
    {OP_G_VECREDUCE_AND, reduce, OP_G_AND, AS_A_WHOLE},
    {OP_G_VECREDUCE_OR, reduce, OP_G_OR, AS_A_WHOLE},
    {OP_G_VECREDUCE_XOR, reduce, OP_G_XOR, AS_A_WHOLE},
    {OP_G_VECREDUCE_SMIN, reduce, OP_G_SMIN, AS_A_WHOLE},
    {OP_G_VECREDUCE_SMAX, reduce, OP_G_SMAX, AS_A_WHOLE},
    {OP_G_VECREDUCE_UMIN, reduce, OP_G_UMIN, AS_A_WHOLE},
    {OP_G_VECREDUCE_UMAX, reduce, OP_G_UMAX, AS_A_WHOLE},
    {OP_G_VECREDUCE_FADD, reduce, OP_G_FADD, AS_A_WHOLE},
    {OP_G_VECREDUCE_FMUL, reduce, OP_G_FMUL, AS_A_WHOLE},
    {OP_G_VECREDUCE_SEQ_FADD, reduce, OP_G_FADD, AS_A_WHOLE},
    {OP_G_VECREDUCE_SEQ_FMUL, reduce, OP_G_FMUL, AS_A_WHOLE},
    {OP_G_VECREDUCE_FMIN, reduce, OP_G_FMINNUM, AS_A_WHOLE},
    {OP_G_VECREDUCE_FMAX, reduce, OP_G_FMAXNUM, AS_A_WHOLE},
    {OP_G_VECREDUCE_FMINIMUM, reduce, OP_G_FMINIMUM, AS_A_WHOLE},
    {OP_G_VECREDUCE_FMAXIMUM, reduce, OP_G_FMAXIMUM, AS_A_WHOLE},
    {0},
};
