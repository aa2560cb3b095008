/* Commands that move about the tree of states. */
#include "base/file.h"
#include "command/groups.h"
#include "llc/source.h"
#include "llc/timeline.h"
#include "session/place.h"
#include "session/replay.h"

static json_t *move_to(const Call *call, Revision *target)
{
    Revision *former = history_current(call->fn);
    history_goto(call->fn, target);
    bool is_one_step = former->parent == target || target->parent == former;
    g_autoptr(GArray) touches = is_one_step ? history_touches(call->fn, former, target) : NULL;
    return json_pack("{si si so so*}", "from", former->number, "state", target->number, "revision",
                     result_revision(target), "changes",
                     touches ? result_changes(call->fn, touches) : NULL);
}

static void show_title(const json_t *revision, GString *out)
{
    const char *pass = result_text(revision, "pass"), *summary = result_text(revision, "summary");
    bool repeats_pass = g_str_has_prefix(summary, pass);
    g_string_append_printf(out, "%s%s%s", repeats_pass ? "" : pass,
                           repeats_pass || !*summary ? "" : ": ", summary);
}

static void show_move(const json_t *result, GString *out)
{
    g_string_append(out, result_text(result, "text"));
    if (!json_object_get(result, "revision"))
        return;
    if (json_object_get(result, "note"))
        g_string_append_printf(out, "%s\n", result_text(result, "note"));
    g_string_append_printf(out, "Now at [%ld] ", result_number(result, "state"));
    show_title(json_object_get(result, "revision"), out);
    g_string_append_c(out, '\n');
    result_show_changes(json_object_get(result, "changes"), out);
}

static json_t *run_undo(Call *call, GError **error)
{
    Revision *target = call_option(call, "all")    ? history_root(call->fn)
                       : call_option(call, "step") ? history_current(call->fn)->parent
                                                   : history_undo_target(call->fn);
    return target ? move_to(call, target) : (diag_fail(error, "there is nothing to undo"), NULL);
}

static json_t *run_redo(Call *call, GError **error)
{
    if (call->left_source)
        return move_to(call, history_root(call->fn));
    Revision *target =
        call_option(call, "step") ? history_current(call->fn)->redo : history_redo_target(call->fn);
    while (target && target->redo && call_option(call, "all"))
        target = target->redo;
    return target ? move_to(call, target) : (diag_fail(error, "there is nothing to redo"), NULL);
}

/* The source is a function of its own, which stands before the history. */
static json_t *go_to_source(const Call *call, GError **error)
{
    Function *source = source_of(call->fn, error);
    if (!source)
        return NULL;
    session_select(call->session, source);
    return json_pack("{si ss ss}", "from", history_current(call->fn)->number, "state", "source",
                     "text", "Now at the source, as generic MIR. 'redo' leads on to state 0.");
}

static json_t *run_goto(Call *call, GError **error)
{
    if (g_str_equal(call->words[0], "source"))
        return go_to_source(call, error);
    Revision *target = place_find_state(call->fn, call->words[0], error);
    if (!target)
        return NULL;
    json_t *result = move_to(call, target);
    g_autofree char *note = timeline_explain(call->fn, call->words[0]);
    if (note)
        json_object_set_new(result, "note", result_string(note));
    return result;
}

static json_t *save_script(const Call *call, const char *path, GError **error)
{
    if (!file_may_replace(path, call_option(call, "force"), error) ||
        !replay_write(call->session, path, FILE_SYNCED, error))
        return NULL;
    return result_message("Wrote %u commands to %s.", replay_length(call->session), path);
}

static json_t *run_history(Call *call, GError **error)
{
    if (call_option(call, "script"))
        return save_script(call, call_option(call, "script"), error);
    json_t *states = json_array();
    for (unsigned number = 0; number < history_count(call->fn); number++) {
        const Revision *revision = history_revision(call->fn, number);
        json_t *state = result_revision(revision);
        if (revision->parent)
            json_object_set_new(state, "parent", json_integer(revision->parent->number));
        json_array_append_new(states, state);
    }
    return json_pack("{si so sb}", "state", history_current(call->fn)->number, "states", states,
                     "all", call_option(call, "all") != NULL);
}

/* Whether a state merely goes on from the one before it, in the same pass. */
static bool continues(const json_t *states, size_t number)
{
    const json_t *state = json_array_get(states, number),
                 *before = json_array_get(states, number - 1);
    return state && before && result_number(state, "parent") == (long)number - 1 &&
           g_str_equal(result_text(state, "pass"), result_text(before, "pass"));
}

static bool is_folded(const json_t *result, size_t number)
{
    enum { CONTEXT = 3 };
    const json_t *states = json_object_get(result, "states");
    if (json_is_true(json_object_get(result, "all")) ||
        labs(result_number(result, "state") - (long)number) <= CONTEXT)
        return false;
    for (size_t near = number + 1 - CONTEXT; near != number + 1 + CONTEXT; near++)
        if (!continues(states, near))
            return false;
    return true;
}

static void show_history(const json_t *result, GString *out)
{
    size_t number, folded = 0;
    const json_t *state;
    g_string_append(out, result_text(result, "text"));
    json_array_foreach (json_object_get(result, "states"), number, state) {
        if (is_folded(result, number)) {
            folded++;
            continue;
        }
        if (folded)
            g_string_append_printf(out, "        ... %zu more\n", folded);
        folded = 0;
        g_string_append_printf(out, "%c%5zu  ",
                               result_number(result, "state") == (long)number ? '>' : ' ', number);
        show_title(state, out);
        if (number && result_number(state, "parent") != (long)number - 1)
            g_string_append_printf(out, "  (branches from %ld)", result_number(state, "parent"));
        g_string_append_c(out, '\n');
    }
}

enum { MOVES = NEEDS_FUNCTION | LOGGED | TRAVELS };

const Command history_commands[] = {
    {"undo", "[--all] [--step]", "Take back the last command that changed the function",
     "--step takes back one step of a 'run', and --all goes to the function as it was read. "
     "Nothing is lost: a change made after an undo starts a new branch of the history.",
     MOVES | REPEATS, .run = run_undo, .show = show_move},
    {"redo", "[--all] [--step]", "Do again what was undone",
     "It follows the branch that was last left. --step and --all are as for 'undo'.",
     MOVES | REPEATS, .run = run_redo, .show = show_move},
    {"history", "[--all] [--script=FILE] [--force]", "List the function's states",
     "The middle of a long run is left out, unless --all is given. --script instead writes the "
     "commands that replay all that was done, for 'source' or -x; --force lets it replace a file. "
     "If the file that was opened came from a pipe or has changed since, a copy of it as it was "
     "read "
     "is written beside the script.",
     NEEDS_FUNCTION, .run = run_history, .show = show_history},
    {"goto", "STATE", "Go to any state in the history",
     "STATE is a number from 'history', a pass, for the last state that it made, or '.' for the "
     "present one. Each ^ after it goes back a state, so greedy^ is the state before greedy. "
     "For a file of IR, 'source' is the IR as generic MIR, which can be looked at and run but not "
     "edited.",
     MOVES, .run = run_goto, .show = show_move},
    {0},
};
