/* gfx908 writes an AGPR only from a VGPR or a constant, so other sources take a detour. */
#include "analysis/exec/whole_wave.h"
#include "function/budget.h"
#include "pass/edits.h"
#include "pass/expand/expansion.h"
#include "pass/spare.h"
#include "text/header.h"

static Reg vgpr(unsigned index)
{
    return REG_OF_DWORDS(DWORD_VGPR0 + index, 1);
}

static Reg reserved_temporary(Function *fn)
{
    Reg named = header_info_reg(fn, "vgprForAGPRCopy");
    bool is_vgpr = named && phys_bank(named) == BANK_VGPR && phys_parts(named) == 2;
    return is_vgpr ? named : vgpr(budget_of_vgprs(fn) - 1);
}

/* Neighbouring dwords take turns among three VGPRs, which hides the wait between read and write. */
static Reg choose_temporary(const Expansion *expansion, unsigned turn)
{
    Function *fn = expansion->fn;
    Reg reserved = reserved_temporary(fn);
    Reg chosen = spare_is_occupied(fn, reserved, expansion->copy) ? NO_REG : reserved;
    if (!chosen)
        return spare_find(fn, expansion->copy, vgpr(0), DWORD_VGPR0 + budget_of_vgprs(fn));
    /* Such a copy runs in lanes for which liveness does not speak. */
    if (whole_wave_reason(fn, expansion->to) || whole_wave_reason(fn, expansion->from))
        return chosen;
    unsigned end = DWORD_VGPR0 + budget_at_no_cost(fn);
    for (Reg from = vgpr(0), found; turn > 0; turn--) {
        if (!(found = spare_find(fn, expansion->copy, from, end)))
            break;
        chosen = found;
        from = vgpr(expand_index(found) + 1);
    }
    return chosen;
}

static bool is_temporary(const Expansion *expansion, Reg reg)
{
    for (unsigned i = 0; i < AGPR_TEMPORARY_COUNT; i++)
        if (expansion->temporaries[i] == reg)
            return true;
    return false;
}

/* The write that gave the source its value, if doing it again now would give the same. */
static Instr *repeatable_write(const Expansion *expansion, Reg from)
{
    Instr *write = writers_entry(expansion->writers, from).writer;
    if (!write || write->opcode != OP_V_ACCVGPR_WRITE_B32_e64 || !instr_is_understood(write) ||
        !operand_is_reg(&write->operands[0]) || write->operands[0].reg != from ||
        reg_overlaps(expansion->to, expansion->from) ||
        writers_written_since(expansion->writers, REG_EXEC, write))
        return NULL;
    const Operand *input = &write->operands[1];
    if (operand_is_imm(input))
        return write;
    return operand_is_physical(input) && phys_bank(input->reg) == BANK_VGPR &&
                   !is_temporary(expansion, input->reg) &&
                   !writers_written_since(expansion->writers, input->reg, write)
               ? write
               : NULL;
}

static void keep_alive(Expansion *expansion, Reg reg)
{
    Instr *killer = writers_entry(expansion->writers, reg).killer;
    if (killer && edits_drop_flags(expansion->fn, killer, reg, REG_KILLED))
        for (Instr *mi = killer; mi != expansion->copy; mi = mi->next)
            edits_drop_flags(expansion->fn, mi, reg, REG_KILLED);
}

static bool repeat_write(Expansion *expansion, const Piece *piece, const Instr *write)
{
    if (operand_is_reg(&write->operands[1]))
        keep_alive(expansion, write->operands[1].reg);
    Draft move;
    DRAFT_BUILD(&move, expansion->fn, OP_V_ACCVGPR_WRITE_B32_e64, operand_def(piece->to),
                write->operands[1]);
    piece_tie(&move, piece->whole_def);
    piece_tie(&move, piece->whole_use);
    expansion->repeated_writes++;
    return expansion_emit(expansion, &move);
}

bool expand_agpr_indirectly(Expansion *expansion, const Piece *piece)
{
    Function *fn = expansion->fn;
    if (!gpu_has(&fn->gpu, FEATURE_MAI_INSTS))
        return pass_warn(expansion->run, expansion->copy, "%s has no AGPRs", fn->gpu.name);
    const Instr *write = repeatable_write(expansion, piece->from);
    if (write)
        return repeat_write(expansion, piece, write);

    unsigned turn = expand_index(piece->to) % AGPR_TEMPORARY_COUNT;
    Reg *temporary = &expansion->temporaries[turn];
    if (!*temporary && !(*temporary = choose_temporary(expansion, turn)))
        return pass_warn(expansion->run, expansion->copy,
                         "%s must pass through a VGPR on %s, but none is free: even %s, which is "
                         "reserved for this, holds a value that is needed later",
                         phys_label(piece->from).text, fn->gpu.name,
                         phys_label(reserved_temporary(fn)).text);
    Piece in = {.to = *temporary, .from = piece->from, .whole_use = piece->whole_use};
    in.kills = piece->kills || piece->whole_use.flags & REG_KILLED;
    Piece out = {.to = piece->to, .from = *temporary, .kills = true, .whole_def = piece->whole_def};
    return expand_piece(expansion, &in) && expand_piece(expansion, &out);
}

void expand_explain_agprs(Expansion *expansion)
{
    unsigned count = 0;
    for (unsigned i = 0; i < AGPR_TEMPORARY_COUNT; i++) {
        Reg reg = expansion->temporaries[i];
        if (!reg || (i > 0 && reg == expansion->temporaries[i - 1]))
            continue;
        if (count++ == 0)
            expansion_say(expansion,
                          " %s writes an AGPR only from a VGPR, so the data pass through",
                          expansion->fn->gpu.name);
        expansion_say(expansion, "%s %s (%s)", count > 1 ? "," : "", phys_label(reg).text,
                      reg == reserved_temporary(expansion->fn) ? "reserved for this" : "free");
    }
    if (count)
        expansion_say(expansion, ".");
    if (expansion->repeated_writes)
        expansion_say(expansion,
                      " For %u dword%s the V_ACCVGPR_WRITE that set the source is repeated, as its "
                      "input is unchanged, so no temporary VGPR is needed.",
                      expansion->repeated_writes, expansion->repeated_writes == 1 ? "" : "s");
}
