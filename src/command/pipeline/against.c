/* The against command. */
#include "command/pipeline/pipeline.h"

#include "llc/program.h"
#include "llc/record.h"
#include "session/against.h"
#include "session/open.h"

/* The flags of the second compile: those of the first, unless they are cleared, and then more. */
typedef struct SecondFlags {
    TargetFlags target;
    GPtrArray *others;
    const char *file;
} SecondFlags;

static void second_flags_clear(SecondFlags *flags)
{
    target_flags_clear(&flags->target);
    g_ptr_array_unref(flags->others);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SecondFlags, second_flags_clear)

static bool gather_flags(const Call *call, SecondFlags *flags, GError **error)
{
    const Capture *capture = capture_of(call->session->module);
    LoadOptions options = session_load_options(call->session);
    flags->file = call->count && *call->words[0] != '-' ? call->words[0] : NULL;
    const TargetFlags *first = flags->file ? options.target : &call->session->module->flags;
    flags->target = (TargetFlags){g_strdup(first->cpu), g_strdup(first->attributes),
                                  g_strdup(first->triple), g_strdup(first->arch)};
    char *const *kept = call_option(call, "clear") ? NULL
                        : capture                  ? capture->flags
                                                   : options.llc_flags;
    for (; kept && *kept; kept++)
        g_ptr_array_add(flags->others, *kept);
    for (char **word = call->words + (flags->file != NULL); *word; word++)
        if (!read_target_flag(&flags->target, *word))
            g_ptr_array_add(flags->others, *word);
    return flags->file || capture ||
           diag_fail(error, "%s was not compiled from IR, so name a file to open beside it",
                     call->session->module->source->name);
}

static Module *load_second(const Call *call, const SecondFlags *flags, GError **error)
{
    const Capture *capture = capture_of(call->session->module);
    const char *llc = call_option(call, "llc") ? call_option(call, "llc")
                      : capture                ? capture->command->pdata[0]
                                               : call->session->llc;
    char *const *others = flags->others->len ? (char **)flags->others->pdata : NULL;
    const char *function = capture ? capture->only_function : NULL;
    if (flags->file)
        return load_file(flags->file, &(LoadOptions){&flags->target, llc, others, function, NULL},
                         error);
    g_autofree char *program = program_find(llc, error);
    return program ? record_compile(&(Llc){program, others}, call->session->module->source,
                                    &flags->target, function, error)
                   : NULL;
}

/* What the user typed is what tells the two apart. */
static char *name_second(const Call *call)
{
    g_autoptr(GString) name = g_string_new(call_option(call, "llc"));
    for (char **word = call->words; *word; word++)
        g_string_append_printf(name, "%s%s", name->len ? " " : "", *word);
    return g_strdup(name->len ? name->str : "no flags");
}

static bool open_second(Call *call, GError **error)
{
    g_auto(SecondFlags) flags = {.others = g_ptr_array_new_null_terminated(0, NULL, true)};
    Module *module = gather_flags(call, &flags, error) ? load_second(call, &flags, error) : NULL;
    if (!module)
        return false;
    for (unsigned i = 0; i < module->errors->len; i++)
        session_report(call->session, module->errors->pdata[i]);
    for (unsigned i = 0; i < module->warnings->len; i++)
        session_print(call->session, CHANNEL_WARNING, "warning: in the other compile: %s",
                      (char *)module->warnings->pdata[i]);
    g_autofree char *name = name_second(call);
    against_set(call->session, module, name);
    return true;
}

json_t *pipeline_against(Call *call, GError **error)
{
    Session *session = call->session;
    if (call_option(call, "off"))
        against_set(session, NULL, NULL);
    else if ((call->count || g_hash_table_size(call->options)) && !open_second(call, error))
        return NULL;
    if (!against_module(session))
        return result_message("There is no other compile.");
    const GPtrArray *functions = session->module->functions;
    json_t *missing = json_array();
    for (unsigned i = 0; i < functions->len; i++)
        if (!against_function(session, functions->pdata[i]))
            json_array_append_new(missing, result_string(((Function *)functions->pdata[i])->name));
    size_t count = json_array_size(missing);
    json_t *result = result_message(
        "Against %s%s. timeline, diff and check now compare the two compiles.",
        against_name(session),
        count ? label_printf(", which lacks %zu of these functions", count).text : "");
    json_object_set_new(result, "against", result_string(against_name(session)));
    json_object_set_new(result, "missing", missing);
    return result;
}
