#include "command/filter.h"

#include "base/file.h"
#include "llc/handover.h"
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

static bool write_output(Session *session, const char *path, GError **error)
{
    if (file_is_same(path, session->path) || !session->module->keeps_text) {
        g_autoptr(GString) text = g_string_new(NULL);
        return handover_write_module(text, session->module, session->write_options, error) &&
               file_replace(path, text, error);
    }
    FILE *stream = file_open_output(path, error);
    if (!stream)
        return false;
    bool written = write_module_to(stream, session->module, session->write_options, error);
    return file_close_output(stream, path, written ? error : NULL) && written;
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
    return write_output(session, output, error);
}
