/* Running commands from Lua. */
#include "session/command.h"
#include "script/bind/bind.h"
#include "script/json.h"

/* Keeps a result, so that its text is made only if a script asks for it. */
typedef struct Answer {
    json_t *result;
    const Command *command;
} Answer;

static const char answer_type[] = "a result";

static int free_answer(lua_State *lua)
{
    Answer *answer = luaL_checkudata(lua, 1, answer_type);
    g_clear_pointer(&answer->result, json_decref);
    return 0;
}

static int show_answer(lua_State *lua)
{
    const Answer *answer = lua_touserdata(lua, lua_upvalueindex(1));
    GString *text = interpreter_text(lua);
    if (answer->result)
        command_show(answer->command, answer->result, text);
    if (g_str_has_suffix(text->str, "\n"))
        g_string_truncate(text, text->len - 1);
    return interpreter_push_text(lua);
}

static Answer *push_answer(lua_State *lua)
{
    Answer *answer = lua_newuserdatauv(lua, sizeof *answer, 0);
    *answer = (Answer){0};
    if (luaL_newmetatable(lua, answer_type)) {
        lua_pushcfunction(lua, free_answer);
        lua_setfield(lua, -2, "__gc");
    }
    lua_setmetatable(lua, -2);
    return answer;
}

static void check_allowed(lua_State *lua, const Command *command)
{
    const Scope *scope = &interpreter_script(lua)->scope;
    bool changes = command->flags & (EDITS | LOGGED) || !(command->flags & NEEDS_FUNCTION);
    if (changes || !scope->may_ask || history_has_pending(scope->fn))
        interpreter_require_top(lua, label_printf("run '%s'", command->name).text);
}

static int exec(lua_State *lua)
{
    Script *script = interpreter_script(lua);
    const char *line = luaL_checkstring(lua, 1);
    GError *error = NULL;
    const Command *command = command_of_line(script->session, line, NULL, &error);
    if (!command)
        interpreter_raise(lua, error);
    check_allowed(lua, command);

    Answer *answer = push_answer(lua);
    answer->command = command;
    answer->result = command_call(script->session, command, line, READ_AND_SHOWN, &error);
    if (!answer->result)
        interpreter_raise(lua, error);
    script->exiting |= script->session->quitting;
    interpreter_poll(lua);

    json_to_lua(lua, answer->result);
    lua_createtable(lua, 0, 1);
    lua_pushvalue(lua, -3);
    lua_pushcclosure(lua, show_answer, 1);
    lua_setfield(lua, -2, "__tostring");
    lua_setmetatable(lua, -2);
    return 1;
}

static int list_commands(lua_State *lua)
{
    const GPtrArray *commands = interpreter_script(lua)->session->commands;
    list_new(lua, commands->len);
    for (unsigned i = 0; i < commands->len; i++) {
        const Command *command = commands->pdata[i];
        lua_newtable(lua);
        field_set_string(lua, "name", command->name);
        field_set_string(lua, "usage", command->usage);
        field_set_string(lua, "help", command->summary);
        list_append(lua);
    }
    return 1;
}

const luaL_Reg command_functions[] = {{"exec", exec}, {"commands", list_commands}, {NULL, NULL}};
