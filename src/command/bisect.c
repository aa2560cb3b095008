#include "command/bisect.h"

#include "check/bisect.h"
#include "check/workers.h"
#include "command/check/check.h"

static json_t *describe_undecided(const GArray *undecided)
{
    json_t *states = json_array();
    for (unsigned i = 0; i < undecided->len; i++) {
        const UndecidedState *each = &g_array_index(undecided, UndecidedState, i);
        json_t *state =
            each->revision ? result_revision(each->revision) : json_pack("{ss}", "pass", "source");
        json_object_set_new(state, "cause", result_string(each->cause.text));
        json_array_append_new(states, state);
    }
    return states;
}

static void describe_obstacle(const Bisection *bisection, json_t *result)
{
    json_auto_t *obstacle = bisection->obstacle ? trial_result(bisection->obstacle) : NULL;
    const char *cause = g_array_index(bisection->undecided, UndecidedState, 0).cause.text;
    json_object_set_new(result, "cause", result_string(cause));
    json_object_set_new(result, "summary",
                        result_string(label_printf("undecided: %s", cause).text));
    json_object_set(result, "at", json_object_get(obstacle, "at"));
    json_object_set(result, "unproved", json_object_get(obstacle, "unproved"));
}

static json_t *describe_bisection(const Bisection *bisection)
{
    const Trial *trial = bisection->trial ? bisection->trial : bisection->obstacle;
    json_t *result = trial ? trial_result(trial) : json_object();
    json_object_set_new(result, "verdict", json_string(verdict_name(bisection->verdict)));
    if (bisection->culprit) {
        json_object_set_new(result, "pass", result_string(bisection->culprit->pass));
        json_object_set_new(result, "state", result_revision(bisection->culprit));
    } else if (bisection->undecided->len) {
        describe_obstacle(bisection, result);
    }
    json_object_update_new(
        result, json_pack("{ss si si so}", "reference", bisection->from_source ? "source" : "first",
                          "checks", bisection->checks, "proofs", bisection->proved, "undecided",
                          describe_undecided(bisection->undecided)));
    return result;
}

/* Under `all`, workers bisect every function when the first one's turn comes. */
typedef struct BisectJobs {
    GPtrArray *functions; /* the largest first, so that no core is left with one at the end */
    Effort effort;
} BisectJobs;

/* A witness cannot leave the worker, so a function that differs is left to be done again. */
static char *bisect_in_worker(unsigned index, void *data)
{
    const BisectJobs *jobs = data;
    Function *fn = jobs->functions->pdata[index];
    g_auto(Bisection) bisection;
    if (!bisect_run(fn, history_current(fn), jobs->effort, &bisection, NULL) || bisection.culprit)
        return NULL;
    json_auto_t *result = describe_bisection(&bisection);
    GString *text = g_string_new(NULL);
    result_encode(result, text);
    return g_string_free(text, false);
}

static int compare_sizes(const void *a, const void *b)
{
    const Function *left = *(Function *const *)a, *right = *(Function *const *)b;
    return (left->size < right->size) - (left->size > right->size);
}

static void clear_answers(void *answers)
{
    g_clear_pointer((GHashTable **)answers, g_hash_table_unref);
}

/* From each Function to its result, as text. */
static GHashTable *answers_of(Session *session)
{
    static const SessionPart part = {
        .size = sizeof(GHashTable *), .clear = clear_answers, .per_module = true};
    GHashTable **answers = session_part(session, &part);
    if (!*answers)
        *answers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return *answers;
}

static bool bisect_all(Session *session, Effort effort, GError **error)
{
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    g_ptr_array_extend(functions, session->module->functions, NULL, NULL);
    g_ptr_array_sort(functions, compare_sizes);
    if (!bisect_prepare(functions->pdata[functions->len - 1], error))
        return false;
    g_autoptr(GPtrArray) results = workers_run(
        functions->len, bisect_in_worker, &(BisectJobs){functions, effort}, "bisecting", error);
    for (unsigned i = 0; results && i < functions->len; i++)
        g_hash_table_insert(answers_of(session), functions->pdata[i],
                            g_steal_pointer(&results->pdata[i]));
    return results;
}

static json_t *bisect_here(Call *call, Effort effort, GError **error)
{
    g_auto(Bisection) bisection;
    if (!bisect_run(call->fn, history_current(call->fn), effort, &bisection, error))
        return NULL;
    json_t *result = describe_bisection(&bisection);
    if (bisection.fn != call->fn) {
        json_object_set_new(result, "callee", result_string(bisection.fn->name));
        if (!call->repeated)
            session_select(call->session, bisection.fn);
    }
    if (bisection.culprit) {
        check_remember(call->session, bisection.trial);
        history_goto(bisection.fn, bisection.culprit);
    }
    return result;
}

json_t *bisect_command_run(Call *call, GError **error)
{
    const GPtrArray *functions = call->session->module->functions;
    bool is_one_of_many = call->repeated && functions->len > 1;
    Effort effort;
    if (!check_read_effort(call, &effort, error) ||
        (is_one_of_many && call->fn == functions->pdata[0] &&
         !bisect_all(call->session, effort, error)))
        return NULL;
    const char *answer =
        is_one_of_many ? g_hash_table_lookup(answers_of(call->session), call->fn) : NULL;
    json_t *result = answer ? json_loads(answer, 0, NULL) : bisect_here(call, effort, error);
    if (result)
        check_raise_status(call->session, result);
    return result;
}

static void show_undecided(const json_t *result, GString *out)
{
    const json_t *undecided = json_object_get(result, "undecided"),
                 *first = json_array_get(undecided, 0);
    bool lacks_source = first && !json_object_get(first, "number");
    const json_t *state = json_array_get(undecided, lacks_source);
    size_t count = json_array_size(undecided) - lacks_source;
    if (lacks_source)
        g_string_append_printf(out, "The source cannot be the reference: %s.\n",
                               result_text(first, "cause"));
    if (state)
        g_string_append_printf(out, "%zu state%s could not be judged, first [%ld] %s: %s.\n", count,
                               result_plural(count), result_number(state, "number"),
                               result_text(state, "pass"), result_text(state, "cause"));
    if (json_object_get(result, "at"))
        version_show_instr(json_object_get(result, "at"), out);
    if (json_object_get(result, "unproved"))
        version_show_instr(json_object_get(result, "unproved"), out);
}

static void show_rest(const json_t *result, GString *out)
{
    const json_t *undecided = json_object_get(result, "undecided");
    long count = result_number(result, "checks");
    for (size_t i = 0; i < json_array_size(undecided); i++)
        count -= json_object_get(json_array_get(undecided, i), "number") != NULL;
    if (count)
        g_string_append_printf(out, "No difference was found in %ld state%s.\n", count,
                               result_plural(count));
}

void bisect_command_show(const json_t *result, GString *out)
{
    const json_t *state = json_object_get(result, "state");
    long checks = result_number(result, "checks"), proofs = result_number(result, "proofs");
    if (json_object_get(result, "callee"))
        g_string_append_printf(out, "It calls %s, which is wrong by itself. In that function:\n",
                               result_text(result, "callee"));
    if (state) {
        if (result_number(state, "number"))
            g_string_append_printf(
                out, "%s is the first pass to change the result. Now at its state, %ld: %s\n",
                result_text(result, "pass"), result_number(state, "number"),
                result_text(state, "summary"));
        else
            g_string_append_printf(out,
                                   "%s, or an IR pass before it, changes the result of the "
                                   "source. Now at its state, 0.\n",
                                   result_text(result, "pass"));
        trial_show(result, out);
        show_undecided(result, out);
    } else if (json_object_get(result, "cause")) {
        g_string_append(out, "Undecided. ");
        show_undecided(result, out);
        show_rest(result, out);
    } else {
        g_string_append_printf(
            out, "Same as the %s in %ld state%s, of which %ld %s proved.\n",
            g_str_equal(result_text(result, "reference"), "source") ? "source" : "first state",
            checks, result_plural(checks), proofs, proofs == 1 ? "was" : "were");
        if (proofs < checks)
            trial_show(result, out);
    }
}

void bisect_command_tally(const json_t *result, json_t *totals)
{
    const char *verdict = result_text(result, "verdict");
    for (Verdict each = VERDICT_SAME; each <= VERDICT_UNDECIDED; each++) {
        const char *name = verdict_name(each);
        json_object_set_new(totals, name,
                            json_integer(result_number(totals, name) + g_str_equal(name, verdict)));
    }
    if (json_object_get(result, "pass") && !json_object_get(totals, "first"))
        json_object_set_new(totals, "first",
                            json_pack("{sO sO}", "name", json_object_get(result, "function"),
                                      "pass", json_object_get(result, "pass")));
}

void bisect_command_show_totals(const json_t *totals, GString *out)
{
    const json_t *first = json_object_get(totals, "first");
    g_string_append_printf(out, "Verdicts: %ld same, %ld differ, %ld undecided",
                           result_number(totals, "same"), result_number(totals, "differs"),
                           result_number(totals, "undecided"));
    if (first)
        g_string_append_printf(out, "; first %s at %s", result_text(first, "name"),
                               result_text(first, "pass"));
    g_string_append(out, ".\n");
}
