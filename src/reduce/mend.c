#include "reduce/mend.h"

#include "analysis/cfg/cfg.h"
#include "analysis/live/liveness.h"
#include "analysis/verify/verify.h"

bool reduce_set_live_in(Function *fn, Block *block, Reg reg, bool is_live)
{
    BlockHead head = *block->head;
    g_autofree LiveIn *live_ins = g_new(LiveIn, head.live_in_count + 1);
    unsigned count = 0;
    for (unsigned i = 0; i < head.live_in_count; i++)
        if (head.live_ins[i].reg != reg)
            live_ins[count++] = head.live_ins[i];
    if (!is_live && count == head.live_in_count)
        return false;
    live_ins[count] = (LiveIn){reg, UINT64_MAX};
    head.live_ins = live_ins;
    head.live_in_count = count + is_live;
    edit_set_head(fn, block, &head);
    return true;
}

static bool is_predecessor(BlockList predecessors, const Block *block)
{
    for (unsigned i = 0; i < predecessors.count; i++)
        if (predecessors.blocks[i] == block)
            return true;
    return false;
}

static void prune_phis(Function *fn, const Block *block)
{
    for (Instr *mi = block->first; mi && instr_is_phi(mi); mi = mi->next) {
        Draft draft;
        draft_copy(&draft, fn, mi);
        for (int i = mi->count - 1; i > 1; i -= 2)
            if (mi->operands[i].kind == OPERAND_BLOCK &&
                !is_predecessor(cfg_predecessors(fn, block), mi->operands[i].block)) {
                draft_remove(&draft, i);
                draft_remove(&draft, i - 1);
            }
        if (draft.instr.count != mi->count)
            edit_replace(fn, mi, &draft);
    }
}

static void erase_unreachable(Function *fn)
{
    g_autoptr(GPtrArray) doomed = g_ptr_array_new();
    FOR_BLOCKS (block, fn)
        if (!cfg_is_reachable(fn, block))
            g_ptr_array_add(doomed, block);
    for (unsigned i = 0; i < doomed->len; i++)
        edit_erase_block(fn, doomed->pdata[i]);
    FOR_BLOCKS (block, fn)
        prune_phis(fn, block);
}

static bool claim(uint64_t *taken, Reg reg)
{
    bool was_free = true;
    for (unsigned i = 0; i < phys_dwords(reg); i++) {
        was_free &= !bitset_has(taken, phys_first_dword(reg) + i);
        bitset_add(taken, phys_first_dword(reg) + i);
    }
    return was_free;
}

/* When all are taken, two inputs share one. */
static Reg choose_argument(Function *fn, RegClass rc, const uint64_t *taken)
{
    enum { ARGUMENT_DWORDS = 30 };
    Reg shared = NO_REG;
    for (unsigned n = 0; class_member(rc, n); n++) {
        Reg reg = class_member(rc, n);
        unsigned place = phys_first_dword(reg) - (phys_bank(reg) == BANK_SGPR   ? DWORD_SGPR0
                                                  : phys_bank(reg) == BANK_VGPR ? DWORD_VGPR0
                                                                                : DWORD_AGPR0);
        if (place >= ARGUMENT_DWORDS || live_is_reserved(fn, reg))
            continue;
        uint64_t trial[BITSET_WORDS(DWORD_COUNT)];
        if (claim(memcpy(trial, taken, sizeof trial), reg))
            return reg;
        shared = shared ? shared : reg;
    }
    return shared;
}

/* A value that has lost its definition becomes an argument, so that a wave still gives it one. */
static void define_virtual_inputs(Function *fn)
{
    uint64_t taken[BITSET_WORDS(DWORD_COUNT)] = {0};
    FOR_ALL_INSTRS (mi, fn)
        FOR_OPERANDS (op, mi)
            if (operand_is_physical(op))
                claim(taken, op->reg);
    for (unsigned i = 0; i < vreg_count(fn); i++) {
        Reg reg = reg_of_index(i);
        if (vreg_first_def(fn, reg) || !vreg_is_used(fn, reg))
            continue;
        Reg argument = choose_argument(fn, reg_class(fn, reg), taken);
        Draft draft;
        if (argument) {
            claim(taken, argument);
            reduce_set_live_in(fn, fn->first, argument, true);
            DRAFT_BUILD(&draft, fn, OP_COPY, operand_def(reg), operand_use(argument));
        } else {
            DRAFT_BUILD(&draft, fn, OP_IMPLICIT_DEF, operand_def(reg));
        }
        edit_insert(fn, (Point){fn->first, fn->first->first}, &draft);
    }
}

static void define_physical_inputs(Function *fn)
{
    g_autoptr(GArray) faults = verify_function(fn);
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < faults->len; i++) {
        const Fault *fault = &g_array_index(faults, Fault, i);
        const Operand *op =
            fault->instr && fault->operand >= 0 ? &fault->instr->operands[fault->operand] : NULL;
        if (op && operand_is_physical(op) && g_str_equal(fault->kind, "undefined-read") &&
            g_hash_table_add(done, GUINT_TO_POINTER(op->reg)))
            FOR_BLOCKS (block, fn)
                reduce_set_live_in(fn, block, op->reg, true);
    }
}

void reduce_mend(Function *fn, bool defines_inputs)
{
    erase_unreachable(fn);
    if (!fn->first || !defines_inputs)
        return;
    define_virtual_inputs(fn);
    define_physical_inputs(fn);
}
