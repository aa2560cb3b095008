#include "target/reg.h"

#include "base/memo.h"

static const struct Special {
    const char *name;
    Reg reg;
    bool constant;
} specials[] = {
    {"noreg", NO_REG, false},
#define SPECIAL(id, name, first, dwords, constant) {name, REG_##id, constant},
#include "target/facts/specials.def"
#undef SPECIAL
};

static const struct RegFile {
    char prefix[5];
    unsigned first, count;
} files[] = {
    {"sgpr", DWORD_SGPR0, 106},
    {"ttmp", DWORD_TTMP0, 16},
    {"vgpr", DWORD_VGPR0, DWORD_AGPR0 - DWORD_VGPR0},
    {"agpr", DWORD_AGPR0, DWORD_COUNT - DWORD_AGPR0},
};

static const struct SubRegRow {
    const char *name;
    uint16_t llvm_index;
    SubReg subreg;
} subregs[] = {
#define SUBREG(name, index, first, parts) {#name, index, SUBREG_OF_PARTS(first, parts)},
#include "target/facts/subregs.def"
#undef SUBREG
};

static const RegMask masks[] = {
#define MASK(mask_name, ...) {.name = mask_name, .preserved = {__VA_ARGS__}},
#include "target/facts/masks.def"
#undef MASK
};

enum { PREFIX_LENGTH = 4, MOST_PARTS = 64 };

static const char *subreg_name(SubReg subreg)
{
    static const char *const names[MOST_PARTS / 2 + 1][MOST_PARTS] = {
#define SUBREG(name, index, first, parts) [(parts) / 2][first] = #name,
#include "target/facts/subregs.def"
#undef SUBREG
    };
    unsigned first = subreg_first(subreg), parts = subreg_parts(subreg);
    bool plausible = first < MOST_PARTS && parts <= MOST_PARTS && (parts == 1 || parts % 2 == 0);
    return subreg && plausible ? names[parts / 2][first] : NULL;
}

bool subreg_exists(SubReg subreg)
{
    return subreg_name(subreg);
}

SubReg subreg_parse(Span name)
{
    static Memo memo;
    MemoSlot *slot = memo_slot(&memo, name);
    if (memo_holds(slot, name))
        return slot->number;
    for (size_t i = 0; i < G_N_ELEMENTS(subregs); i++)
        if (span_is(name, subregs[i].name))
            return memo_keep(slot, subregs[i].name, subregs[i].subreg);
    return 0;
}

SubReg subreg_of_llvm_index(int64_t index)
{
    for (size_t i = 0; i < G_N_ELEMENTS(subregs); i++)
        if (subregs[i].llvm_index == index)
            return subregs[i].subreg;
    return 0;
}

Label subreg_label(SubReg subreg)
{
    Label label;
    if (!subreg_exists(subreg))
        return label_printf("parts%u_to_%u", subreg_first(subreg),
                            subreg_first(subreg) + subreg_parts(subreg) - 1);
    g_strlcpy(label.text, subreg_name(subreg), sizeof label.text);
    return label;
}

static const struct Special *find_special(Reg reg)
{
    for (size_t i = 0; i < G_N_ELEMENTS(specials); i++)
        if (specials[i].reg == reg)
            return &specials[i];
    return NULL;
}

bool phys_is_constant(Reg reg)
{
    unsigned dword = phys_first_dword(reg);
    if (!reg_is_physical(reg) || dword < DWORD_SPECIAL0 || dword >= DWORD_VGPR0)
        return false;
    const struct Special *special = find_special(REG_OF_DWORDS(dword, phys_dwords(reg)));
    return special && special->constant;
}

/* Takes "vgpr12" off the front of the text. */
static bool take_numbered(Span *text, const struct RegFile *file, unsigned *number)
{
    const char *at = text->start + PREFIX_LENGTH;
    if (span_length(*text) <= PREFIX_LENGTH ||
        memcmp(text->start, file->prefix, PREFIX_LENGTH) != 0)
        return false;
    for (*number = 0; at < text->end && g_ascii_isdigit(*at) && *number < file->count; at++)
        *number = *number * 10 + (*at - '0');
    bool has_digits = at > text->start + PREFIX_LENGTH;
    text->start = at;
    return has_digits && *number < file->count;
}

static bool parse_tuple(Span name, const struct RegFile *file, Reg *reg)
{
    unsigned first, next, dwords = 1;
    if (!take_numbered(&name, file, &first))
        return false;
    for (; name.start < name.end; dwords++)
        if (*name.start++ != '_' || !take_numbered(&name, file, &next) || next != first + dwords)
            return false;
    *reg = REG_OF_DWORDS(file->first + first, dwords);
    return dwords <= MOST_PARTS / 2;
}

static bool parse_whole(Span name, Reg *reg)
{
    static Memo memo;
    MemoSlot *slot = memo_slot(&memo, name);
    if (memo_holds(slot, name))
        return *reg = slot->number, true;
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        if (parse_tuple(name, &files[i], reg))
            return true;
    for (size_t i = 0; i < G_N_ELEMENTS(specials); i++)
        if (span_is(name, specials[i].name))
            return *reg = memo_keep(slot, specials[i].name, specials[i].reg), true;
    return false;
}

bool phys_parse(Span name, Reg *reg)
{
    bool high = span_take_suffix(&name, "_hi16");
    if (!high && !span_take_suffix(&name, "_lo16"))
        return parse_whole(name, reg);
    if (!parse_whole(name, reg) || phys_parts(*reg) != 2)
        return false;
    *reg = phys_subreg(*reg, SUBREG_OF_PARTS(high, 1));
    return true;
}

static char *spell_numbered(char *out, const char *prefix, unsigned number)
{
    out = mempcpy(out, prefix, PREFIX_LENGTH);
    for (unsigned power = 1000; power; power /= 10)
        if (number >= power || power == 1)
            *out++ = '0' + number / power % 10;
    return out;
}

Label phys_label(Reg reg)
{
    unsigned first = phys_first_dword(reg), dwords = MIN(phys_dwords(reg), MOST_PARTS / 2);
    const struct RegFile *file = NULL;
    for (size_t i = 0; reg && i < G_N_ELEMENTS(files); i++)
        if (first - files[i].first < files[i].count)
            file = &files[i];

    Label label;
    char *out = label.text;
    for (unsigned i = 0; file && i < dwords; i++) {
        *out++ = i ? '_' : '$';
        out = spell_numbered(out, file->prefix, first - file->first + i);
    }
    if (!file) {
        const struct Special *special = find_special(REG_OF_DWORDS(first, dwords));
        if (!special)
            return label_printf("$unnamed%u_%u", first, dwords);
        *out++ = '$';
        out = stpcpy(out, special->name);
    }
    stpcpy(out, phys_parts(reg) != 1 ? "" : phys_first_part(reg) % 2 ? "_hi16" : "_lo16");
    return label;
}

const RegMask *regmask_find(Span name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(masks); i++)
        if (span_is(name, masks[i].name))
            return &masks[i];
    return NULL;
}
