#include "llc/process.h"

#include "base/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

enum {
    SILENT_SECONDS = 60, /* and as many again for each megabyte of input */
    POLL_MILLISECONDS = 50,
    EXIT_POLL_MICROSECONDS = 300,
    CHUNK_BYTES = 1 << 16,
    PIPE_BYTES = 1 << 20,
    KEPT_BYTES = 1 << 16, /* of each end of what llc says */
    MESSAGE_LINES = 12,
    MESSAGE_COLUMNS = 300,
};

GQuark process_quark(void)
{
    return g_quark_from_static_string("mirdbg-process-error");
}

struct Process {
    char *program, *input_name;
    GPid pid; /* 0 once it has been reaped */
    int output, errors;
    int status;
    double patience; /* in seconds */
    GString *said;
};

void process_add(GPtrArray *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(command, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

GPtrArray *process_command(const char *llc, const TargetFlags *target, char *const *extra)
{
    GPtrArray *command = g_ptr_array_new_null_terminated(0, g_free, true);
    process_add(command, "%s", llc);
    const char *flags[][2] = {{"mtriple", target->triple},
                              {"march", target->arch},
                              {"mcpu", target->cpu},
                              {"mattr", target->attributes}};
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        if (flags[i][1])
            process_add(command, "-%s=%s", flags[i][0], flags[i][1]);
    for (; extra && *extra; extra++)
        process_add(command, "%s", *extra);
    return command;
}

/* It has no name from the start, so it goes when we do, however that is. */
static int open_scratch_file(Span text, GError **error)
{
    g_autofree char *path = NULL;
    int fd = g_file_open_tmp("mirdbg-XXXXXX", &path, error);
    if (fd < 0)
        return -1;
    g_unlink(path);
    for (off_t done = 0; done < (off_t)span_length(text);) {
        ssize_t written = pwrite(fd, text.start + done, span_length(text) - done, done);
        if (written < 0) {
            diag_fail(error, "cannot write a file for llc in %s: %s", g_get_tmp_dir(),
                      g_strerror(errno));
            close(fd);
            return -1;
        }
        done += written;
    }
    return fd;
}

/* In a group of its own, so that ending it ends whatever a wrapper script has started. */
static void prepare_child(void *data G_GNUC_UNUSED)
{
    setpgid(0, 0);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
}

static double patience_for(const Source *input)
{
    const char *setting = g_getenv("MIRDBG_LLC_TIMEOUT");
    double seconds = setting ? g_ascii_strtod(setting, NULL) : 0;
    return seconds > 0 ? seconds : SILENT_SECONDS * (1 + (double)span_length(input->text) / 1e6);
}

Process *process_start(const GPtrArray *command, const Source *input, GError **error)
{
    g_autoptr(Process) process = g_new(Process, 1);
    *process = (Process){
        .program = g_path_get_basename(command->pdata[0]),
        .input_name = g_strdup(input->name),
        .output = open_scratch_file((Span){0}, error),
        .errors = -1,
        .patience = patience_for(input),
        .said = g_string_new(NULL),
    };
    int input_fd = process->output < 0 ? -1 : open_scratch_file(input->text, error);
    if (input_fd < 0)
        return NULL;
    /* Naming the frames of a crash takes llc seconds, and we show none of them. */
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "LLVM_DISABLE_SYMBOLIZATION", "1", true);
    bool started = g_spawn_async_with_pipes_and_fds(
        NULL, (const char *const *)command->pdata, (const char *const *)environment,
        G_SPAWN_DO_NOT_REAP_CHILD, prepare_child, NULL, input_fd, process->output, -1, NULL, NULL,
        0, &process->pid, NULL, NULL, &process->errors, error);
    close(input_fd);
    if (!started)
        return NULL;
#ifdef F_SETPIPE_SZ
    fcntl(process->errors, F_SETPIPE_SZ, PIPE_BYTES); /* lets llc run on while we read a dump */
#endif
    return g_steal_pointer(&process);
}

static void reap(Process *process)
{
    kill(-process->pid, SIGKILL);
    while (waitpid(process->pid, &process->status, 0) < 0 && errno == EINTR)
        continue;
    process->pid = 0;
}

void process_free(Process *process)
{
    if (process->pid)
        reap(process);
    if (process->output >= 0)
        close(process->output);
    if (process->errors >= 0)
        close(process->errors);
    g_string_free(process->said, true);
    g_free(process->program);
    g_free(process->input_name);
    g_free(process);
}

/* It stays unreaped, so that its group's number is still its own to signal. */
static bool has_ended(const Process *process)
{
    siginfo_t info = {0};
    return waitid(P_PID, process->pid, &info, WEXITED | WNOHANG | WNOWAIT) < 0 || info.si_pid;
}

static bool keep_ends(Span bytes, void *said, GError **error G_GNUC_UNUSED)
{
    GString *text = g_string_append_len(said, bytes.start, (gssize)span_length(bytes));
    if (text->len > 3 * (size_t)KEPT_BYTES)
        g_string_erase(text, KEPT_BYTES, (gssize)(text->len - 2 * (size_t)KEPT_BYTES));
    return true;
}

static double processor_seconds(const Process *process)
{
    clockid_t clock;
    struct timespec used = {0};
    if (clock_getcpuclockid(process->pid, &clock) == 0)
        clock_gettime(clock, &used);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

/* On a busy machine llc may be slow through no fault of its own, so while it works at all, its
 * own time is what counts. */
static bool is_hung(const Process *process, double waited, double used_before)
{
    enum { LEAST_SHARE = 100 }; /* a hundredth of a processor */
    if (waited <= process->patience)
        return false;
    double used = processor_seconds(process) - used_before;
    return used > process->patience || used < waited / LEAST_SHARE;
}

bool process_wait(Process *process, ProcessListener *listener, void *data, GError **error)
{
    g_autofree char *chunk = g_malloc(CHUNK_BYTES);
    g_autoptr(GTimer) silence = g_timer_new();
    double used_before = 0;
    while (interrupt_check(error)) {
        struct pollfd errors = {process->errors, POLLIN, 0};
        bool is_ready = poll(&errors, 1, POLL_MILLISECONDS) > 0;
        ssize_t length = is_ready ? read(process->errors, chunk, CHUNK_BYTES) : 0;
        if (length > 0) {
            Span bytes = {chunk, chunk + length};
            if (listener ? !listener(bytes, data, error) : !keep_ends(bytes, process->said, error))
                return false;
            if (listener) { /* a dump is progress; a pass that prints warnings for ever is not */
                g_timer_start(silence);
                used_before = processor_seconds(process);
            }
        } else if (has_ended(process) && (is_ready || poll(&errors, 1, 0) == 0)) {
            reap(process);
            return true;
        } else if (is_ready) {
            g_usleep(EXIT_POLL_MICROSECONDS);
        } else if (!listener) {
            progress_report("waiting for llc", 0, 0);
        }
        if (is_hung(process, g_timer_elapsed(silence, NULL), used_before)) {
            g_set_error(
                error, PROCESS_ERROR, PROCESS_HUNG,
                "%s got nowhere in %g seconds and was stopped; MIRDBG_LLC_TIMEOUT sets the limit",
                process->program, process->patience);
            return false;
        }
    }
    return false;
}

/* A stack trace with no symbols, and the plea to report it. */
static bool is_noise(Span line)
{
    static const char *const starts[] = {"PLEASE ", "Stack dump",  "0.\tProgram arguments",
                                         "#",       "- function:", "- basic block:"};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
        if (span_starts(span_trim(line), starts[i]))
            return true;
    bool is_frame = span_length(line) && g_ascii_isdigit(*line.start) && span_find(line, " 0x0");
    return is_frame || !span_length(span_trim(line)) || span_find(line, "Pass Manager'");
}

/* The verifier prints the whole function before it says what is wrong. */
static void append_message(GString *out, Span said)
{
    const char *fault = span_find(said, "*** Bad machine code");
    said.start = fault ? fault : said.start;
    for (int lines = 0; span_length(said);) {
        Span line = span_take_line(&said);
        bool is_verdict = span_starts(line, "LLVM ERROR") || span_find(line, "Running pass '");
        if (is_noise(line) || (++lines > MESSAGE_LINES && !is_verdict))
            continue;
        int length = (int)MIN(span_trim(line).end - line.start, MESSAGE_COLUMNS);
        g_string_append_printf(out, "\n%.*s", length, line.start);
    }
}

bool process_check(const Process *process, const char *said, GError **error)
{
    if (WIFEXITED(process->status) && WEXITSTATUS(process->status) == 0)
        return true;
    bool crashed = WIFSIGNALED(process->status);
    g_autoptr(GString) message = g_string_new(process->program);
    if (crashed)
        g_string_append_printf(message, " crashed (%s)", g_strsignal(WTERMSIG(process->status)));
    else
        g_string_append_printf(message, " failed with status %d", WEXITSTATUS(process->status));
    append_message(message, span_of(said ? said : process->said->str));
    g_string_replace(message, "<stdin>", process->input_name, 0);
    g_set_error_literal(error, PROCESS_ERROR, crashed ? PROCESS_CRASHED : PROCESS_REFUSED,
                        message->str);
    return false;
}

Source *process_output(Process *process, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(process->output, false, error);
    if (!file)
        return NULL;
    size_t length = g_mapped_file_get_length(file);
    char *text = g_malloc(length + 1);
    memcpy(text, length ? g_mapped_file_get_contents(file) : "", length);
    text[length] = '\0';
    return source_take("llc's output", text, length);
}

Source *process_finish(Process *process, GError **error)
{
    if (!process_wait(process, NULL, NULL, error) || !process_check(process, NULL, error))
        return NULL;
    return process_output(process, error);
}

Source *process_run(const GPtrArray *command, const Source *input, GError **error)
{
    g_autoptr(Process) process = process_start(command, input, error);
    return process ? process_finish(process, error) : NULL;
}
