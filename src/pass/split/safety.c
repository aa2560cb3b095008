/* Whether a split's copies, which move only active lanes, keep all the lanes that are read. */
#include "analysis/exec/lanes.h"
#include "analysis/live/liveness.h"
#include "pass/split/split.h"

/* With this many blocks, it pays to ask about the whole function first. */
enum { WIDE_RANGE = 256 };

/* A stray write of exec in the range's blocks: any, or one at which the register is live. */
static const Instr *find_stray_write_in(const Life *life, bool anywhere)
{
    Function *fn = life->fn;
    if ((life->idle_loop || life->stretches->len >= WIDE_RANGE) && !lanes_stray_anywhere(fn))
        return NULL;
    FOR_STRETCHES (stretch, life) {
        BlockList blocks = life_blocks(life, stretch);
        for (unsigned i = 0; i < blocks.count; i++) {
            unsigned passed = 0;
            for (Instr *write; (write = lanes_stray_write(fn, blocks.blocks[i], &passed));)
                if (anywhere || live_parts(fn, life->reg, point_after(write)))
                    return write;
        }
    }
    return NULL;
}

static bool strays_after_a_def(const Life *life)
{
    FOR_DEFS (def, life->fn, life->reg)
        if (lanes_stray_after(life->fn, def->instr))
            return true;
    return false;
}

/* A stray write of exec at which the register may hold something. A later def can leave inactive
 * lanes as an earlier one set them, so the blocks between defs count too. */
static const Instr *find_stray_write(const Life *life)
{
    bool has_one_def = vreg_sole_def(life->fn, life->reg);
    const Instr *write = find_stray_write_in(life, !has_one_def);
    if (write || has_one_def || !strays_after_a_def(life))
        return write;
    Life unbroken;
    life_init(&unbroken, life->fn, life->reg, true);
    life_spread(&unbroken, NULL);
    write = find_stray_write_in(&unbroken, true);
    life_clear(&unbroken);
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

static const Instr *find_access(const Life *life, bool (*test)(const Instr *), bool writing)
{
    for (unsigned i = 0; i < life->accesses->len; i++) {
        const LifeAccess *access = &g_array_index(life->accesses, LifeAccess, i);
        if ((writing ? access->writes : access->reads) && test(access->instr))
            return access->instr;
    }
    return NULL;
}

static bool exec_changes_in_range(const Life *life)
{
    FOR_STRETCHES (stretch, life) {
        BlockList blocks = life_blocks(life, stretch);
        for (unsigned i = 0; i < blocks.count; i++) {
            Block *block = blocks.blocks[i];
            if (lanes_change_between(life->fn, point_at_start(block), point_at_end(block)))
                return true;
        }
    }
    return false;
}

/* Such a copy moves just the lanes that the register was given. */
static bool shares_exec_with_defs(const Life *life, const Cut *cut)
{
    Point first = cut->point;
    FOR_DEFS (def, life->fn, life->reg) {
        Instr *mi = def->instr;
        if (mi->block != first.block || mi->order >= point_order(cut->point) || instr_is_phi(mi))
            return false;
        if (mi->order < point_order(first))
            first.before = mi;
    }
    return !lanes_change_between(life->fn, first, cut->point);
}

/* Such a copy moves just the lanes that will be read. */
static bool shares_exec_with_uses(const Life *life, const Stretch *stretch, const Cut *cut)
{
    if (stretch->exits)
        return false;
    Point last = cut->point;
    for (unsigned i = life_accesses_before(stretch, cut->point); i < stretch->access_count; i++) {
        const LifeAccess *access = &stretch->accesses[i];
        if (access->writes || access->phi_operand)
            return false;
        last.before = access->instr;
    }
    return !lanes_change_between(life->fn, cut->point, last);
}

static bool every_cut_is_local(const Life *life, bool uses_will_do)
{
    FOR_STRETCHES (stretch, life)
        FOR_CUTS (cut, stretch)
            if (!shares_exec_with_defs(life, cut) &&
                !(uses_will_do && shares_exec_with_uses(life, stretch, cut)))
                return false;
    return true;
}

bool split_keeps_lanes(const Life *life, Label *why_not)
{
    Label name = reg_label(life->fn, life->reg);
    const Instr *mi;
    if ((mi = find_access(life, touches_inactive_lanes, true)) ||
        (mi = find_access(life, touches_inactive_lanes, false))) {
        *why_not = label_printf("%s at line %u may touch inactive lanes of %s, which a copy would "
                                "lose since it is not flagged WWM_REG",
                                opcode_name(mi->opcode), mi->line, name.text);
        return false;
    }
    if ((mi = find_access(life, crosses_lanes, false)) && exec_changes_in_range(life) &&
        !every_cut_is_local(life, false)) {
        *why_not = label_printf("%s at line %u reads %s across lanes, and the copy could run with "
                                "fewer lanes on than its definition did",
                                opcode_name(mi->opcode), mi->line, name.text);
        return false;
    }
    if (!every_cut_is_local(life, true) && (mi = find_stray_write(life))) {
        *why_not = label_printf("%s at line %u changes exec within the range of %s with no branch "
                                "to show it, so the copy could miss lanes that are read later",
                                opcode_name(mi->opcode), mi->line, name.text);
        return false;
    }
    return true;
}
