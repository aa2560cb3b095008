/* One wave of a work-group: its registers, its stack, and what it has shown the outside. */
#pragma once

#include "wave/inputs.h"
#include "wave/memory.h"
#include "wave/observer.h"

typedef struct Audit Audit;
typedef struct Trace Trace;
typedef struct Probe Probe;
typedef struct WorkGroup WorkGroup;

typedef enum RunState {
    RUN_GOING,
    RUN_FINISHED,
    RUN_UNDEFINED, /* it did something that has no meaning, such as branch on an undefined value */
    RUN_ENDLESS,   /* or at least longer than it was allowed */
    RUN_UNSUPPORTED,
    /* Only of a wave, while the others of its group go on. */
    RUN_AT_BARRIER,
    RUN_YIELDING,
} RunState;

typedef struct RunFault {
    const char *why; /* NULL if there is none */
    const Step *step;
    const Program *program;
    LaneMask lanes; /* that are to blame */
    unsigned wave;
} RunFault;

/* A function that is running. Each has registers of its own, and a call copies in and out. */
typedef struct Frame {
    const Program *program;
    struct Frame *caller;
    const Step *call; /* in the caller */
    Word *scalars;
    Lanes **vectors; /* NULL until first used */
    /* Before si-fix-sgpr-copies a scalar register may be given a value for each lane. */
    Lanes **spread;
    const struct Write **scalar_writes;
    size_t first_lanes; /* of the machine's pool */
    uint32_t stack_base, first_object;
    uint64_t serial;
    unsigned depth;
    uint32_t block;  /* that it is in */
    bool has_inputs; /* in its physical registers */
} Frame;

/* A dword of a value that leaves the wave. */
typedef struct Shown {
    Lanes lanes;
    Ref ref;
    uint16_t dword;    /* within the ref */
    uint16_t physical; /* 1 + its dword among the physical registers, or 0 */
} Shown;

/* Something that the outside sees, other than memory: a call, an export, the return. */
typedef struct Effect {
    const Program *program;
    const Step *step;
    const char *what;
    LaneMask exec;
    unsigned first, count; /* of the machine's shown values */
} Effect;

/* A register that the caller may rely on, and that no longer holds what it did. */
typedef struct Clobber {
    unsigned dword;
    LaneMask lanes;
    uint32_t before, after; /* in the first of them */
    const struct Write *write;
} Clobber;

typedef struct Pool {
    GPtrArray *chunks;
    size_t used;
} Pool;

enum { GARBAGE_WORDS = 251 };

struct Machine {
    const Program *program;
    WorkGroup *group;
    unsigned index;       /* within the group */
    const Inputs *inputs; /* points to the next */
    Inputs own_inputs;
    Observer *observers, *tracer;
    uint32_t signals; /* how many barriers it has come to */
    bool strict;      /* whether what has no meaning stops it */
    Trace *trace;
    Probe *probe;
    Audit *audit;

    RunState state;
    Frame *frame;
    const Step *step, *next;
    LaneMask exec, all_lanes;
    LaneMask gate;    /* see Step.gated */
    uint64_t work;    /* steps so far, with more for those that visit each lane */
    uint8_t *visited; /* for each block of the program, whether a lane has reached it */

    Memory *memory;    /* the group's */
    GHashTable *stack; /* by address of a dword */
    Pool registers, stack_cells;
    uint64_t frames_made;
    uint32_t objects_end; /* the highest address that stack objects have had */
    uint32_t results_taken;
    uint32_t garbage[GARBAGE_WORDS + LANES];

    GArray *effects, *shown, *clobbers;
    bool spread_scalars;  /* a scalar register has held a value for each lane */
    bool picked_one_lane; /* a readfirstlane or a scalar branch has had lanes that disagreed */

    /* Why it stopped, or under no strictness the first reason that it had to. */
    const char *fault;
    const Step *fault_step;
    const Program *fault_program;
    LaneMask fault_lanes;
};

/* For its group. */
Machine *machine_make(WorkGroup *group, unsigned index);
void machine_destroy(Machine *machine);
void machine_begin(Machine *machine, const Inputs *inputs, Observer *observers);

/* These three stand for a work-group of one wave, until their callers hold one. */
Machine *machine_new(const Program *program);
void machine_free(Machine *machine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Machine, machine_free)

/* The inputs must last for as long as the run. */
void machine_start(Machine *machine, const Inputs *inputs);
/* Goes on until it stops, or has done that much work in all. */
void machine_run(Machine *machine, uint64_t work);
/* Does nothing if it has stopped already. The lanes are those that are to blame. */
void machine_stop(Machine *machine, RunState state, const char *why, LaneMask lanes);
/* Stops it as endless. */
void machine_give_up(Machine *machine, LaneMask lanes);
/* Runs one instruction, and stops before the next. */
void machine_advance(Machine *machine);

/* A register of any kind across the lanes. The result may be in `room`. */
const Lanes *machine_read(Machine *machine, const Ref *ref, unsigned dword, Lanes *room);
/* A dword of memory as a lane sees it. `write`, which may be NULL, gets the stores to it. */
Word machine_peek(Machine *machine, uint64_t address, unsigned lane, const struct Write **write);
/* Whether a value looks like the address of a stack object, which no other state would share. */
bool machine_is_object_address(const Machine *machine, uint32_t value);
