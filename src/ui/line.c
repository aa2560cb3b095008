#include "ui/line.h"

#include "script/script.h"
#include "ui/complete.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

enum { HISTORY_LINES = 2000 };

/* readline's callbacks take no argument of ours. */
static struct {
    Session *session;
    char *typed;
    bool is_whole;
} reading;

void line_init(Line *line, Session *session)
{
    *line = (Line){.session = session, .code = g_string_new(NULL)};
}

void line_clear(Line *line)
{
    if (line->history_path)
        history_truncate_file(line->history_path, HISTORY_LINES);
    g_free(line->history_path);
    g_free(line->repeat);
    g_string_free(line->code, true);
}

/* Completion. */

static char **complete_word(const char *word, int start, int end G_GNUC_UNUSED)
{
    g_autofree char *before = g_strndup(rl_line_buffer, start);
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    rl_attempted_completion_over = !complete_line(reading.session, before, word, found);
    if (found->len == 0)
        return NULL;

    /* readline wants their common start first, and frees them with free(). */
    char **matches = calloc(found->len + 2, sizeof *matches);
    const char *first = found->pdata[0];
    size_t common = strlen(first);
    for (unsigned i = 0; i < found->len; i++) {
        while (strncmp(first, found->pdata[i], common) != 0)
            common--;
        matches[i + 1] = found->len > 1 ? strdup(found->pdata[i]) : NULL;
    }
    matches[0] = strndup(first, common);
    rl_completion_suppress_append = common > 0 && strchr("=:", first[common - 1]);
    return matches;
}

/* History. Each line is appended as it is typed, so that several mirdbgs can share the file. */

static void open_history(Line *line)
{
    g_autofree char *folder = g_build_filename(g_get_user_state_dir(), "mirdbg", NULL);
    line->history_path = g_build_filename(folder, "history", NULL);
    g_mkdir_with_parents(folder, S_IRWXU);
    int fd = open(line->history_path, O_CREAT | O_WRONLY | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd >= 0)
        close(fd);
    using_history();
    read_history(line->history_path);
}

static void remember(const Line *line, const char *typed)
{
    const HIST_ENTRY *last = history_get(history_base + history_length - 1);
    if (!line->history_path || !*typed || (last && g_str_equal(last->line, typed)))
        return;
    add_history(typed);
    append_history(1, line->history_path);
}

void line_prepare_readline(Line *line)
{
    if (line->history_path)
        return;
    reading.session = line->session;
    rl_readline_name = "mirdbg";
    rl_catch_signals = rl_catch_sigwinch = rl_change_environment = false;
    rl_attempted_completion_function = complete_word;
    rl_completer_word_break_characters = " \t,=\"'";
    rl_completer_quote_characters = "\"'";
    rl_filename_quote_characters = " \t";
    rl_initialize();
    open_history(line);
}

/* Reading. */

static void take_line(char *typed)
{
    rl_callback_handler_remove();
    reading.typed = g_strdup(typed);
    reading.is_whole = true;
    free(typed);
}

void line_start(const char *prompt)
{
    reading.is_whole = false;
    rl_callback_handler_install(prompt, take_line);
}

bool line_feed(char **typed)
{
    rl_callback_read_char();
    *typed = g_steal_pointer(&reading.typed);
    return reading.is_whole;
}

void line_cancel(void)
{
    rl_free_line_state();
    rl_callback_sigcleanup();
    rl_callback_handler_remove();
}

/* What a line means. */

const char *line_prompt(const Line *line)
{
    return line->code->len ? "     ... " : line->in_lua ? "   (lua) " : "(mirdbg) ";
}

bool line_continues(const Line *line)
{
    return line->in_lua || line->code->len;
}

bool line_back_out(Line *line)
{
    bool was_in = line_continues(line);
    line->in_lua &= line->code->len > 0;
    g_string_truncate(line->code, 0);
    return was_in;
}

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

static char *accept_code(Line *line, const char *code)
{
    g_string_append_printf(line->code, "%s%s", line->code->len ? "\n" : "", code);
    if (!line->code->len || script_is_incomplete(line->session, line->code->str))
        return NULL;
    char *command = g_strconcat("lua ", line->code->str, NULL);
    g_string_truncate(line->code, 0);
    return command;
}

char *line_accept(Line *line, const char *typed)
{
    remember(line, typed);
    if (line_continues(line))
        return accept_code(line, typed);
    typed = skip_blanks(typed);
    if (!*typed)
        return g_strdup(line->repeat);
    const char *code;
    const Command *command = command_of_line(line->session, typed, &code, NULL);
    if (!command || !g_str_equal(command->name, "lua"))
        return g_strdup(typed);
    code = skip_blanks(code);
    line->in_lua = !*code;
    if (line->in_lua)
        session_print(line->session, CHANNEL_RESULT, "Lua, until Ctrl-D.");
    return accept_code(line, code);
}

void line_note_run(Line *line, const char *text)
{
    const Command *command = command_of_line(line->session, text, NULL, NULL);
    g_free(line->repeat);
    line->repeat = command && command->flags & REPEATS ? g_strdup(text) : NULL;
}
