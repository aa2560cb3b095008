/* Making instructions whose operands the GPU accepts. */
#pragma once

#include "pass/saddr/fixer.h"

/* Where new instructions go, and what they have cost. */
typedef struct EmitSite {
    Fixer *fixer;
    Point point;
    const char *location;  /* the debug location that they get, or NULL */
    bool is_for_other_gpu; /* it lacks the instruction that they stand for, so it may lack them */
    bool writes_vcc;
    unsigned moves; /* of operands into VGPRs, for want of a literal or a constant bus slot */
    Label obstacle; /* why one of them is illegal; empty if none is */
} EmitSite;

/* An operation and its sources, in order. Modifiers are left out, and come out as zero. */
typedef struct Expr {
    Opcode opcode;
    Operand sources[4];
    Operand carry_out;
    uint32_t flags;
    bool clamps;
    const Instr *modifiers_from; /* or NULL */
} Expr;

#define EXPR(op, ...) ((Expr){.opcode = (op), .sources = {__VA_ARGS__}})

/* Before the instruction, or before the first terminator if it is one. */
EmitSite emit_before(Fixer *fixer, Instr *mi);

static inline bool emit_objects(const EmitSite *site)
{
    return site->obstacle.text[0];
}

/* Makes the site object, unless it already does. */
#define emit_object(site, ...)                                                                     \
    (emit_objects(site) ? (void)0 : (void)((site)->obstacle = label_printf(__VA_ARGS__)))

Instr *emit_draft(EmitSite *site, Draft *draft);
/* With exactly these explicit operands. */
#define EMIT_INSTR(site, opcode, ...)                                                              \
    emit_instr(site, opcode, (const Operand[]){__VA_ARGS__},                                       \
               sizeof((const Operand[]){__VA_ARGS__}) / sizeof(Operand))
Instr *emit_instr(EmitSite *site, Opcode opcode, const Operand *operands, int count);

/* These give a use of the new register that holds the result. */
Operand emit_value(EmitSite *site, Expr expr);
Operand emit_move(EmitSite *site, Opcode opcode, RegClass rc, Operand source);
Operand emit_sequence(EmitSite *site, RegClass rc, const Operand *pieces, unsigned count);
/* One SGPR for each dword of a vector register. */
Operand emit_first_lane(EmitSite *site, RegClass rc, Operand vector);

/* Turns `mi` into the expression, with that result. A virtual result gets the class to match. */
void emit_in_place(EmitSite *site, Instr *mi, Operand result, Expr expr);
/* The same for a readfirstlane of any size, which keeps the result in SGPRs. */
void emit_first_lane_in_place(EmitSite *site, Instr *mi, Operand vector);

/* A REG_SEQUENCE of two 16-bit or two 32-bit halves. */
Expr emit_pair(Operand low, Operand high, unsigned half_bits);
/* A 16-bit VGPR as the low half of 32 bits. */
Expr emit_widened(EmitSite *site, Operand half);
/* Makes a vector register operand suit its place, in size and in class. */
void emit_fit(EmitSite *site, Draft *draft, int index);
/* A part of a register operand. */
Operand emit_part(Operand whole, SubReg part);
/* The whole of a virtual register operand, for copying. */
Operand emit_whole(const Fixer *fixer, const Operand *op);
/* Gives a virtual register operand that vector class, through a copy or a fresh move of its
 * constant. Returns whether it had another. */
bool emit_convert(EmitSite *site, Operand *op, RegClass rc);
