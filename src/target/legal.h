/* Whether a GPU can encode an instruction with the operands that it has, and if not, why. */
#pragma once

#include "target/operand.h"

/* An instruction that may exist only as a proposal; instr_candidate makes one. */
typedef struct Candidate {
    const Gpu *gpu;
    Opcode opcode;
    const Operand *operands;
    int count;
    const void *function;
    RegClass (*class_of)(const void *function, Reg reg);
} Candidate;

/* Whether that operand is legal beside the others. `why` may be NULL, which saves the wording. */
bool legal_operand(const Candidate *candidate, int index, Label *why);
/* Whether the opcode exists on the GPU and has the right operands, all of them legal. It accepts
 * what LLVM's verifier accepts. The culprit is an operand's index, or -1; it too may be NULL. */
bool legal_instr(const Candidate *candidate, int *culprit, Label *why);
/* Whether an operand of that type encodes the value without a literal. */
bool legal_inline_constant(const Gpu *gpu, ValueType type, int64_t value);
