/* What must hold between a move and its user for the two to be merged. */
#include "analysis/cfg/cfg.h"
#include "analysis/live/liveness.h"
#include "pass/fold/fold.h"

/* As far as LLVM looks. The limits also keep the pass linear. */
enum { EXEC_WINDOW = 20, VCC_WINDOW = 16 };
/* LLVM does not look at all here. */
enum { HOIST_WINDOW = 1000 };

static bool refuse_at(Label *why, const char *cause, const Instr *mi)
{
    if (why)
        *why = label_printf("%s line %u", cause, mi->line);
    return false;
}

bool guard_same_exec(const Instr *from, const Instr *to, Label *why)
{
    if (from->block != to->block || !instr_precedes(from, to))
        return refuse_at(why, "exec may differ here from the block of", from);
    int distance = 0;
    for (const Instr *mi = from->next; mi != to; mi = mi->next) {
        if (instr_is_debug(mi))
            continue;
        if (++distance > EXEC_WINDOW)
            return refuse_at(why, "exec is followed for only 20 instructions after", from);
        if (instr_writes(mi, REG_EXEC))
            return refuse_at(why, "exec is written on the way, at", mi);
    }
    return true;
}

/* Loops that lanes leave at different times. */

static bool is_paired_exec_write(const Instr *mi)
{
    return mi->opcode == OP_SI_IF || mi->opcode == OP_SI_ELSE || mi->opcode == OP_SI_END_CF ||
           instr_is(mi, IS_CALL);
}

static void survey_block(Fold *fold, const Block *block)
{
    const Loop *loop = cfg_loop_of(fold->fn, block);
    bool branches_on_exec = false;
    FOR_INSTRS (mi, block) {
        if (!instr_writes(mi, REG_EXEC))
            continue;
        branches_on_exec |= instr_is(mi, IS_TERMINATOR);
        if (loop && !is_paired_exec_write(mi))
            g_hash_table_add(fold->divergent_loops, loop->header);
        if (!is_paired_exec_write(mi) && mi->opcode != OP_SI_LOOP)
            fold->raw_exec_write = mi;
    }
    BlockList successors = cfg_successors(fold->fn, block);
    for (unsigned i = 0; branches_on_exec && i < successors.count; i++)
        for (const Loop *left = loop;
             left && !cfg_loop_contains(fold->fn, left, successors.blocks[i]); left = left->parent)
            g_hash_table_add(fold->divergent_loops, left->header);
}

static void survey_exec(Fold *fold)
{
    if (fold->divergent_loops)
        return;
    fold->divergent_loops = g_hash_table_new(NULL, NULL);
    fold->raw_exec_write = NULL;
    FOR_BLOCKS (block, fold->fn)
        survey_block(fold, block);
}

static bool is_divergent(Fold *fold, const Loop *loop)
{
    survey_exec(fold);
    return g_hash_table_contains(fold->divergent_loops, loop->header);
}

bool guard_loop_exit(Fold *fold, const Operand *source, const Instr *copy, const Instr *user,
                     Label *why)
{
    Function *fn = fold->fn;
    if (copy->block == user->block || !fold_is_in(fold, source, BANK_SGPR))
        return true;
    const Instr *def = fold_def(fold, source);
    for (const Loop *loop = def ? cfg_loop_of(fn, copy->block) : NULL;
         loop && !cfg_loop_contains(fn, loop, user->block); loop = loop->parent) {
        if (!cfg_loop_contains(fn, loop, def->block) || !is_divergent(fold, loop))
            continue;
        if (why)
            *why = label_printf("lanes leave the loop at bb.%u at different times, and %s keeps "
                                "only the value of the last trip",
                                loop->header->head->number, fold_label(fold, source).text);
        return false;
    }
    return true;
}

bool guard_lanes_were_active(Fold *fold, const Instr *from, const Instr *to, Label *why)
{
    int distance = 0;
    const Instr *mi;
    for (mi = from->next; mi && mi != to && !instr_is(mi, IS_TERMINATOR); mi = mi->next) {
        if (++distance > HOIST_WINDOW)
            return refuse_at(why, "it is too far from", from);
        if (instr_writes(mi, REG_EXEC) && !instr_is(mi, IS_CALL))
            return refuse_at(why, "exec is written on the way, at", mi);
    }
    if (mi == to)
        return true;
    /* Structured control flow enables no lane that did not pass through a dominator's end. */
    survey_exec(fold);
    if (fold->raw_exec_write)
        return refuse_at(why, "it is in another block, and exec is written at",
                         fold->raw_exec_write);
    return guard_loop_exit(fold, from->operands, from, to, why);
}

/* Whether vcc is free, judged from the flags and live-ins nearby. */

typedef enum Verdict { UNKNOWN, LIVE, DEAD } Verdict;

static bool covers_vcc(const Fold *fold, const Operand *op)
{
    return op->reg == REG_VCC || op->reg == gpu_vcc(fold->gpu);
}

static bool clobbers_vcc(const Operand *op)
{
    return op->kind == OPERAND_REG_MASK &&
           !bitset_has(op->mask->preserved, phys_first_dword(REG_VCC));
}

static Verdict look_ahead(Fold *fold, const Instr *mi)
{
    const Block *block = mi->block;
    for (int left = VCC_WINDOW; mi; mi = mi->next) {
        if (!instr_is_debug(mi) && !left--)
            return UNKNOWN;
        if (instr_reads(mi, REG_VCC))
            return LIVE;
        FOR_OPERANDS (op, mi)
            if ((operand_is_def(op) && covers_vcc(fold, op)) || clobbers_vcc(op))
                return DEAD;
    }
    return live_is_listed_out(fold->fn, block, REG_VCC) ? LIVE : DEAD;
}

static Verdict state_after(const Fold *fold, const Instr *mi)
{
    Verdict read = UNKNOWN;
    FOR_OPERANDS (op, mi) {
        if (clobbers_vcc(op))
            read = DEAD;
        if (!operand_is_reg(op) || !reg_overlaps(op->reg, REG_VCC))
            continue;
        Verdict verdict = covers_vcc(fold, op) && op->flags & (REG_DEAD | REG_KILLED) ? DEAD : LIVE;
        if (operand_is_def(op))
            return verdict;
        if (operand_reads(op) && read != DEAD)
            read = verdict;
    }
    return read;
}

static Verdict look_back(const Fold *fold, const Instr *before)
{
    int left = VCC_WINDOW;
    for (const Instr *mi = before->prev; mi; mi = mi->prev) {
        if (!instr_is_debug(mi) && !left--)
            return UNKNOWN;
        Verdict verdict = state_after(fold, mi);
        if (verdict)
            return verdict;
    }
    return live_is_listed_in(before->block, REG_VCC) ? LIVE : DEAD;
}

bool guard_vcc_is_dead(Fold *fold, const Instr *before)
{
    Verdict ahead = look_ahead(fold, before);
    return (ahead ? ahead : look_back(fold, before)) == DEAD;
}
