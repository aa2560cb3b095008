#include "session/transaction.h"

typedef struct Savepoint {
    void *saved;
    void (*restore)(void *saved);
    GDestroyNotify release;
} Savepoint;

static void release_savepoint(void *savepoint)
{
    ((Savepoint *)savepoint)->release(((Savepoint *)savepoint)->saved);
}

static void clear_savepoints(void *savepoints)
{
    g_array_unref(*(GArray **)savepoints);
}

static GArray *savepoints_of(Session *session)
{
    static const SessionPart part = {
        .size = sizeof(GArray *), .clear = clear_savepoints, .per_module = true};
    GArray **savepoints = session_part(session, &part);
    if (!*savepoints) {
        *savepoints = g_array_new(false, false, sizeof(Savepoint));
        g_array_set_clear_func(*savepoints, release_savepoint);
    }
    return *savepoints;
}

void transaction_save(Session *session, void *saved, void (*restore)(void *saved),
                      GDestroyNotify release)
{
    g_array_append_vals(savepoints_of(session), &(Savepoint){saved, restore, release}, 1);
}

Transaction transaction_begin(Session *session)
{
    journal_commit(&session->journal, "lua", "edits by a script");
    return (Transaction){
        .session = session,
        .journal_mark = journal_open(&session->journal),
        .savepoint_count = savepoints_of(session)->len,
        .opened_count = session->opened_count,
        .fn = session->fn,
        .cursor = session->cursor,
        .switches = session->passes.switches,
    };
}

bool transaction_commit(const Transaction *transaction, const char *pass, const char *summary)
{
    Session *session = transaction->session;
    journal_commit(&session->journal, pass, summary);
    bool has_changed = journal_has_changed(&session->journal, transaction->journal_mark);
    journal_close(&session->journal);
    if (session->journal.depth == 0)
        g_array_set_size(savepoints_of(session), 0);
    return has_changed;
}

void transaction_abort(const Transaction *transaction)
{
    Session *session = transaction->session;
    bool is_still_open = transaction->opened_count == session->opened_count;
    journal_abort(&session->journal, transaction->journal_mark);
    journal_close(&session->journal);
    GArray *savepoints = savepoints_of(session);
    while (savepoints->len > (is_still_open ? transaction->savepoint_count : 0)) {
        Savepoint last = g_array_index(savepoints, Savepoint, savepoints->len - 1);
        last.restore(last.saved);
        g_array_set_size(savepoints, savepoints->len - 1);
    }
    session->passes.switches = transaction->switches;
    if (is_still_open) {
        session->fn = transaction->fn;
        session->cursor = transaction->cursor;
    }
}
