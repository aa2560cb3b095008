#include "base/input.h"

#include "base/diag.h"
#include "base/interrupt.h"
#include "base/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { CHUNK_BYTES = 1 << 16 };

typedef struct Inflater {
    z_stream stream;
    bool is_midway; /* through a member, of which a file may have several */
    unsigned char packed[CHUNK_BYTES];
} Inflater;

bool input_open(Input *input, const char *path, GError **error)
{
    bool is_stdin = g_str_equal(path, "-");
    struct stat status;
    *input = (Input){.name = is_stdin ? "<stdin>" : path,
                     .fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC)};
    if (input->fd < 0 || fstat(input->fd, &status) != 0)
        return diag_fail(error, "cannot open %s: %s", input->name, g_strerror(errno));
    input->size = S_ISREG(status.st_mode) ? status.st_size : 0;
    return true;
}

void input_clear(Input *input)
{
    if (input->fd > STDIN_FILENO)
        close(input->fd);
    if (input->inflater)
        inflateEnd(&input->inflater->stream);
    g_free(input->inflater);
    g_free(input->text);
}

static bool refuse_size(const Input *input, GError **error)
{
    return diag_fail(error, "%s is larger than the limit of %d MB", input->name,
                     LIMIT_FILE_BYTES / 1000000);
}

/* To abort for want of memory, as GLib does, would lose the work on the file that is open. */
static bool make_room(Input *input, size_t needed, GError **error)
{
    if (needed <= input->room)
        return true;
    size_t room = MAX(needed, MIN(2 * input->room, LIMIT_FILE_BYTES));
    char *larger = g_try_realloc(input->text, room + 1); /* with a NUL */
    if (!larger)
        return diag_fail(error, "there is not enough memory to read %s", input->name);
    input->text = larger;
    input->room = room;
    return true;
}

/* Gives the count, or -1. */
static ssize_t read_bytes(Input *input, void *bytes, size_t most, GError **error)
{
    ssize_t count = read(input->fd, bytes, most);
    if (count < 0 && errno != EINTR)
        return diag_fail(error, "cannot read %s: %s", input->name, g_strerror(errno)), -1;
    input->has_ended = count == 0;
    return MAX(count, 0);
}

static ssize_t inflate_bytes(Input *input, void *bytes, size_t most, GError **error)
{
    Inflater *inflater = input->inflater;
    z_stream *stream = &inflater->stream;
    stream->next_out = bytes;
    stream->avail_out = most;
    int status = inflate(stream, Z_NO_FLUSH);
    if (status == Z_BUF_ERROR) {
        ssize_t count = read_bytes(input, inflater->packed, CHUNK_BYTES, error);
        if (input->has_ended && inflater->is_midway)
            return diag_fail(error, "%s is a gzip file that was cut short", input->name), -1;
        stream->next_in = inflater->packed;
        stream->avail_in = MAX(count, 0);
        return MIN(count, 0);
    }
    inflater->is_midway = status != Z_STREAM_END;
    if (inflater->is_midway ? status != Z_OK : inflateReset(stream) != Z_OK)
        return diag_fail(error, "%s is a damaged gzip file: %s", input->name,
                         stream->msg ? stream->msg : zError(status)),
               -1;
    return (ssize_t)(most - stream->avail_out);
}

/* What has been read so far becomes the inflater's input. */
static bool start_inflating(Input *input, GError **error)
{
    enum { GZIP_FORMAT = 16 };
    Inflater *inflater = input->inflater = g_new0(Inflater, 1);
    inflater->stream.next_in = memcpy(inflater->packed, input->text, input->length);
    inflater->stream.avail_in = input->length;
    input->length = input->size = 0;
    return inflateInit2(&inflater->stream, MAX_WBITS + GZIP_FORMAT) == Z_OK ||
           diag_fail(error, "there is not enough memory to read %s", input->name);
}

static bool read_up_to(Input *input, size_t most, GError **error)
{
    bool is_first = !input->has_begun;
    most = is_first ? MIN(most, CHUNK_BYTES) : most;
    if (!make_room(input, input->length + most, error))
        return false;
    ssize_t count = (input->inflater ? inflate_bytes
                                     : read_bytes)(input, input->text + input->length, most, error);
    if (count < 0)
        return false;
    input->length += count;
    input->has_begun |= count > 0;
    if (is_first && span_starts(input_text(input), "\x1f\x8b"))
        return start_inflating(input, error);
    return input->length > LIMIT_FILE_BYTES ? refuse_size(input, error) : interrupt_check(error);
}

bool input_read_some(Input *input, GError **error)
{
    return read_up_to(input, CHUNK_BYTES, error);
}

Source *input_read_rest(Input *input, GError **error)
{
    if (input->size > LIMIT_FILE_BYTES)
        return refuse_size(input, error), NULL;
    if (!make_room(input, input->size + CHUNK_BYTES, error))
        return NULL;
    while (!input->has_ended)
        if (!read_up_to(input, MAX(input->room - input->length, CHUNK_BYTES), error))
            return NULL;
    input->text[input->length] = '\0';
    return source_take(input->name, g_steal_pointer(&input->text), input->length);
}
