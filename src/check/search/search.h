/* Runs two versions of a function on many waves, and looks for one on which they differ. It is a
 * test, not a proof. It counts work and not time, so its answer is always the same. */
#pragma once

#include "check/sample.h"

/* It tries hardest to reach `suspect`, an instruction of the second version, or if that is NULL the
 * blocks that changed. It fills and closes the sample, if there is one. It fails only on Ctrl-C. */
bool search_judge(Version *const *versions, Effort effort, const Instr *suspect, Sample *sample,
                  Judgement *judgement, GError **error);
