#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_to_write(const char *path, GError **error)
{
    return diag_fail(error, "cannot write %s: %s", path, g_strerror(errno));
}

static void block_signals(sigset_t *former)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, former);
}

static void print_safely(const Patchwork *text, FILE *terminal)
{
    g_autofree char *whole = NULL;
    size_t length;
    FILE *memory = open_memstream(&whole, &length);
    patchwork_print(text, memory);
    fclose(memory);
    g_autofree char *safe = diag_printable((Span){whole, whole + length});
    fputs(safe, terminal);
}

static bool print(const Patchwork *text, FILE *stream)
{
    (isatty(fileno(stream)) ? print_safely : patchwork_print)(text, stream);
    return fflush(stream) == 0 && !ferror(stream);
}

/* With the room taken first and signals held, nothing short of a crash stops it halfway. The file
 * is cut to length last, since emptying or replacing it makes ext4 wait for the disk. */
static bool print_over(const Patchwork *text, FILE *stream, off_t former_length)
{
    sigset_t former;
    block_signals(&former);
    off_t length = patchwork_length(text);
    int cause = length > former_length ? posix_fallocate(fileno(stream), 0, length) : 0;
    bool written = !cause && print(text, stream);
    cause = cause ? cause : errno;
    written &= ftruncate(fileno(stream), written ? length : former_length) == 0;
    sigprocmask(SIG_SETMASK, &former, NULL);
    errno = cause;
    return written;
}

bool file_overwrite(const char *path, const Patchwork *text, GError **error)
{
    enum { BUFFER_BYTES = 1 << 16 };
    if (g_str_equal(path, "-"))
        return print(text, stdout) || fail_to_write("the output", error);
    struct stat status;
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, DEFFILEMODE);
    FILE *stream = fd >= 0 && fstat(fd, &status) == 0 ? fdopen(fd, "w") : NULL;
    if (!stream)
        return fail_to_write(path, error);
    g_autofree char *buffer = g_malloc(BUFFER_BYTES);
    setvbuf(stream, buffer, _IOFBF, BUFFER_BYTES);
    /* A pipe whose reader has gone is an error like any other, and the session goes on. */
    struct sigaction former;
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, &former);
    bool written =
        S_ISREG(status.st_mode) ? print_over(text, stream, status.st_size) : print(text, stream);
    written &= fclose(stream) == 0;
    sigaction(SIGPIPE, &former, NULL);
    return written || fail_to_write(path, error);
}

bool file_replace(const char *path, const GString *text, GError **error)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (g_str_equal(path, "-") || (exists && !S_ISREG(status.st_mode)))
        return file_overwrite(path, &(Patchwork){.text = (GString *)text}, error);
    if (exists && access(path, W_OK) != 0)
        return fail_to_write(path, error);

    /* A link stays a link, and a signal waits until no temporary file is left. */
    g_autofree char *target = exists ? realpath(path, NULL) : NULL;
    sigset_t former;
    block_signals(&former);
    bool written = g_file_set_contents_full(
        target ? target : path, text->str, text->len, G_FILE_SET_CONTENTS_CONSISTENT,
        exists ? status.st_mode & ACCESSPERMS : DEFFILEMODE, error);
    if (written && exists)
        chmod(path, status.st_mode & ACCESSPERMS);
    sigprocmask(SIG_SETMASK, &former, NULL);
    if (!written)
        g_prefix_error(error, "cannot write %s: ", path);
    return written;
}

bool file_create(const char *path, const GString *text, bool force, GError **error)
{
    if (!force && g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return diag_fail(error, "%s exists; add --force to replace it", path);
    return file_replace(path, text, error);
}

bool file_is_same(const char *a, const char *b)
{
    struct stat first, second;
    return a && b && stat(a, &first) == 0 && stat(b, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}
