#include "pass/expand/trail.h"

static void note_call(Trail *trail, const RegMask *mask, Instr *mi)
{
    for (unsigned dword = DWORD_VGPR0; dword < DWORD_COUNT; dword++)
        if (!bitset_has(mask->preserved, dword))
            trail->dwords[dword] = (TrailEntry){.writer = mi};
}

static void note_register(Trail *trail, const Operand *op, Instr *mi)
{
    for (unsigned i = 0; i < phys_dwords(op->reg); i++) {
        TrailEntry *entry = &trail->dwords[phys_first_dword(op->reg) + i];
        if (operand_is_def(op))
            *entry = (TrailEntry){.writer = mi};
        else if (op->flags & REG_KILLED && !entry->killer && entry->writer != mi)
            entry->killer = mi;
    }
}

static void pass_over(Trail *trail, Instr *mi)
{
    FOR_OPERANDS (op, mi) {
        if (op->kind == OPERAND_REG_MASK)
            note_call(trail, op->mask, mi);
        else if (operand_is_physical(op))
            note_register(trail, op, mi);
    }
    trail->last_seen = mi;
}

void trail_advance(Trail *trail, Instr *mi)
{
    const Instr *last = trail->last_seen;
    if (last && (last->block != mi->block || !instr_precedes(last, mi)))
        memset(trail, 0, sizeof *trail);
    for (Instr *at = trail->last_seen ? trail->last_seen->next : mi->block->first; at != mi;
         at = at->next)
        pass_over(trail, at);
}

TrailEntry trail_entry(const Trail *trail, Reg reg)
{
    return trail->dwords[phys_first_dword(reg)];
}

bool trail_written_since(const Trail *trail, Reg reg, const Instr *mi)
{
    for (unsigned i = 0; i < phys_dwords(reg); i++) {
        const Instr *writer = trail->dwords[phys_first_dword(reg) + i].writer;
        if (writer && !instr_precedes(writer, mi))
            return true;
    }
    return false;
}
