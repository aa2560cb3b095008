/* mirdbg.command: commands written in Lua. */
#include "script/bind/bind.h"
#include "script/definition.h"
#include "script/json.h"
#include "script/script.h"

typedef struct Invocation {
    const Call *call;
    json_t *result;
} Invocation;

/* The words in order, and the options by name. */
static void push_arguments(lua_State *lua, const Call *call)
{
    list_new(lua, call->count);
    for (int i = 0; i < call->count; i++) {
        lua_pushstring(lua, call->words[i]);
        list_append(lua);
    }
    GHashTableIter options;
    void *name, *value;
    g_hash_table_iter_init(&options, call->options);
    while (g_hash_table_iter_next(&options, &name, &value)) {
        if (*(const char *)value)
            field_set_string(lua, name, value);
        else
            field_set_boolean(lua, name, true);
    }
}

static int call_run(lua_State *lua)
{
    Invocation *invocation = lua_touserdata(lua, 1);
    const Definition *definition = invocation->call->command->data;
    interpreter_push_helper(lua, "command_result");
    definition_push_field(lua, definition, "show");
    definition_push_field(lua, definition, "run");
    push_arguments(lua, invocation->call);
    lua_call(lua, 1, 1);
    lua_call(lua, 2, 1);
    invocation->result = json_from_lua(lua, -1);
    return 0;
}

static json_t *run(Call *call, GError **error)
{
    Invocation invocation = {call, NULL};
    if (!interpreter_call(interpreter_of(call->session), (Scope){0}, call_run, &invocation, error))
        return NULL;
    if (json_is_object(invocation.result))
        return invocation.result;
    json_decref(invocation.result);
    return json_object();
}

typedef struct ScriptCompletion {
    const Definition *definition;
    const char *word;
    GPtrArray *matches; /* NULL if the command leaves completion to its usage */
} ScriptCompletion;

static int call_complete(lua_State *lua)
{
    ScriptCompletion *completion = lua_touserdata(lua, 1);
    int type = definition_push_field(lua, completion->definition, "complete");
    if (type == LUA_TNIL)
        return 0;
    completion->matches = g_ptr_array_new();
    if (type == LUA_TFUNCTION) {
        lua_pushstring(lua, completion->word);
        lua_call(lua, 1, 1);
    }
    int choices = lua_gettop(lua);
    for (int i = 1; lua_istable(lua, choices) && lua_rawgeti(lua, choices, i) != LUA_TNIL; i++) {
        const char *choice = luaL_tolstring(lua, -1, NULL);
        if (g_str_has_prefix(choice, completion->word))
            g_ptr_array_add(completion->matches, diag_printable(span_of(choice)));
        lua_settop(lua, choices);
    }
    return 0;
}

char **script_complete(Session *session, const Command *command, const char *word)
{
    if (command->run != run)
        return NULL;
    ScriptCompletion completion = {command->data, word, NULL};
    g_autoptr(GError) error = NULL;
    if (!interpreter_call(interpreter_of(session), (Scope){.who = "a completion"}, call_complete,
                          &completion, &error))
        session_print(session, CHANNEL_ERROR, "%s", error->message);
    if (!completion.matches)
        return NULL;
    g_ptr_array_add(completion.matches, NULL);
    return (char **)g_ptr_array_free(completion.matches, false);
}

static const Command *find_exactly(const Session *session, const char *name)
{
    const Command *command = command_find(session, name, NULL);
    return command && strcmp(command->name, name) == 0 ? command : NULL;
}

static void prepare(lua_State *lua, Definition *definition)
{
    static const char *const needs[] = {"function", "file", "nothing", NULL};
    static const unsigned need_flags[] = {NEEDS_FUNCTION, NEEDS_FILE, 0};
    const Command *namesake = find_exactly(definition->script->session, definition->name);
    if (namesake && namesake->run != run)
        interpreter_fail(lua, "there is a built-in command '%s'", definition->name);

    const char *needed = definition_string(lua, definition, "needs", needs[0]);
    int need = 0;
    while (needs[need] && strcmp(needs[need], needed) != 0)
        need++;
    if (!needs[need])
        interpreter_fail(lua, "'needs' is \"function\", \"file\" or \"nothing\"");
    definition->command = (Command){
        .name = definition->name,
        .usage = definition_string(lua, definition, "usage", ""),
        .summary = definition->help ? definition->help : "A command that a script defined",
        .details = definition_string(lua, definition, "details", ""),
        .flags = EDITS | need_flags[need],
        .run = run,
        .data = definition,
    };
}

static void set_active(Definition *definition, bool active)
{
    Session *session = definition->script->session;
    if (active)
        command_add_group(session, "scripts", (const Command[]){definition->command, {0}});
    else
        command_remove(session, definition->name);
}

const DefinitionKind command_kind = {
    .name = "command",
    .fields = (const SpecField[]){{"run", SPEC_TYPE(FUNCTION), true},
                                  {"usage", SPEC_TYPE(STRING), false},
                                  {"details", SPEC_TYPE(STRING), false},
                                  {"needs", SPEC_TYPE(STRING), false},
                                  {"show", SPEC_TYPE(FUNCTION), false},
                                  {"complete", SPEC_TYPE(FUNCTION) | SPEC_TYPE(TABLE), false},
                                  {0}},
    .prepare = prepare,
    .set_active = set_active,
};
