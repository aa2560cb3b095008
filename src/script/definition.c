#include "script/definition.h"

#include "script/rule/pattern.h"

static const DefinitionKind *const kinds[DEFINED_COUNT] = {
    [DEFINED_RULE] = &rule_kind,     [DEFINED_PASS] = &pass_kind, [DEFINED_COMMAND] = &command_kind,
    [DEFINED_COLUMN] = &column_kind, [DEFINED_HOOK] = &hook_kind,
};

typedef struct Toggle {
    Definition *definition;
    bool activated;
    GQuark by; /* the file that was running */
} Toggle;

typedef struct Definitions {
    GPtrArray *all;
    GPtrArray *active[DEFINED_COUNT];
    GHashTable *by_name[DEFINED_COUNT];
    GArray *toggles;
    GStringChunk *strings;
} Definitions;

static void free_definition(void *data)
{
    Definition *definition = data;
    pattern_free(definition->pattern);
    g_free(definition);
}

void definitions_init(Script *script)
{
    enum { CHUNK_SIZE = 1024 };
    Definitions *definitions = script->definitions = g_new0(Definitions, 1);
    definitions->all = g_ptr_array_new_with_free_func(free_definition);
    definitions->toggles = g_array_new(false, false, sizeof(Toggle));
    definitions->strings = g_string_chunk_new(CHUNK_SIZE);
    for (int kind = 0; kind < DEFINED_COUNT; kind++) {
        definitions->active[kind] = g_ptr_array_new();
        definitions->by_name[kind] = g_hash_table_new(g_str_hash, g_str_equal);
    }
}

void definitions_clear(Script *script)
{
    Definitions *definitions = script->definitions;
    for (int kind = 0; kind < DEFINED_COUNT; kind++) {
        g_ptr_array_unref(definitions->active[kind]);
        g_hash_table_unref(definitions->by_name[kind]);
    }
    g_ptr_array_unref(definitions->all);
    g_array_unref(definitions->toggles);
    g_string_chunk_free(definitions->strings);
    g_clear_pointer(&script->definitions, g_free);
}

const GPtrArray *definitions_active(const Script *script, Defined kind)
{
    return script->definitions ? script->definitions->active[kind] : NULL;
}

Definition *definitions_find(const Script *script, Defined kind, const char *name)
{
    return script->definitions ? g_hash_table_lookup(script->definitions->by_name[kind], name)
                               : NULL;
}

static void set_active(Definition *definition, bool activate)
{
    Definitions *definitions = definition->script->definitions;
    GPtrArray *active = definitions->active[definition->kind];
    GHashTable *by_name = definitions->by_name[definition->kind];
    Definition *namesake = g_hash_table_lookup(by_name, definition->name);
    if (activate ? namesake != NULL : namesake != definition)
        return;
    if (activate) {
        unsigned at = active->len;
        while (at > 0 && ((Definition *)active->pdata[at - 1])->origin > definition->origin)
            at--;
        g_ptr_array_insert(active, at, definition);
        g_hash_table_insert(by_name, (char *)definition->name, definition);
    } else {
        g_ptr_array_remove(active, definition);
        g_hash_table_remove(by_name, definition->name);
    }
    if (kinds[definition->kind]->set_active)
        kinds[definition->kind]->set_active(definition, activate);
}

static void toggle(Definition *definition, bool activate, GQuark by)
{
    Toggle record = {definition, activate, by};
    g_array_append_val(definition->script->definitions->toggles, record);
    set_active(definition, activate);
}

static GQuark origin_of_path(const char *path)
{
    g_autofree char *canonical = g_canonicalize_filename(path, NULL);
    return g_quark_from_string(canonical);
}

size_t definitions_begin_file(Script *script, const char *path)
{
    GQuark origin = origin_of_path(path);
    size_t begun = script->definitions->toggles->len;
    for (int kind = 0; kind < DEFINED_COUNT; kind++) {
        const GPtrArray *active = script->definitions->active[kind];
        for (unsigned i = active->len; i-- > 0;) {
            Definition *definition = active->pdata[i];
            if (definition->origin == origin)
                toggle(definition, false, origin);
        }
    }
    return begun;
}

/* What a required module defined stays, since Lua would not run that module again. */
void definitions_abandon_file(Script *script, const char *path, size_t begun)
{
    GQuark origin = origin_of_path(path);
    const GArray *toggles = script->definitions->toggles;
    for (size_t i = toggles->len; i-- > begun;) {
        const Toggle *record = &g_array_index(toggles, Toggle, i);
        if (record->by == origin)
            set_active(record->definition, !record->activated);
    }
}

/* The innermost file whose top level is running. */
static GQuark running_origin(lua_State *lua)
{
    lua_Debug frame;
    for (int level = 1; lua_getstack(lua, level, &frame); level++) {
        lua_getinfo(lua, "S", &frame);
        if (strcmp(frame.what, "main") == 0 && frame.source[0] == '@')
            return origin_of_path(frame.source + 1);
    }
    return g_quark_from_static_string("the Lua prompt");
}

int definition_push_field(lua_State *lua, const Definition *definition, const char *key)
{
    lua_rawgeti(lua, LUA_REGISTRYINDEX, definition->spec);
    int type = lua_getfield(lua, -1, key);
    lua_remove(lua, -2);
    return type;
}

const char *definition_keep(Definition *definition, const char *text)
{
    return g_string_chunk_insert_const(definition->script->definitions->strings, text);
}

const char *definition_string(lua_State *lua, Definition *definition, const char *key,
                              const char *fallback)
{
    bool given = definition_push_field(lua, definition, key) == LUA_TSTRING;
    const char *text = given ? definition_keep(definition, lua_tostring(lua, -1)) : fallback;
    lua_pop(lua, 1);
    return text;
}

/* A misspelled `where` must not quietly make a rule fire everywhere. */
static void check_field(lua_State *lua, const DefinitionKind *kind, const char *key, int type)
{
    static const SpecField help = {"help", SPEC_TYPE(STRING), false};
    const SpecField *found = strcmp(key, help.key) == 0 ? &help : NULL;
    const char *best = NULL;
    for (const SpecField *field = kind->fields; field->key; field++) {
        found = strcmp(key, field->key) == 0 ? field : found;
        diag_consider(&best, key, field->key);
    }
    if (!found)
        interpreter_fail(lua, "mirdbg.%s takes no '%s'%s", kind->name, key,
                         diag_suggestion(best).text);
    if (!(found->types >> type & 1))
        interpreter_fail(lua, "'%s' cannot be a %s", key, lua_typename(lua, type));
}

static void push_checked_spec(lua_State *lua, const DefinitionKind *kind, int given)
{
    if (lua_isfunction(lua, given)) {
        lua_newtable(lua);
        lua_pushvalue(lua, given);
        lua_setfield(lua, -2, "run");
        lua_replace(lua, given);
    }
    luaL_checktype(lua, given, LUA_TTABLE);
    lua_newtable(lua);
    int copy = lua_gettop(lua);
    for (lua_pushnil(lua); lua_next(lua, given); lua_settop(lua, copy + 1)) {
        const char *key = luaL_tolstring(lua, copy + 1, NULL);
        check_field(lua, kind, key, lua_type(lua, copy + 2));
        lua_pushvalue(lua, copy + 2);
        lua_setfield(lua, copy, key);
    }
    for (const SpecField *field = kind->fields; field->key; field++, lua_pop(lua, 1)) {
        if (lua_getfield(lua, copy, field->key) == LUA_TNIL && field->required)
            interpreter_fail(lua, "mirdbg.%s needs '%s'", kind->name, field->key);
    }
}

static const char *calling_line(lua_State *lua, Definition *definition)
{
    lua_Debug frame;
    if (!lua_getstack(lua, 1, &frame) || !lua_getinfo(lua, "Sl", &frame))
        return "a script";
    return definition_keep(definition,
                           label_printf("%s:%d", frame.short_src, frame.currentline).text);
}

/* The spec is argument 1. */
static int define(lua_State *lua, Defined kind, const char *name)
{
    Script *script = interpreter_script(lua);
    interpreter_require_top(lua, "define anything");
    luaL_checkany(lua, 1);
    push_checked_spec(lua, kinds[kind], 1);

    Definition *definition = g_new0(Definition, 1);
    g_ptr_array_add(script->definitions->all, definition);
    definition->script = script;
    definition->kind = kind;
    definition->name = definition_keep(definition, name);
    definition->where = calling_line(lua, definition);
    definition->origin = running_origin(lua);
    lua_pushvalue(lua, -1);
    definition->spec = luaL_ref(lua, LUA_REGISTRYINDEX);
    definition->help = definition_string(lua, definition, "help", NULL);
    if (kinds[kind]->prepare)
        kinds[kind]->prepare(lua, definition);

    Definition *namesake = definitions_find(script, kind, definition->name);
    if (namesake)
        toggle(namesake, false, definition->origin);
    toggle(definition, true, definition->origin);
    return 0;
}

static int define_named(lua_State *lua)
{
    return define(lua, lua_tointeger(lua, lua_upvalueindex(1)),
                  lua_tostring(lua, lua_upvalueindex(2)));
}

static void check_name(lua_State *lua, Defined kind)
{
    static const char letters[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.";
    const char *name = luaL_checkstring(lua, 1);
    bool is_word = g_ascii_isalnum(*name) && !name[strspn(name, letters)];
    luaL_argcheck(lua, is_word || kind == DEFINED_COLUMN, 1,
                  "a name is made of letters, digits, '-', '_' and '.'");
}

/* mirdbg.rule "name" {...}, or mirdbg.rule("name", {...}). A hook needs no name. */
static int name_definition(lua_State *lua)
{
    Defined kind = lua_tointeger(lua, lua_upvalueindex(1));
    if (kind == DEFINED_HOOK && lua_isfunction(lua, 1)) {
        lua_pushfstring(lua, "hook-%d", (int)interpreter_script(lua)->definitions->all->len);
        lua_insert(lua, 1);
    }
    check_name(lua, kind);
    if (lua_gettop(lua) > 1) {
        lua_rotate(lua, 1, -1);
        return define(lua, kind, lua_tostring(lua, -1));
    }
    lua_pushinteger(lua, kind);
    lua_pushvalue(lua, 1);
    lua_pushcclosure(lua, define_named, 2);
    return 1;
}

static Defined check_kind(lua_State *lua, int index)
{
    const char *names[DEFINED_COUNT + 1] = {NULL};
    for (int kind = 0; kind < DEFINED_COUNT; kind++)
        names[kind] = kinds[kind]->name;
    return luaL_checkoption(lua, index, NULL, names);
}

static int forget(lua_State *lua)
{
    Defined kind = check_kind(lua, 1);
    Definition *definition =
        definitions_find(interpreter_script(lua), kind, luaL_checkstring(lua, 2));
    interpreter_require_top(lua, "forget anything");
    if (definition)
        toggle(definition, false, running_origin(lua));
    return return_boolean(lua, definition);
}

static int list_names(lua_State *lua)
{
    const GPtrArray *active = definitions_active(interpreter_script(lua), check_kind(lua, 1));
    list_new(lua, active->len);
    for (unsigned i = 0; i < active->len; i++) {
        lua_pushstring(lua, ((Definition *)active->pdata[i])->name);
        list_append(lua);
    }
    return 1;
}

void definitions_bind(lua_State *lua)
{
    static const luaL_Reg functions[] = {{"forget", forget}, {"defined", list_names}, {NULL, NULL}};
    luaL_setfuncs(lua, functions, 0);
    for (int kind = 0; kind < DEFINED_COUNT; kind++) {
        lua_pushinteger(lua, kind);
        lua_pushcclosure(lua, name_definition, 1);
        lua_setfield(lua, -2, kinds[kind]->name);
    }
}
