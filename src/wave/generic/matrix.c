/* The arguments of the matrix intrinsics, for wave/matrix/. */
#include "wave/matrix/matrix.h"
#include "wave/generic/generic.h"

enum { FIRST_ARGUMENT = 2 };

static void read_mfma(MatrixOperands *operands, MatrixKind kind, bool is_scaled, const Typed *in)
{
    *operands = (MatrixOperands){.a = in[0].ref, .b = in[1].ref, .c = in[2].ref};
    const Typed *fields = &in[3 + kind.is_sparse];
    operands->index = kind.is_sparse ? in[3].ref : (Ref){0};
    operands->cbsz = fields[0].ref.constant;
    operands->abid = is_scaled ? 0 : fields[1].ref.constant;
    operands->blgp = fields[is_scaled ? 1 : 2].ref.constant;
    for (int i = 0; is_scaled && i < 2; i++)
        operands->scales[i] =
            ref_field(fields[3 + 2 * i].ref, fields[2 + 2 * i].ref.constant & 3, 1);
}

/* An immediate before a matrix modifies it. The one after them all clamps an integer result, and
 * on gfx11 picks the half that a 16-bit one is in. */
static void read_wmma(const Generic *g, MatrixOperands *operands, MatrixKind kind, Span name,
                      const Typed *v)
{
    Ref *const places[] = {&operands->a, &operands->b, &operands->c, &operands->index};
    unsigned index = FIRST_ARGUMENT;
    for (unsigned place = 0; place < 3U + kind.is_sparse && index < g->count; index++) {
        if (!operand_is_imm(&g->mi->operands[index]))
            *places[place++] = v[index].ref;
        else if (place < MATRIX_C)
            operands->modifiers[place] = v[index].ref.constant ? MODIFIER_NEG : 0;
        else if (place == MATRIX_C)
            operands->modifiers[place] = v[index].ref.constant & (MODIFIER_NEG | MODIFIER_ABS);
    }
    bool flag = g->count - index == 1 && v[index].ref.constant;
    operands->clamps = flag && span_find(name, ".i32.");
    operands->modifiers[MATRIX_C] |= flag && !operands->clamps ? MODIFIER_OP_SEL : 0;
}

bool generic_compile_matrix(Generic *g, Span name, const Typed *v)
{
    MatrixKind kind;
    MatrixOperands operands = {0};
    if (!matrix_find(name, &kind))
        return false;
    if (kind.is_mfma)
        read_mfma(&operands, kind, span_starts(name, "mfma.scale."), &v[FIRST_ARGUMENT]);
    else
        read_wmma(g, &operands, kind, name, v);
    operands.d = v[0].ref;
    /* It reads the lanes that are off too, and the IR gives those no value. */
    size_t opening = build_only(g, FOR_RERUNS);
    Typed exec = typed_of(compile_exec(g->compiler), g->compiler->program->wave_size);
    build_fault_if(g, build_compare(g, RELATION_LESS, exec, build_number(g, exec.bits, -1)),
                   "a matrix instruction runs with lanes off");
    build_only_end(g, opening);
    compile_matrix_product(g->compiler, kind, &operands);
    return true;
}
