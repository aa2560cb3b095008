#include "pass/split/lanes.h"

#include "analysis/cfg.h"
#include "analysis/liveness.h"
#include "ir/cache.h"

/* The copy that saves exec for an `if` has an implicit def of it, only to stay in place. */
static bool writes_exec(const Instr *mi)
{
    FOR_OPERANDS (op, mi)
        if (operand_is_def(op) && operand_is_physical(op) && reg_overlaps(op->reg, REG_EXEC) &&
            !(instr_is_copy(mi) && op->flags & REG_IMPLICIT))
            return true;
    return false;
}

static void *new_write_lists(G_GNUC_UNUSED Function *fn)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
}

static bool drop_stale_list(void *lists, const Event *event)
{
    if ((event->kind == EVENT_INSTR_ENTERS || event->kind == EVENT_INSTR_LEAVES) &&
        writes_exec(event->instr))
        g_hash_table_remove(lists, event->instr->block);
    return event->kind != EVENT_BLOCKS;
}

/* Of Instr, in order. */
static const GPtrArray *exec_writes(Function *fn, Block *block)
{
    static const CacheKind kind = {new_write_lists, (GDestroyNotify)g_hash_table_unref,
                                   drop_stale_list};
    GHashTable *lists = cache_get(fn, &kind);
    GPtrArray *writes = g_hash_table_lookup(lists, block);
    if (!writes) {
        writes = g_ptr_array_new();
        FOR_INSTRS (mi, block)
            if (writes_exec(mi))
                g_ptr_array_add(writes, mi);
        g_hash_table_insert(lists, block, writes);
    }
    return writes;
}

/* Whether it switches back on the lanes that a branch has set aside. */
static bool is_restore(const Instr *mi)
{
    switch (mi->opcode) {
    case OP_SI_END_CF:
    case OP_SI_ELSE:
    case OP_S_OR_B32:
    case OP_S_OR_B64:
    case OP_S_OR_B32_term:
    case OP_S_OR_B64_term: return true;
    case OP_S_OR_SAVEEXEC_B32:
    case OP_S_OR_SAVEEXEC_B64: return mi->count > 1 && operand_is_reg(&mi->operands[1]);
    default: return false;
    }
}

static bool is_scalar(const Function *fn, const Instr *mi)
{
    FOR_OPERANDS (op, mi)
        if (operand_is_reg(op) && op->reg && reg_banks(fn, op->reg) != BANK_SGPR)
            return instr_is_debug(mi);
    return true;
}

/* Whether the write chooses the lanes for the branch that ends its block. */
static bool steers_branch(Function *fn, const Instr *write)
{
    if (instr_is(write, IS_TERMINATOR))
        return is_restore(write) || !g_str_has_suffix(opcode_name(write->opcode), "_term") ||
               cfg_successors(fn, write->block).count > 1;
    for (const Instr *mi = write->next; mi && is_scalar(fn, mi) && !writes_exec(mi); mi = mi->next)
        if (mi->opcode == OP_S_CBRANCH_EXECZ || mi->opcode == OP_S_CBRANCH_EXECNZ)
            return true;
    return false;
}

static unsigned count_opening_restores(const GPtrArray *writes)
{
    unsigned count = 0;
    while (count < writes->len && is_restore(writes->pdata[count]))
        count++;
    return count;
}

Window lanes_window(Function *fn, Block *block)
{
    Window window = {.top = {block, block_first_after_phis(block)},
                     .bottom = {block, block_first_terminator(block)}};
    const GPtrArray *writes = exec_writes(fn, block);
    unsigned restores = count_opening_restores(writes);
    if (restores) {
        Instr *restore = writes->pdata[restores - 1];
        if (restore->order >= life_position(window.bottom)) {
            window.closer = restore;
        } else if (restore->order >= life_position(window.top)) {
            window.top.before = life_bundle_end(restore);
            window.restore = restore;
        }
    }
    Instr *last = writes->len > restores ? writes->pdata[writes->len - 1] : NULL;
    if (last && last->order < life_position(window.bottom) && steers_branch(fn, last))
        window.bottom.before = last;
    return window;
}

static bool has_several_defs(const Life *life)
{
    return !vreg_sole_def(life->fn, life->reg);
}

/* A write of exec that no edge of the CFG stands for, at which the register holds something. */
static const Instr *find_stray_write(const Life *life)
{
    Function *fn = life->fn;
    bool anywhere = has_several_defs(life); /* a later def may leave inactive lanes as they were */
    FOR_STRETCHES(stretch, life)
    {
        const GPtrArray *writes = exec_writes(fn, stretch->block);
        for (unsigned i = count_opening_restores(writes); i < writes->len; i++)
            if (!steers_branch(fn, writes->pdata[i]) &&
                (anywhere || live_parts(fn, life->reg, point_after(writes->pdata[i]))))
                return writes->pdata[i];
    }
    return NULL;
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
    FOR_STRETCHES(stretch, life)
    if (exec_writes(life->fn, stretch->block)->len)
        return true;
    return false;
}

static bool exec_changes_between(Function *fn, Block *block, uint64_t from, uint64_t to)
{
    const GPtrArray *writes = exec_writes(fn, block);
    for (unsigned i = 0; i < writes->len; i++) {
        const Instr *write = writes->pdata[i];
        if (write->order >= from && write->order < to)
            return true;
    }
    return false;
}

/* Such a copy moves just the lanes that the register was given. */
static bool shares_exec_with_defs(const Life *life, const Cut *cut)
{
    uint64_t first = life_position(cut->point);
    FOR_DEFS (def, life->fn, life->reg) {
        if (def->instr->block != cut->point.block ||
            def->instr->order >= life_position(cut->point) || instr_is_phi(def->instr))
            return false;
        first = MIN(first, def->instr->order);
    }
    return !exec_changes_between(life->fn, cut->point.block, first, life_position(cut->point));
}

/* Such a copy moves just the lanes that will be read. */
static bool shares_exec_with_uses(const Life *life, const Stretch *stretch, const Cut *cut)
{
    if (stretch->live_out)
        return false;
    uint64_t last = 0;
    for (unsigned i = life_accesses_before(stretch, cut->point); i < stretch->access_count; i++) {
        const LifeAccess *access = &stretch->accesses[i];
        if (access->writes || access->phi_operand)
            return false;
        last = access->instr->order;
    }
    return !exec_changes_between(life->fn, stretch->block, life_position(cut->point), last);
}

static bool every_cut_is_local(const Life *life, bool uses_will_do)
{
    FOR_STRETCHES(stretch, life)
    for (const Cut *cut = stretch->cuts; cut < stretch->cuts + stretch->cut_count; cut++)
        if (!shares_exec_with_defs(life, cut) &&
            !(uses_will_do && shares_exec_with_uses(life, stretch, cut)))
            return false;
    return true;
}

bool lanes_are_kept(const Life *life, Label *why_not)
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
    if ((mi = find_stray_write(life)) && !every_cut_is_local(life, true)) {
        *why_not = label_printf("%s at line %u changes exec within the range of %s with no branch "
                                "to show it, so the copy could miss lanes that are read later",
                                opcode_name(mi->opcode), mi->line, name.text);
        return false;
    }
    return true;
}
