/* Runs the second version on the inputs that the first has finished, and keeps the verdict so far.
 * Whoever chooses the inputs, the search or a sample of its waves, goes through this. */
#pragma once

#include "check/judgement.h"
#include "check/version.h"

typedef struct Tester {
    Version *const *versions;
    Judgement *judgement;
    Interface *interface; /* the second's, matched to the first's */
    Inputs inputs;        /* of the second's last run; its patches are lent */
    WorkGroup *second;
    uint8_t *reached[2]; /* blocks, by waves that counted */
    Comparison comparison;
    const Instr *suspect; /* that a proof doubts, or NULL */
    bool is_on_the_way; /* the second is one of many states, whose changes need not each be reached
                         */
    unsigned aliasing_waves, endless_waves;
    const char *why_dropped; /* the last wave that the first finished, and that did not count */
} Tester;

/* It starts the judgement as "same". False if the versions cannot run side by side, which the
 * judgement then says; there is nothing to clear. */
bool tester_init(Tester *tester, Version *const *versions, Judgement *judgement);
/* Settles the verdict by all that was seen, and explains a difference. */
void tester_finish(Tester *tester);

/* Runs a group to its end, to the limit of work or to Ctrl-C. */
void tester_run(WorkGroup *group, const Inputs *inputs, uint64_t limit);
/* The same, with a limit for each wave. */
void tester_run_waves(WorkGroup *group, const Inputs *inputs, uint64_t wave_limit);
/* How much work one wave of the program may take before it seems endless. */
uint64_t tester_wave_limit(const Program *program);
/* For a run of the source under other choices, which has steps of its own. */
uint64_t tester_rerun_limit(const WorkGroup *usual);

typedef enum Evidence { EVIDENCE_SAME, EVIDENCE_DIFFERS, EVIDENCE_NONE } Evidence;

/* What two runs on the same inputs show, of which the first has finished. */
Evidence tester_weigh(Comparison *comparison, WorkGroup *first, WorkGroup *second);
/* `first` has finished. It returns whether the wave is evidence, and sets *news if it also reached
 * a block that none had. */
bool tester_compare(Tester *tester, WorkGroup *first, bool *news);
/* Notes why a side did not finish, in case the verdict ends as "undecided". */
void tester_blame(Tester *tester, unsigned side, const WorkGroup *group);
