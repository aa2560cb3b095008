/* A pass in the middle of its run over one function, kept between commands. */
#pragma once

#include "session/session.h"
#include "session/step_faults.h"

/* How far one run of a pass has got. Savepoints share it, so it is reference counted. */
typedef struct PassProgress {
    const Pass *pass;
    Switches switches; /* as they were when the run began */
    PassRun *run;      /* NULL if a failed command has moved it on, until it is run again to here */
    GPtrArray *states; /* of Revision: where the run began, and where each of its steps led */
    GArray *skips;     /* of unsigned: for each step that was skipped, how many states there were */
    unsigned proposals;
    StepFaults faults;
} PassProgress;

typedef struct Stepper {
    Session *session;
    Function *fn;
    const Pass *pass; /* the one that a bare `step` goes on with, or NULL */
    GQueue waiting;   /* the interned names of the passes that a stopped `run` has yet to start */
    PassProgress *progress; /* or NULL */
    bool is_single_step;    /* the run was for one `step --at`, and cannot go on */
    unsigned stopped_at;    /* 1 + the number of the state where a breakpoint last stopped it */
    /* The last suggestion, which holds until the function or the switches change. */
    const Pass *suggested;
    uint64_t suggested_version;
    Switches suggested_switches;
} Stepper;

Stepper *stepper_of(Session *session, Function *fn);
/* The same for a command that may change it: if the command fails, it is put back. */
Stepper *stepper_for_change(Session *session, Function *fn);
/* Goes on with the pass if it is under way here, and otherwise starts it. */
void stepper_choose(Stepper *stepper, const Pass *pass);
/* The first of our passes that has something to do, or NULL. Finding it can take a walk of the
 * whole function, so the screen asks while it starts, to spare the first key. */
const Pass *stepper_suggest(Stepper *stepper);

typedef enum StepMode {
    TAKE_STEP,
    TAKE_UNLESS_BREAKPOINT,
    TAKE_IF_SAME_INSTR, /* only if the pass is still at the instruction of its last step */
    SKIP_STEP,
} StepMode;

typedef struct StepResult {
    enum { STEP_TAKEN, STEP_WITHHELD, PASS_DONE, PASS_FAILED } kind;
    Revision *step;      /* if taken */
    unsigned breakpoint; /* if that is what withheld it */
    json_t *preview;     /* of a step that a breakpoint withheld or that was skipped */
} StepResult;

StepResult stepper_advance(Stepper *stepper, StepMode mode, GError **error);
/* One rewrite at an instruction, apart from any run. A refusal is the error. */
Revision *stepper_step_at(Stepper *stepper, const Pass *pass, Instr *mi, GError **error);
