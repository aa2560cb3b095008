/* Knowing what work is not yet in a file. */
#include "base/file.h"
#include "session/rescue.h"

typedef struct Saved {
    unsigned read_count; /* how many of the first states the opened file still gives */
    const Revision *written;
} Saved;

typedef struct SavedStates {
    Saved *functions; /* in the module's order */
    GArray *files;    /* of struct stat: those read or written */
} SavedStates;

static void clear_states(void *states)
{
    g_free(((SavedStates *)states)->functions);
    g_clear_pointer(&((SavedStates *)states)->files, g_array_unref);
}

static SavedStates *saved_states(Session *session)
{
    static const SessionPart part = {
        .size = sizeof(SavedStates), .clear = clear_states, .per_module = true};
    SavedStates *states = session_part(session, &part);
    if (!states->files)
        states->files = g_array_new(false, false, sizeof(struct stat));
    return states;
}

void session_mark_opened(Session *session)
{
    const GPtrArray *functions = session->module->functions;
    SavedStates *states = saved_states(session);
    states->functions = g_renew(Saved, states->functions, functions->len);
    session_mark_written(session, session->path);
    for (unsigned i = 0; i < functions->len; i++)
        states->functions[i].read_count = history_count(functions->pdata[i]);
}

void session_mark_written(Session *session, const char *path)
{
    const GPtrArray *functions = session->module->functions;
    SavedStates *states = saved_states(session);
    bool replaces_original = file_is_same(path, session->path);
    for (unsigned i = 0; i < functions->len; i++) {
        states->functions[i].written = history_current(functions->pdata[i]);
        if (replaces_original)
            states->functions[i].read_count = 0;
    }
    struct stat file;
    if (path && stat(path, &file) == 0)
        g_array_append_val(states->files, file);
    rescue_note_change(session);
}

static bool is_as_we_left_it(Session *session, const char *path)
{
    const GArray *files = saved_states(session)->files;
    for (unsigned i = 0; i < files->len; i++)
        if (file_is_unchanged(path, &g_array_index(files, struct stat, i)))
            return true;
    return false;
}

bool session_file_changed(Session *session)
{
    return session->path && g_file_test(session->path, G_FILE_TEST_IS_REGULAR) &&
           !is_as_we_left_it(session, session->path);
}

bool session_has_unsaved(Session *session)
{
    for (unsigned i = 0; session->module && i < session->module->functions->len; i++) {
        const Revision *current = history_current(session->module->functions->pdata[i]);
        const Saved *saved = &saved_states(session)->functions[i];
        if (current != saved->written && current->number >= saved->read_count)
            return true;
    }
    return false;
}

bool session_may_discard(Session *session)
{
    return !session->frontend.confirm || !session_has_unsaved(session) ||
           session->frontend.confirm("There are unsaved changes. Discard them?",
                                     session->frontend.data);
}
