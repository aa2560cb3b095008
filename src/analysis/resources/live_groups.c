#include "analysis/resources/live_groups.h"

#include "ir/cache.h"
#include "target/dwords.h"

/* A loop's back edge has the line of its `for` or `while`. */
static const SourceLoc *loop_loc(Function *fn, const Loop *loop)
{
    BlockList predecessors = cfg_predecessors(fn, loop->header);
    for (unsigned i = 0; i < predecessors.count; i++) {
        const Block *latch = predecessors.blocks[i];
        for (const Instr *mi = latch->last; mi && cfg_loop_contains(fn, loop, latch); mi = mi->prev)
            if (!instr_is_debug(mi) && source_loc_of(fn, mi))
                return source_loc_of(fn, mi);
    }
    return NULL;
}

Label live_groups_loop_label(Function *fn, const Loop *loop)
{
    const SourceLoc *loc = loop_loc(fn, loop);
    const BlockHead *head = loop->header->head;
    return label_printf("the loop at bb.%u%.*s%s", head->number, (int)strcspn(head->label, " "),
                        head->label,
                        loc ? label_printf(" (%s)", source_loc_label(loc).text).text : "");
}

/* Unrolling and inlining number the copies of a name: %p, %p1, %p2. A bare number says nothing. */
static Label name_of_family(Label name)
{
    size_t length = strlen(name.text);
    while (length && (g_ascii_isdigit(name.text[length - 1]) || name.text[length - 1] == '.'))
        length--;
    name.text[length && name.text[length - 1] != '%' ? length : 0] = '\0';
    return name;
}

static Label label_of(Function *fn, ValueOrigin origin, GroupBy by)
{
    if (by == GROUP_BY_LOOP) {
        const Loop *loop = origin.def ? cfg_loop_of(fn, origin.def->block) : NULL;
        return loop ? live_groups_loop_label(fn, loop) : (Label){"outside any loop"};
    }
    Label name = by == GROUP_BY_VARIABLE ? origin_name(fn, origin) : (Label){""};
    if (!origin.variable && *name.text)
        name = name_of_family(name);
    return *name.text ? name : origin_place(fn, origin);
}

/* The set of storage_key that the loop around a block names, or the block if it is in none. */
static GHashTable *named_around(Function *fn, Block *block)
{
    const Loop *loop = cfg_loop_of(fn, block);
    BlockList blocks = loop ? loop->blocks : (BlockList){1, &block};
    GHashTable *named = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < blocks.count; i++)
        FOR_INSTRS (mi, blocks.blocks[i])
            FOR_OPERANDS (op, mi)
                for (unsigned dword = 0; operand_is_reg(op) && op->reg && !instr_is_debug(mi) &&
                                         2 * dword < operand_width(fn, op);
                     dword++)
                    g_hash_table_add(named, storage_key(storage_of_operand(op, dword)));
    return named;
}

static void free_group(void *value)
{
    LiveGroup *group = value;
    g_free(group->label);
    g_array_unref(group->regs);
    g_free(group);
}

typedef struct Grouping {
    GPtrArray *groups;
    GHashTable *by_label[2]; /* for those that pass through, and those that are used */
} Grouping;

static void add_dword(Grouping *grouping, LiveReg dword, ValueOrigin origin, const char *label,
                      bool is_used)
{
    LiveGroup *group = g_hash_table_lookup(grouping->by_label[is_used], label);
    if (!group) {
        group = g_new(LiveGroup, 1);
        *group = (LiveGroup){g_strdup(label), is_used, 0,
                             g_array_new(false, false, sizeof(LiveReg)), origin};
        g_ptr_array_add(grouping->groups, group);
        g_hash_table_insert(grouping->by_label[is_used], group->label, group);
    }
    group->dwords++;
    GArray *regs = group->regs;
    if (regs->len && g_array_index(regs, LiveReg, regs->len - 1).reg == dword.reg)
        g_array_index(regs, LiveReg, regs->len - 1).parts |= dword.parts;
    else
        g_array_append_val(regs, dword);
}

static int compare_sizes(const void *a, const void *b)
{
    const LiveGroup *one = *(LiveGroup *const *)a, *other = *(LiveGroup *const *)b;
    return one->dwords != other->dwords ? (one->dwords > other->dwords ? -1 : 1)
                                        : strcmp(one->label, other->label);
}

static GPtrArray *find_groups(Function *fn, Point point, Bank bank, Counted counted, GroupBy by)
{
    g_autoptr(GArray) live = g_array_new(false, false, sizeof(LiveReg));
    g_autoptr(GHashTable) named = named_around(fn, point.block);
    g_autoptr(GHashTable) passing = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) used = g_hash_table_new(g_str_hash, g_str_equal);
    Grouping grouping = {g_ptr_array_new_with_free_func(free_group), {passing, used}};
    live_in_bank(fn, point, bank, counted, live);
    for (unsigned i = 0; i < live->len; i++) {
        LiveReg each = g_array_index(live, LiveReg, i);
        for (unsigned dword = 0; dword < 32; dword++) {
            PartMask parts = each.parts & (PartMask)DWORD_PARTS << 2 * dword;
            if (!parts)
                continue;
            Storage storage = storage_of_reg(each.reg, dword);
            ValueOrigin origin = origin_of(fn, storage, point);
            add_dword(&grouping, (LiveReg){each.reg, parts}, origin, label_of(fn, origin, by).text,
                      g_hash_table_contains(named, storage_key(storage)));
        }
    }
    g_ptr_array_sort(grouping.groups, compare_sizes);
    return grouping.groups;
}

static void *make_answers(Function *fn G_GNUC_UNUSED)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                 (GDestroyNotify)g_ptr_array_unref);
}

const GPtrArray *live_groups_at(Function *fn, Point point, Bank bank, Counted counted, GroupBy by)
{
    static const CacheKind kind = {make_answers, (GDestroyNotify)g_hash_table_unref, NULL};
    GHashTable *answers = cache_get(fn, &kind);
    Label question = label_printf("%p %p %d %d %d", (void *)point.block, (void *)point.before, bank,
                                  counted, by);
    GPtrArray *groups = g_hash_table_lookup(answers, question.text);
    if (!groups) {
        groups = find_groups(fn, point, bank, counted, by);
        g_hash_table_insert(answers, g_strdup(question.text), groups);
    }
    return groups;
}
