#include "ui/wait.h"

#include "base/interrupt.h"
#include "command/check/check.h"
#include "session/rescue.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>

enum { CHECK_PERIOD_MS = 50 };

static const int event_signals[] = {SIGINT, SIGWINCH, SIGCONT, SIGHUP, SIGTERM, SIGQUIT, SIGPIPE};
static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};

/* Signal handlers take no argument of ours. */
static volatile sig_atomic_t pending[WAKE_END + 1];
static void (*restore_terminal)(void);
static struct sigaction displaced[NSIG];

static Wake wake_of(int number)
{
    switch (number) {
    case SIGINT: return WAKE_INTERRUPT;
    case SIGWINCH: return WAKE_RESIZE;
    case SIGCONT: return WAKE_RESUME;
    default: return WAKE_END;
    }
}

static void restore_once(void)
{
    void (*restore)(void) = restore_terminal;
    restore_terminal = NULL;
    if (restore)
        restore();
}

static void on_event(int number)
{
    Wake wake = wake_of(number);
    /* A hang-up brings several signals, and the later ones must not stop the saving of work. */
    bool is_first_end = wake == WAKE_END && !pending[wake];
    if (is_first_end)
        interrupt_enforce(number, restore_once);
    if (wake == WAKE_INTERRUPT || is_first_end)
        interrupt_request();
    pending[wake] = true;
}

static void on_fatal(int number)
{
    sigaction(number, &displaced[number], NULL);
    restore_once();
    (void)raise(number);
}

/* With no handler, it puts back what was there. */
static void catch_signals(const int *numbers, size_t count, void (*handler)(int))
{
    for (size_t i = 0; i < count; i++) {
        /* Only a signal to stop breaks off a read from a pipe. */
        int flags = wake_of(numbers[i]) == WAKE_END ? 0 : SA_RESTART;
        struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
        if (handler)
            sigaction(numbers[i], &action, &displaced[numbers[i]]);
        else
            sigaction(numbers[i], &displaced[numbers[i]], NULL);
    }
}

void wait_begin(void (*restore)(void))
{
    restore_terminal = restore;
    (void)atexit(restore_once);
    catch_signals(event_signals, G_N_ELEMENTS(event_signals), on_event);
    catch_signals(fatal_signals, G_N_ELEMENTS(fatal_signals), on_fatal);
}

void wait_end(Session *session)
{
    restore_terminal = NULL;
    interrupt_clear();
    interrupt_relent();
    if (wait_has_ended())
        rescue_finish(session);
    catch_signals(event_signals, G_N_ELEMENTS(event_signals), NULL);
    catch_signals(fatal_signals, G_N_ELEMENTS(fatal_signals), NULL);
}

void wait_forget_interrupt(void)
{
    pending[WAKE_INTERRUPT] = false;
    if (!wait_has_ended())
        interrupt_clear();
}

void wait_hang_up(void)
{
    on_event(SIGHUP);
}

bool wait_has_ended(void)
{
    return pending[WAKE_END];
}

static Wake take_pending(void)
{
    if (wait_has_ended())
        return WAKE_END;
    for (Wake wake = WAKE_INTERRUPT; wake < WAKE_END; wake++) {
        if (pending[wake]) {
            pending[wake] = false;
            return wake;
        }
    }
    return WAKE_TIMEOUT;
}

/* Signals are held back from the look at the flags until the sleep, so that none is missed. */
static Wake sleep_on(int fd, int milliseconds)
{
    sigset_t held, usual;
    sigemptyset(&held);
    for (size_t i = 0; i < G_N_ELEMENTS(event_signals); i++)
        sigaddset(&held, event_signals[i]);
    sigprocmask(SIG_BLOCK, &held, &usual);

    struct pollfd input = {.fd = fd, .events = POLLIN};
    struct timespec limit = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    Wake wake = take_pending();
    if (wake == WAKE_TIMEOUT && ppoll(&input, 1, milliseconds < 0 ? NULL : &limit, &usual) > 0) {
        if (input.revents & (POLLHUP | POLLERR | POLLNVAL))
            wait_hang_up();
        else
            wake = WAKE_INPUT;
    }
    sigprocmask(SIG_SETMASK, &usual, NULL);
    return wake == WAKE_TIMEOUT ? take_pending() : wake;
}

Wake wait_for_input(Session *session, int fd, int milliseconds)
{
    int64_t deadline = g_get_monotonic_time() / 1000 + milliseconds;
    /* Checks start only after a pause, so keys that follow each other never wait for one. */
    for (bool checking = session;;) {
        int64_t left =
            milliseconds < 0 ? INT_MAX : MAX(deadline - g_get_monotonic_time() / 1000, 0);
        Wake wake = sleep_on(fd, checking ? MIN(left, CHECK_PERIOD_MS) : left);
        if (wake != WAKE_TIMEOUT || left == 0)
            return wake;
        bool news = false;
        checking = checking && left >= CHECK_PERIOD_MS &&
                   (rescue_poll(session) | check_poll(session, &news));
        if (news)
            return WAKE_VERDICT;
    }
}

Label wait_progress(const char *activity, size_t done, size_t total)
{
    Label amount =
        total ? label_printf("%zu%%", MIN(done, total) * 100 / total) : label_printf("%zu", done);
    return label_printf("%s: %s (Ctrl-C stops it)", activity, amount.text);
}

const Revision *wait_announce_failure(Session *session, const char *advice)
{
    static const SessionPart part = {.size = sizeof(Revision *), .per_module = true};
    const Revision **announced = session_part(session, &part);
    const Revision *failure = session->fn ? check_first_failure(session, session->fn) : NULL;
    if (!failure || failure == *announced)
        return failure;
    Label words;
    check_verdict(session, failure, &words);
    Span how = span_of(words.text);
    span_take_prefix(&how, verdict_name(VERDICT_DIFFERS));
    session_print(session, CHANNEL_WARNING, "Step %u (%s) changes the result%s. %s shows where.",
                  failure->number, failure->pass, how.start, advice);
    return *announced = failure;
}
