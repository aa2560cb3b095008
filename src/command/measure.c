/* The command measure. */
#include "session/measure.h"

#include "base/interrupt.h"
#include "command/groups.h"
#include "session/open.h"

static const char *const figures[] = {"instrs", "vgprs", "sgprs", "agprs", "waves"};

typedef struct FolderSurvey {
    Session *session;
    const Pass *pass;
    bool checks;
    json_t *changed, *firings, *verdicts, *errors;
    unsigned files, functions;
} FolderSurvey;

static void clear_survey(FolderSurvey *survey)
{
    json_decref(survey->changed);
    json_decref(survey->firings);
    json_decref(survey->verdicts);
    json_decref(survey->errors);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FolderSurvey, clear_survey)

static void add_to(json_t *totals, const char *key, long amount)
{
    json_object_set_new(totals, key, json_integer(result_number(totals, key) + amount));
}

static json_t *describe_size(CodeSize size)
{
    return json_pack("{si si si si si}", "instrs", size.instrs, "vgprs", size.peak.vgprs, "sgprs",
                     size.peak.sgprs, "agprs", size.peak.agprs, "waves", size.waves);
}

static void note_change(FolderSurvey *survey, Function *fn, const Measurement *measured)
{
    const Revision *step = history_current(fn);
    for (unsigned i = 0; i < measured->firings; i++, step = step->parent)
        add_to(survey->firings, step->pass, 1);
    const Trial *trial = measured->trial;
    bool is_illegal = measured->after.faults > measured->before.faults;
    const char *verdict = is_illegal ? "illegal"
                          : trial    ? verdict_name(trial->judgement.verdict)
                                     : "unchecked";
    add_to(survey->verdicts, verdict, 1);
    json_array_append_new(survey->changed,
                          json_pack("{so so si so so ss so}", "file",
                                    result_string(fn->module->source->name), "name",
                                    result_string(fn->name), "firings", measured->firings, "before",
                                    describe_size(measured->before), "after",
                                    describe_size(measured->after), "verdict", verdict, "summary",
                                    result_string(is_illegal ? "illegal: `verify` finds a new fault"
                                                  : trial    ? trial_summary(trial).text
                                                             : verdict)));
}

/* One bad file or one failing function does not end the survey, but Ctrl-C does. */
static void note_error(FolderSurvey *survey, const char *path, const GError *fault)
{
    g_autofree char *text = strstr(fault->message, path)
                                ? g_strdup(fault->message)
                                : g_strconcat(path, ": ", fault->message, NULL);
    json_array_append_new(survey->errors, result_string(text));
}

static void survey_file(FolderSurvey *survey, const char *path)
{
    g_autoptr(GError) fault = NULL;
    g_autoptr(Module) module = session_load(survey->session, path, &fault);
    survey->files++;
    if (!module)
        return note_error(survey, path, fault);
    for (unsigned i = 0; i < module->errors->len; i++)
        note_error(survey, path, module->errors->pdata[i]);
    for (unsigned i = 0; i < module->functions->len && !interrupt_requested(); i++) {
        Function *fn = module->functions->pdata[i];
        g_auto(Measurement) measured = {0};
        progress_report(path, i, module->functions->len);
        survey->functions++;
        survey->session->in_pass = true;
        measure_pass(&measured, fn, survey->pass, &survey->session->passes, survey->checks, &fault);
        survey->session->in_pass = false;
        if (fault) {
            g_prefix_error(&fault, "in %s: ", fn->name);
            note_error(survey, path, fault);
            g_clear_error(&fault);
        } else if (measured.firings) {
            note_change(survey, fn, &measured);
        }
    }
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool add_paths(GPtrArray *paths, const char *word, const char *glob, GError **error)
{
    if (!g_file_test(word, G_FILE_TEST_IS_DIR))
        return g_ptr_array_add(paths, g_strdup(word)), true;
    g_autoptr(GDir) folder = g_dir_open(word, 0, error);
    if (!folder)
        return false;
    unsigned first = paths->len;
    for (const char *name; (name = g_dir_read_name(folder));)
        if (g_pattern_match_simple(glob, name))
            g_ptr_array_add(paths, g_build_filename(word, name, NULL));
    if (paths->len == first)
        return diag_fail(error, "%s has no file like %s", word, glob);
    qsort(paths->pdata + first, paths->len - first, sizeof *paths->pdata, compare_paths);
    return true;
}

static json_t *sum_savings(const json_t *changed)
{
    json_t *saved = json_object();
    for (size_t f = 0; f < G_N_ELEMENTS(figures); f++) {
        long less = 0;
        for (size_t i = 0; i < json_array_size(changed); i++)
            less +=
                result_number(json_object_get(json_array_get(changed, i), "before"), figures[f]) -
                result_number(json_object_get(json_array_get(changed, i), "after"), figures[f]);
        add_to(saved, figures[f], g_str_equal(figures[f], "waves") ? -less : less);
    }
    return saved;
}

static json_t *run_measure(Call *call, GError **error)
{
    Session *session = call->session;
    const Pass *pass = pass_find(&session->passes, call->words[0], error);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (int i = 1; pass && i < call->count; i++)
        if (!add_paths(paths, call->words[i], call_option(call, "glob") ?: "*.mir", error))
            return NULL;
    if (!pass)
        return NULL;
    g_auto(FolderSurvey) survey = {
        .session = session,
        .pass = pass,
        .checks = !call_option(call, "no-check"),
        .changed = json_array(),
        .firings = json_object(),
        .verdicts = json_object(),
        .errors = json_array(),
    };
    for (unsigned i = 0; i < paths->len && !interrupt_requested(); i++)
        survey_file(&survey, paths->pdata[i]);
    if (!interrupt_check(error))
        return NULL;
    if (json_array_size(survey.errors))
        session_raise_status(session, STATUS_BAD_INPUT);
    if (result_number(survey.verdicts, "differs") || result_number(survey.verdicts, "illegal"))
        session_raise_status(session, STATUS_FAULT);
    if (result_number(survey.verdicts, "undecided"))
        session_raise_status(session, STATUS_UNDECIDED);
    return json_pack("{so si si sO sO so sO sO}", "pass", result_string(call->words[0]), "files",
                     survey.files, "functions", survey.functions, "changed", survey.changed,
                     "firings", survey.firings, "saved", sum_savings(survey.changed), "verdicts",
                     survey.verdicts, "errors", survey.errors);
}

static void show_change(const json_t *change, GString *out)
{
    const json_t *before = json_object_get(change, "before"),
                 *after = json_object_get(change, "after");
    g_string_append_printf(out, "%7ld", result_number(change, "firings"));
    for (size_t f = 0; f < G_N_ELEMENTS(figures); f++) {
        long more = result_number(after, figures[f]) - result_number(before, figures[f]);
        g_string_append_printf(out, more ? " %+6ld" : " %6ld", more);
    }
    g_string_append_printf(out, "  %s: %s\n", result_text(change, "name"),
                           result_text(change, "summary"));
}

static void show_measure(const json_t *result, GString *out)
{
    const json_t *changed = json_object_get(result, "changed"), *each;
    const char *file = NULL, *key;
    size_t i, count = json_array_size(changed);
    g_string_append(out, count ? "firings instrs  VGPRs  SGPRs  AGPRs  waves\n" : "");
    json_array_foreach (changed, i, each) {
        if (g_strcmp0(file, result_text(each, "file")) != 0)
            g_string_append_printf(out, "%s\n", file = result_text(each, "file"));
        show_change(each, out);
    }
    json_array_foreach (json_object_get(result, "errors"), i, each)
        g_string_append_printf(out, "%s\n", json_string_value(each));
    long functions = result_number(result, "functions"), files = result_number(result, "files");
    g_string_append_printf(out, "%s changed %zu of %ld function%s in %ld file%s.\n",
                           result_text(result, "pass"), count, functions, result_plural(functions),
                           files, result_plural(files));
    if (!count)
        return;
    json_object_foreach (json_object_get(result, "firings"), key, each)
        g_string_append_printf(out, "%7lld  %s\n", json_integer_value(each), key);
    const json_t *saved = json_object_get(result, "saved");
    g_string_append_printf(
        out, "Saved: instructions %ld, VGPRs %ld, SGPRs %ld, AGPRs %ld. Waves gained: %ld.\n",
        result_number(saved, "instrs"), result_number(saved, "vgprs"),
        result_number(saved, "sgprs"), result_number(saved, "agprs"),
        result_number(saved, "waves"));
    const char *separator = "Verdicts: ";
    json_object_foreach (json_object_get(result, "verdicts"), key, each) {
        g_string_append_printf(out, "%s%lld %s", separator, json_integer_value(each), key);
        separator = ", ";
    }
    g_string_append(out, ".\n");
}

const Command measure_commands[] = {
    {.name = "measure",
     .usage = "[--no-check] [--glob=PATTERN] PASS FILE...",
     .summary = "Run a rule or a pass over many files, and sum up what it does",
     .details =
         "PASS is rule:NAME for one Lua rule, rule:* for all of them, or any other pass. A FILE "
         "that "
         "is a folder stands for its .mir files, or those that --glob matches. No file is changed, "
         "and the open one stays open.\n\n"
         "For each function that changes, it gives the firings, the change in instructions, peak "
         "pressure and occupancy, and the verdict of 'check', which --no-check leaves out. The "
         "verdict is \"illegal\" if 'verify' finds a new fault. The exit status is 1 if any "
         "function "
         "differs or is illegal, 3 if any is undecided, and 2 if a file cannot be read.",
     .run = run_measure,
     .show = show_measure},
    {0},
};
