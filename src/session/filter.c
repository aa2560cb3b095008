#include "session/filter.h"

#include "base/file.h"
#include "llc/handover.h"
#include "session/open.h"
#include "text/write/write.h"

typedef struct Filter {
    Session *session;
    GPtrArray *passes; /* of const Pass * */
    ModuleWriter writer;
} Filter;

static void clear_filter(Filter *filter)
{
    g_ptr_array_unref(filter->passes);
    patchwork_clear(&filter->writer.out);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Filter, clear_filter)

static bool find_passes(Filter *filter, const char *list, GError **error)
{
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    for (char **name = names; *name; name++) {
        if (g_str_equal(*name, "none"))
            continue;
        const Pass *pass = pass_find(&filter->session->passes, *name, error);
        if (!pass)
            return false;
        g_ptr_array_add(filter->passes, (void *)pass);
    }
    return true;
}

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

static bool run_passes(Filter *filter, Function *fn, GError **error)
{
    for (unsigned i = 0; i < filter->passes->len; i++)
        if (!run_pass(filter->session, fn, filter->passes->pdata[i], error))
            return false;
    return true;
}

static bool take_function(Function *fn, void *data, GError **error)
{
    Filter *filter = data;
    return run_passes(filter, fn, error) && write_next_function(&filter->writer, fn, error);
}

static bool take_held_functions(Filter *filter, Module *module, GError **error)
{
    ModuleWriter *writer = &filter->writer;
    for (unsigned i = 0; i < module->functions->len; i++)
        if (!run_passes(filter, module->functions->pdata[i], error))
            return false;
    return module->keeps_text
               ? write_rest_of_module(writer, module, error)
               : handover_write_module(writer->out.text, module, writer->options, error);
}

bool filter_run(Session *session, const char *input, const char *passes, const char *output,
                GError **error)
{
    bool replaces_input = file_is_same(output, input ? input : session->path);
    g_auto(Filter) filter = {
        session, g_ptr_array_new(), {.out = patchwork_new(), .options = session->write_options}};
    if (!find_passes(&filter, passes, error) ||
        (input && !open_into(session, input, &(FunctionSink){take_function, &filter}, error)) ||
        !take_held_functions(&filter, session->module, error))
        return false;
    /* Any other output can be made again, and is not worth a wait for the disk. */
    return file_write(output, &filter.writer.out, replaces_input ? FILE_SYNCED : FILE_CACHED,
                      error);
}
