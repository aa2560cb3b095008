#include "text/parse/parser.h"

const bool parser_word_bytes[UINT8_MAX + 1] = {
    ['a' ... 'z'] = true, ['A' ... 'Z'] = true, ['0' ... '9'] = true, ['_'] = true, ['-'] = true,
};

void parser_skip_unusual_blanks(Parser *p)
{
    for (const char *close;; p->at = close + strlen("*/")) {
        while (g_ascii_isspace(peek(p)))
            p->at++;
        if (!looking_at(p, "/*") || !(close = span_find(rest_of_line(p), "*/")))
            return;
    }
}

bool parser_fail(Parser *p, Span where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    diag_at_valist(p->error, p->source, where, format, arguments);
    va_end(arguments);
    return false;
}

bool parser_expected(Parser *p, const char *what)
{
    if (at_line_end(p))
        return parser_fail(p, (Span){p->at, p->at}, "expected %s, but the line ends", what);
    Span found = take_word(p);
    if (!span_length(found))
        found.end = MIN(g_utf8_next_char(found.start), p->end);
    return parser_fail(p, found, "expected %s, but found '%.*s'", what, SPAN_ARGS(found));
}

bool parser_expect(Parser *p, const char *text)
{
    skip_blanks(p);
    return take(p, text) || parser_expected(p, label_printf("'%s'", text).text);
}

/* Past every base if it is no digit. */
static unsigned digit_value(char c)
{
    return c <= '9' ? c - '0' : g_ascii_xdigit_value(c);
}

bool parser_integer(Parser *p, int64_t *value)
{
    const char *start = p->at;
    bool negative = take(p, "-"), overflows = false;
    unsigned base = take(p, "0x") ? 16 : 10;
    const char *digits = p->at, *at = digits;
    uint64_t magnitude = 0;
    for (unsigned digit; at < p->end && (digit = digit_value(*at)) < base; at++) {
        overflows |= __builtin_mul_overflow(magnitude, base, &magnitude);
        overflows |= __builtin_add_overflow(magnitude, digit, &magnitude);
    }
    p->at = at;
    *value = negative ? -magnitude : magnitude;
    if (p->at == digits)
        return parser_expected(p, "a number");
    if (overflows || (negative && *value > 0))
        return parser_fail(p, (Span){start, p->at}, "this number does not fit 64 bits");
    return true;
}

bool parser_refuse_number(Parser *p, const char *start, const char *of_what)
{
    if (p->at == start)
        return parser_expected(p, label_printf("the number of a %s", of_what).text);
    take_word(p);
    return parser_fail(p, (Span){start, p->at}, "this %s number is past the limit of %d", of_what,
                       LIMIT_NUMBER);
}

static bool ends_verbatim(const Parser *p, const char *start, const char *stops)
{
    bool opens_bundle = *p->at == '{' && p->at > start && p->at[-1] != '!';
    return *p->at == ';' || opens_bundle || looking_at(p, "::") || strchr(stops, *p->at);
}

bool parser_verbatim(Parser *p, const char *stops, Span *text)
{
    const char *start = p->at, *outermost = NULL;
    size_t depth = 0;
    for (; p->at < p->end; p->at++) {
        if (parser_word_bytes[(unsigned char)*p->at] || (depth && (*p->at == ' ' || *p->at == '.')))
            continue;
        if (!*p->at)
            return parser_fail(p, (Span){p->at, p->at + 1}, "the text holds a NUL byte");
        if (depth == 0 && ends_verbatim(p, start, stops))
            break;
        if (*p->at == '"' || looking_at(p, "/*")) {
            const char *closer = *p->at == '"' ? "\"" : "*/";
            const char *close = span_find((Span){p->at + 1, p->end}, closer);
            if (!close)
                return parser_fail(p, (Span){p->at, p->at + 1}, "this has no closing %s", closer);
            p->at = close + strlen(closer) - 1;
        } else if (*p->at == '(' || *p->at == '[' || *p->at == '{' || *p->at == '<') {
            outermost = depth++ ? outermost : p->at;
        } else if (*p->at == ')' || *p->at == ']' || *p->at == '}' || *p->at == '>') {
            if (depth-- == 0)
                return parser_fail(p, (Span){p->at, p->at + 1}, "this '%c' closes nothing", *p->at);
        }
    }
    if (depth)
        return parser_fail(p, (Span){outermost, outermost + 1}, "this '%c' is never closed",
                           *outermost);
    *text = span_trim((Span){start, p->at});
    return true;
}
