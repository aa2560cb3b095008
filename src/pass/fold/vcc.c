/* Whether a rewrite may overwrite vcc. LLVM judges that from the flags and live-ins nearby, and
 * declines if they do not say. This declines in the same cases, and also asks liveness, since flags
 * and live-ins may be missing or wrong. */
#include "analysis/live/liveness.h"
#include "pass/fold/fold.h"

/* As far as LLVM looks. */
enum { VCC_WINDOW = 16 };

typedef enum VccState { UNKNOWN, LIVE, DEAD } VccState;

static bool covers_vcc(const Fold *fold, const Operand *op)
{
    return op->reg == REG_VCC || op->reg == gpu_vcc(fold->gpu);
}

static bool clobbers_vcc(const Operand *op)
{
    return op->kind == OPERAND_REG_MASK &&
           !bitset_has(op->mask->preserved, phys_first_dword(REG_VCC));
}

static VccState look_ahead(Fold *fold, const Instr *mi)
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

static VccState state_after(const Fold *fold, const Instr *mi)
{
    VccState read = UNKNOWN;
    FOR_OPERANDS (op, mi) {
        if (clobbers_vcc(op))
            read = DEAD;
        if (!operand_is_reg(op) || !reg_overlaps(op->reg, REG_VCC))
            continue;
        VccState state = covers_vcc(fold, op) && op->flags & (REG_DEAD | REG_KILLED) ? DEAD : LIVE;
        if (operand_is_def(op))
            return state;
        if (operand_reads(op) && read != DEAD)
            read = state;
    }
    return read;
}

static VccState look_back(const Fold *fold, const Instr *before)
{
    int left = VCC_WINDOW;
    for (const Instr *mi = before->prev; mi; mi = mi->prev) {
        if (!instr_is_debug(mi) && !left--)
            return UNKNOWN;
        VccState state = state_after(fold, mi);
        if (state)
            return state;
    }
    return live_is_listed_in(before->block, REG_VCC) ? LIVE : DEAD;
}

bool fold_vcc_is_dead(Fold *fold, Instr *before)
{
    VccState ahead = look_ahead(fold, before);
    return (ahead ? ahead : look_back(fold, before)) == DEAD &&
           !live_needed_parts(fold->fn, gpu_vcc(fold->gpu), point_before(before));
}
