/* Finding a command, and running it as a transaction. */
#include "base/interrupt.h"
#include "base/limits.h"
#include "llc/source.h"
#include "session/arguments.h"
#include "session/replay.h"
#include "session/rescue.h"
#include "session/transaction.h"

static Command *find_exact(const Session *session, const char *name)
{
    for (unsigned i = 0; i < session->commands->len; i++)
        if (g_str_equal(((Command *)session->commands->pdata[i])->name, name))
            return session->commands->pdata[i];
    return NULL;
}

void command_add_group(Session *session, const char *group, const Command *rows)
{
    for (const Command *row = rows; row->name; row++) {
        Command *slot = find_exact(session, row->name);
        if (!slot)
            g_ptr_array_add(session->commands, slot = g_new(Command, 1));
        *slot = *row;
        slot->group = group;
        slot->usage = row->usage ? row->usage : "";
    }
}

void command_remove(Session *session, const char *name)
{
    unsigned index;
    if (g_ptr_array_find(session->commands, find_exact(session, name), &index))
        g_ptr_array_add(session->removed_commands,
                        g_ptr_array_steal_index(session->commands, index));
}

/* As in gdb, these stay short however many other commands come to share their first letters. */
static const char *expand_abbreviation(const char *name)
{
    static const char *const favoured[] = {"break", "continue", "diff", "function", "help", "list",
                                           "next",  "quit",     "run",  "step",     "undo"};
    for (size_t i = 0; *name && i < G_N_ELEMENTS(favoured); i++)
        if (g_str_has_prefix(favoured[i], name))
            return favoured[i];
    return name;
}

const Command *command_find(const Session *session, const char *name, GError **error)
{
    const Command *found = find_exact(session, name);
    if (found || (found = find_exact(session, expand_abbreviation(name))))
        return found;
    const char *nearest = NULL;
    g_autoptr(GString) matches = g_string_new(NULL);
    for (unsigned i = 0; i < session->commands->len; i++) {
        const Command *command = session->commands->pdata[i];
        diag_consider(&nearest, name, command->name);
        if (g_str_has_prefix(command->name, name)) {
            g_string_append_printf(matches, "%s%s", found ? ", " : "", command->name);
            found = command;
        }
    }
    if (found && g_str_equal(matches->str, found->name))
        return found;
    if (found)
        diag_fail(error, "'%s' could be any of %s", name, matches->str);
    else
        diag_fail(error, "there is no command '%s'%s", name,
                  nearest ? diag_suggestion(nearest).text : "; try 'help'");
    return NULL;
}

static Span first_word(const char *line)
{
    line += strspn(line, " \t\r\n");
    return (Span){line, line + strcspn(line, " \t\r\n")};
}

const Command *command_of_line(const Session *session, const char *line, const char **arguments,
                               GError **error)
{
    Span word = first_word(line);
    if (arguments)
        *arguments = word.end;
    g_autofree char *name = g_strndup(word.start, span_length(word));
    return command_find(session, name, error);
}

static bool may_run(const Session *session, const Command *command, GError **error)
{
    if (session->depth >= LIMIT_NESTING)
        return diag_fail(error, "commands are nested past the limit of %d", LIMIT_NESTING);
    if (command->flags & (NEEDS_FILE | NEEDS_FUNCTION) && !session->module)
        return diag_fail(error, "no file is open; try 'open FILE'");
    if (command->flags & NEEDS_FUNCTION && !session->fn)
        return diag_fail(error, "%s has no machine function", session->module->source->name);
    if (command->flags & EDITS && command->flags & NEEDS_FUNCTION && source_compiled(session->fn))
        return diag_fail(error, "the source cannot be changed; go to a state with 'goto'");
    if (session->in_pass && command->flags & (EDITS | LOGGED | UNGROUPED))
        return diag_fail(error, "'%s' cannot run while a pass is at work", command->name);
    if (session->in_pass && journal_has_pending(&session->journal))
        return diag_fail(error, "'%s' cannot run in the middle of a rewrite", command->name);
    return interrupt_check(error);
}

static void record(Session *session, ReplayContext context, const char *line)
{
    replay_record(session, context, line);
    if (context.is_outermost)
        rescue_note_change(session);
}

/* The source has no history, so a command that needs one is about the compiled function. */
static void leave_source(Call *call)
{
    static const char *const need_history[] = {"history", "timeline", "diff", "check",  "bisect",
                                               "reduce",  "finish",   "test", "report", NULL};
    Function *compiled = call->fn ? source_compiled(call->fn) : NULL;
    call->left_source = compiled && (call->command->flags & TRAVELS ||
                                     g_strv_contains(need_history, call->command->name));
    if (call->left_source)
        session_select(call->session, call->fn = compiled);
}

/* It adds LOGGED to the flags if a history has changed, whatever the command's row says. */
static json_t *run_grouped(Call *call, const char *line, unsigned *flags, GError **error)
{
    enum { LONGEST_SUMMARY = 60 };
    Transaction transaction = transaction_begin(call->session);
    leave_source(call);
    json_t *result = call->command->run(call, error);
    line = first_word(line).start;
    Label summary = label_printf("%.*s", (int)MIN(strcspn(line, "\n"), LONGEST_SUMMARY), line);
    if (!result)
        transaction_abort(&transaction);
    else if (transaction_commit(&transaction, call->command->name, summary.text))
        *flags |= LOGGED;
    return result;
}

static json_t *name_function(json_t *result, const Function *fn)
{
    json_t *named = json_pack("{so}", "function", result_string(fn->name));
    json_object_update_new(named, result);
    return named;
}

json_t *command_call(Session *session, const Command *command, const char *line, Purpose purpose,
                     GError **error)
{
    g_auto(Call) call = {session, command, session->fn, .purpose = purpose,
                         .repeated = session->repeated == command};
    if (!arguments_parse(&call, first_word(line).end, error) || !may_run(session, command, error))
        return NULL;

    unsigned flags = command->flags; /* a script's command may replace its own row */
    ReplayContext context = replay_note_context(session);
    session->depth++;
    json_t *result =
        flags & UNGROUPED ? command->run(&call, error) : run_grouped(&call, line, &flags, error);
    session->depth--;
    if (!result)
        return NULL;

    if (flags & (EDITS | LOGGED))
        record(session, context, line);
    bool is_still_open = context.opened_count == session->opened_count;
    return flags & NEEDS_FUNCTION && is_still_open ? name_function(result, call.fn) : result;
}

json_t *command_run(Session *session, const char *line, GError **error)
{
    const Command *command = command_of_line(session, line, NULL, error);
    return command ? command_call(session, command, line, READ_AND_SHOWN, error) : NULL;
}

void command_show(const Command *command, const json_t *result, GString *out)
{
    if (command->show)
        command->show(result, out);
    else
        g_string_append(out, result_text(result, "text"));
    if (out->len && out->str[out->len - 1] != '\n')
        g_string_append_c(out, '\n');
}

void command_print(Session *session, const Command *command, const json_t *result)
{
    if (!session->json) {
        g_autoptr(GString) text = g_string_new(NULL);
        command_show(command, result, text);
        if (text->len)
            session_print(session, CHANNEL_RESULT, "%s", text->str);
    } else if (command->flags & MAPS) {
        size_t index;
        const json_t *each;
        json_array_foreach (json_object_get(result, "results"), index, each)
            session_print_json(session, each);
        if (json_object_get(result, "totals")) {
            json_auto_t *last = json_pack("{sO}", "totals", json_object_get(result, "totals"));
            session_print_json(session, last);
        }
    } else {
        session_print_json(session, result);
    }
}

static bool run_and_print(Session *session, const char *line, GError **error)
{
    line = first_word(line).start;
    if (!*line || *line == '#')
        return true;
    const Command *command = command_of_line(session, line, NULL, error);
    Purpose purpose = session->json ? READ_AND_SHOWN : ONLY_SHOWN;
    json_auto_t *result = command ? command_call(session, command, line, purpose, error) : NULL;
    if (result)
        command_print(session, command, result);
    return result;
}

bool command_execute(Session *session, const char *line)
{
    g_autoptr(GError) error = NULL;
    if (!run_and_print(session, line, &error))
        session_report(session, error);
    return !error;
}

static bool run_lines(Session *session, const Source *source, GError **error)
{
    for (Span rest = source_content(source); rest.start < rest.end && !session->quitting;) {
        Span line = span_trim(span_take_line(&rest));
        while (span_length(line) && *line.start != '#' && line.end[-1] == '\\' &&
               rest.start < rest.end)
            line = span_trim((Span){line.start, span_take_line(&rest).end});
        g_autoptr(GString) text = g_string_new_len(line.start, span_length(line));
        g_string_replace(text, "\r\n", "\n", 0);
        g_string_replace(text, "\\\n", "\n", 0);
        g_autoptr(GError) cause = NULL;
        if (run_and_print(session, text->str, &cause))
            continue;
        bool names_a_file =
            g_error_matches(cause, DIAG_ERROR, DIAG_LOCATED) && *cause->message != '<';
        if (names_a_file || g_error_matches(cause, DIAG_ERROR, DIAG_INTERRUPTED))
            g_propagate_error(error, g_steal_pointer(&cause));
        else
            diag_at(error, source, line, "%s", cause->message);
        return false;
    }
    return true;
}

static bool run_lua_file(Session *session, const char *path, GError **error)
{
    ReplayContext context = replay_note_context(session);
    g_autofree char *quoted = command_quote(path), *line = g_strdup_printf("source %s", quoted);
    Transaction transaction = transaction_begin(session);
    if (!session->scripting->run_file(session, path, error))
        return transaction_abort(&transaction), false;
    transaction_commit(&transaction, "lua", line);
    record(session, context, line);
    return true;
}

bool command_source(Session *session, const char *path, GError **error)
{
    if (g_str_has_suffix(path, ".lua"))
        return run_lua_file(session, path, error);
    g_autoptr(Source) source = source_read(path, error);
    return source && run_lines(session, source, error);
}
