#include "command/filter.h"

#include "base/file.h"
#include "text/write.h"

static bool run_pass(Session *session, Function *fn, const Pass *pass, GError **error)
{
    g_autoptr(PassRun) run = pass_start(fn, pass, &session->passes);
    g_autoptr(GError) failure = NULL;
    run->words_steps = session->step_hooks->len > 0;
    session->in_pass = true;
    for (Revision *step; (step = pass_step(run, &failure));)
        if (!session_announce_step(session, fn, step, &failure))
            break;
    session->in_pass = false;
    for (unsigned i = 0; i < run->warnings->len; i++)
        session_print(session, CHANNEL_WARNING, "warning: %s in %s: %s", pass->name, fn->name,
                      (char *)run->warnings->pdata[i]);
    if (!failure)
        return true;
    g_propagate_prefixed_error(error, g_steal_pointer(&failure), "%s in %s: ", pass->name,
                               fn->name);
    return false;
}

bool filter_run(Session *session, const char *passes, const char *output, GError **error)
{
    Module *module = session->module;
    g_auto(GStrv) names = g_strsplit(passes, ",", -1);
    for (char **name = names; *name; name++) {
        if (g_str_equal(*name, "none"))
            continue;
        const Pass *pass = pass_find(&session->passes, *name, error);
        if (!pass)
            return false;
        for (unsigned i = 0; i < module->functions->len; i++)
            if (!run_pass(session, module->functions->pdata[i], pass, error))
                return false;
    }
    enum { ROOM_TO_GROW = 8 };
    size_t size = span_length(module->source->text);
    g_autoptr(GString) text = g_string_sized_new(size + size / ROOM_TO_GROW);
    bool replaces_input = file_is_same(output, session->path);
    return write_module(text, module, session->write_options, error) &&
           (replaces_input ? file_replace : file_overwrite)(output, text, error);
}
