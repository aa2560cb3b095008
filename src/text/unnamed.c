/* Nothing in such a function's document says which definition it is of. But llc writes functions in
 * the order that it compiles them, callees first, and that can be worked out from the IR. */
#include "text/unnamed.h"

#include "llvmir/attributes.h"

#define PREFIX "unnamed."

Label unnamed_label(unsigned position)
{
    return label_printf(PREFIX "%u", position);
}

bool unnamed_is(const Function *fn)
{
    return !*fn->name || g_str_has_prefix(fn->name, PREFIX);
}

static bool is_numbered(Span definition)
{
    const char *sigil = span_length(definition) ? span_find(definition, "@") : NULL;
    return sigil && g_ascii_isdigit(sigil[1]);
}

typedef struct CallWalk {
    const IrFunction *function;
    Span rest; /* of its body */
} CallWalk;

static const IrFunction *take_callee(const IrModule *ir, Span *rest)
{
    for (const char *at;
         span_length(*rest) && (at = memchr(rest->start, '@', span_length(*rest)));) {
        rest->start = at + 1;
        g_autofree char *name = ir_decode_name(*rest);
        const IrFunction *callee = ir_find_function(ir, name);
        if (callee && at[strcspn(at, "(,)\n")] == '(')
            return callee;
    }
    return NULL;
}

static void add_in_post_order(GPtrArray *order, const IrModule *ir, const IrFunction *next,
                              GHashTable *seen)
{
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof(CallWalk));
    for (;;) {
        if (next && !next->is_declaration && g_hash_table_add(seen, (void *)next))
            g_array_append_vals(stack, &(CallWalk){next, ir_function_body(ir, *next)}, 1);
        if (!stack->len)
            return;
        CallWalk *top = &g_array_index(stack, CallWalk, stack->len - 1);
        if ((next = take_callee(ir, &top->rest)))
            continue;
        if (is_numbered(top->function->definition))
            g_ptr_array_add(order, (void *)top->function);
        g_array_set_size(stack, stack->len - 1);
    }
}

static const GPtrArray *unnamed_in_order(Module *module)
{
    GPtrArray *order = g_datalist_get_data(&module->attachments, "unnamed");
    if (order)
        return order;
    order = g_ptr_array_new();
    g_datalist_set_data_full(&module->attachments, "unnamed", order,
                             (GDestroyNotify)g_ptr_array_unref);
    const IrModule *ir = ir_module_in(module);
    const GPtrArray *functions = ir_functions(ir);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (int local = 0; local < 2; local++)
        for (unsigned i = 0; i < functions->len; i++)
            if (ir_has_local_linkage(*(IrFunction *)functions->pdata[i]) == local)
                add_in_post_order(order, ir, functions->pdata[i], seen);
    return order;
}

void unnamed_describe(Function *fn, unsigned *count)
{
    ir_describe(ir_module_of(fn), fn);
    if (fn->ir_definition.start || !unnamed_is(fn))
        return;
    const GPtrArray *order = unnamed_in_order(fn->module);
    if (*count < order->len) {
        const IrFunction *function = order->pdata[(*count)++];
        fn->ir_definition = function->definition;
        fn->ir_attributes = function->attributes;
    }
}

char *unnamed_new_name(const Function *fn)
{
    if (!is_numbered(fn->ir_definition))
        return NULL;
    g_autofree char *number =
        ir_decode_name((Span){span_find(fn->ir_definition, "@") + 1, fn->ir_definition.end});
    return g_strconcat("__unnamed_", number, NULL);
}

bool unnamed_any(Module *module)
{
    bool *any = g_datalist_get_data(&module->attachments, "has-unnamed");
    if (any)
        return *any;
    any = g_new0(bool, 1);
    g_datalist_set_data_full(&module->attachments, "has-unnamed", any, g_free);
    const GPtrArray *functions = ir_functions(ir_module_in(module));
    for (unsigned i = 0; i < functions->len; i++)
        *any |= is_numbered(((IrFunction *)functions->pdata[i])->definition);
    return *any;
}

void unnamed_append_named(GString *out, Module *module, Span text)
{
    for (const char *at; span_length(text) && (at = memchr(text.start, '@', span_length(text)));) {
        span_append(out, (Span){text.start, at + 1});
        text.start = at + 1;
        g_autofree char *name = g_ascii_isdigit(at[1]) ? ir_decode_name(text) : NULL;
        if (name && ir_find_function(ir_module_in(module), name))
            g_string_append(out, "__unnamed_");
    }
    span_append(out, text);
}
