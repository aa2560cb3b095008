/* Whether a split's copies, which move only active lanes, keep all the lanes that are read. */
#include "analysis/exec/lanes.h"
#include "analysis/live/liveness.h"
#include "pass/split/split.h"

/* With this many blocks, it pays to ask about the whole function first. */
enum { WIDE_RANGE = 256 };

/* A stray write of exec in the range's blocks: any, or one at which the register is live. */
static const Instr *find_stray_write_in(const LiveInterval *interval, bool anywhere)
{
    Function *fn = interval->fn;
    if ((interval->idle_loop || interval->segments->len >= WIDE_RANGE) && !lanes_stray_anywhere(fn))
        return NULL;
    FOR_STRETCHES (segment, interval) {
        BlockList blocks = interval_blocks(interval, segment);
        for (unsigned i = 0; i < blocks.count; i++) {
            unsigned passed = 0;
            for (Instr *write; (write = lanes_stray_write(fn, blocks.blocks[i], &passed));)
                if (anywhere || live_parts(fn, interval->reg, point_after(write)))
                    return write;
        }
    }
    return NULL;
}

static bool strays_after_a_def(const LiveInterval *interval)
{
    FOR_DEFS (def, interval->fn, interval->reg)
        if (lanes_stray_after(interval->fn, def->instr))
            return true;
    return false;
}

/* A stray write of exec at which the register may hold something. A later def can leave inactive
 * lanes as an earlier one set them, so the blocks between defs count too. */
static const Instr *find_stray_write(const LiveInterval *interval)
{
    bool has_one_def = vreg_sole_def(interval->fn, interval->reg);
    const Instr *write = find_stray_write_in(interval, !has_one_def);
    if (write || has_one_def || !strays_after_a_def(interval))
        return write;
    LiveInterval unbroken;
    interval_init(&unbroken, interval->fn, interval->reg, true);
    interval_spread(&unbroken, NULL);
    write = find_stray_write_in(&unbroken, true);
    interval_clear(&unbroken);
    return write;
}

static bool touches_inactive_lanes(const Instr *mi)
{
    return mi->opcode == OP_V_WRITELANE_B32 || mi->opcode == OP_V_READLANE_B32 ||
           mi->opcode == OP_V_SET_INACTIVE_B32;
}

static bool crosses_lanes(const Instr *mi)
{
    return instr_is(mi, IS_CONVERGENT | IS_DPP | IS_WMMA) && !instr_is(mi, IS_COMPARE) &&
           mi->opcode != OP_V_READFIRSTLANE_B32;
}

static const Instr *find_access(const LiveInterval *interval, bool (*test)(const Instr *),
                                bool writing)
{
    for (unsigned i = 0; i < interval->accesses->len; i++) {
        const IntervalAccess *access = &g_array_index(interval->accesses, IntervalAccess, i);
        if ((writing ? access->writes : access->reads) && test(access->instr))
            return access->instr;
    }
    return NULL;
}

static bool exec_changes_in_range(const LiveInterval *interval)
{
    FOR_STRETCHES (segment, interval) {
        BlockList blocks = interval_blocks(interval, segment);
        for (unsigned i = 0; i < blocks.count; i++) {
            Block *block = blocks.blocks[i];
            if (lanes_change_between(interval->fn, point_at_start(block), point_at_end(block)))
                return true;
        }
    }
    return false;
}

/* Such a copy moves just the lanes that the register was given. */
static bool shares_exec_with_defs(const LiveInterval *interval, const Cut *cut)
{
    Point first = cut->point;
    FOR_DEFS (def, interval->fn, interval->reg) {
        Instr *mi = def->instr;
        if (mi->block != first.block || mi->order >= point_order(cut->point) || instr_is_phi(mi))
            return false;
        if (mi->order < point_order(first))
            first.before = mi;
    }
    return !lanes_change_between(interval->fn, first, cut->point);
}

/* Such a copy moves just the lanes that will be read. */
static bool shares_exec_with_uses(const LiveInterval *interval, const LiveSegment *segment,
                                  const Cut *cut)
{
    if (segment->exits)
        return false;
    Point last = cut->point;
    for (unsigned i = interval_accesses_before(segment, cut->point); i < segment->access_count;
         i++) {
        const IntervalAccess *access = &segment->accesses[i];
        if (access->writes || access->phi_operand)
            return false;
        last.before = access->instr;
    }
    return !lanes_change_between(interval->fn, cut->point, last);
}

static bool every_cut_is_local(const LiveInterval *interval, bool uses_will_do)
{
    FOR_STRETCHES (segment, interval)
        FOR_CUTS (cut, segment)
            if (!shares_exec_with_defs(interval, cut) &&
                !(uses_will_do && shares_exec_with_uses(interval, segment, cut)))
                return false;
    return true;
}

bool split_keeps_lanes(const LiveInterval *interval, Label *why_not)
{
    Label name = reg_label(interval->fn, interval->reg);
    const Instr *mi;
    if ((mi = find_access(interval, touches_inactive_lanes, true)) ||
        (mi = find_access(interval, touches_inactive_lanes, false))) {
        *why_not = label_printf("%s at line %u may touch inactive lanes of %s, which a copy would "
                                "lose since it is not flagged WWM_REG",
                                opcode_name(mi->opcode), mi->line, name.text);
        return false;
    }
    if ((mi = find_access(interval, crosses_lanes, false)) && exec_changes_in_range(interval) &&
        !every_cut_is_local(interval, false)) {
        *why_not = label_printf("%s at line %u reads %s across lanes, and the copy could run with "
                                "fewer lanes on than its definition did",
                                opcode_name(mi->opcode), mi->line, name.text);
        return false;
    }
    if (!every_cut_is_local(interval, true) && (mi = find_stray_write(interval))) {
        *why_not = label_printf("%s at line %u changes exec within the range of %s with no branch "
                                "to show it, so the copy could miss lanes that are read later",
                                opcode_name(mi->opcode), mi->line, name.text);
        return false;
    }
    return true;
}
