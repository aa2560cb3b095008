/* The workers take jobs from a counter in shared memory. Each sends its results down a pipe of its
 * own, as a job's number, a space, the text and a NUL. */
#include "check/workers.h"

#include "base/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MS = 100, READ_BYTES = 1 << 14 };

typedef struct Worker {
    pid_t child;
    int pipe; /* -1 once it has closed */
    GString *unread;
} Worker;

typedef struct Crew {
    unsigned count, done;
    WorkerJob *job;
    void *data;
    int *next; /* the shared counter */
    GArray *workers;
    GPtrArray *results;
} Crew;

void workers_detach(void)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, number == SIGINT ? SIG_IGN : SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    progress_listen(NULL, NULL);
    interrupt_clear();
}

G_NORETURN static void work(const Crew *crew, int pipe)
{
    workers_detach();
    for (unsigned index; (index = g_atomic_int_add(crew->next, 1)) < crew->count;) {
        g_autofree char *result = crew->job(index, crew->data);
        if (result && dprintf(pipe, "%u %s%c", index, result, '\0') < 0)
            break;
    }
    _exit(EXIT_SUCCESS);
}

static void hire(Crew *crew)
{
    int ends[2];
    if (!g_unix_open_pipe(ends, FD_CLOEXEC, NULL))
        return;
    pid_t child = fork();
    if (child == 0)
        work(crew, ends[1]);
    close(ends[1]);
    if (child < 0)
        close(ends[0]);
    else
        g_array_append_vals(crew->workers, &(Worker){child, ends[0], g_string_new(NULL)}, 1);
}

static void read_results(Crew *crew, Worker *worker)
{
    char bytes[READ_BYTES];
    ssize_t size = read(worker->pipe, bytes, sizeof bytes);
    if (size == 0 || (size < 0 && errno != EINTR)) {
        close(worker->pipe);
        worker->pipe = -1;
    }
    GString *unread = g_string_append_len(worker->unread, bytes, MAX(size, 0));
    for (size_t length; (length = strlen(unread->str)) < unread->len; crew->done++) {
        char *text;
        unsigned index = strtoul(unread->str, &text, 10);
        crew->results->pdata[index] = g_strdup(text + 1);
        g_string_erase(unread, 0, length + 1);
    }
}

/* Returns whether any is still at work. */
static bool listen_to(Crew *crew)
{
    g_autofree struct pollfd *pipes = g_new(struct pollfd, crew->workers->len);
    bool any = false;
    for (unsigned i = 0; i < crew->workers->len; i++) {
        pipes[i] = (struct pollfd){g_array_index(crew->workers, Worker, i).pipe, POLLIN, 0};
        any |= pipes[i].fd >= 0;
    }
    if (any && poll(pipes, crew->workers->len, POLL_MS) > 0)
        for (unsigned i = 0; i < crew->workers->len; i++)
            if (pipes[i].revents)
                read_results(crew, &g_array_index(crew->workers, Worker, i));
    return any;
}

static void dismiss(void *data)
{
    Worker *worker = data;
    kill(worker->child, SIGKILL);
    while (waitpid(worker->child, NULL, 0) < 0 && errno == EINTR)
        continue;
    if (worker->pipe >= 0)
        close(worker->pipe);
    g_string_free(worker->unread, true);
}

GPtrArray *workers_run(unsigned count, WorkerJob *job, void *data, const char *activity,
                       GError **error)
{
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(results, count);
    int *next = mmap(NULL, sizeof *next, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (next == MAP_FAILED)
        return g_steal_pointer(&results);
    Crew crew = {count, 0, job, data, next, g_array_new(false, false, sizeof(Worker)), results};
    g_array_set_clear_func(crew.workers, dismiss);
    for (unsigned i = MIN(count, g_get_num_processors()); i > 0; i--)
        hire(&crew);
    while (!interrupt_requested() && listen_to(&crew))
        progress_report(activity, crew.done, count);
    g_array_unref(crew.workers);
    munmap(next, sizeof *next);
    return interrupt_check(error) ? g_steal_pointer(&results) : NULL;
}
