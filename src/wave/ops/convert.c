/* These opcodes are too many for a table, but their names have one grammar, and they all do the
 * same: read each element, scale it, round it, and pack it. Only a scale's exponent counts. It
 * multiplies on the way out of a small float, and divides on the way in. */
#include "wave/ops/convert.h"

#include "wave/ops/encoding.h"

#include <math.h>

static bool take(Span *name, const char *word)
{
    bool found = span_starts(*name, word);
    name->start += found ? strlen(word) : 0;
    return found;
}

static unsigned take_count(Span *name, Conversion *conversion)
{
    static const struct {
        const char *word;
        unsigned count;
    } counts[] = {{"_2XPK16", 32}, {"_PK32", 32}, {"_PK16", 16}, {"_PK8", 8}, {"_PK", 2}};
    conversion->has_two_sources = span_starts(*name, counts[0].word);
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        if (take(name, counts[i].word))
            return counts[i].count;
    return 1;
}

bool conversion_find(Span family, Conversion *conversion)
{
    take(&family, "V_");
    if (!take(&family, "CVT"))
        return false;
    conversion->is_scaled = take(&family, "_SCALEF32");
    conversion->is_random = take(&family, "_SR");
    conversion->count = take_count(&family, conversion);
    conversion->to = element_take(&family);
    conversion->from = element_take(&family);
    conversion->has_two_sources |= conversion->count == 2 && conversion->from == ELEMENT_F32 &&
                                   !(conversion->is_random && conversion->is_scaled);
    Element narrower = MIN(conversion->from, conversion->to);
    return narrower >= ELEMENT_FP4 && (narrower < ELEMENT_F16 || conversion->is_random);
}

enum { IN_RANDOM = 2, IN_SCALE };

static double scaled(const Conversion *conversion, double value, uint32_t scale)
{
    int exponent = (int)(scale >> 23 & 0xff) - 127;
    return exponent == 128 ? NAN
                           : ldexp(value, conversion->to < conversion->from ? -exponent : exponent);
}

static void run_conversion(Machine *machine, const Step *step)
{
    const Conversion *conversion = step->payload;
    unsigned ways = 1 + conversion->has_two_sources;
    ElementTuple sources[2], result;
    Lanes room, random = *machine_read(machine, &step->in[IN_RANDOM], 0, &room);
    const Lanes *scale = machine_read(machine, &step->in[IN_SCALE], 0, &room);
    for (unsigned way = 0; way < ways; way++)
        elements_load(&sources[way], machine, &step->in[way], conversion->from,
                      conversion->count / ways);
    unsigned dwords = elements_clear(&result, conversion->to, conversion->count);
    for (unsigned i = 0; i < conversion->count; i++) {
        double values[LANES];
        unsigned flags = step->in[i % ways].flags;
        LaneMask undefined = elements_get(&sources[i % ways], conversion->from, i / ways, values) |
                             lanes_undefined(&random) | scale->undefined[2] | scale->undefined[3];
        for (unsigned lane = 0; lane < LANES; lane++) {
            double value = flags & REF_ABSOLUTE ? fabs(values[lane]) : values[lane];
            value = flags & REF_NEGATE ? -value : value;
            if (conversion->is_scaled)
                value = scaled(conversion, value, scale->value[lane]);
            if (conversion->is_random)
                value = element_round_randomly(conversion->to, value, random.value[lane]);
            random.value[lane] = random_successor(random.value[lane]);
            values[lane] = value;
        }
        elements_put(&result, conversion->to, i, values, undefined);
    }
    for (unsigned dword = 0; dword < dwords; dword++)
        machine_write(machine, &step->out, dword, &result.room[dword], step_lanes(machine, step));
    machine->work += conversion->count;
}

Step *compile_conversion(Compiler *compiler, Conversion conversion,
                         const ConversionOperands *operands)
{
    Conversion *payload = COMPILE_PAYLOAD(compiler, Conversion);
    *payload = conversion;
    payload->from = element_on(conversion.from, &compiler->fn->gpu);
    payload->to = element_on(conversion.to, &compiler->fn->gpu);
    Step *step = compile_step(
        compiler, run_conversion, operands->out,
        REFS(operands->sources[0], operands->sources[1], operands->random, operands->scale));
    step->payload = payload;
    return step;
}

static unsigned modifier_bit(const Compiler *compiler, unsigned source, unsigned bit)
{
    return (compile_field(compiler, OPND_SRC0_MODIFIERS + source, 0) & bit) != 0;
}

/* A byte is picked by byte_sel or by two bits of op_sel, and a half by one. */
static Ref selected_source(Compiler *compiler, Ref source, unsigned bits)
{
    unsigned low = modifier_bit(compiler, 0, MODIFIER_OP_SEL),
             high = modifier_bit(compiler, 1, MODIFIER_OP_SEL);
    if (instr_is(compiler->mi, IS_SDWA))
        return encoding_sdwa_source(compiler, source, 0);
    if (bits == 8)
        return ref_field(source, compile_field(compiler, OPND_BYTE_SEL, low | high << 1) & 3, 1);
    return bits == 16 ? ref_field(source, 2 * low, 2) : source;
}

static Ref selected_result(Compiler *compiler, unsigned bits, Ref old)
{
    Ref out = compile_operand(compiler, 0);
    unsigned low = modifier_bit(compiler, 2, MODIFIER_OP_SEL),
             high = modifier_bit(compiler, 0, MODIFIER_DST_OP_SEL);
    if (bits == 8)
        return ref_field(out, compile_field(compiler, OPND_BYTE_SEL, low | high << 1) & 3, 1);
    if (bits != 16)
        return out;
    return old.kind ? ref_field(out, 2 * high, 2) : encoding_half_result(compiler, out);
}

static void compile_converting(Compiler *compiler)
{
    Conversion conversion = {0};
    conversion_find(compiler->decoded->family, &conversion);
    if (compile_field(compiler, OPND_CLAMP, 0) || compile_field(compiler, OPND_OMOD, 0)) {
        compile_hashed(compiler);
        return;
    }
    ConversionOperands operands = {0};
    unsigned next = 0, from_bits = conversion.count * element_bits(conversion.from);
    Ref *sources = operands.sources;
    for (; next <= conversion.has_two_sources; next++)
        sources[next] = compile_modified(compiler, OPND_SRC0 + next, OPND_SRC0_MODIFIERS + next);
    if (conversion.is_random)
        operands.random = compile_named(compiler, OPND_SRC0 + next++);
    if (conversion.is_scaled)
        operands.scale = compile_named(compiler, OPND_SRC0 + next);
    bool dpp = encoding_shuffle(compiler, &sources[0]);
    sources[0] = selected_source(compiler, sources[0], from_bits);
    Ref old = instr_operand(compiler->mi, OPND_VDST_IN) ? compile_named(compiler, OPND_VDST_IN)
                                                        : compile_tied(compiler);
    operands.out = selected_result(compiler, conversion.count * element_bits(conversion.to), old);
    compile_keep(compiler, compile_operand(compiler, 0), old);
    compile_conversion(compiler, conversion, &operands)->gated = dpp;
}

bool decode_conversion(Decoded *decoded, G_GNUC_UNUSED Opcode opcode)
{
    Conversion conversion;
    if (!conversion_find(decoded->family, &conversion))
        return false;
    decoded->compile = compile_converting;
    decoded->support = conversion.is_random ? SUPPORT_MODELLED : SUPPORT_EXACT;
    return true;
}
