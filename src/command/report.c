/* The report command: a finding as Markdown for a bug thread. */
#include "base/file.h"
#include "base/interrupt.h"
#include "check/bisect.h"
#include "command/check/result.h"
#include "command/finding.h"
#include "command/pipeline/pipeline.h"
#include "command/source.h"
#include "function/version.h"
#include "llc/program.h"
#include "llc/record.h"
#include "llc/source.h"
#include "reduce/ir.h"
#include "text/print.h"

#define REPORT_NAME "report.md"
#define TO_SEE_IT "\nTo see it, save this text as `" REPORT_NAME "` and run:\n"

/* A fence must be longer than any run of backticks inside it. */
static void append_block(GString *out, const char *language, const char *text)
{
    g_autoptr(GString) fence = g_string_new("```");
    while (strstr(text, fence->str))
        g_string_append_c(fence, '`');
    g_string_append_printf(out, "\n%s%s\n%s%s%s\n", fence->str, language, text,
                           g_str_has_suffix(text, "\n") ? "" : "\n", fence->str);
}

/* It keeps the last part of each absolute path, and of each file name in IR. */
static char *without_paths(const char *text)
{
    g_autoptr(GRegex) folders =
        g_regex_new("(?:source_filename = \"|ModuleID = '|\\bfilename: \")\\K[^\"'\\n]*/|"
                    "\\bdirectory: \"\\K[^\"\\n]+|"
                    "(?<=[\"'])~?/[^\"'\\n]*/|(?<![^\\s=(:,])~?(?:/[^\\s/\"'*]+)+/",
                    G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(folders, text, -1, 0, "", 0, NULL);
}

static void append_title(GString *out, const Failure *failure, const Function *fn)
{
    static const char *const deeds[] = {
        [FAILURE_CRASH] = "makes llc fail on",
        [FAILURE_VERIFY] = "leaves invalid code in",
        [FAILURE_CHECK] = "changes the result of",
        [FAILURE_LUA] = "was run on",
        [FAILURE_CHANGE] = "rewrites",
    };
    if (*failure->passes)
        g_string_append_printf(out, "### `%s` %s `%s`\n", timeline_bare_name(failure->passes),
                               deeds[failure->kind], fn->name);
    else
        g_string_append_printf(out, "### A finding in `%s`\n", fn->name);
}

static void append_versions(GString *out, const Llc *llc, const Function *fn)
{
    g_string_append_printf(out, "\n- mirdbg %s\n", PACKAGE_VERSION);
    if (llc)
        g_string_append_printf(out, "- llc from LLVM %s\n",
                               program_full_version(llc->program).text);
    else if (version_of(fn) != version_current())
        g_string_append_printf(out, "- code from LLVM %u\n", version_of(fn));
    if (fn)
        g_string_append_printf(out, "- %s, wave%u\n", fn->gpu.name, fn->gpu.wave_size);
}

static bool append_scripts(GString *out, const GPtrArray *paths, GError **error)
{
    for (unsigned i = 0; i < paths->len; i++) {
        g_autoptr(Source) script = source_read(paths->pdata[i], error);
        if (!script)
            return false;
        g_autofree char *name = g_path_get_basename(paths->pdata[i]);
        g_string_append_printf(out, "\nThis is `%s`:\n", name);
        append_block(out, "lua", script->text.start);
    }
    return true;
}

static void append_commands(GString *out, const PassFinding *finding)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < finding->scripts->len; i++)
        g_ptr_array_add(names, g_path_get_basename(finding->scripts->pdata[i]));
    LitTest test = {&finding->reduction, &finding->failure, finding->llc, names};
    g_autofree char *own = lit_command_to_fail(&test, REPORT_NAME);
    g_autofree char *llc = lit_command_of_llc(&test, "input.mir");
    g_string_append(out, TO_SEE_IT);
    append_block(out, "sh", own);
    if (llc) {
        g_string_append(out, "\nOr, with only the input saved:\n");
        append_block(out, "sh", llc);
    }
}

static bool append_verdict(GString *out, const Failure *failure, Function *fn, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (failure->kind == FAILURE_VERIFY || failure->kind == FAILURE_LUA) {
        g_string_append(text, failure->signature);
    } else {
        g_autoptr(Trial) trial = trial_of_states(fn, history_root(fn), history_current(fn), error);
        if (!trial)
            return false;
        json_auto_t *result = trial_result(trial);
        trial_show(result, text);
    }
    g_string_append_printf(out, "\n**%s**\n",
                           failure->kind == FAILURE_CHECK    ? "Witness"
                           : failure->kind == FAILURE_VERIFY ? "Fault"
                           : failure->kind == FAILURE_LUA    ? "What holds"
                                                             : "Verdict");
    append_block(out, "text", text->str);
    return true;
}

static bool append_outcome(GString *out, const Failure *failure, Function *fn, GError **error)
{
    g_autoptr(GError) refusal = NULL;
    if (!passes_run(fn, failure->set, failure->passes, &refusal)) {
        if (refusal->domain != PROCESS_ERROR)
            return g_propagate_error(error, g_steal_pointer(&refusal)), false;
        g_string_append(out, "\n**What llc says**\n");
        append_block(out, "text", refusal->message);
        return true;
    }
    if (!append_verdict(out, failure, fn, error))
        return false;
    if (history_current(fn) == history_root(fn))
        return true;
    enum { CONTEXT = 3 };
    json_auto_t *diff = pipeline_describe_diff(fn, history_root(fn), history_current(fn), CONTEXT);
    g_autoptr(GString) text = g_string_new(NULL);
    pipeline_show_diff(diff, text);
    g_string_append(out, "\n**What the pass did**\n");
    append_block(out, "diff", text->str);
    return true;
}

static bool append_finding(GString *out, const PassFinding *finding, GError **error)
{
    g_autoptr(Module) module = reduction_read(&finding->reduction, error);
    if (!module)
        return false;
    Function *fn = module->functions->pdata[0];
    g_autoptr(GPtrArray) flags = process_command("llc", &finding->reduction.target, NULL);
    g_autofree char *line = g_strjoinv(" ", (char **)flags->pdata);
    /* The RUN line is where a .mir file names its GPU. */
    g_autofree char *input =
        g_strdup_printf("# RUN: %s -run-pass=none -o - %%s\n%s", line, finding->reduction.text);
    append_title(out, &finding->failure, fn);
    append_versions(out, finding->llc, fn);
    append_commands(out, finding);
    g_string_append(out, "\n**Input**\n");
    append_block(out, "mir", input);
    return append_scripts(out, finding->scripts, error) &&
           append_outcome(out, &finding->failure, fn, error);
}

/* A failure in instruction selection, whose input is IR. */

static bool append_first_difference(GString *out, Module *module, GError **error)
{
    for (unsigned i = 0; i < module->functions->len; i++) {
        Function *fn = module->functions->pdata[i];
        g_auto(Bisection) bisection = {0};
        if (!bisect_run(fn, history_current(fn), (Effort){0}, &bisection, error))
            return false;
        if (!bisection.culprit)
            continue;
        json_auto_t *result = trial_result(bisection.trial);
        g_autoptr(GString) text = g_string_new(NULL);
        trial_show(result, text);
        append_block(g_string_append(out, "\n**Witness**\n"), "text", text->str);
        history_goto(bisection.fn, bisection.culprit);
        print_body(g_string_truncate(text, 0), bisection.fn);
        append_block(g_string_append(out, "\n**What the pass made**\n"), "text", text->str);
        break;
    }
    return true;
}

static bool append_compile(GString *out, Module *original, const char *ir, GError **error)
{
    const Capture *capture = capture_of(original);
    Llc llc = {capture->command->pdata[0], capture->flags};
    g_autoptr(Source) source = source_from_text("input.ll", ir);
    g_autoptr(Module) module = record_compile(&llc, source, &original->flags, NULL, error);
    if (!module)
        return false;
    append_versions(out, &llc, module->functions->len ? module->functions->pdata[0] : NULL);
    const GError *crash = capture_of(module)->failure;
    g_autofree char *command =
        lit_command_on_ir(&original->flags, llc.flags, crash ? "fails" : "all bisect", REPORT_NAME);
    append_block(g_string_append(out, TO_SEE_IT), "sh", command);
    append_block(g_string_append(out, "\n**Input**\n"), "llvm", ir);
    if (crash)
        append_block(g_string_append(out, "\n**What llc says**\n"), "text", crash->message);
    return crash || append_first_difference(out, module, error);
}

static json_t *report_ir(Call *call, GError **error)
{
    Module *module = call->session->module;
    Function *fn = call->fn && source_compiled(call->fn) ? source_compiled(call->fn) : call->fn;
    g_autofree char *failure = ir_failure_of(module, fn, error);
    IrReduction reduction;
    if (!failure && interrupt_check(NULL))
        diag_fail(error,
                  "there is nothing to report: llc finishes, and bisect finds no difference");
    if (!failure || !ir_reduce(module, fn, failure, &reduction, error))
        return NULL;
    g_autofree char *ir = reduction.text;
    bool crashed = capture_of(module)->failure;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, crashed ? "### llc gives up: `%s`\n" : "### `%s` miscompiles this IR\n",
                    timeline_bare_name(failure));
    if (!append_compile(text, module, ir, error))
        return NULL;
    g_autofree char *public = without_paths(text->str);
    PassFinding finding = {
        .failure = {.kind = crashed ? FAILURE_CRASH : FAILURE_CHECK,
                    .signature = failure,
                    .passes = ""},
        .reduction = {.original_size = reduction.original_size, .size = reduction.size},
    };
    return finding_write(&finding, call->words[0], public, error);
}

/* Where nothing fails, what the passes do is still worth a report. */
static bool find(PassFinding *finding, Call *call, GError **error)
{
    if (!finding_begin(finding, call, call_option(call, "lua") ? FAILURE_LUA : FAILURE_ANY, error))
        return false;
    Failure *failure = &finding->failure;
    if (!failure->signature && *failure->passes && failure->kind == FAILURE_ANY) {
        failure->kind = FAILURE_CHANGE;
        if (!failure_pin(failure, &finding->reduction, error))
            return false;
    }
    return failure->signature ||
           diag_fail(error, "there is nothing to report: %s", failure_absence(failure));
}

json_t *report_run(Call *call, GError **error)
{
    const char *path = call->words[0];
    g_auto(PassFinding) finding = {0};
    call->fn = call->session->fn;
    if (!file_may_replace(path, call_option(call, "force"), error))
        return NULL;
    const Capture *capture = capture_of(call->session->module);
    if (source_wants_reducing(call) ||
        (capture && capture->failure && !call_option(call, "run") && !call_option(call, "lua")))
        return report_ir(call, error);
    if (!call->fn)
        return diag_fail(error, "there is no function to report on"), NULL;
    if (!find(&finding, call, error))
        return NULL;
    failure_reduce(&finding.failure, &finding.reduction);
    g_autoptr(GString) text = g_string_new(NULL);
    if (!append_finding(text, &finding, error))
        return NULL;
    g_autofree char *public = without_paths(text->str);
    return finding_write(&finding, path, public, error);
}
