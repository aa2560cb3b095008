#include "base/span.h"

const char *span_find(Span span, const char *text)
{
    return span.start ? memmem(span.start, span_length(span), text, strlen(text)) : NULL;
}

Span span_trim(Span span)
{
    while (span.start < span.end && g_ascii_isspace(*span.start))
        span.start++;
    while (span.start < span.end && g_ascii_isspace(span.end[-1]))
        span.end--;
    return span;
}

Span span_take_line(Span *rest)
{
    const char *newline = rest->start ? memchr(rest->start, '\n', span_length(*rest)) : NULL;
    Span line = {rest->start, newline ? newline + 1 : rest->end};
    rest->start = line.end;
    return line;
}

int span_compare(Span span, const char *text)
{
    size_t length = strlen(text);
    int order = memcmp(span.start, text, MIN(span_length(span), length));
    return order ? order : (span_length(span) > length) - (span_length(span) < length);
}
