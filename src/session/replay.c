#include "session/replay.h"

#include "session/command.h"

typedef struct ReplayLine {
    char *text;
    /* For `open`: what it read, and how the file stood then. */
    Source *source;
    struct stat file;
    char *copy; /* where that was last saved */
} ReplayLine;

typedef struct Replay {
    GArray *lines;
    unsigned opened_count;
    const Function *selected; /* by the lines so far */
} Replay;

static void clear_line(void *data)
{
    ReplayLine *line = data;
    g_free(line->text);
    g_free(line->copy);
    g_clear_pointer(&line->source, source_unref);
}

static void clear_replay(void *replay)
{
    g_array_unref(((Replay *)replay)->lines);
}

static Replay *replay_of(Session *session)
{
    static const SessionPart part = {.size = sizeof(Replay), .clear = clear_replay};
    Replay *replay = session_part(session, &part);
    if (!replay->lines) {
        replay->lines = g_array_new(false, false, sizeof(ReplayLine));
        g_array_set_clear_func(replay->lines, clear_line);
    }
    return replay;
}

static ReplayLine *add_line(Replay *replay, char *text)
{
    g_array_append_vals(replay->lines, &(ReplayLine){.text = text}, 1);
    return &g_array_index(replay->lines, ReplayLine, replay->lines->len - 1);
}

ReplayContext replay_note_context(Session *session)
{
    ReplayContext context = {session->journal.depth == 0, session->opened_count, session->fn, NULL};
    if (context.is_outermost) {
        context.cursor = session_cursor(session);
        session->cursor_was_read = false;
    }
    return context;
}

static void note_input(Session *session, ReplayLine *line)
{
    Source *source = session->module->source;
    const Command *command = command_of_line(session, line->text, NULL, NULL);
    /* A log is not held whole. */
    if (!command || !g_str_equal(command->name, "open") || !span_length(source->text))
        return;
    line->source = source_ref(source);
    if (stat(source->name, &line->file) != 0 || !S_ISREG(line->file.st_mode))
        line->file = (struct stat){0};
}

void replay_record(Session *session, ReplayContext context, const char *line)
{
    Replay *replay = replay_of(session);
    bool has_opened = context.opened_count != session->opened_count;
    if (!context.is_outermost)
        return;
    if (context.fn && !has_opened) {
        g_autofree char *name = command_quote(context.fn->name);
        if (context.fn != replay->selected || context.opened_count != replay->opened_count)
            add_line(replay, g_strdup_printf("function %s", name));
        if (context.cursor && session->cursor_was_read)
            add_line(replay, g_strdup_printf("cursor %u", context.cursor->line));
        replay->selected = session->fn;
        replay->opened_count = session->opened_count;
    }
    ReplayLine *added = add_line(replay, g_strstrip(g_strdup(line)));
    if (has_opened && session->module)
        note_input(session, added);
}

unsigned replay_length(Session *session)
{
    return replay_of(session)->lines->len;
}

/* Returns the command that opens the copy. */
static char *save_input(ReplayLine *line, const char *script, unsigned index, Durability durability,
                        GError **error)
{
    g_autofree char *path = g_strdup_printf("%s.input%u", script, index);
    bool is_there = g_strcmp0(path, line->copy) == 0 && g_file_test(path, G_FILE_TEST_EXISTS);
    if (!is_there) {
        Span text = line->source->text;
        g_autoptr(GString) copy = g_string_new_len(text.start, span_length(text));
        if (!file_write(path, &(Patchwork){.text = copy}, durability, error))
            return NULL;
    }
    g_autofree char *quoted = command_quote(path);
    g_free(line->copy);
    line->copy = g_steal_pointer(&path);
    return g_strconcat("open --force ", quoted, NULL);
}

bool replay_write(Session *session, const char *path, Durability durability, GError **error)
{
    GArray *lines = replay_of(session)->lines;
    g_autoptr(GString) script = g_string_new("# Replay this with: mirdbg -x FILE\n");
    for (unsigned i = 0, copies = 0; i < lines->len; i++) {
        ReplayLine *line = &g_array_index(lines, ReplayLine, i);
        bool is_gone = line->source && !g_str_equal(path, "-") &&
                       !file_is_unchanged(line->source->name, &line->file);
        g_autofree char *text =
            is_gone ? save_input(line, path, ++copies, durability, error) : g_strdup(line->text);
        if (!text)
            return false;
        g_autoptr(GString) continued = g_string_new(text);
        g_string_replace(continued, "\n", "\\\n", 0);
        g_string_append_c(g_string_append(script, continued->str), '\n');
    }
    return file_write(path, &(Patchwork){.text = script}, durability, error);
}
