/* `wave opcodes`: which opcodes can be run, and how faithfully. */
#include "command/wave/run.h"

#include <fnmatch.h>

static const char *const support_names[] = {"unsupported", "modelled", "exact"};

json_t *wave_opcodes(Call *call, G_GNUC_UNUSED WaveRun *run, GError **error)
{
    const char *pattern = call->words[1];
    Span stale = pattern ? program_stale_pattern() : (Span){0};
    if (stale.start)
        return diag_fail(error, "the pattern %.*s matches no opcode", SPAN_ARGS(stale)), NULL;
    g_autofree uint64_t *chosen = g_new0(uint64_t, BITSET_WORDS(OPCODE_LIMIT + 1));
    for (unsigned opcode = 1; pattern && opcode < opcode_known_end(); opcode++)
        if (fnmatch(pattern, opcode_name(opcode), 0) == 0)
            bitset_add(chosen, opcode);
    for (const Instr *mi = pattern ? NULL : function_first_instr(call->fn); mi;
         mi = instr_after(mi))
        bitset_add(chosen, mi->opcode);
    json_t *result = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(support_names); i++)
        json_object_set_new(result, support_names[i], json_array());
    for (unsigned opcode = 1; opcode <= OPCODE_LIMIT; opcode++)
        if (bitset_has(chosen, opcode))
            json_array_append_new(json_object_get(result, support_names[opcode_support(opcode)]),
                                  result_string(opcode_name(opcode)));
    return result;
}

void wave_show_opcodes(const json_t *result, GString *out)
{
    enum { WIDTH = 78 };
    for (size_t support = G_N_ELEMENTS(support_names); support-- > 0;) {
        const json_t *names = json_object_get(result, support_names[support]), *name;
        size_t index, column = WIDTH;
        g_string_append_printf(out, "%zu %s%s", json_array_size(names), support_names[support],
                               json_array_size(names) ? ":" : "");
        json_array_foreach (names, index, name) {
            column += 1 + json_string_length(name);
            g_string_append_printf(out, "%s %s", column > WIDTH ? "\n " : "",
                                   json_string_value(name));
            column = column > WIDTH ? 2 + json_string_length(name) : column;
        }
        g_string_append_c(out, '\n');
    }
}
