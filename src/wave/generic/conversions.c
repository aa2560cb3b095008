/* The arguments of the intrinsics that convert small floats, for wave/ops/convert.c. */
#include "wave/generic/generic.h"
#include "wave/ops/convert.h"

static Ref part_of(Ref whole, unsigned bits, Typed selector)
{
    unsigned bytes = MAX(bits / 8, 1);
    return bits < 32 ? ref_field(whole, (selector.ref.constant & (DWORD_BYTES / bytes - 1)) * bytes,
                                 bytes)
                     : whole;
}

/* The arguments are [old] sources [random] [scale] [old] [selectors]. A result of less than a dword
 * replaces part of an old value, which comes first where there is a scale. The selectors pick the
 * part of a narrow source, and then that of a narrow result. */
bool generic_compile_conversion(Generic *g, Span name, Typed result, const Typed *in)
{
    Conversion conversion = {0};
    if (!conversion_find(span_of(generic_capitals(name).text), &conversion))
        return false;
    unsigned from_bits = conversion.count * element_bits(conversion.from);
    unsigned to_bits = conversion.count * element_bits(conversion.to);
    bool replaces_part = to_bits < typed_size(result);
    bool old_comes_first = conversion.is_scaled || conversion.to >= ELEMENT_F16;
    ConversionOperands operands = {0};
    Typed old = replaces_part && old_comes_first ? *in++ : (Typed){0};
    unsigned source_bits = typed_size(*in);
    for (int i = 0; i <= conversion.has_two_sources; i++)
        operands.sources[i] = in++->ref;
    operands.random = conversion.is_random ? in++->ref : (Ref){0};
    operands.scale = conversion.is_scaled ? in++->ref : (Ref){0};
    old = replaces_part && !old_comes_first ? *in++ : old;
    if (from_bits < source_bits && from_bits < 32)
        operands.sources[0] = part_of(operands.sources[0], from_bits, *in++);
    operands.out = replaces_part ? part_of(result.ref, to_bits, *in) : result.ref;
    if (replaces_part)
        compile_copy(g->compiler, result.ref, old.ref);
    compile_conversion(g->compiler, conversion, &operands);
    return true;
}
