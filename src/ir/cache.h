/* Results that are worked out from a function on demand, and kept for as long as they hold. */
#pragma once

#include "ir/ir.h"

/* Undo and redo send the same events as edits do. A changed or moved instruction leaves and enters.
 * Events come in the middle of an edit, so an observer notes what is dirty and does no more. */
typedef enum EventKind {
    EVENT_INSTR_LEAVES, /* just before */
    EVENT_INSTR_ENTERS, /* just after */
    EVENT_BLOCKS,       /* the layout, or a block's successors or live-ins */
    EVENT_VREG,         /* its kind, or whether it exists */
    EVENT_HEADER,
} EventKind;

typedef struct Event {
    EventKind kind;
    Instr *instr;
    Reg reg;
} Event;

typedef struct CacheKind {
    void *(*make)(Function *fn);
    void (*free)(void *value);
    /* Returns whether the value still holds. Without it, any change makes the value stale. */
    bool (*observe)(void *value, const Event *event);
} CacheKind;

/* Observers for a value that no edit affects, and for one that only the header does. */
bool cache_always_holds(void *value, const Event *event);
bool cache_holds_until_header(void *value, const Event *event);

/* A stale value is freed and made anew by the next call for its kind, and not before. */
void *cache_get(Function *fn, const CacheKind *kind);
/* NULL if there is no value that still holds. */
void *cache_peek(const Function *fn, const CacheKind *kind);

/* For the edit layer. */
void cache_notify(Function *fn, const Event *event);
void cache_free_all(Function *fn);
