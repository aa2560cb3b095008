#include "ui/tui/pen.h"

#include <wchar.h>

enum { MANY_COLOURS = 256, DEFAULT_COLOUR = -1, TAB_WIDTH = 4 };

void pen_start_colours(void)
{
    /* In the order of the styles: a mid-tone of the 256, and one of the eight. */
    static const short colours[][2] = {
        {244, DEFAULT_COLOUR}, {34, COLOR_GREEN}, {167, COLOR_RED},     {172, COLOR_YELLOW},
        {33, COLOR_BLUE},      {30, COLOR_CYAN},  {134, COLOR_MAGENTA},
    };
    const char *refusal = g_getenv("NO_COLOR");
    if ((refusal && *refusal) || !has_colors() || start_color() == ERR)
        return;
    use_default_colors();
    for (size_t i = 0; i < G_N_ELEMENTS(colours); i++)
        init_pair(i + 1, colours[i][COLORS < MANY_COLOURS], DEFAULT_COLOUR);
}

static gunichar plain_glyph(gunichar glyph)
{
    static const wchar_t drawn[] = L"│┆║─━╸╋┊┌┐└┘├┤┬┴┼▸◂▾·…✓✗→↓↑↻▁▂▃▄▅▆▇█▲";
    static const char plain[] = "|.#-=-+:+++++++++><v|~+!>v^@__.-=+*#^";
    G_STATIC_ASSERT(G_N_ELEMENTS(drawn) == G_N_ELEMENTS(plain));
    const wchar_t *found = wcschr(drawn, glyph);
    return found ? (gunichar)plain[found - drawn] : '?';
}

/* What stands on the screen for one character of a text. */
typedef struct Glyph {
    wchar_t text[sizeof "\\xff"];
    int width;
} Glyph;

static Glyph take_glyph(Span *text)
{
    unsigned char byte = *text->start;
    if (byte >= ' ' && byte < 0x7f) {
        text->start++;
        return (Glyph){{byte}, 1};
    }
    gunichar code = g_utf8_get_char_validated(text->start, span_length(*text));
    bool is_valid = g_unichar_validate(code) && code;
    text->start += is_valid ? g_utf8_skip[byte] : 1;
    if (code == '\t')
        return (Glyph){L"    ", TAB_WIDTH};
    if (!is_valid || g_unichar_iscntrl(code)) {
        Glyph spelled = {0};
        spelled.width =
            swprintf(spelled.text, G_N_ELEMENTS(spelled.text), L"\\x%02x", is_valid ? code : byte);
        return spelled;
    }
    int width = g_get_charset(NULL) ? wcwidth(code) : 0;
    return width > 0 ? (Glyph){{code}, width} : (Glyph){{plain_glyph(code)}, 1};
}

Pen pen_at(Rect area, int row)
{
    bool inside = row >= 0 && row < area.height;
    return (Pen){area.top + row, area.left, area.left, area.left + (inside ? area.width : 0), NULL};
}

void pen_span(Pen *pen, Style style, Span text)
{
    wattrset(stdscr, style);
    /* It goes one glyph past the edge, which tells pen_finish that there was more. */
    while (span_length(text) && pen->x <= pen->right) {
        Glyph glyph = take_glyph(&text);
        if (pen->x >= pen->left && pen->x + glyph.width <= pen->right &&
            wmove(stdscr, pen->y, pen->x) == OK)
            waddnwstr(stdscr, glyph.text, -1);
        pen->x += glyph.width;
    }
}

static const char *find_word(const char *text, const char *word)
{
    for (; word && *word && (text = strstr(text, word)); text++) {
        char next = text[strlen(word)];
        if (!g_ascii_isalnum(next) && next != '_')
            return text;
    }
    return NULL;
}

void pen_put(Pen *pen, Style style, const char *text)
{
    for (const char *found; (found = find_word(text, pen->spotlight));) {
        pen_span(pen, style, (Span){text, found});
        pen_span(pen, STYLE_SPOTLIGHT, span_of(pen->spotlight));
        text = found + strlen(pen->spotlight);
    }
    pen_span(pen, style, span_of(text));
}

void pen_printf(Pen *pen, Style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    pen_put(pen, style, text);
}

void pen_fill(Pen *pen, Style style, const char *glyph, int x)
{
    while (pen->x < MIN(x, pen->right))
        pen_span(pen, style, span_of(glyph));
}

bool pen_put_right(Pen *pen, Style style, const char *text)
{
    int x = pen->right - pen_width(span_of(text));
    if (x < pen->x)
        return false;
    pen->x = x;
    pen_put(pen, style, text);
    return true;
}

void pen_finish(Pen *pen)
{
    if (pen->x <= pen->right)
        return;
    pen->x = pen->right - 1;
    pen_span(pen, STYLE_FAINT, span_of("…"));
}

int pen_width(Span text)
{
    int width = 0;
    while (span_length(text))
        width += take_glyph(&text).width;
    return width;
}

Span pen_wrap(Span *rest, int width)
{
    Span line = {rest->start, rest->start};
    const char *space = NULL;
    for (int used = 0; span_length(*rest); line.end = rest->start) {
        if (*rest->start == '\n') {
            rest->start++;
            break;
        }
        if (*rest->start == ' ' && used > width / 2)
            space = rest->start;
        used += take_glyph(rest).width;
        if (used > width && span_length(line)) {
            line.end = space ? space : line.end;
            rest->start = line.end + (space != NULL);
            break;
        }
    }
    return line;
}

bool pen_flow(Flowing *text, int width)
{
    enum { HANG = 4 };
    if (!span_length(text->rest))
        return false;
    text->indent = text->next_indent;
    text->row = pen_wrap(&text->rest, width - text->indent);
    int blanks = strspn(text->row.start, " ");
    if (text->rest.start[-1] == '\n')
        text->next_indent = 0;
    else if (!text->indent && blanks)
        text->next_indent = MIN(blanks + HANG, width / 3);
    return true;
}
