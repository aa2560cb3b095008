/* Arithmetic in all of its encodings: each is its operation, with something done to the sources
 * before it and to the result after. */
#include "wave/compile/compile.h"
#include "wave/compile/lanes.h"

/* The values of dst_sel and its kin, and of dst_unused. */
enum { SELECT_WORD0 = 4, SELECT_DWORD = 6 };
enum { UNUSED_ZERO, UNUSED_EXTEND, UNUSED_KEEP };
enum { MODIFIER_EXTEND = 1 << 4 }; /* an SDWA source, by its sign */

typedef struct Sources {
    Ref refs[MAX_SOURCES];
    unsigned modifiers[MAX_SOURCES];
    bool has_modifiers;
    unsigned count;
} Sources;

static const Operation *shape_of(const Meaning *meaning)
{
    return meaning->value ? meaning->value : meaning->flag;
}

static bool is_plain_scalar(Ref ref)
{
    return ref.kind != REF_VECTOR && ref.kind != REF_LANES_BELOW &&
           !(ref.flags & (REF_MASK | REF_NEGATE | REF_ABSOLUTE));
}

Step *compile_meaning(Compiler *compiler, const Meaning *meaning, Ref out, Ref flag, const Ref *in,
                      unsigned count)
{
    const Operation *shape = shape_of(meaning);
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
    step->arithmetic = (Arithmetic){
        meaning->value, meaning->flag, meaning->unspecified, meaning->options,
        .is_float = format_is_float(shape->result) || format_is_float(shape->sources[0])};
    return step;
}

const Meaning *compile_find_meaning(Compiler *compiler, const char *family)
{
    Meaning found, *meaning = g_hash_table_lookup(compiler->meanings, family);
    if (!meaning && meaning_find(span_of(family), &found)) {
        meaning = g_memdup2(&found, sizeof found);
        g_hash_table_insert(compiler->meanings, g_strdup(family), meaning);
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

static Ref with_signs(Ref ref, unsigned modifiers)
{
    return ref_with(ref, (modifiers & MODIFIER_NEG ? REF_NEGATE : 0) |
                             (modifiers & MODIFIER_ABS ? REF_ABSOLUTE : 0));
}

Ref compile_modified(Compiler *compiler, OperandName source, OperandName modifiers)
{
    return with_signs(compile_named(compiler, source), compile_field(compiler, modifiers, 0));
}

static bool is_source(OperandName name)
{
    return name == OPND_NONE || (name >= OPND_SRC0 && name <= OPND_SRC2) || name == OPND_IMM ||
           name == OPND_SIMM16 || name == OPND_SDST || name == OPND_SDST_IN || name == OPND_BITOP3;
}

static bool is_modifiers(const OperandInfo *info, bool dual)
{
    return (info->name >= OPND_SRC0_MODIFIERS && info->name <= OPND_SRC2_MODIFIERS) ||
           (dual && info->name == OPND_NONE && info->takes == TAKES_IMMEDIATE);
}

/* Takes explicit operands from *index on, until there are that many. */
static Sources take_sources(Compiler *compiler, int *index, unsigned wanted)
{
    const Instr *mi = compiler->mi;
    Sources sources = {0};
    for (; sources.count < wanted && *index < opcode_operand_count(mi->opcode); ++*index) {
        const OperandInfo *info = opcode_operand(mi->opcode, *index);
        const Operand *operand = &mi->operands[*index];
        if (is_modifiers(info, compiler->decoded->second.names)) {
            sources.modifiers[sources.count] = operand_is_imm(operand) ? operand->imm : 0;
            sources.has_modifiers = true;
        } else if (is_source(info->name)) {
            Ref *ref = &sources.refs[sources.count++];
            *ref = compile_ref(compiler, operand);
            if (info->name == OPND_SIMM16)
                ref->constant = span_find(compiler->decoded->family, "_U32")
                                    ? (uint16_t)ref->constant
                                    : (int16_t)ref->constant;
        }
    }
    return sources;
}

static unsigned arity(const Meaning *meaning)
{
    unsigned count = 0;
    while (count < MAX_SOURCES && shape_of(meaning)->sources[count])
        count++;
    return count;
}

static Ref as_mask(Ref ref)
{
    return ref.kind == REF_VECTOR ? ref : ref_with(ref, REF_MASK);
}

/* Adds the sources that are not written as operands. */
static void complete_sources(Compiler *compiler, const Meaning *meaning, Sources *sources)
{
    Span family = compiler->decoded->family;
    for (unsigned i = 0; i < arity(meaning); i++) {
        Ref *ref = &sources->refs[i];
        bool given = i < sources->count;
        if (shape_of(meaning)->sources[i] == AS_BIT)
            *ref = given                             ? as_mask(*ref)
                   : instr_is(compiler->mi, IS_SALU) ? compile_physical(REG_SCC)
                                                     : as_mask(compile_vcc(compiler));
        else if (meaning->options & MEANING_COMPARES && i == 2)
            *ref = ref_constant(meaning->predicate);
        else if (!given && span_starts(family, "V_MBCNT"))
            *ref = (Ref){REF_LANES_BELOW, 1, .slot = span_starts(family, "V_MBCNT_HI")};
        else if (!given)
            *ref = compile_operand(compiler, 0);
    }
    sources->count = arity(meaning);
}

static Ref sdwa_field(Ref ref, int64_t select)
{
    if (select < 0 || select >= SELECT_DWORD)
        return ref;
    return select < SELECT_WORD0 ? ref_field(ref, select, 1)
                                 : ref_field(ref, 2 * (select - SELECT_WORD0), 2);
}

static void apply_modifiers(Compiler *compiler, const Meaning *meaning, Sources *sources)
{
    const Operation *shape = shape_of(meaning);
    bool sdwa = instr_is(compiler->mi, IS_SDWA);
    bool selects = instr_operand(compiler->mi, OPND_OP_SEL);
    for (unsigned i = 0; sources->has_modifiers && i < sources->count; i++) {
        Ref *ref = &sources->refs[i];
        unsigned modifiers = sources->modifiers[i];
        if (sdwa && i < 2)
            *ref = sdwa_field(*ref, compile_field(compiler, OPND_SRC0_SEL + i, SELECT_DWORD));
        else if (selects && modifiers & MODIFIER_OP_SEL && format_bytes(shape->sources[i]) == 2)
            *ref = ref_field(*ref, 2, 2);
        *ref = with_signs(ref_with(*ref, sdwa && modifiers & MODIFIER_EXTEND ? REF_SIGNED : 0),
                          modifiers);
    }
}

/* What becomes of the other half of a register when the result has 16 bits. */
static Ref half_result(Compiler *compiler, Ref out, unsigned src0_modifiers)
{
    static const char *const unsure_on_gfx9[] = {"V_MAD", "V_MAC", "V_FMA", "V_DIV_FIXUP"};
    unsigned generation = compiler->fn->gpu.generation;
    bool selects = instr_operand(compiler->mi, OPND_OP_SEL);
    if (out.bytes)
        return out;
    if (out.kind != REF_VECTOR)
        return ref_with(ref_field(out, 0, 2), REF_SPOILS | REF_CLEARS);
    if (generation > 9 || selects)
        return ref_with(ref_field(out, selects && src0_modifiers & MODIFIER_DST_OP_SEL ? 2 : 0, 2),
                        REF_SPOILS);
    for (size_t i = 0; generation == 9 && i < G_N_ELEMENTS(unsure_on_gfx9); i++)
        if (span_starts(compiler->decoded->family, unsure_on_gfx9[i]))
            return ref_with(ref_field(out, 0, 2), REF_SPOILS | REF_CLEARS);
    return out;
}

static Ref result_ref(Compiler *compiler, const Meaning *meaning, const Sources *sources)
{
    if (!meaning->value)
        return (Ref){0};
    Ref out = compile_operand(compiler, 0);
    if (instr_is(compiler->mi, IS_SDWA)) {
        int64_t unused = compile_field(compiler, OPND_DST_UNUSED, UNUSED_ZERO);
        out = sdwa_field(out, compile_field(compiler, OPND_DST_SEL, SELECT_DWORD));
        return unused == UNUSED_KEEP
                   ? out
                   : ref_with(out, REF_CLEARS | (unused == UNUSED_EXTEND ? REF_SIGNED : 0));
    }
    return format_bytes(meaning->value->result) == 2
               ? half_result(compiler, out, sources->modifiers[0])
               : out;
}

static bool defines(Opcode opcode, Reg reg)
{
    const Implicits *implicits = opcode_implicits(opcode);
    for (unsigned i = 0; i < implicits->def_count; i++)
        if (reg_overlaps(implicits->regs[i], reg))
            return true;
    return false;
}

static Ref flag_ref(Compiler *compiler, const Meaning *meaning)
{
    Opcode opcode = compiler->mi->opcode;
    int index = meaning->value != NULL;
    if (index < opcode_def_count(opcode))
        return as_mask(compile_operand(compiler, index));
    if (defines(opcode, REG_VCC))
        return as_mask(compile_vcc(compiler));
    return defines(opcode, REG_SCC) ? compile_physical(REG_SCC) : (Ref){0};
}

static void apply_output_modifiers(Compiler *compiler, const Meaning *meaning, Step *step)
{
    const Instr *mi = compiler->mi;
    Arithmetic *arithmetic = &step->arithmetic;
    bool clamps = compile_field(compiler, OPND_CLAMP, 0);
    if (clamps && meaning->clamped)
        arithmetic->value = meaning->clamped;
    arithmetic->clamps = clamps;
    arithmetic->omod = compile_field(compiler, OPND_OMOD, 0) & 3;

    if (span_starts(compiler->decoded->family, "FPTRUNC_ROUND"))
        arithmetic->rounding =
            1 + (compile_operand(compiler, opcode_operand_count(mi->opcode) - 1).constant & 3);
}

static Sources all_sources(Compiler *compiler, const Meaning *meaning)
{
    int index = opcode_def_count(compiler->mi->opcode);
    Sources sources =
        take_sources(compiler, &index, arity(meaning) - !!(meaning->options & MEANING_COMPARES));
    complete_sources(compiler, meaning, &sources);
    return sources;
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

static void compile_plain(Compiler *compiler)
{
    const Instr *mi = compiler->mi;
    const Meaning *meaning = mi->flags & INSTR_DISJOINT && mi->opcode == OP_S_OR_B32
                                 ? meaning_of(compiler, "DISJOINT_OR")
                                 : &compiler->decoded->meaning;
    Sources sources = all_sources(compiler, meaning);
    bool dpp = instr_operand(mi, OPND_DPP_CTRL),
         sets_exec = !meaning->value && defines(mi->opcode, REG_EXEC);
    for (unsigned i = 0; i < 2 && predicate_is_equality(meaning->predicate); i++)
        note_sentinel(compiler->program->sentinels, &sources.refs[i]);
    if (dpp)
        sources.refs[0] = compile_dpp(compiler, sources.refs[0]);
    apply_modifiers(compiler, meaning, &sources);
    Ref out = result_ref(compiler, meaning, &sources), flag = flag_ref(compiler, meaning);
    if (meaning->value && (dpp || (out.bytes && instr_is(mi, IS_SDWA))))
        compile_keep(compiler, compile_operand(compiler, 0), compile_tied(compiler));
    compiler->whole_wave |= span_starts(compiler->decoded->family, "V_S_");
    Step *step =
        compile_meaning(compiler, meaning, out, sets_exec ? as_mask(compile_exec(compiler)) : flag,
                        sources.refs, sources.count);
    step->gated = dpp;
    apply_output_modifiers(compiler, meaning, step);
    flag.flags = 0;
    if (sets_exec && flag.kind)
        compile_copy(compiler, flag, compile_exec(compiler));
}

static Ref packed_half(Ref ref, bool high, unsigned bytes)
{
    return bytes == DWORD_BYTES ? ref_dwords(ref, high, 1) : ref_field(ref, high ? 2 : 0, 2);
}

static void compile_packed(Compiler *compiler)
{
    const Meaning *meaning = &compiler->decoded->meaning;
    Sources sources = all_sources(compiler, meaning);
    unsigned bytes = format_bytes(meaning->value->result);
    Ref both = compile_temporary(compiler, REF_VECTOR, bytes / 2);
    /* Each modifier of the high lane is the bit above that of the low lane. */
    for (unsigned high = 0; high < 2; high++) {
        Ref in[MAX_SOURCES];
        for (unsigned i = 0; i < sources.count; i++) {
            unsigned modifiers = sources.has_modifiers ? sources.modifiers[i] : MODIFIER_OP_SEL_HI;
            in[i] =
                with_signs(packed_half(sources.refs[i], modifiers & MODIFIER_OP_SEL << high, bytes),
                           modifiers >> high & MODIFIER_NEG);
        }
        apply_output_modifiers(compiler, meaning,
                               compile_meaning(compiler, meaning, packed_half(both, high, bytes),
                                               (Ref){0}, in, sources.count));
    }
    compile_copy(compiler, compile_operand(compiler, 0), both);
}

/* A multiply-add in single precision, any of whose sources and result may be halves. */
static void compile_mixed(Compiler *compiler)
{
    const Decoded *decoded = compiler->decoded;
    bool brain = span_find(decoded->family, "BF16");
    Sources sources = all_sources(compiler, &decoded->meaning);
    bool dpp = instr_operand(compiler->mi, OPND_DPP_CTRL);
    if (dpp)
        sources.refs[0] = compile_dpp(compiler, sources.refs[0]);
    for (unsigned i = 0; i < sources.count; i++) {
        unsigned modifiers = sources.modifiers[i];
        if (modifiers & MODIFIER_OP_SEL_HI) {
            Ref widened = compile_temporary(compiler, REF_VECTOR, 1);
            compile_operation(compiler, brain ? "CVT_F32_BF16" : "CVT_F32_F16", widened,
                              REFS(packed_half(sources.refs[i], modifiers & MODIFIER_OP_SEL, 2)));
            sources.refs[i] = widened;
        }
        sources.refs[i] = with_signs(sources.refs[i], modifiers);
    }
    Ref out = compile_operand(compiler, 0);
    bool single = span_find(decoded->family, "MIX_F32");
    Ref sum = single ? out : compile_temporary(compiler, REF_VECTOR, 1);
    compile_keep(compiler, out, compile_tied(compiler));
    Step *step =
        compile_meaning(compiler, &decoded->meaning, sum, (Ref){0}, sources.refs, sources.count);
    if (!single) {
        step =
            compile_operation(compiler, brain ? "CVT_BF16_F32" : "CVT_F16_F32",
                              packed_half(out, span_find(decoded->family, "MIXHI"), 2), REFS(sum));
    }
    step->gated = dpp;
    apply_output_modifiers(compiler, &decoded->meaning, step);
}

static void compile_dual(Compiler *compiler)
{
    const Decoded *decoded = compiler->decoded;
    bool explicit_masks = strstr(opcode_name(compiler->mi->opcode), "_e96");
    Ref first = compile_operand(compiler, 0),
        held = compile_temporary(compiler, REF_VECTOR, first.dwords);
    int index = 2;
    for (int half = 0; half < 2; half++) {
        const Meaning *meaning = half ? &decoded->second : &decoded->meaning;
        unsigned count = arity(meaning);
        bool implicit_mask = meaning->value->sources[2] == AS_BIT && !explicit_masks;
        Sources sources = take_sources(compiler, &index, count - implicit_mask);
        complete_sources(compiler, meaning, &sources);
        apply_modifiers(compiler, meaning, &sources);
        compile_meaning(compiler, meaning, half ? compile_operand(compiler, 1) : held, (Ref){0},
                        sources.refs, sources.count);
    }
    compile_copy(compiler, first, held);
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
static void compile_hashed(Compiler *compiler)
{
    const Instr *mi = compiler->mi;
    g_autoptr(GArray) in = g_array_new(false, false, sizeof(Ref));
    uint64_t tag = compile_tag(compiler, compiler->decoded->family);
    for (int i = 1; i < opcode_operand_count(mi->opcode); i++) {
        const OperandInfo *info = opcode_operand(mi->opcode, i);
        if (info->takes != TAKES_IMMEDIATE) {
            Ref ref = hashed_source(compiler, i);
            g_array_append_val(in, ref);
        } else if (operand_is_imm(&mi->operands[i]) && mi->operands[i].imm) {
            tag += scramble(mi->operands[i].imm, is_modifiers(info, false) ? 0 : info->name);
        }
    }
    compile_step(compiler, run_hash, compile_operand(compiler, 0), (Ref *)in->data, in->len)->tag =
        tag;
}

/* The operations know nothing of selecting and negating parts of a dot product's sources. */
static void compile_dot(Compiler *compiler)
{
    unsigned plain = instr_is(compiler->mi, IS_VOP3P) ? MODIFIER_OP_SEL_HI : 0;
    for (unsigned i = 0; i < 2; i++)
        if (compile_field(compiler, OPND_SRC0_MODIFIERS + i, plain) != plain) {
            compile_hashed(compiler);
            return;
        }
    compile_plain(compiler);
}

static bool decode_dual(Decoded *decoded, Span name)
{
    const char *middle = span_find(name, "_X_");
    return middle &&
           meaning_find(decode_family((Span){name.start + strlen("V_DUAL_"), middle}),
                        &decoded->meaning) &&
           meaning_find(decode_family((Span){middle + strlen("_X_"), name.end}), &decoded->second);
}

/* S_AND_SAVEEXEC_B64 is S_AND_B64 on exec. */
static bool decode_save_exec(Decoded *decoded)
{
    Span family = decoded->family;
    const char *middle = span_find(family, "_SAVEEXEC");
    middle = middle ? middle : span_find(family, "_WREXEC");
    return middle &&
           meaning_find(span_of(label_printf("%.*s%s", SPAN_ARGS(((Span){family.start, middle})),
                                             span_find(family, "B64") ? "_B64" : "_B32")
                                    .text),
                        &decoded->meaning);
}

static void compile_save_exec(Compiler *compiler)
{
    const Meaning *meaning = &compiler->decoded->meaning;
    Ref exec = compile_physical(meaning->value->result == AS_U64 ? REG_EXEC : REG_EXEC_LO);
    Ref old = compile_temporary(compiler, REF_SCALAR, exec.dwords);
    compile_copy(compiler, old, exec);
    compile_meaning(compiler, meaning, exec, compile_physical(REG_SCC),
                    REFS(compile_operand(compiler, 1), exec));
    compile_copy(compiler, compile_operand(compiler, 0),
                 span_find(compiler->decoded->family, "WREXEC") ? exec : old);
}

static bool can_be_hashed(Opcode opcode, Span family)
{
    return opcode_is(opcode, IS_VALU) && opcode_def_count(opcode) == 1 &&
           !opcode_is(opcode,
                      IS_LOADS | IS_STORES | IS_SIDE_EFFECTS | IS_DPP | IS_SDWA | IS_TERMINATOR) &&
           (opcode_is(opcode, IS_MAI | IS_WMMA) || !opcode_is(opcode, IS_CONVERGENT)) &&
           span_starts(family, "V_") && !span_find(family, "REL");
}

bool decode_arithmetic(Decoded *decoded, Opcode opcode)
{
    Span family = decoded->family;
    if (span_starts(family, "V_DUAL_"))
        decoded->compile = decode_dual(decoded, span_of(opcode_name(opcode))) ? compile_dual : NULL;
    else if (decode_save_exec(decoded))
        decoded->compile = compile_save_exec;
    else if (span_find(family, "_MIX") &&
             meaning_find(span_of(span_starts(family, "V_MAD") ? "MAD_F32" : "FMA_F32"),
                          &decoded->meaning))
        decoded->compile = compile_mixed;
    else if (!opcode_is(opcode, IS_LOADS | IS_STORES) && meaning_find(family, &decoded->meaning))
        decoded->compile = span_starts(family, "V_PK_")
                               ? (opcode_is(opcode, IS_DPP) ? NULL : compile_packed)
                           : opcode_is(opcode, IS_DOT) ? compile_dot
                                                       : compile_plain;
    else if (can_be_hashed(opcode, family))
        decoded->compile = compile_hashed;
    if (decoded->compile == compile_hashed ||
        (decoded->meaning.options | decoded->second.options) & MEANING_APPROXIMATE)
        decoded->support = SUPPORT_MODELLED;
    return decoded->compile;
}
