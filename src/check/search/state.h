/* What the broad search and the aimed one share. */
#pragma once

#include "check/sample.h"
#include "check/search/aim.h"
#include "check/search/probe.h"
#include "check/tester.h"

enum { LEADS_PER_WAVE = 16 }; /* of its last proposals, that are worth trying */

typedef struct Search {
    Tester tester;
    Judgement *judgement;
    const Interface *interface;
    Sample *sample; /* or NULL */
    WorkGroup *first;
    Probe *probe;
    GArray *promising; /* of Inputs that found something new */
    GArray *leads, *unfinished_runs;
    Aim *aim;      /* or NULL */
    GArray *aimed; /* of Inputs: those that have scored best */
    AimScore best_score, last_score;
    bool is_aiming;
    uint64_t seed, budget, work, work_limit, wave_limit, guard_work;
    bool all_waves; /* of each work-group */
    bool is_slow;   /* waves are so long that they get few lanes */
    unsigned attempts, last_news;
} Search;

/* search.c. A limit is for each wave of the work-group. */
bool search_goes_on(const Search *search);
void search_next_inputs(Search *search, Inputs *inputs);
/* Runs the first version alone, for the probe to watch. */
void search_run_first(Search *search, const Inputs *inputs, uint64_t limit);
/* Runs both. It may take lanes out of the inputs, or shorten their loops. */
void search_try_wave(Search *search, Inputs *inputs, uint64_t limit);
/* Returns whether it changed the inputs. */
bool search_solve_guards(Search *search, Inputs *inputs);
/* Follows a wave with one that may pass the guard which stopped it, on a budget of its own. */
void search_pass_guard(Search *search, Inputs *inputs);

/* press.c */
void search_press_aim(Search *search);
