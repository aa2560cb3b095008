#include "ui/tui/view.h"

#include "analysis/live/liveness.h"
#include "session/against.h"

enum { SCROLL_MARGIN = 3, TRAIL_LENGTH = 200 };

void view_clear(View *view)
{
    listing_clear(&view->listing);
    columns_clear(&view->columns);
    g_clear_pointer(&view->trail, g_array_unref);
    *view = (View){.session = view->session, .settings = view->settings};
}

bool view_is_whole_pass(const Revision *revision)
{
    return g_str_has_prefix(revision->pass, "llc:");
}

Bank view_bank(const View *view)
{
    return view->settings.bank ? column_banks[view->settings.bank] : BANK_VGPR;
}

Point view_peak_point(Function *fn, Bank bank)
{
    Peak peak = pressure_peak(fn, COUNT_ALL);
    return bank == BANK_SGPR   ? peak.sgpr_point
           : bank == BANK_AGPR ? peak.agpr_point
                               : peak.vgpr_point;
}

unsigned view_print_style(const View *view)
{
    const Settings *settings = &view->settings;
    return PRINT_FOR_PEOPLE | (settings->shows_implicit ? 0 : PRINT_NO_IMPLICIT_STATE) |
           (settings->shows_memory ? 0 : PRINT_NO_MEMORY) |
           (settings->shows_debug ? 0 : PRINT_NO_TAIL);
}

const Instr *view_instr(const View *view)
{
    Row row = view->cursor.row;
    return row.kind == ROW_ERASED ? listing_before(&view->listing, row) : row.instr;
}

const Operand *view_operand(const View *view)
{
    const Instr *mi = view_instr(view);
    return mi && mi->count ? &mi->operands[MIN(view->cursor.operand, mi->count - 1)] : NULL;
}

Reg view_reg(const View *view)
{
    const Operand *op = view_operand(view);
    return op && operand_is_reg(op) ? op->reg : NO_REG;
}

/* The cursor. */

static void tell_session(View *view)
{
    Row row = view->cursor.row;
    view->told = view->session->cursor = row.instr   ? row.instr
                                         : row.block ? row.block->first
                                                     : NULL;
}

int view_find_row(const View *view, Row row)
{
    for (int y = 0; y < view->row_count; y++)
        if (row_equals(view->rows[y], row))
            return y;
    return -1;
}

static void place(View *view, Row row, int operand)
{
    row = listing_resting_row(&view->listing, row);
    int y = view_find_row(view, row);
    view->cursor_y = y >= 0 ? y : view->height / 2;
    view->cursor = (Cursor){row, row.instr, operand};
    view->following = false;
    tell_session(view);
}

void view_jump(View *view, Row row, int operand)
{
    if (!row.kind)
        return;
    row = listing_resting_row(&view->listing, row);
    if (view->trail->len == TRAIL_LENGTH)
        g_array_remove_index(view->trail, 0);
    if (!row_equals(row, view->cursor.row))
        g_array_append_val(view->trail, view->cursor);
    if (row.instr)
        g_hash_table_remove(view->listing.collapsed, row.block);
    place(view, row.instr ? listing_find(&view->listing, row.instr) : row, operand);
    view->cursor.home = row.instr;
}

/* Where a cursor from an earlier state belongs now. */
static Row relocate(const View *view, Cursor cursor)
{
    Row row = cursor.home ? listing_find(&view->listing, cursor.home) : (Row){0};
    if (row.kind)
        return row;
    if (!cursor.row.block || !cursor.row.block->placed)
        return listing_first(&view->listing);
    Row label = row_of_label(cursor.row.block);
    for (row = label; !row.instr && row.block == label.block;
         row = listing_next(&view->listing, row))
        if (row.kind == cursor.row.kind)
            return row;
    return label;
}

bool view_back(View *view)
{
    if (view->trail->len == 0)
        return false;
    Cursor earlier = g_array_index(view->trail, Cursor, view->trail->len - 1);
    g_array_set_size(view->trail, view->trail->len - 1);
    place(view, relocate(view, earlier), earlier.operand);
    return true;
}

void view_move(View *view, int rows, bool scrolls)
{
    int direction = rows < 0 ? -1 : 1, y = view->cursor_y;
    Row row = view->cursor.row;
    for (int left = abs(rows);
         left > 0 || !row_equals(row, listing_resting_row(&view->listing, row)); left--) {
        Row next = (rows < 0 ? listing_previous : listing_next)(&view->listing, row);
        if (!next.kind)
            break;
        row = next;
        y += scrolls ? 0 : direction;
    }
    place(view, row, 0);
    view->cursor_y = y;
}

void view_move_operand(View *view, int direction)
{
    const Instr *mi = view_instr(view);
    if (!mi || !mi->count)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree Extent *extents = g_new(Extent, mi->count + 1);
    print_instr(text, view->fn, mi, view_print_style(view), extents);
    int index = MIN(view->cursor.operand, mi->count - 1) + direction;
    while (index >= 0 && index < mi->count && extents[index].start == extents[index].end)
        index += direction;
    if (index >= 0 && index < mi->count)
        view->cursor.operand = index;
}

/* Keeping up with the session. */

static void compare(View *view)
{
    /* A script that fails takes back its states. */
    if (view->base && history_revision(view->fn, view->base->number) != view->base)
        view->base = NULL;
    Revision *base = view->base ? view->base : view->usual_base;
    view->other = against_function(view->session, view->fn);
    view->other_version = view->other ? view->other->version : 0;
    if (view->other && !view->base && view->settings.diff != DIFF_OFF)
        listing_compare_with(&view->listing, view->other);
    else
        listing_compare(&view->listing, view->settings.diff == DIFF_OFF ? NULL : base);
    columns_forget(&view->columns);
}

/* A leap to the end of a command shows all that the command did; any other move, one step. */
static void arrive(View *view)
{
    Revision *left = view->revision, *now = history_current(view->fn);
    bool is_near = left && (left == now->parent || left->parent == now);
    bool is_midway = now->redo && now->redo->command == now->command;
    view->usual_base = is_near || is_midway ? now->parent : history_undo_target(view->fn);
    view->revision = now;
}

void view_refresh(View *view)
{
    if (!view->fn)
        return;
    const Settings *settings = &view->settings;
    view->listing.hides_debug = !settings->shows_debug;
    view->listing.shows_source = settings->shows_source;
    view->listing.shows_old = settings->diff == DIFF_INLINE;
    view->columns.style = settings->diff == DIFF_SIDE ? COLUMNS_OFF : settings->columns;
    view->columns.banks = column_banks[settings->bank];
    view->columns.narrow = false;
    view->gutter_width = view->key_height = 0;
    compare(view);
    view->cursor.row = relocate(view, view->cursor);
    tell_session(view);
}

static void open_function(View *view)
{
    Session *session = view->session;
    view_clear(view);
    view->fn = session->fn;
    view->opened_count = session->opened_count;
    if (!view->fn)
        return;
    listing_init(&view->listing, view->fn);
    columns_init(&view->columns, view->fn);
    view->trail = g_array_new(false, false, sizeof(Cursor));
    view->cursor.home = session->cursor ? session->cursor : function_first_instr(view->fn);
    view->cursor_y = -1;
    view->following = true;
    arrive(view);
    view_refresh(view);
}

bool view_sync(View *view, bool stays)
{
    Session *session = view->session;
    bool is_new = view->fn != session->fn || view->opened_count != session->opened_count;
    if (is_new)
        open_function(view);
    if (!view->fn)
        return is_new;
    bool changed = view->revision != history_current(view->fn);
    const Function *other = against_function(session, view->fn);
    if (changed)
        arrive(view);
    if (changed || other != view->other || (other && other->version != view->other_version))
        compare(view);
    view->cursor.row = relocate(view, view->cursor);

    Instr *goal = session->cursor != view->told ? session->cursor : NULL;
    bool is_one_step =
        view->usual_base == view->revision->parent && !view_is_whole_pass(view->revision);
    if (changed && stays)
        goal = view->following && is_one_step ? view->revision->focus : NULL;
    if (goal) {
        view_jump(view, goal->block ? row_of_instr(goal) : listing_find(&view->listing, goal), 0);
        view->following = changed && stays;
    }
    tell_session(view);
    return is_new || changed;
}

/* The window. */

void view_frame(View *view, int height)
{
    height = CLAMP(height, 0, COLUMNS_MOST_ROWS);
    view->height = height;
    view->row_count = 0;
    if (!view->cursor.row.kind || height == 0)
        return;
    int margin = MIN(SCROLL_MARGIN, (height - 1) / 2);
    int wanted_above = CLAMP(view->cursor_y, margin, height - 1 - margin);

    /* Near the end of the function, more rows come in from above. */
    int below = 0;
    for (Row row = view->cursor.row; below < height - 1 - wanted_above; below++)
        if (!(row = listing_next(&view->listing, row)).kind)
            break;
    Row top = view->cursor.row;
    for (view->cursor_y = 0; view->cursor_y < height - 1 - below; view->cursor_y++) {
        Row above = listing_previous(&view->listing, top);
        if (!above.kind)
            break;
        top = above;
    }
    for (; top.kind && view->row_count < height; top = listing_next(&view->listing, top))
        view->rows[view->row_count++] = top;
}
