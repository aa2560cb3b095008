#include "base/file.h"

#include "base/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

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

static bool print_and_close(const Patchwork *text, int fd, bool syncs)
{
    enum { BUFFER_BYTES = 1 << 16 };
    FILE *stream = fd < 0 ? NULL : fdopen(fd, "w");
    if (!stream)
        return false;
    g_autofree char *buffer = g_malloc(BUFFER_BYTES);
    setvbuf(stream, buffer, _IOFBF, BUFFER_BYTES);
    bool written = print(text, stream) && (!syncs || fsync(fd) == 0);
    return fclose(stream) == 0 && written;
}

/* A pipe whose reader has gone is an error like any other, and the session goes on. */
static bool print_to_device(const char *path, const Patchwork *text)
{
    struct sigaction former;
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, &former);
    bool written = print_and_close(text, open(path, O_WRONLY | O_CLOEXEC), false);
    sigaction(SIGPIPE, &former, NULL);
    return written;
}

/* realpath would not do, as the last link may lead to a file that is yet to be made. */
static char *follow_links(const char *path)
{
    char *target = g_strdup(path);
    for (int depth = 0;; depth++) {
        g_autofree char *next = g_file_read_link(target, NULL);
        if (!next)
            return target;
        g_autofree char *folder = g_path_get_dirname(target);
        g_free(target);
        if (depth == LIMIT_NESTING)
            return errno = ELOOP, NULL;
        target = g_path_is_absolute(next) ? g_strdup(next) : g_build_filename(folder, next, NULL);
    }
}

/* A signal waits until no temporary file is left. */
static bool print_and_rename(const char *path, const Patchwork *text, const struct stat *old,
                             Durability durability)
{
    g_autofree char *target = follow_links(path);
    if (!target || (old && access(target, W_OK) != 0))
        return false;
    g_autofree char *folder = g_path_get_dirname(target);
    g_autofree char *copy = g_build_filename(folder, ".mirdbg-XXXXXX", NULL);
    sigset_t all, former;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &former);
    mode_t mode = old ? old->st_mode & ACCESSPERMS : DEFFILEMODE;
    int fd = g_mkstemp_full(copy, O_WRONLY | O_CLOEXEC, mode);
    bool written = print_and_close(text, fd, durability == FILE_SYNCED) &&
                   (!old || chmod(copy, mode) == 0) && rename(copy, target) == 0;
    int cause = errno;
    if (!written && fd >= 0)
        unlink(copy);
    pthread_sigmask(SIG_SETMASK, &former, NULL);
    errno = cause;
    return written;
}

bool file_write(const char *path, const Patchwork *text, Durability durability, GError **error)
{
    struct stat old;
    bool is_output = g_str_equal(path, "-"), exists = !is_output && stat(path, &old) == 0;
    bool written = is_output ? print(text, stdout)
                   : exists && !S_ISREG(old.st_mode)
                       ? print_to_device(path, text)
                       : print_and_rename(path, text, exists ? &old : NULL, durability);
    return written || diag_fail(error, "cannot write %s: %s", is_output ? "the output" : path,
                                g_strerror(errno));
}

bool file_may_replace(const char *path, bool force, GError **error)
{
    return force || !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
           diag_fail(error, "%s exists; add --force to replace it", path);
}

bool file_create(const char *path, const GString *text, bool force, GError **error)
{
    return file_may_replace(path, force, error) &&
           file_write(path, &(Patchwork){.text = (GString *)text}, FILE_SYNCED, error);
}

bool file_is_same(const char *a, const char *b)
{
    struct stat first, second;
    return a && b && stat(a, &first) == 0 && stat(b, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool file_is_unchanged(const char *path, const struct stat *then)
{
    struct stat now;
    return stat(path, &now) == 0 && now.st_dev == then->st_dev && now.st_ino == then->st_ino &&
           now.st_size == then->st_size &&
           memcmp(&now.st_mtim, &then->st_mtim, sizeof now.st_mtim) == 0;
}
