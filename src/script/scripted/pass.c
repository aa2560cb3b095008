/* mirdbg.pass: passes written in Lua. */
#include "script/bind/bind.h"
#include "script/definition.h"
#include "script/runaway.h"
#include "text/print.h"

typedef struct Progress {
    int state;             /* a reference to what `begin` returned */
    const Revision *start; /* for a pass that is one step */
    bool offered;
} Progress;

typedef struct Visit {
    PassRun *run;
    Instr *mi;
    EditMark mark;
    bool succeeded;
} Visit;

static bool call(Visit *visit, lua_CFunction body, bool may_edit)
{
    PassRun *run = visit->run;
    const Definition *definition = run->pass->data;
    Scope scope = {
        .who = may_edit ? "a pass" : "the `begin` of a pass", .fn = run->fn, .may_edit = may_edit};
    return interpreter_call(definition->script, scope, body, visit, &run->error) &&
           visit->succeeded;
}

static bool is_false(lua_State *lua, int index)
{
    return lua_isboolean(lua, index) && !lua_toboolean(lua, index);
}

static int call_begin(lua_State *lua)
{
    Visit *visit = lua_touserdata(lua, 1);
    PassRun *run = visit->run;
    if (definition_push_field(lua, run->pass->data, "begin") == LUA_TNIL) {
        lua_newtable(lua);
        lua_pushnil(lua);
    } else {
        push_function(lua, run->fn);
        lua_call(lua, 1, 2);
    }
    if (is_false(lua, -2)) {
        pass_refuse(run, "%s", luaL_optstring(lua, -1, "its `begin` declined the function"));
        return 0;
    }
    lua_pop(lua, 1);
    Progress progress = {luaL_ref(lua, LUA_REGISTRYINDEX), history_current(run->fn), false};
    run->state = g_memdup2(&progress, sizeof progress);
    visit->succeeded = true;
    return 0;
}

static bool begin(PassRun *run)
{
    return call(&(Visit){.run = run}, call_begin, false);
}

static void end(PassRun *run)
{
    const Definition *definition = run->pass->data;
    const Progress *progress = run->state;
    if (lua_checkstack(definition->script->lua, 2))
        luaL_unref(definition->script->lua, LUA_REGISTRYINDEX, progress->state);
    g_free(run->state);
}

/* The two results on top say what became of a call: its edits stand unless the first is false, and
 * the first string among them is the reason. */
static bool conclude(lua_State *lua, const Visit *visit, const Label *summary)
{
    PassRun *run = visit->run;
    int words = lua_type(lua, -2) == LUA_TSTRING ? -2 : -1;
    const char *reason = lua_type(lua, words) == LUA_TSTRING ? lua_tostring(lua, words) : NULL;
    if (is_false(lua, -2) || edit_mark(run->fn) == visit->mark)
        return reason && pass_refuse(run, "%s", reason);
    Instr *focus = history_pending_focus(run->fn);
    return pass_rewrote(run, focus, *summary, "%s", reason ? reason : run->pass->help);
}

static int call_visit(lua_State *lua)
{
    Visit *visit = lua_touserdata(lua, 1);
    PassRun *run = visit->run;
    definition_push_field(lua, run->pass->data, "visit");
    push_instr(lua, run->fn, visit->mi);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, ((Progress *)run->state)->state);
    Opcode opcode = visit->mi->opcode;
    lua_call(lua, 2, 2);
    Label summary;
    if (edit_mark(run->fn) != visit->mark)
        summary = label_printf("%s at line %u", opcode_name(opcode), visit->mi->line);
    visit->succeeded = conclude(lua, visit, &summary);
    return 0;
}

static bool visit_instr(PassRun *run, Instr *mi)
{
    unsigned first_new = instr_count(run->fn);
    Visit visit = {.run = run, .mi = mi, .mark = edit_mark(run->fn)};
    return call(&visit, call_visit, true) && runaway_count(run, run->pass->name, mi, first_new);
}

static int call_run(lua_State *lua)
{
    Visit *visit = lua_touserdata(lua, 1);
    PassRun *run = visit->run;
    definition_push_field(lua, run->pass->data, "run");
    push_function(lua, run->fn);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, ((Progress *)run->state)->state);
    lua_call(lua, 2, 2);
    visit->succeeded = conclude(lua, visit, &(Label){"the whole function"});
    return 0;
}

static Instr *offer_once(PassRun *run)
{
    Progress *progress = run->state;
    if (progress->offered)
        return NULL;
    progress->offered = true;
    return function_first_instr(run->fn);
}

static bool visit_function(PassRun *run, G_GNUC_UNUSED Instr *mi)
{
    const Progress *progress = run->state;
    return history_current(run->fn) == progress->start &&
           call(&(Visit){.run = run, .mark = edit_mark(run->fn)}, call_run, true);
}

static void prepare(lua_State *lua, Definition *definition)
{
    bool is_whole = definition_push_field(lua, definition, "run") != LUA_TNIL;
    if (is_whole == (definition_push_field(lua, definition, "visit") != LUA_TNIL))
        interpreter_fail(lua, "a pass needs either 'visit' or 'run'");
    const Pass *found = pass_find(&definition->script->session->passes, definition->name, NULL);
    if (found && found->begin != begin && g_str_equal(found->name, definition->name))
        interpreter_fail(lua, "there is a built-in pass '%s'", definition->name);

    definition->pass = (Pass){
        .name = definition->name,
        .help = definition->help ? definition->help : "A pass that a script defined",
        .begin = begin,
        .next = is_whole ? offer_once : NULL,
        .visit = is_whole ? visit_function : visit_instr,
        .end = end,
        .is_costly = is_whole,
        .data = definition,
    };
}

static void set_active(Definition *definition, bool active)
{
    GPtrArray *passes = definition->script->session->passes.passes;
    if (active)
        g_ptr_array_add(passes, &definition->pass);
    else
        g_ptr_array_remove(passes, &definition->pass);
}

const DefinitionKind pass_kind = {
    .name = "pass",
    .fields = (const SpecField[]){{"begin", SPEC_TYPE(FUNCTION), false},
                                  {"visit", SPEC_TYPE(FUNCTION), false},
                                  {"run", SPEC_TYPE(FUNCTION), false},
                                  {0}},
    .prepare = prepare,
    .set_active = set_active,
};
