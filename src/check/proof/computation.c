/* Any instruction that is no move, as an operation of unknown meaning on its operands. All the
 * proof needs to know is what it reads and writes, in which lanes, and whether it may be moved. */
#include "analysis/exec/whole_wave.h"
#include "check/proof/builder.h"
#include "function/conventions.h"
#include "function/frame.h"
#include "function/version.h"
#include "target/dwords.h"
#include "target/modifiers.h"
#include "target/traits.h"

enum { STACK_POINTER = 32, FRAME_POINTER = 33, LEAST_INLINE = -16, MOST_INLINE = 64 };
/* Each starts a few words of a computation's description. */
enum { WORD_FIELD = 1, WORD_USE, WORD_DEF, WORD_TEXT, WORD_PLACE };

/* Opcodes that do what another does, on the same sources in the same order. */
static Opcode usual_opcode(Opcode opcode)
{
#define SHORT_COMPARE(test)                                                                        \
    case OP_S_CMPK_##test##_I32: return OP_S_CMP_##test##_I32;                                     \
    case OP_S_CMPK_##test##_U32: return OP_S_CMP_##test##_U32
    switch (opcode) {
        SHORT_COMPARE(GT);
        SHORT_COMPARE(GE);
        SHORT_COMPARE(LT);
        SHORT_COMPARE(LE);
    case OP_S_CMPK_EQ_I32:
    case OP_S_CMPK_EQ_U32:
    case OP_S_CMP_EQ_I32: return OP_S_CMP_EQ_U32;
    case OP_S_CMPK_LG_I32:
    case OP_S_CMPK_LG_U32:
    case OP_S_CMP_LG_I32: return OP_S_CMP_LG_U32;
    case OP_S_ADDK_I32: return OP_S_ADD_I32;
    case OP_S_MULK_I32: return OP_S_MUL_I32;
    case OP_S_FMAAK_F32:
    case OP_S_FMAMK_F32: return OP_S_FMAC_F32;
    case OP_V_FMAAK_F32:
    case OP_V_FMAMK_F32:
    case OP_V_FMAC_F32_e32:
    case OP_V_FMAC_F32_e64: return OP_V_FMA_F32_e64;
    case OP_V_MADAK_F32:
    case OP_V_MADMK_F32:
    case OP_V_MAC_F32_e32:
    case OP_V_MAC_F32_e64: return OP_V_MAD_F32_e64;
    case OP_V_FMAC_F64_e32:
    case OP_V_FMAC_F64_e64: return OP_V_FMA_F64_e64;
    case OP_S_GETPC_B64_pseudo: return OP_S_GETPC_B64;
    default: break;
    }
    Opcode other = opcode_is(opcode, IS_MAI) ? opcode_form(opcode, FORM_UNTIED_MFMA)
                   : opcode_is(opcode, IS_VOP1 | IS_VOP2 | IS_VOPC) ? opcode_form(opcode, FORM_E64)
                                                                    : NO_OPCODE;
    return other && !opcode_is(opcode, IS_DPP | IS_SDWA) ? other : opcode;
}

static Opcode commuted_opcode(Opcode opcode)
{
    if (!opcode_is(opcode, IS_COMMUTABLE) || opcode_is(opcode, IS_DPP | IS_MAI | IS_WMMA) ||
        opcode_operand_index(opcode, OPND_SRC1) < 0 ||
        opcode_operand_index(opcode, OPND_SRC0) > opcode_def_count(opcode) + 1)
        return NO_OPCODE;
    Opcode other = opcode_form(opcode, FORM_COMMUTED);
    return other ? other : opcode;
}

static bool is_memory(Opcode opcode)
{
    return opcode_is(opcode, IS_MUBUF | IS_MTBUF | IS_SMEM | IS_IMAGE | IS_FLAT | IS_DS);
}

static bool is_matrix(Opcode opcode)
{
    return opcode_is(opcode, IS_MAI | IS_WMMA) || opcode_has(opcode, TRAIT_SWMMAC);
}

static bool is_nop(Opcode opcode)
{
    return opcode == OP_S_NOP || opcode == OP_V_NOP_e32 || opcode == OP_V_NOP_e64;
}

/* Whether implicit operands that the opcode does not call for only serve liveness. */
static bool has_fixed_operands(Opcode opcode)
{
    return (is_memory(opcode) ||
            (opcode_is(opcode, IS_VALU | IS_SALU) && !opcode_is(opcode, IS_SIDE_EFFECTS))) &&
           !opcode_is(opcode, IS_CALL | IS_RETURN | IS_VARIADIC) && !is_nop(opcode) &&
           !opcode_has(opcode, TRAIT_RELATIVE);
}

/* LLVM's tables count a plain write to LDS among the atomics. */
static bool is_atomic(Opcode opcode)
{
    if (!opcode_is(opcode, IS_ATOMIC))
        return false;
    MemoryShape shape = opcode_memory_shape(opcode);
    return shape.atomic || !shape.bytes || opcode_is(opcode, IS_LOADS);
}

/* The message that lets another wave have the VGPRs of one that is about to end. */
static bool frees_registers(const Instr *mi)
{
    enum { DEALLOCATE_VGPRS = 3 };
    return mi->opcode == OP_S_SENDMSG && operand_is_imm(mi->operands) &&
           mi->operands[0].imm == DEALLOCATE_VGPRS && mi->next && mi->next->opcode == OP_S_ENDPGM;
}

static ComputationKind kind_of(const Gpu *gpu, const Instr *mi)
{
    Opcode opcode = mi->opcode;
    if (gpu->generation >= 11 && frees_registers(mi))
        return COMPUTES_WAIT;
    if (opcode_has(opcode, TRAIT_WAIT) || opcode == OP_S_DELAY_ALU || opcode == OP_S_CLAUSE ||
        opcode == OP_S_INST_PREFETCH || is_nop(opcode)) {
        FOR_OPERANDS (op, mi)
            if (is_nop(opcode) && operand_is_reg(op) && op->reg != REG_EXEC)
                return COMPUTES_OTHER;
        return COMPUTES_WAIT;
    }
    if (instr_is(mi, IS_SIDE_EFFECTS | IS_CALL | IS_RETURN | IS_TERMINATOR | IS_BARRIER |
                         IS_VARIADIC | IS_EXPORT) ||
        is_atomic(opcode) || opcode == OP_S_GETPC_B64 || opcode == OP_S_GETPC_B64_pseudo)
        return COMPUTES_OTHER;
    if (!instr_is(mi, IS_LOADS | IS_STORES))
        return opcode_def_count(opcode) || opcode_implicits(opcode)->def_count ||
                       opcode_has(opcode, TRAIT_RELATIVE)
                   ? COMPUTES_VALUE
                   : COMPUTES_OTHER;
    FOR_MEMORY_OPERANDS (memory, mi)
        if (memory.flags & MEM_VOLATILE || memory.ordering != ORDERING_NOT_ATOMIC)
            return COMPUTES_OTHER;
    if (!is_memory(opcode) || opcode_has(opcode, TRAIT_LOADS_TO_LDS) ||
        opcode_has(opcode, TRAIT_STORES_FROM_LDS))
        return COMPUTES_OTHER;
    if (!instr_is(mi, IS_STORES))
        return COMPUTES_LOAD;
    return instr_is(mi, IS_LOADS) ? COMPUTES_OTHER : COMPUTES_STORE;
}

static bool works_per_lane(Opcode opcode)
{
    static const Trait crossing[] = {
        TRAIT_READS_LANE, TRAIT_WRITES_LANE, TRAIT_PERMLANE,    TRAIT_INTERP,     TRAIT_SAMPLES,
        TRAIT_TRANSPOSES, TRAIT_LDS_DIRECT,  TRAIT_WAVE_REDUCE, TRAIT_ALWAYS_GDS, TRAIT_BVH,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(crossing); i++)
        if (opcode_has(opcode, crossing[i]))
            return false;
    if (is_matrix(opcode) || opcode_is(opcode, IS_DPP) ||
        (opcode_is(opcode, IS_CONVERGENT) && !opcode_is(opcode, IS_COMPARE)))
        return false;
    return opcode_is(opcode, IS_VALU) ||
           (is_memory(opcode) && opcode_is(opcode, IS_LOADS | IS_STORES));
}

static LanesRead lanes_read(const Instr *mi, bool per_lane)
{
    Opcode opcode = mi->opcode;
    if (is_matrix(opcode))
        return READS_LAUNCHED;
    /* After bound_ctrl comes the bit that makes DPP fetch from inactive lanes. */
    if (opcode_is(opcode, IS_DPP))
        return opcode_operand_index(opcode, OPND_BOUND_CTRL) + 1 == opcode_operand_count(opcode)
                   ? READS_ACTIVE
                   : READS_ALL;
    bool active = per_lane || instr_is(mi, IS_CALL | IS_RETURN | IS_EXPORT | IS_ATOMIC) ||
                  (instr_is(mi, IS_DS) && !opcode_has(opcode, TRAIT_FETCHES_INACTIVE)) ||
                  instr_is(mi, IS_IMAGE) || instr_is_copy(mi) || is_nop(opcode) ||
                  opcode == OP_INLINEASM || opcode == OP_V_READFIRSTLANE_B32 ||
                  opcode_has(opcode, TRAIT_WAVE_REDUCE);
    return active ? READS_ACTIVE : READS_ALL;
}

static void add_word(GraphBuilder *builder, uint32_t word)
{
    g_array_append_val(builder->graph->words, word);
}

static void add_number(GraphBuilder *builder, uint32_t tag, int64_t number)
{
    add_word(builder, tag);
    add_word(builder, (uint32_t)number);
    add_word(builder, (uint64_t)number >> 32);
}

static void add_bytes(GraphBuilder *builder, const void *bytes, size_t size)
{
    add_number(builder, WORD_TEXT, (int64_t)size);
    for (size_t at = 0; at < size; at += 4) {
        uint32_t word = 0;
        memcpy(&word, (const char *)bytes + at, MIN(4, size - at));
        add_word(builder, word);
    }
}

static void add_use(GraphBuilder *builder, TermUse use)
{
    g_array_append_val(builder->graph->uses, use);
}

static Computation begin(const GraphBuilder *builder, ComputationKind kind, Opcode opcode)
{
    const ValueGraph *graph = builder->graph;
    return (Computation){builder_origin(builder),
                         builder->mi->memory,
                         builder->mi->opcode,
                         opcode,
                         commuted_opcode(opcode),
                         kind,
                         .first_word = graph->words->len,
                         .first_use = graph->uses->len,
                         .segment = builder->segment,
                         .exec = builder->exec,
                         .effects_before = graph->effects->len,
                         .exec_result = NO_TERM,
                         .offset = NO_OFFSET};
}

static void end_description(const GraphBuilder *builder, Computation *computation)
{
    const ValueGraph *graph = builder->graph;
    computation->word_count = graph->words->len - computation->first_word;
    computation->use_count = graph->uses->len - computation->first_use;
    Opcode least =
        MIN(computation->opcode, computation->commuted ? computation->commuted : OPCODE_LIMIT);
    uint32_t shape = hash_mix(least, computation->modifiers[0] + computation->modifiers[1]);
    for (uint32_t i = 0; i < computation->word_count; i++)
        shape = hash_mix(shape, g_array_index(graph->words, uint32_t, computation->first_word + i));
    computation->shape = shape;
}

static uint32_t finish(GraphBuilder *builder, const Computation *computation)
{
    ValueGraph *graph = builder->graph;
    uint32_t index = graph->computations->len;
    g_array_append_vals(graph->computations, computation, 1);
    if (computation->kind >= COMPUTES_STORE)
        g_array_append_val(graph->effects, index);
    return index;
}

/* It is described as the instruction with that opcode would be. */
TermRef computation_simple(GraphBuilder *builder, ComputationKind kind, Opcode opcode,
                           const TermUse *uses, unsigned count)
{
    Computation computation = begin(builder, kind, opcode);
    unsigned each = opcode == OP_S_CMP_LG_U64 ? 2 : 1;
    computation.source_uses = each;
    for (unsigned i = 0; i < count; i++) {
        add_use(builder, uses[i]);
        if (i % each == 0)
            add_word(builder, WORD_USE | each << 8);
    }
    add_word(builder, WORD_DEF | 2 << 8 | 1 << 16);
    end_description(builder, &computation);
    return builder_term(builder, TERM_RESULT, finish(builder, &computation), 0, true);
}

char *computation_spell_address(GraphBuilder *builder, const Operand *op)
{
    const Symbol *symbol = op->symbol;
    if (op->kind != OPERAND_FRAME)
        return g_strdup(symbol->text);
    if (!symbol->fixed && g_hash_table_contains(builder->slots, GUINT_TO_POINTER(symbol->number)))
        builder_refuse(builder, "takes the address of a spill slot");
    const FrameSlot *slot = frame_slot_of_operand(builder->fn, op);
    return g_strdup_printf("%%%sstack.%" G_GINT64_FORMAT " (%" G_GUINT64_FORMAT
                           " bytes at %" G_GINT64_FORMAT ")",
                           symbol->fixed ? "fixed-" : "", symbol->number, slot ? slot->size : 0,
                           slot ? slot->offset : 0);
}

/* One instruction on its way into the graph. */
typedef struct InstrDescription {
    GraphBuilder *builder;
    const Instr *mi;
    Computation computation;
    LanesRead lanes;
    unsigned sources;
    bool names_vector;
    unsigned def_count;
    const Operand **defs;
    Operand unnamed_defs[G_N_ELEMENTS(((Implicits *)0)->regs)];
    const RegMask *mask;
} InstrDescription;

static void count_source(InstrDescription *description, unsigned parts)
{
    Computation *computation = &description->computation;
    add_word(description->builder, WORD_USE | (parts + 1) / 2 << 8);
    if (description->sources == 0)
        computation->source_uses = (parts + 1) / 2;
    if (description->sources++ == 1 && computation->source_uses != (parts + 1) / 2)
        computation->commuted = NO_OPCODE;
}

static bool is_lane_mask(const Instr *mi, const Operand *op, int index)
{
    if (!instr_is(mi, IS_VALU) || !works_per_lane(mi->opcode))
        return false;
    if (op->flags & REG_IMPLICIT)
        return op->reg == REG_VCC;
    /* Those that have a short form have this source as vcc there. */
    Opcode shorter = opcode_form(mi->opcode, FORM_E32);
    return opcode_operand(mi->opcode, index)->name == OPND_SRC2 && shorter &&
           opcode_operand_index(shorter, OPND_SRC2) < 0;
}

static void describe_register(InstrDescription *description, const Operand *op, int index)
{
    GraphBuilder *builder = description->builder;
    int tied = index < 0 ? -1 : instr_tied_def(description->mi, index);
    Operand read = *op;
    /* The encoding has one register for a def and the use that is tied to it. */
    if (tied >= 0 && operand_is_physical(op) &&
        operand_is_physical(&description->mi->operands[tied]) &&
        reg_parts(builder->fn, op->reg) ==
            reg_parts(builder->fn, description->mi->operands[tied].reg))
        read.reg = description->mi->operands[tied].reg;
    bool is_vector = builder_is_vector(builder, builder_storage(builder, &read));
    LanesRead lanes = description->lanes;
    if (is_vector && op->flags & REG_IMPLICIT && whole_wave_reason(builder->fn, op->reg) &&
        !instr_is(description->mi, IS_CALL))
        lanes = READS_ALL;
    bool is_mask = !is_vector && is_lane_mask(description->mi, op, index);
    /* si-wqm gives V_SET_INACTIVE_B32 the saved exec, and leaves the operand flagged `undef`. */
    if (is_mask || description->mi->opcode == OP_V_SET_INACTIVE_B32)
        read.flags &= is_vector ? UINT16_MAX : ~REG_UNDEF;
    HalfTerms halves;
    builder_read_operand(builder, &read, lanes != READS_ACTIVE, &halves);
    for (unsigned i = 0; i < halves.count; i += 2) {
        TermRef term = i + 1 < halves.count
                           ? builder_join(builder, halves.refs[i], halves.refs[i + 1])
                           : halves.refs[i];
        add_use(builder, (TermUse){term, read.reg, op->subreg, index, !is_vector, lanes,
                                   is_mask ? 1 + i / 2 : 0});
    }
    description->names_vector |= is_vector;
    count_source(description, halves.count);
}

static void describe_field(InstrDescription *description, OperandName name, int index, int64_t imm)
{
    Computation *computation = &description->computation;
    bool is_first = name == OPND_SRC0_MODIFIERS || name == OPND_SRC0_SEL;
    if ((is_first || name == OPND_SRC1_MODIFIERS || name == OPND_SRC1_SEL) && imm >= 0 &&
        imm <= UINT8_MAX) {
        bool is_sel = name == OPND_SRC0_SEL || name == OPND_SRC1_SEL;
        int64_t of_result =
            name == OPND_SRC0_MODIFIERS && !instr_is(description->mi, IS_VOP3P | IS_SDWA)
                ? imm & MODIFIER_DST_OP_SEL
                : 0;
        computation->modifiers[!is_first] |= (imm - of_result) << 8 * is_sel;
        imm = of_result;
    } else if (imm && name >= OPND_OP_SEL && name <= OPND_NEG_HI) {
        computation->commuted = NO_OPCODE;
    }
    computation->has_odd_address |= imm && (name == OPND_SOFFSET || name == OPND_SWZ ||
                                            (name == OPND_CPOL && imm & CPOL_SCALE_OFFSET));
    if (name == OPND_OFFSET && imm > NO_OFFSET && imm <= INT32_MAX)
        computation->offset = (int32_t)imm;
    if (imm || !name)
        add_number(description->builder, WORD_FIELD | (name ? name : 256U + index) << 8, imm);
}

/* Then an immediate means what a register with the same bits does. */
static bool reads_low_half(const Instr *mi, const OperandInfo *info)
{
    if ((info->type != TYPE_I16 && info->type != TYPE_F16) || instr_is(mi, IS_VOP3P | IS_SDWA) ||
        info->name < OPND_SRC0 || info->name > OPND_SRC2)
        return false;
    const Operand *modifiers = instr_operand(mi, OPND_SRC0_MODIFIERS + info->name - OPND_SRC0);
    return !modifiers || (operand_is_imm(modifiers) && !(modifiers->imm & MODIFIER_OP_SEL));
}

static void describe_immediate(InstrDescription *description, int index)
{
    GraphBuilder *builder = description->builder;
    const Instr *mi = description->mi;
    const OperandInfo *info = opcode_operand(mi->opcode, index);
    int64_t imm = mi->operands[index].imm;
    bool is_respelled = description->computation.opcode != mi->opcode;
    bool is_short = is_respelled && instr_is(mi, IS_SOPK);
    if (!is_short && info->takes != TAKES_LITERAL && info->takes != TAKES_INLINE &&
        info->takes != TAKES_KIMM) {
        describe_field(description, info->name, index, imm);
        return;
    }
    if (is_short)
        imm = opcode_has(mi->opcode, TRAIT_UNSIGNED_SIMM16) ? (uint16_t)imm : (int16_t)imm;
    bool is_wide = info->type == TYPE_I64 || info->type == TYPE_F64 || info->type == TYPE_V2I32 ||
                   info->type == TYPE_V2F32;
    bool is_known = is_short || info->type == TYPE_I32 || info->type == TYPE_F32 ||
                    (info->takes == TAKES_KIMM && is_respelled) || imm == 0 ||
                    reads_low_half(mi, info) ||
                    (info->type == TYPE_I64 && imm >= LEAST_INLINE && imm <= MOST_INLINE);
    for (unsigned dword = 0; dword <= is_wide; dword++)
        add_use(builder, (TermUse){is_known ? builder_constant(builder, (uint64_t)imm >> 32 * dword)
                                            : builder_literal(builder, imm, dword),
                                   .operand = index, .is_scalar = true});
    count_source(description, is_wide ? 4 : 2);
}

static void describe_other(InstrDescription *description, const Operand *op, int index)
{
    GraphBuilder *builder = description->builder;
    description->computation.has_odd_address = true;
    /* Its place among the sources would be lost. */
    description->computation.commuted = NO_OPCODE;
    add_word(builder, WORD_PLACE | description->sources << 8);
    if (op->kind == OPERAND_REG_MASK) {
        description->mask = op->mask;
        add_bytes(builder, op->mask->preserved, sizeof op->mask->preserved);
    } else if (op->kind == OPERAND_SUBREG_INDEX) {
        add_number(builder, WORD_FIELD | (256U + index) << 8, op->subreg);
    } else if (op->kind == OPERAND_TEXT && op->symbol->text[0] == '!') {
        return;
    } else if (op->kind != OPERAND_BLOCK) {
        g_autofree char *text = computation_spell_address(builder, op);
        add_bytes(builder, text, strlen(text));
        /* It may be relative to the instruction's own address. */
        if (op->kind == OPERAND_SYMBOL && instr_is(description->mi, IS_SOP2))
            add_word(builder, builder->past_pc);
    }
}

static void describe_def(InstrDescription *description, const Operand *op)
{
    description->defs[description->def_count++] = op;
}

static const Operand *find_implicit(const Instr *mi, Reg reg, bool is_def)
{
    for (int i = mi->count; i-- && mi->operands[i].flags & REG_IMPLICIT;) {
        const Operand *op = &mi->operands[i];
        if (operand_is_physical(op) && operand_is_def(op) == is_def && reg_overlaps(op->reg, reg))
            return op;
    }
    return NULL;
}

static bool is_in_table(const Instr *mi, const Operand *op)
{
    const Implicits *table = opcode_implicits(mi->opcode);
    unsigned first = operand_is_def(op) ? 0 : table->def_count;
    unsigned end = table->def_count + (operand_is_def(op) ? 0 : table->use_count);
    for (unsigned i = first; i < end; i++)
        if (op->reg == table->regs[i] || (op->reg == REG_VCC_LO && table->regs[i] == REG_VCC))
            return true;
    return false;
}

/* The opcode's own implicit operands count whether or not they are written. Vcc comes first, where
 * the long encoding has it as a source. */
static void describe_table(InstrDescription *description)
{
    const Instr *mi = description->mi;
    const Implicits *table = opcode_implicits(mi->opcode);
    for (unsigned turn = 0; turn < 2; turn++)
        for (unsigned i = 0; i < table->def_count + table->use_count; i++) {
            Reg reg = table->regs[i];
            bool is_def = i < table->def_count;
            if ((reg == REG_VCC) == turn)
                continue;
            if (is_def) {
                reg = reg == REG_EXEC ? gpu_exec(&description->builder->fn->gpu) : reg;
                description->unnamed_defs[i] = operand_reg(reg, 0, REG_DEF | REG_IMPLICIT);
                describe_def(description, &description->unnamed_defs[i]);
            } else if (reg == REG_EXEC) {
                description->names_vector = true;
            } else {
                const Operand *written = find_implicit(mi, reg, false);
                Operand op = operand_reg(reg, 0, REG_IMPLICIT | (written ? written->flags : 0));
                describe_register(description, &op, written ? (int)(written - mi->operands) : -1);
            }
        }
}

/* The base of an indexed move counts by where it lies in the tuple that an implicit operand names.
 */
static void describe_base(InstrDescription *description, const Operand *base)
{
    const Instr *mi = description->mi;
    for (int i = instr_explicit_count(mi); i < mi->count; i++) {
        const Operand *tuple = &mi->operands[i];
        if (operand_is_reg(tuple) && reg_overlaps(tuple->reg, base->reg))
            add_number(description->builder, WORD_PLACE,
                       operand_is_virtual(base)
                           ? (int)subreg_first(base->subreg) - (int)subreg_first(tuple->subreg)
                           : (int)phys_first_part(base->reg) - (int)phys_first_part(tuple->reg));
    }
}

static void describe_operands(InstrDescription *description)
{
    const Instr *mi = description->mi;
    int explicit_count = instr_explicit_count(mi);
    bool is_fixed = has_fixed_operands(mi->opcode);
    for (int i = 0; i <= mi->count; i++) {
        if (i == explicit_count)
            describe_table(description);
        if (i == mi->count)
            break;
        const Operand *op = &mi->operands[i];
        if (operand_is_imm(op))
            describe_immediate(description, i);
        else if (!operand_is_reg(op))
            describe_other(description, op, i);
        else if (i >= explicit_count && !op->tied &&
                 (is_fixed || is_in_table(mi, op) || (op->reg == REG_EXEC && operand_is_use(op))))
            continue;
        else if (operand_is_def(op))
            describe_def(description, op);
        else
            describe_register(description, op, i);
        if (i < explicit_count && operand_is_reg(op) && opcode_has(mi->opcode, TRAIT_RELATIVE))
            describe_base(description, op);
    }
}

/* What a callee or a caller relies on though no operand names it. */
static void describe_unnamed_uses(InstrDescription *description)
{
    static const Reg regs[] = {REG_MODE, REG_FLAT_SCR, REG_OF_DWORDS(STACK_POINTER, 1)};
    const Instr *mi = description->mi;
    size_t count = instr_is(mi, IS_CALL) ? G_N_ELEMENTS(regs)
                   : instr_is(mi, IS_RETURN) && !opcode_has(mi->opcode, TRAIT_ENDS_PROGRAM) ? 1
                                                                                            : 0;
    for (size_t i = 0; i < count; i++) {
        Operand op = operand_use(regs[i]);
        describe_register(description, &op, -1);
    }
}

static void add_pins(InstrDescription *description)
{
    const Instr *mi = description->mi;
    GraphBuilder *builder = description->builder;
    bool passes = instr_is(mi, IS_CALL | IS_RETURN) && !opcode_has(mi->opcode, TRAIT_ENDS_PROGRAM);
    description->computation.first_pin = builder->graph->words->len;
    if (passes || mi->opcode == OP_INLINEASM)
        FOR_OPERANDS (op, mi) {
            bool is_address = passes && op - mi->operands < opcode_operand_count(mi->opcode) &&
                              operand_is_use(op);
            if (operand_is_reg(op) && !is_address)
                add_word(builder, operand_is_physical(op) ? op->reg : NO_REG);
        }
    description->computation.pin_count =
        builder->graph->words->len - description->computation.first_pin;
}

static void add_kept(InstrDescription *description)
{
    GraphBuilder *builder = description->builder;
    description->computation.first_kept = builder->graph->uses->len;
    if (!instr_is(description->mi, IS_RETURN) || !builder->graph->preserves ||
        opcode_has(description->mi->opcode, TRAIT_ENDS_PROGRAM))
        return;
    for (unsigned i = 0; i < builder->named->len; i++) {
        uint32_t dword = g_array_index(builder->named, uint32_t, i);
        add_use(builder, (TermUse){builder_get(builder, dword), REG_OF_DWORDS(dword, 1), 0, -1,
                                   dword < DWORD_VGPR0, .lanes = READS_ALL});
    }
    description->computation.kept_count = builder->named->len;
}

/* The reader takes a mask that a dump did not print in full to preserve everything. */
static bool is_cut_short(const RegMask *mask)
{
    for (size_t i = 0; i < G_N_ELEMENTS(mask->preserved); i++)
        if (mask->preserved[i] != UINT64_MAX)
            return false;
    return true;
}

/* A callee leaves alone the lanes that are off, and the registers that no mask lists. */
static void clobber(GraphBuilder *builder, const RegMask *mask, uint32_t index)
{
    bool is_known = mask && !is_cut_short(mask);
    graph_computation(builder->graph, index)->clobbers_unknown = !is_known;
    RegMask meant = is_known ? conventions_call_mask(builder->fn, mask) : (RegMask){0};
    for (unsigned i = 0; i < builder->named->len; i++) {
        uint32_t dword = g_array_index(builder->named, uint32_t, i);
        HalfTerms halves = {0};
        if (!dwords_is_ordinary(dword) || bitset_has(meant.preserved, dword) ||
            dword == STACK_POINTER || dword == FRAME_POINTER)
            continue;
        halves_add(&halves, builder_term(builder, TERM_RESULT, index, RESULT_CLOBBERED | dword, 0));
        builder_write(builder, (PartRange){dword, 0, 2}, false, &halves);
    }
}

static void write_results(const InstrDescription *description, uint32_t index)
{
    GraphBuilder *builder = description->builder;
    Opcode opcode = description->mi->opcode;
    bool all_lanes = is_matrix(opcode) || opcode_has(opcode, TRAIT_WRITES_LANE);
    if (instr_is(description->mi, IS_CALL))
        clobber(builder, description->mask, index);
    for (unsigned i = 0; i < description->def_count; i++) {
        const Operand *op = description->defs[i];
        PartRange storage = builder_storage(builder, op);
        HalfTerms halves = {0};
        while (halves.count < storage.count)
            halves_add(&halves, builder_term(builder, TERM_RESULT, index,
                                             i * RESULT_STRIDE + halves.count / 2,
                                             !builder_is_vector(builder, storage)));
        builder_write_operand(builder, op, all_lanes, &halves);
    }
}

/* Such a def may be written before the sources are read. */
static void spoil_early_clobbers(GraphBuilder *builder, const Instr *mi)
{
    for (int def = 0; def < mi->count; def++) {
        const Operand *op = &mi->operands[def];
        if (!operand_is_physical(op) || !(op->flags & REG_EARLY_CLOBBER) ||
            op->flags & REG_IMPLICIT)
            continue;
        bool is_tied = false;
        for (int use = 0; use < mi->count; use++)
            is_tied |= instr_tied_def(mi, use) == def;
        for (int use = 0; use < instr_explicit_count(mi) && !is_tied; use++)
            if (operand_reads(&mi->operands[use]) && reg_overlaps(mi->operands[use].reg, op->reg))
                builder_forget(builder, builder_storage(builder, op));
    }
}

static bool lacks_tuple(const Instr *mi)
{
    bool has_tuple = false;
    FOR_OPERANDS (op, mi)
        has_tuple |= operand_is_reg(op) && op->reg && !is_in_table(mi, op) &&
                     (op->flags & REG_IMPLICIT || !instr_is(mi, IS_VOP1 | IS_VOP3 | IS_SOP1));
    return !has_tuple;
}

/* The return address is among the registers that a function must preserve. */
static bool is_expanded_return(const Instr *mi)
{
    return mi->opcode == OP_S_SETPC_B64_return && operand_is_reg(&mi->operands[0]) &&
           mi->operands[0].reg == REG_OF_DWORDS(30, 2) && mi->operands[0].flags & REG_UNDEF;
}

void computation_translate(GraphBuilder *builder)
{
    Instr said = *builder->mi;
    const Instr *mi = &said;
    if (is_expanded_return(mi)) {
        said.opcode = OP_SI_RETURN;
        said.operands++;
        said.count--;
    }
    if (opcode_has(mi->opcode, TRAIT_RELATIVE) && lacks_tuple(mi))
        builder_refuse(builder, "does not say which registers it may index");
    spoil_early_clobbers(builder, mi);

    bool per_lane = works_per_lane(mi->opcode);
    InstrDescription description = {
        builder, mi, begin(builder, kind_of(&builder->fn->gpu, mi), usual_opcode(mi->opcode)),
        lanes_read(mi, per_lane), .defs = g_newa(const Operand *, mi->count + 8)};
    Computation *computation = &description.computation;
    describe_operands(&description);
    describe_unnamed_uses(&description);
    for (unsigned i = 0; i < description.def_count; i++) {
        PartRange storage = builder_storage(builder, description.defs[i]);
        bool is_vector = builder_is_vector(builder, storage);
        description.names_vector |= is_vector;
        if (storage.count && storage.location == phys_first_dword(REG_EXEC))
            computation->exec_result = i * RESULT_STRIDE;
        add_word(builder, WORD_DEF | storage.count << 8 | !is_vector << 16);
    }
    /* A copy of scc gives a mask in a virtual register, and 0 or 1 in a physical one. */
    for (int i = 0; i < 2 && instr_is_copy(mi); i++) {
        const Operand *op = &mi->operands[i];
        add_word(builder, operand_is_physical(op) ? op->reg : NO_REG);
        description.names_vector = true;
    }
    if (description.sources < 2 || !computation->source_uses)
        computation->commuted = NO_OPCODE;
    computation->exec_use = !description.names_vector ? EXEC_UNUSED
                            : per_lane                ? EXEC_PER_LANE
                                                      : EXEC_ACROSS;
    end_description(builder, computation);
    for (uint32_t i = 0; i < computation->use_count && mi->count < builder->mi->count; i++) {
        TermUse *use = graph_use(builder->graph, computation->first_use + i);
        use->operand = (int16_t)(use->operand + (use->operand >= 0));
    }
    add_pins(&description);
    add_kept(&description);
    write_results(&description, finish(builder, computation));
}

static bool adds_to(const Instr *mi, Opcode opcode, Reg reg)
{
    return mi && mi->flags & INSTR_BUNDLED && mi->opcode == opcode && instr_is_understood(mi) &&
           operand_is_reg(&mi->operands[0]) && mi->operands[0].reg == reg &&
           operand_is_reg(&mi->operands[1]) && mi->operands[1].reg == reg;
}

static void add_relocation(GraphBuilder *builder, const Operand *op, int64_t distance)
{
    if (op->kind != OPERAND_SYMBOL) {
        add_number(builder, WORD_FIELD, operand_is_imm(op) ? op->imm : 0);
        return;
    }
    const char *flags = op->symbol->target_flags ? op->symbol->target_flags : "";
    add_bytes(builder, op->symbol->name, strlen(op->symbol->name));
    add_bytes(builder, flags, strlen(flags));
    add_number(builder, WORD_FIELD, (int64_t)((uint64_t)op->symbol->number - distance));
}

static bool is_relocation(const Operand *op)
{
    return operand_is_imm(op) || (op->kind == OPERAND_SYMBOL && op->symbol->name);
}

Instr *computation_pc_relative(GraphBuilder *builder)
{
    Instr *mi = builder->mi, *last = mi;
    const Operand *offsets[2];
    /* How far each literal lies from the address that S_GETPC_B64 gives. Up to LLVM 17 the pseudo
     * has these in its offsets already. */
    int64_t distances[2] = {0};
    if (mi->opcode == OP_SI_PC_ADD_REL_OFFSET) {
        offsets[0] = &mi->operands[1];
        offsets[1] = &mi->operands[2];
        if (version_of(builder->fn) < 18)
            memcpy(distances, (int64_t[]){4, 12}, sizeof distances);
    } else if (mi->opcode == OP_S_GETPC_B64 && operand_is_physical(&mi->operands[0])) {
        Reg low = phys_subreg(mi->operands[0].reg, SUBREG_OF_DWORDS(0, 1));
        Reg high = phys_subreg(mi->operands[0].reg, SUBREG_OF_DWORDS(1, 1));
        bool extends = adds_to(mi->next, OP_S_SEXT_I32_I16, high);
        Instr *add = extends ? mi->next->next : mi->next;
        if ((!extends && builder->fn->gpu.generation == 12) || !adds_to(add, OP_S_ADD_U32, low) ||
            !adds_to(add->next, OP_S_ADDC_U32, high))
            return NULL;
        last = add->next;
        offsets[0] = &add->operands[2];
        offsets[1] = &last->operands[2];
        memcpy(distances, (int64_t[]){4 + 4 * extends, 12 + 4 * extends}, sizeof distances);
    } else {
        return NULL;
    }
    if (offsets[0]->kind != OPERAND_SYMBOL || !is_relocation(offsets[0]) ||
        !is_relocation(offsets[1]))
        return NULL;
    Computation computation = begin(builder, COMPUTES_VALUE, OP_SI_PC_ADD_REL_OFFSET);
    for (unsigned i = 0; i < 2; i++)
        add_relocation(builder, offsets[i], distances[i]);
    end_description(builder, &computation);
    uint32_t index = finish(builder, &computation);
    HalfTerms halves = {0};
    for (unsigned dword = 0; dword < 2; dword++)
        halves_add(&halves, builder_term(builder, TERM_RESULT, index, dword, true));
    builder_write_operand(builder, &mi->operands[0], true, &halves);
    builder_set(builder, phys_first_dword(REG_SCC),
                builder_term(builder, TERM_RESULT, index, RESULT_STRIDE, true));
    return last;
}

bool computation_agrees(const ValueGraph *graph_a, const Computation *a, const ValueGraph *graph_b,
                        const Computation *b, bool swapped)
{
    if ((swapped ? a->commuted != b->opcode || !b->commuted : a->opcode != b->opcode) ||
        a->kind != b->kind || a->exec_use != b->exec_use || a->word_count != b->word_count ||
        a->use_count != b->use_count || a->pin_count != b->pin_count ||
        a->modifiers[0] != b->modifiers[swapped] || a->modifiers[1] != b->modifiers[!swapped])
        return false;
    const uint32_t *words_a = (uint32_t *)graph_a->words->data,
                   *words_b = (uint32_t *)graph_b->words->data;
    for (uint32_t i = 0; i < a->word_count; i++)
        if (words_a[a->first_word + i] != words_b[b->first_word + i])
            return false;
    for (uint32_t i = 0; i < a->pin_count; i++)
        if (words_a[a->first_pin + i] && words_a[a->first_pin + i] != words_b[b->first_pin + i])
            return false;
    return true;
}
