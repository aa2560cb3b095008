/* At -O0 llc runs only the IR passes that it cannot do without, and IRTranslator then turns each IR
 * instruction into about one generic instruction. That is as near to the IR as MIR gets. */
#include "llc/source.h"

#include "llc/capture.h"
#include "llvmir/attributes.h"
#include "text/header.h"
#include "text/read/read.h"
#include "wave/generic/origin.h"

#define COMPILED_KEY "compiled"

typedef struct Translated {
    Module *module; /* NULL if llc failed */
    GError *failure;
} Translated;

static void translated_free(void *data)
{
    Translated *translated = data;
    g_clear_pointer(&translated->module, module_free);
    g_clear_error(&translated->failure);
    g_free(translated);
}

/* A function that cannot be translated is only marked as such, so the rest still are. */
static Module *translate(Module *compiled, const Source *input, const char *start, GError **error)
{
    const char *flags[] = {
        "-O0", "-global-isel", "-global-isel-abort=0", "-stop-after=irtranslator", "-o=-", start,
        NULL};
    g_autoptr(Process) process = capture_start(capture_of(compiled), input, flags, error);
    g_autoptr(Source) output = process ? process_finish(process, error) : NULL;
    return output ? read_module(output, &compiled->flags, error) : NULL;
}

static bool has_word(Span text, const char *word)
{
    for (const char *at; (at = span_find(text, word)); text.start = at + 1)
        if (strchr(" (<\n", at[-1]) && strchr(" ,>)\n", at[strlen(word)]))
            return true;
    return false;
}

/* An older IRTranslator takes bfloat for half, and says nothing. */
static bool mistakes_brain_floats(const Function *compiled)
{
    enum { FIRST_TO_REFUSE = 20 };
    unsigned version = capture_of(compiled->module)->version;
    if (!version || version >= FIRST_TO_REFUSE)
        return false;
    IrFunction function = ir_function_of(compiled);
    Span body = ir_function_body(ir_module_of(compiled), function);
    return span_length(body) && has_word((Span){function.definition.start, body.end}, "bfloat");
}

/* GlobalISel does not pass a vector of bfloat as SelectionDAG does. */
static bool has_failed(const Function *fn)
{
    const Function *compiled = source_compiled(fn);
    return header_flag(fn, "failedISel", false) || (compiled && mistakes_brain_floats(compiled)) ||
           (span_length(fn->ir_definition) && span_find(fn->ir_definition, " x bfloat>") &&
            ir_calling_convention(ir_function_of(fn)) != CC_KERNEL);
}

static bool can_use_halves(const IrModule *ir, const Function *fn)
{
    static const char *const typed_by_name[] = {".amdgcn.cvt.",  ".amdgcn.fdot",
                                                ".amdgcn.mfma.", ".amdgcn.smfmac.",
                                                ".amdgcn.wmma.", ".amdgcn.swmmac."};
    IrFunction function = ir_function_of(fn);
    Span body = ir_function_body(ir, function), all = {function.definition.start, body.end};
    if (!span_length(body) || !has_word(all, "bfloat") || has_word(all, "half"))
        return false;
    while (span_length(body)) {
        Span line = span_take_line(&body);
        for (size_t i = 0; i < G_N_ELEMENTS(typed_by_name); i++)
            if (span_find(line, typed_by_name[i]) && has_word(line, "bfloat"))
                return false;
    }
    return true;
}

static void append_with_halves(GString *out, Span text)
{
    static GRegex *pattern;
    if (!pattern)
        pattern = g_regex_new(
            "(?<![\\w.%@\"-])(?:(bfloat)(?![\\w.:-])|(0xR))|(@llvm\\.[\\w.]*bf16[\\w.]*)",
            G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int done = 0, start, end;
    for (g_regex_match_full(pattern, text.start, span_length(text), 0, 0, &match, NULL);
         g_match_info_matches(match) && g_match_info_fetch_pos(match, 0, &start, &end);
         g_match_info_next(match, NULL), done = end) {
        g_autoptr(GString) word = g_string_new_len(text.start + start, end - start);
        g_string_replace(word, "bfloat", "half", 0);
        g_string_replace(word, "0xR", "0xH", 0);
        g_string_replace(word, "bf16", "f16", 0);
        g_string_append(span_append(out, (Span){text.start + done, text.start + start}), word->str);
    }
    span_append(out, (Span){text.start + done, text.end});
}

/* IRTranslator refuses bfloat, since a low-level type cannot tell it from half. A function that has
 * no half can use that name instead, with an attribute that says what is meant. NULL if none does.
 */
static Source *rename_brain_floats(Module *module)
{
    const IrModule *ir = ir_module_in(module);
    const GPtrArray *functions = ir_functions(ir);
    g_autoptr(GString) text = g_string_new(NULL);
    Span rest = ir_text(ir);
    for (unsigned i = 0; i < functions->len; i++) {
        const IrFunction *function = functions->pdata[i];
        const Function *fn = module_find(module, function->name);
        if (!fn || !can_use_halves(ir, fn))
            continue;
        Span definition = function->definition;
        const char *group = g_strrstr_len(definition.start, span_length(definition), " #");
        if (!group)
            continue;
        span_append(text, (Span){rest.start, definition.start});
        append_with_halves(text, (Span){definition.start, group});
        g_string_append(text, " \"" BRAIN_FLOAT_ATTRIBUTE "\"");
        rest.start = ir_function_body(ir, *function).end;
        append_with_halves(text, (Span){group, rest.start});
    }
    return text->len ? source_from_text(module->source->name, span_append(text, rest)->str) : NULL;
}

static Module *translate_all(Module *compiled, GError **error)
{
    const Capture *capture = capture_of(compiled);
    Module *module = translate(compiled, capture->input, NULL, error);
    g_autoptr(Source) renamed = module ? rename_brain_floats(module) : NULL;
    Module *better =
        renamed ? translate(compiled, renamed, "-start-before=irtranslator", NULL) : NULL;
    if (better) {
        module_free(module);
        module = better;
    }
    if (!module)
        return NULL;
    g_datalist_set_data(&module->attachments, COMPILED_KEY, compiled);
    for (char **flag = capture->flags; flag && *flag; flag++)
        if (g_str_has_suffix(*flag, "-fp-contract=fast"))
            g_datalist_set_data(&module->attachments, CONTRACTION_KEY, module);
    return module;
}

/* The first function that is reached from this one, and that has no translation. */
static const Function *find_untranslated(const Function *start)
{
    g_autoptr(GPtrArray) reached = module_reached_from(start);
    for (unsigned i = 0; i < reached->len; i++)
        if (has_failed(reached->pdata[i]))
            return reached->pdata[i];
    return NULL;
}

Function *source_of(Function *fn, GError **error)
{
    if (!capture_made(fn))
        return diag_fail(error, "%s was not compiled from LLVM IR, so it has no source", fn->name),
               NULL;
    Translated **kept = (Translated **)capture_attachment(fn, translated_free);
    if (!*kept) {
        Translated translated = {0};
        translated.module = translate_all(fn->module, &translated.failure);
        if (g_error_matches(translated.failure, DIAG_ERROR, DIAG_INTERRUPTED))
            return g_propagate_error(error, translated.failure), NULL;
        *kept = g_memdup2(&translated, sizeof translated);
    }
    if ((*kept)->failure) {
        const char *message = (*kept)->failure->message;
        return diag_fail(error, "with -O0 -global-isel, %.*s", (int)strcspn(message, "\n"),
                         message),
               NULL;
    }
    Function *source = module_find((*kept)->module, fn->name);
    const Function *untranslated = source ? find_untranslated(source) : fn;
    if (untranslated)
        return diag_fail(error, "llc's IRTranslator cannot translate %s", untranslated->name), NULL;
    return source;
}

Function *source_compiled(const Function *fn)
{
    Module *compiled =
        fn->module ? g_datalist_get_data(&fn->module->attachments, COMPILED_KEY) : NULL;
    return compiled ? module_find(compiled, fn->name) : NULL;
}
