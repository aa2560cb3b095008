#include "analysis/exec/lanes.h"

#include "analysis/cfg/graph.h"
#include "analysis/live/liveness.h"
#include "ir/cache.h"
#include "target/traits.h"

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
        return is_restore(write) || !opcode_has(write->opcode, TRAIT_TERMINATOR_MOVE) ||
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

Instr *lanes_stray_write(Function *fn, Block *block, unsigned *passed)
{
    const GPtrArray *writes = exec_writes(fn, block);
    unsigned restores = count_opening_restores(writes);
    while (restores + *passed < writes->len) {
        Instr *write = writes->pdata[writes->len - ++*passed];
        if (!steers_branch(fn, write))
            return write;
    }
    return NULL;
}

static bool has_stray_write(Function *fn, Block *block)
{
    unsigned passed = 0;
    return lanes_stray_write(fn, block, &passed);
}

typedef struct StrayWrites {
    GHashTable *holders; /* the blocks that have a stray write */
    GHashTable *leaders; /* those from whose end a path leads to a holder */
    GHashTable *edited;  /* those to look at again */
    unsigned edition;    /* of the graph */
    bool knows_leaders;
} StrayWrites;

static void look_at_block(Function *fn, StrayWrites *strays, Block *block)
{
    if (has_stray_write(fn, block) ? g_hash_table_add(strays->holders, block)
                                   : g_hash_table_remove(strays->holders, block))
        strays->knows_leaders = false;
}

static void look_at_all_blocks(Function *fn, StrayWrites *strays)
{
    FOR_BLOCKS (block, fn)
        look_at_block(fn, strays, block);
    strays->edition = graph_of(fn)->edition;
    strays->knows_leaders = false;
}

static void *new_strays(Function *fn)
{
    StrayWrites *strays = g_new(StrayWrites, 1);
    strays->holders = g_hash_table_new(NULL, NULL);
    strays->leaders = g_hash_table_new(NULL, NULL);
    strays->edited = g_hash_table_new(NULL, NULL);
    look_at_all_blocks(fn, strays);
    return strays;
}

static void free_strays(void *value)
{
    StrayWrites *strays = value;
    g_hash_table_unref(strays->holders);
    g_hash_table_unref(strays->leaders);
    g_hash_table_unref(strays->edited);
    g_free(strays);
}

static bool note_edited_block(void *value, const Event *event)
{
    if (event->kind == EVENT_INSTR_ENTERS || event->kind == EVENT_INSTR_LEAVES)
        g_hash_table_add(((StrayWrites *)value)->edited, event->instr->block);
    return event->kind != EVENT_BLOCKS;
}

static StrayWrites *strays_of(Function *fn)
{
    static const CacheKind kind = {new_strays, free_strays, note_edited_block};
    StrayWrites *strays = cache_get(fn, &kind);
    if (strays->edition != graph_of(fn)->edition)
        look_at_all_blocks(fn, strays);
    g_autofree Block **edited = (Block **)g_hash_table_get_keys_as_array(strays->edited, NULL);
    g_hash_table_remove_all(strays->edited);
    for (Block **block = edited; *block; block++)
        look_at_block(fn, strays, *block);
    return strays;
}

static void find_leaders(Function *fn, StrayWrites *strays)
{
    g_autoptr(GPtrArray) work = g_ptr_array_new();
    FOR_BLOCKS (block, fn)
        if (g_hash_table_contains(strays->holders, block))
            g_ptr_array_add(work, block);
    g_hash_table_remove_all(strays->leaders);
    for (unsigned next = 0; next < work->len; next++) {
        BlockList predecessors = cfg_predecessors(fn, work->pdata[next]);
        for (unsigned i = 0; i < predecessors.count; i++)
            if (g_hash_table_add(strays->leaders, predecessors.blocks[i]))
                g_ptr_array_add(work, predecessors.blocks[i]);
    }
    strays->knows_leaders = true;
}

bool lanes_stray_anywhere(Function *fn)
{
    return g_hash_table_size(strays_of(fn)->holders);
}

bool lanes_stray_after(Function *fn, const Instr *mi)
{
    unsigned passed = 0;
    const Instr *last = lanes_stray_write(fn, mi->block, &passed);
    if (last && instr_precedes(mi, last))
        return true;
    StrayWrites *strays = strays_of(fn);
    if (!strays->knows_leaders)
        find_leaders(fn, strays);
    return g_hash_table_contains(strays->leaders, mi->block);
}

bool lanes_may_outlive(Function *fn, Reg dword, Instr *mi)
{
    Point after = point_after(mi);
    if (phys_bank(dword) == BANK_SGPR || !live_may_be_named_after(fn, dword, after))
        return false;
    Instr *overwriter = live_overwriter(fn, dword, after);
    if (overwriter && !lanes_change_between(fn, after, point_before(overwriter)))
        return false;
    return lanes_stray_after(fn, mi);
}

bool lanes_change_between(Function *fn, Point from, Point to)
{
    const GPtrArray *writes = exec_writes(fn, from.block);
    Instr *const *write = (Instr *const *)writes->pdata;
    unsigned low = 0, high = writes->len;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (write[middle]->order < point_order(from))
            low = middle + 1;
        else
            high = middle;
    }
    return low < writes->len && write[low]->order < point_order(to);
}

ExecWindow lanes_window(Function *fn, Block *block)
{
    ExecWindow window = {.top = {block, block_first_after_phis(block)},
                         .bottom = point_before_terminators(block)};
    const GPtrArray *writes = exec_writes(fn, block);
    unsigned restores = count_opening_restores(writes);
    if (restores) {
        Instr *restore = writes->pdata[restores - 1];
        if (restore->order >= point_order(window.bottom)) {
            window.closer = restore;
        } else if (restore->order >= point_order(window.top)) {
            window.top = point_after_bundle(restore);
            window.restore = restore;
        }
    }
    Instr *last = writes->len > restores ? writes->pdata[writes->len - 1] : NULL;
    if (last && last->order < point_order(window.bottom) && steers_branch(fn, last))
        window.bottom.before = last;
    return window;
}
