/* What makes a failed command change nothing. The journal takes back edits; this adds the rest of
 * the session: the selection, the switches, and whatever has registered a savepoint. */
#pragma once

#include "session/session.h"

typedef struct Transaction {
    Session *session;
    size_t journal_mark;
    unsigned savepoint_count, opened_count;
    Function *fn;
    Instr *cursor;
    Switches switches;
} Transaction;

/* Transactions nest. */
Transaction transaction_begin(Session *session);
/* Pending edits become a revision with that title. Returns whether any history has changed. */
bool transaction_commit(const Transaction *transaction, const char *pass, const char *summary);
void transaction_abort(const Transaction *transaction);

/* Call this before changing other state. If the transaction, or one around it, is aborted while
 * the file stays open, `restore` gets `saved`. In any case `release` gets it afterwards. */
void transaction_save(Session *session, void *saved, void (*restore)(void *saved),
                      GDestroyNotify release);
