/* A small file is written again after every change. A large one would hold up the next key, so each
 * change is at once put in a replay script, and a forked child writes the .mir during a pause. The
 * script goes when the .mir has caught up. A lock, which the system drops with the process, tells
 * the files of a live session from those of a dead one. */
#include "session/rescue.h"

#include "session/command.h"
#include "session/replay.h"
#include "text/write/write.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SMALL_BYTES = 300 * 1000, BYTES_PER_INSTR = 100, MOST_ANNOUNCED = 100 };

typedef struct Rescue {
    char *stem; /* of its files' paths; NULL while it has none */
    int lock;
    pid_t writer;
    bool is_behind; /* something has changed since the last writing of the .mir began */
    bool is_left, has_complained;
} Rescue;

static char *path_of(const char *stem, const char *suffix)
{
    return g_strconcat(stem, suffix, NULL);
}

static bool has_file(const char *stem, const char *suffix)
{
    g_autofree char *path = path_of(stem, suffix);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool remove_file(const char *stem, const char *suffix)
{
    g_autofree char *path = path_of(stem, suffix);
    return unlink(path) == 0;
}

static void remove_script(const Rescue *rescue)
{
    remove_file(rescue->stem, ".replay");
    for (unsigned i = 1; remove_file(rescue->stem, label_printf(".replay.input%u", i).text); i++)
        continue;
}

/* Returns whether the writer has ended, and sets *succeeded. */
static bool reap_writer(Rescue *rescue, int options, bool *succeeded)
{
    int status = 0;
    pid_t ended;
    while ((ended = waitpid(rescue->writer, &status, options)) < 0 && errno == EINTR)
        continue;
    *succeeded = ended > 0 && status == 0;
    rescue->writer = ended ? 0 : rescue->writer;
    return ended;
}

static void await_writer(Rescue *rescue)
{
    if (rescue->writer)
        reap_writer(rescue, 0, &(bool){false});
}

static void clear_rescue(void *part)
{
    Rescue *rescue = part;
    if (!rescue->stem)
        return;
    await_writer(rescue);
    if (!rescue->is_left) {
        remove_file(rescue->stem, ".mir");
        remove_script(rescue);
    }
    remove_file(rescue->stem, ".lock");
    close(rescue->lock);
    g_clear_pointer(&rescue->stem, g_free);
    rescue->is_behind = false;
}

static Rescue *rescue_of(Session *session)
{
    static const SessionPart part = {
        .size = sizeof(Rescue), .clear = clear_rescue, .per_module = true};
    return session_part(session, &part);
}

/* Each session on one file gets the next free number, so that none replaces another's work. */
static char *stem_of(const Session *session, unsigned number)
{
    g_autofree char *full = g_canonicalize_filename(session->module->source->name, NULL);
    g_autofree char *base = g_path_get_basename(full);
    return g_strdup_printf("%s/mirdbg/rescued/%.100s-%08x-%u", g_get_user_state_dir(), base,
                           g_str_hash(full), number);
}

static bool reserve(Rescue *rescue, const Session *session, GError **error)
{
    for (unsigned number = 1; !rescue->stem; number++) {
        g_autofree char *stem = stem_of(session, number), *lock = path_of(stem, ".lock");
        g_autofree char *folder = g_path_get_dirname(stem);
        if (has_file(stem, ".mir") || has_file(stem, ".replay"))
            continue;
        g_mkdir_with_parents(folder, S_IRWXU);
        rescue->lock = open(lock, O_CREAT | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
        if (rescue->lock < 0)
            return diag_fail(error, "cannot write in %s: %s", folder, g_strerror(errno));
        if (lockf(rescue->lock, F_TLOCK, 0) != 0 && (errno == EAGAIN || errno == EACCES))
            close(rescue->lock);
        else
            rescue->stem = g_steal_pointer(&stem);
    }
    return true;
}

static bool write_work(const Rescue *rescue, Module *module, Durability durability, GError **error)
{
    g_autofree char *path = path_of(rescue->stem, ".mir");
    g_autoptr(GString) text = g_string_new(NULL);
    return write_module(text, module, 0, error) &&
           file_write(path, &(Patchwork){.text = text}, durability, error);
}

static bool catch_up(Rescue *rescue, Module *module, Durability durability, GError **error)
{
    await_writer(rescue);
    if (!write_work(rescue, module, durability, error))
        return false;
    remove_script(rescue);
    rescue->is_behind = false;
    return true;
}

static bool is_small(const Module *module)
{
    size_t bytes = span_length(module->source->text);
    for (unsigned i = 0; i < module->functions->len && bytes < SMALL_BYTES; i++)
        bytes += BYTES_PER_INSTR * ((const Function *)module->functions->pdata[i])->size;
    return bytes < SMALL_BYTES;
}

static bool save(Rescue *rescue, Session *session, GError **error)
{
    if (!reserve(rescue, session, error))
        return false;
    if (is_small(session->module))
        return catch_up(rescue, session->module, FILE_CACHED, error);
    g_autofree char *script = path_of(rescue->stem, ".replay");
    rescue->is_behind = true;
    return replay_write(session, script, FILE_CACHED, error);
}

void rescue_note_change(Session *session)
{
    if (!session->interactive || !session->module)
        return;
    Rescue *rescue = rescue_of(session);
    g_autoptr(GError) error = NULL;
    if (!session_has_unsaved(session)) {
        clear_rescue(rescue);
    } else if (!save(rescue, session, &error) && !rescue->has_complained) {
        rescue->has_complained = true;
        session_print(session, CHANNEL_WARNING, "warning: a crash would lose unsaved work: %s",
                      error->message);
    }
}

bool rescue_poll(Session *session)
{
    Rescue *rescue = rescue_of(session);
    bool is_written = false;
    if (rescue->writer && !reap_writer(rescue, WNOHANG, &is_written))
        return true;
    if (!rescue->is_behind) {
        if (is_written)
            remove_script(rescue);
        return false;
    }
    pid_t child = fork();
    if (child == 0)
        _exit(!write_work(rescue, session->module, FILE_CACHED, NULL));
    rescue->writer = MAX(child, 0);
    rescue->is_behind = false;
    return child > 0;
}

void rescue_finish(Session *session)
{
    if (!session_has_unsaved(session))
        return;
    Rescue *rescue = rescue_of(session);
    g_autoptr(GError) error = NULL;
    rescue->is_left = true;
    if (reserve(rescue, session, &error) && catch_up(rescue, session->module, FILE_SYNCED, &error))
        session_print(session, CHANNEL_WARNING, "The unsaved work is in %s.mir", rescue->stem);
    else
        session_report(session, error);
}

static bool is_live(const char *stem)
{
    g_autofree char *path = path_of(stem, ".lock");
    int lock = open(path, O_RDWR | O_CLOEXEC);
    if (lock < 0)
        return false;
    bool is_held = lockf(lock, F_TEST, 0) != 0;
    close(lock);
    return is_held;
}

void rescue_announce(Session *session)
{
    for (unsigned number = 1; session->module && number <= MOST_ANNOUNCED; number++) {
        g_autofree char *stem = stem_of(session, number);
        if (is_live(stem))
            continue;
        if (has_file(stem, ".mir"))
            session_print(session, CHANNEL_WARNING,
                          "Unsaved work on this file was rescued to %s.mir; open it, or delete it.",
                          stem);
        if (has_file(stem, ".replay"))
            session_print(session, CHANNEL_WARNING,
                          "The last steps of unsaved work on this file were rescued to %s.replay; "
                          "`source` it from the folder where you worked, or delete it.",
                          stem);
    }
}
