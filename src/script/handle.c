#include "script/handle.h"

#include "ir/cache.h"

/* Shared by the function, as one of its caches, and the script: either may go first. */
struct Anchor {
    Function *fn;
    lua_State *lua;
    int interned[HANDLE_INTERNED_COUNT]; /* tables of handles, as references in the registry */
};

typedef struct Handles {
    GPtrArray *anchors;
    int metatables[HANDLE_KIND_COUNT]; /* references too */
} Handles;

static void *make_anchor(Function *fn)
{
    Anchor *anchor = g_rc_box_new0(Anchor);
    anchor->fn = fn;
    return anchor;
}

static void drop_anchor(void *value)
{
    Anchor *anchor = value;
    anchor->fn = NULL;
    if (anchor->lua && lua_checkstack(anchor->lua, 2)) {
        for (int i = 0; i < HANDLE_INTERNED_COUNT; i++)
            luaL_unref(anchor->lua, LUA_REGISTRYINDEX, anchor->interned[i]);
    }
    g_rc_box_release(anchor);
}

static Anchor *anchor_of(lua_State *lua, Function *fn)
{
    static const CacheKind kind = {make_anchor, drop_anchor, cache_always_holds};
    Anchor *anchor = cache_get(fn, &kind);
    if (anchor->lua)
        return anchor;
    for (int i = 0; i < HANDLE_INTERNED_COUNT; i++) {
        lua_newtable(lua);
        anchor->interned[i] = luaL_ref(lua, LUA_REGISTRYINDEX);
    }
    Script *script = interpreter_script(lua);
    anchor->lua = script->lua;
    g_ptr_array_add(script->handles->anchors, g_rc_box_acquire(anchor));
    return anchor;
}

void handles_init(Script *script)
{
    script->handles = g_new0(Handles, 1);
    script->handles->anchors = g_ptr_array_new_with_free_func(g_rc_box_release);
}

void handles_detach(Script *script)
{
    for (unsigned i = 0; i < script->handles->anchors->len; i++) {
        Anchor *anchor = script->handles->anchors->pdata[i];
        anchor->fn = NULL;
        anchor->lua = NULL;
    }
}

void handles_clear(Script *script)
{
    g_ptr_array_unref(script->handles->anchors);
    g_free(script->handles);
}

void *handle_new(lua_State *lua, const HandleType *type, Function *fn, void *object)
{
    Handle *handle = lua_newuserdatauv(lua, type->size, 0);
    *handle = (Handle){type, fn ? anchor_of(lua, fn) : NULL, object};
    lua_rawgeti(lua, LUA_REGISTRYINDEX, interpreter_script(lua)->handles->metatables[type->kind]);
    lua_setmetatable(lua, -2);
    return handle;
}

void *handle_intern(lua_State *lua, const HandleType *type, Function *fn, void *object,
                    lua_Integer key)
{
    lua_rawgeti(lua, LUA_REGISTRYINDEX, anchor_of(lua, fn)->interned[type->kind]);
    Handle *handle;
    if (lua_rawgeti(lua, -1, key) != LUA_TNIL) {
        handle = lua_touserdata(lua, -1);
    } else {
        lua_pop(lua, 1);
        handle = handle_new(lua, type, fn, object);
        lua_pushvalue(lua, -1);
        lua_rawseti(lua, -3, key);
    }
    lua_replace(lua, -2);
    return handle;
}

void *handle_test(lua_State *lua, int index, const HandleType *type)
{
    Handle *handle = lua_touserdata(lua, index);
    return handle && lua_rawlen(lua, index) >= sizeof *handle && handle->type == type ? handle
                                                                                      : NULL;
}

void *handle_check(lua_State *lua, int index, const HandleType *type)
{
    void *handle = handle_test(lua, index, type);
    if (!handle)
        luaL_typeerror(lua, index, type->name);
    return handle;
}

Function *handle_peek_function(const Handle *handle)
{
    return handle->anchor->fn;
}

Function *handle_function(lua_State *lua, const Handle *handle, const Function *expected)
{
    Function *fn = handle->anchor->fn;
    if (!fn)
        interpreter_fail(lua, "this is %s of a file that is no longer open", handle->type->name);
    if (expected && fn != expected)
        interpreter_fail(lua, "this is %s of %s, not of %s", handle->type->name, fn->name,
                         expected->name);
    return fn;
}

#define MEMBERS lua_upvalueindex(1)
#define TYPE lua_upvalueindex(2)

static int refuse_member(lua_State *lua, const HandleType *type)
{
    const char *typed = luaL_tolstring(lua, 2, NULL), *best = NULL;
    for (lua_pushnil(lua); lua_next(lua, MEMBERS); lua_pop(lua, 1))
        diag_consider(&best, typed, lua_tostring(lua, -2));
    interpreter_fail(lua, "%s has no '%s'%s", type->name, typed, diag_suggestion(best).text);
}

/* A method is in the table as itself, and a property as a pointer to its row. */
static int index_handle(lua_State *lua)
{
    lua_pushvalue(lua, 2);
    int found = lua_rawget(lua, MEMBERS);
    if (found == LUA_TFUNCTION)
        return 1;
    if (found == LUA_TLIGHTUSERDATA)
        return ((const luaL_Reg *)lua_touserdata(lua, -1))->func(lua);
    const HandleType *type = lua_touserdata(lua, TYPE);
    if (type->element && lua_type(lua, 2) == LUA_TNUMBER)
        return type->element(lua);
    return refuse_member(lua, type);
}

static int refuse_assignment(lua_State *lua)
{
    interpreter_fail(lua, "'%s' cannot be assigned: edit with methods such as set and replace",
                     luaL_tolstring(lua, 2, NULL));
}

static int concatenate(lua_State *lua)
{
    for (int side = 1; side <= 2; side++) {
        if (lua_isnil(lua, side))
            interpreter_fail(lua, "attempt to concatenate a nil value");
        luaL_tolstring(lua, side, NULL);
    }
    lua_concat(lua, 2);
    return 1;
}

static void add_members(lua_State *lua, const HandleType *type)
{
    for (const luaL_Reg *row = type->properties; row->name; row++) {
        lua_pushlightuserdata(lua, (void *)row);
        lua_setfield(lua, -2, row->name);
    }
    if (type->methods)
        luaL_setfuncs(lua, type->methods, 0);
    if (type->edits)
        luaL_setfuncs(lua, type->edits, 0);
}

void handle_register(lua_State *lua, const HandleType *type)
{
    static const luaL_Reg shared[] = {
        {"__newindex", refuse_assignment}, {"__concat", concatenate}, {NULL, NULL}};
    luaL_newlib(lua, shared);
    luaL_setfuncs(lua, type->metamethods, 0);
    field_set_string(lua, "__name", type->name);

    lua_newtable(lua);
    if (type->parent)
        add_members(lua, type->parent);
    add_members(lua, type);
    lua_pushlightuserdata(lua, (void *)type);
    lua_pushcclosure(lua, index_handle, 2);
    lua_setfield(lua, -2, "__index");
    interpreter_script(lua)->handles->metatables[type->kind] = luaL_ref(lua, LUA_REGISTRYINDEX);
}
