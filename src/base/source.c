#include "base/source.h"

#include "base/input.h"

Source *source_take(const char *name, char *text, size_t length)
{
    Source *source = g_rc_box_new(Source);
    *source = (Source){.name = g_strdup(name), .text = {text, text + length}};
    return source;
}

Source *source_from_text(const char *name, const char *text)
{
    return source_take(name, g_strdup(text), strlen(text));
}

Source *source_read(const char *path, GError **error)
{
    g_auto(Input) input;
    return input_open(&input, path, error) ? input_read_rest(&input, error) : NULL;
}

Source *source_ref(Source *source)
{
    return g_rc_box_acquire(source);
}

static void clear_source(void *data)
{
    Source *source = data;
    g_free(source->name);
    g_free((char *)source->text.start);
}

void source_unref(Source *source)
{
    g_rc_box_release_full(source, clear_source);
}

/* It counts on from the last answer, since a file may have a fault in each of 10,000 functions. */
unsigned source_line_number(const Source *source, const char *at)
{
    struct SourceLine *known = &((Source *)source)->last_counted;
    if (!known->start || at < known->start)
        *known = (struct SourceLine){source->text.start, 1};
    for (const char *newline; (newline = memchr(known->start, '\n', at - known->start));)
        *known = (struct SourceLine){newline + 1, known->number + 1};
    return known->number;
}

Span source_content(const Source *source)
{
    Span text = source->text;
    span_take_prefix(&text, "\xef\xbb\xbf");
    return text;
}
