#include "base/source.h"

#include "base/diag.h"
#include "base/interrupt.h"
#include "base/limits.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

Source *source_take(const char *name, char *text, size_t length)
{
    Source *source = g_rc_box_new(Source);
    *source = (Source){g_strdup(name), {text, text + length}};
    return source;
}

Source *source_from_text(const char *name, const char *text)
{
    return source_take(name, g_strdup(text), strlen(text));
}

static bool refuse_size(const char *name, GError **error)
{
    return diag_fail(error, "%s is larger than the limit of %d MB", name,
                     LIMIT_FILE_BYTES / 1000000);
}

/* GLib's g_file_get_contents has no limit, and would read a pipe or a device for ever. */
static Source *read_stream(FILE *stream, const char *name, GError **error)
{
    struct stat status = {0};
    fstat(fileno(stream), &status);
    if (status.st_size > LIMIT_FILE_BYTES)
        return refuse_size(name, error), NULL;

    g_autofree char *text = NULL;
    size_t length = 0;
    for (size_t room = MAX(status.st_size + 1, BUFSIZ); !feof(stream); room *= 2) {
        room = MIN(room, (size_t)LIMIT_FILE_BYTES + 1);
        char *larger = g_try_realloc(text, room + 1);
        if (larger) {
            text = larger;
            length += fread(text + length, 1, room - length, stream);
        }
        if (!interrupt_check(error))
            return NULL;
        if (!larger || ferror(stream))
            return diag_fail(error, "cannot read %s: %s", name, g_strerror(errno)), NULL;
        if (length > LIMIT_FILE_BYTES)
            return refuse_size(name, error), NULL;
        text[length] = '\0';
    }
    return text ? source_take(name, g_steal_pointer(&text), length) : source_from_text(name, "");
}

Source *source_read(const char *path, GError **error)
{
    if (g_str_equal(path, "-"))
        return read_stream(stdin, "<stdin>", error);
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return diag_fail(error, "cannot open %s: %s", path, g_strerror(errno)), NULL;
    Source *source = read_stream(stream, path, error);
    fclose(stream);
    return source;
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

unsigned source_line_number(const Source *source, const char *at)
{
    unsigned line = 1;
    for (const char *next = source->text.start; (next = memchr(next, '\n', at - next)); next++)
        line++;
    return line;
}

Span source_content(const Source *source)
{
    const char byte_order_mark[] = "\xef\xbb\xbf";
    Span text = source->text;
    if (span_starts(text, byte_order_mark))
        text.start += strlen(byte_order_mark);
    return text;
}
