#include "base/interrupt.h"

#include "base/diag.h"

#include <signal.h>
#include <unistd.h>

/* A signal belongs to the process, so this state does too. */
static volatile sig_atomic_t requested;

static struct {
    ProgressListener *listener;
    void *data;
    gint64 due; /* 0 until the work first reports */
} progress;

static volatile struct {
    InterruptListener *listener;
    void *data;
} eager;

void interrupt_request(void)
{
    requested = true;
    if (eager.listener)
        eager.listener(eager.data);
}

static volatile struct {
    int signal_number;
    void (*last_act)(void);
} enforced;

static void on_deadline(int number G_GNUC_UNUSED)
{
    if (enforced.last_act)
        enforced.last_act();
    sigaction(enforced.signal_number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    (void)raise(enforced.signal_number);
}

void interrupt_enforce(int signal_number, void (*last_act)(void))
{
    enum { GRACE_SECONDS = 3 };
    if (enforced.signal_number)
        return;
    enforced.signal_number = signal_number;
    enforced.last_act = last_act;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_deadline}, NULL);
    alarm(GRACE_SECONDS);
}

void interrupt_relent(void)
{
    alarm(0);
}

void interrupt_listen(InterruptListener *listener, void *data)
{
    eager.listener = NULL;
    eager.data = data;
    eager.listener = listener;
}

void interrupt_clear(void)
{
    requested = false;
    progress.due = 0;
}

bool interrupt_requested(void)
{
    return requested;
}

bool interrupt_check(GError **error)
{
    if (!requested)
        return true;
    g_set_error_literal(error, DIAG_ERROR, DIAG_INTERRUPTED, "interrupted");
    return false;
}

void progress_report(const char *activity, size_t done, size_t total)
{
    const gint64 interval = G_TIME_SPAN_SECOND / 5;
    if (!progress.listener)
        return;
    gint64 now = g_get_monotonic_time();
    if (progress.due && now < progress.due)
        return;
    if (progress.due)
        progress.listener(activity, done, total, progress.data);
    progress.due = now + interval;
}

void progress_listen(ProgressListener *listener, void *data)
{
    progress.listener = listener;
    progress.data = data;
}
