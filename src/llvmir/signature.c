#include "llvmir/signature.h"

#include "base/limits.h"

enum { LARGEST_VALUE = 1 << 20, MOST_WORK = 1 << 22 };
enum { SHORT_POINTER_SPACES = 1 << 2 | 1 << 3 | 1 << 5 | 1 << 6 };

typedef struct Reader {
    Span module, rest;
    unsigned depth, work;
} Reader;

typedef struct Type {
    uint32_t size, alignment;
} Type;

static void skip_space(Reader *reader)
{
    while (reader->rest.start < reader->rest.end && g_ascii_isspace(*reader->rest.start))
        reader->rest.start++;
}

static bool take(Reader *reader, const char *text)
{
    skip_space(reader);
    bool found = span_starts(reader->rest, text);
    reader->rest.start += found ? strlen(text) : 0;
    return found;
}

/* A name or a number. Quoted parts may hold anything. */
static Span take_word(Reader *reader)
{
    skip_space(reader);
    const char *start = reader->rest.start, *at = start;
    for (bool quoted = false; at < reader->rest.end; at++) {
        quoted ^= *at == '"';
        if (!quoted && !g_ascii_isalnum(*at) && !(*at && strchr("\"%@._$+-", *at)))
            break;
    }
    reader->rest.start = at;
    return (Span){start, at};
}

/* A source ends with a NUL, so reading a number cannot run past it. */
static uint64_t take_number(Reader *reader)
{
    return g_ascii_strtoull(take_word(reader).start, NULL, 10);
}

/* What follows "NAME = " on its line. */
static bool find_definition(Span module, const char *sigil, Span name, Span *found)
{
    g_autofree char *opening = g_strdup_printf("%s%.*s = ", sigil, SPAN_ARGS(name));
    const char *at = module.start ? span_find(module, opening) : NULL;
    if (at) {
        Span rest = {at + strlen(opening), module.end};
        *found = span_take_line(&rest);
    }
    return at;
}

static uint32_t align_up(uint32_t offset, uint32_t alignment)
{
    return (offset + alignment - 1) / alignment * alignment;
}

static bool read_type(Reader *reader, GArray *leaves, Type *type);

static void shift_leaves(GArray *leaves, unsigned first, uint32_t offset)
{
    for (unsigned i = first; i < leaves->len; i++)
        g_array_index(leaves, Leaf, i).offset += offset;
}

static bool read_struct(Reader *reader, GArray *leaves, Type *type, bool packed)
{
    *type = (Type){0, 1};
    while (!take(reader, "}")) {
        unsigned first = leaves->len;
        Type member;
        if (!read_type(reader, leaves, &member) || type->size > LARGEST_VALUE)
            return false;
        member.alignment = packed ? 1 : member.alignment;
        uint32_t offset = align_up(type->size, member.alignment);
        shift_leaves(leaves, first, offset);
        *type = (Type){offset + member.size, MAX(type->alignment, member.alignment)};
        take(reader, ",");
    }
    type->size = align_up(type->size, type->alignment);
    return !packed || take(reader, ">");
}

static bool read_sequence(Reader *reader, GArray *leaves, Type *type, bool is_vector)
{
    uint64_t count = take_number(reader);
    unsigned first = leaves->len;
    if (!take(reader, "x") || !read_type(reader, leaves, type) || count > LARGEST_VALUE ||
        count * type->size > LARGEST_VALUE)
        return false;
    unsigned each = leaves->len - first;
    for (unsigned i = each; i < count * each; i++) {
        Leaf leaf = g_array_index(leaves, Leaf, first + i - each);
        leaf.offset += type->size;
        leaf.packed |= is_vector;
        g_array_append_val(leaves, leaf);
    }
    g_array_set_size(leaves, first + count * each);
    reader->work += count * each;
    type->size *= count;
    if (is_vector && type->size)
        type->size = type->alignment = 1U << g_bit_storage(2 * type->size - 1) >> 1;
    return take(reader, is_vector ? ">" : "]");
}

static bool read_named(Reader *reader, Span name, GArray *leaves, Type *type)
{
    Span rest = reader->rest;
    bool read = find_definition(reader->module, "", name, &reader->rest) && take(reader, "type") &&
                read_type(reader, leaves, type);
    reader->rest = rest;
    return read;
}

static bool read_leaf(Reader *reader, Span word, GArray *leaves, Type *type)
{
    Leaf leaf = {.address_space = NOT_A_POINTER};
    unsigned count = 1;
    if (span_is(word, "ptr")) {
        leaf.address_space = take(reader, "addrspace(") ? (uint8_t)take_number(reader) : 0;
        if (leaf.address_space && !take(reader, ")"))
            return false;
        leaf.bytes =
            leaf.address_space < 8 && SHORT_POINTER_SPACES >> leaf.address_space & 1 ? 4 : 8;
    } else if (words_have("half bfloat float double", word)) {
        leaf.is_float = true;
        leaf.bytes = span_is(word, "double") ? 8 : span_is(word, "float") ? 4 : 2;
    } else if (span_length(word) > 1 && *word.start == 'i' && g_ascii_isdigit(word.start[1])) {
        unsigned bits = CLAMP(g_ascii_strtoull(word.start + 1, NULL, 10), 1, 1024);
        leaf.bytes = bits <= 8 ? 1 : bits <= 16 ? 2 : bits <= 32 ? 4 : 8;
        count = (bits + 63) / 64;
    } else {
        return false;
    }
    for (unsigned i = 0; i < count; i++, leaf.offset += leaf.bytes)
        g_array_append_val(leaves, leaf);
    *type = (Type){count * leaf.bytes, leaf.bytes};
    return true;
}

static bool read_any_type(Reader *reader, GArray *leaves, Type *type)
{
    if (take(reader, "<{"))
        return read_struct(reader, leaves, type, true);
    if (take(reader, "{"))
        return read_struct(reader, leaves, type, false);
    if (take(reader, "<"))
        return read_sequence(reader, leaves, type, true);
    if (take(reader, "["))
        return read_sequence(reader, leaves, type, false);
    Span word = take_word(reader);
    return span_starts(word, "%") ? read_named(reader, word, leaves, type)
                                  : read_leaf(reader, word, leaves, type);
}

/* Adds the type's leaves, at offsets from its own start. */
static bool read_type(Reader *reader, GArray *leaves, Type *type)
{
    bool read = ++reader->depth < LIMIT_NESTING && ++reader->work < MOST_WORK &&
                read_any_type(reader, leaves, type);
    reader->depth--;
    return read;
}

static bool skip_parentheses(Reader *reader)
{
    for (unsigned depth = 1; reader->rest.start < reader->rest.end;) {
        char next = *reader->rest.start++;
        depth += (next == '(') - (next == ')');
        if (!depth)
            return true;
    }
    return false;
}

static bool read_attributes(Reader *reader, IrParameter *parameter, Type *type)
{
    uint64_t alignment = 0;
    for (Span word = take_word(reader); span_length(word); word = take_word(reader)) {
        parameter->in_scalars |= span_is(word, "inreg");
        if (span_is(word, "align"))
            alignment = take_number(reader);
        if (!take(reader, "("))
            continue;
        if (words_have("byval byref", word)) {
            parameter->in_memory = true;
            if (!read_type(reader, g_array_set_size(parameter->leaves, 0), type))
                return false;
        }
        if (!skip_parentheses(reader))
            return false;
    }
    if (parameter->in_memory && alignment)
        type->alignment = MIN(alignment, LARGEST_VALUE);
    return true;
}

static void clear_parameter(void *parameter)
{
    g_array_unref(((IrParameter *)parameter)->leaves);
}

GArray *irtext_parameters(Span module, Span definition)
{
    const char *name = span_length(definition) ? span_find(definition, "@") : NULL;
    if (!name)
        return NULL;
    Reader reader = {.module = module, .rest = {name, definition.end}};
    take_word(&reader);
    if (!take(&reader, "("))
        return NULL;
    g_autoptr(GArray) parameters = g_array_new(false, true, sizeof(IrParameter));
    g_array_set_clear_func(parameters, clear_parameter);
    while (!take(&reader, ")")) {
        g_array_set_size(parameters, parameters->len + 1);
        IrParameter *parameter = &g_array_index(parameters, IrParameter, parameters->len - 1);
        parameter->leaves = g_array_new(false, false, sizeof(Leaf));
        Type type;
        if (!read_type(&reader, parameter->leaves, &type) ||
            !read_attributes(&reader, parameter, &type))
            return NULL;
        parameter->size = type.size;
        parameter->alignment = type.alignment;
        take(&reader, ",");
    }
    return g_steal_pointer(&parameters);
}

/* Fills in the leaves of a variable one after another. */
typedef struct Filler {
    GArray *leaves;
    unsigned next;
    GByteArray *bytes;
} Filler;

static bool fill_leaf(Filler *filler, uint64_t bits)
{
    if (filler->next >= filler->leaves->len)
        return false;
    const Leaf *leaf = &g_array_index(filler->leaves, Leaf, filler->next++);
    for (unsigned i = 0; i < leaf->bytes; i++)
        filler->bytes->data[leaf->offset + i] = bits >> 8 * i;
    return true;
}

static bool fill_string(Filler *filler, Span text)
{
    for (const char *at = text.start + strlen("c\""); at < text.end - 1; at++) {
        int byte = (uint8_t)*at;
        if (byte == '\\' && *++at != '\\') {
            byte = 16 * g_ascii_xdigit_value(at[0]) + g_ascii_xdigit_value(at[1]);
            at++;
        }
        if (!fill_leaf(filler, byte))
            return false;
    }
    return true;
}

static bool fill_number(Filler *filler, const Leaf *leaf, Span word)
{
    if (!span_length(word) || !(g_ascii_isdigit(*word.start) || *word.start == '-'))
        return words_have("true false", word) && fill_leaf(filler, span_is(word, "true"));
    if (!leaf->is_float)
        return fill_leaf(filler, g_ascii_strtoull(word.start, NULL, 10));
    if (span_starts(word, "0xH") || span_starts(word, "0xR"))
        return fill_leaf(filler, g_ascii_strtoull(word.start + strlen("0xH"), NULL, 16));
    double value = span_starts(word, "0x")
                       ? float_value(AS_F64, g_ascii_strtoull(word.start, NULL, 16))
                       : g_ascii_strtod(word.start, NULL);
    return fill_leaf(filler, float_bits(format_of_float(leaf->bytes), value));
}

static bool fill_value(Reader *reader, Filler *filler, const GArray *leaves);

static bool fill_typed_value(Reader *reader, Filler *filler)
{
    g_autoptr(GArray) leaves = g_array_new(false, false, sizeof(Leaf));
    bool filled = ++reader->depth < LIMIT_NESTING && read_type(reader, leaves, &(Type){0}) &&
                  fill_value(reader, filler, leaves);
    reader->depth--;
    return filled;
}

static bool fill_splat(Reader *reader, Filler *filler, unsigned count)
{
    Span element = reader->rest;
    for (unsigned i = 0; i < count; i++) {
        reader->rest = element;
        if (!fill_typed_value(reader, filler))
            return false;
    }
    return take(reader, ")");
}

static bool fill_value(Reader *reader, Filler *filler, const GArray *leaves)
{
    static const char *const brackets[][2] = {{"<{", "}>"}, {"{", "}"}, {"<", ">"}, {"[", "]"}};
    for (size_t i = 0; i < G_N_ELEMENTS(brackets); i++)
        if (take(reader, brackets[i][0])) {
            while (!take(reader, brackets[i][1]))
                if (take(reader, ","), !fill_typed_value(reader, filler))
                    return false;
            return true;
        }
    Span word = take_word(reader);
    if (words_have("zeroinitializer undef poison null", word)) {
        filler->next += leaves->len;
        return true;
    }
    if (span_is(word, "splat"))
        return take(reader, "(") && fill_splat(reader, filler, leaves->len);
    if (span_starts(word, "c\""))
        return fill_string(filler, word);
    return leaves->len == 1 && fill_number(filler, &g_array_index(leaves, Leaf, 0), word);
}

GByteArray *irtext_initial_value(Span module, const char *name)
{
    Reader reader = {.module = module};
    if (!find_definition(module, "@", span_of(name), &reader.rest))
        return NULL;
    for (Span word = take_word(&reader); !words_have("constant global", word);
         word = take_word(&reader))
        if (!span_length(word) || (take(&reader, "(") && !skip_parentheses(&reader)))
            return NULL;
    g_autoptr(GArray) leaves = g_array_new(false, false, sizeof(Leaf));
    Type type;
    if (!read_type(&reader, leaves, &type) || !type.size)
        return NULL;
    uint32_t size = align_up(type.size, DWORD_BYTES);
    g_autoptr(GByteArray) bytes = g_byte_array_new_take(g_malloc0(size), size);
    Filler filler = {.leaves = leaves, .bytes = bytes};
    return fill_value(&reader, &filler, leaves) ? g_steal_pointer(&bytes) : NULL;
}
