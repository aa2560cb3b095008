/* The instructions that name a register or a stack object. */
#pragma once

#include "function/frame.h"

/* Whether an operand of an instruction names any part of `wanted`, a register operand. */
bool references_overlap(const Function *fn, const Instr *mi, const Operand *op,
                        const Operand *wanted);
/* Of Instr *, in layout order: those that write any part of it, calls that clobber it included; or
 * those that use it, undef and debug uses included. */
GPtrArray *references_to_reg(Function *fn, const Operand *wanted, bool as_def);
/* Those that store to it; or all that name it, by an operand or a memory operand. */
GPtrArray *references_to_slot(Function *fn, const FrameSlot *slot, bool as_def);
