#include "llvmir/metadata.h"

#include "ir/tokens.h"

/* What is between its outermost brackets. */
static Span contents(IrModule *ir, Span node, char opener)
{
    node = ir_find_metadata(ir, node);
    const char *open = span_length(node) ? memchr(node.start, opener, span_length(node)) : NULL;
    return open && open + 1 < node.end ? (Span){open + 1, node.end - 1} : (Span){0};
}

Span metadata_kind(IrModule *ir, Span node)
{
    node = ir_find_metadata(ir, node);
    if (!span_take_prefix(&node, "!"))
        return (Span){0};
    const char *end = node.start;
    while (end < node.end && g_ascii_isalnum(*end))
        end++;
    return (Span){node.start, end};
}

Span metadata_field(IrModule *ir, Span node, const char *name)
{
    for (Span rest = contents(ir, node, '('); span_length(rest); span_take_prefix(&rest, ",")) {
        Span field = span_take_balanced(&rest, ",");
        if (span_take_prefix(&field, name) && span_take_prefix(&field, ":"))
            return span_trim(field);
    }
    return (Span){0};
}

Span metadata_elements(IrModule *ir, Span node)
{
    return contents(ir, node, '{');
}

Span metadata_element(IrModule *ir, Span node, unsigned index)
{
    for (Span rest = contents(ir, node, '{'); span_length(rest); span_take_prefix(&rest, ",")) {
        Span element = span_take_balanced(&rest, ",");
        if (!index--)
            return span_trim(element);
    }
    return (Span){0};
}

uint64_t metadata_number(Span value)
{
    if (span_starts(value, "i"))
        span_take_balanced(&value, " ");
    value = span_trim(value);
    return span_length(value) && g_ascii_isdigit(*value.start)
               ? g_ascii_strtoull(value.start, NULL, 10)
               : 0;
}
