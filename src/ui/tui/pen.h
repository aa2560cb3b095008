/* Writing on the screen. Text is UTF-8 and may hold anything: the pen clips it, spells out control
 * codes, and draws with ASCII where the locale has no more. */
#pragma once

#include "base/span.h"

#define NCURSES_NOMACROS
#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <glib.h>

typedef attr_t Style;

/* Colour only repeats what a mark or an attribute says. */
#define INK(pair) NCURSES_BITS(pair, 0)
#define STYLE_PLAIN A_NORMAL
#define STYLE_FAINT INK(1)
#define STYLE_GOOD INK(2)
#define STYLE_BAD INK(3)
#define STYLE_NOTE INK(4)
#define STYLE_VGPR INK(5)
#define STYLE_SGPR INK(6)
#define STYLE_AGPR INK(7)
#define STYLE_SPOTLIGHT (STYLE_NOTE | A_REVERSE)

typedef struct Rect {
    int top, left, height, width;
} Rect;

typedef struct Pen {
    int y, x;
    int left, right;       /* it draws from `left` up to, but not in, `right` */
    const char *spotlight; /* a word to pick out wherever pen_put meets it, or NULL */
} Pen;

/* Chooses colours that read on dark and light backgrounds, unless NO_COLOR is set. */
void pen_start_colours(void);

Pen pen_at(Rect area, int row);
void pen_span(Pen *pen, Style style, Span text);
void pen_put(Pen *pen, Style style, const char *text);
void pen_printf(Pen *pen, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Repeats a glyph up to a column. */
void pen_fill(Pen *pen, Style style, const char *glyph, int x);
/* Ends the row with the text, if it fits after what is there. */
bool pen_put_right(Pen *pen, Style style, const char *text);
/* Marks a row that was cut short. */
void pen_finish(Pen *pen);

int pen_width(Span text);
/* Takes off *rest as much of its first line as fits, breaking at a space where it can. */
Span pen_wrap(Span *rest, int width);

/* Text that is being cut into rows. The later rows of an indented line hang under its first. */
typedef struct Flowing {
    Span rest;
    Span row;
    int indent, next_indent;
} Flowing;

/* Sets `row` and `indent`, unless the text has run out. */
bool pen_flow(Flowing *text, int width);
