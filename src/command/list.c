/* The `list` command: the screen's listing, as text. */
#include "analysis/liveness.h"
#include "base/interrupt.h"
#include "command/columns.h"
#include "command/groups.h"
#include "command/place.h"
#include "text/read.h"

enum {
    PAGE_ROWS = 50, /* columns are laid out, and named, afresh this often */
    USUAL_COUNT = 20,
    USUAL_WIDTH = 40,
    MOST_WIDTH = 10000,
};

typedef struct Request {
    Session *session;
    Listing listing;
    Columns columns;
    unsigned style, width;
    Row next, focus;
    Block *only; /* the one block to list, or NULL */
    uint64_t left;
} Request;

/* The name of each column, across or downwards. */
static json_t *heading_lines(const Columns *columns, unsigned focus)
{
    unsigned height = columns->shown->len ? 1 : 0;
    g_autofree Label *names = g_new0(Label, columns->shown->len + 1);
    for (unsigned i = 0; i < columns->shown->len; i++) {
        const Track *track = column_track(&g_array_index(columns->shown, Column, i), focus);
        if (track)
            names[i] = columns_name(columns, track);
        if (columns->narrow)
            height = MAX(height, strlen(names[i].text));
    }
    json_t *lines = json_array();
    for (unsigned left = height; left > 0; left--) {
        g_autoptr(GString) line = g_string_new(NULL);
        for (unsigned i = 0; i < columns->shown->len; i++) {
            size_t length = strlen(names[i].text);
            int width = g_array_index(columns->shown, Column, i).width;
            if (columns->narrow)
                g_string_append_c(line, left <= length ? names[i].text[length - left] : ' ');
            else
                g_string_append_printf(line, "%-*s", width, names[i].text);
        }
        g_string_append(line, columns->narrow ? "" : " ");
        json_array_append_new(lines, result_string(line->str));
    }
    return lines;
}

static json_t *marks_of_row(const Columns *columns, unsigned row)
{
    g_autoptr(GString) marks = g_string_new(NULL);
    int x = !columns->narrow;
    for (unsigned i = 0; i < columns->shown->len; i++) {
        const Column *column = &g_array_index(columns->shown, Column, i);
        const Track *track = column_track(column, row);
        g_string_append_printf(marks, "%*s%c%s", x - (int)marks->len, "",
                               track ? track->marks[row] : MARK_NONE,
                               columns_tag(columns, column, row).text);
        x += column->width;
    }
    g_string_append_printf(marks, "%*s", x - (int)marks->len, "");
    return result_string(marks->str);
}

static const char *extra_title(Session *session, unsigned column)
{
    return session->scripting ? session->scripting->column_title(session, column) : NULL;
}

static void add_extra_cells(Session *session, Function *fn, Instr *mi, json_t *line)
{
    json_t *cells = extra_title(session, 0) ? json_array() : NULL;
    for (unsigned i = 0; extra_title(session, i); i++) {
        g_autofree char *cell = session->scripting->column_cell(session, i, fn, mi);
        json_array_append_new(cells, result_string(cell ? cell : ""));
    }
    if (cells)
        json_object_set_new(line, "extra", cells);
}

static json_t *describe_row(const Request *request, Row row, unsigned index)
{
    Function *fn = request->listing.fn;
    g_autoptr(GString) text = g_string_new(NULL);
    listing_print(text, &request->listing, row, request->style, NULL);
    char change = listing_mark(&request->listing, row);
    json_t *line =
        json_pack("{s:I, s:o, s:o, s:s%}", "block", (json_int_t)row.block->head->number, "text",
                  result_string(text->str), "live", marks_of_row(&request->columns, index),
                  "change", &change, (size_t)(change != ' '));
    if (row.kind == ROW_INSTR) {
        Pressure after = pressure_at(fn, point_after(row.instr), COUNT_ALL);
        json_object_set_new(line, "line", json_integer(row_line(row)));
        json_object_set_new(line, "after",
                            json_pack("[iii]", after.sgprs, after.vgprs, after.agprs));
        add_extra_cells(request->session, fn, row.instr, line);
    }
    return line;
}

static bool has_more(const Request *request)
{
    return request->next.kind && request->left > 0 &&
           (!request->only || request->next.block == request->only);
}

static json_t *describe_page(Request *request)
{
    Row rows[PAGE_ROWS];
    unsigned count = 0, focus = 0;
    for (; count < PAGE_ROWS && has_more(request); count++, request->left--) {
        rows[count] = request->next;
        focus = row_equals(rows[count], request->focus) ? count : focus;
        request->next = listing_next(&request->listing, request->next);
    }
    columns_lay_out(&request->columns, &request->listing, rows, count, focus, request->width);
    json_t *lines = json_array();
    for (unsigned i = 0; i < count; i++)
        json_array_append_new(lines, describe_row(request, rows[i], i));
    return json_pack("{s:o, s:i, s:o}", "heading", heading_lines(&request->columns, focus),
                     "hidden", request->columns.hidden, "lines", lines);
}

static bool read_options(Request *request, const Call *call, GError **error)
{
    unsigned style = COLUMNS_AUTO, bank = 0;
    uint64_t width = USUAL_WIDTH;
    if (!columns_parse(column_style_names, call_option(call, "columns"), &style, error) ||
        !columns_parse(column_bank_names, call_option(call, "bank"), &bank, error) ||
        !call_number(call_option(call, "width"), MOST_WIDTH, &width, error))
        return false;
    request->columns.style = style;
    request->columns.banks = column_banks[bank];
    request->width = width;
    request->listing.hides_debug = call_option(call, "brief");
    request->style = call_option(call, "brief") ? LISTING_BRIEF : PRINT_FOR_PEOPLE;

    g_auto(GStrv) names = g_strsplit(call_option(call, "parts") ?: "", ",", -1);
    for (char **name = names; *name; name++) {
        Pin pin = {.opened = true};
        if (!parse_reg(call->fn, *name, &pin.reg, error))
            return false;
        columns_toggle_pin(&request->columns, pin);
    }
    return true;
}

static bool read_range(Request *request, const Call *call, GError **error)
{
    const char *place = call->count > 0 ? call->words[0] : NULL;
    request->left = UINT64_MAX;
    request->next = listing_first(&request->listing);
    if (!place)
        return true;
    if (call->count == 1 && !strchr(place, ':') &&
        g_str_has_prefix(place + (*place == '%'), "bb.")) {
        request->only = place_find_block(call->fn, place, error);
        request->next = row_of_label(request->only);
        return request->only;
    }
    request->left = USUAL_COUNT;
    Instr *mi = place_find(call, place, error);
    if (!mi || !call_number(call->words[1], UINT32_MAX, &request->left, error))
        return false;
    request->next = request->focus = listing_find(&request->listing, mi);
    for (uint64_t i = 0; i < request->left / 2; i++) {
        Row above = listing_previous(&request->listing, request->next);
        if (!above.kind)
            break;
        request->next = above;
    }
    return true;
}

static json_t *describe_pages(Request *request, GError **error)
{
    json_t *pages = json_array(), *titles = json_array();
    json_t *result = json_pack("{s:o, s:o}", "pages", pages, "extra", titles);
    for (unsigned i = 0; extra_title(request->session, i); i++)
        json_array_append_new(titles, result_string(extra_title(request->session, i)));
    while (has_more(request)) {
        if (!interrupt_check(error)) {
            json_decref(result);
            return NULL;
        }
        progress_report("listing", json_array_size(pages) * PAGE_ROWS, request->listing.fn->size);
        json_array_append_new(pages, describe_page(request));
    }
    return result;
}

static json_t *run_list(Call *call, GError **error)
{
    Request request = {.session = call->session};
    listing_init(&request.listing, call->fn);
    listing_compare(&request.listing, history_undo_target(call->fn));
    columns_init(&request.columns, call->fn);
    bool understood = read_options(&request, call, error) && read_range(&request, call, error);
    json_t *result = understood ? describe_pages(&request, error) : NULL;
    columns_clear(&request.columns);
    listing_clear(&request.listing);
    return result;
}

/* As text. */

typedef struct Widths {
    int line, count;
    unsigned banks; /* AGPRs are shown only where there are some */
} Widths;

static int digits_of(json_int_t number)
{
    return snprintf(NULL, 0, "%lld", number);
}

static Widths measure(const json_t *lines)
{
    Widths widths = {.line = 3, .count = 2, .banks = 2};
    size_t i, bank;
    const json_t *line, *count;
    json_array_foreach (lines, i, line) {
        widths.line = MAX(widths.line, digits_of(result_number(line, "line")));
        json_array_foreach (json_object_get(line, "after"), bank, count) {
            widths.count = MAX(widths.count, digits_of(json_integer_value(count)));
            if (json_integer_value(count))
                widths.banks = MAX(widths.banks, bank + 1);
        }
    }
    return widths;
}

static void show_extra(const json_t *titles, const json_t *cells, GString *out)
{
    for (size_t i = 0; i < json_array_size(titles); i++) {
        int width = MAX(json_string_length(json_array_get(titles, i)), LISTING_EXTRA_WIDTH);
        g_string_append_printf(out, " %-*s", width,
                               json_string_value(json_array_get(cells, i)) ?: "");
    }
}

static void end_line(GString *out)
{
    while (out->len > 0 && out->str[out->len - 1] == ' ')
        g_string_truncate(out, out->len - 1);
    g_string_append_c(out, '\n');
}

static void show_heading(const json_t *page, const json_t *titles, Widths widths, GString *out)
{
    const json_t *heading = json_object_get(page, "heading");
    for (size_t i = 0; i < MAX(json_array_size(heading), 1); i++) {
        if (i > 0)
            end_line(out);
        g_string_append_printf(out, "%*s %s", widths.line, "",
                               json_string_value(json_array_get(heading, i)) ?: "");
    }
    for (unsigned bank = 0; bank < widths.banks; bank++)
        g_string_append_printf(out, " %*c", widths.count, "SVA"[bank]);
    show_extra(titles, titles, out);
    if (result_number(page, "hidden"))
        g_string_append_printf(out, "   %ld more not shown", result_number(page, "hidden"));
    end_line(out);
}

static void show_line(const json_t *line, const json_t *titles, Widths widths, GString *out)
{
    const json_t *after = json_object_get(line, "after");
    g_string_append_printf(out, "%*.0ld ", widths.line, result_number(line, "line"));
    bool draws_lines = g_get_charset(NULL);
    for (const char *mark = result_text(line, "live"); *mark; mark++)
        if (draws_lines && columns_glyph(*mark))
            g_string_append(out, columns_glyph(*mark));
        else
            g_string_append_c(out, *mark);
    for (unsigned bank = 0; bank < widths.banks; bank++)
        g_string_append_printf(out, " %*.*lld", widths.count, after != NULL,
                               json_integer_value(json_array_get(after, bank)));
    show_extra(titles, json_object_get(line, "extra"), out);
    g_string_append_printf(out, " %1s %s", result_text(line, "change"), result_text(line, "text"));
    end_line(out);
}

static void show_list(const json_t *result, GString *out)
{
    const json_t *titles = json_object_get(result, "extra"), *page, *line;
    size_t p, i;
    json_array_foreach (json_object_get(result, "pages"), p, page) {
        Widths widths = measure(json_object_get(page, "lines"));
        show_heading(page, titles, widths, out);
        json_array_foreach (json_object_get(page, "lines"), i, line)
            show_line(line, titles, widths, out);
    }
}

const Command list_commands[] = {
    {
        .name = "list",
        .usage = "[--brief] [--columns=STYLE] [--bank=BANK] [--width=N] [--parts=REGS] [PLACE] "
                 "[COUNT]",
        .summary = "Show instructions with liveness columns and pressure",
        .details =
            "Lists the function, a block, or COUNT lines (20) around a place. In a register's "
            "column ^ is a write, v a read, x both, : live, . partly live and # live with "
            "whole-wave data. S, V and A count the registers that are live after the line. What "
            "the last command added, changed, moved and erased is marked +, ~, > and -.\n\n"
            "The columns take at most --width characters (40), are reused as ranges end, and are "
            "named afresh every 50 lines. STYLE is auto, wide, narrow or off, and BANK is all, "
            "sgpr, vgpr or agpr. --parts=%5,%8 puts those registers first, with a column for each "
            "dword. --brief hides debug instructions, memory operands and implicit $exec.",
        .flags = NEEDS_FUNCTION,
        .run = run_list,
        .show = show_list,
    },
    {0},
};
