/* The liveness columns, the pressure and the overview, as the screen draws them. */
#include "analysis/live/liveness.h"
#include "function/occupancy.h"
#include "ui/tui/tui.h"

enum {
    LEAST_SCALE = 8,
    LEAST_BAR = 7,
    MOST_BAR = 16,
    BAR_SHARE = 4,     /* of the gutter */
    LEAST_COLUMNS = 9, /* with less room than this, only one bank is counted */
    MOST_KEY_ROWS = 3,
    MOST_OVERVIEW_ROWS = 2,
    EIGHTHS = 8,
};

Style gutter_bank_style(Bank banks)
{
    return banks & BANK_VGPR   ? STYLE_VGPR
           : banks & BANK_AGPR ? STYLE_AGPR
           : banks & BANK_SGPR ? STYLE_SGPR
                               : STYLE_PLAIN;
}

static unsigned count_of(Pressure pressure, Bank bank)
{
    return bank == BANK_SGPR ? pressure.sgprs : bank == BANK_AGPR ? pressure.agprs : pressure.vgprs;
}

static unsigned waves_at(const Tui *tui, Bank bank, unsigned count)
{
    return occupancy_at_pressure(tui->view.fn, bank == BANK_SGPR ? count : 0,
                                 bank == BANK_VGPR ? count : 0, bank == BANK_AGPR ? count : 0);
}

/* The pressure at the left edge of one of the bar's cells. */
static unsigned cell_start(const Gutter *gutter, int cell)
{
    return gutter->scale * cell / gutter->bar_width;
}

static const Column *column_at(const View *view, unsigned index)
{
    return &g_array_index(view->columns.shown, Column, index);
}

static int extra_width(const char *title)
{
    return 1 + MAX(pen_width(span_of(title)), LISTING_EXTRA_WIDTH);
}

static void lay_out_columns(View *view, int room)
{
    Columns *columns = &view->columns;
    bool was_narrow = columns->narrow;
    columns_lay_out(columns, &view->listing, view->rows, view->row_count, view->cursor_y, room);
    int least = was_narrow == columns->narrow ? MIN(view->gutter_width, room) : 0;
    view->gutter_width = MAX(least, (int)columns->width);
}

Gutter gutter_lay_out(Tui *tui, int room)
{
    View *view = &tui->view;
    Pressure peak = pressure_peak(view->fn, COUNT_ALL).pressure;
    unsigned most = MAX(peak.sgprs, MAX(peak.vgprs, peak.agprs));
    Gutter gutter = {
        .count_width = 1 + MAX(listing_digits(most), 2),
        .banks = BANK_SGPR | BANK_VGPR | (peak.agprs ? BANK_AGPR : 0),
        .bar_bank = view_bank(view),
    };
    if (room - __builtin_popcount(gutter.banks) * gutter.count_width < LEAST_COLUMNS)
        gutter.banks = gutter.bar_bank;
    if (room / BAR_SHARE >= LEAST_BAR)
        gutter.bar_width = MIN(room / BAR_SHARE, MOST_BAR);
    gutter.scale = MAX(count_of(peak, gutter.bar_bank), LEAST_SCALE);
    for (int cell = 0; cell < gutter.bar_width; cell++)
        if (waves_at(tui, gutter.bar_bank, cell_start(&gutter, cell)) !=
            waves_at(tui, gutter.bar_bank, cell_start(&gutter, cell + 1)))
            gutter.steps |= UINT64_C(1) << cell;

    gutter.width = __builtin_popcount(gutter.banks) * gutter.count_width +
                   (gutter.bar_width ? 1 + gutter.bar_width : 0);
    lay_out_columns(view, MAX(room - gutter.width, 0));
    gutter.width += view->gutter_width;
    for (unsigned i = 0; session_column_title(tui->session, i); i++)
        gutter.width += extra_width(session_column_title(tui->session, i));
    return gutter;
}

static bool is_in_spotlight(const View *view, const LiveTrack *track)
{
    return view_reg(view) && reg_overlaps(track->reg, view_reg(view));
}

/* In a crowd, those that only pass by stand back. */
static Style track_style(const View *view, const Column *column, const LiveTrack *track)
{
    bool stands_back = view->columns.narrow && !track->touched && !column->pinned;
    return gutter_bank_style(reg_banks(view->fn, track->reg)) | (stands_back ? A_DIM : 0);
}

/* A narrow column is named only while it holds something on the cursor's row. */
static const LiveTrack *present_owner(const View *view, const Column *column)
{
    const LiveTrack *track = column_track(column, view->cursor_y);
    return track && (!view->columns.narrow || column->pinned ||
                     track->marks[view->cursor_y] != MARK_NONE)
               ? track
               : NULL;
}

static Style name_style(const View *view, const Column *column, const LiveTrack *track)
{
    Style style = is_in_spotlight(view, track) ? STYLE_SPOTLIGHT : track_style(view, column, track);
    return style | (column->pinned ? A_UNDERLINE : 0) |
           (track_is_accessed(track, view->cursor_y) ? A_BOLD : 0);
}

typedef struct KeyLayout {
    Rect area;
    int rows, used;
} KeyLayout;

/* A pen for the next entry of the key, on a new row if it would not fit on this one. */
static Pen next_entry(KeyLayout *key, int width)
{
    if (key->rows == 0 || key->used + width > key->area.width) {
        key->rows++;
        key->used = 0;
    }
    Pen pen = pen_at(key->area, key->rows - 1);
    pen.x += key->used;
    key->used += width;
    return pen;
}

/* The registers of the cursor's instruction come first, and so are never left out. */
int gutter_draw_key(Tui *tui, Rect area)
{
    const View *view = &tui->view;
    const Columns *columns = &view->columns;
    KeyLayout key = {.area = area};
    for (int accessed = 1; columns->narrow && accessed >= 0; accessed--) {
        for (unsigned i = 0; i < columns->shown->len; i++) {
            const LiveTrack *track = present_owner(view, column_at(view, i));
            if (!track || track_is_accessed(track, view->cursor_y) != accessed)
                continue;
            Label name = columns_name(columns, track);
            Pen pen = next_entry(&key, strlen(" a=") + strlen(name.text));
            pen_printf(&pen, STYLE_FAINT, " %c=", columns_letter(i));
            pen_printf(&pen, name_style(view, column_at(view, i), track), "%s", name.text);
        }
    }
    if (columns->hidden) {
        Label more = label_printf("  +%u more", columns->hidden);
        Pen pen = next_entry(&key, strlen(more.text));
        pen_put(&pen, STYLE_NOTE, more.text);
    }
    return MIN(key.rows, MOST_KEY_ROWS);
}

/* Above the bar: how many waves the registers allow at its two ends. */
static void draw_waves(const Tui *tui, const Gutter *gutter, Pen *pen)
{
    unsigned most = waves_at(tui, gutter->bar_bank, 0);
    unsigned least = waves_at(tui, gutter->bar_bank, gutter->scale);
    Label range = most == least ? label_printf("%u", most) : label_printf("%u→%u", most, least);
    Pen label = *pen;
    label.x++;
    label.right = MIN(pen->x += 1 + gutter->bar_width, pen->right);
    pen_put(&label, STYLE_FAINT, range.text);
    pen_put(&label, STYLE_FAINT, label.right - label.x >= (int)strlen(" waves") ? " waves" : "w");
}

void gutter_draw_heading(Tui *tui, const Gutter *gutter, Pen *pen)
{
    const View *view = &tui->view;
    int left = pen->x, x = left;
    for (unsigned i = 0; i < view->columns.shown->len; x += column_at(view, i++)->width) {
        const LiveTrack *track = present_owner(view, column_at(view, i));
        pen->x = x;
        if (track)
            pen_printf(pen, name_style(view, column_at(view, i), track), "%s",
                       view->columns.narrow ? (char[]){columns_letter(i), '\0'}
                                            : columns_name(&view->columns, track).text);
    }
    pen->x = left + view->gutter_width;
    for (unsigned bank = 0; bank < strlen("SVA"); bank++)
        if (gutter->banks & 1 << bank)
            pen_printf(pen, gutter_bank_style(1 << bank), "%*c", gutter->count_width, "SVA"[bank]);
    if (gutter->bar_width)
        draw_waves(tui, gutter, pen);
    for (unsigned i = 0; session_column_title(tui->session, i); i++)
        pen_printf(pen, STYLE_PLAIN, " %-*s",
                   extra_width(session_column_title(tui->session, i)) - 1,
                   session_column_title(tui->session, i));
}

static void draw_mark(const View *view, const Column *column, Pen *pen, int y)
{
    const LiveTrack *track = column_track(column, y);
    if (!track || track->marks[y] == MARK_NONE)
        return;
    const char *line = columns_glyph(track->marks[y]);
    Style style =
        is_in_spotlight(view, track) ? STYLE_NOTE | A_BOLD : track_style(view, column, track);
    if (!line)
        style |= A_BOLD;
    if (line && g_get_charset(NULL))
        pen_span(pen, style, span_of(line));
    else
        pen_span(pen, style, (Span){&track->marks[y], &track->marks[y + 1]});
    if (!line && !view->columns.narrow)
        pen_span(pen, style & ~A_BOLD, span_of(columns_tag(&view->columns, column, y).text));
}

/* Whether so many registers cost no wave, or as many as the peak does. */
static Style pressure_style(const Tui *tui, const Gutter *gutter, unsigned count)
{
    unsigned waves = waves_at(tui, gutter->bar_bank, count);
    return waves == waves_at(tui, gutter->bar_bank, 0)               ? STYLE_GOOD
           : waves == waves_at(tui, gutter->bar_bank, gutter->scale) ? STYLE_BAD
                                                                     : STYLE_NOTE;
}

static void draw_bar(const Tui *tui, const Gutter *gutter, Pen *pen, unsigned count)
{
    int halves = (2 * count * gutter->bar_width + gutter->scale - 1) / gutter->scale;
    Style style = pressure_style(tui, gutter, count);
    pen->x += gutter->bar_width > 0;
    for (int cell = 0; cell < gutter->bar_width; cell++, halves -= 2) {
        bool is_step = gutter->steps >> cell & 1;
        if (halves > 0)
            pen_put(pen, style, is_step ? "╋" : halves > 1 ? "━" : "╸");
        else
            pen_put(pen, STYLE_FAINT, is_step ? "┊" : " ");
    }
}

static void draw_extras(const Tui *tui, Pen *pen, Instr *mi)
{
    for (unsigned i = 0; session_column_title(tui->session, i); i++) {
        Pen cell = *pen;
        pen->x += extra_width(session_column_title(tui->session, i));
        cell.right = MIN(pen->x, pen->right);
        g_autofree char *text =
            tui->session->scripting->column_cell(tui->session, i, tui->view.fn, mi);
        pen_printf(&cell, STYLE_PLAIN, " %s", text ?: "");
        pen_finish(&cell);
    }
}

void gutter_draw_row(Tui *tui, const Gutter *gutter, Pen *pen, int y)
{
    const View *view = &tui->view;
    int left = pen->x, x = left;
    for (unsigned i = 0; i < view->columns.shown->len; x += column_at(view, i++)->width) {
        pen->x = x + !view->columns.narrow;
        draw_mark(view, column_at(view, i), pen, y);
    }
    Row row = view->rows[y];
    if (row.kind == ROW_INSTR) {
        pen->x = left + view->gutter_width;
        Pressure pressure = pressure_at(view->fn, point_after(row.instr), COUNT_ALL);
        for (Bank bank = BANK_SGPR; bank <= BANK_AGPR; bank <<= 1) {
            unsigned count = count_of(pressure, bank);
            bool stands_for_bar = !gutter->bar_width && bank == gutter->bar_bank;
            if (gutter->banks & bank)
                pen_printf(pen, stands_for_bar ? pressure_style(tui, gutter, count) : STYLE_PLAIN,
                           "%*u", gutter->count_width, count);
        }
        draw_bar(tui, gutter, pen, count_of(pressure, gutter->bar_bank));
        draw_extras(tui, pen, row.instr);
    }
    pen->x = left + gutter->width;
}

static void add_slice_spot(Tui *tui, const Pen *pen, unsigned slice, unsigned count)
{
    Point point = pressure_slice_start(tui->view.fn, slice, count);
    mouse_add_spot(tui, pen, pen->x - 1)->row =
        point.before ? row_of_instr(point.before) : row_of_label(point.block);
}

/* The pressure along the whole function, with the cursor's place in it picked out. */
void gutter_draw_overview(Tui *tui, const Gutter *gutter, Rect area)
{
    static const char *const levels[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const View *view = &tui->view;
    int count = MIN(area.width, (int)MIN(view->fn->size, INT_MAX));
    int rows = MIN(area.height, MOST_OVERVIEW_ROWS), top = area.height - rows;
    bool is_all_in_sight = view->row_count < view->height;
    if (count <= 0 || is_all_in_sight || !view->cursor.row.kind)
        return;
    g_autofree Pressure *slices = g_new(Pressure, count);
    pressure_overview(view->fn, COUNT_ALL, slices, count);
    int here = pressure_slice_of(view->fn, listing_point(&view->listing, view->cursor.row), count);
    for (int y = 0; y < rows; y++) {
        Pen pen = pen_at(area, top + y);
        for (int i = 0; i < count; i++) {
            unsigned pressure = count_of(slices[i], gutter->bar_bank);
            int level = (pressure * rows * EIGHTHS + gutter->scale - 1) / gutter->scale;
            level -= (rows - 1 - y) * EIGHTHS;
            pen_put(&pen, i == here ? STYLE_SPOTLIGHT : STYLE_FAINT,
                    levels[CLAMP(level, 0, EIGHTHS)]);
            if (tui->is_clicked)
                add_slice_spot(tui, &pen, i, count);
        }
    }
}
