/* The states come from one uninterrupted run, because stopping and resuming llc changes what it
 * does. Its dumps lack the IR and machineFunctionInfo, which a second, short run supplies. */
#include "llc/capture.h"

#include "base/interrupt.h"
#include "ir/cache.h"
#include "llc/program.h"
#include "llc/timeline.h"
#include "llvmir/module.h"
#include "text/document.h"
#include "text/header.h"
#include "text/producer.h"
#include "text/read.h"
#include "text/yaml.h"

/* What the functions of one compile share. */
typedef struct Compile {
    Source *input;
    GPtrArray *command;
    unsigned version;
    GHashTable *outputs; /* of later runs, by their flags */
    void *attachment;
    GDestroyNotify free_attachment;
} Compile;

static void compile_clear(void *data)
{
    Compile *compile = data;
    if (compile->attachment)
        compile->free_attachment(compile->attachment);
    source_unref(compile->input);
    g_ptr_array_unref(compile->command);
    g_hash_table_unref(compile->outputs);
}

static void compile_release(Compile *compile)
{
    g_rc_box_release_full(compile, compile_clear);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Compile, compile_release)

static void *make_link(Function *fn G_GNUC_UNUSED)
{
    return g_new0(Compile *, 1);
}

static void free_link(void *link)
{
    compile_release(*(Compile **)link);
    g_free(link);
}

static const CacheKind link_kind = {make_link, free_link, cache_always_holds};

bool capture_made(const Function *fn)
{
    return cache_peek(fn, &link_kind);
}

static Compile *compile_of(const Function *fn)
{
    return *(Compile **)cache_peek(fn, &link_kind);
}

Source *capture_input(const Function *fn)
{
    return compile_of(fn)->input;
}

const GPtrArray *capture_command(const Function *fn)
{
    return compile_of(fn)->command;
}

void **capture_attachment(const Function *fn, GDestroyNotify free)
{
    compile_of(fn)->free_attachment = free;
    return &compile_of(fn)->attachment;
}

/* The flags have spaces between them. */
static Process *start(const Compile *compile, const char *flags, const char *output, GError **error)
{
    g_autoptr(GPtrArray) command = process_command(compile->command->pdata[0], &(TargetFlags){0},
                                                   (char **)compile->command->pdata + 1);
    g_auto(GStrv) words = g_strsplit(flags, " ", -1);
    for (char **word = words; *word; word++)
        process_add(command, "%s", *word);
    process_add(command, "%s", output);
    return process_start(command, compile->input, error);
}

static Source *run(const Compile *compile, const char *flag, GError **error)
{
    g_autoptr(Process) process = start(compile, flag, "-o=-", error);
    return process ? process_finish(process, error) : NULL;
}

Source *capture_again(const Function *fn, const char *flag, GError **error)
{
    Compile *compile = compile_of(fn);
    Source *output = g_hash_table_lookup(compile->outputs, flag);
    if (output || !(output = run(compile, flag, error)))
        return output;
    enum { OUTPUTS_KEPT = 8 };
    if (g_hash_table_size(compile->outputs) == OUTPUTS_KEPT)
        g_hash_table_remove_all(compile->outputs);
    g_hash_table_insert(compile->outputs, g_strdup(flag), output);
    return output;
}

static bool feed_reader(Span bytes, void *reader, GError **error)
{
    return dump_reader_feed(reader, bytes, error);
}

bool capture_listen(Process *process, DumpListener *listener, void *data, GError **error)
{
    g_autoptr(DumpReader) reader = dump_reader_new("llc's dump", listener, data);
    return process_wait(process, feed_reader, reader, error) && dump_reader_finish(reader, error) &&
           process_check(process, dump_reader_complaints(reader), error);
}

typedef struct Opening {
    Compile *compile;
    Module *module;
    Timeline *timeline;
    bool cpu_from_run_line;
    Source *ir_text; /* as the machine passes see it, or NULL */
    EmbeddedIr ir;
    GHashTable *infos; /* each function's machineFunctionInfo, by its name */
} Opening;

static void opening_clear(Opening *opening)
{
    g_clear_pointer(&opening->ir_text, source_unref);
    embedded_ir_clear(&opening->ir);
    g_hash_table_unref(opening->infos);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Opening, opening_clear)

static char *copy_span(Span text)
{
    return g_strndup(text.start, span_length(text));
}

static Span section_text(const Document *document, const char *key)
{
    for (unsigned i = 0; i < document->sections->len; i++)
        if (span_is(g_array_index(document->sections, Section, i).key, key))
            return g_array_index(document->sections, Section, i).text;
    return span_of("");
}

static char *function_name(const Document *document)
{
    json_auto_t *name = yaml_value_of(section_text(document, "name"));
    return g_strdup(json_is_string(name) ? json_string_value(name) : "");
}

Source *capture_extract(Source *output, const char *function)
{
    GString *text = g_string_new(NULL);
    g_auto(DocumentReader) documents;
    document_reader_init(&documents, output);
    for (const Document *document; (document = document_next(&documents));) {
        g_autofree char *name = function_name(document);
        if (document->literal.start || g_str_equal(name, function))
            g_string_append_len(text, document->text.start, (gssize)span_length(document->text));
    }
    size_t length = text->len;
    return source_take(output->name, g_string_free(text, false), length);
}

static void study_snapshot(Opening *opening, Source *snapshot)
{
    g_auto(DocumentReader) documents;
    document_reader_init(&documents, snapshot);
    for (const Document *document; (document = document_next(&documents));) {
        if (!document->literal.start) {
            g_hash_table_insert(opening->infos, function_name(document),
                                copy_span(section_text(document, "machineFunctionInfo")));
        } else if (!opening->ir_text) {
            char *text = copy_span(document->literal);
            opening->ir_text = source_take(snapshot->name, text, strlen(text));
            opening->module->ir = opening->ir_text->text;
            embedded_ir_scan(&opening->ir, opening->module->ir);
        }
    }
}

static void describe(Function *fn, void *data)
{
    Opening *opening = data;
    const char *info = g_hash_table_lookup(opening->infos, fn->name);
    if (info && *info)
        header_set(fn, "machineFunctionInfo", info);
    if (opening->ir_text)
        function_keep_source(fn, opening->ir_text);
    embedded_ir_describe(&opening->ir, fn);
    read_choose_gpu(fn, opening->cpu_from_run_line);
    producer_set(fn, opening->compile->version);
    *(Compile **)cache_get(fn, &link_kind) = g_rc_box_acquire(opening->compile);
}

static bool listen(const DumpEntry *entry, void *data, GError **error)
{
    Opening *opening = data;
    if (entry->kind != DUMP_UNCHANGED)
        progress_report(label_printf("compiling %s: %s", entry->function, entry->pass).text,
                        MAX(opening->module->functions->len, 1) - 1,
                        g_hash_table_size(opening->infos));
    return timeline_listen(entry, opening->timeline, error);
}

static bool check_triple(const Opening *opening, Span triple, GError **error)
{
    if (!span_length(triple) || span_starts(triple, "amdgcn"))
        return true;
    return diag_fail(error, "%s is for the target %.*s; mirdbg reads only AMDGPU (amdgcn)",
                     opening->module->source->name, SPAN_ARGS(triple));
}

/* Left to itself, llc compiles IR that names no target for the machine that it runs on. */
static bool settle_target(Opening *opening, GError **error)
{
    TargetFlags *flags = &opening->module->flags;
    if (flags->arch || flags->triple)
        return check_triple(opening, span_of(flags->arch ? flags->arch : flags->triple), error);
    Span input = opening->module->source->text;
    if (memchr(input.start, '\0', span_length(input)))
        return true; /* bitcode, whose target llc will tell us */
    g_auto(EmbeddedIr) ir = {0};
    embedded_ir_scan(&ir, input);
    if (!span_length(ir.triple))
        flags->triple = g_strdup(DEFAULT_TRIPLE);
    return check_triple(opening, ir.triple, error);
}

/* If llc fails here it fails in the main run too, which is where that is reported. */
static bool take_snapshot(Opening *opening, GError **error)
{
    g_autoptr(GError) fault = NULL;
    g_autoptr(Source) snapshot = run(opening->compile, "-stop-after=finalize-isel", &fault);
    if (snapshot)
        study_snapshot(opening, snapshot);
    else if (!process_gave_up(fault))
        return g_propagate_error(error, g_steal_pointer(&fault)), false;
    return check_triple(opening, opening->ir.triple, error);
}

static bool follow(Opening *opening, Process *process, GError **error)
{
    g_autoptr(GError) fault = NULL;
    if (capture_listen(process, listen, opening, &fault))
        return true;
    if (!process_gave_up(fault) || !opening->module->functions->len)
        return g_propagate_error(error, g_steal_pointer(&fault)), false;
    g_ptr_array_add(opening->module->warnings,
                    g_strconcat(fault->message, "\nnote: the history ends where it stopped", NULL));
    return true;
}

static bool record_passes(Opening *opening, GError **error)
{
    /* Addresses help to tell like instructions apart. An older llc refuses to print them, and one
     * before LLVM 16 is silent on machine passes under -print-changed, and crashes on
     * -filetype=null. */
    static const char *const ways[] = {"-print-changed -print-mi-addrs", "-print-changed",
                                       "-print-after-all"};
    const Module *module = opening->module;
    for (size_t i = 0; i < G_N_ELEMENTS(ways) && !module->functions->len && !module->warnings->len;
         i++) {
        g_autoptr(Process) process =
            start(opening->compile, ways[i], i == 0 ? "-filetype=null" : "-o=/dev/null", error);
        if (!process || (i == 0 && !take_snapshot(opening, error)))
            return false;
        g_autoptr(GError) fault = NULL;
        if (!follow(opening, process, &fault) &&
            !strstr(fault->message, "argument '-print-mi-addrs'"))
            return g_propagate_error(error, g_steal_pointer(&fault)), false;
    }
    if (module->functions->len)
        return true;
    return module->warnings->len
               ? diag_fail(error, "%s", (char *)module->warnings->pdata[0])
               : diag_fail(error, "llc compiled no function from %s", module->source->name);
}

Module *capture_open(const Llc *llc, Source *input, const TargetFlags *flags, GError **error)
{
    g_autoptr(Module) module = module_new(input);
    g_auto(Opening) opening = {
        .module = module,
        .cpu_from_run_line = !flags->cpu,
        .infos = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    read_target_flags(module, flags);
    if (!settle_target(&opening, error))
        return NULL;
    g_autoptr(Compile) compile = opening.compile = g_rc_box_new0(Compile);
    compile->input = source_ref(input);
    compile->version = program_version(llc->program);
    compile->outputs =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)source_unref);
    compile->command = process_command(llc->program, &module->flags, llc->flags);
    g_autoptr(Timeline) timeline = opening.timeline = timeline_new(module, describe, &opening);
    return record_passes(&opening, error) ? g_steal_pointer(&module) : NULL;
}
