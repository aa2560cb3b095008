/* The `break` command. */
#include "command/groups.h"
#include "session/breakpoints.h"

static json_t *run_break(Call *call, GError **error)
{
    const GArray *list = break_list(call->session);
    const char *deleted = call_option(call, "delete");
    if ((deleted && !break_delete(call->session, deleted, error)) ||
        (call->count && !break_add(call->session, call->words[0], error)))
        return NULL;
    json_t *entries = json_array();
    for (unsigned i = 0; i < list->len; i++) {
        const Breakpoint *breakpoint = &g_array_index(list, Breakpoint, i);
        json_array_append_new(entries, json_pack("{si so}", "number", breakpoint->number, "on",
                                                 result_string(breakpoint->text)));
    }
    return json_pack("{so}", "breakpoints", entries);
}

static void show_break(const json_t *result, GString *out)
{
    size_t index;
    const json_t *entry, *entries = json_object_get(result, "breakpoints");
    json_array_foreach (entries, index, entry)
        g_string_append_printf(out, "%3ld  %s\n", result_number(entry, "number"),
                               result_text(entry, "on"));
    if (!json_array_size(entries))
        g_string_append(out, "There are no breakpoints.\n");
}

const Command break_commands[] = {
    {"break", "[--delete=N] [TEXT]", "Make 'run' and 'continue' stop before a step",
     "TEXT is a pass, to stop before its first step; rule:NAME, before each firing; an opcode or a "
     "register, before each step that touches an instruction which has it; or 'if' and a Lua "
     "expression, which sees the function as the step would leave it and the step's instruction as "
     "mi. Then 'step' takes the step and 'skip' passes it over.\n\n"
     "With no TEXT it lists the breakpoints. --delete takes a number or 'all'.",
     LOGGED, .run = run_break, .show = show_break},
    {0},
};
