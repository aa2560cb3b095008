#include "llc/handover.h"

#include "llc/snapshot.h"
#include "llvmir/attributes.h"
#include "text/unnamed.h"
#include "text/write/write.h"

/* llc generates no code for a function that is available_externally. `only` may be NULL. */
static void write_ir(GString *out, Module *module, const Function *only, unsigned options)
{
    g_autoptr(GRegex) linkage = g_regex_new(
        "^define +(?:(?:private|internal|linkonce\\w*|weak\\w*|external|available_externally) )?"
        "(.*?)(?: comdat(?:\\([^)]*\\))?(?= )(.*))?$",
        G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    const GPtrArray *functions = ir_functions(ir_module_in(module));
    g_autoptr(GString) text = g_string_new("--- |\n");
    Span rest = module->ir;
    for (unsigned i = 0; i < functions->len; i++) {
        const IrFunction *function = functions->pdata[i];
        Span definition = function->definition;
        if (function->is_declaration ||
            (only ? definition.start == only->ir_definition.start
                  : module_find(module, function->name) || g_ascii_isdigit(*function->name)))
            continue;
        g_autofree char *changed =
            g_regex_replace(linkage, definition.start, (gssize)span_length(definition), 0,
                            "define available_externally \\1\\2", 0, NULL);
        g_string_append(span_append(text, (Span){rest.start, definition.start}), changed);
        rest.start = definition.end;
    }
    span_append(text, rest);
    g_string_append(text, text->str[text->len - 1] == '\n' ? "...\n" : "\n...\n");
    if (options & WRITE_FOR_LLC)
        unnamed_append_named(out, module, (Span){text->str, text->str + text->len});
    else
        g_string_append(out, text->str);
}

/* From a snapshot if there is one to be had. */
static bool write_state(GString *out, Function *fn, unsigned options, GError **error)
{
    g_autoptr(GError) fault = NULL;
    g_autoptr(Module) snapshot = snapshot_take(fn, true, &fault);
    if (!fault &&
        write_function(out, snapshot ? module_find(snapshot, fn->name) : fn, options, &fault))
        return true;
    if (capture_made(fn) && strstr(fault->message, "register mask"))
        return diag_fail(error,
                         "%s\nnote: llc allocates round calls otherwise when it is stopped; to "
                         "avoid that, open the file with -enable-ipra=0",
                         fault->message);
    g_propagate_error(error, g_steal_pointer(&fault));
    return false;
}

bool handover_write_module(GString *out, Module *module, unsigned options, GError **error)
{
    if (!(options & WRITE_FOR_LLC) || !module->functions->len ||
        !capture_made(module->functions->pdata[0]))
        return write_module(out, module, options, error);
    write_ir(out, module, NULL, options);
    for (unsigned i = 0; i < module->functions->len; i++)
        if (!write_state(out, module->functions->pdata[i], options, error))
            return false;
    return true;
}

/* A .mir file does not record its GPU where llc looks for it. */
static TargetFlags target_of(const Function *fn)
{
    const TargetFlags *flags = &fn->module->flags;
    Span cpu, triple = ir_triple(ir_module_of(fn));
    bool has_cpu = ir_attribute(ir_function_of(fn), "target-cpu", &cpu);
    triple = span_length(triple) ? triple : span_of(DEFAULT_TRIPLE);
    return (TargetFlags){
        .cpu = has_cpu ? g_strndup(cpu.start, span_length(cpu)) : g_strdup(flags->cpu),
        .attributes = g_strdup(flags->attributes),
        .triple = flags->triple || flags->arch ? g_strdup(flags->triple)
                                               : g_strndup(triple.start, span_length(triple)),
        .arch = g_strdup(flags->arch),
    };
}

static void settle(Handover *handover, const Function *fn, const GString *text)
{
    handover->text = source_from_text(HANDOVER_NAME, text->str);
    handover->target = target_of(fn);
}

bool handover_prepare(Handover *handover, Function *fn, unsigned options, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    if (span_length(fn->module->ir))
        write_ir(out, fn->module, fn, options);
    if (!write_state(out, fn, options, error))
        return false;
    settle(handover, fn, out);
    return true;
}

bool handover_prepare_with_callees(Handover *handover, Function *fn, GError **error)
{
    g_autoptr(GError) fault = NULL;
    bool calls = false;
    FOR_ALL_INSTRS (mi, fn)
        calls |= instr_is(mi, IS_CALL);
    g_autoptr(Module) snapshot = calls ? snapshot_take(fn, false, &fault) : NULL;
    if (fault)
        return g_propagate_error(error, g_steal_pointer(&fault)), false;
    Module *module = snapshot ? snapshot : fn->module;
    if (!calls || !module->keeps_text)
        return handover_prepare(handover, fn, WRITE_FOR_LLC, error);
    g_autoptr(GString) out = g_string_new(NULL);
    if (!write_module(out, module, WRITE_FOR_LLC, error))
        return false;
    settle(handover, fn, out);
    return true;
}

void handover_clear(Handover *handover)
{
    g_clear_pointer(&handover->text, source_unref);
    target_flags_clear(&handover->target);
}

GPtrArray *handover_command(const Handover *handover, const Llc *llc)
{
    GPtrArray *command = process_command(llc->program, &handover->target, llc->flags);
    process_add(command, "-x=mir");
    process_add(command, "-o=-");
    return command;
}
