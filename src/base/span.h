/* A slice of text that someone else owns. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef struct Span {
    const char *start, *end;
} Span;

/* For printf's "%.*s". */
#define SPAN_ARGS(span) (int)span_length(span), (span).start

static inline size_t span_length(Span span)
{
    return span.end - span.start;
}

static inline Span span_of(const char *text)
{
    return (Span){text, text + strlen(text)};
}

static inline bool span_equals(Span a, Span b)
{
    return span_length(a) == span_length(b) &&
           (a.start == a.end || memcmp(a.start, b.start, span_length(a)) == 0);
}

static inline bool span_is(Span span, const char *text)
{
    if (__builtin_constant_p(strlen(text)))
        return span_length(span) == strlen(text) && memcmp(span.start, text, strlen(text)) == 0;
    /* Names are short, so this beats a call to strlen and another to memcmp. */
    for (; span.start < span.end; span.start++, text++)
        if (*span.start != *text || !*text)
            return false;
    return !*text;
}

static inline bool span_starts(Span span, const char *prefix)
{
    return span_length(span) >= strlen(prefix) && memcmp(span.start, prefix, strlen(prefix)) == 0;
}

static inline bool span_ends(Span span, const char *suffix)
{
    return span_length(span) >= strlen(suffix) &&
           memcmp(span.end - strlen(suffix), suffix, strlen(suffix)) == 0;
}

/* Both shorten the span if it has the text there, and return whether it does. */
static inline bool span_take_prefix(Span *span, const char *prefix)
{
    bool found = span_starts(*span, prefix);
    span->start += found ? strlen(prefix) : 0;
    return found;
}

static inline bool span_take_suffix(Span *span, const char *suffix)
{
    bool found = span_ends(*span, suffix);
    span->end -= found ? strlen(suffix) : 0;
    return found;
}

/* Whether `inner` lies within `outer` in memory. */
static inline bool span_holds(Span outer, Span inner)
{
    return (guintptr)inner.start >= (guintptr)outer.start &&
           (guintptr)inner.end <= (guintptr)outer.end;
}

/* As g_string_append_len, whose call costs more than copying the few bytes of a word. */
static inline GString *span_append(GString *out, Span text)
{
    size_t length = span_length(text);
    if (!length || out->len + length >= out->allocated_len)
        return g_string_append_len(out, text.start, length);
    memcpy(out->str + out->len, text.start, length);
    out->str[out->len += length] = '\0';
    return out;
}

static inline Span span_trim(Span span)
{
    while (span.start < span.end && g_ascii_isspace(*span.start))
        span.start++;
    while (span.start < span.end && g_ascii_isspace(span.end[-1]))
        span.end--;
    return span;
}

/* Takes the first line, with its newline, off the front of *rest. */
static inline Span span_take_line(Span *rest)
{
    const char *newline =
        rest->start < rest->end ? memchr(rest->start, '\n', span_length(*rest)) : NULL;
    Span line = {rest->start, newline ? newline + 1 : rest->end};
    rest->start = line.end;
    return line;
}

/* Where the text first occurs in the span, or NULL. */
const char *span_find(Span span, const char *text);
/* Orders a span against a C string as strcmp would. */
int span_compare(Span span, const char *text);
