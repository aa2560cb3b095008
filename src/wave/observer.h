/* Whatever watches a run does so through this: the trace, the race detector, and the check's probe.
 * An observer embeds the struct as its first member, and leaves NULL the events that it ignores. */
#pragma once

#include "wave/program.h"

typedef struct Observer Observer;
typedef struct Write Write;

/* One step's loads or stores. An atomic does both. */
typedef struct MemoryEvent {
    const Step *step;
    const Access *access;      /* the step's, with the size that a buffer format gave it */
    const uint64_t *addresses; /* flat ones, by lane */
    LaneMask lanes, on_stack;
    const Lanes *const *data; /* by dword: what was loaded, or else stored; NULL for an atomic */
    bool loads, stores;
} MemoryEvent;

/* A wave says that it has come to a barrier, and passes it once all the others have said so too. */
typedef enum BarrierEvent { BARRIER_SIGNALLED, BARRIER_COMPLETE, BARRIER_PASSED } BarrierEvent;

struct Observer {
    Observer *next;

    /* Before each step. */
    void (*step)(Observer *self, Machine *machine, const Step *step);
    /* A word of the inputs has been read. */
    void (*input)(Observer *self, Machine *machine, uint64_t address, uint32_t value);
    void (*access)(Observer *self, Machine *machine, const MemoryEvent *event);
    void (*barrier)(Observer *self, Machine *machine, BarrierEvent event);
    /* Before a comparison is made. These may change its sources. */
    void (*comparison)(Observer *self, Machine *machine, const Step *step, Batch *batch,
                       LaneMask lanes);
    void (*scalar_comparison)(Observer *self, Machine *machine, const Step *step, uint64_t *in);

    /* The rest are for the tracer: the one observer of a run that has `write`. Each dword of a
     * register or of memory keeps what that returned, and hands it back when it is read. */
    const Write *(*write)(Observer *self, Machine *machine, const Write *older, LaneMask lanes,
                          unsigned bytes, const Lanes *value);
    void (*read)(Observer *self, Machine *machine, const Write *writes, LaneMask lanes,
                 bool is_condition);
    /* What the step has read so far has no bearing on what it writes next. */
    void (*discard_reads)(Observer *self, Machine *machine);
    /* One lane has been picked out of a register, and is undefined. */
    void (*lost_lane)(Observer *self, Machine *machine, const Write *writes, unsigned lane);
};

#define OBSERVE(machine, event, ...)                                                               \
    do {                                                                                           \
        for (Observer *each_ = (machine)->observers; G_UNLIKELY(each_); each_ = each_->next)       \
            if (each_->event)                                                                      \
                each_->event(each_, machine, ##__VA_ARGS__);                                       \
    } while (0)
