/* Completing a word of a command line, from the command's usage. */
#pragma once

#include "session/command.h"

/* Adds to `found` each string that can stand for the word, given the text before it.
 * It returns true if the word is a file's name, which readline completes. */
bool complete_line(Session *session, const char *before, const char *word, GPtrArray *found);
