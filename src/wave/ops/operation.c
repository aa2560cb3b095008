#include "wave/ops/define.h"

bool words_have(const char *words, Span word)
{
    size_t length = span_length(word);
    while (*words) {
        size_t each = strcspn(words, " ");
        if (each == length && memcmp(words, word.start, length) == 0)
            return true;
        words += each + (words[each] == ' ');
    }
    return false;
}

/* Takes a suffix such as _F32 off a name. */
static Format take_format(Span *name)
{
    static const char *const suffixes[FORMAT_COUNT] = {
        [AS_U16] = "U16 B16", [AS_I16] = "I16", [AS_U32] = "U32 B32", [AS_I32] = "I32",
        [AS_U64] = "U64 B64", [AS_I64] = "I64", [AS_F16] = "F16",     [AS_BF16] = "BF16",
        [AS_F32] = "F32",     [AS_F64] = "F64",
    };
    const char *last = memrchr(name->start, '_', span_length(*name));
    for (Format format = AS_U16; last && format < FORMAT_COUNT; format++)
        if (words_have(suffixes[format], (Span){last + 1, name->end})) {
            name->end = last;
            return format;
        }
    return AS_NONE;
}

static const Operation *in_format(const Operation *operations, Format format)
{
    return operations && operations[format].one ? &operations[format] : NULL;
}

static bool find_in(const Meaning *row, Span name, Meaning *meaning)
{
    Span stem = name;
    Format format = take_format(&stem);
    for (; row->names; row++) {
        bool typed = row->options & MEANING_TYPED;
        if (!words_have(row->names, typed ? stem : name))
            continue;
        *meaning = *row;
        meaning->value = in_format(row->value, typed ? format : 0);
        meaning->flag = in_format(row->flag, typed ? format : 0);
        meaning->clamped = in_format(row->clamped, typed ? format : 0);
        meaning->ieee = in_format(row->ieee, typed ? format : 0);
        if (meaning->value || meaning->flag)
            return true;
    }
    return false;
}

static bool find_name(Span name, Meaning *meaning)
{
    return find_in(integer_meanings, name, meaning) || find_in(float_meanings, name, meaning);
}

/* The name is what follows CMP_, CMPX_ and the like: "NLT_F32". */
static bool find_comparison(Span name, Meaning *meaning)
{
    /* Each is at the index of its set of relations. */
    static const char *const predicates[] = {"F",   "LT",  "EQ",  "LE",   "GT",  "LG NE",
                                             "GE",  "O",   "U",   "NGE",  "NLG", "NGT",
                                             "NLE", "NEQ", "NLT", "T TRU"};
    Span predicate = name;
    if (!take_format(&predicate))
        return false;
    char family[16];
    g_snprintf(family, sizeof family, "CMP%.*s", SPAN_ARGS(((Span){predicate.end, name.end})));
    for (unsigned set = 0; set < G_N_ELEMENTS(predicates); set++)
        if (words_have(predicates[set], predicate) && find_name(span_of(family), meaning)) {
            meaning->predicate = set;
            return true;
        }
    return false;
}

bool meaning_find(Span family, Meaning *meaning)
{
    /* What a row's name may have in front of it. The first that fits counts. */
    static const struct {
        const char *prefix;
        bool compares;
    } units[] = {{"V_CMP_", true}, {"V_CMPX_", true}, {"V_CMPS_", true}, {"V_CMPSX_", true},
                 {"S_CMP_", true}, {"S_CMPK_", true}, {"V_PK_", false},  {"V_S_", false},
                 {"V_", false},    {"S_", false}};
    if (find_name(family, meaning))
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (span_take_prefix(&family, units[i].prefix))
            return find_name(family, meaning) ||
                   (units[i].compares && find_comparison(family, meaning));
    return false;
}

static void compute_values(const Operation *operation, Batch *batch, LaneMask lanes)
{
    if (operation->half_wave) {
        for (size_t first = 0; first < LANES; first += HALF_WAVE)
            if ((uint32_t)(lanes >> first))
                operation->half_wave(batch, first);
        return;
    }
    FOR_LANES (lane, lanes) {
        uint64_t in[MAX_SOURCES];
        for (unsigned i = 0; i < MAX_SOURCES; i++)
            in[i] = lanes_join(batch->in[i][0], batch->in[i][1], lane);
        uint64_t result = operation->one(in);
        batch->out[0].value[lane] = result;
        batch->out[1].value[lane] = result >> 32;
    }
}

static uint64_t format_mask(Format format)
{
    return format == AS_BIT ? 1 : low_bits(8 * format_bytes(format));
}

static unsigned ignored_bytes(const Operation *operation, unsigned source)
{
    return operation->spread / IGNORES(source, 1) & ALL_BYTES;
}

static uint64_t source_mask(const Operation *operation, unsigned source)
{
    return format_mask(operation->sources[source]) &
           ~(uint64_t)bytes_to_bits(ignored_bytes(operation, source));
}

/* Each bit of the result depends on one bit of each source, so it is enough to try each source's
 * undefined bits as all zeros and as all ones. */
static uint64_t routed_undefined(const Operation *operation, const uint64_t *in,
                                 const uint64_t *undefined, unsigned sources)
{
    uint64_t actual = operation->one(in), varying = 0;
    for (unsigned flipped = sources; flipped; flipped = (flipped - 1) & sources) {
        uint64_t tried[MAX_SOURCES];
        for (unsigned i = 0; i < MAX_SOURCES; i++)
            tried[i] =
                flipped >> i & 1 ? in[i] ^ (undefined[i] & source_mask(operation, i)) : in[i];
        varying |= operation->one(tried) ^ actual;
    }
    return varying;
}

uint64_t operation_undefined(const Operation *operation, const uint64_t *in,
                             const uint64_t *undefined)
{
    unsigned sources = 0;
    uint64_t any = 0;
    for (unsigned i = 0; i < MAX_SOURCES; i++) {
        uint64_t bits = undefined[i] & source_mask(operation, i);
        sources |= (bits != 0) << i;
        any |= bits;
    }
    if (!sources)
        return 0;
    if (operation->spread & PAIRS)
        return (sources & 1 ? 0xffff : 0) | (sources & 2 ? 0xffff0000 : 0);
    if (!(ROUTES(sources) & ~operation->spread))
        return routed_undefined(operation, in, undefined, sources);
    if (!(RISES(sources) & ~operation->spread))
        return (any | -any) & format_mask(operation->result);
    return format_mask(operation->result);
}

static LaneMask undefined_byte(const Operation *operation, const Batch *batch, unsigned source,
                               unsigned byte)
{
    return byte < format_bytes(operation->sources[source]) &&
                   !(ignored_bytes(operation, source) >> byte & 1)
               ? batch->in[source][byte / DWORD_BYTES]->undefined[byte % DWORD_BYTES]
               : 0;
}

static LaneMask undefined_source(const Operation *operation, const Batch *batch, unsigned source)
{
    LaneMask undefined = 0;
    for (unsigned byte = 0; byte < format_bytes(operation->sources[source]); byte++)
        undefined |= undefined_byte(operation, batch, source, byte);
    return undefined;
}

/* All lanes at once, since LLVM often does a 32-bit sum in 64 bits with the high half undefined. */
static void mark_rising(const Operation *operation, Batch *batch, LaneMask lanes)
{
    LaneMask risen = 0;
    for (unsigned byte = 0; byte < format_bytes(operation->result); byte++) {
        for (unsigned source = 0; source < MAX_SOURCES; source++)
            risen |= undefined_byte(operation, batch, source, byte);
        batch->out[byte / DWORD_BYTES].undefined[byte % DWORD_BYTES] |= risen & lanes;
    }
}

/* As routed_undefined, for all lanes at once. */
static void mark_routed(const Operation *operation, Batch *batch, unsigned sources, LaneMask lanes)
{
    Lanes other_way[MAX_SOURCES][2];
    Batch tried;
    memset(tried.out, 0, sizeof tried.out);
    for (unsigned i = 0; i < MAX_SOURCES; i++)
        for (unsigned dword = 0; sources >> i & 1 && dword < 2; dword++)
            lanes_flip_undefined(&other_way[i][dword], batch->in[i][dword],
                                 source_mask(operation, i) >> 32 * dword);
    for (unsigned flipped = sources; flipped; flipped = (flipped - 1) & sources) {
        for (unsigned i = 0; i < MAX_SOURCES; i++)
            for (unsigned dword = 0; dword < 2; dword++)
                tried.in[i][dword] = flipped >> i & 1 ? &other_way[i][dword] : batch->in[i][dword];
        compute_values(operation, &tried, lanes);
        for (unsigned dword = 0; dword * DWORD_BYTES < format_bytes(operation->result); dword++)
            lanes_mark_changes(&batch->out[dword], &tried.out[dword], lanes);
    }
}

static void mark_undefined(const Operation *operation, Batch *batch, LaneMask lanes)
{
    LaneMask routed = 0, rising = 0, mixed = 0;
    unsigned routed_sources = 0;
    for (unsigned source = 0; source < MAX_SOURCES; source++) {
        LaneMask undefined = undefined_source(operation, batch, source) & lanes;
        routed_sources |= undefined ? operation->spread & ROUTES(1 << source) : 0;
        if (operation->spread & PAIRS && source < 2)
            memcpy(&batch->out[0].undefined[(size_t)2 * source], (LaneMask[]){undefined, undefined},
                   2 * sizeof undefined);
        else if (operation->spread & ROUTES(1 << source))
            routed |= undefined;
        else if (operation->spread & RISES(1 << source))
            rising |= undefined;
        else
            mixed |= undefined;
    }
    if (rising)
        mark_rising(operation, batch, rising);
    if (routed & ~mixed)
        mark_routed(operation, batch, routed_sources, routed & ~mixed);
    for (unsigned dword = 0; mixed && dword < 2; dword++)
        lanes_mark(&batch->out[dword], mixed, format_mask(operation->result) >> 32 * dword);
}

void operation_run(const Operation *operation, Batch *batch, LaneMask lanes)
{
    compute_values(operation, batch, lanes);
    lanes_mark_all(&batch->out[0], 0);
    lanes_mark_all(&batch->out[1], 0);
    LaneMask undefined = 0;
    for (unsigned source = 0; source < MAX_SOURCES && operation->sources[source]; source++)
        undefined |= lanes_undefined(batch->in[source][0]) | lanes_undefined(batch->in[source][1]);
    if (undefined & lanes)
        mark_undefined(operation, batch, undefined & lanes);
}
