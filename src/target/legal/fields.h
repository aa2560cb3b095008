/* What the files behind legal.h share. */
#pragma once

#include "target/legal/legal.h"

/* An expression that is false, and words the reason only if it is wanted. */
#define REFUSE(why, ...) ((why) ? (*(why) = label_printf(__VA_ARGS__), false) : false)

/* NULL if the instruction has no operand of that name. */
const Operand *legal_named(const Candidate *candidate, OperandName name);
/* The rules of one encoding or opcode, for an instruction that has the right number of operands. */
bool legal_fields(const Candidate *candidate, Label *why);
