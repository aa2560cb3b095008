/* The second compile that `against` opens beside the first. It closes with the first. */
#pragma once

#include "session/session.h"

/* Takes over the module, or with NULL closes it. The name says where it came from. */
void against_set(Session *session, Module *module, const char *name);
/* These are NULL if there is none. The first is the counted reference that version_new takes. */
Module **against_file(Session *session);
Module *against_module(Session *session);
const char *against_name(Session *session);

/* The function's counterpart there, put in the state that corresponds to the function's own: after
 * the same pass, or at the end if the function is. NULL if there is none. It is cheap to ask again.
 */
Function *against_function(Session *session, const Function *fn);
/* The same, where it is an error to have none. */
Function *against_find(Session *session, const Function *fn, GError **error);
/* The states of both after a pass that either has, such as "greedy,2"; or before it. */
bool against_states_at(Session *session, const Function *fn, const char *pass, bool before,
                       Revision *states[2]);
/* The counterpart's state that corresponds to one of the function's. */
Revision *against_state_for(Session *session, const Function *fn, const Revision *state);
