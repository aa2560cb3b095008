#include "target/traits.h"

#include <stdatomic.h>

static const struct {
    const char *name, *meaning, *patterns;
} traits[] = {
#define TRAIT(id, meaning, patterns) {#id, meaning, patterns},
#include "target/traits.def"
#undef TRAIT
};

/* Names. */

/* Encodings are spelled in lower case: _e64, _sdwa, _gfx9, _term. */
static Span family_of(Span name)
{
    for (const char *at = name.start; at + 1 < name.end; at++)
        if (at[0] == '_' && g_ascii_islower(at[1]))
            name.end = at;
    if (!span_take_suffix(&name, "_IMM_PSEUDO") && !span_take_suffix(&name, "_DPP_PSEUDO"))
        span_take_suffix(&name, "_PSEUDO");
    return name;
}

Span opcode_family(Opcode opcode)
{
    return family_of(span_of(opcode_name(opcode)));
}

Span opcode_dual_family(Opcode opcode, unsigned half)
{
    Span name = span_of(opcode_name(opcode));
    const char *middle = span_find(name, "_X_");
    if (!middle || !span_take_prefix(&name, "V_DUAL_") || middle < name.start)
        return span_of("");
    return family_of(half ? (Span){middle + strlen("_X_"), name.end} : (Span){name.start, middle});
}

Span opcode_result_type(Opcode opcode)
{
    for (const char *word = opcode_name(opcode); (word = strchr(word, '_'));) {
        word++;
        size_t letters = strspn(word, "BFIU"), digits = strspn(word + letters, "0123456789");
        if (letters && digits)
            return (Span){word, word + letters + digits};
    }
    return span_of("");
}

/* Patterns. */

/* On a mismatch only the latest * need take one more character, so no name makes this slow. */
static bool glob_matches(Span pattern, Span text)
{
    const char *after_star = NULL, *taken = NULL;
    while (text.start < text.end) {
        if (pattern.start < pattern.end && *pattern.start == '*') {
            after_star = ++pattern.start;
            taken = text.start;
        } else if (pattern.start < pattern.end && *pattern.start == *text.start) {
            pattern.start++;
            text.start++;
        } else if (after_star) {
            pattern.start = after_star;
            text.start = ++taken;
        } else {
            return false;
        }
    }
    return pattern.start == pattern.end || span_is(pattern, "*");
}

static Span take_pattern(const char **patterns, bool *excludes)
{
    Span pattern = {*patterns, *patterns + strcspn(*patterns, " ")};
    *patterns = pattern.end + (*pattern.end == ' ');
    *excludes = span_take_prefix(&pattern, "!");
    return pattern;
}

static bool pattern_matches(Span pattern, Span name, Span family)
{
    return glob_matches(pattern, name) || (family.end < name.end && glob_matches(pattern, family));
}

static bool list_matches(const char *patterns, Span name, Span family)
{
    bool matched = false, excludes;
    while (*patterns) {
        Span pattern = take_pattern(&patterns, &excludes);
        if (matched == excludes && pattern_matches(pattern, name, family))
            matched = !excludes;
    }
    return matched;
}

bool opcode_matches(Opcode opcode, const char *patterns)
{
    Span name = span_of(opcode_name(opcode));
    return list_matches(patterns, name, family_of(name));
}

static bool is_stale(Span pattern)
{
    for (unsigned opcode = 1; opcode < opcode_known_end(); opcode++) {
        const char *name = opcode_name(opcode);
        if ((*pattern.start == '*' || *pattern.start == *name) &&
            pattern_matches(pattern, span_of(name), opcode_family(opcode)))
            return false;
    }
    return true;
}

Span opcode_stale_pattern(const char *patterns)
{
    for (bool excludes; *patterns;) {
        Span pattern = take_pattern(&patterns, &excludes);
        if (is_stale(pattern))
            return pattern;
    }
    return (Span){0};
}

/* Traits. */

/* The top bit of each word says that the word has been worked out. */
enum { WORD_TRAITS = 63, TRAIT_WORDS = TRAIT_COUNT / WORD_TRAITS + 1 };

static uint64_t work_out(Opcode opcode, unsigned first)
{
    Span name = span_of(opcode_name(opcode)), family = family_of(name);
    uint64_t word = UINT64_C(1) << WORD_TRAITS;
    for (unsigned bit = 0; bit < WORD_TRAITS && first + bit < TRAIT_COUNT; bit++)
        word |= (uint64_t)list_matches(traits[first + bit].patterns, name, family) << bit;
    return word;
}

bool opcode_has(Opcode opcode, Trait trait)
{
    static _Atomic uint64_t known[OPCODE_LIMIT + 1][TRAIT_WORDS];
    _Atomic uint64_t *slot = &known[opcode][trait / WORD_TRAITS];
    uint64_t word = atomic_load_explicit(slot, memory_order_relaxed);
    if (!word) {
        word = work_out(opcode, trait - trait % WORD_TRAITS);
        atomic_store_explicit(slot, word, memory_order_relaxed);
    }
    return word >> trait % WORD_TRAITS & 1;
}

const char *trait_name(Trait trait)
{
    return traits[trait].name;
}

const char *trait_meaning(Trait trait)
{
    return traits[trait].meaning;
}

/* Memory. In each table the first row that matches holds. */

typedef struct NamedValue {
    int value;
    const char *patterns;
} NamedValue;

static const NamedValue access_bytes[] = {
    {0, "*_PREFETCH*"},
    {64, "*_DWORDX16*"},
    {32, "*_DWORDX8*"},
    {16, "*_DWORDX4* *_B128*"},
    {12, "*_DWORDX3* *_B96*"},
    {8, "*_DWORDX2* *_B64*"},
    {4, "*_DWORD* *_B32*"},
    {2, "*SHORT* *_B16* *_U16* *_I16*"},
    {1, "*BYTE* *_B8* *_U8* *_I8*"},
    {0},
};

static const NamedValue format_channels[] = {
    {4, "*_XYZW_*"}, {3, "*_XYZ_*"}, {2, "*_XY_*"}, {1, "*_X_*"}, {0},
};

static const NamedValue atomic_ops[] = {
    {ATOMIC_NONE, "DS_*_SRC2_* DS_*_GS_REG_RTN"},
    {ATOMIC_SWAP, "*_ATOMIC_SWAP* DS_WRXCHG*"},
    {ATOMIC_CMPSWAP, "*CMPSWAP* DS_CMPST*"},
    {ATOMIC_COND_SUB, "*_COND_SUB_*"},
    {ATOMIC_CLAMPED_SUB, "*_ATOMIC_CSUB* DS_SUB_CLAMP_*"},
    {ATOMIC_ADD, "*_ATOMIC_ADD* *_PK_ADD_* DS_ADD_*"},
    {ATOMIC_SUB, "*_ATOMIC_SUB* DS_SUB_*"},
    {ATOMIC_RSUB, "*_ATOMIC_RSUB* DS_RSUB_*"},
    {ATOMIC_MIN, "*_ATOMIC_*MIN* DS_MIN_*"},
    {ATOMIC_MAX, "*_ATOMIC_*MAX* DS_MAX_*"},
    {ATOMIC_AND, "*_ATOMIC_AND* DS_AND_*"},
    {ATOMIC_OR, "*_ATOMIC_OR* !*_ORDERED_* DS_OR_*"},
    {ATOMIC_XOR, "*_ATOMIC_XOR* DS_XOR_*"},
    {ATOMIC_INC, "*_ATOMIC_INC* DS_INC_*"},
    {ATOMIC_DEC, "*_ATOMIC_DEC* DS_DEC_*"},
    {ATOMIC_MSKOR, "DS_MSKOR_*"},
    {ATOMIC_WRAP, "DS_WRAP_*"},
    {0},
};

static const NamedValue atomic_types[] = {
    {TYPE_V2BF16, "*_BF16*"},
    {TYPE_V2F16, "*_F16*"},
    {TYPE_F64, "*_F64* *_FCMPSWAP_X2*"},
    {TYPE_F32, "*_F32* *_ATOMIC_F* *_FLT_*"},
    {TYPE_I64, "*_X2* *_B64 *_U64 *_I64"},
    {TYPE_I32, "*"},
    {0},
};

static const char signed_atomics[] = "*_ATOMIC_SM* DS_M*_I32 DS_M*_I64";
static const char plain_accesses[] = "*_LOAD_* *_STORE_* DS_READ* DS_WRITE* !DS_*_SRC2_*";

static int look_up(const NamedValue *row, Opcode opcode)
{
    while (row->patterns && !opcode_matches(opcode, row->patterns))
        row++;
    return row->value;
}

MemoryShape opcode_memory_shape(Opcode opcode)
{
    MemoryShape shape = {0};
    if (!opcode_is(opcode, IS_DS | IS_FLAT | IS_MUBUF | IS_MTBUF | IS_SMEM | IS_IMAGE))
        return shape;
    shape.atomic = look_up(atomic_ops, opcode);
    if (shape.atomic) {
        shape.type = look_up(atomic_types, opcode);
        shape.bytes = shape.type == TYPE_I64 || shape.type == TYPE_F64 ? 8 : 4;
        shape.is_signed = opcode_matches(opcode, signed_atomics);
    } else if (opcode_has(opcode, TRAIT_FORMAT)) {
        shape.channels = look_up(format_channels, opcode);
        shape.bytes = shape.channels * (opcode_has(opcode, TRAIT_D16) ? 2 : 4);
    } else if (!opcode_is(opcode, IS_IMAGE) && opcode_matches(opcode, plain_accesses)) {
        shape.bytes = look_up(access_bytes, opcode);
    }
    return shape;
}

/* Matrices. */

MatrixSize opcode_matrix_size(Opcode opcode)
{
    if (!opcode_is(opcode, IS_MAI | IS_WMMA))
        return (MatrixSize){0};
    for (const char *word = opcode_name(opcode); (word = strchr(word, '_'));) {
        char *end;
        MatrixSize size = {.m = g_ascii_strtoull(++word, &end, 10)};
        if (size.m && *end == 'X') {
            size.n = g_ascii_strtoull(end + 1, &end, 10);
            size.k = g_ascii_strtoull(end + 1, NULL, 10);
            return size;
        }
    }
    return (MatrixSize){0};
}

Span traits_stale_pattern(void)
{
    static const NamedValue others[] = {{0, signed_atomics}, {0, plain_accesses}, {0}};
    static const NamedValue *const tables[] = {access_bytes, format_channels, atomic_ops,
                                               atomic_types, others};
    Span stale = {0};
    for (Trait trait = 0; !stale.start && trait < TRAIT_COUNT; trait++)
        stale = opcode_stale_pattern(traits[trait].patterns);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const NamedValue *row = tables[i]; !stale.start && row->patterns; row++)
            stale = opcode_stale_pattern(row->patterns);
    return stale;
}
