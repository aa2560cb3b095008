/* Instructions that cross lanes, or that pick a register by an index. */
#include "target/traits.h"
#include "wave/compile/compile.h"
#include "wave/ops/variant.h"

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
    const Gpu *gpu = &compiler->fn->gpu;
    /* gfx10 and gfx11 run a wave64 as two halves, and gfx8 has only the simple swizzles. */
    permutation.span = gpu->generation == 10 || gpu->generation == 11 ? HALF_WAVE : gpu->wave_size;
    if (permutation.shuffle == SHUFFLE_SWIZZLE && gpu->generation < 9 && permutation.control >> 15)
        permutation.control &= 0x80ff;
    compile_step(compiler, run_shuffle, out, in, count)->permutation = permutation;
}

Ref compile_dpp(Compiler *compiler, Ref source)
{
    Ref shuffled = compile_temporary(compiler, REF_VECTOR, MIN(source.dwords, 2));
    Permutation permutation = {
        .shuffle = SHUFFLE_DPP,
        .control = compile_field(compiler, OPND_DPP_CTRL, 0),
        .row_mask = compile_field(compiler, OPND_ROW_MASK, ALL_ROWS),
        .bank_mask = compile_field(compiler, OPND_BANK_MASK, ALL_ROWS),
        .zero_fills = compile_field(compiler, OPND_BOUND_CTRL, 0),
    };
    compile_shuffle(compiler, permutation, shuffled, REFS(source));
    return source.bytes ? ref_field(shuffled, 0, source.bytes) : shuffled;
}

/* Its operands are the result, the old value, the source, dpp8 and fi. */
static void compile_dpp8(Compiler *compiler)
{
    enum { FETCH_INACTIVE = 0xea };
    Permutation permutation = permutation_of(SHUFFLE_DPP8, 0);
    permutation.reads_inactive = compile_operand(compiler, 4).constant == FETCH_INACTIVE;
    compile_shuffle(compiler, permutation, compile_operand(compiler, 0),
                    REFS(compile_operand(compiler, 2), compile_operand(compiler, 3)));
}

static void compile_permute(Compiler *compiler)
{
    Opcode opcode = compiler->mi->opcode;
    Permutation permutation =
        permutation_of(opcode == OP_DS_PERMUTE_B32 ? SHUFFLE_SCATTER : SHUFFLE_GATHER,
                       compile_field(compiler, OPND_OFFSET, 0));
    permutation.reads_inactive = opcode_has(opcode, TRAIT_FETCHES_INACTIVE);
    compile_shuffle(compiler, permutation, compile_operand(compiler, 0),
                    REFS(compile_named(compiler, OPND_DATA0), compile_named(compiler, OPND_ADDR)));
}

static void compile_swizzle(Compiler *compiler)
{
    compile_shuffle(compiler,
                    permutation_of(SHUFFLE_SWIZZLE, compile_field(compiler, OPND_OFFSET, 0)),
                    compile_operand(compiler, 0), REFS(compile_named(compiler, OPND_ADDR)));
}

/* The two bits of op_sel are fi and bound_ctrl. */
static void permute_rows(Compiler *compiler, Shuffle shuffle)
{
    Ref out = compile_operand(compiler, 0);
    Ref in[] = {compile_named(compiler, OPND_SRC0), compile_named(compiler, OPND_SRC1),
                compile_named(compiler, OPND_SRC2)};
    Permutation permutation = permutation_of(shuffle, 0);
    permutation.reads_inactive =
        compile_field(compiler, OPND_SRC0_MODIFIERS, MODIFIER_OP_SEL) & MODIFIER_OP_SEL;
    permutation.zero_fills = compile_field(compiler, OPND_SRC1_MODIFIERS, 0) & MODIFIER_OP_SEL;
    compile_keep(compiler, out, compile_tied(compiler));
    compile_shuffle(compiler, permutation, out, in, instr_operand(compiler->mi, OPND_SRC2) ? 3 : 2);
}

static void compile_within_rows(Compiler *compiler)
{
    permute_rows(compiler, SHUFFLE_ROW);
}

static void compile_across_rows(Compiler *compiler)
{
    permute_rows(compiler, SHUFFLE_ACROSS_ROWS);
}

static void compile_across_halves(Compiler *compiler)
{
    permute_rows(compiler, SHUFFLE_HALVES);
}

void compile_row_swap(Compiler *compiler, RowSwap swap, const Ref out[2], const Ref in[2])
{
    enum { COLUMNS_0_TO_7 = 0x76543210, UPPER_HALF = 0xc, ODD_ROWS = 0xa };
    bool halves = swap.row == HALF_WAVE;
    Ref old[2];
    for (int i = 0; i < 2; i++) {
        old[i] = compile_temporary(compiler, REF_VECTOR, 1);
        compile_step(compiler, run_move, old[i], &in[i], 1)->whole_wave = true;
    }
    for (int i = 0; i < 2; i++) {
        Permutation permutation = permutation_of(halves ? SHUFFLE_HALVES : SHUFFLE_ACROSS_ROWS, 0);
        permutation.row_mask = (halves ? UPPER_HALF : ODD_ROWS) ^ (i ? ALL_ROWS : 0);
        permutation.reads_inactive = swap.reads_inactive;
        permutation.zero_fills = swap.zero_fills;
        compile_copy(compiler, out[i], old[i]);
        compile_shuffle(
            compiler, permutation, out[i],
            REFS(old[!i], ref_constant(COLUMNS_0_TO_7), ref_constant(COLUMNS_0_TO_7 | 0x88888888)));
    }
}

static void compile_swap_rows(Compiler *compiler)
{
    bool has_fields = instr_operand(compiler->mi, OPND_BOUND_CTRL);
    RowSwap swap = {opcode_is_variant(compiler->mi->opcode, VARIANT_SWAPS_HALVES) ? HALF_WAVE : 16,
                    has_fields && compile_operand(compiler, 4).constant,
                    compile_field(compiler, OPND_BOUND_CTRL, 0)};
    compile_row_swap(compiler, swap,
                     (Ref[]){compile_operand(compiler, 0), compile_operand(compiler, 1)},
                     (Ref[]){compile_operand(compiler, 2), compile_operand(compiler, 3)});
}

/* With `from_zero`, the first lane is folded into zero, and does not stand for itself. */
static void emit_reduction(Compiler *compiler, const char *family, Ref out, Ref value,
                           bool from_zero)
{
    compile_operation(compiler, family, out, (Ref[]){value, ref_constant(0)}, 1 + from_zero)->run =
        run_reduce;
}

void compile_reduction(Compiler *compiler, const char *family, Ref out, Ref value)
{
    emit_reduction(compiler, family, out, value, false);
}

static void compile_reduce(Compiler *compiler)
{
    static const struct {
        const char *family;
        Opcode opcode;
        bool from_zero;
    } reductions[] = {
        {"ADD_I32", OP_WAVE_REDUCE_ADD_PSEUDO_I32, false},
        {"ADD_U64", OP_WAVE_REDUCE_ADD_PSEUDO_U64, false},
        {"AND_B32", OP_WAVE_REDUCE_AND_PSEUDO_B32, false},
        {"AND_B64", OP_WAVE_REDUCE_AND_PSEUDO_B64, false},
        {"ADD_F32", OP_WAVE_REDUCE_FADD_PSEUDO_F32, false},
        {"MAX_F32", OP_WAVE_REDUCE_FMAX_PSEUDO_F32, false},
        {"MIN_F32", OP_WAVE_REDUCE_FMIN_PSEUDO_F32, false},
        {"SUB_F32", OP_WAVE_REDUCE_FSUB_PSEUDO_F32, true},
        {"MAX_I32", OP_WAVE_REDUCE_MAX_PSEUDO_I32, false},
        {"MAX_I64", OP_WAVE_REDUCE_MAX_PSEUDO_I64, false},
        {"MIN_I32", OP_WAVE_REDUCE_MIN_PSEUDO_I32, false},
        {"MIN_I64", OP_WAVE_REDUCE_MIN_PSEUDO_I64, false},
        {"OR_B32", OP_WAVE_REDUCE_OR_PSEUDO_B32, false},
        {"OR_B64", OP_WAVE_REDUCE_OR_PSEUDO_B64, false},
        {"SUB_I32", OP_WAVE_REDUCE_SUB_PSEUDO_I32, true},
        {"SUB_U64", OP_WAVE_REDUCE_SUB_PSEUDO_U64, true},
        {"MAX_U32", OP_WAVE_REDUCE_UMAX_PSEUDO_U32, false},
        {"MAX_U64", OP_WAVE_REDUCE_UMAX_PSEUDO_U64, false},
        {"MIN_U32", OP_WAVE_REDUCE_UMIN_PSEUDO_U32, false},
        {"MIN_U64", OP_WAVE_REDUCE_UMIN_PSEUDO_U64, false},
        {"XOR_B32", OP_WAVE_REDUCE_XOR_PSEUDO_B32, false},
        {"XOR_B64", OP_WAVE_REDUCE_XOR_PSEUDO_B64, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(reductions); i++)
        if (reductions[i].opcode == compiler->mi->opcode) {
            emit_reduction(compiler, reductions[i].family, compile_operand(compiler, 0),
                           compile_operand(compiler, 1), reductions[i].from_zero);
            return;
        }
    compile_refuse(compiler, "is not supported");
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

static void write_indexed(Compiler *compiler, Ref value, Ref index)
{
    Ref tuple = compile_operand(compiler, 0);
    unsigned dwords = opcode_is_variant(compiler->mi->opcode, VARIANT_INDEXES_PAIRS) ? 2 : 1;
    compile_keep(compiler, tuple, compile_operand(compiler, 1));
    compile_step(compiler, run_indexed_write, tuple,
                 REFS(ref_dwords(value, 0, dwords), index, first_element(compiler)));
}

static void compile_indirect_write(Compiler *compiler)
{
    write_indexed(compiler, compile_named(compiler, OPND_VAL), compile_named(compiler, OPND_IDX));
}

static void compile_write_by_m0(Compiler *compiler)
{
    write_indexed(compiler, compile_operand(compiler, 2), compile_physical(REG_M0));
}

static void compile_write_by_operand(Compiler *compiler)
{
    write_indexed(compiler, compile_operand(compiler, 2), compile_operand(compiler, 3));
}

/* The tuple that M0 indexes is among the implicit operands. If it is not, a physical register may
 * lead to any that follows it. */
static Ref tuple_around(Compiler *compiler, Ref element)
{
    FOR_OPERANDS (op, compiler->mi) {
        Ref tuple =
            operand_is_reg(op) && op->flags & REG_IMPLICIT ? compile_ref(compiler, op) : (Ref){0};
        if (tuple.kind == element.kind && element.slot - tuple.slot < tuple.dwords)
            return tuple;
    }
    unsigned end = element.kind == REF_VECTOR ? PHYSICAL_VECTORS : DWORD_TTMP0;
    if (element.slot >= end)
        compile_refuse(compiler, "does not say which registers it may reach");
    else
        element.dwords = end - element.slot;
    return element;
}

static void read_relative(Compiler *compiler, Ref out, Ref element, Ref index)
{
    Ref tuple = tuple_around(compiler, element);
    compile_step(compiler, run_indexed_read, out,
                 REFS(tuple, index, ref_constant(element.slot - tuple.slot)));
}

static void write_relative(Compiler *compiler, Ref element, Ref value, Ref index)
{
    Ref tuple = tuple_around(compiler, element);
    compile_step(
        compiler, run_indexed_write, tuple,
        REFS(ref_dwords(value, 0, element.dwords), index, ref_constant(element.slot - tuple.slot)));
}

/* In the mode that S_SET_GPR_IDX_ON sets, the index is the low byte of M0. */
static Ref relative_index(const Compiler *compiler)
{
    Opcode opcode = compiler->mi->opcode;
    bool by_mode = opcode == OP_V_MOV_B32_indirect_read || opcode == OP_V_MOV_B32_indirect_write;
    return by_mode ? ref_field(compile_physical(REG_M0), 0, 1) : compile_physical(REG_M0);
}

static void compile_relative_read(Compiler *compiler)
{
    read_relative(compiler, compile_operand(compiler, 0), compile_operand(compiler, 1),
                  relative_index(compiler));
}

static void compile_relative_write(Compiler *compiler)
{
    write_relative(compiler, compile_operand(compiler, 0), compile_operand(compiler, 1),
                   relative_index(compiler));
}

/* M0 may hold two indices of ten bits, for the source and for the result. */
static void compile_relative_move(Compiler *compiler)
{
    Opcode opcode = compiler->mi->opcode;
    Ref m0 = compile_physical(REG_M0), indices[] = {m0, m0}, moved[2];
    bool swaps = opcode == OP_V_SWAPREL_B32;
    Ref places[] = {compile_operand(compiler, 1), compile_operand(compiler, 0)};
    for (unsigned i = 0; i < 2; i++) {
        if (!opcode_is_variant(opcode, VARIANT_ONE_INDEX)) {
            indices[i] = compile_temporary(compiler, REF_SCALAR, 1);
            compile_operation(compiler, "V_BFE_U32", indices[i],
                              REFS(m0, ref_constant(i ? 16 : 0), ref_constant(10)));
        }
        moved[i] = compile_temporary(compiler, places[i].kind, 1);
        if (!i || swaps)
            read_relative(compiler, moved[i], places[i], indices[i]);
    }
    for (unsigned i = 0; i <= swaps; i++)
        write_relative(compiler, places[!i], moved[i], indices[!i]);
}

static void compile_set_m0(Compiler *compiler)
{
    compile_copy(compiler, compile_physical(REG_M0), compile_operand(compiler, 0));
}

static void insert_in_m0(Compiler *compiler, uint32_t mask, Ref bits)
{
    Ref m0 = compile_physical(REG_M0);
    compile_operation(compiler, "V_BFI_B32", m0, REFS(ref_constant(mask), bits, m0));
}

/* M0 has the index in bits 0 to 7, and the operands that it applies to in bits 12 to 15. */
static void compile_index_mode(Compiler *compiler)
{
    Opcode opcode = compiler->mi->opcode;
    if (opcode != OP_S_SET_GPR_IDX_MODE)
        insert_in_m0(compiler, 0xff, compile_operand(compiler, 0));
    if (opcode != OP_S_SET_GPR_IDX_IDX)
        insert_in_m0(
            compiler, 0xf000,
            ref_constant((compile_operand(compiler, opcode == OP_S_SET_GPR_IDX_ON).constant & 0xf)
                         << 12));
}

const OpcodeRow lane_rows[] = {
    {"V_READLANE_B32 V_READFIRSTLANE_B32 SI_RESTORE_S32_FROM_VGPR", compile_read_lane, false},
    {"V_WRITELANE_B32 SI_SPILL_S32_TO_VGPR", compile_write_lane, false},
    {"DS_PERMUTE_B32 DS_BPERMUTE_*", compile_permute, false},
    {"V_MOV_B32_dpp8_*", compile_dpp8, false},
    {"DS_SWIZZLE_B32", compile_swizzle, false},
    {"V_PERMLANE16_SWAP_B32 V_PERMLANE32_SWAP_B32", compile_swap_rows, false},
    {"V_PERMLANE16_B32 V_PERMLANE16_VAR_B32", compile_within_rows, false},
    {"V_PERMLANEX16_*", compile_across_rows, false},
    {"V_PERMLANE64_B32", compile_across_halves, false},
    {"WAVE_REDUCE_FADD* WAVE_REDUCE_FSUB*", compile_reduce, true},
    {"WAVE_REDUCE_*", compile_reduce, false},
    {"SI_INDIRECT_SRC_* V_INDIRECT_REG_READ_*", compile_indirect_read, false},
    {"SI_INDIRECT_DST_*", compile_indirect_write, false},
    {"*_INDIRECT_REG_WRITE_MOVREL_*", compile_write_by_m0, false},
    {"V_INDIRECT_REG_WRITE_GPR_IDX_*", compile_write_by_operand, false},
    {"V_MOVRELS_B32_e32 V_MOVRELS_B32_e64 S_MOVRELS_B* V_MOV_B32_indirect_read",
     compile_relative_read, false},
    {"V_MOVRELD_B32_e32 V_MOVRELD_B32_e64 S_MOVRELD_B* V_MOV_B32_indirect_write",
     compile_relative_write, false},
    {"V_MOVRELSD_*_e32 V_MOVRELSD_*_e64 S_MOVRELSD_2_B32 V_SWAPREL_B32", compile_relative_move,
     false},
    {"SI_INIT_M0", compile_set_m0, false},
    {"S_SET_GPR_IDX_ON S_SET_GPR_IDX_IDX S_SET_GPR_IDX_MODE", compile_index_mode, false},
    {0},
};
