/* The bits of an operand such as src0_modifiers. */
#pragma once

enum {
    MODIFIER_NEG = 1 << 0,
    MODIFIER_ABS = 1 << 1,
    MODIFIER_OP_SEL = 1 << 2,     /* a 16-bit source, or a packed low lane, reads the high half */
    MODIFIER_OP_SEL_HI = 1 << 3,  /* a packed high lane reads the high half */
    MODIFIER_DST_OP_SEL = 1 << 3, /* on src0 of a 16-bit VOP3: the result goes in the high half */
};
