/* Copies of whole-wave data that leave behind the lanes which exec has switched off. */
#include "analysis/point.h"
#include "analysis/tracker.h"
#include "analysis/verifier.h"
#include "analysis/whole_wave.h"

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
    return (mi->opcode == OP_COPY || g_str_has_prefix(opcode_name(mi->opcode), "S_MOV_B")) &&
           mi->count > 1 && operand_reads(&mi->operands[1]);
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
    return copies_exec || strstr(opcode_name(save->opcode), "_SAVEEXEC_") ? save : NULL;
}

/* The last write of one half of exec before a spot in its block, or NULL. */
static Instr *last_write(const Range *range, Spot spot)
{
    for (const Access *access; (access = range_behind(range, spot)) && access->ended_behind;
         spot.index--)
        if (access->effect.ends)
            return access->instr;
    return NULL;
}

/* Whether the last write on every path to the instruction fills that half. */
static bool half_is_full(Function *fn, Instr *mi, Reg half)
{
    Tracker *tracker = tracker_of(fn);
    const Graph *graph = tracker->context.graph;
    const Range *range = tracker_range(tracker, half);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) spots = g_array_new(false, false, sizeof(Spot));
    Spot start = range_spot(&tracker->context, range, point_before(mi));
    g_array_append_val(spots, start);
    for (unsigned next = 0; next < spots->len; next++) {
        Spot spot = g_array_index(spots, Spot, next);
        Instr *write = last_write(range, spot), *save;
        while (write && (save = matching_save(fn, write)))
            write = last_write(range, range_spot(&tracker->context, range, point_before(save)));
        if (write ? !fills_exec(write) : spot.block == 0)
            return false;
        const Links *from = &graph->predecessors[spot.block];
        for (unsigned i = 0; !write && i < from->count; i++) {
            Spot end = range_spot(&tracker->context, range, point_at_end(from->blocks[i]));
            if (g_hash_table_add(seen, from->blocks[i]))
                g_array_append_val(spots, end);
        }
    }
    return true;
}

static bool exec_is_full(Function *fn, Instr *mi)
{
    return half_is_full(fn, mi, REG_EXEC_LO) &&
           (fn->gpu.wave_size == 32 || half_is_full(fn, mi, REG_EXEC_HI));
}

static bool is_masked_copy(const Instr *mi)
{
    return (mi->opcode == OP_COPY || mi->opcode == OP_V_MOV_B32_e32 ||
            mi->opcode == OP_V_MOV_B64_e32 || mi->opcode == OP_V_MOV_B64_PSEUDO) &&
           mi->count >= 2 && operand_is_reg(&mi->operands[0]) && operand_reads(&mi->operands[1]);
}

/* Copying the active lanes out is how a whole-wave computation hands over its result, so a copy is
 * wrong only if what it writes is meant to be whole too. */
static bool wants_all_lanes(Function *fn, Instr *copy)
{
    Reg to = copy->operands[0].reg;
    if (!to || reg_banks(fn, to) == BANK_SGPR)
        return false;
    const Instr *use = live_cause(fn, to, point_after(copy)).use;
    return use &&
           (whole_wave_reason(fn, to) || use->opcode == OP_SI_RESTORE_S32_FROM_VGPR ||
            use->opcode == OP_V_READLANE_B32 || (copy->opcode == OP_COPY && reg_is_virtual(to)));
}

void verify_lanes(Verifier *verifier, Instr *mi)
{
    Function *fn = verifier->fn;
    if (!is_masked_copy(mi) || operand_same(&mi->operands[0], &mi->operands[1]))
        return;
    const Operand *source = &mi->operands[1];
    const char *reason = whole_wave_reason(fn, source->reg);
    if (reason && wants_all_lanes(fn, mi) && !exec_is_full(fn, mi))
        verifier_report(verifier, mi, source, "lost-lanes",
                        "%s %s, but this copies only the lanes that exec has on",
                        reg_label(fn, source->reg).text, reason);
}
