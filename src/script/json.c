#include "script/json.h"

#include "base/limits.h"
#include "script/value.h"
#include "session/result.h"

#include <math.h>

enum { STACK_FOR_A_LEVEL = 6, MOST_REPEATED_VALUES = 500 * 1000 };

void json_to_lua(lua_State *lua, const json_t *value)
{
    luaL_checkstack(lua, STACK_FOR_A_LEVEL, "a result is nested too deeply");
    const char *key;
    json_t *member;
    size_t i;
    switch (value ? json_typeof(value) : JSON_NULL) {
    case JSON_OBJECT:
        lua_createtable(lua, 0, json_object_size(value));
        json_object_foreach ((json_t *)value, key, member) {
            json_to_lua(lua, member);
            lua_setfield(lua, -2, key);
        }
        break;
    case JSON_ARRAY:
        list_new(lua, json_array_size(value));
        json_array_foreach (value, i, member) {
            json_to_lua(lua, member);
            lua_rawseti(lua, -2, (lua_Integer)i + 1);
        }
        break;
    case JSON_STRING:
        lua_pushlstring(lua, json_string_value(value), json_string_length(value));
        break;
    case JSON_INTEGER: lua_pushinteger(lua, json_integer_value(value)); break;
    case JSON_REAL: lua_pushnumber(lua, json_real_value(value)); break;
    case JSON_TRUE:
    case JSON_FALSE: lua_pushboolean(lua, json_is_true(value)); break;
    case JSON_NULL: lua_pushnil(lua); break;
    }
}

/* A table that is being converted, and those that enclose it. */
typedef struct Path {
    const struct Path *outer;
    const void *table;
    unsigned depth;
    struct Repeats *repeats;
} Path;

/* A table is spelled out wherever it occurs, which for a graph would take exponential time. */
typedef struct Repeats {
    GHashTable *seen;
    size_t count; /* of the values met inside tables that had been seen before */
} Repeats;

static json_t *convert(lua_State *lua, int index, const Path *path);

static int to_text(lua_State *lua)
{
    luaL_tolstring(lua, 1, NULL);
    return 1;
}

static json_t *convert_to_text(lua_State *lua, int index)
{
    lua_pushcfunction(lua, to_text);
    lua_pushvalue(lua, index);
    json_t *text = result_string(lua_pcall(lua, 1, 1, 0) == LUA_OK ? lua_tostring(lua, -1) : "?");
    lua_pop(lua, 1);
    return text;
}

static bool is_sequence(lua_State *lua, int index)
{
    lua_Unsigned keys = 0, positions = 0, length = lua_rawlen(lua, index);
    for (lua_pushnil(lua); lua_next(lua, index); lua_pop(lua, 1), keys++)
        positions += lua_isinteger(lua, -2) && (lua_Unsigned)lua_tointeger(lua, -2) - 1 < length;
    return keys == length && positions == length;
}

static json_t *convert_sequence(lua_State *lua, int index, const Path *path)
{
    json_t *array = json_array();
    for (lua_Unsigned i = 1; i <= lua_rawlen(lua, index); i++) {
        lua_rawgeti(lua, index, (lua_Integer)i);
        json_array_append_new(array, convert(lua, lua_gettop(lua), path));
        lua_pop(lua, 1);
    }
    return array;
}

/* Lua's order of keys differs from run to run, so they are sorted. */
static json_t *convert_record(lua_State *lua, int index, const Path *path)
{
    json_t *unsorted = json_object(), *record = json_object();
    GList *keys = NULL;
    for (lua_pushnil(lua); lua_next(lua, index); lua_pop(lua, 1)) {
        json_t *key = convert_to_text(lua, lua_gettop(lua) - 1);
        json_object_set_new(unsorted, json_string_value(key), convert(lua, lua_gettop(lua), path));
        keys = g_list_prepend(keys, g_strdup(json_string_value(key)));
        json_decref(key);
    }
    keys = g_list_sort(keys, (GCompareFunc)strcmp);
    for (const GList *key = keys; key; key = key->next)
        json_object_set(record, key->data, json_object_get(unsorted, key->data));
    g_list_free_full(keys, g_free);
    json_decref(unsorted);
    return record;
}

static json_t *convert_table(lua_State *lua, int index, const Path *outer)
{
    Path path = {outer, lua_topointer(lua, index), outer->depth + 1, outer->repeats};
    for (; outer; outer = outer->outer) {
        if (outer->table == path.table)
            return json_null();
    }
    bool is_repeat = !g_hash_table_add(path.repeats->seen, (void *)path.table);
    if (path.depth > LIMIT_NESTING || (is_repeat && path.repeats->count > MOST_REPEATED_VALUES))
        return json_null();
    json_t *value = is_sequence(lua, index) ? convert_sequence(lua, index, &path)
                                            : convert_record(lua, index, &path);
    if (is_repeat)
        path.repeats->count += 1 + json_array_size(value) + json_object_size(value);
    return value;
}

static json_t *convert(lua_State *lua, int index, const Path *path)
{
    if (lua_isnil(lua, index) || !lua_checkstack(lua, STACK_FOR_A_LEVEL))
        return json_null();
    if (lua_isboolean(lua, index))
        return json_boolean(lua_toboolean(lua, index));
    if (lua_isinteger(lua, index))
        return json_integer(lua_tointeger(lua, index));
    if (lua_type(lua, index) == LUA_TNUMBER && isfinite(lua_tonumber(lua, index)))
        return json_real(lua_tonumber(lua, index));
    return lua_istable(lua, index) ? convert_table(lua, index, path) : convert_to_text(lua, index);
}

json_t *json_from_lua(lua_State *lua, int index)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    return convert(lua, lua_absindex(lua, index), &(Path){.repeats = &(Repeats){seen, 0}});
}
