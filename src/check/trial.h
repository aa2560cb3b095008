/* A verdict on two versions of a function, which may come from any two states or files. */
#pragma once

#include "check/search/search.h"
#include "check/version.h"

typedef struct Trial {
    Version *versions[2];
    Judgement judgement;
} Trial;

/* Both give NULL on Ctrl-C, and leave the functions as they were. */
Trial *trial_run(Version *first, Version *second, Effort effort, GError **error);
Trial *trial_of_states(Function *fn, Revision *before, Revision *after, GError **error);
void trial_release(Trial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trial, trial_release)

/* "same", "differs" or "undecided". */
const char *verdict_name(Verdict verdict);
/* One short line: "same on 64 waves". */
Label trial_summary(const Trial *trial);

/* The rest is for a trial that differs. */

/* What differs: "memory at argument 0's buffer + 4". */
Label trial_subject(const Trial *trial);
/* What stays the same while a test is reduced: "memory differs, starting at V_ADD_U32_e32". */
Label trial_signature(const Trial *trial);
/* The register that a side shows, with its subregister. */
Label trial_register(const Side *side);

#include "command/check_result.h"
