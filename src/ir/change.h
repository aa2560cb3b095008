/* The record of one edit, private to ir/.
 *
 * A change holds the value that is not in the function. Toggling it swaps the two, so one piece of
 * code does, undoes and redoes it.
 */
#pragma once

#include "ir/history.h"

/* The first fields of Instr. */
typedef struct InstrContent {
    Opcode opcode;
    uint16_t count;
    uint32_t flags;
    const Operand *operands;
    const char *tail, *memory;
    RegOperand *reg_operands;
} InstrContent;

typedef struct Change {
    enum {
        CHANGE_CONTENT,
        CHANGE_PLACE,
        CHANGE_HEAD,
        CHANGE_BLOCK_PLACE,
        CHANGE_VREG_KIND,
        CHANGE_VREG_EXISTS,
        CHANGE_HEADER,
        CHANGE_COUNTER,
    } kind;
    union {
        Reg reg;
        uint32_t number;
        bool placed;
    };
    union {
        Instr *instr;
        Block *block;
        uint32_t *counter;
    };
    union {
        InstrContent *content;
        struct {
            Block *block; /* NULL for out of the function */
            Instr *after;
        } place;
        const BlockHead *head;
        Block *after_block;
        VRegKind vreg_kind;
        const Header *header;
    };
} Change;

void change_toggle(Function *fn, Change *change);
void content_store(Instr *mi, const InstrContent *content);

typedef struct History {
    GArray *changes; /* those of each revision in turn, then the pending ones */
    size_t committed;
    GPtrArray *revisions;
    Revision *current;
    unsigned command;
    unsigned transaction; /* when the module's journal last heard of it */
} History;

void history_free(History *history);
/* Lets the module's journal note where the function stood, before it changes or moves. */
void journal_touch(Function *fn);
