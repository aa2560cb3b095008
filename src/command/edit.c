/* Commands that edit by hand. */
#include "command/groups.h"
#include "session/place.h"
#include "session/step_faults.h"
#include "text/print.h"
#include "text/read/read.h"

/* In a file an unknown opcode may be another LLVM's. Typed by hand, it is nearly always a slip. */
static bool check_opcode(const Call *call, const Source *source, Opcode opcode, GError **error)
{
    if (opcode_is_known(opcode) || call_option(call, "force"))
        return true;
    FOR_ALL_INSTRS (mi, call->fn)
        if (mi->opcode == opcode)
            return true;
    const char *name = opcode_name(opcode), *nearest = NULL, *at = span_find(source->text, name);
    for (unsigned known = 1; known < OPCODE_PSEUDO_END; known++)
        if (*opcode_name(known) == *name)
            diag_consider(&nearest, name, opcode_name(known));
    return diag_at(error, source, (Span){at, at + strlen(name)}, "unknown opcode '%s'%s", name,
                   nearest ? diag_suggestion(nearest).text : "; add --force to keep it");
}

/* A register that the text introduces needs a class, or llc could not read the file. */
static bool check_classes(const Function *fn, const Source *source, const Instr *mi,
                          unsigned former_count, GError **error)
{
    FOR_OPERANDS (op, mi) {
        if (!operand_is_virtual(op) || reg_index(op->reg) < former_count || reg_class(fn, op->reg))
            continue;
        Label name = reg_label(fn, op->reg);
        const char *at = span_find(source->text, name.text);
        return diag_at(error, source, at ? (Span){at, at + strlen(name.text)} : source->text,
                       "%s is new, so give it a class, as in %s:vgpr_32", name.text, name.text);
    }
    return true;
}

static bool parse_typed(const Call *call, Draft *draft, GError **error)
{
    g_autoptr(Source) source = source_from_text("<command>", call->words[1]);
    unsigned former_count = vreg_count(call->fn);
    if (!parse_instr(call->fn, source, source->text, draft, error) ||
        !check_opcode(call, source, draft->instr.opcode, error) ||
        !check_classes(call->fn, source, &draft->instr, former_count, error))
        return false;
    draft_add_implicits(draft);
    return true;
}

static json_t *commit(Call *call, Instr *mi, GError **error)
{
    Function *fn = call->fn;
    Label summary = label_printf("%s line %u", call->command->name, mi->line);
    Revision *step = history_commit(fn, call->command->name, summary.text, "Changed by hand.", mi);
    if (!session_announce_step(call->session, fn, step, error))
        return NULL;
    call->session->cursor = mi;
    g_autoptr(GArray) touches = history_touches(fn, step->parent, step);
    g_auto(StepFaults) faults = {.start = step->parent};
    step_faults_check(&faults, fn);
    return json_pack("{si so so}", "state", step->number, "changes", result_changes(fn, touches),
                     "faults", step_faults_take(&faults));
}

static void show_edit(const json_t *result, GString *out)
{
    result_show_changes(json_object_get(result, "changes"), out);
    step_faults_show(json_object_get(result, "faults"), out);
}

static json_t *run_edit(Call *call, GError **error)
{
    Instr *mi = place_find(call, call->words[0], error);
    Draft draft;
    if (!mi || !parse_typed(call, &draft, error))
        return NULL;
    edit_replace(call->fn, mi, &draft);
    return commit(call, mi, error);
}

static json_t *run_insert(Call *call, GError **error)
{
    Point point;
    Draft draft;
    if (!place_find_point(call, call->words[0], call_option(call, "after"), &point, error) ||
        !parse_typed(call, &draft, error))
        return NULL;
    return commit(call, edit_insert(call->fn, point, &draft), error);
}

static json_t *run_erase(Call *call, GError **error)
{
    Instr *mi = place_find(call, call->words[0], error);
    if (!mi)
        return NULL;
    edit_erase(call->fn, mi);
    return commit(call, mi, error);
}

const Command edit_commands[] = {
    {"edit", "[--force] PLACE TEXT", "Replace an instruction with a line of MIR",
     "The opcode's implicit operands are added if they are left out. A new register needs a class. "
     "An opcode that neither mirdbg nor the function knows needs --force. An edit that makes the "
     "function illegal is made, and the fault is shown.",
     NEEDS_FUNCTION | EDITS, .run = run_edit, .show = show_edit},
    {"insert", "[--after] [--force] PLACE TEXT", "Insert a line of MIR before a place",
     "With --after it goes after the place, or at the end of a block. The text is read as for "
     "'edit'.",
     NEEDS_FUNCTION | EDITS, .run = run_insert, .show = show_edit},
    {"erase", "[PLACE]", "Remove an instruction", NULL, NEEDS_FUNCTION | EDITS, .run = run_erase,
     .show = show_edit},
    {0},
};
