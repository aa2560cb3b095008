/* Printing MIR as llc does. The text may hold any bytes that the file did: see diag_printable. */
#pragma once

#include "ir/ir.h"

enum {
    PRINT_NO_IMPLICIT_STATE = 1 << 0, /* hides `implicit $exec` and `implicit $mode` */
    PRINT_NO_MEMORY = 1 << 1,
    PRINT_NO_TAIL = 1 << 2,
    PRINT_SHORT_MASKS = 1 << 3, /* CustomRegMask(...) for a list that can be megabytes long */
    PRINT_PLAIN_USES = 1 << 4,  /* no class on the use of a register whose def is gone */
    PRINT_FOR_PEOPLE = PRINT_SHORT_MASKS | PRINT_PLAIN_USES,
};

typedef struct Extent {
    size_t start, end; /* in the output */
} Extent;

/* With no indent, bundle brace or newline. `extents`, if not NULL, gets where each operand went
 * (empty if hidden) and then where the opcode did: mi->count + 1 entries. */
void print_instr(GString *out, const Function *fn, const Instr *mi, unsigned style,
                 Extent *extents);
/* One operand with no flags or class: "%5.sub0", "64", "%bb.2". */
void print_operand(GString *out, const Function *fn, const Operand *op);
/* In decimal, several times quicker than printf. */
void print_number(GString *out, int64_t value);
/* "bb.2.loop (align 64):" */
void print_block_label(GString *out, const Block *block);
/* "successors: ..." and "liveins: ...". They print nothing, and return false, if it has none. */
bool print_successors(GString *out, const Block *block);
bool print_live_ins(GString *out, const Block *block);
/* Every block, indented as in a .mir file. */
void print_body(GString *out, const Function *fn);

/* For messages; long ones are cut short. */
Label operand_label(const Function *fn, const Operand *op);
Label instr_label(const Function *fn, const Instr *mi);
/* In full, for people. The caller frees it. */
char *instr_text(const Function *fn, const Instr *mi);
