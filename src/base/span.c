#include "base/span.h"

const char *span_find(Span span, const char *text)
{
    return span.start ? memmem(span.start, span_length(span), text, strlen(text)) : NULL;
}

int span_compare(Span span, const char *text)
{
    size_t length = strlen(text);
    int order = memcmp(span.start, text, MIN(span_length(span), length));
    return order ? order : (span_length(span) > length) - (span_length(span) < length);
}
