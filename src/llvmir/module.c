/* Every top-level entity of a module starts a line, so one pass over the lines finds them all.
 * Functions are indexed at once, since reading any .mir file needs them. Globals, types and
 * metadata can be most of the text and few callers want them, so they get a second pass when one
 * first does. */
#include "llvmir/module.h"

#include <stdlib.h>

struct IrModule {
    Span text, triple;
    GPtrArray *functions;
    GHashTable *functions_by_name;
    GHashTable *entities; /* "@name", "%type" or "!7" -> Span; NULL until the second pass */
    Arena arena;
};

static bool is_name_byte(char byte)
{
    return g_ascii_isalnum(byte) || (byte && strchr("-$._", byte));
}

char *ir_decode_name(Span text)
{
    bool quoted = span_take_prefix(&text, "\"");
    GString *name = g_string_new(NULL);
    for (const char *at = text.start; at < text.end && (quoted ? *at != '"' : is_name_byte(*at));
         at++) {
        if (*at == '\\' && at + 2 < text.end && g_ascii_isxdigit(at[1]) &&
            g_ascii_isxdigit(at[2])) {
            g_string_append_c(name, g_ascii_xdigit_value(at[1]) << 4 | g_ascii_xdigit_value(at[2]));
            at += 2;
        } else {
            g_string_append_c(name, *at);
        }
    }
    return g_string_free(name, false);
}

/* Functions. */

/* The parameters may take several lines. A definition ends at the brace that opens its body. */
static const char *definition_end(const char *name, const char *limit)
{
    int depth = 0;
    const char *at = name;
    for (; (at += strcspn(at, "(){\n")) < limit && *at; at++) {
        depth += (*at == '(') - (*at == ')');
        if (depth <= 0 && (*at == '{' || *at == '\n'))
            break;
    }
    return MIN(at, limit);
}

/* It returns where the text goes on. */
static const char *add_function(IrModule *ir, Span line, bool is_declaration)
{
    const char *sigil = memchr(line.start, '@', span_length(line));
    if (!sigil)
        return line.end;
    g_autofree char *name = ir_decode_name((Span){sigil + 1, line.end});
    IrFunction *function = ARENA_NEW(&ir->arena, IrFunction, 1);
    *function = (IrFunction){
        .name = arena_string(&ir->arena, span_of(name)),
        .definition = {line.start, definition_end(sigil, ir->text.end)},
        .is_declaration = is_declaration,
    };
    g_ptr_array_add(ir->functions, function);
    g_hash_table_insert(ir->functions_by_name, (char *)function->name, function);
    return function->definition.end;
}

static void *group_key(const char *after_hash)
{
    return GUINT_TO_POINTER(strtoul(after_hash, NULL, 10));
}

static void attach_groups(IrModule *ir, GHashTable *groups)
{
    for (unsigned i = 0; i < ir->functions->len; i++) {
        IrFunction *function = ir->functions->pdata[i];
        Span definition = function->definition;
        const char *hash = memrchr(definition.start, '#', span_length(definition));
        const Span *group = hash ? g_hash_table_lookup(groups, group_key(hash + 1)) : NULL;
        function->attributes = group ? *group : (Span){0};
    }
}

IrModule *ir_module_new(Span text)
{
    IrModule *ir = g_new(IrModule, 1);
    *ir = (IrModule){
        .text = text,
        .functions = g_ptr_array_new(),
        .functions_by_name = g_hash_table_new(g_str_hash, g_str_equal),
    };
    g_autoptr(GHashTable) groups = g_hash_table_new(NULL, NULL);
    while (text.start < text.end) {
        Span line = span_trim(span_take_line(&text));
        if (span_starts(line, "define ") || span_starts(line, "declare ")) {
            const char *end = add_function(ir, line, span_starts(line, "declare "));
            text.start = MAX(text.start, end);
        } else if (span_starts(line, "attributes #")) {
            g_hash_table_insert(groups, group_key(line.start + strlen("attributes #")),
                                arena_copy(&ir->arena, &line, sizeof line));
        } else if (span_take_prefix(&line, "target triple = \"")) {
            ir->triple = (Span){line.start, MIN(line.start + strcspn(line.start, "\""), line.end)};
        }
    }
    attach_groups(ir, groups);
    return ir;
}

void ir_module_free(IrModule *ir)
{
    if (!ir)
        return;
    g_ptr_array_unref(ir->functions);
    g_hash_table_unref(ir->functions_by_name);
    g_clear_pointer(&ir->entities, g_hash_table_unref);
    arena_free(&ir->arena);
    g_free(ir);
}

IrModule *ir_module_in(Module *module)
{
    static IrModule *empty;
    if (!module)
        return empty = empty ? empty : ir_module_new((Span){0});
    IrModule *ir = g_datalist_get_data(&module->attachments, "IR index");
    if (!ir || ir->text.start != module->ir.start || ir->text.end != module->ir.end) {
        ir = ir_module_new(module->ir);
        g_datalist_set_data_full(&module->attachments, "IR index", ir,
                                 (GDestroyNotify)ir_module_free);
    }
    return ir;
}

IrModule *ir_module_of(const Function *fn)
{
    return ir_module_in(fn->module);
}

Span ir_text(const IrModule *ir)
{
    return ir->text;
}

Span ir_triple(const IrModule *ir)
{
    return ir->triple;
}

const GPtrArray *ir_functions(const IrModule *ir)
{
    return ir->functions;
}

const IrFunction *ir_find_function(const IrModule *ir, const char *name)
{
    return g_hash_table_lookup(ir->functions_by_name, name);
}

Span ir_function_body(const IrModule *ir, IrFunction function)
{
    if (function.is_declaration || !function.definition.start ||
        !span_holds(ir->text, function.definition))
        return (Span){0};
    Span rest = span_trim((Span){function.definition.end, ir->text.end});
    span_take_prefix(&rest, "{");
    Span body = rest, first = span_trim(span_take_line(&rest));
    if (span_take_suffix(&first, "}"))
        return first;
    for (Span line = {0}; span_length(rest) && !span_starts(span_trim(line), "}");) {
        line = span_take_line(&rest);
        body.end = line.start;
    }
    return body;
}

void ir_describe(const IrModule *ir, Function *fn)
{
    const IrFunction *function = ir_find_function(ir, fn->name);
    if (function && !function->is_declaration) {
        fn->ir_definition = function->definition;
        fn->ir_attributes = function->attributes;
    }
}

IrFunction ir_function_of(const Function *fn)
{
    return (IrFunction){fn->name, fn->ir_definition, fn->ir_attributes, false};
}

/* Globals, types and metadata. */

static char *entity_key(Span written)
{
    g_autofree char *name = ir_decode_name((Span){written.start + 1, written.end});
    return g_strdup_printf("%c%s", *written.start, name);
}

static void index_entities(IrModule *ir)
{
    ir->entities = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (Span rest = ir->text; rest.start < rest.end;) {
        Span line = span_trim(span_take_line(&rest));
        const char *equals =
            span_length(line) && strchr("@%!", *line.start) ? span_find(line, " = ") : NULL;
        if (!equals)
            continue;
        Span value = span_trim((Span){equals + strlen(" = "), line.end});
        if (*line.start == '%' && !span_starts(value, "type "))
            continue;
        if (*line.start == '!')
            span_take_prefix(&value, "distinct ");
        g_hash_table_insert(ir->entities, entity_key(line),
                            arena_copy(&ir->arena, &value, sizeof value));
    }
}

/* It frees the key. */
static Span find_entity(IrModule *ir, char *key)
{
    if (!ir->entities)
        index_entities(ir);
    const Span *value = g_hash_table_lookup(ir->entities, key);
    g_free(key);
    return value ? *value : (Span){0};
}

Span ir_find_global(IrModule *ir, const char *name)
{
    return find_entity(ir, g_strconcat("@", name, NULL));
}

Span ir_find_type(IrModule *ir, Span written)
{
    return span_starts(written, "%") ? find_entity(ir, entity_key(written)) : (Span){0};
}

Span ir_find_metadata(IrModule *ir, Span written)
{
    span_take_prefix(&written, "distinct ");
    bool is_reference = span_length(written) > 1 && *written.start == '!';
    for (size_t i = 1; is_reference && i < span_length(written); i++)
        is_reference = is_name_byte(written.start[i]);
    return is_reference ? find_entity(ir, entity_key(written)) : written;
}
