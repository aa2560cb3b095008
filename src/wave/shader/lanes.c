/* The pseudos that decide which lanes run, and the hooks that carry out a LanePlan.
 *
 * Until si-wqm has run, the mask of live lanes is a register of the compiler's own. A kill takes
 * lanes out of it and of exec. A demote leaves them in exec as helpers, while their quad has a live
 * lane. The wave ends when no lane is alive. */
#include "wave/shader/shader.h"

#include "analysis/cfg/cfg.h"
#include "llvmir/attributes.h"
#include "wave/shader/plan.h"

typedef struct Shader {
    LanePlan plan;
    Ref live, entry_exec;
    Ref saved_exec, lacks_neighbours; /* across one instruction */
    bool restores_exec;
    bool may_have_helpers; /* in exec, at this point of the block */
} Shader;

static Ref mask_temporary(Compiler *compiler)
{
    return compile_temporary(compiler, REF_SCALAR, compile_exec(compiler).dwords);
}

static LaneMask read_mask(Machine *machine, const Ref *ref)
{
    Word low = machine_read_word(machine, ref, 0), high = machine_read_word(machine, ref, 1);
    if (low.undefined | high.undefined)
        machine_fault(machine, "a kill depends on an undefined value",
                      join_dwords(low.undefined, high.undefined));
    return join_dwords(low.value, high.value);
}

static void run_end_if_none(Machine *machine, const Step *step)
{
    if (read_mask(machine, &step->in[0]) || machine->state != RUN_GOING)
        return;
    for (unsigned dword = 0; dword < step->out.dwords; dword++)
        machine_write_word(machine, &step->out, dword, (Word){0, 0});
    run_end(machine, &(Step){.words = "the end"});
}

/* A geometry shader has to run on to its last message. */
static void end_if_none(Compiler *compiler, Ref lanes)
{
    if (ir_calling_convention(ir_function_of(compiler->fn)) != CC_GS)
        compile_step(compiler, run_end_if_none, compile_exec(compiler), REFS(lanes));
}

static void compile_early_end(Compiler *compiler)
{
    end_if_none(compiler, compile_physical(REG_SCC));
}

static Ref lanes_where(Compiler *compiler, const char *family, Ref a, Ref b, unsigned relations)
{
    Ref mask = mask_temporary(compiler);
    compile_meaning(compiler, compile_find_meaning(compiler, family), (Ref){0},
                    ref_with(mask, REF_MASK), REFS(a, b, ref_constant(relations)));
    return mask;
}

static void kill_lanes(Compiler *compiler, Ref killed, bool demotes)
{
    Shader *shader = compiler->shader;
    Ref exec = compile_exec(compiler);
    compile_mask_operation(compiler, "ANDN2", shader->live, shader->live, killed);
    end_if_none(compiler, shader->live);
    if (demotes && lane_plan_needs(&shader->plan, compiler->mi) & HELPERS_AHEAD) {
        Ref quads = mask_temporary(compiler);
        compile_mask_operation(compiler, "WQM", quads, shader->live, (Ref){0});
        compile_mask_operation(compiler, "AND", exec, exec, quads);
    } else {
        compile_mask_operation(compiler, "ANDN2", exec, exec, killed);
    }
}

/* The second operand is the value of the condition that kills. */
static void compile_kill_by_mask(Compiler *compiler)
{
    Ref condition = compile_operand(compiler, 0);
    if (condition.kind == REF_CONSTANT)
        condition = ref_constant(condition.constant != 0);
    else if (condition.kind != REF_VECTOR)
        condition.flags |= REF_MASK;
    unsigned relations = compile_operand(compiler, 1).constant ? RELATION_GREATER : RELATION_EQUAL;
    kill_lanes(compiler, lanes_where(compiler, "CMP_U32", condition, ref_constant(0), relations),
               compiler->mi->opcode == OP_SI_DEMOTE_I1);
}

/* The last operand is an ISD::CondCode, which holds for the lanes that stay. */
static void compile_kill_by_comparison(Compiler *compiler)
{
    unsigned code = compile_operand(compiler, 2).constant;
    unsigned killing = (code & 1 ? 0 : RELATION_EQUAL) | (code & 2 ? 0 : RELATION_GREATER) |
                       (code & 4 ? 0 : RELATION_LESS) | (code & 8 ? 0 : RELATION_UNORDERED);
    kill_lanes(compiler,
               lanes_where(compiler, "CMP_F32", compile_operand(compiler, 0),
                           compile_operand(compiler, 1), killing),
               false);
}

static void compile_live_mask(Compiler *compiler)
{
    const Shader *shader = compiler->shader;
    compile_copy(compiler, compile_operand(compiler, 0), shader->live);
}

/* Seven bits of the input, from some bit on, count the lanes. */
static void set_exec_from_count(Compiler *compiler, Ref input, Ref first_bit)
{
    Ref exec = compile_exec(compiler), count = compile_temporary(compiler, REF_SCALAR, 1),
        is_all = compile_temporary(compiler, REF_SCALAR, 1), some = mask_temporary(compiler);
    compile_operation(compiler, "V_BFE_U32", count, REFS(input, first_bit, ref_constant(7)));
    compile_mask_operation(compiler, "BFM", some, count, ref_constant(0));
    compile_meaning(
        compiler, compile_find_meaning(compiler, "CMP_U32"), (Ref){0}, is_all,
        REFS(count, ref_constant(compiler->program->wave_size), ref_constant(RELATION_EQUAL)));
    compile_operation(compiler, exec.dwords > 1 ? "S_CSELECT_B64" : "S_CSELECT_B32", exec,
                      REFS(ref_constant(-1), some, is_all));
}

/* The input is a copy of an argument, and that copy has not run yet. */
static const Operand *argument_of(const Function *fn, const Operand *operand)
{
    enum { MOST_COPIES = 8 };
    for (unsigned i = 0; i < MOST_COPIES && operand_is_virtual(operand); i++) {
        const Instr *copy = cfg_ssa_def(fn, operand->reg);
        operand = copy && copy->opcode == OP_COPY && copy->count > 1 ? &copy->operands[1] : operand;
    }
    return operand;
}

/* For SI_INIT_EXEC and its kin, generic or not. The first in the entry block is hoisted: it takes
 * effect at the start of the function, wherever it stands. */
static void init_exec(Compiler *compiler, bool is_hoisted)
{
    const Instr *mi = compiler->mi;
    Opcode opcode = lane_plan_opcode(mi);
    int first = instr_is(mi, IS_GENERIC), count = instr_explicit_count(mi) - first;
    if (opcode == OP_SI_INIT_EXEC_FROM_INPUT && count == 2) {
        const Operand *input = &mi->operands[first];
        set_exec_from_count(
            compiler, compile_ref(compiler, is_hoisted ? argument_of(compiler->fn, input) : input),
            compile_operand(compiler, first + 1));
    } else {
        compile_copy(compiler, compile_exec(compiler),
                     opcode == OP_SI_INIT_EXEC ? compile_operand(compiler, first)
                                               : ref_constant(-1));
    }
}

static void init_exec_in_place(Compiler *compiler, const Shader *shader)
{
    Opcode opcode = lane_plan_opcode(compiler->mi);
    if ((opcode != OP_SI_INIT_EXEC && opcode != OP_SI_INIT_EXEC_FROM_INPUT) ||
        compiler->mi == shader->plan.sets_exec)
        return;
    init_exec(compiler, false);
    compile_copy(compiler, shader->live, compile_exec(compiler));
}

static void compile_entry_exec(Compiler *compiler)
{
    const Shader *shader = compiler->shader;
    if (!shader->plan.sets_exec)
        compile_refuse(compiler, "is not in the entry block");
    compile_copy(compiler, compile_operand(compiler, 0), shader->entry_exec);
}

static void compile_enter_mode(Compiler *compiler)
{
    Ref exec = compile_exec(compiler);
    compile_copy(compiler, compile_operand(compiler, 0), exec);
    if (compiler->mi->opcode == OP_ENTER_STRICT_WWM)
        compile_copy(compiler, exec, ref_constant(-1));
    else
        compile_mask_operation(compiler, "WQM", exec, exec, (Ref){0});
}

static void compile_leave_mode(Compiler *compiler)
{
    compile_copy(compiler, compile_exec(compiler), compile_operand(compiler, 1));
}

/* From LLVM 20, si-wqm puts it under a full exec, and gives it the old one as an operand. Before
 * that it had only two sources, and turned exec over by itself. */
static void compile_inactive_lanes(Compiler *compiler)
{
    const Shader *shader = compiler->shader;
    int count = instr_explicit_count(compiler->mi);
    Ref out = compile_operand(compiler, 0), lanes = compile_exec(compiler);
    Ref active = compile_operand(compiler, 1), inactive = compile_operand(compiler, 2);
    if (count == opcode_operand_count(OP_V_SET_INACTIVE_B32) &&
        opcode_is_known(compiler->mi->opcode)) {
        active = compile_modified(compiler, OPND_SRC0, OPND_SRC0_MODIFIERS);
        inactive = compile_modified(compiler, OPND_SRC1, OPND_SRC1_MODIFIERS);
        lanes = shader->plan.is_lowered ? compile_named(compiler, OPND_SRC2) : lanes;
        lanes.flags &= ~REF_UNDEF; /* si-wqm fills in the operand, and leaves its flag */
    } else if (count != 3) {
        compile_refuse(compiler, "has the wrong number of operands");
    }
    compiler->whole_wave |= !shader->plan.is_lowered || count == 3;
    compile_operation(compiler, out.dwords > 1 ? "V_CNDMASK_B64" : "V_CNDMASK_B32", out,
                      REFS(inactive, active, ref_with(lanes, REF_MASK)));
}

const OpcodeRow shader_lane_rows[] = {
    {"WQM SOFT_WQM STRICT_WQM STRICT_WWM", compile_plain_copy, false},
    {"ENTER_STRICT_*", compile_enter_mode, false},
    {"EXIT_STRICT_*", compile_leave_mode, false},
    {"V_SET_INACTIVE_*", compile_inactive_lanes, false},
    {"SI_KILL_I1_* SI_DEMOTE_I1", compile_kill_by_mask, false},
    {"SI_KILL_F32_*", compile_kill_by_comparison, false},
    {"SI_EARLY_TERMINATE_SCC0", compile_early_end, false},
    {"SI_LIVE_MASK SI_PS_LIVE", compile_live_mask, false},
    {"SI_INIT_EXEC SI_INIT_EXEC_FROM_INPUT", compile_nothing, false}, /* see init_exec */
    {"SI_INIT_WHOLE_WAVE SI_WHOLE_WAVE_FUNC_SETUP", compile_entry_exec, false},
    {0},
};

static bool decode_shader(Decoded *decoded, Opcode opcode)
{
    if (!decode_row(decoded, opcode, shader_lane_rows) &&
        !decode_row(decoded, opcode, shader_attribute_rows))
        return false;
    decoded->counts_operands = decoded->compile == compile_inactive_lanes;
    return true;
}

static void begin(Compiler *compiler)
{
    Shader *shader = compiler->shader = g_new0(Shader, 1);
    Ref exec = compile_exec(compiler);
    Ref *masks[] = {&shader->live, &shader->entry_exec, &shader->saved_exec,
                    &shader->lacks_neighbours};
    for (size_t i = 0; i < G_N_ELEMENTS(masks); i++)
        *masks[i] = compile_new_slots(compiler, REF_SCALAR, exec.dwords, 0);
    lane_plan_init(&shader->plan, compiler->fn);
    compiler->mi = NULL;
    if (shader->plan.sets_exec) {
        compile_copy(compiler, shader->entry_exec, exec);
        compiler->mi = shader->plan.sets_exec;
        init_exec(compiler, true);
        compiler->mi = NULL;
    }
    if (shader->plan.has_live_mask)
        compile_copy(compiler, shader->live, exec);
    if (shader->plan.has_helpers)
        compile_mask_operation(compiler, "WQM", exec, exec, (Ref){0});
}

static void open_block(Compiler *compiler, G_GNUC_UNUSED const Block *block)
{
    Shader *shader = compiler->shader;
    shader->may_have_helpers = shader->plan.has_helpers;
}

bool shader_runs_whole_wave(const Compiler *compiler, const Instr *mi)
{
    const Shader *shader = compiler->shader;
    return shader && lane_plan_needs(&shader->plan, mi) & NEEDS_WHOLE_WAVE;
}

/* A run in which it matters has no one right result. */
static void run_expect_no_helpers(Machine *machine, const Step *step)
{
    LaneMask live = read_mask(machine, &step->in[0]);
    LaneMask helpers = lanes_whole_quads(live) & ~live;
    if (helpers)
        machine_fault(machine, "nothing says whether helper lanes run this instruction",
                      lanes_whole_quads(helpers) & live);
}

/* Finds the lanes whose quad lacks a coordinate that they have themselves. */
static void run_find_lonely(Machine *machine, const Step *step)
{
    bool exec_has_helpers = step->tag;
    LaneMask lonely = exec_has_helpers ? lanes_whole_quads(~machine->exec) : 0;
    for (unsigned i = 0; i < step->count; i++)
        for (unsigned dword = 0; dword < step->in[i].dwords; dword++) {
            Lanes room;
            const Lanes *lanes = machine_read(machine, &step->in[i], dword, &room);
            for (unsigned byte = 0; byte < DWORD_BYTES; byte++)
                lonely |= lanes_whole_quads(lanes->undefined[byte]) & ~lanes->undefined[byte];
        }
    for (unsigned dword = 0; dword < step->out.dwords; dword++)
        machine_write_word(machine, &step->out, dword, (Word){lonely >> HALF_WAVE * dword, 0});
}

static void run_spoil(Machine *machine, const Step *step)
{
    LaneMask lanes = read_mask(machine, &step->in[0]) & step_lanes(machine, step);
    Ref spoiled = ref_with(step->out, REF_UNDEF);
    for (unsigned dword = 0; lanes && dword < spoiled.dwords; dword++) {
        Lanes room;
        machine_write(machine, &step->out, dword, machine_read(machine, &spoiled, dword, &room),
                      lanes);
    }
}

/* A physical register may hold anything in the lanes that are off, so only virtual ones tell. */
static void find_lonely_lanes(Compiler *compiler, const Shader *shader)
{
    g_autoptr(GArray) in = g_array_new(false, false, sizeof(Ref));
    FOR_OPERANDS (op, compiler->mi) {
        Ref ref = operand_reads(op) && operand_is_virtual(op) && !(op->flags & REG_IMPLICIT)
                      ? compile_ref(compiler, op)
                      : (Ref){0};
        if (ref.kind == REF_VECTOR)
            g_array_append_val(in, ref);
    }
    compile_step(compiler, run_find_lonely, shader->lacks_neighbours, (Ref *)in->data, in->len)
        ->tag = shader->plan.has_helpers && !compiler->whole_wave;
}

static void before(Compiler *compiler)
{
    Shader *shader = compiler->shader;
    const Instr *mi = compiler->mi;
    LaneNeed needs = lane_plan_needs(&shader->plan, mi);
    Ref exec = compile_exec(compiler);
    init_exec_in_place(compiler, shader);
    if (lane_plan_leaves_open(&shader->plan, mi))
        compile_step(compiler, run_expect_no_helpers, (Ref){0}, REFS(shader->live));
    if (shader->may_have_helpers && !(needs & HELPERS_AHEAD))
        compile_mask_operation(compiler, "AND", exec, exec, shader->live);
    shader->may_have_helpers =
        shader->plan.has_helpers &&
        (needs & HELPERS_AHEAD || instr_is(mi, IS_GENERIC) || instr_writes(mi, REG_EXEC_LO));
    shader->restores_exec = needs & NEEDS_EXACT
                                ? needs & HELPERS_AHEAD
                                : needs & NEEDS_STRICT_QUADS && !instr_is(mi, IS_TERMINATOR);
    if (shader->restores_exec) {
        compile_copy(compiler, shader->saved_exec, exec);
        compile_mask_operation(compiler, needs & NEEDS_EXACT ? "AND" : "WQM", exec, exec,
                               shader->live);
    }
    if (shader->plan.has_derivatives && lane_plan_takes_derivatives(mi))
        find_lonely_lanes(compiler, shader);
}

static void after(Compiler *compiler)
{
    const Shader *shader = compiler->shader;
    const Instr *mi = compiler->mi;
    if (shader->plan.has_derivatives && lane_plan_takes_derivatives(mi) && mi->count &&
        operand_is_def(&mi->operands[0]))
        compile_step(compiler, run_spoil, compile_operand(compiler, 0),
                     REFS(shader->lacks_neighbours));
    if (shader->restores_exec)
        compile_copy(compiler, compile_exec(compiler), shader->saved_exec);
}

static void end(Compiler *compiler)
{
    Shader *shader = g_steal_pointer(&compiler->shader);
    lane_plan_clear(&shader->plan);
    g_free(shader);
}

const CompilerPart shader_part = {.decode = decode_shader,
                                  .begin = begin,
                                  .open_block = open_block,
                                  .before = before,
                                  .after = after,
                                  .end = end};
