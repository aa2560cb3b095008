#include "session/command.h"

#include <stdio.h>

typedef struct StepListener {
    StepHook *call;
    void *data;
} StepListener;

typedef struct Part {
    const SessionPart *kind;
    void *value;
} Part;

Session *session_new(void)
{
    Session *session = g_new0(Session, 1);
    session->commands = g_ptr_array_new_with_free_func(g_free);
    session->removed_commands = g_ptr_array_new_with_free_func(g_free);
    session->bindings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    session->step_hooks = g_array_new(false, false, sizeof(StepListener));
    session->parts = g_array_new(false, false, sizeof(Part));
    pass_set_init(&session->passes);
    return session;
}

void *session_part(Session *session, const SessionPart *part)
{
    for (unsigned i = 0; i < session->parts->len; i++)
        if (g_array_index(session->parts, Part, i).kind == part)
            return g_array_index(session->parts, Part, i).value;
    Part fresh = {part, g_malloc0(part->size)};
    g_array_append_val(session->parts, fresh);
    return fresh.value;
}

static void clear_parts(Session *session, bool per_module)
{
    for (unsigned i = session->parts->len; i-- > 0;) {
        Part part = g_array_index(session->parts, Part, i);
        if (part.kind->per_module != per_module)
            continue;
        if (part.kind->clear)
            part.kind->clear(part.value);
        g_free(part.value);
        g_array_remove_index(session->parts, i);
    }
}

static void close_module(Session *session)
{
    clear_parts(session, true);
    session->fn = NULL;
    session->cursor = NULL;
    session->opened_count++;
    g_clear_pointer(&session->module, module_free);
    g_clear_pointer(&session->path, g_free);
}

void session_free(Session *session)
{
    close_module(session);
    clear_parts(session, false);
    pass_set_clear(&session->passes);
    target_flags_clear(&session->flags);
    g_free(session->llc);
    g_strfreev(session->extra_args);
    g_ptr_array_unref(session->commands);
    g_ptr_array_unref(session->removed_commands);
    g_hash_table_unref(session->bindings);
    g_array_unref(session->step_hooks);
    g_array_unref(session->parts);
    g_free(session);
}

void session_set_module(Session *session, Module *module, const char *path)
{
    char *kept_path = g_strdup(path); /* it may be the one that closing frees */
    close_module(session);
    session->module = module;
    session->path = kept_path;
    module->journal = &session->journal;
    session_select(session, module->functions->len ? module->functions->pdata[0] : NULL);
    session_mark_opened(session);
    for (unsigned i = 0; i < module->errors->len; i++)
        session_report(session, module->errors->pdata[i]);
    for (unsigned i = 0; i < module->warnings->len; i++)
        session_print(session, CHANNEL_WARNING, "warning: %s", (char *)module->warnings->pdata[i]);
}

void session_select(Session *session, Function *fn)
{
    if (session->fn != fn)
        session->cursor = NULL;
    session->fn = fn;
}

Instr *session_cursor(Session *session)
{
    enum { FARTHEST = 10000 };
    session->cursor_was_read = true;
    Instr *ahead = session->cursor, *behind = session->cursor;
    /* Erased and undone instructions keep their links, which may even form a ring. */
    for (int i = 0; ahead && !ahead->block && i < FARTHEST; i++)
        ahead = ahead->next;
    if (ahead && ahead->block)
        return ahead;
    for (int i = 0; behind && !behind->block && i < FARTHEST; i++)
        behind = behind->prev;
    if (behind && behind->block)
        return behind;
    return session->fn ? function_first_instr(session->fn) : NULL;
}

const char *session_column_title(Session *session, unsigned column)
{
    return session->scripting ? session->scripting->column_title(session, column) : NULL;
}

static void deliver(Session *session, Channel channel, const char *safe)
{
    if (session->frontend.print) {
        session->frontend.print(channel, safe, session->frontend.data);
        return;
    }
    if (channel != CHANNEL_RESULT)
        fflush(stdout);
    fputs(safe, channel == CHANNEL_RESULT ? stdout : stderr);
}

void session_print(Session *session, Channel channel, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_vprintf(text, format, arguments);
    va_end(arguments);
    if (!g_str_has_suffix(text->str, "\n"))
        g_string_append_c(text, '\n');
    g_autofree char *safe = diag_printable((Span){text->str, text->str + text->len});
    deliver(session, channel, safe);
}

void session_print_json(Session *session, const json_t *value)
{
    g_autoptr(GString) line = g_string_new(NULL);
    result_encode(value, line);
    deliver(session, CHANNEL_RESULT, g_string_append_c(line, '\n')->str);
}

void session_report(Session *session, const GError *error)
{
    bool is_located = g_error_matches(error, DIAG_ERROR, DIAG_LOCATED);
    session_print(session, CHANNEL_ERROR, "%s%s", is_located ? "" : "error: ", error->message);
    if (session->json) {
        json_auto_t *result = json_pack("{so}", "error", result_string(error->message));
        session_print_json(session, result);
    }
    session_raise_status(session, STATUS_BAD_INPUT);
}

void session_raise_status(Session *session, Status status)
{
    static const int ranks[] = {[STATUS_UNDECIDED] = 1, [STATUS_FAULT] = 2, [STATUS_BAD_INPUT] = 3};
    bool is_a_scripts = session->status >= G_N_ELEMENTS(ranks); /* from os.exit */
    if (!is_a_scripts && ranks[status] > ranks[session->status])
        session->status = status;
}

void session_on_step(Session *session, StepHook *hook, void *data)
{
    g_array_append_vals(session->step_hooks, &(StepListener){hook, data}, 1);
}

bool session_announce_step(Session *session, Function *fn, Revision *step, GError **error)
{
    for (unsigned i = 0; i < session->step_hooks->len; i++) {
        StepListener hook = g_array_index(session->step_hooks, StepListener, i);
        if (!hook.call(session, fn, step, hook.data, error))
            return false;
    }
    return true;
}
