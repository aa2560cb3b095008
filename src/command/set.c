/* The command that shows and sets the passes' switches. */
#include "command/groups.h"

static bool assign(Switches *switches, char **words, GError **error)
{
    g_autofree char *joined = g_strjoinv("=", words);
    g_auto(GStrv) halves = g_strsplit(joined, "=", 2);
    if (!halves[0] || !halves[1])
        return diag_fail(error, "give a switch and a value, as in: set lower.whole-wave=off");
    const char *value = halves[1] + strspn(halves[1], "=");
    if (g_str_equal(halves[0], "like"))
        return switch_set_like(switches, value, error);
    return switch_set(switches, halves[0], value, error);
}

static json_t *run_set(Call *call, GError **error)
{
    Switches *switches = &call->session->passes.switches, before = *switches;
    if (call->count && !assign(switches, call->words, error))
        return NULL;
    json_t *list = json_array();
    for (const Switch *row = switch_table; row->name; row++) {
        const char *value = switch_value(switches, row);
        if (!call->count || value != switch_value(&before, row))
            json_array_append_new(list,
                                  json_pack("{ss ss s[ss] ss ss}", "name", row->name, "value",
                                            value, "values", row->values[0], row->values[1],
                                            "llvm22", row->values[row->llvm22], "help", row->help));
    }
    return json_pack("{so}", "switches", list);
}

static void show_set(const json_t *result, GString *out)
{
    size_t index;
    const json_t *row;
    json_array_foreach (json_object_get(result, "switches"), index, row) {
        const json_t *values = json_object_get(row, "values");
        const char *value = result_text(row, "value"),
                   *first = json_string_value(json_array_get(values, 0));
        const char *other =
            g_str_equal(value, first) ? json_string_value(json_array_get(values, 1)) : first;
        g_string_append_printf(out, "%s=%s (or %s)\n    %s\n", result_text(row, "name"), value,
                               other, result_text(row, "help"));
    }
}

const Command set_commands[] = {
    {"set", "[SWITCH [VALUE]]", "Show the switches, or set one",
     "Most switches turn one LLVM review's patch on or off. 'set SWITCH=VALUE' works too. "
     "'set like llvm22' sets them all to what LLVM 22 does, and 'set like reviews' to the "
     "defaults.",
     LOGGED, .run = run_set, .show = show_set},
    {0},
};
