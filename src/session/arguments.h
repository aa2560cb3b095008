/* Splitting a command's arguments, and holding them to its usage line. */
#pragma once

#include "session/command.h"

/* Fills in the call's words and options. Clear the call whether or not it succeeds. */
bool arguments_parse(Call *call, const char *text, GError **error);
void arguments_clear(Call *call);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Call, arguments_clear)
