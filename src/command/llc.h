/* The session's llc. */
#pragma once

#include "command/session.h"
#include "llc/compile.h"

/* Looks for it when first asked. */
const Llc *llc_of(Session *session, GError **error);
