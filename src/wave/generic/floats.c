/* The generic opcodes on floats. Each gives the correctly rounded result, and says how far another
 * may lie from it: see open.c. */
#include "wave/generic/generic.h"

#include "llvmir/attributes.h"
#include "llvmir/metadata.h"
#include "wave/generic/origin.h"
#include "wave/ops/define.h"

#include <tgmath.h>

static double two_to(unsigned power)
{
    return ldexp(1.0, power);
}

static uint64_t saturate_signed(double value, unsigned bits)
{
    if (value >= two_to(bits - 1))
        return low_bits(bits - 1);
    return isnan(value) ? 0 : (uint64_t)(int64_t)fmax(value, -two_to(bits - 1));
}

static uint64_t saturate_unsigned(double value, unsigned bits)
{
    return value >= two_to(bits) ? low_bits(bits) : value > 0 ? (uint64_t)value : 0;
}

/* The exact operations that the machine has no instruction for. */
#define TO_INTEGER(F) U64, F, U32, NONE, NONE
#define TO_BRAIN_FLOAT(F) BF16, F, NONE, NONE, NONE
#define FITS(F) BIT, F, U32, BIT, NONE
TYPED(FLOATS, HOT, divide, BINARY, MIXES, a / b);
TYPED(FLOATS, COLD, modulo, BINARY, MIXES, fmod(a, b));
TYPED(FLOATS, COLD, square_root, UNARY, MIXES, sqrt(a));
TYPED(FLOATS, COLD, round_away, UNARY, MIXES, round(a));
TYPED(FLOATS, COLD, power_of_e, UNARY, MIXES, exp((double)a));
TYPED(FLOATS, COLD, power_of_2, UNARY, MIXES, exp2((double)a));
TYPED(FLOATS, COLD, power_of_10, UNARY, MIXES, pow(10.0, (double)a));
TYPED(FLOATS, COLD, power, BINARY, MIXES, pow((double)a, (double)b));
TYPED(FLOATS, COLD, log_e, UNARY, MIXES, log((double)a));
TYPED(FLOATS, COLD, log_2, UNARY, MIXES, log2((double)a));
TYPED(FLOATS, COLD, log_10, UNARY, MIXES, log10((double)a));
TYPED(FLOATS, COLD, sine, UNARY, MIXES, sin((double)a));
TYPED(FLOATS, COLD, cosine, UNARY, MIXES, cos((double)a));
TYPED(FLOATS, COLD, to_brain_float, TO_BRAIN_FLOAT, MIXES, a);
TYPED(FLOATS, COLD, to_signed, TO_INTEGER, MIXES, saturate_signed(a, b));
TYPED(FLOATS, COLD, to_unsigned, TO_INTEGER, MIXES, saturate_unsigned(a, b));
TYPED(FLOATS, COLD, overflows, FITS, MIXES,
      !(trunc(a) >= (c ? -two_to(b - 1) : 0) && a < two_to(b - c)));

Format generic_format(const Generic *g, unsigned bits)
{
    return bits == 16 && g->halves_are_brain_floats ? AS_BF16
           : bits == 16 || bits == 32 || bits == 64 ? format_of_float(bits / 8)
                                                    : AS_NONE;
}

uint32_t generic_attribute_flags(const Function *fn)
{
    static const struct {
        const char *name;
        uint32_t flags;
    } attributes[] = {
        {"no-nans-fp-math", INSTR_NNAN},
        {"no-infs-fp-math", INSTR_NINF},
        {"no-signed-zeros-fp-math", INSTR_NSZ},
        {"approx-func-fp-math", INSTR_AFN},
        {"unsafe-fp-math", INSTR_NSZ | INSTR_ARCP | INSTR_CONTRACT | INSTR_AFN | INSTR_REASSOC},
    };
    uint32_t flags = fn->module && g_datalist_get_data(&fn->module->attachments, CONTRACTION_KEY)
                         ? INSTR_CONTRACT
                         : 0;
    for (size_t i = 0; i < G_N_ELEMENTS(attributes); i++) {
        Span value;
        if (ir_attribute(ir_function_of(fn), attributes[i].name, &value) && span_is(value, "true"))
            flags |= attributes[i].flags;
    }
    return flags;
}

uint32_t generic_float_flags(const Generic *g)
{
    return g->float_flags | g->mi->flags;
}

FloatLeeway generic_leeway(const Generic *g, Typed result)
{
    Format format = generic_format(g, result.bits);
    return (FloatLeeway){format, format, .flags = generic_float_flags(g), .ulps = 1};
}

/* F32 in place of a format that there is none of, once it has refused the instruction. */
static Format format_of(Generic *g, Typed value)
{
    Format format = generic_format(g, value.bits);
    if (!format)
        generic_refuse(g, "is not supported on this type");
    return format ? format : AS_F32;
}

static Label family_of(Generic *g, const char *stem, Typed value)
{
    static const char *const suffixes[] = {"_F16", "_BF16", "_F32", "_F64"};
    Label family;
    g_stpcpy(g_stpcpy(family.text, stem), suffixes[format_of(g, value) - AS_F16]);
    return family;
}

static Typed float_constant(Generic *g, Typed like, double value)
{
    return typed_constant(like.bits, float_bits(format_of(g, like), value));
}

static unsigned count_sources(const Typed *v)
{
    return v[3].bits ? 3 : v[2].bits ? 2 : 1;
}

static Step *apply(Generic *g, const char *stem, const Typed *v, unsigned count)
{
    return build_step(g, family_of(g, stem, v[0]).text, v[0].ref,
                      (Ref[]){v[1].ref, v[2].ref, v[3].ref}, count);
}

static void apply_own(Generic *g, const Operation *operations, Format format, Ref out,
                      const Ref *in, unsigned count)
{
    compile_meaning(g->compiler, &(Meaning){.value = &operations[format]}, out, (Ref){0}, in,
                    count);
}

static bool comes_from(Generic *g, const char *text)
{
    Span origin = generic_origin(g, g->mi);
    return span_length(origin) && span_find(origin, text);
}

/* The ulps that !fpmath allows, or 0. */
static float allowed_ulps(Generic *g)
{
    Span origin = generic_origin(g, g->mi);
    const char *at = span_length(origin) ? span_find(origin, "!fpmath ") : NULL;
    if (!at)
        return 0;
    at += strlen("!fpmath ");
    Span node = ir_find_metadata(ir_module_of(g->fn), (Span){at, at + strcspn(at, ", \n")});
    at = span_length(node) ? span_find(node, "float ") : NULL;
    if (!at)
        return 0;
    at += strlen("float ");
    return g_str_has_prefix(at, "0x") ? float_value(AS_F64, g_ascii_strtoull(at, NULL, 16))
                                      : g_ascii_strtod(at, NULL);
}

enum { ADDS, SUBTRACTS, MULTIPLIES, FUSES, MULTIPLIES_AND_ADDS };

static bool multiplies_sum(const Generic *g)
{
    for (unsigned i = 1; i < MIN(g->count, 3); i++) {
        const Instr *def = generic_definition(g, &g->mi->operands[i]);
        if (def && (def->opcode == OP_G_FADD || def->opcode == OP_G_FSUB))
            return true;
    }
    return false;
}

/* Contraction leaves a product unrounded, so it is the product that has the leeway. LLVM also
 * counts it as contraction to make x * y + x of x * (y + 1). */
static void arithmetic(Generic *g, const Typed *v)
{
    static const char *const stems[] = {"ADD", "SUB", "MUL", "FMA", "MAD"};
    unsigned count = g->detail >= FUSES ? 3 : 2;
    FloatLeeway leeway = generic_leeway(g, v[0]);
    /* At -O0 an atomic sum that the GPU lacks is already a loop, before any terms are combined. */
    bool is_atomic = g->detail < MULTIPLIES && strstr(g->mi->block->head->label, "atomicrmw.start");
    apply(g, stems[g->detail],
          is_atomic ? (Typed[]){v[0], v[1], generic_summand(g, v[2]), v[3]} : v, count);
    if (leeway.flags & INSTR_REASSOC || is_atomic) {
        leeway.error = g->detail == MULTIPLIES ? ERROR_RELATIVE : ERROR_SUM;
        leeway.needs_normals = true;
    } else if (g->detail == MULTIPLIES && leeway.flags & INSTR_CONTRACT && multiplies_sum(g)) {
        leeway.error = ERROR_SUM_OF_PRODUCTS;
        leeway.flags |= INSTR_NSZ;
    } else if (g->detail >= MULTIPLIES &&
               (leeway.flags & INSTR_CONTRACT || comes_from(g, "@llvm.fmuladd"))) {
        leeway.error = ERROR_PRODUCT;
    }
    build_leeway(g, leeway, v[0], &v[1], count);
}

static void divide_or_root(Generic *g, const Typed *v)
{
    unsigned count = count_sources(v);
    FloatLeeway leeway = generic_leeway(g, v[0]);
    apply_own(g, count == 2 ? divide : square_root, format_of(g, v[0]), v[0].ref,
              (Ref[]){v[1].ref, v[2].ref}, count);
    leeway.ulps = allowed_ulps(g);
    leeway.needs_normals =
        leeway.flags & (INSTR_AFN | INSTR_ARCP | INSTR_REASSOC) || (leeway.ulps >= 1 && count == 2);
    if (leeway.flags & (INSTR_AFN | INSTR_ARCP | INSTR_REASSOC | INSTR_CONTRACT))
        leeway.ulps = fmax(leeway.ulps, 2.0F);
    leeway.error = leeway.ulps > 0 ? ERROR_RELATIVE : ERROR_NONE;
    leeway.divides = true;
    build_leeway(g, leeway, v[0], &v[1], count);
}

static void remainder_of(Generic *g, const Typed *v)
{
    apply_own(g, modulo, format_of(g, v[0]), v[0].ref, REFS(v[1].ref, v[2].ref));
    FloatLeeway leeway = generic_leeway(g, v[0]);
    leeway.error = leeway.flags & INSTR_AFN ? ERROR_SUM : ERROR_NONE;
    build_leeway(g, leeway, v[0], &v[1], 2);
}

enum { EXP, EXP2, EXP10, POW, LOG, LOG2, LOG10, SIN, COS };

/* The IR promises no accuracy for these. The bounds are OpenCL's, and the hardware's where LLVM
 * lowers a function to one bare instruction. */
static void elementary(Generic *g, const Typed *v)
{
    static const Operation *const operations[] = {power_of_e, power_of_2, power_of_10, power, log_e,
                                                  log_2,      log_10,     sine,        cosine};
    int function = g->detail;
    unsigned count = function == POW ? 2 : 1;
    FloatLeeway leeway = generic_leeway(g, v[0]);
    bool is_rough = leeway.flags & INSTR_AFN || function == POW;
    apply_own(g, operations[function], format_of(g, v[0]), v[0].ref, (Ref[]){v[1].ref, v[2].ref},
              count);
    leeway.ulps = 3;
    leeway.needs_normals = is_rough || function >= SIN;
    leeway.error = function >= SIN               ? ERROR_PERIODIC
                   : !is_rough && v[0].bits > 16 ? ERROR_RELATIVE
                   : function >= LOG             ? ERROR_LOGARITHM
                                                 : ERROR_EXPONENTIAL;
    build_leeway(g, leeway, v[0], &v[1], count);
    if (function != POW)
        return;
    /* It is lowered to exp2(y * log2(x)), which serves only for a positive x and a finite y. */
    enum { POSITIVE = 0x180, FINITE = 0x1f8, ALL_CLASSES = 0x3ff };
    size_t opening = build_only(g, FOR_RERUNS);
    for (unsigned i = 1; i <= 2; i++) {
        Typed outside = build_temporary(g, 1);
        build_step(g, family_of(g, "CLASS", v[0]).text, outside.ref,
                   REFS(v[i].ref, ref_constant(ALL_CLASSES & ~(i == 1 ? POSITIVE : FINITE))));
        build_poison_if(g, v[0], outside);
    }
    build_only_end(g, opening);
}

static void sine_and_cosine(Generic *g, const Typed *v)
{
    generic_apply(g, generic_row(OP_G_FSIN), (Typed[]){v[0], v[2]}, 2);
    generic_apply(g, generic_row(OP_G_FCOS), (Typed[]){v[1], v[2]}, 2);
}

static void integer_power(Generic *g, const Typed *v)
{
    Typed exponent = build_temporary(g, v[0].bits);
    generic_apply(g, generic_row(OP_G_SITOFP), (Typed[]){exponent, v[2]}, 2);
    generic_apply(g, generic_row(OP_G_FPOW), (Typed[]){v[0], v[1], exponent}, 3);
}

static Typed quieted(Generic *g, Typed value)
{
    Typed result = build_temporary(g, value.bits);
    apply(g, "MUL", (Typed[]){result, value, float_constant(g, value, 1), {.bits = 0}}, 2);
    return result;
}

static void make_canonical(Generic *g, const Typed *v)
{
    FloatLeeway leeway = generic_leeway(g, v[0]);
    leeway.must_flush = true;
    build_move(g, v[0], quieted(g, v[1]));
    build_leeway(g, leeway, v[0], &v[1], 1);
}

enum {
    GREATEST = 1,
    AS_LIBM = 0,
    AS_HARDWARE = 2,
    PASSING_NANS = 4,
    ALWAYS_NUMBERS = 6,
    LEGACY = 8
};

static void least_or_greatest(Generic *g, const Typed *v)
{
    static const char *const stems[] = {"MIN",     "MAX", "MIN", "MAX",        "MINIMUM",
                                        "MAXIMUM", "MIN", "MAX", "MIN_LEGACY", "MAX_LEGACY"};
    int kind = g->detail & ~GREATEST;
    Typed in[] = {v[0], v[1], v[2], {.bits = 0}};
    for (int i = 1; i <= 2 && (kind == AS_LIBM || kind == ALWAYS_NUMBERS); i++)
        in[i] = quieted(g, v[i]);
    apply(g, stems[g->detail], in, 2);
    FloatLeeway leeway = generic_leeway(g, v[0]);
    leeway.picks_source = kind == AS_LIBM;
    build_leeway(g, leeway, v[0], &v[1], 2);
}

static void median(Generic *g, const Typed *v)
{
    apply(g, "MED3", v, 3);
    FloatLeeway leeway = generic_leeway(g, v[0]);
    leeway.picks_source = true;
    build_leeway(g, leeway, v[0], &v[1], 3);
}

static void clamp(Generic *g, const Typed *v)
{
    apply(g, "MAX", (Typed[]){v[0], v[1], v[1], {.bits = 0}}, 2)->arithmetic.clamps = true;
    build_leeway(g, generic_leeway(g, v[0]), v[0], &v[1], 1);
}

enum { DOWN, UP, INWARD, TO_EVEN, AWAY };

static void round_float_to(Generic *g, int direction, Typed to, Typed from)
{
    static const char *const stems[] = {"FLOOR", "CEIL", "TRUNC", "RNDNE"};
    if (direction == AWAY)
        apply_own(g, round_away, format_of(g, to), to.ref, REFS(from.ref));
    else
        build_step(g, family_of(g, stems[direction], to).text, to.ref, REFS(from.ref));
}

static void round_float(Generic *g, const Typed *v)
{
    round_float_to(g, g->detail, v[0], v[1]);
    build_leeway(g, generic_leeway(g, v[0]), v[0], &v[1], 1);
}

static void change_sign(Generic *g, const Typed *v)
{
    uint64_t sign = UINT64_C(1) << (8 * format_bytes(format_of(g, v[0])) - 1);
    build_into(g, v[0], g->detail, v[1],
               typed_constant(v[0].bits, g->detail == INTEGER_XOR ? sign : ~sign));
    build_poison_from(g, v[0], &v[1], 1);
    FloatLeeway leeway = generic_leeway(g, v[0]);
    leeway.moves_bits = true;
    build_leeway(g, leeway, v[0], NULL, 0);
}

static void copy_sign(Generic *g, const Typed *v)
{
    Typed sign = build_temporary(g, 1);
    build_unpack(g, sign, v[2], v[2].bits - 1);
    build_move(g, v[0], v[1]);
    build_insert(g, v[0], v[0].bits - 1, sign);
    build_poison_from(g, v[0], &v[1], 2);
    FloatLeeway leeway = generic_leeway(g, v[0]);
    leeway.source = format_of(g, v[2]);
    leeway.moves_bits = leeway.divides = true;
    build_leeway(g, leeway, v[0], &v[2], 1);
}

static void add_source_leeway(Generic *g, Typed result, const Typed *sources, unsigned count)
{
    FloatLeeway leeway = generic_leeway(g, sources[0]);
    leeway.result = AS_NONE;
    if (leeway.source)
        build_leeway(g, leeway, result, sources, count);
}

static void compare(Generic *g, const Typed *v)
{
    /* Each is at the index of its set of relations. */
    static const char *const predicates[] = {"false", "olt", "oeq", "ole", "ogt", "one",
                                             "oge",   "ord", "uno", "ult", "ueq", "ule",
                                             "ugt",   "une", "uge", "true"};
    Span name = generic_argument(g->mi, 1, "floatpred");
    unsigned relations = 0;
    while (relations < G_N_ELEMENTS(predicates) && !span_is(name, predicates[relations]))
        relations++;
    if (relations == G_N_ELEMENTS(predicates))
        generic_refuse(g, "has no predicate");
    build_step(g, family_of(g, "CMP", v[2]).text, v[0].ref,
               REFS(v[2].ref, v[3].ref, ref_constant(relations)));
    add_source_leeway(g, v[0], &v[2], 2);
}

static void test_class(Generic *g, const Typed *v)
{
    Typed value = v[1];
    if (format_of(g, value) == AS_BF16)
        value = build_with(g, INTEGER_SHL, build_extension(g, value, 32, false), 16);
    build_step(g, family_of(g, "CLASS", value).text, v[0].ref, REFS(value.ref, v[2].ref));
    size_t opening = build_only(g, FOR_RERUNS);
    add_source_leeway(g, v[0], &v[1], 1);
    build_only_end(g, opening);
}

static Step *convert_from(Generic *g, Typed to, const char *format, Ref from)
{
    return build_step(g, label_printf("%s%s", family_of(g, "CVT", to).text, format).text, to.ref,
                      REFS(from));
}

/* The mode of G_INTRINSIC_FPTRUNC_ROUND counts as C's FLT_ROUNDS does. */
static void convert(Generic *g, const Typed *v)
{
    if (format_of(g, v[0]) == AS_BF16)
        apply_own(g, to_brain_float, format_of(g, v[1]), v[0].ref, REFS(v[1].ref));
    else
        convert_from(g, v[0], family_of(g, "", v[1]).text, v[1].ref)->arithmetic.rounding =
            v[2].bits ? 1 + ((uint64_t)v[2].ref.constant + 3) % 4 : 0;
    FloatLeeway leeway = generic_leeway(g, v[0]);
    leeway.source = format_of(g, v[1]);
    if (v[0].bits < v[1].bits && leeway.flags & (INSTR_AFN | INSTR_CONTRACT | INSTR_REASSOC))
        leeway.error = ERROR_RELATIVE;
    build_leeway(g, leeway, v[0], &v[1], 1);
}

static void from_integer(Generic *g, const Typed *v)
{
    unsigned bits = 32 * dwords_for(v[1].bits);
    Typed value = build_extension(g, v[1], bits, g->detail);
    Typed single = format_of(g, v[0]) == AS_BF16 ? build_temporary(g, 32) : v[0];
    convert_from(g, single, label_printf("_%c%u", g->detail ? 'I' : 'U', bits).text, value.ref);
    if (single.bits != v[0].bits)
        convert_from(g, v[0], "_F32", single.ref);
    if (g->mi->flags & INSTR_NNEG) {
        size_t opening = build_only(g, FOR_REFERENCE);
        build_poison_if(
            g, v[0],
            build_compare(g, RELATION_LESS | COMPARE_SIGNED, v[1], typed_constant(v[1].bits, 0)));
        build_only_end(g, opening);
    }
}

enum { TO_SIGNED = 1, SATURATES = 2 };

static void convert_to_integer(Generic *g, int how, Typed to, Typed from)
{
    bool is_signed = how & TO_SIGNED;
    Format format = format_of(g, from);
    if (to.bits > 64) {
        generic_refuse(g, "is not supported on this type");
    } else if (to.bits == 32) {
        build_step(g, family_of(g, is_signed ? "CVT_I32" : "CVT_U32", from).text, to.ref,
                   REFS(from.ref));
    } else {
        Typed wide = build_temporary(g, 64);
        apply_own(g, is_signed ? to_signed : to_unsigned, format, wide.ref,
                  REFS(from.ref, ref_constant(how & SATURATES ? to.bits : 64)));
        build_move(g, to, wide);
    }
    if (how & SATURATES)
        return;
    size_t opening = build_only(g, FOR_REFERENCE);
    Typed is_outside = build_temporary(g, 1);
    compile_meaning(g->compiler, &(Meaning){.flag = &overflows[format]}, (Ref){0}, is_outside.ref,
                    REFS(from.ref, ref_constant(to.bits), ref_constant(is_signed)));
    build_poison_if(g, to, is_outside);
    build_only_end(g, opening);
}

static void to_integer(Generic *g, const Typed *v)
{
    convert_to_integer(g, g->detail, v[0], v[1]);
}

static void round_to_integer(Generic *g, const Typed *v)
{
    Typed whole = build_temporary(g, v[1].bits);
    round_float_to(g, g->detail, whole, v[1]);
    convert_to_integer(g, TO_SIGNED, v[0], whole);
}

static void scale(Generic *g, const Typed *v)
{
    Typed count = build_extension(g, v[2], MAX(v[2].bits, 32), true);
    count = build_with(g, INTEGER_SMAX, build_with(g, INTEGER_SMIN, count, INT16_MAX), INT16_MIN);
    apply(g, "LDEXP", (Typed[]){v[0], v[1], typed_dword(count, 0), {.bits = 0}}, 2);
    build_leeway(g, generic_leeway(g, v[0]), v[0], &v[1], 1);
}

/* The exponent of an infinity or a NaN is unspecified. */
static void split_exponent(Generic *g, const Typed *v)
{
    enum { NOT_FINITE = 0x207 };
    unsigned bits = v[0].bits == 16 ? 16 : 32;
    Typed exponent = build_temporary(g, bits), is_special = build_temporary(g, 1);
    build_step(g, family_of(g, "FREXP_MANT", v[0]).text, v[0].ref, REFS(v[2].ref));
    build_step(g, family_of(g, bits == 16 ? "FREXP_EXP_I16" : "FREXP_EXP_I32", v[0]).text,
               exponent.ref, REFS(v[2].ref));
    build_move(g, v[1], build_extension(g, exponent, v[1].bits, true));
    build_leeway(g, generic_leeway(g, v[0]), v[0], &v[2], 1);
    add_source_leeway(g, v[1], &v[2], 1);
    size_t opening = build_only(g, FOR_REFERENCE);
    build_step(g, family_of(g, "CLASS", v[0]).text, is_special.ref,
               REFS(v[2].ref, ref_constant(NOT_FINITE)));
    build_poison_if(g, v[1], is_special);
    build_only_end(g, opening);
}

static void from_byte(Generic *g, const Typed *v)
{
    build_step(g, label_printf("CVT_F32_UBYTE%d", g->detail).text, v[0].ref, REFS(v[1].ref));
}

static void reciprocal(Generic *g, const Typed *v)
{
    apply(g, "RCP_IFLAG", v, 1);
}

const GenericRow generic_float_rows[] = {
    {OP_G_FADD, arithmetic, ADDS, EACH_ELEMENT},
    {OP_G_FSUB, arithmetic, SUBTRACTS, EACH_ELEMENT},
    {OP_G_FMUL, arithmetic, MULTIPLIES, EACH_ELEMENT},
    {OP_G_FMA, arithmetic, FUSES, EACH_ELEMENT},
    {OP_G_FMAD, arithmetic, MULTIPLIES_AND_ADDS, EACH_ELEMENT},
    {OP_G_STRICT_FADD, arithmetic, ADDS, EACH_ELEMENT},
    {OP_G_STRICT_FSUB, arithmetic, SUBTRACTS, EACH_ELEMENT},
    {OP_G_STRICT_FMUL, arithmetic, MULTIPLIES, EACH_ELEMENT},
    {OP_G_STRICT_FMA, arithmetic, FUSES, EACH_ELEMENT},
    {OP_G_FDIV, divide_or_root, 0, EACH_ELEMENT},
    {OP_G_STRICT_FDIV, divide_or_root, 0, EACH_ELEMENT},
    {OP_G_FSQRT, divide_or_root, 0, EACH_ELEMENT},
    {OP_G_STRICT_FSQRT, divide_or_root, 0, EACH_ELEMENT},
    {OP_G_FREM, remainder_of, 0, EACH_ELEMENT},
    {OP_G_STRICT_FREM, remainder_of, 0, EACH_ELEMENT},
    {OP_G_FEXP, elementary, EXP, EACH_ELEMENT},
    {OP_G_FEXP2, elementary, EXP2, EACH_ELEMENT},
    {OP_G_FEXP10, elementary, EXP10, EACH_ELEMENT},
    {OP_G_FPOW, elementary, POW, EACH_ELEMENT},
    {OP_G_FLOG, elementary, LOG, EACH_ELEMENT},
    {OP_G_FLOG2, elementary, LOG2, EACH_ELEMENT},
    {OP_G_FLOG10, elementary, LOG10, EACH_ELEMENT},
    {OP_G_FSIN, elementary, SIN, EACH_ELEMENT},
    {OP_G_FCOS, elementary, COS, EACH_ELEMENT},
    {OP_G_FSINCOS, sine_and_cosine, 0, EACH_ELEMENT},
    {OP_G_FPOWI, integer_power, 0, EACH_ELEMENT},
    {OP_G_FCANONICALIZE, make_canonical, 0, EACH_ELEMENT},
    {OP_G_FMINNUM, least_or_greatest, AS_LIBM, EACH_ELEMENT},
    {OP_G_FMAXNUM, least_or_greatest, AS_LIBM | GREATEST, EACH_ELEMENT},
    {OP_G_FMINNUM_IEEE, least_or_greatest, AS_HARDWARE, EACH_ELEMENT},
    {OP_G_FMAXNUM_IEEE, least_or_greatest, AS_HARDWARE | GREATEST, EACH_ELEMENT},
    {OP_G_FMINIMUM, least_or_greatest, PASSING_NANS, EACH_ELEMENT},
    {OP_G_FMAXIMUM, least_or_greatest, PASSING_NANS | GREATEST, EACH_ELEMENT},
    {OP_G_FMINIMUMNUM, least_or_greatest, ALWAYS_NUMBERS, EACH_ELEMENT},
    {OP_G_FMAXIMUMNUM, least_or_greatest, ALWAYS_NUMBERS | GREATEST, EACH_ELEMENT},
    {OP_G_AMDGPU_FMIN_LEGACY, least_or_greatest, LEGACY, EACH_ELEMENT},
    {OP_G_AMDGPU_FMAX_LEGACY, least_or_greatest, LEGACY | GREATEST, EACH_ELEMENT},
    {OP_G_AMDGPU_FMED3, median, 0, EACH_ELEMENT},
    {OP_G_AMDGPU_CLAMP, clamp, 0, EACH_ELEMENT},
    {OP_G_FFLOOR, round_float, DOWN, EACH_ELEMENT},
    {OP_G_FCEIL, round_float, UP, EACH_ELEMENT},
    {OP_G_INTRINSIC_TRUNC, round_float, INWARD, EACH_ELEMENT},
    {OP_G_FRINT, round_float, TO_EVEN, EACH_ELEMENT},
    {OP_G_FNEARBYINT, round_float, TO_EVEN, EACH_ELEMENT},
    {OP_G_INTRINSIC_ROUNDEVEN, round_float, TO_EVEN, EACH_ELEMENT},
    {OP_G_INTRINSIC_ROUND, round_float, AWAY, EACH_ELEMENT},
    {OP_G_FNEG, change_sign, INTEGER_XOR, EACH_ELEMENT},
    {OP_G_FABS, change_sign, INTEGER_AND, EACH_ELEMENT},
    {OP_G_FCOPYSIGN, copy_sign, 0, EACH_ELEMENT},
    {OP_G_FCMP, compare, 0, EACH_ELEMENT},
    {OP_G_IS_FPCLASS, test_class, 0, EACH_ELEMENT},
    {OP_G_FPEXT, convert, 0, EACH_ELEMENT},
    {OP_G_FPTRUNC, convert, 0, EACH_ELEMENT},
    {OP_G_INTRINSIC_FPTRUNC_ROUND, convert, 0, EACH_ELEMENT},
    {OP_G_SITOFP, from_integer, true, EACH_ELEMENT},
    {OP_G_UITOFP, from_integer, false, EACH_ELEMENT},
    {OP_G_FPTOSI, to_integer, TO_SIGNED, EACH_ELEMENT},
    {OP_G_FPTOUI, to_integer, 0, EACH_ELEMENT},
    {OP_G_FPTOSI_SAT, to_integer, TO_SIGNED | SATURATES, EACH_ELEMENT},
    {OP_G_FPTOUI_SAT, to_integer, SATURATES, EACH_ELEMENT},
    {OP_G_INTRINSIC_LRINT, round_to_integer, TO_EVEN, EACH_ELEMENT},
    {OP_G_INTRINSIC_LLRINT, round_to_integer, TO_EVEN, EACH_ELEMENT},
    {OP_G_LROUND, round_to_integer, AWAY, EACH_ELEMENT},
    {OP_G_LLROUND, round_to_integer, AWAY, EACH_ELEMENT},
    {OP_G_FLDEXP, scale, 0, EACH_ELEMENT},
    {OP_G_STRICT_FLDEXP, scale, 0, EACH_ELEMENT},
    {OP_G_FFREXP, split_exponent, 0, EACH_ELEMENT},
    {OP_G_AMDGPU_CVT_F32_UBYTE0, from_byte, 0, EACH_ELEMENT},
    {OP_G_AMDGPU_CVT_F32_UBYTE1, from_byte, 1, EACH_ELEMENT},
    {OP_G_AMDGPU_CVT_F32_UBYTE2, from_byte, 2, EACH_ELEMENT},
    {OP_G_AMDGPU_CVT_F32_UBYTE3, from_byte, 3, EACH_ELEMENT},
    {OP_G_AMDGPU_RCP_IFLAG, reciprocal, 0, EACH_ELEMENT},
    {0},
};
