/* Finding passes by name, stepping them, and asking what they would do. */
#pragma once

#include "pass/pass.h"

void pass_set_init(PassSet *set);
void pass_set_clear(PassSet *set);
const Pass *pass_find(const PassSet *set, const char *name, GError **error);

PassRun *pass_start(Function *fn, const Pass *pass, const PassSet *set);
void pass_run_free(PassRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PassRun, pass_run_free)

/* Makes the next rewrite and commits it. NULL means that the pass is done, or that it failed. */
Revision *pass_step(PassRun *run, GError **error);
/* The two halves of a step: the first leaves the rewrite pending, and returns whether there is one.
 */
bool pass_propose(PassRun *run, GError **error);
Revision *pass_accept(PassRun *run);
/* Proposes a rewrite at that instruction alone, as `why` would find it. The run must be new. */
bool pass_propose_at(PassRun *run, Instr *mi, GError **error);
/* Takes back the pending rewrite. The pass proposes it again, unless it is told to move on. */
void pass_decline(PassRun *run, bool move_on);

typedef struct Opinion {
    char *rewrite;       /* the reason for the step that it would take, or NULL */
    GPtrArray *refusals; /* of strings */
} Opinion;

/* What the pass would do with an instruction. The function is left as it was. */
Opinion pass_ask(Function *fn, const Pass *pass, const PassSet *set, Instr *mi);
void opinion_clear(Opinion *opinion);
