/* One wave of a work-group: its registers, its stack, and what it has shown the outside. */
#pragma once

#include "wave/inputs/inputs.h"
#include "wave/memory.h"
#include "wave/observer.h"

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
    uint32_t block;    /* that it is in */
    bool is_displaced; /* see WorkGroup */
    bool has_inputs;   /* in its physical registers */
} Frame;

typedef enum __attribute__((packed)) ShownKind {
    SHOWN_OPERAND,        /* its key is 1 + its dword among the physical registers, or 0 */
    SHOWN_STACK_ARGUMENT, /* its key is its offset from the stack pointer */
    SHOWN_POINTEE,        /* what an argument points to; see pointee_key */
    SHOWN_ADDRESS,        /* of a callee or a volatile access; its key says which half */
    SHOWN_DATA,           /* of a volatile store; its key is its offset */
} ShownKind;

enum { POINTEE_SHIFT = 16 };

static inline uint32_t pointee_key(unsigned argument, unsigned offset)
{
    return argument << POINTEE_SHIFT | offset;
}

/* A dword of a value that leaves the wave. */
typedef struct Shown {
    Lanes lanes;
    Ref ref;        /* of an operand */
    uint16_t dword; /* within the ref */
    ShownKind kind;
    bool is_optional; /* another version may leave it out, or undefined */
    uint32_t key;
} Shown;

typedef enum __attribute__((packed)) EffectKind {
    EFFECT_OTHER,
    EFFECT_CALL,
    EFFECT_RETURN,
    EFFECT_END,
    EFFECT_ASSEMBLY,
    EFFECT_LOAD, /* a volatile one; it shows its address */
    EFFECT_STORE,
} EffectKind;

/* Something that the outside sees, other than what memory holds in the end. */
typedef struct Effect {
    const Program *program;
    const Step *step;
    const char *what; /* a few words, a callee's name, or the text of assembly */
    EffectKind kind;
    uint8_t bytes;          /* of a volatile access */
    bool has_fixed_address; /* that is, one that every version has */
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

enum { GARBAGE_WORDS = 251, NOWHERE_BYTES = 256 };

struct Machine {
    const Program *program;
    WorkGroup *group;
    unsigned index;       /* within the group */
    const Inputs *inputs; /* points to the next */
    Inputs own_inputs;
    Observer *observers, *tracer;
    uint32_t signals; /* how many barriers it has come to */

    RunState state;
    Frame *frame;
    const Step *step, *next;
    LaneMask exec, all_lanes;
    LaneMask gate; /* see Step.gated */
    uint64_t work; /* steps so far, with more for those that visit each lane */

    Memory *memory;    /* the group's */
    GHashTable *stack; /* by address of a dword */
    Pool registers, stack_cells;
    uint64_t frames_made;
    uint32_t objects_end;                  /* the highest address that stack objects have had */
    uint32_t stack_high_water, calls_made; /* the first counts from the last call */
    uint32_t results_taken, polls;
    uint32_t fence_strength; /* the sum of the orderings of its fences */
    uint32_t cache_controls; /* invalidations and write-backs, which do nothing here */
    uint32_t nowhere_loads[NOWHERE_BYTES]; /* how many volatile ones each offset has had */
    uint32_t garbage[GARBAGE_WORDS + LANES];

    GArray *effects, *volatiles, *shown, *clobbers;
    LaneMask stray_lanes; /* that were off when the program itself wrote them, with a writelane */
    bool spread_scalars;  /* a scalar register has held a value for each lane */
    bool picked_one_lane; /* a readfirstlane or a scalar branch has had lanes that disagreed */
};

/* For its group. */
Machine *machine_new(WorkGroup *group, unsigned index);
void machine_free(Machine *machine);
void machine_start(Machine *machine, const Inputs *inputs, Observer *observers);

/* Goes on until it stops, or has done that much work in all. */
void machine_run(Machine *machine, uint64_t work);
/* Does nothing if it has stopped already. The lanes are those that are to blame. */
void machine_stop(Machine *machine, RunState state, const char *why, LaneMask lanes);
void machine_finish(Machine *machine);
/* Stops it as endless. */
void machine_give_up(Machine *machine, LaneMask lanes);

/* A register of any kind across the lanes. The result may be in `room`. */
const Lanes *machine_read(Machine *machine, const Ref *ref, unsigned dword, Lanes *room);
/* A dword of memory as a lane sees it. `write`, which may be NULL, gets the stores to it. */
Word machine_peek(Machine *machine, uint64_t address, unsigned lane, const struct Write **write);
/* Whether a value looks like the address of a stack object, which no other state would share. */
bool machine_is_object_address(const Machine *machine, uint32_t value);
/* If a value is an address in a stack object of the first's function, and the second's has that
 * object too, this gives the same place in the second. Both must have finished. */
bool machine_translate_address(const Machine *first, const Machine *second, uint32_t value,
                               uint32_t *translated);
