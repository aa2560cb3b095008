#include "llvmir/signature.h"

#include "base/limits.h"
#include "ir/memory_operand.h"
#include "llvmir/attributes.h"

enum { LARGEST_VALUE = 1 << 20, MOST_WORK = 1 << 22 };

typedef struct TypeReader {
    IrModule *ir;
    Span rest;
    unsigned depth, work;
} TypeReader;

typedef struct TypeLayout {
    uint32_t size, alignment;
} TypeLayout;

static bool is_either(Span word, const char *one, const char *other)
{
    return span_is(word, one) || span_is(word, other);
}

static void skip_space(TypeReader *reader)
{
    while (reader->rest.start < reader->rest.end && g_ascii_isspace(*reader->rest.start))
        reader->rest.start++;
}

static bool take(TypeReader *reader, const char *text)
{
    skip_space(reader);
    bool found = span_starts(reader->rest, text);
    reader->rest.start += found ? strlen(text) : 0;
    return found;
}

/* A name or a number. Quoted parts may hold anything. */
static Span take_word(TypeReader *reader)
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
static uint64_t take_number(TypeReader *reader)
{
    return g_ascii_strtoull(take_word(reader).start, NULL, 10);
}

static uint32_t align_up(uint32_t offset, uint32_t alignment)
{
    return (offset + alignment - 1) / alignment * alignment;
}

static bool read_type(TypeReader *reader, GArray *leaves, TypeLayout *type);

static void shift_leaves(GArray *leaves, unsigned first, uint32_t offset)
{
    for (unsigned i = first; i < leaves->len; i++)
        g_array_index(leaves, Leaf, i).offset += offset;
}

static bool read_struct(TypeReader *reader, GArray *leaves, TypeLayout *type, bool packed)
{
    *type = (TypeLayout){0, 1};
    while (!take(reader, "}")) {
        unsigned first = leaves->len;
        TypeLayout member;
        if (!read_type(reader, leaves, &member) || type->size > LARGEST_VALUE)
            return false;
        member.alignment = packed ? 1 : member.alignment;
        uint32_t offset = align_up(type->size, member.alignment);
        shift_leaves(leaves, first, offset);
        *type = (TypeLayout){offset + member.size, MAX(type->alignment, member.alignment)};
        take(reader, ",");
    }
    type->size = align_up(type->size, type->alignment);
    return !packed || take(reader, ">");
}

static bool read_sequence(TypeReader *reader, GArray *leaves, TypeLayout *type, bool is_vector)
{
    uint64_t count = take_number(reader);
    unsigned first = leaves->len;
    if (!take(reader, "x") || !read_type(reader, leaves, type) || count > LARGEST_VALUE ||
        count * type->size > LARGEST_VALUE)
        return false;
    unsigned each = leaves->len - first;
    /* The elements of a vector have no padding between them. */
    bool is_dense = is_vector && each == 1;
    uint64_t stride = is_dense ? g_array_index(leaves, Leaf, first).bits : 8 * type->size;
    for (unsigned i = each; i < count * each; i++) {
        Leaf leaf = g_array_index(leaves, Leaf, first + i % each);
        leaf.offset += i / each * stride / 8;
        leaf.packed |= is_vector;
        g_array_append_val(leaves, leaf);
    }
    g_array_set_size(leaves, first + count * each);
    reader->work += count * each;
    type->size = (count * stride + 7) / 8;
    if (is_vector && type->size)
        type->size = type->alignment = 1U << g_bit_storage(2 * type->size - 1) >> 1;
    return take(reader, is_vector ? ">" : "]");
}

static bool read_named(TypeReader *reader, Span name, GArray *leaves, TypeLayout *type)
{
    Span rest = reader->rest;
    reader->rest = ir_find_type(reader->ir, name);
    bool read = take(reader, "type") && read_type(reader, leaves, type);
    reader->rest = rest;
    return read;
}

static void add_pointer(GArray *leaves, TypeLayout *type, int space)
{
    unsigned bits = address_space_pointer_bits(space);
    Leaf leaf = {.bytes = bits == 64 ? 8 : 4, .bits = bits == 64 ? 64 : 32, .address_space = space};
    for (; leaf.offset < bits / 8; leaf.offset += leaf.bytes, leaf.part++)
        g_array_append_val(leaves, leaf);
    type->size = type->alignment = 1U << g_bit_storage(bits / 8 - 1);
}

/* 0 unless "addrspace(N)" comes next. */
static int take_address_space(TypeReader *reader)
{
    if (!take(reader, "addrspace("))
        return 0;
    uint8_t space = take_number(reader);
    take(reader, ")");
    return space;
}

static bool read_leaf(TypeReader *reader, Span word, GArray *leaves, TypeLayout *type)
{
    Leaf leaf = {.address_space = NOT_A_POINTER, .is_bfloat = span_is(word, "bfloat")};
    unsigned bits;
    if (span_is(word, "ptr")) {
        add_pointer(leaves, type, take_address_space(reader));
        return true;
    }
    if (is_either(word, "half", "bfloat") || is_either(word, "float", "double")) {
        leaf.is_float = true;
        bits = span_is(word, "double") ? 64 : span_is(word, "float") ? 32 : 16;
    } else if (is_either(word, "fp128", "ppc_fp128")) {
        bits = 128; /* which the target only moves about */
    } else if (span_length(word) > 1 && *word.start == 'i' && g_ascii_isdigit(word.start[1])) {
        bits = CLAMP(g_ascii_strtoull(word.start + 1, NULL, 10), 1, 1 << 16);
    } else {
        return false;
    }
    leaf.bytes = bits <= 8 ? 1 : bits <= 16 ? 2 : bits <= 32 ? 4 : 8;
    for (; 8 * leaf.offset < bits; leaf.offset += leaf.bytes) {
        leaf.bits = MIN(bits - 8 * leaf.offset, 64);
        g_array_append_val(leaves, leaf);
    }
    *type = (TypeLayout){leaf.offset, span_ends(word, "fp128") ? leaf.offset : leaf.bytes};
    return true;
}

static bool read_any_type(TypeReader *reader, GArray *leaves, TypeLayout *type)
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

static bool skip_parentheses(TypeReader *reader)
{
    for (unsigned depth = 1; reader->rest.start < reader->rest.end;) {
        char next = *reader->rest.start++;
        depth += (next == '(') - (next == ')');
        if (!depth)
            return true;
    }
    return false;
}

/* Up to LLVM 16 a pointer may be written as its pointee and a star. */
static bool take_star(TypeReader *reader, int *space)
{
    Span rest = reader->rest;
    if (take(reader, "(")) /* of a function's type */
        skip_parentheses(reader);
    *space = take_address_space(reader);
    bool found = take(reader, "*");
    reader->rest = found ? reader->rest : rest;
    return found;
}

/* The text of a type need not be understood for a pointer to it to be. */
static void skip_pointee(TypeReader *reader)
{
    int depth = 0;
    do {
        if (span_length(take_word(reader)) || !span_length(reader->rest))
            continue;
        char next = *reader->rest.start++;
        depth += (next && strchr("<[{(", next)) - (next && strchr(">]})", next));
    } while (depth > 0 && span_length(reader->rest));
}

static bool read_typed_pointer(TypeReader *reader, GArray *leaves, TypeLayout *type)
{
    Span rest = reader->rest;
    int space = NOT_A_POINTER;
    skip_pointee(reader);
    for (int next; take_star(reader, &next);)
        space = next;
    if (space == NOT_A_POINTER)
        reader->rest = rest;
    else
        add_pointer(leaves, type, space);
    return space != NOT_A_POINTER;
}

/* Adds the type's leaves, at offsets from its own start. */
static bool read_type(TypeReader *reader, GArray *leaves, TypeLayout *type)
{
    bool read = ++reader->depth < LIMIT_NESTING && ++reader->work < MOST_WORK &&
                (read_typed_pointer(reader, leaves, type) || read_any_type(reader, leaves, type));
    reader->depth--;
    return read;
}

/* Narrows what an integer may be to the values from `least` up to `end`, which may wrap. */
static void limit_integer(IrParameter *parameter, uint32_t least, uint32_t end)
{
    if (!parameter->span || end - least < parameter->span) {
        parameter->least = least;
        parameter->span = end - least;
    }
}

static void read_range(TypeReader *reader, IrParameter *parameter, unsigned bits)
{
    take_word(reader);
    uint32_t least = take_number(reader);
    take(reader, ",");
    uint32_t span = (take_number(reader) - least) & low_bits(bits);
    /* A range of a short integer that passes its sign would be extended in two ways. */
    if (bits == 32 || (bits < 32 && (uint64_t)least + span <= 1U << (bits - 1)))
        limit_integer(parameter, least, least + span);
}

static bool read_attributes(TypeReader *reader, IrParameter *parameter, TypeLayout *type,
                            bool is_kernel)
{
    unsigned bits = parameter->leaves->len ? g_array_index(parameter->leaves, Leaf, 0).bits : 0;
    bool is_short = parameter->leaves->len == 1 && bits < 32 && !is_kernel;
    for (Span word = take_word(reader); span_length(word); word = take_word(reader)) {
        parameter->in_scalars |= span_is(word, "inreg");
        parameter->is_hidden |= span_is(word, "\"amdgpu-hidden-argument\"");
        parameter->excludes_float_classes |= span_is(word, "nofpclass");
        parameter->is_extended |= is_either(word, "zeroext", "signext");
        parameter->is_signed |= span_is(word, "signext");
        parameter->is_read_only |=
            is_either(word, "readonly", "readnone") || span_is(word, "byval");
        parameter->name = *word.start == '%' ? word : parameter->name;
        if (span_is(word, "align"))
            parameter->pointee_alignment = take_number(reader) % LARGEST_VALUE;
        else if (is_short && span_is(word, "zeroext"))
            limit_integer(parameter, 0, 1U << bits);
        else if (is_short && span_is(word, "signext"))
            limit_integer(parameter, -(1U << (bits - 1)), 1U << (bits - 1));
        else if (*word.start == '"' && take(reader, "="))
            take_word(reader);
        if (!take(reader, "("))
            continue;
        if (span_is(word, "range") && bits)
            read_range(reader, parameter, bits);
        if (span_is(word, is_kernel ? "byref" : "byval")) {
            parameter->in_memory = true;
            if (!read_type(reader, g_array_set_size(parameter->leaves, 0), type))
                return false;
        }
        if (!skip_parentheses(reader))
            return false;
    }
    if (parameter->in_memory && parameter->pointee_alignment)
        type->alignment = parameter->pointee_alignment;
    return true;
}

static void clear_parameter(void *parameter)
{
    g_array_unref(((IrParameter *)parameter)->leaves);
}

GArray *ir_parameters(IrModule *ir, IrFunction function)
{
    Span definition = function.definition;
    const char *name = span_length(definition) ? span_find(definition, "@") : NULL;
    if (!name)
        return NULL;
    TypeReader reader = {.ir = ir, .rest = {name, definition.end}};
    bool is_kernel = ir_calling_convention(function) == CC_KERNEL;
    take_word(&reader);
    if (!take(&reader, "("))
        return NULL;
    g_autoptr(GArray) parameters = g_array_new(false, true, sizeof(IrParameter));
    g_array_set_clear_func(parameters, clear_parameter);
    while (!take(&reader, ")") && !take(&reader, "...")) {
        g_array_set_size(parameters, parameters->len + 1);
        IrParameter *parameter = &g_array_index(parameters, IrParameter, parameters->len - 1);
        parameter->leaves = g_array_new(false, false, sizeof(Leaf));
        TypeLayout type;
        if (!read_type(&reader, parameter->leaves, &type) ||
            !read_attributes(&reader, parameter, &type, is_kernel))
            return NULL;
        parameter->size = type.size;
        parameter->alignment = type.alignment;
        take(&reader, ",");
    }
    return g_steal_pointer(&parameters);
}

IrParameter ir_result(IrModule *ir, IrFunction function)
{
    GArray *leaves = g_array_new(false, false, sizeof(Leaf));
    Span definition = function.definition;
    const char *name = span_length(definition) ? span_find(definition, "@") : NULL;
    TypeReader reader = {.ir = ir, .rest = {definition.start, name ? name : definition.start}};
    IrParameter result = {.leaves = leaves};
    /* The type is what comes last, after any number of keywords and attributes. */
    for (Span rest; span_length(rest = reader.rest);) {
        if (read_type(&reader, leaves, &(TypeLayout){0}) && !span_length(span_trim(reader.rest)))
            break;
        g_array_set_size(leaves, 0);
        reader.rest = rest;
        Span word = take_word(&reader);
        result.is_extended |= is_either(word, "zeroext", "signext");
        result.is_signed |= span_is(word, "signext");
        if (!span_length(word) || (take(&reader, "(") && !skip_parentheses(&reader)))
            break;
    }
    return result;
}

bool ir_parameter_is_used(IrModule *ir, IrFunction function, const IrParameter *parameter)
{
    TypeReader reader = {.rest = ir_function_body(ir, function)};
    const char *sigil;
    if (!span_length(reader.rest))
        return true;
    while (span_length(reader.rest) && (sigil = span_find(reader.rest, "%"))) {
        reader.rest.start = sigil;
        if (span_equals(take_word(&reader), parameter->name))
            return true;
    }
    return false;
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
    if ((leaf->packed && leaf->bits != 8 * leaf->bytes) ||
        leaf->offset + leaf->bytes > filler->bytes->len)
        return false;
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
        return is_either(word, "true", "false") && fill_leaf(filler, span_is(word, "true"));
    if (!leaf->is_float)
        return fill_leaf(filler, g_ascii_strtoull(word.start, NULL, 10));
    if (span_starts(word, "0xH") || span_starts(word, "0xR"))
        return fill_leaf(filler, g_ascii_strtoull(word.start + strlen("0xH"), NULL, 16));
    /* A float too is written as a double. */
    union {
        double value;
        uint64_t bits;
    } wide = {g_ascii_strtod(word.start, NULL)};
    if (span_starts(word, "0x"))
        wide.bits = g_ascii_strtoull(word.start, NULL, 16);
    union {
        float value;
        uint32_t bits;
    } narrow = {(float)wide.value};
    return leaf->bytes > 2 && fill_leaf(filler, leaf->bytes == 8 ? wide.bits : narrow.bits);
}

static bool fill_value(TypeReader *reader, Filler *filler, const GArray *leaves);

static bool fill_typed_value(TypeReader *reader, Filler *filler)
{
    g_autoptr(GArray) leaves = g_array_new(false, false, sizeof(Leaf));
    bool filled = ++reader->depth < LIMIT_NESTING && read_type(reader, leaves, &(TypeLayout){0}) &&
                  fill_value(reader, filler, leaves);
    reader->depth--;
    return filled;
}

static bool fill_splat(TypeReader *reader, Filler *filler, unsigned count)
{
    Span element = reader->rest;
    for (unsigned i = 0; i < count; i++) {
        reader->rest = element;
        if (!fill_typed_value(reader, filler))
            return false;
    }
    return take(reader, ")");
}

static bool fill_value(TypeReader *reader, Filler *filler, const GArray *leaves)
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
    if (is_either(word, "zeroinitializer", "null") || is_either(word, "undef", "poison")) {
        filler->next += leaves->len;
        return true;
    }
    if (span_is(word, "splat"))
        return take(reader, "(") && fill_splat(reader, filler, leaves->len);
    if (span_starts(word, "c\""))
        return fill_string(filler, word);
    return leaves->len == 1 && fill_number(filler, &g_array_index(leaves, Leaf, 0), word);
}

GByteArray *ir_initial_value(IrModule *ir, const char *name)
{
    TypeReader reader = {.ir = ir, .rest = ir_find_global(ir, name)};
    for (Span word = take_word(&reader); !is_either(word, "constant", "global");
         word = take_word(&reader))
        if (!span_length(word) || (take(&reader, "(") && !skip_parentheses(&reader)))
            return NULL;
    g_autoptr(GArray) leaves = g_array_new(false, false, sizeof(Leaf));
    TypeLayout type;
    if (!read_type(&reader, leaves, &type) || !type.size)
        return NULL;
    uint32_t size = align_up(type.size, sizeof(uint32_t));
    g_autoptr(GByteArray) bytes = g_byte_array_new_take(g_malloc0(size), size);
    Filler filler = {.leaves = leaves, .bytes = bytes};
    return fill_value(&reader, &filler, leaves) ? g_steal_pointer(&bytes) : NULL;
}
