/* Whether reading an undefined part of a tuple matters.
 *
 * Correct code moves and spills partly defined tuples, and does 64-bit arithmetic on them to keep
 * only the low half. So the undefined bits are followed to see whether anything acts on them. */
#pragma once

#include "ir/ir.h"

/* The instruction that acts on those parts of a use, or on what is made of them; or NULL. The parts
 * are those of the operand's register, or of its dwords if it is physical. */
Instr *undefined_consumer(Function *fn, Instr *mi, const Operand *op, PartMask parts);
