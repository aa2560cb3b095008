/* The two interactive interfaces. Each runs the commands, if any, and then serves the user until
 * they quit. */
#pragma once

#include "session/session.h"

/* What the command line asked for before the first prompt. Its output goes to the interface. */
typedef void Startup(Session *session, void *data);

void repl_run(Session *session, Startup *startup, void *data);
void tui_run(Session *session, Startup *startup, void *data);
