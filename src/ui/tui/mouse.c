/* The mouse, and the spots on the screen that answer to it. */
#include "ui/tui/tui.h"

void mouse_listen(bool listens)
{
    mousemask(listens ? BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED : 0, NULL);
}

Mouse mouse_read(void)
{
    MEVENT event;
    if (getmouse(&event) != OK)
        return (Mouse){0};
    int wheel = event.bstate & BUTTON4_PRESSED ? -1 : !!(event.bstate & BUTTON5_PRESSED);
    return (Mouse){event.y, event.x, wheel, event.bstate & BUTTON1_PRESSED};
}

ClickArea *mouse_add_spot(Tui *tui, const Pen *pen, int left)
{
    ClickArea spot = {.y = pen->y, .left = MAX(left, pen->left), .right = MIN(pen->x, pen->right)};
    g_array_append_val(tui->spots, spot);
    return &g_array_index(tui->spots, ClickArea, tui->spots->len - 1);
}

void mouse_add_button(Tui *tui, const Pen *pen, int left, Label command)
{
    ClickArea *spot = mouse_add_spot(tui, pen, left);
    g_strlcpy(spot->command, command.text, sizeof spot->command);
}

/* The listing stands in for a pane that takes no focus. */
static PaneId pane_at(const Tui *tui, int y, int x)
{
    for (PaneId id = PANE_LISTING + 1; id < PANE_COUNT; id++) {
        Rect area = tui->areas[id];
        if (tui_panes[id]->move && y >= area.top && y < area.top + area.height && x >= area.left &&
            x < area.left + area.width)
            return id;
    }
    return PANE_LISTING;
}

static void click(Tui *tui, int y, int x)
{
    for (unsigned i = 0; i < tui->spots->len; i++) {
        ClickArea spot = g_array_index(tui->spots, ClickArea, i);
        if (spot.y != y || x < spot.left || x >= spot.right)
            continue;
        if (*spot.command)
            tui_execute(tui, spot.command);
        else
            view_jump(&tui->view, spot.row, spot.operand);
        return;
    }
}

void mouse_serve(Tui *tui)
{
    Mouse mouse = mouse_read();
    if (!tui->view.fn)
        return;
    PaneId id = pane_at(tui, mouse.y, mouse.x);
    if (mouse.wheel) {
        tui_panes[id]->move(tui, mouse.wheel < 0 ? MOTION_HALF_UP : MOTION_HALF_DOWN,
                            mouse.wheel * (id == PANE_LISTING ? MOUSE_WHEEL_ROWS : 1));
        tui_sync(tui, true);
    } else if (mouse.clicks) {
        tui->is_clicked = true;
        screen_draw(tui);
        tui->is_clicked = false;
        messages_dismiss(tui);
        tui->focus = id;
        click(tui, mouse.y, mouse.x);
    }
}
