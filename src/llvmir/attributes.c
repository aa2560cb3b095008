#include "llvmir/attributes.h"

#include "ir/tokens.h"

static const struct {
    const char *name, *number;
} conventions[] = {
    [CC_C] = {"", ""},
    [CC_KERNEL] = {"amdgpu_kernel", "cc91"},
    [CC_GFX] = {"amdgpu_gfx", "cc100"},
    [CC_GFX_WHOLE_WAVE] = {"amdgpu_gfx_whole_wave", "cc124"},
    [CC_VS] = {"amdgpu_vs", "cc87"},
    [CC_LS] = {"amdgpu_ls", "cc95"},
    [CC_HS] = {"amdgpu_hs", "cc93"},
    [CC_ES] = {"amdgpu_es", "cc96"},
    [CC_GS] = {"amdgpu_gs", "cc88"},
    [CC_PS] = {"amdgpu_ps", "cc89"},
    [CC_CS] = {"amdgpu_cs", "cc90"},
    [CC_CS_CHAIN] = {"amdgpu_cs_chain", "cc104"},
    [CC_CS_CHAIN_PRESERVE] = {"amdgpu_cs_chain_preserve", "cc105"},
};

/* Parentheses and quotes stay in one word, so that the parameters are part of the name's. */
static bool take_word(Span *rest, Span *word)
{
    *word = span_take_balanced(rest, " \t\r\n");
    return span_length(*word);
}

CallingConv ir_calling_convention(IrFunction function)
{
    for (Span rest = function.definition, word; take_word(&rest, &word) && *word.start != '@';) {
        if (span_is(word, "spir_kernel"))
            return CC_KERNEL;
        for (CallingConv each = CC_KERNEL; each < G_N_ELEMENTS(conventions); each++)
            if (span_is(word, conventions[each].name) || span_is(word, conventions[each].number))
                return each;
    }
    return CC_C;
}

const char *calling_conv_name(CallingConv convention)
{
    return conventions[convention].name;
}

bool ir_attribute(IrFunction function, const char *name, Span *value)
{
    Label quoted = label_printf("\"%s\"", name);
    const Span places[] = {function.definition, function.attributes};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        const char *found = places[i].start ? span_find(places[i], quoted.text) : NULL;
        if (!found)
            continue;
        Span rest = {found + strlen(quoted.text), places[i].end};
        const char *close = span_take_prefix(&rest, "=\"") ? span_find(rest, "\"") : NULL;
        if (value)
            *value = (Span){rest.start, close ? close : rest.start};
        return true;
    }
    return false;
}

unsigned ir_attribute_numbers(IrFunction function, const char *name, unsigned *numbers,
                              unsigned limit)
{
    Span rest;
    if (!ir_attribute(function, name, &rest))
        return 0;
    unsigned count = 0;
    do {
        Span word = span_trim(span_take_balanced(&rest, ","));
        if (!span_length(word) || !g_ascii_isdigit(*word.start))
            return 0;
        numbers[count++] = MIN(g_ascii_strtoull(word.start, NULL, 0), UINT_MAX);
    } while (count < limit && span_take_prefix(&rest, ","));
    return count;
}

static bool has_word(Span rest, const char *wanted)
{
    for (Span word; take_word(&rest, &word);)
        if (span_is(word, wanted))
            return true;
    return false;
}

bool ir_has_keyword(IrFunction function, const char *word)
{
    const char *brace = function.attributes.start ? span_find(function.attributes, "{") : NULL;
    Span group = brace ? (Span){brace + 1, function.attributes.end} : (Span){0};
    span_take_suffix(&group, "}");
    return has_word(function.definition, word) || has_word(group, word);
}

bool ir_has_local_linkage(IrFunction function)
{
    return has_word(function.definition, "internal") || has_word(function.definition, "private");
}

Span ir_attachment(IrFunction function, const char *kind)
{
    for (Span rest = function.definition, word; take_word(&rest, &word);)
        if (span_take_prefix(&word, "!") && span_is(word, kind))
            return take_word(&rest, &word), word;
    return (Span){0};
}
