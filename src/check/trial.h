/* A verdict on two versions of a function, which may come from any two states or files. */
#pragma once

#include "check/sample.h"

typedef struct Trial {
    Version *versions[2];
    Judgement judgement;
    Proof proof;        /* PROOF_UNSUPPORTED if none was tried */
    const Fault *doubt; /* of the second's timing, that may be no fault; lent by that version */
} Trial;

/* These give NULL on Ctrl-C, and leave the functions as they were. */
Trial *trial_run(Version *first, Version *second, Effort effort, GError **error);
Trial *trial_of_states(Function *fn, Revision *before, Revision *after, GError **error);
/* Holds a state against the function's source, if it has one, and against its first state. */
Trial *trial_from_start(Function *fn, Revision *revision, Effort effort, GError **error);
void trial_release(Trial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trial, trial_release)

/* The parts of trial_run, for a caller that judges many versions against one. */
Trial *trial_new(Version *first, Version *second);
/* Does all that needs no wave, and returns whether that has settled the verdict. `equal` is the
 * first, or a later version that has been found the same, or NULL. */
bool trial_inspect(Trial *trial, Version *equal, Effort effort);
/* Tries the proof again, from another version that is the same as the first. It changes the trial
 * only if the proof holds. */
bool trial_prove_from(Trial *trial, Version *equal);
/* Turns "same" into "undecided", if there is a doubt. */
void trial_raise_doubt(Trial *trial, const Fault *doubt);
/* Whether only copies and registers have changed, and the proof fails. */
bool trial_is_unproved(const Trial *trial);
/* These fail only on Ctrl-C. The search fills the sample, if it is given one. */
bool trial_search(Trial *trial, Effort effort, Sample *sample, GError **error);
bool trial_replay(Trial *trial, Sample *sample, GError **error);

/* "same", "differs" or "undecided". */
const char *verdict_name(Verdict verdict);
/* One short line: "same on 64 waves". */
Label trial_summary(const Trial *trial);

/* The rest is for a trial that differs. */

/* One word, such as "memory" or "missing-wait". */
const char *trial_kind(const Trial *trial);
/* A copy of the witness's inputs, as one of the versions takes them. It lasts as the trial does. */
void trial_witness_inputs(const Trial *trial, unsigned side, Inputs *inputs);
/* What differs: "memory at argument 0's buffer + 4". */
Label trial_subject(const Trial *trial);
/* What stays the same while a test is reduced: "memory differs, starting at V_ADD_U32_e32". */
Label trial_signature(const Trial *trial);
/* One dword of a register: "%5.sub1". */
Label trial_register(const Program *program, Reg reg, unsigned dword);
