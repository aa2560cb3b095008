#include "text/read/read.h"

#include "base/interrupt.h"
#include "ir/history.h"
#include "text/document.h"
#include "text/header.h"
#include "text/registers.h"
#include "text/unnamed.h"
#include "text/yaml.h"

typedef struct ModuleReader {
    Module *module;
    bool cpu_from_run_line;
    const FunctionSink *sink; /* or NULL */
    GHashTable *names;        /* of the functions so far */
    unsigned unnamed_count;
} ModuleReader;

/* This is what two functions look like when the line between them is lost. */
static bool check_single_function(const Module *module, const Document *document, GError **error)
{
    static const char *const keys[] = {"name", "registers", "body"};
    bool seen[G_N_ELEMENTS(keys)] = {0};
    for (unsigned i = 0; i < document->sections->len; i++) {
        Span key = g_array_index(document->sections, Section, i).key;
        for (size_t k = 0; k < G_N_ELEMENTS(keys); k++) {
            if (seen[k] && span_is(key, keys[k]))
                return diag_at(error, module->source, key,
                               "this function already has '%s:'; is a '---' missing?", keys[k]);
            seen[k] |= span_is(key, keys[k]);
        }
    }
    return true;
}

static Function *new_named_function(const ModuleReader *reader, const Document *document,
                                    GError **error)
{
    const Module *module = reader->module;
    const Section *section = document_section(document, "name");
    if (document->stray.start)
        return diag_at(error, module->source, document->stray, "expected a key such as 'name:'"),
               NULL;
    if (!section)
        return diag_at(error, module->source, g_array_index(document->sections, Section, 0).key,
                       "this function has no 'name:'"),
               NULL;
    Span text = section->text;
    json_auto_t *name = yaml_value_of(span_take_line(&text));
    if (!json_is_string(name))
        return diag_at(error, module->source, section->key, "expected a name after this"), NULL;
    /* llc writes '' for each function that has no name, and always in the same order. */
    bool is_taken = g_hash_table_contains(reader->names, json_string_value(name));
    if (is_taken && !json_string_length(name))
        return function_new(span_of(unnamed_label(g_hash_table_size(reader->names)).text));
    if (is_taken)
        return diag_at(error, module->source, section->key, "there is already a function '%s'",
                       json_string_value(name)),
               NULL;
    return function_new(span_of(json_string_value(name)));
}

static void finish_function(ModuleReader *reader, Function *fn)
{
    g_hash_table_add(reader->names, g_strdup(fn->name));
    fn->module = reader->module;
    unnamed_describe(fn, &reader->unnamed_count);
    if (!fn->ir_definition.start && span_length(span_trim(reader->module->ir)) && !unnamed_is(fn))
        g_ptr_array_add(
            reader->module->warnings,
            g_strdup_printf("the IR module does not define '%s', so its attributes are unknown",
                            fn->name));
    read_choose_gpu(fn, reader->cpu_from_run_line);
    history_begin(fn);
}

static bool hand_on(ModuleReader *reader, Function *fn, GError **error)
{
    if (!reader->sink)
        return module_add(reader->module, fn), true;
    bool taken = reader->sink->take(fn, reader->sink->data, error);
    function_free(fn);
    return taken;
}

static Function *read_function(ModuleReader *reader, const Document *document, GError **error)
{
    Source *source = reader->module->source;
    g_autoptr(Function) fn = new_named_function(reader, document, error);
    if (!fn || !check_single_function(reader->module, document, error))
        return NULL;
    Header header = {document->sections->len,
                     arena_copy(&fn->arena, document->sections->data,
                                document->sections->len * sizeof(Section))};
    function_keep_source(fn, source);
    edit_set_header(fn, arena_copy(&fn->arena, &header, sizeof header));
    fn->document = document->text;

    const Section *registers = header_section(fn, "registers"), *body = header_section(fn, "body");
    if (registers && !registers_read(fn, registers, error))
        return NULL;
    Span lines = body ? body->text : (Span){0};
    span_take_line(&lines);
    if (!read_body(fn, source, lines, document->body_line + 1, error))
        return NULL;
    finish_function(reader, fn);
    return g_steal_pointer(&fn);
}

/* Such a function has no document, so the writer makes one round its text. */
static bool read_bare_body(ModuleReader *reader, GError **error)
{
    Source *source = reader->module->source;
    g_autoptr(Function) fn = function_new(span_of("body"));
    Span text = source_content(source);
    if (!read_body(fn, source, text, 1, error))
        return false;
    if (!fn->first)
        return diag_fail(error, "%s holds no machine function", source->name);
    header_set(fn, "name", "name: body\n");
    if (span_find(text, "liveins:"))
        header_set(fn, "tracksRegLiveness", "tracksRegLiveness: true\n");
    reader->module->keeps_text = false;
    reader->module->is_bare_body = true;
    finish_function(reader, fn);
    module_add(reader->module, g_steal_pointer(&fn));
    return true;
}

static bool check_target(const ModuleReader *reader, GError **error)
{
    const TargetFlags *flags = &reader->module->flags;
    const char *flag = flags->arch ? flags->arch : flags->triple;
    Span target = flag ? span_of(flag) : ir_triple(ir_module_in(reader->module));
    if (!span_length(target) || span_starts(target, "amdgcn") || span_starts(target, "unknown"))
        return true;
    return diag_fail(error, "%s is for the target %.*s; mirdbg reads only AMDGPU (amdgcn)",
                     reader->module->source->name, SPAN_ARGS(target));
}

/* llc ends every document, and people mostly do, so an open one that is also faulty was cut. */
static void explain_open_end(Module *module, const Document *document, GError *fault)
{
    const char *suspicion = "ends in the middle of a document; it may have been cut off";
    bool by_llc = document->literal.start || document_section(document, "exposesReturnsTwice");
    if (fault) {
        g_autofree char *cause = fault->message;
        fault->message = g_strdup_printf("%s\nnote: the file %s", cause, suspicion);
    } else if (by_llc || !document_section(document, "body")) {
        g_ptr_array_add(module->warnings,
                        g_strdup_printf("%s %s", module->source->name, suspicion));
    }
}

static bool is_bare_body(const Document *first)
{
    return !first || (!first->is_closed && !span_starts(first->text, "---") &&
                      !document_section(first, "name") && !document_section(first, "body"));
}

static bool read_documents(ModuleReader *reader, GError **error)
{
    Module *module = reader->module;
    g_auto(DocumentReader) documents;
    document_reader_init(&documents, module->source);
    const Document *document = document_next(&documents);
    if (document && document->literal.start)
        module->ir = document->literal;
    if (!check_target(reader, error))
        return false;
    if (is_bare_body(document))
        return read_bare_body(reader, error);

    for (; document; document = document_next(&documents)) {
        GError *fault = NULL;
        Span whole = module->source->text;
        progress_report("reading", document->text.start - whole.start, span_length(whole));
        Function *fn = document->literal.start ? NULL : read_function(reader, document, &fault);
        if (fault)
            g_ptr_array_add(module->errors, fault);
        if ((fn && !hand_on(reader, fn, error)) || !interrupt_check(error))
            return false;
        if (!document->is_closed)
            explain_open_end(module, document, fault);
    }
    if (g_hash_table_size(reader->names) || !module->errors->len)
        return true;
    g_propagate_error(error, g_ptr_array_steal_index(module->errors, 0));
    return false;
}

Module *read_module(Source *source, const TargetFlags *flags, GError **error)
{
    return read_module_into(source, flags, NULL, error);
}

Module *read_module_into(Source *source, const TargetFlags *flags, const FunctionSink *sink,
                         GError **error)
{
    if (!span_find(source->text, "\n") && span_find(span_trim(source->text), "\r"))
        return diag_fail(error, "the lines of %s end in CR alone; save it with LF or CRLF",
                         source->name),
               NULL;
    g_autoptr(Module) module = module_new(source);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    ModuleReader reader = {module, !flags->cpu, sink, names, 0};
    module->keeps_text = true;
    read_target_flags(module, flags);
    return read_documents(&reader, error) ? g_steal_pointer(&module) : NULL;
}
