/* The grammar, as llc prints it:
 *
 *   ( FLAG... [load] [store] [syncscope("S")] [ORDERING [ORDERING]] SIZE
 *     [from|into|on BASE [+|- OFFSET]] [, KEY VALUE]... )
 */
#include "ir/memory_operand.h"

#include "ir/tokens.h"

typedef struct MemKeyword {
    const char *word;
    unsigned value;
} MemKeyword;

static const MemKeyword flag_words[] = {
    {"load", MEM_LOAD},
    {"store", MEM_STORE},
    {"volatile", MEM_VOLATILE},
    {"non-temporal", MEM_NON_TEMPORAL},
    {"dereferenceable", MEM_DEREFERENCEABLE},
    {"invariant", MEM_INVARIANT},
    {"\"amdgpu-noclobber\"", MEM_NO_CLOBBER},
    {"\"amdgpu-last-use\"", MEM_LAST_USE},
    {0},
};

static const MemKeyword ordering_words[] = {
    {"unordered", ORDERING_UNORDERED},
    {"monotonic", ORDERING_MONOTONIC},
    {"acquire", ORDERING_ACQUIRE},
    {"release", ORDERING_RELEASE},
    {"acq_rel", ORDERING_ACQ_REL},
    {"seq_cst", ORDERING_SEQ_CST},
    {0},
};

static const MemKeyword scope_words[] = {
    {"singlethread", SYNCSCOPE_SINGLE_THREAD},
    {"wavefront", SYNCSCOPE_WAVEFRONT},
    {"workgroup", SYNCSCOPE_WORKGROUP},
    {"cluster", SYNCSCOPE_CLUSTER},
    {"agent", SYNCSCOPE_AGENT},
    {0},
};

static unsigned look_up(const MemKeyword *table, Span word, unsigned fallback)
{
    for (; table->word; table++)
        if (span_is(word, table->word))
            return table->value;
    return fallback;
}

static const char *word_for(const MemKeyword *table, unsigned value)
{
    while (table->word && table->value != value)
        table++;
    return table->word;
}

const char *atomic_ordering_name(AtomicOrdering ordering)
{
    return word_for(ordering_words, ordering);
}

const char *sync_scope_name(SyncScope scope)
{
    return word_for(scope_words, scope) ?: "system";
}

static Span take_token(Span *rest)
{
    return span_take_balanced(rest, " \t");
}

static uint64_t take_digits(Span *rest)
{
    uint64_t value = 0;
    for (; rest->start < rest->end && g_ascii_isdigit(*rest->start); rest->start++)
        value = value * 10 + (*rest->start - '0');
    return value;
}

static uint64_t number_in(Span text)
{
    text = span_trim(text);
    return take_digits(&text);
}

static Span unquoted(Span text)
{
    bool is_quoted = span_length(text) >= 2 && (*text.start == '"' || *text.start == '`');
    return is_quoted ? (Span){text.start + 1, text.end - 1} : text;
}

unsigned address_space_pointer_bits(AddressSpace space)
{
    switch (space) {
    case ADDRSPACE_REGION:
    case ADDRSPACE_LOCAL:
    case ADDRSPACE_PRIVATE:
    case ADDRSPACE_CONSTANT_32BIT: return 32;
    case ADDRSPACE_BUFFER_FAT_POINTER: return 160;
    case ADDRSPACE_BUFFER_RESOURCE: return 128;
    case ADDRSPACE_BUFFER_STRIDED_POINTER: return 192;
    default: return 64;
    }
}

uint64_t low_level_type_bits(Span type)
{
    uint64_t count = 1;
    if (span_take_prefix(&type, "<")) {
        count = number_in(take_token(&type));
        take_token(&type);
        type = span_trim(type);
    }
    if (span_take_prefix(&type, "p"))
        return count * address_space_pointer_bits((uint32_t)take_digits(&type));
    return span_take_prefix(&type, "s") ? count * take_digits(&type) : 0;
}

static void read_scope(MemOperand *operand, Span name)
{
    name = unquoted(name);
    if (span_take_suffix(&name, "one-as"))
        operand->flags |= MEM_ONE_ADDRESS_SPACE;
    span_take_suffix(&name, "-");
    operand->scope = look_up(scope_words, name, SYNCSCOPE_SYSTEM);
}

static void read_base(MemOperand *operand, Span *rest)
{
    Span word = take_token(rest);
    if (span_take_prefix(&word, "%ir.")) {
        operand->base = MEM_BASE_IR_VALUE;
    } else if (span_take_prefix(&word, "@")) {
        operand->base = MEM_BASE_GLOBAL;
    } else if (span_starts(word, "`")) {
        operand->base = MEM_BASE_CONSTANT;
    } else if (span_take_prefix(&word, "%stack.")) {
        operand->base = MEM_BASE_STACK_OBJECT;
    } else if (span_take_prefix(&word, "%fixed-stack.")) {
        operand->base = MEM_BASE_FIXED_OBJECT;
    } else if (span_is(word, "stack")) {
        operand->base = MEM_BASE_STACK;
    } else if (!span_is(word, "unknown-address")) {
        operand->base = MEM_BASE_PSEUDO;
        if (span_is(word, "custom") || span_is(word, "call-entry"))
            word = take_token(rest);
    }
    if (operand->base == MEM_BASE_STACK_OBJECT || operand->base == MEM_BASE_FIXED_OBJECT) {
        operand->object = take_digits(&word);
        span_take_prefix(&word, ".");
    }
    if (operand->base != MEM_BASE_UNKNOWN)
        operand->name = unquoted(word);
}

/* All that comes before the first comma. */
static void read_access(MemOperand *operand, Span rest)
{
    for (Span word; word = take_token(&rest), span_length(word);) {
        AtomicOrdering ordering = look_up(ordering_words, word, ORDERING_NOT_ATOMIC);
        operand->flags |= look_up(flag_words, word, 0);
        if (ordering) {
            *(operand->ordering ? &operand->failure_ordering : &operand->ordering) = ordering;
        } else if (span_take_prefix(&word, "syncscope(") && span_take_suffix(&word, ")")) {
            read_scope(operand, word);
        } else if (span_take_prefix(&word, "(") && span_take_suffix(&word, ")")) {
            operand->type = span_trim(word);
            operand->bits = low_level_type_bits(operand->type);
        } else if (span_length(word) && g_ascii_isdigit(*word.start)) {
            operand->bits = 8 * number_in(word);
        } else if (span_is(word, "from") || span_is(word, "into") || span_is(word, "on")) {
            read_base(operand, &rest);
        } else if (span_is(word, "+") || span_is(word, "-")) {
            uint64_t distance = number_in(take_token(&rest));
            operand->offset = (int64_t)(*word.start == '-' ? -distance : distance);
        }
    }
}

static void read_property(MemOperand *operand, Span rest)
{
    Span key = take_token(&rest), value = span_trim(rest);
    if (span_is(key, "addrspace"))
        operand->address_space = (uint32_t)number_in(value);
    else if (span_is(key, "align"))
        operand->alignment = number_in(value);
    else if (span_is(key, "basealign"))
        operand->base_alignment = number_in(value);
    else if (span_is(key, "!tbaa"))
        operand->tbaa = value;
    else if (span_is(key, "!alias.scope"))
        operand->alias_scope = value;
    else if (span_is(key, "!noalias"))
        operand->noalias = value;
    else if (span_is(key, "!noalias.addrspace"))
        operand->noalias_address_spaces = value;
    else if (span_is(key, "!range"))
        operand->range = value;
}

/* llc leaves out an alignment that equals the size, and a base alignment that equals that. */
static void imply_alignment(MemOperand *operand)
{
    uint64_t bytes = memory_operand_bytes(operand);
    if (!operand->alignment)
        operand->alignment = MAX(bytes & -bytes, 1);
    if (!operand->base_alignment)
        operand->base_alignment = operand->alignment;
}

/* People leave out the space in "load(s32)", which would make one word of two. */
static Span take_head_before_type(MemOperand *operand, Span access)
{
    static const char *const joined[] = {"load(", "store("};
    for (size_t i = 0; i < G_N_ELEMENTS(joined); i++) {
        const char *found = span_find(access, joined[i]);
        if (found && !memchr(access.start, '(', found - access.start)) {
            const char *type = found + strlen(joined[i]) - 1;
            read_access(operand, (Span){access.start, type});
            return (Span){type, access.end};
        }
    }
    return access;
}

bool memory_operand_next(Span *rest, MemOperand *operand)
{
    Span text = span_trim(span_take_balanced(rest, ",")), inside = text;
    span_take_prefix(rest, ",");
    if (!span_take_prefix(&inside, "(") || !span_take_suffix(&inside, ")"))
        return false;
    *operand = (MemOperand){.text = text, .scope = SYNCSCOPE_SYSTEM};
    read_access(operand, take_head_before_type(operand, span_take_balanced(&inside, ",")));
    while (span_take_prefix(&inside, ","))
        read_property(operand, span_take_balanced(&inside, ","));
    imply_alignment(operand);
    return true;
}

bool memory_operand_first(const Instr *mi, MemOperand *operand)
{
    Span rest = memory_operands_text(mi);
    return memory_operand_next(&rest, operand);
}

unsigned memory_operand_flags(const Instr *mi)
{
    unsigned flags = 0;
    FOR_MEMORY_OPERANDS (mem, mi)
        flags |= mem.flags;
    return flags;
}

bool memory_operand_in_space(const Instr *mi, AddressSpace space)
{
    FOR_MEMORY_OPERANDS (mem, mi)
        if (mem.address_space == space)
            return true;
    return false;
}
