/* No format of timestamp is known here. The text before a line that we recognise is an example, and
 * the margins of other lines have its shape: the same punctuation between other words and numbers.
 */
#include "text/margin.h"

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t';
}

bool margin_is_plausible(Span text)
{
    Span content = span_trim(text);
    bool is_comment = span_starts(content, ";") || span_starts(content, "//") ||
                      (span_starts(content, "#") && !g_ascii_isdigit(content.start[1]));
    if (span_length(text) < 2 || is_comment || !(is_blank(text.end[-1]) || text.end[-1] == ']'))
        return false;
    for (const char *at = content.start; at < content.end; at++)
        if (g_ascii_isdigit(*at) || strchr(">|]", *at))
            return true;
    return !span_length(content);
}

static bool is_word_byte(char byte)
{
    return g_ascii_isalnum(byte);
}

static size_t skip(Span *text, bool is_skipped(char))
{
    const char *start = text->start;
    while (text->start < text->end && is_skipped(*text->start))
        text->start++;
    return text->start - start;
}

Span margin_strip(Span example, Span line)
{
    Span rest = line;
    size_t blanks;
    while ((blanks = skip(&example, is_blank)), span_length(example)) {
        skip(&rest, is_blank); /* numbers are padded */
        char wanted = *example.start, found = span_length(rest) ? *rest.start : '\0';
        if (g_ascii_isdigit(wanted) ? !g_ascii_isdigit(found)
            : is_word_byte(wanted)  ? !is_word_byte(found)
                                    : wanted != found)
            return line;
        example.start += !skip(&example, is_word_byte);
        rest.start += !skip(&rest, is_word_byte);
    }
    for (; blanks && span_length(rest) && is_blank(*rest.start); blanks--)
        rest.start++;
    return rest;
}

/* "ESC [ 32 m", or a string such as "ESC _ bk;t=1 BEL". */
static const char *escape_end(const char *at, const char *end)
{
    at++;
    bool is_string = at < end && (*at == '_' || *at == ']');
    if (at == end || (!is_string && *at != '['))
        return at;
    for (at++; at < end; at++)
        if (is_string ? *at == '\a' : g_ascii_isalpha(*at))
            return at + 1;
    return end;
}

Span margin_strip_colours(Span line, GString *room)
{
    const char *escape = span_length(line) ? memchr(line.start, '\033', span_length(line)) : NULL;
    if (!escape)
        return line;
    g_string_truncate(room, 0);
    for (; escape; escape = memchr(line.start, '\033', span_length(line))) {
        span_append(room, (Span){line.start, escape});
        line.start = escape_end(escape, line.end);
    }
    span_append(room, line);
    return (Span){room->str, room->str + room->len};
}
