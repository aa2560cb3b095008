/* What inline assembly says of itself. A .mir file has numbers for that, and a dump has words. */
#pragma once

#include "ir/ir.h"

typedef enum AssemblyFlag {
    ASSEMBLY_SIDE_EFFECTS = 1,
    ASSEMBLY_LOADS = 8,
    ASSEMBLY_STORES = 16,
    ASSEMBLY_CONVERGENT = 32,
} AssemblyFlag;

static inline bool opcode_is_assembly(Opcode opcode)
{
    return opcode == OP_INLINEASM || opcode == OP_INLINEASM_BR;
}

/* The number or words of an operand that describes others, or "". */
static inline const char *assembly_text(const Operand *op)
{
    return op->kind == OPERAND_TEXT ? op->symbol->text : "";
}

bool assembly_is_numbered(const Instr *mi);
/* A set of AssemblyFlag. One that has no text may do anything. */
unsigned assembly_flags(const Instr *mi);
