/* Knowing what work is not yet in a file, and keeping it when the terminal goes away. */
#include "base/file.h"
#include "session/session.h"
#include "text/write.h"

#include <sys/stat.h>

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
}

static bool is_as_we_left_it(Session *session, const char *path)
{
    const GArray *files = saved_states(session)->files;
    struct stat now;
    for (unsigned i = 0; i < files->len && stat(path, &now) == 0; i++) {
        const struct stat *then = &g_array_index(files, struct stat, i);
        if (now.st_dev == then->st_dev && now.st_ino == then->st_ino &&
            now.st_size == then->st_size &&
            memcmp(&now.st_mtim, &then->st_mtim, sizeof now.st_mtim) == 0)
            return true;
    }
    return false;
}

bool session_file_changed(Session *session)
{
    return session->path && g_file_test(session->path, G_FILE_TEST_IS_REGULAR) &&
           !is_as_we_left_it(session, session->path);
}

static bool has_unsaved(Session *session)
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
    return !session->frontend.confirm || !has_unsaved(session) ||
           session->frontend.confirm("There are unsaved changes. Discard them?",
                                     session->frontend.data);
}

/* Each rescue of one file gets the next number, so that none replaces another. */
static char *rescue_path(const Session *session, unsigned number)
{
    g_autofree char *full = g_canonicalize_filename(session->module->source->name, NULL);
    g_autofree char *base = g_path_get_basename(full);
    return g_strdup_printf("%s/mirdbg/rescued/%.100s-%08x-%u.mir", g_get_user_state_dir(), base,
                           g_str_hash(full), number);
}

void session_rescue(Session *session)
{
    if (!has_unsaved(session))
        return;
    g_autofree char *path = NULL;
    for (unsigned number = 1; !path || g_file_test(path, G_FILE_TEST_EXISTS); number++) {
        g_free(path);
        path = rescue_path(session, number);
    }
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    g_mkdir_with_parents(folder, S_IRWXU);
    if (write_module(text, session->module, 0, &error) && file_replace(path, text, &error))
        session_print(session, CHANNEL_WARNING, "The unsaved work is in %s", path);
    else
        session_report(session, error);
}

void session_mention_rescued(Session *session)
{
    enum { MOST_REG_OPERANDS = 20 };
    for (unsigned number = 1; session->module && number <= MOST_REG_OPERANDS; number++) {
        g_autofree char *path = rescue_path(session, number);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            session_print(session, CHANNEL_WARNING,
                          "Unsaved work on this file was rescued to %s; open it, or delete it.",
                          path);
    }
}
