#include "target/relatives.h"

#include "target/traits.h"

Opcode opcode_dual_half(Opcode dual, unsigned half)
{
    if (!opcode_has(dual, TRAIT_DUAL))
        return NO_OPCODE;
    Span family = opcode_dual_family(dual, half);
    Opcode found = opcode_find(span_of(label_printf("V_%.*s_e32", SPAN_ARGS(family)).text));
    return found ? found : opcode_find(span_of(label_printf("V_%.*s", SPAN_ARGS(family)).text));
}

Opcode opcode_plain_compare(Opcode opcode)
{
    Span name = span_of(opcode_name(opcode));
    const char *mark = span_take_prefix(&name, "V_CMPX") ? span_find(name, "_nosdst") : NULL;
    if (!mark)
        return NO_OPCODE;
    Label plain =
        label_printf("V_CMP%.*s%s", (int)(mark - name.start), name.start, mark + strlen("_nosdst"));
    return opcode_find(span_of(plain.text));
}
