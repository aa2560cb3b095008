/* Which GPU a function is for. */
#include "llvmir/attributes.h"
#include "text/read/read.h"

Span read_run_line(const Module *module)
{
    Span text = source_content(module->source);
    while (text.start < text.end) {
        Span line = span_trim(span_take_line(&text));
        if (!span_length(line))
            continue;
        if (*line.start != '#' && *line.start != ';')
            break;
        if (!span_find(line, "RUN:") || !(span_find(line, "llc") || span_find(line, "mirdbg -m")))
            continue;
        while (line.end[-1] == '\\' && text.start < text.end)
            line = span_trim((Span){line.start, span_take_line(&text).end});
        return line;
    }
    return (Span){0};
}

static char *flag_value(Span line, const char *flag)
{
    const char *found = span_find(line, flag);
    if (!found)
        return NULL;
    const char *value = found + strlen(flag);
    value += strspn(value, "= \"'");
    return g_strndup(value, strcspn(value, " \t\r\n\"'"));
}

void read_target_flags(Module *module, const TargetFlags *given)
{
    Span line = read_run_line(module);
    TargetFlags *flags = &module->flags;
    flags->cpu = given->cpu ? g_strdup(given->cpu) : flag_value(line, "-mcpu");
    /* The RUN line's features are for the RUN line's GPU. */
    flags->attributes =
        given->attributes || given->cpu ? g_strdup(given->attributes) : flag_value(line, "-mattr");
    bool has_target = given->triple || given->arch;
    flags->triple = has_target ? g_strdup(given->triple) : flag_value(line, "-mtriple");
    flags->arch = has_target ? g_strdup(given->arch) : flag_value(line, "-march");
}

bool read_target_flag(TargetFlags *flags, const char *word)
{
    const struct {
        const char *prefix;
        char **value;
    } rows[] = {{"-mcpu=", &flags->cpu},
                {"-mattr=", &flags->attributes},
                {"-mtriple=", &flags->triple},
                {"-march=", &flags->arch}};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if (g_str_has_prefix(word, rows[i].prefix)) {
            g_free(*rows[i].value);
            *rows[i].value = g_strdup(word + strlen(rows[i].prefix));
            return true;
        }
    return false;
}

Label read_unknown_gpu(const char *cpu)
{
    const char *nearest = NULL;
    for (unsigned i = 0; gpu_known_name(i); i++)
        diag_consider(&nearest, cpu, gpu_known_name(i));
    return label_printf("LLVM %s has no GPU '%s'%s", FACTS_LLVM_VERSION, cpu,
                        diag_suggestion(nearest).text);
}

static void warn_once(Module *module, char *warning)
{
    if (g_ptr_array_find_with_equal_func(module->warnings, warning, g_str_equal, NULL))
        g_free(warning);
    else
        g_ptr_array_add(module->warnings, warning);
}

static char *attribute_of(const Function *fn, const char *name)
{
    Span value;
    return ir_attribute(ir_function_of(fn), name, &value)
               ? g_strndup(value.start, span_length(value))
               : NULL;
}

static void work_out_gpu(Function *fn, bool cpu_from_run_line)
{
    Module *module = fn->module;
    const TargetFlags *flags = &module->flags;
    const char *flag_origin = cpu_from_run_line ? "RUN line" : "-mcpu";
    g_autofree char *own = attribute_of(fn, "target-cpu");
    g_autofree char *features = attribute_of(fn, "target-features");
    const char *cpu = own && *own ? own : flags->cpu;
    bool is_hsa = flags->triple && strstr(flags->triple, "amdhsa");

    fn->gpu_origin = !cpu ? "default" : cpu == own ? "target-cpu" : flag_origin;
    if (!gpu_init(&fn->gpu, cpu ? cpu : is_hsa ? "generic-hsa" : NULL))
        warn_once(module, g_strconcat(read_unknown_gpu(cpu).text,
                                      "\nnote: so the generic one is used", NULL));
    if (cpu && flags->cpu && !g_str_equal(cpu, flags->cpu))
        warn_once(module,
                  g_strdup_printf("the target-cpu attribute says %s and %s says %s; "
                                  "the attribute wins",
                                  cpu, cpu_from_run_line ? "the RUN line" : "-mcpu", flags->cpu));
    gpu_apply_features(&fn->gpu, features);
    gpu_apply_features(&fn->gpu, flags->attributes);
}

typedef struct Choice {
    Gpu gpu;
    const char *origin;
} Choice;

/* Most functions share an attribute group, which is long to read, so each group's choice is kept.
 * A function that the IR does not define takes the latest choice, kept under NULL.
 */
void read_choose_gpu(Function *fn, bool cpu_from_run_line)
{
    GHashTable *choices = fn->module->gpu_choices;
    char *group = (char *)fn->ir_attributes.start;
    bool is_undefined = !fn->ir_definition.start && span_length(fn->module->ir);
    bool can_share = !span_find(fn->ir_definition, "\"target-");
    const Choice *known =
        can_share && (group || is_undefined) ? g_hash_table_lookup(choices, group) : NULL;
    if (!known)
        work_out_gpu(fn, cpu_from_run_line);
    Choice choice = known ? *known : (Choice){fn->gpu, fn->gpu_origin};
    fn->gpu = choice.gpu;
    fn->gpu_origin = choice.origin;
    if (can_share) {
        g_hash_table_insert(choices, group, g_memdup2(&choice, sizeof choice));
        g_hash_table_insert(choices, NULL, g_memdup2(&choice, sizeof choice));
    }
}
