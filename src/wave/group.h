/* A work-group: the waves that run a program together, with the memory and barrier that they share.
 *
 * One wave runs at a time, in an order that the seed picks. It gives way only where a compiler
 * cannot move it to, at a barrier or while it polls memory, so two versions of a function get the
 * same schedule. */
#pragma once

#include "wave/machine.h"

typedef struct Races Races;

struct WorkGroup {
    const Program *program;
    /* Set these before a start. */
    bool strict;          /* whether what has no meaning stops the run */
    bool all_waves;       /* or else only the one that the inputs describe */
    bool displaces_stack; /* puts stack objects elsewhere, to show what depends on their places */
    uint64_t choices; /* among the results that generic instructions leave open; 0 is the usual */
    Observer *observers;

    const Inputs *inputs;
    RunState state;
    RunFault fault;   /* why it stopped, or under no strictness the first reason that it had to */
    uint64_t work;    /* of all its waves */
    uint8_t *visited; /* for each block of the program, whether a lane has reached it */
    bool spread_scalars, picked_one_lane; /* in any wave; see Machine */
    bool guessed_descriptor;              /* one that it used was undefined */
    bool lost_stores; /* a volatile store or a callee has had an undefined address */

    Memory memory;
    Races *races; /* NULL until several waves have run */
    Machine *waves[GROUP_WAVES];
    unsigned wave_count;
    uint8_t order[GROUP_WAVES];
    unsigned turn;     /* an index into the order */
    uint32_t barriers; /* how many every wave has come to */
    uint32_t shuffled_at;
};

WorkGroup *work_group_new(const Program *program);
void work_group_free(WorkGroup *group);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WorkGroup, work_group_free)

/* From the next start on. An observer watches one group. */
void work_group_observe(WorkGroup *group, Observer *observer);
void work_group_unobserve(WorkGroup *group, Observer *observer);

/* The inputs must last for as long as the run. */
void work_group_start(WorkGroup *group, const Inputs *inputs);
/* Goes on until it stops, or has done that much work in all. */
void work_group_run(WorkGroup *group, uint64_t work);
/* Stops it as endless, if it is still going. */
void work_group_give_up(WorkGroup *group);

/* The wave whose turn it is, or was when the run stopped. */
static inline Machine *work_group_running(const WorkGroup *group)
{
    return group->waves[group->order[group->turn]];
}

/* For the steps of a wave. */
void work_group_signal(Machine *wave);
void work_group_wait(Machine *wave);
void work_group_yield(Machine *wave);
