/* What the commands that look at registers do for others. */
#pragma once

#include "session/command.h"

/* A register as typed: "%5", "%foo", "%5.sub0" or "$vgpr0_vgpr1". */
bool analysis_find_register(const Function *fn, const char *word, Operand *found, GError **error);

/* What keeps a register alive at an instruction, with a sentence as "text". It looks after the
 * instruction and then before it, and gives NULL if the register is live at neither. */
json_t *analysis_why_live(Function *fn, Reg reg, Instr *at);
