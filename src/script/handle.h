/* The userdata through which Lua sees the IR, and lists of them. */
#pragma once

#include "script/interpreter.h"

/* What handles know of a function. It outlives the function, so they can tell when that is gone. */
typedef struct Anchor Anchor;
typedef struct HandleType HandleType;

typedef struct Handle {
    const HandleType *type;
    Anchor *anchor;
    void *object;
} Handle;

/* Like a Lua method, a property finds its object at index 1. */
struct HandleType {
    const char *name;           /* with its article */
    const luaL_Reg *properties; /* read as mi.opcode */
    const luaL_Reg *methods, *edits, *metamethods;
    lua_CFunction element;    /* for a numeric key, or NULL */
    const HandleType *parent; /* whose properties and methods it also has, or NULL */
};

/* Each is a table of a function's handles, so that one object is always the same Lua value. */
typedef enum HandleFamily {
    FAMILY_FUNCTION,
    FAMILY_BLOCK,
    FAMILY_LOOP,
    FAMILY_INSTR,
    FAMILY_REG,
    FAMILY_COUNT
} HandleFamily;

void handle_register(lua_State *lua, const HandleType *type);
/* Pushes a userdata that starts with a Handle. The function may be NULL. */
void *handle_new(lua_State *lua, const HandleType *type, size_t size, Function *fn, void *object);
/* Pushes the object's one handle, which the key tells from the rest of its family. */
void *handle_intern(lua_State *lua, const HandleType *type, size_t size, Function *fn, void *object,
                    HandleFamily family, lua_Integer key);

/* NULL for a value of any other type. */
void *handle_test(lua_State *lua, int index, const HandleType *type);
void *handle_check(lua_State *lua, int index, const HandleType *type);
/* Its function, or NULL once that is closed; and the same with an error in place of NULL. */
Function *handle_peek_function(const Handle *handle);
Function *handle_function(lua_State *lua, const Handle *handle);
/* The function of a handle that has been checked, which must be `fn` unless that is NULL. */
Function *handle_owner(lua_State *lua, int index, const Function *fn);

/* Before the Lua state closes. */
void handles_detach(Script *script);

/* Pushes an empty sequence that also serves as an iterator: `for mi in reg:uses() do`. */
void list_new(lua_State *lua, int expected_count);
/* Moves the value on top into the list just below it. */
void list_append(lua_State *lua);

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
