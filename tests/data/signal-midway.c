/* A library to preload. Halfway through the first long write, it raises the signal that the
 * environment numbers as SIGNAL. */
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { LONG_WRITE = 1000 };

typedef ssize_t Write(int fd, const void *bytes, size_t count);
typedef size_t StreamWrite(const void *items, size_t size, size_t count, FILE *stream);

static void raise_once(void)
{
    const char *number = getenv("SIGNAL");
    int signal_number = number ? (int)strtol(number, NULL, 10) : 0;
    unsetenv("SIGNAL");
    raise(signal_number);
}

ssize_t write(int fd, const void *buf, size_t n)
{
    Write *real = (Write *)dlsym(RTLD_NEXT, "write");
    ssize_t written = real(fd, buf, n < LONG_WRITE ? n : n / 2);
    if (n >= LONG_WRITE)
        raise_once();
    return written;
}

size_t fwrite(const void *ptr, size_t size, size_t n, FILE *s)
{
    size_t written = ((StreamWrite *)dlsym(RTLD_NEXT, "fwrite"))(ptr, size, n, s);
    if (n >= LONG_WRITE && fflush(s) == 0)
        raise_once();
    return written;
}
