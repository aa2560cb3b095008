/* The functions of the `mirdbg` table that are about the session as a whole. */
#include "script/bind/bind.h"
#include "script/definition.h"

static Module *check_module(lua_State *lua)
{
    Module *module = interpreter_script(lua)->session->module;
    if (!module)
        interpreter_fail(lua, "no file is open");
    return module;
}

static int find_function(lua_State *lua)
{
    const Script *script = interpreter_script(lua);
    if (!lua_isnoneornil(lua, 1))
        return push_function(lua, module_find(check_module(lua), luaL_checkstring(lua, 1)));
    return push_function(lua, script->scope.fn ? script->scope.fn : script->session->fn);
}

static void push_functions(lua_State *lua, const Module *module)
{
    list_new(lua, module->functions->len);
    for (unsigned i = 0; i < module->functions->len; i++) {
        push_function(lua, module->functions->pdata[i]);
        list_append(lua);
    }
}

static int walk_functions(lua_State *lua)
{
    push_functions(lua, check_module(lua));
    return list_walk(lua);
}

static int describe_module(lua_State *lua)
{
    const Module *module = interpreter_script(lua)->session->module;
    if (!module)
        return return_nil(lua);
    lua_newtable(lua);
    field_set_string(lua, "name", module->source->name);
    lua_pushlstring(lua, module->ir.start, span_length(module->ir));
    lua_setfield(lua, -2, "ir");
    push_functions(lua, module);
    lua_setfield(lua, -2, "functions");
    return 1;
}

static int find_cursor(lua_State *lua)
{
    Session *session = interpreter_script(lua)->session;
    return push_instr(lua, session->fn, session->fn ? session_cursor(session) : NULL);
}

static int bind_key(lua_State *lua)
{
    const char *key = luaL_checkstring(lua, 1), *line = luaL_checkstring(lua, 2);
    g_hash_table_insert(interpreter_script(lua)->session->bindings, g_strdup(key), g_strdup(line));
    return 0;
}

static int print_on(lua_State *lua, Channel channel)
{
    int count = lua_gettop(lua);
    luaL_Buffer line;
    luaL_buffinit(lua, &line);
    for (int i = 1; i <= count; i++) {
        if (i > 1)
            luaL_addchar(&line, '\t');
        luaL_tolstring(lua, i, NULL);
        luaL_addvalue(&line);
    }
    luaL_pushresult(&line);
    size_t length;
    const char *bytes = lua_tolstring(lua, -1, &length);
    g_autofree char *text = diag_printable((Span){bytes, bytes + length}); /* it may hold a NUL */
    session_print(interpreter_script(lua)->session, channel, "%s\n", text);
    return 0;
}

static int print(lua_State *lua)
{
    return print_on(lua, CHANNEL_RESULT);
}

static int warn(lua_State *lua)
{
    return print_on(lua, CHANNEL_WARNING);
}

/* It unwinds instead of leaving at once, so that the terminal is restored and nothing is lost. */
static int exit_with_status(lua_State *lua)
{
    Script *script = interpreter_script(lua);
    lua_Integer status = script->session->status;
    if (lua_isboolean(lua, 1))
        status = lua_toboolean(lua, 1) ? STATUS_FINE : STATUS_FAULT;
    else
        status = luaL_optinteger(lua, 1, status);
    luaL_argcheck(lua, status >= 0 && status <= UINT8_MAX, 1, "a status is from 0 to 255");
    interpreter_require_top(lua, "exit");

    script->session->status = status;
    script->session->quitting = session_may_discard(script->session);
    script->exiting = true;
    interpreter_poll(lua);
    return 0;
}

static int list_files(lua_State *lua)
{
    const char *folder = luaL_checkstring(lua, 1), *pattern = luaL_optstring(lua, 2, "*");
    GError *error = NULL;
    GDir *entries = g_dir_open(folder, 0, &error);
    if (!entries)
        interpreter_raise(lua, error);
    GList *paths = NULL;
    for (const char *name; (name = g_dir_read_name(entries));) {
        if (g_pattern_match_simple(pattern, name))
            paths = g_list_prepend(paths, g_build_filename(folder, name, NULL));
    }
    g_dir_close(entries);

    paths = g_list_sort(paths, (GCompareFunc)strcmp);
    list_new(lua, 0);
    for (const GList *path = paths; path; path = path->next) {
        if (g_file_test(path->data, G_FILE_TEST_IS_REGULAR)) {
            lua_pushstring(lua, path->data);
            list_append(lua);
        }
    }
    g_list_free_full(paths, g_free);
    return 1;
}

static int list_switches(lua_State *lua)
{
    const Switches *switches = &interpreter_script(lua)->session->passes.switches;
    list_new(lua, 0);
    for (const Switch *row = switch_table; row->name; row++) {
        lua_newtable(lua);
        field_set_string(lua, "name", row->name);
        field_set_string(lua, "help", row->help);
        field_set_string(lua, "value", switch_value(switches, row));
        field_set_string(lua, "default", row->values[0]);
        field_set_string(lua, "other", row->values[1]);
        field_set_string(lua, "llvm22", row->values[row->llvm22]);
        list_append(lua);
    }
    return 1;
}

void bind_all(lua_State *lua)
{
    static const HandleType *const types[] = {
        &function_type, &block_type, &loop_type, &instr_type, &operand_type, &reg_type, &gpu_type,
    };
    static const luaL_Reg functions[] = {
        {"fn", find_function},
        {"functions", walk_functions},
        {"module", describe_module},
        {"cursor", find_cursor},
        {"bind", bind_key},
        {"print", print},
        {"warn", warn},
        {"exit", exit_with_status},
        {"files", list_files},
        {"switches", list_switches},
        {NULL, NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        handle_register(lua, types[i]);
    luaL_setfuncs(lua, functions, 0);
    luaL_setfuncs(lua, command_functions, 0);
    luaL_setfuncs(lua, target_functions, 0);
    definitions_bind(lua);
    field_set_string(lua, "version", PACKAGE_VERSION);
}
