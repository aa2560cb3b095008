#include "llc/handover.h"

#include "llc/snapshot.h"
#include "llvmir/module.h"
#include "text/header.h"
#include "text/write.h"

/* llc generates no code for a function that is available_externally. */
static void write_ir(GString *out, const Function *fn)
{
    g_autoptr(GRegex) linkage = g_regex_new(
        "^(\\s*define) "
        "+(?:(?:private|internal|linkonce\\w*|weak\\w*|external|available_externally) )?"
        "(.*?)(?: comdat(?:\\([^)]*\\))?(?= )(.*))?$",
        G_REGEX_RAW, 0, NULL);
    g_string_append(out, "--- |\n");
    for (Span rest = fn->module->ir; span_length(rest);) {
        Span line = span_take_line(&rest), content = span_trim(line);
        g_autofree char *changed = NULL;
        if (span_starts(content, "define ") && content.start != fn->ir_definition.start)
            changed = g_regex_replace(linkage, line.start, (gssize)span_length(line), 0,
                                      "\\1 available_externally \\2\\3", 0, NULL);
        line = changed ? span_of(changed) : line;
        g_string_append_len(out, line.start, (gssize)span_length(line));
    }
    g_string_append(out, out->str[out->len - 1] == '\n' ? "...\n" : "\n...\n");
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
    g_string_append_printf(out, "--- |\n%.*s...\n", SPAN_ARGS(module->ir));
    for (unsigned i = 0; i < module->functions->len; i++)
        if (!write_state(out, module->functions->pdata[i], options, error))
            return false;
    return true;
}

/* A .mir file does not record its GPU where llc looks for it. */
static TargetFlags target_of(const Function *fn)
{
    const TargetFlags *flags = &fn->module->flags;
    char *cpu = header_attribute(fn, "target-cpu");
    g_auto(EmbeddedIr) ir = {0};
    embedded_ir_scan(&ir, fn->module->ir);
    Span triple = span_length(ir.triple) ? ir.triple : span_of(DEFAULT_TRIPLE);
    return (TargetFlags){
        .cpu = cpu ? cpu : g_strdup(flags->cpu),
        .attributes = g_strdup(flags->attributes),
        .triple = flags->triple || flags->arch ? g_strdup(flags->triple)
                                               : g_strndup(triple.start, span_length(triple)),
        .arch = g_strdup(flags->arch),
    };
}

static void settle(Handover *handover, const Function *fn, const GString *text)
{
    handover->text = source_from_text("<the function as given to llc>", text->str);
    handover->target = target_of(fn);
}

bool handover_prepare(Handover *handover, Function *fn, unsigned options, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    if (span_length(fn->module->ir))
        write_ir(out, fn);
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
