/* How commands name instructions, blocks and states. */
#pragma once

#include "session/command.h"

/* A shown line number; "bb.2:5", counting from 0; "bb.2"; a register, for its first definition;
 * "a.cl:12", for the first instruction of a source line; or "." for the cursor, which NULL means
 * too. */
Instr *place_find(const Call *call, const char *word, GError **error);
/* Whether the word is a whole block, "bb.2" or "%bb.2". It may be NULL. */
bool place_names_block(const char *word);
Block *place_find_block(const Function *fn, const char *word, GError **error);
/* The gap above a place, or below it. A block, which may be empty, gives its start or its end. */
bool place_find_point(const Call *call, const char *word, bool below, Point *point, GError **error);

/* A number from `history`; a pass, for the last state that it made; or "." for the present
 * one. Each "^" after it goes back a state. */
Revision *place_find_state(const Function *fn, const char *word, GError **error);
