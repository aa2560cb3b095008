/* An intrinsic that is one machine instruction is compiled as that instruction, with its operands
 * given as Refs. So the two cannot come to mean different things. */
#include "wave/generic/generic.h"

static bool is_modifiers(OperandName name)
{
    return name >= OPND_SRC0_MODIFIERS && name <= OPND_SRC2_MODIFIERS;
}

bool stand_in_init(const Generic *g, StandIn *stand_in, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *name = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    Opcode opcode = opcode_find(span_of(name));
    int count = opcode ? MIN(opcode_operand_count(opcode), MOST_STAND_IN_OPERANDS) : 0;
    *stand_in = (StandIn){.mi = {.opcode = opcode, .count = count, .operands = stand_in->operands},
                          .gpu = &g->fn->gpu};
    for (int i = 0; i < count; i++) {
        bool is_packed =
            is_modifiers(opcode_operand(opcode, i)->name) && opcode_is(opcode, IS_VOP3P);
        stand_in->operands[i] = i < opcode_def_count(opcode)
                                    ? operand_def(NO_REG)
                                    : operand_imm(is_packed ? MODIFIER_OP_SEL_HI : 0);
    }
    return opcode;
}

void stand_in_set_at(StandIn *stand_in, int index, Ref ref)
{
    if (index < 0 || index >= stand_in->mi.count)
        return;
    Operand *operand = &stand_in->operands[index];
    const OperandInfo *info = opcode_operand(stand_in->mi.opcode, index);
    RegClass rc = opcode_operand_class(stand_in->mi.opcode, index, stand_in->gpu);
    bool needs_register = info->takes == TAKES_REGISTER && rc;
    if (ref.kind == REF_CONSTANT && needs_register)
        ref = ref_dwords(ref, 0, dwords_for(class_bits(rc)));
    stand_in->given[index] = ref;
    if (ref.kind == REF_CONSTANT && !needs_register && !ref.flags && !ref.bytes)
        *operand = operand_imm(ref.constant);
    else if (!operand_is_def(operand))
        *operand = operand_use(NO_REG);
}

void stand_in_set(StandIn *stand_in, OperandName name, Ref ref)
{
    if (stand_in->mi.opcode)
        stand_in_set_at(stand_in, opcode_operand_index(stand_in->mi.opcode, name), ref);
}

void stand_in_compile(Generic *g, StandIn *stand_in)
{
    Compiler *compiler = g->compiler;
    const Decoded *own = compiler->decoded;
    const Decoded *decoded =
        stand_in->mi.opcode ? compile_decoding(compiler, stand_in->mi.opcode) : NULL;
    if (!decoded || !decoded->compile) {
        generic_refuse(g, "is not supported");
        return;
    }
    GArray *steps = compiler->program->steps;
    size_t first = steps->len;
    stand_in->mi.memory = g->mi->memory;
    stand_in->mi.block = g->mi->block;
    stand_in->mi.id = g->mi->id;
    compiler->mi = &stand_in->mi;
    compiler->decoded = decoded;
    compiler->given = stand_in->given;
    decoded->compile(compiler);
    compiler->mi = g->mi;
    compiler->decoded = own;
    compiler->given = NULL;
    for (size_t i = first; i < steps->len; i++)
        g_array_index(steps, Step, i).mi = g->mi;
}
