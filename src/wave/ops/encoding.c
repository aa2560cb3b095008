#include "wave/ops/encoding.h"

#include "function/mode.h"
#include "target/legal/legal.h"
#include "target/traits.h"
#include "wave/ops/variant.h"

/* The values of dst_sel and its kin, and of dst_unused. */
enum { SELECT_WORD0 = 4, SELECT_DWORD = 6 };
enum { UNUSED_ZERO, UNUSED_EXTEND, UNUSED_KEEP };
/* SDWA's sext. Older LLVMs put it where a float has neg. */
enum { MODIFIER_EXTEND = 1 << 4 };

Ref encoding_signs(Ref ref, unsigned modifiers)
{
    return ref_with(ref, (modifiers & MODIFIER_NEG ? REF_NEGATE : 0) |
                             (modifiers & MODIFIER_ABS ? REF_ABSOLUTE : 0));
}

Ref compile_modified(Compiler *compiler, OperandName source, OperandName modifiers)
{
    return encoding_signs(compile_named(compiler, source), compile_field(compiler, modifiers, 0));
}

static bool is_source(OperandName name)
{
    return name == OPND_NONE || (name >= OPND_SRC0 && name <= OPND_SRC2) || name == OPND_IMM ||
           name == OPND_SIMM16 || name == OPND_SDST || name == OPND_SDST_IN || name == OPND_BITOP3;
}

static bool is_modifiers(Opcode opcode, const OperandInfo *info)
{
    return (info->name >= OPND_SRC0_MODIFIERS && info->name <= OPND_SRC2_MODIFIERS) ||
           (info->name == OPND_NONE && info->takes == TAKES_IMMEDIATE &&
            opcode_has(opcode, TRAIT_DUAL));
}

/* An encoding has room for 16 or 32 bits of a constant, which the operation's type extends. */
static int64_t encoded_constant(const Compiler *compiler, const OperandInfo *info, Format format,
                                int64_t value)
{
    const Instr *mi = compiler->mi;
    const Gpu *gpu = &compiler->fn->gpu;
    if (info->name == OPND_SIMM16)
        return opcode_has(mi->opcode, TRAIT_UNSIGNED_SIMM16) ? (uint16_t)value : (int16_t)value;
    if (info->type != TYPE_I64 || (value >= 0 && value <= INT32_MAX) || value < INT32_MIN ||
        value > UINT32_MAX || gpu_has(gpu, FEATURE_64_BIT_LITERALS) ||
        legal_inline_constant(gpu, TYPE_I64, value) ||
        opcode_is_variant(mi->opcode, VARIANT_WHOLE_CONSTANT))
        return value;
    return format == AS_I64 ? (int64_t)(int32_t)value : (int64_t)(uint32_t)value;
}

static unsigned arity(const Meaning *meaning)
{
    unsigned count = 0;
    while (count < MAX_SOURCES && meaning_shape(meaning)->sources[count])
        count++;
    return count;
}

/* V_SET_INACTIVE becomes a select by the exec that was saved on entering whole-wave mode, and LLVM
 * leaves on that operand the undef flag that it had before si-wqm filled it in. */
static bool is_saved_exec(const Instr *mi, const Operand *operand)
{
    bool selects =
        mi->opcode == OP_V_CNDMASK_B32_e64 || opcode_has(mi->opcode, TRAIT_DUAL_EXPLICIT_MASK);
    if (!selects || !operand_is_physical(operand))
        return false;
    while ((mi = mi->prev))
        if (instr_writes(mi, operand->reg))
            return mi->opcode == OP_ENTER_STRICT_WWM || opcode_has(mi->opcode, TRAIT_SAVEEXEC);
    return false;
}

static Sources take_explicit(Compiler *compiler, const Meaning *meaning, int *index,
                             unsigned wanted)
{
    const Instr *mi = compiler->mi;
    Sources sources = {0};
    for (; sources.count < wanted && *index < opcode_operand_count(mi->opcode); ++*index) {
        const OperandInfo *info = opcode_operand(mi->opcode, *index);
        const Operand *operand = &mi->operands[*index];
        if (is_modifiers(mi->opcode, info)) {
            sources.modifiers[sources.count] = operand_is_imm(operand) ? operand->imm : 0;
            sources.has_modifiers = true;
        } else if (is_source(info->name)) {
            Ref ref = compile_ref(compiler, operand);
            if (ref.flags & REF_UNDEF && is_saved_exec(mi, operand))
                ref.flags &= ~REF_UNDEF;
            if (operand_is_imm(operand))
                ref.constant = encoded_constant(
                    compiler, info, meaning_shape(meaning)->sources[sources.count], ref.constant);
            sources.refs[sources.count++] = ref;
        }
    }
    return sources;
}

static Ref implied_source(Compiler *compiler, const Meaning *meaning, unsigned source)
{
    Opcode opcode = compiler->mi->opcode;
    if (meaning_shape(meaning)->sources[source] == AS_BIT)
        return opcode_is(opcode, IS_SALU) ? compile_physical(REG_SCC)
                                          : ref_as_mask(compile_vcc(compiler));
    if (meaning->options & MEANING_COMPARES)
        return ref_constant(meaning->predicate);
    if (opcode_has(opcode, TRAIT_MBCNT))
        return (Ref){REF_LANES_BELOW, 1, .slot = opcode_is_variant(opcode, VARIANT_HIGH_HALF)};
    return source == MAX_SOURCES - 1 ? ref_constant(0) : compile_operand(compiler, 0);
}

Sources encoding_take_sources(Compiler *compiler, const Meaning *meaning, int *index)
{
    Opcode opcode = compiler->mi->opcode;
    const Operation *shape = meaning_shape(meaning);
    bool implies_last = meaning->options & MEANING_COMPARES ||
                        (shape->sources[2] == AS_BIT && opcode_has(opcode, TRAIT_DUAL) &&
                         !opcode_has(opcode, TRAIT_DUAL_EXPLICIT_MASK));
    unsigned count = arity(meaning);
    Sources sources = take_explicit(compiler, meaning, index, count - implies_last);
    for (unsigned i = 0; i < count; i++)
        if (i >= sources.count)
            sources.refs[i] = implied_source(compiler, meaning, i);
        else if (shape->sources[i] == AS_BIT)
            sources.refs[i] = ref_as_mask(sources.refs[i]);
    sources.count = count;
    return sources;
}

Sources encoding_sources(Compiler *compiler, const Meaning *meaning)
{
    int index = opcode_def_count(compiler->mi->opcode);
    return encoding_take_sources(compiler, meaning, &index);
}

bool encoding_shuffle(Compiler *compiler, Ref *source)
{
    bool dpp = instr_operand(compiler->mi, OPND_DPP_CTRL);
    if (dpp)
        *source =
            ref_with(compile_dpp(compiler, *source), source->flags & (REF_NEGATE | REF_ABSOLUTE));
    return dpp;
}

static Ref sdwa_field(Ref ref, int64_t select)
{
    if (select < 0 || select >= SELECT_DWORD)
        return ref;
    return select < SELECT_WORD0 ? ref_field(ref, select, 1)
                                 : ref_field(ref, 2 * (select - SELECT_WORD0), 2);
}

Ref encoding_sdwa_source(Compiler *compiler, Ref ref, unsigned source)
{
    return sdwa_field(ref, compile_field(compiler, OPND_SRC0_SEL + source, SELECT_DWORD));
}

/* V_CNDMASK and V_CMP_CLASS take the bits of a float. */
static bool is_integer_source(Opcode opcode, const Operation *shape, unsigned source)
{
    ValueType type = opcode_operand(opcode, opcode_operand_index(opcode, OPND_SRC0 + source))->type;
    return type == TYPE_I16 || type == TYPE_I32 || shape->sources[source] == AS_I16;
}

void encoding_modify(Compiler *compiler, const Meaning *meaning, Sources *sources)
{
    const Operation *shape = meaning_shape(meaning);
    Opcode opcode = compiler->mi->opcode;
    bool selects = instr_operand(compiler->mi, OPND_OP_SEL);
    for (unsigned i = 0; sources->has_modifiers && i < sources->count; i++) {
        Ref *ref = &sources->refs[i];
        unsigned modifiers = sources->modifiers[i];
        if (opcode_is(opcode, IS_SDWA) && i < 2) {
            if (modifiers & MODIFIER_NEG && is_integer_source(opcode, shape, i))
                modifiers = MODIFIER_EXTEND;
            *ref = ref_with(encoding_sdwa_source(compiler, *ref, i),
                            modifiers & MODIFIER_EXTEND ? REF_SIGNED : 0);
        } else if (selects && modifiers & MODIFIER_OP_SEL && format_bytes(shape->sources[i]) == 2) {
            *ref = ref_field(*ref, 2, 2);
        }
        *ref = encoding_signs(*ref, modifiers);
    }
}

/* The other half of the register is cleared up to gfx9, and kept from gfx10 on and wherever there
 * is an op_sel. A virtual register has nothing to keep, since any register may be allocated to it.
 * The manuals and LLVM disagree on gfx9's multiply-adds, and say nothing of scalar results. */
Ref encoding_half_result(Compiler *compiler, Ref out)
{
    const Instr *mi = compiler->mi;
    unsigned generation = compiler->fn->gpu.generation;
    bool selects = instr_operand(mi, OPND_OP_SEL);
    if (out.bytes || opcode_has(mi->opcode, TRAIT_PSEUDO_SCALAR))
        return out;
    if (out.kind == REF_VECTOR && (generation > 9 || selects)) {
        bool high =
            selects && compile_field(compiler, OPND_SRC0_MODIFIERS, 0) & MODIFIER_DST_OP_SEL;
        return ref_with(ref_field(out, high ? 2 : 0, 2),
                        out.slot < PHYSICAL_VECTORS ? 0 : REF_SPOILS);
    }
    if (out.kind != REF_VECTOR || (generation == 9 && opcode_has(mi->opcode, TRAIT_MULTIPLY_ADD)))
        return ref_with(ref_field(out, 0, 2), REF_SPOILS | REF_CLEARS);
    return out;
}

Ref encoding_result(Compiler *compiler, const Meaning *meaning)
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
    return format_bytes(meaning->value->result) == 2 ? encoding_half_result(compiler, out) : out;
}

bool encoding_defines(Opcode opcode, Reg reg)
{
    const Implicits *implicits = opcode_implicits(opcode);
    for (unsigned i = 0; i < implicits->def_count; i++)
        if (reg_overlaps(implicits->regs[i], reg))
            return true;
    return false;
}

Ref encoding_flag(Compiler *compiler, const Meaning *meaning)
{
    Opcode opcode = compiler->mi->opcode;
    int index = meaning->value != NULL;
    if (index < opcode_def_count(opcode))
        return ref_as_mask(compile_operand(compiler, index));
    if (encoding_defines(opcode, REG_VCC))
        return ref_as_mask(compile_vcc(compiler));
    return encoding_defines(opcode, REG_SCC) ? compile_physical(REG_SCC) : (Ref){0};
}

static bool names_rounding(Opcode opcode)
{
    return opcode == OP_FPTRUNC_ROUND_F16_F32_PSEUDO || opcode == OP_FPTRUNC_ROUND_F32_F64_PSEUDO ||
           opcode == OP_FPTRUNC_ROUND_F16_F32_PSEUDO_fake16_e32 ||
           opcode == OP_FPTRUNC_ROUND_F16_F32_PSEUDO_t16_e64;
}

void encoding_finish(Compiler *compiler, const Meaning *meaning, Step *step)
{
    const Instr *mi = compiler->mi;
    Arithmetic *arithmetic = &step->arithmetic;
    arithmetic->clamps = compile_field(compiler, OPND_CLAMP, 0);
    arithmetic->omod = compile_field(compiler, OPND_OMOD, 0) & 3;
    if (arithmetic->clamps && meaning->clamped)
        arithmetic->value = meaning->clamped;
    if (meaning->ieee && arithmetic->has_ieee_bit && mode_is_ieee(compiler->fn))
        arithmetic->value = meaning->ieee;
    if (meaning->options & MEANING_PICKS && compiler->fn->gpu.generation < 9)
        arithmetic->options |= MEANING_KEEPS_INPUTS | MEANING_KEEPS_OUTPUTS;
    if (names_rounding(mi->opcode))
        arithmetic->rounding =
            1 + (compile_operand(compiler, opcode_operand_count(mi->opcode) - 1).constant & 3);
}
