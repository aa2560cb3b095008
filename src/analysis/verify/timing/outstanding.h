/* The operations that may be outstanding at a point, on any path to it. */
#pragma once

#include "analysis/verify/timing/issue.h"

typedef enum __attribute__((packed)) HoldKind {
    HOLD_RESULT, /* it has yet to write `reg` */
    HOLD_SOURCE, /* it has yet to read `reg` */
    HOLD_MEMORY, /* it has yet to do what `does` says; `reg` is the alias class of a fill */
} HoldKind;

/* Of the operations that hold the same thing in the same way, only the youngest is kept. */
typedef struct Hold {
    Instr *instr; /* NULL for whatever the caller left outstanding */
    Reg reg;
    HoldKind kind;
    WaitCounter counter;
    WaitQueue queue;
    ResultPath path;
    uint8_t does;
    uint8_t age;   /* how many of its queue have issued since: a wait for this count ends it */
    uint8_t loads; /* of a translation: how many vector loads have issued, from its own access on */
} Hold;

/* A set of them is a GArray of Hold, in an order of its own. */
GArray *holds_new(void);

#define FOR_HOLDS(hold, holds)                                                                     \
    for (Hold *hold = (Hold *)(holds)->data,                                                       \
              *hold##_end = (holds)->len ? (hold) + (holds)->len : (hold);                         \
         (hold) != hold##_end; (hold)++)

void holds_add(GArray *holds, Hold hold);
/* Another operation has joined a queue. */
void holds_age(GArray *holds, const Gpu *gpu, WaitCounter counter, WaitQueue queue);
/* Drops those for which `ends` is true. */
void holds_drop(GArray *holds, bool ends(const Hold *hold, const void *data), const void *data);
void holds_wait(GArray *holds, Waits waits);
/* Adds what another path brings, and returns whether that was news. */
bool holds_join(GArray *holds, const GArray *other);
