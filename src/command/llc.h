/* The session's llc. */
#pragma once

#include "command/session.h"
#include "llc/capture.h"

/* Looks for it when first asked. */
const Llc *llc_of(Session *session, GError **error);
