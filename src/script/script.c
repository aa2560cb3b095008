#include "script/script.h"

#include "base/paths.h"
#include "script/bind/bind.h"
#include "script/definition.h"
#include "script/json.h"
#include "script/observer.h"
#include "script/rule/rules.h"

typedef struct FileRun {
    const char *path;
    size_t begun;
    bool has_begun;
} FileRun;

static void push_arguments(lua_State *lua, const char *path, char **words)
{
    list_new(lua, 0);
    lua_pushstring(lua, path);
    lua_rawseti(lua, -2, 0);
    for (char **word = words; word && *word; word++) {
        lua_pushstring(lua, *word);
        list_append(lua);
    }
}

static int call_file(lua_State *lua)
{
    FileRun *run = lua_touserdata(lua, 1);
    Script *script = interpreter_script(lua);
    interpreter_require_top(lua, "load a file");
    interpreter_push_helper(lua, "enter_file");
    push_arguments(lua, run->path, script->session->extra_args);
    lua_call(lua, 1, 1);
    lua_toclose(lua, -1);

    if (luaL_loadfilex(lua, run->path, "t") != LUA_OK)
        return lua_error(lua);
    int count = 0;
    for (char **word = script->session->extra_args; word && *word; word++, count++) {
        luaL_checkstack(lua, 1, "too many arguments");
        lua_pushstring(lua, *word);
    }
    run->begun = definitions_begin_file(script, run->path);
    run->has_begun = true;
    lua_call(lua, count, 0);
    return 0;
}

/* A path such as mirdbg/rules.lua is the library's, whatever the working folder holds. */
static char *locate(const char *path)
{
    g_autofree char *relative = g_build_filename("lua", path, NULL);
    g_autofree char *shipped = g_str_has_prefix(path, "mirdbg/") ? paths_data(relative) : NULL;
    return g_strdup(shipped && g_file_test(shipped, G_FILE_TEST_EXISTS) ? shipped : path);
}

static bool run_file(Session *session, const char *given_path, GError **error)
{
    g_autofree char *path = locate(given_path);
    Script *script = interpreter_of(session);
    FileRun run = {.path = path};
    if (interpreter_call(script, (Scope){0}, call_file, &run, error))
        return true;
    if (run.has_begun)
        definitions_abandon_file(script, path, run.begun);
    return false;
}

bool script_load_init(Session *session, GError **error)
{
    g_autofree char *path = g_build_filename(g_get_user_config_dir(), "mirdbg", "init.lua", NULL);
    /* A relative XDG_CONFIG_HOME would lead into the working folder. */
    return !g_path_is_absolute(path) || !g_file_test(path, G_FILE_TEST_EXISTS) ||
           command_source(session, path, error);
}

typedef struct Question {
    const char *code;
    Function *fn;
    Instr *mi;
    bool answer;
} Question;

static int call_condition(lua_State *lua)
{
    Question *question = lua_touserdata(lua, 1);
    interpreter_push_helper(lua, "condition");
    lua_pushstring(lua, question->code);
    lua_call(lua, 1, 1);
    push_function(lua, question->fn);
    push_instr(lua, question->fn, question->mi);
    lua_call(lua, 2, 1);
    question->answer = lua_toboolean(lua, -1);
    return 0;
}

static bool holds(Session *session, const char *expression, Function *fn, Instr *mi, bool *result,
                  GError **error)
{
    Question question = {expression, fn, mi, false};
    Scope scope = {.who = "a condition", .fn = fn, .may_ask = fn == session->fn, .subject = mi};
    bool succeeded =
        interpreter_call(interpreter_of(session), scope, call_condition, &question, error);
    *result = question.answer;
    return succeeded;
}

static int call_is_incomplete(lua_State *lua)
{
    Question *question = lua_touserdata(lua, 1);
    interpreter_push_helper(lua, "is_incomplete");
    lua_pushstring(lua, question->code);
    lua_call(lua, 1, 1);
    question->answer = lua_toboolean(lua, -1);
    return 0;
}

bool script_is_incomplete(Session *session, const char *code)
{
    Question question = {.code = code};
    interpreter_call(interpreter_of(session), (Scope){0}, call_is_incomplete, &question, NULL);
    return question.answer;
}

typedef struct Evaluation {
    const char *code;
    json_t *result;
} Evaluation;

static int call_code(lua_State *lua)
{
    Evaluation *evaluation = lua_touserdata(lua, 1);
    interpreter_push_helper(lua, "compile");
    lua_pushstring(lua, evaluation->code);
    lua_call(lua, 1, 1);
    lua_call(lua, 0, LUA_MULTRET);
    int count = lua_gettop(lua) - 1;

    luaL_checkstack(lua, count + 2, "too many values");
    interpreter_push_helper(lua, "show_values");
    for (int i = 0; i < count; i++)
        lua_pushvalue(lua, i + 2);
    lua_call(lua, count, 1);

    json_t *values = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(values, json_from_lua(lua, i + 2));
    evaluation->result =
        json_pack("{s:o, s:o}", "values", values, "text", result_string(lua_tostring(lua, -1)));
    return 0;
}

static json_t *run_lua(Call *call, GError **error)
{
    Evaluation evaluation = {call->words[0], NULL};
    if (!interpreter_call(interpreter_of(call->session), (Scope){0}, call_code, &evaluation, error))
        return NULL;
    return evaluation.result ? evaluation.result : json_object();
}

static int compare_origins(const void *a, const void *b)
{
    GQuark x = (*(Definition *const *)a)->origin, y = (*(Definition *const *)b)->origin;
    return (x > y) - (x < y);
}

static GPtrArray *pass_files(Session *session)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (Defined kind = DEFINED_RULE; kind <= DEFINED_PASS; kind++) {
        const GPtrArray *active = definitions_active(interpreter_of(session), kind);
        if (active)
            g_ptr_array_extend(all, (GPtrArray *)active, NULL, NULL);
    }
    g_ptr_array_sort(all, compare_origins);
    for (unsigned i = 0; i < all->len; i++) {
        GQuark origin = ((Definition *)all->pdata[i])->origin;
        const char *path = g_quark_to_string(origin);
        if (i == 0 || origin != ((Definition *)all->pdata[i - 1])->origin)
            g_ptr_array_add(paths, g_strdup(g_path_is_absolute(path) ? path : ""));
    }
    return paths;
}

static const Command script_commands[] = {
    {
        .name = "lua",
        .usage = "CODE",
        .summary = "Run Lua code, and show its values",
        .details =
            "The code is an expression or statements. Unless a script has set them, fn is the "
            "selected function and mi the instruction at the cursor. All that the code edits is "
            "undone together, and an error takes all of it back.\n\n"
            "mirdbg-lua(3) describes what Lua can ask, edit and define.",
        .flags = EDITS | LOGGED,
        .run = run_lua,
    },
    {0},
};

void script_install(Session *session)
{
    static const Scripting scripting = {
        .run_file = run_file,
        .holds = holds,
        .pass_files = pass_files,
        .column_title = observer_column_title,
        .column_cell = observer_column_cell,
    };
    session->scripting = &scripting;
    command_add_group(session, "other", script_commands);
    rules_install(interpreter_of(session));
}
