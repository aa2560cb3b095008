/* The tree of a function's states. A revision holds only its changes from its parent. */
#pragma once

#include "ir/edit.h"

typedef struct Revision {
    struct Revision *parent, *first_child, *next_sibling; /* children oldest first */
    struct Revision *redo;                                /* the child last left or made */
    unsigned number; /* in order of making; 0 is the state as read */
    unsigned depth;
    unsigned command;    /* revisions with the same number are undone together */
    const char *pass;    /* the pass, rule or command that made it: "fold-copies", "llc:greedy" */
    const char *summary; /* a few words: "64 -> %5" */
    const char *reason;  /* a sentence or two */
    Instr *focus;        /* where to look, or NULL; it may have been erased */
    size_t first_change, change_count;
} Revision;

/* Declares the present state the one as read. */
void history_begin(Function *fn);
Revision *history_root(const Function *fn);
Revision *history_current(const Function *fn);
unsigned history_count(const Function *fn);
/* NULL past the last. */
Revision *history_revision(const Function *fn, unsigned number);

/* Revisions made from now on are undone apart from earlier ones. */
void history_start_command(Function *fn);
/* Makes the pending edits, even if there are none, a child of the current revision.
 * It copies the strings. */
Revision *history_commit(Function *fn, const char *pass, const char *summary, const char *reason,
                         Instr *focus);
bool history_has_pending(const Function *fn);
/* The first instruction that the pending edits touch, or NULL. */
Instr *history_pending_focus(const Function *fn);

/* There must be no pending edits. It costs as much as the changes on the way. */
void history_goto(Function *fn, Revision *target);
/* The same, for a look that comes back: `redo` does not notice it. */
void history_visit(Function *fn, Revision *target);
/* Where undoing or redoing a whole command leads, or NULL. */
Revision *history_undo_target(const Function *fn);
Revision *history_redo_target(const Function *fn);
/* Drops pending edits, goes to `keep`, and forgets the revisions numbered `count` and above. */
void history_abandon(Function *fn, Revision *keep, unsigned count);

/* The pending edits do again just what the revisions from here down to `last` did, and take the
 * place of their record. Those revisions must have no other children. */
void history_record_again(Function *fn, Revision *last);

/* What some revisions did to one instruction, on balance. */
typedef struct Touch {
    Instr *instr;
    Instr before,
        after; /* what it said and where; `block` is NULL where it was not in the function */
} Touch;

/* The instructions that differ between two states, as an array of Touch in the order first touched.
 * The `prev` of an erased one tells where it stood. It leaves the function as it was. */
GArray *history_touches(Function *fn, Revision *from, Revision *to);
/* The same for the pending edits. */
GArray *history_pending_touches(Function *fn);
/* Calls back for each instruction that a revision inserted, changed, moved or erased, maybe more
 * than once. It reads only the record, so it is quick and works from any state. */
void history_each_instr(const Function *fn, const Revision *revision,
                        void (*visit)(Instr *mi, void *data), void *data);
