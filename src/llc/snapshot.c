#include "llc/snapshot.h"

#include "compare/adopt.h"
#include "llc/capture.h"
#include "llc/timeline.h"
#include "text/read/read.h"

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
    if (!adopt_is_parallel(dumped, snapshot))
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
    return snapshot && is_same_state(dumped, snapshot) ? g_steal_pointer(&module) : NULL;
}

static Function *clone_at(Function *fn, Revision *revision)
{
    Revision *current = history_current(fn);
    history_visit(fn, revision);
    Function *clone = function_clone(fn);
    history_visit(fn, current);
    return clone;
}

Module *snapshot_take(Function *fn, bool alone, GError **error)
{
    if (!capture_made(fn))
        return NULL;
    Revision *origin = timeline_origin(fn);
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
        adopt_by_example(module_find(module, fn->name), dumped, fn);
    return module;
}
