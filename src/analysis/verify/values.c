/* Reads of values that are not there, and flags that say otherwise than the code does. */
#include "analysis/cfg/bundle.h"
#include "analysis/cfg/point.h"
#include "analysis/live/flow.h"
#include "analysis/live/tracker.h"
#include "analysis/verify/undefined.h"
#include "analysis/verify/verifier.h"

/* A 16-bit value is often read with the rest of its dword, which is then masked off. */
static PartMask whole_dwords(PartMask parts)
{
    PartMask low_halves = parts & parts >> 1 & LOW_HALVES;
    return low_halves | low_halves << 1;
}

static void check_undefined_parts(Verifier *verifier, Instr *mi, const Operand *op, Reg reg,
                                  PartMask missing)
{
    Function *fn = verifier->fn;
    bool wholly = reg_is_virtual(reg) && missing == operand_parts(fn, op) && !instr_is_phi(mi) &&
                  !(op->flags & REG_IMPLICIT);
    missing = wholly ? missing : whole_dwords(missing);
    if (!missing)
        return;
    const Instr *consumer = wholly ? mi : undefined_consumer(fn, mi, op, missing);
    if (consumer == mi)
        verifier_report(verifier, mi, op, "undefined-read", "%s is read, but nothing defines it",
                        live_label(fn, reg, missing).text);
    else if (consumer)
        verifier_report(verifier, mi, op, "undefined-read",
                        "nothing defines %s, and line %u uses what is made of it",
                        live_label(fn, reg, missing).text, consumer->line);
}

/* Virtual registers. */

static void check_ssa_def(Verifier *verifier, Instr *mi, const Operand *op)
{
    const RegOperand *first = vreg_of(verifier->fn, op->reg)->defs.next;
    if (verifier->declares_ssa && reg_operand_of(first) != op && mi->opcode != OP_BUNDLE &&
        first->instr->opcode != OP_BUNDLE)
        verifier_report(verifier, mi, op, "not-ssa",
                        "%s is also defined on line %u, but isSSA is true",
                        reg_label(verifier->fn, op->reg).text, first->instr->line);
}

static bool is_written_up_to(const Function *fn, const Instr *mi, Point end, Reg reg)
{
    const Instr *def = vreg_sole_def(fn, reg);
    if (def)
        return def->block == mi->block && mi->order <= def->order && def->order < point_order(end);
    for (; mi != end.before; mi = mi->next)
        if (instr_writes(mi, reg))
            return true;
    return false;
}

/* Most flags are on a def with no use, or on the one use of a def just above. Those are sure to be
 * right, and need no range built. */
static bool plainly_ends(const Function *fn, const Instr *mi, const Operand *op)
{
    if (operand_is_def(op))
        return !vreg_is_used(fn, op->reg);
    const Instr *def = cfg_ssa_def(fn, op->reg);
    return def && def->block == mi->block && instr_precedes(def, mi) && def->opcode != OP_BUNDLE &&
           vreg_sole_use(fn, op->reg);
}

static const Instr *next_reader(Function *fn, Reg reg, Point point, PartMask parts)
{
    Tracker *tracker = tracker_of(fn);
    const Range *range = tracker_range(tracker, reg);
    Spot spot = range_spot(&tracker->context, range, point);
    return flow_search(&tracker->context, range, spot, parts, TOWARDS_USES).nearest->instr;
}

/* A kill flag speaks of the whole register, and takes effect at the end of a bundle. */
static void check_ending_flag(Verifier *verifier, Instr *mi, const Operand *op)
{
    Function *fn = verifier->fn;
    Point after = point_after(bundle_of(fn, mi).last);
    bool is_def = operand_is_def(op);
    if (plainly_ends(fn, mi, op))
        return;
    PartMask live = live_parts(fn, op->reg, after) & (is_def ? operand_parts(fn, op) : UINT64_MAX);
    if (!live || (is_def ? after.before != mi->next
                         : instr_is_phi(mi) || is_written_up_to(fn, mi, after, op->reg)))
        return;
    verifier_report(verifier, mi, op, is_def ? "wrong-dead" : "wrong-kill",
                    "%s is marked %s, but line %u still reads it", reg_label(fn, op->reg).text,
                    is_def ? "dead" : "killed", next_reader(fn, op->reg, after, live)->line);
}

static bool reached_without_def(Function *fn, const Instr *mi, const Operand *op, Point point)
{
    const Instr *def = vreg_sole_def(fn, op->reg);
    if (def && def->block == point.block && def->order < point_order(point))
        return false;
    if (!cfg_is_reachable(fn, point.block))
        return false;
    if (def)
        return def->block == point.block || !cfg_dominates(fn, def->block, point.block);
    Tracker *tracker = tracker_of(fn);
    Range *range = tracker_range(tracker, op->reg);
    Spot entry = range_block_start(range, 0);
    PartMask exposed = range_needed(&tracker->context, range, entry) & operand_parts(fn, op) &
                       live_parts(fn, op->reg, point);
    return exposed &&
           flow_search(&tracker->context, range, entry, exposed, TOWARDS_USES).nearest->instr == mi;
}

static void check_virtual_read(Verifier *verifier, Instr *mi, const Operand *op)
{
    Function *fn = verifier->fn;
    Point point = point_of_read(mi, op);
    if (!vreg_first_def(fn, op->reg))
        verifier_report(verifier, mi, op, "undefined-read", "%s is read, but nothing defines it",
                        reg_label(fn, op->reg).text);
    else if (reached_without_def(fn, mi, op, point))
        verifier_report(verifier, mi, op, "not-dominated",
                        "%s is read, but a path leads here that does not define it",
                        reg_label(fn, op->reg).text);
    else if (!cfg_ssa_def(fn, op->reg) && cfg_is_reachable(fn, point.block))
        check_undefined_parts(verifier, mi, op, op->reg,
                              operand_parts(fn, op) & ~live_parts(fn, op->reg, point));
}

static void check_virtual(Verifier *verifier, Instr *mi, const Operand *op)
{
    if (operand_is_def(op))
        check_ssa_def(verifier, mi, op);
    if (!verifier->tracks_liveness || mi->opcode == OP_BUNDLE)
        return;
    if (operand_reads(op))
        check_virtual_read(verifier, mi, op);
    if (op->flags & (REG_KILLED | REG_DEAD) && (operand_is_def(op) || operand_reads(op)))
        check_ending_flag(verifier, mi, op);
}

/* Physical registers. */

/* An implicit use of a larger register answers for all of it: that is how an expanded copy of a
 * partly defined tuple is written. */
static bool is_covered(const Function *fn, const Instr *mi, Reg reg)
{
    FOR_OPERANDS (op, mi)
        if (operand_is_physical(op) && operand_is_use(op) && op->flags & REG_IMPLICIT &&
            phys_parts(dwords_of_operand(&fn->gpu, mi->opcode, op)) > phys_parts(reg) &&
            reg_overlaps(op->reg, reg))
            return true;
    return false;
}

/* The last answer of dropped_by for a dword, at which the next search can stop. */
typedef struct KnownDrop {
    unsigned asked_at, found_at; /* indices of accesses */
} KnownDrop;

/* The last instruction in the block whose flags or mask ended the register, or NULL. */
static const Instr *dropped_by(Verifier *verifier, Reg reg, Point point)
{
    Tracker *tracker = tracker_of(verifier->fn);
    const Range *range = tracker_range(tracker, REG_OF_DWORDS(phys_first_dword(reg), 1));
    Spot spot = range_spot(&tracker->context, range, point);
    const RangeAccess *behind = range_behind(range, spot);
    if (!behind || !behind->claim_behind.dropped)
        return NULL;
    if (!verifier->known_drops)
        verifier->known_drops = g_new0(KnownDrop, DWORD_COUNT);
    KnownDrop *known = &verifier->known_drops[phys_first_dword(reg)];
    unsigned index = spot.index - 1;
    while (!range_access(range, index)->claim.dropped)
        index = index == known->asked_at ? known->found_at : index - 1;
    *known = (KnownDrop){spot.index - 1, index};
    return range_access(range, index)->instr;
}

static void report_undeclared(Verifier *verifier, Instr *mi, const Operand *op, Reg reg)
{
    Function *fn = verifier->fn;
    const Instr *dropper = dropped_by(verifier, reg, point_before(mi));
    bool is_defined = live_parts(fn, reg, point_before(mi));
    Label name = phys_label(reg);
    if (dropper && is_defined)
        verifier_report(verifier, mi, op, instr_writes(dropper, reg) ? "wrong-dead" : "wrong-kill",
                        "%s is read, but line %u marks it %s", name.text, dropper->line,
                        instr_writes(dropper, reg) ? "dead" : "killed");
    else if (dropper && instr_writes(dropper, reg))
        verifier_report(verifier, mi, op, "undefined-read", "%s is read, but line %u clobbers it",
                        name.text, dropper->line);
    else if (is_defined)
        verifier_report(verifier, mi, op, "missing-live-in",
                        "%s is read, but is not among the live-ins of bb.%u", name.text,
                        mi->block->head->number);
    else
        verifier_report(verifier, mi, op, "undefined-read", "%s is read, but nothing defines it",
                        name.text);
}

static void check_physical_read(Verifier *verifier, Instr *mi, const Operand *op)
{
    Function *fn = verifier->fn;
    const Conventions *conventions = conventions_of(fn);
    Reg reg = dwords_of_operand(&fn->gpu, mi->opcode, op);
    if (op->subreg || conventions_include(conventions->reserved, reg) || instr_is_phi(mi) ||
        mi->opcode == OP_BUNDLE)
        return;
    PartMask all = low_bits(phys_parts(reg));
    PartMask declared = live_declared_parts(fn, reg, point_before(mi));
    /* What a def or a live-in list declares is defined. A callee-saved register needs neither. */
    if (declared == all && !conventions_include(conventions->callee_saved, reg))
        return;
    /* A spill names the stack pointer, which a kernel may reserve only as it lowers its frame. */
    if (op->flags & REG_IMPLICIT && instr_is(mi, IS_SPILL) && reg == REG_OF_DWORDS(32, 1))
        return;
    if (declared != all && verifier_may_be_reserved(verifier, reg))
        return;
    if (declared || op->flags & REG_INTERNAL ||
        live_declared_parts(fn, reg, point_before(bundle_of(fn, mi).first)) ||
        is_covered(fn, mi, reg))
        check_undefined_parts(verifier, mi, op, reg, all & ~live_parts(fn, reg, point_before(mi)));
    else
        report_undeclared(verifier, mi, op, reg);
}

void verify_value(Verifier *verifier, Instr *mi, const Operand *op)
{
    if (operand_is_virtual(op))
        check_virtual(verifier, mi, op);
    else if (verifier->tracks_liveness && operand_reads(op))
        check_physical_read(verifier, mi, op);
}
