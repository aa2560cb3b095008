#include "compare/blame.h"

#include "compare/adopt.h"
#include "compare/diff.h"
#include "text/print.h"

typedef struct Watch {
    const Instr *instr;
    bool is_touched;
} Watch;

static void notice(Instr *mi, void *data)
{
    Watch *watch = data;
    watch->is_touched |= mi == watch->instr;
}

static RegClass result_class(const Function *fn, const Instr *mi)
{
    bool has_result = mi->block && mi->count && mi->operands && operand_is_virtual(mi->operands) &&
                      operand_is_def(mi->operands);
    return has_result ? reg_class(fn, mi->operands->reg) : NO_CLASS;
}

/* The coalescer too may put a reserved register in place of a copy of it. */
static bool was_allocated(const Instr *before, const Instr *after)
{
    for (int i = 0; i < before->count; i++)
        if (operand_is_virtual(&before->operands[i]) && operand_is_physical(&after->operands[i]) &&
            after->operands[i].flags & (REG_DEF | REG_RENAMABLE))
            return true;
    return false;
}

/* A register that lives on has not been renamed: the instruction now uses another value. */
static bool leaves_a_register(const Function *fn, const Instr *before, const Instr *after)
{
    for (int i = 0; i < before->count; i++) {
        const Operand *op = &before->operands[i];
        if (operand_is_virtual(op) && op->reg != after->operands[i].reg &&
            vreg_first_def(fn, op->reg))
            return true;
    }
    return false;
}

/* Returns whether the revision did anything to an instruction that it touched. */
static bool judge(const Function *fn, const Instr *before, const Instr *after, BlameKind *kind)
{
    if (!before->operands || !before->block) {
        *kind = BLAME_CREATED;
        return true;
    }
    Unlikeness unlikeness = diff_instr(before, after);
    if (unlikeness == UNLIKE_IN_SUBSTANCE || leaves_a_register(fn, before, after))
        *kind = BLAME_CHANGED;
    else if (unlikeness == UNLIKE_IN_NAMES)
        *kind = was_allocated(before, after) ? BLAME_ALLOCATED : BLAME_RENAMED;
    else if (before->block != after->block || before->operands == after->operands)
        *kind = BLAME_MOVED;
    else
        return false;
    return true;
}

static void clear_blame(void *blame)
{
    g_free(((Blame *)blame)->text);
}

GArray *blame_instr(Function *fn, Instr *mi)
{
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    for (Revision *revision = history_current(fn); revision; revision = revision->parent)
        g_ptr_array_add(path, revision);
    GArray *blames = g_array_new(false, false, sizeof(Blame));
    g_array_set_clear_func(blames, clear_blame);

    Instr before = {0};
    RegClass former_class = NO_CLASS;
    for (unsigned i = path->len; i-- > 0; before = *mi, former_class = result_class(fn, mi)) {
        Revision *revision = path->pdata[i];
        history_visit(fn, revision);
        Watch watch = {mi, !revision->parent};
        history_each_instr(fn, revision, notice, &watch);
        BlameKind kind = BLAME_RENAMED;
        bool did = mi->block && watch.is_touched && judge(fn, &before, mi, &kind);
        if (!did && (!mi->block || result_class(fn, mi) == former_class))
            continue;
        bool unsure = before.operands != mi->operands && adopt_was_unsure(fn, mi);
        g_array_append_vals(blames, &(Blame){kind, revision, instr_text(fn, mi), unsure}, 1);
    }
    return blames;
}
