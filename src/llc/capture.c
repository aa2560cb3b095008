#include "llc/capture.h"

#include "llc/program.h"
#include "llc/selection.h"

static void capture_free(void *data)
{
    Capture *capture = data;
    if (capture->attachment)
        capture->free_attachment(capture->attachment);
    source_unref(capture->input);
    g_clear_pointer(&capture->ir, source_unref);
    g_ptr_array_unref(capture->command);
    g_strfreev(capture->flags);
    g_free(capture->only_function);
    g_clear_error(&capture->failure);
    g_hash_table_unref(capture->outputs);
    g_free(capture);
}

Capture *capture_new(Module *module, const Llc *llc, Source *input)
{
    Capture *capture = g_new(Capture, 1);
    *capture = (Capture){
        .input = source_ref(input),
        .command = process_command(llc->program, &module->flags, llc->flags),
        .flags = g_strdupv((char **)llc->flags),
        .version = program_version(llc->program),
        .outputs =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)source_unref),
    };
    g_datalist_set_data_full(&module->attachments, "capture", capture, capture_free);
    return capture;
}

Capture *capture_of(Module *module)
{
    return module ? g_datalist_get_data(&module->attachments, "capture") : NULL;
}

Process *capture_start(const Capture *capture, const Source *input, const char *const *flags,
                       GError **error)
{
    g_autoptr(GPtrArray) command = process_command(capture->command->pdata[0], &(TargetFlags){0},
                                                   (char **)capture->command->pdata + 1);
    for (; *flags; flags++)
        process_add(command, "%s", *flags);
    return process_start(command, input, error);
}

bool capture_made(const Function *fn)
{
    return capture_of(fn->module);
}

Source *capture_input(const Function *fn)
{
    return capture_of(fn->module)->input;
}

const GPtrArray *capture_command(const Function *fn)
{
    return capture_of(fn->module)->command;
}

void **capture_attachment(const Function *fn, GDestroyNotify free)
{
    Capture *capture = capture_of(fn->module);
    capture->free_attachment = free;
    return &capture->attachment;
}

Source *capture_again(const Function *fn, const char *flags, GError **error)
{
    Capture *capture = capture_of(fn->module);
    Source *output = g_hash_table_lookup(capture->outputs, flags);
    if (output)
        return output;
    g_autofree char *line = g_strconcat(flags, " -o=-", NULL);
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    g_autoptr(Process) process =
        capture_start(capture, capture->input, (const char **)words, error);
    if (!process || !(output = process_finish(process, error)))
        return NULL;
    enum { OUTPUTS_KEPT = 8 };
    if (g_hash_table_size(capture->outputs) == OUTPUTS_KEPT)
        g_hash_table_remove_all(capture->outputs);
    g_hash_table_insert(capture->outputs, g_strdup(flags), output);
    return output;
}

Source *capture_extract(Source *output, const char *function)
{
    g_autoptr(Selection) selection = selection_new(output);
    const Selected *selected = selection_find(selection, function);
    GString *text = span_append(g_string_new(NULL), selection->ir_document);
    if (selected)
        span_append(text, selected->document);
    size_t length = text->len;
    return source_take(output->name, g_string_free(text, false), length);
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
