/* The Lua state, and the one protected way into it.
 *
 * A Lua error jumps over C cleanup. So a function that takes a lua_State checks its arguments
 * before it allocates, and builds what it returns in the scratch buffers here.
 */
#pragma once

#include "session/session.h"

#include <lauxlib.h>
#include <lua.h>

/* What running Lua may do. A callback gets no more than its C caller can survive. */
typedef struct Scope {
    const char *who;      /* "a rule"; NULL at the top level, where all is allowed */
    Function *fn;         /* what mirdbg.fn() gives; NULL for the selected function */
    bool may_edit;        /* that function */
    bool may_ask;         /* run commands that change nothing */
    const Instr *subject; /* what a condition is about */
} Scope;

typedef struct Script {
    Session *session;
    lua_State *lua; /* NULL until it is needed */
    Scope scope;
    unsigned depth; /* of calls from C */
    bool exiting;   /* os.exit is unwinding the script */

    size_t bytes, most_bytes; /* that Lua holds */
    const Function *edited;   /* last, in this call from C */
    size_t edited_bytes;      /* its size before */
    struct Handles *handles;
    struct Definitions *definitions;
    GHashTable *rule_index; /* opcode -> its rules; NULL until needed, and when the rules change */
    Pass all_rules;
    bool hears_steps;

    GString *text;
    GArray *live; /* of LiveReg */
} Script;

Script *interpreter_of(Session *session);

static inline Script *interpreter_script(lua_State *lua)
{
    return *(Script **)lua_getextraspace(lua);
}

/* Calls `body`, whose one argument is `data` as a light userdata. A Lua error becomes a GError with
 * a traceback. A scope with no `who` leaves the present one in force. */
bool interpreter_call(Script *script, Scope scope, lua_CFunction body, void *data, GError **error);

/* Frees the error and raises it in Lua. */
G_NORETURN void interpreter_raise(lua_State *lua, GError *error);
G_NORETURN void interpreter_fail(lua_State *lua, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Raises an error in a callback: "a rule may not <action>". */
void interpreter_require_top(lua_State *lua, const char *action);
void interpreter_require_edit(lua_State *lua, const Function *fn);
/* Raises an error after Ctrl-C or os.exit. */
void interpreter_poll(lua_State *lua);

/* The scratch text, emptied; and that text as a Lua string. */
GString *interpreter_text(lua_State *lua);
int interpreter_push_text(lua_State *lua);
/* Pushes one of the helpers that lua/prelude.lua returns. */
void interpreter_push_helper(lua_State *lua, const char *name);
