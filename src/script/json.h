/* Between command results and Lua values. */
#pragma once

#include "script/interpreter.h"

/* Pushes a value. NULL and JSON's null are nil. */
void json_to_lua(lua_State *lua, const json_t *value);
/* A new JSON value. It raises no error: handles become their text, and null stands for a cycle
 * and for tables that are nested or repeated past all reason. */
json_t *json_from_lua(lua_State *lua, int index);
