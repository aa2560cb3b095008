/* Choosing a function, a pass or a state from a list that narrows as one types. */
#include "ui/tui/tui.h"

enum { MOST_COLUMNS = 110, MOST_NAME_COLUMNS = 44, FRAME_AND_FILTER_ROWS = 3 };

typedef struct Item {
    const char *name, *detail, *command;
} Item;

typedef struct Picker {
    const char *title;
    const char *verb; /* runs a filter that matches nothing, such as llc:NAME; or NULL */
    GArray *items;
    GStringChunk *strings;
    GString *filter;
    GPtrArray *matches; /* of Item * */
    int chosen, name_width;
    Rect list;
} Picker;

static void add(Picker *picker, const char *name, const char *detail, const char *verb,
                const char *argument)
{
    g_autofree char *quoted = command_quote(argument);
    g_autofree char *command = g_strdup_printf("%s %s", verb, quoted);
    Item item = {g_string_chunk_insert(picker->strings, name),
                 g_string_chunk_insert(picker->strings, detail),
                 g_string_chunk_insert(picker->strings, command)};
    g_array_append_val(picker->items, item);
    picker->name_width = MAX(picker->name_width, MIN((int)strlen(name), MOST_NAME_COLUMNS));
}

static void add_functions(Picker *picker, const Session *session)
{
    for (unsigned i = 0; i < session->module->functions->len; i++) {
        const Function *fn = session->module->functions->pdata[i];
        picker->chosen = fn == session->fn ? (int)i : picker->chosen;
        add(picker, fn->name, label_printf("%7zu instructions", fn->size).text, "function",
            fn->name);
    }
}

static void add_passes(Picker *picker, const Session *session)
{
    for (unsigned i = 0; i < session->passes.passes->len; i++) {
        const Pass *pass = session->passes.passes->pdata[i];
        add(picker, pass->name, pass->help ?: "", picker->verb, pass->name);
    }
}

static void add_states(Picker *picker, const Function *fn)
{
    picker->chosen = history_current(fn)->number;
    for (unsigned i = 0; i < history_count(fn); i++) {
        const Revision *revision = history_revision(fn, i);
        add(picker, label_printf("%u %s", i, revision->pass).text, revision->summary, "goto",
            label_printf("%u", i).text);
    }
}

static bool holds_words(const char *text, const char *more, char **words)
{
    for (; *words; words++)
        if (!strcasestr(text, *words) && !strcasestr(more, *words))
            return false;
    return true;
}

/* Those that match by name come first. */
static void narrow(Picker *picker)
{
    g_auto(GStrv) words = g_strsplit(picker->filter->str, " ", -1);
    g_ptr_array_set_size(picker->matches, 0);
    for (int by_name = 1; by_name >= 0; by_name--) {
        for (unsigned i = 0; i < picker->items->len; i++) {
            Item *item = &g_array_index(picker->items, Item, i);
            if (holds_words(item->name, item->detail, words) &&
                holds_words(item->name, "", words) == by_name)
                g_ptr_array_add(picker->matches, item);
        }
    }
}

static int first_shown(const Picker *picker)
{
    int rows = picker->list.height;
    return MAX(MIN(picker->chosen - rows / 2, (int)picker->matches->len - rows), 0);
}

static void draw_item(const Picker *picker, int index)
{
    const Item *item = picker->matches->pdata[index];
    bool is_chosen = index == picker->chosen;
    Style style = is_chosen ? A_REVERSE : STYLE_PLAIN;
    Pen pen = pen_at(picker->list, index - first_shown(picker));
    pen_printf(&pen, style, "%s %-*s  ", is_chosen ? "▸" : " ", picker->name_width, item->name);
    pen_put(&pen, is_chosen ? style : STYLE_FAINT, item->detail);
    pen_fill(&pen, style, " ", pen.right);
    pen_finish(&pen);
}

static void draw(Tui *tui, Picker *picker)
{
    screen_draw(tui);
    int width = MIN(COLS - 4, MOST_COLUMNS), count = picker->matches->len;
    int height = MIN(LINES - 4, (int)picker->items->len + FRAME_AND_FILTER_ROWS);
    Rect inside = screen_frame((Rect){2, (COLS - width) / 2, height, width}, picker->title, true);
    picker->list = (Rect){inside.top + 1, inside.left, inside.height - 1, inside.width};
    for (int i = first_shown(picker); i < MIN(count, first_shown(picker) + picker->list.height);
         i++)
        draw_item(picker, i);

    Pen pen = screen_bottom_pen();
    pen_put(&pen, STYLE_FAINT,
            " Type to filter  Up and Down choose  Enter takes it  Esc backs out");
    pen = pen_at(inside, 0);
    pen_printf(&pen, A_BOLD, "> %s", picker->filter->str);
    pen_put(&pen, A_REVERSE, " ");
    pen_put_right(&pen, STYLE_FAINT, label_printf("%d of %u ", count, picker->items->len).text);
    wrefresh(stdscr);
}

/* Returns whether an item was clicked. */
static bool take_mouse_event(Picker *picker)
{
    Mouse mouse = mouse_read();
    int row = mouse.y - picker->list.top;
    bool hits = mouse.clicks && row >= 0 && row < picker->list.height &&
                first_shown(picker) + row < (int)picker->matches->len;
    picker->chosen = hits ? first_shown(picker) + row : picker->chosen + mouse.wheel;
    return hits;
}

static void edit_filter(Picker *picker, int key)
{
    if (key == KEY_BACKSPACE || key == RUBOUT || key == CTRL('h'))
        g_string_truncate(picker->filter, MAX(picker->filter->len, 1) - 1);
    else if (key == CTRL('u'))
        g_string_truncate(picker->filter, 0);
    else if (key >= ' ' && key < KEY_MIN)
        g_string_append_c(picker->filter, key);
    else
        return;
    picker->chosen = 0;
    narrow(picker);
}

/* Returns whether the user chose, rather than backed out. */
static bool converse(Tui *tui, Picker *picker)
{
    for (;;) {
        picker->chosen = MAX(MIN(picker->chosen, (int)picker->matches->len - 1), 0);
        draw(tui, picker);
        int key = tui_read_key(tui, WAIT_FOREVER);
        switch (key) {
        case '\r':
        case '\n': return true;
        case KEY_DOWN:
        case CTRL('n'):
        case '\t': picker->chosen++; break;
        case KEY_UP:
        case CTRL('p'):
        case KEY_BTAB: picker->chosen--; break;
        case KEY_NPAGE: picker->chosen += picker->list.height; break;
        case KEY_PPAGE: picker->chosen -= picker->list.height; break;
        default: edit_filter(picker, key);
        }
        if (tui_key_cancels(key) || (key == KEY_MOUSE && take_mouse_event(picker)))
            return key == KEY_MOUSE;
    }
}

void picker_run(Tui *tui, const char *kind)
{
    if (!tui->view.fn)
        return;
    g_autoptr(GArray) items = g_array_new(false, false, sizeof(Item));
    g_autoptr(GStringChunk) strings = g_string_chunk_new(BUFSIZ);
    g_autoptr(GString) filter = g_string_new(NULL);
    g_autoptr(GPtrArray) matches = g_ptr_array_new();
    Picker picker = {kind, .items = items, .strings = strings, .filter = filter,
                     .matches = matches};
    if (g_str_equal(kind, "function")) {
        add_functions(&picker, tui->session);
    } else if (g_str_equal(kind, "state")) {
        add_states(&picker, tui->view.fn);
    } else {
        picker.verb = kind;
        add_passes(&picker, tui->session);
    }
    narrow(&picker);
    if (!converse(tui, &picker))
        return;
    if (matches->len > 0)
        tui_execute(tui, ((const Item *)matches->pdata[picker.chosen])->command);
    else if (picker.verb)
        tui_execute(tui, label_printf("%s %s", picker.verb, filter->str).text);
}
