/* The line interface. */
#include "base/interrupt.h"
#include "command/check/check.h"
#include "session/rescue.h"
#include "ui/editor.h"
#include "ui/line.h"
#include "ui/ui.h"
#include "ui/wait.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

enum { END_OF_TEXT = 4, ESCAPE = 27 };

typedef enum Paging { PAGING_ON, PAGING_OFF, PAGING_DISCARDS } Paging;

typedef struct Repl {
    Line line;
    Paging paging;
    int rows_used; /* since the user last had a say */
    bool shows_progress, is_reading;
} Repl;

/* A signal handler needs it. */
static struct termios usual_modes;

static void restore_modes(void)
{
    tcsetattr(STDIN_FILENO, TCSANOW, &usual_modes);
}

/* The shell gets the terminal as it left it. WAKE_RESUME sets it up again. */
static void on_suspend(int number)
{
    static const char end_bracketed_paste[] = "\033[?2004l";
    int former_errno = errno;
    restore_modes();
    if (RL_ISSTATE(RL_STATE_TERMPREPPED) && isatty(STDOUT_FILENO))
        (void)!write(STDOUT_FILENO, end_bracketed_paste, sizeof end_bracketed_paste - 1);
    struct sigaction ours;
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, &ours);
    (void)raise(number);
    sigaction(number, &ours, NULL);
    (void)raise(SIGCONT); /* a process that no shell controls was never stopped */
    errno = former_errno;
}

/* Ctrl-C and the end of input count as `q`. */
static char read_key(const char *question)
{
    struct termios modes = usual_modes;
    modes.c_lflag &= ~(ICANON | ECHO);
    modes.c_cc[VMIN] = 1;
    Wake wake = WAKE_RESUME;
    for (; wake == WAKE_RESUME || wake == WAKE_RESIZE;
         wake = wait_for_input(NULL, STDIN_FILENO, WAIT_FOREVER)) {
        tcsetattr(STDIN_FILENO, TCSANOW, &modes);
        printf("\r%s", question);
        fflush(stdout);
    }
    char key = 'q';
    if (wake != WAKE_INPUT || read(STDIN_FILENO, &key, 1) != 1 || key == END_OF_TEXT ||
        key == ESCAPE)
        key = 'q';
    restore_modes();
    return key;
}

static void wipe_row(void)
{
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    printf("\r%*s\r", MAX(size.ws_col - 1, 0), "");
    fflush(stdout);
}

static void end_progress(Repl *repl)
{
    if (repl->shows_progress)
        wipe_row();
    repl->shows_progress = false;
}

static void show_progress(const char *activity, size_t done, size_t total, void *data)
{
    Repl *repl = data;
    if (repl->is_reading)
        return;
    end_progress(repl);
    g_autofree char *text = diag_printable(span_of(wait_progress(activity, done, total).text));
    fputs(text, stdout);
    fflush(stdout);
    repl->shows_progress = true;
}

static void page(Repl *repl, Span text)
{
    struct winsize size = {0};
    if (repl->paging != PAGING_ON || ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || !size.ws_col)
        return;
    int rows = 1 + MAX(g_utf8_strlen(text.start, span_length(text)) - 2, 0) / size.ws_col;
    if (repl->rows_used > 0 && repl->rows_used + rows >= size.ws_row) {
        char key = read_key("-- Space for more, Enter for a line, c for all, q to stop --");
        wipe_row();
        repl->paging = key == 'q' ? PAGING_DISCARDS : key == 'c' ? PAGING_OFF : PAGING_ON;
        repl->rows_used = key == '\n' ? size.ws_row : 0;
    }
    repl->rows_used += rows;
}

static void print_paged(Channel channel, const char *text, void *data)
{
    Repl *repl = data;
    end_progress(repl);
    if (repl->is_reading)
        rl_clear_visible_line();
    FILE *stream = channel == CHANNEL_RESULT ? stdout : stderr;
    for (Span rest = span_of(text); span_length(rest);) {
        Span line = span_take_line(&rest);
        page(repl, line);
        if (repl->paging != PAGING_DISCARDS || channel != CHANNEL_RESULT)
            fwrite(line.start, 1, span_length(line), stream);
    }
    fflush(stream);
    if (repl->is_reading)
        rl_forced_update_display();
}

static bool confirm(const char *question, void *data)
{
    end_progress(data);
    bool agrees = g_ascii_tolower(read_key(label_printf("%s (y or n) ", question).text)) == 'y';
    puts(agrees ? "y" : "n");
    return agrees;
}

static void run_typed(Repl *repl, const char *typed)
{
    Session *session = repl->line.session;
    g_autofree char *text = line_accept(&repl->line, typed);
    if (!text)
        return;
    wait_forget_interrupt();
    repl->paging = PAGING_ON;
    repl->rows_used = 0;
    command_execute(session, text);
    repl->paging = PAGING_OFF;
    end_progress(repl);
    wait_forget_interrupt();
    line_note_run(&repl->line, text);
}

/* NULL after Ctrl-D, and when the terminal has gone. */
static char *read_typed(Repl *repl)
{
    char *typed = NULL;
    line_start(line_prompt(&repl->line));
    for (;;) {
        Wake wake = wait_for_input(repl->line.session, STDIN_FILENO, WAIT_FOREVER);
        if (wake == WAKE_INPUT && line_feed(&typed))
            return typed;
        if (wake == WAKE_VERDICT)
            wait_announce_failure(repl->line.session, "`wave witness`");
        if (wake == WAKE_RESIZE)
            rl_resize_terminal();
        if (wake == WAKE_RESUME) {
            rl_deprep_terminal();
            rl_prep_terminal(true);
            rl_forced_update_display();
        }
        if (wake == WAKE_INTERRUPT)
            puts("^C");
        if (wake == WAKE_INTERRUPT || wake == WAKE_END)
            line_cancel();
        if (wake == WAKE_END)
            return NULL;
        if (wake == WAKE_INTERRUPT) {
            wait_forget_interrupt();
            line_back_out(&repl->line);
            line_start(line_prompt(&repl->line));
        }
    }
}

static void serve_terminal(Repl *repl)
{
    Session *session = repl->line.session;
    line_prepare_readline(&repl->line);
    sigaction(SIGTSTP,
              &(struct sigaction){.sa_handler = on_suspend, .sa_flags = SA_NODEFER | SA_RESTART},
              NULL);
    while (!session->quitting && !wait_has_ended()) {
        if (editor_notices_change(session))
            session_print(session, CHANNEL_WARNING,
                          "The file has changed on disk; `reload` reads it.");
        repl->is_reading = true;
        g_autofree char *typed = read_typed(repl);
        repl->is_reading = false;
        if (typed) {
            run_typed(repl, typed);
        } else if (!wait_has_ended() && !line_back_out(&repl->line)) {
            command_execute(session, "quit");
        }
    }
}

static void finish_checks(Session *session)
{
    bool news = false;
    while ((rescue_poll(session) | check_poll(session, &news)) &&
           wait_for_input(NULL, -1, 1) == WAKE_TIMEOUT)
        continue;
    if (news)
        wait_announce_failure(session, "`wave witness`");
}

/* From a pipe, the output reads as a transcript of what a terminal would have shown. */
static void serve_pipe(Repl *repl)
{
    Session *session = repl->line.session;
    char *typed = NULL;
    size_t capacity = 0;
    while (!session->quitting && !wait_has_ended() && getline(&typed, &capacity, stdin) >= 0) {
        typed[strcspn(typed, "\r\n")] = '\0';
        if (!session->json)
            session_print(session, CHANNEL_RESULT, "%s%s", line_prompt(&repl->line), typed);
        fflush(stdout);
        run_typed(repl, typed);
        finish_checks(session);
        fflush(stdout);
    }
    free(typed);
}

void repl_run(Session *session, Startup *startup, void *data)
{
    (void)setlocale(LC_CTYPE, "");
    Repl repl = {.paging = PAGING_OFF};
    line_init(&repl.line, session);
    editor_install(session, NULL);
    bool has_terminal = tcgetattr(STDIN_FILENO, &usual_modes) == 0;
    wait_begin(has_terminal ? restore_modes : NULL);
    if (has_terminal)
        session->frontend = (Frontend){print_paged, confirm, &repl};
    if (has_terminal && isatty(STDOUT_FILENO))
        progress_listen(show_progress, &repl);

    startup(session, data);
    end_progress(&repl);
    (has_terminal ? serve_terminal : serve_pipe)(&repl);

    progress_listen(NULL, NULL);
    session->frontend = (Frontend){0};
    wait_end(session);
    line_clear(&repl.line);
}
