/* Instructions that only move values: copies, moves of constants, spills and reloads. They leave
 * nothing in the graph but a new place for a term. */
#include "analysis/exec/whole_wave.h"
#include "check/proof/computation.h"
#include "function/frame.h"
#include "target/modifiers.h"
#include "target/traits.h"

enum { SLOT_DWORDS = 32, LEAST_INLINE = -16 };

static bool is_lane_number(const GraphBuilder *builder, const Operand *op)
{
    return operand_is_imm(op) && op->imm >= 0 && op->imm < builder->fn->gpu.wave_size;
}

static bool is_dword(GraphBuilder *builder, const Operand *op, bool is_vector)
{
    PartRange storage = builder_storage(builder, op);
    return storage.count == 2 && storage.first % 2 == 0 &&
           builder_is_vector(builder, storage) == is_vector;
}

static uint32_t dword_location(PartRange storage)
{
    return storage.location + storage.first / 2;
}

static bool writes_one_lane(GraphBuilder *builder, const Instr *mi)
{
    if (!opcode_has(mi->opcode, TRAIT_WRITES_LANE))
        return false;
    for (int i = 1; i <= 2; i++)
        if (!operand_is_imm(&mi->operands[i]) && !is_dword(builder, &mi->operands[i], false))
            return false;
    return is_dword(builder, &mi->operands[0], true) && is_dword(builder, &mi->operands[3], true);
}

static bool reads_known_lane(GraphBuilder *builder, const Instr *mi)
{
    return opcode_has(mi->opcode, TRAIT_READS_LANE) && mi->opcode != OP_V_READFIRSTLANE_B32 &&
           is_lane_number(builder, &mi->operands[2]) &&
           is_dword(builder, &mi->operands[0], false) && is_dword(builder, &mi->operands[1], true);
}

/* The operand that a plain move takes its value from, or NULL. */
static const Operand *move_source(const Instr *mi)
{
    switch (mi->opcode) {
    case OP_COPY:
    case OP_WWM_COPY:
    case OP_PRED_COPY:
    case OP_S_MOV_B32:
    case OP_S_MOV_B32_term:
    case OP_S_MOV_B64:
    case OP_S_MOV_B64_term:
    case OP_S_MOV_B64_IMM_PSEUDO:
    case OP_V_MOV_B16_t16_e32:
    case OP_V_MOV_B32_e32:
    case OP_V_MOV_B32_e64:
    case OP_V_MOV_B64_e32:
    case OP_V_MOV_B64_e64:
    case OP_V_MOV_B64_PSEUDO:
    case OP_AV_MOV_B32_IMM_PSEUDO:
    case OP_AV_MOV_B64_IMM_PSEUDO:
    case OP_V_ACCVGPR_MOV_B32:
    case OP_V_ACCVGPR_READ_B32_e64:
    case OP_V_ACCVGPR_WRITE_B32_e64:
    case OP_EXIT_STRICT_WWM:
    case OP_EXIT_STRICT_WQM: return instr_explicit_count(mi) == 2 ? &mi->operands[1] : NULL;
    case OP_V_MOV_B16_t16_e64:
        for (int i = 1; i < instr_explicit_count(mi); i++)
            if (i != 2 && !(operand_is_imm(&mi->operands[i]) && !mi->operands[i].imm))
                return NULL;
        return &mi->operands[2];
    default: return NULL;
    }
}

static bool ignores_exec(GraphBuilder *builder, const Instr *mi)
{
    for (int i = 0; i < 2 && mi->opcode == OP_PRED_COPY; i++)
        if (operand_is_reg(&mi->operands[i]) && whole_wave_reason(builder->fn, mi->operands[i].reg))
            return true;
    return mi->opcode == OP_WWM_COPY || opcode_has(mi->opcode, TRAIT_WWM_SPILL);
}

static bool is_spill(const Instr *mi)
{
    return opcode_has(mi->opcode, TRAIT_SPILL_SAVE) || opcode_has(mi->opcode, TRAIT_SPILL_RESTORE);
}

/* The part of a slot that a spill or reload names. It is empty if the slot is plain memory. */
static PartRange slot_storage(GraphBuilder *builder, const Instr *mi)
{
    const Operand *slot = &mi->operands[1], *offset = instr_operand(mi, OPND_OFFSET);
    PartRange data = builder_storage(builder, &mi->operands[0]);
    bool is_vector = !opcode_has(mi->opcode, TRAIT_SGPR_SPILL);
    if (!data.count || slot->kind != OPERAND_FRAME || slot->symbol->fixed)
        return (PartRange){0};
    const FrameSlot *object = frame_slot_of_operand(builder->fn, slot);
    int64_t start = !offset ? 0 : operand_is_imm(offset) ? offset->imm : -1;
    int64_t size = object ? MIN(object->size, 4 * SLOT_DWORDS) : 4 * SLOT_DWORDS;
    if (start < 0 || start % 2 || start > size - 2 * data.count ||
        builder_is_vector(builder, data) != is_vector) {
        builder_refuse(builder, "does not fit its slot");
        return (PartRange){0};
    }
    void *key = GUINT_TO_POINTER(slot->symbol->number);
    uint32_t location = GPOINTER_TO_UINT(g_hash_table_lookup(builder->slots, key));
    if (!location) {
        location = builder_new_locations(builder, (size + 3) / 4, is_vector);
        g_hash_table_insert(builder->slots, key, GUINT_TO_POINTER(location));
    }
    if (builder_location(builder, location)->is_vector != is_vector)
        builder_refuse(builder, "shares a slot between SGPRs and VGPRs");
    return (PartRange){location, start / 2, data.count};
}

typedef struct Transfer {
    PartRange to, from;
} Transfer;

/* Both are empty unless it copies one place to another. */
static Transfer transfer_of(GraphBuilder *builder, const Instr *mi)
{
    const Operand *source = move_source(mi);
    if (source)
        return (Transfer){builder_storage(builder, &mi->operands[0]),
                          builder_storage(builder, source)};
    if (!is_spill(mi))
        return (Transfer){0};
    PartRange slot = slot_storage(builder, mi), data = builder_storage(builder, &mi->operands[0]);
    return opcode_has(mi->opcode, TRAIT_SPILL_SAVE) ? (Transfer){slot, data}
                                                    : (Transfer){data, slot};
}

static bool moves_one_vector(const GraphBuilder *builder, Transfer transfer)
{
    return transfer.to.count == 2 && transfer.from.count == 2 &&
           (transfer.to.first | transfer.from.first) % 2 == 0 &&
           builder_is_vector(builder, transfer.to) && builder_is_vector(builder, transfer.from);
}

/* It returns whether they are new. */
static bool give_lanes(GraphBuilder *builder, uint32_t location)
{
    if (builder_location(builder, location)->lanes)
        return false;
    uint32_t lanes = builder_new_locations(builder, builder->fn->gpu.wave_size, false);
    ValueLocation *whole = builder_location(builder, location);
    whole->lanes = lanes;
    for (unsigned lane = 0; lane < builder->fn->gpu.wave_size; lane++)
        builder_location(builder, lanes + lane)->initial =
            builder_term(builder, TERM_LANE, whole->initial, lane, 0);
    return true;
}

static bool may_fill_exec(const Instr *mi)
{
    return mi->count > 1 && operand_is_imm(&mi->operands[1]) && mi->operands[1].imm == -1;
}

/* Which places get lanes affects only how much can be proved. */
void moves_track_lanes(GraphBuilder *builder)
{
    g_autoptr(GArray) transfers = g_array_new(false, false, sizeof(Transfer));
    bool exec_is_full = false;
    FOR_ALL_INSTRS (mi, builder->fn) {
        builder->mi = mi;
        if (!mi->operands || !instr_is_understood(mi))
            continue;
        if (is_spill(mi))
            slot_storage(builder, mi);
        if (writes_one_lane(builder, mi) && is_lane_number(builder, &mi->operands[2])) {
            builder->tracked_lanes |= UINT64_C(1) << mi->operands[2].imm;
            give_lanes(builder, dword_location(builder_storage(builder, &mi->operands[0])));
        } else if (instr_is(mi, IS_SALU) && instr_writes(mi, REG_EXEC)) {
            exec_is_full = may_fill_exec(mi);
        } else if (exec_is_full || ignores_exec(builder, mi)) {
            Transfer transfer = transfer_of(builder, mi);
            if (moves_one_vector(builder, transfer))
                g_array_append_val(transfers, transfer);
        }
    }
    enum { MOST_ROUNDS = 16 };
    bool grew = builder->tracked_lanes;
    for (unsigned round = 0; grew && round < MOST_ROUNDS; round++) {
        grew = false;
        for (unsigned i = 0; i < transfers->len; i++) {
            const Transfer *transfer = &g_array_index(transfers, Transfer, i);
            if (builder_location(builder, dword_location(transfer->from))->lanes)
                grew |= give_lanes(builder, dword_location(transfer->to));
        }
    }
}

/* What some lanes of a register hold, taken before a write that may overwrite that register. */
typedef struct LaneTerms {
    uint64_t known;
    TermRef refs[64];
} LaneTerms;

static void take_lanes(GraphBuilder *builder, PartRange from, LaneTerms *terms)
{
    uint32_t lanes = builder_location(builder, dword_location(from))->lanes;
    terms->known = lanes ? builder->tracked_lanes : 0;
    for (unsigned lane = 0; lane < 64; lane++)
        if (terms->known >> lane & 1)
            terms->refs[lane] = builder_get(builder, lanes + lane);
}

static void put_lanes(GraphBuilder *builder, PartRange to, const LaneTerms *terms)
{
    uint32_t lanes = builder_location(builder, dword_location(to))->lanes;
    for (unsigned lane = 0; lanes && lane < 64; lane++)
        if (terms->known >> lane & 1)
            builder_set(builder, lanes + lane, terms->refs[lane]);
}

static TermRef read_scalar(GraphBuilder *builder, const Operand *op)
{
    HalfTerms halves = {0};
    moves_read_source(builder, op, 2, &halves);
    return builder_join(builder, halves.refs[0], halves.refs[1]);
}

static void write_lane(GraphBuilder *builder, const Instr *mi)
{
    const Operand *old = &mi->operands[3];
    if (operand_is_physical(old) && operand_is_physical(mi->operands) &&
        old->reg != mi->operands[0].reg)
        builder_refuse(builder, "has tied operands in different registers");
    PartRange from = builder_storage(builder, old);
    LaneTerms terms;
    HalfTerms halves;
    take_lanes(builder, from, &terms);
    TermRef value = read_scalar(builder, &mi->operands[1]),
            lane = read_scalar(builder, &mi->operands[2]);
    TermRef rest = builder_get(builder, dword_location(from));
    halves.count = 0;
    halves_add(&halves, builder_term(builder, TERM_INSERT, value, rest, lane));
    builder_write_operand(builder, &mi->operands[0], true, &halves);
    if (!is_lane_number(builder, &mi->operands[2]))
        return;
    terms.known |= UINT64_C(1) << mi->operands[2].imm;
    terms.refs[mi->operands[2].imm] = value;
    put_lanes(builder, builder_storage(builder, &mi->operands[0]), &terms);
}

static void read_lane(GraphBuilder *builder, const Instr *mi)
{
    uint32_t from = dword_location(builder_storage(builder, &mi->operands[1]));
    uint32_t lanes = builder_location(builder, from)->lanes, lane = mi->operands[2].imm;
    HalfTerms halves = {0};
    /* LLVM 14 to 17 flag the VGPR `undef` where it is reserved, so the flag says nothing here. */
    if (lanes && builder->tracked_lanes >> lane & 1)
        halves_add(&halves, builder_get(builder, lanes + lane));
    else
        halves_add(&halves, builder_term(builder, TERM_LANE, builder_get(builder, from), lane, 0));
    builder_write_operand(builder, &mi->operands[0], true, &halves);
}

bool moves_read_source(GraphBuilder *builder, const Operand *op, unsigned parts, HalfTerms *halves)
{
    halves->count = 0;
    if (operand_is_reg(op)) {
        builder_read_operand(builder, op, false, halves);
        return halves->count == parts;
    }
    if (!operand_is_imm(op) || parts > 4)
        return false;
    /* LLVM's versions disagree on how a negative 32-bit literal is widened. */
    Opcode opcode = builder->mi->opcode;
    bool is_unsure = parts > 2 && !gpu_has(&builder->fn->gpu, FEATURE_64_BIT_LITERALS) &&
                     op->imm >= INT32_MIN && op->imm < LEAST_INLINE &&
                     opcode != OP_S_MOV_B64_IMM_PSEUDO && opcode != OP_V_MOV_B64_PSEUDO &&
                     opcode != OP_AV_MOV_B64_IMM_PSEUDO;
    for (unsigned dword = 0; 2 * dword < parts; dword++)
        halves_add(halves, is_unsure ? builder_literal(builder, op->imm, dword)
                                     : builder_constant(builder, (uint64_t)op->imm >> 32 * dword));
    return true;
}

static bool is_scc(PartRange storage)
{
    return storage.count && storage.location == phys_first_dword(REG_SCC);
}

/* A copy to an SGPR picks a lane, and one to or from scc converts. */
static bool keeps_bits(const GraphBuilder *builder, PartRange to, PartRange from)
{
    return to.count && from.count && is_scc(to) == is_scc(from) &&
           (builder_is_vector(builder, to) || !builder_is_vector(builder, from));
}

static bool copy(GraphBuilder *builder, const Instr *mi, Transfer transfer)
{
    if (!keeps_bits(builder, transfer.to, transfer.from))
        return false;
    bool saves = opcode_has(mi->opcode, TRAIT_SPILL_SAVE), all_lanes = ignores_exec(builder, mi);
    const Operand *source = saves ? &mi->operands[0] : move_source(mi);
    bool moves_lanes = builder->tracked_lanes && (all_lanes || builder_exec_is_full(builder)) &&
                       moves_one_vector(builder, transfer) &&
                       !(source && source->flags & REG_UNDEF);
    LaneTerms terms;
    HalfTerms halves;
    if (moves_lanes)
        take_lanes(builder, transfer.from, &terms);
    if (source)
        builder_read_operand(builder, source, all_lanes, &halves);
    else
        builder_read(builder, transfer.from, all_lanes, &halves);
    if (saves)
        builder_write(builder, transfer.to, all_lanes, &halves);
    else
        builder_write_operand(builder, &mi->operands[0], all_lanes, &halves);
    if (moves_lanes)
        put_lanes(builder, transfer.to, &terms);
    return true;
}

static bool move_constant(GraphBuilder *builder, const Instr *mi, Operand source)
{
    PartRange to = builder_storage(builder, &mi->operands[0]);
    HalfTerms halves = {0};
    bool is_address = source.kind == OPERAND_FRAME ||
                      (source.kind == OPERAND_SYMBOL && source.symbol->target_flags &&
                       g_str_has_prefix(source.symbol->target_flags, "amdgpu-abs32"));
    if (is_address && to.count == 2) {
        GPtrArray *symbols = builder->graph->symbols;
        g_ptr_array_add(symbols, computation_spell_address(builder, &source));
        halves_add(&halves, builder_term(builder, TERM_SYMBOL, symbols->len - 1, 0, 0));
    } else if (is_scc(to) || !moves_read_source(builder, &source, to.count, &halves)) {
        return false;
    }
    builder_write_operand(builder, &mi->operands[0], false, &halves);
    return true;
}

static uint32_t reverse_bits(uint32_t bits)
{
    uint32_t reversed = 0;
    for (unsigned bit = 0; bit < 32; bit++)
        reversed |= (bits >> bit & 1) << (31 - bit);
    return reversed;
}

/* The short ways to spell a constant. */
static bool move_spelled_constant(GraphBuilder *builder, const Instr *mi)
{
    if (!operand_is_imm(&mi->operands[1]))
        return false;
    uint32_t bits = mi->operands[1].imm;
    bits = mi->opcode == OP_S_MOVK_I32      ? (uint32_t)(int16_t)bits
           : mi->opcode == OP_V_NOT_B32_e32 ? ~bits
                                            : reverse_bits(bits);
    return move_constant(builder, mi, operand_imm(bits));
}

static SubReg subreg_at(const Instr *mi, int index)
{
    const Operand *op = &mi->operands[index];
    return op->kind == OPERAND_SUBREG_INDEX ? op->subreg
           : operand_is_imm(op)             ? subreg_of_llvm_index(op->imm)
                                            : 0;
}

/* Puts the operand at `index` into the part of `whole` that the next operand names. */
static bool place_piece(GraphBuilder *builder, const Instr *mi, int index, HalfTerms *whole)
{
    SubReg subreg = index + 1 < mi->count ? subreg_at(mi, index + 1) : 0;
    HalfTerms piece;
    if (!subreg || subreg_first(subreg) + subreg_parts(subreg) > whole->count ||
        !keeps_bits(builder, builder_storage(builder, &mi->operands[0]),
                    builder_storage(builder, &mi->operands[index])))
        return false;
    builder_read_operand(builder, &mi->operands[index], false, &piece);
    for (unsigned i = 0; i < subreg_parts(subreg); i++)
        whole->refs[subreg_first(subreg) + i] =
            i < piece.count ? piece.refs[i] : term_ref(UNDEF_TERM) | TERM_HIGH;
    return true;
}

static bool assemble(GraphBuilder *builder, const Instr *mi)
{
    PartRange to = builder_storage(builder, &mi->operands[0]);
    HalfTerms whole = {0};
    while (whole.count < to.count)
        halves_add(&whole, term_ref(UNDEF_TERM));
    if (mi->opcode == OP_INSERT_SUBREG &&
        !(keeps_bits(builder, to, builder_storage(builder, &mi->operands[1])) &&
          moves_read_source(builder, &mi->operands[1], to.count, &whole)))
        return false;
    for (int i = mi->opcode == OP_INSERT_SUBREG ? 2 : 1; i < instr_explicit_count(mi); i += 2)
        if (!place_piece(builder, mi, i, &whole))
            return false;
    builder_write_operand(builder, &mi->operands[0], false, &whole);
    return true;
}

static bool move_pair(GraphBuilder *builder, const Instr *mi)
{
    HalfTerms pair = {0}, source;
    for (int i = opcode_operand_index(mi->opcode, OPND_SRC1) + 1; i < instr_explicit_count(mi); i++)
        if (!operand_is_imm(&mi->operands[i]) || mi->operands[i].imm)
            return false;
    for (unsigned half = 0; half < 2; half++) {
        const Operand *op = instr_operand(mi, OPND_SRC0 + half);
        const Operand *modifiers = instr_operand(mi, OPND_SRC0_MODIFIERS + half);
        if (!operand_is_imm(modifiers) || modifiers->imm & (MODIFIER_NEG | MODIFIER_ABS))
            return false;
        unsigned first = modifiers->imm & MODIFIER_OP_SEL ? 2 : 0;
        if (!moves_read_source(builder, op, operand_is_imm(op) ? 2 : 4, &source) ||
            first >= source.count)
            return false;
        pair.refs[pair.count++] = source.refs[first];
        pair.refs[pair.count++] = source.refs[first + 1];
    }
    builder_write_operand(builder, &mi->operands[0], false, &pair);
    return true;
}

/* In allocated code the hardware knows only the two results. */
static bool swap(GraphBuilder *builder, const Instr *mi)
{
    bool is_allocated = operand_is_physical(&mi->operands[0]);
    HalfTerms first, second;
    if (is_allocated && !(operand_same(&mi->operands[0], &mi->operands[3]) &&
                          operand_same(&mi->operands[1], &mi->operands[2])))
        return false;
    builder_read_operand(builder, &mi->operands[2], false, &first);
    builder_read_operand(builder, &mi->operands[3], false, &second);
    builder_write_operand(builder, &mi->operands[0], false, &first);
    builder_write_operand(builder, &mi->operands[1], false, &second);
    return true;
}

/* It emits no code, so its result has a value only if that is there already. */
static void translate_kill(GraphBuilder *builder, const Instr *mi)
{
    const Operand *def = mi->operands;
    if (!mi->count || !operand_is_def(def) || def->flags & REG_IMPLICIT)
        return;
    FOR_OPERANDS (op, mi)
        if (operand_reads(op) && reg_overlaps(op->reg, def->reg))
            return;
    builder_write_operand(builder, def, false, &(HalfTerms){0});
}

/* Within S_SET_GPR_IDX_ON, older versions of LLVM mark an indexed move only by its use of m0. */
static bool is_indexed(const Instr *mi)
{
    for (int i = instr_explicit_count(mi); i < mi->count && instr_is(mi, IS_VALU); i++)
        if (operand_is_use(&mi->operands[i]) && mi->operands[i].reg == REG_M0)
            return true;
    return false;
}

bool moves_translate(GraphBuilder *builder)
{
    const Instr *mi = builder->mi;
    if (!mi->operands)
        return mi->opcode == OP_KILL;
    const Operand *source = move_source(mi);
    if (source && is_indexed(mi))
        builder_refuse(builder, "is indexed by m0");
    if (source && !operand_is_reg(source))
        return move_constant(builder, mi, *source);
    if (source || is_spill(mi))
        return copy(builder, mi, transfer_of(builder, mi));
    switch (mi->opcode) {
    case OP_IMPLICIT_DEF:
    case OP_INIT_UNDEF:
        builder_write_operand(builder, &mi->operands[0], false, &(HalfTerms){0});
        return true;
    case OP_KILL: translate_kill(builder, mi); return true;
    case OP_REG_SEQUENCE:
    case OP_INSERT_SUBREG: return assemble(builder, mi);
    case OP_S_MOVK_I32:
    case OP_S_BREV_B32:
    case OP_V_BFREV_B32_e32:
    case OP_V_NOT_B32_e32: return move_spelled_constant(builder, mi);
    case OP_V_PK_MOV_B32: return move_pair(builder, mi);
    case OP_V_SWAP_B16:
    case OP_V_SWAP_B32: return swap(builder, mi);
    default: break;
    }
    if (writes_one_lane(builder, mi))
        write_lane(builder, mi);
    else if (reads_known_lane(builder, mi))
        read_lane(builder, mi);
    else
        return false;
    return true;
}
