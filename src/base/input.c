#include "base/input.h"

#include "base/diag.h"
#include "base/interrupt.h"
#include "base/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK_BYTES = 1 << 16 };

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

static bool read_up_to(Input *input, size_t most, GError **error)
{
    if (!make_room(input, input->length + most, error))
        return false;
    ssize_t count = read(input->fd, input->text + input->length, most);
    if (count < 0 && errno != EINTR)
        return diag_fail(error, "cannot read %s: %s", input->name, g_strerror(errno));
    input->length += MAX(count, 0);
    input->has_ended = count == 0;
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
