/* Commands about commands. */
#include "base/interrupt.h"
#include "command/groups.h"

static json_t *describe(const Command *command)
{
    return json_pack("{so so so so so}", "name", result_string(command->name), "usage",
                     result_string(command->usage), "summary",
                     result_string(command->summary ? command->summary : ""), "details",
                     result_string(command->details ? command->details : ""), "group",
                     result_string(command->group));
}

/* Each group's commands stand together, in the order that the groups first appear. */
static json_t *describe_all(const Session *session)
{
    json_auto_t *groups = json_object();
    for (unsigned i = 0; i < session->commands->len; i++) {
        const Command *command = session->commands->pdata[i];
        if (!json_object_get(groups, command->group))
            json_object_set_new(groups, command->group, json_array());
        json_array_append_new(json_object_get(groups, command->group), describe(command));
    }
    json_t *commands = json_array(), *passes = json_array(), *members;
    const char *group;
    json_object_foreach (groups, group, members)
        json_array_extend(commands, members);
    for (unsigned i = 0; i < session->passes.passes->len; i++) {
        const Pass *pass = session->passes.passes->pdata[i];
        json_array_append_new(passes,
                              json_pack("{so so}", "name", result_string(pass->name), "summary",
                                        result_string(pass->help ? pass->help : "")));
    }
    return json_pack("{so so}", "commands", commands, "passes", passes);
}

static json_t *run_help(Call *call, GError **error)
{
    if (!call->count)
        return describe_all(call->session);
    const char *name = call->words[0];
    const Command *command = command_find(call->session, name, NULL);
    const Pass *pass = command ? NULL : pass_find(&call->session->passes, name, NULL);
    if (pass)
        return result_message("%s: %s", pass->name, pass->help ? pass->help : "a pass");
    command = command_find(call->session, name, error);
    return command ? describe(command) : NULL;
}

static void append_wrapped(GString *out, const char *text)
{
    enum { WIDTH = 78 };
    while (*text) {
        size_t length = strcspn(text, "\n");
        const char *space = length > WIDTH ? memrchr(text, ' ', WIDTH + 1) : NULL;
        length = space ? (size_t)(space - text) : length;
        g_string_append_printf(out, "%.*s\n", (int)length, text);
        text += length + (text[length] != '\0');
    }
}

static void show_overview(const json_t *result, GString *out)
{
    size_t index;
    const json_t *entry;
    const char *group = "";
    json_array_foreach (json_object_get(result, "commands"), index, entry) {
        if (!g_str_equal(group, result_text(entry, "group")))
            g_string_append_printf(out, "%s:\n", group = result_text(entry, "group"));
        g_string_append_printf(out, "  %-10s %s\n", result_text(entry, "name"),
                               result_text(entry, "summary"));
    }
    g_string_append(out, "passes:\n");
    json_array_foreach (json_object_get(result, "passes"), index, entry)
        g_string_append_printf(out, "  %-16s %s\n", result_text(entry, "name"),
                               result_text(entry, "summary"));
    append_wrapped(out, "\nA PLACE is a line number, bb.2:5, a register (for its definition), "
                        "FILE:LINE in the source, or '.' for "
                        "the cursor. 'help COMMAND' says more.");
}

static void show_help(const json_t *result, GString *out)
{
    if (json_object_get(result, "commands")) {
        show_overview(result, out);
    } else if (json_object_get(result, "text")) {
        append_wrapped(out, result_text(result, "text"));
    } else {
        g_string_append_printf(out, "%s %s\n\n%s.\n", result_text(result, "name"),
                               result_text(result, "usage"), result_text(result, "summary"));
        append_wrapped(out, result_text(result, "details"));
    }
}

/* A command that only looks goes on to the other functions when it fails on one. */
static json_t *run_on(const Call *call, const Command *command, GError **error)
{
    Session *session = call->session;
    g_autoptr(GError) failure = NULL;
    json_auto_t *name = result_string(session->fn->name); /* a script may open another file */
    json_t *result = command_call(session, command, call->words[0], call->purpose, &failure);
    if (result) {
        json_object_set(result, "function", name);
        return result;
    }
    if (command->flags & EDITS || interrupt_requested()) {
        g_propagate_prefixed_error(error, g_steal_pointer(&failure),
                                   "in %s: ", json_string_value(name));
        return NULL;
    }
    session_raise_status(session, STATUS_BAD_INPUT);
    return json_pack("{sO so}", "function", name, "error", result_string(failure->message));
}

static void show_one(const Command *command, const json_t *result, GString *out)
{
    g_string_append_printf(out, "== %s\n", result_text(result, "function"));
    if (json_object_get(result, "error"))
        g_string_append_printf(out, "error: %s\n", result_text(result, "error"));
    else
        command_show(command, result, out);
}

static json_t *run_all(Call *call, GError **error)
{
    Session *session = call->session;
    const Command *command = command_of_line(session, call->words[0], NULL, error);
    if (!command)
        return NULL;
    if (!(command->flags & (NEEDS_FUNCTION | EDITS)))
        return diag_fail(error, "'%s' is not about one function", command->name), NULL;

    if (!call->fn)
        return diag_fail(error, "%s has no machine function", session->module->source->name), NULL;

    Instr *cursor = session->cursor;
    unsigned opened_count = session->opened_count, total = session->module->functions->len;
    json_auto_t *results = json_array();
    g_autoptr(GString) text = g_string_new(NULL);
    json_auto_t *totals = command->tally ? json_object() : NULL;
    const Command *outer = session->repeated;
    bool failed = false;
    session->repeated = command;
    for (unsigned i = 0; i < total && !failed && opened_count == session->opened_count; i++) {
        progress_report(command->name, i, total);
        session_select(session, session->module->functions->pdata[i]);
        session->cursor = session->fn == call->fn ? cursor : NULL;
        json_auto_t *result = run_on(call, command, error);
        failed = !result;
        if (result && totals)
            command->tally(result, totals);
        if (result && !session->json)
            show_one(command, result, text);
        if (result && call->purpose != ONLY_SHOWN)
            json_array_append(results, result);
    }
    session->repeated = outer;
    if (totals && !failed)
        command->show_totals(totals, text);
    if (opened_count == session->opened_count) {
        session_select(session, call->fn);
        session->cursor = cursor;
    }
    return failed ? NULL
                  : json_pack("{sO sO* so}", "results", results, "totals", totals, "text",
                              result_string(text->str));
}

const Command help_commands[] = {
    {"all", "COMMAND", "Run a command on every function",
     "If a command that edits fails on one function, no function is changed.",
     NEEDS_FILE | LOGGED | MAPS, .run = run_all},
    {"help", "[COMMAND]", "List the commands, or explain a command or a pass", NULL, 0,
     .run = run_help, .show = show_help},
    {0},
};
