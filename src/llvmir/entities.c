/* A function runs from its `define` to its closing brace, and every other entity is one line. A
 * reference is any @name or !7 in an entity's text, so a string or a comment may add a false one.
 */
#include "llvmir/entities.h"

typedef struct EntityList {
    GArray *entities;
    GHashTable *by_name; /* 1 + the index, by "@name" or "!7" */
} EntityList;

static char *key_at(const char *sigil, const char *end)
{
    g_autofree char *name = ir_decode_name((Span){sigil + 1, end});
    return g_strdup_printf("%c%s", *sigil, name);
}

static void add_entity(EntityList *list, IrEntity entity, const char *sigil)
{
    entity.references = g_array_new(false, false, sizeof(IrReference));
    g_array_append_val(list->entities, entity);
    if (sigil)
        g_hash_table_insert(list->by_name, key_at(sigil, entity.text.end),
                            GUINT_TO_POINTER(list->entities->len));
}

static IrEntityKind kind_of_line(Span line)
{
    bool is_numbered = g_ascii_isdigit(line.start[1]);
    if (*line.start == '@')
        return is_numbered ? ENTITY_UNNAMED_GLOBAL : ENTITY_GLOBAL;
    if (*line.start != '!')
        return ENTITY_OTHER;
    if (is_numbered)
        return ENTITY_NODE;
    return span_starts(line, "!llvm.") ? ENTITY_LLVM_METADATA : ENTITY_OTHER_METADATA;
}

static void add_lines(EntityList *list, Span lines)
{
    while (span_length(lines)) {
        Span line = span_trim(span_take_line(&lines));
        if (!span_length(line) || *line.start == ';')
            continue;
        IrEntityKind kind = kind_of_line(line);
        add_entity(list, (IrEntity){.kind = kind, .text = line},
                   kind == ENTITY_OTHER ? NULL : line.start);
    }
}

static void add_all(EntityList *list, const IrModule *ir)
{
    const GPtrArray *functions = ir_functions(ir);
    Span rest = ir_text(ir);
    for (unsigned i = 0; i < functions->len; i++) {
        const IrFunction *function = functions->pdata[i];
        add_lines(list, (Span){rest.start, MAX(function->definition.start, rest.start)});
        Span body = ir_function_body(ir, *function), text = function->definition;
        const char *brace = body.end ? memchr(body.end, '}', rest.end - body.end) : NULL;
        rest.start = text.end = brace ? brace + 1 : text.end;
        IrEntity entity = function->is_declaration
                              ? (IrEntity){ENTITY_GLOBAL, text, NULL, NULL}
                              : (IrEntity){ENTITY_FUNCTION, text, function, NULL};
        add_entity(list, entity, span_find(text, "@"));
    }
    add_lines(list, rest);
}

static bool is_plain_call(Span user, const char *sigil)
{
    if (*sigil != '@' || sigil[strcspn(sigil, "(,)\n")] != '(')
        return false;
    const char *newline = memrchr(user.start, '\n', sigil - user.start);
    Span before = {newline ? newline : user.start, sigil};
    return span_find(before, "call ") && !span_find(before, "tail call ");
}

static void find_references(const EntityList *list, unsigned index)
{
    const IrEntity *entity = &g_array_index(list->entities, IrEntity, index);
    Span text = entity->text;
    for (const char *at = text.start; (at += strcspn(at, "@!\n")) < text.end && *at; at++) {
        if (*at == '\n' || (*at == '!' && !g_ascii_isdigit(at[1])))
            continue;
        g_autofree char *key = key_at(at, text.end);
        unsigned place = GPOINTER_TO_UINT(g_hash_table_lookup(list->by_name, key));
        IrReference reference = {place - 1, is_plain_call(text, at)};
        if (place && reference.entity != index)
            g_array_append_val(entity->references, reference);
    }
}

static void clear_entity(void *entity)
{
    g_array_unref(((IrEntity *)entity)->references);
}

GArray *ir_entities(const IrModule *ir)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EntityList list = {g_array_new(false, false, sizeof(IrEntity)), by_name};
    g_array_set_clear_func(list.entities, clear_entity);
    add_all(&list, ir);
    for (unsigned i = 0; i < list.entities->len; i++)
        find_references(&list, i);
    return list.entities;
}

bool ir_entity_is_lds(const IrEntity *entity)
{
    return *entity->text.start == '@' && (span_find(entity->text, "addrspace(3) global") ||
                                          span_find(entity->text, "addrspace(3) constant"));
}
