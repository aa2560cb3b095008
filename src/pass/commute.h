/* Swapping the two sources of an instruction without changing what it computes. */
#pragma once

#include "ir/draft.h"

/* The index of the operand that can trade places with that one, or -1. */
int commute_partner(const Gpu *gpu, const Instr *mi, int index);
/* Swaps src0 and src1 with their modifiers, and changes the opcode where that needs another, as
 * V_SUB needs V_SUBREV. It leaves the draft alone if it cannot. Legality is the caller's to ask. */
bool commute_draft(Draft *draft);
