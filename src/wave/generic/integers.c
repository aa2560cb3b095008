/* The generic opcodes on integers, with the poison that their flags promise away. */
#include "wave/generic/generic.h"

enum { UNEQUAL = RELATION_LESS | RELATION_GREATER, AT_LEAST = RELATION_GREATER | RELATION_EQUAL };
enum { SIGNED_OP = 1 << 8 }; /* in a row's detail, beside an IntegerOp */

static Typed zero_like(Typed value)
{
    return typed_constant(value.bits, 0);
}

static Typed is_negative(Generic *g, Typed value)
{
    return build_compare(g, RELATION_LESS | COMPARE_SIGNED, value, zero_like(value));
}

static Typed least_signed(Generic *g, unsigned bits)
{
    return bits <= 64 ? typed_constant(bits, UINT64_C(1) << (bits - 1))
                      : build_with(g, INTEGER_SHL, typed_constant(bits, 1), bits - 1);
}

static void poison_if_too_far(Generic *g, Typed result, Typed amount)
{
    if (!typed_is_constant(amount) || (uint64_t)amount.ref.constant >= result.bits)
        build_poison_if(g, result,
                        build_compare(g, AT_LEAST,
                                      build_extension(g, amount, MAX(amount.bits, 32), false),
                                      typed_constant(32, result.bits)));
}

/* Dividing by zero is undefined behaviour. Taking it as poison keeps the other lanes' evidence. */
static void poison_division(Generic *g, IntegerOp op, const Typed *v)
{
    build_poison_if(g, v[0], build_compare(g, RELATION_EQUAL, v[2], zero_like(v[2])));
    if (op == INTEGER_SDIV || op == INTEGER_SREM)
        build_poison_if(
            g, v[0],
            build(g, INTEGER_AND,
                  build_compare(g, RELATION_EQUAL, v[1], least_signed(g, v[1].bits)),
                  build_compare(g, RELATION_EQUAL, v[2], build_number(g, v[2].bits, -1))));
}

static void poison_binary(Generic *g, IntegerOp op, const Typed *v)
{
    uint32_t flags = g->mi->flags;
    bool shifts = op >= INTEGER_SHL && op <= INTEGER_ASHR;
    size_t opening = build_only(g, FOR_REFERENCE);
    for (int is_signed = 0; is_signed < 2 && (op <= INTEGER_MUL || op == INTEGER_SHL); is_signed++)
        if (flags & (is_signed ? INSTR_NSW : INSTR_NUW))
            build_poison_if(g, v[0], build_overflow(g, op, is_signed, v[1], v[2], v[0]));
    if (flags & INSTR_EXACT)
        build_poison_if(g, v[0],
                        build_compare(g, UNEQUAL, v[1],
                                      build(g, shifts ? INTEGER_SHL : INTEGER_MUL, v[0], v[2])));
    if (flags & INSTR_DISJOINT)
        build_poison_if(
            g, v[0], build_compare(g, UNEQUAL, build(g, INTEGER_AND, v[1], v[2]), zero_like(v[0])));
    if (shifts)
        poison_if_too_far(g, v[0], v[2]);
    if (op >= INTEGER_UDIV && op <= INTEGER_SREM)
        poison_division(g, op, v);
    build_only_end(g, opening);
    if (op >= INTEGER_AND && op <= INTEGER_ASHR)
        build_poison_from(g, v[0], &v[1], 2);
}

static void binary(Generic *g, const Typed *v)
{
    static const char *const stems[] = {"AND", "OR", "XOR"};
    IntegerOp op = g->detail;
    if (op >= INTEGER_AND && op <= INTEGER_XOR &&
        v[0].ref.flags & v[1].ref.flags & v[2].ref.flags & REF_MASK) {
        Ref masks[] = {v[0].ref, v[1].ref, v[2].ref};
        for (size_t i = 0; i < G_N_ELEMENTS(masks); i++)
            masks[i].flags &= ~REF_MASK;
        compile_mask_operation(g->compiler, stems[op - INTEGER_AND], masks[0], masks[1], masks[2]);
        return;
    }
    build_into(g, v[0], op, v[1], v[2]);
    poison_binary(g, op, v);
}

static void divide_both(Generic *g, const Typed *v)
{
    for (int i = 0; i < 2; i++) {
        IntegerOp op = g->detail + i * (INTEGER_UREM - INTEGER_UDIV);
        build_into(g, v[i], op, v[2], v[3]);
        poison_binary(g, op, (Typed[]){v[i], v[2], v[3]});
    }
}

static void constant(Generic *g, const Typed *v)
{
    uint32_t dwords[WIDEST_SCALAR / 32];
    if (!generic_constant(g, g->mi, dwords)) {
        generic_refuse(g, "has a constant that is not understood");
        return;
    }
    Ref value =
        compile_ref(g->compiler, &(Operand){OPERAND_IMM, .imm = join_dwords(dwords[0], dwords[1])});
    if (v[0].ref.flags & REF_MASK) {
        Ref mask = v[0].ref;
        mask.flags = 0;
        compile_copy(g->compiler, mask, ref_constant(-(int64_t)(dwords[0] & 1)));
    } else if (v[0].bits <= 64) {
        build_move(g, v[0], typed_constant(v[0].bits, value.constant));
    } else {
        for (unsigned i = 0; i < dwords_for(v[0].bits); i++)
            build_move(g, typed_dword(v[0], i),
                       typed_constant(MIN(32, v[0].bits - 32 * i), dwords[i]));
    }
}

static void compare(Generic *g, const Typed *v)
{
    static const char *const predicates[] = {"", "lt", "eq", "le", "gt", "ne", "ge"};
    Span name = generic_argument(g->mi, 1, "intpred");
    bool is_signed = span_length(name) && span_take_prefix(&name, "s");
    unsigned relations = G_N_ELEMENTS(predicates) - 1;
    while (relations && !span_ends(name, predicates[relations]))
        relations--;
    if (!relations)
        generic_refuse(g, "has no predicate");
    build_compare_into(g, v[0], relations | is_signed * COMPARE_SIGNED, v[2], v[3]);
    if (g->mi->flags & INSTR_SAMESIGN) {
        size_t opening = build_only(g, FOR_REFERENCE);
        build_poison_if(g, v[0], is_negative(g, build(g, INTEGER_XOR, v[2], v[3])));
        build_only_end(g, opening);
    }
}

static void compare_three_ways(Generic *g, const Typed *v)
{
    Typed above = build_compare(g, RELATION_GREATER | g->detail, v[1], v[2]);
    Typed below = build_compare(g, RELATION_LESS | g->detail, v[1], v[2]);
    build_into(g, v[0], INTEGER_SUB, build_extension(g, above, v[0].bits, false), below);
}

static void select_one(Generic *g, const Typed *v)
{
    const Instr *test = generic_definition(g, &g->mi->operands[1]);
    build_select(g, v[0], build_extension(g, v[1], 1, false), v[2], v[3]);
    build_poison_from(g, v[0], &v[1], 1);
    /* Nothing says that it selects floats, but for its flags or the kind of its condition. */
    FloatLeeway leeway = generic_leeway(g, v[0]);
    leeway.flags = test && test->opcode == OP_G_FCMP ? leeway.flags : g->mi->flags;
    leeway.moves_bits = true;
    if (leeway.result)
        build_leeway(g, leeway, v[0], &v[2], 2);
}

static void narrow(Generic *g, const Typed *v)
{
    build_move(g, v[0], v[1]);
    size_t opening = build_only(g, FOR_REFERENCE);
    for (int is_signed = 0; is_signed < 2; is_signed++)
        if (g->mi->flags & (is_signed ? INSTR_NSW : INSTR_NUW))
            build_poison_if(
                g, v[0],
                build_compare(g, UNEQUAL, v[1], build_extension(g, v[0], v[1].bits, is_signed)));
    build_only_end(g, opening);
}

static void extend(Generic *g, const Typed *v)
{
    build_move(g, v[0], build_extension(g, v[1], v[0].bits, g->detail));
    build_poison_from(g, v[0], &v[1], 1);
    if (g->mi->flags & INSTR_NNEG) {
        size_t opening = build_only(g, FOR_REFERENCE);
        build_poison_if(g, v[0], is_negative(g, v[1]));
        build_only_end(g, opening);
    }
}

static void extend_anyhow(Generic *g, const Typed *v)
{
    unsigned kept = (v[1].bits + 7) / 8 * 8;
    build_move(g, v[0], v[1]);
    for (; kept < v[0].bits; kept += 32 - kept % 32)
        build_insert(g, v[0], kept, typed_of(g->garbage, 32 - kept % 32));
    build_padding(g, v[0], v[1].bits);
}

static Typed low_bits_of(Generic *g, Typed value, Typed count, bool is_signed)
{
    unsigned bits = CLAMP(count.ref.constant, 1, value.bits);
    return build_extension(g, build_extension(g, value, bits, false), value.bits, is_signed);
}

static void extend_in_register(Generic *g, const Typed *v)
{
    build_move(g, v[0], low_bits_of(g, v[1], v[2], true));
}

static void assert_extended(Generic *g, const Typed *v)
{
    build_move(g, v[0], v[1]);
    size_t opening = build_only(g, FOR_RERUNS);
    build_poison_if(g, v[0],
                    build_compare(g, UNEQUAL, v[1], low_bits_of(g, v[1], v[2], g->detail)));
    build_only_end(g, opening);
}

static void truncate_saturating(Generic *g, const Typed *v)
{
    bool to_signed = g->mi->opcode == OP_G_TRUNC_SSAT_S, from_signed = g->detail;
    int64_t highest = low_bits(MIN(v[0].bits - to_signed, 63));
    Typed value = build_with(g, from_signed ? INTEGER_SMIN : INTEGER_UMIN, v[1], highest);
    build_move(g, v[0],
               from_signed ? build_with(g, INTEGER_SMAX, value, to_signed ? ~highest : 0) : value);
}

static void with_overflow(Generic *g, const Typed *v)
{
    IntegerOp op = g->detail & ~SIGNED_OP;
    build_into(g, v[0], op, v[2], v[3]);
    build_move(g, v[1], build_overflow(g, op, g->detail & SIGNED_OP, v[2], v[3], v[0]));
}

/* If both steps overflow, which only signed ones can, the second undoes the first. */
static void with_carry(Generic *g, const Typed *v)
{
    IntegerOp op = g->detail & ~SIGNED_OP;
    bool is_signed = g->detail & SIGNED_OP;
    Typed carry = build_extension(g, build_extension(g, v[4], 1, false), v[0].bits, false);
    Typed partial = build(g, op, v[2], v[3]);
    build_into(g, v[0], op, partial, carry);
    build_move(g, v[1],
               build(g, INTEGER_XOR, build_overflow(g, op, is_signed, v[2], v[3], partial),
                     build_overflow(g, op, is_signed, partial, carry, v[0])));
}

static void saturating(Generic *g, const Typed *v)
{
    IntegerOp op = g->detail & ~SIGNED_OP;
    bool is_signed = g->detail & SIGNED_OP;
    Typed wrapped = build(g, op, v[1], v[2]);
    Typed limit = build_number(g, v[0].bits, op == INTEGER_SUB ? 0 : -1);
    if (is_signed)
        limit = build_with(g, INTEGER_XOR,
                           build(g, INTEGER_XOR, build_with(g, INTEGER_ASHR, v[1], v[0].bits - 1),
                                 least_signed(g, v[0].bits)),
                           -1);
    build_select(g, v[0], build_overflow(g, op, is_signed, v[1], v[2], wrapped), limit, wrapped);
    if (op == INTEGER_SHL) {
        size_t opening = build_only(g, FOR_REFERENCE);
        poison_if_too_far(g, v[0], v[2]);
        build_only_end(g, opening);
    }
}

/* llvm.abs may make poison of the least number, and only the IR says whether it does. */
static void magnitude(Generic *g, const Typed *v)
{
    build_into(g, v[0], INTEGER_SMAX, v[1], build(g, INTEGER_SUB, zero_like(v[1]), v[1]));
    Span origin = generic_origin(g, g->mi);
    if (span_length(origin) && span_find(origin, "i1 true)")) {
        size_t opening = build_only(g, FOR_REFERENCE);
        build_poison_if(g, v[0], is_negative(g, v[0]));
        build_only_end(g, opening);
    }
}

static void distance(Generic *g, const Typed *v)
{
    build_into(g, v[0], INTEGER_SUB, build(g, INTEGER_UMAX + g->detail, v[1], v[2]),
               build(g, INTEGER_UMIN + g->detail, v[1], v[2]));
}

static void median(Generic *g, const Typed *v)
{
    IntegerOp least = INTEGER_UMIN + g->detail, most = INTEGER_UMAX + g->detail;
    build_into(g, v[0], most, build(g, least, v[1], v[2]),
               build(g, least, build(g, most, v[1], v[2]), v[3]));
}

static void funnel(Generic *g, const Typed *v)
{
    bool rotates = !v[3].bits, goes_left = g->detail;
    Typed high = v[1], low = rotates ? v[1] : v[2], amount = rotates ? v[2] : v[3];
    unsigned bits = v[0].bits;
    amount = build_extension(g, amount, MAX(amount.bits, 32), false);
    if (bits == 32 && !goes_left) {
        build_step(g, "ALIGNBIT_B32", v[0].ref, REFS(high.ref, low.ref, amount.ref));
    } else if (bits == 32 && typed_is_constant(amount) && amount.ref.constant % 32) {
        build_step(g, "ALIGNBIT_B32", v[0].ref,
                   REFS(high.ref, low.ref, ref_constant(32 - (amount.ref.constant & 31))));
    } else {
        amount = bits & (bits - 1) ? build_with(g, INTEGER_UREM, amount, bits)
                                   : build_with(g, INTEGER_AND, amount, bits - 1);
        Typed rest = build(g, INTEGER_SUB, typed_constant(32, bits - 1), typed_dword(amount, 0));
        if (goes_left)
            low = build_with(g, INTEGER_LSHR, low, 1);
        else
            high = build_with(g, INTEGER_SHL, high, 1);
        build_into(g, v[0], INTEGER_OR, build(g, INTEGER_SHL, high, goes_left ? amount : rest),
                   build(g, INTEGER_LSHR, low, goes_left ? rest : amount));
    }
    build_poison_from(g, v[0], &v[1], 3);
}

static void extract_field(Generic *g, const Typed *v)
{
    Typed above = build(g, INTEGER_SUB, typed_constant(32, v[0].bits), typed_dword(v[3], 0));
    Typed raised = build(g, INTEGER_SHL, build(g, g->detail, v[1], v[2]), above);
    build_select(g, v[0], build_compare(g, RELATION_EQUAL, v[3], zero_like(v[3])), zero_like(v[0]),
                 build(g, g->detail, raised, above));
}

static void count_ones(Generic *g, const Typed *v)
{
    Typed sum = typed_constant(32, 0), next = build_temporary(g, 32);
    for (unsigned i = 0; i < dwords_for(v[1].bits); i++, sum = next)
        build_step(g, "BCNT_U32_B32", next.ref, REFS(typed_dword(v[1], i).ref, sum.ref));
    build_move(g, v[0], sum);
}

enum { COUNT_LEADING = 1, COUNT_ZERO_IS_POISON = 2, COUNT_ZERO_GIVES_ONES = 4 };

static void count_zeros(Generic *g, const Typed *v)
{
    bool leads = g->detail & COUNT_LEADING;
    int count = dwords_for(v[1].bits);
    Typed found = build_temporary(g, 32), next = build_temporary(g, 32);
    Typed so_far = typed_constant(32, g->detail & COUNT_ZERO_GIVES_ONES ? UINT32_MAX : v[1].bits);
    for (int i = 0; i < count; i++, so_far = next) {
        int index = leads ? i : count - 1 - i;
        Typed dword = typed_dword(v[1], index);
        build_step(g, leads ? "FFBH_U32" : "FFBL_B32", found.ref, REFS(dword.ref));
        build_select(
            g, next, build_compare(g, RELATION_EQUAL, dword, zero_like(dword)), so_far,
            build_with(g, INTEGER_ADD, found, leads ? v[1].bits - 32 * (index + 1) : 32 * index));
    }
    build_move(g, v[0], so_far);
    if (g->detail & COUNT_ZERO_IS_POISON) {
        size_t opening = build_only(g, FOR_REFERENCE);
        build_poison_if(g, v[0], build_compare(g, RELATION_EQUAL, v[1], zero_like(v[1])));
        build_only_end(g, opening);
    }
}

static void reverse(Generic *g, const Typed *v)
{
    enum { BYTES_REVERSED = 0x00010203 };
    unsigned count = dwords_for(v[0].bits);
    Typed reversed = build_temporary(g, 32 * count);
    for (unsigned i = 0; i < count; i++) {
        Ref to = typed_dword(reversed, count - 1 - i).ref, from = typed_dword(v[1], i).ref;
        if (g->mi->opcode == OP_G_BSWAP)
            build_step(g, "PERM_B32", to, REFS(from, from, ref_constant(BYTES_REVERSED)));
        else
            build_step(g, "BREV_B32", to, REFS(from));
    }
    build_unpack(g, v[0], reversed, 32 * count - v[0].bits);
}

static void add_to_pointer(Generic *g, const Typed *v)
{
    Typed offset = build_extension(g, v[2], v[0].bits, true);
    build_into(g, v[0], INTEGER_ADD, v[1], offset);
    if (!(g->mi->flags & (INSTR_NUW | INSTR_NUSW)))
        return;
    size_t opening = build_only(g, FOR_RERUNS);
    Typed carries = build_overflow(g, INTEGER_ADD, false, v[1], offset, v[0]);
    if (g->mi->flags & INSTR_NUW)
        build_poison_if(g, v[0], carries);
    if (g->mi->flags & INSTR_NUSW)
        build_poison_if(g, v[0], build(g, INTEGER_XOR, carries, is_negative(g, offset)));
    build_only_end(g, opening);
}

static void mask_pointer(Generic *g, const Typed *v)
{
    build_into(g, v[0], INTEGER_AND, v[1], v[2]);
}

static void multiply_add(Generic *g, const Typed *v)
{
    const char *family = g->detail ? "MAD_I64_I32" : "MAD_U64_U32";
    compile_meaning(g->compiler, compile_find_meaning(g->compiler, family), v[0].ref, v[1].ref,
                    REFS(v[2].ref, v[3].ref, v[4].ref));
}

static void pack_signed(Generic *g, const Typed *v)
{
    build_step(g, "CVT_PK_I16_I32", v[0].ref, REFS(v[1].ref, v[2].ref));
}

const GenericRow generic_integer_rows[] = {
    {OP_G_CONSTANT, constant, 0, EACH_ELEMENT},
    {OP_G_FCONSTANT, constant, 0, EACH_ELEMENT},
    {OP_G_ADD, binary, INTEGER_ADD, EACH_ELEMENT},
    {OP_G_SUB, binary, INTEGER_SUB, EACH_ELEMENT},
    {OP_G_MUL, binary, INTEGER_MUL, EACH_ELEMENT},
    {OP_G_AND, binary, INTEGER_AND, EACH_ELEMENT},
    {OP_G_OR, binary, INTEGER_OR, EACH_ELEMENT},
    {OP_G_XOR, binary, INTEGER_XOR, EACH_ELEMENT},
    {OP_G_SHL, binary, INTEGER_SHL, EACH_ELEMENT},
    {OP_G_LSHR, binary, INTEGER_LSHR, EACH_ELEMENT},
    {OP_G_ASHR, binary, INTEGER_ASHR, EACH_ELEMENT},
    {OP_G_UDIV, binary, INTEGER_UDIV, EACH_ELEMENT},
    {OP_G_SDIV, binary, INTEGER_SDIV, EACH_ELEMENT},
    {OP_G_UREM, binary, INTEGER_UREM, EACH_ELEMENT},
    {OP_G_SREM, binary, INTEGER_SREM, EACH_ELEMENT},
    {OP_G_UMIN, binary, INTEGER_UMIN, EACH_ELEMENT},
    {OP_G_SMIN, binary, INTEGER_SMIN, EACH_ELEMENT},
    {OP_G_UMAX, binary, INTEGER_UMAX, EACH_ELEMENT},
    {OP_G_SMAX, binary, INTEGER_SMAX, EACH_ELEMENT},
    {OP_G_UMULH, binary, INTEGER_UMULH, EACH_ELEMENT},
    {OP_G_SMULH, binary, INTEGER_SMULH, EACH_ELEMENT},
    {OP_G_AMDGPU_S_MUL_U64_U32, binary, INTEGER_MUL, EACH_ELEMENT},
    {OP_G_AMDGPU_S_MUL_I64_I32, binary, INTEGER_MUL, EACH_ELEMENT},
    {OP_G_UDIVREM, divide_both, INTEGER_UDIV, EACH_ELEMENT},
    {OP_G_SDIVREM, divide_both, INTEGER_SDIV, EACH_ELEMENT},
    {OP_G_ICMP, compare, 0, EACH_ELEMENT},
    {OP_G_UCMP, compare_three_ways, 0, EACH_ELEMENT},
    {OP_G_SCMP, compare_three_ways, COMPARE_SIGNED, EACH_ELEMENT},
    {OP_G_SELECT, select_one, 0, EACH_ELEMENT},
    {OP_G_TRUNC, narrow, 0, EACH_ELEMENT},
    {OP_G_PTRTOINT, narrow, 0, EACH_ELEMENT},
    {OP_G_INTTOPTR, narrow, 0, EACH_ELEMENT},
    {OP_G_ZEXT, extend, false, EACH_ELEMENT},
    {OP_G_SEXT, extend, true, EACH_ELEMENT},
    {OP_G_ANYEXT, extend_anyhow, 0, EACH_ELEMENT},
    {OP_G_SEXT_INREG, extend_in_register, 0, EACH_ELEMENT},
    {OP_G_ASSERT_ZEXT, assert_extended, false, EACH_ELEMENT},
    {OP_G_ASSERT_SEXT, assert_extended, true, EACH_ELEMENT},
    {OP_G_TRUNC_SSAT_S, truncate_saturating, true, EACH_ELEMENT},
    {OP_G_TRUNC_SSAT_U, truncate_saturating, true, EACH_ELEMENT},
    {OP_G_TRUNC_USAT_U, truncate_saturating, false, EACH_ELEMENT},
    {OP_G_UADDO, with_overflow, INTEGER_ADD, EACH_ELEMENT},
    {OP_G_USUBO, with_overflow, INTEGER_SUB, EACH_ELEMENT},
    {OP_G_UMULO, with_overflow, INTEGER_MUL, EACH_ELEMENT},
    {OP_G_SADDO, with_overflow, INTEGER_ADD | SIGNED_OP, EACH_ELEMENT},
    {OP_G_SSUBO, with_overflow, INTEGER_SUB | SIGNED_OP, EACH_ELEMENT},
    {OP_G_SMULO, with_overflow, INTEGER_MUL | SIGNED_OP, EACH_ELEMENT},
    {OP_G_UADDE, with_carry, INTEGER_ADD, EACH_ELEMENT},
    {OP_G_USUBE, with_carry, INTEGER_SUB, EACH_ELEMENT},
    {OP_G_SADDE, with_carry, INTEGER_ADD | SIGNED_OP, EACH_ELEMENT},
    {OP_G_SSUBE, with_carry, INTEGER_SUB | SIGNED_OP, EACH_ELEMENT},
    {OP_G_UADDSAT, saturating, INTEGER_ADD, EACH_ELEMENT},
    {OP_G_USUBSAT, saturating, INTEGER_SUB, EACH_ELEMENT},
    {OP_G_USHLSAT, saturating, INTEGER_SHL, EACH_ELEMENT},
    {OP_G_SADDSAT, saturating, INTEGER_ADD | SIGNED_OP, EACH_ELEMENT},
    {OP_G_SSUBSAT, saturating, INTEGER_SUB | SIGNED_OP, EACH_ELEMENT},
    {OP_G_SSHLSAT, saturating, INTEGER_SHL | SIGNED_OP, EACH_ELEMENT},
    {OP_G_ABS, magnitude, 0, EACH_ELEMENT},
    {OP_G_ABDU, distance, false, EACH_ELEMENT},
    {OP_G_ABDS, distance, true, EACH_ELEMENT},
    {OP_G_AMDGPU_UMED3, median, false, EACH_ELEMENT},
    {OP_G_AMDGPU_SMED3, median, true, EACH_ELEMENT},
    {OP_G_FSHL, funnel, true, EACH_ELEMENT},
    {OP_G_FSHR, funnel, false, EACH_ELEMENT},
    {OP_G_ROTL, funnel, true, EACH_ELEMENT},
    {OP_G_ROTR, funnel, false, EACH_ELEMENT},
    {OP_G_UBFX, extract_field, INTEGER_LSHR, EACH_ELEMENT},
    {OP_G_SBFX, extract_field, INTEGER_ASHR, EACH_ELEMENT},
    {OP_G_CTPOP, count_ones, 0, EACH_ELEMENT},
    {OP_G_CTLZ, count_zeros, COUNT_LEADING, EACH_ELEMENT},
    {OP_G_CTTZ, count_zeros, 0, EACH_ELEMENT},
    {OP_G_CTLZ_ZERO_UNDEF, count_zeros, COUNT_LEADING | COUNT_ZERO_IS_POISON, EACH_ELEMENT},
    {OP_G_CTTZ_ZERO_UNDEF, count_zeros, COUNT_ZERO_IS_POISON, EACH_ELEMENT},
    {OP_G_AMDGPU_FFBH_U32, count_zeros, COUNT_LEADING | COUNT_ZERO_GIVES_ONES, EACH_ELEMENT},
    {OP_G_AMDGPU_FFBL_B32, count_zeros, COUNT_ZERO_GIVES_ONES, EACH_ELEMENT},
    {OP_G_BSWAP, reverse, 0, EACH_ELEMENT},
    {OP_G_BITREVERSE, reverse, 0, EACH_ELEMENT},
    {OP_G_PTR_ADD, add_to_pointer, 0, EACH_ELEMENT},
    {OP_G_PTRMASK, mask_pointer, 0, EACH_ELEMENT},
    {OP_G_AMDGPU_MAD_U64_U32, multiply_add, false, EACH_ELEMENT},
    {OP_G_AMDGPU_MAD_I64_I32, multiply_add, true, EACH_ELEMENT},
    {OP_G_AMDGPU_CVT_PK_I16_I32, pack_signed, 0, AS_A_WHOLE},
    {0},
};
