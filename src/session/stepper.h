/* A pass in the middle of its run over one function, kept between commands. */
#pragma once

#include "session/session.h"
#include "session/step_faults.h"

typedef struct Stepper {
    Session *session;
    Function *fn;
    const Pass *pass; /* the one that a bare `step` goes on with, or NULL */
    GQueue waiting;   /* the names of the passes that a stopped `run` has yet to start */
    PassRun *run;
    Switches switches;   /* as they were when the run began */
    GPtrArray *states;   /* of Revision: where the run began, and where each of its steps led */
    unsigned stopped_at; /* 1 + the number of the state where a breakpoint last stopped it */
    StepFaults faults;
    /* The last suggestion, which holds until the function or the switches change. */
    const Pass *suggested;
    uint64_t suggested_version;
    Switches suggested_switches;
} Stepper;

Stepper *stepper_of(Session *session, Function *fn);
/* Goes on with the pass if it is under way here, and otherwise starts it. */
void stepper_choose(Stepper *stepper, const Pass *pass);
/* The first of our passes that has something to do, or NULL. Finding it can take a walk of the
 * whole function, so the screen asks while it starts, to spare the first key. */
const Pass *stepper_suggest(Stepper *stepper);

typedef enum Manner {
    TAKE_STEP,
    TAKE_UNLESS_BREAKPOINT,
    TAKE_IF_SAME_INSTR, /* only if the pass is still at the instruction of its last step */
    SKIP_STEP,
} Manner;

typedef struct Outcome {
    enum { STEP_TAKEN, STEP_WITHHELD, PASS_DONE, PASS_FAILED } kind;
    Revision *step;      /* if taken */
    unsigned breakpoint; /* if that is what withheld it */
    json_t *preview;     /* of a step that a breakpoint withheld or that was skipped */
} Outcome;

Outcome stepper_advance(Stepper *stepper, Manner manner, GError **error);
/* One rewrite at an instruction, apart from any run. A refusal is the error. */
Revision *stepper_step_at(Stepper *stepper, const Pass *pass, Instr *mi, GError **error);
