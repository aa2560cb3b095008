/* Delta debugging. Each way to simplify is tried at all of its places at once, then at halves of
 * them, and so on down to each alone, until no way helps. An attempt is a run of pending edits,
 * which are taken back if the predicate no longer holds. Each candidate is written out and read
 * back before it is tried, so the predicate is known to hold of the very text that results. */
#include "reduce/reduce.h"

#include "base/interrupt.h"
#include "function/frame.h"
#include "function/version.h"
#include "llc/handover.h"
#include "reduce/edits.h"
#include "reduce/mend.h"
#include "text/detach.h"
#include "text/ir_stub.h"
#include "text/producer.h"
#include "text/read/read.h"
#include "text/renumber.h"
#include "text/write/write.h"

typedef struct Reducer {
    Reduction *reduction;
    ReducePredicate *holds;
    void *data;
    unsigned options;
    Function *fn; /* whose pending edits are those that have been accepted */
    char *ir;     /* the IR document that goes with them, or "" */
    bool lists_frame;
    GHashTable *tried; /* checksums of texts, since later rounds repeat many attempts */
    GError *stop;
} Reducer;

static Module *read_text(const Reduction *reduction, const char *text, GError **error)
{
    g_autoptr(Source) source = source_from_text("<candidate>", text);
    g_autoptr(Module) module = read_module(source, &reduction->target, error);
    if (module && !module->functions->len)
        return diag_fail(error, "there is no function to reduce"), NULL;
    return g_steal_pointer(&module);
}

Module *reduction_read(const Reduction *reduction, GError **error)
{
    return read_text(reduction, reduction->text, error);
}

static char *ir_document(Span ir)
{
    return span_length(ir) ? g_strdup_printf("--- |\n%.*s...\n", SPAN_ARGS(ir)) : g_strdup("");
}

static char *print_candidate(const char *ir, Function *fn)
{
    GString *text = g_string_new(ir);
    write_function(text, fn, WRITE_REPRINT, NULL);
    return g_string_free(text, false);
}

bool reduction_begin(Reduction *reduction, Function *fn, bool for_llc, GError **error)
{
    g_auto(Handover) handover = {0};
    if (!handover_prepare(&handover, fn, for_llc ? WRITE_FOR_LLC : 0, error))
        return false;
    TargetFlags *target = &reduction->target;
    *target = handover.target;
    handover.target = (TargetFlags){0};
    Gpu plain;
    gpu_init(&plain, target->cpu);
    if (!target->attributes && plain.wave_size != fn->gpu.wave_size)
        target->attributes = g_strdup_printf("+wavefrontsize%u", fn->gpu.wave_size);

    g_autoptr(Module) module = read_text(reduction, handover.text->text.start, error);
    if (!module)
        return false;
    Function *copy = module->functions->pdata[0];
    if (version_of(fn) != version_current())
        producer_set(copy, version_of(fn)); /* the keys that show it will go */
    g_autofree char *ir = ir_document(module->ir);
    reduction->text = print_candidate(ir, copy);
    reduction->original_size = reduction->size = copy->size;
    return true;
}

/* llc cannot read a function that names a stack object which it does not list. */
static bool lists_its_frame(Function *fn)
{
    FOR_ALL_INSTRS (mi, fn) {
        FOR_OPERANDS (op, mi)
            if (op->kind == OPERAND_FRAME && !frame_slot_of_operand(fn, op))
                return false;
        FOR_MEMORY_OPERANDS (memory, mi)
            if (memory.base == MEM_BASE_STACK_OBJECT && !frame_slot_of_memory(fn, &memory))
                return false;
    }
    return true;
}

/* It takes over the text. */
static bool try_text(Reducer *reducer, char *text)
{
    Reduction *reduction = reducer->reduction;
    char *checksum = g_compute_checksum_for_string(G_CHECKSUM_MD5, text, -1);
    if (!g_hash_table_add(reducer->tried, checksum))
        return g_free(text), false;
    progress_report(label_printf("reducing: %zu instructions left", reducer->fn->size).text,
                    reduction->tries++, 0);
    g_autoptr(Module) module =
        !reducer->stop && interrupt_check(&reducer->stop) ? read_text(reduction, text, NULL) : NULL;
    Function *candidate = module ? module->functions->pdata[0] : NULL;
    bool holds = candidate && (!reducer->lists_frame || lists_its_frame(candidate)) &&
                 reducer->holds(candidate, reducer->data, &reducer->stop);
    g_free(holds ? reduction->text : text);
    if (holds)
        reduction->text = text;
    return holds;
}

/* Keeps the edits since the mark if the predicate holds with them and that IR. */
static bool try_edits(Reducer *reducer, EditMark mark, const char *ir)
{
    bool holds = try_text(reducer, print_candidate(ir, reducer->fn));
    if (!holds)
        edit_rollback(reducer->fn, mark);
    return holds;
}

static bool simplify(Reducer *reducer, const Simplification *way)
{
    Function *fn = reducer->fn;
    bool progressed = false;
    for (unsigned size = UINT_MAX; size > 1 && !reducer->stop;) {
        g_autoptr(GPtrArray) places = g_ptr_array_new();
        way->collect(fn, places);
        size = MIN(size / 2, places->len);
        for (unsigned first = 0; first < places->len && !reducer->stop; first += size) {
            EditMark mark = edit_mark(fn);
            bool applied = false;
            for (unsigned i = first; i < MIN(first + size, places->len); i++)
                applied |= way->apply(fn, places->pdata[i], way->variant);
            if (applied && !way->is_of_header)
                reduce_mend(fn, !(reducer->options & REDUCE_KEEPS_UNDEFINED));
            progressed |= applied && try_edits(reducer, mark, reducer->ir);
        }
    }
    return progressed;
}

static bool try_ir(Reducer *reducer, const char *text)
{
    g_autofree char *ir = ir_document(span_of(text));
    if (strlen(ir) >= strlen(reducer->ir))
        return false;
    EditMark mark = edit_mark(reducer->fn);
    detach_from_ir(reducer->fn);
    if (!try_edits(reducer, mark, ir))
        return false;
    g_free(reducer->ir);
    reducer->ir = g_steal_pointer(&ir);
    return true;
}

static bool shrink_ir(Reducer *reducer)
{
    Function *fn = reducer->fn;
    if (!detach_find_global(fn) && try_ir(reducer, ""))
        return true;
    if (!span_length(fn->ir_definition))
        return false;
    g_autoptr(IrStub) stub = ir_stub_new();
    ir_stub_add(stub, ir_module_of(fn), ir_function_of(fn), fn);
    g_autofree char *text = ir_stub_text(stub);
    return try_ir(reducer, text);
}

static void renumber(Reducer *reducer)
{
    g_auto(Renumbering) renumbering = {0};
    g_autofree bool *seen = g_new0(bool, vreg_count(reducer->fn));
    unsigned blocks = 0, regs = 0;
    FOR_BLOCKS (block, reducer->fn)
        renumber_map(&renumbering, NUMBERED_BLOCK, block->head->number, blocks++);
    FOR_ALL_INSTRS (mi, reducer->fn)
        FOR_OPERANDS (op, mi) {
            const VReg *vreg =
                operand_is_virtual(op) && operand_is_def(op) ? vreg_of(reducer->fn, op->reg) : NULL;
            if (vreg && !vreg->name && !seen[reg_index(op->reg)]) {
                seen[reg_index(op->reg)] = true;
                renumber_map(&renumbering, NUMBERED_VREG, vreg->number, regs++);
            }
        }
    g_autofree char *document =
        renumber_text(&renumbering, span_of(reducer->reduction->text + strlen(reducer->ir)));
    try_text(reducer, g_strconcat(reducer->ir, document, NULL));
}

void reduction_run(Reduction *reduction, ReducePredicate *holds, void *data, unsigned options)
{
    g_autoptr(Module) module = reduction_read(reduction, NULL);
    if (!module)
        return;
    Function *fn = module->functions->pdata[0];
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Reducer reducer = {reduction,           holds, data, options, fn, ir_document(module->ir),
                       lists_its_frame(fn), tried, NULL};
    for (bool progressed = true; progressed && !reducer.stop;) {
        progressed = shrink_ir(&reducer);
        for (const Simplification *way = reduce_simplifications; way->collect; way++)
            if (way->is_of_header || !(options & REDUCE_KEEPS_CODE))
                progressed |= simplify(&reducer, way);
    }
    renumber(&reducer);
    reduction->size = fn->size;
    reduction->was_interrupted = reducer.stop;
    g_clear_error(&reducer.stop);
    g_free(reducer.ir);
}

void reduction_clear(Reduction *reduction)
{
    target_flags_clear(&reduction->target);
    g_clear_pointer(&reduction->text, g_free);
}
