#include "script/interpreter.h"

#include "analysis/live/liveness.h"
#include "base/interrupt.h"
#include "base/limits.h"
#include "base/paths.h"
#include "llc/source.h"
#include "script/bind/bind.h"
#include "script/definition.h"
#include "script/rule/rules.h"

#include <lualib.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { INSTRUCTIONS_BETWEEN_POLLS = 10000, STACK_FOR_A_CALL = 3, MEGABYTE = 1000 * 1000 };

#define PRELUDE_NAME "mirdbg's prelude"

static const char helpers_key[] = "mirdbg.helpers";
static const char traceback_title[] = "\nstack traceback:";

static void clear_script(void *part)
{
    Script *script = part;
    if (!script->lua)
        return;
    interrupt_listen(NULL, NULL);
    handles_detach(script);
    lua_close(script->lua);
    handles_clear(script);
    rules_drop_index(script);
    definitions_clear(script);
    g_string_free(script->text, true);
    g_array_unref(script->live);
}

Script *interpreter_of(Session *session)
{
    static const SessionPart part = {.size = sizeof(Script), .clear = clear_script};
    Script *script = session_part(session, &part);
    script->session = session;
    return script;
}

/* Pushes "file:line: " for the innermost line that is the user's. */
static void push_position(lua_State *lua)
{
    lua_Debug frame;
    int level = 1;
    while (lua_getstack(lua, level, &frame) && lua_getinfo(lua, "Sl", &frame) &&
           (frame.currentline < 0 || strcmp(frame.short_src, PRELUDE_NAME) == 0))
        level++;
    luaL_where(lua, level);
}

void interpreter_raise(lua_State *lua, GError *error)
{
    g_string_assign(interpreter_text(lua), error->message);
    g_error_free(error);
    interpreter_poll(lua);
    push_position(lua);
    interpreter_push_text(lua);
    lua_concat(lua, 2);
    lua_error(lua);
    g_assert_not_reached();
}

void interpreter_fail(lua_State *lua, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    GError *error = g_error_new_valist(DIAG_ERROR, DIAG_PLAIN, format, arguments);
    va_end(arguments);
    interpreter_raise(lua, error);
}

void interpreter_require_top(lua_State *lua, const char *action)
{
    /* A finalizer can run in the middle of any binding. */
    bool finalizing = lua_gc(lua, LUA_GCISRUNNING) < 0;
    const char *who = finalizing ? "a finalizer" : interpreter_script(lua)->scope.who;
    if (who)
        interpreter_fail(lua, "%s may not %s", who, action);
}

void interpreter_require_edit(lua_State *lua, const Function *fn)
{
    Script *script = interpreter_script(lua);
    const Scope *scope = &script->scope;
    if (source_compiled(fn))
        interpreter_fail(lua, "the source cannot be changed");
    if (script->edited != fn)
        script->edited = fn, script->edited_bytes = fn->arena.size;
    if (fn->arena.size > script->edited_bytes + script->most_bytes / 2)
        interpreter_fail(lua, "not enough memory: the script's edits have taken %zu MB",
                         (fn->arena.size - script->edited_bytes) / MEGABYTE);
    if (!scope->may_edit || scope->fn != fn)
        interpreter_require_top(lua, scope->may_edit ? "edit another function" : "edit");
}

static void poll_hook(lua_State *lua, G_GNUC_UNUSED lua_Debug *where)
{
    interpreter_poll(lua);
}

/* A hook slows every instruction, so there is none until Ctrl-C. This is safe in a signal handler.
 * Raising again at each instruction gets past any pcall. */
static void poll_at_once(void *lua)
{
    lua_sethook(lua, poll_hook, LUA_MASKCOUNT, 1);
}

/* The signal cannot tell which coroutine is running, so they inherit a hook from their maker. */
static int make_coroutine(lua_State *lua)
{
    lua_sethook(lua, poll_hook, LUA_MASKCOUNT, INSTRUCTIONS_BETWEEN_POLLS);
    return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}

static void wrap_coroutine_maker(lua_State *lua, const char *name)
{
    lua_getglobal(lua, LUA_COLIBNAME);
    lua_getfield(lua, -1, name);
    lua_pushcclosure(lua, make_coroutine, 1);
    lua_setfield(lua, -2, name);
    lua_pop(lua, 1);
}

void interpreter_poll(lua_State *lua)
{
    Script *script = interpreter_script(lua);
    if (!script->exiting && !interrupt_requested())
        return;
    poll_at_once(lua);
    poll_at_once(script->lua);
    push_position(lua);
    lua_pushliteral(lua, "interrupted");
    lua_concat(lua, 2);
    lua_error(lua);
}

GString *interpreter_text(lua_State *lua)
{
    return g_string_truncate(interpreter_script(lua)->text, 0);
}

int interpreter_push_text(lua_State *lua)
{
    const GString *text = interpreter_script(lua)->text;
    lua_pushlstring(lua, text->str, text->len);
    return 1;
}

void interpreter_push_helper(lua_State *lua, const char *name)
{
    if (lua_getfield(lua, LUA_REGISTRYINDEX, helpers_key) != LUA_TTABLE)
        interpreter_fail(lua, "mirdbg's prelude.lua did not load");
    lua_getfield(lua, -1, name);
    lua_remove(lua, -2);
}

static int add_traceback(lua_State *lua)
{
    const char *message = luaL_tolstring(lua, 1, NULL);
    if (strstr(message, traceback_title))
        return 1;
    luaL_traceback(lua, lua, message, 1);
    GString *text = interpreter_text(lua);
    for (Span rest = span_of(lua_tostring(lua, -1)); span_length(rest);) {
        Span line = span_take_line(&rest);
        /* These frames are the way in from C, which tells the user nothing. */
        if (!span_starts(line, "\t[C]: in ?") && !span_starts(line, "\t" PRELUDE_NAME))
            g_string_append_len(text, line.start, span_length(line));
    }
    return interpreter_push_text(lua);
}

static void take_error(lua_State *lua, GError **error)
{
    g_autofree char *message = g_strdup(lua_isstring(lua, -1) ? lua_tostring(lua, -1) : "error");
    /* A syntax error's traceback has no line of the user's. */
    char *traceback = strstr(g_strchomp(message), traceback_title);
    if (traceback && !g_regex_match_simple(":\\d+: in ", traceback, G_REGEX_RAW, 0))
        *traceback = '\0';
    g_set_error_literal(error, DIAG_ERROR, interrupt_requested() ? DIAG_INTERRUPTED : DIAG_PLAIN,
                        message);
}

static bool call_protected(Script *script, lua_CFunction body, void *data, GError **error)
{
    lua_State *lua = script->lua;
    if (!lua_checkstack(lua, STACK_FOR_A_CALL))
        return diag_fail(error, "Lua's stack is full");
    int base = lua_gettop(lua);
    lua_pushcfunction(lua, add_traceback);
    lua_pushcfunction(lua, body);
    lua_pushlightuserdata(lua, data);
    int status = lua_pcall(lua, 1, 0, base + 1);
    bool succeeded = status == LUA_OK || script->exiting;
    if (status == LUA_ERRMEM) {
        lua_gc(lua, LUA_GCCOLLECT);
        diag_fail(error, "not enough memory: Lua may hold %zu MB", script->most_bytes / MEGABYTE);
    } else if (!succeeded) {
        take_error(lua, error);
    }
    lua_settop(lua, base);
    return succeeded;
}

static void push_library_folder(lua_State *lua)
{
    g_autofree char *path = paths_data("lua");
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    lua_pushstring(lua, absolute);
}

static void push_prelude(lua_State *lua)
{
    GError *error = NULL;
    char *path = paths_data("lua/prelude.lua");
    Source *source = source_read(path, &error);
    g_free(path);
    if (!source)
        interpreter_raise(lua, error);
    int status =
        luaL_loadbufferx(lua, source->text.start, span_length(source->text), "=" PRELUDE_NAME, "t");
    source_unref(source);
    if (status != LUA_OK)
        lua_error(lua);
}

static int quote_word(lua_State *lua)
{
    g_autofree char *quoted = command_quote(luaL_checkstring(lua, 1));
    return return_string(lua, quoted);
}

static int open_libraries(lua_State *lua)
{
    luaL_openlibs(lua);
    wrap_coroutine_maker(lua, "create");
    wrap_coroutine_maker(lua, "wrap");
    lua_newtable(lua);
    bind_all(lua);
    lua_setglobal(lua, "mirdbg");

    push_prelude(lua);
    push_library_folder(lua);
    lua_pushfstring(lua, "%s/mirdbg", g_get_user_config_dir());
    lua_pushboolean(lua, interpreter_script(lua)->session->interactive);
    lua_pushcfunction(lua, quote_word);
    lua_call(lua, 4, 1);
    lua_setfield(lua, LUA_REGISTRYINDEX, helpers_key);
    return 0;
}

/* Lua survives a refusal of memory and the rest of mirdbg does not, so Lua must hear of it first.
 */
static size_t memory_allowance(void)
{
    enum { SHARES = 4 };
    struct rlimit space, data;
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_DATA, &data);
    return MIN(LIMIT_SCRIPT_BYTES, MIN(space.rlim_cur, data.rlim_cur) / SHARES);
}

static void *reallocate(void *data, void *block, size_t old_size, size_t size)
{
    Script *script = data;
    size_t others = script->bytes - (block ? old_size : 0);
    void *fresh = NULL;
    if (!size)
        free(block);
    else if (others + size > script->most_bytes || !(fresh = realloc(block, size)))
        return NULL;
    script->bytes = others + size;
    return fresh;
}

static bool start(Script *script, GError **error)
{
    script->lua = luaL_newstate();
    if (!script->lua)
        return diag_fail(error, "there is not enough memory to start Lua");
    script->most_bytes = memory_allowance();
    script->bytes =
        1024 * (size_t)lua_gc(script->lua, LUA_GCCOUNT) + lua_gc(script->lua, LUA_GCCOUNTB);
    lua_setallocf(script->lua, reallocate, script);
    *(Script **)lua_getextraspace(script->lua) = script;
    interrupt_listen(poll_at_once, script->lua);
    handles_init(script);
    script->text = g_string_new(NULL);
    script->live = g_array_new(false, false, sizeof(LiveReg));
    definitions_init(script);
    return call_protected(script, open_libraries, NULL, error);
}

bool interpreter_call(Script *script, Scope scope, lua_CFunction body, void *data, GError **error)
{
    if (!script->lua && !start(script, error))
        return false;
    if (script->depth == 0) {
        lua_sethook(script->lua, NULL, 0, 0);
        script->edited = NULL;
    }
    if (interrupt_requested()) /* its signal has come and gone */
        lua_sethook(script->lua, poll_hook, LUA_MASKCOUNT, INSTRUCTIONS_BETWEEN_POLLS);

    Scope outer = script->scope;
    if (scope.who)
        script->scope = scope;
    script->depth++;
    bool succeeded = call_protected(script, body, data, error);
    if (--script->depth == 0)
        script->exiting = false;
    script->scope = outer;
    return succeeded;
}
