/* Register masks. After interprocedural allocation each lists its registers, over a megabyte. */
#include "ir/cache.h"
#include "text/parse/parser.h"

/* The masks that a function has met, since each call of one callee repeats the same text. */
typedef struct SeenMask {
    Span text;
    const RegMask *mask;
} SeenMask;

static void *make_seen(Function *fn G_GNUC_UNUSED)
{
    return g_array_new(false, false, sizeof(SeenMask));
}

static const CacheKind seen_masks = {make_seen, (void (*)(void *))g_array_unref,
                                     cache_always_holds};

bool parser_at_mask(const Parser *p)
{
    return looking_at(p, "csr_") || looking_at(p, "amdgpu_") || looking_at(p, "CustomRegMask(") ||
           looking_at(p, "<regmask");
}

/* Only single registers count: a tuple is in the list when all of its registers are. */
static void read_list(Span list, char separator, RegMask *mask)
{
    enum { LONGEST_SINGLE = sizeof "src_flat_scratch_base_lo" };
    for (const char *at = list.start; (at = memchr(at, '$', list.end - at));) {
        const char *end = memchr(at, separator, list.end - at);
        Span name = span_trim((Span){at + 1, end ? end : list.end});
        Reg reg;
        if (span_length(name) < LONGEST_SINGLE && phys_parse(name, &reg) && phys_parts(reg) == 2)
            bitset_add(mask->preserved, phys_first_dword(reg));
        at = name.end;
    }
}

/* "<regmask $a $b>" as llc reads it. */
static Span respell_dumped(Function *fn, Span list)
{
    g_autofree char *joined = g_strndup(list.start, span_length(list));
    g_autofree char *text =
        g_strconcat("CustomRegMask(", g_strdelimit(joined, " ", ','), ")", NULL);
    return span_of(arena_string(&fn->arena, span_of(text)));
}

/* LLVM 14's names. */
static const RegMask *find_renamed(Span name)
{
    static const char *const names[][2] = {
        {"csr_amdgpu_highregs", "csr_amdgpu"},
        {"csr_amdgpu_highregs_with_agprs", "csr_amdgpu_gfx90ainsts"},
        {"csr_amdgpu_si_gfx_with_agprs", "csr_amdgpu_si_gfx_gfx90ainsts"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (span_is(name, names[i][0]))
            return regmask_find(span_of(names[i][1]));
    return NULL;
}

/* A mask that a dump cut short, or whose name we lack, is not known to clobber anything. */
static const RegMask *make_mask(Function *fn, Span text)
{
    RegMask *mask = ARENA_NEW(&fn->arena, RegMask, 1);
    const RegMask *renamed = find_renamed(text);
    mask->text = text;
    if (span_starts(text, "CustomRegMask(")) {
        read_list((Span){text.start, text.end - 1}, ',', mask);
    } else if (span_starts(text, "<regmask") && !span_find(text, "...")) {
        Span list = span_trim((Span){text.start + strlen("<regmask"), text.end - 1});
        read_list(list, ' ', mask);
        mask->text = respell_dumped(fn, list);
    } else if (renamed) {
        memcpy(mask->preserved, renamed->preserved, sizeof mask->preserved);
    } else {
        memset(mask->preserved, UINT8_MAX, sizeof mask->preserved);
    }
    return mask;
}

static const RegMask *intern_mask(Parser *p, Span text)
{
    enum { MOST_COMPARED = 64 };
    GArray *seen = cache_get(p->fn, &seen_masks);
    for (unsigned i = seen->len - MIN(seen->len, MOST_COMPARED); i < seen->len; i++)
        if (span_equals(g_array_index(seen, SeenMask, i).text, text))
            return g_array_index(seen, SeenMask, i).mask;
    bool source_lasts = p->fn->sources->len && p->fn->sources->pdata[0] == p->source;
    if (!source_lasts) {
        const char *copy = arena_string(&p->fn->arena, text);
        text = (Span){copy, copy + span_length(text)};
    }
    SeenMask entry = {text, make_mask(p->fn, text)};
    g_array_append_val(seen, entry);
    return entry.mask;
}

bool parser_mask(Parser *p, Operand *operand)
{
    Span text = rest_of_line(p);
    if (*text.start == 'C' || *text.start == '<') {
        const char *close = memchr(text.start, *text.start == 'C' ? ')' : '>', span_length(text));
        if (!close)
            return parser_fail(p, (Span){p->at, p->at + 1}, "this register mask is never closed");
        p->at = text.end = close + 1;
    } else {
        text = take_word(p);
    }
    const RegMask *mask = regmask_find(text);
    *operand = (Operand){.kind = OPERAND_REG_MASK, .mask = mask ? mask : intern_mask(p, text)};
    return true;
}
