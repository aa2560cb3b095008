/* The commands that look at liveness, definitions, control flow and faults. */
#pragma once

#include "command/command.h"

/* A register as typed: "%5", "%foo", "%5.sub0" or "$vgpr0_vgpr1". */
bool analysis_find_register(const Function *fn, const char *word, Operand *found, GError **error);

/* What keeps a register alive at an instruction, with a sentence as "text". It looks after the
 * instruction and then before it, and gives NULL if the register is live at neither. */
json_t *analysis_why_live(Function *fn, Reg reg, Instr *at);

/* The handlers in the table of analysis.c. */
json_t *analysis_run_live(Call *call, GError **error);
void analysis_show_live(const json_t *result, GString *out);
json_t *analysis_run_pressure(Call *call, GError **error);
json_t *analysis_run_peak(Call *call, GError **error);
void analysis_show_peak(const json_t *result, GString *out);
json_t *analysis_run_cfg(Call *call, GError **error);
void analysis_show_cfg(const json_t *result, GString *out);
