/* The commands that changed the session, kept as a script that makes the same changes again. */
#pragma once

#include "base/file.h"
#include "session/session.h"

/* What a command may take for granted, and so what the script must set up for it. */
typedef struct ReplayContext {
    bool is_outermost;
    unsigned opened_count;
    const Function *fn;
    const Instr *cursor;
} ReplayContext;

/* The first goes before a command, and the second after it, if it has changed something. */
ReplayContext replay_note_context(Session *session);
void replay_record(Session *session, ReplayContext context, const char *line);
unsigned replay_length(Session *session);

/* A file that can no longer be read as it was, such as standard input or one that `write` has
 * replaced, is saved beside the script. */
bool replay_write(Session *session, const char *path, Durability durability, GError **error);
