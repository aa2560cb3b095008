/* Transactions over all the functions of a module, so that a failed command leaves nothing behind.
 * A function enters the journal when it first changes, so the cost does not follow their number. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Journal {
    GArray *entries;
    size_t settled; /* the entries before this one have no pending edits */
    unsigned transaction, depth;
} Journal;

/* Transactions nest. Inside the outermost one, each is undone by itself; once that closes, all that
 * it committed to a function is undone together. */
size_t journal_open(Journal *journal);
void journal_close(Journal *journal);
struct Revision;
/* Call this before changing where `redo` leads from a revision. */
void journal_note_redo(Journal *journal, struct Revision *fork);
/* Returns each function to where it stood when the transaction opened. */
void journal_abort(Journal *journal, size_t opened);
/* Commits the edits that are pending in any function. */
void journal_commit(Journal *journal, const char *pass, const char *summary);
/* Whether any function has gained a state, or stands at another, since the transaction opened. */
bool journal_has_changed(const Journal *journal, size_t opened);
bool journal_has_pending(const Journal *journal);
/* For when the functions are freed. */
void journal_forget(Journal *journal);
