/* What a pass or a rule does to one function: how often it fires, what it saves, and whether the
 * result is right. */
#pragma once

#include "analysis/live/liveness.h"
#include "check/trial.h"
#include "pass/driver.h"

typedef struct CodeSize {
    unsigned instrs; /* without DBG_ ones */
    Pressure peak;
    unsigned waves;
    unsigned faults; /* of the verifier */
} CodeSize;

/* All but `firings` mean nothing unless it fired. */
typedef struct Measurement {
    unsigned firings;
    CodeSize before, after;
    Trial *trial; /* NULL unless it was checked */
} Measurement;

/* It runs the pass to its end, and leaves each firing in the function's history. */
bool measure_pass(Measurement *measurement, Function *fn, const Pass *pass, const PassSet *set,
                  bool checks, GError **error);
void measurement_clear(Measurement *measurement);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Measurement, measurement_clear)
