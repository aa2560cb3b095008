/* Trials and their witnesses as results, and as text. */
#pragma once

#include "check/trial.h"

#include <jansson.h>

json_t *trial_result(const Trial *trial);
json_t *trial_witness(const Trial *trial);
void trial_show(const json_t *result, GString *out);
void trial_show_witness(const json_t *witness, GString *out);

/* An instruction as it was in that version, with "in" naming its function if that is a callee.
 * NULL if there is none. */
json_t *version_instr(const Version *version, const Program *program, const Instr *mi);
void version_show_instr(const json_t *instr, GString *out);
