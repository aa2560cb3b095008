/* From the operands of generic instructions to typed places. */
#include "wave/generic/generic.h"

enum { MOST_DWORDS = 2048, LONGEST_COPY_CHAIN = 16 };

Typed generic_type(const Function *fn, Reg reg)
{
    const char *text = vreg_of(fn, reg)->kind.type;
    if (!text)
        return (Typed){0};
    char *rest = (char *)text;
    uint64_t count = *text == '<' ? g_ascii_strtoull(text + 1, &rest, 10) : 0;
    rest += strspn(rest, " x");
    uint64_t number = *rest ? g_ascii_strtoull(rest + 1, NULL, 10) : 0;
    uint64_t bits = *rest == 'p' ? address_space_pointer_bits(number) : *rest == 's' ? number : 0;
    if (!bits || bits > UINT16_MAX / MAX(count, 1))
        return (Typed){0};
    Typed type = {.bits = bits, .count = count, .space = *rest == 'p' ? (int)number : NOT_POINTER};
    return typed_dwords(type) <= MOST_DWORDS ? type : (Typed){0};
}

static bool has_bank(const Function *fn, Reg reg, const char *name)
{
    return strcmp(class_name(reg_class(fn, reg)), name) == 0;
}

/* With a scalar class it is as in LLVM's selector: a mask, unless it is a truncated integer. */
bool generic_is_mask(const Generic *g, Reg reg)
{
    if (typed_size(generic_type(g->fn, reg)) != 1)
        return false;
    if (class_is_generic(reg_class(g->fn, reg)))
        return has_bank(g->fn, reg, "vcc");
    const Instr *def = vreg_first_def(g->fn, reg);
    if (reg_banks(g->fn, reg) & BANK_VECTOR)
        return false;
    return !def || (g->has_banks ? def->opcode != OP_G_TRUNC : !instr_is(def, IS_GENERIC));
}

void generic_place_registers(Generic *g)
{
    for (unsigned index = 0; index < vreg_count(g->fn); index++) {
        Reg reg = reg_of_index(index);
        Typed type = generic_type(g->fn, reg);
        if (!type.bits || !vreg_has_operands(g->fn, reg))
            continue;
        bool has_class = !class_is_generic(reg_class(g->fn, reg));
        bool is_uniform = bitset_has(g->uniform, index);
        if (generic_is_mask(g, reg))
            compile_place(g->compiler, reg, REF_SCALAR, compile_exec(g->compiler).dwords, 0);
        else if (has_bank(g->fn, reg, "_") || (typed_size(type) == 1 && !g->has_banks))
            compile_place(g->compiler, reg, is_uniform ? REF_SCALAR : REF_VECTOR,
                          typed_dwords(type), 0);
        else if (!has_class)
            compile_place(g->compiler, reg,
                          reg_banks(g->fn, reg) & BANK_VECTOR ? REF_VECTOR : REF_SCALAR,
                          typed_dwords(type), 0);
    }
}

Span generic_argument(const Instr *mi, int index, const char *kind)
{
    if (index >= mi->count || mi->operands[index].kind != OPERAND_TEXT)
        return (Span){0};
    Span text = span_of(mi->operands[index].symbol->text);
    return span_take_prefix(&text, kind) && span_take_prefix(&text, "(") &&
                   span_take_suffix(&text, ")")
               ? text
               : (Span){0};
}

Span generic_intrinsic(const Instr *mi)
{
    int index = 0;
    while (index < mi->count && operand_is_def(&mi->operands[index]))
        index++;
    Span name = generic_argument(mi, index, "intrinsic");
    if (span_length(name) && span_take_prefix(&name, "@llvm."))
        span_take_prefix(&name, "amdgcn.");
    return name;
}

const Instr *generic_definition(const Generic *g, const Operand *operand)
{
    const Instr *def = NULL;
    for (unsigned copies = 0; copies < LONGEST_COPY_CHAIN && operand_is_virtual(operand);
         copies++) {
        def = vreg_sole_def(g->fn, operand->reg);
        if (!def || def->opcode != OP_COPY || def->count < 2)
            break;
        operand = &def->operands[1];
    }
    return def;
}

static bool read_integer(const char *text, uint32_t *dwords)
{
    bool is_negative = *text == '-';
    if (strcmp(text, "true") == 0 || strcmp(text, "false") == 0) {
        dwords[0] = *text == 't';
        return true;
    }
    for (text += is_negative; g_ascii_isdigit(*text); text++) {
        uint64_t carry = *text - '0';
        for (unsigned i = 0; i < WIDEST_SCALAR / 32; i++, carry >>= 32)
            dwords[i] = carry += (uint64_t)dwords[i] * 10;
    }
    for (uint64_t i = 0, carry = 1; is_negative && i < WIDEST_SCALAR / 32; i++, carry >>= 32)
        dwords[i] = carry += ~dwords[i];
    return !*text;
}

/* In hexadecimal a float is written as the double of the same value, and so is a NaN's payload. */
static uint64_t read_float(const char *text, Format format)
{
    enum { EXTRA_FRACTION_BITS = 29 };
    if (g_str_has_prefix(text, "0xH") || g_str_has_prefix(text, "0xR"))
        return g_ascii_strtoull(text + strlen("0xH"), NULL, 16);
    if (!g_str_has_prefix(text, "0x"))
        return float_bits(format, g_ascii_strtod(text, NULL));
    uint64_t bits = g_ascii_strtoull(text, NULL, 16);
    double value = float_value(AS_F64, bits);
    if (format == AS_F32 && value != value)
        return (bits >> 63 << 31) | (bits >> EXTRA_FRACTION_BITS & INT32_MAX);
    return format == AS_F64 ? bits : float_bits(format, value);
}

bool generic_constant(const Generic *g, const Instr *mi, uint32_t dwords[WIDEST_SCALAR / 32])
{
    if ((mi->opcode != OP_G_CONSTANT && mi->opcode != OP_G_FCONSTANT) || mi->count < 2 ||
        mi->operands[1].kind != OPERAND_TEXT || !operand_is_virtual(&mi->operands[0]))
        return false;
    const char *text = strchr(mi->operands[1].symbol->text, ' ');
    Format format = generic_format(g, generic_type(g->fn, mi->operands[0].reg).bits);
    memset(dwords, 0, WIDEST_SCALAR / 8);
    if (!text || mi->opcode == OP_G_CONSTANT)
        return text && read_integer(text + 1, dwords);
    uint64_t bits = format ? read_float(text + 1, format) : 0;
    dwords[0] = bits;
    dwords[1] = bits >> 32;
    return format;
}

/* A constant is used as such, which lets the search for inputs see what it is compared with. */
static bool inline_constant(Generic *g, const Operand *operand, Typed *value)
{
    uint32_t dwords[WIDEST_SCALAR / 32];
    const Instr *def = vreg_sole_def(g->fn, operand->reg);
    if (!def || value->bits > 64 || value->count || !generic_constant(g, def, dwords) ||
        value->ref.kind != REF_SCALAR)
        return false;
    value->ref = typed_constant(value->bits, join_dwords(dwords[0], dwords[1])).ref;
    return true;
}

Typed generic_operand(Generic *g, const Operand *operand)
{
    if (operand_is_imm(operand))
        return typed_constant(64, operand->imm);
    if (!operand_is_reg(operand) || !operand->reg)
        return (Typed){0};
    Ref ref = compile_ref(g->compiler, operand);
    Typed value = operand_is_virtual(operand) && !operand->subreg
                      ? generic_type(g->fn, operand->reg)
                      : (Typed){0};
    if (!value.bits) {
        bool is_sized =
            !reg_is_virtual(operand->reg) || !class_is_generic(reg_class(g->fn, operand->reg));
        return is_sized ? typed_of(ref, ref.bytes ? 8 * ref.bytes : 32 * ref.dwords) : value;
    }
    value.ref = ref;
    if (!operand_is_def(operand) && inline_constant(g, operand, &value))
        return value;
    if (generic_is_mask(g, operand->reg))
        value.ref.flags |= REF_MASK;
    else if (!value.count && (value.bits == 8 || value.bits == 16) && !ref.bytes)
        value.ref = ref_with(ref_field(ref, 0, value.bits / 8), REF_CLEARS);
    return value;
}
