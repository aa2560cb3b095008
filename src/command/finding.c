#include "command/finding.h"

#include "base/file.h"
#include "llc/timeline.h"
#include "session/open.h"

/* The passes of the last command, if they can be run again, and the state before them. */
static char *find_last_passes(Session *session, Function *fn, Revision **before)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, g_free, true);
    Revision *start = history_undo_target(fn);
    for (const Revision *revision = history_current(fn); start && revision != start;
         revision = revision->parent) {
        char *name = g_strndup(revision->pass, strcspn(revision->pass, ","));
        unsigned index;
        if (g_ptr_array_find_with_equal_func(names, name, g_str_equal, &index))
            g_ptr_array_remove_index(names, index);
        g_ptr_array_insert(names, 0, name);
        if (!pass_find(&session->passes, name, NULL))
            return g_strdup("");
    }
    *before = start ? start : *before;
    return start ? g_strjoinv(",", (char **)names->pdata) : g_strdup("");
}

static bool lua_holds(Function *fn, void *data, GError **error)
{
    PassFinding *finding = data;
    bool holds = false;
    finding->session->scripting->holds(finding->session, finding->failure.expression, fn, NULL,
                                       &holds, error);
    return holds;
}

/* fold-copies applies the rules too, so only llc's passes are known to need no script. */
static bool find_tools(PassFinding *finding, GError **error)
{
    Session *session = finding->session;
    g_auto(GStrv) names = g_strsplit(finding->failure.passes, ",", -1);
    bool uses_llc = false, uses_ours = false;
    for (char **name = names; *name; name++)
        *(g_str_has_prefix(*name, LLC_PREFIX) ? &uses_llc : &uses_ours) = true;
    finding->scripts = uses_ours ? session->scripting->pass_files(session) : g_ptr_array_new();
    unsigned index;
    if (g_ptr_array_find_with_equal_func(finding->scripts, "", g_str_equal, &index)) {
        session_print(session, CHANNEL_WARNING,
                      "warning: what was defined at the Lua prompt is in no file, so the test "
                      "cannot load it");
        g_ptr_array_remove_index(finding->scripts, index);
    }
    return !uses_llc || (finding->llc = session_llc(session, error));
}

bool finding_begin(PassFinding *finding, Call *call, FailureKind kind, GError **error)
{
    Function *fn = call->fn;
    Revision *current = history_current(fn), *state = current;
    const char *passes = call_option(call, "run");
    Failure *failure = &finding->failure;
    finding->session = call->session;
    *failure = (Failure){kind, &call->session->passes, .holds = lua_holds, .data = finding,
                         .expression = call_option(call, "lua")};
    failure->passes = passes ? g_strdup(g_str_equal(passes, "none") ? "" : passes)
                             : find_last_passes(call->session, fn, &state);
    if (!*failure->passes && kind == FAILURE_CRASH) {
        g_free(failure->passes);
        failure->passes = g_strdup(LLC_PREFIX "none");
    }
    if (!find_tools(finding, error))
        return false;
    history_visit(fn, state);
    bool begun = reduction_begin(&finding->reduction, fn, finding->llc, error);
    history_visit(fn, current);
    return begun && failure_pin(failure, &finding->reduction, error);
}

json_t *finding_write(const PassFinding *finding, const char *path, const char *text,
                      GError **error)
{
    bool is_shown = g_str_equal(path, "-");
    g_autoptr(GString) content = g_string_new(text);
    if (!is_shown && !file_create(path, content, true, error))
        return NULL;
    const Failure *failure = &finding->failure;
    const Reduction *reduction = &finding->reduction;
    return json_pack("{so ss so so sI sI si sb so*}", "file", result_string(path), "failure",
                     failure_names[failure->kind], "signature", result_string(failure->signature),
                     "passes", result_string(failure->passes), "before",
                     (json_int_t)reduction->original_size, "after", (json_int_t)reduction->size,
                     "tries", reduction->tries, "interrupted", reduction->was_interrupted, "text",
                     is_shown ? result_string(text) : NULL);
}

void finding_clear(PassFinding *finding)
{
    failure_clear(&finding->failure);
    reduction_clear(&finding->reduction);
    g_clear_pointer(&finding->scripts, g_ptr_array_unref);
}
