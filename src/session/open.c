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
    char *program;
    Llc llc;
} FoundLlc;

static void clear_found(void *found)
{
    g_free(((FoundLlc *)found)->program);
}

const Llc *session_llc(Session *session, GError **error)
{
    static const SessionPart part = {.size = sizeof(FoundLlc), .clear = clear_found};
    FoundLlc *found = session_part(session, &part);
    if (!found->program)
        found->program = program_find(session->llc, error);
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
    Module *module = load_file(path, &options, error);
    if (!module)
        return false;
    bool is_timeline = module->functions->len && timeline_records(module->functions->pdata[0]);
    session_set_module(session, module, g_str_equal(path, "-") || is_timeline ? NULL : path);
    if (is_timeline)
        select_first_kernel(session);
    return true;
}
