/* Any instruction that is no move, as an operation of unknown meaning on its operands. All the
 * proof needs to know is what it reads and writes, in which lanes, and whether it may be moved. */
#include "analysis/exec/whole_wave.h"
#include "check/proof/classify.h"
#include "check/proof/computation.h"
#include "function/conventions.h"
#include "target/dwords.h"
#include "target/modifiers.h"
#include "target/traits.h"

enum { LEAST_INLINE = -16, MOST_INLINE = 64 };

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
    computation_add_word(description->builder, WORD_USE | (parts + 1) / 2 << 8);
    if (description->sources == 0)
        computation->source_uses = (parts + 1) / 2;
    if (description->sources++ == 1 && computation->source_uses != (parts + 1) / 2)
        computation->commuted = NO_OPCODE;
}

static void describe_register(InstrDescription *description, const Operand *op, int index)
{
    GraphBuilder *builder = description->builder;
    int tied = index < 0 ? -1 : instr_tied_def(description->mi, index);
    Operand read = *op;
    /* The encoding has one register for a def and the use that is tied to it. */
    if (tied >= 0 && operand_is_physical(op) &&
        operand_is_physical(&description->mi->operands[tied]) &&
        phys_first_part(op->reg) != phys_first_part(description->mi->operands[tied].reg))
        builder_refuse(builder, "has tied operands in different registers");
    bool is_vector = builder_is_vector(builder, builder_storage(builder, &read));
    LanesRead lanes = description->lanes;
    if (is_vector && op->flags & REG_IMPLICIT && whole_wave_reason(builder->fn, op->reg) &&
        !instr_is(description->mi, IS_CALL))
        lanes = READS_ALL;
    if (lanes == READS_ALL && is_vector && operand_is_virtual(op) &&
        !whole_wave_reason(builder->fn, op->reg))
        lanes = READS_DEFINED;
    bool is_mask = !is_vector && classify_is_lane_mask(description->mi, op, index);
    /* si-wqm gives V_SET_INACTIVE_B32 the saved exec, and leaves the operand flagged `undef`. */
    if (is_mask || description->mi->opcode == OP_V_SET_INACTIVE_B32)
        read.flags &= is_vector ? UINT16_MAX : ~REG_UNDEF;
    HalfTerms halves;
    builder_read_operand(builder, &read, lanes != READS_ACTIVE, &halves);
    for (unsigned i = 0; i < halves.count; i += 2) {
        TermRef term = i + 1 < halves.count
                           ? builder_join(builder, halves.refs[i], halves.refs[i + 1])
                           : halves.refs[i];
        computation_add_use(builder, (TermUse){term, read.reg, op->subreg, index, !is_vector, lanes,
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
        computation_add_number(description->builder, WORD_FIELD | (name ? name : 256U + index) << 8,
                               imm);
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
                    classify_reads_low_half(mi, info) ||
                    (info->type == TYPE_I64 && imm >= LEAST_INLINE && imm <= MOST_INLINE);
    for (unsigned dword = 0; dword <= is_wide; dword++)
        computation_add_use(
            builder, (TermUse){is_known ? builder_constant(builder, (uint64_t)imm >> 32 * dword)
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
    computation_add_word(builder, WORD_PLACE | description->sources << 8);
    if (op->kind == OPERAND_REG_MASK) {
        description->mask = op->mask;
        computation_add_bytes(builder, op->mask->preserved, sizeof op->mask->preserved);
    } else if (op->kind == OPERAND_SUBREG_INDEX) {
        computation_add_number(builder, WORD_FIELD | (256U + index) << 8, op->subreg);
    } else if (op->kind == OPERAND_TEXT && op->symbol->text[0] == '!') {
        return;
    } else if (op->kind != OPERAND_BLOCK) {
        g_autofree char *text = computation_spell_address(builder, op);
        computation_add_bytes(builder, text, strlen(text));
        /* It may be relative to the instruction's own address. */
        if (op->kind == OPERAND_SYMBOL && instr_is(description->mi, IS_SOP2))
            computation_add_word(builder, builder->past_pc);
    }
}

static void describe_def(InstrDescription *description, const Operand *op)
{
    description->defs[description->def_count++] = op;
}

static const Operand *find_implicit(const Instr *mi, Reg reg, bool is_def)
{
    for (int i = instr_explicit_count(mi); i < mi->count; i++) {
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

/* The implicit operand that reads or writes the tuple around an explicit one, or NULL. */
static const Operand *tuple_around(const Instr *mi, const Operand *base)
{
    for (int i = instr_explicit_count(mi); i < mi->count; i++) {
        const Operand *tuple = &mi->operands[i];
        if (operand_is_reg(tuple) && reg_overlaps(tuple->reg, base->reg) &&
            (operand_is_def(tuple) || !operand_is_def(base)) && !is_in_table(mi, tuple))
            return tuple;
    }
    return NULL;
}

/* The base of an indexed move counts by where it lies in its tuple. */
static void describe_base(InstrDescription *description, const Operand *base)
{
    const Operand *tuple = tuple_around(description->mi, base);
    if (tuple)
        computation_add_number(
            description->builder, WORD_PLACE,
            operand_is_virtual(base)
                ? (int)subreg_first(base->subreg) - (int)subreg_first(tuple->subreg)
                : (int)phys_first_part(base->reg) - (int)phys_first_part(tuple->reg));
}

static void describe_operands(InstrDescription *description)
{
    const Instr *mi = description->mi;
    int explicit_count = instr_explicit_count(mi);
    bool is_fixed = classify_has_fixed_operands(mi->opcode);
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
                computation_add_word(builder, operand_is_physical(op) ? op->reg : NO_REG);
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
        computation_add_use(builder, (TermUse){builder_get(builder, dword), REG_OF_DWORDS(dword, 1),
                                               0, -1, dword < DWORD_VGPR0, .lanes = READS_ALL});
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
    bool all_lanes = classify_is_matrix(opcode) || opcode_has(opcode, TRAIT_WRITES_LANE);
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

/* An indexed move names a base register, and must name the tuple around it too. */
static bool lacks_tuple(const Instr *mi)
{
    for (int i = 0; i < instr_explicit_count(mi); i++)
        if (operand_is_reg(&mi->operands[i]) && tuple_around(mi, &mi->operands[i]))
            return false;
    return instr_is(mi, IS_VOP1 | IS_VOP3 | IS_SOP1 | IS_SDWA | IS_DPP);
}

/* The return address is among the registers that a function must preserve. */
static bool is_expanded_return(const Instr *mi)
{
    return mi->opcode == OP_S_SETPC_B64_return && operand_is_reg(&mi->operands[0]) &&
           mi->operands[0].reg == REG_OF_DWORDS(30, 2) && mi->operands[0].flags & REG_UNDEF;
}

void operation_translate(GraphBuilder *builder)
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

    bool per_lane = classify_works_per_lane(mi->opcode);
    InstrDescription description = {builder, mi,
                                    computation_begin(builder, classify_kind(&builder->fn->gpu, mi),
                                                      classify_opcode(mi->opcode)),
                                    classify_lanes_read(mi, per_lane),
                                    .defs = g_newa(const Operand *, mi->count + 8)};
    Computation *computation = &description.computation;
    describe_operands(&description);
    describe_unnamed_uses(&description);
    for (unsigned i = 0; i < description.def_count; i++) {
        PartRange storage = builder_storage(builder, description.defs[i]);
        bool is_vector = builder_is_vector(builder, storage);
        description.names_vector |= is_vector;
        if (storage.count && storage.location == phys_first_dword(REG_EXEC))
            computation->exec_result = i * RESULT_STRIDE;
        computation_add_word(builder, WORD_DEF | storage.count << 8 | !is_vector << 16);
    }
    /* A copy of scc gives a mask in a virtual register, and 0 or 1 in a physical one. */
    for (int i = 0; i < 2 && instr_is_copy(mi); i++) {
        const Operand *op = &mi->operands[i];
        computation_add_word(builder, operand_is_physical(op) ? op->reg : NO_REG);
        description.names_vector = true;
    }
    if (description.sources < 2 || !computation->source_uses)
        computation->commuted = NO_OPCODE;
    computation->exec_use = !description.names_vector ? EXEC_UNUSED
                            : per_lane                ? EXEC_PER_LANE
                                                      : EXEC_ACROSS;
    const Operand *clamp = instr_operand(mi, OPND_CLAMP);
    computation->carries_up = opcode_has(mi->opcode, TRAIT_CARRIES_UP) &&
                              (!clamp || (operand_is_imm(clamp) && !clamp->imm));
    computation_describe(builder, computation);
    for (uint32_t i = 0; i < computation->use_count && mi->count < builder->mi->count; i++) {
        TermUse *use = graph_use(builder->graph, computation->first_use + i);
        use->operand = (int16_t)(use->operand + (use->operand >= 0));
    }
    add_pins(&description);
    add_kept(&description);
    write_results(&description, computation_finish(builder, computation));
}
