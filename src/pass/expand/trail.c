#include "pass/expand/trail.h"

static TrailEntry *entry_at(Trail *trail, unsigned dword)
{
    TrailEntry *entry = &trail->dwords[dword];
    if (entry->block != trail->block)
        *entry = (TrailEntry){.block = trail->block};
    return entry;
}

static void enter_block(Trail *trail, const Block *block)
{
    trail->block = block;
    trail->last_seen = NULL;
    for (unsigned i = 0; i < block->head->live_in_count; i++) {
        const LiveIn *in = &block->head->live_ins[i];
        if (!reg_is_physical(in->reg))
            continue;
        for (unsigned dword = 0; dword < phys_dwords(in->reg); dword++)
            if (phys_dwords(in->reg) == 1 || in->parts & subreg_mask(SUBREG_OF_DWORDS(dword, 1)))
                entry_at(trail, phys_first_dword(in->reg) + dword)->has_value = true;
    }
}

static void note_write(Trail *trail, unsigned dword, Instr *mi, bool has_value)
{
    trail->dwords[dword] = (TrailEntry){trail->block, has_value, mi, NULL};
}

static void note_kill(Trail *trail, Reg reg, Instr *mi)
{
    for (unsigned dword = 0; dword < phys_dwords(reg); dword++) {
        TrailEntry *entry = entry_at(trail, phys_first_dword(reg) + dword);
        /* The other half of the dword may live on. */
        entry->has_value &= phys_parts(reg) == 1;
        if (!entry->killer)
            entry->killer = mi;
    }
}

static void note_call(Trail *trail, const RegMask *mask, Instr *mi)
{
    for (unsigned dword = 0; dword < DWORD_COUNT; dword++)
        if (!bitset_has(mask->preserved, dword))
            note_write(trail, dword, mi, false);
}

static void note_def(Trail *trail, const Operand *def, Instr *mi)
{
    for (unsigned i = 0; i < phys_dwords(def->reg); i++) {
        unsigned dword = phys_first_dword(def->reg) + i;
        const TrailEntry *old = entry_at(trail, dword);
        bool keeps_value = old->has_value && (old->writer == mi || phys_parts(def->reg) == 1);
        note_write(trail, dword, mi, keeps_value || !(def->flags & REG_DEAD));
    }
}

static void pass_over(Trail *trail, Instr *mi)
{
    FOR_OPERANDS (op, mi) {
        if (op->kind == OPERAND_REG_MASK)
            note_call(trail, op->mask, mi);
        else if (operand_is_physical(op) && op->flags & REG_KILLED)
            note_kill(trail, op->reg, mi);
    }
    FOR_OPERANDS (op, mi)
        if (operand_is_physical(op) && operand_is_def(op))
            note_def(trail, op, mi);
    trail->last_seen = mi;
}

void trail_advance(Trail *trail, Instr *mi)
{
    const Instr *last = trail->last_seen;
    if (trail->block != mi->block) {
        enter_block(trail, mi->block);
    } else if (last && (last->block != mi->block || !instr_precedes(last, mi))) {
        memset(trail->dwords, 0, sizeof trail->dwords);
        enter_block(trail, mi->block);
    }
    for (Instr *at = trail->last_seen ? trail->last_seen->next : mi->block->first; at != mi;
         at = at->next)
        pass_over(trail, at);
}

TrailEntry trail_entry(const Trail *trail, Reg reg)
{
    TrailEntry entry = trail->dwords[phys_first_dword(reg)];
    return entry.block == trail->block ? entry : (TrailEntry){0};
}

bool trail_written_since(const Trail *trail, Reg reg, const Instr *mi)
{
    for (unsigned i = 0; i < phys_dwords(reg); i++) {
        const Instr *writer =
            trail_entry(trail, REG_OF_DWORDS(phys_first_dword(reg) + i, 1)).writer;
        if (writer && !instr_precedes(writer, mi))
            return true;
    }
    return false;
}
