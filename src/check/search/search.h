/* Runs two versions of a function on many waves, and looks for one on which they differ. It is a
 * test, not a proof. It counts work and not time, so its answer is always the same. */
#pragma once

#include "check/sample.h"

/* The suspect, which may be NULL, is an instruction of the second version that a proof doubts. The
 * search fills and closes the sample, if there is one. It fails only on Ctrl-C. */
bool search_judge(Version *const *versions, Effort effort, const Instr *suspect, Sample *sample,
                  Judgement *judgement, GError **error);
