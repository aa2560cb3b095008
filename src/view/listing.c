#include "view/listing.h"

#include "analysis/cfg/cfg.h"
#include "function/source_loc.h"
#include "ir/module.h"
#include "target/spell.h"

/* Erased instructions that stood together are shown as a run, below an anchor that remains. */
typedef struct Erased {
    Instr *instr;
    Block *block;
    Instr *anchor; /* NULL for the head of the block */
    struct Erased *previous, *next;
    struct Erased *last; /* kept in the first of the run */
    unsigned index;      /* in the run, from 1 */
} Erased;

static const Row no_row;

void listing_init(Listing *listing, Function *fn)
{
    *listing = (Listing){
        .fn = fn,
        .shows_old = true,
        .collapsed = g_hash_table_new(NULL, NULL),
        .changes = g_hash_table_new(NULL, NULL),
        .erased = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .runs = g_hash_table_new(NULL, NULL),
    };
}

void listing_clear(Listing *listing)
{
    g_clear_pointer(&listing->collapsed, g_hash_table_unref);
    g_clear_pointer(&listing->changes, g_hash_table_unref);
    g_clear_pointer(&listing->erased, g_hash_table_unref);
    g_clear_pointer(&listing->runs, g_hash_table_unref);
    g_clear_pointer(&listing->touches, g_array_unref);
    g_clear_pointer(&listing->diff, diff_free);
}

bool listing_has_file_line(const Function *fn, const Instr *mi)
{
    return mi->piece && fn->module && fn->module->keeps_text;
}

/* Order. */

static Erased *erased_at(const Listing *listing, Row row)
{
    return g_hash_table_lookup(listing->erased, row.instr);
}

/* The row's instruction, or else the last one above it in its block. */
static Instr *anchor_of(const Listing *listing, Row row)
{
    return row.kind == ROW_ERASED ? erased_at(listing, row)->anchor : row.instr;
}

bool listing_precedes(const Listing *listing, Row a, Row b)
{
    if (a.block != b.block)
        return cfg_layout_position(listing->fn, a.block) <
               cfg_layout_position(listing->fn, b.block);
    Instr *first = anchor_of(listing, a), *second = anchor_of(listing, b);
    if (first != second)
        return !first || (second && instr_precedes(first, second));
    if (a.kind == ROW_ERASED && b.kind == ROW_ERASED)
        return erased_at(listing, a)->index < erased_at(listing, b)->index;
    return a.kind != ROW_ERASED && (b.kind == ROW_ERASED || a.kind < b.kind);
}

Point listing_point(const Listing *listing, Row row)
{
    Instr *anchor = anchor_of(listing, row);
    if (row_is_preface(row))
        return point_before(anchor);
    return anchor ? point_after(anchor) : (Point){row.block, row.block->first};
}

/* Changes. */

static const Touch *touch_of(const Listing *listing, const Instr *mi)
{
    return g_hash_table_lookup(listing->changes, mi);
}

/* Whether `b` says all that `a` does, and no more than some flags besides. */
static bool says_as_much(const Instr *a, const Instr *b)
{
    if (a->opcode != b->opcode || a->count != b->count || a->flags != b->flags ||
        g_strcmp0(a->memory, b->memory) != 0 || g_strcmp0(a->tail, b->tail) != 0)
        return false;
    for (int i = 0; i < a->count; i++)
        if (!operand_same(&a->operands[i], &b->operands[i]) ||
            a->operands[i].flags & ~b->operands[i].flags)
            return false;
    return true;
}

static char touch_mark(const Touch *touch)
{
    if (!touch)
        return ' ';
    if (!touch->before.block || !touch->after.block)
        return touch->after.block ? '+' : '-';
    if (!says_as_much(&touch->before, &touch->after) ||
        !says_as_much(&touch->after, &touch->before))
        return '~';
    bool stayed = touch->before.block == touch->after.block;
    return stayed && touch->before.prev == touch->after.prev ? ' ' : '>';
}

static const DiffLine *diff_line_of(const Listing *listing, const Instr *mi)
{
    return g_hash_table_lookup(listing->changes, mi);
}

static char mark_of(const Listing *listing, const Instr *mi)
{
    static const char marks[] = {[DIFF_SAME] = ' ',
                                 [DIFF_CHANGED] = '~',
                                 [DIFF_MOVED] = '>',
                                 [DIFF_REMOVED] = '-',
                                 [DIFF_ADDED] = '+'};
    if (!listing->other)
        return touch_mark(touch_of(listing, mi));
    return diff_line_of(listing, mi) ? marks[diff_line_of(listing, mi)->kind] : ' ';
}

char listing_mark(const Listing *listing, Row row)
{
    char mark = row.kind == ROW_SOURCE ? ' ' : mark_of(listing, row.instr);
    return row.kind == ROW_OLD && mark == '~' ? '-' : mark;
}

const Instr *listing_before(const Listing *listing, Row row)
{
    if (row.kind == ROW_SOURCE)
        return NULL;
    if (listing->other)
        return diff_line_of(listing, row.instr) ? diff_line_of(listing, row.instr)->earlier : NULL;
    const Touch *touch = touch_of(listing, row.instr);
    return !touch ? row.instr : touch->before.block ? &touch->before : NULL;
}

Function *listing_function_of(const Listing *listing, Row row)
{
    bool is_earlier = row.kind == ROW_ERASED || row.kind == ROW_OLD;
    return listing->other && is_earlier ? listing->other : listing->fn;
}

static Erased place_in_block(const Listing *listing, Block *block)
{
    if (block->placed)
        return (Erased){.block = block};
    block = block->prev && block->prev->placed ? block->prev : listing->fn->last;
    return (Erased){.block = block, .anchor = block ? block->last : NULL};
}

/* Follows the erased instructions above one up to something that remains, and anchors them all
 * there. One that is met twice is on a cycle, which moves can make. */
static void find_anchor(Listing *listing, const Touch *touch)
{
    Erased place = place_in_block(listing, touch->before.block), *chain = NULL;
    Instr *mi = touch->instr;
    while (mi && !mi->block && !g_hash_table_contains(listing->erased, mi)) {
        chain = g_memdup2(&(Erased){.instr = mi, .previous = chain}, sizeof *chain);
        g_hash_table_insert(listing->erased, mi, chain);
        const Touch *above = touch_of(listing, mi);
        mi = above ? above->before.prev : mi->prev;
    }
    const Erased *known = g_hash_table_lookup(listing->erased, mi);
    if (mi && mi->block)
        place = (Erased){.block = mi->block, .anchor = mi};
    else if (known && known->block)
        place = *known;
    for (; chain; chain = g_steal_pointer(&chain->previous)) {
        chain->block = place.block;
        chain->anchor = place.anchor;
    }
}

static Erased *run_below(const Listing *listing, Block *block, Instr *anchor)
{
    return g_hash_table_lookup(listing->runs, anchor ? (void *)anchor : block);
}

static void join_run(Listing *listing, Erased *erased)
{
    Erased *first = run_below(listing, erased->block, erased->anchor);
    if (first) {
        erased->previous = first->last;
        erased->index = first->last->index + 1;
        first->last = first->last->next = erased;
    } else {
        erased->index = 1;
        erased->last = erased;
        void *key = erased->anchor ? (void *)erased->anchor : erased->block;
        g_hash_table_insert(listing->runs, key, erased);
    }
}

static int compare_old_order(const void *a, const void *b)
{
    const Instr *x = &((const Touch *)a)->before, *y = &((const Touch *)b)->before;
    uint32_t x_block = x->block ? x->block->id : 0, y_block = y->block ? y->block->id : 0;
    if (x_block != y_block)
        return x_block < y_block ? -1 : 1;
    return (x->order > y->order) - (x->order < y->order);
}

void listing_compare(Listing *listing, Revision *base)
{
    g_hash_table_remove_all(listing->changes);
    g_hash_table_remove_all(listing->erased);
    g_hash_table_remove_all(listing->runs);
    g_clear_pointer(&listing->touches, g_array_unref);
    g_clear_pointer(&listing->diff, diff_free);
    listing->other = NULL;
    if (!base || !listing->fn->first)
        return;

    listing->touches = history_touches(listing->fn, base, history_current(listing->fn));
    g_array_sort(listing->touches, compare_old_order);
    Touch *touches = (Touch *)listing->touches->data;
    for (unsigned i = 0; i < listing->touches->len; i++)
        g_hash_table_insert(listing->changes, touches[i].instr, &touches[i]);
    for (unsigned i = 0; i < listing->touches->len; i++) {
        if (!touches[i].after.block) {
            find_anchor(listing, &touches[i]);
            join_run(listing, g_hash_table_lookup(listing->erased, touches[i].instr));
        }
    }
}

void listing_compare_with(Listing *listing, Function *other)
{
    listing_compare(listing, NULL);
    if (!listing->fn->first)
        return;
    listing->other = other;
    listing->diff = diff_functions(other, listing->fn);
    Erased place = {.block = listing->fn->first};
    for (unsigned i = 0; i < listing->diff->lines->len; i++) {
        DiffLine *line = &g_array_index(listing->diff->lines, DiffLine, i);
        g_hash_table_insert(listing->changes, line->instr, line);
        if (line->kind != DIFF_REMOVED) {
            place = (Erased){.block = line->instr->block, .anchor = line->instr};
            continue;
        }
        Block *next = place.block->next;
        if (place.block->head->number != line->block && next && next->head->number == line->block)
            place = (Erased){.block = next};
        place.instr = line->instr;
        Erased *erased = g_memdup2(&place, sizeof place);
        g_hash_table_insert(listing->erased, line->instr, erased);
        join_run(listing, erased);
    }
}

/* Walking. These visit every row that there could be, and is_shown then picks among them. */

static Row row_of_erased(const Erased *erased)
{
    return (Row){ROW_ERASED, erased->block, erased->instr};
}

static bool is_collapsed(const Listing *listing, const Block *block)
{
    return g_hash_table_contains(listing->collapsed, block);
}

/* Instructions with no line, such as waits, do not break a run of one line's. */
static bool starts_source_line(Function *fn, const Instr *mi)
{
    enum { FARTHEST = 32 };
    const SourceLoc *loc = instr_is_debug(mi) ? NULL : source_loc_of(fn, mi), *above = NULL;
    for (int left = FARTHEST; loc && !above && left > 0 && (mi = mi->prev); left--)
        above = instr_is_debug(mi) ? NULL : source_loc_of(fn, mi);
    return loc && !source_loc_same_line(loc, above);
}

static bool is_shown(const Listing *listing, Row row)
{
    switch (row.kind) {
    case ROW_NONE:
    case ROW_LABEL: return true;
    case ROW_SUCCESSORS: return row.block->head->successor_count > 0;
    case ROW_LIVE_INS: return row.block->head->live_in_count > 0;
    case ROW_SOURCE: return listing->shows_source && starts_source_line(listing->fn, row.instr);
    default: break;
    }
    if (listing->hides_debug && instr_is_debug(row.instr))
        return false;
    if (row.kind != ROW_OLD)
        return true;
    if (listing->other)
        return listing->shows_old && mark_of(listing, row.instr) == '~';
    /* A line that has only gained a flag such as `killed` is not worth showing twice. */
    const Touch *touch = touch_of(listing, row.instr);
    return listing->shows_old && touch_mark(touch) == '~' &&
           !says_as_much(&touch->before, &touch->after);
}

static Row step_down(const Listing *listing, Row row)
{
    g_assert(row.block);
    if (is_collapsed(listing, row.block))
        return row_of_label(row.block->next);
    if (row.kind < ROW_LIVE_INS || row_is_preface(row))
        return (Row){row.kind + 1, row.block, row.instr};
    const Erased *erased = row.kind == ROW_ERASED ? erased_at(listing, row)->next
                                                  : run_below(listing, row.block, row.instr);
    if (erased)
        return row_of_erased(erased);
    Instr *next = listing_point(listing, row).before;
    return next ? (Row){ROW_SOURCE, row.block, next} : row_of_label(row.block->next);
}

static Row row_of_anchor(Block *block, Instr *anchor)
{
    return (Row){anchor ? ROW_INSTR : ROW_LIVE_INS, block, anchor};
}

/* The lowest of an anchor and the erased rows below it. */
static Row bottom_of(const Listing *listing, Block *block, Instr *anchor)
{
    if (!block || is_collapsed(listing, block))
        return row_of_label(block);
    const Erased *run = run_below(listing, block, anchor);
    return run ? row_of_erased(run->last) : row_of_anchor(block, anchor);
}

static Row bottom_of_block(const Listing *listing, Block *block)
{
    return bottom_of(listing, block, block ? block->last : NULL);
}

static Row step_up(const Listing *listing, Row row)
{
    switch (row.kind) {
    case ROW_LABEL: return bottom_of_block(listing, row.block->prev);
    case ROW_SOURCE: return bottom_of(listing, row.block, row.instr->prev);
    case ROW_ERASED: {
        const Erased *erased = erased_at(listing, row);
        return erased->previous ? row_of_erased(erased->previous)
                                : row_of_anchor(row.block, erased->anchor);
    }
    default: return (Row){row.kind - 1, row.block, row.instr};
    }
}

Row listing_next(const Listing *listing, Row row)
{
    if (!row.kind)
        return no_row;
    do
        row = step_down(listing, row);
    while (!is_shown(listing, row));
    return row;
}

Row listing_previous(const Listing *listing, Row row)
{
    if (!row.kind)
        return no_row;
    do
        row = step_up(listing, row);
    while (!is_shown(listing, row));
    return row;
}

Row listing_resting_row(const Listing *listing, Row row)
{
    if (row_is_preface(row))
        return row_of_instr(row.instr);
    if (row.kind != ROW_ERASED || !listing->other)
        return row;
    Point point = listing_point(listing, row);
    Instr *mi = point.before ? point.before : point.block->last;
    return mi ? row_of_instr(mi) : row_of_label(point.block);
}

static Row nearest_shown(const Listing *listing, Row row)
{
    if (row.kind && is_collapsed(listing, row.block))
        return row_of_label(row.block);
    return is_shown(listing, row) ? row : listing_previous(listing, row);
}

Row listing_first(const Listing *listing)
{
    return row_of_label(listing->fn->first);
}

Row listing_last(const Listing *listing)
{
    return nearest_shown(listing, bottom_of_block(listing, listing->fn->last));
}

Row listing_find(const Listing *listing, Instr *mi)
{
    /* The count ends a walk round a cycle of stale links. */
    for (unsigned left = instr_count(listing->fn); mi && left > 0; mi = mi->prev, left--) {
        if (mi->block)
            return nearest_shown(listing, row_of_instr(mi));
        const Erased *erased = g_hash_table_lookup(listing->erased, mi);
        if (erased && erased->index)
            return nearest_shown(listing, row_of_erased(erased));
    }
    return no_row;
}

void listing_print(GString *out, const Listing *listing, Row row, unsigned style, Extent *extents)
{
    if (row.kind == ROW_LABEL) {
        print_block_label(out, row.block);
        return;
    }
    g_string_append(out, "  ");
    if (row.kind == ROW_SUCCESSORS) {
        print_successors(out, row.block);
    } else if (row.kind == ROW_LIVE_INS) {
        print_live_ins(out, row.block);
    } else if (row.kind == ROW_SOURCE) {
        const SourceLoc *loc = source_loc_of(listing->fn, row.instr);
        g_string_append_printf(out, "; %s  ", source_loc_chain_label(loc).text);
        span_append(out, source_loc_text(listing->fn, loc));
    } else {
        const Instr *mi = row.kind == ROW_INSTR ? row.instr : listing_before(listing, row);
        if (mi->flags & INSTR_BUNDLED)
            g_string_append(out, "  ");
        print_instr(out, listing_function_of(listing, row), mi, style, extents);
    }
}

Label listing_note(const Listing *listing, Row row)
{
    const Instr *mi = row.kind == ROW_INSTR ? row.instr : listing_before(listing, row);
    if (!mi)
        return (Label){""};
    Candidate candidate = instr_candidate(listing_function_of(listing, row), mi);
    return spell_instr(&candidate);
}
