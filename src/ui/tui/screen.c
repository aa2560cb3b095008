/* Sharing the screen out among the panes. */
#include "ui/tui/tui.h"

enum {
    LEAST_MESSAGE_ROWS = 2,
    LEAST_LISTING_ROWS = 7,
    LEAST_LISTING_COLUMNS = 50,
    LEAST_PANE_ROWS = 4,
    LEAST_SIDE_COLUMNS = 20,
    MOST_SIDE_COLUMNS = 36,
    INSPECTOR_AT_SIDE_COLUMNS = 150, /* on a narrower screen it goes below */
    INSPECTOR_COLUMNS = 46,
    INSPECTOR_ROWS = 8,
    LANES_ROWS = 12,
    PRESSURE_ROWS = 8,
};

Pen screen_bottom_pen(void)
{
    wmove(stdscr, LINES - 1, 0);
    wclrtoeol(stdscr);
    return pen_at((Rect){LINES - 1, 0, 1, COLS}, 0);
}

Pen screen_pen(const Tui *tui, Rect area, int row)
{
    Pen pen = pen_at(area, row);
    pen.spotlight = tui->spotlight.text;
    return pen;
}

Rect screen_frame(Rect area, const char *title, bool has_focus)
{
    Style style = has_focus ? A_BOLD : STYLE_FAINT;
    for (int y = 0; y < area.height; y++) {
        Pen pen = pen_at(area, y);
        bool top = y == 0, bottom = y == area.height - 1;
        pen_put(&pen, style, top ? "┌" : bottom ? "└" : "│");
        if (top)
            pen_printf(&pen, has_focus ? A_BOLD | A_REVERSE : STYLE_PLAIN, " %s ", title);
        pen_fill(&pen, style, top || bottom ? "─" : " ", pen.right);
        pen.x = pen.right - 1;
        pen_put(&pen, style, top ? "┐" : bottom ? "┘" : "│");
    }
    return (Rect){area.top + 1, area.left + 1, MAX(area.height - 2, 0), MAX(area.width - 2, 0)};
}

static Rect cut_left(Rect *area, int width)
{
    area->left += width;
    area->width -= width;
    return (Rect){area->top, area->left - width, area->height, width};
}

static Rect cut_right(Rect *area, int width)
{
    area->width -= width;
    return (Rect){area->top, area->left + area->width, area->height, width};
}

static Rect cut_bottom(Rect *area, int height)
{
    height = CLAMP(height, 0, MAX(area->height, 0));
    area->height -= height;
    return (Rect){area->top + area->height, area->left, height, area->width};
}

/* A pane that would leave the listing too little is made smaller, or left out. */
static Rect cut_pane_below(Rect *body, int height)
{
    height = MIN(height, body->height - LEAST_LISTING_ROWS);
    return cut_bottom(body, height >= LEAST_PANE_ROWS ? height : 0);
}

static void lay_out_side(Tui *tui, Rect *body)
{
    int width = CLAMP(COLS / 5, LEAST_SIDE_COLUMNS, MOST_SIDE_COLUMNS);
    if (body->width - width < LEAST_LISTING_COLUMNS)
        return;
    Rect side = cut_left(body, width);
    if (tui->is_open[PANE_CFG])
        tui->areas[PANE_CFG] =
            cut_bottom(&side, side.height / (tui->is_open[PANE_HISTORY] ? 2 : 1));
    tui->areas[PANE_HISTORY] = side;
}

static void lay_out(Tui *tui, Rect body)
{
    bool has_room = body.height >= LEAST_LISTING_ROWS + LANES_ROWS + LEAST_PANE_ROWS ||
                    COLS >= INSPECTOR_AT_SIDE_COLUMNS;
    bool yields = !has_room && tui->is_open[PANE_INSPECTOR] && tui->newest == PANE_INSPECTOR;
    for (PaneId id = PANE_PEAK; id <= PANE_SPILLS; id++)
        if (tui->is_open[id])
            tui->areas[id] = cut_pane_below(&body, MAX(PRESSURE_ROWS, LINES / 3));
    if (tui->is_open[PANE_LANES] && !yields)
        tui->areas[PANE_LANES] = cut_pane_below(&body, LANES_ROWS);
    if (tui->is_open[PANE_INSPECTOR])
        tui->areas[PANE_INSPECTOR] = COLS >= INSPECTOR_AT_SIDE_COLUMNS
                                         ? cut_right(&body, INSPECTOR_COLUMNS)
                                         : cut_pane_below(&body, MAX(INSPECTOR_ROWS, LINES / 4));
    if (tui->is_open[PANE_HISTORY] || tui->is_open[PANE_CFG])
        lay_out_side(tui, &body);
    tui->areas[PANE_LISTING] = body;
    if (!tui->areas[tui->focus].height)
        tui->focus = PANE_LISTING;
}

static void draw_panes(Tui *tui, Rect body)
{
    lay_out(tui, body);
    for (PaneId id = 0; id < PANE_COUNT; id++) {
        Rect area = tui->areas[id];
        if (id == PANE_LISTING)
            listing_pane.draw(tui, area);
        else if (area.height > 0)
            tui_panes[id]->draw(tui, screen_frame(area, tui_pane_names[id], tui->focus == id));
    }
}

void screen_draw(Tui *tui)
{
    wattrset(stdscr, STYLE_PLAIN);
    werase(stdscr);
    g_array_set_size(tui->spots, 0);
    memset(tui->areas, 0, sizeof tui->areas);
    Reg reg = tui->view.fn ? view_reg(&tui->view) : NO_REG;
    tui->spotlight = reg ? reg_label(tui->view.fn, reg) : (Label){""};

    status_draw(tui, (Rect){0, 0, 1, COLS});
    Rect body = {1, 0, LINES - 2, COLS};
    int wanted = MIN(messages_height(tui, COLS, LINES / 2), LINES / 2);
    Rect messages = cut_bottom(&body, MAX(wanted, LEAST_MESSAGE_ROWS));
    if (tui->view.fn) {
        draw_panes(tui, body);
    } else {
        Pen pen = pen_at(body, 1);
        pen_put(&pen, STYLE_PLAIN, " No function is open. Type  :open FILE");
    }
    messages_draw(tui, messages);
    Pen pen = screen_bottom_pen();
    status_draw_hints(tui, &pen);
}
