/* Telling what kind of file the user has named, and opening it. */
#pragma once

#include "session/session.h"
#include "text/read.h"

/* As session_open, but the functions of a .mir file go to the sink and are not kept. */
bool open_into(Session *session, const char *path, const FunctionSink *sink, GError **error);
