/* Long text over the whole screen, with the keys of less. */
#include "ui/tui/tui.h"

typedef struct Pager {
    const char *title, *text;
    GArray *lines; /* of Flowing, as wrapped to `width` */
    int width, top;
    SearchPattern pattern;
} Pager;

static int page_rows(void)
{
    return MAX(LINES - 2, 1);
}

static void wrap(Pager *pager)
{
    pager->width = COLS;
    g_array_set_size(pager->lines, 0);
    for (Flowing text = {.rest = span_of(pager->text)}; pen_flow(&text, COLS - 1);)
        g_array_append_val(pager->lines, text);
}

static char *line_text(const Pager *pager, int index)
{
    Flowing line = g_array_index(pager->lines, Flowing, index);
    return g_strdup_printf("%*s%.*s", line.indent, "", SPAN_ARGS(line.row));
}

static void draw(const Pager *pager)
{
    int count = pager->lines->len, end = MIN(pager->top + page_rows(), count);
    wattrset(stdscr, STYLE_PLAIN);
    werase(stdscr);
    Pen pen = pen_at((Rect){0, 0, 1, COLS}, 0);
    pen_printf(&pen, A_REVERSE, " %s · lines %d to %d of %d", pager->title,
               MIN(pager->top + 1, end), end, count);
    pen_fill(&pen, A_REVERSE, " ", pen.right);
    for (int i = pager->top; i < end; i++) {
        g_autofree char *text = line_text(pager, i);
        pen = pen_at((Rect){1, 1, page_rows(), COLS - 1}, i - pager->top);
        pen_put(&pen, pattern_in_text(&pager->pattern, text) ? A_REVERSE : STYLE_PLAIN, text);
    }
    pen = screen_bottom_pen();
    pen_put(&pen, STYLE_FAINT, " q closes  Space and b page  j and k scroll  / searches");
    wrefresh(stdscr);
}

static void find_next(Pager *pager, int from, int direction)
{
    for (int i = from; i >= 0 && i < (int)pager->lines->len; i += direction) {
        g_autofree char *text = line_text(pager, i);
        if (pattern_in_text(&pager->pattern, text)) {
            pager->top = i;
            return;
        }
    }
}

static void ask_pattern(Tui *tui, Pager *pager)
{
    g_autofree char *text = prompt_read(tui, "/", "", NULL);
    if (text && *text)
        pattern_set(&pager->pattern, NULL, text);
    if (text)
        find_next(pager, pager->top, 1);
}

static void take_key(Tui *tui, Pager *pager, int key)
{
    switch (key) {
    case 'j':
    case '\r':
    case KEY_DOWN: pager->top++; break;
    case 'k':
    case KEY_UP: pager->top--; break;
    case ' ':
    case 'f':
    case CTRL('f'):
    case KEY_NPAGE: pager->top += page_rows(); break;
    case 'b':
    case CTRL('b'):
    case KEY_PPAGE: pager->top -= page_rows(); break;
    case 'd':
    case CTRL('d'): pager->top += page_rows() / 2; break;
    case 'u':
    case CTRL('u'): pager->top -= page_rows() / 2; break;
    case 'g':
    case KEY_HOME: pager->top = 0; break;
    case 'G':
    case KEY_END: pager->top = pager->lines->len; break;
    case '/': ask_pattern(tui, pager); break;
    case 'n': find_next(pager, pager->top + 1, 1); break;
    case 'N': find_next(pager, pager->top - 1, -1); break;
    case KEY_MOUSE: pager->top += mouse_read().wheel * MOUSE_WHEEL_ROWS; break;
    }
}

void pager_show(Tui *tui, const char *title, const char *text, bool from_end)
{
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(Flowing));
    Pager pager = {title, text, lines, .top = from_end ? INT_MAX : 0};
    int key = KEY_RESIZE;
    for (; key != 'q' && key != ':' && !tui_key_cancels(key);
         key = tui_read_key(tui, WAIT_FOREVER)) {
        take_key(tui, &pager, key);
        if (pager.width != COLS)
            wrap(&pager);
        pager.top = MAX(MIN(pager.top, (int)lines->len - page_rows()), 0);
        draw(&pager);
    }
    if (key == ':')
        ungetch(key);
    pattern_clear(&pager.pattern);
}
