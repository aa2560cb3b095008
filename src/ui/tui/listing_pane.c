/* The listing. */
#include "ui/tui/tui.h"

enum {
    LEAST_NUMBER_WIDTH = 3,
    OPERAND_MARGIN = 6,
    MOST_COMPARED = 64,
    TEXT_INDENT = 3,     /* with the change mark in it */
    TALL_CHART_ROWS = 30 /* from this height, the chart has two rows */
};

/* A row's text, with a style for each byte. */
typedef struct Painting {
    GString *text;
    Style *styles;
    const Function *fn;
    const Instr *instr; /* what it says, or NULL in the head of a block */
    Extent *extents;
    int changed; /* the first operand that is marked so, or 0 */
} Painting;

static void painting_clear(Painting *painting)
{
    g_string_free(painting->text, true);
    g_free(painting->styles);
    g_free(painting->extents);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Painting, painting_clear)

static void paint(const Painting *painting, Extent extent, Style style)
{
    for (size_t i = extent.start; i < extent.end; i++)
        painting->styles[i] = style;
}

/* Of "killed %5.sub0:vreg_64", the "%5.sub0". */
static Extent core_of(const Painting *painting, int index)
{
    Extent extent = painting->extents[index];
    const char *text = painting->text->str;
    if (operand_is_reg(&painting->instr->operands[index]) && extent.start < extent.end) {
        const char *ends = operand_is_virtual(&painting->instr->operands[index]) ? ":(" : "(";
        size_t flags = strcspn(text + extent.start, "%$");
        /* A name that has lost its $ is the last word. */
        const char *space = memrchr(text + extent.start, ' ', extent.end - extent.start);
        extent.start = extent.start + flags < extent.end ? extent.start + flags
                       : space                           ? (size_t)(space + 1 - text)
                                                         : extent.start;
        extent.end = MIN(extent.end, extent.start + strcspn(text + extent.start, ends));
    }
    return extent;
}

/* Operands are matched by position, or by value where some have come or gone. Between two compiles
 * the names of registers and blocks say nothing, so only immediates can be told apart. */
static bool has_counterpart(const Listing *listing, const Instr *mi, int index, const Instr *other)
{
    const Operand *op = &mi->operands[index];
    if (listing->other && !operand_is_imm(op))
        return true;
    if (mi->count == other->count || other->count > MOST_COMPARED)
        return index < other->count && operand_same(op, &other->operands[index]);
    FOR_OPERANDS (candidate, other)
        if (operand_same(op, candidate))
            return true;
    return false;
}

static Style change_style(char mark)
{
    return mark == '-' ? STYLE_BAD : mark == ' ' ? STYLE_PLAIN : STYLE_GOOD;
}

static Style operand_style(const Tui *tui, const Painting *painting, int index, Style usual)
{
    const Instr *mi = painting->instr;
    const Operand *op = &mi->operands[index];
    Reg spotlight = painting->fn == tui->view.fn ? view_reg(&tui->view) : NO_REG;
    if (operand_is_reg(op) && op->reg && spotlight && reg_overlaps(op->reg, spotlight))
        return STYLE_SPOTLIGHT;
    if (pattern_matches_operand(&tui->pattern, mi, index))
        return STYLE_AGPR | A_REVERSE;
    if (usual == STYLE_PLAIN && operand_is_reg(op) && op->reg)
        return gutter_bank_style(reg_banks(painting->fn, op->reg));
    return usual;
}

static void paint_instr(const Tui *tui, Painting *painting, Row row)
{
    const Listing *listing = &tui->view.listing;
    const Instr *mi = painting->instr;
    char mark = listing_mark(listing, row);
    const Instr *other = row.kind == ROW_OLD ? (mark == '-' ? row.instr : NULL)
                         : mark == '~'       ? listing_before(listing, row)
                                             : NULL;
    Style usual = mark == '~' || mark == '>' ? STYLE_PLAIN : change_style(mark);
    Style changed = change_style(mark) | A_BOLD | A_UNDERLINE;
    bool is_cursor = row_equals(row, tui->view.cursor.row);

    paint(painting, (Extent){0, painting->text->len}, usual == STYLE_PLAIN ? STYLE_FAINT : usual);
    paint(painting, painting->extents[mi->count],
          other && other->opcode != mi->opcode ? changed : usual | (is_cursor ? A_BOLD : 0));
    for (int i = mi->count; i-- > 0;) {
        Style style = operand_style(tui, painting, i, usual);
        if (other && !has_counterpart(listing, mi, i, other)) {
            style = style & A_REVERSE ? style | A_UNDERLINE : changed;
            painting->changed = i;
        }
        if (is_cursor && &mi->operands[i] == view_operand(&tui->view))
            style |= A_REVERSE | A_BOLD;
        Extent core = core_of(painting, i);
        paint(painting, core, style);
        if (core.start > painting->extents[i].start && other && other->count == mi->count &&
            mi->operands[i].flags & ~other->operands[i].flags)
            paint(painting, (Extent){painting->extents[i].start, core.start - 1}, changed);
    }
}

static void describe_collapsed(GString *text, const Block *block)
{
    if (block->first)
        g_string_append_printf(text, " … lines %u to %u", block->first->line, block->last->line);
}

static Painting paint_row(const Tui *tui, Row row)
{
    const View *view = &tui->view;
    Painting painting = {.text = g_string_new(NULL),
                         .fn = listing_function_of(&view->listing, row)};
    painting.instr = row.kind == ROW_INSTR ? row.instr : listing_before(&view->listing, row);
    painting.extents = painting.instr ? g_new(Extent, painting.instr->count + 1) : NULL;
    listing_print(painting.text, &view->listing, row, view_print_style(view), painting.extents);
    if (row.kind == ROW_LABEL && g_hash_table_contains(view->listing.collapsed, row.block))
        describe_collapsed(painting.text, row.block);
    Label note = listing_note(&view->listing, row);
    if (*note.text)
        g_string_append_printf(painting.text, "  ; %s", note.text);

    painting.styles = g_new(Style, painting.text->len + 1);
    if (painting.instr)
        paint_instr(tui, &painting, row);
    else
        paint(&painting, (Extent){0, painting.text->len},
              row.kind == ROW_LABEL    ? A_BOLD
              : row.kind == ROW_SOURCE ? STYLE_NOTE
                                       : STYLE_FAINT);
    const char *text = painting.text->str;
    for (const char *found = text; (found = pattern_in_text(&tui->pattern, found)); found++)
        paint(&painting, (Extent){found - text, found - text + strlen(tui->pattern.text)},
              STYLE_AGPR | A_REVERSE);
    return painting;
}

static void cut_out(Painting *painting, size_t start, size_t length)
{
    g_string_erase(painting->text, start, length);
    memmove(painting->styles + start, painting->styles + start + length,
            (painting->text->len - start) * sizeof(Style));
    for (Extent *extent = painting->extents; extent <= painting->extents + painting->instr->count;
         extent++) {
        extent->start -= extent->start > start ? length : 0;
        extent->end -= extent->end > start ? length : 0;
    }
}

static void cut_word(Painting *painting, Extent within, const char *word)
{
    const char *text = painting->text->str;
    const char *found = span_find((Span){text + within.start, text + within.end}, word);
    if (found)
        cut_out(painting, found - text, strlen(word));
}

/* $vgpr4_vgpr5_vgpr6 becomes $vgpr[4:6]. */
static void shorten_tuple(Painting *painting, Extent name, Reg reg)
{
    char *digits = painting->text->str + name.start + strlen("$vgpr");
    if (phys_dwords(reg) < 2 || name.start == name.end ||
        !g_str_has_prefix(painting->text->str + name.start + 2, "gpr"))
        return;
    unsigned long first = strtoul(digits, NULL, 10);
    Label range = label_printf("[%lu:%lu]", first, first + phys_dwords(reg) - 1);
    size_t length = strlen(range.text), end = name.start + strlen("$vgpr") + length;
    memcpy(digits, range.text, length);
    cut_out(painting, end, name.end - end);
}

/* What a line gives up to fit, in this order. */
typedef enum Squeeze {
    SQUEEZE_TUPLES,   /* and `renamable` */
    SQUEEZE_CLASSES,  /* and `nofpexcept` */
    SQUEEZE_PHYSICAL, /* $vgpr[4:7] is v[4:7], and `killed` is left to the columns */
} Squeeze;

static void squeeze_operand(Painting *painting, int index, Squeeze level)
{
    const Operand *op = &painting->instr->operands[index];
    Extent *extent = &painting->extents[index], core = core_of(painting, index);
    const char *text = painting->text->str;
    if (level == SQUEEZE_TUPLES) {
        if (operand_is_physical(op))
            shorten_tuple(painting, core, op->reg);
        cut_word(painting, *extent, "renamable ");
    } else if (level == SQUEEZE_CLASSES && core.end < extent->end && text[core.end] == ':') {
        cut_out(painting, core.end, MIN(strcspn(text + core.end, "("), extent->end - core.end));
    } else if (level == SQUEEZE_PHYSICAL && operand_is_physical(op)) {
        if (core.start < core.end && g_str_has_prefix(text + core.start + 2, "gpr")) {
            cut_out(painting, core.start + strlen("$v"), strlen("gpr"));
            cut_out(painting, core.start, strlen("$"));
        }
        cut_word(painting, *extent, "killed ");
    }
}

static void squeeze(Painting *painting, int width)
{
    const Instr *mi = painting->instr;
    for (Squeeze level = SQUEEZE_TUPLES; level <= SQUEEZE_PHYSICAL; level++) {
        if (level > SQUEEZE_TUPLES && (int)painting->text->len <= width)
            return;
        if (level == SQUEEZE_CLASSES)
            cut_word(painting, (Extent){0, painting->extents[mi->count].start}, "nofpexcept ");
        for (int i = 0; i < MIN(mi->count, MOST_COMPARED); i++)
            if (operand_is_reg(&mi->operands[i]))
                squeeze_operand(painting, i, level);
    }
}

/* How far the cursor's instruction must slide for its operand to be in sight; or, while the cursor
 * is on the first, the one that changed. */
static int slide_of(const Tui *tui, const Painting *painting, int width)
{
    int index = MIN(tui->view.cursor.operand ?: painting->changed, painting->instr->count - 1);
    if (index <= 0)
        return 0;
    Extent extent = core_of(painting, index);
    int wanted = MIN(extent.end + OPERAND_MARGIN, painting->text->len);
    return CLAMP(wanted - width, 0, MAX((int)extent.start - 2, 0));
}

static void add_operand_spots(Tui *tui, const Painting *painting, Pen pen, Row row)
{
    int left = pen.x;
    for (int i = 0; painting->instr && i < painting->instr->count; i++) {
        pen.x = left + painting->extents[i].end;
        ClickArea *spot = mouse_add_spot(tui, &pen, left + painting->extents[i].start);
        spot->row = row;
        spot->operand = i;
    }
}

static void draw_text(Tui *tui, Pen pen, Row row)
{
    g_auto(Painting) painting = paint_row(tui, row);
    if (painting.instr && !tui->view.settings.shows_classes)
        squeeze(&painting, pen.right - pen.x);
    bool is_cursors = painting.instr && row.instr == tui->view.cursor.row.instr;
    int slide = is_cursors ? slide_of(tui, &painting, pen.right - pen.x) : 0;
    if (slide) {
        Pen edge = pen;
        edge.x = pen.left++;
        pen_put(&edge, STYLE_FAINT, "…");
        pen.x -= slide;
    }
    if (tui->is_clicked)
        add_operand_spots(tui, &painting, pen, row);
    const char *text = painting.text->str;
    for (size_t start = 0, end = 0; start < painting.text->len && pen.x <= pen.right; start = end) {
        while (end < painting.text->len && painting.styles[end] == painting.styles[start])
            end++;
        if (painting.instr)
            pen_span(&pen, painting.styles[start], (Span){text + start, text + end});
        else
            pen_printf(&pen, painting.styles[start], "%.*s", (int)(end - start), text + start);
    }
    pen_finish(&pen);
}

static void draw_marked_text(Tui *tui, Pen pen, Row row)
{
    char mark = listing_mark(&tui->view.listing, row);
    pen_printf(&pen, change_style(mark) | A_BOLD, " %c", mark);
    /* The mark stands in the first column of an instruction's indent. */
    pen.left = pen.x;
    pen.x -= row.kind != ROW_LABEL;
    draw_text(tui, pen, row);
}

static void draw_side_by_side(Tui *tui, Pen pen, Row row)
{
    char mark = listing_mark(&tui->view.listing, row);
    Pen old = pen;
    old.right = (pen.x + pen.right) / 2;
    const Listing *listing = &tui->view.listing;
    if (row.kind == ROW_INSTR ? listing_before(listing, row) != NULL
                              : row.kind == ROW_ERASED || !listing->other)
        draw_marked_text(tui, old,
                         row.kind == ROW_INSTR && (mark == '~' || listing->other)
                             ? (Row){ROW_OLD, row.block, row.instr}
                             : row);
    pen.x = old.right;
    pen_put(&pen, STYLE_FAINT, "│");
    if (mark != '-')
        draw_marked_text(tui, pen, row);
}

static void draw_number(const Tui *tui, Pen *pen, Row row, int width)
{
    bool is_cursor = row_equals(row, tui->view.cursor.row);
    Style style = !is_cursor                   ? STYLE_FAINT
                  : tui->focus == PANE_LISTING ? A_BOLD | A_REVERSE
                                               : A_BOLD;
    bool is_id = row.kind == ROW_INSTR && !listing_has_file_line(tui->view.fn, row.instr);
    Label number = label_printf("%s%.0u", is_id ? "#" : "", row_line(row));
    Pen marker = *pen;
    pen_printf(pen, style, "%*s", 1 + width, number.text);
    if (is_cursor)
        pen_put(&marker, style, "▸");
    pen_put(pen, STYLE_NOTE | A_BOLD,
            row.kind == ROW_INSTR && row.instr == lanes_next_instr(tui) ? "→" : " ");
}

static int chart_height(Rect area)
{
    return area.height >= TALL_CHART_ROWS ? 2 : 1;
}

static int heading_height(const View *view, Rect area)
{
    return MIN(view->key_height + chart_height(area), area.height / 2);
}

/* The key's height follows from the columns, which follow from the rows that fit below it. */
static Gutter frame_rows(Tui *tui, Rect area, int room)
{
    View *view = &tui->view;
    for (;;) {
        view_frame(view, area.height - heading_height(view, area));
        Gutter gutter = gutter_lay_out(tui, room);
        int wanted = gutter_draw_key(tui, (Rect){.width = area.width});
        if (wanted <= view->key_height)
            return gutter;
        view->key_height = wanted;
    }
}

static void draw(Tui *tui, Rect area)
{
    View *view = &tui->view;
    int number_width = MAX(listing_digits(view->fn->next_line), LEAST_NUMBER_WIDTH);
    int margin = number_width + 2;
    /* The code has two thirds of the width, unless the user has asked for wide columns. */
    int room = area.width / (view->columns.style == COLUMNS_WIDE ? 2 : 3) - margin - TEXT_INDENT;
    Gutter gutter = frame_rows(tui, area, room);
    int heading = heading_height(view, area), chart = MIN(chart_height(area), heading);
    int key_rows = MIN(gutter_draw_key(tui, (Rect){.width = area.width}), heading - chart);
    gutter_draw_key(tui,
                    (Rect){area.top + heading - chart - key_rows, area.left, key_rows, area.width});
    Pen titles = pen_at(area, heading - 1);
    titles.x += margin;
    if (heading > 0)
        gutter_draw_heading(tui, &gutter, &titles);
    int text_left = margin + gutter.width + TEXT_INDENT;
    gutter_draw_overview(tui, &gutter,
                         (Rect){area.top + heading - chart, area.left + text_left, chart,
                                area.width - text_left - 1});

    for (int y = 0; y < view->row_count; y++) {
        Row row = view->rows[y];
        Pen pen = screen_pen(tui, area, heading + y);
        draw_number(tui, &pen, row, number_width);
        gutter_draw_row(tui, &gutter, &pen, y);
        (view->settings.diff == DIFF_SIDE ? draw_side_by_side : draw_marked_text)(tui, pen, row);
        pen.x = pen.right;
        mouse_add_spot(tui, &pen, pen.left)->row = row;
    }
}

static void move_cursor(Tui *tui, Motion motion, int rows)
{
    View *view = &tui->view;
    if (motion == MOTION_FIRST || motion == MOTION_LAST)
        view_jump(view, (rows < 0 ? listing_first : listing_last)(&view->listing), 0);
    else if (rows)
        view_move(view, rows, motion > MOTION_UP);
    else
        view_move_operand(view, motion == MOTION_LEFT ? -1 : 1);
}

const Pane listing_pane = {draw, move_cursor};
