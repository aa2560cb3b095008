#include "ui/editor.h"

#include "base/interrupt.h"
#include "text/print.h"
#include "text/write/write.h"
#include "ui/wait.h"

#include <glib/gstdio.h>
#include <unistd.h>

typedef struct Editor {
    void (*release)(void);
    char *draft;             /* a file that could not be read back, kept for another try */
    const Revision *drafted; /* the state that it was made from */
    unsigned drafted_count;  /* the session's opened_count then */
    bool file_changed;       /* when last asked */
} Editor;

/* A draft is the user's work, so its file stays. */
static void clear_editor(void *part)
{
    g_free(((Editor *)part)->draft);
}

static Editor *editor_of(Session *session)
{
    static const SessionPart part = {.size = sizeof(Editor), .clear = clear_editor};
    return session_part(session, &part);
}

static bool write_draft(Editor *editor, Session *session, GError **error)
{
    Revision *now = history_current(session->fn);
    if (editor->draft && editor->drafted == now && editor->drafted_count == session->opened_count &&
        g_file_test(editor->draft, G_FILE_TEST_EXISTS))
        return true;
    g_clear_pointer(&editor->draft, g_free);
    editor->drafted = now;
    editor->drafted_count = session->opened_count;

    g_autoptr(GString) text = g_string_new(NULL);
    if (!write_function(text, session->fn, 0, error))
        return false;
    int fd = g_file_open_tmp("mirdbg-XXXXXX.mir", &editor->draft, error);
    return fd >= 0 && g_close(fd, error) &&
           g_file_set_contents_full(editor->draft, text->str, text->len, G_FILE_SET_CONTENTS_NONE,
                                    S_IRUSR | S_IWUSR, error);
}

static void drop_draft(Editor *editor)
{
    g_unlink(editor->draft);
    g_clear_pointer(&editor->draft, g_free);
}

/* The line of the draft that the cursor is on, or 0. */
static unsigned cursor_line(const Session *session, const char *path)
{
    g_autoptr(Source) source = source_read(path, NULL);
    if (!source || !session->cursor || !session->cursor->block)
        return 0;
    g_autofree char *text = instr_text(session->fn, session->cursor);
    const char *found = span_find(source->text, text);
    return found ? source_line_number(source, found) : 0;
}

static bool takes_line_number(const char *program)
{
    static const char *const names[] = {"vi",    "vim",         "nvim", "vis",   "nano",
                                        "emacs", "emacsclient", "kak",  "micro", NULL};
    g_autofree char *name = g_path_get_basename(program);
    return g_strv_contains(names, name);
}

static bool run_program(const Editor *editor, const Session *session, GError **error)
{
    const char *setting = g_getenv("VISUAL");
    setting = setting && *setting ? setting : g_getenv("EDITOR");
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(setting && *setting ? setting : "vi", NULL, &words, error))
        return false;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)words);
    unsigned line = takes_line_number(words[0]) ? cursor_line(session, editor->draft) : 0;
    if (line)
        g_strv_builder_add(builder, label_printf("+%u", line).text);
    g_strv_builder_add(builder, editor->draft);
    g_auto(GStrv) argv = g_strv_builder_end(builder);

    if (editor->release)
        editor->release();
    int status = 0;
    bool had_terminal = isatty(STDOUT_FILENO);
    bool ran = g_spawn_sync(NULL, argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN,
                            NULL, NULL, NULL, NULL, &status, error);
    if (had_terminal && !isatty(STDOUT_FILENO))
        wait_hang_up();
    wait_forget_interrupt();
    /* What was saved before the terminal went is taken, so that it is rescued with the rest. */
    if (ran && wait_has_ended()) {
        interrupt_clear();
        return true;
    }
    return ran && (status == 0 || diag_fail(error, "%s failed, so nothing was changed", words[0]));
}

static json_t *take_draft(const Editor *editor, Session *session, GError **error)
{
    g_autoptr(Source) source = source_read(editor->draft, error);
    if (!source)
        return NULL;
    g_autofree char *line = g_strconcat("rewrite ", source->text.start, NULL);
    return command_run(session, line, error);
}

static json_t *run_editor(Call *call, GError **error)
{
    Editor *editor = editor_of(call->session);
    if (editor->draft && call_option(call, "afresh"))
        drop_draft(editor);
    bool retries = editor->draft;
    if (!write_draft(editor, call->session, error))
        return NULL;
    if (!run_program(editor, call->session, error)) {
        if (!retries)
            drop_draft(editor);
        return NULL;
    }
    json_t *result = take_draft(editor, call->session, error);
    if (!result) {
        session_print(call->session, CHANNEL_WARNING,
                      "Your text is kept in %s, and `editor` goes back to it.", editor->draft);
        return NULL;
    }
    drop_draft(editor);
    return result;
}

/* The file. */

static const char *open_path(const Session *session)
{
    const char *name = session->module ? session->module->source->name : NULL;
    return name && g_file_test(name, G_FILE_TEST_IS_REGULAR) ? name : NULL;
}

static json_t *run_reload(Call *call, GError **error)
{
    Session *session = call->session;
    if (!open_path(session)) {
        diag_fail(error, "there is no file to read again");
        return NULL;
    }
    g_autofree char *name = g_strdup(session->fn ? session->fn->name : "");
    size_t position = 0;
    for (const Instr *mi = session->cursor; mi && mi->block && (mi = instr_before(mi));)
        position++;

    g_autofree char *path = command_quote(open_path(session));
    g_autofree char *line = g_strconcat("open ", path, NULL);
    json_t *result = command_run(session, line, error);
    Function *fn = result ? module_find(session->module, name) : NULL;
    if (fn) {
        session_select(session, fn);
        session->cursor = function_first_instr(fn);
        while (position-- > 0 && session->cursor && instr_after(session->cursor))
            session->cursor = instr_after(session->cursor);
    }
    json_decref(result);
    return result ? result_message("Read the file again.") : NULL;
}

bool editor_notices_change(Session *session)
{
    Editor *editor = editor_of(session);
    bool was_changed = editor->file_changed;
    editor->file_changed = session_file_changed(session);
    return editor->file_changed && !was_changed;
}

static const Command editor_commands[] = {
    {
        .name = "editor",
        .usage = "[--afresh]",
        .summary = "Edit the function in $VISUAL or $EDITOR, as one step",
        .details = "Changes to instructions, blocks and YAML keys are taken, and those to comments "
                   "are not. Text that cannot be read is kept, and the next `editor` goes back to "
                   "it unless it has --afresh.",
        .flags = NEEDS_FUNCTION | UNGROUPED,
        .run = run_editor,
    },
    {
        .name = "reload",
        .usage = "",
        .summary = "Read the file again, keeping the function and the cursor's place",
        .details = "The history starts afresh, so it asks first if there are unsaved changes.",
        .flags = NEEDS_FILE | UNGROUPED,
        .run = run_reload,
    },
    {0},
};

void editor_install(Session *session, void (*release)(void))
{
    editor_of(session)->release = release;
    command_add_group(session, "editor", editor_commands);
}
