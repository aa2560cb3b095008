/* COPY and the other instructions that only put values in registers. */
#include "analysis/exec/whole_wave.h"
#include "text/header.h"
#include "wave/compile/compile.h"

static bool is_scc(Ref ref)
{
    return ref.kind == REF_SCALAR && ref.slot == SLOT_SCC;
}

static bool is_virtual_scalar(Ref ref)
{
    return ref.kind == REF_SCALAR && ref.slot >= PHYSICAL_SCALARS;
}

/* SelectionDAG keeps a condition in a virtual register as a mask of lanes. GlobalISel, and any
 * physical register, has 0 or 1. */
static void copy_condition(Compiler *compiler, Ref to, Ref from)
{
    Ref exec = compile_exec(compiler);
    bool has_masks = !header_flag(compiler->fn, "regBankSelected", false);
    if (is_scc(from))
        compile_operation(
            compiler, to.dwords > 1 ? "S_CSELECT_B64" : "S_CSELECT_B32", to,
            REFS(ref_constant(has_masks && is_virtual_scalar(to) ? -1 : 1), ref_constant(0), from));
    else if (has_masks && is_virtual_scalar(from) && from.dwords == exec.dwords)
        compile_mask_operation(compiler, "AND", (Ref){0}, from, exec)->flag = to;
    else
        compile_operation(compiler, "S_MOV_B64", (Ref){0}, REFS(from))->flag = to;
}

void compile_copy(Compiler *compiler, Ref to, Ref from)
{
    Ref vcc = compile_vcc(compiler);
    bool narrows = to.kind == REF_SCALAR && from.kind == REF_VECTOR;
    if (is_scc(to) != is_scc(from) && to.kind == REF_SCALAR) {
        copy_condition(compiler, to, from);
        return;
    }
    if (narrows && from.flags & REF_BOOLEAN)
        to.flags |= REF_MASK | REF_SPOILS;
    else if (narrows && to.slot == vcc.slot && to.dwords == vcc.dwords && from.dwords == 1)
        to.flags |= REF_MASK;
    else if (to.flags & REF_BOOLEAN && from.kind != REF_VECTOR && !is_scc(from))
        from.flags |= REF_MASK;
    else if (from.bytes && !to.bytes)
        to = ref_with(ref_field(to, 0, 2), REF_SPOILS);
    else if (from.kind)
        to.dwords = MIN(to.dwords, from.dwords);
    compiler->program->has_illegal_copies |=
        narrows && is_virtual_scalar(to) && !(to.flags & REF_MASK);
    compile_step(compiler, run_move, to, REFS(from));
}

void compile_keep(Compiler *compiler, Ref to, Ref old)
{
    if (old.kind && (old.kind != to.kind || old.slot != to.slot))
        compile_copy(compiler, to, old);
}

void compile_plain_copy(Compiler *compiler)
{
    compile_copy(compiler, compile_operand(compiler, 0), compile_operand(compiler, 1));
}

void compile_whole_wave_copy(Compiler *compiler)
{
    compiler->whole_wave = true;
    compile_plain_copy(compiler);
}

void compile_predicated_copy(Compiler *compiler)
{
    for (int i = 0; i < 2; i++) {
        const Operand *op = &compiler->mi->operands[i];
        compiler->whole_wave |=
            operand_is_reg(op) && op->reg && whole_wave_reason(compiler->fn, op->reg);
    }
    compile_plain_copy(compiler);
}

void compile_undefined(Compiler *compiler)
{
    compile_step(compiler, run_forget, compile_operand(compiler, 0), NULL, 0);
}

/* It emits no code, so its result has a value only if that is there already. */
void compile_kill(Compiler *compiler)
{
    const Instr *mi = compiler->mi;
    if (!mi->count || !operand_is_def(&mi->operands[0]) || mi->operands[0].flags & REG_IMPLICIT)
        return;
    FOR_OPERANDS (op, mi)
        if (operand_reads(op) && reg_overlaps(op->reg, mi->operands[0].reg))
            return;
    compile_undefined(compiler);
}

static SubReg subreg_at(Compiler *compiler, int index)
{
    const Operand *op =
        index < compiler->mi->count ? &compiler->mi->operands[index] : &(Operand){0};
    SubReg subreg = op->kind == OPERAND_SUBREG_INDEX ? op->subreg
                    : operand_is_imm(op)             ? subreg_of_llvm_index(op->imm)
                                                     : 0;
    if (!subreg)
        compile_refuse(compiler, "lacks a subregister index");
    return subreg;
}

static void copy_into_part(Compiler *compiler, int source)
{
    Ref part = ref_part(compile_operand(compiler, 0), subreg_at(compiler, source + 1));
    compile_copy(compiler, part, compile_operand(compiler, source));
}

void compile_sequence(Compiler *compiler)
{
    int count = instr_explicit_count(compiler->mi);
    for (int i = 1; i < count; i += 2)
        copy_into_part(compiler, i);
}

void compile_insert(Compiler *compiler)
{
    compile_keep(compiler, compile_operand(compiler, 0), compile_operand(compiler, 1));
    copy_into_part(compiler, 2);
}

void compile_widen(Compiler *compiler)
{
    copy_into_part(compiler, 2);
}

void compile_extract(Compiler *compiler)
{
    compile_copy(compiler, compile_operand(compiler, 0),
                 ref_part(compile_operand(compiler, 1), subreg_at(compiler, 2)));
}

/* Two copies at once. */
static void copy_both(Compiler *compiler, const Ref *to, const Ref *from)
{
    Ref first = compile_temporary(compiler, REF_VECTOR, 1);
    compile_copy(compiler, first, from[0]);
    compile_copy(compiler, to[1], from[1]);
    compile_copy(compiler, to[0], first);
}

void compile_swap(Compiler *compiler)
{
    copy_both(compiler, (Ref[]){compile_operand(compiler, 0), compile_operand(compiler, 1)},
              (Ref[]){compile_operand(compiler, 2), compile_operand(compiler, 3)});
}

void compile_move_pair(Compiler *compiler)
{
    Ref result = compile_operand(compiler, 0), to[2], from[2];
    for (unsigned half = 0; half < 2; half++) {
        bool high = compile_field(compiler, OPND_SRC0_MODIFIERS + half, 0) & MODIFIER_OP_SEL;
        to[half] = ref_dwords(result, half, 1);
        from[half] = ref_dwords(compile_named(compiler, OPND_SRC0 + half), high, 1);
    }
    copy_both(compiler, to, from);
}

void compile_conditional_move(Compiler *compiler)
{
    Ref result = compile_operand(compiler, 0), source = compile_operand(compiler, 1);
    if (compiler->mi->opcode == OP_S_CMOVK_I32)
        source.constant = (int16_t)source.constant;
    compile_operation(compiler, result.dwords > 1 ? "S_CSELECT_B64" : "S_CSELECT_B32", result,
                      REFS(source, result, compile_physical(REG_SCC)));
}
