/* Branches, exec, barriers, messages and the hardware registers. */
#include "function/occupancy.h"
#include "function/version.h"
#include "text/header.h"
#include "wave/compile/compile.h"

enum {
    HARDWARE_MODE = 1, /* a register's number for S_SETREG */
    MESSAGE_FREE_VGPRS = 3,
    HARDWARE_APERTURES = 15,
    TRAP_FOR_DEBUGGER = 3,
    WORK_GROUP_BARRIER = -1,
};

void compile_jump(Compiler *compiler, StepRun *run, const Block *target, Ref condition)
{
    if (!target || !target->placed)
        compile_refuse(compiler, "has no block to go to");
    else
        compile_step(compiler, run, (Ref){0}, REFS(condition))->block =
            compiler->block_indices[target->id];
}

static void emit_branch(Compiler *compiler, StepRun *run, Ref condition)
{
    const Block *target = NULL;
    FOR_OPERANDS (op, compiler->mi) {
        target = op->kind == OPERAND_BLOCK ? op->block : target;
        if (operand_is_use(op) && op->flags & REG_IMPLICIT && op->flags & REG_UNDEF &&
            !reg_overlaps(op->reg, REG_EXEC))
            condition.flags |= REF_UNDEF;
    }
    compile_jump(compiler, run, target, condition);
}

void compile_branch(Compiler *compiler)
{
    Ref exec = compile_exec(compiler), vcc = compile_vcc(compiler), scc = compile_physical(REG_SCC);
    switch (compiler->mi->opcode) {
    case OP_S_BRANCH:
    case OP_S_BRANCH_pad_s_nop: emit_branch(compiler, run_jump, (Ref){0}); break;
    case OP_S_CBRANCH_SCC0:
    case OP_S_CBRANCH_SCC0_pad_s_nop: emit_branch(compiler, run_jump_if_zero, scc); break;
    case OP_S_CBRANCH_SCC1:
    case OP_S_CBRANCH_SCC1_pad_s_nop: emit_branch(compiler, run_jump_unless_zero, scc); break;
    case OP_SI_BR_UNDEF:
        emit_branch(compiler, run_jump_unless_zero, ref_with(scc, REF_UNDEF));
        break;
    case OP_S_CBRANCH_VCCZ:
    case OP_S_CBRANCH_VCCZ_pad_s_nop: emit_branch(compiler, run_jump_if_zero, vcc); break;
    case OP_S_CBRANCH_VCCNZ:
    case OP_S_CBRANCH_VCCNZ_pad_s_nop: emit_branch(compiler, run_jump_unless_zero, vcc); break;
    case OP_S_CBRANCH_EXECZ:
    case OP_S_CBRANCH_EXECZ_pad_s_nop:
    case OP_SI_IF:
    case OP_SI_ELSE: emit_branch(compiler, run_jump_if_zero, exec); break;
    default: emit_branch(compiler, run_jump_unless_zero, exec);
    }
}

/* Branch relaxation computes an address, and leaves the block with one successor. */
void compile_long_branch(Compiler *compiler)
{
    const BlockHead *head = compiler->mi->block->head;
    if (!head->successor_count && compiler->mi->opcode == OP_S_SETPC_B64)
        compile_return(compiler);
    else
        compile_jump(compiler, run_jump, head->successor_count == 1 ? head->successors[0].to : NULL,
                     (Ref){0});
}

void compile_restore_exec(Compiler *compiler, Ref saved)
{
    Ref exec = compile_exec(compiler);
    bool is_else = compiler->mi->opcode == OP_SI_ELSE;
    if (is_else)
        compile_copy(compiler, saved, exec);
    compile_mask_operation(compiler, "OR", exec, exec, compile_operand(compiler, is_else));
}

void compile_masking(Compiler *compiler, Ref saved)
{
    Ref exec = compile_exec(compiler), mask = compile_operand(compiler, 0);
    Ref staying = compile_temporary(compiler, REF_SCALAR, exec.dwords);
    switch (compiler->mi->opcode) {
    case OP_SI_IF:
        compile_mask_operation(compiler, "AND", staying, exec, compile_operand(compiler, 1));
        compile_mask_operation(compiler, "XOR", mask, staying, exec);
        compile_copy(compiler, exec, staying);
        break;
    case OP_SI_ELSE:
        compile_mask_operation(compiler, "AND", mask, exec, saved);
        compile_mask_operation(compiler, "XOR", exec, exec, mask);
        break;
    default: compile_mask_operation(compiler, "ANDN2", exec, exec, mask);
    }
}

void compile_if_break(Compiler *compiler)
{
    Ref exec = compile_exec(compiler),
        leaving = compile_temporary(compiler, REF_SCALAR, exec.dwords);
    compile_mask_operation(compiler, "AND", leaving, exec, compile_operand(compiler, 1));
    compile_mask_operation(compiler, "OR", compile_operand(compiler, 0), leaving,
                           compile_operand(compiler, 2));
}

static void emit_showing(Compiler *compiler, StepRun *run, const char *words, const GArray *in)
{
    compile_step(compiler, run, (Ref){0}, (Ref *)in->data, in->len)->words = words;
}

void compile_end(Compiler *compiler)
{
    g_autoptr(GArray) results = compile_implicits(compiler, false);
    emit_showing(compiler, run_end, "the end", results);
}

void compile_trap(Compiler *compiler)
{
    bool goes_on = compile_field(compiler, OPND_SIMM16, 0) == TRAP_FOR_DEBUGGER;
    compile_step(compiler, goes_on ? run_show : run_end, (Ref){0}, NULL, 0)->words =
        goes_on ? "a debugger's trap" : "a trap";
}

void compile_unreachable(Compiler *compiler)
{
    compile_step(compiler, run_unreachable, (Ref){0}, NULL, 0);
}

void compile_nothing(G_GNUC_UNUSED Compiler *compiler)
{
}

void compile_barrier(Compiler *compiler)
{
    compile_signal(compiler);
    compile_wait(compiler);
}

void compile_signal(Compiler *compiler)
{
    compiler->program->synchronizes = true;
    compile_step(compiler, run_signal, (Ref){0}, NULL, 0);
}

void compile_wait(Compiler *compiler)
{
    compile_step(compiler, run_wait, (Ref){0}, NULL, 0);
}

void compile_fence(Compiler *compiler)
{
    compiler->program->keeps_fences = true;
    compile_step(compiler, run_fence, (Ref){0}, REFS(compile_operand(compiler, 0)));
}

void compile_cache_control(Compiler *compiler)
{
    compile_step(compiler, run_cache_control, (Ref){0}, NULL, 0);
}

void compile_wave_barrier(Compiler *compiler)
{
    compile_step(compiler, run_wave_barrier, (Ref){0}, NULL, 0);
}

/* Tests make and use values with the implicit operands of S_NOP. */
void compile_nop(Compiler *compiler)
{
    g_autoptr(GArray) uses = compile_implicits(compiler, false);
    g_autoptr(GArray) defs = compile_implicits(compiler, true);
    if (uses->len)
        emit_showing(compiler, run_show, "a use", uses);
    for (unsigned i = 0; i < defs->len; i++)
        compile_step(compiler, run_receive, g_array_index(defs, Ref, i), NULL, 0);
}

void compile_message(Compiler *compiler)
{
    Ref message = compile_operand(compiler, 0);
    if (message.constant != MESSAGE_FREE_VGPRS || compiler->fn->gpu.generation < 11)
        compile_step(compiler, run_show, (Ref){0},
                     REFS(ref_dwords(message, 0, 1), compile_physical(REG_M0)))
            ->words = "a message";
}

/* For what acts on hardware that is not modelled: it shows its operands, and its results are
 * inputs. */
void compile_opaque(Compiler *compiler)
{
    const Instr *mi = compiler->mi;
    g_autoptr(GArray) in = g_array_new(false, false, sizeof(Ref));
    for (int i = opcode_def_count(mi->opcode); i < opcode_operand_count(mi->opcode); i++) {
        Ref operand = compile_operand(compiler, i);
        /* From gfx90a on, its data is in a pair only to be aligned. */
        if (opcode_has(mi->opcode, TRAIT_GWS))
            operand.dwords = MIN(operand.dwords, 1);
        g_array_append_val(in, operand);
    }
    if (instr_reads(mi, REG_M0))
        g_array_append_vals(in, (Ref[]){compile_physical(REG_M0)}, 1);
    Span family = compiler->decoded->family;
    compile_tag(compiler, family);
    emit_showing(compiler, run_show, arena_string(&compiler->program->arena, family), in);
    FOR_OPERANDS (op, mi)
        if (operand_is_def(op) && (!(op->flags & REG_IMPLICIT) || op->reg == REG_SCC))
            compile_step(compiler, run_result, compile_ref(compiler, op), NULL, 0)->tag =
                (op - mi->operands) * TEMPORARY_SLOTS;
}

/* gfx12 has a barrier's two halves as instructions, and other barriers than the work-group's. */
void compile_split_barrier(Compiler *compiler)
{
    const Instr *mi = compiler->mi;
    bool is_named = instr_explicit_count(mi) && operand_is_imm(&mi->operands[0]) &&
                    (int16_t)mi->operands[0].imm != WORK_GROUP_BARRIER;
    if (is_named || opcode_has(mi->opcode, TRAIT_BARRIER_QUERY))
        compile_opaque(compiler);
    if (!is_named && mi->opcode == OP_S_BARRIER_WAIT)
        compile_wait(compiler);
    else if (!is_named)
        compile_signal(compiler);
}

void compile_zero(Compiler *compiler)
{
    compile_copy(compiler, compile_operand(compiler, 0), ref_constant(0));
}

/* A log may not say what the size is. */
void compile_static_lds_size(Compiler *compiler)
{
    unsigned size = occupancy_limits(compiler->fn)->lds;
    bool is_known = size || header_info(compiler->fn, "ldsSize");
    compile_copy(compiler, compile_operand(compiler, 0),
                 ref_with(ref_constant(size), is_known ? 0 : REF_UNDEF));
}

void compile_clock(Compiler *compiler)
{
    compile_step(compiler, run_receive, compile_operand(compiler, 0), NULL, 0);
}

void compile_success(Compiler *compiler)
{
    compile_copy(compiler, compile_physical(REG_SCC), ref_constant(1));
}

void compile_pc_relative(Compiler *compiler)
{
    const Instr *mi = compiler->mi;
    if (mi->operands[1].kind != OPERAND_SYMBOL) {
        compile_refuse(compiler, "has no symbol");
        return;
    }
    /* Before LLVM 18 the operand already allows for the distance from the PC to the literal. */
    uint64_t address = compile_symbol(compiler, mi->operands[1].symbol) -
                       (version_of(compiler->fn) < 18 ? DWORD_BYTES : 0);
    bool is_short = mi->opcode == OP_SI_PC_ADD_REL_OFFSET && operand_is_imm(&mi->operands[2]);
    compile_copy(compiler, compile_operand(compiler, 0),
                 ref_constant(is_short ? (uint32_t)address : address));
}

/* Some bits of a hardware register, as S_SETREG and S_GETREG name them. */
typedef struct HardwareField {
    unsigned number, first, bits;
} HardwareField;

static HardwareField hardware_field(Compiler *compiler)
{
    enum { ROUNDING_BITS = 4 };
    uint16_t code = compile_field(compiler, OPND_SIMM16, 0);
    if (compiler->mi->opcode == OP_S_ROUND_MODE || compiler->mi->opcode == OP_S_DENORM_MODE)
        return (HardwareField){HARDWARE_MODE,
                               compiler->mi->opcode == OP_S_ROUND_MODE ? 0 : ROUNDING_BITS,
                               ROUNDING_BITS};
    return (HardwareField){code & 63, code >> 6 & 31, (code >> 11) + 1};
}

/* The compiler itself clears the trap status, and sets the flat scratch base and the scheduling
 * mode. */
static void show_hardware_write(Compiler *compiler, HardwareField field)
{
    enum { TRAP_STATUS = 3, FLAT_SCRATCH = 20, SCHEDULING_MODE = 26 };
    if (field.number == TRAP_STATUS || field.number - FLAT_SCRATCH < 2 ||
        field.number == SCHEDULING_MODE)
        return;
    Ref value = compile_temporary(compiler, REF_SCALAR, 1);
    compile_operation(compiler, "S_AND_B32", value,
                      REFS(compile_operand(compiler, 0), ref_constant(low_bits(field.bits))));
    compile_step(compiler, run_show, (Ref){0},
                 REFS(value, ref_constant((uint16_t)compile_field(compiler, OPND_SIMM16, 0))))
        ->words = "a write to a hardware register";
}

void compile_set_mode(Compiler *compiler)
{
    HardwareField field = hardware_field(compiler);
    Ref mode = compile_physical(REG_MODE), shifted = compile_temporary(compiler, REF_SCALAR, 1);
    if (field.number != HARDWARE_MODE) {
        show_hardware_write(compiler, field);
        return;
    }
    compile_operation(compiler, "S_LSHL_B32", shifted,
                      REFS(compile_operand(compiler, 0), ref_constant(field.first)));
    compile_operation(compiler, "V_BFI_B32", mode,
                      REFS(ref_constant(low_bits(field.bits) << field.first), shifted, mode));
}

/* The hardware registers other than the mode and the apertures read as zero. */
void compile_get_register(Compiler *compiler)
{
    HardwareField field = hardware_field(compiler);
    uint32_t apertures = address_in(REGION_PRIVATE, 0) >> 48 | address_in(REGION_LOCAL, 0) >> 32;
    Ref source = field.number == HARDWARE_MODE
                     ? compile_physical(REG_MODE)
                     : ref_constant(field.number == HARDWARE_APERTURES ? apertures : 0);
    compile_operation(compiler, "S_BFE_U32", compile_operand(compiler, 0),
                      REFS(source, ref_constant(field.first | field.bits << 16)));
}
