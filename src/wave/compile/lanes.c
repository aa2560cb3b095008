/* Instructions that cross lanes, or that pick a register by an index. */
#include "wave/compile/compile.h"

enum { ALL_ROWS = 0xf };

static void compile_read_lane(Compiler *compiler)
{
    Ref in[] = {compile_operand(compiler, 1), compile_operand(compiler, 2)};
    compile_step(compiler, run_read_lane, compile_operand(compiler, 0), in,
                 compiler->mi->opcode == OP_V_READFIRSTLANE_B32 ? 1 : 2);
}

static void compile_write_lane(Compiler *compiler)
{
    Ref out = compile_operand(compiler, 0);
    compile_keep(compiler, out, compile_operand(compiler, 3));
    compile_step(compiler, run_write_lane, out,
                 REFS(compile_operand(compiler, 1), compile_operand(compiler, 2)));
}

Permutation permutation_of(Shuffle shuffle, unsigned control)
{
    return (Permutation){shuffle, control, ALL_ROWS, ALL_ROWS, .zero_fills = true};
}

void compile_shuffle(Compiler *compiler, Permutation permutation, Ref out, const Ref *in,
                     unsigned count)
{
    compile_step(compiler, run_shuffle, out, in, count)->permutation = permutation;
}

static Permutation *emit_shuffle(Compiler *compiler, Shuffle shuffle, Ref out, const Ref *in,
                                 unsigned count)
{
    Step *step = compile_step(compiler, run_shuffle, out, in, count);
    step->permutation = permutation_of(shuffle, compile_field(compiler, OPND_OFFSET, 0));
    return &step->permutation;
}

Ref compile_dpp(Compiler *compiler, Ref source)
{
    Ref shuffled = compile_temporary(compiler, REF_VECTOR, MIN(source.dwords, 2));
    *emit_shuffle(compiler, SHUFFLE_DPP, shuffled, REFS(source)) = (Permutation){
        .shuffle = SHUFFLE_DPP,
        .control = compile_field(compiler, OPND_DPP_CTRL, 0),
        .row_mask = compile_field(compiler, OPND_ROW_MASK, ALL_ROWS),
        .bank_mask = compile_field(compiler, OPND_BANK_MASK, ALL_ROWS),
        .zero_fills = compile_field(compiler, OPND_BOUND_CTRL, 0),
    };
    return shuffled;
}

static void compile_permute(Compiler *compiler)
{
    Span family = compiler->decoded->family;
    emit_shuffle(compiler, span_find(family, "BPERMUTE") ? SHUFFLE_GATHER : SHUFFLE_SCATTER,
                 compile_operand(compiler, 0),
                 REFS(compile_named(compiler, OPND_DATA0), compile_named(compiler, OPND_ADDR)))
        ->reads_inactive = span_find(family, "_FI_");
}

static void compile_swizzle(Compiler *compiler)
{
    enum { FIRST_ROTATION = 0xc000 };
    if (compile_field(compiler, OPND_OFFSET, 0) >= FIRST_ROTATION)
        compile_refuse(compiler, "has a pattern that is not modelled");
    emit_shuffle(compiler, SHUFFLE_SWIZZLE, compile_operand(compiler, 0),
                 REFS(compile_named(compiler, OPND_ADDR)));
}

static void compile_permute_rows(Compiler *compiler)
{
    Span family = compiler->decoded->family;
    bool halves = span_find(family, "64");
    Ref out = compile_operand(compiler, 0);
    Ref in[] = {compile_named(compiler, OPND_SRC0), compile_named(compiler, OPND_SRC1),
                compile_named(compiler, OPND_SRC2)};
    compile_keep(compiler, out, compile_tied(compiler));
    Permutation *permutation =
        emit_shuffle(compiler,
                     halves                     ? SHUFFLE_HALVES
                     : span_find(family, "X16") ? SHUFFLE_ACROSS_ROWS
                                                : SHUFFLE_ROW,
                     out, in, instr_operand(compiler->mi, OPND_SRC2) ? 3 : 2);
    permutation->reads_inactive =
        halves || compile_field(compiler, OPND_SRC0_MODIFIERS, 0) & MODIFIER_OP_SEL;
    permutation->zero_fills = compile_field(compiler, OPND_SRC1_MODIFIERS, 0) & MODIFIER_OP_SEL;
}

void compile_row_swap(Compiler *compiler, unsigned row, const Ref out[2], const Ref in[2])
{
    enum { COLUMNS_0_TO_7 = 0x76543210, UPPER_HALF = 0xc, ODD_ROWS = 0xa };
    bool halves = row == HALF_WAVE;
    Ref old[2];
    for (int i = 0; i < 2; i++) {
        old[i] = compile_temporary(compiler, REF_VECTOR, 1);
        compile_copy(compiler, old[i], in[i]);
    }
    for (int i = 0; i < 2; i++) {
        Permutation permutation = permutation_of(halves ? SHUFFLE_HALVES : SHUFFLE_ACROSS_ROWS, 0);
        permutation.row_mask = (halves ? UPPER_HALF : ODD_ROWS) ^ (i ? ALL_ROWS : 0);
        compile_copy(compiler, out[i], old[i]);
        compile_shuffle(
            compiler, permutation, out[i],
            REFS(old[!i], ref_constant(COLUMNS_0_TO_7), ref_constant(COLUMNS_0_TO_7 | 0x88888888)));
    }
}

static void compile_swap_rows(Compiler *compiler)
{
    compile_row_swap(compiler, span_find(compiler->decoded->family, "LANE32") ? 32 : 16,
                     (Ref[]){compile_operand(compiler, 0), compile_operand(compiler, 1)},
                     (Ref[]){compile_operand(compiler, 2), compile_operand(compiler, 3)});
}

void compile_reduction(Compiler *compiler, const char *family, Ref out, Ref value)
{
    compile_operation(compiler, family, out, REFS(value))->run = run_reduce;
}

/* WAVE_REDUCE_UMIN_PSEUDO_U32 folds the lanes with MIN_U32. */
static void compile_reduce(Compiler *compiler)
{
    const char *stem = opcode_name(compiler->mi->opcode) + strlen("WAVE_REDUCE_");
    stem += *stem == 'U';
    Label family = label_printf("%.*s%s", (int)strcspn(stem, "_"), stem, strrchr(stem, '_'));
    compile_reduction(compiler, family.text, compile_operand(compiler, 0),
                      compile_operand(compiler, 1));
}

/* The last operand of the pseudos names the element that the index counts from. */
static Ref first_element(Compiler *compiler)
{
    const Instr *mi = compiler->mi;
    const Operand *last = &mi->operands[opcode_operand_count(mi->opcode) - 1];
    if (instr_operand(mi, OPND_OFFSET))
        return ref_constant(compile_field(compiler, OPND_OFFSET, 0));
    return ref_constant(
        subreg_first(operand_is_imm(last) ? subreg_of_llvm_index(last->imm) : last->subreg) / 2);
}

static void compile_indirect_read(Compiler *compiler)
{
    compile_step(
        compiler, run_indexed_read, compile_operand(compiler, 0),
        REFS(compile_operand(compiler, 1), compile_operand(compiler, 2), first_element(compiler)));
}

static void compile_indirect_write(Compiler *compiler)
{
    Span family = compiler->decoded->family;
    bool early = span_starts(family, "SI_");
    Ref tuple = compile_operand(compiler, 0), value = compile_operand(compiler, early ? 4 : 2);
    Ref index = span_find(family, "MOVREL") ? compile_physical(REG_M0)
                                            : compile_operand(compiler, early ? 2 : 3);
    compile_keep(compiler, tuple, compile_operand(compiler, 1));
    compile_step(compiler, run_indexed_write, tuple,
                 REFS(ref_dwords(value, 0, span_find(family, "B64") ? 2 : 1), index,
                      first_element(compiler)));
}

/* The tuple that M0 indexes is among the implicit operands. */
static Ref tuple_around(Compiler *compiler, Ref element)
{
    FOR_OPERANDS (op, compiler->mi) {
        Ref tuple =
            operand_is_reg(op) && op->flags & REG_IMPLICIT ? compile_ref(compiler, op) : (Ref){0};
        if (tuple.kind == element.kind && element.slot - tuple.slot < tuple.dwords)
            return tuple;
    }
    compile_refuse(compiler, "does not say which registers it may reach");
    return element;
}

static void compile_relative_read(Compiler *compiler)
{
    Ref element = instr_operand(compiler->mi, OPND_SRC0) ? compile_named(compiler, OPND_SRC0)
                                                         : compile_operand(compiler, 1);
    Ref tuple = tuple_around(compiler, element);
    compile_step(compiler, run_indexed_read, compile_operand(compiler, 0),
                 REFS(tuple, compile_physical(REG_M0), ref_constant(element.slot - tuple.slot)));
}

static void compile_relative_write(Compiler *compiler)
{
    Ref element = compile_operand(compiler, 0), tuple = tuple_around(compiler, element);
    Ref value = instr_operand(compiler->mi, OPND_SRC0) ? compile_named(compiler, OPND_SRC0)
                                                       : compile_operand(compiler, 1);
    compile_step(compiler, run_indexed_write, tuple,
                 REFS(ref_dwords(value, 0, element.dwords), compile_physical(REG_M0),
                      ref_constant(element.slot - tuple.slot)));
}

static void compile_set_m0(Compiler *compiler)
{
    compile_copy(compiler, compile_physical(REG_M0), compile_operand(compiler, 0));
}

static const OpcodeRow rows[] = {
    {"V_READLANE_B32 V_READFIRSTLANE_B32 SI_RESTORE_S32_FROM_VGPR", compile_read_lane, false},
    {"V_WRITELANE_B32 SI_SPILL_S32_TO_VGPR", compile_write_lane, false},
    {"DS_PERMUTE_B32 DS_BPERMUTE_*", compile_permute, false},
    {"V_PERMLANE16_SWAP_B32 V_PERMLANE32_SWAP_B32", compile_swap_rows, false},
    {"DS_SWIZZLE_B32", compile_swizzle, false},
    {"V_PERMLANE16_B32 V_PERMLANEX16_* V_PERMLANE16_VAR_B32 V_PERMLANE64_B32", compile_permute_rows,
     false},
    {"WAVE_REDUCE_ADD* WAVE_REDUCE_AND* WAVE_REDUCE_M* WAVE_REDUCE_OR* WAVE_REDUCE_U* "
     "WAVE_REDUCE_XOR*",
     compile_reduce, false},
    {"SI_INDIRECT_SRC_* V_INDIRECT_REG_READ_*", compile_indirect_read, false},
    {"SI_INDIRECT_DST_* V_INDIRECT_REG_WRITE_* S_INDIRECT_REG_WRITE_*", compile_indirect_write,
     false},
    {"V_MOVRELS_B32_e32 V_MOVRELS_B32_e64 S_MOVRELS_B* V_MOV_B32_indirect_read",
     compile_relative_read, false},
    {"V_MOVRELD_B32_e32 V_MOVRELD_B32_e64 S_MOVRELD_B* V_MOV_B32_indirect_write",
     compile_relative_write, false},
    {"SI_INIT_M0 S_SET_GPR_IDX_ON S_SET_GPR_IDX_IDX", compile_set_m0, false},
    {0},
};

bool decode_lanes(Decoded *decoded, Opcode opcode)
{
    return decode_row(decoded, opcode, rows);
}
