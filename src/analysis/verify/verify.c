#include "analysis/cfg/point.h"
#include "analysis/live/tracker.h"
#include "analysis/verify/verifier.h"
#include "base/interrupt.h"
#include "text/header.h"

/* After a step, this many accesses to a register are checked on each side of a change to it. */
enum { VIRTUAL_REACH = 8, PHYSICAL_REACH = 2 };

static void add_fault(Verifier *verifier, Fault fault, const char *format, va_list arguments)
    G_GNUC_PRINTF(3, 0);

static void add_fault(Verifier *verifier, Fault fault, const char *format, va_list arguments)
{
    fault.message = g_strdup_vprintf(format, arguments);
    g_array_append_val(verifier->faults, fault);
}

void verifier_report(Verifier *verifier, Instr *mi, const Operand *op, const char *kind,
                     const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_fault(verifier, (Fault){mi->block, mi, op ? (int)(op - mi->operands) : -1, .kind = kind},
              format, arguments);
    va_end(arguments);
}

void verifier_report_block(Verifier *verifier, Block *block, const char *kind, const char *format,
                           ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_fault(verifier, (Fault){block, NULL, -1, .kind = kind}, format, arguments);
    va_end(arguments);
}

static void clear_fault(void *fault)
{
    g_free(((Fault *)fault)->message);
}

static Verifier start_verifier(Function *fn)
{
    Verifier verifier = {
        .fn = fn,
        .faults = g_array_new(false, false, sizeof(Fault)),
        .tracks_liveness = header_flag(fn, "tracksRegLiveness", false),
        .declares_ssa = header_flag(fn, "isSSA", false),
        .declares_no_phis = header_flag(fn, "noPhis", false),
        .declares_no_vregs = header_flag(fn, "noVRegs", false),
        .allows_phis = !header_flag(fn, "noPhis", true),
        .denies_ssa = !header_flag(fn, "isSSA", true),
        .is_selected = header_flag(fn, "selected", false),
    };
    g_array_set_clear_func(verifier.faults, clear_fault);
    return verifier;
}

static void verify_instr(Verifier *verifier, Instr *mi)
{
    verify_position(verifier, mi);
    verify_operands(verifier, mi);
    FOR_OPERANDS (op, mi)
        verify_value(verifier, mi, op);
    verify_lanes(verifier, mi);
}

static int compare_faults(const void *a, const void *b, void *fn)
{
    const Fault *first = a, *second = b;
    if (first->instr && second->instr)
        return cfg_compare_instrs(fn, first->instr, second->instr);
    if (first->block != second->block)
        return cfg_layout_position(fn, first->block) < cfg_layout_position(fn, second->block) ? -1
                                                                                              : 1;
    return !second->instr - !first->instr;
}

static GArray *finish_verifier(Verifier *verifier)
{
    g_free(verifier->known_fills);
    g_free(verifier->known_drops);
    g_free(verifier->whole_wave_use);
    g_array_sort_with_data(verifier->faults, compare_faults, verifier->fn);
    return verifier->faults;
}

static GArray *verify_blocks(Function *fn, bool may_stop)
{
    Verifier verifier = start_verifier(fn);
    FOR_BLOCKS (block, fn)
        verifier.allows_phis |= block->first && instr_is_phi(block->first);
    FOR_BLOCKS (block, fn) {
        verify_edges(&verifier, block);
        FOR_INSTRS (mi, block) {
            if (may_stop && interrupt_requested())
                return finish_verifier(&verifier);
            verify_instr(&verifier, mi);
        }
    }
    verify_call_frames(&verifier);
    verify_timing(&verifier);
    return finish_verifier(&verifier);
}

GArray *verify_function(Function *fn)
{
    return verify_blocks(fn, false);
}

GArray *verify_unless_interrupted(Function *fn, GError **error)
{
    g_autoptr(GArray) faults = verify_blocks(fn, true);
    return interrupt_check(error) ? g_steal_pointer(&faults) : NULL;
}

/* One step. */

typedef struct StepCheck {
    Verifier verifier;
    GHashTable *checked; /* operands, instructions and blocks */
} StepCheck;

static void check_reg_operands(StepCheck *check, Instr *mi, Reg reg)
{
    FOR_OPERANDS (op, mi)
        if (operand_is_reg(op) && reg_overlaps(op->reg, reg) &&
            g_hash_table_add(check->checked, (void *)op))
            verify_value(&check->verifier, mi, op);
}

static void check_accesses_near(StepCheck *check, Reg reg, Point point, unsigned reach)
{
    Tracker *tracker = tracker_of(check->verifier.fn);
    const Range *range = tracker_range(tracker, reg);
    unsigned middle = range_spot(&tracker->context, range, point).index;
    for (unsigned i = middle - MIN(middle, reach); i < MIN(middle + reach + 1, range->count); i++)
        if (range_access(range, i)->instr)
            check_reg_operands(check, range_access(range, i)->instr, reg);
}

static void check_registers_near(StepCheck *check, const Instr *said, Point point)
{
    Function *fn = check->verifier.fn;
    FOR_OPERANDS (op, said) {
        if (operand_is_virtual(op) && reg_index(op->reg) < vreg_count(fn))
            check_accesses_near(check, op->reg, point, VIRTUAL_REACH);
        else if (operand_is_physical(op) && !live_is_reserved(fn, op->reg))
            FOR_DWORDS (dword, op->reg)
                check_accesses_near(check, REG_OF_DWORDS(dword, 1), point, PHYSICAL_REACH);
    }
}

static bool names_block(const Instr *mi)
{
    FOR_OPERANDS (op, mi)
        if (op->kind == OPERAND_BLOCK)
            return true;
    return false;
}

/* `said` is what an instruction says or said, at a point where it stands or stood. */
static void check_surroundings(StepCheck *check, const Instr *said, Point point)
{
    check_registers_near(check, said, point);
    if ((instr_is(said, IS_TERMINATOR) || names_block(said)) &&
        g_hash_table_add(check->checked, point.block))
        verify_edges(&check->verifier, point.block);
}

/* Where it stood, or failing that the head of its old block. */
static Point former_point(const Instr *before)
{
    if (before->prev && before->prev->block == before->block)
        return point_after(before->prev);
    if (before->next && before->next->block == before->block)
        return point_before(before->next);
    return point_at_start(before->block);
}

static void check_touched(StepCheck *check, Instr *mi)
{
    g_hash_table_add(check->checked, mi);
    verify_instr(&check->verifier, mi);
    FOR_OPERANDS (op, mi)
        g_hash_table_add(check->checked, (void *)op);
}

GArray *verify_last_step(Function *fn)
{
    Revision *step = history_current(fn);
    if (!step->parent)
        return verify_function(fn);
    g_autoptr(GArray) touches = history_touches(fn, step->parent, step);
    g_autoptr(GHashTable) checked = g_hash_table_new(NULL, NULL);
    StepCheck check = {start_verifier(fn), checked};
    for (unsigned i = 0; i < touches->len; i++)
        if (g_array_index(touches, Touch, i).after.block)
            check_touched(&check, g_array_index(touches, Touch, i).instr);
    for (unsigned i = 0; i < touches->len; i++) {
        const Touch *touch = &g_array_index(touches, Touch, i);
        Instr *mi = touch->instr;
        if (touch->before.block && touch->before.block->placed)
            check_surroundings(&check, &touch->before, former_point(&touch->before));
        if (mi->block)
            check_surroundings(&check, mi, point_before(mi));
        if (mi->block && mi->next && g_hash_table_add(checked, mi->next))
            verify_position(&check.verifier, mi->next);
    }
    verify_timing_after(&check.verifier, step->parent);
    return finish_verifier(&check.verifier);
}
