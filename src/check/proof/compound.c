/* Instructions that do what several others would. Both forms get the same translation, so that the
 * pass which turns one into the other can be proved. */
#include "check/proof/computation.h"
#include "function/version.h"
#include "target/relatives.h"
#include "target/traits.h"

enum { MOST_OPERANDS = 16 };

/* An instruction that stands for a part of another, whose id and line it has. */
typedef struct InstrPart {
    Instr mi;
    Operand operands[MOST_OPERANDS];
} InstrPart;

/* Its sources are the whole's operands from *next on. It returns false if they run out. */
static bool make_part(InstrPart *part, const Instr *whole, Opcode opcode, const Operand *result,
                      int *next)
{
    int count = opcode ? opcode_operand_count(opcode) : 0, defs = result != NULL;
    if (!opcode || opcode_def_count(opcode) != defs || count > MOST_OPERANDS ||
        *next + count - defs > instr_explicit_count(whole))
        return false;
    part->mi = *whole;
    part->mi.opcode = opcode;
    part->mi.count = count;
    part->mi.operands = part->operands;
    for (int i = 0; i < count; i++) {
        part->operands[i] = i < defs ? *result : whole->operands[(*next)++];
        part->operands[i].tied = 0;
    }
    return true;
}

static int16_t find_source(const Instr *mi, const Operand *source)
{
    FOR_OPERANDS (op, mi)
        if (!operand_is_def(op) && operand_same(op, source))
            return (int16_t)(op - mi->operands);
    return -1;
}

static void translate_part(GraphBuilder *builder, InstrPart *part)
{
    Instr *whole = builder->mi;
    uint32_t first_use = builder->graph->uses->len;
    builder->mi = &part->mi;
    if (!moves_translate(builder))
        operation_translate(builder);
    builder->mi = whole;
    for (uint32_t i = first_use; i < builder->graph->uses->len; i++) {
        TermUse *use = graph_use(builder->graph, i);
        use->operand = use->operand < 0 ? -1 : find_source(whole, &part->operands[use->operand]);
    }
}

/* Both halves read before either writes. */
static bool translate_dual(GraphBuilder *builder, const Instr *mi)
{
    InstrPart halves[2];
    int next = 2;
    for (unsigned half = 0; half < 2; half++)
        if (!operand_is_physical(&mi->operands[half]) ||
            !make_part(&halves[half], mi, opcode_dual_half(mi->opcode, half), &mi->operands[half],
                       &next))
            return false;
    bool x_is_read = instr_reads(&halves[1].mi, mi->operands[0].reg);
    if (next != instr_explicit_count(mi) ||
        reg_overlaps(mi->operands[0].reg, mi->operands[1].reg) ||
        (x_is_read && instr_reads(&halves[0].mi, mi->operands[1].reg)))
        return false;
    translate_part(builder, &halves[x_is_read]);
    translate_part(builder, &halves[!x_is_read]);
    return true;
}

/* The short compare writes vcc, which is put back afterwards. */
static bool translate_exec_compare(GraphBuilder *builder, const Instr *mi)
{
    const Gpu *gpu = &builder->fn->gpu;
    Opcode compare = opcode_plain_compare(mi->opcode);
    Operand vcc = operand_def(gpu_vcc(gpu));
    InstrPart part;
    int next = 0;
    if (!make_part(&part, mi, compare, compare && opcode_def_count(compare) ? &vcc : NULL, &next) ||
        next != instr_explicit_count(mi))
        return false;
    HalfTerms kept, mask;
    builder_read(builder, builder_physical(vcc.reg), true, &kept);
    translate_part(builder, &part);
    builder_read(builder, builder_physical(vcc.reg), true, &mask);
    builder_write(builder, builder_physical(gpu_exec(gpu)), true, &mask);
    builder_write(builder, builder_physical(vcc.reg), true, &kept);
    return true;
}

/* Under the full exec that si-wqm gives it, it chooses between its sources by the saved exec. */
static bool translate_set_inactive(GraphBuilder *builder, const Instr *mi)
{
    enum { ACTIVE = 1, INACTIVE = 3, OPERANDS_EACH = 2 };
    InstrPart part;
    int next = 1;
    if (!builder_exec_is_full(builder) ||
        !make_part(&part, mi, OP_V_CNDMASK_B32_e64, mi->operands, &next))
        return false;
    for (int i = 0; i < OPERANDS_EACH; i++) {
        part.operands[ACTIVE + i] = mi->operands[INACTIVE + i];
        part.operands[INACTIVE + i] = mi->operands[ACTIVE + i];
    }
    translate_part(builder, &part);
    return true;
}

static bool translate_enter_quads(GraphBuilder *builder, const Instr *mi)
{
    Reg exec = gpu_exec(&builder->fn->gpu);
    HalfTerms saved;
    builder_read(builder, builder_physical(exec), true, &saved);
    builder_write_operand(builder, &mi->operands[0], true, &saved);
    InstrPart part = {*mi, {operand_def(exec), operand_use(exec)}};
    part.mi.opcode = exec == REG_EXEC ? OP_S_WQM_B64 : OP_S_WQM_B32;
    part.mi.operands = part.operands;
    part.mi.count = 2;
    translate_part(builder, &part);
    return true;
}

bool compound_translate(GraphBuilder *builder)
{
    const Instr *mi = builder->mi;
    if (!mi->operands)
        return false;
    if (mi->opcode == OP_V_SET_INACTIVE_B32)
        return translate_set_inactive(builder, mi);
    if (mi->opcode == OP_ENTER_STRICT_WQM)
        return translate_enter_quads(builder, mi);
    if (opcode_has(mi->opcode, TRAIT_DUAL))
        return !opcode_has(mi->opcode, TRAIT_DUAL_EXPLICIT_MASK) && translate_dual(builder, mi);
    return opcode_has(mi->opcode, TRAIT_CMPX) && translate_exec_compare(builder, mi);
}

/* S_GETPC_B64 and the adds that follow it are one operation, as they were before postrapseudos. */

static bool adds_to(const Instr *mi, Opcode opcode, Reg reg)
{
    return mi && mi->flags & INSTR_BUNDLED && mi->opcode == opcode && instr_is_understood(mi) &&
           operand_is_reg(&mi->operands[0]) && mi->operands[0].reg == reg &&
           operand_is_reg(&mi->operands[1]) && mi->operands[1].reg == reg;
}

static void add_relocation(GraphBuilder *builder, const Operand *op, int64_t distance)
{
    if (op->kind != OPERAND_SYMBOL) {
        computation_add_number(builder, WORD_FIELD, operand_is_imm(op) ? op->imm : 0);
        return;
    }
    const char *flags = op->symbol->target_flags ? op->symbol->target_flags : "";
    computation_add_bytes(builder, op->symbol->name, strlen(op->symbol->name));
    computation_add_bytes(builder, flags, strlen(flags));
    computation_add_number(builder, WORD_FIELD, (int64_t)((uint64_t)op->symbol->number - distance));
}

static bool is_relocation(const Operand *op)
{
    return operand_is_imm(op) || (op->kind == OPERAND_SYMBOL && op->symbol->name);
}

Instr *compound_pc_relative(GraphBuilder *builder)
{
    Instr *mi = builder->mi, *last = mi;
    const Operand *offsets[2];
    /* How far each literal lies from the address that S_GETPC_B64 gives. Up to LLVM 17 the pseudo
     * has these in its offsets already. */
    int64_t distances[2] = {0};
    if (mi->opcode == OP_SI_PC_ADD_REL_OFFSET) {
        offsets[0] = &mi->operands[1];
        offsets[1] = &mi->operands[2];
        if (version_of(builder->fn) < 18)
            memcpy(distances, (int64_t[]){4, 12}, sizeof distances);
    } else if (mi->opcode == OP_S_GETPC_B64 && operand_is_physical(&mi->operands[0])) {
        Reg low = phys_subreg(mi->operands[0].reg, SUBREG_OF_DWORDS(0, 1));
        Reg high = phys_subreg(mi->operands[0].reg, SUBREG_OF_DWORDS(1, 1));
        bool extends = adds_to(mi->next, OP_S_SEXT_I32_I16, high);
        Instr *add = extends ? mi->next->next : mi->next;
        if ((!extends && builder->fn->gpu.generation == 12) || !adds_to(add, OP_S_ADD_U32, low) ||
            !adds_to(add->next, OP_S_ADDC_U32, high))
            return NULL;
        last = add->next;
        offsets[0] = &add->operands[2];
        offsets[1] = &last->operands[2];
        memcpy(distances, (int64_t[]){4 + 4 * extends, 12 + 4 * extends}, sizeof distances);
    } else {
        return NULL;
    }
    if (offsets[0]->kind != OPERAND_SYMBOL || !is_relocation(offsets[0]) ||
        !is_relocation(offsets[1]))
        return NULL;
    Computation computation = computation_begin(builder, COMPUTES_VALUE, OP_SI_PC_ADD_REL_OFFSET);
    for (unsigned i = 0; i < 2; i++)
        add_relocation(builder, offsets[i], distances[i]);
    computation_describe(builder, &computation);
    uint32_t index = computation_finish(builder, &computation);
    HalfTerms halves = {0};
    for (unsigned dword = 0; dword < 2; dword++)
        halves_add(&halves, builder_term(builder, TERM_RESULT, index, dword, true));
    builder_write_operand(builder, &mi->operands[0], true, &halves);
    builder_set(builder, phys_first_dword(REG_SCC),
                builder_term(builder, TERM_RESULT, index, RESULT_STRIDE, true));
    return last;
}
