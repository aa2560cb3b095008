#include "script/observer.h"

#include "script/bind/bind.h"
#include "script/definition.h"

typedef struct Observation {
    Definition *definition;
    Function *fn;
    Instr *mi;
    const Revision *step;
    char *cell;
} Observation;

static const SpecField run_only[] = {{"run", SPEC_TYPE(FUNCTION), true}, {0}};

static Definition *find_column(Session *session, unsigned column)
{
    const GPtrArray *columns = definitions_active(interpreter_of(session), DEFINED_COLUMN);
    return columns && column < columns->len ? columns->pdata[column] : NULL;
}

const char *observer_column_title(Session *session, unsigned column)
{
    const Definition *definition = find_column(session, column);
    return definition ? definition->name : NULL;
}

static int call_column(lua_State *lua)
{
    Observation *observation = lua_touserdata(lua, 1);
    definition_push_field(lua, observation->definition, "run");
    push_instr(lua, observation->fn, observation->mi);
    lua_call(lua, 1, 1);
    const char *text = lua_toboolean(lua, -1) ? luaL_tolstring(lua, -1, NULL) : "";
    observation->cell = g_strdelimit(diag_printable(span_of(text)), "\n\t", ' ');
    return 0;
}

/* A column is called for every row on every redraw, so it gets to fail only once. */
char *observer_column_cell(Session *session, unsigned column, Function *fn, Instr *mi)
{
    Observation observation = {.definition = find_column(session, column), .fn = fn, .mi = mi};
    Definition *definition = observation.definition;
    if (!definition || definition->has_failed)
        return g_strdup("?");
    g_autoptr(GError) error = NULL;
    if (interpreter_call(definition->script, (Scope){.who = "a column", .fn = fn}, call_column,
                         &observation, &error))
        return observation.cell;
    definition->has_failed = true;
    g_prefix_error(&error, "the column '%s' is off until it is defined again: ", definition->name);
    session_report(session, error);
    return g_strdup("?");
}

const DefinitionKind column_kind = {.name = "column", .fields = run_only};

static int call_hook(lua_State *lua)
{
    const Observation *observation = lua_touserdata(lua, 1);
    definition_push_field(lua, observation->definition, "run");
    push_revision(lua, observation->fn, observation->step);
    lua_call(lua, 1, 0);
    return 0;
}

static bool hear_step(G_GNUC_UNUSED Session *session, Function *fn, Revision *step, void *data,
                      GError **error)
{
    Script *script = data;
    const GPtrArray *hooks = definitions_active(script, DEFINED_HOOK);
    Scope scope = {.who = "a hook", .fn = fn, .may_ask = true};
    for (unsigned i = 0; i < hooks->len; i++) {
        Observation observation = {.definition = hooks->pdata[i], .fn = fn, .step = step};
        if (!interpreter_call(script, scope, call_hook, &observation, error))
            return false;
    }
    return true;
}

static void set_hook_active(Definition *definition, bool active)
{
    Script *script = definition->script;
    if (active && !script->hears_steps) {
        script->hears_steps = true;
        session_on_step(script->session, hear_step, script);
    }
}

const DefinitionKind hook_kind = {
    .name = "on_step", .fields = run_only, .set_active = set_hook_active};
