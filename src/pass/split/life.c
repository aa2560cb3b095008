#include "pass/split/life.h"

#include "analysis/cfg/bundle.h"
#include "analysis/cfg/graph.h"

static uint64_t access_position(const LifeAccess *access)
{
    return access->phi_operand ? UINT64_MAX : access->instr->order;
}

static int compare_blocks(const Block *a, const Block *b)
{
    return (a->head->number > b->head->number) - (a->head->number < b->head->number);
}

static int compare_accesses(const void *left, const void *right)
{
    const LifeAccess *a = left, *b = right;
    if (a->block != b->block)
        return compare_blocks(a->block, b->block);
    return (access_position(a) > access_position(b)) - (access_position(a) < access_position(b));
}

static int compare_stretches(const void *left, const void *right)
{
    return (int)(*(Stretch *const *)left)->position - (int)(*(Stretch *const *)right)->position;
}

static void add_use(Life *life, const RegOperand *use)
{
    Instr *mi = use->instr;
    if (!operand_reads(reg_operand_of(use)) || instr_is_debug(mi))
        return;
    Point read = point_of_read(mi, reg_operand_of(use));
    LifeAccess access = {bundle_of(life->fn, mi).first, mi->block, .reads = true};
    if (!read.before)
        access = (LifeAccess){mi, read.block, .phi_operand = use->index, .reads = true};
    g_array_append_val(life->accesses, access);
}

static void add_def(Life *life, const RegOperand *def, bool defs_read)
{
    const Operand *op = reg_operand_of(def);
    LifeAccess access = {bundle_of(life->fn, def->instr).first, def->instr->block, .writes = true};
    access.reads = (op->subreg && !(op->flags & REG_UNDEF)) ||
                   (defs_read && def->instr->opcode != OP_IMPLICIT_DEF);
    g_array_append_val(life->accesses, access);
}

static void merge_same_instruction(GArray *accesses)
{
    LifeAccess *all = (LifeAccess *)accesses->data;
    unsigned kept = 0;
    for (unsigned i = 0; i < accesses->len; i++) {
        LifeAccess *last = kept ? &all[kept - 1] : NULL;
        if (last && last->instr == all[i].instr && !last->phi_operand && !all[i].phi_operand) {
            last->reads |= all[i].reads;
            last->writes |= all[i].writes;
        } else {
            all[kept++] = all[i];
        }
    }
    g_array_set_size(accesses, kept);
}

static bool is_in_idle_loop(const Life *life, const Block *block)
{
    return life->idle_loop && cfg_loop_contains(life->fn, life->idle_loop, block);
}

Stretch *life_stretch(const Life *life, const Block *block)
{
    return g_hash_table_lookup(life->by_block,
                               is_in_idle_loop(life, block) ? life->idle_loop->header : block);
}

BlockList life_blocks(const Life *life, const Stretch *stretch)
{
    return is_in_idle_loop(life, stretch->block) ? life->idle_loop->blocks
                                                 : (BlockList){1, &stretch->block};
}

static Stretch *stretch_for(Life *life, Block *block, unsigned position)
{
    if (is_in_idle_loop(life, block)) {
        block = life->idle_loop->header;
        position = cfg_layout_position(life->fn, block);
    }
    Stretch *stretch = g_hash_table_lookup(life->by_block, block);
    if (!stretch) {
        stretch = ARENA_NEW(&life->arena, Stretch, 1);
        stretch->block = block;
        stretch->position = position;
        stretch->live_in = true;
        g_ptr_array_add(life->stretches, stretch);
        g_hash_table_insert(life->by_block, block, stretch);
    }
    return stretch;
}

static void add_entries(Life *life, Stretch *stretch, const Links *predecessors)
{
    stretch->entry_count = predecessors->count;
    stretch->entries = ARENA_NEW(&life->arena, Passage, predecessors->count);
    for (unsigned i = 0; i < predecessors->count; i++) {
        Stretch *above = stretch_for(life, predecessors->blocks[i], predecessors->positions[i]);
        stretch->entries[i] = (Passage){.from = above, .to = stretch, .next_exit = above->exits};
        above->exits = &stretch->entries[i];
    }
}

void life_spread(Life *life, const Loop *idle_loop)
{
    const Graph *graph = graph_of(life->fn);
    life->idle_loop = idle_loop;
    for (unsigned i = 0; i < life->stretches->len; i++) {
        Stretch *stretch = life->stretches->pdata[i];
        if (stretch->live_in && stretch->position != NO_POSITION)
            add_entries(life, stretch, &graph->predecessors[stretch->position]);
    }
    g_ptr_array_sort(life->stretches, compare_stretches);
}

bool life_is_accessed_in(const Life *life, const Loop *loop)
{
    for (unsigned i = 0; i < life->accesses->len; i++)
        if (cfg_loop_contains(life->fn, loop, g_array_index(life->accesses, LifeAccess, i).block))
            return true;
    return false;
}

void life_init(Life *life, Function *fn, Reg reg, bool defs_read)
{
    *life = (Life){.fn = fn,
                   .reg = reg,
                   .accesses = g_array_new(false, false, sizeof(LifeAccess)),
                   .stretches = g_ptr_array_new(),
                   .by_block = g_hash_table_new(NULL, NULL)};
    FOR_USES (use, fn, reg)
        add_use(life, use);
    FOR_DEFS (def, fn, reg)
        add_def(life, def, defs_read);
    g_array_sort(life->accesses, compare_accesses);
    merge_same_instruction(life->accesses);

    for (unsigned i = 0; i < life->accesses->len; i++) {
        LifeAccess *access = &g_array_index(life->accesses, LifeAccess, i);
        Stretch *stretch = stretch_for(life, access->block, cfg_layout_position(fn, access->block));
        if (stretch->access_count++ == 0) {
            stretch->accesses = access;
            stretch->live_in = access->reads;
        }
    }
}

void life_clear(Life *life)
{
    g_clear_pointer(&life->accesses, g_array_unref);
    g_clear_pointer(&life->stretches, g_ptr_array_unref);
    arena_free(&life->arena);
    g_clear_pointer(&life->by_block, g_hash_table_unref);
}

unsigned life_accesses_before(const Stretch *stretch, Point point)
{
    unsigned low = 0, high = stretch->access_count;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (access_position(&stretch->accesses[middle]) < point_order(point))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
