/* llc renumbers and respells what it reads. A run with no pass shows how, and only the difference
 * between that and the real run is the work of the passes. */
#include "llc/round_trip.h"

#include "function/frame.h"
#include "llc/handover.h"
#include "text/read/read.h"
#include "text/renumber.h"
#include "text/write/write.h"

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
static void map_frame(Renumbering *renumbering, const FrameInfo *frame)
{
    for (unsigned i = 0; i < frame->count; i++)
        if (frame->slots[i].is_fixed)
            renumber_map(renumbering, NUMBERED_FIXED_STACK, frame->count - 1 - i,
                         frame->slots[i].id);
        else
            renumber_map(renumbering, NUMBERED_STACK, i, frame->slots[i].id);
}

static bool learn_numbers(Renumbering *renumbering, Function *fn, const Source *output,
                          GError **error)
{
    g_autoptr(Module) module = read_output(output, renumbering, fn, error);
    const Function *control = module ? module_find(module, fn->name) : NULL;
    if (!control)
        return false;
    if (!adopt_is_parallel(fn, control))
        return true;
    for (const Block *ours = fn->first, *theirs = control->first; ours;
         ours = ours->next, theirs = theirs->next) {
        renumber_map(renumbering, NUMBERED_BLOCK, theirs->head->number, ours->head->number);
        for (const Instr *a = ours->first, *b = theirs->first; a; a = a->next, b = b->next)
            map_operands(renumbering, fn, a, control, b);
    }
    map_frame(renumbering, frame_of(fn));
    return true;
}

static bool take_back(Function *fn, const Source *control_text, const Source *result_text,
                      EditCounts *counts, GError **error)
{
    g_auto(Renumbering) renumbering = {0};
    if (!learn_numbers(&renumbering, fn, control_text, error))
        return false;
    g_autoptr(Module) control = read_output(control_text, &renumbering, fn, error);
    g_autoptr(Module) result = control ? read_output(result_text, &renumbering, fn, error) : NULL;
    if (!result)
        return false;
    const Function *base = module_find(control, fn->name), *target = module_find(result, fn->name);
    *counts = adopt_by_example(fn, adopt_is_parallel(fn, base) ? base : fn, target);
    return true;
}

static Process *start_passes(const Handover *handover, const Llc *llc, const char *passes,
                             GError **error)
{
    g_autoptr(GPtrArray) command = handover_command(handover, llc);
    process_add(command, "-run-pass=%s", passes);
    return process_start(command, handover->text, error);
}

bool round_trip_passes(const Llc *llc, Function *fn, const char *passes, EditCounts *counts,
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
