/* Short ways to make the plain values that bindings return. */
#pragma once

#include "script/interpreter.h"

/* Pushes an empty sequence that also serves as an iterator: `for mi in reg:uses() do`. */
void list_new(lua_State *lua, int expected_count);
/* Moves the value on top into the list just below it. */
void list_append(lua_State *lua);
/* An iterator over the list on top, which it replaces. */
int list_walk(lua_State *lua);

/* These set a field of the table on top. A NULL string sets nothing. */
void field_set_string(lua_State *lua, const char *key, const char *value);
void field_set_integer(lua_State *lua, const char *key, lua_Integer value);
void field_set_boolean(lua_State *lua, const char *key, bool value);

/* These return 1, as a binding does. A NULL string is nil. */
static inline int return_string(lua_State *lua, const char *value)
{
    lua_pushstring(lua, value);
    return 1;
}

static inline int return_integer(lua_State *lua, lua_Integer value)
{
    lua_pushinteger(lua, value);
    return 1;
}

static inline int return_boolean(lua_State *lua, bool value)
{
    lua_pushboolean(lua, value);
    return 1;
}

static inline int return_nil(lua_State *lua)
{
    lua_pushnil(lua);
    return 1;
}

/* true, or else false and the reason. */
int return_verdict(lua_State *lua, bool holds, const char *reason);
