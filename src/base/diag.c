#include "base/diag.h"

G_DEFINE_QUARK(mirdbg_error, diag)

bool diag_fail(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(DIAG_ERROR, DIAG_PLAIN, format, arguments));
    va_end(arguments);
    return false;
}

bool diag_at(GError **error, const Source *source, Span where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    diag_at_valist(error, source, where, format, arguments);
    va_end(arguments);
    return false;
}

static Span line_around(const Source *source, const char *at)
{
    Span text = source_content(source);
    at = MAX(at, text.start);
    const char *newline = memrchr(text.start, '\n', at - text.start);
    Span rest = {newline ? newline + 1 : text.start, text.end};
    Span line = span_take_line(&rest);
    line.end = MAX(at, span_trim(line).end);
    return line;
}

/* Shows the line, or a window on a long one, with a caret under the fault. */
static void add_excerpt(GString *out, Span line, Span where)
{
    enum { MOST_BEFORE = 90, MOST_AFTER = 60 };
    Span shown = {where.start - MIN(where.start - line.start, MOST_BEFORE),
                  where.start + MIN(line.end - where.start, MOST_AFTER)};
    const char *cut = shown.start > line.start ? "..." : "";
    g_autofree char *before = diag_printable((Span){shown.start, where.start});
    g_autofree char *after = diag_printable((Span){where.start, shown.end});
    g_string_append_printf(out, "\n%s%s%s%s\n%*s", cut, before, after,
                           shown.end < line.end ? "..." : "", (int)strlen(cut), "");
    for (const char *at = before; *at; at = g_utf8_next_char(at))
        g_string_append_c(out, *at == '\t' ? '\t' : ' ');
    g_string_append_c(out, '^');
    for (const char *at = where.start + 1; at < MIN(where.end, shown.end); at++)
        g_string_append_c(out, '~');
}

bool diag_at_valist(GError **error, const Source *source, Span where, const char *format,
                    va_list arguments)
{
    enum { LONGEST_CAUSE = 400 };
    if (!error)
        return false;
    Span line = line_around(source, where.start);
    where.start = MAX(where.start, line.start);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    g_autoptr(GString) message = g_string_new(NULL);
    g_string_printf(message, "%s:%u:%td: error: %.*s", source->name,
                    source_line_number(source, where.start), where.start - line.start + 1,
                    LONGEST_CAUSE, cause);
    add_excerpt(message, line, where);
    g_set_error_literal(error, DIAG_ERROR, DIAG_LOCATED, message->str);
    return false;
}

static bool is_plain(char c)
{
    return (c >= ' ' && c <= '~') || c == '\n' || c == '\t';
}

char *diag_printable(Span text)
{
    const char *plain_end = text.start;
    while (plain_end < text.end && is_plain(*plain_end))
        plain_end++;
    if (plain_end == text.end)
        return g_string_free(span_append(g_string_new(NULL), text), false);

    g_autofree char *valid = g_utf8_make_valid(text.start, span_length(text));
    GString *out = g_string_sized_new(span_length(text));
    const char *pending = valid;
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (is_plain(*at) || g_unichar_isprint(c))
            continue;
        g_string_append_len(out, pending, at - pending);
        g_string_append_printf(out, c <= 0xff ? "\\x%02x" : "\\u%04x", c);
        pending = g_utf8_next_char(at);
    }
    return g_string_free(g_string_append(out, pending), false);
}

Label label_printf(const char *format, ...)
{
    Label label;
    va_list arguments;
    va_start(arguments, format);
    if (g_vsnprintf(label.text, sizeof label.text, format, arguments) >= (int)sizeof label.text)
        memcpy(label.text + sizeof label.text - sizeof "...", "...", sizeof "...");
    va_end(arguments);
    return label;
}

enum { LONGEST_COMPARED = 64, MOST_EDITS = 3, TOO_FAR };

/* Insertions, deletions, replacements and swaps of neighbours each count one. Case is free. */
static unsigned edit_distance(const char *a, const char *b)
{
    size_t a_length = strlen(a), b_length = strlen(b);
    if (MAX(a_length, b_length) > MIN(LONGEST_COMPARED, MIN(a_length, b_length) + MOST_EDITS))
        return TOO_FAR;
    unsigned char cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    for (size_t j = 0; j <= b_length; j++)
        cost[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        unsigned least = cost[i][0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            bool differ = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
            cost[i][j] = MIN(cost[i - 1][j - 1] + differ, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
            least = MIN(least, cost[i][j]);
        }
        if (least > MOST_EDITS)
            return TOO_FAR;
    }
    return cost[a_length][b_length];
}

void diag_consider(const char **best, const char *typed, const char *candidate)
{
    unsigned distance = edit_distance(typed, candidate);
    if (distance <= MIN(1 + strlen(typed) / 5, MOST_EDITS) &&
        (!*best || distance < edit_distance(typed, *best)))
        *best = candidate;
}

Label diag_suggestion(const char *best)
{
    return best ? label_printf("; did you mean '%s'?", best) : (Label){""};
}
