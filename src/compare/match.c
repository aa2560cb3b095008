/* The surest evidence is used first. Instructions whose text is unique pair up wherever they are,
 * and those pairs decide the blocks. What is left lies in gaps between pairs that kept their order,
 * and each gap is aligned as two sequences are. Copies come last, since all that tells one from
 * another is its registers, and by then the other pairs have shown how those were renamed.
 *
 * Two compiles share no names, so there the graph round an instruction takes the place of its text.
 */
#include "compare/score.h"

#include "compare/spelling.h"

Match *match_new(const Function *before, const Function *after)
{
    Match *match = g_new(Match, 1);
    *match = (Match){
        .before = before,
        .after = after,
        .earlier = g_new0(Partner, instr_count(after)),
        .later = g_new0(Instr *, instr_count(before)),
        .earlier_blocks = g_new0(Block *, block_count(after)),
        .later_blocks = g_new0(Block *, block_count(before)),
    };
    return match;
}

void match_free(Match *match)
{
    for (int side = 0; side < 2; side++)
        g_clear_pointer(&match->dataflows[side], dataflow_free);
    g_free(match->earlier);
    g_free(match->later);
    g_free(match->earlier_blocks);
    g_free(match->later_blocks);
    g_free(match);
}

void match_pair(Match *match, Instr *earlier, Instr *later)
{
    match->earlier[later->id].instr = earlier;
    match->later[earlier->id] = later;
}

void match_pair_blocks(Match *match, Block *earlier, Block *later)
{
    match->earlier_blocks[later->id] = earlier;
    match->later_blocks[earlier->id] = later;
}

Reg match_namesake(const Function *fn, Reg reg, const Function *other)
{
    const VReg *vreg = vreg_of(fn, reg);
    return vreg->name ? vreg_find_name(other, span_of(vreg->name))
                      : vreg_find_number(other, vreg->number);
}

bool match_same_constant(const Operand *a, const Operand *b)
{
    if (a->kind != b->kind || a->kind != OPERAND_REG_MASK)
        return operand_same(a, b);
    return a->mask == b->mask ||
           (!a->mask->name && !b->mask->name && span_equals(a->mask->text, b->mask->text));
}

typedef struct Matcher {
    Match *match;
    MatchEvidence evidence;
    GPtrArray *earlier, *later; /* those not yet paired, in order; some may have been since */
} Matcher;

static bool is_paired(const Matcher *matcher, const Instr *mi, bool is_later)
{
    return is_later ? matcher->match->earlier[mi->id].instr : matcher->match->later[mi->id];
}

/* Returns whether both sides have any left. */
static bool drop_paired(Matcher *matcher)
{
    for (int is_later = 0; is_later < 2; is_later++) {
        GPtrArray *list = is_later ? matcher->later : matcher->earlier;
        int kept = 0;
        for (unsigned i = 0; i < list->len; i++)
            if (!is_paired(matcher, list->pdata[i], is_later))
                list->pdata[kept++] = list->pdata[i];
        g_ptr_array_set_size(list, kept);
    }
    return matcher->earlier->len && matcher->later->len;
}

/* Pairing by key. */

typedef enum KeyScope { IF_UNIQUE, WITHIN_BLOCKS, ANYWHERE } KeyScope;

typedef struct Group {
    uint64_t key;
    unsigned earlier_count, later_count;
    unsigned first; /* 1 + the index of its first earlier instruction that is still free */
} Group;

typedef struct Groups {
    Group *slots;
    size_t mask;
} Groups;

/* Every instruction of every state of a pipeline comes through here, and with the keys already
 * hashed a flat table is several times as fast as a GHashTable. */
static Group *group_of(const Groups *groups, uint64_t key)
{
    size_t slot = key & groups->mask;
    while (groups->slots[slot].key && groups->slots[slot].key != key)
        slot = (slot + 1) & groups->mask;
    return &groups->slots[slot];
}

static uint64_t scoped_key(const Matcher *matcher, MatchKey *key_of, KeyScope scope,
                           const Instr *mi, bool is_later)
{
    const Match *match = matcher->match;
    uint64_t key = key_of(&matcher->evidence, is_later ? match->after : match->before, mi);
    if (!key || scope != WITHIN_BLOCKS)
        return key;
    const Block *block = is_later ? match->earlier_blocks[mi->block->id] : mi->block;
    return block ? key_mix(key, block->id) : 0;
}

/* Where a key occurs equally often on both sides, pairs its instructions in order. */
static void pair_by_key(Matcher *matcher, MatchKey *key_of, KeyScope scope)
{
    if (!drop_paired(matcher))
        return;
    const GPtrArray *earlier = matcher->earlier, *later = matcher->later;
    size_t size = (size_t)1 << g_bit_storage(earlier->len + earlier->len / 2);
    g_autofree Group *slots = g_new0(Group, size);
    g_autofree unsigned *next = g_new(unsigned, earlier->len);
    g_autofree Group **later_groups = g_new(Group *, later->len);
    Groups groups = {slots, size - 1};

    for (unsigned i = earlier->len; i-- > 0;) {
        uint64_t key = scoped_key(matcher, key_of, scope, earlier->pdata[i], false);
        Group *group = group_of(&groups, key);
        next[i] = group->first;
        if (key)
            *group = (Group){key, group->earlier_count + 1, 0, i + 1};
    }
    for (unsigned i = 0; i < later->len; i++) {
        later_groups[i] =
            group_of(&groups, scoped_key(matcher, key_of, scope, later->pdata[i], true));
        later_groups[i]->later_count++;
    }
    for (unsigned i = 0; i < later->len; i++) {
        Group *group = later_groups[i];
        if (group->earlier_count != group->later_count ||
            (scope == IF_UNIQUE && group->later_count > 1))
            continue;
        match_pair(matcher->match, earlier->pdata[group->first - 1], later->pdata[i]);
        group->first = next[group->first - 1];
    }
}

/* Blocks. */

static void offer_block(Match *match, Block *earlier, Block *later)
{
    if (earlier && !match->later_blocks[earlier->id] && !match->earlier_blocks[later->id])
        match_pair_blocks(match, earlier, later);
}

static Block *origin_of(const Match *match, const Instr *mi)
{
    const Instr *earlier = match->earlier[mi->id].instr;
    return earlier ? earlier->block : NULL;
}

static Block *origin_with_same_name(const Match *match, const Block *block)
{
    FOR_INSTRS (mi, block) {
        Block *origin = origin_of(match, mi);
        if (origin && origin->head->number == block->head->number &&
            g_str_equal(origin->head->label, block->head->label))
            return origin;
    }
    return NULL;
}

static Block *origin_of_most(const Match *match, const Block *block)
{
    Block *leader = NULL;
    unsigned lead = 0;
    FOR_INSTRS (mi, block) {
        Block *origin = origin_of(match, mi);
        if (origin && lead == 0)
            leader = origin;
        if (origin)
            lead += origin == leader ? 1 : -1;
    }
    return leader;
}

/* The block after the partner of the one before. */
static Block *next_in_layout(const Match *match, const Block *block)
{
    const Block *neighbour = block->prev ? match->earlier_blocks[block->prev->id] : NULL;
    return neighbour ? neighbour->next : block->prev ? NULL : match->before->first;
}

static void pair_blocks(Match *match)
{
    g_autoptr(GHashTable) by_number = g_hash_table_new(NULL, NULL);
    FOR_BLOCKS (block, match->before)
        g_hash_table_insert(by_number, GUINT_TO_POINTER(block->head->number), block);

    FOR_BLOCKS (block, match->after)
        offer_block(match, origin_with_same_name(match, block), block);
    FOR_BLOCKS (block, match->after)
        if (!match->earlier_blocks[block->id])
            offer_block(match, origin_of_most(match, block), block);
    FOR_BLOCKS (block, match->after) {
        Block *namesake = g_hash_table_lookup(by_number, GUINT_TO_POINTER(block->head->number));
        if (namesake && g_str_equal(namesake->head->label, block->head->label))
            offer_block(match, namesake, block);
    }
    FOR_BLOCKS (block, match->after)
        offer_block(match, next_in_layout(match, block), block);
}

/* Order. */

/* Marks the longest run of pairs in a block that kept their order. */
static void mark_in_place(Match *match, const Block *block, GPtrArray *ends, Instr **previous)
{
    const Block *origin = match->earlier_blocks[block->id];
    g_ptr_array_set_size(ends, 0); /* ends[n] closes the best run of n + 1 so far */
    FOR_INSTRS (mi, block) {
        Partner *partner = &match->earlier[mi->id];
        partner->in_place = false;
        if (!partner->instr || partner->instr->block != origin)
            continue;
        unsigned low = 0, high = ends->len;
        for (unsigned probe = high - 1; low < high; probe = (low + high) / 2) {
            const Instr *end = ends->pdata[probe];
            if (instr_precedes(match->earlier[end->id].instr, partner->instr))
                low = probe + 1;
            else
                high = probe;
        }
        previous[mi->id] = low ? ends->pdata[low - 1] : NULL;
        if (low == ends->len)
            g_ptr_array_add(ends, mi);
        ends->pdata[low] = mi;
    }
    for (Instr *mi = ends->len ? ends->pdata[ends->len - 1] : NULL; mi; mi = previous[mi->id])
        match->earlier[mi->id].in_place = true;
}

static void mark_all_in_place(Match *match)
{
    g_autoptr(GPtrArray) ends = g_ptr_array_new();
    g_autofree Instr **previous = g_new(Instr *, instr_count(match->after));
    FOR_BLOCKS (block, match->after)
        mark_in_place(match, block, ends, previous);
}

/* Gaps. */

typedef struct Run {
    Instr **instrs;
    unsigned count;
} Run;

/* A longer gap is aligned a window at a time, which keeps the cost in proportion to its length. */
enum { WINDOW = 96 };

typedef struct Window {
    unsigned rows, columns;
    int scores[WINDOW][WINDOW];
    int best[WINDOW + 1][WINDOW + 1]; /* the best total from that row and column on */
} Window;

static void fill_window(const Matcher *matcher, Window *window, Run earlier, Run later)
{
    unsigned rows = window->rows = MIN(earlier.count, WINDOW);
    unsigned columns = window->columns = MIN(later.count, WINDOW);
    for (unsigned row = rows + 1; row-- > 0;)
        for (unsigned column = columns + 1; column-- > 0;) {
            int *best = &window->best[row][column];
            *best = 0;
            if (row == rows || column == columns)
                continue;
            int score =
                evidence_score(&matcher->evidence, earlier.instrs[row], later.instrs[column]);
            window->scores[row][column] = score;
            *best = MAX(window->best[row + 1][column], window->best[row][column + 1]);
            *best = MAX(*best, score + window->best[row + 1][column + 1]);
        }
}

/* Whether as good an alignment would do without the pair, or it is weak and not the only choice. */
static bool has_rival(const Window *window, unsigned row, unsigned column)
{
    int best = window->best[row][column], score = window->scores[row][column];
    if (best == window->best[row + 1][column] || best == window->best[row][column + 1])
        return true;
    for (unsigned other = 0;
         score < SCORE_CERTAIN && window->rows > window->columns && other < window->rows; other++)
        if (other != row && window->scores[other][column])
            return true;
    return false;
}

static void align_by_score(Matcher *matcher, Window *window, Run earlier, Run later)
{
    while (earlier.count && later.count) {
        fill_window(matcher, window, earlier, later);
        /* The far half of a window that cuts its run short is aligned again with what follows. */
        unsigned row_end = earlier.count > WINDOW ? WINDOW / 2 : window->rows;
        unsigned column_end = later.count > WINDOW ? WINDOW / 2 : window->columns;
        unsigned row = 0, column = 0;
        while (row < row_end && column < column_end) {
            int score = window->scores[row][column], best = window->best[row][column];
            if (score && best == score + window->best[row + 1][column + 1]) {
                match_pair(matcher->match, earlier.instrs[row], later.instrs[column]);
                matcher->match->earlier[later.instrs[column]->id].unsure =
                    has_rival(window, row, column);
                evidence_learn(&matcher->evidence, earlier.instrs[row++], later.instrs[column++]);
            } else if (best != window->best[row + 1][column]) {
                column++;
            } else if (best != window->best[row][column + 1]) {
                row++;
            } else {
                (*(earlier.count - row > later.count - column ? &row : &column))++;
            }
        }
        earlier = (Run){earlier.instrs + row, earlier.count - row};
        later = (Run){later.instrs + column, later.count - column};
    }
}

static uint64_t shape_of(const Matcher *matcher, const Instr *mi)
{
    return matcher->match->dataflows[0] ? spelling_key(mi) : key_of_shape(NULL, NULL, mi);
}

/* What is left by a pass that only renames, such as the allocator's rewriter. */
static bool pair_if_same_shapes(Matcher *matcher, Run earlier, Run later)
{
    if (earlier.count != later.count)
        return false;
    for (unsigned i = 0; i < later.count; i++)
        if (shape_of(matcher, earlier.instrs[i]) != shape_of(matcher, later.instrs[i]))
            return false;
    for (unsigned i = 0; i < later.count; i++) {
        match_pair(matcher->match, earlier.instrs[i], later.instrs[i]);
        evidence_learn(&matcher->evidence, earlier.instrs[i], later.instrs[i]);
    }
    return true;
}

/* A copy that seems new where another has gone may be that one, renamed past recognition. */
static void doubt_new_copies(Matcher *matcher, Run earlier, Run later)
{
    bool lost_copy = false;
    for (unsigned i = 0; i < earlier.count; i++)
        lost_copy |=
            instr_is_copy(earlier.instrs[i]) && !is_paired(matcher, earlier.instrs[i], false);
    for (unsigned i = 0; lost_copy && i < later.count; i++)
        if (instr_is_copy(later.instrs[i]) && !is_paired(matcher, later.instrs[i], true))
            matcher->match->earlier[later.instrs[i]->id].unsure = true;
}

static Run collect(const Matcher *matcher, GPtrArray *room, Instr *from, const Instr *to,
                   bool is_later, bool with_copies)
{
    g_ptr_array_set_size(room, 0);
    for (Instr *mi = from; mi != to; mi = mi->next) {
        bool is_filler =
            instr_is_copy(mi) || mi->opcode == OP_KILL || mi->opcode == OP_IMPLICIT_DEF;
        bool is_ignored = matcher->match->dataflows[0] && instr_is_debug(mi);
        if (!is_paired(matcher, mi, is_later) && !is_ignored && (with_copies || !is_filler))
            g_ptr_array_add(room, mi);
    }
    return (Run){(Instr **)room->pdata, room->len};
}

/* The first round pairs only gaps whose shapes agree, and leaves copies out. */
typedef enum Round { ROUND_SHAPES, ROUND_OPERATIONS, ROUND_ALL } Round;

static void align_gaps(Matcher *matcher, Round round)
{
    Match *match = matcher->match;
    if (!drop_paired(matcher))
        return;
    mark_all_in_place(match);
    g_autoptr(GPtrArray) earlier_room = g_ptr_array_new(), later_room = g_ptr_array_new();
    g_autofree Window *window = g_new(Window, 1);
    FOR_BLOCKS (block, match->after) {
        const Block *origin = match->earlier_blocks[block->id];
        Instr *earlier_start = origin ? origin->first : NULL, *later_start = block->first;
        while (earlier_start && later_start) {
            Instr *later_end = later_start;
            while (later_end && !match->earlier[later_end->id].in_place)
                later_end = later_end->next;
            Instr *earlier_end = later_end ? match->earlier[later_end->id].instr : NULL;
            if (later_start != later_end && earlier_start != earlier_end) {
                bool all = round == ROUND_ALL;
                Run earlier =
                    collect(matcher, earlier_room, earlier_start, earlier_end, false, all);
                Run later = collect(matcher, later_room, later_start, later_end, true, all);
                if (round == ROUND_SHAPES)
                    pair_if_same_shapes(matcher, earlier, later);
                else
                    align_by_score(matcher, window, earlier, later);
                if (all)
                    doubt_new_copies(matcher, earlier, later);
            }
            earlier_start = earlier_end ? earlier_end->next : NULL;
            later_start = later_end ? later_end->next : NULL;
        }
    }
}

static GPtrArray *all_instrs(const Function *fn)
{
    GPtrArray *list = g_ptr_array_sized_new(fn->size);
    FOR_ALL_INSTRS (mi, fn)
        g_ptr_array_add(list, mi);
    return list;
}

static void pair_by_key_and_learn(Matcher *matcher, MatchKey *key_of, KeyScope scope)
{
    pair_by_key(matcher, key_of, scope);
    for (unsigned i = 0; i < matcher->later->len; i++) {
        const Instr *mi = matcher->later->pdata[i];
        if (is_paired(matcher, mi, true))
            evidence_learn(&matcher->evidence, matcher->match->earlier[mi->id].instr, mi);
    }
}

/* An access to memory names what it accesses, so its shape is as good as a name. */
static uint64_t key_of_access(const MatchEvidence *evidence, const Function *fn, const Instr *mi)
{
    return mi->memory ? key_of_shape(evidence, fn, mi) : 0;
}

void match_complete(Match *match)
{
    g_autoptr(GPtrArray) earlier = all_instrs(match->before), later = all_instrs(match->after);
    Matcher matcher = {.match = match, .earlier = earlier, .later = later};
    evidence_init(&matcher.evidence, match);
    FOR_ALL_INSTRS (mi, match->after)
        if (is_paired(&matcher, mi, true))
            evidence_learn(&matcher.evidence, match->earlier[mi->id].instr, mi);

    if (matcher.evidence.trusts_names)
        pair_by_key(&matcher, key_of_text, IF_UNIQUE);
    else
        pair_by_key_and_learn(&matcher, key_of_text, IF_UNIQUE);
    pair_by_key_and_learn(&matcher, key_of_definition, IF_UNIQUE);
    pair_by_key_and_learn(&matcher, key_of_access, IF_UNIQUE);
    pair_blocks(match);
    if (matcher.evidence.trusts_names)
        pair_by_key(&matcher, key_of_text, WITHIN_BLOCKS);
    align_gaps(&matcher, ROUND_SHAPES);
    align_gaps(&matcher, ROUND_OPERATIONS);
    align_gaps(&matcher, ROUND_ALL);
    if (matcher.evidence.trusts_names)
        pair_by_key(&matcher, key_of_text, ANYWHERE);
    mark_all_in_place(match);
    evidence_clear(&matcher.evidence);
}

static void pair_by_dataflow(Matcher *matcher, unsigned least_reach, KeyScope scope)
{
    for (unsigned reach = DATAFLOW_REACHES; reach-- > least_reach;) {
        matcher->evidence.reach = reach;
        pair_by_key_and_learn(matcher, key_of_dataflow, scope);
    }
}

Match *match_functions(Function *before, Function *after)
{
    Match *match = match_new(before, after);
    match->dataflows[0] = dataflow_new(before);
    match->dataflows[1] = dataflow_new(after);
    g_autoptr(GPtrArray) earlier = all_instrs(before), later = all_instrs(after);
    Matcher matcher = {.match = match, .earlier = earlier, .later = later};
    evidence_init(&matcher.evidence, match);
    pair_by_dataflow(&matcher, 0, IF_UNIQUE);
    pair_blocks(match);
    pair_by_dataflow(&matcher, 1, WITHIN_BLOCKS);
    align_gaps(&matcher, ROUND_SHAPES);
    pair_by_dataflow(&matcher, 0, WITHIN_BLOCKS);
    align_gaps(&matcher, ROUND_OPERATIONS);
    align_gaps(&matcher, ROUND_ALL);
    mark_all_in_place(match);
    evidence_clear(&matcher.evidence);
    return match;
}
