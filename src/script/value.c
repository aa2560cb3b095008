#include "script/value.h"

void list_new(lua_State *lua, int expected_count)
{
    lua_createtable(lua, expected_count, 0);
    interpreter_push_helper(lua, "list_metatable");
    lua_setmetatable(lua, -2);
}

void list_append(lua_State *lua)
{
    lua_rawseti(lua, -2, (lua_Integer)lua_rawlen(lua, -2) + 1);
}

static int next_in_list(lua_State *lua)
{
    lua_Integer position = lua_tointeger(lua, lua_upvalueindex(2)) + 1;
    lua_pushinteger(lua, position);
    lua_replace(lua, lua_upvalueindex(2));
    lua_rawgeti(lua, lua_upvalueindex(1), position);
    return 1;
}

int list_walk(lua_State *lua)
{
    lua_pushinteger(lua, 0);
    lua_pushcclosure(lua, next_in_list, 2);
    return 1;
}

void field_set_string(lua_State *lua, const char *key, const char *value)
{
    lua_pushstring(lua, value);
    lua_setfield(lua, -2, key);
}

void field_set_integer(lua_State *lua, const char *key, lua_Integer value)
{
    lua_pushinteger(lua, value);
    lua_setfield(lua, -2, key);
}

void field_set_boolean(lua_State *lua, const char *key, bool value)
{
    lua_pushboolean(lua, value);
    lua_setfield(lua, -2, key);
}

int return_verdict(lua_State *lua, bool holds, const char *reason)
{
    lua_pushboolean(lua, holds);
    return holds ? 1 : 1 + return_string(lua, reason);
}
