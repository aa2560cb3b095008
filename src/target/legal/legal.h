/* Whether a GPU can encode an instruction with the operands that it has, and if not, why.
 *
 * There are two standards. legal_encoding is for code that exists, and accepts what LLVM's verifier
 * accepts. legal_operand is for an operand that a pass wants to put in, and also refuses what the
 * verifier overlooks, such as a 64-bit value that a 32-bit literal would change. */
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
/* Whether it has the right operands, all of them legal. It accepts what LLVM's verifier accepts.
 * The culprit is an operand's index, or -1; it too may be NULL. */
bool legal_encoding(const Candidate *candidate, int *culprit, Label *why);
/* The same, and the GPU must have the opcode, which the verifier does not ask. */
bool legal_instr(const Candidate *candidate, int *culprit, Label *why);
/* Whether an operand of that type encodes the value without a literal. */
bool legal_inline_constant(const Gpu *gpu, ValueType type, int64_t value);
/* Whether that operand is a constant that takes a dword of its own after the instruction. */
bool legal_is_literal(const Candidate *candidate, int index);
/* How many different SGPRs and literals a vector instruction may read. */
int legal_bus_limit(const Gpu *gpu, Opcode opcode);
/* "src0", or "operand 2" for one that has no name. */
Label legal_operand_label(Opcode opcode, int index);
