/* Which GPU a function is for. */
#include "text/header.h"
#include "text/read.h"

/* The first "RUN:" line that runs llc, with the lines that continue it. */
static Span find_run_line(Span text)
{
    while (text.start < text.end) {
        Span line = span_trim(span_take_line(&text));
        if (!span_length(line))
            continue;
        if (*line.start != '#' && *line.start != ';')
            break;
        if (!span_find(line, "RUN:") || !span_find(line, "llc"))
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
    Span line = find_run_line(source_content(module->source));
    TargetFlags *flags = &module->flags;
    flags->cpu = given->cpu ? g_strdup(given->cpu) : flag_value(line, "-mcpu");
    /* The RUN line's features are for the RUN line's GPU. */
    flags->attributes =
        given->attributes || given->cpu ? g_strdup(given->attributes) : flag_value(line, "-mattr");
    bool has_target = given->triple || given->arch;
    flags->triple = has_target ? g_strdup(given->triple) : flag_value(line, "-mtriple");
    flags->arch = has_target ? g_strdup(given->arch) : flag_value(line, "-march");
}

static void warn_once(Module *module, char *warning)
{
    if (g_ptr_array_find_with_equal_func(module->warnings, warning, g_str_equal, NULL))
        g_free(warning);
    else
        g_ptr_array_add(module->warnings, warning);
}

/* Most functions share an attribute group with one of the last few, and it is long to read. */
static bool copy_from_neighbour(Function *fn, bool any_will_do)
{
    enum { NEIGHBOURS = 4 };
    const GPtrArray *functions = fn->module->functions;
    for (unsigned back = 1; back <= MIN(functions->len, NEIGHBOURS); back++) {
        const Function *other = functions->pdata[functions->len - back];
        if (other != fn && (any_will_do || other->ir_attributes.start == fn->ir_attributes.start) &&
            !span_find(fn->ir_definition, "\"target-") &&
            !span_find(other->ir_definition, "\"target-")) {
            fn->gpu = other->gpu;
            fn->gpu_origin = other->gpu_origin;
            return true;
        }
    }
    return false;
}

void read_choose_gpu(Function *fn, bool cpu_from_run_line)
{
    Module *module = fn->module;
    /* A function with no name cannot be found in the IR. */
    bool is_unnamed = !fn->ir_definition.start && span_length(module->ir);
    if ((fn->ir_attributes.start || is_unnamed) && copy_from_neighbour(fn, is_unnamed))
        return;
    const TargetFlags *flags = &module->flags;
    const char *flag_origin = cpu_from_run_line ? "RUN line" : "-mcpu";
    g_autofree char *own = header_attribute(fn, "target-cpu");
    g_autofree char *features = header_attribute(fn, "target-features");
    const char *cpu = own && *own ? own : flags->cpu;
    bool is_hsa = flags->triple && strstr(flags->triple, "amdhsa");

    fn->gpu_origin = !cpu ? "default" : cpu == own ? "target-cpu" : flag_origin;
    if (!gpu_init(&fn->gpu, cpu ? cpu : is_hsa ? "generic-hsa" : NULL))
        warn_once(module, g_strdup_printf("LLVM %s has no GPU '%s', so the generic one is used",
                                          FACTS_LLVM_VERSION, cpu));
    if (cpu && flags->cpu && !g_str_equal(cpu, flags->cpu))
        warn_once(module,
                  g_strdup_printf("the target-cpu attribute says %s and %s says %s; "
                                  "the attribute wins",
                                  cpu, cpu_from_run_line ? "the RUN line" : "-mcpu", flags->cpu));
    gpu_apply_features(&fn->gpu, features);
    gpu_apply_features(&fn->gpu, flags->attributes);
}
