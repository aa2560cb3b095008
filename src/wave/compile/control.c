/* Branches, calls, exec and the mode register. */
#include "wave/compile/compile.h"

enum {
    HARDWARE_MODE = 1, /* a register's number for S_SETREG */
    MESSAGE_FREE_VGPRS = 3,
    ASSEMBLY_HAS_SIDE_EFFECTS = 1,
    RETURN_ADDRESS = 0x5eed,
};

void compile_jump(Compiler *compiler, StepRun *run, const Block *target, Ref condition)
{
    if (!target || !target->placed)
        compile_refuse(compiler, "has no block to go to");
    else
        compile_step(compiler, run, (Ref){0}, REFS(condition))->block =
            compiler->block_indices[target->id];
}

static Ref branch_condition(Compiler *compiler, Span family)
{
    Ref condition = span_find(family, "VCC") ? compile_vcc(compiler)
                    : span_find(family, "SCC") || span_find(family, "UNDEF")
                        ? compile_physical(REG_SCC)
                        : compile_exec(compiler);
    FOR_OPERANDS (op, compiler->mi)
        if (operand_is_use(op) && op->flags & REG_IMPLICIT && op->flags & REG_UNDEF &&
            !reg_overlaps(op->reg, REG_EXEC))
            condition.flags |= REF_UNDEF;
    return condition;
}

void compile_branch(Compiler *compiler)
{
    Span family = compiler->decoded->family;
    const Block *target = NULL;
    FOR_OPERANDS (op, compiler->mi)
        target = op->kind == OPERAND_BLOCK ? op->block : target;
    bool if_zero =
        words_have("S_CBRANCH_SCC0 S_CBRANCH_VCCZ S_CBRANCH_EXECZ SI_IF SI_ELSE", family);
    compile_jump(compiler,
                 span_is(family, "S_BRANCH") ? run_jump
                 : if_zero                   ? run_jump_if_zero
                                             : run_jump_unless_zero,
                 target, branch_condition(compiler, family));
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

void compile_enter_strict(Compiler *compiler)
{
    Ref exec = compile_exec(compiler);
    compile_copy(compiler, compile_operand(compiler, 0), exec);
    if (compiler->mi->opcode == OP_ENTER_STRICT_WWM)
        compile_copy(compiler, exec, ref_constant(-1));
    else
        compile_mask_operation(compiler, "WQM", exec, exec, (Ref){0});
}

void compile_set_exec(Compiler *compiler)
{
    compile_copy(compiler, compile_exec(compiler),
                 compile_operand(compiler, opcode_def_count(compiler->mi->opcode)));
}

static const CallSite *call_site(Compiler *compiler)
{
    Arena *arena = &compiler->program->arena;
    g_autoptr(GArray) results = compile_implicits(compiler, true);
    CallSite *site = ARENA_NEW(arena, CallSite, 1);
    FOR_OPERANDS (op, compiler->mi) {
        if (op->kind == OPERAND_SYMBOL)
            site->callee = op->symbol->name;
        /* A mask with no name may have been cut short, as dumps do. */
        if (op->kind == OPERAND_REG_MASK && op->mask->name)
            site->mask = op->mask;
    }
    site->results =
        results->len ? arena_copy(arena, results->data, results->len * sizeof(Ref)) : NULL;
    site->result_count = results->len;
    site->is_tail = instr_is(compiler->mi, IS_RETURN);
    return site;
}

void compile_call(Compiler *compiler)
{
    int defs = opcode_def_count(compiler->mi->opcode);
    const CallSite *site = call_site(compiler);
    g_autoptr(GArray) in = compile_implicits(compiler, false);
    Ref address = compile_operand(compiler, defs);
    g_array_prepend_val(in, address);
    compile_step(compiler, run_call, (Ref){0}, (Ref *)in->data, in->len)->call = site;
    if (defs)
        compile_copy(compiler, compile_operand(compiler, 0),
                     ref_with(ref_constant(RETURN_ADDRESS), REF_UNDEF));
}

static void emit_showing(Compiler *compiler, StepRun *run, const char *words, const GArray *in)
{
    compile_step(compiler, run, (Ref){0}, (Ref *)in->data, in->len)->words = words;
}

static void emit_ending(Compiler *compiler, StepRun *run, const char *words)
{
    g_autoptr(GArray) results = compile_implicits(compiler, false);
    emit_showing(compiler, run, words, results);
}

void compile_return(Compiler *compiler)
{
    emit_ending(compiler, run_return, "the end");
}

void compile_end(Compiler *compiler)
{
    emit_ending(compiler, run_end, "the end");
}

void compile_trap(Compiler *compiler)
{
    compile_step(compiler, run_end, (Ref){0}, NULL, 0)->words = "a trap";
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
        compile_step(compiler, run_show, (Ref){0}, REFS(ref_dwords(message, 0, 1)))->words =
            "a message";
}

void compile_clock(Compiler *compiler)
{
    compile_step(compiler, run_receive, compile_operand(compiler, 0), NULL, 0);
}

void compile_success(Compiler *compiler)
{
    compile_copy(compiler, compile_physical(REG_SCC), ref_constant(1));
}

static bool is_data(const Operand *op)
{
    return operand_is_reg(op) && op->reg && !reg_overlaps(op->reg, REG_EXEC) && op->reg != REG_MODE;
}

/* Assembly with no text passes each tied input through. */
static void compile_empty_assembly(Compiler *compiler)
{
    const Instr *mi = compiler->mi;
    for (int i = 0; i < mi->count; i++) {
        int def = operand_is_use(&mi->operands[i]) ? instr_tied_def(mi, i) : -1;
        if (def >= 0)
            compile_keep(compiler, compile_operand(compiler, def), compile_operand(compiler, i));
    }
}

/* With side effects it is like a call. Without, it may be moved or merged, like any function. */
void compile_assembly(Compiler *compiler)
{
    const Instr *mi = compiler->mi;
    const Operand *text =
        mi->count > 1 && mi->operands[0].kind == OPERAND_SYMBOL ? &mi->operands[0] : NULL;
    const char *source = text && text->symbol->name ? text->symbol->name : "?";
    if (!*source) {
        compile_empty_assembly(compiler);
        return;
    }
    bool is_pure = text && operand_is_imm(&text[1]) && !(text[1].imm & ASSEMBLY_HAS_SIDE_EFFECTS);
    g_autoptr(GArray) in = g_array_new(false, false, sizeof(Ref));
    FOR_OPERANDS (op, mi)
        if (is_data(op) && !(op->flags & (REG_DEF | REG_IMPLICIT))) {
            Ref ref = compile_ref(compiler, op);
            g_array_append_val(in, ref);
        }
    uint64_t tag = compile_tag(compiler, span_of(source));
    Ref digest = compile_temporary(compiler, REF_VECTOR, 1);
    if (is_pure)
        compile_step(compiler, run_hash, digest, (Ref *)in->data, in->len)->tag = tag;
    else
        emit_showing(compiler, run_show, "inline assembly", in);
    FOR_OPERANDS (op, mi)
        if (is_data(op) && operand_is_def(op))
            compile_step(compiler, is_pure ? run_hash : run_receive, compile_ref(compiler, op),
                         REFS(digest))
                ->tag = scramble(tag, op - mi->operands);
}

void compile_get_pc(Compiler *compiler)
{
    compile_copy(compiler, compile_operand(compiler, 0), ref_constant(0));
}

void compile_pc_relative(Compiler *compiler)
{
    const Instr *mi = compiler->mi;
    if (mi->operands[1].kind != OPERAND_SYMBOL) {
        compile_refuse(compiler, "has no symbol");
        return;
    }
    uint64_t address = compile_symbol(compiler, mi->operands[1].symbol);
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

void compile_set_mode(Compiler *compiler)
{
    HardwareField field = hardware_field(compiler);
    Ref mode = compile_physical(REG_MODE), shifted = compile_temporary(compiler, REF_SCALAR, 1);
    if (field.number != HARDWARE_MODE)
        return;
    compile_operation(compiler, "S_LSHL_B32", shifted,
                      REFS(compile_operand(compiler, 0), ref_constant(field.first)));
    compile_operation(compiler, "V_BFI_B32", mode,
                      REFS(ref_constant(low_bits(field.bits) << field.first), shifted, mode));
}

/* The other hardware registers read as zero. */
void compile_get_register(Compiler *compiler)
{
    HardwareField field = hardware_field(compiler);
    Ref source = field.number == HARDWARE_MODE ? compile_physical(REG_MODE) : ref_constant(0);
    compile_operation(compiler, "S_BFE_U32", compile_operand(compiler, 0),
                      REFS(source, ref_constant(field.first | field.bits << 16)));
}
