/* A file or a pipe, read only as far as is needed. GLib's g_file_get_contents has no limit, and
 * would read a pipe or a device for ever. */
#pragma once

#include "base/source.h"

typedef struct Input {
    const char *name;
    int fd;
    size_t size; /* of a regular file; else 0 */
    char *text;  /* what has been read; set `length` to 0 to forget it */
    size_t length, room;
    bool has_begun, has_ended;
    struct Inflater *inflater; /* NULL unless it is compressed with gzip, which reading undoes */
} Input;

/* The path "-" is standard input. A zeroed Input may be cleared too. */
bool input_open(Input *input, const char *path, GError **error);
void input_clear(Input *input);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Input, input_clear)

/* Both refuse to hold more than LIMIT_FILE_BYTES. */
bool input_read_some(Input *input, GError **error);
Source *input_read_rest(Input *input, GError **error);

static inline Span input_text(const Input *input)
{
    return (Span){input->text, input->text + input->length};
}
