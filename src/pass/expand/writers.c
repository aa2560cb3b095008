#include "pass/expand/writers.h"

static void note_call(LastWriters *writers, const RegMask *mask, Instr *mi)
{
    for (unsigned dword = DWORD_VGPR0; dword < DWORD_COUNT; dword++)
        if (!bitset_has(mask->preserved, dword))
            writers->dwords[dword] = (LastWriter){.writer = mi};
}

static void note_register(LastWriters *writers, const Operand *op, Instr *mi)
{
    for (unsigned i = 0; i < phys_dwords(op->reg); i++) {
        LastWriter *entry = &writers->dwords[phys_first_dword(op->reg) + i];
        if (operand_is_def(op))
            *entry = (LastWriter){.writer = mi};
        else if (op->flags & REG_KILLED && !entry->killer && entry->writer != mi)
            entry->killer = mi;
    }
}

static void pass_over(LastWriters *writers, Instr *mi)
{
    FOR_OPERANDS (op, mi) {
        if (op->kind == OPERAND_REG_MASK)
            note_call(writers, op->mask, mi);
        else if (operand_is_physical(op))
            note_register(writers, op, mi);
    }
    writers->last_seen = mi;
}

void writers_advance(LastWriters *writers, Instr *mi)
{
    const Instr *last = writers->last_seen;
    if (last && (last->block != mi->block || !instr_precedes(last, mi)))
        memset(writers, 0, sizeof *writers);
    for (Instr *at = writers->last_seen ? writers->last_seen->next : mi->block->first; at != mi;
         at = at->next)
        pass_over(writers, at);
}

LastWriter writers_entry(const LastWriters *writers, Reg reg)
{
    return writers->dwords[phys_first_dword(reg)];
}

bool writers_written_since(const LastWriters *writers, Reg reg, const Instr *mi)
{
    for (unsigned i = 0; i < phys_dwords(reg); i++) {
        const Instr *writer = writers->dwords[phys_first_dword(reg) + i].writer;
        if (writer && !instr_precedes(writer, mi))
            return true;
    }
    return false;
}
