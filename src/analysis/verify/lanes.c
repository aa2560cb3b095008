/* Copies of whole-wave data that leave behind the lanes which exec has switched off. */
#include "analysis/cfg/point.h"
#include "analysis/exec/whole_wave.h"
#include "analysis/live/tracker.h"
#include "analysis/verify/timing/stage.h"
#include "analysis/verify/verifier.h"
#include "text/header.h"
#include "text/producer.h"

static bool fills_exec(const Instr *mi)
{
    switch (mi->opcode) {
    case OP_ENTER_STRICT_WWM:
    case OP_SI_INIT_WHOLE_WAVE: return true;
    case OP_S_OR_SAVEEXEC_B32:
    case OP_S_OR_SAVEEXEC_B64:
    case OP_S_MOV_B32:
    case OP_S_MOV_B64:
    case OP_S_MOV_B32_term:
    case OP_S_MOV_B64_term:
        return mi->count > 1 && operand_is_imm(&mi->operands[1]) &&
               (mi->operands[1].imm == -1 || (mi->operands[1].imm == UINT32_MAX &&
                                              opcode_operand(mi->opcode, 1)->type == TYPE_I32));
    case OP_SI_INIT_EXEC:
        return mi->count && operand_is_imm(&mi->operands[0]) && mi->operands[0].imm == -1;
    default: return false;
    }
}

static bool is_scalar_move(const Instr *mi)
{
    return (mi->opcode == OP_COPY || opcode_has(mi->opcode, TRAIT_SCALAR_MOVE)) && mi->count > 1 &&
           operand_reads(&mi->operands[1]);
}

/* For a restore of exec, the instruction earlier in its block that saved that mask; else NULL. */
static Instr *matching_save(Function *fn, Instr *restore)
{
    if (!is_scalar_move(restore))
        return NULL;
    const Operand *mask = &restore->operands[1];
    Instr *save = live_cause(fn, mask->reg, point_before(restore)).def;
    if (!save || !save->count || save->block != restore->block || !instr_precedes(save, restore) ||
        !operand_same(&save->operands[0], mask))
        return NULL;
    bool copies_exec = is_scalar_move(save) && save->operands[1].reg == gpu_exec(&fn->gpu);
    return copies_exec || opcode_has(save->opcode, TRAIT_SAVEEXEC) ? save : NULL;
}

typedef enum Fill { FILL_AS_ON_ENTRY, FILL_FULL, FILL_PARTIAL } Fill;

/* The last answer for one half of exec in one block, at which later searches can stop. */
typedef struct KnownFill {
    unsigned index; /* of its spot */
    Fill fill;
} KnownFill;

/* What a spot's own block says of that half. */
static Fill fill_in_block(Tracker *tracker, const Range *range, Spot spot, KnownFill known)
{
    for (const RangeAccess *access; (access = range_behind(range, spot)) && access->ended_behind;) {
        if (known.fill && known.index == spot.index)
            return known.fill;
        Instr *save = access->effect.ends ? matching_save(tracker->fn, access->instr) : NULL;
        if (save)
            spot = range_spot(&tracker->context, range, point_before(save));
        else if (access->effect.ends)
            return fills_exec(access->instr) ? FILL_FULL : FILL_PARTIAL;
        else
            spot.index--;
    }
    return known.index <= spot.index ? known.fill : FILL_AS_ON_ENTRY;
}

/* Whether the last write on every path to a spot fills that half. `known` is by position. */
static bool all_paths_fill(Tracker *tracker, const Range *range, Spot start, const KnownFill *known)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) spots = g_array_new(false, false, sizeof(Spot));
    g_array_append_val(spots, start);
    for (unsigned next = 0; next < spots->len; next++) {
        Spot spot = g_array_index(spots, Spot, next);
        Fill fill = fill_in_block(tracker, range, spot, known[spot.block]);
        if (fill == FILL_PARTIAL || (fill == FILL_AS_ON_ENTRY && spot.block == 0))
            return false;
        const Links *from = &tracker->context.graph->predecessors[spot.block];
        for (unsigned i = 0; fill == FILL_AS_ON_ENTRY && i < from->count; i++) {
            Spot end = range_spot(&tracker->context, range, point_at_end(from->blocks[i]));
            if (g_hash_table_add(seen, from->blocks[i]))
                g_array_append_val(spots, end);
        }
    }
    return true;
}

static bool exec_is_full(Verifier *verifier, Instr *mi)
{
    Tracker *tracker = tracker_of(verifier->fn);
    size_t blocks = tracker->context.graph->count;
    Reg exec = gpu_exec(&verifier->fn->gpu);
    if (!verifier->known_fills)
        verifier->known_fills = g_new0(KnownFill, phys_dwords(exec) * blocks);
    KnownFill *known = verifier->known_fills;
    FOR_DWORDS (half, exec) {
        const Range *range = tracker_range(tracker, REG_OF_DWORDS(half, 1));
        Spot spot = range_spot(&tracker->context, range, point_before(mi));
        bool is_full = all_paths_fill(tracker, range, spot, known);
        known[spot.block] = (KnownFill){spot.index, is_full ? FILL_FULL : FILL_PARTIAL};
        if (!is_full)
            return false;
        known += blocks;
    }
    return true;
}

static bool is_masked_copy(const Instr *mi)
{
    return (mi->opcode == OP_COPY || mi->opcode == OP_V_MOV_B32_e32 ||
            mi->opcode == OP_V_MOV_B64_e32 || mi->opcode == OP_V_MOV_B64_PSEUDO) &&
           mi->count >= 2 && operand_is_reg(&mi->operands[0]) && operand_reads(&mi->operands[1]);
}

/* A lane that is worked out, as in a loop over exec's bits, may well be an active one. */
static bool reads_fixed_lane(const Instr *mi)
{
    return opcode_has(mi->opcode, TRAIT_READS_LANE) && mi->count > 2 &&
           operand_is_imm(&mi->operands[2]);
}

/* Copying the active lanes out is how a whole-wave computation hands over its result, so a copy is
 * wrong only if what it writes is meant to be whole too. */
static bool wants_all_lanes(Function *fn, Instr *copy)
{
    Reg to = copy->operands[0].reg;
    if (!to || reg_banks(fn, to) == BANK_SGPR)
        return false;
    const Instr *use = live_cause(fn, to, point_after(copy)).use;
    return use && (whole_wave_reason(fn, to) || reads_fixed_lane(use) ||
                   (copy->opcode == OP_COPY && reg_is_virtual(to)));
}

/* Registers that llc has reserved for the whole wave. */

static void add_vector_operands(uint64_t *set, const Instr *mi)
{
    FOR_OPERANDS (op, mi)
        if (operand_is_physical(op) && phys_bank(op->reg) != BANK_SGPR)
            FOR_DWORDS (dword, op->reg)
                bitset_add(set, dword);
}

/* A prologue saves the inactive lanes alone, by turning exec over. */
static bool opens_whole_wave(const Instr *mi)
{
    return fills_exec(mi) || mi->opcode == OP_ENTER_STRICT_WQM ||
           (opcode_has(mi->opcode, TRAIT_SAVEEXEC) && mi->count > 1 &&
            operand_is_imm(&mi->operands[1]) && mi->operands[1].imm == -1);
}

static uint64_t *find_whole_wave_use(Function *fn)
{
    uint64_t *set = g_new0(uint64_t, BITSET_WORDS(DWORD_COUNT));
    FOR_BLOCKS (block, fn) {
        bool is_open = false;
        FOR_INSTRS (mi, block) {
            if (is_open || opcode_has(mi->opcode, TRAIT_WRITES_LANE) || reads_fixed_lane(mi) ||
                opcode_has(mi->opcode, TRAIT_WWM_SPILL) || mi->opcode == OP_WWM_COPY ||
                mi->opcode == OP_V_SET_INACTIVE_B32)
                add_vector_operands(set, mi);
            if (instr_writes(mi, REG_EXEC) || opens_whole_wave(mi))
                is_open = opens_whole_wave(mi) && mi->opcode != OP_SI_INIT_EXEC;
        }
    }
    return set;
}

bool verifier_may_be_reserved(Verifier *verifier, Reg reg)
{
    Function *fn = verifier->fn;
    bool is_from_dump = producer_version(fn) || stage_is_compiled(fn);
    if (!is_from_dump || header_member(fn, "machineFunctionInfo", "wwmReservedRegs"))
        return false;
    if (!verifier->whole_wave_use)
        verifier->whole_wave_use = find_whole_wave_use(fn);
    return conventions_include(verifier->whole_wave_use, reg);
}

void verify_lanes(Verifier *verifier, Instr *mi)
{
    Function *fn = verifier->fn;
    if (!is_masked_copy(mi) || operand_same(&mi->operands[0], &mi->operands[1]))
        return;
    const Operand *source = &mi->operands[1];
    const char *reason = whole_wave_reason(fn, source->reg);
    if (reason && wants_all_lanes(fn, mi) && !exec_is_full(verifier, mi))
        verifier_report(verifier, mi, source, "lost-lanes",
                        "%s %s, but this copies only the lanes that exec has on",
                        reg_label(fn, source->reg).text, reason);
}
