#include "llc/load.h"

#include "llc/log.h"
#include "llc/program.h"
#include "llc/record.h"
#include "text/kind.h"
#include "text/paste.h"

G_DEFINE_QUARK(mirdbg - was - converted, was_converted)

bool load_can_write_back(Module *module)
{
    return (module->keeps_text || module->is_bare_body) &&
           !g_datalist_id_get_data(&module->attachments, was_converted_quark());
}

static Module *mark_converted(Module *module)
{
    if (module)
        g_datalist_id_set_data(&module->attachments, was_converted_quark(), module);
    return module;
}

/* Given IR, llc really compiles for its generic GPU. With machine code, a mistyped name would only
 * put it under the wrong rules. */
static bool check_cpu(const TargetFlags *target, GError **error)
{
    return !target->cpu || gpu_init(&(Gpu){0}, target->cpu) ||
           diag_fail(error, "%s", read_unknown_gpu(target->cpu).text);
}

static Module *load_source(Source *source, KindGuess guess, const LoadOptions *options,
                           GError **error)
{
    if (guess.kind == KIND_IR ||
        (guess.kind == KIND_UNKNOWN && g_str_has_suffix(source->name, ".ll"))) {
        g_autofree char *program = program_find(options->llc, error);
        return program ? record_compile(&(Llc){program, options->llc_flags}, source,
                                        options->target, options->function, error)
                       : NULL;
    }
    if (!check_cpu(options->target, error))
        return NULL;
    if (!guess.has_slots)
        return read_module_into(source, options->target, options->sink, error);
    g_autoptr(Source) body = paste_drop_slots(source);
    return mark_converted(read_module_into(body, options->target, options->sink, error));
}

static Module *load_markdown(const Source *markdown, const LoadOptions *options, GError **error)
{
    unsigned count;
    g_autoptr(Source) block = paste_unfence(markdown, &count);
    if (!block)
        return diag_fail(error, "none of the code blocks in %s holds MIR or IR", markdown->name),
               NULL;
    Module *module = load_source(block, kind_of_text(block->text), options, error);
    if (module && count > 1)
        g_ptr_array_add(module->warnings,
                        g_strdup_printf("%s has %u blocks of MIR or IR, and the first is open",
                                        markdown->name, count));
    return mark_converted(module);
}

static Module *load_input(Input *input, const LoadOptions *options, GError **error)
{
    KindGuess guess;
    if (!kind_of_input(input, &guess, error))
        return NULL;
    if (guess.kind == KIND_LOG)
        return check_cpu(options->target, error) ? log_read(input, options->target, error) : NULL;
    bool has_lines = span_find(input_text(input), "\n"); /* else reading it says what is wrong */
    if (guess.kind == KIND_IR_LOG && has_lines && !guess.has_fence)
        return diag_fail(
                   error,
                   "%s is a log of passes with no machine code in it; ask llc for -print-after-all",
                   input->name),
               NULL;
    if (guess.kind == KIND_ASSEMBLY && !guess.has_fence)
        return diag_fail(error, "%s is assembly; open the .ll or .mir that it came from",
                         input->name),
               NULL;

    g_autoptr(Source) source = input_read_rest(input, error);
    if (!source)
        return NULL;
    Module *module = guess.has_fence ? load_markdown(source, options, error)
                                     : load_source(source, guess, options, error);
    return input->inflater ? mark_converted(module) : module;
}

Module *load_file(const char *path, const LoadOptions *options, GError **error)
{
    g_auto(Input) input;
    return input_open(&input, path, error) ? load_input(&input, options, error) : NULL;
}
