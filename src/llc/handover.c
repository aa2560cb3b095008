#include "llc/handover.h"

#include "analysis/match.h"
#include "llc/timeline.h"
#include "text/header.h"
#include "text/read.h"
#include "text/renumber.h"
#include "text/write.h"

#include <stdlib.h>

/* Snapshots. A dump leaves out much that llc needs, so for a state of a compile we ask llc to stop
 * there, and carry the user's edits over to what it writes. */

Revision *handover_origin(const Function *fn)
{
    Revision *revision = timeline_records(fn) ? history_current(fn) : NULL;
    while (revision && !timeline_record_of(fn, revision))
        revision = revision->parent;
    return revision;
}

/* llc cannot start at an analysis, at a pass that the target inserted after another, or between an
 * allocator and its rewriter. Nothing in a log tells those apart, so they are tried. */
GPtrArray *handover_ways_to_resume(const Function *fn, const Revision *origin)
{
    GPtrArray *flags = g_ptr_array_new_with_free_func(g_free);
    const GArray *records = timeline_records(fn);
    const PassRecord *made = timeline_record_of(fn, origin),
                     *end = (const PassRecord *)records->data + records->len;
    process_add(flags, "-start-after=%s", timeline_record_label(made).text);
    const PassRecord *next = made + 1;
    for (; next < end && (next == made + 1 || next[-1].outcome != OUTCOME_CHANGED); next++)
        process_add(flags, "-start-before=%s", timeline_record_label(next).text);
    process_add(flags, "-start-before=%s", timeline_record_label(made).text);
    enum { MOST_SKIPPED = 4 }; /* the control then shows that it is not the real compile */
    for (int skipped = 0; next < end && skipped < MOST_SKIPPED; skipped++)
        process_add(flags, "-start-before=%s", timeline_record_label(next++).text);
    return flags;
}

static bool same_registers(const Function *fn, const Instr *ours, const Function *other,
                           const Instr *theirs)
{
    for (int i = 0; i < ours->count; i++) {
        const Operand *a = &ours->operands[i], *b = &theirs->operands[i];
        if (a->kind != b->kind)
            return false;
        if (operand_is_reg(a) &&
            (reg_is_virtual(a->reg) ? match_namesake(fn, a->reg, other) : a->reg) != b->reg)
            return false;
    }
    return true;
}

/* A stop can overshoot, and with calls it changes the allocation. */
static bool is_same_state(const Function *dumped, const Function *snapshot)
{
    if (!morph_is_parallel(dumped, snapshot))
        return false;
    const Instr *theirs = function_first_instr(snapshot);
    FOR_ALL_INSTRS (ours, dumped) {
        bool comparable = !instr_is_debug(ours) && !instr_is(ours, IS_VARIADIC);
        if (ours->opcode != theirs->opcode ||
            (comparable &&
             (ours->count != theirs->count || !same_registers(dumped, ours, snapshot, theirs))))
            return false;
        theirs = instr_after(theirs);
    }
    return true;
}

/* NULL with no error if llc will not stop there. */
static Module *try_stop(const Function *fn, const Function *dumped, const char *side,
                        const PassRecord *record, bool alone, GError **error)
{
    Label pass = timeline_record_label(record);
    g_autoptr(GError) fault = NULL;
    Source *whole = capture_again(fn, label_printf("-stop-%s=%s", side, pass.text).text, &fault);
    g_autoptr(Source) text = !whole  ? NULL
                             : alone ? capture_extract(whole, fn->name)
                                     : source_ref(whole);
    g_autoptr(Module) module = text ? read_module(text, &fn->module->flags, &fault) : NULL;
    if (g_error_matches(fault, DIAG_ERROR, DIAG_INTERRUPTED) ||
        g_error_matches(fault, PROCESS_ERROR, PROCESS_HUNG))
        g_propagate_error(error, g_steal_pointer(&fault));
    const Function *snapshot = module ? module_find(module, fn->name) : NULL;
    if (!snapshot || !is_same_state(dumped, snapshot))
        return NULL;

    return g_steal_pointer(&module);
}

static Function *clone_at(Function *fn, Revision *revision)
{
    Revision *current = history_current(fn);
    history_visit(fn, revision);
    Function *clone = morph_clone(fn);
    history_visit(fn, current);
    return clone;
}

static Module *take_snapshot(Function *fn, Revision *origin, bool alone, GError **error)
{
    g_autoptr(Function) dumped = clone_at(fn, origin);
    g_autoptr(GError) fault = NULL;
    const PassRecord *next =
        origin->first_child ? timeline_record_of(fn, origin->first_child) : NULL;
    Module *module = try_stop(fn, dumped, "after", timeline_record_of(fn, origin), alone, &fault);
    if (!module && !fault && next)
        module = try_stop(fn, dumped, "before", next, alone, &fault);
    if (fault)
        g_propagate_error(error, g_steal_pointer(&fault));
    if (module)
        morph_by_example(module_find(module, fn->name), dumped, fn);
    return module;
}

/* Writing. */

/* llc generates no code for a function that is available_externally. */
static void write_ir(GString *out, const Function *fn)
{
    g_autoptr(GRegex) linkage = g_regex_new(
        "^(\\s*define) "
        "+(?:(?:private|internal|linkonce\\w*|weak\\w*|external|available_externally) )?"
        "(.*?)(?: comdat(?:\\([^)]*\\))?(?= )(.*))?$",
        G_REGEX_RAW, 0, NULL);
    g_string_append(out, "--- |\n");
    for (Span rest = fn->module->ir; span_length(rest);) {
        Span line = span_take_line(&rest), content = span_trim(line);
        g_autofree char *changed = NULL;
        if (span_starts(content, "define ") && content.start != fn->ir_definition.start)
            changed = g_regex_replace(linkage, line.start, (gssize)span_length(line), 0,
                                      "\\1 available_externally \\2\\3", 0, NULL);
        line = changed ? span_of(changed) : line;
        g_string_append_len(out, line.start, (gssize)span_length(line));
    }
    g_string_append(out, out->str[out->len - 1] == '\n' ? "...\n" : "\n...\n");
}

/* From a snapshot if there is one to be had. */
static bool write_state(GString *out, Function *fn, unsigned options, GError **error)
{
    g_autoptr(GError) fault = NULL;
    g_autoptr(Module) snapshot =
        capture_made(fn) ? take_snapshot(fn, handover_origin(fn), true, &fault) : NULL;
    if (!fault &&
        write_function(out, snapshot ? module_find(snapshot, fn->name) : fn, options, &fault))
        return true;
    if (capture_made(fn) && strstr(fault->message, "register mask"))
        return diag_fail(error,
                         "%s\nnote: llc allocates round calls otherwise when it is stopped; to "
                         "avoid that, open the file with -enable-ipra=0",
                         fault->message);
    g_propagate_error(error, g_steal_pointer(&fault));
    return false;
}

bool handover_write_module(GString *out, Module *module, unsigned options, GError **error)
{
    if (!(options & WRITE_FOR_LLC) || !module->functions->len ||
        !capture_made(module->functions->pdata[0]))
        return write_module(out, module, options, error);
    g_string_append_printf(out, "--- |\n%.*s...\n", SPAN_ARGS(module->ir));
    for (unsigned i = 0; i < module->functions->len; i++)
        if (!write_state(out, module->functions->pdata[i], options, error))
            return false;
    return true;
}

/* A .mir file does not record its GPU where llc looks for it. */
static TargetFlags target_of(const Function *fn)
{
    static const char key[] = "target triple = \"";
    const TargetFlags *flags = &fn->module->flags;
    char *cpu = header_attribute(fn, "target-cpu");
    const char *named = span_find(fn->module->ir, key);
    named = named ? named + strlen(key) : DEFAULT_TRIPLE;
    return (TargetFlags){
        .cpu = cpu ? cpu : g_strdup(flags->cpu),
        .attributes = g_strdup(flags->attributes),
        .triple = flags->triple || flags->arch ? g_strdup(flags->triple)
                                               : g_strndup(named, strcspn(named, "\"\n")),
        .arch = g_strdup(flags->arch),
    };
}

static void settle(Handover *handover, const Function *fn, const GString *text)
{
    handover->text = source_from_text("<the function as given to llc>", text->str);
    handover->target = target_of(fn);
}

bool handover_prepare(Handover *handover, Function *fn, unsigned options, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    if (span_length(fn->module->ir))
        write_ir(out, fn);
    if (!write_state(out, fn, options, error))
        return false;
    settle(handover, fn, out);
    return true;
}

bool handover_prepare_with_callees(Handover *handover, Function *fn, GError **error)
{
    g_autoptr(GError) fault = NULL;
    bool calls = false;
    FOR_ALL_INSTRS (mi, fn)
        calls |= instr_is(mi, IS_CALL);
    g_autoptr(Module) snapshot =
        calls && capture_made(fn) ? take_snapshot(fn, handover_origin(fn), false, &fault) : NULL;
    if (fault)
        return g_propagate_error(error, g_steal_pointer(&fault)), false;
    Module *module = snapshot ? snapshot : fn->module;
    if (!calls || !module->keeps_text)
        return handover_prepare(handover, fn, WRITE_FOR_LLC, error);
    g_autoptr(GString) out = g_string_new(NULL);
    if (!write_module(out, module, WRITE_FOR_LLC, error))
        return false;
    settle(handover, fn, out);
    return true;
}

void handover_clear(Handover *handover)
{
    g_clear_pointer(&handover->text, source_unref);
    target_flags_clear(&handover->target);
}

GPtrArray *handover_command(const Handover *handover, const Llc *llc)
{
    GPtrArray *command = process_command(llc->program, &handover->target, llc->flags);
    process_add(command, "-x=mir");
    process_add(command, "-o=-");
    return command;
}

/* Taking back. llc renumbers and respells what it reads. A run with no pass shows how, and only
 * the difference between that and the real run is the work of the passes. */

static Module *read_output(const Source *output, Renumbering *renumbering, const Function *fn,
                           GError **error)
{
    const char *documents = span_find(output->text, "\n---\nname:");
    char *text = renumber_text(
        renumbering, (Span){documents ? documents + 1 : output->text.start, output->text.end});
    g_autoptr(Source) source = source_take(output->name, text, strlen(text));
    g_autoptr(Module) module = read_module(source, &fn->module->flags, error);
    if (module && !module_find(module, fn->name))
        return diag_fail(error, "llc did not write %s back", fn->name), NULL;
    return g_steal_pointer(&module);
}

static void map_operands(Renumbering *renumbering, const Function *fn, const Instr *ours,
                         const Function *control, const Instr *theirs)
{
    for (int i = 0; i < MIN(ours->count, theirs->count); i++) {
        const Operand *to = &ours->operands[i], *from = &theirs->operands[i];
        if (operand_is_virtual(to) && operand_is_virtual(from) && !vreg_of(fn, to->reg)->name)
            renumber_map(renumbering, NUMBERED_VREG, vreg_of(control, from->reg)->number,
                         vreg_of(fn, to->reg)->number);
    }
}

/* llc numbers the objects by their places in the list, and the fixed ones from its end. */
static void map_frame(Renumbering *renumbering, Function *fn, const char *key, Numbered kind)
{
    json_t *objects = header_value(fn, key);
    size_t count = json_array_size(objects);
    for (size_t i = 0; i < count; i++) {
        const char *id = json_string_value(json_object_get(json_array_get(objects, i), "id"));
        renumber_map(renumbering, kind, kind == NUMBERED_STACK ? i : count - 1 - i,
                     id ? strtoul(id, NULL, 10) : i);
    }
}

static bool learn_numbers(Renumbering *renumbering, Function *fn, const Source *output,
                          GError **error)
{
    g_autoptr(Module) module = read_output(output, renumbering, fn, error);
    const Function *control = module ? module_find(module, fn->name) : NULL;
    if (!control)
        return false;
    if (!morph_is_parallel(fn, control))
        return true;
    for (const Block *ours = fn->first, *theirs = control->first; ours;
         ours = ours->next, theirs = theirs->next) {
        renumber_map(renumbering, NUMBERED_BLOCK, theirs->head->number, ours->head->number);
        for (const Instr *a = ours->first, *b = theirs->first; a; a = a->next, b = b->next)
            map_operands(renumbering, fn, a, control, b);
    }
    map_frame(renumbering, fn, "stack", NUMBERED_STACK);
    map_frame(renumbering, fn, "fixedStack", NUMBERED_FIXED_STACK);
    return true;
}

static bool take_back(Function *fn, const Source *control_text, const Source *result_text,
                      MorphCounts *counts, GError **error)
{
    g_auto(Renumbering) renumbering = {0};
    if (!learn_numbers(&renumbering, fn, control_text, error))
        return false;
    g_autoptr(Module) control = read_output(control_text, &renumbering, fn, error);
    g_autoptr(Module) result = control ? read_output(result_text, &renumbering, fn, error) : NULL;
    if (!result)
        return false;
    const Function *base = module_find(control, fn->name), *target = module_find(result, fn->name);
    *counts = morph_by_example(fn, morph_is_parallel(fn, base) ? base : fn, target);
    return true;
}

static Process *start_passes(const Handover *handover, const Llc *llc, const char *passes,
                             GError **error)
{
    g_autoptr(GPtrArray) command = handover_command(handover, llc);
    process_add(command, "-run-pass=%s", passes);
    return process_start(command, handover->text, error);
}

bool handover_run_passes(const Llc *llc, Function *fn, const char *passes, MorphCounts *counts,
                         GError **error)
{
    g_auto(Handover) handover = {0};
    if (!handover_prepare(&handover, fn, WRITE_FOR_LLC, error))
        return false;
    g_autoptr(Process) control = start_passes(&handover, llc, "none", error);
    g_autoptr(Process) real = control ? start_passes(&handover, llc, passes, error) : NULL;
    g_autoptr(Source) control_text = real ? process_finish(control, error) : NULL;
    if (real && !control_text && error && process_gave_up(*error) &&
        strstr((*error)->message, "Bad machine code"))
        g_prefix_error(error,
                       "%s cannot go back to llc, which verifies all that it reads: ", fn->name);
    g_autoptr(Source) result_text = control_text ? process_finish(real, error) : NULL;
    return result_text && take_back(fn, control_text, result_text, counts, error);
}
