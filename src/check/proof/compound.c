/* Instructions that do what two others would. Each is translated as those two, so that the pass
 * which joins them can be proved. */
#include "check/proof/builder.h"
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

static void translate_part(GraphBuilder *builder, InstrPart *part)
{
    Instr *whole = builder->mi;
    uint32_t first_use = builder->graph->uses->len;
    builder->mi = &part->mi;
    if (!moves_translate(builder))
        computation_translate(builder);
    builder->mi = whole;
    for (uint32_t i = first_use; i < builder->graph->uses->len; i++) {
        TermUse *use = graph_use(builder->graph, i);
        if (use->operand < 0)
            continue;
        const Operand *op = &part->operands[use->operand];
        for (use->operand = 0; operand_is_def(&whole->operands[use->operand]) ||
                               !operand_same(op, &whole->operands[use->operand]);)
            use->operand++;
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

bool compound_translate(GraphBuilder *builder)
{
    const Instr *mi = builder->mi;
    if (opcode_has(mi->opcode, TRAIT_DUAL))
        return !opcode_has(mi->opcode, TRAIT_DUAL_EXPLICIT_MASK) && translate_dual(builder, mi);
    return opcode_has(mi->opcode, TRAIT_CMPX) && translate_exec_compare(builder, mi);
}
