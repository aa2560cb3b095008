/* The `rewrite` command, through which an editor's changes reach a function and a replay script. */
#include "command/groups.h"
#include "compare/adopt.h"
#include "text/read/read.h"

static json_t *run_rewrite(Call *call, GError **error)
{
    g_autofree char *text = g_strconcat(call->words[0], "\n", NULL);
    g_autoptr(Source) source = source_from_text("<text>", text);
    g_autoptr(Module) module = read_module(source, &call->session->module->flags, error);
    if (!module)
        return NULL;
    if (module->errors->len > 0) {
        g_propagate_error(error, g_error_copy(module->errors->pdata[0]));
        return NULL;
    }
    const Function *target = module_find(module, call->fn->name);
    if (!target || module->functions->len > 1) {
        diag_fail(error, "the text must hold one function, named %s", call->fn->name);
        return NULL;
    }
    adopt_function(call->fn, target);
    if (!history_has_pending(call->fn))
        return result_message("Nothing was changed.");
    Revision *step = history_commit(call->fn, "rewrite", "by hand", "Rewritten as text.", NULL);
    return json_pack("{si}", "state", step->number);
}

const Command rewrite_commands[] = {
    {"rewrite", "TEXT", "Make the function say what a MIR document says, as one step",
     "Instructions that are in both keep their identities. This is how a replay script holds what "
     "was done with 'editor'.",
     NEEDS_FUNCTION | EDITS, .run = run_rewrite},
    {0},
};
