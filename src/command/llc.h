/* The session's llc. */
#pragma once

#include "llc/capture.h"
#include "session/session.h"

/* Looks for it when first asked. */
const Llc *llc_of(Session *session, GError **error);
