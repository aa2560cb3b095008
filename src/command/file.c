/* Commands about files and the functions in them. */
#include "base/file.h"
#include "command/groups.h"
#include "llc/handover.h"
#include "session/place.h"
#include "session/rescue.h"
#include "text/write/write.h"

static json_t *describe(const Function *fn)
{
    unsigned blocks = 0;
    FOR_BLOCKS (block, fn)
        blocks++;
    return json_pack("{so si si ss si ss si}", "function", result_string(fn->name), "instructions",
                     (int)fn->size, "blocks", blocks, "gpu", fn->gpu.name, "wave_size",
                     fn->gpu.wave_size, "gpu_origin", fn->gpu_origin, "state",
                     history_current(fn)->number);
}

static void show_function(const json_t *fn, GString *out)
{
    long instructions = result_number(fn, "instructions"), blocks = result_number(fn, "blocks");
    g_string_append_printf(out, "%s: %ld instruction%s in %ld block%s, %s wave%ld (%s)\n",
                           result_text(fn, "function"), instructions, result_plural(instructions),
                           blocks, result_plural(blocks), result_text(fn, "gpu"),
                           result_number(fn, "wave_size"), result_text(fn, "gpu_origin"));
}

static json_t *run_open(Call *call, GError **error)
{
    Session *session = call->session;
    if (!call_option(call, "force") && !session_may_discard(session))
        return diag_fail(error, "the file that was open stays open"), NULL;
    if (!session_open(session, call->words[0], error))
        return NULL;
    if (session->interactive)
        rescue_announce(session);
    json_t *result = session->fn ? describe(session->fn) : json_object();
    json_object_set_new(result, "functions", json_integer(session->module->functions->len));
    return result;
}

static void show_open(const json_t *result, GString *out)
{
    long count = result_number(result, "functions");
    if (count)
        show_function(result, out);
    if (count != 1)
        g_string_append_printf(out, "The file has %ld functions.\n", count);
}

static json_t *run_functions(Call *call, GError **error G_GNUC_UNUSED)
{
    const GPtrArray *functions = call->session->module->functions;
    json_t *list = json_array();
    for (unsigned i = 0; i < functions->len; i++) {
        json_t *entry = describe(functions->pdata[i]);
        json_object_set_new(entry, "selected", json_boolean(functions->pdata[i] == call->fn));
        json_array_append_new(list, entry);
    }
    return json_pack("{so}", "functions", list);
}

static void show_functions(const json_t *result, GString *out)
{
    size_t index;
    const json_t *entry;
    json_array_foreach (json_object_get(result, "functions"), index, entry) {
        g_string_append(out, json_is_true(json_object_get(entry, "selected")) ? "* " : "  ");
        show_function(entry, out);
    }
}

static Function *find_function(const Module *module, const char *name, GError **error)
{
    Function *found = module_find(module, name);
    if (found)
        return found;
    const char *nearest = NULL;
    unsigned matches = 0;
    for (unsigned i = 0; i < module->functions->len; i++) {
        Function *fn = module->functions->pdata[i];
        diag_consider(&nearest, name, fn->name);
        if (g_str_has_prefix(fn->name, name) && ++matches)
            found = fn;
    }
    if (matches == 1)
        return found;
    if (matches)
        return diag_fail(error, "%u functions start with '%s'", matches, name), NULL;
    return diag_fail(error, "there is no function '%s'%s", name, diag_suggestion(nearest).text),
           NULL;
}

static json_t *run_function(Call *call, GError **error)
{
    if (call->count)
        call->fn = find_function(call->session->module, call->words[0], error);
    if (!call->fn)
        return NULL;
    session_select(call->session, call->fn);
    return describe(call->fn);
}

static json_t *run_cursor(Call *call, GError **error)
{
    Instr *mi = place_find(call, call->words[0], error);
    if (!mi)
        return NULL;
    call->session->cursor = mi;
    return result_instr(call->fn, mi);
}

static json_t *run_write(Call *call, GError **error)
{
    Session *session = call->session;
    const char *path = call->count ? call->words[0] : session->path;
    if (!path)
        return diag_fail(error, "this did not come from a .mir file, so name one: write FILE"),
               NULL;
    bool force = call_option(call, "force"), is_own = file_is_same(path, session->path);
    if (is_own && !force && session_file_changed(session))
        return diag_fail(error, "%s has changed since it was read; add --force to replace it",
                         path),
               NULL;

    unsigned options = session->write_options | (call_option(call, "for-llc") ? WRITE_FOR_LLC : 0) |
                       (call_option(call, "reprint") ? WRITE_REPRINT : 0);
    g_autoptr(GString) text = g_string_new(NULL);
    Module *module = session->fn ? session->fn->module : session->module; /* or the source's */
    if (!handover_write_module(text, module, options, error))
        return NULL;
    if (g_str_equal(path, "-"))
        return result_message("%s", text->str);
    if (!file_create(path, text, force || is_own, error))
        return NULL;
    if (module == session->module)
        session_mark_written(session, path);
    json_t *result = result_message("Wrote %s.", path);
    json_object_set_new(result, "path", result_string(path));
    return result;
}

static json_t *run_source(Call *call, GError **error)
{
    return command_source(call->session, call->words[0], error) ? json_object() : NULL;
}

static json_t *run_quit(Call *call, GError **error G_GNUC_UNUSED)
{
    call->session->quitting = call_option(call, "force") || session_may_discard(call->session);
    return json_pack("{sb}", "quitting", call->session->quitting);
}

const Command file_commands[] = {
    {"open", "[--force] FILE", "Open a .mir, .ll or .bc file, or a dump of llc's",
     "It replaces the file that is open. If there are unsaved changes it asks first, unless given "
     "--force.",
     LOGGED, .run = run_open, .show = show_open},
    {"functions", "", "List the functions of the file",
     "Each is shown with its size and its GPU, and with what named that GPU: the target-cpu "
     "attribute, -mcpu, the RUN line, or nothing (default).",
     NEEDS_FILE, .run = run_functions, .show = show_functions},
    {"function", "[FUNCTION]", "Select a function, or describe the selected one",
     "The start of a name will do if no other has it. Each function has a history of its own.",
     NEEDS_FUNCTION, .run = run_function, .show = show_function},
    {"cursor", "[PLACE]", "Show or move the cursor",
     "The cursor is the place '.', and the one that commands take when they are given none.",
     NEEDS_FUNCTION, .run = run_cursor, .show = result_show_instr},
    {"write", "[--force] [--for-llc] [--reprint] [FILE]", "Write every function to a .mir file",
     "Only the lines that were edited change. The file is replaced whole or not at all. With no "
     "FILE it is the one that was opened, and '-' shows the text. Any other file that exists, "
     "or that one if it has changed since it was read, is replaced only with --force.\n\n"
     "--for-llc repairs what llc would refuse to read. --reprint prints each body afresh, without "
     "its comments.",
     NEEDS_FILE, .run = run_write},
    {"source", "FILE", "Run a file of commands, or a Lua script",
     "A name that ends in .lua is Lua. Any other file has a command on each line and # before "
     "comments, and stops at its first error. A backslash at the end of a line continues it.",
     UNGROUPED, .run = run_source},
    {"quit", "[--force]", "Leave mirdbg",
     "If there are unsaved changes it asks first, unless given --force.", 0, .run = run_quit},
    {0},
};
