/* What scripts define: rules, passes, commands, columns and hooks.
 *
 * A definition displaces its namesake, and loading a file again displaces all that the file
 * defined before. Nothing is freed until the session ends, since a paused pass or a running
 * command may still point at what was displaced.
 */
#pragma once

#include "script/handle.h"
#include "session/command.h"

typedef enum Defined {
    DEFINED_RULE,
    DEFINED_PASS,
    DEFINED_COMMAND,
    DEFINED_COLUMN,
    DEFINED_HOOK,
    DEFINED_COUNT
} Defined;

typedef struct Definition {
    Script *script;
    Defined kind;
    const char *name, *help;
    const char *where; /* "rules.lua:12" */
    GQuark origin;     /* the file that was running; earlier files have lower numbers */
    int spec;          /* a reference to a copy of the table that the script gave */

    Pass pass;                   /* of a rule or a pass */
    struct RulePattern *pattern; /* of a rule */
    bool unsafe;                 /* of a rule */
    bool has_failed;             /* of a column */
    Command command;
} Definition;

typedef struct SpecField {
    const char *key;
    unsigned types; /* a set of SPEC_TYPE */
    bool required;
} SpecField;

#define SPEC_TYPE(type) (1U << LUA_T##type)

typedef struct DefinitionKind {
    const char *name;        /* of the function in `mirdbg` */
    const SpecField *fields; /* beside "help"; a function given alone stands for the field "run" */
    /* Each is optional. `prepare` finds the spec on top, and raises an error to refuse it. */
    void (*prepare)(lua_State *lua, Definition *definition);
    void (*set_active)(Definition *definition, bool active);
} DefinitionKind;

extern const DefinitionKind rule_kind, pass_kind, command_kind, column_kind, hook_kind;

void definitions_init(Script *script);
void definitions_clear(Script *script);
/* Adds the defining functions to the table on top. */
void definitions_bind(lua_State *lua);

/* Those in force, by file and then in order of definition. NULL before Lua has started. */
const GPtrArray *definitions_active(const Script *script, Defined kind);
Definition *definitions_find(const Script *script, Defined kind, const char *name);

/* Before a file runs, its old definitions go. If it then fails, they come back. */
size_t definitions_begin_file(Script *script, const char *path);
void definitions_abandon_file(Script *script, const char *path, size_t begun);

/* Pushes a field of the spec, and returns its type. */
int definition_push_field(lua_State *lua, const Definition *definition, const char *key);
/* A string field, which lasts as long as the session. */
const char *definition_string(lua_State *lua, Definition *definition, const char *key,
                              const char *fallback);
/* A copy that lasts as long as the session. */
const char *definition_keep(Definition *definition, const char *text);
