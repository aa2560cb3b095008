/* Turning the entries of a dump into histories: a revision for each pass that did something. */
#pragma once

#include "ir/history.h"
#include "text/dump/dump.h"

#define LLC_PREFIX "llc:"

/* "greedy", from "llc:greedy" or "greedy". */
static inline const char *timeline_bare_name(const char *pass)
{
    return g_str_has_prefix(pass, LLC_PREFIX) ? pass + strlen(LLC_PREFIX) : pass;
}

/* Whether it is a pass that makes machine code out of IR. */
static inline bool timeline_pass_selects(const char *pass)
{
    pass = timeline_bare_name(pass);
    /* Where a banner has no short name, its title stands in. */
    return g_str_equal(pass, "amdgpu-isel") || g_ascii_strcasecmp(pass, "irtranslator") == 0 ||
           g_str_has_prefix(pass, "AMDGPU-DAG->DAG") || g_str_has_prefix(pass, "AMDGPUISelDAG");
}

typedef enum __attribute__((packed)) PassOutcome {
    OUTCOME_CHANGED,
    OUTCOME_UNCHANGED,
    OUTCOME_COSMETIC,   /* it moved only slot indexes, properties, or flags such as `killed` */
    OUTCOME_UNREADABLE, /* so its work shows up in the next revision */
} PassOutcome;

typedef struct PassRecord {
    const char *name;  /* from module->pass_names, so equal names are the same pointer */
    uint32_t revision; /* the number of the one that holds the state after it */
    uint16_t instance; /* how often the pass has run before */
    PassOutcome outcome;
} PassRecord;

/* The passes that the log showed for a function, as PassRecord; NULL if it came from no log. */
const GArray *timeline_records(const Function *fn);
/* "greedy" or "greedy,1", as llc's -stop-after takes it. */
Label timeline_record_label(const PassRecord *record);
/* The record of the pass that made a revision, or NULL. */
const PassRecord *timeline_record_of(const Function *fn, const Revision *revision);
/* The last state of llc's own pipeline on the way to the present one, or NULL. */
Revision *timeline_origin(const Function *fn);
Revision *timeline_origin_of(const Function *fn, const Revision *state);
/* The state after a pass such as "llc:greedy,1" or "greedy,1", even if it made none; or NULL. */
Revision *timeline_state_after(const Function *fn, const char *pass);
/* What a user who asks for the state after a pass should be told: that the pass made no state of
 * its own, or that it ran more than once. NULL if there is nothing. The caller frees it. */
char *timeline_explain(const Function *fn, const char *pass);
/* Whether a revision also holds the work of passes whose dumps could not be read. */
bool timeline_is_blurred(const Function *fn, const Revision *revision);

typedef struct Timeline Timeline;

/* Called on each new function before its history begins. */
typedef void TimelineHook(Function *fn, void *data);

/* Functions join the module as the log comes to them, and trouble goes to its warnings. */
Timeline *timeline_new(Module *module, TimelineHook *describe, void *data);
/* Carries on the history of one function from its present state, and passes over any other. */
Timeline *timeline_new_branch(Function *fn);
void timeline_free(Timeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timeline, timeline_free)

/* Its data is the Timeline. */
DumpListener timeline_listen;
/* Any later dump of that name is of another function. */
void timeline_end_function(Timeline *timeline, const char *name);
