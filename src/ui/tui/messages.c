/* What commands say. It shows above the prompt until the next key; with nothing new to say, the
 * reason for the present state does. */
#include "ui/tui/tui.h"

enum { KEPT_MESSAGES = 2000, MARGIN = 1 };

void messages_add(Channel channel, const char *text, void *data)
{
    Tui *tui = data;
    g_array_append_vals(tui->messages, &(Message){channel, g_strdup(text)}, 1);
}

void messages_dismiss(Tui *tui)
{
    if (tui->messages->len > 2 * KEPT_MESSAGES)
        g_array_remove_range(tui->messages, 0, tui->messages->len - KEPT_MESSAGES);
    tui->unread = tui->messages->len;
}

/* Drawing into an area with no height only counts the rows. */
typedef struct MessageRows {
    const Tui *tui;
    Rect area;
    int rows, most;
} MessageRows;

static void flow_text(MessageRows *flow, Style style, const char *text)
{
    Flowing flowing = {.rest = span_of(text)};
    for (; flow->rows <= flow->most && pen_flow(&flowing, flow->area.width - 2 * MARGIN);
         flow->rows++) {
        Pen pen = screen_pen(flow->tui, flow->area, flow->rows);
        pen.x += MARGIN + flowing.indent;
        pen_printf(&pen, style, "%.*s", SPAN_ARGS(flowing.row));
    }
}

static void flow_messages(MessageRows *flow)
{
    static const Style styles[] = {STYLE_PLAIN, STYLE_NOTE, STYLE_BAD};
    const Tui *tui = flow->tui;
    if (tui->view.fn && tui->unread == tui->messages->len)
        flow_text(flow, STYLE_PLAIN, tui->view.revision->reason);
    for (unsigned i = tui->unread; i < tui->messages->len && flow->rows <= flow->most; i++) {
        Message message = g_array_index(tui->messages, Message, i);
        flow_text(flow, styles[message.channel], message.text);
    }
}

int messages_height(Tui *tui, int width, int most)
{
    MessageRows flow = {tui, {.width = width}, 0, most};
    flow_messages(&flow);
    return flow.rows;
}

void messages_draw(Tui *tui, Rect area)
{
    flow_messages(&(MessageRows){tui, area, 0, area.height});
}

void messages_page(Tui *tui, unsigned first, bool from_end)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = first; i < tui->messages->len; i++)
        g_string_append(text, g_array_index(tui->messages, Message, i).text);
    if (text->len || from_end)
        pager_show(tui, from_end ? "messages" : "output", text->str, from_end);
}
