#include "text/ir_stub.h"

struct IrStub {
    char *triple;
    GString *types, *groups;
    GHashTable *type_names;
    GHashTable *group_numbers; /* 1 + the number, by the text in braces */
    GPtrArray *globals;        /* the lines of functions and variables, in order */
    GHashTable *places;        /* 1 + an index there, by name */
    GRegex *attachments, *linkage, *type_name;
};

IrStub *ir_stub_new(void)
{
    IrStub *stub = g_new(IrStub, 1);
    *stub = (IrStub){
        .types = g_string_new(NULL),
        .groups = g_string_new(NULL),
        .type_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .group_numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .globals = g_ptr_array_new_with_free_func(g_free),
        .places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .attachments = g_regex_new(",? ![\\w.]+ !\\d+|,? comdat\\b(\\([^)]*\\))?| #\\d+\\b",
                                   G_REGEX_RAW, 0, NULL),
        .linkage = g_regex_new("^define( (private|internal|linkonce\\w*|weak\\w*|available_\\w+))?",
                               G_REGEX_RAW, 0, NULL),
        .type_name = g_regex_new("%([-\\w.$]+|\"[^\"]*\")", G_REGEX_RAW, 0, NULL),
    };
    return stub;
}

void ir_stub_free(IrStub *stub)
{
    g_free(stub->triple);
    g_string_free(stub->types, true);
    g_string_free(stub->groups, true);
    g_hash_table_unref(stub->type_names);
    g_hash_table_unref(stub->group_numbers);
    g_ptr_array_unref(stub->globals);
    g_hash_table_unref(stub->places);
    g_regex_unref(stub->attachments);
    g_regex_unref(stub->linkage);
    g_regex_unref(stub->type_name);
    g_free(stub);
}

/* A type may name others, to any depth. */
static void add_types(IrStub *stub, IrModule *ir, Span user)
{
    g_autoptr(GArray) texts = g_array_new(false, false, sizeof(Span));
    g_array_append_val(texts, user);
    for (unsigned i = 0; i < texts->len; i++) {
        Span text = g_array_index(texts, Span, i);
        g_autoptr(GMatchInfo) match = NULL;
        g_regex_match_full(stub->type_name, text.start, (gssize)span_length(text), 0, 0, &match,
                           NULL);
        for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
            g_autofree char *name = g_match_info_fetch(match, 0);
            Span type = ir_find_type(ir, span_of(name));
            if (!span_length(type) || !g_hash_table_add(stub->type_names, g_strdup(name)))
                continue;
            g_string_append_printf(stub->types, "  %s = %.*s\n", name, SPAN_ARGS(type));
            g_array_append_val(texts, type);
        }
    }
}

static void append_plain(const IrStub *stub, GString *out, Span text)
{
    g_autofree char *plain = g_regex_replace_literal(stub->attachments, text.start,
                                                     (gssize)span_length(text), 0, "", 0, NULL);
    g_string_append(out, plain ? g_strchomp(g_strdelimit(plain, "\r\n", ' ')) : "");
}

static void append_name(GString *out, const char *name)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-$._";
    bool is_quoted = g_ascii_isdigit(*name) || name[strspn(name, plain)];
    g_string_append(out, is_quoted ? "@\"" : "@");
    for (; *name; name++)
        if (g_ascii_isprint(*name) && !strchr("\"\\", *name))
            g_string_append_c(out, *name);
        else
            g_string_append_printf(out, "\\%02X", (unsigned char)*name);
    g_string_append(out, is_quoted ? "\"" : "");
}

/* Groups are numbered afresh, since each module has a #0 of its own. */
static void append_group(IrStub *stub, GString *out, Span line)
{
    const char *brace = span_length(line) ? span_find(line, "{") : NULL;
    if (!brace)
        return;
    char *text = g_strndup(brace, line.end - brace);
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(stub->group_numbers, text));
    if (!number) {
        number = g_hash_table_size(stub->group_numbers) + 1;
        g_string_append_printf(stub->groups, "  attributes #%u = %s\n", number - 1, text);
    }
    g_hash_table_insert(stub->group_numbers, text, GUINT_TO_POINTER(number));
    g_string_append_printf(out, " #%u", number - 1);
}

static char *signature_of(IrStub *stub, IrModule *ir, IrFunction function, const char *name)
{
    Span text = function.definition;
    const char *sigil = span_find(text, "@");
    bool is_quoted = sigil[1] == '"';
    const char *after = span_find((Span){sigil + 1 + is_quoted, text.end}, is_quoted ? "\"" : "(");
    GString *out = g_string_new(NULL);
    append_plain(stub, out, (Span){text.start, sigil});
    append_name(g_string_append_c(out, ' '), name);

    /* The group follows the parameters and any address space, and precedes all else. */
    Span rest = {after ? after + is_quoted : text.end, text.end};
    const char *hash = memrchr(rest.start, '#', span_length(rest));
    append_plain(stub, out, (Span){rest.start, hash ? hash : rest.end});
    append_group(stub, out, function.attributes);
    if (hash)
        append_plain(stub, out, (Span){hash - 1, rest.end});
    add_types(stub, ir, text);
    return g_string_free(out, false);
}

/* It takes over the line. */
static void set_global(IrStub *stub, const char *name, char *line)
{
    unsigned place = GPOINTER_TO_UINT(g_hash_table_lookup(stub->places, name));
    if (!place) {
        g_ptr_array_add(stub->globals, NULL);
        place = stub->globals->len;
        g_hash_table_insert(stub->places, g_strdup(name), GUINT_TO_POINTER(place));
    }
    g_free(stub->globals->pdata[place - 1]);
    stub->globals->pdata[place - 1] = line;
}

static char *declaration_of(IrStub *stub, IrModule *ir, const char *name)
{
    const IrFunction *function = ir_find_function(ir, name);
    if (function) {
        g_autofree char *signature = signature_of(stub, ir, *function, name);
        return g_regex_replace_literal(stub->linkage, signature, -1, 0, "declare", 0, NULL);
    }
    Span value = ir_find_global(ir, name);
    GString *out = g_string_new(NULL);
    append_name(out, name);
    g_string_append(out, " = ");
    if (span_length(value) && !span_find(value, "@")) {
        append_plain(stub, out, value);
        add_types(stub, ir, value);
    } else {
        g_string_append(out, "external addrspace(1) global i8");
    }
    return g_string_free(out, false);
}

void ir_stub_add(IrStub *stub, IrModule *ir, IrFunction original, const Function *fn)
{
    if (!stub->triple && span_length(ir_triple(ir)))
        stub->triple = g_strndup(ir_triple(ir).start, span_length(ir_triple(ir)));
    g_autofree char *signature = signature_of(stub, ir, original, fn->name);
    set_global(stub, fn->name, g_strconcat(signature, " {\n    unreachable\n  }", NULL));
    FOR_ALL_INSTRS (mi, fn)
        FOR_OPERANDS (op, mi) {
            const char *sigil = op->kind == OPERAND_SYMBOL ? strchr(op->symbol->text, '@') : NULL;
            g_autofree char *name = sigil ? ir_decode_name(span_of(sigil + 1)) : NULL;
            if (name && !g_hash_table_contains(stub->places, name))
                set_global(stub, name, declaration_of(stub, ir, name));
        }
}

char *ir_stub_text(const IrStub *stub)
{
    GString *text = g_string_new(NULL);
    if (stub->triple)
        g_string_append_printf(text, "  target triple = \"%s\"\n", stub->triple);
    g_string_append(text, stub->types->str);
    for (unsigned i = 0; i < stub->globals->len; i++)
        g_string_append_printf(text, "  %s\n", (char *)stub->globals->pdata[i]);
    return g_string_free(g_string_append(text, stub->groups->str), false);
}

bool ir_stub_is(const Function *fn)
{
    return span_is(span_trim(ir_function_body(ir_module_of(fn), ir_function_of(fn))),
                   "unreachable");
}
