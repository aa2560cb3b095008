/* Working with a text editor: the commands `editor` and `reload`. */
#pragma once

#include "session/command.h"

/* `release`, which may be NULL, gives up the terminal before the editor starts. */
void editor_install(Session *session, void (*release)(void));

/* Whether the open file has changed on disk since it was read or written. It says so only once. */
bool editor_notices_change(Session *session);
