/* A forked child has a copy of the history to walk, so its work cannot hold up a key or disturb the
 * function. It sends its verdicts down a pipe, the latest step's first. */
#include "check/background.h"

#include "check/trial.h"
#include "check/workers.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* More steps than this are checked as one, and looked into only if that finds a difference. */
enum { LONGEST_STRETCH = 32, NICENESS = 10 };

/* It is smaller than PIPE_BUF, so it arrives whole. */
typedef struct StepReport {
    unsigned first, last; /* among the steps that the child was given */
    StepVerdict verdict;
    Label words;
} StepReport;

struct Background {
    GHashTable *reports; /* Revision -> a counted StepReport */
    GPtrArray *steps;    /* those that the child has, oldest first; NULL if there is no child */
    pid_t child;
    int pipe;
    const Revision *idle_at; /* a state up to which all is checked */
    GArray *dying;           /* of pid_t */
};

static void dismiss_child(Background *background)
{
    if (!background->steps)
        return;
    kill(background->child, SIGKILL);
    close(background->pipe);
    g_array_append_val(background->dying, background->child);
    g_clear_pointer(&background->steps, g_ptr_array_unref);
}

static void reap(Background *background, int options)
{
    for (unsigned i = background->dying->len; i-- > 0;)
        if (waitpid(g_array_index(background->dying, pid_t, i), NULL, options) != 0)
            g_array_remove_index_fast(background->dying, i);
}

Background *background_new(void)
{
    Background *background = g_new0(Background, 1);
    background->reports = g_hash_table_new_full(NULL, NULL, NULL, g_rc_box_release);
    background->dying = g_array_new(false, false, sizeof(pid_t));
    return background;
}

void background_free(Background *background)
{
    dismiss_child(background);
    reap(background, 0);
    g_array_unref(background->dying);
    g_hash_table_unref(background->reports);
    g_free(background);
}

typedef struct BackgroundJob {
    Function *fn;
    GPtrArray *steps;
    int pipe;
} BackgroundJob;

static StepReport judge_stretch(const BackgroundJob *job, unsigned first, unsigned last)
{
    static const StepVerdict verdicts[] = {STEP_SAME, STEP_DIFFERS, STEP_UNDECIDED};
    const Revision *start = job->steps->pdata[first];
    g_autoptr(Trial) trial = trial_of_states(job->fn, start->parent, job->steps->pdata[last], NULL);
    if (!trial)
        _exit(EXIT_FAILURE);
    StepReport report = {first, last, verdicts[trial->judgement.verdict], trial_summary(trial)};
    if (first < last)
        report.words = label_printf("%s, over %u steps", report.words.text, last - first + 1);
    return report;
}

static void send_report(const BackgroundJob *job, StepReport report)
{
    if (write(job->pipe, &report, sizeof report) != sizeof report)
        _exit(EXIT_FAILURE);
}

static void check_stretch(const BackgroundJob *job, unsigned first, unsigned end)
{
    if (end - first <= LONGEST_STRETCH) {
        for (unsigned step = first; step < end; step++)
            send_report(job, judge_stretch(job, step, step));
        return;
    }
    StepReport whole = judge_stretch(job, first, end - 1);
    if (whole.verdict != STEP_DIFFERS) {
        send_report(job, whole);
        return;
    }
    check_stretch(job, first, (first + end) / 2);
    check_stretch(job, (first + end) / 2, end);
}

G_NORETURN static void be_child(const BackgroundJob *job)
{
    workers_detach();
    setpriority(PRIO_PROCESS, 0, NICENESS);
    unsigned last = job->steps->len - 1;
    check_stretch(job, last, last + 1); /* the user is looking at it */
    check_stretch(job, 0, last);
    _exit(EXIT_SUCCESS);
}

static void record(Background *background, StepReport *report)
{
    StepReport *kept = g_rc_box_dup(sizeof *report, report);
    for (unsigned i = report->first; i <= report->last; i++)
        g_hash_table_insert(background->reports, background->steps->pdata[i],
                            g_rc_box_acquire(kept));
    g_rc_box_release(kept);
}

static bool is_checked(const Background *background, const Revision *revision)
{
    return !revision->parent || g_hash_table_contains(background->reports, revision);
}

/* For steps that the child did not get to, so that it is not started on them for ever. */
static bool give_up(Background *background, const char *why)
{
    bool any = false;
    for (unsigned i = 0; i < background->steps->len; i++)
        if (!is_checked(background, background->steps->pdata[i])) {
            record(background,
                   &(StepReport){i, i, STEP_UNDECIDED, label_printf("undecided: %s", why)});
            any = true;
        }
    return any;
}

/* The last run of unchecked steps that leads to the revision, oldest first. */
static GPtrArray *unchecked_steps(const Background *background, Revision *last)
{
    while (last->parent && is_checked(background, last))
        last = last->parent;
    unsigned count = 0;
    for (const Revision *revision = last; !is_checked(background, revision);
         revision = revision->parent)
        count++;
    if (!count)
        return NULL;
    GPtrArray *steps = g_ptr_array_new();
    for (g_ptr_array_set_size(steps, count); count--; last = last->parent)
        steps->pdata[count] = last;
    return steps;
}

static void start_child(Function *fn, Background *background, bool *news)
{
    int ends[2];
    background->steps = unchecked_steps(background, history_current(fn));
    if (!background->steps)
        return;
    bool piped = g_unix_open_pipe(ends, FD_CLOEXEC, NULL);
    background->child = piped ? fork() : -1;
    if (background->child == 0) {
        close(ends[0]);
        be_child(&(BackgroundJob){fn, background->steps, ends[1]});
    }
    if (background->child < 0) {
        *news |= give_up(background, g_strerror(errno));
        g_clear_pointer(&background->steps, g_ptr_array_unref);
    }
    if (!piped)
        return;
    close(ends[1]);
    background->pipe = ends[0];
    if (background->steps)
        g_unix_set_fd_nonblocking(background->pipe, true, NULL);
    else
        close(background->pipe);
}

static void collect(Background *background, bool *news)
{
    StepReport report;
    ssize_t size;
    while ((size = read(background->pipe, &report, sizeof report)) == sizeof report) {
        record(background, &report);
        *news = true;
    }
    if (size < 0 && (errno == EAGAIN || errno == EINTR))
        return;
    *news |= give_up(background, "the check stopped before it was done");
    dismiss_child(background);
}

bool background_poll(Background *background, Function *fn, bool *news)
{
    const Revision *present = history_current(fn);
    if (background->steps)
        collect(background, news);
    if (background->steps && !is_checked(background, present) &&
        !g_ptr_array_find(background->steps, present, NULL))
        dismiss_child(background);
    if (!background->steps && background->idle_at != present && !history_has_pending(fn)) {
        start_child(fn, background, news);
        background->idle_at = background->steps ? NULL : present;
    }
    reap(background, WNOHANG);
    return background->steps || background->dying->len;
}

StepVerdict background_verdict(const Background *background, const Revision *revision, Label *words)
{
    const StepReport *report = g_hash_table_lookup(background->reports, revision);
    if (words)
        *words = report ? report->words : (Label){""};
    return report ? report->verdict : STEP_UNCHECKED;
}

Revision *background_first_failure(const Background *background, Function *fn)
{
    Revision *first = NULL;
    for (Revision *revision = history_current(fn);
         revision && (!first || revision->command == first->command); revision = revision->parent)
        first = background_verdict(background, revision, NULL) == STEP_DIFFERS ? revision : first;
    return first;
}
