/* The bits of operands such as src0_modifiers and cpol. */
#pragma once

enum {
    MODIFIER_NEG = 1 << 0,
    MODIFIER_ABS = 1 << 1,
    MODIFIER_OP_SEL = 1 << 2,     /* a 16-bit source, or a packed low lane, reads the high half */
    MODIFIER_OP_SEL_HI = 1 << 3,  /* a packed high lane reads the high half */
    MODIFIER_DST_OP_SEL = 1 << 3, /* on src0 of a 16-bit VOP3: the result goes in the high half */
};

/* In the operand cpol: the offset counts in units of the size of the access. */
enum { CPOL_SCALE_OFFSET = 1 << 11 };
