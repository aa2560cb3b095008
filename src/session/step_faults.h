/* Verifying each step as it is made. Faults that the function had at the start are not news. */
#pragma once

#include "ir/history.h"

#include <jansson.h>

typedef struct StepFaults {
    Revision *start;
    GHashTable *known; /* of "instruction id, kind"; made when the first fault is met */
    json_t *news;
} StepFaults;

/* Looks at the function's current revision. */
void step_faults_check(StepFaults *faults, Function *fn);
/* The faults found since the last call: an array of {"state", "line", "kind", "message"}. */
json_t *step_faults_take(StepFaults *faults);
void step_faults_show(const json_t *list, GString *out);

void step_faults_clear(StepFaults *faults);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StepFaults, step_faults_clear)
