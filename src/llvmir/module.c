#include "llvmir/module.h"

#include <stdlib.h>

/* A definition's parameters may take several lines. It ends at the brace that opens its body. */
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

/* An IR name in quotes spells unusual bytes as \XX. */
static char *decode_name(Span text)
{
    bool quoted = span_starts(text, "\"");
    GString *name = g_string_new(NULL);
    for (const char *at = text.start + quoted; at < text.end && *at != (quoted ? '"' : '('); at++) {
        if (*at == '\\' && at + 2 < text.end && g_ascii_isxdigit(at[1]) &&
            g_ascii_isxdigit(at[2])) {
            g_string_append_c(name, g_ascii_xdigit_value(at[1]) << 4 | g_ascii_xdigit_value(at[2]));
            at += 2;
        } else {
            g_string_append_c(name, *at);
        }
    }
    return g_strchomp(g_string_free(name, false));
}

static const char *add_definition(EmbeddedIr *ir, Span line, const char *limit)
{
    const char *sigil = memchr(line.start, '@', span_length(line));
    if (!sigil)
        return line.end;
    Span definition = {line.start, definition_end(sigil, limit)};
    g_hash_table_insert(ir->definitions, decode_name((Span){sigil + 1, line.end}),
                        g_memdup2(&definition, sizeof definition));
    return definition.end;
}

static void *group_key(const char *after_hash)
{
    return GUINT_TO_POINTER(strtoul(after_hash, NULL, 10));
}

void embedded_ir_scan(EmbeddedIr *ir, Span text)
{
    embedded_ir_clear(ir);
    ir->definitions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    ir->groups = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    while (text.start < text.end) {
        Span line = span_trim(span_take_line(&text));
        if (span_starts(line, "define ")) {
            const char *end = add_definition(ir, line, text.end);
            text.start = MAX(text.start, end);
        } else if (span_starts(line, "attributes #")) {
            g_hash_table_insert(ir->groups, group_key(line.start + strlen("attributes #")),
                                g_memdup2(&line, sizeof line));
        } else if (span_starts(line, "target triple = \"")) {
            const char *start = line.start + strlen("target triple = \"");
            ir->triple = (Span){start, MIN(start + strcspn(start, "\""), line.end)};
        }
    }
}

void embedded_ir_clear(EmbeddedIr *ir)
{
    g_clear_pointer(&ir->definitions, g_hash_table_unref);
    g_clear_pointer(&ir->groups, g_hash_table_unref);
}

void embedded_ir_describe(const EmbeddedIr *ir, Function *fn)
{
    const Span *definition =
        ir->definitions ? g_hash_table_lookup(ir->definitions, fn->name) : NULL;
    if (!definition)
        return;
    fn->ir_definition = *definition;
    const char *hash = memrchr(definition->start, '#', span_length(*definition));
    const Span *group = hash ? g_hash_table_lookup(ir->groups, group_key(hash + 1)) : NULL;
    fn->ir_attributes = group ? *group : (Span){0};
}
