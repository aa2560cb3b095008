#include "base/interrupt.h"
#include "command/groups.h"
#include "options.h"
#include "script/script.h"
#include "session/command.h"
#include "session/filter.h"
#include "text/write/write.h"
#include "ui/ui.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

/* Runs a command for an option, and says nothing unless it fails. */
static bool run_quietly(Session *session, const char *line)
{
    g_autoptr(GError) error = NULL;
    json_auto_t *result = command_run(session, line, &error);
    if (!result)
        session_report(session, error);
    return result;
}

static bool apply_option(Session *session, const char *command, const char *value)
{
    g_autofree char *quoted = value ? command_quote(value) : NULL;
    g_autofree char *line = g_strjoin(" ", command, quoted, NULL);
    return !value || run_quietly(session, line);
}

static bool apply_settings(Session *session, const Options *options)
{
    bool applied = apply_option(session, "set like", options->like);
    for (char **setting = options->settings; setting && *setting; setting++)
        applied &= apply_option(session, "set", *setting);
    return applied;
}

/* A command that fails does not stop those after it, but Ctrl-C does. */
static bool run_commands(Session *session, const Options *options)
{
    bool all_ran = true;
    for (unsigned i = 0; i < options->commands->len && !session->quitting && !interrupt_requested();
         i++)
        all_ran &= command_execute(session, options->commands->pdata[i]);
    return all_ran;
}

static bool open_and_run_commands(Session *session, const Options *options)
{
    session->only_function = options->function;
    bool is_open = apply_option(session, "open", options->file);
    session->only_function = NULL;
    return is_open && apply_option(session, "function", options->function) &&
           run_commands(session, options);
}

static void start_interactive(Session *session, void *options)
{
    g_autoptr(GError) error = NULL;
    if (!script_load_init(session, &error))
        session_report(session, error);
    if (apply_settings(session, options))
        open_and_run_commands(session, options);
}

static void run_interactive(Session *session, Options *options)
{
    const char *terminal = g_getenv("TERM");
    bool reads_stdin = g_strcmp0(options->file, "-") == 0;
    bool has_screen = isatty(STDOUT_FILENO) && (reads_stdin || isatty(STDIN_FILENO)) && terminal &&
                      !g_str_equal(terminal, "dumb");
    session->interactive = true;
    (has_screen && !options->repl && !options->json ? tui_run : repl_run)(
        session, start_interactive, options);
    /* At a terminal each mistake was seen when it was made. From a pipe, it was not. */
    if (isatty(STDIN_FILENO))
        session->status = STATUS_FINE;
}

static void on_signal(int number)
{
    interrupt_enforce(number, NULL);
    interrupt_request();
}

static void run_unattended(Session *session, const Options *options)
{
    /* A signal lets the work stop cleanly, llc included. */
    struct sigaction action = {.sa_handler = on_signal};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* With no command to look at the whole file, the filter reads it a function at a time. */
    bool only_filters = options->passes && !options->commands->len && !options->function;
    if (!apply_settings(session, options) ||
        (!only_filters && !open_and_run_commands(session, options)) || !options->passes)
        return;
    g_autofree char *passes = g_strjoinv(",", options->passes);
    g_autoptr(GError) error = NULL;
    if (!filter_run(session, only_filters ? options->file : NULL, passes,
                    options->output ? options->output : "-", &error))
        session_report(session, error);
}

static void run(Session *session, Options *options)
{
    session->json = options->json;
    session->write_options =
        (options->reprint ? WRITE_REPRINT : 0) | (options->for_llc ? WRITE_FOR_LLC : 0);
    commands_install(session);
    script_install(session);
    if (options->flags_command && !run_quietly(session, options->flags_command))
        return;
    if (options->batch || options->passes)
        run_unattended(session, options);
    else
        run_interactive(session, options);
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    signal(SIGXFSZ, SIG_IGN); /* so that a file past the size limit is an error like a full disk */
    Session *session = session_new();
    g_auto(Options) options = {0};
    g_autoptr(GError) error = NULL;
    if (!options_parse(&options, argv, &error))
        session_report(session, error);
    else if (options.help)
        fputs(options.help, stdout);
    else if (options.version)
        printf("mirdbg %s, with the target facts of LLVM %s\n", PACKAGE_VERSION,
               FACTS_LLVM_VERSION);
    else
        run(session, &options);

    if (interrupt_requested() && !session->interactive)
        session_raise_status(session, STATUS_BAD_INPUT);
    if ((fflush(stdout) != 0 || ferror(stdout)) && !session->interactive &&
        session->status != STATUS_BAD_INPUT) {
        session_print(session, CHANNEL_ERROR, "error: cannot write the output");
        session_raise_status(session, STATUS_BAD_INPUT);
    }
    Status status = session->status;
    session_free(session);
    return status;
}
