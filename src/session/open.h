/* Opening files with the session's flags and its llc. */
#pragma once

#include "llc/capture.h"
#include "llc/load.h"
#include "session/session.h"

/* The options point into the session. */
LoadOptions session_load_options(const Session *session);
/* Looks for it when first asked. */
const Llc *session_llc(Session *session, GError **error);

/* Reads any kind of file into a module of the caller's, and leaves the session as it is. */
Module *session_load(const Session *session, const char *path, GError **error);
/* As session_open, but the functions of a .mir file go to the sink and are not kept. */
bool open_into(Session *session, const char *path, const FunctionSink *sink, GError **error);
