/* Lua. The interpreter starts when it is first needed, so other sessions pay nothing for it. */
#pragma once

#include "session/session.h"

/* Adds the `lua` command and the "rule:" passes, and sets session->scripting. */
void script_install(Session *session);
/* Runs the user's init.lua from the XDG config folder, if there is one. */
bool script_load_init(Session *session, GError **error);
/* Whether the code is the start of a statement, so that a prompt should ask for another line. */
bool script_is_incomplete(Session *session, const char *code);
/* For a command that a script defined: the completions of a word, as a NULL-ended array that the
 * caller frees. NULL for other commands. */
char **script_complete(Session *session, const Command *command, const char *word);
