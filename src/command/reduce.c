/* The reduce command. Each candidate is written out as the test would be and read back before it is
 * tried, so the file that results is known to fail. */
#include "base/interrupt.h"
#include "command/groups.h"
#include "llc/handover.h"
#include "llc/timeline.h"
#include "reduce/edits.h"
#include "reduce/mend.h"
#include "reduce/test.h"
#include "text/detach.h"
#include "text/read.h"
#include "text/renumber.h"
#include "text/write.h"

typedef struct Reducer {
    Failure *failure;
    TargetFlags target;
    Function *fn; /* whose pending edits are those that have been accepted */
    char *ir;     /* the test's IR document, or "" */
    char *best;   /* the smallest text that is known to fail, less its RUN lines */
    unsigned tries;
    GError *stop;
} Reducer;

static void reducer_clear(Reducer *reducer)
{
    target_flags_clear(&reducer->target);
    g_free(reducer->ir);
    g_free(reducer->best);
    g_clear_error(&reducer->stop);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reducer, reducer_clear)

static Module *read_candidate(const Reducer *reducer, const char *text, GError **error)
{
    g_autoptr(Source) source = source_from_text("<candidate>", text);
    g_autoptr(Module) module = read_module(source, &reducer->target, error);
    if (module && !module->functions->len)
        return diag_fail(error, "there is no function to reduce"), NULL;
    return g_steal_pointer(&module);
}

static bool try_text(Reducer *reducer, const char *text)
{
    progress_report(label_printf("reducing: %zu instructions left", reducer->fn->size).text,
                    reducer->tries++, 0);
    g_autoptr(Module) module =
        interrupt_check(&reducer->stop) ? read_candidate(reducer, text, NULL) : NULL;
    bool fails =
        module && failure_recurs(reducer->failure, module->functions->pdata[0], &reducer->stop);
    if (fails) {
        g_free(reducer->best);
        reducer->best = g_strdup(text);
    }
    return fails;
}

/* Keeps the edits since the mark, and the IR, if the failure stays. */
static bool try_edits(Reducer *reducer, EditMark mark, const char *ir)
{
    g_autoptr(GString) text = g_string_new(ir);
    write_function(text, reducer->fn, WRITE_REPRINT, NULL);
    if (reducer->stop || !try_text(reducer, text->str)) {
        edit_rollback(reducer->fn, mark);
        return false;
    }
    char *kept = g_strdup(ir);
    g_free(reducer->ir);
    reducer->ir = kept;
    return true;
}

/* Tries all places at once, then halves of them, and so on down to each alone. */
static bool simplify(Reducer *reducer, const Simplification *way)
{
    Function *fn = reducer->fn;
    const Failure *failure = reducer->failure;
    bool seeks_undefined = !*failure->passes && failure->kind == FAILURE_VERIFY &&
                           g_str_has_prefix(failure->signature, "undefined");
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
            if (!applied)
                continue;
            reduce_mend(fn, !seeks_undefined);
            progressed |= try_edits(reducer, mark, reducer->ir);
        }
    }
    return progressed;
}

/* The function's signature and attributes, and a declaration for each global that it names. */
static char *stub_ir(const Function *fn)
{
    g_autoptr(GRegex) extra =
        g_regex_new(" ![\\w.]+ !\\d+| comdat(\\([^)]*\\))?", G_REGEX_RAW, 0, NULL);
    g_autofree char *definition = g_regex_replace_literal(
        extra, fn->ir_definition.start, (gssize)span_length(fn->ir_definition), 0, "", 0, NULL);
    GString *ir = g_string_new(NULL);
    g_string_printf(ir, "--- |\n  %s{\n    unreachable\n  }\n", definition);
    g_autoptr(GHashTable) declared = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(declared, (char *)fn->name);
    FOR_ALL_INSTRS (mi, fn)
        FOR_OPERANDS (op, mi)
            if (op->kind == OPERAND_SYMBOL && strchr(op->symbol->text, '@') && op->symbol->name &&
                g_hash_table_add(declared, (char *)op->symbol->name))
                g_string_append_printf(ir, "  declare void @\"%s\"()\n", op->symbol->name);
    g_string_append_printf(ir, "%s%.*s%s...\n", span_length(fn->ir_attributes) ? "  " : "",
                           SPAN_ARGS(fn->ir_attributes),
                           span_length(fn->ir_attributes) ? "\n" : "");
    return g_string_free(ir, false);
}

static bool try_ir(Reducer *reducer, const char *ir)
{
    if (strlen(ir) >= strlen(reducer->ir))
        return false;
    EditMark mark = edit_mark(reducer->fn);
    detach_from_ir(reducer->fn);
    return try_edits(reducer, mark, ir);
}

static bool shrink_ir(Reducer *reducer)
{
    if (!detach_find_global(reducer->fn) && try_ir(reducer, ""))
        return true;
    g_autofree char *stub = span_length(reducer->fn->ir_definition) ? stub_ir(reducer->fn) : NULL;
    return stub && try_ir(reducer, stub);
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
        renumber_text(&renumbering, span_of(reducer->best + strlen(reducer->ir)));
    g_autofree char *text = g_strconcat(reducer->ir, document, NULL);
    try_text(reducer, text);
}

static void shrink(Reducer *reducer)
{
    for (bool progressed = true; progressed && !reducer->stop;) {
        progressed = shrink_ir(reducer);
        for (const Simplification *way = reduce_simplifications; way->collect; way++)
            progressed |= simplify(reducer, way);
    }
    if (!reducer->stop)
        renumber(reducer);
}

/* The command. */

/* The passes of the last command, if they can be run again, and the state before them. */
static char *find_last_passes(Session *session, Function *fn, Revision **before)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, g_free, true);
    Revision *start = history_undo_target(fn);
    for (const Revision *revision = history_current(fn); start && revision != start;
         revision = revision->parent) {
        char *name = g_strndup(revision->pass, strcspn(revision->pass, ","));
        unsigned index;
        if (g_ptr_array_find_with_equal_func(names, name, g_str_equal, &index))
            g_ptr_array_remove_index(names, index);
        g_ptr_array_insert(names, 0, name);
        if (!pass_find(&session->passes, name, NULL))
            return g_strdup("");
    }
    *before = start ? start : *before;
    return start ? g_strjoinv(",", (char **)names->pdata) : g_strdup("");
}

static bool describe_failure(Call *call, Failure *failure, Revision **before, GError **error)
{
    const char *passes = call_option(call, "run"), *kind = call_option(call, "while");
    *failure = (Failure){
        .session = call->session, .kind = FAILURE_ANY, .predicate = call_option(call, "lua")};
    for (int i = 0; kind && i < FAILURE_LUA; i++)
        failure->kind = g_str_equal(kind, failure_names[i]) ? (FailureKind)i : failure->kind;
    if (kind && (failure->kind == FAILURE_ANY || failure->predicate)) {
        diag_fail(error, "--while takes check, verify or crash, and does not go with --lua");
        return false;
    }
    if (failure->predicate)
        failure->kind = FAILURE_LUA;
    failure->passes = passes ? g_strdup(g_str_equal(passes, "none") ? "" : passes)
                             : find_last_passes(call->session, call->fn, before);
    if (!*failure->passes && failure->kind == FAILURE_CRASH) {
        g_free(failure->passes);
        failure->passes = g_strdup(LLC_PREFIX "none");
    }
    return true;
}

/* Without the IR, the RUN line must carry what the function's attributes say of its GPU. */
static bool take_original(Reducer *reducer, Function *fn, Revision *state, GError **error)
{
    Revision *current = history_current(fn);
    g_auto(Handover) handover = {0};
    history_visit(fn, state);
    bool prepared = handover_prepare(
        &handover, fn, strstr(reducer->failure->passes, LLC_PREFIX) ? WRITE_FOR_LLC : 0, error);
    history_visit(fn, current);
    if (!prepared)
        return false;
    reducer->target = handover.target;
    handover.target = (TargetFlags){0};
    Gpu plain;
    gpu_init(&plain, reducer->target.cpu);
    if (!reducer->target.attributes && plain.wave_size != fn->gpu.wave_size)
        reducer->target.attributes = g_strdup_printf("+wavefrontsize%u", fn->gpu.wave_size);

    reducer->best = g_strdup(handover.text->text.start);
    const char *ir_end =
        g_str_has_prefix(reducer->best, "--- |") ? strstr(reducer->best, "\n...\n") : NULL;
    reducer->ir = g_strndup(reducer->best, ir_end ? ir_end + strlen("\n...\n") - reducer->best : 0);
    g_autoptr(Module) module = read_candidate(reducer, reducer->best, error);
    return module && failure_pin(reducer->failure, module->functions->pdata[0], error);
}

static json_t *run_reduce(Call *call, GError **error)
{
    const char *path = call->words[0];
    g_auto(Failure) failure = {0};
    g_auto(Reducer) reducer = {.failure = &failure};
    Revision *state = history_current(call->fn);
    if (!describe_failure(call, &failure, &state, error) ||
        !take_original(&reducer, call->fn, state, error))
        return NULL;
    /* Writing the original shows whether the file can be written, before the long search. */
    if (!g_str_equal(path, "-") && !reduce_write_test(&failure, &reducer.target, reducer.best, path,
                                                      call_option(call, "force"), error))
        return NULL;
    g_autoptr(Module) work = read_candidate(&reducer, reducer.best, error);
    if (!work)
        return NULL;
    reducer.fn = work->functions->pdata[0];
    size_t original_size = reducer.fn->size;
    shrink(&reducer);
    if (!reduce_write_test(&failure, &reducer.target, reducer.best, path, true, error))
        return NULL;
    return json_pack("{so ss so so sI sI si sb}", "file", result_string(path), "failure",
                     failure_names[failure.kind], "signature", result_string(failure.signature),
                     "passes", result_string(failure.passes), "before", (json_int_t)original_size,
                     "after", (json_int_t)reducer.fn->size, "tries", reducer.tries, "interrupted",
                     reducer.stop != NULL);
}

static void show_reduce(const json_t *result, GString *out)
{
    g_string_append_printf(
        out,
        "Reduced %ld instructions to %ld in %ld tries%s, and wrote %s.\nThe failure (%s%s%s): %s\n",
        result_number(result, "before"), result_number(result, "after"),
        result_number(result, "tries"),
        json_is_true(json_object_get(result, "interrupted")) ? " before Ctrl-C" : "",
        result_text(result, "file"), result_text(result, "failure"),
        *result_text(result, "passes") ? " after " : "", result_text(result, "passes"),
        result_text(result, "signature"));
}

const Command reduce_commands[] = {
    {
        .name = "reduce",
        .usage = "[--run=PASS] [--while=KIND] [--lua=EXPRESSION] [--force] FILE",
        .summary = "Shrink the function while a failure stays the same, and write it as a lit test",
        .details =
            "It takes the state before the last pass, and runs that pass on each candidate. With "
            "--run it takes the present state and runs those passes, or none.\n\n"
            "The failure is the first that it finds of: crash, where llc dies with the same "
            "message; verify, a new fault of the same kind in the same opcode; check, a result "
            "that differs from before the passes. --while chooses one. With --lua the failure is "
            "that the expression holds after the passes, with fn naming the candidate: "
            "--lua='fn:peak().vgpr > 8'.\n\n"
            "A candidate with a new fault of its own is never taken. Ctrl-C keeps the smallest "
            "so far. The open function does not change.",
        .flags = NEEDS_FUNCTION,
        .run = run_reduce,
        .show = show_reduce,
    },
    {0},
};
