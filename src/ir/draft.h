/* An instruction under construction, on the stack. It needs no freeing, and must not be copied. */
#pragma once

#include "ir/ir.h"

typedef struct Draft {
    Instr instr;       /* set its opcode, flags, tail and memory directly; instr_* can read it */
    Operand *operands; /* the instruction's, writable */
    unsigned capacity;
    Function *fn;
    Operand room[32];
} Draft;

void draft_begin(Draft *draft, Function *fn, Opcode opcode);
/* Starts from all that an instruction says. */
void draft_copy(Draft *draft, Function *fn, const Instr *mi);
/* A whole instruction: the explicit operands given, then the table's implicit ones.
 *     DRAFT_BUILD(&move, fn, OP_S_MOV_B32, operand_def(reg), operand_imm(0)); */
#define DRAFT_BUILD(draft, fn, opcode, ...)                                                        \
    draft_build(draft, fn, opcode, (const Operand[]){__VA_ARGS__},                                 \
                sizeof((const Operand[]){__VA_ARGS__}) / sizeof(Operand))
void draft_build(Draft *draft, Function *fn, Opcode opcode, const Operand *operands, int count);

/* A new last operand, which the caller fills in. */
Operand *draft_extend(Draft *draft);
void draft_add(Draft *draft, Operand operand);
void draft_insert(Draft *draft, int index, Operand operand);
void draft_remove(Draft *draft, int index);
/* Adds those of the opcode's implicit operands that it lacks. $vcc_lo counts as $vcc. */
void draft_add_implicits(Draft *draft);
/* NULL if its opcode has no operand of that name. */
Operand *draft_operand(Draft *draft, OperandName name);
