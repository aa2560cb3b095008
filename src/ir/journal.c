#include "ir/change.h"
#include "ir/module.h"

typedef struct JournalEntry {
    Function *fn; /* NULL once it is freed */
    Revision *current;
    unsigned revision_count;
    /* An entry with no function may instead say where `redo` led from a revision. */
    Revision *fork, *redo;
} JournalEntry;

static JournalEntry *entry_at(const Journal *journal, size_t index)
{
    return &g_array_index(journal->entries, JournalEntry, index);
}

size_t journal_open(Journal *journal)
{
    if (!journal->entries)
        journal->entries = g_array_new(false, false, sizeof(JournalEntry));
    journal->depth++;
    journal->transaction++;
    return journal->entries->len;
}

/* A function's first entry covers all its new revisions, so the later ones find nothing to do. */
static void group_revisions(const JournalEntry *entry)
{
    unsigned command = entry->fn->history->command + 1;
    Revision *revision;
    for (unsigned n = entry->revision_count;
         (revision = history_revision(entry->fn, n)) && revision->command != command; n++)
        revision->command = command;
}

void journal_close(Journal *journal)
{
    journal->transaction++;
    if (--journal->depth > 0)
        return;
    for (size_t i = 0; i < journal->entries->len; i++)
        if (entry_at(journal, i)->fn)
            group_revisions(entry_at(journal, i));
    for (size_t i = 0; i < journal->entries->len; i++)
        if (entry_at(journal, i)->fn)
            history_start_command(entry_at(journal, i)->fn);
    g_clear_pointer(&journal->entries, g_array_unref);
    journal->settled = 0;
}

void journal_touch(Function *fn)
{
    Journal *journal = fn->module ? fn->module->journal : NULL;
    History *history = fn->history;
    if (!journal || !journal->depth || history->transaction == journal->transaction)
        return;
    history->transaction = journal->transaction;
    g_array_append_vals(journal->entries,
                        &(JournalEntry){fn, history->current, .revision_count = history_count(fn)},
                        1);
    history_start_command(fn);
}

void journal_note_redo(Journal *journal, Revision *fork)
{
    if (journal->depth)
        g_array_append_vals(journal->entries, &(JournalEntry){.fork = fork, .redo = fork->redo}, 1);
}

void journal_abort(Journal *journal, size_t opened)
{
    for (size_t i = journal->entries->len; i-- > opened;) {
        const JournalEntry *entry = entry_at(journal, i);
        if (entry->fn)
            history_abandon(entry->fn, entry->current, entry->revision_count);
        else if (entry->fork)
            entry->fork->redo = entry->redo;
    }
    g_array_set_size(journal->entries, opened);
    journal->settled = MIN(journal->settled, opened);
}

void journal_commit(Journal *journal, const char *pass, const char *summary)
{
    for (; journal->entries && journal->settled < journal->entries->len; journal->settled++) {
        Function *fn = entry_at(journal, journal->settled)->fn;
        if (fn && history_has_pending(fn))
            history_commit(fn, pass, summary, "", history_pending_focus(fn));
    }
    journal->transaction++;
}

bool journal_has_changed(const Journal *journal, size_t opened)
{
    for (size_t i = opened; i < journal->entries->len; i++) {
        const JournalEntry *entry = entry_at(journal, i);
        if (entry->fn && (history_current(entry->fn) != entry->current ||
                          history_count(entry->fn) != entry->revision_count))
            return true;
    }
    return false;
}

bool journal_has_pending(const Journal *journal)
{
    for (size_t i = journal->settled; journal->entries && i < journal->entries->len; i++)
        if (entry_at(journal, i)->fn && history_has_pending(entry_at(journal, i)->fn))
            return true;
    return false;
}

void journal_forget(Journal *journal)
{
    for (size_t i = 0; journal->entries && i < journal->entries->len; i++)
        *entry_at(journal, i) = (JournalEntry){0};
}
