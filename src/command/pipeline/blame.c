/* The blame command. */
#include "command/pipeline/pipeline.h"

#include "compare/blame.h"
#include "llc/timeline.h"
#include "session/place.h"

/* NULL if there is no reason for any. */
static const char *find_doubt(const Function *fn, const Blame *blame)
{
    if (blame->unsure)
        return "the text leaves open what this was before that pass";
    if (timeline_is_blurred(fn, blame->revision))
        return "the dump of an earlier pass could not be read, and this may be its work";
    const char *pass = blame->revision->pass;
    bool makes_the_function = timeline_pass_selects(pass);
    if (!blame->revision->parent && *pass && !makes_the_function)
        return "the log starts there, so an earlier pass may have made it";
    return NULL;
}

static json_t *describe_blame(const Function *fn, const Blame *blame)
{
    static const char *const kinds[] = {"created", "changed", "renamed", "allocated", "moved"};
    json_t *entry = pipeline_describe(blame->revision);
    json_object_set_new(entry, "did", json_string(kinds[blame->kind]));
    json_object_set_new(entry, "text", result_string(blame->text));
    const char *doubt = find_doubt(fn, blame);
    if (doubt)
        json_object_set_new(entry, "doubt", json_string(doubt));
    return entry;
}

json_t *pipeline_blame(Call *call, GError **error)
{
    Instr *mi = place_find(call, call->words[0], error);
    if (!mi)
        return NULL;
    g_autoptr(GArray) blames = blame_instr(call->fn, mi);
    json_t *entries = json_array();
    bool sure = true;
    for (unsigned i = 0; i < blames->len; i++) {
        json_t *entry = describe_blame(call->fn, &g_array_index(blames, Blame, i));
        sure &= !json_object_get(entry, "doubt");
        json_array_append_new(entries, entry);
    }
    return json_pack("{sO sb so so}", "pass", json_object_get(json_array_get(entries, 0), "pass"),
                     "sure", sure, "instr", result_instr(call->fn, mi), "history", entries);
}

void pipeline_show_blame(const json_t *result, GString *out)
{
    size_t i;
    json_t *entry;
    json_array_foreach (json_object_get(result, "history"), i, entry) {
        bool as_read = g_str_equal(result_text(entry, "pass"), "as read");
        g_string_append_printf(out, "%4ld  %s%s%s\n        %s\n", result_number(entry, "state"),
                               as_read ? "" : result_text(entry, "did"), as_read ? "" : " by ",
                               result_text(entry, "pass"), result_text(entry, "text"));
        if (json_object_get(entry, "doubt"))
            g_string_append_printf(out, "        Unsure: %s.\n", result_text(entry, "doubt"));
    }
}
