/* Arithmetic in all of its encodings: each is its operation, with something done to the sources
 * before it and to the result after. */
#include "target/traits.h"
#include "wave/ops/convert.h"
#include "wave/ops/encoding.h"
#include "wave/ops/variant.h"

static bool is_plain_scalar(Ref ref)
{
    return ref.kind != REF_VECTOR && ref.kind != REF_LANES_BELOW &&
           !(ref.flags & (REF_MASK | REF_NEGATE | REF_ABSOLUTE));
}

Step *compile_meaning(Compiler *compiler, const Meaning *meaning, Ref out, Ref flag, const Ref *in,
                      unsigned count)
{
    const Operation *shape = meaning_shape(meaning);
    Ref ordered[MAX_SOURCES];
    bool scalar = is_plain_scalar(out) && is_plain_scalar(flag), vector_source = false;
    for (unsigned i = 0; i < count; i++) {
        ordered[i] = in[meaning->options & MEANING_REVERSED && i < 2 && count > 1 ? 1 - i : i];
        scalar &= is_plain_scalar(in[i]);
        vector_source |= in[i].kind == REF_VECTOR;
    }
    compiler->program->has_illegal_copies |=
        vector_source && is_plain_scalar(out) && (out.kind || is_plain_scalar(flag));
    Step *step = compile_step(compiler, scalar ? run_scalar : run_vector, out, ordered, count);
    step->flag = flag;
    step->arithmetic = (Arithmetic){meaning->value,
                                    meaning->flag,
                                    meaning->unspecified,
                                    meaning->options,
                                    .is_float = format_is_float(shape->result) ||
                                                format_is_float(shape->sources[0]),
                                    .has_ieee_bit = compiler->fn->gpu.generation < 12};
    return step;
}

/* Every state of every function asks for the same few, so the answers are kept for good. */
const Meaning *compile_find_meaning(G_GNUC_UNUSED Compiler *compiler, const char *family)
{
    static GHashTable *known;
    static GMutex lock;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    known = known ? known : g_hash_table_new(g_str_hash, g_str_equal);
    void *meaning;
    if (!g_hash_table_lookup_extended(known, family, NULL, &meaning)) {
        Meaning found;
        meaning = meaning_find(span_of(family), &found) ? g_memdup2(&found, sizeof found) : NULL;
        g_hash_table_insert(known, g_strdup(family), meaning);
    }
    return meaning;
}

static const Meaning *meaning_of(Compiler *compiler, const char *family)
{
    const Meaning *meaning = compile_find_meaning(compiler, family);
    if (!meaning)
        g_error("there is no operation %s", family);
    return meaning;
}

Step *compile_operation(Compiler *compiler, const char *family, Ref out, const Ref *in,
                        unsigned count)
{
    return compile_meaning(compiler, meaning_of(compiler, family), out, (Ref){0}, in, count);
}

Step *compile_mask_operation(Compiler *compiler, const char *stem, Ref out, Ref a, Ref b)
{
    Label family = label_printf("S_%s_B%u", stem, compiler->program->wave_size);
    return compile_operation(compiler, family.text, out, REFS(a, b));
}

static void note_sentinel(GArray *sentinels, const Ref *ref)
{
    enum { MOST_SENTINELS = 8, USUAL_VALUES = 256 };
    uint32_t value = ref->constant;
    if (ref->kind != REF_CONSTANT || value < USUAL_VALUES || sentinels->len == MOST_SENTINELS)
        return;
    for (unsigned i = 0; i < sentinels->len; i++)
        if (g_array_index(sentinels, uint32_t, i) == value)
            return;
    g_array_append_val(sentinels, value);
}

/* Lanes that DPP does not serve, and the rest of a dword that SDWA preserves, keep the old value.
 */
static Ref old_value(Compiler *compiler)
{
    Ref tied = compile_tied(compiler);
    return tied.kind ? tied : compile_named(compiler, OPND_OLD);
}

static void compile_on(Compiler *compiler, const Meaning *meaning, const Sources *sources, bool dpp)
{
    const Instr *mi = compiler->mi;
    bool sets_exec = !meaning->value && encoding_defines(mi->opcode, REG_EXEC);
    Ref out = encoding_result(compiler, meaning), flag = encoding_flag(compiler, meaning);
    if (meaning->value && (dpp || (out.bytes && instr_is(mi, IS_SDWA))))
        compile_keep(compiler, compile_operand(compiler, 0), old_value(compiler));
    compiler->whole_wave |= opcode_has(mi->opcode, TRAIT_PSEUDO_SCALAR);
    Step *step = compile_meaning(compiler, meaning, out,
                                 sets_exec ? ref_as_mask(compile_exec(compiler)) : flag,
                                 sources->refs, sources->count);
    step->gated = dpp;
    encoding_finish(compiler, meaning, step);
    flag.flags = 0;
    if (sets_exec && flag.kind)
        compile_copy(compiler, flag, compile_exec(compiler));
}

static void compile_plain(Compiler *compiler)
{
    const Instr *mi = compiler->mi;
    const Meaning *meaning = mi->flags & INSTR_DISJOINT && mi->opcode == OP_S_OR_B32
                                 ? meaning_of(compiler, "DISJOINT_OR")
                                 : &compiler->decoded->meaning;
    Sources sources = encoding_sources(compiler, meaning);
    for (unsigned i = 0; i < 2 && predicate_is_equality(meaning->predicate); i++)
        note_sentinel(compiler->program->sentinels, &sources.refs[i]);
    bool dpp = encoding_shuffle(compiler, &sources.refs[0]);
    encoding_modify(compiler, meaning, &sources);
    compile_on(compiler, meaning, &sources, dpp);
}

static Ref packed_half(Ref ref, bool high, unsigned bytes)
{
    return bytes == DWORD_BYTES ? ref_dwords(ref, high, 1) : ref_field(ref, high ? 2 : 0, 2);
}

/* Each modifier of the high half is the bit above that of the low half. */
static Ref packed_source(Ref ref, unsigned modifiers, unsigned high, unsigned bytes)
{
    return encoding_signs(packed_half(ref, modifiers & MODIFIER_OP_SEL << high, bytes),
                          modifiers >> high & MODIFIER_NEG);
}

static void compile_packed(Compiler *compiler)
{
    const Meaning *meaning = &compiler->decoded->meaning;
    Sources sources = encoding_sources(compiler, meaning);
    unsigned bytes = format_bytes(meaning->value->result);
    bool dpp = encoding_shuffle(compiler, &sources.refs[0]),
         selects = instr_is(compiler->mi, IS_VOP3P);
    Ref both = compile_temporary(compiler, REF_VECTOR, bytes / 2);
    for (unsigned high = 0; high < 2; high++) {
        Ref in[MAX_SOURCES];
        for (unsigned i = 0; i < sources.count; i++)
            in[i] = packed_source(sources.refs[i],
                                  selects ? sources.modifiers[i] : MODIFIER_OP_SEL_HI, high, bytes);
        encoding_finish(compiler, meaning,
                        compile_meaning(compiler, meaning, packed_half(both, high, bytes), (Ref){0},
                                        in, sources.count));
    }
    if (dpp)
        compile_keep(compiler, compile_operand(compiler, 0), old_value(compiler));
    compile_step(compiler, run_move, compile_operand(compiler, 0), REFS(both))->gated = dpp;
}

/* A multiply-add in single precision, any of whose sources and result may be halves. */
static void compile_mixed(Compiler *compiler)
{
    const Meaning *meaning = &compiler->decoded->meaning;
    Opcode opcode = compiler->mi->opcode;
    bool brain = opcode_is_variant(opcode, VARIANT_MIXES_BF16);
    Sources sources = encoding_sources(compiler, meaning);
    bool dpp = encoding_shuffle(compiler, &sources.refs[0]);
    for (unsigned i = 0; i < sources.count; i++) {
        unsigned modifiers = sources.modifiers[i];
        if (modifiers & MODIFIER_OP_SEL_HI) {
            Ref widened = compile_temporary(compiler, REF_VECTOR, 1);
            compile_operation(compiler, brain ? "CVT_F32_BF16" : "CVT_F32_F16", widened,
                              REFS(packed_half(sources.refs[i], modifiers & MODIFIER_OP_SEL, 2)));
            sources.refs[i] = widened;
        }
        sources.refs[i] = encoding_signs(sources.refs[i], modifiers);
    }
    Ref out = compile_operand(compiler, 0);
    bool single = span_is(opcode_result_type(opcode), "F32");
    Ref sum = single ? out : compile_temporary(compiler, REF_VECTOR, 1);
    compile_keep(compiler, out, old_value(compiler));
    Step *step = compile_meaning(compiler, meaning, sum, (Ref){0}, sources.refs, sources.count);
    if (!single)
        step = compile_operation(compiler, brain ? "CVT_BF16_F32" : "CVT_F16_F32",
                                 packed_half(out, opcode_is_variant(opcode, VARIANT_HIGH_HALF), 2),
                                 REFS(sum));
    step->gated = dpp;
    encoding_finish(compiler, meaning, step);
}

static void compile_dual(Compiler *compiler)
{
    const Decoded *decoded = compiler->decoded;
    Ref first = compile_operand(compiler, 0),
        held = compile_temporary(compiler, REF_VECTOR, first.dwords);
    int index = 2;
    for (int half = 0; half < 2; half++) {
        const Meaning *meaning = half ? &decoded->second : &decoded->meaning;
        Sources sources = encoding_take_sources(compiler, meaning, &index);
        encoding_modify(compiler, meaning, &sources);
        encoding_finish(compiler, meaning,
                        compile_meaning(compiler, meaning,
                                        half ? compile_operand(compiler, 1) : held, (Ref){0},
                                        sources.refs, sources.count));
    }
    compile_copy(compiler, first, held);
}

/* A dot product of halves may select and negate them. One of smaller parts says with neg whether
 * they are signed, if its name leaves that open. */
static void compile_dot(Compiler *compiler)
{
    const Meaning *meaning = &compiler->decoded->meaning;
    Sources sources = encoding_sources(compiler, meaning);
    bool dpp = encoding_shuffle(compiler, &sources.refs[0]);
    for (unsigned i = 0; i < 2; i++) {
        unsigned modifiers = sources.modifiers[i];
        Ref *ref = &sources.refs[i];
        if (instr_operand(compiler->mi, OPND_OP_SEL) && modifiers != MODIFIER_OP_SEL_HI) {
            Ref both = compile_temporary(compiler, REF_VECTOR, 1);
            compile_operation(
                compiler, "PACK_B32_F16", both,
                REFS(packed_source(*ref, modifiers, 0, 2), packed_source(*ref, modifiers, 1, 2)));
            *ref = both;
        }
        sources.refs[3].constant |= (modifiers & MODIFIER_NEG) << i;
    }
    if (format_is_float(meaning->value->sources[2]))
        sources.refs[2] = encoding_signs(sources.refs[2], sources.modifiers[2]);
    compile_on(compiler, meaning, &sources, dpp);
}

/* Its result has 128 bits, and may not share a register with a source. */
static void compile_wide_sad(Compiler *compiler)
{
    const Meaning *meaning = &compiler->decoded->meaning;
    Sources sources = encoding_sources(compiler, meaning);
    for (unsigned half = 0; half < 2; half++)
        encoding_finish(
            compiler, meaning,
            compile_meaning(compiler, meaning,
                            ref_dwords(compile_operand(compiler, 0), 2 * half, 2), (Ref){0},
                            REFS(sources.refs[0], sources.refs[1],
                                 ref_dwords(sources.refs[2], 2 * half, 2), ref_constant(half))));
}

static void compile_save_exec(Compiler *compiler)
{
    const Meaning *meaning = &compiler->decoded->meaning;
    Ref exec = compile_physical(meaning->value->result == AS_U64 ? REG_EXEC : REG_EXEC_LO);
    Ref old = compile_temporary(compiler, REF_SCALAR, exec.dwords);
    compile_copy(compiler, old, exec);
    compile_meaning(compiler, meaning, exec, compile_physical(REG_SCC),
                    REFS(encoding_sources(compiler, meaning).refs[0], exec));
    compile_copy(compiler, compile_operand(compiler, 0),
                 opcode_has(compiler->mi->opcode, TRAIT_WREXEC) ? exec : old);
}

static Ref hashed_source(Compiler *compiler, int index)
{
    const Instr *mi = compiler->mi;
    Ref ref = compile_operand(compiler, index);
    ValueType type = opcode_operand(mi->opcode, index)->type;
    RegClass rc = opcode_operand_class(mi->opcode, index, &compiler->fn->gpu);
    /* A constant stands for each element of a tuple. */
    if (ref.kind == REF_CONSTANT) {
        ref.dwords = rc ? CLAMP(class_bits(rc) / 32, 1, 32) : 1;
        if (type != TYPE_I64 && type != TYPE_F64)
            ref.constant = (uint32_t)ref.constant * (UINT64_C(1) << 32 | 1);
    }
    return type == TYPE_I16 || type == TYPE_F16 || type == TYPE_BF16 ? ref_field(ref, 0, 2) : ref;
}

/* Encodings of one operation must agree, so fields that are zero count as if they were absent. */
void compile_hashed(Compiler *compiler)
{
    const Instr *mi = compiler->mi;
    g_autoptr(GArray) in = g_array_new(false, false, sizeof(Ref));
    uint64_t tag = compile_tag(compiler, compiler->decoded->family);
    if (instr_is(mi, IS_DPP | IS_SDWA))
        compile_refuse(compiler, "is not supported with DPP or SDWA");
    for (int i = 1; i < opcode_operand_count(mi->opcode); i++) {
        const OperandInfo *info = opcode_operand(mi->opcode, i);
        if (info->takes != TAKES_IMMEDIATE) {
            Ref ref = hashed_source(compiler, i);
            g_array_append_val(in, ref);
        } else if (operand_is_imm(&mi->operands[i]) && mi->operands[i].imm) {
            tag += scramble(mi->operands[i].imm, info->name ? info->name : -i);
        }
    }
    compile_step(compiler, run_hash, compile_operand(compiler, 0), (Ref *)in->data, in->len)->tag =
        tag;
}

static bool can_be_hashed(Opcode opcode)
{
    return opcode_is(opcode, IS_VALU) && opcode_def_count(opcode) == 1 &&
           !opcode_is(opcode,
                      IS_LOADS | IS_STORES | IS_SIDE_EFFECTS | IS_DPP | IS_SDWA | IS_TERMINATOR) &&
           (opcode_is(opcode, IS_MAI | IS_WMMA) || !opcode_is(opcode, IS_CONVERGENT)) &&
           opcode_is_variant(opcode, VARIANT_VECTOR_OPERATION) &&
           !opcode_has(opcode, TRAIT_RELATIVE);
}

/* S_AND_SAVEEXEC_B64 is S_AND_B64 on exec. */
static bool find_exec_meaning(Span family, Meaning *meaning)
{
    const char *type = memrchr(family.start, '_', span_length(family));
    Span stem = {family.start, memrchr(family.start, '_', type - family.start)};
    Label name = label_printf("%.*s%.*s", SPAN_ARGS(stem), SPAN_ARGS(((Span){type, family.end})));
    return meaning_find(span_of(name.text), meaning);
}

static CompileInstr *find_form(Decoded *decoded, Opcode opcode)
{
    Meaning *meaning = &decoded->meaning;
    if (opcode_has(opcode, TRAIT_DUAL))
        return meaning_find(opcode_dual_family(opcode, 0), meaning) &&
                       meaning_find(opcode_dual_family(opcode, 1), &decoded->second)
                   ? compile_dual
                   : NULL;
    if (opcode_has(opcode, TRAIT_SAVEEXEC) || opcode_has(opcode, TRAIT_WREXEC))
        return find_exec_meaning(decoded->family, meaning) ? compile_save_exec : NULL;
    if (opcode_has(opcode, TRAIT_MIX)) {
        meaning_find(span_of(opcode_has(opcode, TRAIT_UNFUSED) ? "MAD_F32" : "FMA_F32"), meaning);
        return compile_mixed;
    }
    if (opcode_is(opcode, IS_LOADS | IS_STORES) || !meaning_find(decoded->family, meaning))
        return can_be_hashed(opcode) ? compile_hashed : NULL;
    if (opcode_has(opcode, TRAIT_PACKED_MATH))
        return compile_packed;
    if (opcode_is(opcode, IS_DOT) && opcode_is(opcode, IS_VOP3P))
        return compile_dot;
    return opcode == OP_V_MQSAD_U32_U8_e64 ? compile_wide_sad : compile_plain;
}

bool decode_arithmetic(Decoded *decoded, Opcode opcode)
{
    if (decode_conversion(decoded, opcode))
        return true;
    decoded->compile = find_form(decoded, opcode);
    if (decoded->compile == compile_hashed ||
        (decoded->meaning.options | decoded->second.options) & MEANING_APPROXIMATE)
        decoded->support = SUPPORT_MODELLED;
    return decoded->compile;
}
