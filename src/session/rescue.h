/* Keeps unsaved work on disk while an interactive session lasts, so that no death of the process
 * loses it. The next start on the same file says where it is. */
#pragma once

#include "session/session.h"

/* After each change. It costs no more in a large file than in a small one. */
void rescue_note_change(Session *session);
/* While the user is idle. Returns whether it should be called again. */
bool rescue_poll(Session *session);
/* For a session that has to end unasked: leaves the work behind, and says where. */
void rescue_finish(Session *session);
/* Tells of what other sessions left behind of the open file. */
void rescue_announce(Session *session);
