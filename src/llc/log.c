/* A dump of machine code has no signature, attributes or GPU. Where the log also has dumps of the
 * IR, each function takes those from the last one before it, and together they make the module's
 * IR. So one log can hold compiles for several GPUs, and for the host. */
#include "llc/log.h"

#include "base/interrupt.h"
#include "function/version.h"
#include "llc/timeline.h"
#include "llvmir/attributes.h"
#include "text/header.h"
#include "text/ir_stub.h"
#include "text/producer.h"
#include "text/read/read.h"

typedef struct LogReader {
    Module *module;
    Timeline *timeline;
    const DumpEntry *entry; /* the one being read */
    IrStub *stub;
    GHashTable *gpus;  /* what the IR last said of each function's target-cpu, by name */
    char *host_symbol; /* the function that another target is compiling */
    char *ignored_cpu; /* a GPU that llc took for its generic one */
    bool has_host_code;
} LogReader;

static void log_reader_clear(LogReader *log)
{
    timeline_free(log->timeline);
    ir_stub_free(log->stub);
    g_hash_table_unref(log->gpus);
    g_free(log->host_symbol);
    g_free(log->ignored_cpu);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LogReader, log_reader_clear)

static const IrFunction *definition_of(const DumpEntry *entry)
{
    const IrFunction *function = entry->ir ? ir_find_function(entry->ir, entry->function) : NULL;
    return function && !function->is_declaration ? function : NULL;
}

static bool ends_program(const Function *fn)
{
    FOR_BLOCKS (block, fn)
        if (block->last &&
            (block->last->opcode == OP_S_ENDPGM || block->last->opcode == OP_SI_RETURN_TO_EPILOG))
            return true;
    return false;
}

static void describe(Function *fn, void *data)
{
    LogReader *log = data;
    const IrFunction *definition = definition_of(log->entry);
    if (definition)
        ir_stub_add(log->stub, log->entry->ir, *definition, fn);
    if (definition ? calling_conv_is_entry(ir_calling_convention(*definition)) : ends_program(fn))
        header_set(fn, "machineFunctionInfo", "machineFunctionInfo:\n  isEntryFunction: true\n");
}

/* Without IR, the name of the instruction selector gives the target away. */
static bool is_host_code(LogReader *log, const DumpEntry *entry)
{
    Span triple = definition_of(entry) ? ir_triple(entry->ir) : (Span){0};
    if (span_length(triple))
        return !span_starts(triple, "amdgcn");
    if (strstr(entry->title, "Instruction Selection")) {
        g_free(log->host_symbol);
        log->host_symbol = strstr(entry->title, "AMDGPU") ? NULL : g_strdup(entry->function);
    }
    return g_strcmp0(log->host_symbol, entry->function) == 0;
}

/* A function that now has another GPU is being compiled anew. */
static void follow_gpu(LogReader *log, const DumpEntry *entry)
{
    const IrFunction *definition = definition_of(entry);
    const char *former = g_hash_table_lookup(log->gpus, entry->function);
    Span gpu;
    if (!definition || !ir_attribute(*definition, "target-cpu", &gpu) ||
        (former && span_is(gpu, former)))
        return;
    if (former)
        timeline_end_function(log->timeline, entry->function);
    g_hash_table_insert(log->gpus, g_strdup(entry->function),
                        g_strndup(gpu.start, span_length(gpu)));
}

static bool listen(const DumpEntry *entry, void *data, GError **error)
{
    LogReader *log = data;
    if (is_host_code(log, entry))
        return log->has_host_code = true;
    follow_gpu(log, entry);
    log->entry = entry;
    if (!log->ignored_cpu)
        log->ignored_cpu = g_strdup(entry->ignored_cpu);
    return timeline_listen(entry, log->timeline, error);
}

static bool pour(Input *input, DumpReader *reader, GError **error)
{
    for (size_t done = 0; dump_reader_feed(reader, input_text(input), error);) {
        if (input->has_ended)
            return dump_reader_finish(reader, error);
        progress_report("reading the log", done += input->length, 0);
        input->length = 0;
        if (!input_read_some(input, error))
            break;
    }
    return false;
}

static void attach_ir(Module *module, const IrStub *stub)
{
    char *text = ir_stub_text(stub);
    g_autoptr(Source) source = source_take(module->source->name, text, strlen(text));
    module->ir = source->text;
    for (unsigned i = 0; i < module->functions->len; i++) {
        function_keep_source(module->functions->pdata[i], source);
        ir_describe(ir_module_in(module), module->functions->pdata[i]);
    }
}

static void choose_gpus(Module *module, const TargetFlags *given, const TargetFlags *found)
{
    bool all_say = true;
    for (unsigned i = 0; i < module->functions->len; i++)
        all_say &= ir_attribute(ir_function_of(module->functions->pdata[i]), "target-cpu", NULL);
    TargetFlags flags = *given;
    if (!given->cpu && !all_say) {
        flags.cpu = found->cpu;
        flags.attributes = given->attributes ? given->attributes : found->attributes;
    }
    read_target_flags(module, &flags);
    if (!flags.cpu && !all_say)
        g_ptr_array_add(module->warnings,
                        g_strdup_printf("%s does not say which GPU it is for; name it with -mcpu",
                                        module->source->name));
    for (unsigned i = 0; i < module->functions->len; i++) {
        Function *fn = module->functions->pdata[i];
        read_choose_gpu(fn, false);
        if (!given->cpu && g_str_equal(fn->gpu_origin, "-mcpu"))
            fn->gpu_origin = "log";
    }
}

static void forget_gpu(Module *module, const char *ignored)
{
    for (unsigned i = 0; i < module->functions->len; i++) {
        Function *fn = module->functions->pdata[i];
        if (g_str_equal(fn->gpu.name, ignored)) {
            gpu_init(&fn->gpu, NULL);
            fn->gpu_origin = "log";
        }
    }
    g_ptr_array_add(
        module->warnings,
        g_strdup_printf("llc did not know %s, and compiled for its generic GPU", ignored));
}

static bool has_run(const void *fn, const char *pass)
{
    return timeline_state_after(fn, pass);
}

static void choose_versions(const Module *module)
{
    for (unsigned i = 0; i < module->functions->len; i++) {
        Function *fn = module->functions->pdata[i];
        unsigned newest = version_of_pipeline(has_run, fn);
        if (newest < version_current())
            producer_set(fn, MIN(newest, version_of(fn)));
    }
}

Module *log_read(Input *input, const TargetFlags *flags, GError **error)
{
    g_autoptr(Source) source = source_from_text(input->name, "");
    g_autoptr(Module) module = module_new(source);
    g_auto(LogReader) log = {
        .module = module,
        .stub = ir_stub_new(),
        .gpus = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    log.timeline = timeline_new(module, describe, &log);
    g_autoptr(DumpReader) reader = dump_reader_new(input->name, listen, &log);
    if (!pour(input, reader, error))
        return NULL;
    if (!module->functions->len) {
        diag_fail(error, "%s holds no dump of an AMDGPU function that can be read%s%s", input->name,
                  module->warnings->len ? ":\n"
                  : log.has_host_code   ? ", only code for another target"
                                        : "",
                  module->warnings->len ? (char *)module->warnings->pdata[0] : "");
        return NULL;
    }
    attach_ir(module, log.stub);
    choose_gpus(module, flags, dump_reader_target(reader));
    if (log.ignored_cpu)
        forget_gpu(module, log.ignored_cpu);
    choose_versions(module);
    if (*dump_reader_complaints(reader))
        g_ptr_array_add(
            module->warnings,
            g_strchomp(g_strconcat("the log also says:\n", dump_reader_complaints(reader), NULL)));
    return g_steal_pointer(&module);
}
