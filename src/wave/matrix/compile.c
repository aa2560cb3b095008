/* From a matrix instruction's name and operands to its step. */
#include "wave/compile/compile.h"

#include "target/traits.h"
#include "wave/matrix/product.h"

static unsigned take_number(Span *name)
{
    unsigned number = 0;
    name->start += span_starts(*name, "_") || span_starts(*name, "X");
    while (name->start < name->end && g_ascii_isdigit(*name->start) && number <= MATRIX_LARGEST_K)
        number = 10 * number + (*name->start++ - '0');
    return number <= MATRIX_LARGEST_K ? number : 0;
}

static bool take_unit(Span *name, MatrixKind *kind)
{
    static const struct {
        const char *word;
        bool is_mfma, is_sparse;
    } units[] = {{"MFMA_SCALE_", true, false},
                 {"MFMA_", true, false},
                 {"SMFMAC_", true, true},
                 {"WMMA_", false, false},
                 {"SWMMAC_", false, true}};
    name->start += span_starts(*name, "V_") ? strlen("V_") : 0;
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (span_starts(*name, units[i].word)) {
            name->start += strlen(units[i].word);
            *kind = (MatrixKind){.is_mfma = units[i].is_mfma, .is_sparse = units[i].is_sparse};
            return true;
        }
    return false;
}

bool matrix_find(Span name, MatrixKind *kind)
{
    Label spelled = label_printf("%.*s", SPAN_ARGS(name));
    for (char *at = spelled.text; *at; at++)
        *at = *at == '.' ? '_' : g_ascii_toupper(*at);
    Span rest = span_of(spelled.text);
    if (!take_unit(&rest, kind))
        return false;
    kind->d = element_take(&rest);
    kind->c = element_take(&rest);
    kind->c = kind->c ? kind->c : kind->d;
    /* The sparse BF16F32 accumulates in place, so it stays wide. */
    kind->d = kind->is_sparse ? kind->c : kind->d;
    kind->m = take_number(&rest);
    kind->n = take_number(&rest);
    kind->k = take_number(&rest);
    kind->a = kind->b = element_take(&rest);
    if (kind->a == ELEMENT_FP8 || kind->a == ELEMENT_BF8)
        kind->b = element_take(&rest);
    kind->is_tied = span_starts(rest, "_TIED");
    return kind->d && kind->m && kind->m == kind->n && kind->n <= MATRIX_LARGEST_N && kind->k &&
           (kind->b || (kind->is_mfma && span_starts(rest, "_F8F6F4")));
}

static Element small_float(unsigned code)
{
    static const Element types[] = {ELEMENT_FP8, ELEMENT_BF8, ELEMENT_FP6, ELEMENT_BF6,
                                    ELEMENT_FP4};
    return code < G_N_ELEMENTS(types) ? types[code] : ELEMENT_NONE;
}

static Element source_type(const Gpu *gpu, Element type, unsigned modifiers)
{
    if (modifiers & MODIFIER_NEG && (type == ELEMENT_U8 || type == ELEMENT_U4))
        return type == ELEMENT_U8 ? ELEMENT_I8 : ELEMENT_I4;
    return element_on(type, gpu);
}

/* cbsz, abid and blgp mean something else for each kind of MFMA. */
static void apply_mfma_fields(const Gpu *gpu, const MatrixOperands *operands,
                              MatrixProduct *product)
{
    if (product->kind.a == ELEMENT_F64) {
        unsigned negated = gpu_has(gpu, FEATURE_GFX940_INSTS) ? operands->blgp : 0;
        product->negated[MATRIX_A] = negated & 1 ? 3 : 0;
        product->negated[MATRIX_B] = negated & 2 ? 3 : 0;
        product->negates_c = negated & 4;
        return;
    }
    product->block_mask = low_bits(operands->cbsz % 8) & (product->layout.blocks - 1);
    product->block_bits = operands->abid & product->block_mask;
    product->blgp = operands->blgp % 8;
}

static void apply_modifiers(const Gpu *gpu, const MatrixOperands *operands, MatrixProduct *product)
{
    const MatrixKind *kind = &product->kind;
    unsigned of_c = operands->modifiers[MATRIX_C];
    product->clamps = operands->clamps && kind->d == ELEMENT_I32;
    product->is_padded = gpu->generation == 11 && element_bits(kind->d) == 16;
    product->in_high_halves = product->is_padded && of_c & MODIFIER_OP_SEL;
    if (kind->d == ELEMENT_I32)
        return;
    for (unsigned i = MATRIX_A; i <= MATRIX_B; i++)
        product->negated[i] = operands->modifiers[i] & (MODIFIER_NEG | MODIFIER_ABS);
    product->negates_c = of_c & MODIFIER_NEG;
    product->takes_magnitude_of_c = of_c & MODIFIER_ABS;
}

void compile_matrix_product(Compiler *compiler, MatrixKind kind, const MatrixOperands *operands)
{
    const Gpu *gpu = &compiler->fn->gpu;
    bool names_types = kind.a;
    kind.a = names_types ? source_type(gpu, kind.a, operands->modifiers[MATRIX_A])
                         : small_float(operands->cbsz);
    kind.b = names_types ? source_type(gpu, kind.b, operands->modifiers[MATRIX_B])
                         : small_float(operands->blgp);
    MatrixProduct *product = COMPILE_PAYLOAD(compiler, MatrixProduct);
    product->kind = kind;
    if (!kind.a || !kind.b || operands->d.dwords > TUPLE_DWORDS ||
        !matrix_layout(gpu, &kind, operands->d.dwords, &product->layout)) {
        compile_refuse(compiler, "has no layout for these operands on this GPU");
        return;
    }
    if (!kind.is_mfma)
        apply_modifiers(gpu, operands, product);
    else if (names_types && !kind.is_sparse)
        apply_mfma_fields(gpu, operands, product);
    /* A register has room for several sets of indices, two bits for each element of A. */
    unsigned set = !kind.is_mfma ? operands->index_key : operands->cbsz ? 0 : operands->abid;
    product->index_shift =
        set * kind.k / product->layout.a.groups % (32 * MAX(operands->index.dwords, 1));
    compile_step(compiler, run_matrix_product, operands->d,
                 REFS(operands->a, operands->b, operands->c, operands->index, operands->scales[0],
                      operands->scales[1]))
        ->payload = product;
}

/* The two bits of op_sel pick a byte. */
static Ref scale_operand(Compiler *compiler, unsigned matrix)
{
    Ref scale = compile_operand(compiler,
                                opcode_operand_index(compiler->mi->opcode, OPND_BLGP) + 1 + matrix);
    return ref_field(
        scale, compile_field(compiler, OPND_SRC0_MODIFIERS + matrix, 0) / MODIFIER_OP_SEL & 3, 1);
}

static void compile_matrix(Compiler *compiler)
{
    Opcode opcode = compiler->mi->opcode;
    MatrixKind kind;
    matrix_find(compiler->decoded->family, &kind);
    MatrixOperands operands = {
        .d = compile_operand(compiler, 0),
        .a = compile_named(compiler, OPND_SRC0),
        .b = compile_named(compiler, OPND_SRC1),
        .c = kind.is_sparse ? compile_tied(compiler) : compile_named(compiler, OPND_SRC2),
        .cbsz = compile_field(compiler, OPND_CBSZ, 0),
        .abid = compile_field(compiler, OPND_ABID, 0),
        .blgp = compile_field(compiler, OPND_BLGP, 0),
        .clamps = compile_field(compiler, OPND_CLAMP, 0),
    };
    if (kind.is_sparse)
        operands.index = compile_named(compiler, kind.is_mfma ? OPND_IDX : OPND_SRC2);
    int key = opcode_operand_index(opcode, OPND_SRC2) + 1;
    if (kind.is_sparse && !kind.is_mfma && opcode_operand(opcode, key)->name == OPND_NONE)
        operands.index_key = compile_operand(compiler, key).constant;
    for (unsigned i = MATRIX_A; !kind.is_mfma && i <= MATRIX_C; i++)
        operands.modifiers[i] = compile_field(compiler, OPND_SRC0_MODIFIERS + i, 0);
    for (unsigned i = MATRIX_A; opcode_has(opcode, TRAIT_MATRIX_SCALED) && i <= MATRIX_B; i++)
        operands.scales[i] = scale_operand(compiler, i);
    compile_matrix_product(compiler, kind, &operands);
}

bool decode_matrix(Decoded *decoded, Opcode opcode)
{
    MatrixKind kind;
    if (!opcode_is(opcode, IS_VALU) || !matrix_find(decoded->family, &kind))
        return false;
    /* AMD's matrix calculator lacks the largest forms of gfx950, and all of gfx1250's. */
    bool is_known = kind.is_mfma ? kind.b && kind.k * kind.n * element_bits(kind.b) <= 128 * LANES
                                 : kind.a != ELEMENT_F32 &&
                                       (kind.k >> kind.is_sparse == 16 || kind.a == ELEMENT_U4);
    decoded->compile = compile_matrix;
    decoded->support = is_known ? SUPPORT_EXACT : SUPPORT_MODELLED;
    return true;
}
