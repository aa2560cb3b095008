/* What the check made of two versions of a function, as a result and as text. */
#pragma once

#include "check/search/search.h"
#include "check/version.h"

typedef struct Trial {
    Version *versions[2];
    Judgement judgement;
} Trial;

/* NULL on Ctrl-C. */
Trial *trial_run(Version *first, Version *second, Effort effort, GError **error);
void trial_release(Trial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trial, trial_release)

json_t *trial_result(const Trial *trial);
json_t *trial_witness(const Trial *trial);
void trial_show(const json_t *result, GString *out);
void trial_show_witness(const json_t *witness, GString *out);
/* One short line: "same on 64 waves". */
Label trial_summary(const Trial *trial);
