/* Branches, calls, and the intrinsics that steer exec.
 *
 * llvm.amdgcn.if, else and loop mean what SI_IF, SI_ELSE and SI_LOOP do. Each works out the next
 * exec where it stands, but exec changes only at the block's branch, after the lanes that leave
 * have handed their values to the successors' PHIs. */
#include "wave/generic/generic.h"

#include "llvmir/attributes.h"

static const Operand *last_operand(const Instr *mi)
{
    return &mi->operands[MAX(instr_explicit_count(mi), 1) - 1];
}

static void mark_uniform(Generic *g, const Operand *operand, GPtrArray *work)
{
    if (!operand_is_virtual(operand) || bitset_has(g->uniform, reg_index(operand->reg)))
        return;
    bitset_add(g->uniform, reg_index(operand->reg));
    FOR_DEFS (def, g->fn, operand->reg)
        if (instr_is_phi(def->instr) || def->instr->opcode == OP_COPY)
            g_ptr_array_add(work, def->instr);
}

static bool is_uniform(const Generic *g, const Operand *operand)
{
    return operand_is_virtual(operand) && bitset_has(g->uniform, reg_index(operand->reg));
}

/* Masks are read when no lane may be active, and so must be scalars. Constants may as well be. */
void generic_survey_control(Generic *g)
{
    g_autoptr(GPtrArray) work = g_ptr_array_new();
    FOR_ALL_INSTRS (mi, g->fn) {
        Span name = generic_intrinsic(mi);
        bool branches = span_length(name) && words_have("if else loop", name);
        bool breaks = span_length(name) && span_is(name, "if.break");
        if (!mi->count)
            continue;
        if (branches || breaks || mi->opcode == OP_G_CONSTANT || mi->opcode == OP_G_FCONSTANT)
            for (const Operand *op = mi->operands; op < last_operand(mi) && operand_is_def(op);
                 op++)
                mark_uniform(g, op, work);
        if ((branches && !span_is(name, "if")) || breaks ||
            (span_length(name) && span_is(name, "end.cf")))
            mark_uniform(g, last_operand(mi), work);
        if ((mi->opcode == OP_SI_LOOP || mi->opcode == OP_SI_ELSE) && mi->count > 1)
            mark_uniform(g, &mi->operands[mi->opcode == OP_SI_ELSE], work);
        if (mi->opcode == OP_G_XOR && mi->count == 3 && is_uniform(g, &mi->operands[1]) &&
            is_uniform(g, &mi->operands[2]))
            mark_uniform(g, &mi->operands[0], work);
    }
    while (work->len) {
        const Instr *mi = g_ptr_array_steal_index_fast(work, work->len - 1);
        FOR_OPERANDS (op, mi)
            mark_uniform(g, op, work);
    }
}

/* The operand that holds the mask when the block is entered, or NULL if it is made later. */
static const Operand *mask_at_entry(const Generic *g, const Instr *mi)
{
    const Operand *mask = last_operand(mi);
    for (const Instr *user = mi; operand_is_virtual(mask);) {
        const Instr *def = vreg_sole_def(g->fn, mask->reg);
        if (!def || def->block != mi->block || instr_is_phi(def) || !instr_precedes(def, user))
            return mask;
        if (def->opcode != OP_COPY || def->count < 2)
            break;
        mask = &def->operands[1];
        user = def;
    }
    return NULL;
}

static void restore_exec(Generic *g, Ref mask, bool is_else)
{
    Ref exec = compile_exec(g->compiler);
    if (is_else)
        compile_copy(g->compiler, g->saved_exec, exec);
    compile_mask_operation(g->compiler, "OR", exec, exec, mask);
}

/* Lanes come back on before the block's PHIs give them their values. */
void generic_open_block(Generic *g, const Block *block)
{
    g->changes_exec = false;
    FOR_INSTRS (mi, block) {
        Span name = instr_is(mi, IS_GENERIC) ? generic_intrinsic(mi) : (Span){0};
        const Operand *mask =
            span_length(name) && words_have("end.cf else", name) ? mask_at_entry(g, mi) : NULL;
        if (!mask)
            continue;
        g->compiler->mi = mi;
        restore_exec(g, compile_ref(g->compiler, mask), span_is(name, "else"));
    }
}

void generic_end_cf(Generic *g, const Typed *v)
{
    if (!mask_at_entry(g, g->mi))
        restore_exec(g, v[1].ref, false);
}

static void decide_branch(Generic *g, Typed result, unsigned relations)
{
    unsigned bits = g->compiler->program->wave_size;
    build_compare_into(g, result, relations, typed_of(g->next_exec, bits), typed_constant(bits, 0));
    g->changes_exec = true;
}

void generic_if(Generic *g, const Typed *v)
{
    Ref exec = compile_exec(g->compiler);
    compile_copy(g->compiler, g->next_exec, build_mask(g, v[3]));
    compile_mask_operation(g->compiler, "XOR", v[1].ref, exec, g->next_exec);
    decide_branch(g, v[0], RELATION_GREATER);
}

void generic_else(Generic *g, const Typed *v)
{
    Ref exec = compile_exec(g->compiler);
    if (!mask_at_entry(g, g->mi))
        restore_exec(g, v[3].ref, true);
    compile_mask_operation(g->compiler, "AND", v[1].ref, exec, g->saved_exec);
    compile_mask_operation(g->compiler, "XOR", g->next_exec, exec, v[1].ref);
    decide_branch(g, v[0], RELATION_GREATER);
}

void generic_if_break(Generic *g, const Typed *v)
{
    compile_mask_operation(g->compiler, "OR", v[0].ref, build_mask(g, v[2]), v[3].ref);
}

void generic_loop(Generic *g, const Typed *v)
{
    compile_mask_operation(g->compiler, "ANDN2", g->next_exec, compile_exec(g->compiler), v[2].ref);
    decide_branch(g, v[0], RELATION_EQUAL);
}

static void branch(Generic *g, const Typed *v)
{
    bool is_conditional = g->mi->opcode == OP_G_BRCOND;
    const Operand *target = &g->mi->operands[is_conditional];
    Ref condition = {0};
    if (is_conditional && (v[0].ref.kind == REF_VECTOR || v[0].ref.flags & REF_MASK))
        condition = build_mask(g, build_extension(g, v[0], 1, false));
    else if (is_conditional)
        condition = build_extension(g, v[0], 1, false).ref;
    if (g->changes_exec)
        compile_copy(g->compiler, compile_exec(g->compiler), g->next_exec);
    g->changes_exec = false;
    compile_jump(g->compiler, is_conditional ? run_jump_unless_zero : run_jump,
                 target->kind == OPERAND_BLOCK ? target->block : NULL, condition);
}

/* A call to an outside function that writes no memory may be dropped, shared or expanded. */
static bool calls_pure_function(const Generic *g)
{
    FOR_OPERANDS (op, g->mi) {
        const IrFunction *callee = op->kind == OPERAND_SYMBOL && op->symbol->name
                                       ? ir_find_function(ir_module_of(g->fn), op->symbol->name)
                                       : NULL;
        if (callee && callee->is_declaration && span_length(callee->attributes))
            return span_find(callee->attributes, "memory(none)") ||
                   span_find(callee->attributes, "memory(read)") ||
                   ir_has_keyword(*callee, "readnone") || ir_has_keyword(*callee, "readonly");
    }
    return false;
}

static void call(Generic *g, const Typed *v)
{
    size_t opening = build_only(g, FOR_RERUNS);
    build_fault_if(g, build_compare(g, RELATION_EQUAL, v[1], typed_constant(64, 0)),
                   "it calls null");
    build_only_end(g, opening);
    if (calls_pure_function(g))
        build_fault_in_reruns(g, "it calls a function that need not be called");
    compile_call(g->compiler);
}

static void nothing(G_GNUC_UNUSED Generic *g, G_GNUC_UNUSED const Typed *v)
{
}

/* Where there is no trap handler, a trap ends the program and a debug trap does nothing. */
static void trap(Generic *g, G_GNUC_UNUSED const Typed *v)
{
    enum { TRAP_ID = 2, DEBUG_TRAP_ID = 3 };
    bool has_handler = span_ends(ir_triple(ir_module_of(g->fn)), "amdhsa");
    StandIn stand_in;
    stand_in_init(g, &stand_in, has_handler ? "S_TRAP" : "S_ENDPGM");
    stand_in_set_at(&stand_in, 0,
                    ref_constant(!has_handler ? 0
                                 : g->detail  ? DEBUG_TRAP_ID
                                              : TRAP_ID));
    if (has_handler || !g->detail)
        stand_in_compile(g, &stand_in);
}

static void read_clock(Generic *g, const Typed *v)
{
    StandIn stand_in;
    stand_in_init(g, &stand_in, "S_MEMTIME");
    Typed time = typed_of(compile_temporary(g->compiler, REF_SCALAR, 2), 64);
    stand_in_set_at(&stand_in, 0, time.ref);
    stand_in_compile(g, &stand_in);
    build_move(g, v[0], time);
}

static Typed mode_bits(void)
{
    return typed_of(compile_physical(REG_MODE), 32);
}

/* FLT_ROUNDS counts from toward zero, and the mode register from to nearest. Past 3 the two
 * precisions round differently. */
static void set_rounding(Generic *g, const Typed *v)
{
    Typed code = build_with(g, INTEGER_AND, build_with(g, INTEGER_ADD, v[0], 3), 3);
    build_fault_if(g, build_compare(g, RELATION_GREATER, v[0], typed_constant(32, 3)),
                   "it sets a rounding mode that is not one of C's");
    build_step(g, "BFI_B32", mode_bits().ref,
               REFS(ref_constant(0xf), build_with(g, INTEGER_MUL, code, 5).ref, mode_bits().ref));
}

static void get_rounding(Generic *g, const Typed *v)
{
    build_into(g, v[0], INTEGER_AND, build_with(g, INTEGER_ADD, mode_bits(), 1),
               typed_constant(32, 3));
}

static void get_mode(Generic *g, const Typed *v)
{
    enum { FLOAT_BITS = 0x7f3ff };
    build_into(g, v[0], INTEGER_AND, mode_bits(), typed_constant(32, FLOAT_BITS));
}

static void copy_condition(Generic *g, const Typed *v)
{
    if (v[1].ref.flags & REF_MASK)
        build_compare_into(g, v[0], RELATION_GREATER,
                           typed_of(build_mask(g, v[1]), g->compiler->program->wave_size),
                           typed_constant(32, 0));
    else
        build_move(g, v[0], v[1]);
}

const GenericRow generic_control_rows[] = {
    {OP_G_BR, branch, 0, AS_A_WHOLE},
    {OP_G_BRCOND, branch, 0, AS_A_WHOLE},
    {OP_G_SI_CALL, call, 0, AS_A_WHOLE},
    {OP_G_PREFETCH, nothing, 0, AS_A_WHOLE},
    {OP_G_AMDGPU_S_BUFFER_PREFETCH, nothing, 0, AS_A_WHOLE},
    {OP_G_TRAP, trap, false, AS_A_WHOLE},
    {OP_G_UBSANTRAP, trap, false, AS_A_WHOLE},
    {OP_G_DEBUGTRAP, trap, true, AS_A_WHOLE},
    {OP_G_READCYCLECOUNTER, read_clock, 0, AS_A_WHOLE},
    {OP_G_READSTEADYCOUNTER, read_clock, 0, AS_A_WHOLE},
    {OP_G_SET_ROUNDING, set_rounding, 0, EACH_ELEMENT},
    {OP_G_GET_ROUNDING, get_rounding, 0, EACH_ELEMENT},
    {OP_G_GET_FPMODE, get_mode, 0, EACH_ELEMENT},
    {OP_G_AMDGPU_COPY_SCC_VCC, copy_condition, 0, EACH_ELEMENT},
    {OP_G_AMDGPU_COPY_VCC_SCC, copy_condition, 0, EACH_ELEMENT},
    {0},
};
