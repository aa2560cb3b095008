#include "session/open.h"

#include "llc/program.h"
#include "llc/timeline.h"
#include "text/header.h"

LoadOptions session_load_options(const Session *session)
{
    /* Words that do not start with a flag are a script's arguments. */
    char **words = session->extra_args;
    return (LoadOptions){.target = &session->flags,
                         .llc = session->llc,
                         .llc_flags = words && *words && **words == '-' ? words : NULL};
}

typedef struct FoundLlc {
    char *chosen, *program;
    Llc llc;
} FoundLlc;

static void clear_found(void *data)
{
    FoundLlc *found = data;
    g_free(found->chosen);
    g_free(found->program);
}

const Llc *session_llc(Session *session, GError **error)
{
    static const SessionPart part = {.size = sizeof(FoundLlc), .clear = clear_found};
    FoundLlc *found = session_part(session, &part);
    if (!found->program || g_strcmp0(found->chosen, session->llc) != 0) {
        clear_found(found);
        found->chosen = g_strdup(session->llc);
        found->program = program_find(session->llc, error);
    }
    found->llc = (Llc){found->program, session_load_options(session).llc_flags};
    return found->program ? &found->llc : NULL;
}

Module *session_load(const Session *session, const char *path, GError **error)
{
    LoadOptions options = session_load_options(session);
    return load_file(path, &options, error);
}

/* clang puts a callable twin beside each kernel, and callees are compiled first. */
static void select_first_kernel(Session *session)
{
    const GPtrArray *functions = session->module->functions;
    for (unsigned i = 0; i < functions->len; i++)
        if (g_strcmp0(header_info(functions->pdata[i], "isEntryFunction"), "true") == 0) {
            session_select(session, functions->pdata[i]);
            return;
        }
}

bool session_open(Session *session, const char *path, GError **error)
{
    return open_into(session, path, NULL, error);
}

bool open_into(Session *session, const char *path, const FunctionSink *sink, GError **error)
{
    LoadOptions options = session_load_options(session);
    options.sink = sink;
    options.function = session->only_function;
    Module *module = load_file(path, &options, error);
    if (!module)
        return false;
    bool is_timeline = module->functions->len && timeline_records(module->functions->pdata[0]);
    session_set_module(session, module,
                       !g_str_equal(path, "-") && load_can_write_back(module) ? path : NULL);
    if (is_timeline)
        select_first_kernel(session);
    return true;
}
