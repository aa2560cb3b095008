/* A function's states come from one uninterrupted run, because stopping and resuming llc changes
 * what it does. The dumps of that run lack the IR and machineFunctionInfo, so a second run stops
 * after instruction selection and supplies them.
 *
 * llc numbers all the metadata of a module each time that it prints a function, so dumping a module
 * is quadratic. A module of many functions is therefore compiled in parts. A part counts only if
 * its selected code is that of the whole module; the functions of any other are taken from the
 * whole. */
#include "llc/record.h"

#include "base/interrupt.h"
#include "llc/analyses.h"
#include "llc/parts.h"
#include "llc/respell.h"
#include "llc/timeline.h"
#include "text/header.h"
#include "text/kind.h"
#include "text/producer.h"
#include "text/read/read.h"
#include "text/unnamed.h"

enum {
    COST_WORTH_CUTTING = 40000, /* about a second, in the units of parts_dump_cost */
    BYTES_WORTH_CUTTING = 50000,
    BYTES_WORTH_FILTERING = 30000,
};

typedef struct Recorder {
    Module *module;
    Capture *capture;
    Timeline *timeline;
    Respeller *respeller;
    bool cpu_from_run_line;
    Selection *whole;    /* NULL if llc fails even before selection */
    bool is_selected;    /* false if it had to stop short of the end of selection */
    GHashTable *wanted;  /* the names of the functions to record, or NULL for all */
    GHashTable *numbers; /* of the part that is being recorded, or NULL */
    char *pass_filter;   /* the flag that skips analyses, or NULL */
    unsigned unnamed_count;
} Recorder;

static void recorder_clear(Recorder *recorder)
{
    g_clear_pointer(&recorder->timeline, timeline_free);
    respeller_free(recorder->respeller);
    g_free(recorder->pass_filter);
    g_clear_pointer(&recorder->whole, selection_free);
    g_clear_pointer(&recorder->wanted, g_hash_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Recorder, recorder_clear)

static const Selected *find_selected(const Recorder *recorder, const char *name)
{
    return recorder->whole ? selection_find(recorder->whole, name) : NULL;
}

static void describe(Function *fn, void *data)
{
    Recorder *recorder = data;
    const Selected *selected = find_selected(recorder, fn->name);
    if (selected && span_length(selected->info) && span_find(selected->body, "bb.")) {
        g_autofree char *info = g_strndup(selected->info.start, span_length(selected->info));
        header_set(fn, "machineFunctionInfo", info);
    }
    unnamed_describe(fn, &recorder->unnamed_count);
    read_choose_gpu(fn, recorder->cpu_from_run_line);
    producer_set(fn, recorder->capture->version);
}

/* The function that a dump is the first of. One with no name is known by its place. */
static const Selected *find_started(const Recorder *recorder, const DumpEntry *entry)
{
    unsigned place = recorder->module->functions->len;
    if (!recorder->whole || !timeline_pass_selects(entry->pass))
        return NULL;
    if (*entry->function || place >= recorder->whole->functions->len)
        return find_selected(recorder, entry->function);
    return recorder->whole->functions->pdata[place];
}

static bool listen(const DumpEntry *entry, void *data, GError **error)
{
    Recorder *recorder = data;
    if (entry->ignored_cpu && gpu_init(&(Gpu){0}, entry->ignored_cpu))
        return diag_fail(error, "%s does not know %s, and would compile for its generic GPU",
                         (char *)recorder->capture->command->pdata[0], entry->ignored_cpu);
    DumpEntry respelled = *entry;
    if (entry->kind == DUMP_FILTERED && analyses_include(entry->pass))
        respelled.kind = DUMP_UNCHANGED;
    if (!span_length(entry->text))
        return timeline_listen(&respelled, recorder->timeline, error);
    progress_report(label_printf("compiling %s: %s", entry->function, entry->pass).text,
                    MAX(recorder->module->functions->len, 1) - 1,
                    recorder->wanted  ? g_hash_table_size(recorder->wanted)
                    : recorder->whole ? recorder->whole->functions->len
                                      : 0);
    respelled.text =
        respell(recorder->respeller, entry, find_started(recorder, entry), recorder->numbers);
    return timeline_listen(&respelled, recorder->timeline, error);
}

/* The target. */

static bool check_triple(const Module *module, Span triple, GError **error)
{
    if (!span_length(triple) || span_starts(triple, "amdgcn"))
        return true;
    return diag_fail(error, "%s is for the target %.*s; mirdbg reads only AMDGPU (amdgcn)",
                     module->source->name, SPAN_ARGS(triple));
}

/* Left to itself, llc compiles IR that names no target for the machine that it runs on. */
static bool settle_target(Module *module, GError **error)
{
    TargetFlags *flags = &module->flags;
    if (flags->arch || flags->triple)
        return check_triple(module, span_of(flags->arch ? flags->arch : flags->triple), error);
    if (kind_is_bitcode(module->source->text))
        return true; /* llc will tell us */
    g_autoptr(IrModule) ir = ir_module_new(source_content(module->source));
    if (!span_length(ir_triple(ir)))
        flags->triple = g_strdup(DEFAULT_TRIPLE);
    return check_triple(module, ir_triple(ir), error);
}

/* Runs of llc. */

static Process *start_selecting(const Recorder *recorder, const Source *input, GError **error)
{
    return capture_start(recorder->capture, input,
                         (const char *[]){"-stop-after=finalize-isel", "-o=-", NULL}, error);
}

/* If llc fails here it fails where it dumps too, and that is reported. So NULL may be no error. */
static Selection *finish_selecting(Process *process, GError **error)
{
    g_autoptr(GError) fault = NULL;
    g_autoptr(Source) text = process_finish(process, &fault);
    if (fault && !process_gave_up(fault))
        g_propagate_error(error, g_steal_pointer(&fault));
    return text ? selection_new(text) : NULL;
}

static Selection *stop_at(const Recorder *recorder, const char *flag, GError **error)
{
    g_autoptr(Process) process = capture_start(recorder->capture, recorder->capture->input,
                                               (const char *[]){flag, "-o=-", NULL}, error);
    return process ? finish_selecting(process, error) : NULL;
}

/* Where selection fails, an earlier stop still gives the IR. */
static bool find_whole(Recorder *recorder, Process *selecting, GError **error)
{
    static const char *const earlier[] = {"-stop-after=irtranslator", "-stop-before=irtranslator",
                                          "-stop-before=amdgpu-isel"};
    recorder->is_selected = (recorder->whole = finish_selecting(selecting, error));
    for (size_t i = 0; i < G_N_ELEMENTS(earlier) && !recorder->whole && !*error; i++)
        recorder->whole = stop_at(recorder, earlier[i], error);
    return !*error;
}

/* The names may be NULL, for all functions. */
static Process *start_dumping(const Recorder *recorder, const Source *input, const GPtrArray *names,
                              GError **error)
{
    /* Before LLVM 16, -print-changed is silent on machine passes and -filetype=null crashes.
     * Addresses, which help to tell like instructions apart, are known to be in LLVM 22. */
    unsigned version = recorder->capture->version ? recorder->capture->version : UINT_MAX;
    g_autoptr(GPtrArray) flags = g_ptr_array_new_null_terminated(0, g_free, true);
    process_add(flags, version >= 16 ? "-print-changed" : "-print-after-all");
    process_add(flags, version >= 16 ? "-filetype=null" : "-o=/dev/null");
    if (version >= 22)
        process_add(flags, "-print-mi-addrs");
    if (recorder->pass_filter)
        process_add(flags, "%s", recorder->pass_filter);
    for (unsigned i = 0; names && i < names->len; i++)
        process_add(flags, "-filter-print-funcs=%s", (char *)names->pdata[i]);
    return capture_start(recorder->capture, input, (const char **)flags->pdata, error);
}

static const char *advice_on(const GError *failure)
{
    bool lacks_registers = strstr(failure->message, "ran out of registers") ||
                           strstr(failure->message, "requires more registers");
    return lacks_registers ? "`resources` shows the instruction, the values and the limit"
                           : "the history ends where it stopped";
}

/* If llc refuses the IR or the flags, there is nothing to look at. */
static bool follow(Recorder *recorder, Process *process, GError **error)
{
    g_autoptr(GError) fault = NULL;
    if (capture_listen(process, listen, recorder, &fault))
        return true;
    bool is_in_pass = recorder->module->functions->len || strstr(fault->message, "Running pass '");
    if (!process_gave_up(fault) || !is_in_pass)
        return g_propagate_error(error, g_steal_pointer(&fault)), false;
    g_ptr_array_add(recorder->module->warnings,
                    g_strconcat(fault->message, "\nnote: ", advice_on(fault), NULL));
    if (!recorder->capture->failure)
        recorder->capture->failure = g_steal_pointer(&fault);
    return true;
}

/* Parts. */

typedef struct PartRun {
    Process *selecting, *dumping;
} PartRun;

static void clear_run(void *data)
{
    PartRun *run = data;
    g_clear_pointer(&run->selecting, process_free);
    g_clear_pointer(&run->dumping, process_free);
}

static bool start_part(const Recorder *recorder, const ModulePart *part, PartRun *run,
                       GError **error)
{
    return (run->selecting = start_selecting(recorder, part->text, error)) &&
           (run->dumping = start_dumping(recorder, part->text, part->names, error));
}

static bool finish_part(Recorder *recorder, PartRun *run, GError **error)
{
    g_autoptr(Selection) selection = finish_selecting(run->selecting, error);
    g_autoptr(GHashTable) numbers = selection ? selection_agrees(selection, recorder->whole) : NULL;
    recorder->numbers = numbers;
    bool went_on = numbers ? follow(recorder, run->dumping, error) : !*error;
    recorder->numbers = NULL;
    clear_run(run);
    return went_on;
}

/* Later parts run while an earlier one is read. */
static bool record_parts(Recorder *recorder, const GArray *parts, GError **error)
{
    g_autoptr(GArray) runs = g_array_new(false, true, sizeof(PartRun));
    g_array_set_clear_func(g_array_set_size(runs, parts->len), clear_run);
    unsigned ahead = MIN(g_get_num_processors(), 8);
    for (unsigned started = 0, done = 0; done < parts->len; done++) {
        for (; started < MIN(done + ahead, parts->len); started++)
            if (!start_part(recorder, &g_array_index(parts, ModulePart, started),
                            &g_array_index(runs, PartRun, started), error))
                return false;
        if (!finish_part(recorder, &g_array_index(runs, PartRun, done), error))
            return false;
    }
    return true;
}

/* llc prints bitcode as text if it is stopped before its first pass. */
static GArray *cut_module(const Recorder *recorder, GError **error)
{
    const Source *input = recorder->capture->input;
    if (!kind_is_bitcode(input->text))
        return parts_cut(input, source_content(input), recorder->wanted);
    g_autoptr(Selection) printed =
        stop_at(recorder, "-stop-before=pre-isel-intrinsic-lowering", error);
    return printed ? parts_cut(input, ir_text(printed->ir), recorder->wanted) : NULL;
}

/* -filter-print-funcs cannot name a function that has no name, or a comma in it. */
static bool can_filter(const Selection *whole)
{
    for (unsigned i = 0; i < whole->functions->len; i++) {
        const char *name = ((Selected *)whole->functions->pdata[i])->name;
        if (!*name || strchr(name, ','))
            return false;
    }
    return true;
}

static bool is_worth_cutting(const Recorder *recorder)
{
    size_t functions = recorder->whole->functions->len;
    size_t bytes = span_length(ir_text(recorder->whole->ir));
    if (!recorder->is_selected)
        return false;
    return recorder->wanted
               ? functions > g_hash_table_size(recorder->wanted) && bytes > BYTES_WORTH_CUTTING
               : parts_dump_cost(functions, functions, bytes) > COST_WORTH_CUTTING;
}

/* The whole. */

/* The wave runs a function's callees, and its resources include theirs. */
static void want_callees(Recorder *recorder, const Selected *function)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    for (g_ptr_array_add(pending, (void *)function); pending->len;) {
        Span rest = ((Selected *)g_ptr_array_remove_index(pending, pending->len - 1))->body;
        for (const Selected *callee; (callee = selection_take_callee(recorder->whole, &rest));)
            if (g_hash_table_add(recorder->wanted, callee->name))
                g_ptr_array_add(pending, (void *)callee);
    }
}

static bool choose_functions(Recorder *recorder, const char *prefix, GError **error)
{
    const GPtrArray *functions = recorder->whole->functions;
    bool is_exact = selection_find(recorder->whole, prefix);
    const char *nearest = NULL;
    const Selected *chosen = NULL;
    recorder->wanted = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < functions->len; i++) {
        const Selected *function = functions->pdata[i];
        diag_consider(&nearest, prefix, function->name);
        if (is_exact ? g_str_equal(function->name, prefix)
                     : g_str_has_prefix(function->name, prefix))
            g_hash_table_add(recorder->wanted, (chosen = function)->name);
    }
    unsigned count = g_hash_table_size(recorder->wanted);
    if (count > 1)
        return diag_fail(error, "%u functions start with '%s'", count, prefix);
    if (!chosen)
        return diag_fail(error, "there is no function '%s'%s", prefix,
                         diag_suggestion(nearest).text);
    want_callees(recorder, chosen);
    return true;
}

static bool record_missing(Recorder *recorder, GError **error)
{
    const GPtrArray *functions = recorder->whole->functions;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (unsigned i = 0; i < functions->len; i++) {
        char *name = ((Selected *)functions->pdata[i])->name;
        if (!module_find(recorder->module, name) &&
            (!recorder->wanted || g_hash_table_contains(recorder->wanted, name)))
            g_ptr_array_add(names, name);
    }
    if (!names->len)
        return true;
    g_autoptr(Process) process = start_dumping(recorder, recorder->capture->input,
                                               names->len < functions->len ? names : NULL, error);
    return process && follow(recorder, process, error);
}

static int by_order(const void *a, const void *b, void *whole)
{
    const Selected *first = selection_find(whole, (*(Function **)a)->name),
                   *second = selection_find(whole, (*(Function **)b)->name);
    return (first ? (int)first->order : 0) - (second ? (int)second->order : 0);
}

static bool record_some(Recorder *recorder, GError **error)
{
    g_autoptr(GArray) parts = is_worth_cutting(recorder) ? cut_module(recorder, error) : NULL;
    if (*error || (parts && !record_parts(recorder, parts, error)) ||
        !record_missing(recorder, error))
        return false;
    g_ptr_array_sort_with_data(recorder->module->functions, by_order, recorder->whole);
    return true;
}

static bool take_ir(Recorder *recorder, GError **error)
{
    Span ir = ir_text(recorder->whole->ir);
    Source *text = source_take("llc's IR", g_strndup(ir.start, span_length(ir)), span_length(ir));
    recorder->capture->ir = text;
    recorder->module->ir = text->text;
    return check_triple(recorder->module, ir_triple(recorder->whole->ir), error);
}

static bool record(Recorder *recorder, const char *function, GError **error)
{
    /* Most modules are dumped whole, so that starts at once. */
    const Source *input = recorder->capture->input;
    g_autoptr(Process) selecting = start_selecting(recorder, input, error);
    if (selecting && span_length(input->text) > BYTES_WORTH_FILTERING &&
        recorder->capture->version >= 16)
        recorder->pass_filter = analyses_filter(recorder->capture, &recorder->module->flags);
    g_autoptr(Process) dumping =
        selecting && !function ? start_dumping(recorder, input, NULL, error) : NULL;
    if (*error || !find_whole(recorder, selecting, error) ||
        (recorder->whole && !take_ir(recorder, error)))
        return false;
    if (recorder->whole && can_filter(recorder->whole) &&
        (function || is_worth_cutting(recorder))) {
        g_clear_pointer(&dumping, process_free);
        return (!function || choose_functions(recorder, function, error)) &&
               record_some(recorder, error);
    }
    dumping = dumping ? dumping : start_dumping(recorder, input, NULL, error);
    return dumping && follow(recorder, dumping, error);
}

/* llc is given `compiled`, which is the input or a part of it. */
static Module *record_module(const Llc *llc, Source *input, Source *compiled,
                             const TargetFlags *flags, const char *function, GError **error)
{
    g_autoptr(Module) module = module_new(input);
    read_target_flags(module, flags);
    if (!settle_target(module, error))
        return NULL;
    g_auto(Recorder) recorder = {
        .module = module,
        .capture = capture_new(module, llc, compiled),
        .respeller = respeller_new(),
        .cpu_from_run_line = !flags->cpu,
    };
    recorder.capture->only_function = g_strdup(function);
    recorder.timeline = timeline_new(module, describe, &recorder);
    GError *fault = NULL;
    if (!record(&recorder, function, &fault))
        return g_propagate_error(error, fault), NULL;
    if (module->functions->len || recorder.capture->failure)
        return g_steal_pointer(&module);
    if (module->warnings->len)
        return diag_fail(error, "%s", (char *)module->warnings->pdata[0]), NULL;
    return diag_fail(error, "llc compiled no function from %s", input->name), NULL;
}

/* If the part is refused, it is the whole input that must give the lines of llc's message. */
Module *record_compile(const Llc *llc, Source *input, const TargetFlags *flags,
                       const char *function, GError **error)
{
    bool may_isolate =
        function && span_length(input->text) > BYTES_WORTH_CUTTING && !kind_is_bitcode(input->text);
    g_autoptr(Source) part = may_isolate ? parts_isolate(input, function) : NULL;
    Module *module = part ? record_module(llc, input, part, flags, function, NULL) : NULL;
    if (module || !interrupt_check(error))
        return module;
    return record_module(llc, input, input, flags, function, error);
}
