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

/* A file is cut to length when it is closed. Emptying it first makes ext4 wait for the disk. */
FILE *file_open_output(const char *path, GError **error)
{
    if (g_str_equal(path, "-"))
        return stdout;
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, DEFFILEMODE);
    FILE *stream = fd < 0 ? NULL : fdopen(fd, "w");
    if (!stream)
        fail_to_write(path, error);
    return stream;
}

bool file_close_output(FILE *stream, const char *path, GError **error)
{
    bool written = fflush(stream) == 0 && !ferror(stream);
    if (stream == stdout)
        return written || fail_to_write("the output", error);
    struct stat status;
    int fd = fileno(stream);
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
        written &= ftruncate(fd, lseek(fd, 0, SEEK_CUR)) == 0;
    written &= fclose(stream) == 0;
    return written || fail_to_write(path, error);
}

static bool write_in_place(const char *path, const GString *text, GError **error)
{
    FILE *stream = file_open_output(path, error);
    if (stream)
        fwrite(text->str, 1, text->len, stream);
    return stream && file_close_output(stream, path, error);
}

bool file_replace(const char *path, const GString *text, GError **error)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (g_str_equal(path, "-") || (exists && !S_ISREG(status.st_mode)))
        return write_in_place(path, text, error);
    if (exists && access(path, W_OK) != 0)
        return fail_to_write(path, error);

    /* A link stays a link, and a signal waits until no temporary file is left. */
    g_autofree char *target = exists ? realpath(path, NULL) : NULL;
    sigset_t all, former;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &former);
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
