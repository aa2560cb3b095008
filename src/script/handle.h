/* The userdata through which Lua sees the IR. */
#pragma once

#include "script/value.h"

/* What handles know of a function. It outlives the function, so they can tell when that is gone. */
typedef struct Anchor Anchor;
typedef struct HandleType HandleType;

typedef struct Handle {
    const HandleType *type;
    Anchor *anchor;
    void *object;
} Handle;

/* The first kinds are interned: one object is always the same Lua value. */
typedef enum HandleKind {
    HANDLE_FUNCTION,
    HANDLE_BLOCK,
    HANDLE_LOOP,
    HANDLE_INSTR,
    HANDLE_REG,
    HANDLE_INTERNED_COUNT,
    HANDLE_OPERAND = HANDLE_INTERNED_COUNT,
    HANDLE_GPU,
    HANDLE_KIND_COUNT
} HandleKind;

/* Like a Lua method, a property finds its object at index 1. */
struct HandleType {
    HandleKind kind;
    size_t size;                /* of its userdata, which starts with a Handle */
    const char *name;           /* with its article */
    const luaL_Reg *properties; /* read as mi.opcode */
    const luaL_Reg *methods, *edits, *metamethods;
    lua_CFunction element;    /* for a numeric key, or NULL */
    const HandleType *parent; /* whose properties and methods it also has, or NULL */
};

void handle_register(lua_State *lua, const HandleType *type);
/* Pushes a handle. The function may be NULL. */
void *handle_new(lua_State *lua, const HandleType *type, Function *fn, void *object);
/* Pushes the object's one handle, which the key tells from the others of its kind. */
void *handle_intern(lua_State *lua, const HandleType *type, Function *fn, void *object,
                    lua_Integer key);

/* NULL for a value of any other type. */
void *handle_test(lua_State *lua, int index, const HandleType *type);
void *handle_check(lua_State *lua, int index, const HandleType *type);
/* Its function, or NULL once that is closed. */
Function *handle_peek_function(const Handle *handle);
/* The same with an error in place of NULL. It must be `expected`, unless that is NULL. */
Function *handle_function(lua_State *lua, const Handle *handle, const Function *expected);

void handles_init(Script *script);
/* Before the Lua state closes, and after. */
void handles_detach(Script *script);
void handles_clear(Script *script);
