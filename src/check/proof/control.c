/* PHIs, branches, and the operations that lane masks are made with. Those are spelled out dword by
 * dword as AND, OR, XOR and ANDN2, so that masks.c has only four to understand. */
#include "check/proof/computation.h"

void control_plan_phis(GraphBuilder *builder)
{
    FOR_ALL_INSTRS (mi, builder->fn) {
        if (!instr_is_phi(mi) || !mi->count)
            continue;
        builder->mi = mi;
        if (mi->prev && !instr_is_phi(mi->prev))
            builder_refuse(builder, "is not at the top of its block");
        PartRange result = builder_storage(builder, &mi->operands[0]);
        builder->phi_locations[mi->id] = builder_new_locations(builder, (result.count + 1) / 2,
                                                               builder_is_vector(builder, result));
        for (int i = 1; i + 1 < mi->count; i += 2) {
            PartRange source = builder_storage(builder, &mi->operands[i]);
            if (mi->operands[i + 1].kind != OPERAND_BLOCK || !source.count ||
                builder_is_vector(builder, source) > builder_is_vector(builder, result)) {
                builder_refuse(builder, "has an operand that it cannot copy");
                continue;
            }
            GPtrArray **list = &builder->phi_sources[mi->operands[i + 1].block->id];
            *list = *list ? *list : g_ptr_array_new();
            g_ptr_array_add(*list, mi);
            g_ptr_array_add(*list, (void *)&mi->operands[i]);
        }
    }
}

static PartRange phi_storage(GraphBuilder *builder, Instr *phi)
{
    builder->mi = phi;
    return (PartRange){builder->phi_locations[phi->id], 0,
                       builder_storage(builder, &phi->operands[0]).count};
}

/* A vector goes before the terminators, which may switch lanes off. A scalar goes after them, as
 * they may define it. */
void control_feed_phis(GraphBuilder *builder, const Block *block, const Block *successor)
{
    const GPtrArray *list = builder->phi_sources[block->id];
    for (unsigned i = 0; list && i < list->len; i += 2) {
        Instr *phi = list->pdata[i];
        PartRange storage = phi_storage(builder, phi);
        HalfTerms halves;
        if (builder_is_vector(builder, storage) ? successor != NULL : successor != phi->block)
            continue;
        builder_read_operand(builder, list->pdata[i + 1], false, &halves);
        builder_write(builder, storage, false, &halves);
    }
}

static void take_phis(GraphBuilder *builder, Block *block, bool vectors)
{
    FOR_INSTRS (mi, block) {
        if (!instr_is_phi(mi) || !mi->count)
            continue;
        PartRange storage = phi_storage(builder, mi);
        HalfTerms halves;
        if (builder_is_vector(builder, storage) != vectors)
            continue;
        builder_read(builder, storage, false, &halves);
        builder_write_operand(builder, &mi->operands[0], false, &halves);
    }
}

/* One or two dwords, and the operand that they came from. */
typedef struct MaskBits {
    unsigned count;
    TermUse uses[2];
} MaskBits;

static MaskBits bits_of_halves(GraphBuilder *builder, const HalfTerms *halves, TermUse origin)
{
    MaskBits bits = {.count = halves->count / 2};
    for (unsigned i = 0; i < bits.count; i++) {
        bits.uses[i] = origin;
        bits.uses[i].term = builder_join(builder, halves->refs[2 * i], halves->refs[2 * i + 1]);
    }
    return bits;
}

static MaskBits read_physical(GraphBuilder *builder, Reg reg)
{
    HalfTerms halves;
    builder_read(builder, builder_physical(reg), true, &halves);
    return bits_of_halves(builder, &halves,
                          (TermUse){.reg = reg, .operand = -1, .is_scalar = true});
}

static MaskBits read_exec(GraphBuilder *builder)
{
    return read_physical(builder, gpu_exec(&builder->fn->gpu));
}

static bool fits(GraphBuilder *builder, int index, unsigned dwords)
{
    const Operand *op = &builder->mi->operands[index];
    PartRange storage = builder_storage(builder, op);
    return operand_is_imm(op) ? index >= opcode_def_count(builder->mi->opcode)
                              : storage.count == 2 * dwords && !builder_is_vector(builder, storage);
}

static MaskBits read_operand(GraphBuilder *builder, int index, unsigned dwords)
{
    const Operand *op = &builder->mi->operands[index];
    HalfTerms halves;
    moves_read_source(builder, op, 2 * dwords, &halves);
    return bits_of_halves(
        builder, &halves,
        (TermUse){0, operand_is_reg(op) ? op->reg : NO_REG, op->subreg, index, .is_scalar = true});
}

static HalfTerms halves_of(MaskBits bits)
{
    HalfTerms halves = {0};
    for (unsigned i = 0; i < bits.count; i++)
        halves_add(&halves, bits.uses[i].term);
    return halves;
}

static void write_result(GraphBuilder *builder, MaskBits bits)
{
    HalfTerms halves = halves_of(bits);
    builder_write_operand(builder, &builder->mi->operands[0], true, &halves);
}

static void write_physical(GraphBuilder *builder, Reg reg, MaskBits bits)
{
    HalfTerms halves = halves_of(bits);
    builder_write(builder, builder_physical(reg), true, &halves);
}

static void write_exec(GraphBuilder *builder, MaskBits bits)
{
    write_physical(builder, gpu_exec(&builder->fn->gpu), bits);
    builder_note_exec(builder);
}

TermRef control_fold(const ValueGraph *graph, Opcode opcode, TermRef a, TermRef b)
{
    bool is_and = opcode == OP_S_AND_B32;
    for (unsigned turn = 0; turn < (opcode == OP_S_ANDN2_B32 ? 1U : 2U); turn++) {
        TermRef kept = turn ? b : a, other = turn ? a : b;
        if (graph_is_constant(graph, other, is_and ? UINT32_MAX : 0))
            return kept;
        if ((is_and || opcode == OP_S_OR_B32) &&
            graph_is_constant(graph, other, is_and ? 0 : UINT32_MAX))
            return other;
    }
    return NO_TERM;
}

static TermRef combine_dwords(GraphBuilder *builder, Opcode opcode, TermUse a, TermUse b)
{
    TermRef folded = control_fold(builder->graph, opcode, a.term, b.term);
    return folded != NO_TERM
               ? folded
               : computation_simple(builder, COMPUTES_VALUE, opcode, (TermUse[]){a, b}, 2);
}

static MaskBits combine(GraphBuilder *builder, Opcode opcode, MaskBits a, MaskBits b)
{
    MaskBits result = {.count = a.count};
    for (unsigned i = 0; i < a.count; i++)
        result.uses[i] = (TermUse){combine_dwords(builder, opcode, a.uses[i], b.uses[i]),
                                   .operand = -1, .is_scalar = true};
    return result;
}

static void set_scc(GraphBuilder *builder, MaskBits bits)
{
    bool is_full = graph_is_constant(builder->graph, bits.uses[0].term, UINT32_MAX);
    TermUse uses[4], zero = {builder_constant(builder, 0), .operand = -1, .is_scalar = true};
    for (unsigned i = 0; i < bits.count; i++) {
        uses[i] = bits.uses[i];
        uses[bits.count + i] = zero;
    }
    Opcode compare = bits.count == 1 ? OP_S_CMP_LG_U32 : OP_S_CMP_LG_U64;
    builder_set(builder, phys_first_dword(REG_SCC),
                is_full
                    ? builder_constant(builder, 1)
                    : computation_simple(builder, COMPUTES_VALUE, compare, uses, 2 * bits.count));
}

typedef struct BitOperation {
    Opcode opcode;
    unsigned dwords;
    bool saves_exec;
} BitOperation;

#define BIT_OPERATION(name)                                                                        \
    case OP_S_##name##_B32:                                                                        \
    case OP_S_##name##_B32_term: return (BitOperation){OP_S_##name##_B32, 1, false};               \
    case OP_S_##name##_B64:                                                                        \
    case OP_S_##name##_B64_term: return (BitOperation){OP_S_##name##_B32, 2, false};               \
    case OP_S_##name##_SAVEEXEC_B32: return (BitOperation){OP_S_##name##_B32, 1, true};            \
    case OP_S_##name##_SAVEEXEC_B64:                                                               \
        return (BitOperation)                                                                      \
        {                                                                                          \
            OP_S_##name##_B32, 2, true                                                             \
        }

static BitOperation bit_operation(Opcode opcode)
{
    switch (opcode) {
        BIT_OPERATION(AND);
        BIT_OPERATION(OR);
        BIT_OPERATION(XOR);
        BIT_OPERATION(ANDN2);
    case OP_S_AND_SAVEEXEC_B32_term: return (BitOperation){OP_S_AND_B32, 1, true};
    case OP_S_AND_SAVEEXEC_B64_term: return (BitOperation){OP_S_AND_B32, 2, true};
    default: return (BitOperation){0};
    }
}

static bool translate_bits(GraphBuilder *builder, BitOperation operation)
{
    unsigned dwords = operation.dwords;
    if (!fits(builder, 0, dwords) || !fits(builder, 1, dwords) ||
        (operation.saves_exec ? 32 * dwords != builder->fn->gpu.wave_size
                              : !fits(builder, 2, dwords)))
        return false;
    MaskBits first = read_operand(builder, 1, dwords);
    MaskBits second = operation.saves_exec ? read_exec(builder) : read_operand(builder, 2, dwords);
    MaskBits result = combine(builder, operation.opcode, first, second);
    write_result(builder, operation.saves_exec ? second : result);
    if (operation.saves_exec)
        write_exec(builder, result);
    set_scc(builder, result);
    return true;
}

static bool fits_masks(GraphBuilder *builder, int count)
{
    bool fine = instr_is_understood(builder->mi);
    for (int i = 0; i < count && fine; i++)
        fine = fits(builder, i, builder->fn->gpu.wave_size / 32);
    if (!fine)
        builder_refuse(builder, "has an operand that is no lane mask");
    return fine;
}

static MaskBits read_mask(GraphBuilder *builder, int index)
{
    return read_operand(builder, index, builder->fn->gpu.wave_size / 32);
}

static void restore_exec(GraphBuilder *builder)
{
    bool is_else = builder->mi->opcode == OP_SI_ELSE;
    if (!fits_masks(builder, 1 + is_else))
        return;
    MaskBits exec = read_exec(builder);
    if (is_else)
        builder->before_else = *graph_exec(builder->graph, builder->exec);
    write_exec(builder, combine(builder, OP_S_OR_B32, exec, read_mask(builder, is_else)));
}

static bool is_written_above(const Function *fn, const Instr *mi, const Operand *mask)
{
    if (operand_is_virtual(mask)) {
        FOR_DEFS (def, fn, mask->reg)
            if (def->instr->block == mi->block && !instr_is_phi(def->instr) &&
                instr_precedes(def->instr, mi))
                return true;
        return false;
    }
    for (const Instr *above = mi->prev; above && operand_is_reg(mask); above = above->prev)
        if (instr_writes(above, mask->reg))
            return true;
    return false;
}

/* si-lower-control-flow puts the restore of exec at the top of the block if it can. */
void control_enter_block(GraphBuilder *builder, Block *block)
{
    take_phis(builder, block, false);
    FOR_INSTRS (mi, block) {
        int mask = mi->opcode == OP_SI_ELSE;
        if ((mi->opcode != OP_SI_END_CF && !mask) || mi->count <= mask ||
            is_written_above(builder->fn, mi, &mi->operands[mask]))
            continue;
        builder->mi = mi;
        bitset_add(builder->hoisted, mi->id);
        restore_exec(builder);
    }
    take_phis(builder, block, true);
}

static void translate_else(GraphBuilder *builder)
{
    MaskBits saved = read_exec(builder), exec = saved;
    saved.uses[0].term = builder->before_else.low;
    saved.uses[1].term = builder->before_else.high;
    MaskBits waiting = combine(builder, OP_S_AND_B32, exec, saved);
    write_result(builder, waiting);
    write_exec(builder, combine(builder, OP_S_XOR_B32, exec, waiting));
}

static bool translate_pseudo(GraphBuilder *builder)
{
    Opcode opcode = builder->mi->opcode;
    MaskBits exec, lanes;
    if ((opcode == OP_SI_END_CF || opcode == OP_SI_ELSE) &&
        !bitset_has(builder->hoisted, builder->mi->id))
        restore_exec(builder);
    if (opcode == OP_SI_IF && fits_masks(builder, 2)) {
        exec = read_exec(builder);
        lanes = combine(builder, OP_S_AND_B32, exec, read_mask(builder, 1));
        write_result(builder, combine(builder, OP_S_XOR_B32, lanes, exec));
        write_exec(builder, lanes);
    } else if (opcode == OP_SI_ELSE && fits_masks(builder, 2)) {
        translate_else(builder);
    } else if (opcode == OP_SI_IF_BREAK && fits_masks(builder, 3)) {
        exec = read_exec(builder);
        lanes = combine(builder, OP_S_AND_B32, exec, read_mask(builder, 1));
        write_result(builder, combine(builder, OP_S_OR_B32, lanes, read_mask(builder, 2)));
    } else if (opcode == OP_SI_LOOP && fits_masks(builder, 1)) {
        exec = read_exec(builder);
        write_exec(builder, combine(builder, OP_S_ANDN2_B32, exec, read_mask(builder, 0)));
    } else if (opcode == OP_ENTER_STRICT_WWM && fits_masks(builder, 1)) {
        exec = read_exec(builder);
        write_result(builder, exec);
        exec.uses[0].term = exec.uses[1].term = builder_constant(builder, UINT32_MAX);
        write_exec(builder, exec);
    } else if (opcode != OP_SI_END_CF) {
        return false;
    }
    builder_forget(builder, builder_physical(REG_SCC));
    return true;
}

static void translate_branch(GraphBuilder *builder, Reg tested)
{
    const Instr *mi = builder->mi;
    MaskBits bits = read_physical(builder, tested);
    FOR_OPERANDS (op, mi) {
        if (!operand_is_use(op) || !operand_is_physical(op) || !reg_overlaps(op->reg, tested))
            continue;
        for (unsigned i = 0; i < bits.count; i++) {
            bits.uses[i].operand = (int16_t)(op - mi->operands);
            if (op->flags & REG_UNDEF && !reg_overlaps(tested, REG_EXEC))
                bits.uses[i].term = term_ref(UNDEF_TERM);
        }
    }
    if (mi->opcode == OP_SI_BR_UNDEF)
        bits.uses[0].term = term_ref(UNDEF_TERM);
    computation_simple(builder, COMPUTES_BRANCH, OP_S_CBRANCH_SCC1, bits.uses, bits.count);
}

bool control_translate(GraphBuilder *builder)
{
    BitOperation operation = bit_operation(builder->mi->opcode);
    if (operation.opcode)
        return translate_bits(builder, operation);
    bool is_pseudo = translate_pseudo(builder);
    Reg tested = segments_branch_test(builder->fn, builder->mi).reg;
    if (tested)
        translate_branch(builder, tested);
    return is_pseudo || tested || builder->mi->opcode == OP_S_BRANCH;
}
