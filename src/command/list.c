/* The `list` command: the screen's listing, as text. */
#include "base/interrupt.h"
#include "command/groups.h"
#include "session/place.h"
#include "text/read/read.h"
#include "view/columns.h"

enum {
    PAGE_ROWS = 50, /* columns are laid out, and named, afresh this often */
    USUAL_COUNT = 20,
    USUAL_WIDTH = 40,
    MOST_WIDTH = 10000,
};

typedef struct ListRequest {
    Session *session;
    Listing listing;
    Columns columns;
    unsigned style, width;
    Row next, focus;
    Block *only; /* the one block to list, or NULL */
    uint64_t left;
} ListRequest;

/* The name or the letter of each column. */
static json_t *heading_lines(const Columns *columns, unsigned focus)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (unsigned i = 0; i < columns->shown->len; i++) {
        const Column *column = &g_array_index(columns->shown, Column, i);
        const LiveTrack *track = column_track(column, focus);
        if (columns->narrow)
            g_string_append_c(line, columns_letter(i));
        else
            g_string_append_printf(line, "%-*s", column->width,
                                   track ? columns_name(columns, track).text : "");
    }
    g_string_append(line, columns->narrow ? "" : " ");
    return columns->shown->len ? json_pack("[o]", result_string(line->str)) : json_array();
}

/* For each column, the registers that have it in turn. */
static json_t *describe_owners(const Columns *columns)
{
    json_t *owners = json_array();
    g_autoptr(GPtrArray) tracks = g_ptr_array_new();
    for (unsigned i = 0; i < columns->shown->len; i++) {
        json_t *names = json_array();
        g_ptr_array_set_size(tracks, 0);
        for (LiveTrack *track = g_array_index(columns->shown, Column, i).tracks; track;
             track = track->next_in_column)
            g_ptr_array_add(tracks, track);
        g_ptr_array_sort(tracks, columns_compare_starts);
        for (unsigned n = 0; n < tracks->len; n++)
            json_array_append_new(names,
                                  result_string(columns_name(columns, tracks->pdata[n]).text));
        json_array_append_new(owners, names);
    }
    return owners;
}

static json_t *marks_of_row(const Columns *columns, unsigned row, GString *marks)
{
    size_t x = !columns->narrow;
    memset(g_string_set_size(marks, x + columns->width)->str, ' ', x + columns->width);
    for (unsigned i = 0; i < columns->shown->len; i++) {
        const Column *column = &g_array_index(columns->shown, Column, i);
        const LiveTrack *track = column_track(column, row);
        marks->str[x] = track ? track->marks[row] : MARK_NONE;
        if (marks->str[x] == MARK_WRITTEN)
            g_string_overwrite(marks, x + 1, columns_tag(columns, column, row).text);
        x += column->width;
    }
    return result_string(marks->str);
}

static void add_extra_cells(Session *session, Function *fn, Instr *mi, json_t *line)
{
    json_t *cells = session_column_title(session, 0) ? json_array() : NULL;
    for (unsigned i = 0; session_column_title(session, i); i++) {
        g_autofree char *cell = session->scripting->column_cell(session, i, fn, mi);
        json_array_append_new(cells, result_string(cell ? cell : ""));
    }
    if (cells)
        json_object_set_new(line, "extra", cells);
}

static json_t *describe_row(const ListRequest *request, Row row, unsigned index, GString *scratch)
{
    Function *fn = request->listing.fn;
    json_t *line = json_object();
    char change = listing_mark(&request->listing, row);
    listing_print(g_string_truncate(scratch, 0), &request->listing, row, request->style, NULL);
    json_object_set_new(line, "block", json_integer(row.block->head->number));
    json_object_set_new(line, "text", result_string(scratch->str));
    json_object_set_new(line, "live", marks_of_row(&request->columns, index, scratch));
    json_object_set_new(line, "change", json_stringn(&change, change != ' '));
    Label note = listing_note(&request->listing, row);
    if (*note.text)
        json_object_set_new(line, "fields", result_string(note.text));
    if (row.kind == ROW_INSTR) {
        json_object_set_new(line, "line", json_integer(row_line(row)));
        if (!listing_has_file_line(fn, row.instr))
            json_object_set_new(line, "is_id", json_true());
        json_object_set_new(line, "after",
                            result_pressure(pressure_at(fn, point_after(row.instr), COUNT_ALL)));
        add_extra_cells(request->session, fn, row.instr, line);
    }
    return line;
}

static bool has_more(const ListRequest *request)
{
    return request->next.kind && request->left > 0 &&
           (!request->only || request->next.block == request->only);
}

static json_t *describe_page(ListRequest *request)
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
    g_autoptr(GString) scratch = g_string_new(NULL);
    for (unsigned i = 0; i < count; i++)
        json_array_append_new(lines, describe_row(request, rows[i], i, scratch));
    return json_pack("{so so sb si so}", "heading", heading_lines(&request->columns, focus),
                     "columns", describe_owners(&request->columns), "narrow",
                     request->columns.narrow, "hidden", request->columns.hidden, "lines", lines);
}

static bool read_options(ListRequest *request, const Call *call, GError **error)
{
    unsigned style = COLUMNS_AUTO, bank = 0;
    uint64_t width = USUAL_WIDTH;
    if (!call_choice(call_option(call, "columns"), column_style_names, &style, error) ||
        !call_choice(call_option(call, "bank"), column_bank_names, &bank, error) ||
        !call_number(call_option(call, "width"), MOST_WIDTH, &width, error))
        return false;
    request->columns.style = style;
    request->columns.banks = column_banks[bank];
    request->width = width;
    request->listing.hides_debug = call_option(call, "brief");
    request->listing.shows_source = call_option(call, "source");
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

static bool read_range(ListRequest *request, const Call *call, GError **error)
{
    const char *place = call->words[0];
    request->left = UINT64_MAX;
    request->next = listing_first(&request->listing);
    if (!place)
        return true;
    if (call->count == 1 && place_names_block(place)) {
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

/* As text. */

typedef struct Widths {
    int line, count;
    unsigned banks; /* AGPRs are shown only where there are some */
} Widths;

static Widths measure(const json_t *lines)
{
    Widths widths = {.line = 3, .count = 2, .banks = 2};
    size_t i, bank;
    const json_t *line, *count;
    json_array_foreach (lines, i, line) {
        widths.line = MAX(widths.line, listing_digits(result_number(line, "line")) +
                                           json_is_true(json_object_get(line, "is_id")));
        json_array_foreach (json_object_get(line, "after"), bank, count) {
            widths.count = MAX(widths.count, listing_digits(json_integer_value(count)));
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

/* What the letters above narrow columns stand for. */
static void show_key(const json_t *owners, int indent, GString *out)
{
    enum { KEY_WIDTH = 100 };
    size_t column, index, start = out->len;
    const json_t *names, *name;
    json_array_foreach (owners, column, names) {
        json_array_foreach (names, index, name) {
            if (out->len > start + KEY_WIDTH - json_string_length(name))
                start = g_string_append_c(out, '\n')->len;
            if (out->len == start)
                g_string_append_printf(out, "%*s", indent, "");
            span_append(out,
                        span_of(index ? "," : (char[]){' ', columns_letter(column), '=', '\0'}));
            g_string_append(out, json_string_value(name));
        }
    }
    if (out->len > start)
        g_string_append_c(out, '\n');
}

static void show_heading(const json_t *page, const json_t *titles, Widths widths, GString *out)
{
    const json_t *heading = json_array_get(json_object_get(page, "heading"), 0);
    if (json_is_true(json_object_get(page, "narrow")))
        show_key(json_object_get(page, "columns"), widths.line, out);
    g_string_append_printf(out, "%*s %s", widths.line, "", json_string_value(heading) ?: "");
    for (unsigned bank = 0; bank < widths.banks; bank++)
        g_string_append_printf(out, " %*c", widths.count, "SVA"[bank]);
    show_extra(titles, titles, out);
    if (result_number(page, "hidden"))
        g_string_append_printf(out, "   %ld more not shown", result_number(page, "hidden"));
    end_line(out);
}

/* As "%*d" would, several times quicker. NULL gives only blanks. */
static void show_number(const json_t *number, int width, GString *out)
{
    for (width -= number ? listing_digits(json_integer_value(number)) : 0; width > 0; width--)
        g_string_append_c(out, ' ');
    if (number)
        print_number(out, json_integer_value(number));
}

static void show_marks(const char *marks, GString *out)
{
    bool draws_lines = g_get_charset(NULL);
    for (; *marks; marks++) {
        const char *glyph = draws_lines ? columns_glyph(*marks) : NULL;
        span_append(out, glyph ? span_of(glyph) : (Span){marks, marks + 1});
    }
}

static void show_line(const json_t *line, const json_t *titles, Widths widths, GString *out)
{
    const json_t *after = json_object_get(line, "after");
    show_number(json_object_get(line, "line"), widths.line, out);
    if (json_object_get(line, "is_id"))
        out->str[out->len - 1 - listing_digits(result_number(line, "line"))] = '#';
    show_marks(result_text(line, "live"), g_string_append_c(out, ' '));
    for (unsigned bank = 0; bank < widths.banks; bank++)
        show_number(json_array_get(after, bank), 1 + widths.count, out);
    show_extra(titles, json_object_get(line, "extra"), out);
    g_string_append(out, (char[]){' ', *result_text(line, "change") ?: ' ', ' ', '\0'});
    g_string_append(out, result_text(line, "text"));
    if (json_object_get(line, "fields"))
        g_string_append_printf(out, "  ; %s", result_text(line, "fields"));
    end_line(out);
}

static void show_page(const json_t *page, const json_t *titles, GString *out)
{
    const json_t *lines = json_object_get(page, "lines"), *line;
    size_t index;
    Widths widths = measure(lines);
    show_heading(page, titles, widths, out);
    json_array_foreach (lines, index, line)
        show_line(line, titles, widths, out);
}

static void show_list(const json_t *result, GString *out)
{
    const json_t *page;
    size_t index;
    g_string_append(out, result_text(result, "text"));
    json_array_foreach (json_object_get(result, "pages"), index, page)
        show_page(page, json_object_get(result, "extra"), out);
}

/* The command. */

/* As JSON a line takes ten times the room of its text, so pages are kept only for a reader. */
static json_t *describe_pages(ListRequest *request, Purpose purpose, GError **error)
{
    json_auto_t *pages = json_array(), *titles = json_array();
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; session_column_title(request->session, i); i++)
        json_array_append_new(titles, result_string(session_column_title(request->session, i)));
    for (size_t done = 0; has_more(request); done += PAGE_ROWS) {
        if (!interrupt_check(error))
            return NULL;
        progress_report("listing", done, request->listing.fn->size);
        json_auto_t *page = describe_page(request);
        if (purpose == ONLY_SHOWN)
            show_page(page, titles, text);
        else
            json_array_append(pages, page);
    }
    return purpose == ONLY_SHOWN ? json_pack("{so}", "text", result_string(text->str))
                                 : json_pack("{sO sO}", "pages", pages, "extra", titles);
}

static json_t *run_list(Call *call, GError **error)
{
    ListRequest request = {.session = call->session};
    listing_init(&request.listing, call->fn);
    listing_compare(&request.listing, history_undo_target(call->fn));
    columns_init(&request.columns, call->fn);
    bool understood = read_options(&request, call, error) && read_range(&request, call, error);
    json_t *result = understood ? describe_pages(&request, call->purpose, error) : NULL;
    columns_clear(&request.columns);
    listing_clear(&request.listing);
    return result;
}

const Command list_commands[] = {
    {
        .name = "list",
        .usage = "[--brief] [--source] [--columns=STYLE] [--bank=BANK] [--width=N] [--parts=REGS] "
                 "[PLACE] "
                 "[COUNT]",
        .summary = "Show instructions with liveness columns and pressure",
        .details =
            "Lists the function, a block, or COUNT lines (20) around a place. In a register's "
            "column ^ is a write, v a read, x both, : live, . partly live and # live with "
            "whole-wave data. S, V and A count the registers that are live after the line. What "
            "the last command added, changed, moved and erased is marked +, ~, > and -.\n\n"
            "A number with # before it is no line of the file, but names an instruction that a "
            "pass "
            "or llc made, in every state. The columns take at most --width characters (40), are "
            "reused as ranges end, and are "
            "named afresh every 50 lines. A tuple has one column: v4:7 is $vgpr4 to $vgpr7. Narrow "
            "columns have letters, and a key gives the registers that have each in turn. STYLE is "
            "auto, wide, narrow or off, and BANK is all, "
            "sgpr, vgpr or agpr. --parts=%5,%8 puts those registers first, with a column for each "
            "dword. --brief hides debug instructions, memory operands and implicit $exec. "
            "--source puts the source lines of code compiled with -g between the instructions. "
            "Wait counts, cache policies and other encoded fields are spelled out after a "
            "semicolon.",
        .flags = NEEDS_FUNCTION,
        .run = run_list,
        .show = show_list,
    },
    {0},
};
