/* The commands for a compile of LLVM IR that goes wrong. */
#include "command/source.h"

#include "base/file.h"
#include "command/groups.h"
#include "llc/source.h"
#include "reduce/ir.h"

static char *find_failure(const Call *call, Function *fn, GError **error)
{
    Module *module = call->session->module;
    g_autoptr(GError) fault = NULL;
    if (!capture_of(module))
        return diag_fail(error, "this needs a compile of LLVM IR; open a .ll or .bc file"), NULL;
    char *failure = ir_failure_of(module, fn, &fault);
    if (fault)
        g_propagate_error(error, g_steal_pointer(&fault));
    else if (!failure)
        diag_fail(error, "llc finishes, and bisect finds no difference in %s",
                  fn ? fn->name : "any function");
    return failure;
}

static json_t *run_fails(Call *call, GError **error)
{
    g_autofree char *failure = find_failure(call, NULL, error);
    if (failure && call->count && strcmp(failure, call->words[0]) != 0)
        return diag_fail(error, "the compile fails in another way: %s", failure), NULL;
    return failure ? json_pack("{so}", "signature", result_string(failure)) : NULL;
}

static void show_fails(const json_t *result, GString *out)
{
    g_string_append_printf(out, "%s\n", result_text(result, "signature"));
}

static Function *compiled_function(const Call *call)
{
    Function *fn = call->session->fn;
    return fn && source_compiled(fn) ? source_compiled(fn) : fn;
}

static bool is_being_selected(const Function *fn)
{
    FOR_ALL_INSTRS (mi, fn)
        if (instr_is(mi, IS_GENERIC))
            return true;
    return history_current(fn) == history_root(fn);
}

bool source_wants_reducing(const Call *call)
{
    const Function *fn = compiled_function(call);
    if (!capture_of(call->session->module) || call_option(call, "run") || call_option(call, "lua"))
        return false;
    return g_str_has_suffix(call->words[0], ".ll") || !fn ||
           (!g_str_has_suffix(call->words[0], ".mir") && is_being_selected(fn));
}

json_t *source_reduce(Call *call, GError **error)
{
    const char *path = call->words[0];
    Module *module = call->session->module;
    Function *fn = compiled_function(call);
    if (!file_may_replace(path, call_option(call, "force"), error))
        return NULL;
    g_autofree char *failure = find_failure(call, fn, error);
    IrReduction reduction;
    if (!failure || !ir_reduce(module, fn, failure, &reduction, error))
        return NULL;
    g_autoptr(GString) text = g_string_new(reduction.text);
    g_free(reduction.text);
    if (!file_create(path, text, true, error))
        return NULL;
    return json_pack("{so ss ss so sI sI sb}", "file", result_string(path), "language", "ir",
                     "failure", capture_of(module)->failure ? "crash" : "check", "signature",
                     result_string(failure), "before", (json_int_t)reduction.original_size, "after",
                     (json_int_t)reduction.size, "interrupted", reduction.was_interrupted);
}

bool source_show_reduction(const json_t *result, GString *out)
{
    if (!json_object_get(result, "language"))
        return false;
    g_string_append_printf(
        out, "Reduced %ld IR instructions to %ld%s, and wrote %s.\nThe failure (%s): %s\n",
        result_number(result, "before"), result_number(result, "after"),
        json_is_true(json_object_get(result, "interrupted")) ? " before Ctrl-C" : "",
        result_text(result, "file"), result_text(result, "failure"),
        result_text(result, "signature"));
    return true;
}

const Command source_commands[] = {
    {
        .name = "fails",
        .usage = "[TEXT]",
        .summary = "Say how the compile of the open IR goes wrong, as a test for a reducer",
        .details =
            "It prints what llc said as it gave up, without names and numbers, or else the first "
            "pass that bisect blames in any function. It is an error if nothing is wrong, or if "
            "TEXT is given and is not what it would print. So the exit status is 0 for as long as "
            "the same bug is there, which is what llvm-reduce and creduce ask of a test.",
        .flags = NEEDS_FILE,
        .run = run_fails,
        .show = show_fails,
    },
    {0},
};
