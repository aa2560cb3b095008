/* How generic instructions join the compiler: their rows, and its hooks. */
#include "wave/generic/generic.h"

#include "llvmir/attributes.h"
#include "text/header.h"
#include "wave/generic/origin.h"

enum { SCRATCH_DWORDS = 96, SPARE_OPERANDS = 16 };

void generic_refuse(Generic *g, const char *why)
{
    compile_refuse(g->compiler, why);
}

const GenericRow *generic_row(Opcode opcode)
{
    static const GenericRow *const tables[] = {
        generic_integer_rows, generic_float_rows,   generic_vector_rows,   generic_memory_rows,
        generic_buffer_rows,  generic_control_rows, generic_intrinsic_rows};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const GenericRow *row = tables[i]; row->opcode; row++)
            if (row->opcode == opcode)
                return row;
    return NULL;
}

Span generic_origin(Generic *g, const Instr *mi)
{
    if (!g->origins && !g->is_legalized)
        g->origins = origins_find(g->fn, &g->arena);
    return g->origins ? g->origins[mi->id] : (Span){0};
}

void generic_apply(Generic *g, const GenericRow *row, const Typed *v, unsigned count)
{
    enum { MOST_OPERANDS = 8 };
    int outer_detail = g->detail;
    g->detail = row->detail;
    if (row->takes == AS_A_WHOLE) {
        row->compile(g, v);
    } else if (v[0].bits > WIDEST_SCALAR) {
        generic_refuse(g, "has an integer that is too wide");
    } else if (g->mi->opcode == OP_G_PTRTOINT && v[0].count != v[1].count) {
        generic_refuse(g, "makes a vector of one pointer, which LLVM's verifier refuses");
    } else {
        unsigned used[] = {g->scratch_used[0], g->scratch_used[1]};
        for (unsigned element = 0; element < typed_elements(v[0]); element++) {
            Typed each[MOST_OPERANDS] = {0};
            for (unsigned i = 0; i < MIN(count, MOST_OPERANDS); i++)
                each[i] = typed_element(v[i], element);
            row->compile(g, each);
            memcpy(g->scratch_used, used, sizeof used);
        }
    }
    g->detail = outer_detail;
}

static void begin_instr(Generic *g, Instr *mi)
{
    g->mi = mi;
    g->count = instr_explicit_count(mi);
    g->scratch_used[0] = g->scratch_used[1] = 0;
    g->kind = REF_VECTOR;
}

static void compile_generic(Compiler *compiler)
{
    Generic *g = compiler->generic;
    const GenericRow *row = compiler->decoded->detail;
    begin_instr(g, compiler->mi);
    g_autofree Typed *v = g_new0(Typed, g->count + SPARE_OPERANDS);
    bool is_uniform = true;
    for (unsigned i = 0; i < g->count; i++) {
        v[i] = generic_operand(g, &g->mi->operands[i]);
        is_uniform &= v[i].ref.kind != REF_VECTOR && !(v[i].ref.flags & REF_MASK);
    }
    g->kind = is_uniform ? REF_SCALAR : REF_VECTOR;
    for (int i = 0; i < opcode_operand_count(g->mi->opcode); i++)
        if (opcode_operand(g->mi->opcode, i)->generic_type && !v[i].bits)
            generic_refuse(g, "has an operand with no type, or with one that is too large");
    if (g->has_failed)
        generic_refuse(g, "is left from a selection that failed");
    if (!compiler->problem)
        generic_apply(g, row, v, g->count);
}

static bool decode_generic(Decoded *decoded, Opcode opcode)
{
    if (!opcode_is(opcode, IS_GENERIC) || opcode == OP_G_PHI)
        return false;
    decoded->detail = generic_row(opcode);
    decoded->compile = decoded->detail ? compile_generic : NULL;
    decoded->support = decoded->detail ? SUPPORT_EXACT : SUPPORT_NONE;
    return true;
}

static bool has_generic_code(const Function *fn)
{
    for (unsigned index = 0; index < vreg_count(fn); index++) {
        Reg reg = reg_of_index(index);
        if (vreg_of(fn, reg)->kind.type && class_is_generic(reg_class(fn, reg)) &&
            vreg_has_operands(fn, reg))
            return true;
    }
    FOR_ALL_INSTRS (mi, fn)
        if (instr_is(mi, IS_GENERIC))
            return true;
    return false;
}

static void begin(Compiler *compiler)
{
    Function *fn = compiler->fn;
    if (!has_generic_code(fn))
        return;
    unsigned mask_dwords = compile_exec(compiler).dwords;
    Generic *g = compiler->generic = g_new(Generic, 1);
    *g = (Generic){
        .compiler = compiler,
        .fn = fn,
        .is_legalized = header_flag(fn, "legalized", false),
        .has_failed = header_flag(fn, "failedISel", false),
        .has_banks = header_flag(fn, "regBankSelected", false),
        .halves_are_brain_floats = ir_attribute(ir_function_of(fn), BRAIN_FLOAT_ATTRIBUTE, NULL),
        .float_flags = generic_attribute_flags(fn),
        .saved_exec = compile_new_slots(compiler, REF_SCALAR, mask_dwords, 0),
        .next_exec = compile_new_slots(compiler, REF_SCALAR, mask_dwords, 0),
        .garbage = compile_new_slots(compiler, REF_SCALAR, 1, 0),
        .scratch = {compile_new_slots(compiler, REF_SCALAR, SCRATCH_DWORDS, 0),
                    compile_new_slots(compiler, REF_VECTOR, SCRATCH_DWORDS, 0)},
        .kind = REF_VECTOR,
    };
    g->uniform = ARENA_NEW(&g->arena, uint64_t, BITSET_WORDS(vreg_count(fn)));
    compiler->program->is_generic = true;
    generic_survey_control(g);
    generic_place_registers(g);
    generic_save_inputs(g);
}

static void open_block(Compiler *compiler, const Block *block)
{
    if (compiler->generic)
        generic_open_block(compiler->generic, block);
}

/* Tests often end in `unreachable`, and the compiler need not keep what comes before it. */
static void after(Compiler *compiler)
{
    const Instr *mi = compiler->mi;
    const BlockHead *head = mi->block->head;
    if (compiler->generic && !mi->next && !instr_is(mi, IS_TERMINATOR) && !head->successor_count &&
        !mi->block->next) {
        begin_instr(compiler->generic, compiler->mi);
        build_fault_in_reruns(compiler->generic, "it reaches code that is marked unreachable");
    }
}

static bool has_odd_type(const Function *fn, const Operand *operand)
{
    return operand_is_virtual(operand) && !operand->subreg &&
           typed_size(generic_type(fn, operand->reg)) % 32;
}

/* A register with no type that is copied to or from an s1 is a mask, if it could hold one. */
static Typed copied(Generic *g, const Operand *operand, Typed other)
{
    Typed value = generic_operand(g, operand);
    bool is_typed = operand_is_virtual(operand) && generic_type(g->fn, operand->reg).bits;
    if (!is_typed && other.bits == 1 && !other.count && value.ref.kind == REF_SCALAR &&
        value.ref.dwords == compile_exec(g->compiler).dwords && value.ref.slot != SLOT_SCC &&
        (other.ref.flags & REF_MASK || other.ref.kind == REF_VECTOR))
        return typed_of(ref_with(value.ref, REF_MASK), 1);
    return value;
}

/* Copies of whole dwords are like any other. */
static bool compile_odd_copy(Compiler *compiler)
{
    Generic *g = compiler->generic;
    Instr *mi = compiler->mi;
    if (!g || mi->opcode != OP_COPY ||
        !(has_odd_type(g->fn, &mi->operands[0]) || has_odd_type(g->fn, &mi->operands[1])))
        return false;
    begin_instr(g, mi);
    Typed from = generic_operand(g, &mi->operands[1]), to = copied(g, &mi->operands[0], from);
    from = copied(g, &mi->operands[1], to);
    g->kind = from.ref.kind == REF_VECTOR || from.ref.flags & REF_MASK ? REF_VECTOR : REF_SCALAR;
    if (to.count || from.count || (from.bits == 16 && to.bits > 16))
        compile_copy(compiler, to.ref, from.ref);
    else
        build_move(g, to, from);
    return true;
}

/* Until the lane masks are lowered, a machine instruction may read an s1 that has a value for each
 * lane, and a PHI of such values may be given a mask. */
static Ref adapt(Compiler *compiler, const Operand *operand, Ref ref)
{
    Generic *g = compiler->generic;
    const Instr *mi = compiler->mi;
    if (!g || g->has_banks || !mi || !operand_is_virtual(operand) || operand_is_def(operand) ||
        mi->opcode == OP_COPY || (instr_is(mi, IS_GENERIC) && !instr_is_phi(mi)) ||
        typed_size(generic_type(g->fn, operand->reg)) != 1 ||
        reg_banks(g->fn, operand->reg) & BANK_VECTOR)
        return ref;
    bool has_mask = generic_is_mask(g, operand->reg);
    if (instr_is_phi(mi) && operand_is_virtual(&mi->operands[0]) &&
        !generic_is_mask(g, mi->operands[0].reg))
        return ref_with(ref, has_mask ? REF_MASK : 0);
    return has_mask ? ref : build_mask(g, typed_of(ref, 1));
}

static void end(Compiler *compiler)
{
    Generic *g = g_steal_pointer(&compiler->generic);
    if (!g)
        return;
    arena_free(&g->arena);
    g_free(g);
}

const CompilerPart generic_part = {.decode = decode_generic,
                                   .begin = begin,
                                   .open_block = open_block,
                                   .after = after,
                                   .compile = compile_odd_copy,
                                   .adapt = adapt,
                                   .end = end};
