#include "pass/saddr/fixer.h"

#include "analysis/cfg/cfg.h"

void fixer_init(Fixer *fixer, PassRun *run)
{
    *fixer = (Fixer){
        .run = run,
        .fn = run->fn,
        .gpu = &run->fn->gpu,
        .notes = g_ptr_array_new(),
        .deferred = g_ptr_array_new(),
        .bridges = g_ptr_array_new(),
    };
}

void fixer_clear(Fixer *fixer)
{
    for (unsigned id = 0; id < fixer->notes->len; id++) {
        InstrNote *note = fixer->notes->pdata[id];
        if (note && note->feeders)
            g_ptr_array_unref(note->feeders);
    }
    g_ptr_array_unref(fixer->notes);
    g_ptr_array_unref(fixer->deferred);
    g_ptr_array_unref(fixer->bridges);
    g_queue_clear(&fixer->movers);
    g_queue_clear(&fixer->revisits);
    arena_free(&fixer->arena);
}

InstrNote *fixer_note(Fixer *fixer, const Instr *mi)
{
    if (mi->id >= fixer->notes->len)
        g_ptr_array_set_size(fixer->notes, (int)instr_count(fixer->fn));
    void **slot = &fixer->notes->pdata[mi->id];
    if (!*slot)
        *slot = ARENA_NEW(&fixer->arena, InstrNote, 1);
    return *slot;
}

const InstrNote *fixer_peek(const Fixer *fixer, const Instr *mi)
{
    static const InstrNote blank;
    const InstrNote *note = mi->id < fixer->notes->len ? fixer->notes->pdata[mi->id] : NULL;
    return note ? note : &blank;
}

void fixer_queue(Fixer *fixer, Instr *mi)
{
    InstrNote *note = fixer_note(fixer, mi);
    if (!note->is_queued)
        g_queue_push_tail(&fixer->movers, mi);
    note->is_queued = true;
}

/* Registers. */

Bank fixer_banks(const Fixer *fixer, const Operand *op)
{
    if (operand_is_physical(op))
        return phys_bank(op->reg);
    if (!operand_is_virtual(op))
        return 0;
    RegClass rc = reg_class(fixer->fn, op->reg);
    return class_is_known(rc) ? class_banks(rc) : 0;
}

bool fixer_is_scalar(const Fixer *fixer, const Operand *op)
{
    return fixer_banks(fixer, op) == BANK_SGPR;
}

bool fixer_is_vector(const Fixer *fixer, const Operand *op)
{
    return fixer_banks(fixer, op) & BANK_VECTOR &&
           !(operand_is_virtual(op) && reg_class(fixer->fn, op->reg) == CLASS_vreg_1);
}

unsigned fixer_whole_bits(const Fixer *fixer, const Operand *op)
{
    if (operand_is_virtual(op))
        return class_bits(reg_class(fixer->fn, op->reg));
    return operand_is_reg(op) ? 16 * phys_parts(op->reg) : 0;
}

unsigned fixer_bits(const Fixer *fixer, const Operand *op)
{
    return op->subreg ? 16 * subreg_parts(op->subreg) : fixer_whole_bits(fixer, op);
}

RegClass fixer_class(const Fixer *fixer, Bank bank, unsigned bits)
{
    if (bits == 1)
        return bank == BANK_VGPR ? CLASS_vreg_1 : NO_CLASS;
    if (bank == BANK_SGPR && bits <= 32)
        return bits == 32 ? CLASS_sgpr_32 : CLASS_sreg_32;
    RegClass rc = class_for(fixer->gpu, bank, bits);
    return class_is_allocatable(rc) ? rc : NO_CLASS;
}

RegClass fixer_mask_class(const Fixer *fixer)
{
    return fixer->gpu->wave_size == 32 ? CLASS_sreg_32_xm0_xexec : CLASS_sreg_64_xexec;
}

bool fixer_constrain(Fixer *fixer, const Operand *op, RegClass wanted)
{
    if (!operand_is_virtual(op))
        return operand_is_physical(op) && class_contains(wanted, op->reg);
    RegClass rc = reg_class(fixer->fn, op->reg), narrow = class_narrow(rc, op->subreg, wanted);
    if (narrow == rc)
        return true;
    if (!class_is_allocatable(narrow))
        return false;
    edit_set_class(fixer->fn, op->reg, narrow);
    return true;
}

/* Instructions. */

bool fixer_may_edit(const Instr *mi)
{
    return !instr_is_bundled(mi) && instr_is_understood(mi);
}

bool fixer_is_copy(const Instr *mi)
{
    return mi->opcode == OP_COPY && fixer_may_edit(mi) && mi->operands[0].reg &&
           operand_is_use(&mi->operands[1]) && mi->operands[1].reg;
}

Instr *fixer_def(const Fixer *fixer, const Operand *op)
{
    return operand_is_virtual(op) ? cfg_ssa_def(fixer->fn, op->reg) : NULL;
}

const Operand *fixer_constant(const Fixer *fixer, const Operand *op)
{
    const Instr *def = fixer_def(fixer, op);
    if (!def || !instr_is(def, IS_MOVE_IMMEDIATE) || !fixer_may_edit(def) ||
        instr_explicit_count(def) != 2 || def->operands[0].reg != op->reg)
        return NULL;
    /* S_MOVK_I32 extends its operand, so that is not the value. */
    return operand_is_reg(&def->operands[1]) || instr_is(def, IS_SOPK) ? NULL : &def->operands[1];
}

bool fixer_erase_if_unused(Fixer *fixer, Instr *def)
{
    Reg reg = def->operands[0].reg;
    if (!def->block || vreg_is_used(fixer->fn, reg))
        return false;
    const RegOperand *ring = &vreg_of(fixer->fn, reg)->uses;
    while (ring->next != ring)
        edit_set_operand(fixer->fn, ring->next->instr, ring->next->index,
                         operand_reg(NO_REG, 0, REG_DEBUG));
    edit_erase(fixer->fn, def);
    return true;
}

int fixer_compare_ids(const void *a, const void *b)
{
    const Instr *first = *(Instr *const *)a, *second = *(Instr *const *)b;
    return (first->id > second->id) - (first->id < second->id);
}

GPtrArray *fixer_users(const Fixer *fixer, Reg reg)
{
    GPtrArray *users = g_ptr_array_new();
    FOR_USES (use, fixer->fn, reg)
        if (!users->len || users->pdata[users->len - 1] != use->instr)
            g_ptr_array_add(users, use->instr);
    g_ptr_array_sort(users, fixer_compare_ids);
    return users;
}
