/* Asking each pass what it would do with an instruction. */
#include "command/analysis.h"
#include "command/groups.h"
#include "session/place.h"
#include "text/read/read.h"

static json_t *ask(const Call *call, const Pass *pass, Instr *mi)
{
    Session *session = call->session;
    bool was_in_pass = session->in_pass;
    session->in_pass = true;
    Opinion opinion = pass_ask(call->fn, pass, &session->passes, mi);
    session->in_pass = was_in_pass;

    json_t *refusals = json_array();
    for (unsigned i = 0; i < opinion.refusals->len; i++)
        json_array_append_new(refusals, result_string(opinion.refusals->pdata[i]));
    json_t *answer =
        json_pack("{so so* so}", "pass", result_string(pass->name), "would",
                  opinion.rewrite ? result_string(opinion.rewrite) : NULL, "refusals", refusals);
    opinion_clear(&opinion);
    return answer;
}

static json_t *ask_passes(const Call *call, Instr *mi, GError **error)
{
    const PassSet *set = &call->session->passes;
    const char *name = call_option(call, "pass");
    const Pass *only = name ? pass_find(set, name, error) : NULL;
    if (name)
        return only ? json_pack("[o]", ask(call, only, mi)) : NULL;
    json_t *answers = json_array();
    for (unsigned i = 0; i < set->passes->len; i++)
        if (!((const Pass *)set->passes->pdata[i])->is_costly)
            json_array_append_new(answers, ask(call, set->passes->pdata[i], mi));
    return answers;
}

/* What keeps a register alive at the cursor or, if it is not live there, after its definition. */
static json_t *explain_life(const Call *call, Reg reg, Instr *definition)
{
    Instr *cursor = session_cursor(call->session);
    json_t *life = cursor ? analysis_why_live(call->fn, reg, cursor) : NULL;
    return life || !definition ? life : analysis_why_live(call->fn, reg, definition);
}

static json_t *run_why(Call *call, GError **error)
{
    const char *place = call->words[0];
    Reg reg = NO_REG;
    bool names_reg = place && parse_reg(call->fn, place, &reg, NULL);
    json_auto_t *life = names_reg ? explain_life(call, reg, place_find(call, place, NULL)) : NULL;
    Instr *mi = place_find(call, place, life ? NULL : error);
    json_t *answers = mi ? ask_passes(call, mi, error) : life ? json_array() : NULL;
    if (!answers)
        return NULL;
    return json_pack("{so* so sO*}", "instr", mi ? result_instr(call->fn, mi) : NULL, "passes",
                     answers, "live", life);
}

static void show_why(const json_t *result, GString *out)
{
    g_autoptr(GString) silent = g_string_new(NULL);
    size_t index, inner;
    const json_t *answer, *refusal;
    if (json_object_get(result, "instr"))
        result_show_instr(json_object_get(result, "instr"), out);
    json_array_foreach (json_object_get(result, "passes"), index, answer) {
        const char *pass = result_text(answer, "pass");
        const json_t *refusals = json_object_get(answer, "refusals");
        if (json_object_get(answer, "would"))
            g_string_append_printf(out, "%s would take this step: %s\n", pass,
                                   result_text(answer, "would"));
        else if (!json_array_size(refusals))
            g_string_append_printf(silent, "%s%s", silent->len ? ", " : "", pass);
        json_array_foreach (refusals, inner, refusal)
            g_string_append_printf(out, "%s: %s\n", pass, json_string_value(refusal));
    }
    if (silent->len)
        g_string_append_printf(out, "Nothing here concerns %s.\n", silent->str);
    g_string_append(out, result_text(json_object_get(result, "live"), "text"));
}

const Command why_commands[] = {
    {"why", "[--pass=PASS] [PLACE]", "Say what each pass would do at a place, or what stops it",
     "The answer comes from the passes themselves, and from any Lua rules, which make the rewrite "
     "and take it back. Given a register, it also names the definition and the use that keep it "
     "alive at the cursor.",
     NEEDS_FUNCTION, .run = run_why, .show = show_why},
    {0},
};
