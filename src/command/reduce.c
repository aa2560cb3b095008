/* The commands that hand a finding on: reduce, test and report. */
#include "base/file.h"
#include "base/interrupt.h"
#include "command/finding.h"
#include "command/groups.h"
#include "command/source.h"
#include "llc/timeline.h"

/* A script as a test in that folder names it: lit puts the folder in the place of %S. */
static char *name_from(const char *folder, const char *script)
{
    g_autofree char *from = g_canonicalize_filename(folder, NULL);
    g_autofree char *to = g_canonicalize_filename(script, NULL);
    g_auto(GStrv) ups = g_strsplit(from + 1, "/", -1), downs = g_strsplit(to + 1, "/", -1);
    size_t shared = 0;
    while (ups[shared] && downs[shared + 1] && g_str_equal(ups[shared], downs[shared]))
        shared++;
    GString *name = g_string_new("%S");
    for (char **up = ups + shared; *up; up++)
        g_string_append(name, "/..");
    for (char **down = downs + shared; *down; down++)
        g_string_append_printf(name, "/%s", *down);
    return g_string_free(name, false);
}

static json_t *write_test(PassFinding *finding, const char *path, GError **error)
{
    failure_reduce(&finding->failure, &finding->reduction);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < finding->scripts->len; i++)
        g_ptr_array_add(names, name_from(folder, finding->scripts->pdata[i]));
    /* Ctrl-C ends the search, and must not also lose what it has found. */
    if (finding->reduction.was_interrupted)
        interrupt_clear();
    g_autofree char *text = lit_test_text(
        &(LitTest){&finding->reduction, &finding->failure, finding->llc, names}, error);
    json_t *result = text ? finding_write(finding, path, text, error) : NULL;
    if (finding->reduction.was_interrupted)
        interrupt_request();
    return result;
}

static bool choose_kind(const Call *call, FailureKind *kind, GError **error)
{
    const char *name = call_option(call, "while");
    *kind = call_option(call, "lua") ? FAILURE_LUA : FAILURE_ANY;
    for (int i = 0; name && *kind == FAILURE_ANY && i < FAILURE_LUA; i++)
        if (g_str_equal(name, failure_names[i]))
            return *kind = i, true;
    return !name ||
           diag_fail(error, "--while takes check, verify or crash, and does not go with --lua");
}

static json_t *run_reduce(Call *call, GError **error)
{
    if (source_wants_reducing(call))
        return source_reduce(call, error);
    if (!(call->fn = call->session->fn))
        return diag_fail(error, "there is no function to reduce"), NULL;
    const Capture *capture = capture_of(call->session->module);
    bool is_at_end = !history_current(call->fn)->first_child &&
                     timeline_origin(call->fn) == history_current(call->fn);
    if (capture && capture->failure && is_at_end && !call_option(call, "run") &&
        !call_option(call, "lua") && !call_option(call, "while"))
        return diag_fail(error,
                         "llc gave up on this file. Name a .ll file to shrink the IR, or go to "
                         "the state before the pass and name that with --run=llc:PASS"),
               NULL;
    FailureKind kind;
    g_auto(PassFinding) finding = {0};
    if (!choose_kind(call, &kind, error) ||
        !file_may_replace(call->words[0], call_option(call, "force"), error) ||
        !finding_begin(&finding, call, kind, error))
        return NULL;
    const char *passes = finding.failure.passes;
    if (!finding.failure.signature)
        return diag_fail(error, "there is nothing to reduce: %s %s, %s", *passes ? "after" : "with",
                         *passes ? passes : "no pass to run", failure_absence(&finding.failure)),
               NULL;
    return write_test(&finding, call->words[0], error);
}

static json_t *run_test(Call *call, GError **error)
{
    g_auto(PassFinding) finding = {0};
    if (!file_may_replace(call->words[0], call_option(call, "force"), error) ||
        !finding_begin(&finding, call, FAILURE_CHANGE, error))
        return NULL;
    if (!*finding.failure.passes)
        return diag_fail(error, "no pass made this state; run one first, or name one with --run"),
               NULL;
    if (!finding.failure.signature)
        return diag_fail(error, "run by itself, %s changes nothing, so a test could not fail",
                         finding.failure.passes),
               NULL;
    return write_test(&finding, call->words[0], error);
}

static void show_finding(const json_t *result, GString *out)
{
    g_string_append(out, result_text(result, "text"));
    if (json_object_get(result, "text") || source_show_reduction(result, out))
        return;
    if (g_str_equal(result_text(result, "failure"), failure_names[FAILURE_CHANGE])) {
        g_string_append_printf(out, "Wrote %s, for %s.\n", result_text(result, "file"),
                               result_text(result, "passes"));
        return;
    }
    long tries = result_number(result, "tries");
    g_string_append_printf(
        out, "Reduced %ld instructions to %ld%s%s, and wrote %s.\nThe failure (%s%s%s): %s\n",
        result_number(result, "before"), result_number(result, "after"),
        tries ? label_printf(" in %ld tries", tries).text : "",
        json_is_true(json_object_get(result, "interrupted")) ? " before Ctrl-C" : "",
        result_text(result, "file"), result_text(result, "failure"),
        *result_text(result, "passes") ? " after " : "", result_text(result, "passes"),
        result_text(result, "signature"));
}

const Command reduce_commands[] = {
    {
        .name = "reduce",
        .usage = "[--run=PASS] [--while=KIND] [--lua=EXPRESSION] [--force] FILE",
        .summary = "Shrink the function while a failure stays the same, and write it as a lit test",
        .details =
            "It takes the state before the last pass, and runs that pass on each candidate. With "
            "--run it takes the present state and runs those passes, or none.\n\n"
            "The failure is the first that it finds of: crash, where llc dies or gives up "
            "with the same message; verify, a new fault of the same kind in the same opcode; "
            "check, a result "
            "that differs from before the passes. --while chooses one. With --lua the failure is "
            "that the expression holds after the passes, with fn naming the candidate: "
            "--lua='fn:peak().vgpr > 8'.\n\n"
            "A candidate with a new fault of its own is never taken. Ctrl-C keeps the smallest "
            "so far. The open function does not change.\n\n"
            "For a compile of LLVM IR it shrinks the IR with llvm-reduce instead, if FILE ends in "
            ".ll or the failure is in instruction selection: see mirdbg-source(7).",
        .flags = NEEDS_FILE,
        .run = run_reduce,
        .show = show_finding,
    },
    {
        .name = "test",
        .usage = "[--run=PASS] [--force] FILE",
        .summary = "Write the function as it was before the last pass as a lit test of that pass",
        .details =
            "The RUN line pipes llc, or mirdbg for a pass of its own, into FileCheck, and loads "
            "any "
            "Lua rules with -l. The CHECK lines are spelled as LLVM's update_mir_test_checks.py "
            "spells them. The test passes as written and fails without the pass. It keeps all of "
            "the code, and only as much of the header and the IR as the pass needs.\n\n"
            "With --run it takes the present state and those passes. The FILE '-' shows the text.",
        .flags = NEEDS_FUNCTION,
        .run = run_test,
        .show = show_finding,
    },
    {
        .name = "report",
        .usage = "[--run=PASS] [--lua=EXPRESSION] [--force] FILE",
        .summary = "Write a finding as Markdown, to paste into a bug thread",
        .details =
            "It reduces the failure as reduce does. The report has the versions, the command that "
            "shows the failure, the small input, the pass, the witness and the diff, and no path "
            "of your machine. If nothing fails, it reports what the last pass did. mirdbg opens a "
            "report as it would the input in it.",
        .flags = NEEDS_FILE,
        .run = report_run,
        .show = show_finding,
    },
    {0},
};
