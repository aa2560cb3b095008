/* mirdbg.column and mirdbg.on_step: Lua that watches, and changes nothing. */
#pragma once

#include "session/session.h"

/* As Scripting describes them. */
const char *observer_column_title(Session *session, unsigned column);
char *observer_column_cell(Session *session, unsigned column, Function *fn, Instr *mi);
